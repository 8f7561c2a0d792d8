//! What `init` asks of a source.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::git::Repo;
use crate::{Env, Error, Result};

/// Edits an agent's settings, in memory. `init` shows and writes the result.
pub trait Installer {
    /// Whether the agent is on this machine.
    fn agent_found(&self) -> bool;

    /// The edits that add our hooks, or bring them up to date. None if there is nothing to do.
    fn install(&self, scope: Scope) -> Result<Vec<Edit>>;

    /// The edits that take our hooks out again.
    fn remove(&self, scope: Scope) -> Result<Vec<Edit>>;

    /// What the user still has to do in the agent before the hooks run.
    fn next_step(&self) -> Option<&str> {
        None
    }

    /// What the user has to do in the agent after a hook's command has changed.
    fn step_after_update(&self) -> Option<&str> {
        self.next_step()
    }

    /// What to know before relying on this agent's hooks. An agent with a caution is set up only
    /// when the user names it, and `init` then prints the caution.
    fn caution(&self) -> Option<&str> {
        None
    }

    /// The folder in which the agent looks for skills, if it reads any. A repository's is given
    /// from the root of its work tree.
    fn skills_folder(&self, _scope: Scope) -> Option<PathBuf> {
        None
    }

    /// The scopes in which the agent has a hook of ours that acts in this repository.
    fn active_scopes(&self) -> Vec<Scope> {
        Vec::new()
    }

    /// Each of our hooks that the agent's settings hold, with the command that removes it.
    /// `init --remove` lists these when it is done.
    fn remaining(&self) -> Vec<Error> {
        Vec::new()
    }
}

/// For whom an [`Installer`] sets the agent up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This user, in this repository and its work trees. `git status` shows nothing of it.
    Repository,
    /// This user, in every repository.
    User,
    /// Everyone who works on this repository, through files that are to be committed.
    Team,
}

/// A change to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The file.
    pub path: PathBuf,
    /// Its text now. `None` if it does not exist.
    pub before: Option<String>,
    /// Its text afterwards. `None` to delete it.
    pub after: Option<String>,
    /// What the edit is for.
    pub change: Change,
}

impl Edit {
    /// Whether a file exists and may not be changed, as when a configuration manager makes it.
    pub fn is_read_only(file: &Path) -> bool {
        let is_refusal = |error: io::Error| {
            matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
        };
        // The mode counts for root too, who could write all the same.
        file.metadata().is_ok_and(|found| {
            found.permissions().readonly()
                || File::options().write(true).open(file).is_err_and(is_refusal)
        })
    }
}

/// What an [`Edit`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Adds our hook.
    Add,
    /// Rewrites our hook's command.
    Update,
    /// Takes our hook out.
    Remove,
    /// Lets a hook in the user's settings act in this repository.
    Enable,
    /// Undoes [`Self::Enable`].
    Disable,
    /// Writes or deletes our skill.
    Skill,
    /// Keeps git's list of ignored files, or a list of ours, in step with the other edits.
    Bookkeeping,
}

/// The current work tree, as far as setting up an agent needs git.
pub struct Checkout(Repo);

impl Checkout {
    /// The folder in which `init` puts a link to the binary, from the home folder. Personal hooks
    /// name it, so that one line serves machines that keep the binary in different places.
    pub const LINK_FOLDER: &str = ".local/state/plan-to-git/bin";

    /// The work tree that holds `env.cwd`.
    pub fn around(env: &Env) -> Option<Self> {
        Repo::discover(env).map(Self)
    }

    /// The folder where `init` keeps what it has to remember of this machine. No variable moves
    /// it, since an agent that is started from the desktop does not have the shell's variables.
    pub fn notes_dir(env: &Env) -> Option<PathBuf> {
        Some(env.home.as_ref()?.join(".local/state/plan-to-git"))
    }

    /// The git directory that all work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.0.common_dir
    }

    /// The root of each of the repository's work trees.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        self.0.work_trees().into_iter().map(|tree| tree.root).collect()
    }

    /// Whether this is the folder above a bare repository's work trees, and none of them.
    pub fn is_bare_top(&self) -> bool {
        self.0.is_bare_top()
    }

    /// The file whose presence lets `hook --source SOURCE --if-enabled` act in this repository.
    /// It lies in the git directory, so no commit can bring it.
    pub fn switch(&self, source: &str) -> PathBuf {
        self.0.side_dir().join("enabled").join(source)
    }

    /// Whether the repository that holds `env.cwd` has the [switch](Self::switch) for `source`.
    pub fn enables(env: &Env, source: &str) -> bool {
        Self::around(env).is_some_and(|checkout| checkout.switch(source).exists())
    }

    /// Whether git tracks a file, in whichever work tree it lies.
    pub fn tracks(file: &Path) -> Result<bool> {
        let Some((tree, relative)) = locate(file) else { return Ok(false) };
        tree.tracks(&relative)
    }

    /// Whether the rule that has the last word on an untracked file makes git ignore it.
    /// `None` if no rule names the file. It need not exist.
    pub fn ignores(file: &Path) -> Option<bool> {
        let (tree, relative) = locate(file)?;
        // It prints `source:line:pattern`, and a pattern that begins with `!` lets the file in.
        let rule = tree.git(&["check-ignore", "--verbose", "--", &relative]).ok()?;
        Some(!rule.contains(":!"))
    }
}

/// A file's work tree, and its path in there. A link may lead out of every work tree.
fn locate(file: &Path) -> Option<(Repo, String)> {
    let tree = Repo::around(file.ancestors().find(|folder| folder.is_dir())?, &[])?;
    let file = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let relative = file.strip_prefix(&tree.root).ok()?.to_str()?.to_owned();
    Some((tree, relative))
}
