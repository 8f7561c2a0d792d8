//! What sets one agent's settings apart from another's.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Env, Error, Value};

use super::{Invocation, LoadedSettings, Release};

pub struct Agent {
    /// The source that reads its payloads. The agent's own program has the same name.
    pub source: &'static str,
    pub name: &'static str,
    /// The oldest release with which the hook is known to work.
    pub oldest: Option<Release>,
    pub layout: Layout,
    /// Whether it shows a hook's `systemMessage` to the user, and not to the model.
    pub notifies: bool,
    /// The folder of the user's settings.
    pub home: fn(&Env) -> Option<PathBuf>,
    /// The files that the agent takes hooks from, given its home. Ours go in the first.
    pub user_files: fn(&Path) -> Vec<PathBuf>,
    /// The same for a repository, given its main work tree and the current one.
    pub repository_files: fn(&Path, &Path) -> Vec<PathBuf>,
    /// The settings that an administrator imposes, the strongest first. Only `doctor` reads them.
    pub managed_files: fn(&Env) -> Vec<PathBuf>,
    pub personal: Personal,
    /// Its folder of skills in a work tree, if it does not read `.agents/skills`.
    pub own_skills: Option<&'static str>,
    /// What the user has to do once the hook is added.
    pub next_step: &'static str,
    /// What the user has to do after the hook's command has changed, if that is something else.
    pub after_update: Option<&'static str>,
    /// With a caution the agent is set up only when it is named, and `init` prints the caution.
    pub caution: Option<&'static str>,
    /// Why the agent would not run the hooks that its settings hold.
    pub obstacles: fn(&LoadedSettings) -> Vec<Error>,
}

/// How the agent is told of our hook.
pub enum Layout {
    /// By entries in a JSON or TOML file that also holds the user's own settings.
    Settings(Hooks),
    /// By a file that is all ours, with this text. It is written and deleted as a whole.
    OwnFile(fn(&Invocation) -> String),
}

/// Our entries under a settings file's `hooks`.
pub struct Hooks {
    /// Each event that we need, with the tools that it is limited to.
    pub events: &'static [(&'static str, &'static [&'static str])],
    /// Those among `events` that the hook works without. `doctor` does not miss them.
    pub optional: &'static [&'static str],
    pub nesting: Nesting,
    /// The keys and values of our handler, `command` among them.
    pub handler: fn(&Invocation) -> Vec<(&'static str, Value)>,
    /// The `version` that a JSON file must state beside `hooks`.
    pub version: Option<u32>,
}

/// What an event's list holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// Groups, each with a `matcher` and its own list of `hooks`.
    Grouped,
    /// The handlers themselves, each with its own `matcher`. JSON only.
    Flat,
}

/// Where a plain `init` puts the hook, so that `git status` stays clean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Personal {
    /// In the user's settings, limited to the repositories where `init` ran. That covers every
    /// work tree and subfolder, but the agent must start the hook inside the project.
    UserFile,
    /// In the first of the repository's files, which is meant to be personal and which the agent
    /// reads from every work tree. Where that cannot serve, as in [`Self::UserFile`].
    LocalSettings,
    /// In the first of the repository's files, as long as the team has not committed it.
    SharedFile,
}
