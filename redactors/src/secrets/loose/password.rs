//! Words that mix letters, digits and signs, and when one is a password.

use super::context::{Around, Closeness};
use super::is_something_else;
use crate::secrets::names::Kind;
use crate::secrets::text::{is_among, split_run, words};
use crate::secrets::vocabulary::{WordCount, is_mostly_jargon};
use crate::secrets::{code, randomness, samples, shape, value};

const LONGEST: usize = 64;

/// The password in a word, if its place or the words around say that it is one.
pub fn find<'a>(text: &'a str, word: &'a str) -> Option<&'a str> {
    if word.len() > value::LIMIT || !shape::has_digit(word) {
        return None;
    }
    let mut letters = word.bytes().filter(|b| b.is_ascii_alphabetic() || !b.is_ascii());
    let is_link = || word.contains(')') && word.contains("](");
    if letters.nth(2).is_none() || is_link() {
        return None;
    }
    if let Some(password) = pgpass(word) {
        return Some(password);
    }
    let login = word.trim_start_matches(['(', '[', '{', '|', '>']).trim_start_matches("**");
    let login = login.strip_prefix("/p:").or_else(|| past_label(login, &['='])).unwrap_or(login);
    let mut rest = login;
    while let Some(shorter) = past_label(rest, &[':', '/']) {
        rest = shorter;
        if let Some(password) = before_host(rest) {
            return Some(password);
        }
    }
    let candidate = value::bare(rest);
    let is_candidate = candidate.len() <= LONGEST
        && shape::is_like_a_password(candidate)
        && !shape::is_location(value::bare(login))
        && !code::is_code(candidate)
        && (!shape::is_everyday(candidate) && !is_something_else(candidate)
            || samples::is_weak(candidate));
    let user = &login[..login.len() - rest.len()];
    (is_candidate && is_password(text, user, candidate)).then_some(candidate)
}

/// What follows `name=` or `admin:`.
fn past_label<'a>(word: &'a str, signs: &[char]) -> Option<&'a str> {
    let (label, rest) = split_run(word, |c| c.is_ascii_alphanumeric() || is_among(c, "_-.@"));
    // `Maple/otter42` is one password.
    let is_capitalised = label.starts_with(char::is_uppercase) && shape::has_both_cases(label);
    let is_label = !label.is_empty() && !is_capitalised && !randomness::is_jumbled(label);
    rest.strip_prefix(signs).filter(|_| is_label)
}

/// `user` is what stands before the candidate in its word, as in `admin:`.
fn is_password(text: &str, user: &str, candidate: &str) -> bool {
    let around = Around::new(text, candidate);
    let has_user = user.matches([':', '/']).count() == 1;
    let has_email =
        has_user && user.contains('@') && user.contains('.') && !user.starts_with("git@");
    let is_capitals = !user.contains(char::is_lowercase);
    let follows_user = has_user && !is_capitals || around.follows_user();

    let look = Look::of(candidate);
    let is_slug = shape::is_slug(candidate);
    let is_enough = |kind, closeness| {
        let needed = match (kind, closeness) {
            (Kind::Password | Kind::Phrase, Closeness::Stated) => Look::Possible,
            (Kind::Password | Kind::Phrase, Closeness::Subject) => Look::Likely,
            (Kind::Password | Kind::Phrase, Closeness::Sentence) => Look::Strong,
            (Kind::Password | Kind::Phrase, Closeness::Paragraph) if !is_slug => Look::Chosen,
            (Kind::Signing, Closeness::Stated)
                if is_slug && WordCount::of(candidate).chosen > 0 =>
            {
                Look::Possible
            }
            (Kind::Token | Kind::Secret | Kind::Signing, Closeness::Stated) => Look::Likely,
            (_, Closeness::Paragraph) if around.follows_user() => Look::Chosen,
            (_, Closeness::Paragraph) if follows_user => Look::Unmistakable,
            (_, Closeness::Paragraph) => return false,
            _ if follows_user => Look::Likely,
            _ if around.is_the_means() || !is_slug && around.is_listed() => Look::Chosen,
            _ => Look::Unmistakable,
        };
        look >= needed
    };
    has_email
        || look == Look::Unmistakable && (around.is_alone() || tells_on_itself(candidate))
        || look > Look::Unlikely && around.has_name(is_enough)
}

/// How much a word looks like a password. The more it does, the less the text must say so.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    /// A resource's name: `ingress-tls-v2`.
    Unlikely,
    /// Letters with a digit or a sign.
    Possible,
    /// A word and a number: `otter42`.
    Likely,
    /// Both cases and digits, or digits and a sign.
    Strong,
    /// Random, or several words that are no jargon and a number: `maple-otter-42`.
    Chosen,
    /// All that a password policy asks for: `Maple!otter42`.
    Unmistakable,
}

impl Look {
    fn of(word: &str) -> Self {
        let has_syntax =
            word.contains(['(', ')', '[', ']', '{', '}', '<', '>', '=', ';', ',', '\\']);
        let is_numbered = shape::ends_in_number(word) && !shape::is_hex(word);
        let is_acronym = !word.contains(char::is_lowercase);
        let count = || WordCount::of(word);
        let is_made_of_words = || {
            let count = count();
            let is_capitalised =
                word.starts_with(char::is_uppercase) && word.ends_with(char::is_numeric);
            let is_joined = word.chars().all(|c| c.is_alphanumeric() || is_among(c, "-_!"));
            let is_run_together = count.is_all_chosen() && words(word).any(|it| it.len() >= 10);
            // Machines are numbered with a leading zero.
            let is_counted = word.contains("-0") && count.chosen < 3;
            (is_numbered || is_capitalised)
                && is_joined
                && !is_counted
                && (is_run_together || count.chosen >= 2 && count.chosen > count.jargon)
        };
        if has_syntax && is_mostly_jargon(word) {
            Self::Unlikely
        } else if has_syntax || is_acronym && !shape::has_sign(word) {
            Self::Possible
        } else if shape::is_unmistakable_password(word) {
            Self::Unmistakable
        } else if is_made_of_words() || is_drawn(word) {
            Self::Chosen
        } else if shape::is_strong_password(word) && !is_mostly_jargon(word) {
            Self::Strong
        } else if samples::is_weak(word)
            || is_numbered && !shape::is_slug(word) && count().chosen > 0
        {
            Self::Likely
        } else if is_numbered || !shape::is_slug(word) {
            Self::Possible
        } else {
            Self::Unlikely
        }
    }
}

/// Whether a password manager may have made it, without signs.
fn is_drawn(word: &str) -> bool {
    (12..20).contains(&word.len())
        && word.bytes().all(|b| b.is_ascii_alphanumeric())
        && shape::has_both_cases(word)
        && randomness::is_random(word)
        && !is_mostly_jargon(word)
}

/// Whether its signs are such as no name, address or escape has.
fn tells_on_itself(password: &str) -> bool {
    let is_made_up = shape::ends_in_number(password) && password.contains(['!', '%', '^', '&']);
    password.len() >= 12
        && (is_made_up || randomness::is_jumbled(password))
        && password.chars().all(|c| c.is_ascii_alphanumeric() || is_among(c, "!#%*^@$&"))
        && !password.contains("%2")
        && !password.contains("%3")
}

/// The password in `password@host`, as in a URL without its scheme.
fn before_host(text: &str) -> Option<&str> {
    let (password, host) = value::bare(text).rsplit_once('@')?;
    let is_address = host.contains(['.', ':', '/'])
        && !host.starts_with(char::is_uppercase)
        && !host.starts_with("sha");
    let is_service = host.len() >= 4 && host.bytes().all(|b| b.is_ascii_uppercase());
    let is_password = shape::is_like_a_password(password)
        && (!shape::is_slug(password) || Look::of(password) >= Look::Chosen)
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
