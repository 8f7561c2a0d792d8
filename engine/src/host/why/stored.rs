//! What this clone's ledger may tell of the plans behind some commits. Agents run `why`, so it
//! tells no more than a comment would.

use super::code::{Code, Piece};
use crate::git::Repo;
use crate::host::deliver::published_answer;
use crate::host::plan_files::CommittedFiles;
use crate::ledger::{Insistence, Item, Ledger, Plan, Progress, Publication, short_id};
use crate::{Engine, PostedDecision, PostedPlan, Result};

/// A plan in this clone's ledger whose work a commit holds.
#[derive(Default)]
pub struct StoredPlan {
    pub commit: String,
    pub id: String,
    /// With the decisions that may be published. `None` if only the id may be shown.
    pub plan: Option<PostedPlan>,
    pub is_posted: bool,
    /// The addresses of its comments, oldest first.
    pub comments: Vec<String>,
    /// All the commits with its work.
    pub commits: Vec<String>,
    /// The files with its work.
    pub paths: Vec<String>,
}

impl Engine {
    pub(super) fn stored_plans_behind(
        &self,
        repo: &Repo,
        code: &Code,
        commits: &[String],
    ) -> Result<Vec<StoredPlan>> {
        let store = self.store()?;
        let mut ledger = store.read()?;
        if may_be_out_of_date(&ledger, code) {
            let routed = self.snapshot()?.ledger;
            // Routing leaves out the plans that are due for the archive.
            let known = std::mem::replace(&mut ledger, routed);
            ledger.unarchive(known.plans().to_vec());
        }
        let ids: Vec<_> = commits.iter().map(String::as_str).collect();
        let archived = store.archived_with(&ids)?;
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
            let publications = plan.versions().flat_map(Item::publications);
            let messages =
                publications.filter(|it| it.is_posted_in_full()).flat_map(Publication::messages);
            let comments: Vec<_> = messages
                .filter_map(|it| it.url.clone())
                .filter(|url| url.starts_with("http"))
                .collect();
            stored.extend(own.into_iter().map(|commit| StoredPlan {
                commit: commit.clone(),
                id: short_id(version.id()).to_owned(),
                plan: told.clone(),
                is_posted: plan.versions().any(Item::is_posted),
                comments: comments.clone(),
                commits: plan.commits().to_vec(),
                paths: plan.lines().paths().map(str::to_owned).collect(),
            }));
        }
        Ok(stored)
    }

    /// `None` if the version is kept back.
    fn as_published(&self, repo: &Repo, plan: &Plan, version: &Item) -> Result<Option<PostedPlan>> {
        let policy = self.policy(Insistence::None);
        let Some(text) = version.quotable_text() else { return Ok(None) };
        if version.strongest_hold().is_some() {
            return Ok(None);
        }
        if self.has_private_session(plan)? && !version.is_posted() {
            return Ok(None);
        }
        let may_go_in_full = policy.posts_any_plan_file || plan.is_placed_by_user();
        let mut commits = plan.commits().iter().rev().map(String::as_str).chain(["HEAD"]);
        let find = |commit| CommittedFiles::find(repo, commit, plan);
        let committed = if plan.is_plan_file() { commits.find_map(find) } else { None };
        let (text, files) = match committed {
            Some(CommittedFiles { text, paths, .. }) => (text, paths),
            None if plan.is_plan_file() && !may_go_in_full => return Ok(None),
            None => (text.to_string(), Vec::new()),
        };
        let redact = |text: &str| self.redaction().redact(text);
        let text = redact(&text)?;
        let mut version = version.clone();
        version.set_linked_text(Some(text.clone()));
        let mut decisions = Vec::new();
        for decision in plan.publishable_decisions(Some(&version), policy) {
            if let Some((question, answer)) =
                decision.question().zip(published_answer(decision, Some(&version), policy))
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
            files,
            decisions,
            ..PostedPlan::default()
        }))
    }
}

/// Whether routing could tie a plan to this code: a plan still waits, or a commit that none knows
/// has changed one of a plan's files since.
fn may_be_out_of_date(ledger: &Ledger, code: &Code) -> bool {
    let plans = ledger.plans();
    let waits =
        |plan: &Plan| plan.movable_version().is_some() && plan.progress() != Progress::Landed;
    let may_be_new_work = |piece: &Piece| {
        let date = code.commits.get(&piece.commit).and_then(|commit| commit.date);
        let may_be_for = |plan: &Plan| {
            date.is_none_or(|date| date.as_second() >= plan.start_of_work().since.as_second())
                && plan.lines().paths().any(|path| path == piece.path)
        };
        plans.iter().any(may_be_for) && !plans.iter().any(|it| it.commits().contains(&piece.commit))
    };
    plans.iter().any(waits) || code.pieces.iter().any(may_be_new_work)
}
