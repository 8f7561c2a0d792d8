//! The edits of a thread's subagents. Each has a rollout of its own, whose header names its parent.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use plan_to_git_engine::Event;
use walkdir::WalkDir;

use super::edits::Edits;
use super::files::thread_id;
use super::record::Record;
use crate::transcript::{self, Forward};

/// The edits made since a time, which is asked for only if there is a younger thread.
pub fn edits(rollout: &Path, since: impl FnOnce() -> Option<Timestamp>) -> Vec<Event> {
    let Some(root) = thread_id(rollout) else { return Vec::new() };
    let younger = younger_threads(rollout, root);
    if younger.is_empty() {
        return Vec::new();
    }
    let since = since().unwrap_or(Timestamp::MIN);
    let mut family = vec![root.to_owned()];
    let grown = younger.iter().filter(|path| transcript::may_have_grown(path, since));
    let mut edits = Vec::new();
    for path in grown {
        if let Some(own) = edits_of(path, &family) {
            edits.extend(own.into_iter().filter(|edit| edit.at > Some(since)));
            family.extend(thread_id(path).map(str::to_owned));
        }
    }
    edits
}

/// Oldest first. A rollout lies in `sessions/<year>/<month>/<day>`, and ids sort by time.
fn younger_threads(rollout: &Path, id: &str) -> Vec<PathBuf> {
    let sessions = rollout.ancestors().nth(4).filter(|folder| folder.ends_with("sessions"));
    let (Some(sessions), Some(day)) = (sessions, rollout.parent()) else { return Vec::new() };
    let entries = WalkDir::new(sessions).max_depth(4).into_iter();
    let since_that_day =
        entries.filter_entry(|entry| entry.path() >= day || day.starts_with(entry.path()));
    let paths = since_that_day.flatten().map(|entry| entry.into_path());
    let mut younger: Vec<_> = paths.filter(|path| thread_id(path) > Some(id)).collect();
    younger.sort_by(|a, b| thread_id(a).cmp(&thread_id(b)));
    younger
}

/// `None` unless the rollout is of a subagent that a thread of the `family` has started.
fn edits_of(rollout: &Path, family: &[String]) -> Option<Vec<Event>> {
    let mut lines = Forward::new(transcript::open(rollout).ok()??);
    let header = Record::new(lines.next_line().ok()??).payload;
    let parent = header.get("source").get("subagent").get("thread_spawn").get("parent_thread_id");
    let is_in_family = |id: &String| {
        [parent, header.get("session_id")].iter().any(|it| it.word() == id.as_bytes())
    };
    if !parent.exists() || !family.iter().any(is_in_family) {
        return None;
    }
    // It may begin with a copy of its parent's history.
    let own_start: u64 = header.get("subagent_history_start_ordinal").parse().unwrap_or(0);
    let mut edits = Edits::default();
    let mut events = Vec::new();
    while let Ok(Some(line)) = lines.next_line() {
        let record = Record::new(line);
        for edit in edits.read(record) {
            if record.get("ordinal").parse().is_none_or(|ordinal: u64| ordinal >= own_start) {
                events.push(Event { at: record.time(), ..edit.into() });
            }
        }
    }
    Some(events)
}
