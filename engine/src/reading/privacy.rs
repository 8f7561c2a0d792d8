//! Whether the user wants a session's plans kept back.

use super::words::{Clause, is_listed};

const NEGATIONS: &str = "not dont never no nothing none shouldnt mustnt cant cannot neednt wont \
    without avoid skip refrain stop off out away nobody";
const PUBLISH: &str = "post posting publish publishing share sharing upload uploading disclose";
const PUBLISHED: &str = "posted published shared uploaded disclosed public publicly";
const FORGES: &str = "pr prs mr pull merge github gitlab gitea forgejo reviewers";
const TOWARDS: &str = "on onto to in into with off of from by for";
/// What the session brings forth.
const TALK: &str = "plan plans planning conversation discussion chat answer answers reasoning";
const PRONOUNS: &str = "this it that these anything any nothing none";
/// Words that can follow a pronoun that stands alone, unlike the noun in "this package".
const AFTER_PRONOUN: &str = "on to with anywhere publicly online please yet at in outside about \
    from of one is should must can may gets get needs stays has to be not isnt shouldnt mustnt cant";

/// In lower case, and without apostrophes.
const FIXED_PHRASES: [&str; 25] = [
    "between us",
    "between you and me",
    "off the record",
    "in confidence",
    "this confidential",
    "is confidential",
    "its confidential",
    "under nda",
    "this private",
    "plan private",
    "plan is private",
    "plan stays private",
    "plan local",
    "plan stays local",
    "to yourself",
    "eyes only",
    "not for publication",
    "this off the",
    "this off github",
    "unter uns",
    "entre nous",
    "entre nosotros",
    "между нами",
    "请保密",
    "ここだけの話",
];
/// Words of which a text must hold one to hold a session. An import parses no other prompt.
pub const CUES: [&str; 30] = [
    "private",
    "post",
    "publi",
    "shar",
    "upload",
    "disclos",
    "plan",
    "conversation",
    "discussion",
    "chat",
    "answer",
    "reasoning",
    "between",
    "record",
    "confiden",
    "nda",
    "yourself",
    "eyes",
    "off the",
    "off git",
    "unter uns",
    "entre no",
    "между",
    "Между",
    "保密",
    "ここだけ",
    "\\u04",
    "\\u4fdd",
    "\\u3053",
    "МЕЖДУ",
];

/// Whether the text has `#private` as a word of its own, in any letter case. The end of a link and
/// `this.#private` do not count.
pub fn is_marked_private(text: &str) -> bool {
    const WORD: &str = "private";
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices('#').any(|(at, _)| {
        let Some((word, after)) = text[at + 1..].split_at_checked(WORD.len()) else { return false };
        let after_hyphen = after.strip_prefix('-').unwrap_or(after);
        if !word.eq_ignore_ascii_case(WORD) || after_hyphen.starts_with(is_in_name) {
            return false;
        }
        let before = text[..at].rsplit(|c: char| !c.is_ascii_graphic()).next().unwrap_or_default();
        let ends_a_link = before.contains("://") && !before.ends_with([')', '>', ',']);
        !(before.ends_with(is_in_name) || before.ends_with("this.") || ends_a_link)
    })
}

/// Whether the text asks in plain words that the plan not be published: one clause has a negation,
/// a word for publishing, and a word for what the session brings forth. This is a guess, so it may
/// only hold.
pub fn asks_not_to_publish(text: &str) -> bool {
    // People ask before or after what they paste, and pasted code asks for nothing.
    const END_BYTES: usize = 4 << 10;
    let (start, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
    let end = &rest[rest.floor_char_boundary(rest.len().saturating_sub(END_BYTES))..];
    let mut prose = start.split('`').step_by(2).chain(end.rsplit('`').step_by(2));
    prose.any(|prose| Clause::all_in(prose).any(|clause| is_request(&clause)))
}

fn is_request(clause: &Clause) -> bool {
    if FIXED_PHRASES.iter().any(|phrase| clause.has_phrase(phrase)) {
        return true;
    }
    let words = clause.words();
    let Some(negation) = words.iter().position(|word| is_listed(NEGATIONS, word)) else {
        return false;
    };
    let has_talk = words.iter().any(|word| is_listed(TALK, word));
    (negation + 1..words.len()).any(|at| {
        let before = &words[..at];
        let after = &words[at + 1..];
        if is_listed(PUBLISH, words[at]) {
            let is_bare = after.is_empty() || names_a_forge(after);
            is_bare || after.iter().take(3).any(|it| is_listed(TALK, it)) || is_pronoun(after)
        } else if is_listed(PUBLISHED, words[at]) {
            let ends_the_clause = after.first().is_none_or(|it| is_listed(AFTER_PRONOUN, it));
            ends_the_clause && (has_talk || (0..at).any(|start| is_pronoun(&before[start..])))
        } else {
            has_talk && names_a_forge(&words[at - 1..])
        }
    })
}

/// Whether the words begin as "on the pull request" does. "In this PR" is about the code's scope.
fn names_a_forge(words: &[&str]) -> bool {
    match words {
        [towards, "the" | "a" | "my" | "our" | "any", place, ..] | [towards, place, ..] => {
            is_listed(TOWARDS, towards) && is_listed(FORGES, place)
        }
        _ => false,
    }
}

/// Whether the words begin with a pronoun that stands alone.
fn is_pronoun(words: &[&str]) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let stands_alone = |next: &&str| is_listed(AFTER_PRONOUN, next) || is_listed(PUBLISHED, next);
    is_listed(PRONOUNS, first) && rest.first().is_none_or(stands_alone)
}

#[cfg(test)]
mod tests;
