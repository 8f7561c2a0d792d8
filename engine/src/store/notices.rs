//! Messages that wait for a hook with `--notify` to show them, each once.
//!
//! A notice is a file that is named by its topic. Its marker in `noticed/` says that it has been
//! made, and whichever hook removes the file shows it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::journal::Journal;
use crate::file;
use crate::hash::hash;

/// A notice that no hook has shown by then is no news any more.
const FRESH: SignedDuration = SignedDuration::from_hours(3 * 24);
/// After this long, a topic may be brought up again.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(30 * 24);

impl Journal {
    /// Makes a notice, unless there has been one on this topic.
    pub fn notice(&self, topic: &[&str], message: impl FnOnce() -> String) {
        let name = hash(topic);
        let mark = || File::create_new(self.noticed_dir().join(&name));
        if fs::create_dir_all(self.noticed_dir()).and_then(|()| mark()).is_ok() {
            let _ = file::replace(&self.notices_dir().join(name), message().as_bytes());
        }
    }

    /// The topic is settled: its notice is not shown any more, and a new one may be made.
    pub fn withdraw_notice(&self, topic: &[&str]) {
        let _ = fs::remove_file(self.notices_dir().join(hash(topic)));
        let _ = fs::remove_file(self.noticed_dir().join(hash(topic)));
    }

    /// The notice on this topic is not shown any more, and no new one is made.
    pub fn silence_notice(&self, topic: &[&str]) {
        self.notice(topic, String::new);
        let _ = fs::remove_file(self.notices_dir().join(hash(topic)));
    }

    /// The messages that have not been shown, oldest first.
    pub fn take_notices(&self) -> Vec<String> {
        let take = |(_, path): (Timestamp, PathBuf)| {
            let message = fs::read_to_string(&path).ok()?;
            fs::remove_file(path).ok().map(|()| message)
        };
        let mut files = files_in(&self.notices_dir());
        files.retain(|(_, path)| {
            path.file_name().is_some_and(|it| !it.to_string_lossy().starts_with('.'))
        });
        files.sort();
        files.into_iter().filter_map(take).collect()
    }

    /// Those that are still true will be made again.
    pub(super) fn withdraw_unseen_notices(&self) {
        for (_, path) in files_in(&self.notices_dir()) {
            let _ = fs::remove_file(&path);
            let _ = fs::remove_file(self.noticed_dir().join(path.file_name().unwrap_or_default()));
        }
    }

    pub fn forget_old_notices(&self, now: Timestamp) {
        for (folder, lifetime) in [(self.notices_dir(), FRESH), (self.noticed_dir(), REMEMBERED)] {
            for (_, path) in
                files_in(&folder).iter().filter(|(at, _)| now.duration_since(*at) > lifetime)
            {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn notices_dir(&self) -> PathBuf {
        self.notes_dir().join("notices")
    }

    fn noticed_dir(&self) -> PathBuf {
        self.0.join("noticed")
    }
}

fn files_in(folder: &Path) -> Vec<(Timestamp, PathBuf)> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter_map(|path| Some((file::modified(&path)?, path))).collect()
}
