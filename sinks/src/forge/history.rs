//! How commits came to be on this clone's branches.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use plan_to_git_engine::{Error, Result};

use super::Git;

/// Some commits, and what was built on them.
pub struct History<'a> {
    git: &'a Git,
    pub commits: &'a [String],
    /// The last commits of the remotes' trunks.
    trunk_tips: Vec<String>,
    graph: OnceCell<Result<Graph>>,
}

/// The way from a commit to a branch that has it.
#[derive(Debug, PartialEq)]
pub struct Route<'a> {
    /// The commit itself, and then those that were made on top of it before any merge took it in.
    pub line: Vec<&'a Commit>,
    /// The merges that brought it, starting with the first.
    pub merges: Vec<&'a Commit>,
    pub ends_on_trunk: bool,
}

#[derive(Debug, PartialEq)]
pub struct Commit {
    pub id: String,
    pub committed_at: Timestamp,
    parents: Vec<String>,
}

/// What stays the same when a commit is rebased.
#[derive(Debug)]
pub struct Authorship {
    pub email: String,
    pub at: Timestamp,
    pub subject: String,
}

struct Graph {
    /// Each comes after its parents.
    commits: Vec<Commit>,
    /// The last commits of the trunks, and then those of the current branch.
    tips: Vec<String>,
}

impl<'a> History<'a> {
    pub fn new(git: &'a Git, commits: &'a [String], trunk_tips: Vec<String>) -> Self {
        Self { git, commits, trunk_tips, graph: OnceCell::new() }
    }

    /// The ways from one of the commits to the trunks and to the current branch.
    pub fn routes(&self, commit: &str) -> Result<Vec<Route<'_>>> {
        let graph = self.graph.get_or_init(|| self.read_graph()).as_ref().map_err(Error::clone)?;
        Ok(graph.routes(commit, &self.trunk_tips))
    }

    pub fn authorship(&self, commits: &[&Commit]) -> Result<Vec<Authorship>> {
        let ids: Vec<_> = commits.iter().map(|commit| commit.id.as_str()).collect();
        let format = "--format=%at%x00%ae%x00%B%x01";
        let args = ["log", "--no-walk=unsorted", "--no-show-signature", format, "--stdin"];
        let parse = |record: &str| {
            let mut fields = record.trim_start().splitn(3, '\0');
            let at = Timestamp::from_second(fields.next()?.parse().ok()?).ok()?;
            Some(Authorship::new(fields.next()?, at, fields.next()?))
        };
        Ok(self.git.feed(&args, &ids.join("\n"))?.split('\x01').filter_map(parse).collect())
    }

    /// Reads the history back to where all the commits branch off.
    fn read_graph(&self) -> Result<Graph> {
        let resolve = |name| self.git.run(&["rev-parse", "--quiet", "--verify", name]).ok();
        let current = ["@{upstream}", "HEAD"].into_iter().filter_map(resolve);
        let mut tips = self.trunk_tips.clone();
        for tip in current.map(|id| id.trim().to_owned()) {
            if !tips.contains(&tip) {
                tips.push(tip);
            }
        }
        let mut range = [&tips[..], self.commits].concat();
        range.extend(self.common_ancestor().map(|ancestor| format!("^{ancestor}^@")));
        let args = ["rev-list", "--topo-order", "--reverse", "--timestamp", "--parents", "--stdin"];
        let list = self.git.feed(&args, &range.join("\n"))?;
        Ok(Graph { commits: list.lines().filter_map(Commit::parse).collect(), tips })
    }

    /// `None` if the commits have different roots, or are too many for a command line.
    fn common_ancestor(&self) -> Option<String> {
        let mut args = vec!["merge-base", "--octopus"];
        args.extend(self.commits.iter().map(String::as_str));
        Some(self.git.run(&args).ok()?.trim().to_owned())
    }
}

impl Graph {
    fn routes(&self, start: &str, trunk_tips: &[String]) -> Vec<Route<'_>> {
        let mut descendants: HashMap<&str, &Commit> = HashMap::new();
        for commit in &self.commits {
            let descends = commit.parents.iter().any(|it| descendants.contains_key(it.as_str()));
            if descends || commit.id == start {
                descendants.insert(&commit.id, commit);
            }
        }
        let route = |tip: &String| {
            let ends_on_trunk = trunk_tips.contains(tip);
            let mut route = Route { line: Vec::new(), merges: Vec::new(), ends_on_trunk };
            let mut commit = *descendants.get(tip.as_str())?;
            while commit.id != start {
                let parent = commit.parents.iter().find_map(|it| descendants.get(it.as_str()))?;
                if commit.parents.first() == Some(&parent.id) {
                    route.line.push(commit);
                } else {
                    route.merges.push(commit);
                    route.line.clear();
                }
                commit = parent;
            }
            route.line.push(commit);
            route.line.reverse();
            route.merges.reverse();
            Some(route)
        };
        self.tips.iter().filter_map(route).collect()
    }
}

impl Commit {
    /// Reads a time, an id and the parents' ids.
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split(' ');
        let committed_at = Timestamp::from_second(words.next()?.parse().ok()?).ok()?;
        let id = words.next()?.to_owned();
        Some(Self { id, committed_at, parents: words.map(str::to_owned).collect() })
    }
}

impl Authorship {
    pub fn new(email: &str, at: Timestamp, message: &str) -> Self {
        let subject = message.trim().lines().next().unwrap_or_default().trim_end();
        Self { email: email.to_lowercase(), at, subject: subject.to_owned() }
    }

    /// Whether each of these commits is a rebased copy of a different one of `originals`.
    pub fn are_copies(commits: &[Self], originals: &[Self]) -> bool {
        let mut unused: HashSet<_> = (0..originals.len()).collect();
        commits.iter().all(|commit| {
            let fitting = unused.iter().copied().filter(|&it| commit.is_copy_of(&originals[it]));
            let best = fitting.max_by_key(|&it| originals[it].subject.len());
            best.is_some_and(|it| unused.remove(&it))
        })
    }

    /// A forge may add the pull request's number to the subject.
    fn is_copy_of(&self, original: &Self) -> bool {
        self.email == original.email
            && self.at == original.at
            && self.subject.starts_with(&original.subject)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each commit is its name and then its parents' names.
    fn route(commits: &[&str], start: &str) -> [String; 2] {
        let commits = commits.iter().filter_map(|it| Commit::parse(&format!("0 {it}"))).collect();
        let graph = Graph { commits, tips: vec!["tip".into()] };
        let Route { line, merges, .. } = graph.routes(start, &[]).remove(0);
        [line, merges].map(|it| Vec::from_iter(it.iter().map(|it| it.id.as_str())).join(" "))
    }

    #[test]
    fn a_route_leads_through_the_first_merge_that_took_the_commit_in() {
        let commits = [
            "root",
            "a root",
            "b a",
            "feature root b",
            "other feature",
            "release root other",
            "fix release",
            "again fix other",
            "tip again",
        ];
        assert_eq!(route(&commits, "a"), ["a b", "feature release"]);
        assert_eq!(route(&commits, "other"), ["other", "release"]);
        assert_eq!(route(&commits, "fix"), ["fix again tip", ""]);
    }

    #[test]
    fn one_original_accounts_for_one_copy() {
        let named = |subjects: &[&str]| -> Vec<_> {
            subjects
                .iter()
                .map(|it| Authorship::new("a@b.test", Timestamp::UNIX_EPOCH, it))
                .collect()
        };
        let originals = named(&["wip", "wip more\n\nBody"]);
        assert!(Authorship::are_copies(&named(&["wip more (#7)", "wip"]), &originals));
        assert!(!Authorship::are_copies(&named(&["wip", "wip", "wip more"]), &originals));
        let later = Authorship { at: Timestamp::MAX, ..named(&["wip"]).remove(0) };
        assert!(!Authorship::are_copies(&[later], &originals));
    }
}
