//! Asks git what has become of the files that changed while a plan was carried out.

use std::collections::{HashMap, HashSet};

use super::Gatherer;
use crate::Result;
use crate::git::graph::Commit;
use crate::git::status::{DirtyFile, Stash};
use crate::ledger::{Changes, Clue, GitLocation, Plan};

/// So many commits, each in so many files, are compared with the uncommitted work.
const MAX_COMPARED: usize = 10;

/// The files that changed while the plan was carried out, and where they are if not in a commit.
#[derive(Debug)]
pub struct Work<'a> {
    pub paths: &'a [String],
    pub began: &'a GitLocation,
    pub are_unexpected: bool,
    /// They seem to have been thrown away.
    pub were_missing: bool,
    /// When their last known commit was authored, in seconds.
    pub last_commit: Option<i64>,
    pub dirty: Vec<&'a DirtyFile>,
    /// The branch that is checked out where they are dirty.
    pub dirty_on: Option<&'a str>,
    pub stashes: Vec<&'a Stash>,
    /// By commit: those of the files that were amended into an older commit.
    pub amended: HashMap<&'a str, Vec<String>>,
    /// The commits that have a dirty or stashed file with the very same content, as after
    /// `git stash apply`, or in Jujutsu.
    pub copies: HashSet<&'a str>,
    /// The commits that are known to be other work.
    pub other_commits: &'a [String],
}

impl Work<'_> {
    fn has(&self, path: &String) -> bool {
        self.paths.binary_search(path).is_ok()
    }
}

impl<'a> Gatherer<'a> {
    pub(super) fn work(&'a self, plan: &'a Plan) -> Result<Option<Work<'a>>> {
        let Changes::Files { paths, began, are_unexpected } = plan.changes() else {
            return Ok(None);
        };
        let is_work = |path: &String| paths.binary_search(path).is_ok();
        let tree = self.trees.get(began.work_tree.as_deref());
        let dirty = tree.into_iter().flat_map(|tree| &tree.dirty).filter(|it| is_work(&it.path));
        let stashes = self.stashes.get_or_init(|| self.repo.stashes(self.since));
        let stashes = stashes.as_ref().map_err(Clone::clone)?;
        let has_work = |stash: &&Stash| {
            stash.made >= began.since.as_second() && stash.paths.iter().any(is_work)
        };
        let mut work = Work {
            paths,
            began,
            are_unexpected: *are_unexpected,
            were_missing: plan.are_changes_missing() || is_deleted_with_its_branch(plan),
            last_commit: plan.last_commit().map(|at| at.as_second()),
            dirty: dirty.collect(),
            dirty_on: tree.and_then(|tree| tree.branch.as_deref()),
            stashes: stashes.iter().filter(has_work).collect(),
            amended: HashMap::new(),
            copies: HashSet::new(),
            other_commits: plan.other_commits(),
        };
        work.amended = self.amended(plan, &work)?;
        work.copies = self.copies(&work)?;
        Ok(Some(work))
    }

    /// The commits that touch the work's files and pass a test, newest first.
    fn touching(&self, work: &Work, test: impl Fn(&Commit) -> bool) -> Vec<&'a Commit> {
        let all = self.branches.graph.commits.values();
        let touches = |commit: &Commit| commit.files.iter().any(|path| work.has(path));
        let mut commits: Vec<_> = all.filter(|commit| test(commit) && touches(commit)).collect();
        commits.sort_by_key(|commit| (-commit.committed, &commit.id));
        commits
    }

    /// A rebase also rewrites commits that touch the work's files, but leaves the files as they were.
    fn amended(&self, plan: &Plan, work: &Work<'a>) -> Result<HashMap<&'a str, Vec<String>>> {
        let mut amended = HashMap::new();
        let since = self.branches.since(work.began);
        let rewritten = self.touching(work, |commit| since.is_rewritten(commit));
        let Some(start) = &work.began.commit else { return Ok(amended) };
        if rewritten.is_empty() {
            return Ok(amended);
        }
        // A rewritten commit keeps its author's time, on whichever branch it ends up.
        let times_at_start = self.repo.author_times(start)?;
        let own_names = [work.began, plan.origin()].map(|location| location.branch.as_deref());
        let own_branches = own_names.into_iter().flatten().filter_map(|it| self.branches.get(it));
        let on_own_branch: HashSet<_> =
            own_branches.flat_map(|branch| &branch.commits).map(|commit| &commit.id).collect();
        for commit in rewritten {
            // Jujutsu amends a commit on top of HEAD.
            let is_on_top = self.repo.has_jujutsu() && commit.parents.contains(start);
            if is_on_top
                || on_own_branch.contains(&commit.id)
                || times_at_start.contains(&commit.authored)
            {
                let mut changed = self.repo.changed_between(start, &commit.id).unwrap_or_default();
                changed.retain(|path| work.has(path) && commit.files.contains(path));
                amended.insert(commit.id.as_str(), changed);
            }
        }
        Ok(amended)
    }

    fn copies(&self, work: &Work<'a>) -> Result<HashSet<&'a str>> {
        let mut copies = HashSet::new();
        let since = self.branches.since(work.began);
        let is_new = |it: &Commit| since.is_new(it) || work.amended.contains_key(it.id.as_str());
        let dirty: HashSet<_> = work.dirty.iter().map(|file| &file.path).collect();
        let stashed = work.stashes.iter().flat_map(|stash| &stash.paths);
        let loose: HashSet<_> = stashed.filter(|it| work.has(it)).chain(dirty.clone()).collect();
        let tree = self.trees.get(work.began.work_tree.as_deref());
        for commit in self.touching(work, is_new).into_iter().take(MAX_COMPARED) {
            let paths = commit.files.iter().filter(|path| loose.contains(path));
            let paths: Vec<_> = paths.take(MAX_COMPARED).collect();
            if paths.is_empty() {
                continue;
            }
            let mut contents = Vec::new();
            if let Some(tree) = tree {
                let paths: Vec<_> = paths.iter().copied().filter(|it| dirty.contains(it)).collect();
                contents.extend(tree.repo.blobs_of_files(&paths)?);
            }
            for stashed in work.stashes.iter().flat_map(|stash| &stash.commits) {
                contents.extend(self.repo.blobs_in(stashed, &paths)?);
            }
            if self.repo.blobs_in(&commit.id, &paths)?.iter().any(|it| contents.contains(it)) {
                copies.insert(commit.id.as_str());
            }
        }
        Ok(copies)
    }
}

/// Whether its work was last seen on its own branch alone, which has since been deleted.
fn is_deleted_with_its_branch(plan: &Plan) -> bool {
    let is_only_there = plan.route().is_some_and(|route| {
        route.clue == Clue::Files && route.branches.iter().eq(&plan.origin().branch)
    });
    is_only_there && plan.is_origin_deleted()
}
