//! One try at all that a sink has to do: deletions, attempts in doubt, plans, and then links.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::atomic::Ordering;

use super::Outcome;
use super::destination::Destination;
use super::look_ups::LookUps;
use super::repair::Confirmation;
use super::sink::SinkDelivery;
use crate::ledger::{Action, Ledger, Plan, SinkKind};
use crate::routing::History;
use crate::{Failure, Result};

/// One plan's trouble does not keep the others back, unless it is a rate limit.
pub struct Pass<'a> {
    pub delivery: &'a SinkDelivery<'a>,
    pub look_ups: LookUps<'a>,
    /// Each with the branch that it concerns.
    pub outcomes: Vec<(Option<String>, Outcome)>,
    pub failures: Vec<(Option<String>, Failure)>,
    /// Read once a pull request has been found.
    history: OnceCell<Result<History>>,
    /// The entries that have had their try, each by its first item and the target that it is owed to.
    tried: HashSet<(String, Option<String>)>,
}

impl<'a> Pass<'a> {
    pub fn new(delivery: &'a SinkDelivery<'a>) -> Self {
        Self {
            delivery,
            look_ups: LookUps::new(delivery),
            outcomes: Vec::new(),
            failures: Vec::new(),
            history: OnceCell::new(),
            tried: HashSet::new(),
        }
    }

    pub fn run(&mut self) {
        if let Err(failure) = self.try_all() {
            let ledger = self.delivery.store.read();
            let plans = ledger.iter().flat_map(|ledger| self.delivery.plans(ledger));
            let mut branches: Vec<_> = plans.map(|plan| plan.branch().map(str::to_owned)).collect();
            if branches.is_empty() {
                branches.push(None);
            }
            branches.into_iter().for_each(|branch| self.fail(branch.as_deref(), failure.clone()));
        }
        let has_posted =
            |(_, it): &&(_, Outcome)| matches!(it, Outcome::Sent(..) | Outcome::Found(..));
        let fruitless =
            self.look_ups.count().saturating_sub(self.outcomes.iter().filter(has_posted).count());
        self.delivery.shared.fruitless.fetch_add(fruitless, Ordering::Relaxed);
    }

    /// Looks once more for the messages whose sending seemed to fail, and forgets the failures of
    /// those that are there.
    pub fn drop_failures_that_have_landed(&mut self) {
        if !self.failures.iter().any(|(_, failure)| failure.unsure) {
            return;
        }
        let mut look = Pass::new(self.delivery);
        let _ = look.confirm(Confirmation::LookOnce);
        self.outcomes.extend(look.outcomes.into_iter().filter(|(_, it)| it.note().is_none()));
        let Ok(ledger) = self.delivery.store.read() else { return };
        let is_unfinished = |plan: &&Plan| !matches!(self.delivery.next_action(plan), Action::Link);
        let unfinished: Vec<_> = self.delivery.plans(&ledger).filter(is_unfinished).collect();
        self.failures.retain(|(branch, failure)| {
            let is_there =
                |plan: &&Plan| plan.branch() == branch.as_deref() || plan.has_unfinished_delivery();
            !failure.unsure || unfinished.iter().any(is_there)
        });
    }

    fn try_all(&mut self) -> Result<(), Failure> {
        let request = self.delivery.request;
        // A command deletes comments even under a rate limit, which may have ended since it was
        // noted.
        if !request.is_attended() {
            self.delivery.obey_rate_limit()?;
        }
        if !request.dry_run {
            self.retract()?;
        }
        let ledger = self.delivery.store.read()?;
        let is_still_to_delete = |plan| matches!(self.delivery.next_action(plan), Action::Retract);
        if self.delivery.plans(&ledger).all(is_still_to_delete) {
            return Ok(());
        }
        self.delivery.obey_rate_limit()?;
        if !request.dry_run {
            self.confirm(if request.is_attended() {
                Confirmation::WaitOut
            } else {
                Confirmation::LookOnce
            })?;
        }
        self.look_ups.shortlist(&ledger)?;
        self.owe_named_items()?;
        self.post()?;
        if self.delivery.policy.sink_kind == SinkKind::Branches {
            self.find_links()?;
        } else {
            self.owe_later_commits()?;
        }
        self.post()
    }

    /// Sends what is due, and then what has become due meanwhile.
    fn post(&mut self) -> Result<(), Failure> {
        loop {
            let batches = self.assign(&self.delivery.store.read()?)?;
            if batches.is_empty() {
                return Ok(());
            }
            for destination in batches {
                let mut outcomes = Vec::new();
                let sent = self.delivery.send_all(&destination, &mut outcomes);
                let branch = destination.branch.as_deref();
                outcomes.into_iter().for_each(|outcome| self.report(branch, outcome));
                self.go_on_after(branch, sent)?;
            }
        }
    }

    /// Finds a destination for each entry that has not had its try. Entries for one place share it.
    fn assign(&mut self, ledger: &Ledger) -> Result<Vec<Destination>, Failure> {
        let mut destinations: Vec<Destination> = Vec::new();
        for plan in self.delivery.plans(ledger) {
            let Action::Send(due) = self.delivery.next_action(plan) else { continue };
            let Some(first) = due.items().next().map(|item| item.id().to_owned()) else { continue };
            if !self.tried.insert((first.clone(), due.target.map(str::to_owned))) {
                continue;
            }
            let found = self.destination(ledger, plan, &due);
            let Some(mut new) = self.go_on_after(plan.branch(), found)?.flatten() else { continue };
            new.entries.insert(first, plan.origin().clone());
            match destinations
                .iter_mut()
                .find(|it| it.target == new.target && it.branch == new.branch)
            {
                Some(known) => known.join(new),
                None => destinations.push(new),
            }
        }
        Ok(destinations)
    }

    /// The recent commits, with what they do to the lines of the plans that routing follows.
    pub fn history(&self, ledger: &Ledger) -> Result<&History> {
        let read = || {
            let has_known_work =
                |plan: &Plan| !plan.lines().is_empty() || !plan.commits().is_empty();
            let plans: Vec<_> = ledger
                .plans()
                .iter()
                .filter(|plan| plan.is_followed() && has_known_work(plan))
                .collect();
            History::read(
                self.delivery.engine.repo()?,
                &plans,
                &ledger.line_hasher(),
                self.delivery.request.made_at,
            )
        };
        self.history.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// Says the same about a branch only once.
    pub fn report(&mut self, branch: Option<&str>, outcome: Outcome) {
        let is_same = |(its_branch, known): &(Option<String>, Outcome)| {
            its_branch.as_deref() == branch
                && outcome.note().is_some()
                && known.note() == outcome.note()
        };
        if !self.outcomes.iter().any(is_same) {
            self.outcomes.push((branch.map(str::to_owned), outcome));
        }
    }

    /// Keeps a failure and goes on, unless it is a rate limit.
    pub fn go_on_after<T>(
        &mut self,
        branch: Option<&str>,
        result: Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(failure) if failure.retry_at.is_some() => Err(failure),
            Err(failure) => {
                self.fail(branch, failure);
                Ok(None)
            }
        }
    }

    fn fail(&mut self, branch: Option<&str>, failure: Failure) {
        if !self.failures.iter().any(|(known, _)| known.as_deref() == branch) {
            self.failures.push((branch.map(str::to_owned), failure));
        }
    }
}
