//! The side files that may quote a plan, and that have to go when its text does.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::Store;
use crate::{Cause, Result, file};

/// A text for the user's editor. Dropped, it is removed with the editor's backups of it.
pub struct Draft {
    pub path: PathBuf,
    folder: PathBuf,
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Store {
    pub fn draft(&self, id: &str, text: &str) -> Result<Draft> {
        let folder = self.drafts_dir().join(id);
        let path = folder.join(format!("edit-{id}.md"));
        file::replace(&path, text.as_bytes())?;
        Ok(Draft { path, folder })
    }

    /// Removes the drafts of edits that were cut off.
    pub fn discard_drafts(&self) -> Result<()> {
        match fs::remove_dir_all(self.drafts_dir()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.cause(self.drafts_dir().display()),
        }
    }

    /// Removes what cannot be scrubbed: a damaged state file, and half-written ones.
    pub fn discard_traces(&self) -> Result<()> {
        self.discard_unfinished_entries().cause("cannot empty the inbox")?;
        for entry in fs::read_dir(&self.side_dir).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(".tmp") {
                let _ = fs::remove_file(entry.path());
            }
        }
        file::remove(&self.damaged_path()).cause(self.damaged_path().display())
    }

    fn drafts_dir(&self) -> PathBuf {
        self.side_dir.join("drafts")
    }
}
