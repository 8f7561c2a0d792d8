//! Recognises a request to keep something in confidence.
//!
//! Code is full of the same words: a private field, a confidential client, state that is not to be
//! shared. So a phrase counts only where it is about what was just said, or names an audience.

mod phrases;

use std::sync::LazyLock;

use plan_to_git_engine::EventKind;
pub use plan_to_git_engine::is_marked_private;

use super::phrase::{self, Patterns, among, has_any};

static PLAIN: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(phrases::plain()));
static AMBIGUOUS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(phrases::ambiguous()));
static HINTS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(phrases::hints()));

/// These only resemble a request: "hide it if it is confidential", "don't tell me".
const LOOK_ALIKES: &[&str] =
    &["tell me|us", "if|when|whether|unless … is|are|its confidential|private|secret"];

pub fn is_requested(text: &str) -> bool {
    let text = phrase::fold(text);
    // One word is a choice: "Public or confidential?"
    let has_several_words = text.trim().contains(char::is_whitespace);
    let is_unspaced_request =
        !text.is_ascii() && phrases::UNSPACED.split('|').any(|request| text.contains(request));
    is_unspaced_request || (has_several_words && phrase::sentences(&text).any(asks))
}

/// Whether an answer may ask for confidence in words that we do not know. A short one has nothing
/// to give away.
pub fn is_hinted_at(answer: &str) -> bool {
    let answer = phrase::fold(answer);
    let hints = |sentence| {
        let words = phrase::words(sentence);
        has_any(&words, &HINTS.possible_in(&words)) && !is_about_code(&words)
    };
    phrase::words(&answer).len() > 4 && phrase::sentences(&answer).any(hints)
}

fn is_about_code(words: &[&str]) -> bool {
    words.iter().any(|word| among(phrases::CODE_WORDS, word))
}

fn asks(sentence: &str) -> bool {
    let words = phrase::words(sentence);
    let says = |patterns: &[&str], look_alikes: &[&str]| {
        let has_request =
            |clause: Vec<_>| has_any(&clause, patterns) && !has_any(&clause, look_alikes);
        !patterns.is_empty() && phrase::clauses(sentence).any(has_request)
    };
    says(&PLAIN.possible_in(&words), &[])
        || (says(&AMBIGUOUS.possible_in(&words), LOOK_ALIKES) && !is_about_code(&words))
}

/// Whether the plans of a session are held once the user has typed this in it.
pub fn holds_session(typed: &str) -> bool {
    is_marked_private(typed) || is_requested(typed)
}

/// The event for a request that was typed beside a verdict, or in the middle of a turn.
///
/// It is an answer to no question, so it starts no turn and is never stored.
pub fn in_remark(typed: &str) -> Option<EventKind> {
    let answer = holds_session(typed).then(|| typed.to_owned())?;
    Some(EventKind::Answer { question: String::new(), answer, secret: false })
}
