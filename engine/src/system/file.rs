//! Reads and writes whole files, within limits and without leaving half of one behind.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::{Cause, Error, Result};

/// Reads a stream to its end, and refuses one of more than `limit_mib` MiB.
pub fn read_limited(reader: impl Read, limit_mib: usize) -> Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).cause("cannot read it")?;
    if bytes.len() > limit {
        return Err(Error::new(format!("larger than the limit of {limit_mib} MiB")));
    }
    Ok(bytes)
}

/// Text as people save it: UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads a text file of at most `limit_mib` MiB. `None` if there is no such file.
pub fn read_text(path: &Path, limit_mib: usize) -> Result<Option<String>> {
    match fs::metadata(path) {
        Err(_) if path.is_symlink() => {
            Err(Error::new("a link to nothing").within(path.display()).hint("mend or remove it"))
        }
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        // Opening a pipe or a device could block for ever.
        Ok(metadata) if !metadata.is_file() => {
            Err(Error::new("not a regular file").within(path.display()))
        }
        _ => {
            let file = File::open(path).cause(path.display())?;
            let bytes = read_limited(file, limit_mib).map_err(|e| e.within(path.display()))?;
            Ok(Some(decode(&bytes).into_owned()))
        }
    }
}

/// When a file or a link was last written. `None` if there is none.
pub(crate) fn modified(path: &Path) -> Option<jiff::Timestamp> {
    fs::symlink_metadata(path).ok()?.modified().ok()?.try_into().ok()
}

/// Changes whenever a file is written or replaced. `None` if there is none.
pub(crate) fn stamp(path: &Path) -> Option<String> {
    let file = fs::metadata(path).ok()?;
    let nanoseconds = |time: io::Result<std::time::SystemTime>| {
        time.ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .unwrap_or_default()
            .as_nanos()
    };
    Some(format!("{} {} {}", file.len(), nanoseconds(file.modified()), nanoseconds(file.created())))
}

/// Replaces a file in one step, making its folder if need be. The new file has the old one's
/// mode, or else is private.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, create_private)?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        let mut written = file.into_temp_path();
        rename(&written, path)?;
        written.disable_cleanup(true);
        Ok(())
    };
    write().cause(format_args!("cannot write {}", path.display()))
}

/// Unlike `tempfile`'s own, this file is not marked as temporary on Windows.
fn create_private(path: &Path) -> io::Result<File> {
    private().write(true).create_new(true).open(path)
}

/// The options for a file that only the user can read.
pub(crate) fn private() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Opens a file, and makes its folder if need be.
pub(crate) fn open_with_folder(options: &OpenOptions, path: &Path) -> io::Result<File> {
    options.open(path).or_else(|_| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        options.open(path)
    })
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Renames a file over another. Windows refuses while a reader or a virus scanner has either one
/// open, so there it is tried again for up to two seconds.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    let deadline = Instant::now() + Duration::from_secs(2);
    loop {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) && Instant::now() < deadline => {
                thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
}
