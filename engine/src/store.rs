//! Keeps the ledger in `.agent-plan.json`, in the git directory that all work trees share.
//!
//! Writes are locked and atomic, and a copy stands in for a damaged file.

pub mod activity;
mod archive;
pub mod cache;
mod disk;
mod inbox;
mod leftovers;
mod load;
pub mod lock;
mod owner;
mod takeover;
mod traces;
pub mod uncommitted;

use std::fs;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use jiff::Timestamp;

use self::disk::Staged;
use self::inbox::Durability;
use self::load::{Loaded, LoadedFrom};
use self::lock::Lock;
use crate::git::Repo;
use crate::ledger::{Ledger, Plan, SessionSteps, format, short_id};
use crate::{Cause, Error, Result, file};

const FILE: &str = ".agent-plan.json";
/// A hook does not rewrite a larger file. It leaves its steps in the inbox.
const LARGE_BYTES: u64 = 128 << 10;
/// The lock is only ever held for a read and a write, so this means that its holder is stuck.
const LOCK_PATIENCE: Duration = Duration::from_secs(25);
/// A hook waits no longer for the lock. It leaves its steps in the inbox.
const HOOK_PATIENCE: Duration = Duration::from_millis(250);

pub struct Store {
    pub path: PathBuf,
    side_dir: PathBuf,
    repo: Repo,
    /// Takes all changes in place of the disk, for commands that only look.
    scratch: Option<Mutex<Scratch>>,
    /// Whether git tracks a file of the state's name at the work tree's root.
    is_old_file_tracked: OnceLock<Result<bool>>,
}

struct Scratch {
    ledger: Ledger,
    archived: Vec<Plan>,
}

/// What a change does about the archive.
#[derive(Clone, Copy)]
enum Archiving {
    Never,
    /// Finished plans move there afterwards.
    Afterwards(Timestamp),
    /// The change sees the archived plans too.
    Whole(Timestamp),
}

impl Store {
    pub fn new(repo: &Repo) -> Self {
        let path = repo.common_dir.join(FILE);
        Self {
            path,
            side_dir: repo.side_dir(),
            repo: repo.clone(),
            scratch: None,
            is_old_file_tracked: OnceLock::new(),
        }
    }

    /// The same store, except that nothing is written.
    pub fn in_memory(self) -> Result<Self> {
        let scratch = Scratch { ledger: self.read()?, archived: Vec::new() };
        Ok(Self { scratch: Some(Mutex::new(scratch)), ..self })
    }

    pub fn is_in_memory(&self) -> bool {
        self.scratch.is_some()
    }

    /// Whether nothing has ever been stored.
    pub fn is_unused(&self) -> bool {
        !self.path.exists() && !self.copy_path().exists()
    }

    /// The live plans as they stand. Changes nothing on disk.
    pub fn read(&self) -> Result<Ledger> {
        match self.scratch() {
            Some(scratch) => Ok(scratch.ledger.clone()),
            None => Ok(self.load()?.ledger),
        }
    }

    /// Like [`Self::read`], with the archived plans.
    pub fn read_whole(&self) -> Result<Ledger> {
        let mut ledger = self.read()?;
        let mut archived = archive::parse(&self.archive_bytes()?);
        archived.extend(self.scratch().into_iter().flat_map(|scratch| scratch.archived.clone()));
        ledger.unarchive(archived);
        Ok(ledger)
    }

    /// Changes the live plans under the lock. A failure or a kill leaves the old state or the new.
    pub fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> Result<T>) -> Result<T> {
        Ok(self.change(Archiving::Never, change)?.0)
    }

    /// Like [`Self::update`], for a command that may mean an archived plan.
    pub fn update_whole<T>(&self, change: impl FnOnce(&mut Ledger) -> Result<T>) -> Result<T> {
        Ok(self.change(Archiving::Whole(Timestamp::now()), change)?.0)
    }

    /// Like [`Self::update_whole`], but leaves the archive alone if the ids that the user has typed
    /// are all live. Not for removing text, of which the archive may hold a copy.
    pub fn update_named<T>(
        &self,
        prefixes: &[String],
        change: impl FnOnce(&mut Ledger) -> Result<T>,
    ) -> Result<T> {
        let live = self.read()?;
        // Less than a whole short id may also start that of an archived item.
        let is_live = |prefix: &String| {
            live.find(prefix).is_ok_and(|(_, item)| prefix.len() >= short_id(item.id()).len())
        };
        if prefixes.iter().all(is_live) { self.update(change) } else { self.update_whole(change) }
    }

    /// Makes a change, moves finished plans to the archive, and returns the live ones.
    pub fn update_and_archive(
        &self,
        now: Timestamp,
        change: impl FnOnce(&mut Ledger),
    ) -> Result<Ledger> {
        let change = |ledger: &mut Ledger| {
            change(ledger);
            Ok(())
        };
        Ok(self.change(Archiving::Afterwards(now), change)?.1)
    }

    /// Stores a hook's steps for good. Returns the new ledger, unless they went to the inbox.
    pub fn record(&self, steps: &SessionSteps) -> Result<Option<Ledger>> {
        let is_large = fs::metadata(&self.path).is_ok_and(|file| file.len() > LARGE_BYTES);
        // A current cache shows that the file is sound, and of this release.
        if is_large && self.cache().is_some() {
            return self.put_in_inbox(steps, Durability::Synced).map(|()| None);
        }
        let record = |ledger: &mut Ledger| {
            ledger.record(steps);
            Ok(())
        };
        self.look_for_state_of_0_1();
        // An earlier release that has the lock would remove our inbox entry as damaged.
        let patience = if self.has_leftovers() { LOCK_PATIENCE } else { HOOK_PATIENCE };
        let lock = Lock::wait(&self.lock_path(), Some(patience));
        match lock.and_then(|lock| self.change_on_disk(lock, Archiving::Never, record)) {
            Ok(((), ledger)) => Ok(Some(ledger)),
            // The disk may have room for the steps alone, and the inbox needs no lock.
            Err(error) if self.read().is_ok() => match self.put_in_inbox(steps, Durability::Synced)
            {
                Ok(()) => Ok(None),
                Err(_) => Err(error.hint(
                    "what this turn brought is not stored; free some space or mend the folder's \
                     permissions, then have the agent repeat its plan, or import it",
                )),
            },
            Err(error) => Err(error),
        }
    }

    /// Stores the mere start or end of a turn, at the least cost.
    pub fn note_turn(&self, steps: &SessionSteps) -> Result<()> {
        self.put_in_inbox(steps, Durability::Cached)
    }

    /// Keeps every writer out.
    pub fn lock(&self) -> Result<Lock> {
        Lock::wait(&self.lock_path(), Some(LOCK_PATIENCE))
    }

    fn change<T>(
        &self,
        archiving: Archiving,
        change: impl FnOnce(&mut Ledger) -> Result<T>,
    ) -> Result<(T, Ledger)> {
        if self.is_in_memory() {
            return self.change_in_memory(archiving, change);
        }
        self.look_for_state_of_0_1();
        self.change_on_disk(self.lock()?, archiving, change)
    }

    fn change_on_disk<T>(
        &self,
        _lock: Lock,
        archiving: Archiving,
        change: impl FnOnce(&mut Ledger) -> Result<T>,
    ) -> Result<(T, Ledger)> {
        let mut loaded = self.load()?;
        let mut old_archive = None;
        if let Archiving::Whole(_) = archiving {
            let bytes = old_archive.insert(self.archive_bytes()?);
            loaded.ledger.unarchive(archive::parse(bytes));
        }
        let result = change(&mut loaded.ledger)?;
        let finished = match archiving {
            Archiving::Never => Vec::new(),
            Archiving::Afterwards(now) | Archiving::Whole(now) => loaded.ledger.take_finished(now),
        };
        if !(loaded.ledger.is_blank() && finished.is_empty() && self.is_unused()) {
            self.write(&loaded, &finished, old_archive.as_deref()).map_err(|error| {
                Error::new(format!("cannot write {}: {error}", self.path.display()))
                    .hint("free some space or mend the folder's permissions, and try again")
            })?;
        }
        for entry in &loaded.inbox {
            file::remove(entry).cause("cannot empty the inbox")?;
        }
        Ok((result, loaded.ledger))
    }

    fn change_in_memory<T>(
        &self,
        archiving: Archiving,
        change: impl FnOnce(&mut Ledger) -> Result<T>,
    ) -> Result<(T, Ledger)> {
        let mut ledger =
            if let Archiving::Whole(_) = archiving { self.read_whole()? } else { self.read()? };
        let result = change(&mut ledger)?;
        if let Some(mut scratch) = self.scratch() {
            if let Archiving::Afterwards(now) | Archiving::Whole(now) = archiving {
                scratch.archived.extend(ledger.take_finished(now));
            }
            scratch.ledger = ledger.clone();
        }
        Ok((result, ledger))
    }

    /// A plan is added to the archive or the state before it leaves the other, so a kill cannot
    /// lose it. A kill can leave it in both, and readers then take one copy.
    fn write(
        &self,
        loaded: &Loaded,
        finished: &[Plan],
        old_archive: Option<&[u8]>,
    ) -> io::Result<()> {
        let archive = archive::encode(finished)?;
        self.add_to_archive(&archive, old_archive.unwrap_or_default())?;
        let bytes = format::encode(&loaded.ledger)?;
        // The cache is written last. Without a current one, the copy may be behind as well.
        if bytes != loaded.bytes || self.cache().is_none() {
            self.write_state(&bytes, loaded)?;
            self.finish_takeover()?;
            self.remove_leftovers();
            self.save_cache(&loaded.ledger);
        }
        match old_archive {
            Some(old) if old != archive => self.replace_archive(&archive),
            _ => Ok(()),
        }
    }

    /// Only the state is written with care: the copy is for stray edits, not for a power cut.
    fn write_state(&self, bytes: &[u8], loaded: &Loaded) -> io::Result<()> {
        self.repo.note_main_root().map_err(io::Error::other)?;
        if loaded.source == LoadedFrom::Copy && !loaded.bytes.is_empty() {
            Staged::new(&self.damaged_path(), &loaded.bytes)?.commit()?;
        }
        let state = Staged::new(&self.path, bytes)?;
        state.sync()?;
        if loaded.source == LoadedFrom::WorkTree {
            self.begin_takeover()?;
        }
        state.commit()?;
        disk::sync_folder_of(&self.path)?;
        disk::overwrite_or_remove(&self.copy_path(), bytes)
    }

    fn scratch(&self) -> Option<MutexGuard<'_, Scratch>> {
        Some(self.scratch.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn lock_path(&self) -> PathBuf {
        self.side_dir.join("state.lock")
    }

    fn copy_path(&self) -> PathBuf {
        self.side_dir.join("last-good.json")
    }

    fn damaged_path(&self) -> PathBuf {
        self.side_dir.join("damaged.json")
    }
}
