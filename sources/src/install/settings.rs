//! One file of an agent's settings, and our handlers in it.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Change, Edit, Error, Result, Scope, file};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::command::HookProgram;
use super::list::without_line_end;
use super::{Hooks, Nesting, invocation, json, toml};
use crate::transcript;

const LIMIT_MIB: usize = 4;
const BOM: char = '\u{feff}';

/// Whose file it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It is among the user's settings.
    User,
    /// It lies in a work tree, and is not committed.
    Repository,
    /// It is committed, or meant to be.
    Team,
    /// An administrator keeps it.
    Managed,
}

#[derive(Clone)]
pub struct Settings {
    pub path: PathBuf,
    pub place: Place,
    /// `Null` for a file that is taken as plain text.
    pub value: Value,
    nesting: Nesting,
    /// Every byte of the file. `None` if there is none.
    text: Option<String>,
}

/// A handler that runs our hook.
pub struct Handler<'a> {
    pub file: &'a Settings,
    pub event: &'a str,
    /// The member of the event's list. In a flat list it is the handler itself.
    pub group: &'a Value,
    pub group_index: usize,
    pub value: &'a Value,
    /// Its position in its group. `None` in a flat list.
    pub index: Option<usize>,
    pub command: &'a str,
    pub(super) program: HookProgram<'a>,
}

/// A handler's keys and values.
pub type Fields = [(&'static str, Value)];

/// A new member of an event's list: our handler, behind a matcher or not.
pub struct NewHook<'a> {
    pub event: &'a str,
    pub matcher: Option<String>,
    pub handler: &'a Fields,
    pub hooks: &'a Hooks,
}

impl Handler<'_> {
    /// The scope of `init` that it belongs to.
    pub fn scope(&self) -> Scope {
        match self.file.place {
            Place::User | Place::Managed => invocation::scope_in_user_file(self.command),
            Place::Repository if !invocation::is_for_team(self.command) => Scope::Repository,
            Place::Repository | Place::Team => Scope::Team,
        }
    }

    /// Whether it runs for each call of this tool.
    pub fn sees(&self, tool: &str) -> bool {
        let matcher = self.group["matcher"].as_str().unwrap_or_default();
        let mut names = matcher.split(|c: char| !c.is_alphanumeric() && c != '_');
        let matches = ["", "*", ".*"].contains(&matcher) || names.any(|name| name == tool);
        matches && self.value.get("if").is_none()
    }
}

impl Settings {
    /// Reads JSON or TOML. A file that does not exist has no settings.
    pub fn load(path: &Path, place: Place) -> Result<Self> {
        Self::load_text(path, place)?.parsed().map_err(|error| unusable(error, path))
    }

    /// Reads a file of any kind, without parsing it.
    pub fn load_text(path: &Path, place: Place) -> Result<Self> {
        let read = || {
            let Some(opened) = transcript::open(path)? else { return Ok(None) };
            // Decoding would change the bytes that are written back.
            let text = String::from_utf8(file::read_limited(opened, LIMIT_MIB)?);
            text.map(Some).map_err(|_| Error::new("not UTF-8 text"))
        };
        let text = read().map_err(|error| unusable(error, path))?;
        let nesting = Nesting::Grouped;
        Ok(Self { path: path.to_owned(), place, value: Value::Null, nesting, text })
    }

    pub(super) fn nested(self, nesting: Nesting) -> Self {
        Self { nesting, ..self }
    }

    fn parsed(self) -> Result<Self> {
        let parse = if self.is_toml() { toml::value } else { json::value };
        let settings = Self { value: parse(self.body())?, ..self };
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
        let mut found = Vec::new();
        for (event, groups) in self.value["hooks"].as_object().into_iter().flatten() {
            for (group_index, group) in items(groups) {
                let members: Vec<_> = match self.nesting {
                    Nesting::Flat => vec![(None, group)],
                    Nesting::Grouped => {
                        items(&group["hooks"]).map(|(i, it)| (Some(i), it)).collect()
                    }
                };
                for (index, value) in members {
                    let command = value["command"].as_str().unwrap_or_default();
                    if let Some(program) = HookProgram::parse(command, source) {
                        let file = self;
                        found.push(Handler {
                            file,
                            event,
                            group,
                            group_index,
                            value,
                            index,
                            command,
                            program,
                        });
                    }
                }
            }
        }
        found
    }

    /// The switch at a JSON pointer, if the file sets it.
    pub fn flag(&self, pointer: &str) -> Option<bool> {
        self.value.pointer(pointer)?.as_bool()
    }

    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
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

    /// The same file with another text, or with none. Git may have given a committed file
    /// Windows' line ends, so a text that differs only in those counts as the same.
    pub(super) fn with_text(&self, text: Option<String>) -> Self {
        if self.text().map(|old| old.replace("\r\n", "\n")) == text {
            return self.clone();
        }
        Self { path: self.path.clone(), value: Value::Null, text, ..*self }
    }

    pub(super) fn with(&self, hook: &NewHook) -> Result<Self> {
        let add = if self.is_toml() { toml::add } else { json::add };
        self.edited(hook.event, |text| add(text, hook, self.newline()))
    }

    /// Gives a handler the command among `fields`, and the fields that it lacks.
    pub(super) fn with_command(&self, handler: &Handler, fields: &Fields) -> Result<Self> {
        let set = if self.is_toml() { toml::set } else { json::set };
        let mut after = self.clone();
        for (key, value) in fields {
            let present = handler.value.get(key);
            if present.is_none() || (*key == "command" && present != Some(value)) {
                let edit = |text: &str| set(text, handler, key, value, self.newline());
                after = after.edited(handler.event, edit)?;
            }
        }
        Ok(after)
    }

    pub(super) fn without(&self, handler: &Handler, hooks: &Hooks) -> Result<Self> {
        self.edited(handler.event, |text| {
            if self.is_toml() {
                toml::remove(text, handler)
            } else {
                json::remove(text, handler, hooks)
            }
        })
    }

    /// Makes an edit to the text, and parses the result.
    fn edited(&self, event: &str, edit: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let body = self.edited_body(edit);
        let settings = body.and_then(|body| self.with_body(&body).parsed().ok());
        settings.ok_or_else(|| {
            Error::new(format!("`hooks.{event}` is not a plain list of hooks"))
                .within(self.path.display())
                .hint("mend the file, or change its hooks by hand")
        })
    }

    /// Lends the text a final line break for the edit, if it has none, and takes it off again.
    fn edited_body(&self, edit: impl Fn(&str) -> Option<String>) -> Option<String> {
        let body = self.body();
        if body.is_empty() || body.ends_with('\n') {
            return edit(body);
        }
        let after = edit(&[body, self.newline()].concat())?;
        Some(after.strip_suffix(self.newline()).unwrap_or(without_line_end(&after)).to_owned())
    }

    /// What we add begins with a blank line, unless we make the file. So a removal can tell a file
    /// that we made, and deletes it, from one that was empty.
    fn with_body(&self, body: &str) -> Self {
        let text = match self.text() {
            None => Some(body.trim_start().to_owned()),
            Some(before) if body.is_empty() && self.body() == before.trim_start() => None,
            Some(_) if self.has_bom() => Some(format!("{BOM}{body}")),
            Some(_) => Some(body.to_owned()),
        };
        Self { text, ..self.clone() }
    }

    pub(super) fn edit_to(&self, after: Self, change: Change) -> Option<Edit> {
        if after.text == self.text {
            return None;
        }
        Some(Edit { path: after.path, before: self.text.clone(), after: after.text, change })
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

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

fn unusable(error: Error, path: &Path) -> Error {
    error.within(path.display()).hint("mend the file, and try again")
}
