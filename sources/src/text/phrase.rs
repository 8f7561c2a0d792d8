//! Finds phrases in what people type. It is no regex, which every hook would have to compile.

mod index;

pub use index::{Patterns, Sentence};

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
    let is_mark = |c| matches!(c, '.' | '!' | '?' | '\n' | '。' | '！' | '？' | '؟');
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut marks = rest.match_indices(is_mark);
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
    each_word(text).collect()
}

fn each_word(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a word is in a list that is parted by spaces.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether one of the patterns occurs in the words.
///
/// `keep this|that all? … quiet $` is "keep", then "this" or "that", then perhaps "all", then up to
/// five other words, then "quiet" at the end. `^` is the start, and `_` is any one word. Parts
/// that are joined by `&` may come in any order.
pub fn has_any(words: &[&str], patterns: &[&str]) -> bool {
    let has = |part: &str| match part.strip_prefix("^ ") {
        Some(part) => starts_with(words, part),
        None => (0..words.len()).any(|at| starts_with(&words[at..], part)),
    };
    patterns.iter().any(|pattern| pattern.split(" & ").all(has))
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
