//! What `.agent-plan.json` holds. A change to these types is a change of the stored format.

mod text;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Error, Redacted, Result, Status};
pub use text::Text;

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub version: u32,
    /// Mixed into identities, so that an id pasted into a bug report confirms no guess.
    pub salt: String,
    /// Oldest first.
    pub items: Vec<Item>,
    /// The sessions that are in the middle of something, by `agent/id`.
    pub sessions: BTreeMap<String, Talk>,
}

impl State {
    pub fn new() -> Self {
        let salt = format!("{:016x}", RandomState::new().hash_one(Timestamp::now()));
        Self { version: VERSION, salt, items: Vec::new(), sessions: BTreeMap::new() }
    }

    /// The index of the one item whose id starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<usize> {
        let prefix = prefix.to_lowercase();
        let fits = |item: &Item| !item.dropped && item.id.starts_with(&prefix);
        let mut found = self.items.iter().enumerate().filter(|(_, item)| fits(item));
        let problem = match (found.next(), found.next()) {
            (Some((index, _)), None) if !prefix.is_empty() => return Ok(index),
            (None, _) => "no item has",
            _ => "several items could have",
        };
        Err(Error::new(format!("{problem} the id `{prefix}`"))
            .hint("`plan-to-git show --all` lists the ids"))
    }
}

/// One version of a plan, or one decision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub kind: Kind,
    /// A salted hash of the text before redaction, so it survives a change of rules.
    /// Like the id, it never reaches a sink.
    pub identity: String,
    /// The plan, or the answer. Absent after `clear` or `drop`.
    pub text: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Text>,
    pub status: Status,
    /// For a plan, the id of its first version. For a decision, the id of the version that it
    /// led to, once there is one; or its own id, if the user sent it without.
    pub plan: Option<String>,
    pub agent: String,
    pub session: String,
    /// When it was last proposed or answered.
    pub at: Timestamp,
    pub place: Place,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// An answer in prose outside plan mode: it goes unless a plan comes of it soon.
    #[serde(default, skip_serializing_if = "is_false")]
    pub tentative: bool,
    /// Stored while redaction was impaired, so its own branch's rules have yet to see it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unchecked: bool,
    /// Only the identity is left, to keep it from coming back.
    #[serde(default, skip_serializing_if = "is_false")]
    pub dropped: bool,
    /// By sink.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sent: BTreeMap<String, Sent>,
    /// By sink.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attempts: BTreeMap<String, Attempt>,
}

impl Item {
    /// As people see and type it.
    pub fn short_id(&self) -> &str {
        self.id.get(..8).unwrap_or(&self.id)
    }

    pub fn title(&self) -> Option<Redacted> {
        self.question.as_ref().or(self.text.as_ref()).map(|text| text.title())
    }

    /// Whether it has been sent, and none of these sinks still lacks it.
    pub fn is_posted(&self, sinks: &[String]) -> bool {
        !self.sent.is_empty() && sinks.iter().all(|sink| self.sent.contains_key(sink))
    }

    /// Whether it is this place's, and not that of a deleted branch of the same name.
    pub fn belongs_at(&self, place: &Place) -> bool {
        self.place.is_at(place) && self.hold != Some(Hold::BranchDeleted)
    }

    pub fn erase_text(&mut self) {
        (self.text, self.question) = (None, None);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Plan,
    Decision,
}

/// Where in git an item belongs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// `None` on a detached HEAD.
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// The linked work tree's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work_tree: Option<String>,
    /// When the branch had this name. A branch made later is another one.
    pub since: Timestamp,
    /// It will not follow the work to a new branch.
    #[serde(default, skip_serializing_if = "is_false")]
    pub fixed: bool,
    /// Another session has been seen in another work tree, so a new tree's branch may be theirs.
    #[serde(default, skip_serializing_if = "is_false")]
    pub contested: bool,
}

impl Place {
    /// Whether both are on one branch, or on one work tree's detached HEAD.
    pub fn is_at(&self, other: &Self) -> bool {
        self.branch == other.branch && (self.branch.is_some() || self.work_tree == other.work_tree)
    }
}

/// Why an item goes out only on the user's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Restored,
    BranchDeleted,
    Oversized,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sent {
    /// The published hash.
    pub key: String,
    pub revision: usize,
    pub id: Option<String>,
    pub url: Option<String>,
}

/// The intent to send, recorded before each try.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Attempt {
    pub target: String,
    /// Every key under which it has been tried, the latest last.
    pub keys: Vec<String>,
    pub revision: usize,
    /// Since when its outcome has been unknown.
    pub unsure_since: Option<Timestamp>,
}

/// What a session carries from one hook call to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Talk {
    pub question: Option<OpenQuestion>,
    /// The session has been in plan mode ever since its last plan.
    pub planning: bool,
    /// A turn has begun and not ended. If another begins, this one was interrupted.
    #[serde(default, skip_serializing_if = "is_false")]
    pub in_turn: bool,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenQuestion {
    pub text: Text,
    pub plan_mode: bool,
    pub branch: Option<String>,
}

fn is_false(flag: &bool) -> bool {
    !flag
}
