//! What happened last and what the plans wait for, kept in one file beside the state.
//!
//! All of it can be found out again, so writing here never makes a hook or a delivery fail.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::notify::Notices;
use super::watch::Schedule;
use crate::git::Repo;
use crate::store::lock::Lock;
use crate::{Error, file};

/// No forge limits requests for longer. A later time comes from a clock that is wrong.
const LONGEST_RATE_LIMIT: SignedDuration = SignedDuration::from_hours(1);
/// The lock is held for one read and one write of a small file.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

pub struct StatusFile(PathBuf);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RepoStatus {
    pub schedule: Schedule,
    pub hook_failure: Option<Note>,
    pub notices: Notices,
    /// By sink, and then by branch: why the last delivery did not post.
    notes: BTreeMap<String, BTreeMap<String, Note>>,
    /// By sink.
    rate_limits: BTreeMap<String, RateLimit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub at: Timestamp,
    pub error: Error,
    pub kind: NoteKind,
}

/// Why a delivery did not post. A later variant matters more to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// There is no place to post to yet.
    Absent,
    /// It takes the user's word.
    Held,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RateLimit {
    noted_at: Timestamp,
    until: Timestamp,
}

impl StatusFile {
    pub fn of(repo: &Repo) -> Self {
        Self(repo.side_dir().join("status.json"))
    }

    pub fn read(&self) -> RepoStatus {
        serde_json::from_slice(&fs::read(&self.0).unwrap_or_default()).unwrap_or_default()
    }

    /// Changes with every write.
    pub fn stamp(&self) -> Option<String> {
        file::stamp(&self.0)
    }

    /// `change` runs under the lock, so it must start neither git nor a plugin.
    pub fn update<T>(&self, change: impl FnOnce(&mut RepoStatus) -> T) -> T {
        let _lock = Lock::wait(&self.0.with_extension("lock"), Some(LOCK_PATIENCE));
        let old = self.read();
        let mut status = old.clone();
        let result = change(&mut status);
        if status != old
            && let Ok(json) = serde_json::to_vec(&status)
        {
            let _ = file::replace(&self.0, &json);
        }
        result
    }
}

impl RepoStatus {
    pub fn note_on(&self, sink: &str, branch: &str) -> Option<&Note> {
        self.notes.get(sink)?.get(branch)
    }

    pub fn notes_of(&mut self, sink: &str) -> &mut BTreeMap<String, Note> {
        self.notes.entry(sink.to_owned()).or_default()
    }

    /// Until when a rate limit holds. One that was noted in the future is void.
    pub fn retry_at(&self, sink: &str, now: Timestamp) -> Option<Timestamp> {
        let limit = self.rate_limits.get(sink)?;
        let until = limit.until.min(limit.noted_at.checked_add(LONGEST_RATE_LIMIT).ok()?);
        (limit.noted_at <= now && now < until).then_some(until)
    }

    pub fn note_rate_limit(&mut self, sink: &str, until: Timestamp, now: Timestamp) {
        self.rate_limits.insert(sink.to_owned(), RateLimit { noted_at: now, until });
    }

    /// Forgets every message, since one may quote a plan.
    pub fn forget_messages(&mut self) {
        self.hook_failure = None;
        self.notes.clear();
        self.notices.withdraw_unseen();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_outlasts_neither_an_hour_nor_a_clock_that_was_fast() {
        let mut status = RepoStatus::default();
        let at = |minutes: i64| Timestamp::from_second(1_800_000_000 + 60 * minutes).unwrap();
        status.note_rate_limit("forge", at(600), at(0));
        assert_eq!(status.retry_at("forge", at(59)), Some(at(60)));
        assert_eq!(status.retry_at("forge", at(61)), None);
        assert_eq!(status.retry_at("forge", at(-1)), None);
    }
}
