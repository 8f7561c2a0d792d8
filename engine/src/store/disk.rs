//! Writes the state's bytes so that a failure at any point leaves whole files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// New content, kept as the start that it shares with the old and the rest. Items are mostly
/// appended, so this spares a second buffer of the file's size, and tells if anything changed.
pub struct Revision<'a> {
    old: &'a [u8],
    shared: usize,
    rest: Vec<u8>,
}

impl<'a> Revision<'a> {
    pub fn of(old: &'a [u8]) -> Self {
        Self { old, shared: 0, rest: Vec::new() }
    }

    pub fn is_same(&self) -> bool {
        self.shared == self.old.len() && self.rest.is_empty()
    }

    pub fn parts(&self) -> [&[u8]; 2] {
        [&self.old[..self.shared], &self.rest]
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
    pub fn new(path: &Path, parts: &[&[u8]]) -> io::Result<Self> {
        let temporary = path.with_added_extension("new");
        remove(&temporary)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&temporary)?;
        let temporary = TempPath::try_from_path(temporary)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        Ok(Self { file, temporary, path: path.to_owned() })
    }

    /// Waits until the content is on the disk.
    pub fn sync(self) -> io::Result<Self> {
        self.file.sync_data().map(|()| self)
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
