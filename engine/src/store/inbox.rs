//! Steps that wait to be written into the state file, one file for each hook call.
//!
//! A hook leaves them here at a cost that does not grow with the state. Every reader of the state
//! applies them, and the next writer takes them in.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::disk::{self, Staged};
use super::lock::Lock;
use crate::hash::hash;
use crate::ledger::{SessionSteps, format};
use crate::{Cause, Result, file};

/// A half-written entry of this age was left by a kill.
const WRITE_PATIENCE: SignedDuration = SignedDuration::from_secs(60);

/// An entry, with the name of its file.
type NamedSteps = (String, SessionSteps);

/// Whether a write waits for the disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Synced,
    Cached,
}

impl Store {
    pub(super) fn put_in_inbox(&self, steps: &SessionSteps, durability: Durability) -> Result<()> {
        let name = format!(
            "{:020}-{}-{}.json",
            Timestamp::now().as_nanosecond(),
            std::process::id(),
            hash([&steps.session])
        );
        let path = self.inbox_dir().join(name);
        let write = || -> io::Result<()> {
            fs::create_dir_all(self.inbox_dir())?;
            let staged = Staged::new(&path, &format::encode_entry(steps)?)?;
            if durability == Durability::Cached {
                return staged.commit();
            }
            staged.sync()?;
            staged.commit()?;
            disk::sync_folder_of(&path)
        };
        write().cause(format_args!("cannot write {}", path.display()))
    }

    /// Whether a session has steps here, of which the cache knows nothing.
    pub fn has_inbox_entry(&self, session: &str) -> bool {
        let ending = format!("{}.json", hash([session]));
        self.inbox_files().iter().any(|file| file.to_string_lossy().ends_with(&ending))
    }

    /// The files to remove once they are taken in, and their steps, oldest first.
    pub(super) fn read_inbox(&self) -> Result<(Vec<PathBuf>, Vec<NamedSteps>)> {
        let is_stale = |at| Timestamp::now().duration_since(at) > WRITE_PATIENCE;
        let mut files = self.inbox_files();
        files.retain(|path| is_whole(path) || file::modified(path).is_some_and(is_stale));
        files.sort();
        let mut entries = Vec::new();
        for path in files.iter().filter(|path| is_whole(path)) {
            let bytes = match fs::read(path) {
                // A writer has just taken it in.
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.cause(path.display())?,
            };
            // Skip a damaged entry. A power cut can damage only an unsynced one, which holds no
            // text.
            if let (Some(name), Some(steps)) = (path.file_name(), format::parse_inbox(&bytes)) {
                entries.push((name.to_string_lossy().into_owned(), steps));
            }
        }
        Ok((files, entries))
    }

    /// Removes what killed hooks have left half written. A hook that is still writing has a lock on
    /// its file.
    pub(super) fn discard_unfinished_entries(&self) -> io::Result<()> {
        let is_left = |path: &&PathBuf| !is_whole(path) && !Lock::is_held(path);
        self.inbox_files().iter().filter(is_left).try_for_each(|path| file::remove(path))
    }

    fn inbox_files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.inbox_dir()).into_iter().flatten().flatten().map(|it| it.path()).collect()
    }

    fn inbox_dir(&self) -> PathBuf {
        self.side_dir.join("inbox")
    }
}

fn is_whole(entry: &Path) -> bool {
    entry.extension().is_some_and(|it| it == "json")
}
