//! The words of a text: what stays the same however we escape, nest and fold it.

use super::{BREAK, printable};

/// Runs of letters, runs of digits, and each other character beyond ASCII by itself. A task's
/// box is no word, ticked or not.
pub fn words(text: &str) -> Vec<String> {
    let text = printable(text).replace(BREAK, "").replace("[x]", "[ ]").replace("[X]", "[ ]");
    let mut words: Vec<String> = Vec::new();
    let mut previous = Class::Gap;
    for c in text.chars() {
        let class = Class::of(c);
        match (words.last_mut(), class) {
            (_, Class::Gap) => {}
            (Some(word), Class::Letter | Class::Digit) if class == previous => word.push(c),
            _ => words.push(c.to_string()),
        }
        previous = class;
    }
    words
}

/// Whether a character goes on with a word that precedes it.
pub fn is_in_word(c: char) -> bool {
    matches!(Class::of(c), Class::Letter | Class::Digit)
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    /// A symbol, or a character of a script that is written without spaces.
    Alone,
    Gap,
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            '0'..='9' => Self::Digit,
            '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' => Self::Alone,
            _ if c.is_alphabetic() => Self::Letter,
            _ if c.is_ascii() || c.is_whitespace() => Self::Gap,
            _ => Self::Alone,
        }
    }
}
