//! Tells the words that people write about software from the words that they choose for a secret.
//! `stored in the vault` describes a password, and `Sophie hates cold soup` is one.

use std::cmp::Ordering;

use super::randomness::TECHNICAL;
use super::text::{Words, words};

/// The words of types, settings and well-known defaults.
pub static EVERYDAY: Words = Words::new(
    "password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys api \
     auth access refresh client credential credentials user username admin root guest db database \
     postgres postgresql mysql redis mongo rabbitmq minio minioadmin app dev development local \
     prod production staging default new old current plain plaintext raw value name text string \
     str bytes bool boolean int integer number char varchar object any unknown undefined null nil \
     none true false yes no on off empty blank unset optional required mandatory include omit \
     inherit auto random secure strong weak super long short valid correct incorrect same env \
     environment variable vault keychain keyring file stdin prompt input field form hash bcrypt \
     scrypt argon jwt bearer basic oauth session cookie private public read write email login \
     reset confirm manager characters chars minimum maximum min max length id option options flag \
     my me test testing sample change replace insert here hidden some wrong invalid bar baz xyz",
);

/// Words that show a run of words to be a sentence.
pub static GRAMMAR: Words = Words::new(
    "a an the is are was be been must should will can cannot not no of to for from in on at by \
     with and or if when that this it its as via per only do does has have enter please your",
);

/// The commonest words of technical writing, without their endings, in sorted order.
const JARGON: &str = include_str!("vocabulary.txt");

/// Searches the list where it lies, since an index would take longer to build than a plan to redact.
fn is_in_jargon(word: &str) -> bool {
    let mut list = JARGON.as_bytes();
    while !list.is_empty() {
        let is_gap = |byte: &u8| byte.is_ascii_whitespace();
        let start = list[..list.len() / 2].iter().rposition(is_gap).map_or(0, |gap| gap + 1);
        let end = list[start..].iter().position(is_gap).map_or(list.len(), |gap| start + gap);
        let lower_case = word.bytes().map(|byte| byte.to_ascii_lowercase());
        match lower_case.cmp(list[start..end].iter().copied()) {
            Ordering::Less => list = &list[..start],
            Ordering::Greater => list = list[end..].trim_ascii_start(),
            Ordering::Equal => return true,
        }
        list = list.trim_ascii_end();
    }
    false
}

/// Whether it is a word of technical writing, in any of its forms.
pub fn is_jargon(word: &str) -> bool {
    const ENDINGS: [&str; 7] = ["s", "es", "d", "ed", "ing", "ly", "er"];
    const ABSTRACT: [&str; 10] =
        ["tion", "sion", "ment", "ity", "able", "ible", "ally", "ized", "ated", "ence"];
    let is_listed = |word: &str| is_in_jargon(word) || EVERYDAY.has(word);
    let has_listed_stem = |ending: &&str| {
        let stem = word.strip_suffix(ending).filter(|stem| stem.len() >= 3);
        stem.is_some_and(|stem| {
            is_listed(stem) || *ending == "ing" && is_listed(&[stem, "e"].concat())
        })
    };
    let singular = word.trim_end_matches('s');
    is_listed(word)
        || GRAMMAR.has(word)
        || TECHNICAL.has(word)
        || ENDINGS.iter().any(has_listed_stem)
        || word.len() > 6 && ABSTRACT.iter().any(|ending| singular.ends_with(ending))
}

/// The words of a text, counted by where they come from. Short words and grammar count as neither.
pub struct WordCount {
    /// Those that the writer chose, such as a pet's or a company's name.
    pub chosen: usize,
    pub jargon: usize,
}

impl WordCount {
    pub fn of(text: &str) -> Self {
        let mut count = Self { chosen: 0, jargon: 0 };
        for word in words(text).filter(|word| word.len() >= 3 && !GRAMMAR.has(word)) {
            if is_jargon(word) {
                count.jargon += 1;
            } else {
                count.chosen += 1;
            }
        }
        count
    }

    pub fn is_all_chosen(&self) -> bool {
        self.chosen > 0 && self.jargon == 0
    }
}

/// Whether two thirds of its letters spell jargon, as in `b64Password` and `jwt.NewWithClaims`.
pub fn is_mostly_jargon(text: &str) -> bool {
    let letters: usize = words(text).map(str::len).sum();
    let known = words(text).filter(|word| word.len() >= 3 && is_jargon(word));
    let known: usize = known.map(str::len).sum();
    known >= 4 && 3 * known >= 2 * letters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_word_is_found_in_either_case() {
        for word in JARGON.split_ascii_whitespace() {
            assert!(is_in_jargon(&word.to_ascii_uppercase()), "{word} is out of order");
        }
        assert!(!is_in_jargon("walnut") && !is_in_jargon("") && !is_in_jargon("zzz"));
    }
}
