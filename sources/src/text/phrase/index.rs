//! Looks for many patterns at once. Every prompt is searched, and few have a word that matters.

use std::sync::OnceLock;

use super::{choices, clauses, each_word, has_any};

/// A step that starts with one of these is met by too many sentences to file a pattern under it.
const COMMON_WORDS: [&str; 22] = [
    "a", "about", "and", "be", "dont", "for", "go", "i", "in", "is", "it", "of", "on", "out",
    "should", "that", "the", "this", "to", "we", "with", "you",
];

/// Few enough to have a bit for each. Two words that share one only cost a closer look.
type WordHash = u16;
const HASHES: usize = 4096;

struct WordSet([u64; HASHES / 64]);

impl WordSet {
    fn of(words: impl Iterator<Item = WordHash>) -> Self {
        let mut bits = [0; HASHES / 64];
        for word in words {
            bits[usize::from(word / 64)] |= 1 << (word % 64);
        }
        Self(bits)
    }

    fn has(&self, word: WordHash) -> bool {
        self.0[usize::from(word / 64)] & (1 << (word % 64)) != 0
    }
}

pub struct Sentence<'a> {
    pub text: &'a str,
    words: Vec<WordHash>,
    word_set: WordSet,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut words = Vec::with_capacity(text.len() / 4);
        if text.is_ascii() {
            // The same words, without decoding each character.
            let pieces = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
            words.extend(pieces.filter(|piece| !piece.is_empty()).map(hash));
        } else {
            words.extend(each_word(text).map(|word| hash(word.as_bytes())));
        }
        Self { text, word_set: WordSet::of(words.iter().copied()), words }
    }
}

struct Pattern {
    text: String,
    /// The words of each needed step, worked out once a sentence comes close. Few ever do in a hook.
    needs: OnceLock<Vec<Vec<WordHash>>>,
}

impl Pattern {
    /// Whether the sentence has all that is needed, in whatever order.
    fn is_possible_in(&self, sentence: &Sentence) -> bool {
        let hash_each = |step| choices(step).map(hash).collect();
        let needs = self.needs.get_or_init(|| needed_steps(&self.text).map(hash_each).collect());
        needs.iter().all(|step| step.iter().any(|&word| sentence.word_set.has(word)))
    }
}

/// Patterns, each filed under the words of its most telling step.
pub struct Patterns {
    patterns: Vec<Pattern>,
    filed_words: WordSet,
    /// Each of those words with the index of its pattern, sorted.
    by_word: Vec<(WordHash, usize)>,
}

impl Patterns {
    pub fn new(texts: Vec<String>) -> Self {
        let mut by_word = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            by_word.extend(choices(telling_step(text)).map(|word| (hash(word), index)));
        }
        by_word.sort_unstable_by_key(|&(word, _)| word);
        let filed_words = WordSet::of(by_word.iter().map(|&(word, _)| word));
        let patterns = texts.into_iter().map(|text| Pattern { text, needs: OnceLock::new() });
        Self { patterns: patterns.collect(), filed_words, by_word }
    }

    /// Whether a pattern is in one of the sentence's clauses, among those that `counts` accepts.
    pub fn is_in(&self, sentence: &Sentence, counts: impl Fn(&[&str]) -> bool) -> bool {
        let possible = self.possible_in(sentence);
        !possible.is_empty()
            && clauses(sentence.text).any(|clause| has_any(&clause, &possible) && counts(&clause))
    }

    fn possible_in(&self, sentence: &Sentence) -> Vec<&str> {
        let mut indices = Vec::new();
        for &word in sentence.words.iter().filter(|&&word| self.filed_words.has(word)) {
            let first = self.by_word.partition_point(|&(filed, _)| filed < word);
            for &(_, index) in self.by_word[first..].iter().take_while(|(filed, _)| *filed == word)
            {
                if !indices.contains(&index) && self.patterns[index].is_possible_in(sentence) {
                    indices.push(index);
                }
            }
        }
        indices.into_iter().map(|index| self.patterns[index].text.as_str()).collect()
    }
}

fn hash(word: &[u8]) -> WordHash {
    let mix = |hash: usize, &byte| hash.wrapping_mul(31).wrapping_add(usize::from(byte));
    (word.iter().fold(0, mix) % HASHES) as WordHash
}

/// The step that fewest sentences are likely to meet.
fn telling_step(pattern: &str) -> &str {
    let is_telling = |step: &&str| {
        let first = choices(step).next();
        !COMMON_WORDS.iter().any(|common| Some(common.as_bytes()) == first)
    };
    let shortest = needed_steps(pattern).filter(is_telling).min_by_key(|step| step.len());
    shortest.or_else(|| needed_steps(pattern).last()).unwrap_or_default()
}

/// The steps that only one of their own words can meet. A `$` stands first in its step.
fn needed_steps(pattern: &str) -> impl Iterator<Item = &str> {
    let is_needed =
        |step: &&str| !step.ends_with('?') && !step.starts_with(['^', '$', '_', '…', '&']);
    pattern.split(' ').filter(is_needed)
}
