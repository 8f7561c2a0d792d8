//! For tests: an import that wants everything, but for prompts without `#private`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use plan_to_git_engine::{Error, Event, Import, Session, is_marked_private};

use crate::privacy::typed_text;

#[derive(Default)]
pub struct Collect {
    pub events: Mutex<Vec<Event>>,
    /// The ids of the sessions that were marked as private.
    pub private: Mutex<BTreeSet<String>>,
    pub problems: Mutex<Vec<Error>>,
}

impl Import for Collect {
    fn owns(&self, _cwd: &Path, _remote: Option<&str>) -> bool {
        true
    }

    fn wants_reply(&self, _bytes: &[u8]) -> bool {
        true
    }

    fn wants_prompt(&self, bytes: &[u8]) -> bool {
        String::from_utf8_lossy(bytes).contains("#private")
    }

    fn wants_answers(&self) -> bool {
        true
    }

    fn add(&self, session: Session) {
        let mut typed = session.events.iter().filter_map(|event| typed_text(&event.kind));
        if typed.any(is_marked_private) {
            self.private.lock().unwrap().insert(session.id);
        }
        self.events.lock().unwrap().extend(session.events);
    }

    fn skip(&self, problem: Error) {
        self.problems.lock().unwrap().push(problem);
    }

    fn advance(&self, _total: usize) {}
}
