//! Tells a rule that finds secrets from one that would take the plan itself.

use std::ops::Range;

/// A short text, such as an answer, may well be nothing but what a rule is meant to find.
const FEW_WORDS: usize = 12;

/// Every rule is tried on this, so that one like `\w+` is known before it meets a short plan.
pub const ORDINARY_PLAN: &str = "\
# Cache the list of products

The page asks the database for all products on each request, which takes 300 ms.

1. Add a small cache in `src/products.rs`, and keep entries for five minutes.
2. Clear it when a price changes.
3. Write tests for both, then update the README.
";

/// Whether the hits, in any order, touch more than half of a text's words and more than a few.
pub fn takes_most<'a>(text: &str, hits: impl Iterator<Item = &'a Range<usize>>) -> bool {
    let mut hits: Vec<_> = hits.collect();
    if hits.is_empty() {
        return false;
    }
    hits.sort_by_key(|hit| hit.start);
    let mut hits = hits.into_iter().peekable();
    let mut words = 0;
    let mut touched = 0;
    // The furthest end of the hits that begin before the end of this word.
    let mut reach = 0;
    for word in words_of(text) {
        while let Some(hit) = hits.next_if(|hit| hit.start < word.end) {
            reach = reach.max(hit.end);
        }
        words += 1;
        if reach > word.start {
            touched += 1;
        }
    }
    touched > FEW_WORDS && touched * 2 > words
}

/// Each word with the blank space after it. In Chinese and Japanese, each character is one.
fn words_of(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_ideographic = |c| matches!(c, '\u{3040}'..='\u{9fff}');
    let mut previous = 'a';
    let starts = text.char_indices().filter_map(move |(at, c)| {
        let follows_a_word = previous.is_whitespace() || is_ideographic(previous);
        previous = c;
        (follows_a_word && !c.is_whitespace()).then_some(at)
    });
    let mut start = 0;
    starts.chain([text.len()]).map(move |end| std::mem::replace(&mut start, end)..end)
}
