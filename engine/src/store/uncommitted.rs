//! When each uncommitted line was first seen, by which a turn's lines are told from older ones.
//!
//! Only hashes are kept. Without this file, older lines in a file that a turn edits count as its own.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::file;
use crate::ledger::LineHash;

/// By work tree, of which the main one has an empty name, and then by path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FirstSeen(BTreeMap<String, BTreeMap<String, LinesByTime>>);

type LinesByTime = BTreeMap<Timestamp, Vec<LineHash>>;

impl FirstSeen {
    pub fn of(&self, tree: Option<&str>, path: &str) -> HashMap<LineHash, Timestamp> {
        let file = self.0.get(tree.unwrap_or_default()).and_then(|files| files.get(path));
        let groups = file.into_iter().flatten();
        groups.flat_map(|(at, lines)| lines.iter().map(|line| (*line, *at))).collect()
    }

    /// These are a file's uncommitted lines now. The new ones date from its last change.
    pub fn note(
        &mut self,
        tree: Option<&str>,
        path: &str,
        lines: impl Iterator<Item = LineHash>,
        changed_at: Timestamp,
    ) {
        let known = self.of(tree, path);
        let mut file = LinesByTime::new();
        // A file without lines is all new with each change.
        for line in lines.filter(|line| *line != LineHash::WHOLE_FILE) {
            file.entry(known.get(&line).copied().unwrap_or(changed_at)).or_default().push(line);
        }
        self.0
            .entry(tree.unwrap_or_default().to_owned())
            .or_default()
            .insert(path.to_owned(), file);
    }

    pub fn retain_files(&mut self, tree: Option<&str>, is_kept: impl Fn(&str) -> bool) {
        if let Some(files) = self.0.get_mut(tree.unwrap_or_default()) {
            files.retain(|path, _| is_kept(path));
        }
    }

    pub fn retain_trees(&mut self, is_kept: impl Fn(Option<&str>) -> bool) {
        self.0.retain(|id, files| {
            !files.is_empty() && is_kept(Some(id.as_str()).filter(|it| !it.is_empty()))
        });
    }
}

impl Store {
    pub fn first_seen(&self) -> FirstSeen {
        let bytes = fs::read(self.first_seen_path()).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save_first_seen(&self, first_seen: &FirstSeen) {
        if !self.is_in_memory()
            && let Ok(json) = serde_json::to_vec(first_seen)
        {
            let _ = file::replace(&self.first_seen_path(), &json);
        }
    }

    fn first_seen_path(&self) -> PathBuf {
        self.side_dir.join("uncommitted.json")
    }
}
