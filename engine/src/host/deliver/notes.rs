//! What one delivery to a sink leaves for the next: why a queue stays, and where not to ask again.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;

use super::admission::is_asked_only_once;
use super::sink::SinkDelivery;
use super::{Outcome, Report, Trigger};
use crate::ledger::{Action, Plan};
use crate::store::journal::{LastError, Setback};
use crate::{Error, Result};

impl SinkDelivery<'_> {
    /// The watcher does not ask again where it takes the user's word.
    pub fn left_to_hooks(&self) -> Result<BTreeSet<Option<String>>> {
        if self.delivery.request.trigger != Trigger::Watcher {
            return Ok(BTreeSet::new());
        }
        let notes = self.journal()?.sink(self.name()).into_iter();
        Ok(notes
            .filter(|(_, note)| note.kind == Setback::Held)
            .map(|(branch, _)| Some(branch))
            .collect())
    }

    /// Stops asking for the plans that have had their one chance on these branches.
    pub fn stop_asking(&self, absent: &HashSet<String>) -> Result<()> {
        if absent.is_empty() {
            return Ok(());
        }
        let defaults = self.delivery.engine.repo()?.default_branches();
        let ledger = self.delivery.store.read()?;
        let has_had_its_chance = |plan: &&Plan| {
            let Action::Send(due) = self.next_action(plan) else { return false };
            plan.branches().all(|branch| absent.contains(branch))
                && is_asked_only_once(plan, &due, &defaults)
        };
        let declined =
            self.plans(&ledger).filter(|plan| plan.branch().is_some()).filter(has_had_its_chance);
        let declined: Vec<_> = declined.filter_map(|plan| Some(plan.lead()?.id())).collect();
        if !declined.is_empty() {
            self.delivery.store.update(|ledger| {
                declined.iter().for_each(|id| ledger.decline(id, self.name()));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Keeps why each branch's queue stays.
    pub fn take_notes(&self, absent: &HashSet<String>, reports: &[Report]) -> Result<()> {
        let ledger = self.delivery.store.read()?;
        let at = Timestamp::now();
        let live: HashSet<_> = ledger.plans().iter().flat_map(Plan::branches).collect();
        self.journal()?.edit_sink(self.name(), |notes| {
            notes.retain(|branch, _| live.contains(branch.as_str()));
            for branch in absent {
                let error = Error::new(format!("there is no open pull request for `{branch}`"));
                notes.insert(branch.clone(), LastError { at, error, kind: Setback::Absent });
            }
            for report in reports {
                let Some(branch) = report.branch.clone() else { continue };
                match report.outcome.setback() {
                    Some((kind, error)) => {
                        notes.insert(branch, LastError { at, error: error.clone(), kind })
                    }
                    None => notes.remove(&branch),
                };
            }
        });
        Ok(())
    }
}

impl Outcome {
    pub(crate) fn setback(&self) -> Option<(Setback, &Error)> {
        match self {
            Self::Absent(error) => Some((Setback::Absent, error)),
            Self::Held(error) => Some((Setback::Held, error)),
            Self::Failed(error) => Some((Setback::Failed, error)),
            Self::Sent(..)
            | Self::Found(..)
            | Self::WouldSend(_)
            | Self::Deleted(..)
            | Self::CannotDelete => None,
        }
    }
}
