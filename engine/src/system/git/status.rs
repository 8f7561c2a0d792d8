//! Changes that are not committed: in a work tree, or in the stash.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use super::Repo;
use crate::{Result, file};

/// A cold scan of a very large work tree takes this long at worst.
const STATUS_PATIENCE: Duration = Duration::from_secs(60);
const MAX_STASHES: &str = "--max-count=10";

#[derive(Clone, Debug)]
pub struct DirtyFile {
    /// From the work tree's root.
    pub path: String,
    pub is_untracked: bool,
    pub changed_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Stash {
    /// In seconds.
    pub made: i64,
    pub paths: Vec<String>,
    /// The commit with its tracked files, and any with its untracked ones.
    pub commits: Vec<String>,
}

impl Repo {
    /// The files that differ from HEAD, and those that git neither tracks nor ignores.
    pub fn dirty_files(&self) -> Result<Vec<DirtyFile>> {
        let args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"];
        let status = self.git_within(STATUS_PATIENCE, &args)?;
        let entries = status.split('\0').filter_map(|entry| entry.split_at_checked(3));
        let dirty = entries.map(|(code, path)| DirtyFile {
            path: path.to_owned(),
            is_untracked: code.starts_with('?'),
            changed_at: changed_at(&self.root.join(path)),
        });
        Ok(dirty.collect())
    }

    /// The newest stashes that were made at or after a time.
    pub fn stashes(&self, since: Timestamp) -> Result<Vec<Stash>> {
        let format = "--format=%ct %H %P";
        let list =
            self.git(&["log", "-g", "--ignore-missing", MAX_STASHES, format, "refs/stash", "--"])?;
        let mut stashes = Vec::new();
        for line in list.lines() {
            let fields: Vec<_> = line.split(' ').collect();
            let [made, stash, base, rest @ ..] = &fields[..] else { continue };
            let Some(made) = made.parse().ok().filter(|&made| made >= since.as_second()) else {
                continue;
            };
            let mut paths = self.changed_between(base, stash)?;
            let mut commits = vec![stash.to_string()];
            // The third parent holds the untracked files.
            if let [_, untracked] = rest {
                paths.extend(self.paths(&["ls-tree", "-r", "-z", "--name-only", untracked])?);
                commits.push(untracked.to_string());
            }
            stashes.push(Stash { made, paths, commits });
        }
        Ok(stashes)
    }

    pub fn changed_between(&self, from: &str, to: &str) -> Result<Vec<String>> {
        self.paths(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to])
    }

    /// The ids of these files' contents in a commit.
    pub fn blobs_in(&self, commit: &str, paths: &[&String]) -> Result<Vec<String>> {
        let mut args = vec!["--literal-pathspecs", "ls-tree", "-z", commit, "--"];
        args.extend(paths.iter().map(|path| path.as_str()));
        // Each entry is `MODE TYPE ID\tPATH`.
        let id = |entry: &String| entry.split([' ', '\t']).nth(2).map(str::to_owned);
        Ok(self.paths(&args)?.iter().filter_map(id).collect())
    }

    /// The ids that these files' contents in the work tree would have in a commit.
    pub fn blobs_of_files(&self, paths: &[&String]) -> Result<Vec<String>> {
        let files = paths.iter().filter(|path| self.root.join(path).is_file());
        let mut args = vec!["hash-object", "--"];
        args.extend(files.map(|path| path.as_str()));
        Ok(self.git(&args)?.lines().map(str::to_owned).collect())
    }

    /// Runs a git command that prints paths, each with a NUL after it.
    pub fn paths(&self, args: &[&str]) -> Result<Vec<String>> {
        let output = self.git(args)?;
        let paths = output.split('\0').map(|path| path.trim_start_matches('\n'));
        Ok(paths.filter(|path| !path.is_empty()).map(str::to_owned).collect())
    }
}

/// A deletion leaves its time on the nearest folder that is still there.
fn changed_at(path: &Path) -> Option<Timestamp> {
    path.ancestors().find_map(file::modified)
}
