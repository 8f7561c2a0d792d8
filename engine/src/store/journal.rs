//! What happened last, kept beside the state for `show` and `doctor`.
//!
//! Writing here is a courtesy. It must never make a hook or a delivery fail.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::hash::hash;
use crate::{Error, file};

pub struct Journal(pub PathBuf);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mishap {
    pub at: Timestamp,
    pub error: Error,
    /// As opposed to, say, a pull request that is not open yet.
    pub is_failure: bool,
}

/// Why a sink's last delivery left each branch's queue where it was.
pub type SinkNotes = BTreeMap<String, Mishap>;

impl Journal {
    pub fn note_hook_ran(&self) {
        let path = self.0.join("last-hook");
        let touch = || File::options().write(true).create(true).truncate(false).open(&path);
        let file = touch().or_else(|_| fs::create_dir_all(&self.0).and_then(|()| touch()));
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub fn last_hook_run(&self) -> Option<Timestamp> {
        fs::metadata(self.0.join("last-hook")).ok()?.modified().ok()?.try_into().ok()
    }

    pub fn note_hook_failure(&self, error: Error) {
        let mishap = Mishap { at: Timestamp::now(), error, is_failure: true };
        save(&self.notes_dir().join("hook.json"), &mishap);
    }

    pub fn last_hook_failure(&self) -> Option<Mishap> {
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

    /// Until when a rate limit holds.
    pub fn retry_at(&self, sink: &str) -> Option<Timestamp> {
        load(&self.limit_path(sink))
    }

    pub fn note_rate_limit(&self, sink: &str, until: Timestamp) {
        save(&self.limit_path(sink), &until);
    }

    fn limit_path(&self, sink: &str) -> PathBuf {
        self.0.join(format!("limit-{}.json", hash([sink])))
    }

    /// Forgets every message, since one may quote a plan.
    pub fn clear(&self) {
        let _ = fs::remove_dir_all(self.notes_dir());
    }

    fn notes_dir(&self) -> PathBuf {
        self.0.join("notes")
    }

    fn sink_path(&self, name: &str) -> PathBuf {
        self.notes_dir().join(format!("sink-{}.json", hash([name])))
    }
}

fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn save(path: &Path, value: &impl Serialize) {
    if let Ok(json) = serde_json::to_vec(value) {
        let _ = file::replace(path, &json);
    }
}
