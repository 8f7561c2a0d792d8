//! A secret's name and then its value, in any syntax: `name=value`, `"name": "value"`,
//! `--name value`, `<name>value</name>`, `setName("value")`, `the name is value`.

use super::link::{self, Link};
use super::names::{Kind, Name};
use super::text::{
    BLANKS, QUOTES, Words, first_line, head, is_among, last_run, range_in, split_run, tail,
};
use super::value::{self, Value};
use super::{Hit, blocks, phrases, randomness, shape, verdict, wallets};

/// What stands before the credentials in an `Authorization` header.
static SCHEMES: Words =
    Words::new("bearer basic token bot apikey api-key key oauth ssws splunk negotiate ntlm");

pub fn find<'a>(name: &Name<'a>) -> Option<Hit<'a>> {
    // A name after `://` is a user or a host.
    if link::is_in_a_sentence(name) || name.before.ends_with("://") || is_in_an_arn(name) {
        return None;
    }
    let (link, rest) = link::read(name)?;
    let sign = name.after[..range_in(name.after, rest).start].trim_matches([' ', '`', '*']);
    let rest = value::past_conversion(rest);

    let mut kind = name.kind()?;
    let mut value = Value::read(rest);
    let mut start = &rest[range_in(rest, value.text).start..];
    if let Some((scheme, _)) = head(start, 12).split_once(' ')
        && kind <= Kind::Token
        && SCHEMES.has(scheme)
    {
        start = &start[scheme.len() + 1..];
        kind = Kind::Token;
        value = Value::read(start);
    }

    if kind >= Kind::Key
        && let Some(bytes) = start.strip_prefix('[').and_then(wallets::key_bytes)
    {
        return Some((bytes, kind.rule()));
    }
    if let Some(password) = verdict::after_user(value) {
        return Some((password, Kind::Password.rule()));
    }
    let has_sign = !sign.is_empty();
    let spaced = if value.is_string() { None } else { spaced(kind, link, start) };
    // Without a sign before them, words are a password only if a number ends them.
    let spaced = spaced.filter(|phrase| {
        has_sign || kind == Kind::Phrase || !name.is_flag() && shape::ends_in_number(phrase)
    });
    // A plain word is more of the sentence, unless it is set apart and known to be no jargon.
    let can_be_told = !name.is_foreign && (has_sign || value.quote.is_some());
    let is_prose = link == Link::Loose
        && !can_be_told
        && value.text.chars().all(char::is_alphabetic)
        && !randomness::is_jumbled(value.text);
    let is_secret = || !is_prose && verdict::is_secret(kind, link, value);
    let secret = spaced.or_else(|| is_secret().then_some(value.text))?;
    Some((blocks::with_wrapped_lines(name.after, secret), kind.rule()))
}

/// In `arn:aws:…:secret:prod/db`, a secret's name follows.
fn is_in_an_arn(name: &Name) -> bool {
    name.before.ends_with(':')
        && last_run(tail(name.before, 80), |c| c.is_ascii_alphanumeric() || is_among(c, ":-*"))
            .contains("arn:")
}

/// The secret of several parts that starts here, or on the next line if this one is at its end.
fn spaced(kind: Kind, link: Link, text: &str) -> Option<&str> {
    let blank = split_run(head(text, 16), |c| c.is_ascii_whitespace() || c == '`').0;
    let link = if blank.contains('\n') { Link::Loose } else { link };
    phrases::unquoted(kind, link, text[blank.len()..].trim_start_matches(BLANKS))
}

/// The random values in a `Cookie` or `Set-Cookie` header, given what follows that name.
pub fn cookies(after: &str) -> impl Iterator<Item = &str> {
    let header = after.trim_start_matches(QUOTES).strip_prefix([':', ' ']).unwrap_or_default();
    let header = header.trim_start_matches(BLANKS).trim_start_matches(QUOTES);
    let pairs = first_line(head(header, 1024)).split(';').map_while(|pair| pair.split_once('='));
    let pairs = pairs.take_while(|(name, _)| name.len() < 64 && !name.trim().contains(' '));
    let values = pairs.map(|(_, value)| Value::read(value).text);
    values.filter(|value| randomness::is_random(value) && !shape::is_placeholder(value))
}
