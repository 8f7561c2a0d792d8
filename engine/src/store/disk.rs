//! Reads and writes the state's bytes so that a failure at any point leaves whole files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Cause, Error, Result, file};

const MAX_MIB: u64 = 1024;

/// `None` if there is no such file.
pub fn load(path: &Path) -> Result<Option<Vec<u8>>> {
    let Some(mut file) = open(path)? else { return Ok(None) };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).cause(path.display())?;
    Ok(Some(bytes))
}

/// `None` if there is no such file.
pub fn open(path: &Path) -> Result<Option<File>> {
    let refuse = |why: &str| Err(Error::new(why).within(path.display()).hint("move it away"));
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(file) if !file.is_file() => refuse("not a regular file"),
        Ok(file) if file.len() > MAX_MIB << 20 => {
            refuse(&format!("larger than the limit of {MAX_MIB} MiB"))
        }
        _ => File::open(path).map(Some).cause(path.display()),
    }
}

/// Writes over a file that we can do without, which costs a tenth of replacing it. A reader may
/// see it half written. If that fails it is removed, since it may hold text that has to go.
pub fn overwrite_or_remove(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let overwrite = || {
        let mut file = file::private().write(true).create(true).truncate(false).open(path)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)
    };
    overwrite().or_else(|_| file::remove(path))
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
        file::remove(&temporary)?;
        let mut file = file::private().write(true).create_new(true).open(&temporary)?;
        let temporary = TempPath::try_from_path(temporary)?;
        // The lock tells a write that is under way from what a kill has left.
        let _ = file.try_lock();
        file.write_all(bytes)?;
        Ok(Self { file, temporary, path: path.to_owned() })
    }

    /// Waits until the content is on the disk.
    pub fn sync(&self) -> io::Result<()> {
        sync(&self.file)
    }

    pub fn commit(self) -> io::Result<()> {
        let Self { file, mut temporary, path } = self;
        drop(file);
        file::rename(&temporary, &path)?;
        temporary.disable_cleanup(true);
        Ok(())
    }
}

/// Waits until the system has handed a file's content to the disk. On macOS the standard library
/// would also empty the disk's own cache, which takes up to 30 ms and fails on network shares.
pub fn sync(file: &File) -> io::Result<()> {
    #[cfg(target_vendor = "apple")]
    return Ok(rustix::fs::fsync(file)?);
    #[cfg(not(target_vendor = "apple"))]
    file.sync_data()
}

/// Waits until a rename in this file's folder is on the disk, where the file system can tell.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    let Some(folder) = path.parent().filter(|_| cfg!(unix)) else { return Ok(()) };
    match sync(&File::open(folder)?) {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
            Ok(())
        }
        result => result,
    }
}
