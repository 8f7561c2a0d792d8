//! The files of a work tree that are not as they were committed.

use std::collections::HashSet;

use jiff::Timestamp;

use super::Repo;
use crate::{Result, file};

#[derive(Clone, Debug)]
pub struct DirtyFile {
    /// From the work tree's root.
    pub path: String,
    /// HEAD does not have it.
    pub is_new: bool,
    pub changed_at: Timestamp,
}

impl Repo {
    /// The files that differ from HEAD, and those that git neither tracks nor ignores.
    pub fn dirty_files(&self) -> Result<Vec<DirtyFile>> {
        let args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"];
        let status = self.slow_git(&args, "")?;
        let entries = status.split('\0').filter_map(|entry| entry.split_at_checked(3));
        // A path that ends in a slash is another clone that lies in this one.
        let dirty = entries.filter(|(_, path)| !path.ends_with('/')).filter_map(|(code, path)| {
            let is_new = code.starts_with(['?', 'A']);
            Some(DirtyFile { path: path.to_owned(), is_new, changed_at: self.changed_at(path)? })
        });
        Ok(dirty.collect())
    }

    pub fn tracked_files(&self) -> Result<Vec<String>> {
        self.paths(&["ls-files", "-z"])
    }

    /// Those of these files whose lines in a commit are not the ones on disk: git filters them,
    /// recodes them, or treats them as binary. No filter is run to find that out.
    pub fn converted_files(&self, paths: &[&str]) -> Result<HashSet<String>> {
        if paths.is_empty() {
            return Ok(HashSet::new());
        }
        let args = ["check-attr", "-z", "--stdin", "diff", "filter", "working-tree-encoding"];
        let output = self.slow_git(&args, &format!("{}\0", paths.join("\0")))?;
        let fields: Vec<_> = output.split('\0').collect();
        let converted = fields.chunks(3).filter_map(|entry| match *entry {
            [path, "diff", "unset"] => Some(path),
            [_, "diff", _] | [_, _, "unspecified" | "unset"] => None,
            [path, _, _] => Some(path),
            _ => None,
        });
        Ok(converted.map(str::to_owned).collect())
    }

    /// When a file last changed. A deletion leaves its time on the nearest folder that is still
    /// there, and a submodule has that of its newest change.
    pub fn changed_at(&self, path: &str) -> Option<Timestamp> {
        let path = self.root.join(path);
        let own = path.ancestors().find_map(file::modified);
        let Some(submodule) = Self::rooted_at(&path) else { return own };
        let dirty = submodule.dirty_files().unwrap_or_default().into_iter().map(|it| it.changed_at);
        dirty.chain(file::modified(&submodule.git_dir.join("logs/HEAD"))).chain(own).max()
    }
}
