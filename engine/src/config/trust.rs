//! Which of a repository's settings need the user's approval, and whether they have it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::referenced::{ReferencedFiles, Usage};
use super::tree::{self, Node, Table};
use super::{Delivery, Pipeline, PostPlanFiles, PostPlans};
use crate::git::Repo;
use crate::hash::hash;
use crate::{Cause, Descriptor, Env, Error, Result, Role, Value, file};

/// A setting that runs code, redacts less, publishes more or sends elsewhere than the user's own.
#[derive(Clone, Debug)]
pub struct Privilege {
    /// As in `["sinks", "chat", "command"]`.
    pub path: Vec<String>,
    /// What it is set to.
    pub value: Value,
    /// `file:line`.
    pub origin: String,
    /// It only repeats the built-in default. Until it is approved, the user's own setting
    /// stands and nothing is held, so that a copy of the shipped file needs no approval.
    pub restates_default: bool,
}

/// What `trust` would approve.
#[derive(Clone, Debug, Default)]
pub struct TrustRequest {
    /// The settings that need approval.
    pub privileges: Vec<Privilege>,
    referenced: Option<ReferencedFiles>,
    /// Whether the user has approved these very settings and files.
    pub is_approved: bool,
}

impl TrustRequest {
    pub(super) fn of(
        layer: &Table,
        [base, defaults]: [&Table; 2],
        file: &Path,
        repo: &Repo,
        env: &Env,
    ) -> Self {
        let mut request = Self::default();
        let mut strings = BTreeSet::new();
        for (path, node) in settings(layer) {
            let value = node.json();
            let is_in = |table| tree::get(table, &path).is_some_and(|node| node.json() == value);
            // A command equal to the user's own needs trust too: it runs in the repository's folder.
            let launches = matches!(path[..], [_, _, "command" | "library"]);
            if launches || (!is_in(base) && needs_trust(&path, &value, base)) {
                let usage = if launches { Usage::Launch } else { Usage::Setting };
                strings.extend(node.strings().into_iter().map(|text| (text.to_owned(), usage)));
                let names_default_sinks =
                    path == ["pipeline", "sinks"] && !needs_trust(&path, &value, defaults);
                request.privileges.push(Privilege {
                    restates_default: is_in(defaults) || names_default_sinks,
                    path: path.into_iter().map(str::to_owned).collect(),
                    value,
                    origin: node.origin.to_string(),
                });
            }
        }
        let folder = file.parent().unwrap_or(file).to_owned();
        request.referenced = Some(ReferencedFiles { repo: repo.clone(), folder, strings });
        // Files are read only for settings that have been approved before. Otherwise a
        // stranger's config could keep every hook busy.
        let is_sealed = |folder: PathBuf| folder.exists() && folder.join(request.seal()).exists();
        request.is_approved =
            request.privileges.is_empty() || request.folder(repo, env).is_ok_and(is_sealed);
        request
    }

    /// Nothing is asked.
    pub(super) fn none() -> Self {
        Self { is_approved: true, ..Self::default() }
    }

    /// The hash of each repository file that the settings name, by its path from the root.
    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        self.referenced.as_ref().map(ReferencedFiles::hashes).unwrap_or_default()
    }

    /// The first setting for whose approval posting waits.
    pub fn blocks(&self) -> Option<&Privilege> {
        if self.is_approved {
            return None;
        }
        self.privileges.iter().find(|it| !it.restates_default)
    }

    /// Takes the privileged settings out of the layer.
    pub(super) fn withhold(&self, layer: &mut Table) {
        for privilege in &self.privileges {
            if let Some((section, rest)) = privilege.path.split_first()
                && let Some(node) = layer.get_mut(section)
            {
                node.remove(rest);
            }
        }
    }

    /// Where the approvals of these settings are kept.
    ///
    /// The texts that are hashed here and in [`Self::seal`] are a stored format. A change to
    /// them, even to the `Ok(…)` around the folder, would void every approval.
    fn folder(&self, repo: &Repo, env: &Env) -> Result<PathBuf> {
        let mut parts = Vec::new();
        for privilege in &self.privileges {
            let keys: Vec<_> = privilege.path.iter().map(|key| quoted(key)).collect();
            parts.push(format!("[{}] {}", keys.join(", "), privilege.value));
        }
        // The same command, counted from another folder, is another program.
        if let Some(ReferencedFiles { folder, repo, .. }) = &self.referenced {
            let folder = folder.strip_prefix(&repo.root).unwrap_or(folder);
            parts.push(format!("Ok({})", quoted(&folder.to_string_lossy())));
        }
        Ok(approvals(repo, env)?.join(hash(parts)))
    }

    /// The name of the approval of the files as they are now.
    fn seal(&self) -> String {
        let files = self.files().into_iter();
        hash(files.map(|(path, hash)| format!("{} {hash}", quoted(&path.to_string_lossy()))))
    }

    /// Each approval is a file of its own, so that going back to an approved branch needs none.
    pub(crate) fn approve(&self, repo: &Repo, env: &Env) -> Result<()> {
        let path = self.folder(repo, env)?.join(self.seal());
        file::replace(&path, repo.root.to_string_lossy().as_bytes())
    }
}

/// As a JSON string.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// Withdraws all of a repository's approvals. False if there were none.
pub(crate) fn revoke(repo: &Repo, env: &Env) -> Result<bool> {
    let folder = approvals(repo, env)?;
    if !folder.exists() {
        return Ok(false);
    }
    fs::remove_dir_all(&folder).cause(folder.display()).map(|()| true)
}

fn approvals(repo: &Repo, env: &Env) -> Result<PathBuf> {
    let no_home = || Error::new("there is no config folder to keep approvals in").hint("set HOME");
    let name = hash([repo.common_dir.as_os_str().as_encoded_bytes()]);
    Ok(env.config_dir.as_ref().ok_or_else(no_home)?.join("trusted").join(name))
}

/// Every key under `[pipeline]` and under each plugin's table.
fn settings(layer: &Table) -> Vec<(Vec<&str>, &Node)> {
    let mut settings = Vec::new();
    for (section, node) in layer {
        for (name, node) in node.table().into_iter().flatten() {
            match node.table() {
                Some(table) => settings
                    .extend(table.iter().map(|(key, node)| (vec![&**section, name, key], node))),
                None => settings.push((vec![&**section, name], node)),
            }
        }
    }
    settings
}

fn needs_trust(path: &[&str], value: &Value, base: &Table) -> bool {
    let role = |table| Role::ALL.into_iter().find(|role| role.table() == table);
    let pipeline = Pipeline::of(base);
    match *path {
        // `true` has no effect where the user has written `false`.
        ["pipeline", "enabled"] => false,
        ["pipeline", "delivery"] => pipeline.delivery == Delivery::Manual,
        ["pipeline", "post_plans"] => {
            pipeline.post_plans == PostPlans::Accepted && value != "accepted"
        }
        ["pipeline", "post_answers"] => value != "choices",
        ["pipeline", "post_plan_files"] => value != "committed",
        // Another path can only add a link to a committed file, unless all plan files are posted.
        ["pipeline", "plan_files"] => pipeline.post_plan_files == PostPlanFiles::All,
        ["pipeline", "watch_hours"] => value.as_f64().is_none_or(|it| it > pipeline.watch_hours),
        ["pipeline", list] => {
            let Some(role) = role(list) else { return true };
            let Some(own) = pipeline.list(role) else { return false };
            let asked: Vec<_> =
                value.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            let is_local = |name| Descriptor::find(role, name).is_some_and(|it| it.stays_local);
            let mut added = asked.iter().filter(|&&name| !own.iter().any(|it| it == name));
            match role {
                // Adding a built-in redactor is harmless, but an external one runs code.
                Role::Redactor => {
                    own.iter().any(|name| !asked.contains(&name.as_str()))
                        || added.any(|name| Descriptor::find(role, name).is_none())
                }
                _ => added.any(|name| !is_local(name)),
            }
        }
        [table, name, key] => {
            let plugin = role(table).and_then(|role| Descriptor::find(role, name));
            plugin.is_none_or(|plugin| (plugin.needs_trust)(key, value))
        }
        _ => true,
    }
}
