//! What this clone's ledger may tell of the plans behind some commits. Agents run `why`, so it
//! tells no more than a comment would.

use super::sources::read_plan_files;
use crate::git::Repo;
use crate::host::deliver::published_answer;
use crate::ledger::{Insistence, Item, Plan, short_id};
use crate::{Engine, PostedDecision, PostedPlan, Result};

/// A plan in this clone's ledger whose work a commit holds.
pub struct StoredPlan {
    pub commit: String,
    pub id: String,
    /// With the decisions that may be published. `None` if only the id may be shown.
    pub plan: Option<PostedPlan>,
    pub is_posted: bool,
}

impl Engine {
    pub(super) fn stored_plans_behind(
        &self,
        repo: &Repo,
        commits: &[String],
    ) -> Result<Vec<StoredPlan>> {
        let ledger = self.snapshot()?.ledger;
        let ids: Vec<_> = commits.iter().map(String::as_str).collect();
        let archived = self.store()?.archived_with(&ids)?;
        // A plan that was brought back from the archive may still have its line there.
        let is_live = |plan: &Plan| plan.items().iter().any(|it| ledger.item(it.id()).is_some());
        let mut stored = Vec::new();
        for plan in ledger.plans().iter().chain(archived.iter().filter(|plan| !is_live(plan))) {
            let own: Vec<_> = plan.commits().iter().filter(|it| commits.contains(it)).collect();
            let version = plan.current(self.policy(Insistence::None));
            let Some(version) = version.filter(|it| !own.is_empty() && !it.is_dropped()) else {
                continue;
            };
            let told = self.as_published(repo, plan, version)?;
            stored.extend(own.into_iter().map(|commit| StoredPlan {
                commit: commit.clone(),
                id: short_id(version.id()).to_owned(),
                plan: told.clone(),
                is_posted: plan.versions().any(Item::is_posted),
            }));
        }
        Ok(stored)
    }

    /// `None` if the version is kept back.
    fn as_published(&self, repo: &Repo, plan: &Plan, version: &Item) -> Result<Option<PostedPlan>> {
        let policy = self.policy(Insistence::None);
        let Some(text) = version.quotable_text().filter(|_| version.hold().is_none()) else {
            return Ok(None);
        };
        if self.has_private_session(plan)? && !version.is_posted() {
            return Ok(None);
        }
        let text = if plan.is_plan_file() && !policy.posts_any_plan_file {
            read_plan_files(repo, plan.files(), plan.commits().iter().rev())
        } else {
            Some(text.to_string())
        };
        let Some(text) = text else { return Ok(None) };
        let redact = |text: &str| self.redaction().redact(text);
        let text = redact(&text)?;
        let mut decisions = Vec::new();
        for decision in plan.publishable_decisions(Some(version), policy) {
            if let Some((question, answer)) =
                decision.question().zip(published_answer(decision, Some(version), policy))
            {
                decisions.push(PostedDecision {
                    question: redact(question)?.to_string(),
                    answer: redact(&answer)?.to_string(),
                });
            }
        }
        Ok(Some(PostedPlan {
            title: text.title().to_string(),
            agent: Some(version.agent().to_owned()),
            commit: plan.origin().commit.clone(),
            text: Some(text.to_string()),
            files: plan.files().to_vec(),
            decisions,
            ..PostedPlan::default()
        }))
    }
}
