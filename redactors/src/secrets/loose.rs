//! Words that look like a secret and have no name right before them. The odder a word is, the
//! further away the name that tells on it may stand.

use std::ops::Range;

use super::context::{Around, Closeness};
use super::names::Kind;
use super::randomness;
use super::text::{Words, head, is_among, last_run, range_in, split_run};
use super::{Hit, blocks, shape, value};

/// So many characters may be a token, even if none is a digit.
const SHORTEST_TOKEN: usize = 16;
/// A random string of this length, in both cases, needs no name.
const TELLS_ON_ITSELF: usize = 32;
const LONGEST_PASSWORD: usize = 64;

/// Providers put these in their tokens' prefixes.
static PREFIX_WORDS: Words = Words::new("live sk key apikey api tok token pat secret sec");

/// Adds the secrets outside `claimed`, which is sorted.
pub fn find<'a>(text: &'a str, claimed: &[Range<usize>], hits: &mut Vec<Hit<'a>>) {
    let mut done = 0;
    for range in claimed.iter().chain([&(text.len()..text.len())]) {
        while let Some(word) = text.get(done..range.start).and_then(next_odd_word) {
            done = range_in(text, word).end;
            // What is secret in a URL's path is known by its host.
            let is_url = word.as_bytes().array_windows().any(|three| three == b"://");
            let judged = if is_url { word.split_once('?').unwrap_or_default().1 } else { word };
            for token in tokens(judged).filter(|token| is_secret_token(text, token)) {
                let token = blocks::with_wrapped_lines(text, token);
                done = done.max(range_in(text, token).end);
                hits.push((token, "secret"));
            }
            if !is_url {
                hits.extend(password(text, word).map(|password| (password, "password")));
            }
        }
        done = done.max(range.end);
    }
}

/// The next word of six bytes or more that has a digit, or is as long as a token.
fn next_odd_word(mut text: &str) -> Option<&str> {
    let in_word = |c| value::fits(c) && !is_among(c, "\"'`");
    loop {
        let at = next_oddity(text.as_bytes())?;
        let word;
        (word, text) = split_run(&text[at - last_run(&text[..at], in_word).len()..], in_word);
        let is_long = word.len() >= SHORTEST_TOKEN && shape::has_both_cases(word)
            || word.len() >= 2 * SHORTEST_TOKEN;
        if word.len() >= 6 && shape::has_digit(word) || is_long {
            return Some(word);
        }
    }
}

/// The next digit, or block of nothing but letters. A block is tested all at once.
fn next_oddity(bytes: &[u8]) -> Option<usize> {
    let (blocks, _) = bytes.as_chunks::<{ SHORTEST_TOKEN / 2 }>();
    let is_odd = |block: &[u8; _]| {
        let has_digit = block.iter().fold(false, |any, b| any | b.is_ascii_digit());
        has_digit | block.iter().fold(true, |all, b| all & b.is_ascii_alphabetic())
    };
    let start = blocks.iter().position(is_odd).unwrap_or(blocks.len()) * SHORTEST_TOKEN / 2;
    let digit = bytes[start..].iter().take(SHORTEST_TOKEN / 2).position(u8::is_ascii_digit);
    digit.map(|at| start + at).or((start < blocks.len() * SHORTEST_TOKEN / 2).then_some(start))
}

/// The long runs of a token's characters in a word. Only padding keeps its `=`.
fn tokens(mut word: &str) -> impl Iterator<Item = &str> {
    let in_token = |c: char| c.is_ascii_alphanumeric() || is_among(c, "_-+/.~%");
    let runs = std::iter::from_fn(move || {
        word = word.trim_start_matches(|c| !in_token(c));
        let (run, rest) = split_run(word, in_token);
        let (padding, more) = split_run(rest, |c| c == '=');
        let token = &word[..run.len() + if more.starts_with(in_token) { 0 } else { padding.len() }];
        word = more;
        (!run.is_empty()).then(|| token.trim_end_matches('.'))
    });
    runs.filter(|token| token.len() >= SHORTEST_TOKEN)
}

fn is_secret_token(text: &str, token: &str) -> bool {
    let sample = head(token, value::LIMIT);
    if !randomness::is_random(sample) || is_something_else(sample) {
        return false;
    }
    let is_mixed =
        shape::has_both_cases(sample) && !shape::is_hex(sample) && randomness::is_jumbled(sample);
    let is_hash = ends_like_a_hash(sample);
    let around = Around::new(text, token);
    let tells = |kind, closeness| match closeness {
        Closeness::Stated if is_hash => kind >= Kind::Key,
        Closeness::Subject if is_hash => kind >= Kind::Token,
        _ if is_hash => false,
        Closeness::Paragraph => {
            token.len() >= 20 && kind >= if is_mixed { Kind::Vague } else { Kind::Token }
        }
        _ => kind >= Kind::Vague || around.follows_user(),
    };
    // Any JSON in base64 starts with `eyJ`.
    let is_long = token.len() >= TELLS_ON_ITSELF && !token.starts_with("eyJ");
    let is_the_answer = token.len() >= 20 && token.len() == text.len();
    let tells_on_itself = is_mixed && (is_long || is_the_answer) || has_telling_affix(sample);
    tells_on_itself && !around.is_explained() || around.has_name(tells)
}

/// Whether it could be a commit, a digest or a UUID, or a name that ends in one.
fn ends_like_a_hash(token: &str) -> bool {
    let last = token.rsplit(['-', '_', '/']).next().unwrap_or(token);
    shape::is_like_a_hash(token) || last.len() >= 12 && shape::is_like_a_hash(last)
}

/// Whether it is built like a provider's token: `acme_live_…`, Twilio's `SK…`, Mailchimp's `…-us6`.
fn has_telling_affix(token: &str) -> bool {
    let is_hex_32 = |part: &str| part.len() == 32 && shape::is_hex(part);
    let (prefix, body) = token.rsplit_once(['_', '-']).unwrap_or_default();
    body.len() >= 20 && prefix.len() <= 20 && PREFIX_WORDS.any_in(prefix)
        || token.strip_prefix("SK").is_some_and(is_hex_32)
        || is_hex_32(prefix) && body.starts_with("us")
}

fn is_something_else(value: &str) -> bool {
    shape::is_location(value) || shape::is_public(value) || shape::is_placeholder(value)
}

/// The password in a word, if its place or the words around say that it is one.
fn password<'a>(text: &'a str, word: &'a str) -> Option<&'a str> {
    let is_link = word.as_bytes().array_windows().any(|two| two == b"](") && word.contains(')');
    let letters = word.bytes().filter(|b| b.is_ascii_alphabetic() || !b.is_ascii()).count();
    if word.len() > value::LIMIT || letters < 3 || is_link || !shape::has_digit(word) {
        return None;
    }
    if let Some(password) = pgpass(word) {
        return Some(password);
    }
    let mut start = word.trim_start_matches(['(', '[', '{', '|', '>']).trim_start_matches("**");
    start = start.strip_prefix("/p:").unwrap_or(start);
    start = past_label(start, &['=']).unwrap_or(start);
    let mut after_user = None;
    while let Some(rest) = past_label(after_user.unwrap_or(start), &[':', '/']) {
        if let Some(password) = before_host(rest) {
            return Some(password);
        }
        after_user = Some(rest);
    }

    let candidate = value::bare(after_user.unwrap_or(start));
    let is_candidate = candidate.len() <= LONGEST_PASSWORD
        && shape::is_like_a_password(candidate)
        && !shape::is_code(candidate)
        && !shape::is_everyday(candidate)
        && !is_something_else(candidate)
        && !shape::is_location(start);
    let is_joined_to_user = after_user.is_some() && start.matches([':', '/']).count() == 1;
    let is_after_email = is_joined_to_user
        && start.split_once(':').is_some_and(|(user, _)| {
            user.contains('@') && user.contains('.') && !user.starts_with("git@")
        });
    (is_candidate && (is_after_email || is_password(text, candidate, is_joined_to_user)))
        .then_some(candidate)
}

/// What follows `name=` or `admin:`.
fn past_label<'a>(word: &'a str, signs: &[char]) -> Option<&'a str> {
    let (label, rest) = split_run(word, |c| c.is_ascii_alphanumeric() || is_among(c, "_-.@"));
    // `Maple/otter42` is one password.
    let is_capitalised = label.starts_with(char::is_uppercase) && shape::has_both_cases(label);
    let is_label = !label.is_empty() && !is_capitalised && !randomness::is_jumbled(label);
    rest.strip_prefix(signs).filter(|_| is_label)
}

fn is_password(text: &str, candidate: &str, is_joined_to_user: bool) -> bool {
    let around = Around::new(text, candidate);

    let follows_user = is_joined_to_user || around.follows_user();
    let is_strong = shape::is_strong_password(candidate);
    let is_unmistakable = shape::is_unmistakable_password(candidate);
    let is_numbered = shape::ends_in_number(candidate)
        && !shape::is_hex(candidate)
        && !shape::has_everyday_word(candidate);
    let is_likely = is_strong || is_numbered && !shape::is_slug(candidate);
    let tells = |kind, closeness| match (kind, closeness) {
        (Kind::Password | Kind::Phrase, Closeness::Stated) => {
            is_numbered || !shape::is_slug(candidate)
        }
        (Kind::Password | Kind::Phrase, Closeness::Subject) => is_likely,
        (Kind::Password | Kind::Phrase, Closeness::Sentence) if is_strong => true,
        (Kind::Password | Kind::Phrase, Closeness::Paragraph) => is_unmistakable,
        (Kind::Token | Kind::Secret, Closeness::Stated) => is_likely,
        (_, Closeness::Paragraph) => is_unmistakable && follows_user,
        _ => is_unmistakable || is_likely && follows_user,
    };
    let is_telling = candidate.len() >= 12
        && (randomness::is_jumbled(candidate)
            || is_numbered && candidate.contains(['!', '%', '^', '&']))
        && candidate.chars().all(|c| c.is_ascii_alphanumeric() || is_among(c, "!#%*^@$&"))
        && !candidate.contains("%2")
        && !candidate.contains("%3");
    let is_the_answer = candidate.len() == text.len();
    is_unmistakable && (is_telling || is_the_answer) || around.has_name(tells)
}

/// The password in `password@host`, as in a URL without its scheme.
fn before_host(text: &str) -> Option<&str> {
    let (password, host) = value::bare(text).rsplit_once('@')?;
    let is_address = host.contains(['.', ':', '/'])
        && !host.starts_with(char::is_uppercase)
        && !host.starts_with("sha");
    let is_service = host.len() >= 4 && host.bytes().all(|b| b.is_ascii_uppercase());
    let is_password = shape::is_like_a_password(password)
        && !shape::is_slug(password)
        && !password.contains([':', '/']);
    ((is_address || is_service) && is_password && !is_something_else(password)).then_some(password)
}

/// The last field of `host:port:database:user:password`.
fn pgpass(word: &str) -> Option<&str> {
    let mut fields = word.splitn(5, ':');
    let (host, port) = (fields.next()?, fields.next()?);
    let password = value::bare(fields.nth(2)?);
    let is_port = port == "*" || port.len() >= 4 && port.parse::<u16>().is_ok();
    let is_set =
        password.len() >= 4 && !shape::is_placeholder(password) && !shape::is_everyday(password);
    (is_port && is_set && !shape::is_hex(host.trim_start_matches('['))).then_some(password)
}
