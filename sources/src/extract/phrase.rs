//! Finds phrases in what people type. It is no regex, which every hook would have to compile.

use std::collections::HashMap;

/// The text in lower case and without apostrophes, so that "Don’t" and "dont" are one word.
pub fn fold(text: &str) -> String {
    let mut folded = text.to_lowercase();
    if folded.contains('\'') || folded.contains('’') {
        folded.retain(|c| c != '\'' && c != '’');
    }
    folded
}

/// The sentences, each with the mark that ends it. The dot in `main.rs` ends none.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut marks = rest.match_indices(['.', '!', '?', '\n', '。', '！', '？', '؟']);
        let end = marks.find_map(|(at, mark)| {
            let end = at + mark.len();
            let is_inside_word = matches!(mark, "." | "!" | "?")
                && rest[end..].starts_with(|next: char| next.is_ascii_graphic());
            (!is_inside_word).then_some(end)
        });
        let (sentence, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

/// The words of each clause in a sentence.
pub fn clauses(sentence: &str) -> impl Iterator<Item = Vec<&str>> {
    let parts = sentence.split([',', ';', ':', '—', '–', '(', ')', '…', '，', '、']);
    let parts = parts.flat_map(|part| part.split(" - ")).flat_map(|part| part.split("... "));
    parts.map(words).filter(|words| !words.is_empty())
}

pub fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// Whether a word is in a list that is parted by spaces.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether one of the patterns occurs in the words.
///
/// `keep this|that all? … quiet $` is "keep", then "this" or "that", then perhaps "all", then up to
/// five other words, then "quiet" at the end. `^` is the start, and `_` is any one word.
pub fn has_any(words: &[&str], patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| match pattern.strip_prefix("^ ") {
        Some(pattern) => starts_with(words, pattern),
        None => (0..words.len()).any(|at| starts_with(&words[at..], pattern)),
    })
}

/// Many patterns, filed under the words that they can start with, so that a long text costs
/// one look-up for each word.
pub struct Patterns {
    patterns: Vec<String>,
    by_first_word: HashMap<String, Vec<usize>>,
}

impl Patterns {
    pub fn new(patterns: Vec<String>) -> Self {
        let mut by_first_word = HashMap::<String, Vec<usize>>::new();
        for (index, pattern) in patterns.iter().enumerate() {
            for step in pattern.trim_start_matches("^ ").split(' ') {
                for word in step.trim_end_matches('?').split('|') {
                    by_first_word.entry(word.to_owned()).or_default().push(index);
                }
                if !step.ends_with('?') {
                    break;
                }
            }
        }
        Self { patterns, by_first_word }
    }

    pub fn occur_in(&self, words: &[&str]) -> bool {
        (0..words.len()).any(|at| {
            let mut candidates = self.by_first_word.get(words[at]).into_iter().flatten();
            candidates.any(|&index| match self.patterns[index].strip_prefix("^ ") {
                Some(pattern) => at == 0 && starts_with(words, pattern),
                None => starts_with(&words[at..], &self.patterns[index]),
            })
        })
    }
}

fn starts_with(words: &[&str], pattern: &str) -> bool {
    const LONGEST_GAP: usize = 5;
    if pattern.is_empty() {
        return true;
    }
    let (step, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
    if step == "…" {
        return (0..=LONGEST_GAP.min(words.len())).any(|gap| starts_with(&words[gap..], rest));
    }
    let mut choices = step.trim_end_matches('?').split('|');
    let is_taken = match words.split_first() {
        Some((word, after)) => {
            choices.any(|choice| choice == *word || choice == "_") && starts_with(after, rest)
        }
        None => choices.any(|choice| choice == "$"),
    };
    is_taken || (step.ends_with('?') && starts_with(words, rest))
}
