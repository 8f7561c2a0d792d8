//! What the user typed in a session, and which sessions it continues.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use plan_to_git_engine::EventKind;

use super::conversation::Conversation;
use super::prompt::REFERENCE;
use super::record::Record;
use super::subagents;
use super::tools::{PLAN_TOOL, QUESTION_TOOL};
use crate::privacy::TypedTextReader;
use crate::transcript::{self, Line};

#[derive(Default)]
pub struct Search {
    conversation: Conversation,
    continues: HashSet<String>,
}

impl TypedTextReader for Search {
    const CONTEXT: &[&str] = &[PLAN_TOOL, QUESTION_TOOL, REFERENCE, r#""requestSessionId""#];

    fn read(&mut self, line: Line) -> Vec<EventKind> {
        let mut record = Record::parse(&line).unwrap_or_default();
        self.continues.extend(record.continues.take());
        self.conversation.push(record);
        self.conversation.take_entries().into_iter().map(|entry| entry.event.kind).collect()
    }

    fn related(self, transcript: &Path) -> Vec<PathBuf> {
        let earlier = transcripts_of(self.continues, transcript);
        subagents::transcripts(transcript).chain(earlier).collect()
    }
}

/// Finds sessions by their ids: beside this transcript, or else in another project's folder.
pub fn transcripts_of(ids: HashSet<String>, transcript: &Path) -> Vec<PathBuf> {
    let find = |id: String| {
        let name = format!("{id}.jsonl");
        let beside = transcript.with_file_name(&name);
        if beside.exists() {
            return Some(beside);
        }
        let projects = fs::read_dir(transcript.parent()?.parent()?).ok()?.flatten();
        projects.map(|project| project.path().join(&name)).find(|path| path.exists())
    };
    ids.into_iter().filter(|id| !id.contains(['/', '\\'])).filter_map(find).collect()
}

/// The id of the session that a fork has copied. The agent's first record names it.
pub fn original_of(transcript: &Path) -> Option<String> {
    let parse = |line: Line| Record::parse(&line).unwrap_or_default();
    let first = transcript::earliest_first(transcript, parse).find(Record::is_work)?;
    first.continues.filter(|_| first.copied)
}
