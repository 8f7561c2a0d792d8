//! Delivers one branch's plans to one sink. The caller holds that sink's lock.

use std::collections::{BTreeSet, HashSet};

use super::sink::SinkDelivery;
use super::{DeliveryRequest, Outcome};
use crate::ledger::{Action, Ledger, Plan};
use crate::store::Store;
use crate::{Error, Failure, PullRequest, Query, Result, Sink, Target};

/// How often a command tries again after a fault that passes.
const RETRIES: usize = 2;

pub struct BranchDelivery<'a> {
    pub parent: &'a SinkDelivery<'a>,
    pub sink: &'a dyn Sink,
    /// `None` for a detached HEAD.
    pub branch: Option<&'a str>,
    /// The branches that have been found to have no target.
    pub absent: &'a HashSet<String>,
}

/// A place to post to.
pub struct Destination {
    pub target: String,
    /// Only the branch's own target takes what is not owed to one in particular.
    pub is_the_branchs: bool,
    pub pull: Option<PullRequest>,
}

impl BranchDelivery<'_> {
    /// A hook tries once, and leaves the rest to the watcher. A command waits and tries again.
    pub fn run(&self) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let mut retries = if self.request().trigger.is_attended() { RETRIES } else { 0 };
        let error = loop {
            if let Err(error) = self.parent.obey_rate_limit() {
                break error;
            }
            let Err(failure) = self.attempt(&mut outcomes) else { return outcomes };
            let is_unsure = failure.unsure;
            let passes = failure.retry_at.map_or(is_unsure, |until| self.parent.sits_out(until));
            let error = self.parent.note_failure(failure);
            if passes && retries > 0 {
                retries -= 1;
            } else if is_unsure && self.has_landed_after_all(&mut outcomes) {
                return outcomes;
            } else {
                break error;
            }
        };
        outcomes.push(Outcome::Failed(error));
        outcomes
    }

    fn has_landed_after_all(&self, outcomes: &mut Vec<Outcome>) -> bool {
        let is_done = |ledger: Ledger| self.plans(&ledger).next().is_none();
        self.confirm(false, outcomes).is_ok() && self.store().read().is_ok_and(is_done)
    }

    /// One plan's trouble with an old target does not keep the branch's other plans back.
    fn attempt(&self, outcomes: &mut Vec<Outcome>) -> Result<(), Failure> {
        if self.request().dry_run {
            return self.post(outcomes);
        }
        let waits = self.request().trigger.is_attended();
        let repaired = self.retract(outcomes).and_then(|()| self.confirm(waits, outcomes));
        if repaired.as_ref().is_err_and(|failure| failure.retry_at.is_some()) {
            return repaired;
        }
        self.post(outcomes).and(repaired)
    }

    fn post(&self, outcomes: &mut Vec<Outcome>) -> Result<(), Failure> {
        let ledger = self.store().read()?;
        let mut owed_to = BTreeSet::new();
        let mut has_news = self.request().items_for_number().is_some();
        for plan in self.plans(&ledger) {
            match self.parent.next_action(plan) {
                Action::Send(due) if due.target.is_none() => has_news = true,
                Action::Send(due) => owed_to.extend(due.target),
                _ => {}
            }
        }
        if !has_news && owed_to.is_empty() {
            return Ok(());
        }
        let found = self.look_up();
        if let Ok(Ok(destination)) = &found {
            owed_to.remove(destination.target.as_str());
        }
        // A target that takes no more comments must not keep the others back.
        let mut repaid = Ok(());
        for target in owed_to {
            let destination =
                Destination { target: target.to_owned(), is_the_branchs: false, pull: None };
            match self.send_all(&destination, outcomes) {
                Err(failure) if failure.retry_at.is_some() => return Err(failure),
                sent => repaid = repaid.and(sent),
            }
        }
        match found {
            Ok(Ok(destination)) => self.send_all(&destination, outcomes)?,
            Ok(Err(outcome)) if has_news => outcomes.push(outcome),
            Err(failure) if has_news => return Err(failure),
            _ => {}
        }
        repaid
    }

    /// The branch's target, or the outcome that says why it has none.
    fn look_up(&self) -> Result<Result<Destination, Outcome>, Failure> {
        let request = self.request();
        let unattended = !request.trigger.is_attended();
        let query = Query { branch: self.branch, number: request.number, unattended };
        let pull = match self.sink.target(&query)? {
            Target::Ready(target) => {
                return Ok(Ok(Destination { target, is_the_branchs: true, pull: None }));
            }
            Target::Absent(why) => return Ok(Err(Outcome::Absent(why))),
            Target::Held(why) => return Ok(Err(Outcome::Held(why))),
            Target::PullRequest(pull) => pull,
        };
        let named = request.items_for_number();
        if pull.is_closed && named.is_none() {
            let hint = "`plan-to-git sync ID --pr N` posts an item there all the same";
            return Err(Error::new(format!("{} is closed", pull.url)).hint(hint).into());
        }
        if let Some(project) = &pull.outside_project
            && !request.trigger.is_sync()
            && !self.store().read()?.is_welcome_on(project)
        {
            let why = Error::new(format!("{project} is a public project to which you cannot push"));
            let hint = "read it with `plan-to-git sync --dry-run`; after one `plan-to-git sync`, plans go there by themselves";
            return Ok(Err(Outcome::Held(why.hint(hint))));
        }
        if let Some(named) = named {
            self.update(|ledger| {
                let is_on_this_branch = |id: &&String| {
                    ledger.item(id).is_some_and(|(plan, _)| plan.branch() == self.branch)
                };
                let ids: Vec<_> = named.iter().filter(is_on_this_branch).cloned().collect();
                ledger.owe(&ids, self.name(), &pull.url);
            })?;
        }
        Ok(Ok(Destination { target: pull.url.clone(), is_the_branchs: true, pull: Some(pull) }))
    }

    /// This branch's plans in which the sink has work.
    pub fn plans<'l>(&self, ledger: &'l Ledger) -> impl Iterator<Item = &'l Plan> {
        let plans = self.parent.plans(ledger);
        plans.filter(|plan| self.parent.branch_of(plan, self.absent) == Some(self.branch))
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        self.store().update(|ledger| Ok(change(ledger)))
    }

    pub fn name(&self) -> &str {
        self.parent.name()
    }

    pub fn request(&self) -> &DeliveryRequest {
        self.parent.delivery.request
    }

    pub fn store(&self) -> &Store {
        self.parent.delivery.store
    }
}
