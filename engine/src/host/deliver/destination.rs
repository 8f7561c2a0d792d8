//! Chooses the pull request for an entry that is due: the first that holds its plan's work.

use std::collections::HashMap;

use jiff::Timestamp;

use super::Outcome;
use super::pass::Pass;
use crate::ledger::{
    Clue, Due, GitLocation, Hold, Item, Ledger, Plan, Progress, SinkKind, short_id,
};
use crate::{Error, Failure, MergedFrom, PullRequest, Result, Target};

/// A place to post to, and what goes there.
pub struct Destination {
    pub target: String,
    /// The branch whose rules apply. `None` for a detached HEAD.
    pub branch: Option<String>,
    /// `None` for a sink without pull requests, and for what is owed to a target.
    pub pull: Option<PullRequest>,
    /// The id of each entry's first item, with its plan's origin when this place was chosen.
    pub entries: HashMap<String, GitLocation>,
}

/// A pull request from one of a plan's branches.
struct CandidatePull<'p> {
    branch: Option<&'p str>,
    pull: PullRequest,
    merged_at: Option<Timestamp>,
}

impl Destination {
    fn new(target: &str, branch: Option<&str>, pull: Option<PullRequest>) -> Self {
        Self {
            target: target.to_owned(),
            branch: branch.map(str::to_owned),
            pull,
            entries: HashMap::new(),
        }
    }

    /// Takes in the entries of another destination with the same target.
    pub fn join(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.pull = self.pull.take().or(other.pull);
    }
}

impl Pass<'_> {
    /// `None` if the entry stays. The outcomes may then say why.
    pub fn destination(
        &mut self,
        ledger: &Ledger,
        plan: &Plan,
        due: &Due,
    ) -> Result<Option<Destination>, Failure> {
        let request = self.delivery.request;
        if let Some(target) = due.target {
            return Ok(Some(Destination::new(
                target,
                plan.branch(),
                self.open_pull_at(plan, target),
            )));
        }
        if self.delivery.policy.sink_kind != SinkKind::Branches {
            let commit = plan.merge().map(|merge| &merge.commit);
            return Ok(commit.map(|commit| Destination::new(commit, plan.branch(), None)));
        }
        if request.number.is_none()
            && let Some(found) = self.merged_with_work(ledger, plan)?
        {
            return self.admit(ledger, plan, due, found);
        }
        let mut branches: Vec<_> = plan.branches().map(Some).collect();
        if branches.is_empty() && request.is_attended() {
            branches.push(None);
        }
        let mut candidates = Vec::new();
        let mut obstacles = Vec::new();
        for branch in branches {
            let answer = self.look_ups.ask(branch)?;
            let merged = answer.merged.into_iter();
            candidates.extend(merged.map(|it| CandidatePull {
                branch,
                pull: it.pull,
                merged_at: Some(it.at),
            }));
            match answer.target {
                Target::Ready(target) => return Ok(Some(Destination::new(&target, branch, None))),
                Target::PullRequest(pull) => {
                    candidates.push(CandidatePull { branch, pull, merged_at: None })
                }
                Target::Absent(why) => obstacles.push((branch, Outcome::Absent(why))),
                Target::Held(why) => obstacles.push((branch, Outcome::Held(why))),
            }
        }
        let open = candidates.iter().find(|it| it.merged_at.is_none());
        let passed_over = open.map(|it| (it.branch, it.pull.url.clone()));
        if let Some(found) = self.choose(ledger, plan, due, candidates)? {
            return self.admit(ledger, plan, due, found);
        }
        obstacles.extend(passed_over.map(|(branch, url)| (branch, self.why_not(plan, due, &url))));
        let is_held = obstacles.iter().any(|(_, it)| matches!(it, Outcome::Held(_)))
            && !is_on_trunk_without_work(plan);
        if !is_held
            && is_asked_only_once(plan, due)
            && let Some(first) = due.items().next()
        {
            self.delivery.update(|ledger| ledger.decline(first.id(), self.delivery.name))?;
        }
        // Work that has landed waits for no pull request.
        if plan.progress() != Progress::Landed {
            obstacles.into_iter().for_each(|(branch, outcome)| self.report(branch, outcome));
        }
        Ok(None)
    }

    /// Owes a plan's note to each further commit of its work on the default branch, since `why` may
    /// start at any of them.
    pub fn owe_later_commits(&self) -> Result<()> {
        let (name, policy) = (self.delivery.name, self.delivery.policy);
        for plan in self.delivery.store.read()?.plans() {
            for (version, commit) in plan.later_commits(name) {
                self.delivery.update(|ledger| {
                    ledger.owe(&[version.id().to_owned()], name, commit, policy)
                })?;
            }
        }
        Ok(())
    }

    /// `sync ID --pr N`: the named items are owed to that pull request, wherever else they are.
    pub fn owe_named_items(&mut self) -> Result<(), Failure> {
        let Some(named) = self.delivery.request.items_for_number() else { return Ok(()) };
        if self.delivery.policy.sink_kind != SinkKind::Branches {
            return Ok(());
        }
        let ledger = self.delivery.store.read()?;
        for plan in self.delivery.plans(&ledger) {
            if let Target::PullRequest(pull) = self.look_ups.ask(plan.branch())?.target {
                let ids: Vec<_> = named.iter().filter(|id| plan.contains(id)).cloned().collect();
                self.delivery.update(|ledger| {
                    ledger.owe(&ids, self.delivery.name, &pull.url, self.delivery.policy)
                })?;
            }
        }
        Ok(())
    }

    /// The branch's open pull request, if that is the target to which an entry is owed. The comment
    /// then gets its comparison.
    fn open_pull_at(&mut self, plan: &Plan, target: &str) -> Option<PullRequest> {
        if self.delivery.policy.sink_kind != SinkKind::Branches {
            return None;
        }
        match self.look_ups.ask(plan.branch()).ok()?.target {
            Target::PullRequest(pull) if pull.url == target => Some(pull),
            _ => None,
        }
    }

    /// The user's own pull request that brought the work to a trunk before anybody looked.
    fn merged_with_work<'p>(
        &mut self,
        ledger: &Ledger,
        plan: &'p Plan,
    ) -> Result<Option<CandidatePull<'p>>, Failure> {
        let Some(merge) = plan.merge() else { return Ok(None) };
        if let Some(merged) = self.delivery.sink.merged(MergedFrom::Commit(&merge.commit))?.pop() {
            let branch = merge.from.first().map(String::as_str).or(plan.branch());
            return Ok(Some(CandidatePull {
                branch,
                pull: merged.pull,
                merged_at: Some(merged.at),
            }));
        }
        // A forge can take a while to tie a new commit to its pull request.
        for branch in &merge.from {
            for merged in self.look_ups.ask(Some(branch))?.merged {
                if self.history(ledger)?.work_in(plan, &merged.pull, branch).holds_work {
                    return Ok(Some(CandidatePull {
                        branch: Some(branch),
                        pull: merged.pull,
                        merged_at: Some(merged.at),
                    }));
                }
            }
        }
        Ok(None)
    }

    fn choose<'p>(
        &self,
        ledger: &Ledger,
        plan: &Plan,
        due: &Due,
        mut candidates: Vec<CandidatePull<'p>>,
    ) -> Result<Option<CandidatePull<'p>>> {
        if self.delivery.request.number.is_some() {
            return Ok(candidates.pop());
        }
        if plan.progress() == Progress::Landed {
            // The work is on a default branch. Only a pull request from a fork's default branch can
            // still be for it, and a release pull request cannot.
            let trunks = self.delivery.engine.repo()?.trunks();
            let is_default = |branch: Option<&str>| branch.is_some_and(|it| trunks.is_default(it));
            let is_from_fork = |it: &CandidatePull| {
                it.merged_at.is_none()
                    && is_default(it.branch)
                    && it.pull.base.as_deref().is_none_or(|base| trunks.is_default(base))
            };
            return Ok(candidates.into_iter().find(is_from_fork));
        }
        if due.version.is_none() {
            let has_plan = |it: &CandidatePull| plan.is_known_at(self.delivery.name, &it.pull.url);
            if let Some(position) = candidates.iter().rposition(has_plan) {
                return Ok(Some(candidates.swap_remove(position)));
            }
        }
        let has_commits =
            plan.route().is_some_and(|it| matches!(it.clue, Clue::Lines | Clue::Commits));
        if has_commits
            && plan.progress() == Progress::Pushed
            && let Some(position) = self.first_with_work(ledger, plan, &candidates)?
        {
            return Ok(Some(candidates.swap_remove(position)));
        }
        if self.delivery.policy.needs_work_for(due) {
            return Ok(None);
        }
        let is_for_plan = |it: &CandidatePull| {
            // A pull request into a lower branch of the stack does not show that branch's work.
            let is_above_the_work = plan
                .branches()
                .any(|lower| it.pull.base.as_deref() == Some(lower) && it.branch != Some(lower));
            match it.merged_at {
                _ if is_above_the_work => false,
                Some(at) => {
                    at > plan.origin().since
                        && !has_commits
                        && !plan.is_on_trunk()
                        && !plan.is_placed_by_user()
                }
                None => {
                    !is_on_trunk_without_work(plan)
                        || it.pull.opened_at.is_none_or(|at| at <= plan.origin().since)
                }
            }
        };
        Ok(candidates.into_iter().find(is_for_plan))
    }

    /// Of the pull requests that hold the work, the lowest of a stack, and then the oldest.
    fn first_with_work(
        &self,
        ledger: &Ledger,
        plan: &Plan,
        candidates: &[CandidatePull],
    ) -> Result<Option<usize>> {
        let mut holders = Vec::new();
        for (position, CandidatePull { branch, pull, .. }) in candidates.iter().enumerate() {
            let work = self.history(ledger)?.work_in(plan, pull, branch.unwrap_or_default());
            if work.holds_work
                && let Some(head) = work.head
            {
                holders.push((position, head));
            }
        }
        let mut lowest = Vec::new();
        for (position, head) in &holders {
            let history = self.history(ledger)?;
            if !holders.iter().any(|(_, other)| history.is_below(other, head)) {
                lowest.push(*position);
            }
        }
        Ok(lowest
            .into_iter()
            .min_by_key(|&it| (candidates[it].merged_at.is_none(), candidates[it].pull.opened_at)))
    }

    /// The last checks on the chosen pull request.
    fn admit(
        &mut self,
        ledger: &Ledger,
        plan: &Plan,
        due: &Due,
        found: CandidatePull,
    ) -> Result<Option<Destination>, Failure> {
        let CandidatePull { branch, pull, merged_at } = found;
        let request = self.delivery.request;
        if pull.is_closed && merged_at.is_none() {
            let hint = "`plan-to-git sync ID --pr N` posts an item there all the same";
            return Err(Error::new(format!("{} is closed", pull.url)).hint(hint).into());
        }
        if !request.is_sync
            && let Some(why) = why_unwelcome(ledger, &pull)
        {
            self.report(branch, Outcome::Held(why));
            return Ok(None);
        }
        if !request.is_attended() {
            if self.is_route_outdated(plan, branch, &pull)? {
                let why = format!("{} has just changed, and is looked at again", pull.url);
                self.report(branch, Outcome::Absent(Error::new(why)));
                return Ok(None);
            }
            let is_elsewhere = plan.is_pinned() && !plan.is_known_at(self.delivery.name, &pull.url);
            if due.version.is_none() && is_elsewhere && !due.items().all(Item::is_pinned) {
                let ids: Vec<_> = due.items().map(|item| item.id().to_owned()).collect();
                self.delivery.update(|ledger| ledger.hold(&ids, Hold::OtherPullRequest))?;
                return Ok(None);
            }
        }
        Ok(Some(Destination::new(&pull.url.clone(), branch, Some(pull))))
    }

    /// Whether a push that routing has not seen may change a plan's place. The base of a stack may
    /// now hold the work, and a branch that its session only visited may turn out to be a hotfix.
    fn is_route_outdated(
        &self,
        plan: &Plan,
        branch: Option<&str>,
        pull: &PullRequest,
    ) -> Result<bool> {
        let repo = self.delivery.engine.repo()?;
        let is_just_pushed = |branch: &str| {
            repo.last_push(branch).is_some_and(|at| at >= self.delivery.request.made_at)
        };
        let base = pull.base.as_deref().filter(|base| !repo.trunks().contains(base));
        let is_only_visited = plan.route().is_some_and(|route| route.clue == Clue::Session);
        Ok(base.is_some_and(is_just_pushed)
            || (is_only_visited && branch.is_some_and(is_just_pushed)))
    }

    /// Why a plan does not go to its branch's open pull request.
    fn why_not(&self, plan: &Plan, due: &Due, url: &str) -> Outcome {
        let id = due.items().next().map_or("", |item| short_id(item.id()));
        let hint = format!("`plan-to-git sync {id}` posts it there all the same");
        if is_on_trunk_without_work(plan) && self.delivery.request.is_attended() {
            let why = format!("{url} was opened after {id} was made, and does not hold its work");
            return Outcome::Held(Error::new(why).hint(hint));
        }
        Outcome::Absent(Error::new(format!("its work is not on {url} yet")).hint(hint))
    }
}

/// Why it takes a `sync` to post on a pull request's project for the first time.
pub fn why_unwelcome(ledger: &Ledger, pull: &PullRequest) -> Option<Error> {
    let project = pull.outside_project.as_ref().filter(|project| !ledger.is_welcome_on(project))?;
    let why = Error::new(format!("{project} is a public project to which you cannot push"));
    let hint = "read it with `plan-to-git sync --dry-run`; after one `plan-to-git sync`, plans go there by themselves";
    Some(why.hint(hint))
}

/// Whether a sink that has no place for a plan now is not asked again: the plan is on another forge
/// already, no pull request has brought its work, or it lies on a trunk without any work.
fn is_asked_only_once(plan: &Plan, due: &Due) -> bool {
    let has_only_landed = plan.merge().is_some() && plan.progress() != Progress::Pushed;
    due.items().all(Item::is_pinned) || has_only_landed || is_on_trunk_without_work(plan)
}

/// A plan that only happens to be on a trunk goes to that trunk's pull request only if that was open
/// when the plan was made.
fn is_on_trunk_without_work(plan: &Plan) -> bool {
    plan.branch().is_some()
        && plan.is_on_trunk()
        && !plan.is_placed_by_user()
        && !plan.is_pinned()
        && matches!(plan.progress(), Progress::NoCommit | Progress::Committed)
}
