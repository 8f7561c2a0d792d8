//! Adds our hooks to an agent's settings, takes them out again, and says whether they will run.
//!
//! A new agent fills in an [`Agent`]; the rest is shared. Edits to a file of the user's only ever
//! insert text, so that cutting it out again gives back the very same bytes.

mod agent;
mod check;
mod command;
mod edits;
mod hooks;
mod invocation;
mod json;
mod list;
mod records;
mod release;
mod settings;
mod toml;

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Checkout, Context, Env, Error, Result, Scope};

pub use agent::{Agent, Hooks, Layout, Nesting, Personal};
pub use check::{LoadedSettings, hooks_are_off};
pub use invocation::Invocation;
pub use release::Release;
pub use settings::{Handler, Place, Settings};

/// One agent's settings, for the current user and repository.
pub struct Setup {
    agent: &'static Agent,
    pub context: Context,
}

impl Setup {
    pub fn new(agent: &'static Agent, context: &Context) -> Self {
        Self { agent, context: context.clone() }
    }

    fn home(&self) -> Option<PathBuf> {
        (self.agent.home)(&self.context.env)
    }

    fn checkout(&self) -> Result<Checkout> {
        Checkout::around(&self.context.env).ok_or_else(no_repository)
    }

    fn root(&self) -> Result<&Path> {
        self.context.root.as_deref().ok_or_else(no_repository)
    }

    /// The files in a place that the agent takes hooks from, the one that it prefers first.
    fn paths(&self, place: Place) -> Result<Vec<PathBuf>> {
        let user_files = self.home().map(|home| (self.agent.user_files)(&home));
        if place == Place::User {
            return user_files
                .ok_or_else(|| Error::new("there is no home folder").hint("set HOME"));
        }
        let root = self.root()?;
        let main = main_work_tree(&self.context).unwrap_or(root);
        let mut paths = distinct((self.agent.repository_files)(main, root));
        // A home folder may be a repository too.
        paths.retain(|path| !user_files.iter().flatten().any(|user| same_path(user, path)));
        Ok(paths)
    }

    /// The files of the current work tree that a team can commit.
    fn team_paths(&self) -> Result<Vec<PathBuf>> {
        let root = self.root()?;
        let mut paths = distinct((self.agent.repository_files)(root, root));
        if self.agent.personal == Personal::LocalSettings {
            paths.remove(0);
        }
        Ok(paths)
    }

    fn load(&self, place: Place) -> Result<Vec<Settings>> {
        self.load_each(&self.paths(place)?, place)
    }

    fn load_each(&self, paths: &[PathBuf], place: Place) -> Result<Vec<Settings>> {
        paths.iter().map(|path| self.load_file(path, place)).collect()
    }

    fn load_file(&self, path: &Path, place: Place) -> Result<Settings> {
        let mut file = match &self.agent.layout {
            Layout::Settings(hooks) => Settings::load(path, place)?.nested(hooks.nesting),
            Layout::OwnFile(_) => Settings::load_text(path, place)?,
        };
        if place == Place::Repository && file.text().is_some() {
            let is_never_personal = self.agent.personal == Personal::LocalSettings
                && self.team_paths()?.iter().any(|team| team == path);
            if is_never_personal || Checkout::tracks(path)? {
                file.place = Place::Team;
            }
        }
        Ok(file)
    }

    fn handlers<'a>(&self, files: &'a [Settings]) -> Vec<Handler<'a>> {
        files.iter().flat_map(|file| file.handlers(self.agent.source)).collect()
    }

    /// The scopes for which a file runs our hook.
    fn scopes_in(&self, file: &Settings) -> Vec<Scope> {
        match (&self.agent.layout, file.text()) {
            (_, None) => Vec::new(),
            (Layout::Settings(_), _) => {
                distinct(file.handlers(self.agent.source).iter().map(Handler::scope))
            }
            (Layout::OwnFile(_), Some(text)) if file.place == Place::User => {
                vec![invocation::scope_in_user_file(text)]
            }
            (Layout::OwnFile(_), Some(_)) if file.place == Place::Managed => Vec::new(),
            (Layout::OwnFile(_), Some(_)) => vec![Scope::Team],
        }
    }

    /// The same, less a hook that acts only in other repositories.
    fn active_scopes_in(&self, file: &Settings) -> Vec<Scope> {
        let mut scopes = self.scopes_in(file);
        if file.place == Place::User && self.context.root.is_some() && !self.is_enabled_here() {
            scopes.retain(|&scope| scope != Scope::Repository);
        }
        scopes
    }

    /// Whether a hook in the user's settings that is limited to some repositories acts here.
    fn is_enabled_here(&self) -> bool {
        Checkout::enables(&self.context.env, self.agent.source)
    }

    /// The `init` command for this agent in a scope.
    fn init_command(&self, scope: Scope) -> String {
        let option = match scope {
            Scope::Repository => "",
            Scope::User => " --user",
            Scope::Team => " --team",
        };
        format!("plan-to-git init --agent {}{option}", self.agent.source)
    }
}

fn no_repository() -> Error {
    Error::new("this is no git repository").hint("add `--user`")
}

/// An agent's folder: the one that `variable` names, or else `usual` in the user's home folder.
pub fn movable_home(env: &Env, variable: &str, usual: &str) -> Option<PathBuf> {
    match env.var(variable) {
        Some(folder) => Some(env.cwd.join(folder)),
        None => Some(env.home.as_ref()?.join(usual)),
    }
}

/// The work tree that holds `.git` itself. A bare repository has none.
pub fn main_work_tree(context: &Context) -> Option<&Path> {
    let main = context.work_trees.iter().find(|tree| tree.join(".git").is_dir());
    main.map(PathBuf::as_path)
}

/// Whether two spellings name one file or folder.
pub fn same_path(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

#[cfg(test)]
mod tests;
