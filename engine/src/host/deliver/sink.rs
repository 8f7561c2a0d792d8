//! Delivers to one sink, branch by branch, under that sink's lock.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;

use super::branch::BranchDelivery;
use super::{Delivery, Outcome, Report, Trigger};
use crate::config::Delivery as Mode;
use crate::hash::hash;
use crate::host::sinks::ActiveSink;
use crate::ledger::{Action, Ledger, Plan};
use crate::store::journal::Journal;
use crate::store::lock::Lock;
use crate::{Error, Failure, Result, Role, Sink};

/// A person waits this long for a rate limit to pass.
const SHORT_LIMIT: Duration = Duration::from_secs(15);

pub struct SinkDelivery<'a> {
    pub delivery: &'a Delivery<'a>,
    pub active: &'a ActiveSink,
}

impl SinkDelivery<'_> {
    pub fn run(&self, ledger: &Ledger) -> Vec<Report> {
        let branches = self.branches(ledger, &HashSet::new());
        if branches.is_empty() {
            return Vec::new();
        }
        let mut reports = Vec::new();
        if let Err(error) = self.run_locked(&branches, &mut reports) {
            reports.extend(self.failures(branches.into_iter().take(1), &error));
        }
        reports
    }

    fn run_locked(
        &self,
        branches: &BTreeSet<Option<String>>,
        reports: &mut Vec<Report>,
    ) -> Result<()> {
        let Delivery { engine, request, .. } = self.delivery;
        let path = engine.repo()?.side_dir().join(format!("{}.lock", hash([self.name()])));
        let is_detached = request.trigger == Trigger::Hook
            && request.items.is_none()
            && engine.delivery() == Mode::Background;
        let _turn = if request.dry_run {
            None
        } else if is_detached {
            let Some(turn) = Lock::wait_alone(&path)? else { return Ok(()) };
            Some(turn)
        } else {
            Some(Lock::wait(&path, None)?)
        };
        let mut absent = HashSet::new();
        match &self.active.sink {
            Ok(sink) => self.run_branches(sink.as_ref(), &mut absent, reports)?,
            Err(error) => reports.extend(self.failures(branches.iter().cloned(), error)),
        }
        if !request.dry_run {
            self.stop_asking(&absent)?;
            self.take_notes(&absent, reports)?;
        }
        Ok(())
    }

    /// A plan whose first branch has no pull request goes on to the next of its stack.
    fn run_branches(
        &self,
        sink: &dyn Sink,
        absent: &mut HashSet<String>,
        reports: &mut Vec<Report>,
    ) -> Result<()> {
        let mut done = self.left_to_hooks()?;
        let mut ledger = self.delivery.store.read()?;
        match self.rule_out(sink, &ledger, &done) {
            Ok(ruled_out) => absent.extend(ruled_out),
            Err(error) => {
                reports.extend(self.failures(&self.branches(&ledger, absent) - &done, &error));
                return Ok(());
            }
        }
        loop {
            let branches = &self.branches(&ledger, absent) - &done;
            if branches.is_empty() {
                return Ok(());
            }
            for branch in branches {
                let outcomes =
                    BranchDelivery { parent: self, sink, branch: branch.as_deref(), absent }.run();
                if !outcomes.iter().any(|it| matches!(it, Outcome::Sent(..) | Outcome::Found(..))) {
                    self.delivery.fruitless.fetch_add(1, Ordering::Relaxed);
                }
                if let Some(Outcome::Absent(_)) = outcomes.last() {
                    absent.extend(branch.clone());
                }
                reports.extend(
                    outcomes.into_iter().map(|outcome| self.report(branch.clone(), outcome)),
                );
                done.insert(branch);
            }
            ledger = self.delivery.store.read()?;
        }
    }

    /// The branches that have no target, at the cost of one look-up for all.
    fn rule_out(
        &self,
        sink: &dyn Sink,
        ledger: &Ledger,
        done: &BTreeSet<Option<String>>,
    ) -> Result<Vec<String>> {
        let plans = self.plans(ledger).filter(|plan| self.needs_look_up(plan));
        let branches: BTreeSet<_> = plans.flat_map(Plan::branches).map(str::to_owned).collect();
        let mut branches: Vec<_> =
            branches.into_iter().filter(|it| !done.contains(&Some(it.clone()))).collect();
        if self.delivery.request.trigger.is_attended() || branches.len() < 2 {
            return Ok(Vec::new());
        }
        self.obey_rate_limit()?;
        self.delivery.fruitless.fetch_add(1, Ordering::Relaxed);
        let listed = sink.shortlist(&branches).map_err(|failure| self.note_failure(failure))?;
        branches.retain(|branch| !listed.contains(branch));
        Ok(branches)
    }

    /// The branches on which the sink has work.
    fn branches(&self, ledger: &Ledger, absent: &HashSet<String>) -> BTreeSet<Option<String>> {
        let branches = self.plans(ledger).filter_map(|plan| self.branch_of(plan, absent));
        branches.map(|branch| branch.map(str::to_owned)).collect()
    }

    /// The branch to try for a plan, which is `Some(None)` for a detached HEAD.
    pub fn branch_of<'p>(
        &self,
        plan: &'p Plan,
        absent: &HashSet<String>,
    ) -> Option<Option<&'p str>> {
        if !self.needs_look_up(plan) || plan.branch().is_none() {
            return Some(plan.branch());
        }
        plan.branches().find(|branch| !absent.contains(*branch)).map(Some)
    }

    fn needs_look_up(&self, plan: &Plan) -> bool {
        matches!(self.next_action(plan), Action::Send(due) if due.target.is_none())
    }

    /// The request's plans in which the sink has work.
    pub fn plans<'l>(&self, ledger: &'l Ledger) -> impl Iterator<Item = &'l Plan> {
        let request = self.delivery.request;
        let has_work = |plan: &&Plan| match self.next_action(plan) {
            Action::Retract | Action::Confirm => true,
            Action::Send(due) if due.target.is_some() => true,
            // Only a person can say where a plan from a detached HEAD goes.
            Action::Send(_) => plan.branch().is_some() || request.trigger.is_attended(),
            Action::Wait(_) | Action::Done => request.items_for_number().is_some(),
        };
        ledger.plans().iter().filter(has_work).filter(|plan| request.covers(plan))
    }

    pub fn next_action<'p>(&self, plan: &'p Plan) -> Action<'p> {
        let Delivery { engine, request, .. } = self.delivery;
        match plan.next_action(self.name(), engine.policy(request.trigger.urge())) {
            Action::Send(due) if due.target.is_none() && request.trigger == Trigger::Repair => {
                Action::Done
            }
            action => action,
        }
    }

    fn failures(
        &self,
        branches: impl IntoIterator<Item = Option<String>>,
        error: &Error,
    ) -> Vec<Report> {
        branches
            .into_iter()
            .map(|branch| self.report(branch, Outcome::Failed(error.clone())))
            .collect()
    }

    fn report(&self, branch: Option<String>, mut outcome: Outcome) -> Report {
        if let Outcome::Absent(error) | Outcome::Held(error) | Outcome::Failed(error) = &mut outcome
        {
            *error = self.delivery.engine.redaction().redact_error(error.clone());
        }
        Report { sink: self.name().to_owned(), branch, outcome }
    }

    /// A person sits out a short limit. Any other is an error.
    pub fn obey_rate_limit(&self) -> Result<()> {
        let Some(until) = self.journal()?.retry_at(self.name(), Timestamp::now()) else {
            return Ok(());
        };
        if self.sits_out(until) {
            sleep(time_until(until));
            return Ok(());
        }
        let error = Error::new(format!("a rate limit holds until {until:.0}"));
        Err(Role::Sink.blame(self.name())(
            error.hint("nothing is lost: it is tried again after that"),
        ))
    }

    pub fn sits_out(&self, until: Timestamp) -> bool {
        self.delivery.request.trigger.is_attended()
            && time_until(until) <= self.patience(SHORT_LIMIT)
    }

    /// Keeps a failure's rate limit, and names the sink in its error.
    pub fn note_failure(&self, failure: Failure) -> Error {
        if let (Some(until), Ok(journal)) = (failure.retry_at, self.journal()) {
            journal.note_rate_limit(self.name(), until, Timestamp::now());
        }
        Role::Sink.blame(self.name())(failure.error)
    }

    /// A wait, which `PLAN_TO_GIT_SETTLE_MS` overrules for tests against a local forge.
    pub fn patience(&self, usual: Duration) -> Duration {
        let millis = self.delivery.engine.env.var("PLAN_TO_GIT_SETTLE_MS");
        millis.and_then(|it| it.parse().ok()).map_or(usual, Duration::from_millis)
    }

    pub fn name(&self) -> &str {
        &self.active.name
    }

    pub fn journal(&self) -> Result<Journal> {
        self.delivery.engine.journal()
    }
}

pub fn time_until(moment: Timestamp) -> Duration {
    moment.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
