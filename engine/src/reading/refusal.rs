//! Whether a prompt opens by turning the plan down.

use super::words::{Clause, is_listed};

/// In lower case, and without apostrophes.
const REFUSALS: &str = "no, nope, nah, not yet, not now, dont do, dont implement, do not do, \
    do not implement, forget, scrap, scratch, abandon, ditch, cancel, drop it, drop that, drop the plan, \
    skip it, skip that, skip the plan, never mind, nevermind, undo, revert, hold off, park, shelve, nein, \
    vergiss, non, oublie, olvida, não, esquece, нет, забудь, 不要, 不用, 算了, いいえ, やめ";
/// What people say before they come to the point.
const FILLERS: &str = "actually, ok, okay, hmm, oh, well, wait, sorry, please, just, lets";
/// These begin with "no", and mean the opposite.
const CONSENTS: &str = "no problem, no worries, no objections, no changes, no need";
/// The words of a "no" to "Anything else?". Any other word may ask for other work.
const GO_AHEAD_WORDS: &str = "no nope nah thats that is its all fine good great looks sounds nothing \
    else more thanks ok okay please just now go ahead and proceed implement build it the this plan";
const GO_AHEADS: [&str; 4] = ["go ahead", "proceed", "implement", "build"];

/// Whether the prompt opens with a plain refusal. This is a guess, so all that it may do is keep
/// the prompt's own turn from counting as the plan's work.
pub fn opens_with_refusal(prompt: &str) -> bool {
    for clause in Clause::all_in(prompt) {
        let words = clause.words();
        let is_filler = |word: &&&str| FILLERS.split(", ").any(|filler| filler == **word);
        let point = &words[words.iter().take_while(is_filler).count()..];
        let opens_with = |phrases: &str| {
            phrases.split(", ").any(|it| point.starts_with(&Clause::new(it).words()))
        };
        if !point.is_empty() {
            return opens_with(REFUSALS) && !opens_with(CONSENTS) && !is_go_ahead(prompt);
        }
    }
    false
}

/// Whether the prompt says to go ahead, and nothing else.
fn is_go_ahead(prompt: &str) -> bool {
    let whole = Clause::new(prompt);
    let is_order = |phrase: &&str| whole.has_phrase(phrase);
    whole.words().iter().all(|word| is_listed(GO_AHEAD_WORDS, word))
        && GO_AHEADS.iter().any(is_order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_opening_counts() {
        for prompt in ["No.", "Hmm, okay — forget that plan, only fix the typo", "算了，先修这个"]
        {
            assert!(opens_with_refusal(prompt), "{prompt}");
        }
        let others = ["", "Now do it", "No problem, go on", "Yes, and don't forget the tests"];
        for prompt in others {
            assert!(!opens_with_refusal(prompt), "{prompt}");
        }
    }

    #[test]
    fn a_no_with_nothing_but_a_go_ahead_is_no_refusal() {
        assert!(!opens_with_refusal("No, that's all. Go ahead and implement it."));
        for prompt in ["No, thanks.", "No, go ahead with the typo", "No, don't implement it"] {
            assert!(opens_with_refusal(prompt), "{prompt}");
        }
    }
}
