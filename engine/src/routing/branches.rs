//! Reads the commit graph as branches, each with the commits that its pull request would show.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use super::history::History;
use crate::git::graph::{Commit, Graph, Tips};
use crate::ledger::GitLocation;

pub struct Branches<'a> {
    pub graph: &'a Graph,
    /// Those that have recent commits of their own.
    pub all: Vec<Branch<'a>>,
    /// The recent commits of the default branch, as the project has it. Oldest first.
    pub landed: Vec<&'a Commit>,
    /// The tips of the project's trunks.
    pub bases: Vec<&'a str>,
    landed_ids: HashSet<&'a str>,
    /// The commits that any trunk has.
    in_trunks: HashSet<&'a str>,
    /// Those that were made on a trunk, and not merged into it.
    made_on_trunks: HashSet<&'a str>,
    history: &'a History,
}

pub struct Branch<'a> {
    pub name: &'a str,
    pub is_trunk: bool,
    pub is_local: bool,
    /// The branch here and on each remote.
    pub copies: Vec<BranchCopy<'a>>,
}

pub struct BranchCopy<'a> {
    pub tip: &'a str,
    /// Oldest first.
    pub commits: Vec<&'a Commit>,
    /// This is assumed of a local branch whose pushes leave no trace, since only the forge can
    /// tell.
    pub is_pushed: bool,
}

impl<'a> Branches<'a> {
    pub fn of(history: &'a History) -> Self {
        let graph = &history.graph;
        let trunks: Vec<_> = trunk_tips(graph).collect();
        let bases: Vec<_> = trunks.iter().map(|(_, tip)| *tip).collect();
        let defaults = trunks.iter().filter(|(name, _)| graph.trunks.is_default(name));
        let landed_ids = graph.reachable(defaults.map(|(_, tip)| *tip));
        let first_parents = bases.iter().flat_map(|tip| graph.first_parents(tip));
        let mut branches = Self {
            graph,
            all: Vec::new(),
            landed: oldest_first(graph, landed_ids.iter().copied()),
            in_trunks: graph.reachable(bases.iter().copied()),
            made_on_trunks: first_parents.map(|commit| commit.id.as_str()).collect(),
            bases,
            landed_ids,
            history,
        };
        branches.all =
            graph.branches.iter().filter_map(|(name, tips)| branches.read(name, tips)).collect();
        branches
    }

    pub fn get(&self, name: &str) -> Option<&Branch<'a>> {
        self.all.iter().find(|branch| branch.name == name)
    }

    pub fn local_tip(&self, name: &str) -> Option<&'a str> {
        self.graph.branches.get(name)?.local.as_deref()
    }

    /// The recent commits of all trunks, oldest first.
    pub fn on_trunks(&self) -> Vec<&'a Commit> {
        oldest_first(self.graph, self.in_trunks.iter().copied())
    }

    /// The commits that a topic branch with this tip has of its own, oldest first. One that was only
    /// merged into `develop` or `staging` keeps them, since it may still have a pull request to come.
    pub fn own_commits(&self, tip: &'a str) -> Vec<&'a Commit> {
        let is_its_own = |commit: &&Commit| {
            !self.landed_ids.contains(&*commit.id) && !self.made_on_trunks.contains(&*commit.id)
        };
        let line: Vec<_> = self.graph.first_parents(tip).take_while(is_its_own).collect();
        let merged_in = line.iter().flat_map(|commit| commit.parents.iter().skip(1));
        let mut ids = self.graph.reachable_outside(merged_in.map(String::as_str), &self.in_trunks);
        ids.extend(line.iter().map(|commit| commit.id.as_str()));
        oldest_first(self.graph, ids)
    }

    /// The commits that a tip has brought to the branch below it in a stack, oldest first. Those on
    /// the lower branch's own line are that branch's, also after a rebase. If the lower branch is
    /// gone, nothing tells the two apart, and there are none.
    pub fn commits_merged_into(&self, lower_tips: &[&str], tip: &'a str) -> Vec<&'a Commit> {
        if lower_tips.is_empty() {
            return Vec::new();
        }
        let line = lower_tips.iter().flat_map(|tip| self.graph.first_parents(tip));
        let line: HashSet<_> = line.map(Commit::identity).collect();
        let mut commits = self.own_commits(tip);
        let on_line = commits.iter().filter(|commit| line.contains(&commit.identity()));
        let below = self.graph.reachable(on_line.map(|commit| commit.id.as_str()));
        commits.retain(|commit| !below.contains(commit.id.as_str()));
        commits
    }

    /// The commits that a tip has and some other commits lack, oldest first.
    pub fn commits_outside(&self, tip: &'a str, others: &HashSet<&str>) -> Vec<&'a Commit> {
        oldest_first(self.graph, self.graph.reachable_outside([tip], others))
    }

    /// The test for commits that were made after a location was noted.
    pub fn since(&self, location: &'a GitLocation) -> Since<'a> {
        let just_before = self.history.just_before.get(&location.since).into_iter().flatten();
        let known = self.graph.reachable(just_before.chain(&location.commit).map(String::as_str));
        Since { second: plausible(location.since, self.history.now).as_second(), known }
    }

    /// `None` if it has no recent commit of its own.
    fn read(&self, name: &'a str, tips: &'a Tips) -> Option<Branch<'a>> {
        let is_trunk = self.graph.trunks.contains(name);
        let copy = |tip: &'a str, is_pushed| {
            let commits = if is_trunk {
                self.commits_outside(tip, &self.landed_ids)
            } else {
                self.own_commits(tip)
            };
            BranchCopy { tip, commits, is_pushed }
        };
        let mut copies: Vec<_> =
            remote_tips(self.graph, name, tips).map(|tip| copy(tip, true)).collect();
        let would_leave_trace = self.graph.records_pushes && !tips.is_pushed_to_url;
        let may_be_pushed = copies.is_empty() && !would_leave_trace;
        copies.extend(tips.local.as_deref().map(|tip| copy(tip, may_be_pushed)));
        let has_commits = copies.iter().any(|copy| !copy.commits.is_empty());
        has_commits.then_some(Branch { name, is_trunk, is_local: tips.local.is_some(), copies })
    }
}

impl<'a> Branch<'a> {
    /// The commits of all its copies, each once.
    pub fn commits(&self) -> Vec<&'a Commit> {
        let mut seen = HashSet::new();
        let all = self.copies.iter().flat_map(|copy| copy.commits.iter().copied());
        all.filter(|commit| seen.insert(&commit.id)).collect()
    }
}

/// Tells the commits that were made after some moment. Within that moment's second, the history
/// decides.
pub struct Since<'a> {
    second: i64,
    known: HashSet<&'a str>,
}

impl Since<'_> {
    /// Whether a commit was made, amended or rebased since.
    pub fn has(&self, commit: &Commit) -> bool {
        commit.committed >= self.second && !self.known.contains(commit.id.as_str())
    }

    /// Whether the user wrote a commit since.
    pub fn is_new(&self, commit: &Commit) -> bool {
        commit.is_own && commit.authored >= self.second && self.has(commit)
    }
}

/// Replaces a time in the future by one a month ago. A wrong clock noted it, at some time in that
/// month.
pub fn plausible(at: Timestamp, now: Timestamp) -> Timestamp {
    let is_future = at.duration_since(now) > SignedDuration::from_hours(1);
    if is_future { now - SignedDuration::from_hours(30 * 24) } else { at }
}

fn oldest_first<'a>(graph: &'a Graph, ids: impl IntoIterator<Item = &'a str>) -> Vec<&'a Commit> {
    let mut commits: Vec<_> = ids.into_iter().filter_map(|id| graph.commits.get(id)).collect();
    commits.sort_by_key(|commit| std::cmp::Reverse(commit.rank));
    commits
}

/// Each trunk's name and tip.
pub fn trunk_tips(graph: &Graph) -> impl Iterator<Item = (&str, &str)> {
    let trunks = graph.branches.iter().filter(|(name, _)| graph.trunks.contains(name));
    trunks.filter_map(|(name, tips)| Some((name.as_str(), projects_tip(tips)?)))
}

/// A trunk as the project has it. A fork's copy may hold work for a pull request, and a bare
/// clone has only local branches.
fn projects_tip(tips: &Tips) -> Option<&str> {
    let on = |remote| tips.remote.get(remote);
    let tip = on("upstream").or(on("origin")).or(tips.remote.values().next());
    tip.or(tips.local.as_ref()).map(String::as_str)
}

/// Where a branch is pushed: under its own name, or under one that only it tracks.
fn remote_tips<'a>(
    graph: &'a Graph,
    name: &str,
    tips: &'a Tips,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let tracked = tips.upstream.as_ref().and_then(|(remote, branch)| {
        let its_tips = graph.branches.get(branch)?;
        let is_alias = branch != name && its_tips.local.is_none() && !graph.trunks.contains(branch);
        if is_alias { its_tips.remote.get(remote) } else { None }
    });
    tips.remote.values().chain(tracked).map(String::as_str)
}
