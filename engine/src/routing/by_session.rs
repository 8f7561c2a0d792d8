//! The place of a plan whose work is in no commit: the new branch on which its session went on, or
//! else the branch where it was made. Only a plan that need not wait for its work is posted there.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::history::commits_just_before;
use super::placement::Placer;
use super::renames::current_name;
use crate::Result;
use crate::git::graph::Commit;
use crate::ledger::{Binding, Clue, GitLocation, Item, Plan, Progress, Route};
use crate::reading::{Mentions, are_foreign, echoes, paths};

impl<'a> Placer<'a> {
    pub(super) fn without_work(&self, plan: &'a Plan) -> Result<Binding> {
        let visits = if plan.is_pinned() { &[] } else { plan.visits() };
        for visit in visits {
            if let Some(name) = self.new_branch_of(visit, plan.origin())?
                && !self.has_other_work(plan, &name)
            {
                return Ok(Binding::Bound(Route::new(
                    Clue::Session,
                    vec![name],
                    Progress::NoCommit,
                )));
            }
        }
        Ok(if plan.is_origin_deleted() {
            Binding::BranchDeleted
        } else if self.is_origin_reused(plan)? {
            Binding::BranchReset
        } else {
            Binding::at_origin(Clue::Origin)
        })
    }

    /// The present name of a visited branch, if that was made after the plan, while the plan's own
    /// branch had no commit.
    fn new_branch_of(
        &self,
        visit: &GitLocation,
        origin: &'a GitLocation,
    ) -> Result<Option<String>> {
        let unlogged = || visit.branch.clone().filter(|name| self.reflogs.branch(name).is_none());
        let Some(name) = current_name(visit, self.reflogs).or_else(unlogged) else {
            return Ok(None);
        };
        let born = self.reflogs.branch(&name).and_then(|it| Some(it.birth()?.0.at));
        // A time without a fraction is known only to the second.
        let is_older = born.is_some_and(|at| match at.subsec_nanosecond() {
            0 => at.as_second() < origin.since.as_second(),
            _ => at < origin.since,
        });
        let is_new = !is_older
            && !self.branches.graph.trunks.contains(&name)
            && origin.branch.as_ref() != Some(&name)
            && !self.has_commit_before(origin, visit)
            && self.is_fresh(&name, origin)?;
        Ok(is_new.then_some(name))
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
        let just_before =
            commits_just_before(self.repo, visit).filter(|_| visit.work_tree == origin.work_tree);
        let is_before = |commit: &Commit| match commit.committed.cmp(&visit.since.as_second()) {
            Ordering::Less => true,
            Ordering::Equal => just_before.as_ref().is_none_or(|it| it.contains(&commit.id)),
            Ordering::Greater => at_visit.contains(&*commit.id),
        };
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

    /// Whether a branch's commits since a plan are about something else.
    fn has_other_work(&self, plan: &'a Plan, name: &str) -> bool {
        let since = self.branches.since(plan.origin());
        let mut commits =
            self.branches.get(name).map(|branch| branch.commits()).unwrap_or_default();
        commits.retain(|commit| since.is_new(commit));
        let files = || commits.iter().flat_map(|commit| &commit.files).map(String::as_str);
        if files().next().is_none() {
            return false;
        }
        let mentions = Mentions::of(plan.text());
        if !plan.lines().is_empty() {
            return !files().any(|path| plan.lines().paths().any(|own| own == path));
        }
        // If these commits were the plan's work, routing by lines or by commits would have found
        // them.
        if plan.latest().is_some_and(Item::goes_with_work) {
            return true;
        }
        if files().any(|path| !paths::is_commonly_changed(path) && mentions.names(path)) {
            return false;
        }
        let subjects = commits.iter().map(|commit| commit.subject.as_str());
        mentions.is_telling() || are_foreign(plan.text(), subjects, files().chain([name]))
    }

    /// Whether the plan's branch was reset and used for other work. A rebase or a squash also
    /// replaces its commits, but those still change the same files.
    fn is_origin_reused(&self, plan: &Plan) -> Result<bool> {
        let origin = plan.origin();
        let name = origin.branch.as_deref().filter(|_| !origin.is_trunk);
        let Some((name, tip)) = name.and_then(|name| Some((name, self.branches.local_tip(name)?)))
        else {
            return Ok(false);
        };
        let reflog = self.reflogs.branch(name);
        let reset_from = reflog.as_ref().and_then(|it| it.reset_from(origin.since));
        let Some(old_tip) = reset_from.or(origin.commit.as_deref()) else { return Ok(false) };
        if self.branches.graph.reachable([tip]).contains(old_tip) {
            return Ok(false);
        }
        let bases = &self.branches.bases;
        let old_files: HashSet<_> = self.repo.files_beyond(old_tip, bases)?.into_iter().collect();
        if old_files.is_empty() {
            return Ok(false);
        }
        let has_telling = old_files.iter().any(|path| !paths::is_commonly_changed(path));
        let mentions = Mentions::of(plan.text());
        let is_related = |path: &String| {
            (!has_telling || !paths::is_commonly_changed(path))
                && (old_files.contains(path) || mentions.names(path))
        };
        let last_commit = self.branches.graph.commits.get(tip);
        let is_same_work = self.repo.files_beyond(tip, bases)?.iter().any(is_related)
            || last_commit
                .is_some_and(|commit| commit.is_own && echoes(plan.text(), &commit.subject));
        Ok(!is_same_work)
    }
}
