//! Notices that a branch has moved, from the times of a few of git's files.
//!
//! Git renames each new ref into its folder, which changes the folder's time. So the cost of a
//! look grows with the number of folders, not of branches.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::file;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RefWatch {
    common_dir: PathBuf,
    times: Vec<(PathBuf, Option<Timestamp>)>,
}

impl RefWatch {
    pub fn new(common_dir: &Path) -> Self {
        // `refs` itself changes with the first remote.
        let mut paths = ["refs", "packed-refs", "reftable"].map(|it| common_dir.join(it)).to_vec();
        for tree in ["refs/heads", "refs/remotes"] {
            let entries = WalkDir::new(common_dir.join(tree)).into_iter();
            let folders = entries.filter_entry(|entry| entry.file_type().is_dir());
            paths.extend(folders.flatten().map(|folder| folder.into_path()));
        }
        let with_time = |path: PathBuf| {
            let time = file::modified(&path);
            (path, time)
        };
        Self {
            common_dir: common_dir.to_owned(),
            times: paths.into_iter().map(with_time).collect(),
        }
    }

    /// Whether anything has changed since it was made.
    pub fn is_outdated(&self) -> bool {
        self.times.iter().any(|(path, time)| file::modified(path) != *time)
    }

    /// Whether anything has changed since the last call.
    pub fn has_changed(&mut self) -> bool {
        let has_changed = self.is_outdated();
        if has_changed {
            *self = Self::new(&self.common_dir);
        }
        has_changed
    }
}
