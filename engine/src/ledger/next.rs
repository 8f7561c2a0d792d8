//! What a plan does next for a sink, and why. `show`, `doctor`, the watcher and delivery all ask.

use super::hold::{Hold, Lift};
use super::item::{Item, Occasion};
use super::outbox::Publication;
use super::placement::{Binding, Progress};
use super::plan::Plan;
use super::verdict::Verdict;
use crate::reading::Choice;

/// What is asked of the plans, beyond their own state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// Plans from plan mode go as they are proposed, without acceptance or work.
    pub posts_drafts: bool,
    /// Answers go whole, and not only as far as they are in the agent's words.
    pub posts_whole_answers: bool,
    /// Plan files go even if the pull request does not have them.
    pub posts_any_plan_file: bool,
    pub insistence: Insistence,
    pub sink_kind: SinkKind,
}

/// How much a command insists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Insistence {
    /// Nobody has asked for anything.
    #[default]
    None,
    /// Post without waiting for a plan's work or a push.
    WithoutWork,
    /// The same, and drafts too.
    WithDrafts,
    /// The same, and what `hold` or an import keeps for `sync`.
    WithHeld,
}

/// Where a sink puts plans.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SinkKind {
    /// On a branch's pull request, or wherever else that branch's plans go.
    #[default]
    Branches,
    /// On the commit that brought work to the default branch without a pull request.
    Commits {
        /// No other sink could find a pull request first.
        is_alone: bool,
    },
}

#[derive(Debug)]
pub enum Action<'a> {
    /// Delete messages.
    Retract,
    /// Find out whether an attempt has landed.
    Confirm,
    Send(Due<'a>),
    /// Look for other pull requests or commits with its lines.
    Link,
    Wait(Reason),
    Done,
}

/// What goes out as one entry.
#[derive(Debug, Default)]
pub struct Due<'a> {
    pub version: Option<&'a Item>,
    pub decisions: Vec<&'a Item>,
    /// The target to which it is owed. Otherwise it goes to its branch's.
    pub target: Option<&'a str>,
    /// Only a link to the version is owed.
    pub is_link: bool,
}

impl<'a> Due<'a> {
    /// The version first.
    pub fn items(&self) -> impl Iterator<Item = &'a Item> {
        self.version.into_iter().chain(self.decisions.iter().copied())
    }

    fn is_empty(&self) -> bool {
        self.items().next().is_none()
    }
}

/// Why something does not go out now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    DialogOpen,
    DialogDismissed,
    Draft,
    /// A decision has led to no approved version.
    NoPlanYet,
    Held(Hold),
    /// Its work is not committed.
    AwaitsWork,
    AwaitsPush,
    /// A decision was followed by other work, and then by no plan.
    OtherWorkFollowed,
    /// A decision was followed by none of its plan's work.
    NoWorkFollowed,
    /// An answer says nothing in the agent's words.
    OwnWords,
    /// It is on a detached HEAD, or on a trunk that had no pull request.
    AwaitsBranch,
    BranchDeleted,
    BranchReset,
    /// Its work has reached the default branch without a pull request.
    Landed,
}

impl Reason {
    /// Whether a commit, a push or a new branch can end the wait. The watcher stays for such a
    /// plan.
    pub fn can_end_with_git(self) -> bool {
        use Reason::*;
        matches!(self, AwaitsWork | AwaitsPush | AwaitsBranch | BranchDeleted | BranchReset)
            || self == Held(Hold::FileNotCommitted)
    }
}

impl Plan {
    pub fn next_action(&self, sink: &str, policy: Policy) -> Action<'_> {
        let publications = self.items.iter().flat_map(|item| &item.publications);
        let mut publications = publications.filter(|it| it.sink == sink);
        if publications.clone().any(Publication::is_to_be_deleted) {
            return Action::Retract;
        }
        if publications.any(|it| it.in_doubt_since.is_some()) {
            return Action::Confirm;
        }
        // Links come last, since they lead to what is posted before them.
        if let Some(owed) = self.owed(sink, policy).or_else(|| self.owed_link(sink)) {
            return Action::Send(owed);
        }
        if let SinkKind::Commits { is_alone } = policy.sink_kind
            && !self.is_for_commit(is_alone)
        {
            return self.later_commits(sink).next().map_or(Action::Done, |_| Action::Link);
        }
        let current = self.current(policy);
        let due = self.due(current, sink, policy);
        if due.is_empty() {
            if self.has_unseen_carrier(sink) && self.link_target(sink).is_some() {
                return Action::Link;
            }
            return self.why_nothing_is_due(policy).map_or(Action::Done, Action::Wait);
        }
        let is_declined =
            policy.insistence == Insistence::None && self.declined_by.iter().any(|it| it == sink);
        if is_declined && due.items().all(Item::is_pinned) {
            // This sink has found no pull request, and another sink has posted all that is due.
            return Action::Done;
        }
        if let Some(hold) = current.and_then(|version| policy.hold_on(version)) {
            return Action::Wait(Reason::Held(hold));
        }
        if self.merge().is_some() && !is_declined {
            return Action::Send(due);
        }
        match self.obstacle(&due, policy) {
            Some(reason) => Action::Wait(reason),
            None if is_declined => Action::Wait(Reason::AwaitsBranch),
            None => Action::Send(due),
        }
    }

    /// Whether its work has reached the default branch, and no pull request has brought it.
    fn is_for_commit(&self, is_only_sink: bool) -> bool {
        let has_no_pull_request = is_only_sink || !self.declined_by.is_empty();
        self.progress() == Progress::Landed && has_no_pull_request && !self.is_pinned()
    }

    /// The last version that may go out.
    pub fn current(&self, policy: Policy) -> Option<&Item> {
        let takes_drafts = policy.posts_drafts || policy.insistence >= Insistence::WithDrafts;
        let is_draft = |item: &Item| item.verdict() == Some(Verdict::Unreported);
        self.items.iter().rfind(|item| item.is_approved() || (takes_drafts && is_draft(item)))
    }

    /// The items up to the current version and the decisions from its work.
    pub(super) fn settled_items(&self, current: Option<&Item>) -> &[Item] {
        match current.and_then(|version| self.position(&version.id)) {
            Some(position) => &self.items[..self.end_of_work(position)],
            None if self.items.iter().all(|it| it.occasion() == Some(Occasion::Alone)) => {
                &self.items
            }
            None => &[],
        }
    }

    /// The decisions that go out with a version, be they posted already or not.
    pub fn publishable_decisions<'a>(
        &'a self,
        version: Option<&'a Item>,
        policy: Policy,
    ) -> impl Iterator<Item = &'a Item> {
        self.settled_items(version).iter().filter(move |item| {
            !item.is_version()
                && item.text().is_some()
                && policy.why_decision_stays(item, version).is_none()
        })
    }

    /// What the sink lacks of the current version and its decisions.
    fn due<'a>(&'a self, current: Option<&'a Item>, sink: &str, policy: Policy) -> Due<'a> {
        let mut due = Due::default();
        if let Some(current) = current.filter(|version| !version.is_posted_by(sink)) {
            let last_sent = self.versions().rfind(|version| version.is_posted_by(sink));
            // What the user has cut from one sink's comment must not reach another sink.
            if current.text().is_none() || (current.was_cut_on_forge() && current.is_posted()) {
                return due;
            }
            if last_sent.is_none_or(|sent| !sent.is_same_as(current)) {
                due.version = Some(current);
            }
        }
        if current.is_some_and(Item::is_dropped) {
            return due;
        }
        let decisions = self.publishable_decisions(current, policy);
        due.decisions = decisions.filter(|decision| !decision.is_posted_by(sink)).collect();
        due
    }

    /// The first version that is owed to a target, with the decisions that are owed with it.
    fn owed(&self, sink: &str, policy: Policy) -> Option<Due<'_>> {
        let target_of = |position: usize| {
            let item = &self.items[position];
            let publication = item.owed_by(sink).find(|it| !it.is_link)?;
            let can_go = item.text().is_some() && !self.is_in_own_words(item, policy);
            can_go.then_some(publication.target.as_str())
        };
        let positions = 0..self.items.len();
        let target = positions.clone().find_map(target_of)?;
        let mut owed: Vec<_> =
            positions.filter(|&position| target_of(position) == Some(target)).collect();
        let version = owed.iter().copied().find(|&position| self.items[position].is_version());
        if let Some(version) = version {
            let end = self.end_of_work(version);
            owed.retain(|&position| position < end && position != version);
        }
        Some(Due {
            version: version.map(|position| &self.items[position]),
            decisions: owed.into_iter().map(|position| &self.items[position]).collect(),
            target: Some(target),
            is_link: false,
        })
    }

    fn owed_link(&self, sink: &str) -> Option<Due<'_>> {
        let (version, _) = self.link_target(sink)?;
        let target = &version.owed_by(sink).find(|it| it.is_link)?.target;
        Some(Due {
            version: Some(version),
            decisions: Vec::new(),
            target: Some(target),
            is_link: true,
        })
    }

    /// Whether an item is a decision of whose answer nothing may be published.
    pub(super) fn is_in_own_words(&self, item: &Item, policy: Policy) -> bool {
        !item.is_version() && policy.choice_in(item, self.current(policy)) == Choice::Nothing
    }

    fn why_nothing_is_due(&self, policy: Policy) -> Option<Reason> {
        let current = self.current(policy);
        let lead = self.lead().filter(|lead| lead.text().is_some() && !lead.is_posted())?;
        match lead.verdict() {
            Some(_) if current.is_some_and(|current| current.id == lead.id) => None,
            Some(verdict) => Reason::of_verdict(verdict),
            None => Some(lead.strongest_hold().map_or(Reason::NoPlanYet, Reason::Held)),
        }
    }

    /// What keeps an entry that is due from its branch's pull request.
    fn obstacle(&self, due: &Due, policy: Policy) -> Option<Reason> {
        let route = match &self.binding {
            Binding::Bound(route) => route,
            Binding::BranchDeleted => return Some(Reason::BranchDeleted),
            Binding::BranchReset => return Some(Reason::BranchReset),
        };
        let needs_work = policy.needs_work_for(due);
        let can_stay_detached = policy.insistence > Insistence::None || self.is_placed_by_user();
        match route.progress {
            Progress::Landed => Some(Reason::Landed),
            Progress::NoCommit if needs_work => Some(Reason::AwaitsWork),
            Progress::Committed if needs_work => Some(Reason::AwaitsPush),
            _ if self.branch().is_none() && !can_stay_detached => Some(Reason::AwaitsBranch),
            _ => None,
        }
    }
}

impl Reason {
    /// Why a version with this verdict waits. `None` if it does not.
    pub(super) fn of_verdict(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Awaited => Some(Self::DialogOpen),
            Verdict::Dismissed => Some(Self::DialogDismissed),
            Verdict::Unreported => Some(Self::Draft),
            _ => None,
        }
    }
}

impl Policy {
    /// Whether an entry may go only to a pull request that holds its work.
    pub fn needs_work_for(self, due: &Due) -> bool {
        let is_waived = self.posts_drafts || self.insistence > Insistence::None;
        !is_waived && due.version.is_some_and(Item::goes_with_work)
    }

    /// Whether this policy publishes a draft, an answer or a file that the other keeps back.
    pub fn publishes_more_than(self, other: Self) -> bool {
        (self.posts_drafts && !other.posts_drafts)
            || (self.posts_whole_answers && !other.posts_whole_answers)
            || (self.posts_any_plan_file && !other.posts_any_plan_file)
    }

    /// How much of a decision's answer is published with this version.
    pub fn choice_in(self, decision: &Item, version: Option<&Item>) -> Choice {
        if self.posts_whole_answers { Choice::Whole } else { decision.choice(version) }
    }

    pub(super) fn hold_on(self, item: &Item) -> Option<Hold> {
        let is_lifted = |hold: Hold| {
            (hold.lifted_by() == Lift::Sync && self.insistence == Insistence::WithHeld)
                || (hold == Hold::FileNotCommitted && self.posts_any_plan_file)
        };
        item.holds.iter().copied().filter(|&hold| !is_lifted(hold)).max_by_key(|it| it.lifted_by())
    }

    /// Why a decision does not go out with this version. `None` if it does.
    pub(super) fn why_decision_stays(
        self,
        decision: &Item,
        version: Option<&Item>,
    ) -> Option<Reason> {
        if let Some(hold) = self.hold_on(decision) {
            Some(Reason::Held(hold))
        } else if decision.occasion() == Some(Occasion::WorkGoingOn) {
            Some(Reason::NoWorkFollowed)
        } else if self.choice_in(decision, version) == Choice::Nothing {
            Some(Reason::OwnWords)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests;
