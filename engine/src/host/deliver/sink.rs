//! Delivers to one sink, under that sink's lock, and keeps why anything stays.

use std::collections::{BTreeSet, HashSet};
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;

use super::pass::Pass;
use super::{Asker, DeliveryReport, DeliveryRequest, DeliveryRun, Outcome, Selection};
use crate::config::Delivery;
use crate::hash::hash;
use crate::host::sinks::ActiveSink;
use crate::host::status::Note;
use crate::ledger::{Action, Ledger, Plan, Policy};
use crate::store::Store;
use crate::store::lock::Lock;
use crate::{Engine, Error, Failure, Result, Role, Sink};

/// A person waits this long for a rate limit to pass.
const SHORT_LIMIT: Duration = Duration::from_secs(15);
/// How often a command tries again after a fault that passes.
const RETRIES: usize = 2;

/// One request, for one sink that could be built.
pub struct SinkDelivery<'a> {
    pub(super) shared: &'a DeliveryRun<'a>,
    pub engine: &'a Engine,
    pub store: &'a Store,
    pub request: &'a DeliveryRequest,
    pub name: &'a str,
    pub sink: &'a dyn Sink,
    pub policy: Policy,
}

impl DeliveryRun<'_> {
    pub(super) fn run_sink(&self, active: &ActiveSink, ledger: &Ledger) -> Vec<DeliveryReport> {
        let policy =
            Policy { sink_kind: active.kind, ..self.engine.policy(self.request.insistence) };
        let plans = plans_with_work(ledger, self.request, &active.name, policy);
        let branches: BTreeSet<_> = plans.map(|plan| plan.branch().map(str::to_owned)).collect();
        if branches.is_empty() {
            return Vec::new();
        }
        let failed = |error: &Error| {
            branches.iter().map(|branch| (branch.clone(), Outcome::Failed(error.clone()))).collect()
        };
        let lock = self.lock_sink(&active.name);
        let outcomes: Vec<_> = match (&lock, &active.sink) {
            (Ok(SinkLock::LeftToAnother), _) => return Vec::new(),
            (Err(error), _) | (_, Err(error)) => failed(error),
            (Ok(_), Ok(sink)) => {
                let Self { engine, store, request, .. } = *self;
                let name = &active.name;
                SinkDelivery { shared: self, engine, store, request, name, sink: &**sink, policy }
                    .run()
            }
        };
        let report = |(branch, mut outcome): (Option<String>, Outcome)| {
            if let Outcome::Absent(error) | Outcome::Held(error) | Outcome::Failed(error) =
                &mut outcome
            {
                *error = self.engine.redaction().redact_error(error.clone());
            }
            DeliveryReport { sink: active.name.clone(), branch, outcome }
        };
        let reports: Vec<_> = outcomes.into_iter().map(report).collect();
        if !self.request.dry_run {
            self.take_notes(&active.name, &reports);
        }
        reports
    }

    fn lock_sink(&self, sink: &str) -> Result<SinkLock> {
        if self.request.dry_run {
            return Ok(SinkLock::NotNeeded);
        }
        let path = self.engine.repo()?.side_dir().join(format!("{}.lock", hash([sink])));
        let is_detached = self.request.asker == Asker::Hook
            && self.request.selection == Selection::All
            && self.engine.delivery() == Delivery::Background;
        let lock =
            if is_detached { Lock::wait_alone(&path)? } else { Some(Lock::wait(&path, None)?) };
        Ok(lock.map_or(SinkLock::LeftToAnother, |lock| SinkLock::Ours { _lock: lock }))
    }

    /// Keeps why each branch's plans stay, for `show` and the watcher.
    fn take_notes(&self, sink: &str, reports: &[DeliveryReport]) {
        let (Ok(ledger), Ok(status)) = (self.store.read(), self.engine.status()) else { return };
        let live: HashSet<_> = ledger.plans().iter().flat_map(Plan::branches_of_interest).collect();
        let at = Timestamp::now();
        status.update(|status| {
            let notes = status.notes_of(sink);
            let is_outdated =
                |branch: &String| reports.iter().any(|it| it.branch.as_ref() == Some(branch));
            notes.retain(|branch, _| live.contains(branch.as_str()) && !is_outdated(branch));
            for report in reports {
                if let Some((branch, (kind, error))) =
                    report.branch.as_ref().zip(report.outcome.note())
                    && notes.get(branch).is_none_or(|note| note.kind < kind)
                {
                    notes.insert(branch.clone(), Note { at, error: error.clone(), kind });
                }
            }
        });
    }
}

/// Who delivers to a sink now.
enum SinkLock {
    Ours {
        _lock: Lock,
    },
    /// Another process waits for the lock, and will do our work too.
    LeftToAnother,
    NotNeeded,
}

impl SinkDelivery<'_> {
    /// A hook tries once, and leaves the rest to the watcher. A command waits and tries again.
    fn run(&self) -> Vec<(Option<String>, Outcome)> {
        let mut retries = if self.request.is_attended() { RETRIES } else { 0 };
        let mut outcomes = Vec::new();
        loop {
            let mut pass = Pass::new(self);
            pass.run();
            for until in pass.failures.iter().filter_map(|(_, failure)| failure.retry_at) {
                self.note_rate_limit(until);
            }
            let passes = |(_, failure): &(_, Failure)| {
                failure.retry_at.map_or(failure.unsure, |until| self.sits_out(until))
            };
            if retries > 0 && pass.failures.iter().any(passes) {
                retries -= 1;
                outcomes.extend(pass.outcomes.into_iter().filter(|(_, it)| it.note().is_none()));
                continue;
            }
            pass.drop_failures_that_have_landed();
            outcomes.extend(pass.outcomes);
            for (branch, failure) in pass.failures {
                outcomes
                    .push((branch, Outcome::Failed(Role::Sink.blame(self.name)(failure.error))));
            }
            return outcomes;
        }
    }

    /// The request's plans for which the sink has something to do.
    pub fn plans<'l>(&self, ledger: &'l Ledger) -> impl Iterator<Item = &'l Plan> {
        plans_with_work(ledger, self.request, self.name, self.policy)
    }

    pub fn next_action<'p>(&self, plan: &'p Plan) -> Action<'p> {
        next_action(plan, self.request, self.name, self.policy)
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        self.store.update(|ledger| Ok(change(ledger)))
    }

    /// Waits for a short rate limit to end, if a person asked for this delivery. Any other limit is
    /// an error.
    pub fn obey_rate_limit(&self) -> Result<()> {
        let Some(until) = self.engine.status()?.read().retry_at(self.name, Timestamp::now()) else {
            return Ok(());
        };
        if self.sits_out(until) {
            sleep(time_until(until));
            return Ok(());
        }
        let error = Error::new(format!("a rate limit holds until {until:.0}"));
        Err(error.hint("nothing is lost: it is tried again after that"))
    }

    fn sits_out(&self, until: Timestamp) -> bool {
        self.request.is_attended() && time_until(until) <= self.wait_time(SHORT_LIMIT)
    }

    fn note_rate_limit(&self, until: Timestamp) {
        if let Ok(status) = self.engine.status() {
            status.update(|status| status.note_rate_limit(self.name, until, Timestamp::now()));
        }
    }

    /// A wait, which `PLAN_TO_GIT_SETTLE_MS` overrules for tests against a local forge.
    pub fn wait_time(&self, usual: Duration) -> Duration {
        let millis = self.engine.env.var("PLAN_TO_GIT_SETTLE_MS");
        millis.and_then(|it| it.parse().ok()).map_or(usual, Duration::from_millis)
    }
}

fn plans_with_work<'l>(
    ledger: &'l Ledger,
    request: &DeliveryRequest,
    sink: &str,
    policy: Policy,
) -> impl Iterator<Item = &'l Plan> {
    let has_work = move |plan: &&Plan| match next_action(plan, request, sink, policy) {
        Action::Retract | Action::Confirm | Action::Link => true,
        Action::Send(due) if due.target.is_some() || plan.merge().is_some() => true,
        // Only a person can say where a plan from a detached HEAD goes.
        Action::Send(_) => plan.branch().is_some() || request.is_attended(),
        Action::Wait(_) | Action::Done => request.items_for_number().is_some(),
    };
    ledger.plans().iter().filter(|plan| request.covers(plan)).filter(has_work)
}

fn next_action<'p>(
    plan: &'p Plan,
    request: &DeliveryRequest,
    sink: &str,
    policy: Policy,
) -> Action<'p> {
    let only_repairs = request.selection == Selection::Repairs;
    match plan.next_action(sink, policy) {
        Action::Send(due) if due.target.is_none() && only_repairs => Action::Done,
        Action::Link if only_repairs || request.number.is_some() => Action::Done,
        action => action,
    }
}

pub fn time_until(moment: Timestamp) -> Duration {
    moment.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
