//! Tells whether somebody has taken words of a plan out of its comments.
//!
//! Posting adds marks and addresses to a text, and people add lines. Neither matters, as long as
//! the plan's words still stand there in their order.

use percent_encoding::percent_decode_str;
use plan_to_git_engine::{Decision, PostedDecision};

use super::diff;
use super::shown::{self, ShownEntry};
use super::wording::{ANSWER, QUESTION};
use crate::markdown::{
    BREAK, inline_links, is_in_word, keep_extra_cells, printable, rejoin, without_heading,
    without_link_syntax, words,
};

const REDACTION_MARK: &str = "[REDACTED:";

/// Whether an entry with one of the `keys` was posted with a plan's `text`, and now lacks any of
/// it. `bodies` are those of our comments on one pull request, oldest first.
pub fn was_cut<'a>(bodies: impl IntoIterator<Item = &'a str>, keys: &[String], text: &str) -> bool {
    let entries = shown::entries(bodies.into_iter().map(|body| ("", body)));
    let is_ours = |entry: &&ShownEntry| entry.keys.iter().any(|key| keys.contains(key));
    let entries: Vec<_> = entries.iter().filter(is_ours).filter(|it| it.had_plan_text()).collect();
    // After an edit, several entries of one comment may each be ours. One whole one is enough.
    let mut copies = entries.chunk_by(|a, b| a.is_unpaired && a.keys == b.keys);
    copies.any(|neighbours| !neighbours.iter().any(|entry| shows_all(entry, text)))
}

/// Whether an entry with one of the `keys` is there, and none shows all of this decision.
pub fn was_decision_cut<'a>(
    bodies: impl IntoIterator<Item = &'a str>,
    keys: &[String],
    decision: &Decision,
) -> bool {
    let mut entries = shown::entries(bodies.into_iter().map(|body| ("", body)));
    entries.retain(|entry| entry.keys.iter().any(|key| keys.contains(key)));
    let shows = |shown: &str, text: &str| {
        let text = without_link_syntax(&inline_links(&without_marks(&printable(text))));
        has_in_order(&decoded_words(shown), &decoded_words(&text))
    };
    let is_whole = |shown: &PostedDecision| {
        shows(&shown.question, &decision.question) && shows(&shown.answer, &decision.answer)
    };
    !entries.is_empty() && !entries.iter().flat_map(|entry| &entry.decisions).any(is_whole)
}

fn shows_all(entry: &ShownEntry, text: &str) -> bool {
    let shown = shown_text(entry);
    let has_new_marks =
        text.matches(REDACTION_MARK).count() > shown.matches(REDACTION_MARK).count();
    if entry.is_incomplete || !has_new_marks && !diff::is_whole(&entry.diff, text) {
        return false;
    }
    let text = without_quoted_decisions(&without_marks(&printable(text)));
    let text = without_link_syntax(&keep_extra_cells(&inline_links(&text)));
    has_in_order(&decoded_words(&shown), &decoded_words(&without_title(&text, &entry.title)))
}

/// The front matter and the plan. A fence or a table's head that is repeated after a cut between
/// lines stays, since it may be the plan's own.
fn shown_text(entry: &ShownEntry) -> String {
    let stretches = entry.plan.split_inclusive(|piece| !piece.ends_mid_line).map(rejoin);
    stretches.fold(entry.front_matter.clone(), |text, stretch| text + "\n" + &stretch)
}

/// A newer rule may have redacted what the comment still shows, also in the middle of a word.
fn without_marks(text: &str) -> String {
    let mut pieces = text.split(REDACTION_MARK);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        kept.truncate(kept.trim_end_matches(is_in_word).len());
        // Something has to stay, or a link that was redacted whole would lose its destination.
        kept.push('_');
        kept +=
            piece.split_once(']').map_or(piece, |(_, rest)| rest.trim_start_matches(is_in_word));
    }
    kept
}

/// A plan's own quotes that look like our decisions may have been read as such.
fn without_quoted_decisions(text: &str) -> String {
    let is_decision = |block: &str| {
        let quoted = block.trim_start().strip_prefix("> ").unwrap_or_default();
        quoted.starts_with(QUESTION) || quoted.starts_with(ANSWER)
    };
    text.split_inclusive("\n\n").filter(|block| !is_decision(block)).collect()
}

/// The text without its heading, if the comment's `title` still shows all of that.
fn without_title(text: &str, title: &str) -> String {
    let title = decoded_words(title);
    without_heading(text.trim_start_matches('\u{feff}'), |heading| {
        let heading = decoded_words(heading);
        !heading.is_empty() && has_in_order(&title, &heading)
    })
}

/// A file's name is percent-encoded in our link to it.
fn decoded_words(text: &str) -> Vec<String> {
    words(&percent_decode_str(&text.replace(BREAK, "")).decode_utf8_lossy())
}

fn has_in_order(shown: &[String], expected: &[String]) -> bool {
    let mut shown = shown.iter();
    expected.iter().all(|word| shown.any(|it| it == word))
}
