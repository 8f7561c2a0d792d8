//! The recent commits, with what each does to the files of some plans' work.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use super::branches::{Branches, Since, plausible};
use crate::git::Repo;
use crate::git::graph::{Commit, Graph, Refs, Tips};
use crate::git::patch::FilePatch;
use crate::git::reflogs::Reflogs;
use crate::ledger::{Changes, Clue, GitLocation, LineHash, LineHasher, Lines, Plan, Share};
use crate::{PullRequest, Result};

/// A file of the work may have been renamed. Its lines are sought in this many of the newest new
/// files.
const MAX_NEW_FILES: usize = 100;

pub struct History {
    pub(super) graph: Graph,
    /// By commit: the lines that it changes in each file.
    lines: HashMap<String, Vec<(String, Vec<LineHash>)>>,
    /// For the moment at which a plan or its work began: the commits from earlier in that second.
    pub(super) just_before: HashMap<Timestamp, HashSet<String>>,
    pub(super) now: Timestamp,
}

/// What a pull request has of a plan's work.
#[derive(Default)]
pub struct PullWork {
    pub changes: Changes,
    pub has_lines: bool,
    /// It has enough for the plan to go there: by its lines, or by commits that match it.
    pub holds_work: bool,
    /// The commit at its head, or the nearest that this clone has.
    pub head: Option<String>,
}

impl History {
    pub fn read(repo: &Repo, plans: &[&Plan], hasher: &LineHasher, now: Timestamp) -> Result<Self> {
        Self::of(repo, &Refs::read(repo)?, plans, hasher, now)
    }

    pub(super) fn of(
        repo: &Repo,
        refs: &Refs,
        plans: &[&Plan],
        hasher: &LineHasher,
        now: Timestamp,
    ) -> Result<Self> {
        let starts = plans.iter().map(|plan| plausible(plan.start_of_work().since, now));
        let graph = Graph::read(repo, refs, starts.min().unwrap_or(now), &[])?;
        let commits = graph.newest_first();
        let mut paths: BTreeSet<_> = plans.iter().flat_map(|plan| plan.lines().paths()).collect();
        if !paths.is_empty() {
            let new_files = commits.iter().flat_map(|commit| &commit.new_files);
            paths.extend(new_files.take(MAX_NEW_FILES).map(String::as_str));
        }
        let ids: Vec<_> = commits.iter().map(|commit| commit.id.as_str()).collect();
        let mut lines = HashMap::new();
        for (commit, patch) in repo.patches(&ids, &Vec::from_iter(paths))? {
            let hashes = |file: &FilePatch| hashed(file, hasher).map(|(line, _)| line).collect();
            lines.insert(
                commit,
                patch.into_iter().map(|(path, file)| (path, hashes(&file))).collect(),
            );
        }
        let mut just_before = HashMap::new();
        let seconds: HashSet<_> = commits.iter().map(|commit| commit.committed).collect();
        for location in plans.iter().flat_map(|plan| [plan.origin(), plan.start_of_work()]) {
            if seconds.contains(&location.since.as_second()) {
                just_before.insert(
                    location.since,
                    commits_just_before(repo, location).unwrap_or_default(),
                );
            }
        }
        Ok(Self { graph, lines, just_before, now })
    }

    /// What these commits, oldest first, have changed since a plan's work began.
    pub(super) fn changes(&self, commits: &[&Commit], since: &Since) -> Changes {
        let mut changes = Changes::default();
        let new = commits.iter().filter(|commit| since.has(commit));
        for (path, lines) in new.filter_map(|commit| self.lines.get(&commit.id)).flatten() {
            changes.apply(path, lines.iter().copied());
        }
        changes
    }

    /// The ids of those of the commits that have any of the lines.
    pub(super) fn commits_with(
        &self,
        lines: &Lines,
        commits: &[&Commit],
        since: &Since,
    ) -> Vec<String> {
        let has_any = |commit: &&&Commit| {
            self.lines.contains_key(&commit.id)
                && lines.share_in(&self.changes(&[commit], since)) > Share::Nothing
        };
        commits.iter().filter(has_any).map(|commit| commit.id.clone()).collect()
    }

    /// Judges a pull request from a branch by its own changes.
    pub fn work_in(&self, plan: &Plan, pull: &PullRequest, branch: &str) -> PullWork {
        let branches = Branches::of(self);
        let Some(head) = self.head_of(pull, branch, &branches) else { return PullWork::default() };
        let commits = self.commits_of(pull, head, &branches);
        let changes = self.changes(&commits, &branches.since(plan.start_of_work()));
        // Count the used-up lines of an unposted plan too, since this very merge may have used them
        // up.
        let is_unused = pull.is_closed && !plan.is_pinned();
        let share = if is_unused {
            plan.lines().all_local().share_in(&changes)
        } else {
            plan.lines().share_in(&changes)
        };
        let is_matched = plan.route().is_some_and(|route| route.clue == Clue::Commits)
            && commits.iter().any(|commit| plan.commits().contains(&commit.id));
        PullWork {
            changes,
            has_lines: share == Share::Enough,
            holds_work: is_matched || is_enough(share, plan, branch, &self.graph),
            head: Some(head.to_owned()),
        }
    }

    /// The commits that a pull request has beyond its base, oldest first.
    fn commits_of<'a>(
        &'a self,
        pull: &PullRequest,
        head: &'a str,
        branches: &Branches<'a>,
    ) -> Vec<&'a Commit> {
        let Some(base) = &pull.base else { return branches.own_commits(head) };
        let tips = self.graph.branches.get(base).map(Tips::published).unwrap_or_default();
        if pull.is_closed && !self.graph.trunks.contains(base) {
            return branches.commits_merged_into(&tips, head);
        }
        // The base of a merged pull request has all its commits by now.
        if pull.is_closed || tips.is_empty() {
            return branches.own_commits(head);
        }
        let in_base = self.graph.reachable(tips.into_iter().filter(|tip| *tip != head));
        branches.commits_outside(head, &in_base)
    }

    /// Whether one commit is in the recent history of another one.
    pub fn is_below(&self, lower: &str, higher: &str) -> bool {
        lower != higher && self.graph.reachable([higher]).contains(lower)
    }

    /// Somebody may have added a commit on the forge. This clone's last push then stands in.
    fn head_of<'a>(
        &'a self,
        pull: &PullRequest,
        branch: &str,
        branches: &Branches<'a>,
    ) -> Option<&'a str> {
        if let Some(commit) = pull.head.as_ref().and_then(|head| self.graph.commits.get(head)) {
            return Some(&commit.id);
        }
        let is_older =
            |head: &String| self.graph.commits.values().any(|it| it.parents.contains(head));
        // A branch may have been used again since its pull request was merged.
        if pull.is_closed || pull.head.as_ref().is_some_and(is_older) {
            return None;
        }
        let copies = branches.get(branch).into_iter().flat_map(|branch| &branch.copies);
        let pushed = copies.filter(|copy| copy.is_pushed).map(|copy| copy.tip).next();
        pushed
            .or_else(|| self.graph.branches.get(branch)?.remote.values().next().map(String::as_str))
    }
}

/// The commits that were made just before a location was noted, within the same second. Git's dates
/// cannot tell those from later ones. `None` if the reflog cannot either.
pub(super) fn commits_just_before(repo: &Repo, location: &GitLocation) -> Option<HashSet<String>> {
    let tree = repo.work_tree(location.work_tree.as_deref())?;
    let log = Reflogs::head_log_up_to(&tree, location.head_log_bytes?);
    if Some(&log.last()?.commit) != location.commit.as_ref() {
        // Entries have expired since, so the size tells nothing.
        return None;
    }
    let same_second = log.into_iter().filter(|it| it.at.as_second() == location.since.as_second());
    Some(same_second.map(|entry| entry.commit).collect())
}

/// Whether a branch with this share of a plan's lines holds its work.
pub(super) fn is_enough(share: Share, plan: &Plan, branch: &str, graph: &Graph) -> bool {
    let is_where_it_was_done = plan.was_done_on(branch) && !graph.trunks.contains(branch);
    share == Share::Enough || (share == Share::Tenth && is_where_it_was_done)
}

/// The lines that a patch adds or removes, with their texts. One that only moves does neither.
pub(super) fn hashed<'a>(
    file: &'a FilePatch,
    hasher: &LineHasher,
) -> impl Iterator<Item = (LineHash, &'a str)> + use<'a> {
    let hash = |line: &'a String| Some((hasher.hash(line)?, line.as_str()));
    let mut lines: HashMap<_, _> = file.added.iter().filter_map(hash).collect();
    let removed: HashMap<_, _> = file.removed.iter().filter_map(hash).collect();
    for (line, text) in removed {
        if lines.remove(&line).is_none() {
            lines.insert(line.opposite(), text);
        }
    }
    lines.into_iter()
}
