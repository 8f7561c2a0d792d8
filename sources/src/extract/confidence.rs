//! Recognises a request to keep something in confidence.
//!
//! Code is full of the same words: a private field, a confidential client, state that is not to be
//! shared. So a phrase counts only where it is about what was just said, or names an audience.
//! A mere hint counts beside news that calls for discretion.

mod audience;
mod phrases;
mod words;

use std::sync::LazyLock;

pub use plan_to_git_engine::is_marked_private;

use crate::text::phrase::{self, Patterns, Sentence, among, has_any};

static PLAIN: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(phrases::plain()));
static AMBIGUOUS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(phrases::ambiguous()));
static AUDIENCE: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(audience::patterns()));
static NEWS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(phrases::delicate_news()));
static HINTS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(phrases::hints()));

/// These only resemble a request: "hide it if it is confidential", "don't tell me".
const LOOK_ALIKES: &[&str] =
    &["tell me|us", "if|when|whether|unless … is|are|its confidential|private|secret"];

/// These are negative, and ask for no silence: "that doesn't show up on GitHub".
const OTHER_NEGATIVES: &[&str] = &[
    "^ this|that|it doesnt|didnt|isnt show|showing|appear|appearing",
    "dont|not|never forget|hesitate to",
];
/// In a longer text, a hint and a piece of news may have nothing to do with each other.
const LONGEST_REMARK: usize = 500;

pub fn is_requested(text: &str) -> bool {
    let text = phrase::fold(text);
    if !text.is_ascii() && phrases::UNSPACED.split('|').any(|request| text.contains(request)) {
        return true;
    }
    // One word is a choice: "Public or confidential?"
    if !text.trim().contains(char::is_whitespace) {
        return false;
    }
    let is_remark = text.len() <= LONGEST_REMARK;
    let mut has_news = false;
    for sentence in phrase::sentences(&text).map(Sentence::new) {
        if asks(&sentence) {
            return true;
        }
        has_news |= is_remark && speaks_of(&NEWS, &sentence);
    }
    has_news && phrase::sentences(&text).any(|it| speaks_of(&HINTS, &Sentence::new(it)))
}

/// Whether an answer may ask for confidence in words that we do not know, or tells what calls for
/// it. A short one has nothing to give away.
pub fn is_hinted_at(answer: &str) -> bool {
    let answer = phrase::fold(answer);
    let hints = |sentence| speaks_of(&HINTS, &sentence) || speaks_of(&NEWS, &sentence);
    phrase::words(&answer).len() > 4 && phrase::sentences(&answer).map(Sentence::new).any(hints)
}

fn asks(sentence: &Sentence) -> bool {
    let is_request = |clause: &[&str]| !has_any(clause, OTHER_NEGATIVES);
    PLAIN.is_in(sentence, is_request)
        || AUDIENCE.is_in(sentence, |clause| is_request(clause) && !is_about_code(clause))
        || (AMBIGUOUS.is_in(sentence, |clause| !has_any(clause, LOOK_ALIKES))
            && !is_about_code(&phrase::words(sentence.text)))
}

fn speaks_of(patterns: &Patterns, sentence: &Sentence) -> bool {
    patterns.is_in(sentence, |clause| !is_about_code(clause))
}

/// "My manager" and "my client" are people.
fn is_about_code(words: &[&str]) -> bool {
    let is_mine = |at: usize| words[..at].ends_with(&["my"]);
    words.iter().enumerate().any(|(at, word)| among(words::CODE_WORDS, word) && !is_mine(at))
}

/// Whether the plans of a session are held once the user has typed this in it.
pub fn holds_session(typed: &str) -> bool {
    is_marked_private(typed) || is_requested(typed)
}
