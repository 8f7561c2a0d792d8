//! One file of an agent's settings, and our handlers in it.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Edit, Error, Result, Scope, file};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::list::without_line_end;
use super::{Group, command, json, toml};
use crate::transcript;

const LIMIT_MIB: usize = 4;
const BOM: char = '\u{feff}';

#[derive(Clone)]
pub struct Settings {
    pub path: PathBuf,
    pub scope: Scope,
    pub value: Value,
    /// Every byte of the file. `None` if there is none.
    text: Option<String>,
}

/// A handler that runs our hook.
pub struct Handler<'a> {
    pub file: &'a Settings,
    pub event: &'a str,
    pub group: &'a Value,
    pub group_index: usize,
    pub value: &'a Value,
    pub index: usize,
    pub program: &'a str,
}

impl Handler<'_> {
    /// Whether it runs for each call of this tool.
    pub fn sees(&self, tool: &str) -> bool {
        let matcher = self.group["matcher"].as_str().unwrap_or_default();
        let mut names = matcher.split(|c: char| !c.is_alphanumeric() && c != '_');
        let matches = ["", "*", ".*"].contains(&matcher) || names.any(|name| name == tool);
        matches && self.value.get("if").is_none()
    }
}

impl Settings {
    pub fn load(path: &Path, scope: Scope) -> Result<Self> {
        let read = || {
            let Some(opened) = transcript::open(path)? else { return Ok(None) };
            // Decoding would change the bytes that are written back.
            let text = String::from_utf8(file::read_limited(opened, LIMIT_MIB)?);
            text.map(Some).map_err(|_| Error::new("not UTF-8 text"))
        };
        let settings = read().and_then(|text| Self::parse(path, scope, text));
        settings.map_err(|error| error.within(path.display()).hint("mend the file, and try again"))
    }

    fn parse(path: &Path, scope: Scope, text: Option<String>) -> Result<Self> {
        let mut settings = Self { path: path.to_owned(), scope, value: Value::Null, text };
        let parse = if settings.is_toml() { toml::value } else { json::value };
        settings.value = parse(settings.body())?;
        if !settings.value.is_object() {
            return Err(Error::new("not an object of settings"));
        }
        if settings.value.get("hooks").is_some_and(|hooks| !hooks.is_object()) {
            return Err(Error::new("`hooks` does not map events to lists of hooks"));
        }
        Ok(settings)
    }

    /// The handlers that run `source`'s hook.
    pub fn handlers(&self, source: &str) -> Vec<Handler<'_>> {
        fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
            list.as_array().into_iter().flatten().enumerate()
        }
        let mut found = Vec::new();
        for (event, groups) in self.value["hooks"].as_object().into_iter().flatten() {
            for (group_index, group) in items(groups) {
                found.extend(items(&group["hooks"]).filter_map(|(index, value)| {
                    let program = command::program(value["command"].as_str()?, source)?;
                    Some(Handler { file: self, event, group, group_index, value, index, program })
                }));
            }
        }
        found
    }

    /// What keeps it from being plain JSON.
    pub fn looseness(&self) -> Option<&str> {
        serde_json::from_str::<IgnoredAny>(self.body())
            .err()
            .map(|_| "a comment or a trailing comma")
    }

    pub fn has_bom(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.starts_with(BOM))
    }

    pub(super) fn with(&self, group: &Group) -> Result<Self> {
        let add = if self.is_toml() { toml::add } else { json::add };
        self.edited(group.event, |text| add(text, group, self.newline()))
    }

    pub(super) fn without(&self, handler: &Handler) -> Result<Self> {
        let remove = if self.is_toml() { toml::remove } else { json::remove };
        self.edited(handler.event, |text| remove(text, handler))
    }

    /// Makes an edit to whole lines of plain text, and parses the result.
    fn edited(&self, event: &str, edit: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let (before, body) = (self.text.as_deref().unwrap_or_default(), self.body());
        let unended = !body.is_empty() && !body.ends_with('\n');
        let after = edit(&[body, if unended { self.newline() } else { "" }].concat());
        let settings = after.and_then(|after| {
            let cut = || after.strip_suffix(self.newline()).unwrap_or(without_line_end(&after));
            let after = if unended { cut() } else { &after };
            // What we add begins with a blank line, unless we make the file. So a removal can
            // tell a file that we made from one that was empty.
            let text = match self.text {
                None => Some(after.trim_start().to_owned()),
                Some(_) if after.is_empty() && body == before.trim_start() => None,
                Some(_) => Some([&before[..before.len() - body.len()], after].concat()),
            };
            Self::parse(&self.path, self.scope, text).ok()
        });
        settings.ok_or_else(|| {
            Error::new(format!("`hooks.{event}` is not a plain list of hooks"))
                .within(self.path.display())
                .hint("mend the file, or change its hooks by hand")
        })
    }

    pub(super) fn edit_to(&self, after: Self) -> Option<Edit> {
        let changed = after.text != self.text;
        changed.then(|| Edit { path: after.path, before: self.text.clone(), after: after.text })
    }

    pub fn is_toml(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "toml")
    }

    fn body(&self) -> &str {
        let text = self.text.as_deref().unwrap_or_default();
        text.strip_prefix(BOM).unwrap_or(text)
    }

    fn newline(&self) -> &'static str {
        if self.body().contains("\r\n") { "\r\n" } else { "\n" }
    }
}
