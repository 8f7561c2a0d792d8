//! Finds the pull request that brought a commit.
//!
//! Gitea knows only the last commit of each merge. So we follow a commit forward to the next such
//! commit, and then check that the pull request there really had it. Without the check, a direct
//! push would get the next pull request.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use plan_to_git_engine::Failure;

use super::answers::{ListedCommit, ListedPull};
use super::{Gitea, project_path};
use crate::forge::{Authorship, Commit, History, Project, ReadError, RestForge, Route};

/// No pull request is taken to have more commits than this.
const MAX_COMMITS: usize = 250;
/// A page of the list costs the server about as much as this many questions about one commit.
const MISSES_PER_PAGE: usize = 5;
/// How far a committer's clock may be ahead of the server's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(24);

/// Asks about one project's pull requests, and remembers the answers.
pub struct PullFinder<'a> {
    gitea: &'a Gitea,
    project: &'a Project,
    history: &'a History<'a>,
    /// The open and merged pull requests that are known so far.
    pulls: Vec<ListedPull>,
    /// Every pull request that has changed since this time is known.
    listed_since: Timestamp,
    pages: usize,
    /// The commits of which Gitea has said that they end no merge.
    misses: Vec<String>,
    /// The commits of pull requests, by their numbers.
    commits: HashMap<u64, Vec<ListedCommit>>,
}

impl<'a> PullFinder<'a> {
    pub fn new(
        gitea: &'a Gitea,
        project: &'a Project,
        history: &'a History<'a>,
    ) -> Result<Self, ReadError> {
        let mut finder = Self {
            gitea,
            project,
            history,
            pulls: Vec::new(),
            listed_since: Timestamp::MAX,
            pages: 0,
            misses: Vec::new(),
            commits: HashMap::new(),
        };
        finder.read_next_page()?;
        Ok(finder)
    }

    pub fn pull_that_brought(&mut self, commit: &str) -> Result<Option<ListedPull>, ReadError> {
        if let Some(pull) = self.merged_as(commit, Timestamp::MIN)? {
            return Ok(Some(pull));
        }
        if self.pulls.is_empty() && self.knows_all_since(Timestamp::MIN) {
            return Ok(None);
        }
        let routes = self.history.routes(commit)?;
        // Only the list tells of a pull request that has not landed as these very commits.
        if let Some(Route { line, ends_on_trunk: false, .. }) = routes.first() {
            while line.first().is_some_and(|start| !self.knows_all_since(start.committed_at)) {
                self.read_next_page()?;
            }
        }
        for route in &routes {
            if let Some(pull) = self.first_on(route)? {
                return Ok(Some(pull));
            }
        }
        Ok(None)
    }

    /// After a rebase or a fast-forward, the pull request ends on the commit's own line. After any
    /// other merge, it ends in a merge commit.
    fn first_on(&mut self, route: &Route) -> Result<Option<ListedPull>, ReadError> {
        for (index, end) in route.line.iter().enumerate().take(MAX_COMMITS) {
            let merged = self.merged_as(&end.id, end.committed_at)?;
            let is_merge = merged.is_some();
            let has_head = |pull: &&ListedPull| pull.head.sha.as_ref() == Some(&end.id);
            let mut pulls: Vec<_> = self.pulls.iter().filter(has_head).cloned().collect();
            pulls.sort_by_key(|pull| pull.number);
            for pull in merged.into_iter().chain(pulls) {
                if self.had_commits(&pull, &route.line[..=index])? {
                    return Ok(Some(pull));
                }
            }
            if is_merge {
                break;
            }
        }
        for merge in &route.merges {
            if let Some(pull) = self.merged_as(&merge.id, merge.committed_at)?
                && self.had_commits(&pull, &route.line)?
            {
                return Ok(Some(pull));
            }
        }
        Ok(None)
    }

    /// The pull request whose merge ended in a commit, which was made no earlier than `at`.
    fn merged_as(&mut self, commit: &str, at: Timestamp) -> Result<Option<ListedPull>, ReadError> {
        if self.misses.len() >= self.pages * MISSES_PER_PAGE && !self.knows_all_since(at) {
            self.read_next_page()?;
        }
        let known = self.pulls.iter().filter(|pull| pull.merge_commit() == Some(commit));
        if let Some(pull) = known.min_by_key(|pull| (pull.merged_at, pull.number)) {
            return Ok(Some(pull.clone()));
        }
        if self.knows_all_since(at) || self.misses.iter().any(|miss| miss == commit) {
            return Ok(None);
        }
        let path = format!("{}/commits/{commit}/pull", project_path(self.project));
        let found = self.gitea.get(&self.project.site, &path)?.found::<ListedPull>()?;
        match &found {
            Some(pull) => self.pulls.push(pull.clone()),
            None => self.misses.push(commit.to_owned()),
        }
        Ok(found)
    }

    /// Whether a pull request had the first of these commits, or the originals of them all.
    fn had_commits(&mut self, pull: &ListedPull, line: &[&Commit]) -> Result<bool, Failure> {
        if !self.commits.contains_key(&pull.number) {
            let path = format!(
                "{}/pulls/{}/commits?limit=50&verification=false&files=false&stat=false",
                project_path(self.project),
                pull.number
            );
            let listed = self.gitea.list(&self.project.site, &path)?.unwrap_or_default();
            self.commits.insert(pull.number, listed);
        }
        let listed = &self.commits[&pull.number];
        if line.first().is_some_and(|first| listed.iter().any(|it| it.sha == first.id)) {
            return Ok(true);
        }
        if pull.merged_at.is_none() || line.len() > listed.len() {
            return Ok(false);
        }
        let originals: Vec<_> = listed.iter().map(ListedCommit::authorship).collect();
        let landed = self.history.authorship(line)?;
        Ok(landed.len() == line.len() && Authorship::are_copies(&landed, &originals))
    }

    fn knows_all_since(&self, time: Timestamp) -> bool {
        self.listed_since <= time.checked_sub(CLOCK_SKEW).unwrap_or(Timestamp::MIN)
    }

    fn read_next_page(&mut self) -> Result<(), ReadError> {
        self.pages += 1;
        let page = self.gitea.latest_pulls(self.project, self.pages)?;
        let last_change = page.items.last().and_then(|pull| pull.updated_at);
        self.listed_since = match last_change {
            Some(at) if !page.is_last => at,
            _ => Timestamp::MIN,
        };
        let counts = |pull: &ListedPull| pull.is_open() || pull.merged_at.is_some();
        self.pulls.extend(page.items.into_iter().filter(counts));
        Ok(())
    }
}
