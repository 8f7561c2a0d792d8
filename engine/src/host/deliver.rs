//! Gets each sink's queue out, once.
//!
//! The intent is stored before every message, and its outcome after. Where the outcome is
//! unknown, the sink looks for the message before it is sent again.

mod admission;
mod branch;
mod entry;
mod known;
mod notes;
mod repair;
mod rules;
mod send;
mod sink;
mod unattended;

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::sync::atomic::AtomicUsize;
use std::thread;

use jiff::Timestamp;

pub(crate) use self::entry::OutgoingEntry;
use self::rules::RuleBook;
use self::sink::SinkDelivery;
pub use self::unattended::DELIVER_COMMAND;
use super::sinks::ActiveSink;
use crate::ledger::{Action, GitLocation, Item, Ledger, Plan, Urge};
use crate::store::Store;
use crate::{Engine, Entry, Error, Receipt, Result, Role, Update, routing};

/// What `sync` was asked to do.
#[derive(Clone, Debug, Default)]
pub struct SyncOptions {
    /// Only these items, which are first brought to the current branch.
    pub ids: Vec<String>,
    /// Every branch, not just the current one.
    pub all: bool,
    /// The pull request that the user named.
    pub number: Option<u64>,
    pub dry_run: bool,
    /// The request will be repeated until there is a pull request.
    pub will_wait: bool,
}

/// What to deliver, and for whom.
#[derive(Clone, Debug)]
pub struct DeliveryRequest {
    trigger: Trigger,
    /// Only the plans that have one of these items. `None` stands for all.
    items: Option<BTreeSet<String>>,
    number: Option<u64>,
    dry_run: bool,
    made_at: Timestamp,
}

/// Who wants a delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// `sync`, for a branch or for all.
    Sync,
    /// `sync ID`. The items have been released already.
    SyncItems,
    /// `sync --wait`. What was due when it began has been set free. Later drafts and holds count.
    SyncWait,
    Import,
    /// `retract` or `edit`: only deletions, and what they leave owed.
    Repair,
    /// A hook, or a command that brings a plan as a hook would.
    Hook,
    Watcher,
}

impl Trigger {
    /// Whether somebody is waiting for the result, so that a passing fault is worth sitting out.
    fn is_attended(self) -> bool {
        !matches!(self, Self::Hook | Self::Watcher)
    }

    fn is_sync(self) -> bool {
        matches!(self, Self::Sync | Self::SyncItems | Self::SyncWait)
    }

    fn urge(self) -> Urge {
        match self {
            Self::Sync => Urge::NowWithHeld,
            Self::Import => Urge::Now,
            Self::SyncWait => Urge::Soon,
            Self::SyncItems | Self::Repair | Self::Hook | Self::Watcher => Urge::None,
        }
    }
}

impl DeliveryRequest {
    pub(crate) fn new(trigger: Trigger, items: Option<Vec<String>>) -> Self {
        let items = items.map(BTreeSet::from_iter);
        Self { trigger, items, number: None, dry_run: false, made_at: Timestamp::now() }
    }

    fn covers(&self, plan: &Plan) -> bool {
        self.items.as_ref().is_none_or(|ids| plan.items().iter().any(|it| ids.contains(it.id())))
    }

    /// The items that go to the named pull request, wherever else they are.
    fn items_for_number(&self) -> Option<&BTreeSet<String>> {
        match (self.trigger, self.number) {
            (Trigger::SyncItems, Some(_)) => self.items.as_ref(),
            _ => None,
        }
    }
}

/// One thing that happened, for one sink on one branch.
#[derive(Debug)]
pub struct Report {
    pub sink: String,
    pub branch: Option<String>,
    pub outcome: Outcome,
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

/// One run of a request over all sinks.
struct Delivery<'a> {
    engine: &'a Engine,
    store: &'a Store,
    request: &'a DeliveryRequest,
    rules: RuleBook<'a>,
    /// How many look-ups have led to no post.
    fruitless: AtomicUsize,
}

impl Engine {
    /// Posts now. The request that it returns means the same plans, whatever is checked out later.
    pub fn sync(&self, options: &SyncOptions) -> Result<(DeliveryRequest, Vec<Report>)> {
        self.config.blocker().map_or(Ok(()), Err)?;
        let store = if options.dry_run { self.store()?.in_memory()? } else { self.store()? };
        let here = routing::here(self.repo()?, Timestamp::now());
        let mut request = DeliveryRequest::new(Trigger::Sync, None);
        request.number = options.number;
        request.dry_run = options.dry_run;
        let mut ledger = self.route(&store)?;
        if !options.ids.is_empty() {
            request.trigger = Trigger::SyncItems;
            let ids = store.update_named(&options.ids, |ledger| {
                let ids = ledger.resolve(&options.ids)?;
                ids.iter().try_for_each(|id| ledger.release(id, &here)).map(|()| ids)
            })?;
            request.items = Some(ids.into_iter().collect());
            ledger = store.read()?;
        } else if !options.all {
            request.items = Some(items_at(&ledger, &here).into_iter().collect());
        }
        if options.will_wait && request.trigger == Trigger::Sync {
            let due = self.unsent_and_due(&ledger, &request);
            store.update(|ledger| {
                ledger.set_free(&due);
                Ok(())
            })?;
            request.trigger = Trigger::SyncWait;
            ledger = store.read()?;
        }
        let reports = self.deliver(&store, &ledger, &request)?;
        Ok((request, reports))
    }

    /// The ids of the items that a request would post for the first time.
    fn unsent_and_due<'a>(
        &self,
        ledger: &'a Ledger,
        request: &DeliveryRequest,
    ) -> BTreeSet<&'a str> {
        let policy = self.policy(request.trigger.urge());
        let sinks = self.config.active(Role::Sink);
        let mut ids = BTreeSet::new();
        for plan in ledger.plans().iter().filter(|plan| request.covers(plan)) {
            for sink in &sinks {
                if let Action::Send(due) = plan.next_action(sink, policy) {
                    ids.extend(due.items().filter(|item| !item.is_posted()).map(Item::id));
                }
            }
        }
        ids
    }

    /// Routes, and then carries out a request. An error means that no sink was tried.
    pub(crate) fn route_and_deliver(&self, request: &DeliveryRequest) -> Result<Vec<Report>> {
        self.config.blocker().map_or(Ok(()), Err)?;
        let store = self.store()?;
        self.deliver(&store, &self.route(&store)?, request)
    }

    pub(crate) fn route(&self, store: &Store) -> Result<Ledger> {
        routing::route(self.repo()?, store, Timestamp::now())
    }

    /// Delivers for a command, and leaves what still waits to the watcher.
    pub(crate) fn deliver(
        &self,
        store: &Store,
        ledger: &Ledger,
        request: &DeliveryRequest,
    ) -> Result<Vec<Report>> {
        if ledger.plans().is_empty() {
            return Ok(Vec::new());
        }
        let sinks =
            if request.trigger == Trigger::Hook { self.hook_sinks() } else { self.all_sinks() };
        let delivery = Delivery::new(self, store, request);
        let reports = delivery.run(&sinks, ledger)?;
        if !request.dry_run {
            self.withdraw_settled_notices(ledger, &reports);
            let hook_sinks = self.hook_sink_names();
            let sinks: Vec<_> =
                sinks.into_iter().filter(|it| hook_sinks.contains(&&*it.name)).collect();
            self.plan_ahead(store, &sinks, |_| {})?;
        }
        Ok(reports)
    }
}

impl<'a> Delivery<'a> {
    fn new(engine: &'a Engine, store: &'a Store, request: &'a DeliveryRequest) -> Self {
        Self {
            engine,
            store,
            request,
            rules: RuleBook::new(engine),
            fruitless: AtomicUsize::new(0),
        }
    }

    /// The sinks run side by side, so that one that hangs holds up no other.
    fn run(&self, sinks: &[ActiveSink], ledger: &Ledger) -> Result<Vec<Report>> {
        let reports: Vec<_> = thread::scope(|scope| {
            let run = |sink| {
                scope.spawn(move || SinkDelivery { delivery: self, active: sink }.run(ledger))
            };
            let runs: Vec<_> = sinks.iter().map(run).collect();
            let join = |run: thread::ScopedJoinHandle<_>| {
                run.join().unwrap_or_else(|it| resume_unwind(it))
            };
            runs.into_iter().flat_map(join).collect()
        });
        if !self.request.dry_run
            && !matches!(self.request.trigger, Trigger::Watcher | Trigger::Repair)
        {
            let has_failed =
                reports.iter().any(|report| matches!(report.outcome, Outcome::Failed(_)));
            // A redactor that fails has been reported already if anything was to be sent.
            self.rules
                .scrub(self.store, ledger)
                .or_else(|error| if has_failed { Ok(()) } else { Err(error) })?;
        }
        Ok(reports)
    }
}

/// One id from each plan that is at a location.
pub(crate) fn items_at(ledger: &Ledger, location: &GitLocation) -> Vec<String> {
    let plans = ledger.plans().iter().filter(|plan| plan.is_at(location));
    plans.filter_map(|plan| Some(plan.lead()?.id().to_owned())).collect()
}

/// As in `"Cache prices" and 2 decisions`.
pub fn describe(entries: &[Entry]) -> String {
    let plans: Vec<_> = entries.iter().filter_map(|entry| entry.plan.as_ref()).collect();
    let plans = match plans[..] {
        [] => None,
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
