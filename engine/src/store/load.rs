//! Finds the ledger: in the state file, in what 0.1 has left, or in the copy.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use jiff::Timestamp;

use super::{Store, disk};
use crate::ledger::Ledger;
use crate::ledger::format::{self, Parsed};
use crate::{Error, Result};

/// The ledger as it was found.
pub struct Loaded {
    pub ledger: Ledger,
    /// The state file's bytes. Empty if there is none.
    pub bytes: Vec<u8>,
    pub source: LoadedFrom,
    /// The inbox files that it has taken in.
    pub inbox: Vec<PathBuf>,
}

#[derive(PartialEq)]
pub enum LoadedFrom {
    StateFile,
    /// The file that 0.1 kept in the work tree.
    WorkTree,
    /// The copy, or nothing.
    Copy,
}

impl Store {
    /// What is wrong with the file, short of a reason to refuse it.
    pub fn fault(&self) -> Result<Option<Error>> {
        if self.is_unused() || self.cache().is_some() {
            return Ok(None);
        }
        let loaded = self.load()?;
        if loaded.source != LoadedFrom::Copy {
            return Ok(None);
        }
        let fault = if self.path.exists() { "is damaged" } else { "is missing" };
        let message = format!("{} {fault}; its last good copy stands in", self.path.display());
        Ok(Some(Error::new(message).hint("`plan-to-git sync` writes it anew")))
    }

    pub(super) fn load(&self) -> Result<Loaded> {
        // The inbox is read first, so that an entry which moves to the state file meanwhile is not
        // missed.
        let (inbox, entries) = self.read_inbox()?;
        let bytes = disk::load(&self.path)?.unwrap_or_default();
        let (mut ledger, source) = match self.parse(&bytes)? {
            Parsed::Current(ledger) | Parsed::Format2(ledger) => (ledger, LoadedFrom::StateFile),
            parsed => self.load_elsewhere(parsed)?,
        };
        ledger.record_inbox(&entries);
        Ok(Loaded { ledger, bytes, source, inbox })
    }

    /// The state file is missing, damaged or of format 1.
    fn load_elsewhere(&self, state_file: Parsed) -> Result<(Ledger, LoadedFrom)> {
        let copy = disk::load(&self.copy_path())?.map(|bytes| self.parse(&bytes)).transpose()?;
        if let Some(ledger) = self.left_by_0_1(copy.as_ref())? {
            return Ok((ledger, LoadedFrom::WorkTree));
        }
        Ok(match state_file {
            // In a bare repository, 0.1 kept its file here too.
            Parsed::Format1(ledger) => (ledger, LoadedFrom::StateFile),
            _ => (restored(copy), LoadedFrom::Copy),
        })
    }

    fn parse(&self, bytes: &[u8]) -> Result<Parsed> {
        match format::parse(bytes, Timestamp::now()) {
            Parsed::Newer(version) => {
                let why =
                    format!("written by a newer release (format {version}), so it is left alone");
                Err(Error::new(why).within(self.path.display()).hint("upgrade plan-to-git"))
            }
            parsed => Ok(parsed),
        }
    }
}

/// The copy may be a write behind, so what it calls unposted might have gone out.
fn restored(copy: Option<Parsed>) -> Ledger {
    match copy {
        Some(
            Parsed::Current(mut ledger) | Parsed::Format1(mut ledger) | Parsed::Format2(mut ledger),
        ) => {
            ledger.hold_as_restored();
            ledger
        }
        _ => Ledger::new(format!("{:016x}", RandomState::new().hash_one(Timestamp::now()))),
    }
}
