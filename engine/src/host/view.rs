//! What is stored, and why it is or is not posted. Nothing here writes.

mod listed;
mod queue;
mod reasons;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub(crate) use self::listed::Lister;
pub use self::listed::{Link, Listed};
pub(crate) use self::queue::Forge;
pub(crate) use self::reasons::explain;
use super::deliver::OutgoingEntry;
use crate::ledger::{DeliveryState, Due, GitLocation, Item, Ledger, Plan, Urge};
use crate::store::Store;
use crate::{Engine, Error, Result, Update, routing};

/// For this long, a hook's failure or a draft on another branch is worth a mention.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What `show` shows.
#[derive(Debug, Serialize)]
pub struct Listing {
    pub branch: Option<String>,
    /// The user holds all that the branch gets.
    pub held: bool,
    pub items: Vec<Listed>,
    /// The plans that wait on other branches.
    pub elsewhere: Vec<Listed>,
    pub problems: Vec<Error>,
}

/// The ledger as the next delivery would find it.
pub(crate) struct Snapshot {
    store: Store,
    pub ledger: Ledger,
    pub here: GitLocation,
    /// Why the plans' places may be stale.
    pub problem: Option<Error>,
}

impl Engine {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let store = self.store()?.in_memory()?;
        let (ledger, problem) = match self.route(&store) {
            Ok(ledger) => (ledger, None),
            Err(error) => (store.read()?, Some(error)),
        };
        Ok(Snapshot { store, ledger, here: routing::here(self.repo()?, Timestamp::now()), problem })
    }

    /// The current branch's items, or all. Whole texts cost a pass of the redactors each.
    pub fn show(&self, all: bool, with_text: bool) -> Result<Listing> {
        self.listing(&self.snapshot()?, all, with_text, Forge::Ask)
    }

    /// How many plans, here or anywhere, have not gone out and still can.
    pub fn count_waiting(&self) -> Result<usize> {
        let listing = self.listing(&self.snapshot()?, false, false, Forge::Leave)?;
        let items = listing.items.iter().chain(&listing.elsewhere);
        Ok(items.filter(|item| is_waiting(item.state)).count())
    }

    pub(crate) fn listing(
        &self,
        snapshot: &Snapshot,
        all: bool,
        with_text: bool,
        forge: Forge,
    ) -> Result<Listing> {
        let Snapshot { ledger, here, .. } = snapshot;
        let lister = Lister::new(self, here, forge);
        let recently = Timestamp::now() - RECENT;
        let mut elsewhere = Vec::new();
        let items = if all {
            lister.list(snapshot.store.read_whole()?.items(), with_text)
        } else {
            let others = ledger.plans().iter().filter(|plan| !plan.is_at(here));
            let versions = others.filter_map(|plan| Some((plan, plan.latest()?)));
            let is_of_interest = |(_, it): &(&Plan, &Item)| {
                !it.is_posted() && (it.is_approved() || it.at() > recently)
            };
            elsewhere = lister.list(versions.filter(is_of_interest), false);
            elsewhere.retain(|listed| is_waiting(listed.state));
            for listed in elsewhere.iter_mut() {
                // A plan that is with its work needs no remedy, least of all a move to this branch.
                let move_here = format!("`plan-to-git sync {}` posts it here", listed.id);
                listed.remedy = listed.route.is_none().then_some(move_here);
            }
            lister.list(ledger.items().filter(|(plan, _)| plan.is_at(here)), with_text)
        };

        let mut problems = Vec::from_iter(self.config.blocker());
        problems.extend(self.switched_off());
        problems.extend(self.store()?.fault()?);
        problems.extend(snapshot.problem.clone());
        if let Some(failure) = self.journal()?.last_hook_failure().filter(|it| it.at > recently) {
            problems.push(failure.error.within(format_args!("a hook failed at {:.0}", failure.at)));
        }
        let problems = problems.into_iter().map(|it| self.redaction().redact_error(it)).collect();
        Ok(Listing {
            branch: here.branch.clone(),
            held: ledger.holds_branch(here),
            items,
            elsewhere,
            problems,
        })
    }

    /// One item, by the start of its id.
    pub fn item(&self, prefix: &str) -> Result<Option<Listed>> {
        let Snapshot { store, here, .. } = self.snapshot()?;
        let ledger = store.read_whole()?;
        Ok(Lister::new(self, &here, Forge::Ask).list([ledger.find(prefix)?], true).pop())
    }

    /// The latest version of each of the branch's plans with its decisions, posted or not.
    pub fn render(&self) -> Result<Update> {
        let Snapshot { ledger, here, .. } = self.snapshot()?;
        let redact = |text: &str| self.redaction().redact(text);
        let mut entries = Vec::new();
        for plan in ledger.plans().iter().filter(|plan| plan.is_at(&here)) {
            let version = plan.current(self.policy(Urge::Now)).filter(|it| it.text().is_some());
            let decisions = plan.items().iter().filter(|item| item.question().is_some()).collect();
            let due = Due { version, decisions, target: None };
            if due.items().next().is_some() {
                entries
                    .push(OutgoingEntry::pack(plan, &due, ("", ""), plan.branch(), &redact)?.entry);
            }
        }
        // Decisions that wait for a plan read best as one list.
        entries.dedup_by(|next, kept| {
            let are_loose = next.plan.is_none() && kept.plan.is_none();
            if are_loose {
                kept.decisions.append(&mut next.decisions);
            }
            are_loose
        });
        Ok(Update { target: String::new(), entries })
    }
}

pub(crate) fn is_waiting(state: DeliveryState) -> bool {
    matches!(state, DeliveryState::Queued | DeliveryState::Held | DeliveryState::Pending)
}
