//! The life of every plan: its versions and decisions, where it belongs, and where it was sent.
//!
//! The ledger is pure. It reads no file, git, config or clock, and each rule has one place:
//!
//! | To change | See |
//! |---|---|
//! | What an agent's report makes of a version | [`verdict`] |
//! | When a turn carries a plan out, which accepts a draft | [`fit`] |
//! | When a pull request holds a plan's work | [`lines`] |
//! | What a hook's steps do | [`record`] |
//! | What a plan does next for a sink | [`next`] |
//! | What keeps an item back | [`hold`] |
//! | What the user's commands do | [`control`] |
//!
//! Three words recur. An item is *due* if a sink lacks it and may have it. It is *owed* if it is to
//! go to one particular target, as after an edit or `sync ID --pr N`. It is *pinned* once it is on a
//! pull request, may be, or is owed to one, and routing then leaves it there.
//!
//! The types here are also the stored format. See [`format`] before you change one.

mod archive;
mod control;
mod deletion;
mod fit;
pub mod format;
mod hold;
mod item;
mod lines;
mod links;
mod next;
mod outbox;
mod placement;
mod plan;
mod privacy;
mod record;
mod session;
mod standing;
mod step;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod text;
mod verdict;
mod work;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::control::Leftovers;
pub use self::fit::{FileChange, TurnChanges};
pub use self::hold::Hold;
pub use self::item::{Item, Kind, MAX_PLAN_MIB, short_id};
pub use self::lines::{Changes, LineHash, LineHasher, Lines, Reach, Share};
pub use self::links::Carrier;
pub use self::next::{Action, Due, Insistence, Policy, Reason, SinkKind};
pub use self::outbox::{Attempt, Message, Publication};
pub use self::placement::{Binding, Clue, GitLocation, Merge, Placement, Progress, Route};
pub use self::plan::{Document, Plan};
pub use self::privacy::Transcript;
pub use self::session::Attention;
use self::session::SessionState;
pub use self::standing::DeliveryState;
pub use self::step::{EditedFile, Prompt, Proposal, RedactedInput, SessionSteps, Step, StepKind};
pub use self::verdict::Signal;
pub use self::work::{Observation, Turn, TurnEnd, TurnRole};
use crate::hash::hash;
use crate::{Error, Result};

/// All that is known about one clone's plans.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ledger {
    /// Mixed into identities, so that nobody can test a guess at a text against an id in a bug
    /// report.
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
    archived: archive::ArchiveIndex,
    /// The names of the inbox entries that were applied last.
    applied: Vec<String>,
    /// A hash of the branches and plans that routing saw last. No plan can move until they change.
    #[serde(default)]
    routed_for: String,
}

impl Ledger {
    pub fn new(salt: String) -> Self {
        Self {
            salt,
            plans: Vec::new(),
            sessions: BTreeMap::new(),
            held_branches: Vec::new(),
            welcome_projects: BTreeSet::new(),
            archived: archive::ArchiveIndex::default(),
            applied: Vec::new(),
            routed_for: String::new(),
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

    /// The latest item whose text had this hash before it was redacted.
    pub fn item_with_hash(&self, hash: &str) -> Option<&Item> {
        let identity = self.salted(&[hash]);
        self.items().map(|(_, item)| item).filter(|item| item.identity == identity).last()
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

    fn plan_mut(&mut self, id: &str) -> Option<&mut Plan> {
        self.plans.iter_mut().find(|plan| plan.contains(id))
    }

    fn items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.plans.iter_mut().flat_map(|plan| &mut plan.items)
    }

    fn remove_empty_plans(&mut self) {
        self.plans.retain(|plan| !plan.items.is_empty());
    }

    pub fn line_hasher(&self) -> LineHasher {
        LineHasher::new(&self.salt)
    }

    fn salted(&self, parts: &[&str]) -> String {
        hash([&*self.salt].iter().chain(parts))
    }
}

/// Keeps a field out of the state file while it has its default value.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
