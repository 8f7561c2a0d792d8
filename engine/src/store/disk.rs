//! Writes the state's bytes so that a failure at any point leaves whole files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempPath;

/// New content, kept as the start that it shares with the old and the rest. Items are mostly
/// appended, so this spares a second buffer of the file's size, and tells if anything changed.
pub struct Revision<'a> {
    old: &'a [u8],
    shared: usize,
    rest: Vec<u8>,
}

impl<'a> Revision<'a> {
    pub fn of(old: &'a [u8], content: &impl Serialize) -> io::Result<Self> {
        let mut revision = Self { old, shared: 0, rest: Vec::new() };
        serde_json::to_writer_pretty(&mut revision, content)?;
        writeln!(revision).map(|()| revision)
    }

    pub fn is_same(&self) -> bool {
        self.shared == self.old.len() && self.rest.is_empty()
    }

    pub fn shared(&self) -> &[u8] {
        &self.old[..self.shared]
    }
}

impl Write for Revision<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.rest.is_empty() && self.old[self.shared..].starts_with(bytes) {
            self.shared += bytes.len();
        } else {
            self.rest.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file written beside the one that it is to replace. Dropped, it is removed.
pub struct Staged {
    file: File,
    temporary: TempPath,
    path: PathBuf,
}

impl Staged {
    /// The name is fixed, so that the next write sweeps up what a kill left behind.
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let temporary = path.with_added_extension("new");
        remove(&temporary)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&temporary)?;
        let temporary = TempPath::try_from_path(temporary)?;
        file.write_all(bytes)?;
        Ok(Self { file, temporary, path: path.to_owned() })
    }

    /// Makes the new content of a file that starts as the old did.
    pub fn revise(&mut self, revision: &Revision) -> io::Result<()> {
        let shared = revision.shared as u64;
        self.file.set_len(shared)?;
        self.file.seek(SeekFrom::Start(shared))?;
        self.file.write_all(&revision.rest)
    }

    /// Waits until the content is on the disk.
    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    pub fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.path)?)
    }
}

/// Waits until a rename in this file's folder is on the disk.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Does two things side by side.
pub fn both<A, B: Send>(a: impl FnOnce() -> A, b: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let b = scope.spawn(b);
        (a(), b.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
