//! Finds out whether a plan's sessions are private, from the agents' own records.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::hash::hash;
use crate::ledger::{Ledger, Plan, Transcript};
use crate::store::Store;
use crate::{Checkout, Engine, Result, Role, file};

impl Engine {
    /// Searches these plans' sessions for `#private`, which holds their plans. Returns the new
    /// ledger if it has changed.
    pub(super) fn search_transcripts<'a>(
        &self,
        store: &Store,
        ledger: &Ledger,
        plans: impl Iterator<Item = &'a Plan>,
    ) -> Result<Option<Ledger>> {
        let mut has_news = false;
        let mut sessions = BTreeMap::new();
        for plan in plans {
            has_news |= plan.has_unsearched_session();
            sessions.extend(plan.sessions());
        }
        let mut results = Vec::new();
        for (session, transcript) in sessions {
            let is_found = !ledger.is_private(session) && self.has_mark(session, transcript)?;
            has_news |= is_found;
            results.push((session, is_found));
        }
        if !has_news {
            return Ok(None);
        }
        store.update(|ledger| {
            results.iter().for_each(|&(session, is_found)| ledger.note_search(session, is_found));
            Ok(Some(ledger.clone()))
        })
    }

    pub(super) fn has_private_session(&self, plan: &Plan) -> Result<bool> {
        for (session, transcript) in plan.sessions() {
            if self.has_mark(session, transcript)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Keeps that a hook has seen `#private`, for a session that goes on in another repository.
    pub(super) fn note_private_session(&self, session: &str) {
        if let Some(path) = self.private_mark(session) {
            // The transcript tells the same, where there is one.
            let _ = file::replace(&path, b"");
        }
    }

    fn has_mark(&self, session: &str, transcript: Option<&Transcript>) -> Result<bool> {
        if self.private_mark(session).is_some_and(|path| path.exists()) {
            return Ok(true);
        }
        let Some(Transcript { source, path }) = transcript else { return Ok(false) };
        self.source(source)?.is_private(path).map_err(|error| {
            let error = Role::Source.blame(source)(error).within("cannot search for `#private`");
            error.hint(format!("make {} readable, or remove it", path.display()))
        })
    }

    fn private_mark(&self, session: &str) -> Option<PathBuf> {
        Some(Checkout::notes_dir(&self.env)?.join("private").join(hash([session])))
    }
}
