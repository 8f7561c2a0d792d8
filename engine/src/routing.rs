//! Finds each plan's work, and the branches that hold it.
//!
//! Hooks only note when and where a session's turns took place. Routing runs afterwards. It reads
//! from git which lines those turns changed ([`turns`]), and then where they were committed
//! ([`placement`]). While no turn has ended and no branch has moved, it costs one call of git.

mod boilerplate;
mod branches;
mod by_session;
mod history;
mod matching;
mod placement;
mod renames;
mod turn_files;
mod turns;

use std::cmp::Reverse;

use jiff::Timestamp;

use self::branches::Branches;
pub use self::history::History;
use self::placement::Placer;
use self::turns::TurnReader;
use crate::git::Repo;
use crate::git::graph::Refs;
use crate::git::reflogs::Reflogs;
use crate::hash::hash;
use crate::ledger::{GitLocation, Ledger, Observation, Placement, Plan, Turn};
use crate::reading::PlanFilePatterns;
use crate::store::Store;
use crate::{Error, Result};

/// Only this many of the newest plans follow their work. Older ones stay where they are.
const MAX_ROUTED: usize = 200;

pub struct Routed {
    pub ledger: Ledger,
    /// Why some turns could not be read. The other plans are not affected.
    pub problems: Vec<Error>,
}

/// One thing that routing has found out. It is applied to the copy at once, and to the store last.
#[derive(Clone, Debug)]
enum LedgerChange {
    Renamed { location: GitLocation, name: String, is_trunk: bool },
    Deleted(GitLocation),
    TurnObserved(Box<Turn>, Observation),
    Placed { version: String, origin: GitLocation, placement: Placement },
    RoutedFor(String),
}

/// Works on a copy of the ledger, so that the state is not locked while git runs.
struct Router<'a> {
    repo: &'a Repo,
    store: &'a Store,
    plan_files: &'a PlanFilePatterns,
    reflogs: Reflogs,
    ledger: Ledger,
    changes: Vec<LedgerChange>,
    problems: Vec<Error>,
    now: Timestamp,
}

/// Brings every plan's work and place up to date, and moves finished plans to the archive. After an
/// error nothing may be posted, since a plan's stored place could be stale.
pub fn route(
    repo: &Repo,
    store: &Store,
    plan_files: &PlanFilePatterns,
    now: Timestamp,
) -> Result<Routed> {
    let mut router = Router {
        repo,
        store,
        plan_files,
        reflogs: Reflogs::new(repo.clone()),
        ledger: store.read()?,
        changes: Vec::new(),
        problems: Vec::new(),
        now,
    };
    let outcome = router.run();
    let ledger = store.update_and_archive(now, |ledger| {
        router.changes.into_iter().for_each(|change| change.apply(ledger));
    })?;
    let hint = "nothing is posted until git works again";
    outcome.map_err(|error| error.within("cannot find the plans' work").hint(hint))?;
    Ok(Routed { ledger, problems: router.problems })
}

/// The work tree as it is now.
pub fn here(repo: &Repo, now: Timestamp) -> GitLocation {
    let branch = repo.branch();
    let name = branch.as_deref();
    GitLocation {
        commit: name.and_then(|name| repo.tip(name)).or_else(|| repo.commit()),
        work_tree: repo.work_tree_id(),
        since: now,
        is_trunk: name.is_some_and(|name| repo.trunks().contains(name)),
        reflog_bytes: name.and_then(|name| repo.reflog_bytes(name)),
        head_log_bytes: repo.head_log_bytes(),
        branch,
    }
}

impl Router<'_> {
    fn run(&mut self) -> Result<()> {
        self.note(renames::find(&self.ledger, &self.reflogs));
        let has_turns = self.ledger.plans().iter().any(|plan| !plan.turns().is_empty());
        if !has_turns && followed_plans(&self.ledger).is_empty() {
            return Ok(());
        }
        // Place the plans first, so that lines which were merged before a turn do not make that
        // turn fit.
        if has_turns {
            self.place_plans()?;
            let mut reader =
                TurnReader::new(self.repo, self.store, self.plan_files, &self.ledger, self.now);
            let changes = reader.observe_all();
            self.problems = reader.finish();
            if changes.is_empty() {
                return Ok(());
            }
            self.note(changes);
        }
        self.place_plans()
    }

    /// Finds where the plans' work is, unless neither a branch nor a plan has changed.
    fn place_plans(&mut self) -> Result<()> {
        let plans = followed_plans(&self.ledger);
        if plans.is_empty() {
            return Ok(());
        }
        let refs = Refs::read(self.repo)?;
        if self.ledger.is_routed_for(&fingerprint(&refs, &plans)) {
            return Ok(());
        }
        let history = History::of(self.repo, &refs, &plans, &self.ledger.line_hasher(), self.now)?;
        let branches = Branches::of(&history);
        let matches = matching::match_commits(&self.ledger, &plans, &branches, self.plan_files);
        let placer = Placer {
            repo: self.repo,
            reflogs: &self.reflogs,
            history: &history,
            branches: &branches,
            hasher: self.ledger.line_hasher(),
        };
        let mut changes = Vec::new();
        for (plan, matched) in plans.into_iter().zip(matches) {
            let Some(version) = plan.latest() else { continue };
            changes.push(LedgerChange::Placed {
                version: version.id().to_owned(),
                origin: plan.origin().clone(),
                placement: placer.place(plan, matched)?,
            });
        }
        self.note(changes);
        let fingerprint = fingerprint(&refs, &followed_plans(&self.ledger));
        self.note(vec![LedgerChange::RoutedFor(fingerprint)]);
        Ok(())
    }

    fn note(&mut self, changes: Vec<LedgerChange>) {
        changes.iter().cloned().for_each(|change| change.apply(&mut self.ledger));
        self.changes.extend(changes);
    }
}

impl LedgerChange {
    fn apply(self, ledger: &mut Ledger) {
        match self {
            Self::Renamed { location, name, is_trunk } => {
                ledger.rename_branch(&location, &name, is_trunk)
            }
            Self::Deleted(location) => ledger.delete_branch(&location),
            Self::TurnObserved(turn, observation) => ledger.observe(&turn, observation),
            Self::Placed { version, origin, placement } => {
                ledger.place(&version, &origin, placement)
            }
            Self::RoutedFor(fingerprint) => ledger.note_routed_for(fingerprint),
        }
    }
}

/// The plans that may still move or earn a link, newest first.
fn followed_plans(ledger: &Ledger) -> Vec<&Plan> {
    let mut plans: Vec<_> = ledger.plans().iter().filter(|plan| plan.is_followed()).collect();
    plans.sort_by_key(|plan| Reverse(plan.latest().map(|version| version.at())));
    plans.truncate(MAX_ROUTED);
    plans
}

/// A hash of all that the plans' places depend on.
fn fingerprint(refs: &Refs, plans: &[&Plan]) -> String {
    let of_plan = |plan: &&Plan| {
        let version = plan.latest().map(|version| version.id());
        let place = (plan.origin(), plan.binding(), plan.visits());
        serde_json::to_string(&(version, place, plan.lines().all_local())).unwrap_or_default()
    };
    hash(plans.iter().map(of_plan).chain([refs.0.clone()]))
}
