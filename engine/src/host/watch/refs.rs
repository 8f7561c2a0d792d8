//! Notices that a branch has moved, from the times of a few of git's files.
//!
//! Git renames each new ref into its folder, which changes the folder's time. So the cost of a
//! look grows with the number of folders, not of branches.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::WalkDir;

use crate::file;

pub struct RefWatch {
    common_dir: PathBuf,
    times: Vec<(PathBuf, Option<Timestamp>)>,
}

impl RefWatch {
    pub fn new(common_dir: &Path) -> Self {
        let trees = ["refs/heads", "refs/remotes"].map(|it| WalkDir::new(common_dir.join(it)));
        let entries = trees
            .into_iter()
            .flat_map(|tree| tree.into_iter().filter_entry(|it| it.file_type().is_dir()));
        let folders = entries.flatten().map(|entry| entry.into_path());
        // `refs` itself changes with the stash, and with the first remote.
        let others = ["refs", "packed-refs", "reftable"].map(|name| common_dir.join(name));
        let times = folders.chain(others).map(|path| (file::modified(&path), path));
        Self {
            common_dir: common_dir.to_owned(),
            times: times.map(|(time, path)| (path, time)).collect(),
        }
    }

    /// Whether anything has changed since the last call.
    pub fn has_changed(&mut self) -> bool {
        let has_changed = self.times.iter().any(|(path, time)| file::modified(path) != *time);
        if has_changed {
            *self = Self::new(&self.common_dir);
        }
        has_changed
    }
}
