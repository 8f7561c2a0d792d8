//! Finds the values of secret variables, from the environment and from `.env` files, wherever
//! they appear. They are held in memory only.

mod dotenv;
mod escapes;
mod walk;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;
use plan_to_git_engine::{
    Cause, Check, Context, Error, NoSettings, Plugin, Redactor, Result, Span, file, register,
};

use self::escapes::Unescaped;
use crate::accents::in_each_form;
use crate::secrets::names::{self, Kind};
use crate::secrets::randomness;
use crate::secrets::{shape, urls};

/// Shorter values turn up in plans by chance.
const SHORTEST: usize = 6;
/// Up to this many values, a search for each is quicker than building one automaton for all.
const FEW: usize = 24;

struct KnownValues {
    context: Context,
    /// From the files that a hook has time to find.
    nearby: Values,
    /// From all files, read on first need. `None` if the search nearby reached every folder.
    all: Option<OnceLock<Result<Values>>>,
}

/// The secret values of the environment and of some files.
struct Values {
    search: Search,
    file_count: usize,
    /// The files that could not be read, or not all of them.
    problems: Vec<Error>,
}

enum Search {
    Each(Vec<Finder<'static>>),
    All(AhoCorasick),
}

register!(redactor KnownValues);

impl Plugin for KnownValues {
    const NAME: &str = "known-values";
    const SUMMARY: &str = "The values of secret variables in the environment and in .env files";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        let found = walk::nearby(context);
        let all = if found.is_complete { None } else { Some(OnceLock::new()) };
        let nearby = Values::read(&found.files, context)?;
        Ok(Self { context: context.clone(), nearby, all })
    }

    fn check(&self) -> Vec<Check> {
        let values = match self.all() {
            Ok(values) => values,
            Err(error) => return vec![Check::failed(error)],
        };
        let problems = values.problems.iter().cloned().map(Check::note);
        let found = format!("read the environment, and .env files: {}", values.file_count);
        problems.chain([Check::ok(found)]).collect()
    }
}

impl KnownValues {
    fn all(&self) -> Result<&Values> {
        let Some(all) = &self.all else { return Ok(&self.nearby) };
        let read = || Values::read(&walk::everywhere(&self.context).files, &self.context);
        all.get_or_init(read).as_ref().map_err(Error::clone)
    }
}

impl Redactor for KnownValues {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        self.all()?.find(text, spans);
        Ok(())
    }

    fn find_quickly(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        self.nearby.find(text, spans);
        Ok(())
    }

    fn skips_when_quick(&self) -> bool {
        self.all.is_some()
    }
}

impl Values {
    fn read(files: &BTreeSet<PathBuf>, context: &Context) -> Result<Self> {
        let mut variables = Vec::from_iter(context.env.vars.clone());
        let mut problems = Vec::new();
        for path in files {
            match file::read_text(path, dotenv::LIMIT_MIB).map(Option::unwrap_or_default) {
                Ok(text) => {
                    variables.extend(dotenv::parse(&text));
                    if text.contains([char::REPLACEMENT_CHARACTER, '\0']) {
                        let hint = "save it as UTF-8, or some of its values are not redacted";
                        problems.push(Error::new("not UTF-8").within(path.display()).hint(hint));
                    }
                }
                Err(problem) => {
                    problems.push(problem.hint("its values are not redacted until it can be read"));
                }
            }
        }
        let values = secret_values(&variables);
        let search = if values.len() <= FEW {
            Search::Each(values.iter().map(|value| Finder::new(value).into_owned()).collect())
        } else {
            Search::All(AhoCorasick::new(&values).cause("too many values")?)
        };
        Ok(Self { search, file_count: files.len(), problems })
    }

    fn find(&self, text: &str, spans: &mut Vec<Span>) {
        let mut add = |range| spans.push(Span::new(range, "known-value"));
        self.search.find(text.as_bytes(), &mut add);
        if let Some(plain) = Unescaped::new(text) {
            let add = |hit: Range<usize>| add(plain.original(hit.start)..plain.original(hit.end));
            self.search.find(&plain.bytes, add);
        }
    }
}

impl Search {
    fn find(&self, text: &[u8], mut found: impl FnMut(Range<usize>)) {
        match self {
            Self::Each(finders) => {
                for finder in finders {
                    finder.find_iter(text).for_each(|at| found(at..at + finder.needle().len()));
                }
            }
            Self::All(all) => all.find_overlapping_iter(text).for_each(|hit| found(hit.range())),
        }
    }
}

/// What is secret in the variables, in each way that a plan may spell it.
fn secret_values(variables: &[(String, String)]) -> BTreeSet<String> {
    let mut secrets = Vec::new();
    let mut open = HashSet::new();
    for (name, value) in variables {
        let parts = secret_parts(name, value.trim());
        if parts.is_empty() && names::kind_of(name).is_none() {
            open.insert(value.as_str());
        }
        secrets.extend(parts);
    }
    // With `DB_USER=shop` and `DB_PASSWORD=shop`, the word in a plan is the name, so it stays.
    secrets.retain(|secret| is_odd(secret) || !open.contains(secret));
    secrets.into_iter().flat_map(spellings).flat_map(|it| in_each_form(&it)).collect()
}

fn secret_parts<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    for url in value.split("://").skip(1) {
        parts.extend(urls::password(url).filter(|it| is_distinct(Kind::Password, it)));
        parts.extend(urls::secret_path(url));
    }
    let settings = value.split(['?', '&', ';']).filter_map(|setting| setting.split_once('='));
    parts.extend(settings.filter(|(name, value)| is_secret(name, value)).map(|(_, value)| value));
    if value.contains('\n') {
        let lines = value.lines().map(str::trim).filter(|line| randomness::is_random(line));
        parts.extend(lines.filter(|line| is_secret(name, line)));
    } else if is_secret(name, value) {
        parts.push(value.strip_prefix("Bearer ").unwrap_or(value));
        // A list of keys, or a user and a password.
        parts.extend(value.split([',', ':']).filter(|part| part.len() >= 12 && is_odd(part)));
    }
    parts
}

fn is_secret(name: &str, value: &str) -> bool {
    let is_public = |kind| kind <= Kind::Token && name.split('_').any(|word| word == "PUBLIC");
    value.len() >= SHORTEST
        && names::kind_of(name).is_some_and(|kind| is_distinct(kind, value) && !is_public(kind))
        && !["PWD", "OLDPWD"].contains(&name)
}

/// Whether a value is unlikely to be in a plan for any other reason.
fn is_distinct(kind: Kind, value: &str) -> bool {
    let is_number = value.bytes().all(|b| b.is_ascii_digit());
    let is_short = value.len() < 8 && (is_number || value.chars().all(char::is_alphabetic));
    let is_plain = is_short || shape::is_everyday(value) && !is_number;
    let is_path = value.contains(['/', '\\']) && shape::is_location(value);
    value.len() >= SHORTEST
        && (is_odd(value) || kind > Kind::Key && !is_plain)
        && !is_path
        && (shape::is_unmistakable_password(value) || !shape::is_placeholder(value))
}

fn is_odd(value: &str) -> bool {
    randomness::is_random(value) || shape::is_strong_password(value)
}

/// A value as it is, as a form spells its spaces, and without its own escapes.
fn spellings(value: &str) -> impl Iterator<Item = String> {
    let plain = Unescaped::new(value).and_then(|plain| String::from_utf8(plain.bytes).ok());
    let plain = plain.filter(|plain| plain.len() >= SHORTEST);
    [value.to_owned(), value.replace(' ', "+")].into_iter().chain(plain)
}

#[cfg(test)]
mod tests;
