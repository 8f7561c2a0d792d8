//! What a typed prompt says about the plan that its session has.
//!
//! There are endless ways to say yes, so only the ways to say no are read: giving the plan up,
//! putting it off, and asking for other work.

mod clauses;
mod phrases;
mod vocabulary;

use std::collections::BTreeSet;

use self::phrases::Phrases;
use self::vocabulary::*;
use super::words::{terms, title};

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
    let clauses = clauses::typed(prompt, plan);
    let topic = terms(&title(plan));
    let mut verdicts = Vec::new();
    let mut it_is_the_plan = true;
    for clause in &clauses {
        verdicts.extend(Referent { topic: &topic, it_is_the_plan }.verdict(clause));
        // After "step 3 is not needed", "drop it" is about that step.
        if !ASIDES.skip(FILLERS.skip(clause)).is_empty() {
            it_is_the_plan = PLAN.occur_in(clause) && !PARTS.occur_in(clause);
        }
    }
    // The last word counts: "wait, no, go ahead". But a plan that is given up stays so, for
    // "forget the plan and start" starts something else.
    if verdicts.contains(&Stance::Abandons) {
        return Stance::Abandons;
    }
    let last_word = verdicts.last();
    if last_word == Some(&Stance::Objects) {
        return Stance::Objects;
    }
    let says = |phrases: Phrases| clauses.iter().any(|clause| phrases.occur_in(clause));
    let agrees = last_word.is_some() || clauses.iter().any(|clause| YES.start(clause));
    if (agrees || says(BESIDES)) && !says(COMES_FIRST) {
        return Stance::Allows;
    }
    if asks_for_other_work(&clauses, plan, &topic) { Stance::Objects } else { Stance::Allows }
}

/// What a prompt speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// It names the plan or its topic, or says to go ahead.
    Plan,
    /// It is a yes, or too short to tell.
    Unknown,
    /// It speaks of things that the plan does not, as a bug report would.
    Other,
}

/// A yes in unforeseen words has fewer telling words than this.
const TERMS_OF_A_SUBJECT: usize = 4;

/// Reads what a prompt speaks of, in a session with this plan.
pub fn subject(prompt: &str, plan: &str) -> Subject {
    let clauses = clauses::typed(prompt, plan);
    let topic = terms(&title(plan));
    let said = &terms(&clauses.join(" ")) - &terms(ROUTINE);
    let referent = Referent { topic: &topic, it_is_the_plan: true };
    let is_about_it =
        |clause: &String| PLAN.occur_in(clause) || referent.goes_ahead(FILLERS.skip(clause));
    if clauses.iter().any(is_about_it) || !said.is_disjoint(&topic) {
        return Subject::Plan;
    }
    let agrees =
        |clause: &String| YES.start(clause) || PRAISE.start(clause) || PARTS.occur_in(clause);
    // In other scripts too few of the everyday words are known to count the telling ones.
    let telling = said.iter().filter(|term| term.is_ascii()).count();
    let is_mostly_new = 2 * said.intersection(&terms(plan)).count() < said.len();
    if telling >= TERMS_OF_A_SUBJECT && is_mostly_new && !clauses.iter().any(agrees) {
        return Subject::Other;
    }
    Subject::Unknown
}

/// The words by which a clause can refer to the plan.
struct Referent<'a> {
    /// The terms of the plan's title.
    topic: &'a BTreeSet<String>,
    it_is_the_plan: bool,
}

impl Referent<'_> {
    /// What one clause says of the plan, if anything.
    fn verdict(&self, clause: &str) -> Option<Stance> {
        let bare = FILLERS.skip(clause);
        if self.gives_up(bare) {
            let is_for_now = FOR_NOW.occur_in(bare) || LATER.occur_in(bare);
            return Some(if is_for_now { Stance::Objects } else { Stance::Abandons });
        }
        if NO.is(clause) || STOP.is(bare) || self.puts_off(bare) {
            return Some(Stance::Objects);
        }
        self.goes_ahead(bare).then_some(Stance::Allows)
    }

    /// "Go ahead", "start with step 1", but not "start the server".
    fn goes_ahead(&self, clause: &str) -> bool {
        GO_AHEAD.strip(clause).is_some_and(|object| {
            let object = object.strip_prefix("with ").unwrap_or(object);
            ends_the_object(object)
                || IT.start(object)
                || PARTS.occur_in(object)
                || self.is_named_by(object)
        })
    }

    /// "Forget that plan", "we won't need the cache", "the plan is dead".
    fn gives_up(&self, clause: &str) -> bool {
        if GIVE_IT_UP.is(clause) {
            return self.it_is_the_plan;
        }
        let is_whole = |rest: Option<&str>| rest.is_some_and(ends_the_object);
        if let Some(object) = GIVE_UP.strip(clause) {
            return is_whole(self.after_plan(object))
                || is_whole(self.after_topic(object))
                || is_whole(self.after_it(object));
        }
        if let Some(object) = DO_WITHOUT.strip(clause) {
            return is_whole(self.after_plan(object)) || is_whole(self.after_topic(object));
        }
        if let Some(object) = DISCARD.strip(clause) {
            return is_whole(self.after_plan(object));
        }
        GIVEN_UP.occur_in(clause)
            || self.after_plan(clause).is_some_and(|rest| is_whole(IS_DEAD.strip(rest)))
    }

    /// "Not yet", "don't implement anything", "park the plan", "we'll do it tomorrow".
    fn puts_off(&self, clause: &str) -> bool {
        let names_the_plan = PLAN.occur_in(clause) && !PARTS.occur_in(clause);
        if names_the_plan && NEGATIONS.occur_in(clause) && !KEEP_TO.occur_in(clause) {
            return true;
        }
        if let Some(forbidden) = DO_NOT.strip(clause) {
            let is_the_work = |object: &str| {
                let rest = self.after_plan(object).or_else(|| ANY_WORK.strip(object));
                ends_the_object(rest.unwrap_or(object))
            };
            return ends_the_object(forbidden)
                || CARRY_OUT.strip(forbidden).is_some_and(is_the_work);
        }
        let is_about_the_plan = names_the_plan || (self.it_is_the_plan && IT.occur_in(clause));
        let is_it = |object| self.after_it(object).is_some_and(ends_the_object);
        NOT_NOW.start(clause)
            || GO_AHEAD.strip(clause).is_some_and(|rest| LATER.start(rest))
            || PUT_OFF.strip(clause).is_some_and(|object| self.is_named_by(object) || is_it(object))
            || DISCARD.strip(clause).or_else(|| DO_WITHOUT.strip(clause)).is_some_and(is_it)
            || (LATER.occur_in(clause) && is_about_the_plan)
            || NOT_NOW_ANYWHERE.occur_in(clause)
    }

    /// Whether an object starts with a name for the plan, or with its topic.
    fn is_named_by(&self, object: &str) -> bool {
        self.after_plan(object).is_some() || self.after_topic(object).is_some()
    }

    /// What follows "it" or "all that", if that is the plan.
    fn after_it<'a>(&self, object: &'a str) -> Option<&'a str> {
        if self.it_is_the_plan { IT.strip(object) } else { None }
    }

    /// What follows "the plan" or "the whole caching idea".
    fn after_plan<'a>(&self, object: &'a str) -> Option<&'a str> {
        let noun = self.after_topic(object).unwrap_or_else(|| THE.skip(object));
        PLAN.strip(noun).or_else(|| IDEA.strip(noun))
    }

    /// What follows "the price cache", if that is the plan's topic.
    fn after_topic<'a>(&self, object: &'a str) -> Option<&'a str> {
        let mut rest = THE.skip(object);
        let mut after_topic = None;
        loop {
            let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
            if terms(word).is_disjoint(self.topic) {
                return after_topic;
            }
            rest = after;
            after_topic = Some(after);
        }
    }
}

/// Whether the words after an object leave it whole. In "drop the plan table" they do not.
fn ends_the_object(rest: &str) -> bool {
    let rest = ENTIRELY.skip(rest);
    rest.is_empty() || [FOR_NOW, LATER, NEXT_CLAUSE, MEND].iter().any(|words| words.start(rest))
}

/// "First a hotfix", "fix the typo", "add a favicon".
fn asks_for_other_work(clauses: &[String], plan: &str, topic: &BTreeSet<String>) -> bool {
    let is_side_job = |clause: &String| SIDE_JOB.occur_in(clause) && !IS_DONE.occur_in(clause);
    // The plan itself may be for a hotfix.
    if clauses.iter().any(is_side_job) && !SIDE_JOB.occur_in(&title(plan).to_lowercase()) {
        return true;
    }
    let starts = |verbs: Phrases| clauses.iter().any(|clause| verbs.start(FILLERS.skip(clause)));
    let says = |phrases: Phrases| clauses.iter().any(|clause| phrases.occur_in(clause));
    let mends = starts(MEND);
    if !(mends || starts(NEW_WORK) || starts(CHANGE)) || says(PARTS) {
        return false;
    }
    let requests: Vec<_> = clauses.iter().map(|clause| FILLERS.skip(clause)).collect();
    let asked = &terms(&requests.join(" ")) - &terms(ROUTINE);
    if asked.is_empty() || (says(PLAN) && !says(COMES_FIRST)) {
        return false;
    }
    // A long plan holds most words somewhere, so a fix or a job to do first must be on its topic.
    if asked.is_disjoint(topic) && (mends || says(COMES_FIRST)) {
        return true;
    }
    2 * asked.intersection(&terms(plan)).count() < asked.len()
}

#[cfg(test)]
mod tests;
