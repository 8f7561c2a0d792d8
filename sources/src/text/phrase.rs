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
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// The words of a text that is not folded yet.
pub fn folded_words(text: &str) -> impl Iterator<Item = String> + use<> {
    Vec::from_iter(words(&fold(text)).into_iter().map(str::to_owned)).into_iter()
}

/// Whether a word is in a list that is parted by spaces.
pub fn among(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}

/// Whether one of the patterns occurs in the words.
///
/// `give me|us the? … code $` is "give", then "me" or "us", then perhaps "the", then up to five
/// other words, then "code" at the end. `^` is the start, and `_` is any one word.
pub fn has_any(words: &[&str], patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| match pattern.strip_prefix("^ ") {
        Some(pattern) => starts_with(words, pattern),
        None => (0..words.len()).any(|at| starts_with(&words[at..], pattern)),
    })
}

fn allows(step: &str, word: &str) -> bool {
    step.trim_end_matches('?').split('|').any(|choice| choice == word)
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
