//! Where each item of a plan stands, in the words that people see.

use serde::Serialize;

use super::hold::Hold;
use super::item::Item;
use super::next::{Action, Policy, Reason};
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
    /// The user turned it down or gave it up.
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
        sinks: &[String],
        policy: Policy,
    ) -> (DeliveryState, Option<Reason>) {
        if item.hold() == Some(Hold::Retracted) {
            return (DeliveryState::Retracted, None);
        }
        if item.is_posted() {
            return (DeliveryState::Posted, None);
        }
        if item.is_pinned() && item.holds.is_empty() {
            return (DeliveryState::Queued, None);
        }
        let current = self.current(policy);
        if let Some(state) = self.state_of_bystander(item, current) {
            return state;
        }
        if let Some(hold) = item.hold().or(current.and_then(Item::hold)) {
            return (DeliveryState::Held, Some(Reason::Held(hold)));
        }
        // With no sink at all, the state is that towards one that has been given nothing.
        let sinks = sinks.iter().map(String::as_str).chain(sinks.is_empty().then_some(""));
        let mut reason = None;
        for sink in sinks {
            match self.next_action(sink, policy) {
                Action::Wait(why) => reason = Some(why),
                Action::Done => {}
                Action::Send(_) | Action::Confirm | Action::Retract => {
                    return (DeliveryState::Queued, None);
                }
            }
        }
        match reason {
            // A return to the version that was posted last.
            None => (DeliveryState::Superseded, None),
            Some(
                Reason::Unclear | Reason::BranchDeleted | Reason::BranchReset | Reason::Landed,
            ) => (DeliveryState::Held, reason),
            Some(_) => (DeliveryState::Queued, reason),
        }
    }

    /// The state of an item that is neither the current version nor one of its decisions.
    fn state_of_bystander(
        &self,
        item: &Item,
        current: Option<&Item>,
    ) -> Option<(DeliveryState, Option<Reason>)> {
        let is = |other: Option<&Item>| other.is_some_and(|other| other.id == item.id);
        let Some(verdict) = item.verdict() else {
            let goes_along = self.settled_items(current).iter().any(|it| it.id == item.id)
                && !current.is_some_and(Item::is_dropped);
            return (!goes_along).then_some((DeliveryState::Waiting, Some(Reason::NoPlanYet)));
        };
        if is(current) {
            None
        } else if verdict.has_fallen() {
            Some((DeliveryState::Rejected, None))
        } else if !is(self.latest()) {
            Some((DeliveryState::Superseded, None))
        } else if let Some(hold) = item.hold().filter(|hold| !hold.is_light()) {
            Some((DeliveryState::Held, Some(Reason::Held(hold))))
        } else {
            Some((DeliveryState::Pending, Reason::of_verdict(verdict)))
        }
    }
}
