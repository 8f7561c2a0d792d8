//! The work trees in which waiting plans are being carried out, with their uncommitted changes.

use jiff::Timestamp;

use crate::Result;
use crate::git::Repo;
use crate::git::status::DirtyFile;
use crate::ledger::{Changes, Plan, Turn};

pub struct WorkTree {
    pub repo: Repo,
    pub id: Option<String>,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub dirty: Vec<DirtyFile>,
}

pub struct WorkTrees {
    pub scanned: Vec<WorkTree>,
    /// The repository is bare, so a session at its top has no work tree of its own.
    pub is_bare: bool,
}

impl WorkTrees {
    /// Scans only the work trees that bear on these plans, since each scan reads a whole tree.
    pub fn scan(repo: &Repo, plans: &[&Plan]) -> Result<Self> {
        let mut trees = Self { scanned: Vec::new(), is_bare: repo.work_tree(None).is_none() };
        for tree in repo.work_trees() {
            let id = tree.work_tree_id();
            let holds_changes = |plan: &Plan| match plan.changes() {
                Changes::Files { began, .. } => began.work_tree == id,
                Changes::Unseen | Changes::Nothing => false,
            };
            let has_turn = |turn: &Turn| is_own(&tree, turn) || trees.is_within_reach(&tree, turn);
            if plans.iter().any(|plan| holds_changes(plan) || plan.turns().iter().any(has_turn)) {
                let dirty = tree.dirty_files()?;
                let branch = tree.branch();
                let head = tree.commit();
                trees.scanned.push(WorkTree { repo: tree, id, branch, head, dirty });
            }
        }
        Ok(trees)
    }

    pub fn get(&self, id: Option<&str>) -> Option<&WorkTree> {
        self.scanned.iter().find(|tree| tree.id.as_deref() == id)
    }

    pub fn heads(&self) -> Vec<String> {
        self.scanned.iter().filter_map(|tree| tree.head.clone()).collect()
    }

    /// Whether a turn ran at the top of a bare repository.
    pub fn is_at_bare_top(&self, turn: &Turn) -> bool {
        self.is_bare && turn.start.work_tree.is_none()
    }

    /// Whether a turn may have worked in a tree without entering it: it has made the tree, or has
    /// none of its own.
    pub fn is_within_reach(&self, tree: &Repo, turn: &Turn) -> bool {
        let made_at =
            || tree.work_tree_id().and_then(|_| crate::file::modified(&tree.root.join(".git")));
        self.is_at_bare_top(turn) || made_at().is_some_and(|at| is_within(at, turn))
    }
}

/// Whether a turn began or ended in this work tree.
pub fn is_own(tree: &Repo, turn: &Turn) -> bool {
    let id = tree.work_tree_id();
    turn.start.work_tree == id || turn.end_location().is_some_and(|end| end.work_tree == id)
}

pub fn is_within(at: Timestamp, turn: &Turn) -> bool {
    turn.start.since <= at && turn.end_location().is_none_or(|end| at <= end.since)
}
