//! Runs the redactors and applies their spans. This is the only maker of [`Redacted`] text.
//!
//! There are two stages. First come all redactors together. Then a repository's own rules see
//! what is left, so that they cannot learn or spell out what the others took.

mod front_matter;
mod named;
mod spans;
mod title;

use std::fmt;
use std::ops::{Deref, Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::front_matter::FrontMatter;
pub(crate) use self::named::NamedRedactor;
use self::spans::{apply, merge, outside_marks, to_whole_lines, trace_back};
pub(crate) use self::title::title_of;
use crate::{Error, Redactor, Result, Span};

/// Taking a secret out can bring the next one into a rule's reach, so passes repeat.
const MAX_PASSES: usize = 16;
/// A line that still yields hits after this many is taken out whole.
const FINE_PASSES: usize = 3;

/// Text that has been through the redactors.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Redacted(String);

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The pipeline's redactors, working as one.
#[derive(Default)]
pub struct Redaction {
    redactors: Vec<Box<dyn Redactor>>,
    /// What is wrong with the user's own settings, which may have left out one of their rules.
    users_problem: Option<Error>,
}

/// Which of a redactor's searches to run.
#[derive(Clone, Copy)]
enum Search {
    Quick,
    Thorough,
    /// That of a repository's rules.
    Untrusted,
}

impl Redaction {
    /// Joins redactors. Their order does not matter.
    pub fn new(redactors: Vec<Box<dyn Redactor>>) -> Self {
        Self { redactors, users_problem: None }
    }

    pub(crate) fn with_users_problem(self, users_problem: Option<Error>) -> Self {
        Self { users_problem, ..self }
    }

    /// Redacts a text for publishing, or fails if any redactor does.
    pub fn redact(&self, text: &str) -> Result<Redacted> {
        let (text, failure) = self.both_stages(text);
        failure.map_or(Ok(Redacted(text)), Err)
    }

    /// Redacts a text for the user's own terminal, with whatever works.
    pub(crate) fn best_effort(&self, text: &str) -> (Redacted, Option<Error>) {
        let (quick, failure) = self.first_stage(text, Search::Quick);
        if failure.is_some() || !self.has_untrusted_rules() {
            return (Redacted(quick), failure);
        }
        let (hits, failure) = self.one_pass(&quick, Search::Untrusted);
        if hits.is_empty() {
            return (Redacted(quick), failure);
        }
        let (text, failure) = self.both_stages(text);
        (Redacted(text), failure)
    }

    /// Redacts a text for the store while the agent waits, so nothing slow is looked up. It must
    /// pass [`Self::redact`] before it is published. A `fault` tells that a rule may be missing.
    pub(crate) fn redact_despite(
        &self,
        text: &str,
        fault: Option<Error>,
    ) -> (Redacted, Option<Error>) {
        let (text, failure) = if self.redactors.iter().any(|it| it.skips_when_quick()) {
            // A repository's rules wait for delivery, or they could reach a secret that was skipped.
            self.first_stage(text, Search::Quick)
        } else {
            self.both_stages(text)
        };
        (Redacted(text), fault.or(failure))
    }

    /// An error as it may be shown or logged: it can quote a payload or a plugin's output.
    pub fn redact_error(&self, error: Error) -> Error {
        let clean = |text: String| self.best_effort(&text).0.0;
        Error { message: clean(error.message), hint: error.hint.map(clean) }
    }

    /// What the first pass of each stage replaces, in order and without overlap, and the first
    /// failure.
    pub fn spans(&self, text: &str) -> (Vec<Span>, Option<Error>) {
        let (mut spans, failure) = self.one_pass(text, Search::Thorough);
        if failure.is_some() || !self.has_untrusted_rules() {
            return (spans, failure);
        }
        let (mut later, failure) = self.one_pass(&apply(text, &spans), Search::Untrusted);
        trace_back(&spans, &mut later);
        spans.extend(later);
        (merge(spans), failure)
    }

    fn has_untrusted_rules(&self) -> bool {
        self.redactors.iter().any(|redactor| redactor.untrusted_rules().is_some())
    }

    fn both_stages(&self, text: &str) -> (String, Option<Error>) {
        let (text, failure) = self.first_stage(text, Search::Thorough);
        if failure.is_some() || !self.has_untrusted_rules() {
            return (text, failure);
        }
        match &self.users_problem {
            Some(problem) => (text, Some(problem.clone())),
            None => self.second_stage(text),
        }
    }

    fn first_stage(&self, text: &str, search: Search) -> (String, Option<Error>) {
        let mut text = text.to_owned();
        let mut failure = None;
        let mut rule = String::new();
        for pass in 0..MAX_PASSES {
            let (mut spans, error) = self.one_pass(&text, search);
            failure = failure.or(error);
            if failure.is_some() || self.users_problem.is_some() {
                // The broken rule, once mended, may need the words that a replacement rewords.
                spans.retain(|span| span.replacement.is_none());
            }
            let Some(first) = spans.first() else { return (text, failure) };
            rule.clone_from(&first.rule);
            if pass >= FINE_PASSES {
                to_whole_lines(&text, &mut spans);
            }
            text = apply(&text, &spans);
        }
        let endless =
            Error::new(format!("rule `{rule}` still finds more after {MAX_PASSES} passes"));
        (text, failure.or(Some(endless.hint("have it report all its hits at once"))))
    }

    /// Applies a repository's own rules. If they take more of the text on each pass, they fail and
    /// the text stays as it was.
    fn second_stage(&self, original: String) -> (String, Option<Error>) {
        let mut text = original.clone();
        let mut taken = 0;
        let mut rule = String::new();
        for pass in 0..MAX_PASSES {
            let (spans, failure) = self.one_pass(&text, Search::Untrusted);
            let Some(first) = spans.first() else { return (text, failure) };
            rule.clone_from(&first.rule);
            taken += spans.iter().map(|span| span.range.len()).sum::<usize>();
            if pass > 0 && taken > original.len() / 2 {
                break;
            }
            text = apply(&text, &spans);
        }
        let endless = Error::new(format!("the repository's rule `{rule}` finds more on each pass"));
        (original, Some(endless.hint("make its pattern narrower, in plugins.toml")))
    }

    /// The spans of one search, in order and without overlap, and the first failure.
    fn one_pass(&self, text: &str, search: Search) -> (Vec<Span>, Option<Error>) {
        let mut spans = Vec::new();
        let mut failure = None;
        for redactor in &self.redactors {
            let outcome = match (search, redactor.untrusted_rules()) {
                (Search::Quick, _) => redactor.find_quickly(text, &mut spans),
                (Search::Thorough, _) => redactor.find(text, &mut spans),
                (Search::Untrusted, Some(rules)) => rules.find(text, &mut spans),
                (Search::Untrusted, None) => Ok(()),
            };
            failure = failure.or(outcome.err());
        }
        spans.retain_mut(|span| {
            let Range { start, end } = span.range;
            if start > end || end > text.len() {
                let message = format!("rule `{}` gave a span outside the text", span.rule);
                failure.get_or_insert(Error::new(message));
                return false;
            }
            span.range = text.floor_char_boundary(start)..text.ceil_char_boundary(end);
            let hit = &text[span.range.clone()];
            start < end && !self.redactors.iter().any(|redactor| redactor.allows(hit))
        });
        (outside_marks(text, merge(spans)), failure)
    }
}

#[cfg(test)]
mod tests;
