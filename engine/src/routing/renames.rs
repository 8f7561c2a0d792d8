//! Tells whether the branch that a location names is still that branch.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::LedgerChange;
use crate::git::reflogs::Reflogs;
use crate::ledger::{GitLocation, Ledger};

/// The branches of the ledger that have been renamed or deleted, or have become trunks.
pub fn find(ledger: &Ledger, reflogs: &Reflogs) -> Vec<LedgerChange> {
    let mut exists: HashMap<&str, bool> = HashMap::new();
    let trunks = LazyCell::new(|| reflogs.repo.trunks());
    let mut changes = Vec::new();
    for location in ledger.locations() {
        let Some(name) = location.branch.as_deref() else { continue };
        match current_name(location, reflogs) {
            Some(current) if current == name && location.is_trunk == trunks.contains(name) => {}
            Some(name) => {
                let is_trunk = trunks.contains(&name);
                changes.push(LedgerChange::Renamed { location: location.clone(), name, is_trunk });
            }
            // A branch of that name exists, but its reflog shows that it was made later.
            None if reflogs.branch(name).is_some() => {
                changes.push(LedgerChange::Deleted(location.clone()))
            }
            None => {
                let is_unborn = location.commit.is_none();
                if !is_unborn
                    && !*exists.entry(name).or_insert_with(|| reflogs.repo.has_branch(name))
                {
                    changes.push(LedgerChange::Deleted(location.clone()));
                }
            }
        }
    }
    changes
}

/// What the reflogs say that a location's branch is called now.
pub fn current_name(location: &GitLocation, reflogs: &Reflogs) -> Option<String> {
    let name = location.branch.as_deref()?;
    let commit = location.commit.as_deref();
    if let Some(branch) = reflogs.branch(name) {
        if branch.is_newer_than(location.since, location.reflog_bytes) {
            let other = reflogs.known_as(name, location.since).filter(|it| it.name != name);
            return other.map(|branch| branch.name.clone());
        }
        // The ledger has followed a rename already if the branch went by another name back then.
        if commit.is_some_and(|commit| branch.has_been_at(commit)) {
            return Some(branch.name.clone());
        }
    }
    reflogs.known_as(name, location.since).map(|branch| branch.name.clone())
}
