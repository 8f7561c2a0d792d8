//! Bounded views of a text, its words, and lists of words.

use std::ops::Range;
use std::sync::OnceLock;

pub const QUOTES: [char; 3] = ['"', '\'', '`'];
pub const BLANKS: [char; 3] = [' ', '\t', '\u{a0}'];

/// Like `signs.contains(c)` for ASCII signs, but compiled to a few comparisons.
#[inline(always)]
pub fn is_among(c: char, signs: &str) -> bool {
    signs.bytes().any(|sign| char::from(sign) == c)
}

/// The first `limit` bytes, or fewer.
pub fn head(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

/// The last `limit` bytes, or fewer.
pub fn tail(text: &str, limit: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}

/// The characters at the start that pass the test, and the rest.
pub fn split_run(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

/// The characters at the end that pass the test.
pub fn last_run(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(test).len()..]
}

pub fn first_line(text: &str) -> &str {
    &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

pub fn last_line(text: &str) -> &str {
    &text[memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |at| at + 1)..]
}

/// Where a slice of `text` lies in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Whether a word can start after this text. An escape such as `\n` or `%3D` is no word.
pub fn ends_at_boundary(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// The runs of letters, split where the case rises too: `x-APIKey2` has `x`, `API` and `Key`.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphabetic());
        let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = split_run(&text[capitals..], |c| c.is_alphabetic() && !c.is_ascii_uppercase());
        let is_acronym = capitals > 1 && small.0.len() > 1;
        let length = if is_acronym { capitals - 1 } else { capitals + small.0.len() };
        let (word, rest) = text.split_at(length);
        text = rest;
        (!word.is_empty()).then_some(word)
    })
}

/// A list of lower-case words of up to 16 bytes, indexed when it is first asked.
pub struct Words {
    list: &'static str,
    sorted: OnceLock<Vec<u128>>,
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self { list, sorted: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        let sorted = self.sorted.get_or_init(|| {
            let mut all: Vec<_> = self.list.split_ascii_whitespace().filter_map(packed).collect();
            all.sort_unstable();
            all
        });
        packed(word).is_some_and(|word| sorted.binary_search(&word).is_ok())
    }

    pub fn any_in(&self, text: &str) -> bool {
        words(text).any(|word| self.has(word))
    }
}

fn packed(word: &str) -> Option<u128> {
    let pack = |packed, byte: u8| packed << 8 | u128::from(byte.to_ascii_lowercase());
    (word.len() <= 16).then(|| word.bytes().fold(0, pack))
}
