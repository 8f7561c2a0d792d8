//! A session's subagents. Each has a transcript in `<session>/subagents/`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use plan_to_git_engine::Event;
use walkdir::WalkDir;

use super::record::{Act, Outcome, Record, Tool};
use crate::transcript;

pub fn transcripts(session: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(session.with_extension("").join("subagents")).into_iter().flatten();
    let paths = entries.map(|entry| entry.into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
}

/// The edits that have succeeded since this time.
pub fn edits(session: &Path, since: Timestamp) -> Vec<Event> {
    let grown = transcripts(session).filter(|path| transcript::may_have_grown(path, since));
    grown.flat_map(|path| edits_of(&path, since)).collect()
}

fn edits_of(path: &Path, since: Timestamp) -> Vec<Event> {
    let mut edits = Vec::new();
    // The calls whose result we have passed, on our way back to them.
    let mut succeeded = HashSet::new();
    for record in transcript::latest_first(path, Record::of_subagent) {
        let is_old = record.at.is_some_and(|at| at <= since);
        if is_old && succeeded.is_empty() {
            break;
        }
        for act in record.acts.iter().rev() {
            match act {
                Act::Outcome { id, outcome: Outcome::Done(_) } if !is_old => {
                    succeeded.insert(id.clone());
                }
                Act::Call { id, tool, .. } => {
                    let has_succeeded = succeeded.remove(id);
                    if has_succeeded && let Tool::Edit { file, .. } = tool {
                        edits.push(Event { at: record.at, ..record.edit(file).into() });
                    }
                }
                _ => {}
            }
        }
    }
    edits.reverse();
    edits
}
