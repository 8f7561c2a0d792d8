//! Holds: what keeps an item back, what passes to its revisions, and what ends it.

use std::collections::BTreeSet;

use super::Ledger;
use super::item::{Item, Occasion};
use super::placement::GitLocation;
use super::plan::Plan;
use super::verdict::Sign;

/// Why an item goes out only on the user's word. An item can have several, each of which
/// ends by itself. A later variant weighs more than an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// An import brought more than a few comments' worth.
    Imported,
    /// The user ran `hold`.
    User,
    /// Nothing has been heard of it for 30 days.
    Expired,
    /// A decision whose plan is on another pull request than its branch's.
    OtherPullRequest,
    /// The state file was damaged, so the item may have been posted already.
    Restored,
    Oversized,
    /// It has a line that the user edited out of an earlier version.
    UndoesEdit,
    /// The user's editor is open on it, or was closed without a usable text.
    Editing,
    /// It belongs to a version that was retracted, or revises one.
    FollowsRetracted,
    /// Its session asked for confidence.
    Private,
    Retracted,
}

impl Hold {
    /// Whether `sync` lifts it even without an id.
    pub fn is_light(self) -> bool {
        self <= Self::User
    }

    /// The hold on a later version, which may repeat the text that is being kept back.
    fn inherited(self) -> Option<Self> {
        match self {
            Self::User | Self::Editing | Self::Private => Some(self),
            Self::Retracted | Self::FollowsRetracted => Some(Self::FollowsRetracted),
            _ => None,
        }
    }
}

impl Item {
    /// The weightiest of its holds.
    pub(super) fn hold(&self) -> Option<Hold> {
        self.holds.last().copied()
    }

    /// The holds that pass to its revisions and to the decisions from its work.
    pub(super) fn inherited_holds(&self) -> BTreeSet<Hold> {
        self.holds.iter().filter_map(|hold| hold.inherited()).collect()
    }

    /// Whether the user has kept its text back, so that it must not come again as news.
    pub(super) fn is_kept_back(&self) -> bool {
        self.is_dropped() || self.removed_lines.is_some() || !self.inherited_holds().is_empty()
    }

    pub(super) fn add_hold(&mut self, hold: Hold) {
        self.holds.insert(hold);
    }

    fn lift_light_holds(&mut self) {
        self.holds.retain(|hold| !hold.is_light());
    }
}

impl Plan {
    /// Whether it is at this location, or would go on to it up a stack of branches.
    pub(super) fn may_go_to(&self, location: &GitLocation) -> bool {
        let mut higher = self.branches().skip(1);
        self.is_at(location) || higher.any(|branch| location.branch.as_deref() == Some(branch))
    }
}

impl Ledger {
    /// Holds these items, and the revisions of them that have not gone out.
    pub fn hold(&mut self, ids: &[String], hold: Hold) {
        for item in self.with_unsent_revisions(ids) {
            item.add_hold(hold);
            // What is owed to a target would go there whatever holds it has.
            if hold == Hold::User {
                item.cancel_owed();
            }
        }
    }

    /// Undoes [`Self::hold`].
    pub fn lift_hold(&mut self, ids: &[String], hold: Hold) {
        for item in self.with_unsent_revisions(ids) {
            item.holds.remove(&hold);
        }
    }

    /// Holds all that a branch has and gets.
    pub fn hold_branch(&mut self, here: &GitLocation) {
        if !self.holds_branch(here) {
            self.held_branches.push(here.clone());
        }
        for index in 0..self.plans.len() {
            if self.plans[index].may_go_to(here) {
                self.apply_branch_hold(index);
            }
        }
    }

    pub fn lift_branch_hold(&mut self, here: &GitLocation) {
        self.held_branches.retain(|held| !held.is_at(here));
        for index in 0..self.plans.len() {
            if self.plans[index].may_go_to(here) {
                self.plans[index].items.iter_mut().for_each(Item::lift_light_holds);
                // Another branch of its stack may still be held.
                self.apply_branch_hold(index);
            }
        }
    }

    /// Holds all that is not posted, since a copy of the ledger cannot know what has been.
    pub fn hold_as_restored(&mut self) {
        let unsent = self.items_mut().filter(|item| !item.is_posted());
        unsent.for_each(|item| item.add_hold(Hold::Restored));
    }

    /// These items are due, if only because `sync` insists. From now on they go by themselves.
    pub fn set_free(&mut self, ids: &BTreeSet<&str>) {
        for item in self.items_mut().filter(|item| ids.contains(item.id())) {
            item.lift_light_holds();
            if item.stands() && item.holds.is_empty() {
                item.take_sign(Sign::Released);
            }
            if item.occasion() == Some(Occasion::WorkGoingOn) {
                item.set_occasion(Occasion::WorkDone);
            }
        }
    }

    /// These items, and what has inherited their holds or would: later unsent versions, and the
    /// unsent decisions from their work.
    fn with_unsent_revisions(&mut self, ids: &[String]) -> Vec<&mut Item> {
        let ids: BTreeSet<_> = ids.iter().collect();
        let mut items = Vec::new();
        for plan in &mut self.plans {
            let mut follows_named_version = false;
            for item in &mut plan.items {
                let is_named = ids.contains(&item.id);
                let inherits = item.is_version() || item.is_from_work();
                if is_named && item.is_version() {
                    follows_named_version = true;
                }
                if is_named || (follows_named_version && inherits && !item.is_posted()) {
                    items.push(item);
                }
            }
        }
        items
    }
}
