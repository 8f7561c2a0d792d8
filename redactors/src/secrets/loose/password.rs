//! Words that mix letters, digits and signs, and when one is a password.

use super::context::{Around, Closeness};
use super::is_something_else;
use crate::secrets::names::Kind;
use crate::secrets::text::{is_among, split_run, words};
use crate::secrets::{randomness, shape, value};

const LONGEST: usize = 64;

/// The password in a word, if its place or the words around say that it is one.
pub fn find<'a>(text: &'a str, word: &'a str) -> Option<&'a str> {
    let is_link = word.as_bytes().array_windows().any(|two| two == b"](") && word.contains(')');
    let letters = word.bytes().filter(|b| b.is_ascii_alphabetic() || !b.is_ascii()).count();
    if word.len() > value::LIMIT || letters < 3 || is_link || !shape::has_digit(word) {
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
        && !shape::is_location(login)
        && !shape::is_code(candidate)
        && !shape::is_everyday(candidate)
        && !is_something_else(candidate);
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
    let follows_user = has_user || around.follows_user();

    let is_unmistakable = shape::is_unmistakable_password(candidate);
    let is_strong = shape::is_strong_password(candidate);
    let is_numbered = shape::ends_in_number(candidate)
        && !shape::is_hex(candidate)
        && !shape::has_everyday_word(candidate);
    // Three words and a number are a resource's name too, but not after a user.
    let is_phrase = is_numbered
        && around.follows_user()
        && words(candidate).filter(|it| it.len() > 3).count() >= 3;
    let is_likely = is_strong || is_phrase || is_numbered && !shape::is_slug(candidate);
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
    let is_the_answer = around.is_alone();
    has_email
        || is_unmistakable && (is_the_answer || tells_on_itself(candidate))
        || around.has_name(tells)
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
