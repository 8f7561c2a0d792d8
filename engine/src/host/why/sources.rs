//! Gathers the plans that may be behind some commits: from this clone, notes, forges and files.

use std::collections::{BTreeSet, HashMap};

use super::add_once;
use super::answer::PlanSource;
use super::brought::brought_plans;
use super::choice::PlanTopics;
use super::stored::StoredPlan;
use crate::git::{Repo, is_hash};
use crate::host::plan_files::CommittedFiles;
use crate::host::sinks::ActiveSink;
use crate::ledger::SinkKind;
use crate::{
    Descriptor, Engine, Error, Failure, PlansBehind, PostedPlan, PullSummary, Result, Role,
};

/// A plan is seldom more than a few files, and each takes a call of git.
const MAX_PLAN_FILES: usize = 20;
/// How many of a plan's other commits are tried for its comment. Each may take a request.
const MAX_OTHER_COMMITS: usize = 5;

/// A plan, and where it was read.
pub struct KnownPlan {
    pub plan: PostedPlan,
    pub source: PlanSource,
    pub id: Option<String>,
    pub topics: PlanTopics,
}

/// What is known of one commit.
#[derive(Default)]
pub struct KnownCommit {
    pub pull_request: Option<PullSummary>,
    /// Indices in [`Knowledge::plans`].
    pub plans: Vec<usize>,
    pub withheld: Vec<Withheld>,
}

/// A stored plan whose text must not be shown.
pub struct Withheld {
    pub id: String,
    /// Its comment, if that alone may tell the plan and was not found.
    pub url: Option<String>,
    /// The files with its work.
    pub paths: Vec<String>,
}

#[derive(Default)]
pub struct Knowledge {
    pub plans: Vec<KnownPlan>,
    pub commits: HashMap<String, KnownCommit>,
    pub problems: Vec<Error>,
}

impl Knowledge {
    /// A commit whose stored plans were never posted needs no forge.
    pub fn gather(
        engine: &Engine,
        repo: &Repo,
        commits: &[String],
        stored: Vec<StoredPlan>,
    ) -> Self {
        let mut knowledge = Self::default();
        let is_only_here = |commit: &&String| {
            let mut plans = stored.iter().filter(|plan| plan.commit == **commit).peekable();
            plans.peek().is_some() && plans.all(|plan| !plan.is_posted)
        };
        let asked: Vec<_> = commits.iter().filter(|it| !is_only_here(it)).cloned().collect();
        if !asked.is_empty() {
            knowledge.ask_sinks(engine, repo, &asked);
        }
        // A commit that is not pushed has no pull request, but the plan's earlier commits may.
        let mut others = BTreeSet::new();
        for plan in stored
            .iter()
            .filter(|it| !it.comments.is_empty() && knowledge.published_as(it).is_none())
        {
            let unasked = plan.commits.iter().filter(|it| !asked.contains(it));
            others.extend(unasked.take(MAX_OTHER_COMMITS).cloned());
        }
        if !others.is_empty() && knowledge.problems.is_empty() {
            knowledge.ask_sinks(engine, repo, &Vec::from_iter(others));
        }
        stored.into_iter().for_each(|plan| knowledge.add_stored(plan));
        if let Err(error) = knowledge.add_brought(engine, repo, commits) {
            knowledge.problems.push(error);
        }
        knowledge
    }

    /// A commit without a plan gets the plan files that it, or its pull request's merge, has brought.
    fn add_brought(&mut self, engine: &Engine, repo: &Repo, commits: &[String]) -> Result<()> {
        // Each such commit, with one that may have brought its plan.
        let mut pairs = Vec::new();
        for commit in commits {
            let known = self.commits.entry(commit.clone()).or_default();
            if known.plans.is_empty() && known.withheld.is_empty() {
                let merge = known.pull_request.as_ref().and_then(|pull| pull.merge_commit.clone());
                pairs.extend(merge.filter(|it| is_hash(it)).map(|merge| (commit, merge)));
                pairs.push((commit, commit.clone()));
            }
        }
        if pairs.is_empty() {
            return Ok(());
        }
        let bringers: Vec<_> = pairs.iter().map(|(_, bringer)| bringer.as_str()).collect();
        let brought = brought_plans(repo, &engine.plan_files(), &bringers)?;
        for (commit, bringer) in &pairs {
            let plans = brought.get(bringer).into_iter().flatten();
            let indices = plans.map(|plan| self.add(plan.clone(), PlanSource::File)).collect();
            if let Some(known) = self.commits.get_mut(*commit).filter(|it| it.plans.is_empty()) {
                known.plans = indices;
            }
        }
        Ok(())
    }

    fn ask_sinks(&mut self, engine: &Engine, repo: &Repo, commits: &[String]) {
        for ActiveSink { name, sink, .. } in engine.sinks_to_ask() {
            let mut found = Vec::new();
            let asked = sink.map_err(Failure::from).and_then(|sink| sink.why(commits, &mut found));
            self.problems.extend(asked.err().map(|failure| explained(failure, &name)));
            found.into_iter().for_each(|behind| self.add_published(repo, behind));
        }
    }

    /// A plan that has a comment is told by that alone, since somebody may have cut or deleted it.
    fn add_stored(&mut self, stored: StoredPlan) {
        let published = self.published_as(&stored);
        let StoredPlan { commit, id, plan, mut comments, paths, .. } = stored;
        let index = match (plan, published) {
            (Some(_), Some(index)) => index,
            (Some(plan), None) if comments.is_empty() => self.add(plan, PlanSource::ThisClone),
            (Some(plan), None) if !plan.files.is_empty() => {
                self.add(PostedPlan { decisions: Vec::new(), ..plan }, PlanSource::File)
            }
            (plan, _) => {
                let url = plan.and(comments.pop());
                self.commits.entry(commit).or_default().withheld.push(Withheld { id, url, paths });
                return;
            }
        };
        self.plans[index].id = Some(id);
        self.plans[index].topics.paths_of_work = paths;
        add_once(&mut self.commits.entry(commit).or_default().plans, Some(&index));
    }

    /// The index of what was published of a stored plan. A title can be edited, and several plans can
    /// share a comment, so both count.
    fn published_as(&self, stored: &StoredPlan) -> Option<usize> {
        let on_commit = self.commits.get(&stored.commit).map_or(&[][..], |known| &known.plans);
        let likeness = |index: usize| {
            let KnownPlan { plan, source, id, .. } = &self.plans[index];
            let is_in_comment = plan.url.as_ref().is_some_and(|url| stored.comments.contains(url));
            let has_title = stored.plan.as_ref().is_some_and(|it| it.title == plan.title);
            let is_namesake =
                has_title && *source != PlanSource::ThisClone && on_commit.contains(&index);
            let is_free = id.as_ref().is_none_or(|id| *id == stored.id);
            (is_free && (is_in_comment || is_namesake)).then_some((is_in_comment, has_title))
        };
        let indices = 0..self.plans.len();
        let best = indices.clone().filter_map(likeness).max()?;
        indices.into_iter().find(|&index| likeness(index) == Some(best))
    }

    fn add_published(&mut self, repo: &Repo, behind: PlansBehind) {
        let PlansBehind { commits, pull_request, plans } = behind;
        let source =
            if pull_request.is_some() { PlanSource::PullRequest } else { PlanSource::Note };
        let merge_commit = pull_request.as_ref().and_then(|pull| pull.merge_commit.as_ref());
        let mut indices = Vec::new();
        for mut plan in plans {
            if plan.text.is_none() {
                plan.text = read_plan_files(
                    repo,
                    &plan.files,
                    merge_commit.into_iter().chain(commits.last()),
                );
            }
            indices.push(self.add(plan, source));
        }
        for commit in commits {
            let known = self.commits.entry(commit).or_default();
            known.pull_request = known.pull_request.take().or_else(|| pull_request.clone());
            for index in &indices {
                if !known.plans.contains(index) {
                    known.plans.push(*index);
                }
            }
        }
    }

    /// Returns the plan's index. One plan can be on several pull requests, commits or forges.
    fn add(&mut self, plan: PostedPlan, source: PlanSource) -> usize {
        let is_same = |known: &KnownPlan| {
            let is_at_same_place = plan.url.is_some() && known.plan.url == plan.url;
            let has_same_text = plan.text.is_some() && known.plan.text == plan.text;
            known.plan.title == plan.title && (is_at_same_place || has_same_text)
        };
        if let Some(index) = self.plans.iter().position(is_same) {
            let decisions = &mut self.plans[index].plan.decisions;
            let new: Vec<_> =
                plan.decisions.into_iter().filter(|it| !decisions.contains(it)).collect();
            decisions.extend(new);
            return index;
        }
        let topics = PlanTopics::new(&plan, source);
        self.plans.push(KnownPlan { topics, plan, source, id: None });
        self.plans.len() - 1
    }
}

impl Engine {
    /// The pipeline's sinks, and those that only read this clone, even if they are switched off.
    fn sinks_to_ask(&self) -> Vec<ActiveSink> {
        let mut sinks = self.hook_sinks();
        // A repository that is on no server has no forge to miss.
        let has_server = || self.repo.iter().flat_map(Repo::remotes).any(|it| !it.host.is_empty());
        sinks.retain(|it| it.sink.is_ok() || has_server());
        let active = self.config.active(Role::Sink);
        for plugin in Descriptor::all(Role::Sink) {
            if plugin.stays_local && !active.contains(&plugin.name) {
                sinks.push(ActiveSink {
                    name: plugin.name.to_owned(),
                    sink: self.sink(plugin.name),
                    kind: SinkKind::default(),
                });
            }
        }
        sinks
    }
}

fn explained(failure: Failure, name: &str) -> Error {
    let is_built_in = Descriptor::find(Role::Sink, name).is_some();
    let error = if is_built_in { failure.error } else { failure.error.within(name) };
    match failure.retry_at {
        Some(until) => error.hint(format!("try again after {until:.0}")),
        None => error,
    }
}

/// The text of a plan that is files, from the first of these commits that has them, or else from
/// the commit that is checked out.
fn read_plan_files<'a>(
    repo: &Repo,
    files: &[String],
    commits: impl Iterator<Item = &'a String>,
) -> Option<String> {
    let files = &files[..files.len().min(MAX_PLAN_FILES)];
    let mut commits = commits.map(String::as_str).filter(|it| is_hash(it)).chain(["HEAD"]);
    Some(commits.find_map(|commit| CommittedFiles::read(repo, commit, files))?.text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ledger_tells_only_a_plan_that_has_no_comment() {
        let plan = |title: &str, text: &str| PostedPlan {
            title: title.into(),
            text: Some(text.into()),
            ..PostedPlan::default()
        };
        let stored = |id: &str, plan, comment: Option<&str>| StoredPlan {
            commit: "1a".into(),
            id: id.into(),
            plan,
            comments: Vec::from_iter(comment.map(str::to_owned)),
            ..StoredPlan::default()
        };
        let mut knowledge = Knowledge::default();
        let edited = PostedPlan { url: Some("#1".into()), ..plan("Cache", "As edited.") };
        knowledge.add(edited, PlanSource::PullRequest);
        knowledge.add_stored(stored("01", Some(plan("Northwind", "As stored.")), Some("#1")));
        knowledge.add_stored(stored("02", Some(plan("Audit", "Never posted.")), None));
        knowledge.add_stored(stored("03", Some(plan("Export", "Deleted.")), Some("#3")));
        knowledge.add_stored(stored("04", None, None));

        let known = &knowledge.commits["1a"];
        let plans = known.plans.iter().map(|&index| &knowledge.plans[index]);
        let plans: Vec<_> =
            plans.map(|it| (it.id.as_deref().unwrap(), it.plan.text.as_deref().unwrap())).collect();
        assert_eq!(plans, [("01", "As edited."), ("02", "Never posted.")]);
        let withheld: Vec<_> =
            known.withheld.iter().map(|it| (&*it.id, it.url.as_deref())).collect();
        assert_eq!(withheld, [("03", Some("#3")), ("04", None)]);
    }
}
