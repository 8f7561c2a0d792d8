//! Finds the branch that holds each plan's work.
//!
//! Hooks only note when and where a session's turns took place. Routing runs afterwards, and asks
//! git what changed ([`turns`]) and where that was committed ([`evidence`]). The [`choice`] itself is
//! a pure function of that evidence.

mod branches;
mod choice;
mod evidence;
mod matching;
mod renames;
mod turns;
mod work_trees;

use std::cmp::Reverse;

use jiff::Timestamp;

use self::branches::Branches;
use self::evidence::Gatherer;
use self::work_trees::WorkTrees;
use crate::Result;
use crate::git::Repo;
use crate::git::graph::Graph;
use crate::git::reflogs::Reflogs;
use crate::ledger::{Binding, Changes, GitLocation, Ledger, Observation, Plan, Turn, WorkNotes};
use crate::store::Store;

/// So many of the newest waiting plans follow their work. Older ones stay where they are.
const MAX_ROUTED: usize = 200;

/// One thing that routing has found out.
#[derive(Clone, Debug)]
enum Finding {
    Renamed(GitLocation, String),
    Deleted(GitLocation),
    Pushed { item: String, at: Timestamp },
    Turn { turn: Turn, observation: Observation, is_final: bool },
    Placed { version: String, origin: GitLocation, binding: Binding, notes: WorkNotes },
}

/// Works on a copy of the ledger, so that the state is not locked while git runs.
struct Router<'a> {
    repo: &'a Repo,
    reflogs: Reflogs,
    ledger: Ledger,
    findings: Vec<Finding>,
    now: Timestamp,
}

/// Brings every plan's place up to date, and moves finished plans to the archive. After an error
/// nothing may be posted, since a plan's stored place could be stale.
pub fn route(repo: &Repo, store: &Store, now: Timestamp) -> Result<Ledger> {
    let reflogs = Reflogs::new(repo.clone());
    let mut router = Router { repo, reflogs, ledger: store.read()?, findings: Vec::new(), now };
    let outcome = router.run();
    let ledger = store.update_and_archive(now, |ledger| {
        router.findings.into_iter().for_each(|finding| finding.apply(ledger));
    })?;
    let hint = "nothing is posted until git works again";
    outcome.map(|()| ledger).map_err(|error| error.within("cannot find the plans' work").hint(hint))
}

/// The work tree as it is now.
pub fn here(repo: &Repo, now: Timestamp) -> GitLocation {
    let branch = repo.branch();
    let commit = branch.as_deref().and_then(|name| repo.tip(name)).or_else(|| repo.commit());
    GitLocation { branch, commit, work_tree: repo.work_tree_id(), since: now }
}

/// Whether other branches start from this one and return to it.
pub fn is_trunk(branch: &str, default_branches: &[String]) -> bool {
    crate::ledger::is_usual_trunk(branch) || default_branches.iter().any(|name| name == branch)
}

impl Router<'_> {
    fn run(&mut self) -> Result<()> {
        self.note(renames::find(&self.ledger, &self.reflogs));
        self.note(pushes(&self.ledger, self.repo));
        let waiting = waiting_plans(&self.ledger);
        let Some(since) = waiting.iter().map(|plan| start_of(plan)).min() else { return Ok(()) };

        // Files are looked at before commits, so that one that is committed meanwhile is in either.
        let trees = WorkTrees::scan(self.repo, &waiting)?;
        let graph = Graph::read(self.repo, since, &trees.heads())?;
        let branches = Branches::of(&graph);
        self.note(turns::observe(&waiting, &trees, &branches, self.now));

        let waiting = waiting_plans(&self.ledger);
        let matches = matching::match_commits(&self.ledger, &waiting, &branches);
        let gatherer = Gatherer::new(self.repo, &self.reflogs, &trees, &branches, since);
        let mut findings = Vec::new();
        for (plan, matched) in waiting.into_iter().zip(matches) {
            let Some(version) = plan.movable_version() else { continue };
            let (binding, notes) = choice::choose(&gatherer.gather(plan, matched)?, &branches);
            let version = version.id().to_owned();
            findings.push(Finding::Placed {
                version,
                origin: plan.origin().clone(),
                binding,
                notes,
            });
        }
        self.note(findings);
        Ok(())
    }

    fn note(&mut self, findings: Vec<Finding>) {
        findings.iter().cloned().for_each(|finding| finding.apply(&mut self.ledger));
        self.findings.extend(findings);
    }
}

impl Finding {
    fn apply(self, ledger: &mut Ledger) {
        match self {
            Self::Renamed(location, name) => ledger.rename_branch(&location, &name),
            Self::Deleted(location) => ledger.delete_branch(&location),
            Self::Pushed { item, at } => ledger.note_push(&item, at),
            Self::Turn { turn, observation, is_final } => {
                ledger.observe(&turn, observation, is_final)
            }
            Self::Placed { version, origin, binding, notes } => {
                ledger.note_work(&version, notes);
                ledger.bind(&version, &origin, binding);
            }
        }
    }
}

/// The plans that may still move, newest first.
fn waiting_plans(ledger: &Ledger) -> Vec<&Plan> {
    let mut plans: Vec<_> =
        ledger.plans().iter().filter(|it| it.movable_version().is_some()).collect();
    plans.sort_by_key(|plan| Reverse(plan.latest().map(|version| version.at())));
    plans.truncate(MAX_ROUTED);
    plans
}

/// No commit before this time can be the plan's work.
fn start_of(plan: &Plan) -> Timestamp {
    let began = match plan.changes() {
        Changes::Files { began, .. } => Some(began.since),
        Changes::Unseen | Changes::Nothing => None,
    };
    let turns = plan.turns().iter().map(|turn| turn.start.since);
    turns.chain(began).fold(plan.origin().since, Timestamp::min)
}

/// A push sets free the decisions that were made during the work.
fn pushes(ledger: &Ledger, repo: &Repo) -> Vec<Finding> {
    let plans = ledger.plans().iter().filter(|plan| plan.has_open_work_decision());
    let push = |plan: &Plan| {
        let at = repo.last_push(plan.branch()?)?;
        Some(Finding::Pushed { item: plan.lead()?.id().to_owned(), at })
    };
    plans.filter_map(push).collect()
}
