//! Where Codex keeps its threads.
//!
//! A thread starts in `rollout-<time>-<id>.jsonl`. Each rollback goes on in a new file, which has
//! `_<uuid>` after the id. Any file may be compressed, or moved to the archive.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use plan_to_git_engine::Error;
use walkdir::WalkDir;

use crate::transcript::is_compressed;

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

/// The files of each thread, oldest first, by its id. A plain file wins over its compressed copy.
pub fn threads(home: &Path, skip: impl Fn(Error)) -> BTreeMap<String, Vec<PathBuf>> {
    let mut threads = BTreeMap::<String, BTreeMap<String, PathBuf>>::new();
    for entry in FOLDERS.iter().flat_map(|name| WalkDir::new(home.join(name)).follow_links(true)) {
        let path = match entry {
            Ok(entry) => entry.into_path(),
            Err(error) => {
                if error.io_error().is_none_or(|error| error.kind() != ErrorKind::NotFound) {
                    skip(Error::new(error.to_string()));
                }
                continue;
            }
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(stem) = name.trim_end_matches(".zst").strip_suffix(".jsonl") else { continue };
        let part = stem.split_once('_').map_or("", |(_, part)| part);
        let thread = match thread_id(&path) {
            Some(id) => id.to_owned(),
            None => path.with_file_name(stem).display().to_string(),
        };
        let kept = threads.entry(thread).or_default().entry(part.into()).or_insert(path.clone());
        if is_compressed(kept) {
            *kept = path;
        }
    }
    threads.into_iter().map(|(id, parts)| (id, parts.into_values().collect())).collect()
}

/// Codex's home folder, in which a rollout lies, or once lay.
pub fn home_of(rollout: &Path) -> Option<&Path> {
    rollout.ancestors().find(|folder| FOLDERS.iter().any(|name| folder.ends_with(name)))?.parent()
}

/// The id in a rollout's name.
pub fn thread_id(path: &Path) -> Option<&str> {
    let start = path.file_name()?.to_str()?.split(['_', '.']).next()?;
    start.get(start.len().saturating_sub(36)..).filter(|id| is_uuid(id))
}

fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Ids of this kind sort by the time at which they were made.
pub fn is_uuid7(id: &str) -> bool {
    is_uuid(id) && id.as_bytes()[14] == b'7'
}
