//! Layers the built-in, the user's and the repository's `plugins.toml`.
//!
//! Loading never fails. What is broken or awaits trust is left out and reported, so that capture
//! goes on with the rest while posting waits.

mod pipeline;
mod referenced;
mod repository;
pub mod schema;
mod tree;
pub mod trust;
mod validate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::pipeline::{Delivery, Pipeline, PostAnswers, PostPlanFiles, PostPlans};
pub(crate) use self::repository::is_same_on;
use self::tree::{Lists, Node, Table};
use crate::git::Repo;
use crate::{Env, Error, Result, Role, Value, file};

const FILE: &str = "plugins.toml";
const MAX_MIB: usize = 4;

/// A plugin of your own. Any other key is passed to it as a setting.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct External {
    /// A program and its arguments, run without a shell in this file's folder.
    pub command: Option<Vec<String>>,
    /// A native library. A relative path counts from this file's folder.
    pub library: Option<PathBuf>,
    /// How long one call may take. By default 30 for a sink, and 5 for the other roles.
    pub timeout_seconds: Option<f64>,
}

fn is_external(table: &Table) -> bool {
    table.contains_key("command") || table.contains_key("library")
}

/// The settings in force, and what is wrong with them.
#[derive(Clone, Debug)]
pub struct Config {
    merged: Table,
    /// The `[pipeline]` table of all layers together.
    pub pipeline: Pipeline,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// The file that switches everything off.
    pub disabled_by: Option<PathBuf>,
    /// Why each setting that is left out was left out.
    pub problems: Vec<Error>,
    /// The first problem of the user's own file.
    pub(crate) users_problem: Option<Error>,
    /// What the repository's file needs approval for.
    pub trust: trust::TrustRequest,
}

impl Config {
    pub(crate) fn load(defaults: &str, env: &Env, repo: Option<&Repo>) -> Self {
        let (defaults, _) = tree::parse(Path::new("(built in)"), defaults);
        let mut config = Self {
            merged: defaults.clone(),
            pipeline: Pipeline::default(),
            files: Vec::new(),
            disabled_by: None,
            problems: Vec::new(),
            users_problem: None,
            trust: trust::TrustRequest::none(),
        };
        for folder in env.config_dirs() {
            if let Some(layer) = config.read(&folder.join(FILE)) {
                config.lay(layer);
            }
        }
        config.users_problem = config.problems.first().cloned();
        if config.disabled_by.is_none()
            && let Some((path, tree)) = repo.and_then(repository::file_of)
            && let Some(mut layer) = config.read(&path)
        {
            config.trust =
                trust::TrustRequest::of(&layer, [&config.merged, &defaults], &path, &tree, env);
            if !config.trust.is_approved {
                config.trust.withhold(&mut layer);
            }
            config.lay(layer);
        }
        config.pipeline = Pipeline::of(&config.merged);
        config
    }

    fn read(&mut self, path: &Path) -> Option<Table> {
        let text = match file::read_text(path, MAX_MIB) {
            Ok(text) => text?,
            Err(problem) => {
                self.problems.push(problem);
                return None;
            }
        };
        self.files.push(path.to_owned());
        if text.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            // A rule that lost a letter in decoding would silently match nothing.
            let error = Error::new("not UTF-8 text").within(path.display());
            self.problems.push(error.hint("save it as UTF-8"));
        }
        let (mut layer, syntax_error) = tree::parse(path, &text);
        match syntax_error {
            None => validate::keep_sound(&mut layer, &self.merged, &mut self.problems),
            Some(error) => {
                // After a syntax error the parser guesses, so other faults are not reported.
                // A list may be cut short, so only keys that switch things off are kept.
                validate::keep_sound(&mut layer, &self.merged, &mut Vec::new());
                if let Some(pipeline) = layer.get_mut("pipeline").and_then(Node::table_mut) {
                    pipeline.retain(|key, _| key == "enabled" || key == "sources");
                }
                self.problems.push(error);
            }
        }
        if Pipeline::of(&layer).enabled == Some(false) {
            self.disabled_by = Some(path.to_owned());
        }
        Some(layer)
    }

    /// Lays a file over the earlier ones. Lists under `redactors` add up.
    fn lay(&mut self, mut layer: Table) {
        // A plugin that this file defines anew must not keep an earlier way to start it.
        for role in Role::ALL {
            let plugins = layer.get(role.table()).and_then(Node::table).into_iter().flatten();
            for (name, _) in plugins.filter(|(_, node)| node.table().is_some_and(is_external)) {
                for key in ["command", "library"] {
                    if let Some(section) = self.merged.get_mut(role.table()) {
                        section.remove(&[name.clone(), key.to_owned()]);
                    }
                }
            }
        }
        let redactors = Table::from_iter(layer.remove_entry(Role::Redactor.table()));
        tree::merge(&mut self.merged, redactors, Lists::AddUp);
        tree::merge(&mut self.merged, layer, Lists::Replace);
    }

    /// Why nothing may be posted.
    pub fn blocker(&self) -> Option<Error> {
        if let Some(file) = &self.disabled_by {
            let message = format!("plan-to-git is switched off in {}", file.display());
            return Some(
                Error::new(message).hint("remove `enabled = false` there to switch it on"),
            );
        }
        self.problems.first().cloned().or_else(|| self.awaited_trust())
    }

    /// Fails with the [blocker](Self::blocker), if there is one.
    pub(crate) fn ensure_posting_allowed(&self) -> Result<()> {
        self.blocker().map_or(Ok(()), Err)
    }

    /// The first setting that holds posting until the user approves it.
    pub fn awaited_trust(&self) -> Option<Error> {
        let privilege = self.trust.blocks()?;
        let error = Error::new(format!("`{}` awaits your trust", privilege.path.join(".")));
        Some(
            error
                .within(&privilege.origin)
                .hint("run `plan-to-git trust` to review and approve it"),
        )
    }

    /// Every plugin of a role that could be used: the compiled-in ones, then the external.
    pub fn known(&self, role: Role) -> Vec<&str> {
        validate::names(role, [&self.merged])
    }

    /// The plugins of a role that are in the pipeline, each once.
    pub fn active(&self, role: Role) -> Vec<&str> {
        let known = self.known(role);
        let Some(listed) = self.pipeline.list(role) else { return known };
        let mut active = Vec::new();
        for name in listed.iter().map(String::as_str) {
            if known.contains(&name) && !active.contains(&name) {
                active.push(name);
            }
        }
        active
    }

    /// Why a plugin is not among the known ones.
    pub(crate) fn unknown(&self, what: &str, name: &str, known: &[&str]) -> Error {
        let is_withheld =
            self.trust.privileges.iter().any(|it| it.path.get(1).is_some_and(|it| it == name));
        let awaited = if is_withheld { self.awaited_trust() } else { None };
        match awaited.or_else(|| self.problems.first().cloned()) {
            Some(cause) => cause.within(format_args!("{what} `{name}` is not available")),
            None => validate::unknown_among(what, name, known),
        }
    }

    fn table(&self, role: Role, name: &str) -> Option<&Table> {
        tree::get(&self.merged, &[role.table(), name])?.table()
    }

    /// What a plugin is given of its table.
    pub(crate) fn settings(&self, role: Role, name: &str) -> Value {
        let mut table = self.table(role, name).cloned().unwrap_or_default();
        if is_external(&table) {
            table.retain(|key, _| !["command", "library", "timeout_seconds"].contains(&&**key));
        }
        tree::json(&table)
    }

    pub(crate) fn origins(&self, role: Role, name: &str) -> BTreeMap<String, String> {
        let mut origins = BTreeMap::new();
        for (key, node) in self.table(role, name).into_iter().flatten() {
            node.locate(key.clone(), &mut origins);
        }
        origins
    }

    /// How to start an external plugin, and the file that says so.
    pub(crate) fn external(&self, role: Role, name: &str) -> Option<(External, PathBuf)> {
        let table = self.table(role, name)?;
        let file = &table.get("command").or(table.get("library"))?.origin.file;
        Some((serde_json::from_value(tree::json(table)).ok()?, file.to_path_buf()))
    }
}
