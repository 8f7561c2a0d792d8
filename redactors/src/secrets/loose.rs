//! Words that look like a secret and have no name right before them. The odder a word is, the
//! further away the word that tells on it may stand.

use std::ops::Range;

use super::assigned::IS;
use super::names::{self, Kind};
use super::text::{
    QUOTES, Words, first_line, head, last_line, last_run, range_in, split_run, tail, words,
};
use super::{Hit, MARK, shape, value};

/// How far back a telling word is looked for, in bytes.
const REACH: usize = 160;
/// So many letters in a row may be a secret even without a digit.
const LONG_WORD: usize = 24;
/// A random string of this length, in both cases, needs no telling word.
const TELLS_ON_ITSELF: usize = 32;

/// These say that a random string is something else.
static HARMLESS: Words = Words::new(
    "id ids uuid guid ulid cid sid sha md hash hashes digest checksum integrity commit commits \
     revision rev merged revert fingerprint thumbprint etag trace span request correlation nonce \
     cursor page continuation public pub publishable pubkey ssh rsa address wallet contract mint \
     tx transaction cert certificate image build version doc document sheet spreadsheet folder \
     video verification idempotency cache base payload encoded decodes bytes fixture alphabet \
     charset site dkim serial",
);

/// After a name, these keep it the subject: `token for`, but not `token refresh`.
static CONNECTIVES: Words = Words::new(
    "for of on in from at that which we i you they it s should will would has had can here below \
     itself value used set currently provided given issued sent für von de du des pour para del \
     do da per di dla для от voor för",
);

/// These may start the line of a value whose name is on a line above.
static LEAD_INS: Words = Words::new(
    "a answer value it its s is use yes sure ok here this that the one try text sh bash env txt",
);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Paragraph,
    Sentence,
    /// The sentence says that this is the value: `the key for staging is …`.
    Stated,
}

pub fn find<'a>(text: &'a str, claimed: &[Range<usize>], hits: &mut Vec<Hit<'a>>) {
    let mut claimed = claimed.iter().peekable();
    let mut done = 0;
    while let Some(at) = next_oddity(&text.as_bytes()[done..]).map(|at| done + at) {
        while claimed
            .next_if(|range| range.end <= at)
            .map(|range| done = done.max(range.end))
            .is_some()
        {}
        let limit = claimed.peek().map_or(text.len(), |range| range.start);
        if let Some(range) = claimed.next_if(|range| range.start <= at) {
            done = range.end;
            continue;
        }
        let in_word = |c| value::fits(c) && !QUOTES.contains(&c);
        let start = at - last_run(&text[done..at], in_word).len();
        done = at + split_run(&text[at..limit], in_word).0.len();
        let word = &text[start..done];
        if word.len() < 6 {
            continue;
        }
        // What is secret in a URL's path is known by its host.
        let (is_url, query) = (word.contains("://"), word.split_once('?').unwrap_or_default().1);
        let tokens = tokens(if is_url { query } else { word });
        hits.extend(
            tokens.filter(|token| is_secret_token(text, token)).map(|token| (token, "secret")),
        );
        if !is_url && word.len() <= value::LIMIT {
            hits.extend(password(text, word).map(|password| (password, "password")));
        }
    }
}

/// The next digit, or letter of a very long word.
fn next_oddity(bytes: &[u8]) -> Option<usize> {
    let mut letters = 0;
    bytes.iter().position(|b| {
        letters = (letters + 1) * usize::from(b.is_ascii_alphabetic());
        b.is_ascii_digit() | (letters == LONG_WORD)
    })
}

/// The long runs of a token's characters in a word. Only padding keeps its `=`.
fn tokens(mut word: &str) -> impl Iterator<Item = &str> {
    let in_token = |c: char| c.is_ascii_alphanumeric() || "_-+/.~%".contains(c);
    let runs = std::iter::from_fn(move || {
        word = word.trim_start_matches(|c| !in_token(c));
        let (run, rest) = split_run(word, in_token);
        let (padding, more) = split_run(rest, |c| c == '=');
        let token = &word[..run.len() + if more.starts_with(in_token) { 0 } else { padding.len() }];
        word = more;
        (!run.is_empty()).then(|| token.trim_end_matches('.'))
    });
    runs.filter(|token| token.len() >= 16)
}

fn is_secret_token(text: &str, token: &str) -> bool {
    let sample = head(token, value::LIMIT);
    if !shape::is_random(sample)
        || shape::is_public(token)
        || shape::is_location(sample)
        || shape::is_placeholder(sample)
    {
        return false;
    }
    let range = range_in(text, token);
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_mixed = shape::has_both_cases(sample) && !shape::is_hex(sample);
    let needed = match token.len() {
        _ if shape::is_like_a_hash(token) => Closeness::Stated,
        20.. if is_mixed => Closeness::Paragraph,
        _ => Closeness::Sentence,
    };
    let is_told = |(kind, closeness)| kind != Kind::Login && closeness >= needed;
    told(before, after).any(is_told)
        || is_mixed && token.len() >= TELLS_ON_ITSELF && !is_explained(before, after, sample)
        || is_mixed && token.len() >= 20 && token.len() == text.trim().len()
}

/// Whether a random string with no telling word is said to be something else.
fn is_explained(before: &str, after: &str, token: &str) -> bool {
    let line = last_line(tail(before, 60));
    HARMLESS.any_in(line)
        || HARMLESS.any_in(first_line(head(after, 24)))
        || ["h1:", "p=", "/", "\\"].iter().any(|end| line.ends_with(end))
        || !shape::is_jumbled(token)
        || token.starts_with("eyJ")
        || token.starts_with("_Z")
}

/// The password in a word, if the words around say that it is one.
fn password<'a>(text: &'a str, word: &'a str) -> Option<&'a str> {
    if let Some(password) = pgpass(word) {
        return Some(password);
    }
    let start = word.trim_start_matches(['(', '[', '{', '|', '>']).trim_start_matches("**");
    // In `admin:secret`, `admin/secret` and `name=secret`, the first part is no secret.
    let (label, rest) = split_run(start, |c| c.is_ascii_alphanumeric() || "_-.@".contains(c));
    let labelled = rest
        .strip_prefix([':', '/', '='])
        .filter(|rest| rest.len() >= 8 && !label.is_empty() && !shape::is_jumbled(label));
    let candidate = value::bare(labelled.unwrap_or(start));
    if labelled.is_some()
        && let Some((password, host)) = candidate.rsplit_once('@')
        && (host.starts_with("tcp(")
            || host.contains(['.', ':', '/'])
                && host.starts_with(|c: char| {
                    c.is_ascii_lowercase() || c.is_ascii_digit() || c == '/'
                })
                && !host.starts_with("sha"))
    {
        return (shape::is_like_a_password(password)
            && !shape::is_slug(password)
            && !shape::is_placeholder(password))
        .then_some(password);
    }
    if !shape::is_like_a_password(candidate) {
        return None;
    }
    let range = range_in(text, candidate);
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_strong = shape::is_strong_password(candidate);
    let is_pair = labelled.is_some() && !rest.starts_with('=')
        || [" / ", " / `", "`/`", "', '", "\", \"", "\",\""]
            .iter()
            .any(|end| before.ends_with(end));
    let is_unmistakable =
        is_strong && shape::has_sign(candidate) && shape::has_both_cases(candidate);
    let is_told = |(kind, closeness)| match (kind, closeness) {
        (Kind::Password | Kind::Phrase, Closeness::Stated) => {
            is_strong
                || !shape::is_slug(candidate)
                || !shape::has_everyday_word(candidate)
                    && candidate.ends_with(|c: char| c.is_ascii_digit())
        }
        (Kind::Password | Kind::Phrase, Closeness::Sentence) => is_strong,
        (Kind::Password | Kind::Phrase, Closeness::Paragraph) => is_unmistakable,
        (Kind::Token | Kind::Secret, Closeness::Stated) => is_strong,
        (_, Closeness::Stated | Closeness::Sentence) => is_unmistakable || is_strong && is_pair,
        (_, Closeness::Paragraph) => is_unmistakable && is_pair,
    };
    let is_alone = is_unmistakable && candidate.len() == text.trim().len();
    let is_flagged = is_unmistakable
        && [" -p ", " -P ", " -w ", " -a "]
            .iter()
            .any(|flag| before.trim_end_matches(QUOTES).ends_with(flag));
    let is_other = || {
        shape::is_placeholder(candidate)
            || shape::is_location(candidate)
            || shape::is_code(candidate)
            || shape::is_public(candidate)
            || shape::is_everyday(candidate) && !shape::has_sign(candidate)
    };
    (!is_other() && (is_alone || is_flagged || told(before, after).any(is_told)))
        .then_some(candidate)
}

/// The last field of `host:port:database:user:password`.
fn pgpass(word: &str) -> Option<&str> {
    let mut fields = word.splitn(5, ':');
    let (host, port, password) = (fields.next()?, fields.next()?, value::bare(fields.nth(2)?));
    let is_port = port == "*" || port.len() >= 4 && port.parse::<u16>().is_ok();
    (is_port
        && !shape::is_hex(host)
        && password.len() >= 4
        && !shape::is_placeholder(password)
        && !shape::is_everyday(password))
    .then_some(password)
}

/// What the names around a value announce, and how close each is.
fn told(before: &str, after: &str) -> impl Iterator<Item = (Kind, Closeness)> {
    let before = tail(before, REACH);
    // A name whose value has been taken out is spent.
    let before =
        before.rsplit_once(MARK).map_or(before, |(_, rest)| rest.trim_start_matches(|c| c != ']'));
    let earlier = names::all_in(before).into_iter().rev().take(4);
    let earlier = earlier
        .filter_map(|name| Some((name.kind()?, closeness(name.after, name.text.is_ascii())?)));

    // As in "use … as the password".
    let after = first_line(head(after, 48)).trim_start_matches(['`', '"', '\'', '*', ' ']);
    let after = after.split([',', '.', ';', ')', '[']).next().unwrap_or_default();
    let is_apposition = after.starts_with('(')
        || words(after).next().is_some_and(|word| {
            ["is", "as", "als", "ist", "comme", "est", "como", "es"].contains(&word)
        });
    let is_named = is_apposition && !HARMLESS.any_in(last_line(tail(before, 16)));
    let later = if is_named { names::all_in(after) } else { Vec::new() };
    let later = later.into_iter().filter(|name| {
        words(name.before).count() <= 5
            && !HARMLESS.any_in(name.before)
            && words(name.after)
                .next()
                .is_none_or(|word| CONNECTIVES.has(word) || shape::GRAMMAR.has(word))
    });
    earlier.chain(later.filter_map(|name| Some((name.kind()?, Closeness::Stated))))
}

/// Judges the text between a name and a value. `None` if it says that the value is another thing.
fn closeness(gap: &str, is_english: bool) -> Option<Closeness> {
    let last_words = tail(last_line(gap), 32);
    let first = words(first_line(gap))
        .next()
        .filter(|_| gap.starts_with(' ') && gap[1..].starts_with(char::is_alphabetic));
    if HARMLESS.any_in(last_words) || first.is_some_and(|word| names::ABOUT.has(word)) {
        return None;
    }
    let sentence_end = ["\n", ". ", "? ", "! ", "。"].iter().filter_map(|end| gap.find(end)).min();
    let (sentence, beyond) = gap.split_at(sentence_end.unwrap_or(gap.len()));
    if !words(beyond).all(|word| LEAD_INS.has(word))
        || words(sentence).count() > 12
        || sentence.matches('|').count() > 2
    {
        return Some(Closeness::Paragraph);
    }
    let is_subject = !is_english || first.is_none_or(|word| IS.has(word) || CONNECTIVES.has(word));
    let end = sentence.trim_end_matches(|c: char| c.is_whitespace() || "`\"'*“「«\\".contains(c));
    let is_announced = end.is_empty()
        || end.ends_with([':', '：', '=', '(', '→', '—', '是', '为', '為', 'は', '는', '은'])
        || beyond.starts_with('?')
        || end.ends_with('?')
        || IS.has(last_run(end, char::is_alphabetic));
    Some(match (is_subject && is_announced, beyond.is_empty()) {
        (true, _) => Closeness::Stated,
        (false, true) => Closeness::Sentence,
        (false, false) => Closeness::Paragraph,
    })
}
