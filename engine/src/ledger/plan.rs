//! One plan through its versions, with its decisions.

use jiff::Timestamp;

use super::item::{Item, Occasion};
use super::placement::{Binding, GitLocation};
use super::work::WorkLog;

/// A decision that has led to no version yet is a plan of its own.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Never empty. Versions are in order, each after the decisions that led to it and before
    /// those that were made while it was carried out.
    pub(super) items: Vec<Item>,
    /// Where it was made, or where it was last put or posted.
    pub(super) origin: GitLocation,
    pub(super) binding: Binding,
    /// The sinks that have no place for it on its branch, and are not asked again.
    pub(super) declined_by: Vec<String>,
    pub(super) work: WorkLog,
    /// The last sign of life.
    pub(super) active_at: Timestamp,
}

impl Plan {
    pub(super) fn new(items: Vec<Item>, origin: GitLocation, now: Timestamp) -> Self {
        Self {
            items,
            origin,
            binding: Binding::default(),
            declined_by: Vec::new(),
            work: WorkLog::default(),
            active_at: now,
        }
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Oldest first.
    pub fn versions(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_version())
    }

    /// The last version that the user has not turned down, be it only a draft.
    pub fn latest(&self) -> Option<&Item> {
        self.items.iter().rfind(|item| item.stands())
    }

    /// The item by which the plan is known.
    pub fn lead(&self) -> Option<&Item> {
        self.latest().or_else(|| self.versions().next_back()).or(self.items.last())
    }

    pub fn contains(&self, id: &str) -> bool {
        self.position(id).is_some()
    }

    pub(super) fn position(&self, id: &str) -> Option<usize> {
        self.items.iter().position(|item| item.id == id)
    }

    /// The end of the version at `position` and of the decisions from its work.
    pub(super) fn end_of_work(&self, position: usize) -> usize {
        let after = &self.items[position + 1..];
        position + 1 + after.iter().take_while(|item| item.is_from_work()).count()
    }

    /// A push or the end of a turn sets free the decisions that were made before it.
    pub(super) fn finish_work_decisions(&mut self, until: Timestamp) {
        for item in &mut self.items {
            if item.occasion() == Some(Occasion::WorkGoingOn) && item.at <= until {
                item.set_occasion(Occasion::WorkDone);
            }
        }
    }

    /// Whether a decision waits for a push or the end of its turn.
    pub fn has_open_work_decision(&self) -> bool {
        self.items.iter().any(|item| item.occasion() == Some(Occasion::WorkGoingOn))
    }

    /// Takes out what follows the last version that was sent, as a plan of its own. The
    /// versions that are on a pull request stay with it.
    pub(super) fn split_off_unsent(&mut self) -> Option<Self> {
        let last_sent =
            self.items.iter().rposition(|item| item.is_version() && item.is_pinned())?;
        let rest = self.items.split_off(self.end_of_work(last_sent));
        if rest.is_empty() {
            return None;
        }
        let work = std::mem::take(&mut self.work);
        Some(Self { work, ..Self::new(rest, self.origin.clone(), self.active_at) })
    }
}
