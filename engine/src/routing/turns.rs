//! Finds the files that changed during a turn, and judges whether they are a plan's work.
//!
//! No snapshot is taken before a turn. A file changed in it if it is uncommitted and its
//! modification time lies in the turn, or if the turn committed it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::Finding;
use super::branches::Branches;
use super::work_trees::{WorkTree, WorkTrees, is_own, is_within};
use crate::file;
use crate::git::graph::Commit;
use crate::git::reflogs::Reflogs;
use crate::ledger::{Changes, GitLocation, Observation, Plan, Purpose, Turn, TurnEnd};
use crate::reading::{Mentions, echoes, paths};

/// A turn that has not ended by then was interrupted, and its agent has quit.
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(6);
/// A commit this soon after a turn can have taken the turn's files away before they were seen.
const RACE_SECONDS: i64 = 5;

/// Files that changed in one place.
#[derive(Debug, Default)]
struct Batch {
    paths: BTreeSet<String>,
    is_committed: bool,
    /// The names of its branches and the subjects of its commits.
    labels: Vec<String>,
    work_tree: Option<String>,
    /// The branch that its work tree has checked out.
    branch: Option<String>,
}

/// What happened during a turn.
#[derive(Debug, Default)]
struct Seen {
    /// In the session's own work trees.
    own: Vec<Batch>,
    /// In work trees that it may have made, or reached into.
    nearby: Vec<Batch>,
    /// In commits that may as well be another session's, or the user's by hand.
    unattributed: Vec<Batch>,
    /// One of those was made before the turn's end.
    has_stray_commit: bool,
}

pub fn observe(
    plans: &[&Plan],
    trees: &WorkTrees,
    branches: &Branches,
    now: Timestamp,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for plan in plans {
        for turn in plan.turns() {
            let is_abandoned =
                turn.end == TurnEnd::Open && now.duration_since(turn.start.since) > LONGEST_TURN;
            let observation = match is_abandoned {
                true => Observation::Inconclusive,
                false => judge(plan, turn, look(turn, trees, branches), plans),
            };
            let is_final = is_abandoned || turn.end != TurnEnd::Open;
            findings.push(Finding::Turn { turn: turn.clone(), observation, is_final });
        }
    }
    findings
}

fn look(turn: &Turn, trees: &WorkTrees, branches: &Branches) -> Seen {
    let graph = branches.graph;
    let since = branches.since(&turn.start);
    let end = turn.end_location();
    let last_second = end.map_or(i64::MAX, |end| end.since.as_second());
    let is_before_end =
        |commit: &Commit| end.is_none_or(|end| commit.is_before(end.since) == Some(true));
    let at_end = graph.reachable(end.and_then(|end| end.commit.as_deref()));
    // The user's merged pull requests arrive by a pull, and are no work of this turn.
    let is_candidate = |commit: &&Commit| since.is_new(commit) && commit.is_made_here;
    let mut commits: Vec<_> = graph.commits.values().filter(is_candidate).collect();

    let mut seen = Seen::default();
    for tree in &trees.scanned {
        let is_own = is_own(&tree.repo, turn);
        if !is_own && !trees.is_within_reach(&tree.repo, turn) {
            continue;
        }
        let at_head = graph.reachable(tree.head.as_deref());
        let mut batches = vec![uncommitted(tree, turn)];
        commits.retain(|commit| {
            let is_checked_out = at_head.contains(commit.id.as_str());
            let is_in_turn = at_end.contains(commit.id.as_str())
                || (is_before_end(commit)
                    && (is_checked_out || Reflogs::has_head_been_at(&tree.repo, &commit.id)));
            if is_checked_out || is_in_turn {
                batches.push(committed(tree, turn, commit, is_checked_out, is_in_turn));
            }
            !is_checked_out && !is_in_turn
        });
        batches.retain(|batch| !batch.paths.is_empty());
        if is_own { &mut seen.own } else { &mut seen.nearby }.extend(batches);
    }
    let is_one_tree = seen.nearby.windows(2).all(|pair| pair[0].work_tree == pair[1].work_tree);
    if trees.is_at_bare_top(turn) && is_one_tree {
        seen.own.append(&mut seen.nearby);
    }
    for commit in
        commits.into_iter().filter(|it| it.authored <= last_second.saturating_add(RACE_SECONDS))
    {
        seen.has_stray_commit |= is_before_end(commit);
        let holders =
            branches.all.iter().filter(|it| it.commits.iter().any(|own| own.id == commit.id));
        seen.unattributed.push(Batch {
            paths: commit.files.iter().cloned().collect(),
            is_committed: true,
            labels: holders.map(|it| it.name.to_owned()).chain([commit.subject.clone()]).collect(),
            work_tree: turn.start.work_tree.clone(),
            branch: None,
        });
    }
    seen
}

fn uncommitted(tree: &WorkTree, turn: &Turn) -> Batch {
    let dirty =
        tree.dirty.iter().filter(|file| file.changed_at.is_some_and(|at| is_within(at, turn)));
    // Agents and editors keep files of their own in hidden folders.
    let is_tools =
        |path: &str| path.starts_with('.') && path.contains('/') && !path.starts_with(".git");
    let dirty = dirty.filter(|file| !(file.is_untracked && is_tools(&file.path)));
    Batch { paths: dirty.map(|file| file.path.clone()).collect(), ..Batch::of(tree) }
}

/// A commit's files that changed in the turn. The commit itself may have come later.
fn committed(
    tree: &WorkTree,
    turn: &Turn,
    commit: &Commit,
    is_checked_out: bool,
    is_in_turn: bool,
) -> Batch {
    let has_changed = |path: &&String| match file::modified(&tree.repo.root.join(path)) {
        Some(at) if is_checked_out && at < turn.start.since => false,
        Some(at) if is_checked_out && is_within(at, turn) => true,
        _ => is_in_turn,
    };
    let mut batch = Batch::of(tree);
    batch.paths = commit.files.iter().filter(has_changed).cloned().collect();
    batch.is_committed = true;
    batch.labels.push(commit.subject.clone());
    batch
}

impl Batch {
    fn of(tree: &WorkTree) -> Self {
        Self {
            labels: tree.branch.iter().cloned().collect(),
            work_tree: tree.id.clone(),
            branch: tree.branch.clone(),
            ..Self::default()
        }
    }

    fn is_named_by(&self, mentions: &Mentions) -> bool {
        // Any work may touch a README or a lock file, so those count only if no other is named.
        let counts = |path: &&String| !paths::is_shared(path) || !mentions.is_telling();
        self.paths.iter().filter(counts).any(|path| mentions.names(path))
    }
}

fn judge(plan: &Plan, turn: &Turn, seen: Seen, all_plans: &[&Plan]) -> Observation {
    let Some(version) = plan.items().iter().find(|item| item.id() == turn.version) else {
        return Observation::Inconclusive;
    };
    let Some(text) = version.text() else { return Observation::Inconclusive };
    let end = turn.end_location();
    if turn.purpose == Purpose::OtherWork {
        let branch = end.and_then(|end| end.branch.clone());
        return match branch {
            Some(branch) if !seen.own.is_empty() => Observation::OtherWork(branch),
            _ => Observation::Inconclusive,
        };
    }

    let mentions = Mentions::of(text);
    let is_named = |batch: &Batch| batch.is_named_by(&mentions);
    let is_echoed = |batch: &Batch| {
        (!mentions.is_telling() || is_named(batch))
            && batch.labels.iter().any(|label| echoes(text, label))
    };
    // Without a proper end, the user may have been editing by hand, or the agent still planning.
    let is_the_agents = match &turn.end {
        TurnEnd::Ended(_) => true,
        TurnEnd::Interrupted(end) => version.is_approved() && end.is_at(&turn.start),
        TurnEnd::Open => false,
    };
    let is_idle = seen.own.is_empty() && seen.nearby.is_empty() && !seen.has_stray_commit;
    let mut batches = seen.own;
    if !is_the_agents {
        batches.retain(|it| {
            (it.is_committed || version.is_approved()) && (is_named(it) || is_echoed(it))
        });
    }
    if batches.is_empty() && (is_the_agents || version.is_approved()) {
        batches.extend(seen.nearby.into_iter().filter(|it| is_named(it) || is_echoed(it)));
        batches.extend(seen.unattributed.into_iter().filter(is_echoed));
    }
    let Some(first) = batches.first() else {
        let has_ended_idle = is_idle && matches!(turn.end, TurnEnd::Ended(_));
        return match turn.purpose {
            Purpose::Accepting if has_ended_idle => Observation::Changed(Changes::Nothing),
            _ => Observation::Inconclusive,
        };
    };

    let paths: BTreeSet<_> = batches.iter().flat_map(|batch| batch.paths.iter().cloned()).collect();
    let is_expected = match plan.changes() {
        _ if batches.iter().any(is_named) => true,
        Changes::Files { paths: earlier, are_unexpected: false, .. } => {
            earlier.iter().any(|path| !paths::is_shared(path) && paths.contains(path))
        }
        _ if mentions.is_telling() => false,
        _ if batches.iter().any(is_echoed) => true,
        _ => {
            let is_avoided = first.branch.as_deref().is_some_and(|branch| plan.avoids(branch));
            !is_avoided && !is_another_plans(&batches, plan, all_plans)
        }
    };
    if !is_expected && turn.purpose != Purpose::Accepting {
        return Observation::Inconclusive;
    }
    Observation::Changed(Changes::Files {
        paths: paths.into_iter().collect(),
        began: GitLocation { work_tree: first.work_tree.clone(), ..turn.start.clone() },
        are_unexpected: !is_expected,
    })
}

/// Whether another waiting plan names these files. A session may carry out an earlier plan.
fn is_another_plans(batches: &[Batch], plan: &Plan, all_plans: &[&Plan]) -> bool {
    let others = all_plans.iter().filter(|other| !std::ptr::eq(**other, plan));
    let unbegun = others.filter(|other| !matches!(other.changes(), Changes::Files { .. }));
    let mut texts =
        unbegun.filter_map(|other| other.latest().filter(|it| it.is_approved())?.text());
    texts.any(|text| {
        let mentions = Mentions::of(text);
        batches.iter().any(|batch| batch.is_named_by(&mentions))
    })
}
