//! Finishes what earlier commands and deliveries have left open: deletions, and attempts of
//! unknown outcome.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;

use super::Outcome;
use super::branch::BranchDelivery;
use super::sink::time_until;
use crate::api::sink::cannot_retract;
use crate::ledger::{Attempt, Ledger, Publication};
use crate::{Error, Failure, Result, Retraction};

/// Items by their id, each with its publication at one target.
type AtTarget = Vec<(String, Publication)>;

impl BranchDelivery<'_> {
    /// Deletes the messages that have to go. One deletion can show that another is needed.
    pub fn retract(&self, outcomes: &mut Vec<Outcome>) -> Result<(), Failure> {
        while let Some((target, doomed)) = self.by_target(Publication::is_doomed)?.pop_first() {
            // A message that is still on its way would escape.
            sleep(time_until(self.settled_at(&doomed)));
            let publications = || doomed.iter().map(|(_, publication)| publication);
            let messages = publications().flat_map(Publication::messages);
            let mut retraction = Retraction {
                target: target.clone(),
                keys: publications().flat_map(Publication::keys).cloned().collect(),
                ids: messages.filter_map(|message| message.id.clone()).collect(),
            };
            for list in [&mut retraction.keys, &mut retraction.ids] {
                list.sort();
                list.dedup();
            }
            let ids: Vec<_> = doomed.into_iter().map(|(id, _)| id).collect();
            let deletion =
                self.update(|ledger| ledger.begin_deletion(ids, self.name(), &target))?;
            let deleted = match self.sink.retract(&retraction) {
                // Trying again would not help, and would keep the plan's later versions back.
                Err(failure) if failure.error == cannot_retract() => {
                    self.update(|ledger| ledger.give_up_deletion(&deletion))?;
                    outcomes.push(Outcome::CannotDelete);
                    continue;
                }
                deleted => deleted?,
            };
            self.update(|ledger| ledger.record_deletion(&deletion, &deleted))?;
            outcomes.push(Outcome::Deleted(target, deleted));
        }
        Ok(())
    }

    /// Looks for the messages of attempts in doubt. One that is too young to be given up is
    /// waited for, or else left in doubt.
    pub fn confirm(&self, waits: bool, outcomes: &mut Vec<Outcome>) -> Result<(), Failure> {
        let is_in_doubt = |it: &Publication| it.in_doubt_since().is_some() && !it.is_doomed();
        for (target, mut doubts) in self.by_target(is_in_doubt)? {
            let settled_at = self.settled_at(&doubts);
            loop {
                let left = time_until(settled_at);
                self.look_for(&target, &mut doubts, left.is_zero(), outcomes)?;
                if doubts.is_empty() {
                    break;
                }
                if !waits {
                    let why =
                        Error::new("the last attempt may still land, so it is not repeated yet");
                    outcomes.push(Outcome::Absent(
                        why.hint("`plan-to-git sync` waits it out and finishes"),
                    ));
                    break;
                }
                sleep(left.min(self.settle_time() / 3));
            }
        }
        Ok(())
    }

    /// Takes out of `doubts` those that are found, or with `gives_up` all.
    fn look_for(
        &self,
        target: &str,
        doubts: &mut AtTarget,
        gives_up: bool,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let key_of =
            |publication: &Publication| publication.keys().last().cloned().unwrap_or_default();
        let keys: Vec<_> = doubts.iter().map(|(_, publication)| key_of(publication)).collect();
        let receipts = self.sink.find(target, &keys)?;
        let settle = |ledger: &mut Ledger, (id, publication): &(String, Publication)| {
            let key = key_of(publication);
            let ids = std::slice::from_ref(id);
            let attempt = Attempt {
                sink: self.name(),
                target,
                ids,
                key: &key,
                revision: publication.revision(),
            };
            let found: Vec<_> = receipts.iter().filter(|receipt| receipt.covers(&key)).collect();
            found.iter().for_each(|receipt| ledger.record_receipt(&attempt, receipt, true));
            if !found.is_empty() {
                self.settle(ledger, &attempt);
            } else if gives_up {
                ledger.record_no_message(&attempt);
            }
            !found.is_empty() || gives_up
        };
        self.update(|ledger| doubts.retain(|doubt| !settle(ledger, doubt)))?;
        outcomes.extend(receipts.into_iter().map(|receipt| Outcome::Found(Vec::new(), receipt)));
        Ok(())
    }

    fn by_target(
        &self,
        is_wanted: impl Fn(&Publication) -> bool,
    ) -> Result<BTreeMap<String, AtTarget>> {
        let ledger = self.store().read()?;
        let mut by_target: BTreeMap<String, AtTarget> = BTreeMap::new();
        for item in self.plans(&ledger).flat_map(|plan| plan.items()) {
            for publication in
                item.publications().iter().filter(|it| it.sink() == self.name() && is_wanted(it))
            {
                let at_target = by_target.entry(publication.target().to_owned()).or_default();
                at_target.push((item.id().to_owned(), publication.clone()));
            }
        }
        Ok(by_target)
    }

    /// From when on no message of these publications can land any more.
    fn settled_at(&self, publications: &AtTarget) -> Timestamp {
        let now = Timestamp::now();
        let latest = publications.iter().filter_map(|(_, it)| it.in_doubt_since()).max();
        latest.and_then(|since| since.min(now).checked_add(self.settle_time()).ok()).unwrap_or(now)
    }

    fn settle_time(&self) -> Duration {
        self.parent.patience(self.sink.settle_time())
    }
}
