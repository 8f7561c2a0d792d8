//! What a typed prompt says about the plan that its session has.

mod vocabulary;

use std::collections::BTreeSet;

use self::vocabulary::*;
use super::quoting::letters;
use super::words::{is_unspaced, terms, title};

/// People say what they want at the start or the end. What lies between is pasted.
const EDGE_BYTES: usize = 600;

/// Whether the changes of the coming turn carry a plan out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Nothing speaks against it.
    Allows,
    /// This turn is for something else.
    Objects,
    /// The plan is given up.
    Abandons,
}

/// Reads a prompt that was typed in a session with this plan.
pub fn stance(prompt: &str, plan: &str) -> Stance {
    let clauses = own_clauses(prompt, plan);
    let says = |test: fn(&str) -> bool| clauses.iter().any(|clause| test(clause));
    let topic = terms(title(plan));
    if let Some(stance) = clauses.iter().find_map(|clause| giving_up(clause, &topic)) {
        return stance;
    }
    // The last word counts: "wait, no, go ahead".
    if let Some(stance) = clauses.iter().rev().find_map(|clause| order(clause)) {
        return stance;
    }
    let puts_first = says(|clause| COMES_FIRST.occur_in(clause));
    if says(|clause| PARTS_OF_A_PLAN.occur_in(clause)) && !puts_first {
        return Stance::Allows;
    }
    let asked = &terms(&clauses.join(" ")) - &terms(ROUTINE);
    let shared = asked.intersection(&terms(plan)).count();
    let is_other_work = if puts_first {
        2 * shared < asked.len()
    } else {
        let agrees = says(|clause| YES.strip(clause).is_some());
        !agrees && says(is_task) && shared == 0 && !asked.is_empty()
    };
    if is_other_work { Stance::Objects } else { Stance::Allows }
}

/// The prompt's clauses in lower case, with one space between words. Code and what is copied
/// from the plan are left out.
fn own_clauses(prompt: &str, plan: &str) -> Vec<String> {
    let prose: Vec<_> = prompt.split("```").step_by(2).collect();
    let prose = edges(&prose.join("\n")).to_lowercase().replace(['\'', '’'], "");
    let plan = letters(plan);
    let is_copied = |line: &str| {
        let line = letters(line);
        line.len() > 20 && plan.contains(&line)
    };
    let lines = prose.lines().filter(|line| !is_copied(line));
    let clauses = lines.flat_map(|line| line.split(|c| ".,;:!?()—–。，、；：！？".contains(c)));
    let clauses = clauses.flat_map(|clause| clause.split(" - ")).map(|clause| {
        let words = clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join(" ")
    });
    clauses.filter(|clause| !clause.is_empty()).collect()
}

fn edges(text: &str) -> String {
    if text.len() <= 2 * EDGE_BYTES {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(EDGE_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - EDGE_BYTES)..];
    format!("{start}\n{end}")
}

/// What a clause such as "forget that plan" says. With "for now", it only puts the plan off.
fn giving_up(clause: &str, topic: &BTreeSet<String>) -> Option<Stance> {
    let rest = after_giving_up(FILLERS.skip(clause), topic)?;
    let rest = ENTIRELY.skip(rest);
    if FOR_NOW.strip(rest).is_some() {
        return Some(Stance::Objects);
    }
    // Anything else narrows what is given up: "drop the plan table".
    (rest.is_empty() || NEXT_CLAUSE.strip(rest).is_some()).then_some(Stance::Abandons)
}

fn after_giving_up<'a>(clause: &'a str, topic: &BTreeSet<String>) -> Option<&'a str> {
    if let Some(rest) = GIVEN_UP.after_first_in(clause) {
        return Some(rest);
    }
    if let Some(object) = GIVE_UP.strip(clause) {
        return after_plan(object, topic).or_else(|| IT.strip(object));
    }
    after_plan(LEAVE_OUT.strip(clause)?, topic)
}

/// What follows "the plan" or "the whole caching idea".
fn after_plan<'a>(object: &'a str, topic: &BTreeSet<String>) -> Option<&'a str> {
    let mut rest = THE.skip(object);
    while let Some((word, after)) = rest.split_once(' ') {
        if terms(word).is_disjoint(topic) {
            break;
        }
        rest = after;
    }
    PLAN.strip(rest)
}

/// What a clause such as "not yet" or "go ahead" says.
fn order(clause: &str) -> Option<Stance> {
    let bare = FILLERS.skip(clause);
    if NOT_NOW.occur_in(clause) || STOP.strip(bare) == Some("") {
        return Some(Stance::Objects);
    }
    let is_go_ahead = GO_AHEAD.strip(bare).is_some() || THEN_GO_AHEAD.occur_in(clause);
    is_go_ahead.then_some(Stance::Allows)
}

fn is_task(clause: &str) -> bool {
    TASK_VERBS.strip(FILLERS.skip(clause)).is_some()
}

/// A list of phrases, with a comma and a space between them.
struct Phrases(&'static str);

impl Phrases {
    /// What follows the longest phrase with which the text starts.
    fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        let rests = self.0.split(", ").filter_map(|phrase| {
            let rest = text.strip_prefix(phrase)?;
            let ends_word = rest.is_empty() || rest.starts_with(' ');
            (ends_word || phrase.ends_with(is_unspaced)).then_some(rest.trim_start())
        });
        rests.min_by_key(|rest| rest.len())
    }

    /// What follows all the phrases with which the text starts.
    fn skip<'a>(&self, mut text: &'a str) -> &'a str {
        while let Some(rest) = self.strip(text) {
            text = rest;
        }
        text
    }

    /// What follows the first phrase anywhere in the text.
    fn after_first_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let starts = text
            .char_indices()
            .filter(|&(at, c)| at == 0 || text[..at].ends_with(' ') || is_unspaced(c));
        starts.map(|(at, _)| &text[at..]).find_map(|rest| self.strip(rest))
    }

    fn occur_in(&self, text: &str) -> bool {
        self.after_first_in(text).is_some()
    }
}

#[cfg(test)]
mod tests;
