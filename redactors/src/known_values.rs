//! Finds the values of secret variables, from the environment and from `.env` files, wherever
//! they appear. They are held in memory only.

mod dotenv;

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;
use plan_to_git_engine::{
    Cause, Check, Context, NoSettings, Plugin, Redactor, Result, Span, register,
};

use crate::secrets::names::{self, Kind};
use crate::secrets::{shape, urls};

/// Shorter values turn up in plans by chance.
const SHORTEST: usize = 6;
/// Up to this many values, a search for each is quicker than building one automaton for all.
const FEW: usize = 24;

struct KnownValues {
    search: Search,
    count: usize,
    /// The files that could not be read.
    problems: Vec<plan_to_git_engine::Error>,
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
        let mut values = Vec::new();
        let mut problems = Vec::new();
        for (name, value) in &context.env.vars {
            values.extend(secrets_in(name, value));
        }
        for path in dotenv::files(context) {
            match plan_to_git_engine::file::read_text(&path, dotenv::LIMIT_MIB) {
                Ok(text) => dotenv::parse(&text.unwrap_or_default(), |name, value| {
                    values.extend(secrets_in(name, value))
                }),
                Err(problem) => problems.push(problem),
            }
        }
        values.sort();
        values.dedup();
        let search = if values.len() <= FEW {
            Search::Each(values.iter().map(|value| Finder::new(value).into_owned()).collect())
        } else {
            Search::All(AhoCorasick::new(&values).cause("too many values")?)
        };
        Ok(Self { search, count: values.len(), problems })
    }

    fn check(&self) -> Vec<Check> {
        let problems = self.problems.iter().cloned().map(|problem| {
            Check::note(problem.hint("its values are not redacted until it can be read"))
        });
        let found = format!("secret values in the environment and .env files: {}", self.count);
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

/// What is secret in a variable, in each way that a plan may spell it.
fn secrets_in(name: &str, value: &str) -> Vec<String> {
    let value = value.trim();
    if value.len() < SHORTEST {
        return Vec::new();
    }
    let mut secrets = Vec::new();
    if let Some((_, url)) = value.split_once("://") {
        secrets.extend(urls::password(url).filter(|it| is_distinct(Kind::Password, it)));
        secrets.extend(urls::secret_path(url));
    }
    if value.contains(['?', ';']) {
        let settings = value.split(['?', '&', ';']).filter_map(|setting| setting.split_once('='));
        secrets.extend(
            settings.filter(|(name, value)| is_secret(name, value)).map(|(_, value)| value),
        );
    }
    if value.contains('\n') && names::kind_of(name).is_some() {
        secrets.extend(value.lines().map(str::trim).filter(|line| shape::is_random(line)));
    } else if is_secret(name, value) {
        secrets.push(value.strip_prefix("Bearer ").unwrap_or(value));
    }
    secrets.into_iter().flat_map(spellings).collect()
}

fn is_secret(name: &str, value: &str) -> bool {
    // A session's id is in its transcript's name, and `PWD` is no password.
    let is_public = name.contains("PUBLIC")
        || name.contains("PUBLISHABLE")
        || name.ends_with("PWD") && value.starts_with('/');
    !is_public && names::kind_of(name).is_some_and(|kind| is_distinct(kind, value))
}

/// Whether a value is unlikely to be in a plan for any other reason.
fn is_distinct(kind: Kind, value: &str) -> bool {
    let is_word = value.len() < 8 && value.chars().all(char::is_alphabetic)
        || value.len() < 8 && value.parse::<f64>().is_ok();
    let is_plain =
        shape::is_everyday(value) && !shape::has_sign(value) && value.parse::<u128>().is_err()
            || is_word;
    let is_odd = shape::is_random(value) || shape::is_strong_password(value);
    value.len() >= SHORTEST
        && (is_odd || kind > Kind::Vague && !is_plain)
        && !shape::is_placeholder(value)
        && !(shape::is_location(value) && value.contains(['/', '\\']))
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
