//! Hits that give nothing away: the stock values of tests and compose files, abridged tokens,
//! translations and ids. Plans are full of them. Only hits are judged, so the scan pays nothing.

use super::names::{self, Kind};
use super::text::{QUOTES, Words, is_among, last_run, range_in, split_run, tail, words};
use super::{Hit, randomness, shape};

/// Longer values are not taken apart.
const LONGEST: usize = 64;

/// These say that a value is no real one, or only name what it stands for.
static TELLING: Words = Words::new("password passwd pass pwd secret test dev local demo");

/// What people spell sample values from, besides the everyday words.
static FILLERS: Words = Words::new(
    "demo hashed encoded encrypted stored updated changed another other good bad very top unit \
     tests expired fake mock dummy example your foo abc def tok one right choose whatever irrelevant anything something",
);

pub fn is_sample(text: &str, (value, rule): Hit) -> bool {
    let range = range_in(text, value);
    let (before, after) = (tail(&text[..range.start], 120), &text[range.end..]);
    is_abridged(value, after)
        || value.len() <= LONGEST
            && (is_stock(value)
                || is_description(value)
                || is_translation(value)
                || is_a_name_nearby(value, before, after)
                || rule == "secret" && is_id(value, before))
}

/// A JWT without its signature, or the first few characters of a string.
fn is_abridged(value: &str, after: &str) -> bool {
    let rest = after.strip_prefix("...").or_else(|| after.strip_prefix('…'));
    if value.starts_with("eyJhbGci") || value.starts_with("eyJ0eXAi") {
        let signature = value.splitn(3, '.').nth(2);
        return signature.map_or(rest.is_some(), |it| it.len() < 16);
    }
    value.len() <= 24 && rest.is_some_and(|rest| rest.starts_with(QUOTES))
}

/// As in `rootpassword`, `newPassword456` and `SecurePass123!`.
fn is_stock(value: &str) -> bool {
    let plain = value.strip_suffix('!').unwrap_or(value);
    // `Admin123!` is what people really choose when a policy asks for a sign.
    let may_have_sign = ["pass", "test"].iter().any(|it| value.to_lowercase().contains(it));
    let is_counted = |number: &str| number.len() < 2 || "1234567890".contains(number);
    let is_spelled = plain.contains(char::is_alphabetic)
        && plain.split(|c: char| !c.is_ascii_digit()).all(is_counted)
        && plain.split(|c: char| c.is_ascii_digit() || c == '-' || c == '_').all(is_spelled);
    // Short words and single digits can spell anything.
    is_spelled && (plain == value || may_have_sign) && words(plain).any(|word| word.len() >= 3)
}

/// One word of its own among words that say what it is: `shop_dev`, `app-specific-password`.
fn is_description(value: &str) -> bool {
    let value = value.trim_start_matches('#').replace("e2e", "test");
    let is_own = |word: &&str| !TELLING.has(word) && !is_stock_word(word);
    let mut own = words(&value).filter(is_own);
    value.chars().all(|c| c.is_ascii_alphabetic() || is_among(c, "-_."))
        && (value.contains(['-', '_', '.']) || value.ends_with("Password"))
        && TELLING.any_in(&value)
        && own.next().is_none_or(|word| word.len() <= 10 && !randomness::is_jumbled(word))
        && own.next().is_none()
}

fn is_stock_word(word: &str) -> bool {
    shape::EVERYDAY.has(word) || shape::GRAMMAR.has(word) || FILLERS.has(word)
}

/// Whether the letters are stock words run together.
fn is_spelled(letters: &str) -> bool {
    let mut ends = vec![0];
    for end in 1..=letters.len() {
        if ends.iter().any(|&start| letters.get(start..end).is_some_and(is_stock_word)) {
            ends.push(end);
        }
    }
    ends.last() == Some(&letters.len())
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
    let word =
        value.strip_suffix("123").filter(|_| after.starts_with("@localhost")).unwrap_or(value);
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

/// The commit in `action@…`, or a UUID or ULID after `session:`. A cookie has `session=`.
fn is_id(value: &str, before: &str) -> bool {
    let is_uuid = value.len() == 36 && value.contains('-') && shape::is_hex(value);
    let is_ulid = value.len() == 26 && value.starts_with("01") && !shape::has_both_cases(value);
    let label = before.trim_end_matches(QUOTES).strip_suffix(": ").unwrap_or_default();
    let name = last_run(label.trim_end_matches(QUOTES), |c| c.is_ascii_alphabetic() || c == '_');
    (is_uuid || is_ulid) && ["session", "sessionid"].contains(&name.to_lowercase().as_str())
        || before.ends_with('@') && value.len() == 40 && shape::is_hex(value)
}
