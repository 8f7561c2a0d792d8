//! Finds the files that changed during a turn.
//!
//! No snapshot is taken before a turn. A file changed in it if it is uncommitted and its
//! modification time lies in the turn, or if the turn committed it.

use std::collections::{BTreeSet, HashMap};

use crate::file;
use crate::git::graph::Commit;
use crate::git::reflogs::Reflogs;
use crate::ledger::Turn;
use crate::reading::Mentions;
use crate::routing::branches::Branches;
use crate::routing::work_trees::{WorkTree, WorkTrees, is_own, is_within};

/// A commit this soon after a turn can have taken the turn's files away before they were seen.
const RACE_SECONDS: i64 = 5;
/// Of the untracked files in one top-level folder so many count, or a build's output that git
/// does not ignore would crowd out the work.
const MAX_UNTRACKED: usize = 50;

/// Files that changed together: in one commit, or uncommitted in one work tree.
#[derive(Debug, Default)]
pub struct Batch {
    pub paths: BTreeSet<String>,
    /// The subject of its commit. `None` if it is uncommitted.
    pub subject: Option<String>,
    /// The branches on which it lies, as far as they are known.
    pub branches: Vec<String>,
    pub work_tree: Option<String>,
    /// It is a commit that its work tree no longer has checked out.
    pub is_left_behind: bool,
}

/// What happened during a turn.
#[derive(Debug, Default)]
pub struct TurnChanges {
    /// In the session's own work trees.
    pub own: Vec<Batch>,
    /// In work trees that it may have made, or reached into.
    pub nearby: Vec<Batch>,
    /// In commits that may as well be another session's, or the user's by hand.
    pub unattributed: Vec<Batch>,
    /// One of those was made before the turn's end.
    has_stray_commit: bool,
}

impl TurnChanges {
    /// `mentions` are those of the turn's plan.
    pub fn find(turn: &Turn, mentions: &Mentions, trees: &WorkTrees, branches: &Branches) -> Self {
        let graph = branches.graph;
        let since = branches.since(&turn.start);
        let end = turn.end_location();
        let is_before_end =
            |commit: &Commit| end.is_none_or(|end| commit.is_before(end.since) == Some(true));
        let at_end = graph.reachable(end.and_then(|end| end.commit.as_deref()));
        // The user's merged pull requests arrive by a pull, and are no work of this turn.
        let is_candidate = |commit: &&Commit| since.is_new(commit) && commit.is_made_here;
        let mut commits: Vec<_> = graph.commits.values().filter(is_candidate).collect();

        let mut changes = Self::default();
        for tree in &trees.scanned {
            let is_own = is_own(&tree.repo, turn);
            if !is_own && !trees.is_within_reach(&tree.repo, turn) {
                continue;
            }
            let at_head = graph.reachable(tree.head.as_deref());
            let mut batches = vec![uncommitted(tree, turn, mentions)];
            let mut elsewhere = Vec::new();
            for commit in commits {
                let is_checked_out = at_head.contains(commit.id.as_str());
                let was_made_in_tree =
                    || is_checked_out || Reflogs::has_head_been_at(&tree.repo, &commit.id);
                let is_in_turn = at_end.contains(commit.id.as_str())
                    || (is_before_end(commit) && was_made_in_tree());
                if is_checked_out {
                    batches.push(checked_out(tree, turn, commit, is_in_turn));
                } else if is_in_turn {
                    let mut batch = Batch::of_commit(commit, branches, tree.id.clone());
                    batch.is_left_behind = !at_end.contains(commit.id.as_str());
                    batches.push(batch);
                } else {
                    elsewhere.push(commit);
                }
            }
            commits = elsewhere;
            batches.retain(|batch| !batch.paths.is_empty());
            if is_own {
                changes.own.extend(batches);
            } else {
                changes.nearby.extend(batches);
            }
        }
        let is_one_tree =
            changes.nearby.windows(2).all(|pair| pair[0].work_tree == pair[1].work_tree);
        if trees.is_at_bare_top(turn) && is_one_tree {
            changes.own.append(&mut changes.nearby);
        }

        let last_second = end.map_or(i64::MAX, |end| end.since.as_second() + RACE_SECONDS);
        for commit in commits.into_iter().filter(|commit| commit.authored <= last_second) {
            changes.has_stray_commit |= is_before_end(commit);
            let work_tree = turn.start.work_tree.clone();
            changes.unattributed.push(Batch::of_commit(commit, branches, work_tree));
        }
        changes
    }

    /// Whether it is certain that the turn changed nothing.
    pub fn is_idle(&self) -> bool {
        self.own.is_empty() && self.nearby.is_empty() && !self.has_stray_commit
    }
}

impl Batch {
    fn in_tree(tree: &WorkTree) -> Self {
        let branches = tree.branch.iter().cloned().collect();
        Self { branches, work_tree: tree.id.clone(), ..Self::default() }
    }

    fn of_commit(commit: &Commit, branches: &Branches, work_tree: Option<String>) -> Self {
        let holders =
            branches.all.iter().filter(|it| it.commits.iter().any(|own| own.id == commit.id));
        Self {
            paths: commit.files.iter().cloned().collect(),
            subject: Some(commit.subject.clone()),
            branches: holders.map(|branch| branch.name.to_owned()).collect(),
            work_tree,
            is_left_behind: false,
        }
    }
}

fn uncommitted(tree: &WorkTree, turn: &Turn, mentions: &Mentions) -> Batch {
    let mut batch = Batch::in_tree(tree);
    let mut untracked_in: HashMap<&str, usize> = HashMap::new();
    for file in &tree.dirty {
        if !file.changed_at.is_some_and(|at| is_within(at, turn)) {
            continue;
        }
        if file.is_untracked
            && let Some((folder, _)) = file.path.split_once('/')
            && !mentions.names(&file.path)
        {
            let count = untracked_in.entry(folder).or_default();
            *count += 1;
            // Agents and editors keep files of their own in hidden folders.
            let is_a_tools = folder.starts_with('.') && !folder.starts_with(".git");
            if is_a_tools || *count > MAX_UNTRACKED {
                continue;
            }
        }
        batch.paths.insert(file.path.clone());
    }
    batch
}

/// A commit's files that changed in the turn. The commit itself may have come later.
fn checked_out(tree: &WorkTree, turn: &Turn, commit: &Commit, is_in_turn: bool) -> Batch {
    let has_changed = |path: &&String| match file::modified(&tree.repo.root.join(path)) {
        Some(at) if at < turn.start.since => false,
        Some(at) if is_within(at, turn) => true,
        _ => is_in_turn,
    };
    Batch {
        paths: commit.files.iter().filter(has_changed).cloned().collect(),
        subject: Some(commit.subject.clone()),
        ..Batch::in_tree(tree)
    }
}
