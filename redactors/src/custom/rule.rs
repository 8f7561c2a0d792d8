//! One rule: compiling it and searching with it, within limits. A rule may itself be a secret,
//! so no error quotes it.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use fancy_regex::{CompileError, Regex, RegexBuilder};
use plan_to_git_engine::{Cause, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::budget::Memory;
use crate::accents::in_each_form;

const MAX_PATTERN_BYTES: usize = 8 << 10;
pub const MAX_COMPILED_BYTES: usize = 32 << 20;
const MAX_INSTRUCTIONS: usize = 2_000;
/// A pattern with look-around backtracks once for each byte that it passes over.
const MAX_BACKTRACKS: usize = 10_000_000;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The name in `[REDACTED:name]`. It is published.
    pub name: String,
    /// A regular expression, with look-around and back-references. If it has a group named
    /// `secret`, only that is replaced.
    pattern: Option<String>,
    /// Texts to replace wherever they appear, instead of a pattern.
    #[serde(default)]
    literals: Vec<String>,
    /// Texts in which the rule must find something. `plan-to-git doctor` checks them.
    #[serde(default)]
    pub examples: Vec<String>,
}

pub enum Matcher {
    Pattern(Regex),
    Literals(AhoCorasick),
}

impl Rule {
    /// Takes what the rule will need out of a budget, before any of it is used.
    pub fn reserve(&self, memory: &mut Memory) -> Result<()> {
        match &self.pattern {
            Some(pattern) if pattern.len() > MAX_PATTERN_BYTES => Err(too_large()),
            Some(pattern) => memory.reserve_pattern(&as_meant(pattern)?),
            None => memory.reserve_literals(&self.literals),
        }
    }

    pub fn compile(&self) -> Result<Matcher> {
        match (&self.pattern, self.literals.as_slice()) {
            (Some(pattern), []) => {
                let matcher = Matcher::Pattern(regex(&as_meant(pattern)?)?);
                matcher.find("", &mut Vec::new())?;
                Ok(matcher)
            }
            (None, []) | (Some(_), _) => Err(Error::new("it needs either `pattern` or `literals`")
                .hint("give exactly one of them")),
            (None, literals) if literals.iter().any(|literal| literal.trim().is_empty()) => {
                Err(Error::new("one of its literals is empty").hint("remove that literal"))
            }
            (None, literals) if literals.iter().any(|it| it.contains(['\u{8}', '\u{c}'])) => {
                Err(Error::new("one of its literals has a control character")
                    .hint("in TOML, write a text with a backslash in single quotes"))
            }
            (None, literals) => {
                let forms = literals.iter().flat_map(|it| in_each_form(without_layout(it)));
                AhoCorasick::new(forms).map(Matcher::Literals).cause("too many literals")
            }
        }
    }
}

/// Undoes what TOML's quotes do to a pattern, which would else compile and match nothing.
fn as_meant(written: &str) -> Result<String> {
    let pattern = without_layout(written);
    // A line break may also be meant, as in "[^\n]+".
    let is_laid_out = pattern != written && pattern.contains('\n')
        || pattern.contains("\n  ")
        || !pattern.contains('(') && (pattern.contains("|\n") || pattern.contains("\n|"));
    let flags = pattern.strip_prefix("(?").and_then(|rest| rest.split([')', ':']).next());
    if is_laid_out && !flags.is_some_and(|flags| flags.contains('x')) {
        return Err(Error::new("its pattern would match its own line breaks")
            .hint(r"write it on one line in single quotes, or start it with `(?x)`"));
    }
    // In double quotes, `\b` is a backspace.
    Ok(pattern.replace('\u{8}', r"\b"))
}

/// Drops the blank space of a string whose closing quotes have a line of their own.
fn without_layout(text: &str) -> &str {
    if text.trim_end_matches([' ', '\t']).ends_with('\n') { text.trim() } else { text }
}

fn too_large() -> Error {
    Error::new("its pattern is too large").hint("split it into several rules, or use `literals`")
}

fn regex(pattern: &str) -> Result<Regex> {
    // The library limits each part of a pattern on its own, and a large part needs one of these.
    let share = MAX_COMPILED_BYTES / (1 + pattern.matches(['\\', '[', '{']).count());
    let mut builder = RegexBuilder::new(pattern);
    builder
        .backtrack_limit(MAX_BACKTRACKS)
        .max_prog_size(MAX_INSTRUCTIONS)
        .delegate_size_limit(share);
    builder.build().map_err(|error| {
        let cause = match error {
            fancy_regex::Error::ParseError(at, cause) => {
                format!("{} at byte {at}", without_quotation(&cause))
            }
            fancy_regex::Error::CompileError(cause) => match *cause {
                CompileError::PatternTooComplex | CompileError::DfaBuildError(..) => {
                    return too_large();
                }
                CompileError::InnerError(inner) if inner.size_limit().is_some() => {
                    return too_large();
                }
                CompileError::InnerError(_) => "invalid class or repetition".to_owned(),
                cause => without_quotation(&cause),
            },
            other => without_quotation(&other),
        };
        Error::new(format!("its pattern does not compile: {cause}"))
            .hint("mend the pattern; in TOML, write it in single quotes")
    })
}

/// The library's messages quote the pattern after a colon.
fn without_quotation(cause: &impl ToString) -> String {
    cause.to_string().split(':').next().unwrap_or_default().to_lowercase()
}

impl Matcher {
    /// Adds the hits, also those before an error.
    pub fn find(&self, text: &str, hits: &mut Vec<Range<usize>>) -> Result<()> {
        match self {
            Self::Literals(literals) => {
                for hit in literals.find_overlapping_iter(text) {
                    // Literals that hold each other would give many hits for each byte.
                    let mut range = hit.range();
                    while let Some(last) = hits.pop_if(|last| last.end > range.start) {
                        range.start = range.start.min(last.start);
                    }
                    hits.push(range);
                }
            }
            Self::Pattern(regex) => {
                for captures in regex.captures_iter(text) {
                    let captures =
                        captures.map_err(|_| too_slow("its pattern hit the backtrack limit"))?;
                    let whole = captures.get(0).map(|whole| whole.range()).unwrap_or_default();
                    let secret = captures.name("secret").map_or(whole.clone(), |it| it.range());
                    if whole.is_empty() && secret.is_empty() {
                        let error = Error::new("its pattern matches the empty string");
                        return Err(
                            error.hint("make it match one character or more, as with `+` for `*`")
                        );
                    }
                    if !secret.is_empty() {
                        hits.push(secret);
                    }
                }
            }
        }
        Ok(())
    }
}

pub fn too_slow(cause: &str) -> Error {
    Error::new(cause)
        .hint("simplify the pattern: avoid a repetition inside a repetition or a look-around")
}
