//! One plan through its versions, with its decisions.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::is_default;
use super::item::Item;
use super::placement::{Binding, GitLocation};
use super::privacy::Participant;
use super::work::PlanWork;
use crate::reading::Fingerprint;

/// A decision that has led to no version yet is a plan of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// Never empty. Versions are in order, each after the decisions that led to it and before
    /// those that were made while it was carried out.
    pub(super) items: Vec<Item>,
    /// Where it was made, or where it was last put or posted.
    pub(super) origin: GitLocation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) binding: Binding,
    /// The sinks that have no place for it on its branch, and are not asked again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) declined_by: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) work: PlanWork,
    /// By `agent/id`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) sessions: BTreeMap<String, Participant>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) document: Option<Document>,
    /// Of the document as it was last stored. `edit`, `drop` and `clear` leave it, since they leave
    /// the files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) fingerprint: Fingerprint,
    /// When the plan was last proposed, worked on or posted.
    pub(super) active_at: Timestamp,
    /// Since when the plan has been held as expired.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) expired_at: Option<Timestamp>,
}

/// The files that a plan's text is from. Paths are from the repository's root.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Document {
    /// The user gave a file to `add`. It has no path here if it lies outside the repository.
    Added(Option<String>),
    /// The agent wrote these plan files.
    Written(Vec<String>),
}

impl Document {
    pub fn paths(&self) -> &[String] {
        match self {
            Self::Added(path) => path.as_slice(),
            Self::Written(paths) => paths,
        }
    }
}

impl Plan {
    pub(super) fn new(items: Vec<Item>, origin: GitLocation, now: Timestamp) -> Self {
        Self {
            items,
            origin,
            binding: Binding::default(),
            declined_by: Vec::new(),
            work: PlanWork::default(),
            sessions: BTreeMap::new(),
            document: None,
            fingerprint: Fingerprint::default(),
            active_at: now,
            expired_at: None,
        }
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The files that its text is from.
    pub fn files(&self) -> &[String] {
        self.document.as_ref().map_or(&[], Document::paths)
    }

    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    pub fn is_plan_file(&self) -> bool {
        matches!(self.document, Some(Document::Written(_)))
    }

    /// The text of its latest version, or nothing.
    pub fn text(&self) -> &str {
        self.latest().and_then(Item::text).map_or("", |text| text)
    }

    /// Oldest first.
    pub fn versions(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_version())
    }

    /// False while the plan is only decisions.
    pub(super) fn has_version(&self) -> bool {
        self.items.iter().any(Item::is_version)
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

    /// The position just past the version at `position` and the decisions from its work.
    pub(super) fn end_of_work(&self, position: usize) -> usize {
        let after = &self.items[position + 1..];
        position + 1 + after.iter().take_while(|item| item.is_from_work()).count()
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
        Some(Self {
            work: std::mem::take(&mut self.work),
            sessions: self.sessions.clone(),
            document: self.document.clone(),
            fingerprint: self.fingerprint.clone(),
            ..Self::new(rest, self.origin.clone(), self.active_at)
        })
    }
}
