//! The last checks before a plan goes on a pull request, for which that had to be looked up.

use super::Outcome;
use super::branch::{BranchDelivery, Destination};
use crate::ledger::{Clue, Due, Hold, Item, Plan, Progress, short_id};
use crate::routing::is_trunk;
use crate::{Error, PullRequest, Result};

/// Whether a sink that has no target for a plan now is not asked again: the plan is on another
/// forge already, or it was made on a trunk whose later pull requests are not for it.
pub fn is_asked_only_once(plan: &Plan, due: &Due, default_branches: &[String]) -> bool {
    let is_landed = plan.has_progress(&Progress::Landed);
    due.items().all(Item::is_pinned)
        || is_landed
        || needs_earlier_pull_request(plan, default_branches)
}

/// A plan from a trunk goes to that trunk's pull request only if it was open then, or holds the work.
fn needs_earlier_pull_request(plan: &Plan, default_branches: &[String]) -> bool {
    let is_on_trunk = plan.branch().is_some_and(|branch| is_trunk(branch, default_branches));
    let is_loose = plan.route().is_some_and(|route| {
        route.clue != Clue::User
            && matches!(route.progress, Progress::NoCommit | Progress::Committed)
    });
    is_on_trunk && is_loose && !plan.is_pinned()
}

impl BranchDelivery<'_> {
    /// Whether an entry may go to a destination. If not, the outcomes may say why.
    pub fn admits(
        &self,
        plan: &Plan,
        due: &Due,
        destination: &Destination,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<bool> {
        if let Some(target) = due.target {
            return Ok(target == destination.target);
        }
        let Some(pull) = &destination.pull else { return Ok(destination.is_the_branchs) };
        if self.request().number.is_some() {
            return Ok(true);
        }
        let Some(id) = due.items().next().map(Item::id) else { return Ok(false) };
        let repo = self.parent.delivery.engine.repo()?;
        let is_later = pull.opened_at.is_some_and(|at| at > plan.origin().since);
        if is_later && needs_earlier_pull_request(plan, &repo.default_branches()) {
            self.update(|ledger| ledger.decline(id, self.name()))?;
            let why = format!(
                "{} was opened after {} was made, and does not hold its work",
                pull.url,
                short_id(id)
            );
            let hint = format!("`plan-to-git sync {}` posts it there all the same", short_id(id));
            if self.request().trigger.is_attended() {
                outcomes.push(Outcome::Held(Error::new(why).hint(hint)));
            }
            return Ok(false);
        }
        if self.is_above_the_work(plan, pull) {
            return Ok(false);
        }
        if self.request().trigger.is_attended() {
            return Ok(true);
        }
        if self.is_route_outdated(plan, pull)? {
            let why = format!("{} has just changed, and is looked at again", pull.url);
            outcomes.push(Outcome::Absent(Error::new(why)));
            return Ok(false);
        }
        let is_elsewhere = |version: &Item| {
            version.is_pinned() && version.posted_at(self.name(), &pull.url).is_none()
        };
        let is_left_behind = plan.versions().rfind(|it| it.is_posted()).is_some_and(is_elsewhere);
        if due.version.is_none() && is_left_behind && !due.items().all(Item::is_pinned) {
            let ids: Vec<_> = due.items().map(|item| item.id().to_owned()).collect();
            self.update(|ledger| ledger.hold(&ids, Hold::OtherPullRequest))?;
            return Ok(false);
        }
        // Where pushes leave no trace, only the pull request's head tells whether it has the work.
        if let Some(Progress::MaybePushed(commit)) = plan.route().map(|route| &route.progress)
            && due.version.is_some_and(Item::goes_with_work)
            && pull.head.as_ref().is_some_and(|head| repo.is_ancestor(commit, head) == Some(false))
        {
            outcomes
                .push(Outcome::Absent(Error::new(format!("its work is not on {} yet", pull.url))));
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether a push that routing has not seen may change a plan's place. The base of a stack may
    /// now hold the work, and a branch that its session only visited may turn out to be a hotfix.
    fn is_route_outdated(&self, plan: &Plan, pull: &PullRequest) -> Result<bool> {
        let repo = self.parent.delivery.engine.repo()?;
        let is_just_pushed =
            |branch: &str| repo.last_push(branch).is_some_and(|at| at >= self.request().made_at);
        let base = pull.base.as_deref().filter(|base| !is_trunk(base, &repo.default_branches()));
        let is_only_visited = plan.route().is_some_and(|route| route.clue == Clue::Session);
        Ok(base.is_some_and(is_just_pushed)
            || (is_only_visited && self.branch.is_some_and(is_just_pushed)))
    }

    /// A pull request into a lower branch of the stack does not show that branch's work.
    fn is_above_the_work(&self, plan: &Plan, pull: &PullRequest) -> bool {
        let mut lower = plan.branches().take_while(|branch| Some(*branch) != self.branch);
        lower.any(|branch| pull.base.as_deref() == Some(branch))
    }
}
