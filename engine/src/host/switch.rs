//! The switch by which `init --remove` stops all that happens by itself in a repository.
//!
//! While it is off, hooks store nothing and nothing is posted unasked. Commands still work.

use std::path::PathBuf;

use crate::git::Repo;
use crate::{Cause, Checkout, Engine, Env, Error, Result, file};

impl Engine {
    /// Stops this repository's hooks and its watcher.
    pub fn switch_off(&self) -> Result<()> {
        file::replace(&off_file(self.repo()?), b"")
    }

    /// Undoes [`Self::switch_off`].
    pub fn switch_on(&self) -> Result<()> {
        let Some(path) = self.repo.as_ref().map(off_file) else { return Ok(()) };
        file::remove(&path).cause(path.display())
    }

    /// Ends the user's watchers in all repositories. A hook that remains starts its own again.
    pub fn end_all_watchers(&self) -> Result<()> {
        end_of_watchers_file(&self.env).map_or(Ok(()), |path| file::replace(&path, b""))
    }

    /// Why nothing happens by itself, if the repository is switched off.
    pub(crate) fn switched_off(&self) -> Option<Error> {
        let is_off = self.repo.as_ref().is_some_and(is_off);
        is_off.then(|| {
            Error::new("`init --remove` has switched this repository off")
                .hint("`plan-to-git init` switches it on, and `plan-to-git sync` still posts")
        })
    }
}

pub fn is_off(repo: &Repo) -> bool {
    off_file(repo).exists()
}

/// A watcher ends when this file is written.
pub fn end_of_watchers_file(env: &Env) -> Option<PathBuf> {
    Some(Checkout::notes_dir(env)?.join("watchers-ended"))
}

fn off_file(repo: &Repo) -> PathBuf {
    repo.side_dir().join("off")
}
