//! Where each item of a plan stands, in the words that people see.

use serde::Serialize;

use super::hold::{Hold, Lift};
use super::item::Item;
use super::next::{Action, Policy, Reason, SinkKind};
use super::plan::Plan;

/// Where an item stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    /// At least one sink has it.
    Posted,
    /// It goes out by itself.
    Queued,
    /// It goes out only on the user's word.
    Held,
    /// The user took it back.
    Retracted,
    /// A later version takes its place.
    Superseded,
    /// Its work has reached the default branch without a pull request.
    Landed,
    /// The user turned it down, or took back its turn.
    Rejected,
    /// It has not been accepted.
    Pending,
    /// A decision without a plan to go out with.
    Waiting,
}

impl Plan {
    /// An item's state towards these sinks, and why it waits. A queued item without a reason is
    /// ready, and waits only for its sink.
    pub fn state_of(
        &self,
        item: &Item,
        sinks: &[(&str, Policy)],
        policy: Policy,
    ) -> (DeliveryState, Option<Reason>) {
        if item.strongest_hold() == Some(Hold::Retracted) {
            return (DeliveryState::Retracted, None);
        }
        if item.is_posted() {
            return (DeliveryState::Posted, None);
        }
        if item.is_pinned() && item.holds.is_empty() && !self.is_in_own_words(item, policy) {
            return (DeliveryState::Queued, None);
        }
        let current = self.current(policy);
        if let Some(state) = self.state_unless_current(item, current) {
            return state;
        }
        if let Some(hold) = policy.hold_on(item).or_else(|| policy.hold_on(current?)) {
            return (DeliveryState::Held, Some(Reason::Held(hold)));
        }
        if !item.is_version() {
            match policy.why_decision_stays(item, current) {
                Some(Reason::OwnWords) => return (DeliveryState::Held, Some(Reason::OwnWords)),
                Some(reason) => return (DeliveryState::Waiting, Some(reason)),
                None => {}
            }
        }
        // Without a sink for branches, judge by a made-up one that has been sent nothing.
        let has_no_sink = sinks.iter().all(|(_, policy)| policy.sink_kind != SinkKind::Branches);
        let mut reason = None;
        for (sink, policy) in sinks.iter().copied().chain(has_no_sink.then_some(("", policy))) {
            match self.next_action(sink, policy) {
                Action::Wait(why) => reason = Some(why),
                Action::Done | Action::Link => {}
                Action::Send(_) | Action::Confirm | Action::Retract => {
                    return (DeliveryState::Queued, None);
                }
            }
        }
        match reason {
            // A return to the version that was posted last.
            None => (DeliveryState::Superseded, None),
            Some(Reason::Landed) => (DeliveryState::Landed, reason),
            Some(Reason::BranchDeleted | Reason::BranchReset) => (DeliveryState::Held, reason),
            Some(_) => (DeliveryState::Queued, reason),
        }
    }

    /// The state of an item that is neither the current version nor one of its decisions.
    fn state_unless_current(
        &self,
        item: &Item,
        current: Option<&Item>,
    ) -> Option<(DeliveryState, Option<Reason>)> {
        let is = |other: Option<&Item>| other.is_some_and(|other| other.id == item.id);
        let Some(verdict) = item.verdict() else {
            let goes_along = self.settled_items(current).iter().any(|it| it.id == item.id)
                && !current.is_some_and(Item::is_dropped);
            let has_work_followed = !item.later_edits.is_empty();
            let reason =
                if has_work_followed { Reason::OtherWorkFollowed } else { Reason::NoPlanYet };
            return (!goes_along).then_some((DeliveryState::Waiting, Some(reason)));
        };
        if is(current) {
            None
        } else if verdict.is_turned_down() {
            Some((DeliveryState::Rejected, None))
        } else if !is(self.latest()) {
            Some((DeliveryState::Superseded, None))
        } else if let Some(hold) =
            item.strongest_hold().filter(|hold| hold.lifted_by() > Lift::Sync)
        {
            Some((DeliveryState::Held, Some(Reason::Held(hold))))
        } else {
            Some((DeliveryState::Pending, Reason::of_verdict(verdict)))
        }
    }
}
