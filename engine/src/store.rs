//! Reads and writes `.agent-plan.json`: locked, atomic, and with a copy in the git directory.

mod disk;
pub mod journal;
pub mod lock;
pub mod summary;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::git::Repo;
use crate::state::{Hold, State, VERSION};
use crate::{Cause, Error, Result};
use disk::{Revision, Staged};
use lock::Lock;
use summary::Summary;

const FILE: &str = ".agent-plan.json";
const MAX_MIB: u64 = 1024;
/// From this many bytes on, the disk takes longer over the size of a write than over the wait.
const LARGE: usize = 512 << 10;
/// The lock is only ever held for a read and a write, so this means that its holder is stuck.
const LOCK_PATIENCE: Duration = Duration::from_secs(25);

pub struct Store {
    pub path: PathBuf,
    pub side_dir: PathBuf,
    repo: Repo,
    /// The work tree that holds the file. A bare repository has none.
    main: Option<Repo>,
    /// The sinks that hooks deliver to, for the [`Summary`].
    hook_sinks: Vec<String>,
}

/// Why the state is being changed.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    Command,
    /// A hook brings new text.
    News,
    /// A hook brings none, and may well change nothing.
    Quiet(&'a summary::Call),
}

impl Store {
    pub fn new(repo: &Repo, hook_sinks: Vec<String>) -> Self {
        let main = repo.work_tree(None);
        let path = main.as_ref().map_or(&repo.common_dir, |main| &main.root).join(FILE);
        Self { path, side_dir: repo.side_dir(), repo: repo.clone(), main, hook_sinks }
    }

    fn copy_path(&self) -> PathBuf {
        self.side_dir.join("last-good.json")
    }

    fn damaged_path(&self) -> PathBuf {
        self.side_dir.join("damaged.json")
    }

    /// Whether nothing has ever been stored.
    pub fn is_unused(&self) -> bool {
        fs::symlink_metadata(&self.path).is_err() && !self.copy_path().exists()
    }

    /// The state as it stands. Changes nothing on disk.
    pub fn read(&self) -> Result<State> {
        self.state_in(self.bytes()?.as_deref())?.map_or_else(|| self.restore(), Ok)
    }

    /// What is wrong with the file, short of a reason to refuse it.
    pub fn fault(&self) -> Result<Option<Error>> {
        let fault = match self.bytes()? {
            None if !self.is_unused() => "is missing",
            Some(bytes) if parse(&bytes, &self.path)?.is_none() => "is damaged",
            _ => return Ok(None),
        };
        Ok(Some(
            Error::new(format!("{} {fault}; its last good copy stands in", self.path.display()))
                .hint("`plan-to-git sync` writes it anew"),
        ))
    }

    /// Changes the state under the lock. A failure or a kill leaves the old state or the new.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        self.update_for(Occasion::Command, change).map(|(result, ..)| result)
    }

    /// Makes a command's change, or for a dry run makes it in memory alone.
    pub fn apply<T>(
        &self,
        dry_run: bool,
        change: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<(T, State)> {
        if dry_run {
            let mut state = self.read()?;
            return Ok((change(&mut state)?, state));
        }
        self.update_for(Occasion::Command, change).map(|(result, state, _)| (result, state))
    }

    /// Like [`Self::update`], and hands back the new state, for use outside the lock.
    pub fn update_for<T>(
        &self,
        occasion: Occasion,
        change: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<(T, State, Summary)> {
        let _lock = Lock::wait(&self.side_dir.join("state.lock"), Some(LOCK_PATIENCE))?;
        let on_disk = self.bytes()?;
        let old = on_disk.as_deref().unwrap_or_default();
        let revise = || {
            let sound = self.state_in(on_disk.as_deref())?;
            let is_damaged = on_disk.is_some() && sound.is_none();
            let mut state = sound.map_or_else(|| self.restore(), Ok)?;
            let result = change(&mut state)?;
            Ok::<_, Error>((
                Revision::of(old, &state).cause("cannot encode the state")?,
                state,
                result,
                is_damaged,
            ))
        };
        // News is appended, so the disk can take the old bytes while they are being parsed.
        let is_worth_it = matches!(occasion, Occasion::News) && old.len() > LARGE;
        let head_start = || self.stage(old, true).ok();
        let (revised, staged) =
            if is_worth_it { disk::both(revise, head_start) } else { (revise(), None) };
        let (bytes, state, result, is_damaged) = revised?;
        if state.items.is_empty() && state.sessions.is_empty() && self.is_unused() {
            return Ok((result, state, Summary::default()));
        }
        // The summary is written last. Without a current one, the copy may be behind as well.
        let mut summary = match self.summary().filter(|_| bytes.is_same()) {
            Some(summary) => summary,
            None => {
                self.repo.note_main_root()?;
                self.write(&bytes, staged, is_damaged.then_some(old)).map_err(|error| {
                    let hint =
                        "free some space or mend the folder's permissions; no stored plan is lost";
                    Error::new(format!("cannot write {}: {error}", self.path.display())).hint(hint)
                })?;
                Summary::of(&state, self)
            }
        };
        // A call that changed nothing will change nothing when it comes again.
        if let Occasion::Quiet(call) = occasion
            && bytes.is_same()
        {
            summary.note(call);
        }
        summary.save(self);
        Ok((result, state, summary))
    }

    /// Removes what may quote a plan but cannot be scrubbed: a damaged file, and old errors.
    pub fn discard_traces(&self) -> Result<()> {
        journal::Journal(self.side_dir.clone()).clear();
        disk::remove(&self.damaged_path()).cause(self.damaged_path().display())
    }

    /// `None` if there is no file.
    fn bytes(&self) -> Result<Option<Vec<u8>>> {
        let refuse = |why: &str, hint: &str| {
            Err(Error::new(format!("{} {why}, so it is left alone", self.path.display()))
                .hint(hint))
        };
        if self.path.is_symlink() {
            return refuse("is a symbolic link", "remove the link");
        }
        if self.main.as_ref().map_or(Ok(false), |main| main.tracks(FILE))? {
            let hint =
                "run `git rm .agent-plan.json`; your own items are safe in the git directory";
            return refuse("is tracked by git", hint);
        }
        load(&self.path)
    }

    /// `None` if the file is missing or damaged.
    fn state_in(&self, bytes: Option<&[u8]>) -> Result<Option<State>> {
        bytes.map_or(Ok(None), |bytes| parse(bytes, &self.path))
    }

    /// The copy may be a write behind, so what it calls unposted might have gone out.
    fn restore(&self) -> Result<State> {
        let mut state =
            self.state_in(load(&self.copy_path())?.as_deref())?.unwrap_or_else(State::new);
        for item in state.items.iter_mut().filter(|item| !item.is_posted(&self.hook_sinks)) {
            item.hold.get_or_insert(Hold::Restored);
        }
        Ok(state)
    }

    /// Both files are whole before either is put in place. Only the state is waited for: the
    /// copy is for `git clean` and stray edits, not for a power cut.
    fn write(
        &self,
        bytes: &Revision,
        staged: Option<[Staged; 2]>,
        damaged: Option<&[u8]>,
    ) -> io::Result<()> {
        if let Some(damaged) = damaged {
            Staged::new(&self.damaged_path(), damaged)?.commit()?;
        }
        let [mut state, mut copy] = staged.map_or_else(|| self.stage(bytes.shared(), false), Ok)?;
        state.revise(bytes)?;
        copy.revise(bytes)?;
        state.sync()?;
        state.commit()?;
        let (synced, copied) = disk::both(|| disk::sync_folder_of(&self.path), || copy.commit());
        synced.and(copied)
    }

    /// The state file and its copy, in that order.
    fn stage(&self, bytes: &[u8], sync: bool) -> io::Result<[Staged; 2]> {
        self.exclude()?;
        let stage = |path: &Path| {
            let staged = Staged::new(path, bytes)?;
            if sync { staged.sync().map(|()| staged) } else { Ok(staged) }
        };
        let (state, copy) = disk::both(|| stage(&self.path), || stage(&self.copy_path()));
        Ok([state?, copy?])
    }

    /// Keeps the file, and one that a kill left half-written, out of `git status`.
    fn exclude(&self) -> io::Result<()> {
        let path = self.repo.common_dir.join("info/exclude");
        let old = fs::read(&path).unwrap_or_default();
        let pattern = format!("/{FILE}*");
        if String::from_utf8_lossy(&old).lines().any(|line| line == pattern) {
            return Ok(());
        }
        fs::create_dir_all(self.repo.common_dir.join("info"))?;
        let gap = if old.last().is_some_and(|&byte| byte != b'\n') { "\n" } else { "" };
        let mut file = File::options().append(true).create(true).open(path)?;
        file.write_all(format!("{gap}{pattern}\n").as_bytes())
    }
}

fn load(path: &Path) -> Result<Option<Vec<u8>>> {
    let refuse = |why: &str| Err(Error::new(why).within(path.display()).hint("move it away"));
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(file) if !file.is_file() => refuse("not a regular file"),
        Ok(file) if file.len() > MAX_MIB << 20 => {
            refuse(&format!("larger than the limit of {MAX_MIB} MiB"))
        }
        _ => fs::read(path).map(Some).cause(path.display()),
    }
}

/// `None` if the bytes are damaged.
fn parse(bytes: &[u8], path: &Path) -> Result<Option<State>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let Ok(json) = str::from_utf8(bytes).map(|it| it.trim_start_matches('\u{feff}')) else {
        return Ok(None);
    };
    if let Some(state) = serde_json::from_str::<State>(json).ok().filter(|it| it.version == VERSION)
    {
        return Ok(Some(state));
    }
    match serde_json::from_str(json) {
        Ok(Versioned { version }) if version > VERSION.into() => {
            let why = format!("written by a newer release (format {version}), so it is left alone");
            Err(Error::new(why).within(path.display()).hint("upgrade plan-to-git"))
        }
        _ => Ok(None),
    }
}
