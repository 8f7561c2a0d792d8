//! The life of every plan: its versions and decisions, where it belongs, and where it was sent.
//!
//! The ledger is pure. It reads no file, git, config or clock, and its fields are private to this
//! module and its children, so each rule has one place:
//!
//! | To change | See |
//! |---|---|
//! | When a plan counts as accepted | [`verdict`] |
//! | What a hook's steps do | [`record`] |
//! | What a plan does next for a sink | [`next`] |
//! | What keeps an item back | [`hold`] |
//! | What the user's commands do | [`control`] |

mod archive;
mod control;
mod deletion;
pub mod format;
mod hold;
mod item;
mod next;
mod outbox;
mod placement;
mod plan;
mod record;
mod session;
mod standing;
mod step;
#[cfg(test)]
pub mod testing;
mod text;
mod verdict;
mod work;

use std::collections::{BTreeMap, BTreeSet};

pub use self::control::Leftovers;
pub use self::hold::Hold;
pub use self::item::{Item, Kind, MAX_PLAN_MIB, short_id};
pub use self::next::{Action, Due, Policy, Reason, Urge};
pub use self::outbox::{Attempt, Message, Publication};
pub use self::placement::{Binding, Clue, GitLocation, Progress, Route, is_usual_trunk};
pub use self::plan::Plan;
pub use self::session::Attention;
use self::session::SessionState;
pub use self::standing::DeliveryState;
pub use self::step::{Prompt, Proposal, RedactedInput, SessionSteps, Step, StepKind};
pub use self::verdict::Sign;
pub use self::work::{Changes, Observation, Purpose, Turn, TurnEnd, WorkNotes};
use crate::hash::hash;
use crate::{Error, Result};

/// All that is known about one clone's plans.
#[derive(Clone, Debug)]
pub struct Ledger {
    /// Mixed into identities, so that an id pasted into a bug report confirms no guess.
    salt: String,
    /// In the order in which they began.
    plans: Vec<Plan>,
    /// By `agent/id`.
    sessions: BTreeMap<String, SessionState>,
    /// The branches on which the user has run `hold`.
    held_branches: Vec<GitLocation>,
    /// Other people's public projects on which a `sync` has posted.
    welcome_projects: BTreeSet<String>,
    /// What must not come back of the plans that have moved to the archive.
    archived: archive::Index,
    /// The names of the inbox entries that were applied last.
    applied: Vec<String>,
}

impl Ledger {
    pub fn new(salt: String) -> Self {
        Self {
            salt,
            plans: Vec::new(),
            sessions: BTreeMap::new(),
            held_branches: Vec::new(),
            welcome_projects: BTreeSet::new(),
            archived: archive::Index::default(),
            applied: Vec::new(),
        }
    }

    /// Whether there is nothing to keep.
    pub fn is_blank(&self) -> bool {
        self.plans.is_empty() && self.sessions.is_empty() && self.held_branches.is_empty()
    }

    pub fn plans(&self) -> &[Plan] {
        &self.plans
    }

    /// Every item, with its plan.
    pub fn items(&self) -> impl Iterator<Item = (&Plan, &Item)> {
        self.plans.iter().flat_map(|plan| plan.items.iter().map(move |item| (plan, item)))
    }

    /// The item with this full id.
    pub fn item(&self, id: &str) -> Option<(&Plan, &Item)> {
        self.items().find(|(_, item)| item.id == id)
    }

    /// The one item whose id starts as the user has typed it.
    pub fn find(&self, prefix: &str) -> Result<(&Plan, &Item)> {
        let prefix = prefix.to_lowercase();
        // A dropped item has no text left, but its comment can still be retracted.
        let is_known = |item: &Item| !item.is_dropped() || !item.publications.is_empty();
        let mut found =
            self.items().filter(|(_, item)| item.id.starts_with(&prefix) && is_known(item));
        let problem = match (found.next(), found.next()) {
            (Some(only), None) if !prefix.is_empty() => return Ok(only),
            (None, _) => "no item has",
            _ => "several items could have",
        };
        Err(Error::new(format!("{problem} the id `{prefix}`"))
            .hint("`plan-to-git show --all` lists the ids"))
    }

    /// The full ids of the items that the user has named.
    pub fn resolve(&self, prefixes: &[String]) -> Result<Vec<String>> {
        prefixes.iter().map(|prefix| Ok(self.find(prefix)?.1.id.clone())).collect()
    }

    /// The index of an item's plan, and its position there.
    fn locate(&self, id: &str) -> Option<(usize, usize)> {
        let mut plans = self.plans.iter().enumerate();
        plans.find_map(|(index, plan)| Some((index, plan.position(id)?)))
    }

    fn items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.plans.iter_mut().flat_map(|plan| &mut plan.items)
    }

    fn remove_empty_plans(&mut self) {
        self.plans.retain(|plan| !plan.items.is_empty());
    }

    fn salted(&self, parts: &[&str]) -> String {
        hash([&*self.salt].iter().chain(parts))
    }
}
