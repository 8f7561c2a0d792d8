//! Holds: what keeps an item back, what passes to its revisions, and what ends it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Ledger;
use super::item::Item;
use super::placement::GitLocation;
use super::plan::Plan;
use super::verdict::Signal;

/// Why an item goes out only on the user's word. An item can have several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// An import brought more than a few comments' worth.
    Imported,
    /// The user ran `hold`.
    User,
    /// Nothing has been heard of it for 30 days.
    Expired,
    /// An earlier release stored it, and its lines cannot be told any more.
    WorkUnknown,
    /// A decision whose plan is on another pull request than its branch's.
    OtherPullRequest,
    /// The state file was damaged, so the item may have been posted already.
    Restored,
    Oversized,
    /// It was marked in a folder that git ignores, so it may be about another project.
    IgnoredFolder,
    /// Its file is not in the pull request with its work.
    FileNotCommitted,
    /// The user took something out of an earlier version.
    FollowsEdit,
    /// The user's editor is open on it, or was closed without a usable text.
    Editing,
    /// It belongs to a version that was retracted, or revises one.
    FollowsRetracted,
    /// Somebody asked for that in plain words, in one of its sessions.
    Requested,
    /// One of its sessions has `#private`.
    Private,
    Retracted,
    /// A later release added it. Without this, a new kind of hold would be a new format.
    #[serde(other)]
    Unknown,
}

/// The mildest command that ends a hold. A later variant also ends the holds of the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lift {
    Sync,
    HoldOff,
    SyncId,
}

/// How one kind of hold behaves.
struct Rule {
    lifted_by: Lift,
    /// The hold on a later version, which may repeat the text that is being kept back.
    inherited_as: Option<Hold>,
    notice: Notice,
}

/// Whether the agent's notice tells of a hold. It does unless a command of the user's made the hold.
#[derive(PartialEq)]
enum Notice {
    Told,
    Silent,
}

impl Hold {
    fn rule(self) -> Rule {
        let rule = |lifted_by, inherited_as, notice| Rule { lifted_by, inherited_as, notice };
        let same = Some(self);
        match self {
            Self::Imported => rule(Lift::Sync, None, Notice::Silent),
            Self::User => rule(Lift::Sync, same, Notice::Silent),
            Self::Editing => rule(Lift::HoldOff, same, Notice::Silent),
            Self::Requested => rule(Lift::HoldOff, same, Notice::Told),
            Self::Expired
            | Self::WorkUnknown
            | Self::OtherPullRequest
            | Self::Restored
            | Self::Oversized
            | Self::FileNotCommitted => rule(Lift::SyncId, None, Notice::Told),
            Self::IgnoredFolder | Self::FollowsEdit | Self::FollowsRetracted | Self::Private => {
                rule(Lift::SyncId, same, Notice::Told)
            }
            Self::Unknown => rule(Lift::SyncId, same, Notice::Silent),
            Self::Retracted => rule(Lift::SyncId, Some(Self::FollowsRetracted), Notice::Silent),
        }
    }

    pub fn lifted_by(self) -> Lift {
        self.rule().lifted_by
    }

    pub fn is_announced(self) -> bool {
        self.rule().notice == Notice::Told
    }
}

impl Item {
    /// The one of its holds that is hardest to lift.
    pub fn strongest_hold(&self) -> Option<Hold> {
        self.holds.iter().copied().max_by_key(|hold| hold.lifted_by())
    }

    /// The holds that pass to its revisions, its copies and the decisions from its work.
    pub(super) fn inherited_holds(&self) -> BTreeSet<Hold> {
        self.holds.iter().filter_map(|hold| hold.rule().inherited_as).collect()
    }

    /// The hold that a similar text gets, if the user has retracted this item or taken a part out.
    pub(super) fn hold_for_what_was_taken_back(&self) -> Option<Hold> {
        if self.holds.contains(&Hold::Retracted) {
            Some(Hold::FollowsRetracted)
        } else {
            self.was_cut().then_some(Hold::FollowsEdit)
        }
    }

    /// Whether the user has kept the item's text back, so that the same text must not be stored as
    /// new.
    pub fn is_kept_back(&self) -> bool {
        self.is_dropped() || self.edit.is_some() || !self.inherited_holds().is_empty()
    }

    pub(super) fn add_hold(&mut self, hold: Hold) {
        self.holds.insert(hold);
    }

    /// Adds a hold that the user has asked for. What is owed to a target would go there whatever
    /// holds it has, so it is owed no more.
    pub(super) fn keep_back(&mut self, hold: Hold) {
        self.add_hold(hold);
        // An edit that changes nothing must leave the item on its way.
        if hold != Hold::Editing {
            self.cancel_owed();
        }
    }

    fn lift_holds(&mut self, lift: Lift) {
        self.holds.retain(|hold| hold.lifted_by() > lift);
    }
}

impl Plan {
    /// Whether it is at this location, or would go on to it up a stack of branches.
    pub(super) fn may_go_to(&self, location: &GitLocation) -> bool {
        let mut higher = self.branches().skip(1);
        self.is_at(location) || higher.any(|branch| location.branch.as_deref() == Some(branch))
    }

    /// The holds that its next version would get.
    pub(super) fn holds_for_a_revision(&self) -> BTreeSet<Hold> {
        let mut holds = self.versions().next_back().map(Item::inherited_holds).unwrap_or_default();
        holds.extend(self.versions().any(Item::was_cut).then_some(Hold::FollowsEdit));
        holds
    }

    pub(super) fn hold_unposted(&mut self, hold: Hold) {
        for item in self.items.iter_mut().filter(|item| !item.is_posted()) {
            item.add_hold(hold);
        }
    }

    pub(super) fn remove_hold(&mut self, hold: Hold) {
        for item in &mut self.items {
            item.holds.remove(&hold);
        }
    }
}

impl Ledger {
    /// Holds these items, and the revisions of them that have not gone out.
    pub fn hold(&mut self, ids: &[String], hold: Hold) {
        for item in self.with_unsent_revisions(ids) {
            item.keep_back(hold);
        }
    }

    /// Undoes [`Self::hold`].
    pub fn lift_hold(&mut self, ids: &[String], hold: Hold) {
        for item in self.with_unsent_revisions(ids) {
            item.holds.remove(&hold);
        }
    }

    /// `hold --off ID`.
    pub fn hold_off(&mut self, ids: &[String]) {
        self.end_requests(|plan| ids.iter().any(|id| plan.contains(id)), None);
        for item in self.with_unsent_revisions(ids) {
            item.lift_holds(Lift::HoldOff);
        }
    }

    /// Holds a branch's plans, and those that it gets later.
    pub fn hold_branch(&mut self, here: &GitLocation) {
        if !self.holds_branch(here) {
            self.held_branches.push(here.clone());
        }
        self.apply_branch_holds(|plan| plan.may_go_to(here));
    }

    /// `hold --off`. An unfinished edit stays held until it is named.
    pub fn hold_off_branch(&mut self, here: &GitLocation) {
        self.held_branches.retain(|held| !held.is_at(here));
        self.end_requests(|plan| plan.may_go_to(here), Some(here));
        for plan in self.plans.iter_mut().filter(|plan| plan.may_go_to(here)) {
            plan.items.iter_mut().for_each(|item| item.lift_holds(Lift::Sync));
        }
        // Another branch of a plan's stack may still be held.
        self.apply_branch_holds(|plan| plan.may_go_to(here));
    }

    /// Whether the user holds all that this branch gets.
    pub fn holds_branch(&self, location: &GitLocation) -> bool {
        self.held_branches.iter().any(|held| held.is_at(location))
    }

    pub fn holds_branch_named(&self, branch: &str) -> bool {
        self.held_branches.iter().any(|held| held.branch.as_deref() == Some(branch))
    }

    /// Holds what the chosen plans have yet to send, if the user holds their branch.
    pub(super) fn apply_branch_holds(&mut self, is_chosen: impl Fn(&Plan) -> bool) {
        for plan in &mut self.plans {
            if self.held_branches.iter().any(|held| plan.may_go_to(held)) && is_chosen(plan) {
                let unposted = plan.items.iter_mut().filter(|item| !item.is_posted());
                unposted.for_each(|item| item.keep_back(Hold::User));
            }
        }
    }

    /// Holds all that is not posted, since a copy of the ledger cannot know what has been.
    pub fn hold_as_restored(&mut self) {
        self.plans.iter_mut().for_each(|plan| plan.hold_unposted(Hold::Restored));
    }

    /// Makes items that are due only under `sync` or `post_plans` go by themselves from now on.
    pub fn release_due_items(&mut self, ids: &BTreeSet<&str>) {
        for item in self.items_mut().filter(|item| ids.contains(item.id())) {
            item.lift_holds(Lift::Sync);
            if item.stands() && item.holds.is_empty() {
                item.take_signal(Signal::Released);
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
