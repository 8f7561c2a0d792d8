//! Reads the commit graph as branches, each with the commits that its pull request would show.

use std::collections::HashSet;

use jiff::Timestamp;

use super::is_trunk;
use crate::git::graph::{Commit, Graph, Tips};
use crate::ledger::{GitLocation, Progress};

pub struct Branches<'a> {
    pub graph: &'a Graph,
    /// Those that have recent commits of their own.
    pub all: Vec<Branch<'a>>,
    /// The recent commits of the default branch, as the project has it.
    pub landed: Vec<&'a Commit>,
    /// The tips of the project's trunks.
    pub bases: Vec<&'a str>,
}

pub struct Branch<'a> {
    pub name: &'a str,
    pub is_trunk: bool,
    pub is_local: bool,
    /// Oldest first, be they here or on a remote.
    pub commits: Vec<&'a Commit>,
    pushed: HashSet<&'a str>,
    is_push_recorded: bool,
}

impl<'a> Branches<'a> {
    pub fn of(graph: &'a Graph) -> Self {
        let defaults = &graph.default_branches;
        let mut default_tips = Vec::new();
        let mut bases = Vec::new();
        let mut on_other_trunks = HashSet::new();
        for (name, tips) in graph.branches.iter().filter(|(name, _)| is_trunk(name, defaults)) {
            let Some(tip) = projects_tip(tips) else { continue };
            bases.push(tip);
            if defaults.contains(name) {
                default_tips.push(tip);
            } else {
                // What was only merged into `develop` or `staging` still has a pull request to come.
                on_other_trunks.extend(graph.first_parents(tip).map(|commit| commit.id.as_str()));
            }
        }
        let landed = graph.reachable(default_tips);
        let mut all = Vec::new();
        for (name, tips) in &graph.branches {
            let is_trunk = is_trunk(name, defaults);
            let is_its_own = |commit: &&Commit| {
                let id = commit.id.as_str();
                !landed.contains(id) && (is_trunk || !on_other_trunks.contains(id))
            };
            all.extend(Branch::read(graph, name, tips, is_its_own));
        }
        let mut landed: Vec<_> =
            landed.into_iter().filter_map(|id| graph.commits.get(id)).collect();
        landed.sort_by_key(|commit| (commit.committed, &commit.id));
        Self { graph, all, landed, bases }
    }

    pub fn get(&self, name: &str) -> Option<&Branch<'a>> {
        self.all.iter().find(|branch| branch.name == name)
    }

    pub fn local_tip(&self, name: &str) -> Option<&'a str> {
        self.graph.branches.get(name)?.local.as_deref()
    }

    pub fn is_trunk(&self, name: &str) -> bool {
        is_trunk(name, &self.graph.default_branches)
    }

    pub fn is_default(&self, name: &str) -> bool {
        self.graph.default_branches.iter().any(|default| default == name)
    }

    /// The test for commits that the user has written after a location was noted.
    pub fn since(&self, location: &'a GitLocation) -> Since<'a> {
        let known = self.graph.reachable(location.commit.as_deref());
        Since { at: location.since, known }
    }
}

/// Where the times do not tell what came first, the history does.
pub struct Since<'a> {
    at: Timestamp,
    known: HashSet<&'a str>,
}

impl Since<'_> {
    pub fn is_new(&self, commit: &Commit) -> bool {
        commit.is_own
            && commit.is_before(self.at) != Some(true)
            && !self.known.contains(commit.id.as_str())
    }

    /// Whether it is an older commit of the user's that has been amended or rebased since.
    pub fn is_rewritten(&self, commit: &Commit) -> bool {
        let is_unknown = !self.known.contains(commit.id.as_str());
        let is_renewed =
            commit.authored < commit.committed && commit.committed >= self.at.as_second();
        commit.is_own && is_renewed && is_unknown && !self.is_new(commit)
    }
}

impl<'a> Branch<'a> {
    /// `None` if it has no recent commit of its own.
    fn read(
        graph: &'a Graph,
        name: &'a str,
        tips: &'a Tips,
        is_its_own: impl Fn(&&Commit) -> bool,
    ) -> Option<Self> {
        let remote_tips: Vec<_> = remote_tips(graph, name, tips).collect();
        let mut seen = HashSet::new();
        let mut commits = Vec::new();
        for tip in tips.local.as_deref().iter().chain(&remote_tips) {
            let line = graph.first_parents(tip).take_while(&is_its_own);
            commits.extend(line.filter(|commit| seen.insert(&commit.id)));
        }
        if commits.is_empty() {
            return None;
        }
        // Of commits from the same second, a parent stays before its child.
        commits.reverse();
        commits.sort_by_key(|commit| commit.committed);
        let would_leave_trace = graph.records_pushes && !tips.is_pushed_to_url;
        Some(Self {
            name,
            is_trunk: is_trunk(name, &graph.default_branches),
            is_local: tips.local.is_some(),
            commits,
            is_push_recorded: would_leave_trace || !remote_tips.is_empty(),
            pushed: graph.reachable(remote_tips),
        })
    }

    pub fn is_pushed(&self, commit: &Commit) -> bool {
        self.pushed.contains(commit.id.as_str())
    }

    /// How far work has come that is in these commits of the branch.
    pub fn progress(&self, work: &[&Commit], is_pushed: bool) -> Progress {
        match work.first() {
            None => Progress::NoCommit,
            Some(_) if is_pushed => Progress::Pushed,
            Some(_) if self.is_push_recorded => Progress::Committed,
            Some(first) => Progress::MaybePushed(first.id.clone()),
        }
    }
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
        let is_alias = branch != name
            && its_tips.local.is_none()
            && !is_trunk(branch, &graph.default_branches);
        if is_alias { its_tips.remote.get(remote) } else { None }
    });
    tips.remote.values().chain(tracked).map(String::as_str)
}
