//! Gets each sink's queue out, once.
//!
//! The intent is stored before every message, and its outcome after. Where the outcome is
//! unknown, the sink looks for the message before it is sent again.
//!
//! A `DeliveryRun` gives each sink a `SinkDelivery`, which makes one `Pass` or, after a short
//! fault, a few. A pass finds each entry's `Destination`, and then sends the entries there.

mod cuts;
mod destination;
mod entry;
mod known;
mod links;
mod look_ups;
mod pass;
mod repair;
mod rules;
mod send;
mod sink;
mod sync;
mod unattended;

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::sync::atomic::AtomicUsize;
use std::thread;

use jiff::Timestamp;

pub(crate) use self::entry::{Packer, published_answer};
use self::rules::RuleBook;
pub use self::sync::SyncOptions;
pub use self::unattended::DELIVER_COMMAND;
use super::sinks::ActiveSink;
use super::status::NoteKind;
use crate::ledger::{Insistence, Ledger, Plan, SinkKind};
use crate::store::Store;
use crate::{Engine, Entry, Error, Receipt, Result, Update};

/// What to deliver, and for whom.
#[derive(Clone, Debug)]
pub struct DeliveryRequest {
    asker: Asker,
    insistence: Insistence,
    selection: Selection,
    /// The pull request that the user named.
    number: Option<u64>,
    /// The user ran `sync`, which also posts on a project to which they cannot push.
    is_sync: bool,
    dry_run: bool,
    made_at: Timestamp,
}

/// Who wants a delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    /// A person is waiting for the result, so a short fault is waited out and tried again.
    Person,
    /// A hook, or a command that brings a plan as a hook would.
    Hook,
    Watcher,
}

/// Which plans a delivery is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    All,
    /// The plans that have one of these items.
    PlansOf(BTreeSet<String>),
    /// The same, where the user has named each item.
    Named(BTreeSet<String>),
    /// Only deletions, and what they leave owed.
    Repairs,
}

impl DeliveryRequest {
    pub(crate) fn new(asker: Asker, selection: Selection) -> Self {
        Self {
            asker,
            insistence: Insistence::None,
            selection,
            number: None,
            is_sync: false,
            dry_run: false,
            made_at: Timestamp::now(),
        }
    }

    fn is_attended(&self) -> bool {
        self.asker == Asker::Person
    }

    fn covers(&self, plan: &Plan) -> bool {
        match &self.selection {
            Selection::All | Selection::Repairs => true,
            Selection::PlansOf(ids) | Selection::Named(ids) => {
                plan.items().iter().any(|it| ids.contains(it.id()))
            }
        }
    }

    /// The items that go to the named pull request, wherever else they are.
    fn items_for_number(&self) -> Option<&BTreeSet<String>> {
        match (&self.selection, self.number) {
            (Selection::Named(ids), Some(_)) => Some(ids),
            _ => None,
        }
    }
}

/// One thing that happened, for one sink on one branch.
#[derive(Debug)]
pub struct DeliveryReport {
    pub sink: String,
    pub branch: Option<String>,
    pub outcome: Outcome,
}

impl DeliveryReport {
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed(_))
    }
}

#[derive(Debug)]
pub enum Outcome {
    Sent(Vec<Entry>, Receipt),
    /// These were there already.
    Found(Vec<Entry>, Receipt),
    WouldSend(Update),
    /// These messages are gone from this target.
    Deleted(String, Vec<Receipt>),
    /// The sink has no way to delete its messages.
    CannotDelete,
    /// There is no place to send to yet.
    Absent(Error),
    Held(Error),
    Failed(Error),
}

impl Outcome {
    /// Why nothing was posted, if that is what it says.
    pub(crate) fn note(&self) -> Option<(NoteKind, &Error)> {
        match self {
            Self::Absent(error) => Some((NoteKind::Absent, error)),
            Self::Held(error) => Some((NoteKind::Held, error)),
            Self::Failed(error) => Some((NoteKind::Failed, error)),
            Self::Sent(..)
            | Self::Found(..)
            | Self::WouldSend(_)
            | Self::Deleted(..)
            | Self::CannotDelete => None,
        }
    }
}

/// One run of a request over all sinks.
struct DeliveryRun<'a> {
    engine: &'a Engine,
    store: &'a Store,
    request: &'a DeliveryRequest,
    rules: RuleBook<'a>,
    /// How many look-ups have led to no post.
    fruitless: AtomicUsize,
}

impl Engine {
    /// Routes, and then carries out a request. An error means that no sink was tried.
    pub(crate) fn route_and_deliver(
        &self,
        request: &DeliveryRequest,
    ) -> Result<Vec<DeliveryReport>> {
        self.config.ensure_posting_allowed()?;
        let store = self.store()?;
        self.deliver(&store, &self.route(&store)?.ledger, request)
    }

    /// Delivers for a command, and leaves what still waits to the watcher.
    pub(crate) fn deliver(
        &self,
        store: &Store,
        ledger: &Ledger,
        request: &DeliveryRequest,
    ) -> Result<Vec<DeliveryReport>> {
        if ledger.plans().is_empty() {
            return Ok(Vec::new());
        }
        let sinks = if request.asker == Asker::Hook { self.hook_sinks() } else { self.all_sinks() };
        let delivery = DeliveryRun::new(self, store, request);
        let reports = delivery.run(&sinks, ledger)?;
        if !request.dry_run {
            self.withdraw_settled_notices(&store.read()?, &reports);
            let hook_sinks = self.hook_sink_names();
            let sinks: Vec<_> =
                sinks.into_iter().filter(|it| hook_sinks.contains(&&*it.name)).collect();
            self.update_schedule(store, &sinks, |_| {})?;
        }
        Ok(reports)
    }
}

impl<'a> DeliveryRun<'a> {
    fn new(engine: &'a Engine, store: &'a Store, request: &'a DeliveryRequest) -> Self {
        Self {
            engine,
            store,
            request,
            rules: RuleBook::new(engine),
            fruitless: AtomicUsize::new(0),
        }
    }

    fn run(&self, sinks: &[ActiveSink], ledger: &Ledger) -> Result<Vec<DeliveryReport>> {
        // A sink for commits takes only what the others have found no pull request for.
        let (first, last): (Vec<_>, Vec<_>) =
            sinks.iter().partition(|it| it.kind == SinkKind::Branches);
        let mut reports = self.side_by_side(&first, ledger);
        if !last.is_empty() {
            reports.extend(self.side_by_side(&last, &self.store.read()?));
        }
        let request = self.request;
        if !request.dry_run
            && request.asker != Asker::Watcher
            && request.selection != Selection::Repairs
        {
            let has_failed = reports.iter().any(DeliveryReport::has_failed);
            let scrubbed = self.rules.scrub(self.store, ledger);
            // A redactor that fails has been reported already if anything was to be sent.
            if !has_failed {
                scrubbed?;
            }
        }
        Ok(reports)
    }

    /// A sink that hangs holds up no other.
    fn side_by_side(&self, sinks: &[&ActiveSink], ledger: &Ledger) -> Vec<DeliveryReport> {
        thread::scope(|scope| {
            let runs: Vec<_> =
                sinks.iter().map(|sink| scope.spawn(|| self.run_sink(sink, ledger))).collect();
            runs.into_iter()
                .flat_map(|run| run.join().unwrap_or_else(|it| resume_unwind(it)))
                .collect()
        })
    }
}

/// As in `"Cache prices" and 2 decisions`.
pub fn describe(entries: &[Entry]) -> String {
    let plans: Vec<_> = entries.iter().filter_map(|entry| entry.plan.as_ref()).collect();
    let plans = match plans[..] {
        [] => None,
        [plan] if entries.iter().any(|entry| entry.link.is_some()) => {
            Some(format!("a link to \"{}\"", plan.title))
        }
        [plan] => Some(format!("\"{}\"", plan.title)),
        _ => Some(format!("{} plans", plans.len())),
    };
    let decisions = match entries.iter().map(|entry| entry.decisions.len()).sum() {
        0usize => None,
        1 => Some("1 decision".to_owned()),
        count => Some(format!("{count} decisions")),
    };
    match (plans, decisions) {
        (Some(plans), Some(decisions)) => format!("{plans} and {decisions}"),
        (plans, decisions) => {
            plans.or(decisions).unwrap_or("the comment of an earlier attempt".into())
        }
    }
}
