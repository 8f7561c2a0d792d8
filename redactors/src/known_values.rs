//! Finds the values of secret variables, from the environment and from `.env` files, wherever
//! they appear. They are held in memory only.

mod dotenv;

use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;
use plan_to_git_engine::{
    Cause, Check, Context, Error, NoSettings, Plugin, Redactor, Result, Span, file, register,
};

use crate::secrets::names::{self, Kind};
use crate::secrets::randomness;
use crate::secrets::{shape, urls};

/// Shorter values turn up in plans by chance.
const SHORTEST: usize = 6;
/// Up to this many values, a search for each is quicker than building one automaton for all.
const FEW: usize = 24;

struct KnownValues {
    search: Search,
    files: usize,
    /// The files that could not be read.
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
        let mut variables = Vec::from_iter(context.env.vars.clone());
        let mut problems = Vec::new();
        let paths = dotenv::files(context);
        for path in &paths {
            match file::read_text(path, dotenv::LIMIT_MIB) {
                Ok(text) => variables.extend(dotenv::parse(&text.unwrap_or_default())),
                Err(problem) => problems.push(problem),
            }
        }
        let values = secret_values(&variables);
        let search = if values.len() <= FEW {
            Search::Each(values.iter().map(|value| Finder::new(value).into_owned()).collect())
        } else {
            Search::All(AhoCorasick::new(&values).cause("too many values")?)
        };
        Ok(Self { search, files: paths.len() - problems.len(), problems })
    }

    fn check(&self) -> Vec<Check> {
        let problems = self.problems.iter().cloned().map(|problem| {
            Check::note(problem.hint("its values are not redacted until it can be read"))
        });
        let found = format!("read the environment, and .env files: {}", self.files);
        problems.chain([Check::ok(found)]).collect()
    }
}

impl Redactor for KnownValues {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        let mut add = |start, length| spans.push(Span::new(start..start + length, "known-value"));
        match &self.search {
            Search::Each(finders) => {
                for finder in finders {
                    finder.find_iter(text.as_bytes()).for_each(|at| add(at, finder.needle().len()));
                }
            }
            Search::All(all) => {
                all.find_overlapping_iter(text).for_each(|it| add(it.start(), it.len()))
            }
        }
        Ok(())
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
    // A plain password that is also the user's or the database's name is that, in a plan.
    secrets.retain(|secret| is_odd(secret) || !open.contains(secret));
    secrets.into_iter().flat_map(spellings).collect()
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
    value.len() >= SHORTEST
        && names::kind_of(name).is_some_and(|kind| is_distinct(kind, value))
        && !name.contains("PUBLIC")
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

/// A value as it is, and as URLs and JSON escape it.
fn spellings(value: &str) -> [String; 4] {
    let encode = |b: u8| match b {
        _ if b.is_ascii_alphanumeric() || b"-._~".contains(&b) => char::from(b).to_string(),
        _ => format!("%{b:02X}"),
    };
    let json = value.replace('\\', r"\\").replace('"', "\\\"");
    [value.to_owned(), value.bytes().map(encode).collect(), percent_decoded(value), json]
}

fn percent_decoded(value: &str) -> String {
    let mut parts = value.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let code = part
            .split_at_checked(2)
            .and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = code.unwrap_or((b'%', part));
        bytes.push(byte);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes)
        .ok()
        .filter(|it| it.len() >= SHORTEST)
        .unwrap_or_else(|| value.to_owned())
}

#[cfg(test)]
mod tests;
