//! Finishes what earlier commands and deliveries have left open: deletions, and attempts of
//! unknown outcome.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;

use super::Outcome;
use super::cuts::was_cut;
use super::pass::Pass;
use super::send::settle;
use super::sink::{SinkDelivery, time_until};
use crate::api::sink::cannot_retract;
use crate::ledger::{Attempt, Ledger, Plan, Publication};
use crate::{Error, Failure, Result, Retraction};

/// How long to look for the message of an attempt that may still land.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confirmation {
    WaitOut,
    LookOnce,
}

/// One item's publication at a target.
struct ItemAtTarget {
    id: String,
    branch: Option<String>,
    publication: Publication,
}

impl Pass<'_> {
    /// Deletes the messages that have to go. One deletion can show that another is needed.
    pub fn retract(&mut self) -> Result<(), Failure> {
        let mut failed = Vec::new();
        loop {
            let mut targets = self.delivery.by_target(Publication::is_to_be_deleted)?.into_iter();
            let Some((target, items)) = targets.find(|(target, _)| !failed.contains(target)) else {
                return Ok(());
            };
            let branch = items.first().and_then(|item| item.branch.as_deref());
            match self.go_on_after(branch, self.delivery.delete(&target, &items))? {
                Some(outcome) => self.report(branch, outcome),
                None => failed.push(target),
            }
        }
    }

    /// Looks for the messages of attempts in doubt.
    pub fn confirm(&mut self, confirmation: Confirmation) -> Result<(), Failure> {
        let is_in_doubt =
            |it: &Publication| it.in_doubt_since().is_some() && !it.is_to_be_deleted();
        for (target, doubts) in self.delivery.by_target(is_in_doubt)? {
            let branch = doubts.first().and_then(|doubt| doubt.branch.clone());
            let mut outcomes = Vec::new();
            let confirmed = self.delivery.confirm_at(&target, doubts, confirmation, &mut outcomes);
            outcomes.into_iter().for_each(|outcome| self.report(branch.as_deref(), outcome));
            self.go_on_after(branch.as_deref(), confirmed)?;
        }
        Ok(())
    }
}

impl SinkDelivery<'_> {
    fn delete(&self, target: &str, items: &[ItemAtTarget]) -> Result<Outcome, Failure> {
        // Wait, or a message that is still on its way would land after the deletion.
        sleep(time_until(self.settled_at(items)));
        self.note_cuts(target, items)?;
        let publications = || items.iter().map(|item| &item.publication);
        let messages = publications().flat_map(Publication::messages);
        let mut retraction = Retraction {
            target: target.to_owned(),
            keys: publications().flat_map(Publication::keys).cloned().collect(),
            ids: messages.filter_map(|message| message.id.clone()).collect(),
        };
        for list in [&mut retraction.keys, &mut retraction.ids] {
            list.sort();
            list.dedup();
        }
        let ids = items.iter().map(|item| item.id.clone()).collect();
        let deletion = self.update(|ledger| ledger.begin_deletion(ids, self.name, target))?;
        match self.sink.retract(&retraction) {
            // Trying again would not help, and would keep the plan's later versions back.
            Err(failure) if failure.error == cannot_retract() => {
                self.update(|ledger| ledger.give_up_deletion(&deletion))?;
                Ok(Outcome::CannotDelete)
            }
            deleted => {
                let deleted = deleted?;
                self.update(|ledger| ledger.record_deletion(&deletion, &deleted))?;
                Ok(Outcome::Deleted(target.to_owned(), deleted))
            }
        }
    }

    /// Notes which displaced items the user has cut on the forge. Those are not posted anew.
    fn note_cuts(&self, target: &str, items: &[ItemAtTarget]) -> Result<()> {
        let displaced: Vec<_> = items.iter().filter(|it| it.publication.is_displaced()).collect();
        let keys: Vec<_> = displaced.iter().flat_map(|it| it.publication.keys()).cloned().collect();
        // The deletion goes ahead even if the comments cannot be read.
        if keys.is_empty() || self.sink.find(target, &keys).is_err() {
            return Ok(());
        }
        let ledger = self.store.read()?;
        for ItemAtTarget { id, publication, .. } in displaced {
            if ledger.item(id).is_some_and(|(plan, it)| was_cut(self.sink, plan, it, publication)) {
                self.update(|ledger| ledger.note_cut_on_forge(id))?;
            }
        }
        Ok(())
    }

    fn confirm_at(
        &self,
        target: &str,
        mut doubts: Vec<ItemAtTarget>,
        confirmation: Confirmation,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let settled_at = self.settled_at(&doubts);
        loop {
            let left = time_until(settled_at);
            self.look_for(target, &mut doubts, outcomes)?;
            if left.is_zero() && !doubts.is_empty() {
                self.update(|ledger| {
                    for doubt in doubts.drain(..) {
                        ledger.record_no_message(&self.last_attempt(target, &doubt));
                    }
                })?;
            }
            if doubts.is_empty() {
                return Ok(());
            }
            if confirmation == Confirmation::LookOnce {
                let why = Error::new("the last attempt may still land, so it is not repeated yet");
                outcomes.push(Outcome::Absent(
                    why.hint("`plan-to-git sync` waits it out and finishes"),
                ));
                return Ok(());
            }
            sleep(left.min(self.settle_time() / 3));
        }
    }

    /// Takes out of `doubts` those that are found.
    fn look_for(
        &self,
        target: &str,
        doubts: &mut Vec<ItemAtTarget>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let keys: Vec<_> =
            doubts.iter().map(|it| self.last_attempt(target, it).key.to_owned()).collect();
        let receipts = self.sink.find(target, &keys)?;
        let is_recorded = |ledger: &mut Ledger, doubt: &ItemAtTarget| {
            let attempt = self.last_attempt(target, doubt);
            let found: Vec<_> =
                receipts.iter().filter(|it| it.covers(&attempt.key.to_owned())).collect();
            found.iter().for_each(|receipt| ledger.record_receipt(&attempt, receipt));
            if !found.is_empty() {
                settle(ledger, &attempt, doubt.branch.as_deref());
            }
            !found.is_empty()
        };
        self.update(|ledger| doubts.retain(|doubt| !is_recorded(ledger, doubt)))?;
        outcomes.extend(receipts.into_iter().map(|receipt| Outcome::Found(Vec::new(), receipt)));
        Ok(())
    }

    fn last_attempt<'a>(&'a self, target: &'a str, item: &'a ItemAtTarget) -> Attempt<'a> {
        Attempt {
            sink: self.name,
            target,
            ids: std::slice::from_ref(&item.id),
            key: item.publication.keys().last().map_or("", String::as_str),
            revision: item.publication.revision(),
            is_link: item.publication.is_link(),
        }
    }

    fn by_target(
        &self,
        is_wanted: impl Fn(&Publication) -> bool,
    ) -> Result<BTreeMap<String, Vec<ItemAtTarget>>> {
        let ledger = self.store.read()?;
        let mut by_target: BTreeMap<String, Vec<ItemAtTarget>> = BTreeMap::new();
        let items_of = |plan| Plan::items(plan).iter().map(move |item| (plan, item));
        for (plan, item) in self.plans(&ledger).flat_map(items_of) {
            for publication in
                item.publications().iter().filter(|it| it.sink() == self.name && is_wanted(it))
            {
                by_target.entry(publication.target().to_owned()).or_default().push(ItemAtTarget {
                    id: item.id().to_owned(),
                    branch: plan.branch().map(str::to_owned),
                    publication: publication.clone(),
                });
            }
        }
        Ok(by_target)
    }

    /// From when on no message of these publications can land any more.
    fn settled_at(&self, items: &[ItemAtTarget]) -> Timestamp {
        let now = Timestamp::now();
        let latest = items.iter().filter_map(|item| item.publication.in_doubt_since()).max();
        latest.and_then(|since| since.min(now).checked_add(self.settle_time()).ok()).unwrap_or(now)
    }

    fn settle_time(&self) -> Duration {
        self.wait_time(self.sink.settle_time())
    }
}
