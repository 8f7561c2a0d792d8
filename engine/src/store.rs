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

/// What was found in a state file's place.
enum Found {
    Good(State, Vec<u8>),
    Missing,
    Damaged,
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
        match self.find()? {
            Found::Good(state, _) => Ok(state),
            Found::Missing | Found::Damaged => self.restore(),
        }
    }

    /// What is wrong with the file, short of a reason to refuse it.
    pub fn fault(&self) -> Result<Option<Error>> {
        let fault = match self.find()? {
            Found::Missing if !self.is_unused() => "is missing",
            Found::Damaged => "is damaged",
            _ => return Ok(None),
        };
        Ok(Some(
            Error::new(format!("{} {fault}; its last good copy stands in", self.path.display()))
                .hint("`plan-to-git sync` writes it anew"),
        ))
    }

    /// Changes the state under the lock. A failure or a kill leaves the old state or the new.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        self.update_noting(None, change).map(|(result, _)| result)
    }

    /// Like [`Self::update`], and notes in the summary that `call` has been dealt with.
    pub fn update_noting<T>(
        &self,
        call: Option<&summary::Call>,
        change: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<(T, Summary)> {
        let _lock = Lock::wait(&self.side_dir.join("state.lock"), Some(LOCK_PATIENCE))?;
        let found = self.find()?;
        let is_damaged = matches!(found, Found::Damaged);
        let (mut state, before) = match found {
            Found::Good(state, bytes) => (state, bytes),
            Found::Missing | Found::Damaged => (self.restore()?, Vec::new()),
        };
        let result = change(&mut state)?;
        if state.items.is_empty() && state.sessions.is_empty() && self.is_unused() {
            return Ok((result, Summary::default()));
        }
        let mut bytes = Revision::of(&before);
        let encoded = serde_json::to_writer_pretty(&mut bytes, &state).map_err(io::Error::from);
        encoded.and_then(|()| writeln!(bytes)).cause("cannot encode the state")?;
        // The summary is written last. Without a current one, the copy may be behind as well.
        let mut summary = match self.summary().filter(|_| bytes.is_same()) {
            Some(summary) => summary,
            None => {
                self.repo.note_main_root()?;
                self.write(&bytes.parts(), is_damaged).map_err(|error| {
                    Error::new(format!("cannot write {}: {error}", self.path.display())).hint(
                        "free some space or mend the folder's permissions; no stored plan is lost",
                    )
                })?;
                Summary::of(&state, self)
            }
        };
        // A call that changed nothing will change nothing when it comes again.
        summary.note(call.filter(|_| bytes.is_same()));
        summary.save(self);
        Ok((result, summary))
    }

    /// Removes what may quote a plan but cannot be scrubbed: a damaged file, and old errors.
    pub fn discard_traces(&self) -> Result<()> {
        journal::Journal(self.side_dir.clone()).clear();
        disk::remove(&self.damaged_path()).cause(self.damaged_path().display())
    }

    fn find(&self) -> Result<Found> {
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

    /// The copy may be a write behind, so what it calls unposted might have gone out.
    fn restore(&self) -> Result<State> {
        let Found::Good(mut state, _) = load(&self.copy_path())? else { return Ok(State::new()) };
        for item in state.items.iter_mut().filter(|item| !item.is_posted(&self.hook_sinks)) {
            item.hold.get_or_insert(Hold::Restored);
        }
        Ok(state)
    }

    /// Both files are whole before either is put in place. Only the state is waited for: the
    /// copy is for `git clean` and stray edits, not for a power cut.
    fn write(&self, parts: &[&[u8]], is_damaged: bool) -> io::Result<()> {
        self.exclude()?;
        if is_damaged {
            Staged::new(&self.damaged_path(), &[&fs::read(&self.path)?])?.commit()?;
        }
        let stage_state = || Staged::new(&self.path, parts)?.sync();
        let (state, copy) = disk::both(stage_state, || Staged::new(&self.copy_path(), parts));
        let (state, copy) = (state?, copy?);
        state.commit()?;
        disk::sync_folder_of(&self.path)?;
        copy.commit()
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

fn load(path: &Path) -> Result<Found> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let refuse = |why: String, hint| Err(Error::new(why).within(path.display()).hint(hint));
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Missing),
        Ok(file) if !file.is_file() => return refuse("not a regular file".into(), "move it away"),
        Ok(file) if file.len() > MAX_MIB << 20 => {
            return refuse(format!("larger than the limit of {MAX_MIB} MiB"), "move it away");
        }
        _ => {}
    }
    let bytes = fs::read(path).cause(path.display())?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let state = str::from_utf8(json).ok().and_then(|json| serde_json::from_str::<State>(json).ok());
    if let Some(state) = state.filter(|state| state.version == VERSION) {
        return Ok(Found::Good(state, bytes));
    }
    match serde_json::from_slice(json) {
        Ok(Versioned { version }) if version > VERSION.into() => refuse(
            format!("written by a newer release (format {version}), so it is left alone"),
            "upgrade plan-to-git",
        ),
        _ => Ok(Found::Damaged),
    }
}
