//! Chooses a plan's place by the evidence, in order of weight: its lines, commits that match it, its
//! session, and where it was made. A plan that the user has put somewhere moves no more.

use std::cmp::Reverse;

use super::branches::{Branch, BranchCopy, Branches, Since};
use super::history::{History, hashed, is_enough};
use super::matching::Segment;
use super::turn_files::lines_still_in;
use crate::Result;
use crate::git::Repo;
use crate::git::reflogs::Reflogs;
use crate::ledger::{
    Binding, Carrier, Changes, Clue, LineHasher, Lines, Merge, Placement, Plan, Progress, Reach,
    Route, Share,
};
use crate::reading::echoes;
use crate::reading::paths::file_name;

/// At most this many branches are tried for a pull request.
const MAX_HOLDERS: usize = 8;

pub struct Placer<'a> {
    pub repo: &'a Repo,
    pub reflogs: &'a Reflogs,
    pub history: &'a History,
    pub branches: &'a Branches<'a>,
    pub hasher: LineHasher,
}

/// A branch with a plan's work: a pushed copy of it, if one has the work.
struct Holder<'a> {
    branch: &'a Branch<'a>,
    copy: &'a BranchCopy<'a>,
}

impl<'a> Placer<'a> {
    pub fn place(&self, plan: &'a Plan, matched: Option<Segment<'a>>) -> Result<Placement> {
        let mut placement =
            Placement { is_file_pushed: self.is_file_pushed(plan), ..Placement::default() };
        let mut route = self.by_lines(plan, &mut placement);
        if plan.movable_version().is_none() {
            return Ok(placement);
        }
        if route.is_none()
            && let Some(segment) = matched.filter(|it| self.may_be_rewritten_in(plan, it))
        {
            placement.commits = segment.commits.iter().map(|commit| commit.id.clone()).collect();
            route = Some(self.by_commits(plan, &segment));
        }
        placement.binding = Some(match route {
            Some(route) => Binding::Bound(route),
            None => self.without_work(plan)?,
        });
        Ok(placement)
    }

    /// A file is known by its name, since it may have gone to an archive folder.
    fn is_file_pushed(&self, plan: &'a Plan) -> bool {
        if !plan.is_plan_file() {
            return false;
        }
        let since = self.branches.since(plan.start_of_work());
        let copies = self.branches.all.iter().flat_map(|branch| &branch.copies);
        let pushed = copies.filter(|copy| copy.is_pushed).flat_map(|copy| &copy.commits);
        let commits = pushed.chain(&self.branches.landed).filter(|commit| since.is_new(commit));
        let mut files = commits.flat_map(|commit| &commit.files);
        files.any(|file| plan.files().iter().any(|own| file_name(own) == file_name(file)))
    }

    /// `None` if no commit has the plan's lines.
    fn by_lines(&self, plan: &'a Plan, placement: &mut Placement) -> Option<Route> {
        if plan.lines().is_empty() {
            return None;
        }
        let since = self.branches.since(plan.start_of_work());
        let is_waiting = plan.movable_version().is_some();
        let all = if is_waiting { plan.lines().all_local() } else { plan.lines().clone() };
        // Work on `develop` or `staging` may still wait for its pull request.
        let merged =
            if is_waiting { self.branches.landed.clone() } else { self.branches.on_trunks() };
        let changes = self.history.changes(&merged, &since);
        let mut remaining = all.clone();
        let mut on_trunk = Vec::new();
        if all.share_in(&changes) == Share::Enough {
            remaining.advance(&changes, Reach::UsedUp);
            placement.merged = changes;
            placement.commits = self.history.commits_with(&all, &merged, &since);
            on_trunk.clone_from(&placement.commits);
        }

        let holders = self.lowest_first(plan, self.holders_of(&remaining, plan, &since));
        for Holder { branch, copy } in &holders {
            if copy.is_pushed && !branch.is_trunk {
                let carrier = Carrier {
                    branch: branch.name.into(),
                    tip: copy.tip.into(),
                    seen_by: Vec::new(),
                };
                placement.carriers.push(carrier);
            }
            let commits = self.history.commits_with(&remaining, &copy.commits, &since);
            if branch.is_trunk && copy.is_pushed && on_trunk.is_empty() {
                on_trunk.clone_from(&commits);
            }
            placement.commits.extend(commits);
        }
        if holders.is_empty() && on_trunk.is_empty() {
            return None;
        }
        // After a squash the branch still has commits of its own with the lines. After a merge,
        // only the plan's stored route names the branch.
        let squashed = || self.holders_of(&all, plan, &since).into_iter().map(|it| it.branch.name);
        let merge = on_trunk.first().map(|first| self.merge(plan, first.clone(), squashed()));
        placement.on_trunk = on_trunk;
        Some(route(Clue::Lines, &holders, merge))
    }

    fn holders_of(&self, lines: &Lines, plan: &Plan, since: &Since) -> Vec<Holder<'a>> {
        self.holders(|branch, copy| {
            let share = lines.share_in(&self.history.changes(&copy.commits, since));
            is_enough(share, plan, branch.name, self.branches.graph)
        })
    }

    /// Whether matching commits may be the work, though they lack its lines. They may if no lines
    /// are known. Otherwise the lines must be gone from the work tree and the stash, and the commits
    /// or the branch must echo the title.
    fn may_be_rewritten_in(&self, plan: &Plan, segment: &Segment) -> bool {
        let lines = plan.lines();
        let subjects = segment.commits.iter().map(|commit| commit.subject.as_str());
        let is_echoed =
            subjects.chain(segment.branches.iter().copied()).any(|it| echoes(plan.text(), it));
        let is_still_to_come = || {
            let Some(tree) = self.repo.work_tree(plan.work_tree_of_lines()) else { return false };
            self.is_uncommitted(&tree, lines) || self.is_stashed(&tree, lines)
        };
        lines.is_empty() || (is_echoed && !is_still_to_come())
    }

    fn is_uncommitted(&self, tree: &Repo, lines: &Lines) -> bool {
        let kept = lines.paths().flat_map(|path| lines_still_in(tree, path, lines, &self.hasher));
        3 * kept.count() > lines.paths().flat_map(|path| lines.live_in(path)).count()
    }

    /// A damaged work tree must not stop other plans, so it counts as having no stash.
    fn is_stashed(&self, tree: &Repo, lines: &Lines) -> bool {
        let stashed = tree.stashed(&Vec::from_iter(lines.paths())).unwrap_or_default();
        let mut changes = Changes::default();
        for (path, file) in stashed.iter().flatten() {
            changes.apply(path, hashed(file, &self.hasher).map(|(line, _)| line));
        }
        lines.share_in(&changes) == Share::Enough
    }

    fn by_commits(&self, plan: &Plan, segment: &Segment) -> Route {
        let holders = self.holders(|_, copy| {
            copy.commits.iter().any(|commit| segment.commits.iter().any(|it| it.id == commit.id))
        });
        let holders = self.lowest_first(plan, holders);
        let is_on_trunk = holders.iter().all(|it| it.branch.is_trunk && it.copy.is_pushed);
        let first = segment.commits.first().filter(|_| is_on_trunk);
        let merge = first.map(|commit| self.merge(plan, commit.id.clone(), std::iter::empty()));
        route(Clue::Commits, &holders, merge)
    }

    fn holders(&self, has_work: impl Fn(&Branch, &BranchCopy) -> bool) -> Vec<Holder<'a>> {
        let holder = |branch: &'a Branch<'a>| {
            Some(Holder { branch, copy: branch.copies.iter().find(|copy| has_work(branch, copy))? })
        };
        self.branches.all.iter().filter_map(holder).collect()
    }

    /// A trunk counts only if no other branch does, and a local branch only if none is pushed.
    fn lowest_first(&self, plan: &Plan, mut holders: Vec<Holder<'a>>) -> Vec<Holder<'a>> {
        if holders.iter().any(|holder| !holder.branch.is_trunk) {
            holders.retain(|holder| !holder.branch.is_trunk);
        }
        if holders.iter().any(|holder| holder.copy.is_pushed) {
            holders.retain(|holder| holder.copy.is_pushed);
        }
        // Of branches that are alike, one that was made for the work comes before its origin.
        holders.sort_by_key(|Holder { branch, copy }| {
            let is_origin = plan.origin().branch.as_deref() == Some(branch.name);
            (copy.commits.len(), Reverse(branch.is_local), is_origin)
        });
        holders.truncate(MAX_HOLDERS);
        holders
    }

    fn merge<'b>(
        &self,
        plan: &'b Plan,
        commit: String,
        holders: impl Iterator<Item = &'b str>,
    ) -> Merge {
        let known = plan.merge().into_iter().flat_map(|merge| &merge.from).map(String::as_str);
        let mut from: Vec<_> =
            holders.chain(known).chain(plan.branches()).map(str::to_owned).collect();
        from.retain(|branch| !self.branches.graph.trunks.contains(branch));
        from.sort();
        from.dedup();
        Merge { commit, from }
    }
}

fn route(clue: Clue, holders: &[Holder], merge: Option<Merge>) -> Route {
    let progress = match holders.first() {
        None => Progress::Landed,
        Some(first) if first.copy.is_pushed => Progress::Pushed,
        Some(_) => Progress::Committed,
    };
    Route {
        clue,
        branches: holders.iter().map(|holder| holder.branch.name.to_owned()).collect(),
        progress,
        is_trunk: holders.first().is_some_and(|first| first.branch.is_trunk),
        merge,
    }
}
