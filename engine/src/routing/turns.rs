//! Judges whether the files that changed during a turn are a plan's work.

mod changes;

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use self::changes::{Batch, TurnChanges};
use super::Finding;
use super::branches::Branches;
use super::work_trees::WorkTrees;
use crate::git::graph::Commit;
use crate::ledger::{Changes, GitLocation, Observation, Plan, Purpose, Turn, TurnEnd};
use crate::reading::{Mentions, are_foreign, echoes, paths};

/// A turn that has not ended by then was interrupted, and its agent has quit.
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(6);

/// Looks at the plans' turns in order, since each is judged by what the earlier ones did.
pub fn observe(
    plans: &[&Plan],
    trees: &WorkTrees,
    branches: &Branches,
    now: Timestamp,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for &stored in plans.iter().filter(|plan| !plan.turns().is_empty()) {
        let others: Vec<_> =
            plans.iter().copied().filter(|other| !std::ptr::eq(*other, stored)).collect();
        let mut plan = stored.clone();
        for turn in stored.turns() {
            let is_abandoned =
                turn.end == TurnEnd::Open && now.duration_since(turn.start.since) > LONGEST_TURN;
            let observation = match Judge::new(&plan, turn, &others, branches) {
                Some(judge) if !is_abandoned => judge.observe(trees),
                _ => Observation::Inconclusive,
            };
            let is_final = is_abandoned || turn.end != TurnEnd::Open;
            plan.observe(turn, observation.clone(), is_final);
            findings.push(Finding::Turn { turn: turn.clone(), observation, is_final });
        }
    }
    findings
}

/// One turn of a session, with the plan that the session had.
struct Judge<'a> {
    plan: &'a Plan,
    text: &'a str,
    mentions: Mentions,
    is_approved: bool,
    turn: &'a Turn,
    other_plans: &'a [&'a Plan],
    branches: &'a Branches<'a>,
}

impl<'a> Judge<'a> {
    fn new(
        plan: &'a Plan,
        turn: &'a Turn,
        other_plans: &'a [&'a Plan],
        branches: &'a Branches<'a>,
    ) -> Option<Self> {
        let version = plan.items().iter().find(|item| item.id() == turn.version)?;
        let text = version.text()?;
        let mentions = Mentions::of(text);
        let is_approved = version.is_approved();
        Some(Self { plan, text, mentions, is_approved, turn, other_plans, branches })
    }

    fn observe(&self, trees: &WorkTrees) -> Observation {
        let changes = TurnChanges::find(self.turn, &self.mentions, trees, self.branches);
        if self.turn.purpose == Purpose::OtherWork {
            return if changes.own.is_empty() {
                Observation::Inconclusive
            } else {
                self.other_work()
            };
        }
        let is_accepting = self.turn.purpose == Purpose::Accepting;
        if changes.is_idle() && is_accepting && matches!(self.turn.end, TurnEnd::Ended(_)) {
            let has_echo = changes.unattributed.iter().any(|batch| self.is_echoed(batch));
            if !has_echo {
                return Observation::Changed(Changes::Nothing);
            }
        }
        let batches = self.attribute(changes);
        let Some(first) = batches.first() else { return Observation::Inconclusive };
        let began = GitLocation { work_tree: first.work_tree.clone(), ..self.turn.start.clone() };
        let mut paths: BTreeSet<_> = batches.iter().flat_map(|it| &it.paths).collect();

        let is_expected = match self.plan.changes() {
            Changes::Files { paths: earlier, began, are_unexpected: false } => {
                // Once the work has a commit, the session's next task must not pass for more of it.
                if !is_accepting && self.was_committed_before(earlier, began) {
                    paths.retain(|path| earlier.contains(path));
                }
                let is_known = |path: &&String| !paths::is_shared(path) && earlier.contains(path);
                let goes_on =
                    paths.iter().any(is_known) || batches.iter().any(|it| self.is_named(it));
                goes_on && !paths.is_empty()
            }
            _ if self.needs_proof() && !self.is_proven(&batches) => return self.other_work(),
            _ => self.begins_the_work(&batches),
        };
        if !is_expected && !is_accepting {
            return Observation::Inconclusive;
        }
        let paths = paths.into_iter().cloned().collect();
        Observation::Changed(Changes::Files { paths, began, are_unexpected: !is_expected })
    }

    /// The changes that can be put down to the session.
    fn attribute(&self, changes: TurnChanges) -> Vec<Batch> {
        let fits = |batch: &Batch| self.is_named(batch) || self.is_echoed(batch);
        // Without a proper end, the user may have been editing by hand, or the agent still planning.
        let is_the_agents = match &self.turn.end {
            TurnEnd::Ended(_) => true,
            TurnEnd::Interrupted(end) => self.is_approved && end.is_at(&self.turn.start),
            TurnEnd::Open => false,
        };
        let mut batches = changes.own;
        if !is_the_agents {
            batches.retain(|batch| {
                let can_count = batch.subject.is_some() || self.is_approved;
                (can_count && fits(batch)) || self.is_committed_where_accepted(batch)
            });
        }
        // An agent may first commit what is left of the last task, and then branch.
        if batches.iter().any(|batch| !batch.is_left_behind) {
            batches.retain(|batch| !batch.is_left_behind || fits(batch));
        }
        if batches.is_empty() && (is_the_agents || self.is_approved) {
            batches.extend(changes.nearby.into_iter().filter(fits));
            batches.extend(changes.unattributed.into_iter().filter(|batch| self.is_echoed(batch)));
        }
        batches
    }

    /// The user may quit in the middle of the work, and commit it on the same branch.
    fn is_committed_where_accepted(&self, batch: &Batch) -> bool {
        self.turn.purpose == Purpose::Accepting
            && !self.mentions.is_telling()
            && batch.subject.is_some()
            && self.turn.start.branch.as_ref().is_some_and(|it| batch.branches.contains(it))
            && !self.are_foreign(std::slice::from_ref(batch))
    }

    fn other_work(&self) -> Observation {
        let Some(end) = self.turn.end_location() else { return Observation::Inconclusive };
        // A side job on the branch where the work is under way does not make that another's.
        let is_under_way =
            matches!(self.plan.changes(), Changes::Files { are_unexpected: false, .. });
        if is_under_way && end.is_at(&self.turn.start) {
            return Observation::Inconclusive;
        }
        Observation::OtherWork(end.branch.clone().unwrap_or_else(|| "HEAD".into()))
    }

    /// Whether the turn is more likely about something else. After a side job, "still broken" is.
    fn needs_proof(&self) -> bool {
        match self.turn.purpose {
            Purpose::Accepting | Purpose::Resuming => false,
            Purpose::GoingOn => self.plan.is_set_aside(),
            Purpose::Unrelated | Purpose::OtherWork => true,
        }
    }

    /// A side job may well touch one of the plan's files, but hardly two.
    fn is_proven(&self, batches: &[Batch]) -> bool {
        let named: BTreeSet<_> =
            batches.iter().flat_map(|it| it.named_by(&self.mentions)).collect();
        named.len() >= self.mentions.count().clamp(1, 2)
            || batches.iter().any(|batch| self.is_echoed(batch))
    }

    /// Whether nothing speaks against these being the plan's first changes.
    fn begins_the_work(&self, batches: &[Batch]) -> bool {
        if batches.iter().any(|batch| self.is_named(batch) || self.is_echoed(batch)) {
            return true;
        }
        let mut branches = batches.iter().flat_map(|batch| &batch.branches);
        let speaks_against = self.mentions.is_telling()
            || branches.any(|branch| self.plan.avoids(branch))
            || (self.turn.purpose == Purpose::GoingOn && self.are_foreign(batches))
            || self.other_plans.iter().any(|other| is_awaited_by(other, batches));
        !speaks_against
    }

    fn was_committed_before(&self, paths: &[String], began: &GitLocation) -> bool {
        let since_work = self.branches.since(began);
        let since_turn = self.branches.since(&self.turn.start);
        let has_work = |commit: &Commit| {
            commit.files.iter().any(|path| !paths::is_shared(path) && paths.contains(path))
        };
        let mut commits = self.branches.all.iter().flat_map(|branch| &branch.commits);
        commits.any(|it| since_work.is_new(it) && !since_turn.is_new(it) && has_work(it))
    }

    fn is_named(&self, batch: &Batch) -> bool {
        batch.named_by(&self.mentions).next().is_some()
    }

    /// Whether its subject or branch repeats the plan's title, and its files allow that.
    fn is_echoed(&self, batch: &Batch) -> bool {
        let mut labels = batch.subject.iter().chain(&batch.branches);
        (!self.mentions.is_telling() || self.is_named(batch))
            && labels.any(|label| echoes(self.text, label))
    }

    fn are_foreign(&self, batches: &[Batch]) -> bool {
        let subjects = batches.iter().filter_map(|batch| batch.subject.as_deref());
        let names = batches.iter().flat_map(|batch| batch.branches.iter().chain(&batch.paths));
        are_foreign(self.text, subjects, names.map(String::as_str))
    }
}

impl Batch {
    /// Any work may touch a README or a lock file, so those count only if no other is named.
    fn named_by<'a>(&'a self, mentions: &Mentions) -> impl Iterator<Item = &'a String> {
        let counts = |path: &&String| !paths::is_shared(path) || !mentions.is_telling();
        self.paths.iter().filter(counts).filter(|path| mentions.names(path))
    }
}

/// Whether a plan that is not begun names these files. A session may carry out an earlier plan.
fn is_awaited_by(plan: &Plan, batches: &[Batch]) -> bool {
    if matches!(plan.changes(), Changes::Files { .. }) {
        return false;
    }
    let approved = plan.latest().filter(|version| version.is_approved());
    let Some(text) = approved.and_then(|version| version.text()) else { return false };
    let mentions = Mentions::of(text);
    batches.iter().any(|batch| batch.named_by(&mentions).next().is_some())
}
