//! Words that look like a secret and have no name right before them. The odder a word is, the
//! further away the name that tells on it may stand.

mod context;
mod look;
mod password;
mod token;

use std::ops::Range;

use super::text::{is_among, last_run, range_in, split_run};
use super::{Hit, blocks, shape, value};

/// So many characters may be a token, even if none is a digit.
const SHORTEST_TOKEN: usize = 16;

/// Adds the secrets outside `claimed`, which is sorted.
pub fn find<'a>(text: &'a str, claimed: &[Range<usize>], hits: &mut Vec<Hit<'a>>) {
    let mut done = 0;
    for range in claimed.iter().chain([&(text.len()..text.len())]) {
        while let Some(word) = text.get(done..range.start).and_then(next_odd_word) {
            done = range_in(text, word).end;
            // What is secret in a URL's path is known by its host.
            let is_url = word.as_bytes().array_windows().any(|three| three == b"://");
            let judged = if is_url { query(word) } else { word };
            for token in token::runs(judged).filter(|run| token::is_secret(text, run)) {
                let token = blocks::with_wrapped_lines(text, token);
                done = done.max(range_in(text, token).end);
                hits.push((token, "secret"));
            }
            if !is_url {
                hits.extend(password::find(text, word).map(|password| (password, "password")));
            }
        }
        done = done.max(range.end);
    }
}

/// The query of a URL, without the target of a link that follows it.
fn query(url: &str) -> &str {
    let query = url.split_once('?').unwrap_or_default().1;
    query.split_once("](").map_or(query, |(own, _)| own)
}

/// The next word of six bytes or more that has a digit, or is as long as a token.
fn next_odd_word(mut text: &str) -> Option<&str> {
    let in_word = |c| value::fits(c) && !is_among(c, "\"'`");
    loop {
        let at = next_oddity(text.as_bytes())?;
        let start = at - last_run(&text[..at], in_word).len();
        let (word, rest) = split_run(&text[start..], in_word);
        text = rest;
        let is_long = word.len() >= SHORTEST_TOKEN && shape::has_both_cases(word)
            || word.len() >= 2 * SHORTEST_TOKEN;
        if word.len() >= 6 && shape::has_digit(word) || is_long {
            return Some(word);
        }
    }
}

/// The next digit, or block of nothing but letters. A block is tested all at once.
fn next_oddity(bytes: &[u8]) -> Option<usize> {
    let (blocks, _) = bytes.as_chunks::<{ SHORTEST_TOKEN / 2 }>();
    let is_odd = |block: &[u8; _]| {
        let has_digit = block.iter().fold(false, |any, b| any | b.is_ascii_digit());
        has_digit | block.iter().fold(true, |all, b| all & b.is_ascii_alphabetic())
    };
    let start = blocks.iter().position(is_odd).unwrap_or(blocks.len()) * SHORTEST_TOKEN / 2;
    let digit = bytes[start..].iter().take(SHORTEST_TOKEN / 2).position(u8::is_ascii_digit);
    digit.map(|at| start + at).or((start < blocks.len() * SHORTEST_TOKEN / 2).then_some(start))
}

fn is_something_else(value: &str) -> bool {
    shape::is_location(value) || shape::is_public(value) || shape::is_placeholder(value)
}
