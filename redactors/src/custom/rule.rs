//! One rule: compiling it and searching with it, within limits. A rule may itself be a secret,
//! so no error quotes it.

use std::ops::Range;
use std::time::Instant;

use aho_corasick::AhoCorasick;
use fancy_regex::{CompileError, Regex, RegexBuilder};
use plan_to_git_engine::{Cause, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_PATTERN_BYTES: usize = 8 << 10;
const MAX_COMPILED_BYTES: usize = 4 << 20;
const MAX_INSTRUCTIONS: usize = 10_000;
const MAX_BACKTRACKS: usize = 10_000_000;

#[derive(Default, Deserialize, JsonSchema)]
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
    pub fn compile(&self, deadline: Instant) -> Result<Matcher> {
        match (&self.pattern, self.literals.as_slice()) {
            (Some(pattern), []) => {
                in_time(deadline)?;
                let matcher = Matcher::Pattern(regex(pattern)?);
                matcher.find("", deadline, drop)?;
                Ok(matcher)
            }
            (None, []) | (Some(_), _) => Err(Error::new("it needs either `pattern` or `literals`")
                .hint("give exactly one of them")),
            (None, literals) if literals.iter().any(|literal| literal.trim().is_empty()) => {
                Err(Error::new("one of its literals is empty").hint("remove that literal"))
            }
            (None, literals) => {
                AhoCorasick::new(literals).map(Matcher::Literals).cause("too many literals")
            }
        }
    }
}

fn regex(pattern: &str) -> Result<Regex> {
    let too_large = || {
        Error::new("its pattern is too large")
            .hint("split it into several rules, or use `literals`")
    };
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(too_large());
    }
    let mut builder = RegexBuilder::new(pattern);
    builder.backtrack_limit(MAX_BACKTRACKS).max_prog_size(MAX_INSTRUCTIONS);
    builder.delegate_size_limit(MAX_COMPILED_BYTES).delegate_dfa_size_limit(MAX_COMPILED_BYTES);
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
    pub fn find(
        &self,
        text: &str,
        deadline: Instant,
        mut found: impl FnMut(Range<usize>),
    ) -> Result<()> {
        match self {
            Self::Literals(literals) => {
                literals.find_overlapping_iter(text).for_each(|hit| found(hit.range()))
            }
            Self::Pattern(regex) => {
                in_time(deadline)?;
                for captures in regex.captures_iter(text) {
                    let captures =
                        captures.map_err(|_| too_slow("its pattern hit the backtrack limit"))?;
                    let whole = captures.get(0).filter(|whole| !whole.range().is_empty());
                    let secret = captures.name("secret").or(whole);
                    let secret = secret
                        .filter(|secret| whole.is_some() || !secret.range().is_empty())
                        .ok_or_else(|| {
                            Error::new("its pattern matches the empty string")
                                .hint("make it match one character or more, as with `+` for `*`")
                        })?;
                    found(secret.range());
                    in_time(deadline)?;
                }
            }
        }
        Ok(())
    }
}

fn in_time(deadline: Instant) -> Result<()> {
    (Instant::now() < deadline).then_some(()).ok_or_else(|| too_slow("the rules ran out of time"))
}

fn too_slow(cause: &str) -> Error {
    Error::new(cause).hint("simplify the pattern: avoid a repetition inside a repetition")
}
