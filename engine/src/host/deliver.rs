//! Gets each sink's queue out, once.
//!
//! The intent is stored before every message, and its outcome after. Where the outcome is
//! unknown, the sink looks for the message before it is sent again.

mod courier;
mod intent;
mod parcel;
mod scrub;

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::thread;

use crate::follow;
use crate::git::history::History;
use crate::hash::hash;
use crate::state::{Item, Kind, Place, State};
use crate::store::lock::Lock;
use crate::thread::{Standing, Thread};
use crate::{Engine, Entry, Error, Receipt, Result, Status, Update};
use courier::Courier;
pub(crate) use parcel::Parcel;

/// What to deliver, and for whom.
#[derive(Clone, Debug, Default)]
pub struct Errand {
    /// Only these items, which are first brought to the current branch.
    pub ids: Vec<String>,
    /// Every branch, not just the current one.
    pub all: bool,
    /// The pull request that the user named.
    pub number: Option<u64>,
    pub dry_run: bool,
    hook: Option<HookErrand>,
}

#[derive(Clone, Debug)]
struct HookErrand {
    /// The user may have left it by the time that a detached process gets to work.
    branch: String,
    detached: bool,
}

impl Errand {
    pub fn new(ids: Vec<String>, all: bool, number: Option<u64>, dry_run: bool) -> Self {
        Self { ids, all, number, dry_run, hook: None }
    }

    pub(crate) fn for_hook(branch: String, detached: bool) -> Self {
        Self { hook: Some(HookErrand { branch, detached }), ..Self::default() }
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
    /// There is no place to send to yet.
    Absent(Error),
    Held(Error),
    Failed(Error),
}

impl Engine {
    /// An error means that no sink was tried. With nothing to deliver, there are no reports.
    pub fn deliver(&self, errand: &Errand) -> Result<Vec<Report>> {
        let store = self.store()?;
        if let Some(blocker) = self.config.blocker() {
            return Err(blocker);
        }
        let history = History::new(self.repo()?.clone());
        let (here, sinks) = (follow::here(&history), self.sinks(false));
        let prepare = |state: &mut State| {
            follow::settle(state, &history, &[], &sinks);
            let ids = errand.ids.iter().map(|id| bring_here(state, id, &here, &sinks));
            ids.collect::<Result<Vec<_>>>()
        };
        let (ids, state) = store.apply(errand.dry_run, prepare)?;
        let is_away =
            errand.hook.as_ref().is_some_and(|it| Some(&it.branch) != here.branch.as_ref());
        if !errand.dry_run && !is_away {
            self.scrub(&store, &state, &here)?;
        }

        let errand = &Errand { ids, ..errand.clone() };
        let run = |sink: &str| {
            self.deliver_to(sink, errand, &state, &here).unwrap_or_else(|error| {
                let (sink, branch) = (sink.to_owned(), here.branch.clone());
                vec![Report { sink, branch, outcome: Outcome::Failed(error) }]
            })
        };
        // Side by side, so that a sink that hangs holds up no other.
        let sinks = self.sinks(errand.hook.is_some());
        Ok(thread::scope(|scope| {
            let runs: Vec<_> = sinks.iter().map(|sink| scope.spawn(|| run(sink))).collect();
            runs.into_iter()
                .flat_map(|run| run.join().unwrap_or_else(|it| resume_unwind(it)))
                .collect()
        }))
    }

    fn deliver_to(
        &self,
        name: &str,
        errand: &Errand,
        state: &State,
        here: &Place,
    ) -> Result<Vec<Report>> {
        let threads = state.threads();
        let owed = threads.iter().filter(|thread| thread.concerns(name));
        let mut branches: BTreeSet<_> =
            owed.filter_map(|it| Some(&it.lead()?.place.branch)).collect();
        branches.retain(|&branch| match &errand.hook {
            Some(hook) => branch.as_ref() == Some(&hook.branch),
            None => *branch == here.branch || (errand.all && branch.is_some()),
        });
        if branches.is_empty() {
            return Ok(Vec::new());
        }
        let _turn = match errand.dry_run {
            true => None,
            false => match self.take_turn(name, errand)? {
                None => return Ok(Vec::new()),
                turn => turn,
            },
        };
        let (sink, store, journal) = (self.sink(name), &self.store()?, &self.journal()?);
        let mut reports = Vec::new();
        for branch in branches {
            let place = &Place { branch: branch.clone(), ..here.clone() };
            let is_here = place.is_at(here);
            let courier = Courier { engine: self, store, journal, name, errand, place, is_here };
            let report = |outcome| Report { sink: name.into(), branch: branch.clone(), outcome };
            reports.extend(courier.run(sink.as_deref(), state).into_iter().map(report));
        }
        Ok(reports)
    }

    /// Waits to be the sink's only deliverer. A detached one leaves instead if another is waiting
    /// for the same branch: that one has yet to read the state, so it will see our items too.
    fn take_turn(&self, sink: &str, errand: &Errand) -> Result<Option<Lock>> {
        let path = |parts: &[&str]| {
            Ok::<_, Error>(self.repo()?.side_dir().join(format!("{}.lock", hash(parts))))
        };
        let Some(hook) = errand.hook.as_ref().filter(|hook| hook.detached) else {
            return Lock::wait(&path(&[sink])?, None).map(Some);
        };
        let seat_path = path(&[sink, &hook.branch])?;
        let Some(_seat) = Lock::attempt(&seat_path)? else { return Ok(None) };
        let turn = Lock::wait(&path(&[sink])?, None)?;
        // Or there would be one for every branch there ever was.
        let _ = std::fs::remove_file(seat_path);
        Ok(Some(turn))
    }
}

/// Moves an item's thread to the current place and lifts its holds. Returns its full id.
fn bring_here(state: &mut State, prefix: &str, here: &Place, sinks: &[String]) -> Result<String> {
    let index = state.find(prefix)?;
    let id = state.items[index].id.clone();
    let threads = state.threads();
    let thread = threads.iter().find(|thread| thread.items().any(|item| item.id == id));
    let standings = thread.map(|thread| thread.standings(sinks)).unwrap_or_default();
    let standing = standings.iter().find(|(item, _)| item.id == id).map(|&(_, standing)| standing);
    let refuse = |why: &str| {
        Err(Error::new(format!("{prefix} {why}"))
            .hint("`plan-to-git show --all` lists what can be posted"))
    };
    match standing {
        Some(Standing::Rejected) => return refuse("was rejected or undone, so it is never posted"),
        Some(Standing::Superseded) => {
            return refuse("has a later version, which is posted in its place");
        }
        Some(Standing::Posted) => return Ok(id),
        _ => {}
    }
    let has_stayed = |plan: &Item| plan.is_posted(sinks) && !plan.belongs_at(here);
    let is_alone = standing == Some(Standing::Waiting)
        || thread.and_then(Thread::head).is_some_and(has_stayed);
    let along = standings
        .iter()
        .filter(|(item, _)| if is_alone { item.id == id } else { !item.is_posted(sinks) });
    let along: BTreeSet<_> = along.map(|(item, _)| item.id.clone()).collect();
    for item in state.items.iter_mut().filter(|item| along.contains(&item.id)) {
        if !item.place.is_at(here) || item.hold.is_some() {
            item.place = Place { commit: item.place.commit.take(), fixed: true, ..here.clone() };
        }
        item.hold = None;
    }
    let item = &mut state.items[index];
    match item.kind {
        Kind::Decision if is_alone => (item.plan, item.tentative) = (Some(id.clone()), false),
        Kind::Plan if item.status == Status::Pending => item.status = Status::Proposed,
        _ => {}
    }
    Ok(id)
}
