//! Asks git for all that bears on one plan's place.

mod work;

use std::cell::OnceCell;
use std::collections::HashSet;

use jiff::Timestamp;

pub use self::work::Work;
use super::branches::Branches;
use super::matching::Segment;
use super::renames::current_name;
use super::work_trees::WorkTrees;
use crate::Result;
use crate::git::Repo;
use crate::git::graph::Commit;
use crate::git::reflogs::Reflogs;
use crate::git::status::Stash;
use crate::ledger::{Binding, GitLocation, Plan};
use crate::reading::{Mentions, echoes, paths};

/// All that the choice of a plan's place goes by, apart from the branches' commits.
#[derive(Debug)]
pub struct Evidence<'a> {
    pub text: &'a str,
    pub origin: &'a GitLocation,
    pub fate_of_origin: Fate,
    /// What the last routing made of it.
    pub binding: &'a Binding,
    /// A version of it is on its origin's pull request.
    pub is_pinned: bool,
    pub work: Option<Work<'a>>,
    /// The commits that match what it says.
    pub matched: Option<Segment<'a>>,
    /// The branches made after it on which its sessions went on, while its own had no commit.
    pub visited: Vec<String>,
    /// The branches that are known to be for other work.
    pub avoided: Vec<&'a str>,
    /// Its session has done other work, and not begun this.
    pub is_set_aside: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Deleted,
    Reused,
}

pub struct Gatherer<'a> {
    repo: &'a Repo,
    reflogs: &'a Reflogs,
    trees: &'a WorkTrees,
    branches: &'a Branches<'a>,
    since: Timestamp,
    stashes: OnceCell<Result<Vec<Stash>>>,
}

impl<'a> Gatherer<'a> {
    pub fn new(
        repo: &'a Repo,
        reflogs: &'a Reflogs,
        trees: &'a WorkTrees,
        branches: &'a Branches<'a>,
        since: Timestamp,
    ) -> Self {
        Self { repo, reflogs, trees, branches, since, stashes: OnceCell::new() }
    }

    pub fn gather(&'a self, plan: &'a Plan, matched: Option<Segment<'a>>) -> Result<Evidence<'a>> {
        let text = plan.latest().and_then(|version| version.text()).map_or("", |text| text);
        let names = self.branches.graph.branches.keys().map(String::as_str);
        Ok(Evidence {
            text,
            origin: plan.origin(),
            fate_of_origin: self.fate_of_origin(plan, text)?,
            binding: plan.binding(),
            is_pinned: plan.is_pinned(),
            work: self.work(plan)?,
            matched,
            visited: self.visited(plan)?,
            avoided: names.filter(|name| plan.avoids(name)).collect(),
            is_set_aside: plan.is_set_aside(),
        })
    }

    fn visited(&self, plan: &'a Plan) -> Result<Vec<String>> {
        let origin = plan.origin();
        let mut visited = Vec::new();
        for visit in plan.visits() {
            let Some(name) = current_name(visit, self.reflogs).or_else(|| self.unlogged(visit))
            else {
                continue;
            };
            let born = self.reflogs.branch(&name).and_then(|it| Some(it.birth()?.0.at));
            // A time without a fraction is known only to the second.
            let is_older = born.is_some_and(|at| match at.subsec_nanosecond() {
                0 => at.as_second() < origin.since.as_second(),
                _ => at < origin.since,
            });
            let is_candidate = !is_older
                && !self.branches.is_trunk(&name)
                && origin.branch.as_ref() != Some(&name);
            if is_candidate
                && !self.has_commit_before(origin, visit)
                && self.is_fresh(&name, origin)?
            {
                visited.push(name);
            }
        }
        Ok(visited)
    }

    fn unlogged(&self, visit: &GitLocation) -> Option<String> {
        visit.branch.clone().filter(|name| self.reflogs.branch(name).is_none())
    }

    /// Whether the user committed on the plan's own branch before its session went elsewhere.
    fn has_commit_before(&self, origin: &'a GitLocation, visit: &GitLocation) -> bool {
        let Some(tip) = origin.branch.as_deref().and_then(|name| self.branches.local_tip(name))
        else {
            return false;
        };
        let since = self.branches.since(origin);
        let graph = self.branches.graph;
        let at_visit = graph.reachable(visit.commit.as_deref());
        let is_before =
            |it: &Commit| it.is_before(visit.since) == Some(true) || at_visit.contains(&*it.id);
        graph.first_parents(tip).any(|it| since.is_new(it) && it.is_made_here && is_before(it))
    }

    /// Whether a branch has nothing of its own but the user's commits since the plan.
    fn is_fresh(&self, name: &str, origin: &'a GitLocation) -> Result<bool> {
        let Some(tip) = self.branches.local_tip(name) else { return Ok(false) };
        if Some(tip) == origin.commit.as_deref() {
            return Ok(true);
        }
        let mut bases = self.branches.bases.clone();
        bases.extend(origin.commit.as_deref());
        let since = self.branches.since(origin);
        let is_new =
            |id: &String| self.branches.graph.commits.get(id).is_some_and(|it| since.is_new(it));
        Ok(self.repo.commits_beyond(tip, &bases)?.iter().all(is_new))
    }

    /// A branch that has lost its commits is the same after a rebase or a squash, but not once
    /// it is about other files.
    fn fate_of_origin(&self, plan: &Plan, text: &str) -> Result<Fate> {
        if plan.is_origin_deleted() {
            return Ok(Fate::Deleted);
        }
        let origin = plan.origin();
        let name = origin.branch.as_deref().filter(|name| !self.branches.is_trunk(name));
        let Some((name, tip)) = name.and_then(|name| Some((name, self.branches.local_tip(name)?)))
        else {
            return Ok(Fate::Kept);
        };
        let reflog = self.reflogs.branch(name);
        let reset_from = reflog.as_ref().and_then(|it| it.reset_from(origin.since));
        let Some(old_tip) = reset_from.or(origin.commit.as_deref()) else { return Ok(Fate::Kept) };
        if self.branches.graph.reachable([tip]).contains(old_tip) {
            return Ok(Fate::Kept);
        }
        let bases = &self.branches.bases;
        let old_files: HashSet<_> = self.repo.files_beyond(old_tip, bases)?.into_iter().collect();
        if old_files.is_empty() {
            return Ok(Fate::Kept);
        }
        let has_telling = old_files.iter().any(|path| !paths::is_shared(path));
        let mentions = Mentions::of(text);
        let is_related = |path: &String| {
            (!has_telling || !paths::is_shared(path))
                && (old_files.contains(path) || mentions.names(path))
        };
        let commits = self.branches.graph.first_parents(tip).take(1);
        let is_same_work = self.repo.files_beyond(tip, bases)?.iter().any(is_related)
            || commits.into_iter().any(|commit| commit.is_own && echoes(text, &commit.subject));
        Ok(if is_same_work { Fate::Kept } else { Fate::Reused })
    }
}
