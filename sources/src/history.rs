//! What the imports of Claude Code and Copilot CLI share. Their sessions can change folder, and a
//! fork repeats its original's records.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use plan_to_git_engine::{Context, Event, EventKind, Import};

use crate::extract::confidence;

/// Most transcripts are dismissed by their first records, so the first read goes no further.
pub const USUAL_START: u64 = 4 << 10;

/// An event, with the id of the record that it came from.
pub struct Entry {
    pub record: Option<String>,
    pub event: Event,
}

/// Remembers which folders are the repository's, since many sessions share one.
pub struct Folders<'a> {
    context: &'a Context,
    import: &'a dyn Import,
    /// By their bytes, which are quicker to compare than paths.
    known: Mutex<HashMap<OsString, bool>>,
}

impl<'a> Folders<'a> {
    pub fn new(context: &'a Context, import: &'a dyn Import) -> Self {
        Self { context, import, known: Mutex::default() }
    }

    /// From a folder above the repository, the agent may go on into it.
    pub fn may_start_in(&self, folder: &Path) -> bool {
        self.is_ours(folder) || self.context.work_trees.iter().any(|tree| tree.starts_with(folder))
    }

    fn is_ours(&self, folder: &Path) -> bool {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        match known.get(folder.as_os_str()) {
            Some(&is_ours) => is_ours,
            None => *known.entry(folder.into()).or_insert(self.import.owns(folder, None)),
        }
    }
}

/// What happened in this repository, and in no session that has been `seen` before.
pub fn own_events(
    mut entries: Vec<Entry>,
    seen: &mut HashSet<String>,
    folders: &Folders,
) -> Vec<Event> {
    let is_new = |entry: &Entry| entry.record.as_ref().is_none_or(|id| !seen.contains(id));
    entries.retain(|entry| is_new(entry) || holds_session(&entry.event));
    // What was rewound here may live on in a fork.
    let standing = entries.iter().filter(|entry| !entry.event.undone);
    seen.extend(standing.filter_map(|entry| entry.record.clone()));

    let mut events: Vec<Event> = entries.into_iter().map(|entry| entry.event).collect();
    events.retain_mut(|event| {
        event.cwd.take_if(|cwd| !folders.is_ours(cwd));
        event.cwd.is_some() || holds_session(event)
    });
    events
}

/// A request for privacy covers the whole session, wherever it was made, and its forks too.
fn holds_session(event: &Event) -> bool {
    match &event.kind {
        EventKind::Prompt { .. } | EventKind::Remark { .. } => true,
        EventKind::Answer { answer, .. } => confidence::holds_session(answer),
        _ => false,
    }
}
