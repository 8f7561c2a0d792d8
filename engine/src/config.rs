//! Layers the built-in, the user's and the repository's `plugins.toml`.
//!
//! Loading never fails. What is broken or awaits trust is left out and reported, so that capture
//! goes on with the rest while posting waits.

mod named;
pub mod schema;
mod tree;
pub mod trust;
mod validate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::git::Repo;
use crate::{Env, Error, Role, Value, file};
use tree::{Node, Table};

const FILE: &str = "plugins.toml";
/// Where a repository's file may be, from its root. The first that exists counts.
const IN_REPOSITORY: [&str; 2] = [".plan-to-git/plugins.toml", FILE];
const MAX_MIB: usize = 4;
/// A year, which keeps every sum of times in range.
const MAX_WATCH_HOURS: f64 = 8760.0;

/// Which plugins run, and when plans are posted.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeline {
    /// `false`, in the user's file or the repository's, switches everything off.
    enabled: Option<bool>,
    /// The sources that may be used. By default, all.
    sources: Option<Vec<String>>,
    /// What finds plans and decisions.
    extractors: Vec<String>,
    /// What takes secrets out, before storing and again before posting.
    redactors: Vec<String>,
    /// Where plans are posted.
    sinks: Vec<String>,
    /// Who posts.
    pub delivery: Delivery,
    /// When a plan from an agent's plan mode is posted.
    pub post_plans: PostPlans,
    /// How long the watcher waits for a push or a pull request after the last hook or push.
    /// With 0 there is no watcher.
    #[serde(deserialize_with = "hours")]
    #[schemars(range(min = 0, max = MAX_WATCH_HOURS))]
    pub watch_hours: f64,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            enabled: None,
            sources: None,
            extractors: Vec::new(),
            redactors: Vec::new(),
            sinks: Vec::new(),
            delivery: Delivery::default(),
            post_plans: PostPlans::default(),
            watch_hours: 24.0,
        }
    }
}

fn hours<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let is_in_range = |hours: &f64| (0.0..=MAX_WATCH_HOURS).contains(hours);
    let hours = f64::deserialize(deserializer).ok().filter(is_in_range);
    hours.ok_or_else(|| {
        de::Error::custom(format!("expected a number of hours from 0 to {MAX_WATCH_HOURS}"))
    })
}

/// When a plan from an agent's plan mode is posted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PostPlans {
    /// Once it is accepted and its work is on a pull request.
    #[default]
    Accepted,
    /// As soon as it is proposed, for teams that review a plan before its code.
    Proposed,
}

/// Who posts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// A detached process posts, and the hook returns at once. With `CI` set, this is `inline`.
    #[default]
    Background,
    /// The hook posts before it returns.
    Inline,
    /// Only `plan-to-git sync` posts.
    Manual,
}

impl Pipeline {
    fn of(table: &Table) -> Self {
        let pipeline = table.get("pipeline").map(Node::json);
        pipeline.and_then(|json| serde_json::from_value(json).ok()).unwrap_or_default()
    }

    /// `None` stands for every plugin of the role.
    fn list(&self, role: Role) -> Option<&[String]> {
        match role {
            Role::Source => self.sources.as_deref(),
            Role::Extractor => Some(&self.extractors),
            Role::Redactor => Some(&self.redactors),
            Role::Sink => Some(&self.sinks),
        }
    }
}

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

#[derive(Clone, Debug)]
pub struct Config {
    merged: Table,
    pub pipeline: Pipeline,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// The file that switches everything off.
    pub disabled_by: Option<PathBuf>,
    pub problems: Vec<Error>,
    pub trust: trust::Request,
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
            trust: trust::Request::none(),
        };
        if let Some(layer) = env.config_dir.as_ref().and_then(|dir| config.read(&dir.join(FILE))) {
            config.lay(layer);
        }
        if let Some((path, tree)) = repo.filter(|_| config.disabled_by.is_none()).and_then(file_of)
            && let Some(mut layer) = config.read(&path)
        {
            config.trust =
                trust::Request::of(&layer, [&config.merged, &defaults], &path, &tree, env);
            if !config.trust.is_approved {
                config.trust.withhold(&mut layer);
            }
            config.lay(layer);
        }
        config.pipeline = Pipeline::of(&config.merged);
        config
    }

    fn read(&mut self, path: &Path) -> Option<Table> {
        let text =
            file::read_text(path, MAX_MIB).map_err(|error| self.problems.push(error)).ok()??;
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
                // The other faults may be the parser's guesses, and so may a short list.
                validate::keep_sound(&mut layer, &self.merged, &mut Vec::new());
                let pipeline = layer.get_mut("pipeline").and_then(Node::table_mut);
                pipeline
                    .into_iter()
                    .for_each(|it| it.retain(|key, _| key == "enabled" || key == "sources"));
                self.problems.push(error);
            }
        }
        if Pipeline::of(&layer).enabled == Some(false) {
            self.disabled_by = Some(path.to_owned());
        }
        Some(layer)
    }

    fn lay(&mut self, mut layer: Table) {
        for role in Role::ALL {
            let plugins = layer.get(role.table()).and_then(Node::table).into_iter().flatten();
            for (name, _) in plugins.filter(|(_, node)| node.table().is_some_and(is_external)) {
                for key in ["command", "library"] {
                    let section = self.merged.get_mut(role.table());
                    section.and_then(|it| it.remove(&[name.clone(), key.to_owned()]));
                }
            }
        }
        let redactors = layer.remove_entry(Role::Redactor.table());
        tree::merge(&mut self.merged, redactors.into_iter().collect(), &|_| true);
        tree::merge(&mut self.merged, layer, &|_| false);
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
        let mut known = self.known(role);
        let Some(listed) = self.pipeline.list(role) else { return known };
        let mut take = |name: &String| Some(known.remove(known.iter().position(|it| it == name)?));
        listed.iter().filter_map(&mut take).collect()
    }

    /// Why a plugin is not among the known ones.
    pub(crate) fn unknown(&self, what: &str, name: &str, known: &[&str]) -> Error {
        let is_withheld =
            self.trust.privileges.iter().any(|it| it.path.get(1).is_some_and(|it| it == name));
        let is_broken =
            |problem: &&Error| problem.message.contains(name) || self.problems.len() == 1;
        let broken = || self.problems.iter().find(is_broken).cloned();
        let cause = self.awaited_trust().filter(|_| is_withheld).or_else(broken);
        match cause {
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

/// The repository's file, and the work tree that holds it. One that is not committed lies in the
/// main work tree alone, and is meant for the linked ones too.
fn file_of(repo: &Repo) -> Option<(PathBuf, Repo)> {
    let name_in = |tree: &Repo| {
        IN_REPOSITORY.into_iter().find(|name| tree.root.join(name).symlink_metadata().is_ok())
    };
    if let Some(name) = name_in(repo) {
        return Some((repo.root.join(name), repo.clone()));
    }
    let main = repo.work_tree_id().and_then(|_| repo.work_tree(None))?;
    let name = name_in(&main).filter(|name| main.tracks(name) != Ok(true))?;
    Some((main.root.join(name), main))
}

/// Whether a branch that is not checked out here has the same settings as the one that is.
pub(crate) fn is_same_on(repo: &Repo, branch: &str) -> bool {
    let read = |tree: &Repo| file_of(tree).map(|(path, _)| file::read_text(&path, MAX_MIB));
    if let Some(tree) = repo.work_trees().iter().find(|it| it.branch().as_deref() == Some(branch)) {
        return read(tree) == read(repo);
    }
    let committed = |at: &str| {
        repo.git(&[&["ls-tree", at, "--"][..], &IN_REPOSITORY].concat()).unwrap_or_default()
    };
    committed("HEAD") == committed(&format!("refs/heads/{branch}"))
}
