//! Finds phrases in what people type. It is no regex, which every hook would have to compile.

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
    let mut words = Vec::with_capacity(text.len() / 4);
    words.extend(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    words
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

/// Many patterns, filed under a word that each needs. A sentence that has none of those words
/// costs one look-up for each of its own.
pub struct Patterns {
    patterns: Vec<String>,
    /// The hash of each such word with the index of its pattern, sorted.
    by_needed_word: Vec<(u32, usize)>,
}

impl Patterns {
    pub fn new(patterns: Vec<String>) -> Self {
        let mut by_needed_word = Vec::new();
        for (index, pattern) in patterns.iter().enumerate() {
            // Patterns mostly start with common words, and end with telling ones.
            let step = needed_steps(pattern).last().unwrap_or_default();
            by_needed_word.extend(step.split('|').map(|word| (hash(word), index)));
        }
        by_needed_word.sort_unstable();
        Self { patterns, by_needed_word }
    }

    /// The patterns for which these words have all that is needed, in whatever order.
    pub fn possible_in(&self, words: &[&str]) -> Vec<&str> {
        let mut indices = Vec::new();
        for wanted in words.iter().map(|word| hash(word)) {
            let first = self.by_needed_word.partition_point(|&(hash, _)| hash < wanted);
            let filed =
                self.by_needed_word[first..].iter().take_while(|&&(hash, _)| hash == wanted);
            indices.extend(filed.map(|&(_, index)| index));
        }
        indices.sort_unstable();
        indices.dedup();
        let is_met =
            |step| choices(step).any(|choice| words.iter().any(|it| it.as_bytes() == choice));
        let patterns = indices.into_iter().map(|index| self.patterns[index].as_str());
        patterns.filter(|pattern| needed_steps(pattern).all(is_met)).collect()
    }
}

fn hash(word: &str) -> u32 {
    word.bytes().fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

/// The steps that only one of their own words can meet. A `$` stands first in its step.
fn needed_steps(pattern: &str) -> impl Iterator<Item = &str> {
    let is_needed = |step: &&str| !step.ends_with('?') && !step.starts_with(['^', '$', '_', '…']);
    pattern.split(' ').filter(is_needed)
}

fn choices(step: &str) -> impl Iterator<Item = &[u8]> {
    step.trim_end_matches('?').as_bytes().split(|&byte| byte == b'|')
}

fn allows(step: &str, word: &str) -> bool {
    choices(step).any(|choice| choice == word.as_bytes())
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
    let is_taken = match words.split_first() {
        Some((word, after)) => {
            (step.starts_with('_') || allows(step, word)) && starts_with(after, rest)
        }
        None => allows(step, "$"),
    };
    is_taken || (step.ends_with('?') && starts_with(words, rest))
}
