//! What is stored, and why it is or is not posted. Nothing here writes.

mod listed;
mod reasons;
mod standing;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub(crate) use self::listed::Lister;
pub use self::listed::{ListedItem, SentComments};
pub use self::standing::Label;
pub(crate) use self::standing::StandingFinder;
use super::deliver::Packer;
use crate::ledger::{Due, GitLocation, Insistence, Item, Kind, Ledger, Plan, Policy};
use crate::routing::Routed;
use crate::store::Store;
use crate::{Engine, Error, Result, Update};

/// For this long, a hook's failure or a draft on another branch is worth a mention.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Whose items are listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    ThisBranch,
    AllBranches,
}

/// How much of each plan is listed. A whole text costs a pass of the redactors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Titles,
    Texts,
}

/// What `show` shows.
#[derive(Debug, Serialize)]
pub struct Listing {
    pub branch: Option<String>,
    /// The user holds all that the branch gets.
    pub held: bool,
    pub items: Vec<ListedItem>,
    /// The plans that wait on other branches.
    pub elsewhere: Vec<ListedItem>,
    pub problems: Vec<Error>,
    /// When a hook last ran in this repository.
    #[serde(skip)]
    pub last_hook_run: Option<Timestamp>,
    /// There are older plans, which only [`Extent::AllBranches`] lists.
    #[serde(skip)]
    pub has_archive: bool,
}

/// The ledger as the next delivery would find it.
pub(crate) struct Snapshot {
    store: Store,
    pub ledger: Ledger,
    pub here: GitLocation,
    /// Why the plans' places may be stale.
    pub problems: Vec<Error>,
}

impl Engine {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let store = self.store()?.in_memory()?;
        let Routed { ledger, problems } = match self.route(&store) {
            Ok(routed) => routed,
            Err(error) => Routed { ledger: store.read()?, problems: vec![error] },
        };
        Ok(Snapshot { store, ledger, here: self.here()?, problems })
    }

    pub fn show(&self, extent: Extent, detail: Detail) -> Result<Listing> {
        self.listing(&self.snapshot()?, extent, detail)
    }

    /// The plans, here or anywhere, that have not gone out and still can.
    pub fn waiting_plans(&self) -> Result<Vec<ListedItem>> {
        Ok(self.show(Extent::ThisBranch, Detail::Titles)?.into_waiting_plans())
    }

    pub(crate) fn listing(
        &self,
        snapshot: &Snapshot,
        extent: Extent,
        detail: Detail,
    ) -> Result<Listing> {
        let Snapshot { ledger, here, .. } = snapshot;
        let lister = Lister::new(self);
        let recently = Timestamp::now() - RECENT;
        let mut elsewhere = Vec::new();
        let items = if extent == Extent::AllBranches {
            lister.list(snapshot.store.read_whole()?.items(), detail)
        } else {
            let others = ledger.plans().iter().filter(|plan| !plan.is_at(here));
            let versions = others.filter_map(|plan| Some((plan, plan.latest()?)));
            let is_of_interest = |(_, it): &(&Plan, &Item)| {
                !it.is_posted() && (it.is_approved() || it.at() > recently)
            };
            elsewhere = lister.list(versions.filter(is_of_interest), Detail::Titles);
            elsewhere.retain(|listed| listed.label.is_waiting());
            for listed in elsewhere.iter_mut() {
                // A plan that is with its work needs no remedy, least of all a move to this branch.
                let move_here = format!("`plan-to-git sync {}` posts it here", listed.id);
                listed.remedy = listed.route.is_none().then_some(move_here);
            }
            lister.list(ledger.items().filter(|(plan, _)| plan.is_at(here)), detail)
        };

        let mut problems = Vec::from_iter(self.config.blocker());
        problems.extend(self.switched_off());
        problems.extend(self.store()?.fault()?);
        problems.extend(snapshot.problems.iter().cloned());
        if let Some(failure) = self.status()?.read().hook_failure.filter(|it| it.at > recently) {
            problems.push(failure.error.within(format_args!("a hook failed at {:.0}", failure.at)));
        }
        let problems = problems.into_iter().map(|it| self.redaction().redact_error(it)).collect();
        Ok(Listing {
            branch: here.branch.clone(),
            held: ledger.holds_branch(here),
            items,
            elsewhere,
            problems,
            last_hook_run: snapshot.store.activity().last_hook_run(),
            has_archive: snapshot.store.has_archive(),
        })
    }

    /// One item, by the start of its id.
    pub fn item(&self, prefix: &str) -> Result<Option<ListedItem>> {
        let Snapshot { store, .. } = self.snapshot()?;
        let ledger = store.read_whole()?;
        Ok(Lister::new(self).list([ledger.find(prefix)?], Detail::Texts).pop())
    }

    /// The latest version of each of the branch's plans with its decisions, posted or not.
    pub fn render(&self) -> Result<Update> {
        let Snapshot { ledger, here, .. } = self.snapshot()?;
        let redact = |text: &str| self.redaction().redact(text);
        let policy = Policy { posts_whole_answers: true, ..self.policy(Insistence::WithDrafts) };
        let mut entries = Vec::new();
        for plan in ledger.plans().iter().filter(|plan| plan.is_at(&here)) {
            let version = plan.current(policy).filter(|it| it.text().is_some());
            let decisions = plan.items().iter().filter(|item| item.question().is_some()).collect();
            let due = Due { version, decisions, ..Due::default() };
            if due.items().next().is_some() {
                let packer =
                    Packer { sink: "", target: "", branch: plan.branch(), policy, redact: &redact };
                entries.push(packer.pack(plan, &due, None)?.entry);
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

impl Listing {
    /// The versions that may still be posted, and the decisions that wait without one.
    pub fn into_waiting_plans(self) -> Vec<ListedItem> {
        let mut items: Vec<_> = self.items.into_iter().chain(self.elsewhere).collect();
        items.retain(|item| item.label.is_waiting());
        let versions = items.iter().filter(|item| item.kind == Kind::Plan);
        let leads: Vec<_> = versions.map(|version| version.lead.clone()).collect();
        items.retain(|it| {
            it.kind == Kind::Plan || (it.label != Label::Draft && !leads.contains(&it.lead))
        });
        items
    }
}
