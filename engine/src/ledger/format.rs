//! What the state file, the archive and the inbox hold: format 2.
//!
//! Each definition here mirrors an inner type, and the compiler checks that it does. So no inner
//! type can change the stored format unnoticed. A change here is a change of format.

mod format_1;
mod inbox;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Ledger;
use super::archive::Index;
use super::hold::Hold;
use super::item::{Body, Item, Occasion, Part, Timing};
use super::outbox::{Message, Publication, PublicationState};
use super::placement::{Binding, Clue, GitLocation, Progress, Route};
use super::plan::Plan;
use super::session::{Attention, OpenQuestion, SessionState};
use super::text::Text;
use super::verdict::Verdict;
use super::work::{Changes, Purpose, Turn, TurnEnd, WorkLog};

pub const VERSION: u64 = 2;

/// What the bytes of a state file turn out to be.
pub enum Parsed {
    Current(Ledger),
    /// Format 1, read into today's ledger.
    Migrated(Ledger),
    Newer(u64),
    Damaged,
}

#[derive(Serialize, Deserialize)]
struct StateFile<L> {
    version: u64,
    ledger: L,
}

/// `now` starts the wait of the plans that format 1 had queued.
pub fn parse(bytes: &[u8], now: Timestamp) -> Parsed {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let Ok(json) = str::from_utf8(bytes).map(|it| it.trim_start_matches('\u{feff}')) else {
        return Parsed::Damaged;
    };
    if let Ok(StateFile { version: VERSION, ledger }) = serde_json::from_str(json) {
        return Parsed::Current(ledger);
    }
    match serde_json::from_str(json) {
        Ok(Versioned { version: 1 }) => {
            format_1::read(json, now).map_or(Parsed::Damaged, Parsed::Migrated)
        }
        Ok(Versioned { version }) if version > VERSION => Parsed::Newer(version),
        _ => Parsed::Damaged,
    }
}

pub fn encode(ledger: &Ledger) -> serde_json::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(&StateFile { version: VERSION, ledger })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Whether two ledgers were written by one clone.
pub fn have_same_origin(a: &Ledger, b: &Ledger) -> bool {
    a.salt == b.salt
}

/// Stores each inner type as its mirror says.
macro_rules! stored_as {
    ($($inner:ty => $mirror:ident),* $(,)?) => {$(
        impl serde::Serialize for $inner {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $mirror::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $inner {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $mirror::deserialize(deserializer)
            }
        }
    )*};
}
use stored_as;

stored_as! {
    Ledger => StoredLedger, Index => StoredIndex, Plan => StoredPlan, Item => StoredItem,
    Part => StoredPart, Verdict => StoredVerdict, Timing => StoredTiming, Hold => StoredHold,
    Occasion => StoredOccasion, Body => StoredBody, Publication => StoredPublication,
    PublicationState => StoredPublicationState, Message => StoredMessage,
    GitLocation => StoredLocation, Binding => StoredBinding, Route => StoredRoute,
    Clue => StoredClue, Progress => StoredProgress, WorkLog => StoredWorkLog, Turn => StoredTurn,
    Purpose => StoredPurpose, TurnEnd => StoredTurnEnd, Changes => StoredChanges,
    SessionState => StoredSession, OpenQuestion => StoredQuestion, Attention => StoredAttention,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Ledger")]
struct StoredLedger {
    salt: String,
    plans: Vec<Plan>,
    sessions: BTreeMap<String, SessionState>,
    held_branches: Vec<GitLocation>,
    welcome_projects: BTreeSet<String>,
    archived: Index,
    applied: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Index")]
struct StoredIndex(Arc<Vec<String>>);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Plan")]
struct StoredPlan {
    items: Vec<Item>,
    origin: GitLocation,
    #[serde(default, skip_serializing_if = "is_default")]
    binding: Binding,
    #[serde(default, skip_serializing_if = "is_default")]
    declined_by: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    work: WorkLog,
    active_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Item")]
struct StoredItem {
    id: String,
    identity: String,
    part: Part,
    body: Body,
    agent: String,
    session: String,
    at: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    holds: BTreeSet<Hold>,
    #[serde(default, skip_serializing_if = "is_default")]
    removed_lines: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    publications: Vec<Publication>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Part", rename_all = "snake_case")]
enum StoredPart {
    Version { verdict: Verdict, timing: Timing },
    Decision { occasion: Occasion },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Verdict", rename_all = "snake_case")]
enum StoredVerdict {
    Awaited,
    Dismissed,
    Unreported,
    Marked,
    Accepted,
    CarriedOut,
    Rejected,
    Withdrawn,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Timing", rename_all = "snake_case")]
enum StoredTiming {
    AtOnce,
    WithWork,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Occasion", rename_all = "snake_case")]
enum StoredOccasion {
    Aside,
    Planning,
    WorkGoingOn,
    WorkDone,
    Alone,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Body", rename_all = "snake_case")]
enum StoredBody {
    Text {
        text: Text,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        question: Option<Text>,
        #[serde(default, skip_serializing_if = "is_default")]
        is_unchecked: bool,
    },
    Cleared,
    Dropped,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Hold", rename_all = "snake_case")]
enum StoredHold {
    Imported,
    User,
    Expired,
    OtherPullRequest,
    Restored,
    Oversized,
    UndoesEdit,
    Editing,
    FollowsRetracted,
    Private,
    Retracted,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Publication")]
struct StoredPublication {
    sink: String,
    target: String,
    keys: Vec<String>,
    revision: usize,
    messages: Vec<Message>,
    state: PublicationState,
    #[serde(default, skip_serializing_if = "is_default")]
    in_doubt_since: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PublicationState", rename_all = "snake_case")]
enum StoredPublicationState {
    Begun,
    Posted,
    Retracting,
    Displaced,
    Replacing,
    Owed,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Message")]
struct StoredMessage {
    id: Option<String>,
    url: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "GitLocation")]
struct StoredLocation {
    branch: Option<String>,
    commit: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    work_tree: Option<String>,
    since: Timestamp,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Binding", rename_all = "snake_case")]
enum StoredBinding {
    Bound(Route),
    Unclear(Vec<String>),
    Merged,
    BranchDeleted,
    BranchReset,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Route")]
struct StoredRoute {
    clue: Clue,
    branches: Vec<String>,
    progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Clue", rename_all = "snake_case")]
enum StoredClue {
    User,
    Files,
    Commits,
    Session,
    Origin,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Progress", rename_all = "snake_case")]
enum StoredProgress {
    NoCommit,
    Committed,
    MaybePushed(String),
    Pushed,
    Landed,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "WorkLog")]
struct StoredWorkLog {
    turns: Vec<Turn>,
    changes: Changes,
    visits: Vec<GitLocation>,
    avoided: Vec<String>,
    #[serde(default)]
    other_commits: Vec<String>,
    are_changes_missing: bool,
    last_commit: Option<Timestamp>,
    is_origin_deleted: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Turn")]
struct StoredTurn {
    session: String,
    version: String,
    purpose: Purpose,
    start: GitLocation,
    end: TurnEnd,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Purpose", rename_all = "snake_case")]
enum StoredPurpose {
    Accepting,
    Resuming,
    GoingOn,
    Unrelated,
    OtherWork,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TurnEnd", rename_all = "snake_case")]
enum StoredTurnEnd {
    Open,
    Interrupted(GitLocation),
    Ended(GitLocation),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Changes", rename_all = "snake_case")]
enum StoredChanges {
    Unseen,
    Nothing,
    Files { paths: Vec<String>, began: GitLocation, are_unexpected: bool },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SessionState")]
struct StoredSession {
    version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    question: Option<OpenQuestion>,
    #[serde(default, skip_serializing_if = "is_default")]
    is_planning: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_in_turn: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_on_other_work: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    is_private: bool,
    at: Timestamp,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "OpenQuestion")]
struct StoredQuestion {
    text: Text,
    plan_mode: bool,
    branch: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Attention", rename_all = "snake_case")]
enum StoredAttention {
    Prompts { is_on_other_work: bool },
    Turns { is_turn_open: bool, known_branches: Vec<String> },
    Everything,
}
