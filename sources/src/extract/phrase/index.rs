//! Looks for many patterns at once. Every prompt is searched, and few have a word that matters.

use super::{choices, clauses, each_word, has_any};

/// A step that starts with one of these is met by too many sentences to file a pattern under it.
const COMMON_WORDS: [&str; 22] = [
    "a", "about", "and", "be", "dont", "for", "go", "i", "in", "is", "it", "of", "on", "out",
    "should", "that", "the", "this", "to", "we", "with", "you",
];

/// Few enough to have a flag for each. Two words that share one only cost a closer look.
type WordHash = u16;
const HASHES: usize = 4096;

pub struct Sentence<'a> {
    pub text: &'a str,
    words: Vec<WordHash>,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut words = Vec::with_capacity(text.len() / 4);
        words.extend(each_word(text).map(|word| hash(word.as_bytes())));
        Self { text, words }
    }

    fn may_meet(&self, step: &str) -> bool {
        choices(step).any(|choice| self.words.contains(&hash(choice)))
    }
}

/// Patterns, each filed under the words of its most telling step.
pub struct Patterns {
    patterns: Vec<String>,
    /// Whether any pattern is filed under each hash.
    is_filed: Vec<bool>,
    /// Each word with the index of its pattern.
    by_word: Vec<(WordHash, usize)>,
}

impl Patterns {
    pub fn new(patterns: Vec<String>) -> Self {
        let mut is_filed = vec![false; HASHES];
        let mut by_word = Vec::new();
        for (index, pattern) in patterns.iter().enumerate() {
            for word in choices(telling_step(pattern)).map(hash) {
                is_filed[usize::from(word)] = true;
                by_word.push((word, index));
            }
        }
        Self { patterns, is_filed, by_word }
    }

    /// Whether a pattern is in one of the sentence's clauses, among those that `counts` accepts.
    pub fn is_in(&self, sentence: &Sentence, counts: impl Fn(&[&str]) -> bool) -> bool {
        let possible = self.possible_in(sentence);
        !possible.is_empty()
            && clauses(sentence.text).any(|clause| has_any(&clause, &possible) && counts(&clause))
    }

    /// The patterns for which the sentence has all that is needed, in whatever order.
    fn possible_in(&self, sentence: &Sentence) -> Vec<&str> {
        let mut indices = Vec::new();
        for &word in sentence.words.iter().filter(|&&word| self.is_filed[usize::from(word)]) {
            let filed = self.by_word.iter().filter(|&&(filed, _)| filed == word);
            indices.extend(filed.map(|&(_, index)| index));
        }
        indices.sort_unstable();
        indices.dedup();
        let patterns = indices.into_iter().map(|index| self.patterns[index].as_str());
        patterns.filter(|it| needed_steps(it).all(|step| sentence.may_meet(step))).collect()
    }
}

fn hash(word: &[u8]) -> WordHash {
    let mix = |hash: usize, &byte| hash.wrapping_mul(31).wrapping_add(usize::from(byte));
    (word.iter().fold(0, mix) % HASHES) as WordHash
}

/// Patterns mostly start with common words, and end with telling ones.
fn telling_step(pattern: &str) -> &str {
    let is_telling = |step: &&str| {
        let first = choices(step).next();
        !COMMON_WORDS.iter().any(|common| Some(common.as_bytes()) == first)
    };
    let last = || needed_steps(pattern).next_back();
    needed_steps(pattern).rfind(is_telling).or_else(last).unwrap_or_default()
}

/// The steps that only one of their own words can meet. A `$` stands first in its step.
fn needed_steps(pattern: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_needed =
        |step: &&str| !step.ends_with('?') && !step.starts_with(['^', '$', '_', '…', '&']);
    pattern.split(' ').filter(is_needed)
}
