//! The rules of one origin, searched under one budget. A broken rule never stops the others.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use plan_to_git_engine::{Check, Error, Redactor, Result, Span};

use super::budget::{Memory, Time};
use super::reach::{ORDINARY_PLAN, takes_most};
use super::rule::{Matcher, Rule};

const MAX_HITS: usize = 1_000_000;

pub struct RuleSet {
    rules: Vec<Compiled>,
    time: Time,
}

struct Compiled {
    rule: Rule,
    /// The rule's `file:line` and name, for errors.
    place: String,
    matcher: Result<Arc<Matcher>>,
    /// Set once a search has been given up on, so that no more are started.
    stuck: OnceLock<Error>,
}

/// What one rule found in a text, and why that may not be all.
type Found = (Vec<Range<usize>>, Result<()>);

impl RuleSet {
    /// Each rule comes with its place.
    pub fn compile(rules: Vec<(Rule, String)>, mut memory: Memory) -> Self {
        let time = Time::new();
        let mut compiled = Vec::new();
        let mut ordinary_hits = Vec::new();
        for (rule, place) in rules {
            let copy = rule.clone();
            let built = rule.reserve(&mut memory).and_then(|()| time.spend(0, || build(copy))?);
            let (matcher, hits) = match built {
                Ok((matcher, hits)) => (Ok(Arc::new(matcher)), hits),
                Err(error) => (Err(error), Vec::new()),
            };
            ordinary_hits.push(hits);
            compiled.push(Compiled { rule, place, matcher, stuck: OnceLock::new() });
        }
        for (index, error) in too_greedy(ORDINARY_PLAN, &mut ordinary_hits) {
            compiled[index].matcher = Err(error);
        }
        Self { rules: compiled, time }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// One line of `doctor` for each rule.
    pub fn checks(&self) -> impl Iterator<Item = Check> {
        self.rules.iter().map(|rule| match self.check_examples(rule) {
            Ok(()) => Check::ok(format!("{} works", rule.place)),
            Err(error) => Check::failed(error.within(&rule.place)),
        })
    }

    fn check_examples(&self, rule: &Compiled) -> Result<()> {
        rule.matcher.clone()?;
        for (number, example) in (1..).zip(&rule.rule.examples) {
            let (hits, outcome) = rule.search(&Arc::from(example.as_str()), &self.time);
            outcome?;
            if hits.is_empty() {
                let error = Error::new(format!("it finds nothing in example {number}"));
                return Err(error.hint("try it with `plan-to-git redact --explain`"));
            }
        }
        Ok(())
    }
}

impl Redactor for RuleSet {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        self.time.allow_for(text);
        let shared = Arc::from(text);
        let mut hits_by_rule = Vec::new();
        let mut total = 0;
        let mut failure = None;
        for rule in &self.rules {
            let (mut hits, mut outcome) = rule.search(&shared, &self.time);
            if total + hits.len() > MAX_HITS {
                hits = Vec::new();
                outcome = Err(Error::new("it finds too much").hint("make its pattern narrower"));
            }
            total += hits.len();
            hits_by_rule.push(hits);
            failure = failure.or_else(|| Some(outcome.err()?.within(&rule.place)));
        }
        for (index, error) in too_greedy(text, &mut hits_by_rule) {
            failure.get_or_insert(error.within(&self.rules[index].place));
        }
        for (rule, hits) in self.rules.iter().zip(hits_by_rule) {
            spans.extend(hits.into_iter().map(|hit| Span::new(hit, &rule.rule.name)));
        }
        failure.map_or(Ok(()), Err)
    }
}

impl Compiled {
    fn search(&self, text: &Arc<str>, time: &Time) -> Found {
        let matcher = match (self.stuck.get(), &self.matcher) {
            (Some(error), _) | (None, Err(error)) => return (Vec::new(), Err(error.clone())),
            (None, Ok(matcher)) => Arc::clone(matcher),
        };
        let shared = Arc::clone(text);
        let search = time.spend(text.len(), move || {
            let mut hits = Vec::new();
            let outcome = matcher.find(&shared, &mut hits);
            (hits, outcome)
        });
        search.unwrap_or_else(|error| (Vec::new(), Err(self.stuck.get_or_init(|| error).clone())))
    }
}

/// Compiles a rule, and finds its hits in an ordinary plan.
fn build(rule: Rule) -> Result<(Matcher, Vec<Range<usize>>)> {
    let matcher = rule.compile()?;
    let mut hits = Vec::new();
    matcher.find(ORDINARY_PLAN, &mut hits)?;
    Ok((matcher, hits))
}

/// Drops the hits of the rules that take most of a text, alone or else together, and returns
/// the index and the error of each.
fn too_greedy(text: &str, hits_by_rule: &mut [Vec<Range<usize>>]) -> Vec<(usize, Error)> {
    let mut greedy = Vec::new();
    if !takes_most(text, hits_by_rule.iter().flatten()) {
        return greedy;
    }
    let error = |message: &str| Error::new(message).hint("make its pattern narrower");
    for (index, hits) in hits_by_rule.iter_mut().enumerate() {
        if takes_most(text, hits.iter()) {
            hits.clear();
            greedy.push((index, error("it would take most of a plan")));
        }
    }
    if takes_most(text, hits_by_rule.iter().flatten()) {
        for (index, hits) in hits_by_rule.iter_mut().enumerate().filter(|(_, it)| !it.is_empty()) {
            hits.clear();
            greedy.push((index, error("with the other rules, it would take most of a plan")));
        }
    }
    greedy
}
