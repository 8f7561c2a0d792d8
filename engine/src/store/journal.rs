//! What happened last, kept beside the state for `show`, `doctor` and the watcher.
//!
//! Writing here is a courtesy. It must never make a hook or a delivery fail.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::hash::hash;
use crate::{Error, file};

/// No forge limits requests for longer. A later time comes from a clock that is wrong.
const LONGEST_RATE_LIMIT: SignedDuration = SignedDuration::from_hours(1);

pub struct Journal(pub PathBuf);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastError {
    pub at: Timestamp,
    pub error: Error,
    pub kind: Setback,
}

/// Why a delivery did not post.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    /// There is no place to post to yet.
    Absent,
    /// It takes the user's word.
    Held,
    Failed,
}

/// Why a sink's last delivery left each branch's queue where it was.
pub type SinkNotes = BTreeMap<String, LastError>;

#[derive(Serialize, Deserialize)]
struct RateLimit {
    noted_at: Timestamp,
    until: Timestamp,
}

impl Journal {
    /// Returns the time by the file system's clock, which lags the system's by some milliseconds.
    /// Only that time can be compared with the times of the files that an agent edits.
    pub fn note_hook_ran(&self) -> Timestamp {
        let path = self.0.join("last-hook");
        let touch = || {
            File::options().write(true).create(true).truncate(false).open(&path)?.write_all(b"\n")
        };
        let touched = touch().or_else(|_| fs::create_dir_all(&self.0).and_then(|()| touch()));
        touched.ok().and_then(|()| file::modified(&path)).unwrap_or_else(Timestamp::now)
    }

    pub fn last_hook_run(&self) -> Option<Timestamp> {
        file::modified(&self.0.join("last-hook"))
    }

    pub fn note_hook_failure(&self, error: Error) {
        let failure = LastError { at: Timestamp::now(), error, kind: Setback::Failed };
        save(&self.notes_dir().join("hook.json"), &failure);
    }

    pub fn last_hook_failure(&self) -> Option<LastError> {
        load(&self.notes_dir().join("hook.json"))
    }

    pub fn sink(&self, name: &str) -> SinkNotes {
        load(&self.sink_path(name)).unwrap_or_default()
    }

    /// The caller holds the sink's lock.
    pub fn edit_sink(&self, name: &str, edit: impl FnOnce(&mut SinkNotes)) {
        let mut notes = self.sink(name);
        edit(&mut notes);
        save(&self.sink_path(name), &notes);
    }

    /// Until when a rate limit holds. One that was noted in the future is void.
    pub fn retry_at(&self, sink: &str, now: Timestamp) -> Option<Timestamp> {
        let limit: RateLimit = load(&self.limit_path(sink))?;
        let until = limit.until.min(limit.noted_at.checked_add(LONGEST_RATE_LIMIT).ok()?);
        (limit.noted_at <= now && now < until).then_some(until)
    }

    pub fn note_rate_limit(&self, sink: &str, until: Timestamp, now: Timestamp) {
        save(&self.limit_path(sink), &RateLimit { noted_at: now, until });
    }

    /// Forgets every message, since one may quote a plan.
    pub fn clear(&self) {
        self.withdraw_unseen_notices();
        let _ = fs::remove_dir_all(self.notes_dir());
    }

    pub(super) fn notes_dir(&self) -> PathBuf {
        self.0.join("notes")
    }

    fn limit_path(&self, sink: &str) -> PathBuf {
        self.0.join(format!("limit-{}.json", hash([sink])))
    }

    fn sink_path(&self, name: &str) -> PathBuf {
        self.notes_dir().join(format!("sink-{}.json", hash([name])))
    }
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn save(path: &Path, value: &impl Serialize) {
    if let Ok(json) = serde_json::to_vec(value) {
        let _ = file::replace(path, &json);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_outlasts_neither_an_hour_nor_a_clock_that_was_fast() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal(folder.path().to_owned());
        let at = |minutes: i64| Timestamp::from_second(1_800_000_000 + 60 * minutes).unwrap();
        journal.note_rate_limit("forge", at(600), at(0));
        assert_eq!(journal.retry_at("forge", at(59)), Some(at(60)));
        assert_eq!(journal.retry_at("forge", at(61)), None);
        assert_eq!(journal.retry_at("forge", at(-1)), None);
    }
}
