//! For tests: an import that wants everything.

use std::path::Path;
use std::sync::Mutex;

use plan_to_git_engine::{Error, Event, Import, Session};

#[derive(Default)]
pub struct Collect {
    pub events: Mutex<Vec<Event>>,
    pub problems: Mutex<Vec<Error>>,
}

impl Import for Collect {
    fn owns(&self, _cwd: &Path, _remote: Option<&str>) -> bool {
        true
    }

    fn wants_reply(&self, _bytes: &[u8]) -> bool {
        true
    }

    fn wants_answers(&self) -> bool {
        true
    }

    fn add(&self, session: Session) {
        self.events.lock().unwrap().extend(session.events);
    }

    fn skip(&self, problem: Error) {
        self.problems.lock().unwrap().push(problem);
    }

    fn advance(&self, _total: usize) {}
}
