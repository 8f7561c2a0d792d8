//! Gathers the plans that may be behind some commits: from this clone, notes, forges and files.

use std::collections::HashMap;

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
    /// The ids of the stored plans that must not be shown.
    pub withheld: Vec<String>,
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

    /// What has been published of a plan goes before this clone's copy.
    fn add_stored(&mut self, StoredPlan { commit, id, plan, .. }: StoredPlan) {
        let published = self.commits.entry(commit.clone()).or_default().plans.clone();
        let Some(plan) = plan else {
            return self.commits.entry(commit).or_default().withheld.push(id);
        };
        let is_namesake = |&index: &usize| {
            self.plans[index].source != PlanSource::ThisClone
                && self.plans[index].plan.title == plan.title
        };
        let index = published.into_iter().find(is_namesake).unwrap_or_else(|| {
            let index = self.add(plan, PlanSource::ThisClone);
            self.commits.entry(commit).or_default().plans.push(index);
            index
        });
        self.plans[index].id = Some(id);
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
    fn a_stored_plan_adds_only_its_id_to_what_was_published_of_it() {
        let plan = |title: &str, text: &str| PostedPlan {
            title: title.into(),
            text: Some(text.into()),
            ..PostedPlan::default()
        };
        let stored = |id: &str, plan| StoredPlan {
            commit: "1a".into(),
            id: id.into(),
            plan,
            is_posted: true,
        };
        let mut knowledge = Knowledge::default();
        let published = knowledge.add(plan("Cache", "As edited."), PlanSource::PullRequest);
        knowledge.commits.entry("1a".into()).or_default().plans.push(published);
        knowledge.add_stored(stored("01", Some(plan("Cache", "As stored."))));
        knowledge.add_stored(stored("02", Some(plan("Audit", "Never posted."))));
        knowledge.add_stored(stored("03", None));

        let known = &knowledge.commits["1a"];
        let plans = known.plans.iter().map(|&index| &knowledge.plans[index]);
        let plans: Vec<_> =
            plans.map(|it| (it.id.as_deref().unwrap(), it.plan.text.as_deref().unwrap())).collect();
        assert_eq!(plans, [("01", "As edited."), ("02", "Never posted.")]);
        assert_eq!(known.withheld, ["03"]);
    }
}
