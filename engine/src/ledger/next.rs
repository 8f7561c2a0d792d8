//! What a plan does next for a sink, and why. `show`, `doctor`, the watcher and delivery all ask.

use super::hold::Hold;
use super::item::{Item, Occasion};
use super::outbox::{Publication, PublicationState};
use super::placement::{Binding, Clue, Progress};
use super::plan::Plan;
use super::verdict::Verdict;
use super::work::Changes;

/// What is asked of the plans, beyond their own state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// Plans from plan mode go as they are proposed, without acceptance or work.
    pub posts_drafts: bool,
    pub urge: Urge,
}

/// How much a command insists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urge {
    /// Nobody has asked for anything.
    #[default]
    None,
    /// Post without waiting for a plan's work or a push.
    Soon,
    /// The same, and what awaits only a verdict that is not reported.
    Now,
    /// The same, and what `hold` or an import keeps for `sync`.
    NowWithHeld,
}

#[derive(Debug)]
pub enum Action<'a> {
    /// Delete messages.
    Retract,
    /// Find out whether an attempt has landed.
    Confirm,
    Send(Due<'a>),
    Wait(Reason),
    Done,
}

/// What goes out as one entry.
#[derive(Debug)]
pub struct Due<'a> {
    pub version: Option<&'a Item>,
    pub decisions: Vec<&'a Item>,
    /// The target to which it is owed. Otherwise it goes to its branch's.
    pub target: Option<&'a str>,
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
    /// A decision waits for a push or the end of its turn.
    AwaitsTurnEnd,
    /// It is on a detached HEAD, or on a trunk that had no pull request.
    AwaitsBranch,
    Unclear,
    BranchDeleted,
    BranchReset,
    /// Its work is on the default branch.
    Landed,
}

impl Reason {
    /// Whether a commit, a push or a new branch can end the wait.
    pub fn can_end_with_git(self) -> bool {
        use Reason::*;
        matches!(self, AwaitsWork | AwaitsPush | AwaitsTurnEnd | AwaitsBranch | Unclear)
            || matches!(self, BranchDeleted | BranchReset)
    }
}

impl Plan {
    pub fn next_action(&self, sink: &str, policy: Policy) -> Action<'_> {
        let publications = self.items.iter().flat_map(|item| &item.publications);
        let mut publications = publications.filter(|it| it.sink == sink);
        if publications.clone().any(Publication::is_doomed) {
            return Action::Retract;
        }
        if publications.any(|it| it.in_doubt_since.is_some()) {
            return Action::Confirm;
        }
        if let Some(owed) = self.owed(sink) {
            return Action::Send(owed);
        }
        let current = self.current(policy);
        let due = self.due(current, sink, policy);
        if due.is_empty() {
            return self.why_nothing_is_due(policy).map_or(Action::Done, Action::Wait);
        }
        let is_declined = policy.urge == Urge::None && self.declined_by.iter().any(|it| it == sink);
        if is_declined && due.items().all(Item::is_pinned) {
            // Another forge has the pull request.
            return Action::Done;
        }
        let hold = current.and_then(|version| policy.hold_on(version));
        let obstacle = hold.map(Reason::Held).or_else(|| self.obstacle(&due, policy));
        match obstacle {
            Some(reason) => Action::Wait(reason),
            None if !is_declined => Action::Send(due),
            None if self.has_progress(&Progress::Landed) => Action::Wait(Reason::Landed),
            None => Action::Wait(Reason::AwaitsBranch),
        }
    }

    /// The last version that may go out.
    pub fn current(&self, policy: Policy) -> Option<&Item> {
        let takes_drafts = policy.posts_drafts || policy.urge >= Urge::Now;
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

    /// What the sink lacks of the current version and its decisions.
    fn due<'a>(&'a self, current: Option<&'a Item>, sink: &str, policy: Policy) -> Due<'a> {
        let mut due = Due { version: None, decisions: Vec::new(), target: None };
        if let Some(current) = current.filter(|version| !version.is_posted_by(sink)) {
            let last_sent = self.versions().rfind(|version| version.is_posted_by(sink));
            if current.text().is_none() {
                return due;
            }
            if last_sent.is_none_or(|sent| !sent.is_same_as(current)) {
                due.version = Some(current);
            }
        }
        if current.is_some_and(Item::is_dropped) {
            return due;
        }
        let takes_open_work = due.version.is_some() || policy.urge > Urge::None;
        let is_due = |item: &&Item| {
            let is_ready = item.occasion() != Some(Occasion::WorkGoingOn) || takes_open_work;
            let is_free = item.text().is_some() && policy.hold_on(item).is_none();
            !item.is_version() && is_ready && is_free && !item.is_posted_by(sink)
        };
        due.decisions = self.settled_items(current).iter().filter(is_due).collect();
        due
    }

    /// The first version that is owed to a target, with the decisions that are owed with it.
    fn owed(&self, sink: &str) -> Option<Due<'_>> {
        let owed_to = |item: &'_ Item| {
            let is_owed = |it: &&Publication| it.sink == sink && it.state == PublicationState::Owed;
            item.text()?;
            item.publications.iter().position(|it| is_owed(&it))
        };
        let target_of = |position: usize| {
            let item = &self.items[position];
            Some(item.publications[owed_to(item)?].target.as_str())
        };
        let target = (0..self.items.len()).find_map(target_of)?;
        let mut owed: Vec<_> =
            (0..self.items.len()).filter(|&position| target_of(position) == Some(target)).collect();
        let version = owed.iter().copied().find(|&position| self.items[position].is_version());
        if let Some(version) = version {
            let end = self.end_of_work(version);
            owed.retain(|&position| position < end && position != version);
        }
        Some(Due {
            version: version.map(|position| &self.items[position]),
            decisions: owed.into_iter().map(|position| &self.items[position]).collect(),
            target: Some(target),
        })
    }

    fn why_nothing_is_due(&self, policy: Policy) -> Option<Reason> {
        let current = self.current(policy);
        if current.is_some() && self.has_open_work_decision() {
            return Some(Reason::AwaitsTurnEnd);
        }
        let lead = self.lead().filter(|lead| lead.text().is_some() && !lead.is_posted())?;
        match lead.verdict() {
            Some(_) if current.is_some_and(|current| current.id == lead.id) => None,
            Some(verdict) => Reason::of_verdict(verdict),
            None => Some(lead.hold().map_or(Reason::NoPlanYet, Reason::Held)),
        }
    }

    /// What keeps an entry that is due from its branch's pull request.
    fn obstacle(&self, due: &Due, policy: Policy) -> Option<Reason> {
        let route = match &self.binding {
            Binding::Bound(route) => route,
            Binding::Unclear(_) => return Some(Reason::Unclear),
            Binding::Merged => return Some(Reason::Landed),
            Binding::BranchDeleted => return Some(Reason::BranchDeleted),
            Binding::BranchReset => return Some(Reason::BranchReset),
        };
        if policy.urge > Urge::None {
            return None;
        }
        let needs_work = due.version.is_some_and(Item::goes_with_work)
            && !policy.posts_drafts
            && self.work.changes != Changes::Nothing;
        match route.progress {
            Progress::NoCommit if needs_work => Some(Reason::AwaitsWork),
            Progress::Committed if needs_work => Some(Reason::AwaitsPush),
            _ if self.branch().is_none() && route.clue != Clue::User => Some(Reason::AwaitsBranch),
            _ => None,
        }
    }

    pub fn has_progress(&self, progress: &Progress) -> bool {
        self.route().is_some_and(|route| route.progress == *progress)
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
    pub(super) fn hold_on(self, item: &Item) -> Option<Hold> {
        item.hold().filter(|hold| !(hold.is_light() && self.urge == Urge::NowWithHeld))
    }
}

#[cfg(test)]
mod tests;
