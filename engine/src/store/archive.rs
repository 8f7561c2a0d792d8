//! The archive of finished and expired plans, one on each line. A hook never reads it.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use super::Store;
use super::disk::{self, Staged};
use crate::Result;
use crate::ledger::Plan;

/// A line that a kill cut short is passed over. Its plan is then still in the state file.
pub fn parse(bytes: &[u8]) -> Vec<Plan> {
    let text = String::from_utf8_lossy(bytes);
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

pub fn encode(plans: &[Plan]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for plan in plans {
        // The line break comes first, so that it also ends a line that was cut short.
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, plan)?;
    }
    Ok(bytes)
}

impl Store {
    pub(super) fn archive_bytes(&self) -> Result<Vec<u8>> {
        Ok(disk::load(&self.archive_path())?.unwrap_or_default())
    }

    /// Appends those of the lines that are not among the `known` ones.
    pub(super) fn add_to_archive(&self, lines: &[u8], known: &[u8]) -> io::Result<()> {
        if lines.is_empty() || lines == known {
            return Ok(());
        }
        let known: HashSet<_> = known.split(|&byte| byte == b'\n').collect();
        let mut new = Vec::new();
        for line in lines.split(|&byte| byte == b'\n').filter(|line| !known.contains(line)) {
            new.push(b'\n');
            new.extend_from_slice(line);
        }
        let mut file = disk::private().append(true).create(true).open(self.archive_path())?;
        file.write_all(&new)?;
        file.sync_data()
    }

    pub(super) fn replace_archive(&self, bytes: &[u8]) -> io::Result<()> {
        let staged = Staged::new(&self.archive_path(), bytes)?;
        staged.sync()?;
        staged.commit()
    }

    fn archive_path(&self) -> PathBuf {
        self.path.with_extension("archive.jsonl")
    }
}
