//! A few lines about the state, which let most hook calls return without reading it.
//!
//! It is a cache: it names the file that it describes, and is ignored for any other.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Store;
use crate::hash::hash;
use crate::state::{Kind, State};
use crate::{Status, file};

const MAX_QUIET: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    stamp: String,
    /// The branches on which something is due.
    waiting: BTreeSet<String>,
    /// Something is unposted, which a rename or a new branch may bring to any branch.
    unposted: bool,
    /// The sessions in which a call without new text can still change something.
    attentive: BTreeSet<String>,
    /// Calls that have been tried on this very state, to no effect.
    quiet: Vec<String>,
}

/// A hook call that brings no new text, by all else that decides its effect.
pub struct Call {
    pub head: String,
    pub session: String,
    /// The kinds of its events.
    pub shape: String,
}

impl Store {
    pub fn summary(&self) -> Option<Summary> {
        let summary: Summary = serde_json::from_slice(&fs::read(self.summary_path()).ok()?).ok()?;
        (Some(&summary.stamp) == self.stamp().as_ref()).then_some(summary)
    }

    fn summary_path(&self) -> PathBuf {
        self.side_dir.join("summary.json")
    }

    fn stamp(&self) -> Option<String> {
        let file = fs::symlink_metadata(&self.path).ok()?;
        let times = (file.modified().ok()?, file.created().ok());
        Some(format!("{} {times:?} {:?}", file.len(), self.hook_sinks))
    }
}

impl Summary {
    pub(super) fn of(state: &State, store: &Store) -> Self {
        let mut summary = Self { stamp: store.stamp().unwrap_or_default(), ..Self::default() };
        let defaults = store.repo.default_branches();
        summary.attentive.extend(state.sessions.keys().cloned());
        for thread in state.threads() {
            let Some(lead) = thread.lead() else { continue };
            let place = &lead.place;
            let is_due = store.hook_sinks.iter().any(|sink| thread.concerns(sink));
            summary.waiting.extend(place.branch.clone().filter(|_| is_due));
            let is_open = is_due || (lead.sent.is_empty() && lead.status != Status::Rejected);
            let on_default = place.branch.as_ref().is_none_or(|name| defaults.contains(name));
            let may_follow = lead.kind == Kind::Plan && is_open && on_default && !place.fixed;
            if may_follow || lead.tentative {
                summary.attentive.insert(lead.session.clone());
            }
            summary.unposted |= is_open && !lead.dropped;
        }
        summary
    }

    pub fn is_waiting(&self, branch: &str) -> bool {
        self.waiting.contains(branch)
    }

    /// Whether the call is known to leave the state as it is.
    pub fn is_quiet(&self, call: &Call) -> bool {
        self.key(call).is_none_or(|key| self.quiet.contains(&key))
    }

    fn key(&self, call: &Call) -> Option<String> {
        match self.attentive.contains(&call.session) {
            true => Some(hash([&call.head, &call.session, &call.shape])),
            false => self.unposted.then(|| hash([&call.head])),
        }
    }

    pub(super) fn note(&mut self, call: &Call) {
        self.quiet.extend(self.key(call));
        self.quiet.drain(..self.quiet.len().saturating_sub(MAX_QUIET));
    }

    pub(super) fn save(&self, store: &Store) {
        // Without it, hooks are slower but no less right.
        if let Ok(json) = serde_json::to_vec(self) {
            let _ = file::replace(&store.summary_path(), &json);
        }
    }
}
