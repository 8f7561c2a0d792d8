//! Words that mix letters, digits and signs, and when one is a password.

use super::context::{Around, Closeness};
use super::is_something_else;
use super::look::Look;
use crate::secrets::names::Kind;
use crate::secrets::text::{is_among, split_run};
use crate::secrets::vocabulary::WordCount;
use crate::secrets::{code, randomness, shape, stock, value};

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
    if candidate.len() > LONGEST || !shape::is_like_a_password(candidate) {
        return None;
    }
    let is_harmless = || {
        shape::is_location(value::bare(login))
            || code::is_code(candidate)
            || (shape::is_everyday(candidate) || is_something_else(candidate))
                && !stock::is_weak(candidate)
    };
    let user = &login[..login.len() - rest.len()];
    (!shape::is_location(candidate) && is_password(text, user, candidate) && !is_harmless())
        .then_some(candidate)
}

/// What follows `name=` or `admin:`.
fn past_label<'a>(word: &'a str, signs: &[char]) -> Option<&'a str> {
    let (label, rest) = split_run(word, |c| c.is_ascii_alphanumeric() || is_among(c, "_-.@"));
    // `Maple/otter42` is one password.
    let is_capitalised = label.starts_with(char::is_uppercase) && shape::has_both_cases(label);
    let is_label = !label.is_empty() && !is_capitalised && !randomness::is_jumbled(label);
    if is_label { rest.strip_prefix(signs) } else { None }
}

/// `user` is what stands before the candidate in its word, as in `admin:`.
fn is_password(text: &str, user: &str, candidate: &str) -> bool {
    let around = Around::new(text, candidate);
    let has_user = user.matches([':', '/']).count() == 1;
    let has_email =
        has_user && user.contains('@') && user.contains('.') && !user.starts_with("git@");
    let is_capitals = !user.contains(char::is_lowercase);
    let follows_user = has_user && !is_capitals || around.follows_user();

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
            _ if kind >= Kind::Token && around.is_code_span() && !is_slug && !follows_user => {
                Look::Chosen
            }
            (_, Closeness::Paragraph) if around.follows_user() => Look::Chosen,
            (_, Closeness::Paragraph) if follows_user => Look::Unmistakable,
            (_, Closeness::Paragraph) => return false,
            _ if follows_user => Look::Likely,
            _ if around.is_the_means() || !is_slug && around.is_listed() => Look::Chosen,
            _ => Look::Unmistakable,
        };
        Look::of(candidate) >= needed
    };
    let needs_no_name = around.is_alone() || around.follows_user() || tells_on_itself(candidate);
    let is_a_login =
        || around.follows_plain_user() && !is_slug && Look::of(candidate) >= Look::Chosen;
    has_email
        || is_a_login()
        || needs_no_name && Look::of(candidate) == Look::Unmistakable
        || around.has_name(is_enough)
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
        && !host.starts_with("sha")
        && !is_a_version(host);
    let is_service = host.len() >= 4 && host.bytes().all(|b| b.is_ascii_uppercase());
    let is_password = shape::is_like_a_password(password)
        && (!shape::is_slug(password) || Look::of(password) >= Look::Chosen)
        && !password.contains([':', '/']);
    ((is_address || is_service) && is_password && !is_something_else(password)).then_some(password)
}

/// As in `package@1.5.0`. An address has one number more.
fn is_a_version(text: &str) -> bool {
    text.starts_with(char::is_numeric) && text.matches('.').count() == 2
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
