//! What the user typed in a thread, and which files hold the rest of it.

use std::path::{Path, PathBuf};

use plan_to_git_engine::EventKind;

use super::record::{Kind, Record};
use super::rollout::Parser;
use super::{files, question};
use crate::privacy::TypedTextReader;
use crate::transcript::{self, Line};

#[derive(Default)]
pub struct Search {
    parser: Parser<'static>,
    /// The ids of the threads from which this one was forked.
    originals: Vec<String>,
}

impl TypedTextReader for Search {
    const CONTEXT: &[&str] = &[question::TOOL, r#""forked_from_id""#];

    fn read(&mut self, line: Line) -> Vec<EventKind> {
        let record = Record::new(line);
        if record.kind == Kind::Header {
            self.originals.extend(record.payload.get("forked_from_id").text());
        }
        // A damaged line costs only itself.
        _ = self.parser.feed(record);
        self.parser.events.drain(..).map(|event| event.kind).collect()
    }

    fn related(self, transcript: &Path) -> Vec<PathBuf> {
        let Some(home) = files::home_of(transcript) else { return Vec::new() };
        let mut threads = files::threads(home, drop);
        let ids = self.originals.iter().map(String::as_str).chain(files::thread_id(transcript));
        ids.filter_map(|id| threads.remove(id)).flatten().collect()
    }
}

/// The id of the thread from which this one was forked, as its first line names it.
pub fn original_of(transcript: &Path) -> Option<String> {
    let original = |line: Line| Record::new(line).payload.get("forked_from_id").text();
    transcript::earliest_first(transcript, original).next()?
}
