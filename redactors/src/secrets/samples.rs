//! Hits that give nothing away: the stock values of tests and compose files, abridged tokens,
//! translations and ids. Plans are full of them. Only hits are judged, so the scan pays nothing.

use super::deployment::{self, Purpose};
use super::names::{self, Kind};
use super::stock::{self, Disguise};
use super::text::{QUOTES, last_run, range_in, split_run, tail};
use super::{Hit, randomness, shape};

/// Longer values are not taken apart.
const LONGEST: usize = 64;

pub fn is_sample(text: &str, (value, rule): Hit) -> bool {
    let range = range_in(text, value);
    let (before, after) = (&text[..range.start], &text[range.end..]);
    if is_abridged(value, after) {
        return true;
    }
    if value.len() > LONGEST {
        return false;
    }
    let near = tail(before, 120);
    let is_key = rule == "secret";
    let is_typed =
        || stock::is_trial_key(value) || randomness::is_counting(value) && shape::is_hex(value);
    if is_key && (is_id(value, near) || is_typed()) {
        return true;
    }
    let is_guessable = stock::is_stock(value)
        || stock::is_weak(value)
        || stock::is_jargon_only(value)
        || !is_key && stock::is_description(value)
        || is_translation(value)
        || is_a_name_nearby(value, near, after);
    let purpose = || deployment::purpose(before, after);
    if is_guessable {
        return !stock::may_be_in_use(value) || purpose() != Purpose::Deployed;
    }
    if stock::is_encoded_stock(value) {
        return purpose() != Purpose::Deployed;
    }
    match stock::disguise(value) {
        Some(Disguise::OfASample) => purpose() != Purpose::Deployed,
        Some(Disguise::OfAWeakPassword) => purpose() == Purpose::Trial,
        None => false,
    }
}

/// A JWT without its signature, or the first few characters of a string.
fn is_abridged(value: &str, after: &str) -> bool {
    let rest = after.strip_prefix("...").or_else(|| after.strip_prefix('…'));
    if value.starts_with("eyJhbGci") || value.starts_with("eyJ0eXAi") {
        let signature = value.splitn(3, '.').nth(2);
        return signature.map_or(rest.is_some() || !value.contains('.'), |it| it.len() < 16);
    }
    value.len() <= 24 && rest.is_some_and(|rest| rest.starts_with(QUOTES))
}

/// The word for a password in some language, or a message with it in another script.
fn is_translation(value: &str) -> bool {
    let is_other_script = !value.contains(|c: char| c.is_ascii());
    names::stems().any(|(word, stem)| {
        stem.kind >= Kind::Secret
            && (value.eq_ignore_ascii_case(word) || is_other_script && value.contains(word))
    })
}

/// A plain password that repeats its service, user or database, as in a compose file.
fn is_a_name_nearby(value: &str, before: &str, after: &str) -> bool {
    let word = if after.starts_with("@localhost") { value.trim_end_matches("123") } else { value };
    let in_word = |c: char| c.is_ascii_lowercase() || c == '_';
    let is_named_by = |label: &str| {
        let settings = before.split(label).skip(1);
        let mut values = settings.map(|rest| rest.trim_start_matches([':', '=', ' ', '"']));
        values.any(|rest| split_run(rest, in_word).0 == word)
    };
    let variable = before.trim_end_matches([':', '=', ' ', '"', '\'']);
    let variable = last_run(variable, |c| c.is_ascii_uppercase() || c == '_');
    word.chars().all(in_word)
        && (variable.starts_with(&word.to_uppercase())
            || ["_USER", "_USERNAME", "_DB", "_DATABASE", "://"].into_iter().any(is_named_by))
}

/// The commit in `action@…`, a part of an ARN, or the UUID of a session that is no cookie's.
fn is_id(value: &str, before: &str) -> bool {
    let name = before.trim_end_matches(['=', '"', '\'']).to_ascii_lowercase();
    let is_session = ["session", "sessionid"].iter().any(|end| name.ends_with(end));
    shape::is_uuid(value) && is_session && !names::is_in_a_cookie(before)
        || last_run(before, |c| !c.is_whitespace()).contains("arn:aws")
        || before.ends_with('@') && value.len() == 40 && shape::is_hex(value)
}
