//! Merges the redactors' spans and applies them. This is the only maker of [`Redacted`] text.

mod front_matter;
mod title;

use std::fmt;
use std::ops::{Deref, Range};

use memchr::{memchr, memmem, memrchr};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::front_matter::FrontMatter;
use crate::{Error, Redactor, Result, Span};

const MARK: &str = "[REDACTED:";
const MAX_RULE_NAME: usize = 40;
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
}

impl Redaction {
    pub fn new(redactors: Vec<Box<dyn Redactor>>) -> Self {
        Self { redactors }
    }

    /// Redacts a text, or fails if any redactor does.
    pub fn redact(&self, text: &str) -> Result<Redacted> {
        let (text, failure) = self.best_effort(text);
        failure.map_or(Ok(text), Err)
    }

    /// Redacts with whatever works. With an error, the text may be stored but not published.
    pub(crate) fn best_effort(&self, text: &str) -> (Redacted, Option<Error>) {
        self.redact_despite(text, None)
    }

    /// Like [`Self::best_effort`], where a `fault` already tells that some rule may be missing.
    pub(crate) fn redact_despite(
        &self,
        text: &str,
        mut fault: Option<Error>,
    ) -> (Redacted, Option<Error>) {
        let mut text = text.to_owned();
        let mut rule = String::new();
        for pass in 0..MAX_PASSES {
            let (mut spans, failure) = self.spans(&text);
            fault = fault.or(failure);
            // The rule, once mended, may need the very words that a replacement would reword.
            spans.retain(|span| span.replacement.is_none() || fault.is_none());
            let Some(first) = spans.first() else { return (Redacted(text), fault) };
            rule.clone_from(&first.rule);
            if pass >= FINE_PASSES {
                to_whole_lines(&text, &mut spans);
            }
            text = apply(&text, &spans);
        }
        let endless =
            Error::new(format!("rule `{rule}` still finds more after {MAX_PASSES} passes"));
        (Redacted(text), fault.or(Some(endless.hint("have it report all its hits at once"))))
    }

    /// An error as it may be shown or logged: it can quote a payload or a plugin's output.
    pub fn redact_error(&self, error: Error) -> Error {
        let clean = |text: String| self.best_effort(&text).0.0;
        Error { message: clean(error.message), hint: error.hint.map(clean) }
    }

    /// What one pass replaces, in order and without overlap, and the first redactor's failure.
    pub fn spans(&self, text: &str) -> (Vec<Span>, Option<Error>) {
        let mut spans = Vec::new();
        let mut failure = None;
        for redactor in &self.redactors {
            failure = failure.or(redactor.find(text, &mut spans).err());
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

/// Joins spans that overlap. The first names the result, but a secret outranks a replacement.
fn merge(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
    spans.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if kept.replacement.is_some() && next.replacement.is_none() {
                kept.replacement = None;
                kept.rule = std::mem::take(&mut next.rule);
            }
        }
        overlaps
    });
    spans
}

fn to_whole_lines(text: &str, spans: &mut Vec<Span>) {
    let mut done = 0;
    spans.retain_mut(|span| {
        if span.range.end <= done {
            return false;
        }
        let (before, after) = (span.range.start.max(done), span.range.end);
        let start = memrchr(b'\n', &text.as_bytes()[done..before]).map_or(done, |at| done + at + 1);
        done = memchr(b'\n', &text.as_bytes()[after..]).map_or(text.len(), |at| after + at);
        (span.range, span.replacement) = (start..done, None);
        true
    });
}

/// Cuts the marks of an earlier pass out of the spans, so that redacting twice changes nothing.
fn outside_marks(text: &str, spans: Vec<Span>) -> Vec<Span> {
    let mut marks = marks(text).peekable();
    let mut pieces = Vec::with_capacity(spans.len());
    for mut span in spans {
        while let Some(mark) = marks.peek().filter(|mark| mark.start < span.range.end) {
            if span.range.start < mark.start {
                pieces.push(Span { range: span.range.start..mark.start, ..span.clone() });
            }
            span.range.start = span.range.start.max(mark.end);
            if mark.end > span.range.end {
                break;
            }
            marks.next();
        }
        if !span.range.is_empty() {
            pieces.push(span);
        }
    }
    pieces
}

fn marks(text: &str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), MARK).filter_map(|start| {
        let name = &text[start + MARK.len()..];
        let length = name
            .chars()
            .take(MAX_RULE_NAME)
            .take_while(|&c| fits_name(c))
            .map(char::len_utf8)
            .sum::<usize>();
        name[length..].starts_with(']').then(|| start..start + MARK.len() + length + 1)
    })
}

fn fits_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

fn apply(text: &str, spans: &[Span]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        result.push_str(&text[done..span.range.start]);
        match &span.replacement {
            Some(replacement) => result.push_str(replacement),
            None => {
                let name = span.rule.chars().take(MAX_RULE_NAME);
                result.push_str(MARK);
                result.extend(name.map(|c| if fits_name(c) { c } else { '-' }));
                result.push(']');
            }
        }
        done = span.range.end;
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests;
