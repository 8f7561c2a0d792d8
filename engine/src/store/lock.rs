//! Locks between processes. The system releases one when its holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::{Cause, Error, Result, file};

/// Held until it is dropped.
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    /// `None` if somebody else holds it.
    pub fn attempt(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(error) => Err(error).cause(format_args!("cannot lock {}", path.display())),
        }
    }

    /// Whether somebody holds it.
    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn wait(path: &Path, patience: Option<Duration>) -> Result<Self> {
        if let Some(lock) = Self::attempt(path)? {
            return Ok(lock);
        }
        let file = open(path)?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(file.lock().map(|()| Self(file))));
        match receiver.recv_timeout(patience.unwrap_or(Duration::MAX)) {
            Ok(lock) => lock.cause(format_args!("cannot lock {}", path.display())),
            Err(_) => Err(Error::new(format!("{} stays locked", path.display()))
                .hint("look for a plan-to-git process that is stopped, and end it")),
        }
    }

    /// Waits for the lock, unless another process is waiting already. That process has yet to read
    /// the state, so it will do our work too.
    pub fn wait_alone(path: &Path) -> Result<Option<Self>> {
        let Some(_seat) = Self::attempt(&path.with_added_extension("next"))? else {
            return Ok(None);
        };
        Self::wait(path, None).map(Some)
    }
}

fn open(path: &Path) -> Result<File> {
    file::open_with_folder(File::options().append(true).read(true).create(true), path)
        .cause(format_args!("cannot open {}", path.display()))
}
