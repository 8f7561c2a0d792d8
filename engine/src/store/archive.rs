//! The archive of finished and expired plans, one on each line. A hook never reads it.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use aho_corasick::AhoCorasick;

use super::Store;
use super::disk::{self, Staged};
use crate::ledger::{GitLocation, Plan, format};
use crate::{Cause, Result, file};

const READ_BYTES: usize = 128 << 10;

/// A line that a kill cut short is passed over. Its plan is then still in the state file.
pub fn parse(bytes: &[u8]) -> Vec<Plan> {
    let text = String::from_utf8_lossy(bytes);
    text.lines().filter_map(format::parse_archived).collect()
}

pub fn encode(plans: &[Plan]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for plan in plans {
        // The line break comes first, so that it also ends a line that was cut short.
        bytes.push(b'\n');
        bytes.extend(format::encode_entry(plan)?);
    }
    Ok(bytes)
}

impl Store {
    /// The archived plans whose lines have one of these texts. The others are not parsed.
    pub fn archived_with(&self, texts: &[&str]) -> Result<Vec<Plan>> {
        let path = self.archive_path();
        let Some(file) = disk::open(&path)? else { return Ok(Vec::new()) };
        let searcher = AhoCorasick::new(texts).cause("cannot search the archive")?;
        let mut plans = Vec::new();
        for line in BufReader::with_capacity(READ_BYTES, file).split(b'\n') {
            let line = line.cause(path.display())?;
            if searcher.is_match(&line) {
                plans.extend(parse(&line));
            }
        }
        Ok(plans)
    }

    pub fn has_archive(&self) -> bool {
        self.archive_path().metadata().is_ok_and(|it| it.len() > 0)
    }

    /// Brings back the old plans that an import has left held at this location.
    pub fn renew_imported(&self, here: &GitLocation) -> Result<()> {
        if !self.archived_with(&["\"imported\""])?.iter().any(|plan| plan.is_at(here)) {
            return Ok(());
        }
        self.update_whole(|ledger| {
            ledger.renew_imported(here);
            Ok(())
        })
    }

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
        let mut file = file::private().append(true).create(true).open(self.archive_path())?;
        file.write_all(&new)?;
        disk::sync(&file)
    }

    pub(super) fn replace_archive(&self, bytes: &[u8]) -> io::Result<()> {
        let staged = Staged::new(&self.archive_path(), bytes)?;
        staged.sync()?;
        staged.commit()
    }

    pub(super) fn archive_path(&self) -> PathBuf {
        self.path.with_extension("archive.jsonl")
    }
}
