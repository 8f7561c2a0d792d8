//! Takes over the state file that 0.1 kept at the main work tree's root.
//!
//! The file is set aside and replaced by one that 0.1 refuses, before the new state is put in
//! place. So wherever a kill comes, the two releases never go on from the same state.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::disk::{self, Staged};
use super::{FILE, Store};
use crate::ledger::Ledger;
use crate::ledger::format::{self, Parsed};
use crate::{Result, file};

const TOMBSTONE: &[u8] = b"{\"version\": 2, \"moved to\": \"the git directory\"}\n";

impl Store {
    /// What 0.1 has left for this clone. `copy` is what the copy of the state holds.
    pub(super) fn left_by_0_1(&self, copy: Option<&Parsed>) -> Result<Option<Ledger>> {
        if let Some(Parsed::Current(_) | Parsed::Format2(_)) = copy {
            return Ok(None);
        }
        let Some(ledger) = self.old_path().and_then(|old| read_format_1(&old)) else {
            return Ok(read_format_1(&self.set_aside_path()));
        };
        // A file of that name can also arrive by a merge, a patch or an archive.
        let is_ours = match copy {
            Some(Parsed::Format1(copy)) => format::have_same_origin(copy, &ledger),
            _ => {
                (self.is_excluded() || self.is_old_file_private()) && !self.is_old_file_tracked()?
            }
        };
        Ok(is_ours.then_some(ledger))
    }

    pub(super) fn begin_takeover(&self) -> io::Result<()> {
        let Some(old) = self.old_path() else { return Ok(()) };
        let bytes = fs::read(&old)?;
        if bytes != TOMBSTONE {
            let aside = Staged::new(&self.set_aside_path(), &bytes)?;
            aside.sync()?;
            aside.commit()?;
            disk::sync_folder_of(&self.set_aside_path())?;
        }
        Staged::new(&old, TOMBSTONE)?.commit()
    }

    /// By now the copy is in the new format, which keeps 0.1 out.
    pub(super) fn finish_takeover(&self) -> io::Result<()> {
        if !self.set_aside_path().exists() {
            return Ok(());
        }
        if let Some(old) =
            self.old_path().filter(|old| fs::read(old).is_ok_and(|it| it == TOMBSTONE))
        {
            file::remove(&old)?;
        }
        file::remove(&self.set_aside_path())
    }

    /// `None` unless a regular file is there.
    fn old_path(&self) -> Option<PathBuf> {
        let path = self.repo.main_root()?.join(FILE);
        fs::symlink_metadata(&path).ok()?.is_file().then_some(path)
    }

    fn is_old_file_tracked(&self) -> Result<bool> {
        let ask_git = || self.repo.work_tree(None).map_or(Ok(false), |main| main.tracks(FILE));
        self.is_old_file_tracked.get_or_init(ask_git).clone()
    }

    /// Asks git now what a takeover needs to know, so that git does not run under the lock.
    pub(super) fn look_for_state_of_0_1(&self) {
        if !self.copy_path().exists() && self.old_path().is_some() {
            let _ = self.is_old_file_tracked();
        }
    }

    /// Whether 0.1 has told git to ignore its file.
    fn is_excluded(&self) -> bool {
        let excluded = fs::read(self.repo.common_dir.join("info/exclude")).unwrap_or_default();
        String::from_utf8_lossy(&excluded).lines().any(|line| line == format!("/{FILE}*"))
    }

    /// 0.1 made its file private. Git does that only under a umask that hides its own files too.
    fn is_old_file_private(&self) -> bool {
        let is_git_private = is_private(&self.repo.common_dir.join("HEAD"));
        self.old_path().is_some_and(|old| is_private(&old)) && !is_git_private
    }

    fn set_aside_path(&self) -> PathBuf {
        self.side_dir.join("format-1.json")
    }
}

fn read_format_1(path: &Path) -> Option<Ledger> {
    match format::parse(&disk::load(path).ok()??, Timestamp::now()) {
        Parsed::Format1(ledger) => Some(ledger),
        _ => None,
    }
}

#[cfg(unix)]
fn is_private(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o077 == 0)
}

#[cfg(not(unix))]
fn is_private(_path: &Path) -> bool {
    false
}
