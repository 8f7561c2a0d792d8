//! Whether the user wants a session's plans kept back.

use super::words::{Clause, is_listed};

// The lists are in lower case, and without apostrophes.
const NEGATIONS: &str = "not dont never no nothing none shouldnt mustnt cant cannot wont doesnt \
    didnt without avoid skip refrain stop disable hide off out";
const PUBLISH: &str = "post posting posted publish publishing published share sharing shared \
    upload uploading uploaded disclose disclosed";
const FORGES: &str = "pr prs mr pull merge github gitlab gitea forgejo reviewers";
const TOWARDS: &str = "on onto to in into with off of from by";
const SECRET: &str = "private secret confidential local";
/// What the session brings forth.
const PLAN: &str = "plan plans conversation discussion chat answers";
const PRONOUNS: &str = "this it that anything any nothing none";
/// A word stands alone if one of these follows it, and not a noun as in "this package".
const NO_NOUNS: &str = "on to with in at of from outside anywhere publicly online public \
    yet for since because and so one is should must shouldnt mustnt cant";
const FIXED_PHRASES: &str = "between us, between you and me, off the record, under nda, \
    eyes only, to yourself, to ourselves, not for publication, keep it private, keep this private, \
    keep this off, keep it off, off github, no pr comment, unter uns, entre nous, \
    entre nosotros, между нами, 请保密, ここだけの話";

/// Words of which a text must have one to hold a session. An import parses no other prompt.
pub fn privacy_cues() -> Vec<&'static str> {
    // The search sees JSON's escapes, and ignores the case of ASCII letters only.
    let others = ["#private", "confidential", "public", "\\u", "нами"];
    PUBLISH
        .split(' ')
        .chain(PLAN.split(' '))
        .chain(FIXED_PHRASES.split(", "))
        .chain(others)
        .collect()
}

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

/// Whether the text asks in plain words that the plan not be published. This is a guess, so it may
/// only hold.
pub fn asks_not_to_publish(text: &str) -> bool {
    // People ask before or after what they paste, and pasted code asks for nothing.
    const END_BYTES: usize = 4 << 10;
    let (start, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
    let end = &rest[rest.floor_char_boundary(rest.len().saturating_sub(END_BYTES))..];
    let mut prose = start.split('`').step_by(2).chain(end.rsplit('`').step_by(2));
    prose.any(|prose| Clause::all_in(prose).any(|clause| is_request(&clause)))
}

/// A request has a fixed phrase, or calls the plan secret, or has a negation and then a word for
/// publishing the plan.
fn is_request(clause: &Clause) -> bool {
    let mut words = clause.words();
    words.retain(|word| !is_listed("please pls", word));
    let is_order_to_plan = matches!(words[..], ["plan", "the" | "a" | "an" | "how", ..]);
    let names_the_plan =
        words.iter().skip(usize::from(is_order_to_plan)).any(|word| is_listed(PLAN, word));
    let secret = position_alone(&words, if names_the_plan { SECRET } else { "confidential" });
    if secret.is_some() || FIXED_PHRASES.split(", ").any(|phrase| clause.has_phrase(phrase)) {
        return true;
    }
    let Some(negation) = words.iter().position(|word| is_listed(NEGATIONS, word)) else {
        return false;
    };
    let negated = &words[negation..];
    let verb = negated.iter().position(|word| is_listed(PUBLISH, word));
    let Some(verb) = verb.or_else(|| position_alone(negated, "public")) else {
        return names_the_plan && names_a_forge(negated);
    };
    // A pronoun is the verb's subject, or follows it closely.
    let has_pronoun = position_alone(&words, PRONOUNS).is_some_and(|at| at <= negation + verb + 2);
    let has_no_object = match negated {
        [_, _] => words.len() <= 3,
        [_, _, "to" | "on", ..] => names_a_forge(negated),
        _ => false,
    };
    names_the_plan || has_pronoun || has_no_object
}

/// Where the first listed word stands that belongs to no noun after it.
fn position_alone(words: &[&str], list: &str) -> Option<usize> {
    let is_alone = |at: usize| words.get(at + 1).is_none_or(|next| is_listed(NO_NOUNS, next));
    (0..words.len()).find(|&at| is_listed(list, words[at]) && is_alone(at))
}

/// As in "on the pull request". "In this PR" is about the code's scope.
fn names_a_forge(words: &[&str]) -> bool {
    let words: Vec<_> = words.iter().filter(|word| !is_listed("the a my our any", word)).collect();
    words.windows(2).any(|pair| is_listed(TOWARDS, pair[0]) && is_listed(FORGES, pair[1]))
}

#[cfg(test)]
mod tests;
