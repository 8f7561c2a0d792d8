//! How much a word looks like a password. The more it does, the less the text must say so.

use crate::secrets::text::{is_among, words};
use crate::secrets::vocabulary::{WordCount, is_mostly_jargon};
use crate::secrets::{randomness, shape, stock};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// A resource's name, or code: `ingress-tls-v2`.
    Unlikely,
    /// Letters with a digit or a sign: `YUV420`.
    Possible,
    /// A word and a number: `otter42`.
    Likely,
    /// Both cases and digits, or digits and a sign: `Otter42`.
    Strong,
    /// Random, or several words that are no jargon and a number: `maple-otter-42`.
    Chosen,
    /// All that a password policy asks for: `Maple!otter42`.
    Unmistakable,
}

impl Look {
    pub fn of(word: &str) -> Self {
        let has_syntax = word.contains(|c| is_among(c, "()[]{}<>=;,\\"));
        let is_acronym = !word.contains(char::is_lowercase) && !shape::has_sign(word);
        let is_slug = shape::is_slug(word);
        let is_numbered = shape::ends_in_number(word) && !shape::is_hex(word);
        if has_syntax && is_mostly_jargon(word) {
            Self::Unlikely
        } else if has_syntax || is_acronym {
            Self::Possible
        } else if shape::is_unmistakable_password(word) {
            Self::Unmistakable
        } else if is_made_of_words(word) || is_drawn(word) {
            Self::Chosen
        } else if shape::is_strong_password(word) && !is_mostly_jargon(word) {
            Self::Strong
        } else if is_numbered && !is_slug && WordCount::of(word).chosen > 0 || stock::is_weak(word)
        {
            Self::Likely
        } else if is_numbered || !is_slug {
            Self::Possible
        } else {
            Self::Unlikely
        }
    }
}

/// As in `maple-otter-42`, `Maple-Otter-7` and `mapleotter42`.
fn is_made_of_words(word: &str) -> bool {
    let is_capitalised = word.starts_with(char::is_uppercase) && word.ends_with(char::is_numeric);
    let is_joined = word.chars().all(|c| c.is_alphanumeric() || is_among(c, "-_!"));
    if !is_joined || !is_capitalised && !shape::ends_in_number(word) || shape::is_hex(word) {
        return false;
    }
    let count = WordCount::of(word);
    let is_run_together = count.is_all_chosen() && words(word).any(|it| it.len() >= 10);
    // Machines are numbered with a leading zero: `kiosk-lobby-01`.
    let fewest = if word.contains("-0") && !is_capitalised { 3 } else { 2 };
    is_run_together || count.chosen >= fewest && count.chosen > count.jargon
}

/// Whether a password manager may have made it, without signs.
fn is_drawn(word: &str) -> bool {
    (12..20).contains(&word.len())
        && word.bytes().all(|b| b.is_ascii_alphanumeric())
        && shape::has_both_cases(word)
        && randomness::is_random(word)
        && !is_mostly_jargon(word)
}
