//! What may be published of an answer: the choice, in words that the agent also used.
//!
//! A person's own words can do harm by what they mean, which no list of words can tell. The
//! agent's words are in the question and the plan, and are published anyway.

mod lists;

use self::lists::*;
use super::words::{Clause, ends_a_clause, is_listed, is_unspaced, runs_of_one_script as runs};

/// What the agent has said around one question.
pub struct Asked<'a> {
    pub question: &'a str,
    /// The labels that its question tool offered.
    pub options: Vec<&'a str>,
    /// The plan with which the answer is published, or nothing.
    pub plan: &'a str,
}

/// How much of an answer may be published, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    Nothing,
    /// This many bytes from its start.
    Start(usize),
    Whole,
}

impl Asked<'_> {
    /// The leading clauses of an answer that are all in the agent's words, unless the rest could
    /// reverse them.
    pub fn choice_in(&self, answer: &str) -> Choice {
        if self.options.contains(&answer) {
            return Choice::Whole;
        }
        let agents_text = [self.question, &self.options.join("\n"), self.plan].join("\n");
        let agents_text = Clause::new(&agents_text);
        let clauses = clauses(answer);
        let known =
            clauses.iter().take_while(|clause| self.is_made_of(clause, &agents_text)).count();
        let (kept, cut) = clauses.split_at(known);
        let kept = kept.concat();
        if cut.is_empty() {
            return Choice::Whole;
        }
        let has_second_thoughts = has_any(&Clause::new(&clauses[1..].concat()), SECOND_THOUGHTS);
        if makes_a_choice(&kept) && !has_second_thoughts && !self.could_reverse(&kept, cut) {
            Choice::Start(kept.trim_end_matches(is_between_clauses).len())
        } else {
            Choice::Nothing
        }
    }

    /// Whether each word and emoji of a clause is in the agent's text, or in a closed list.
    fn is_made_of(&self, clause: &str, agents_text: &Clause) -> bool {
        let is_known = |run: &str| {
            if run.starts_with(is_unspaced) {
                is_made_of_phrases(run, agents_text)
            } else {
                is_free(run) || agents_text.has_phrase(run) || self.has_longer_form(run)
            }
        };
        clause.matches(is_emoji).all(|emoji| agents_text.as_str().contains(emoji))
            && runs(Clause::new(clause).as_str()).all(is_known)
    }

    /// Whether a word of the options begins with this one, as "PostgreSQL" does with "postgres".
    /// A plural counts as its singular.
    fn has_longer_form(&self, word: &str) -> bool {
        let start = word.strip_suffix('s').unwrap_or(word);
        word.len() > 3 && self.words_of_options().iter().any(|it| it.starts_with(start))
    }

    fn could_reverse(&self, kept: &str, cut: &[&str]) -> bool {
        // A reason supports the choice, whatever it denies or names.
        let others = cut.iter().filter(|clause| !starts_with_any(clause, REASONS));
        let cut = Clause::new(&others.copied().collect::<String>());
        let is_refusal = telling_words(kept).iter().all(|word| is_listed(NEGATIONS, word));
        let kept = Clause::new(kept);
        let turns_to_no = !is_refusal && (has_any(&cut, NEGATIONS) || has_any(&cut, REJECTIONS));
        let turns_to_yes = has_any(&kept, NEGATIONS) && has_any(&cut, YES);
        let overrules_an_opinion = has_any(&kept, OPINIONS) && has_any(&cut, CONTRASTS);
        let is_another_option = |word: &String| cut.has_phrase(word) && !kept.has_phrase(word);
        turns_to_no
            || turns_to_yes
            || overrules_an_opinion
            || self.words_of_options().iter().any(is_another_option)
    }

    /// The words that tell the options apart.
    fn words_of_options(&self) -> Vec<String> {
        let options = if self.options.is_empty() {
            options_in(self.question)
        } else {
            self.options.join("\n")
        };
        let mut words = telling_words(&options);
        words.retain(|word| !is_listed(FUNCTION_WORDS, word) && !is_listed(CHOICES, word));
        words
    }
}

/// The part of a question in prose that names its options. That is all of a list, and of a script
/// without spaces. Otherwise it is what follows "or", and as much again before it.
fn options_in(question: &str) -> String {
    const LEAST_BEFORE_OR: usize = 2;
    let words: Vec<_> = runs(question).collect();
    let or = words.iter().position(|word| is_listed(OR, word));
    let is_a_list = question.contains('\n') || (or.is_some() && question.contains(','));
    if is_a_list || question.contains(is_unspaced) {
        return question.to_owned();
    }
    let Some(or) = or else { return String::new() };
    let length = words[or..].iter().take_while(|word| !is_listed(SCOPES, word)).count();
    words[or.saturating_sub(length.max(LEAST_BEFORE_OR))..or + length].join(" ")
}

/// Whether these words say more than "well" or "I think", and do not ask back.
fn makes_a_choice(kept: &str) -> bool {
    !kept.contains(['?', '？']) && !telling_words(kept).is_empty()
}

fn is_emoji(c: char) -> bool {
    let is_plain = c.is_ascii() || c.is_whitespace() || "’‘“”¿¡👍".contains(c) || ends_a_clause(c);
    !is_plain && !c.is_alphanumeric() && !is_unspaced(c)
}

/// In a script without spaces, a run must be made of the agent's phrases. Single characters do not
/// count, since they could spell out anything.
fn is_made_of_phrases(mut run: &str, agents_text: &Clause) -> bool {
    let is_known = |piece: &str| {
        is_free(piece) || (piece.chars().count() > 1 && agents_text.has_phrase(piece))
    };
    while !run.is_empty() {
        let mut ends = run.char_indices().map(|(start, c)| start + c.len_utf8()).rev();
        let Some(end) = ends.find(|&end| is_known(&run[..end])) else { return false };
        run = &run[end..];
    }
    true
}

fn is_free(word: &str) -> bool {
    [FILLERS, CHOICES, YES, NEGATIONS].iter().any(|list| is_listed(list, word))
}

fn has_any(text: &Clause, list: &str) -> bool {
    list.split(' ').any(|word| text.has_phrase(word))
}

fn starts_with_any(text: &str, list: &str) -> bool {
    let Some(first) = runs(text).next() else { return false };
    is_listed(list, first)
        || (first.starts_with(is_unspaced) && list.split(' ').any(|word| first.starts_with(word)))
}

/// A text's words in lower case, without the fillers. In a script without spaces, each two
/// neighbouring characters stand for a word that no list has.
fn telling_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in runs(Clause::new(text).as_str()) {
        if run.starts_with(is_unspaced) && !is_free(run) {
            let characters: Vec<_> = run.chars().collect();
            words.extend(characters.windows(2).map(String::from_iter));
        } else if !is_listed(FILLERS, run) {
            words.push(run.to_owned());
        }
    }
    words
}

/// An answer in pieces, each with the punctuation that ends it.
fn clauses(answer: &str) -> Vec<&str> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for (at, c) in answer.char_indices() {
        let end = at + c.len_utf8();
        let rest = &answer[end..];
        let opens_with_yes_or_no = c == ' ' && is_yes_or_no(&answer[..at]);
        let lacks_its_comma = opens_with_yes_or_no && starts_with_any(rest, AFTER_YES_OR_NO);
        if rest.is_empty() || lacks_its_comma || is_end_of_clause(c, rest) {
            clauses.push(&answer[start..end]);
            start = end;
        }
    }
    clauses
}

fn is_yes_or_no(word: &str) -> bool {
    is_listed(YES, word) || is_listed("no nope nah", word)
}

fn is_end_of_clause(c: char, rest: &str) -> bool {
    let is_before_a_word = rest.starts_with(char::is_alphanumeric);
    // The marks in `1.5` and `a.rs` end nothing, nor does the comma in `10,000`.
    let is_inside_a_word = match c {
        ',' => rest.starts_with(|next: char| next.is_ascii_digit()),
        '(' | '\n' => false,
        _ => c.is_ascii() && is_before_a_word,
    };
    let is_a_dash = c == '-' && rest.starts_with(' ');
    let can_begin_a_word = is_before_a_word && (c == ' ' || rest.starts_with(is_unspaced));
    let is_before_a_conjunction = can_begin_a_word
        && [REASONS, CONTRASTS, OTHER_CONJUNCTIONS].iter().any(|list| starts_with_any(rest, list));
    (ends_a_clause(c) && !is_inside_a_word) || is_a_dash || is_before_a_conjunction
}

fn is_between_clauses(c: char) -> bool {
    c.is_whitespace() || c == '-' || (ends_a_clause(c) && !")）".contains(c))
}

#[cfg(test)]
mod tests;
