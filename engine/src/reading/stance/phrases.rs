//! Finds listed phrases in a clause, as whole words.

use crate::reading::words::is_unspaced;

/// A list of phrases, with a comma and a space between them.
pub struct Phrases(pub &'static str);

impl Phrases {
    /// What follows the longest phrase with which the text starts.
    pub fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        let rests = self.iter().filter_map(|phrase| {
            let rest = text.strip_prefix(phrase)?;
            ends_word(phrase, rest).then_some(rest.trim_start())
        });
        rests.min_by_key(|rest| rest.len())
    }

    /// What follows all the phrases with which the text starts.
    pub fn skip<'a>(&self, mut text: &'a str) -> &'a str {
        while let Some(rest) = self.strip(text) {
            text = rest;
        }
        text
    }

    pub fn is(&self, text: &str) -> bool {
        self.iter().any(|phrase| phrase == text)
    }

    /// Whether the text is one of the phrases, or starts with one.
    pub fn start(&self, text: &str) -> bool {
        self.strip(text).is_some()
    }

    /// Whether the text has one of the phrases anywhere.
    pub fn occur_in(&self, text: &str) -> bool {
        self.iter().any(|phrase| {
            // Asking first is many times faster than looking for the places.
            text.contains(phrase)
                && text.match_indices(phrase).any(|(at, _)| {
                    starts_word(&text[..at], phrase)
                        && ends_word(phrase, &text[at + phrase.len()..])
                })
        })
    }

    fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.0.split(',').map(str::trim_ascii_start)
    }
}

fn starts_word(before: &str, phrase: &str) -> bool {
    before.is_empty() || before.ends_with(' ') || phrase.starts_with(is_unspaced)
}

fn ends_word(phrase: &str, after: &str) -> bool {
    // A Korean verb takes endings of many kinds.
    let is_open = |c| is_unspaced(c) || matches!(c, '가'..='힣');
    after.is_empty() || after.starts_with(' ') || phrase.ends_with(is_open)
}
