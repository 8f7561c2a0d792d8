//! Removes the files that 0.1 and 0.2 kept beside their state.

use std::fs;

use super::{FILE, Store};

/// These may quote a plan.
const FOLDERS: [&str; 2] = ["notes", "noticed"];
/// Without its schedule the watcher of 0.2 ends, and without its lock ours can start at once.
const FILES: [&str; 3] = ["schedule.json", "schedule.lock", "watcher.lock"];
/// These show that an earlier release was here, so they go last.
const SIGNS: [&str; 3] = ["summary.json", "hook-cache.json", "linked"];

impl Store {
    /// Whether an earlier release was the last to write the state, and so may still be running.
    pub(super) fn has_leftovers(&self) -> bool {
        SIGNS.iter().any(|name| self.side_dir.join(name).exists())
    }

    pub(super) fn remove_leftovers(&self) {
        self.remove_link();
        if !self.has_leftovers() {
            return;
        }
        for folder in FOLDERS {
            let _ = fs::remove_dir_all(self.side_dir.join(folder));
        }
        for file in FILES.into_iter().chain(SIGNS) {
            let _ = fs::remove_file(self.side_dir.join(file));
        }
    }

    /// A packer reads all stored text through the link that 0.2 made at the main work tree's root.
    fn remove_link(&self) {
        let Some(link) = self.repo.main_root().map(|root| root.join(FILE)) else { return };
        if fs::read_link(&link).is_ok_and(|target| target.ends_with(FILE)) {
            let _ = fs::remove_file(link);
        }
    }
}
