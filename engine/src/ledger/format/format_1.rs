//! Reads format 1, which release 0.1 wrote: a flat list of items that point to their plan.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::Deserialize;

use crate::ledger::archive::LONGEST_WAIT;
use crate::ledger::hold::Hold;
use crate::ledger::item::{Body, Item, Occasion, Part, Timing};
use crate::ledger::outbox::{Message, Publication, PublicationState};
use crate::ledger::session::{OpenQuestion, SessionState};
use crate::ledger::text::Text;
use crate::ledger::verdict::Verdict;
use crate::ledger::{Binding, GitLocation, Ledger, Plan};

/// Format 1 let plans wait for ever. This many of the newest get 30 days from the upgrade on.
const MAX_RENEWED: usize = 100;

#[derive(Deserialize)]
struct OldState {
    salt: String,
    items: Vec<OldItem>,
    sessions: BTreeMap<String, OldSession>,
}

#[derive(Deserialize)]
struct OldItem {
    id: String,
    kind: OldKind,
    identity: String,
    text: Option<Text>,
    question: Option<Text>,
    status: OldStatus,
    /// For a version, the id of the first. For a decision, the id of the version that it led to,
    /// or its own if the user sent it alone.
    plan: Option<String>,
    agent: String,
    session: String,
    at: Timestamp,
    place: GitLocation,
    hold: Option<OldHold>,
    #[serde(default)]
    tentative: bool,
    #[serde(default)]
    unchecked: bool,
    #[serde(default)]
    dropped: bool,
    #[serde(default)]
    sent: BTreeMap<String, OldReceipt>,
    #[serde(default)]
    attempts: BTreeMap<String, OldAttempt>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldKind {
    Plan,
    Decision,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldStatus {
    Pending,
    Proposed,
    Accepted,
    Rejected,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldHold {
    Restored,
    BranchDeleted,
    Oversized,
}

#[derive(Deserialize)]
struct OldReceipt {
    key: String,
    revision: usize,
    id: Option<String>,
    url: Option<String>,
}

#[derive(Deserialize)]
struct OldAttempt {
    target: String,
    keys: Vec<String>,
    revision: usize,
    unsure_since: Option<Timestamp>,
}

#[derive(Deserialize)]
struct OldSession {
    question: Option<OpenQuestion>,
    planning: bool,
    #[serde(default)]
    in_turn: bool,
    at: Timestamp,
}

pub fn read(json: &str, now: Timestamp) -> Option<Ledger> {
    let old: OldState = serde_json::from_str(json).ok()?;
    let mut ledger = Ledger::new(old.salt);
    for (key, old) in old.sessions {
        let session = SessionState {
            question: old.question,
            is_planning: old.planning,
            is_in_turn: old.in_turn,
            at: old.at,
            ..SessionState::default()
        };
        ledger.sessions.insert(key, session);
    }
    ledger.plans = plans(old.items);
    let mut waiting: Vec<_> =
        ledger.plans.iter_mut().filter(|it| it.has_anything_unsent()).collect();
    waiting.sort_by_key(|plan| plan.active_at);
    waiting.into_iter().rev().take(MAX_RENEWED).for_each(|plan| plan.active_at = now);

    let mut versions: Vec<_> = ledger.plans.iter().flat_map(Plan::versions).collect();
    versions.sort_by_key(|version| version.at);
    for version in versions.into_iter().filter(|it| now.duration_since(it.at) <= LONGEST_WAIT) {
        let session = ledger.sessions.entry(version.session.clone()).or_default();
        session.version = Some(version.id.clone());
        session.at = session.at.max(version.at);
    }
    Some(super::complete(ledger))
}

fn plans(items: Vec<OldItem>) -> Vec<Plan> {
    let (versions, decisions): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.kind == OldKind::Plan);
    let mut plans: Vec<Plan> = Vec::new();
    let mut plan_of: HashMap<String, usize> = HashMap::new();
    for old in versions.into_iter().chain(decisions) {
        let known = old.plan.as_ref().and_then(|id| plan_of.get(id)).copied();
        let index = known.unwrap_or_else(|| {
            plans.push(Plan::new(Vec::new(), old.place.clone(), old.at));
            plans.len() - 1
        });
        let plan = &mut plans[index];
        plan.active_at = plan.active_at.max(old.at);
        let mut position = plan.items.len();
        if old.kind == OldKind::Plan {
            plan_of.insert(old.id.clone(), index);
            plan_of.extend(old.plan.clone().map(|first| (first, index)));
        } else if let Some(version) = old.plan.as_ref().and_then(|id| plan.position(id)) {
            position = version;
        }
        // A plan was where its last approved version was.
        let is_approved = matches!(old.status, OldStatus::Proposed | OldStatus::Accepted);
        let has_approved = plan.versions().any(Item::is_approved);
        if known.is_none() || (old.kind == OldKind::Plan && (is_approved || !has_approved)) {
            plan.origin = old.place.clone();
            plan.work.is_origin_deleted = old.hold == Some(OldHold::BranchDeleted);
            plan.binding = if plan.work.is_origin_deleted {
                Binding::BranchDeleted
            } else {
                Binding::default()
            };
        }
        plan.items.insert(position, item(old));
    }
    plans
}

fn item(old: OldItem) -> Item {
    let part = match old.kind {
        OldKind::Plan => version(old.status),
        OldKind::Decision if old.tentative => Part::decision(Occasion::Aside),
        OldKind::Decision if old.plan.as_ref() == Some(&old.id) => Part::decision(Occasion::Alone),
        OldKind::Decision => Part::decision(Occasion::Planning),
    };
    let body = match old.text {
        _ if old.dropped => Body::Dropped,
        Some(text) => Body::Text {
            text,
            question: old.question,
            options: Vec::new(),
            is_unchecked: old.unchecked,
            linked_text: None,
        },
        None => Body::Cleared,
    };
    let hold = match old.hold {
        Some(OldHold::Restored) => Some(Hold::Restored),
        Some(OldHold::Oversized) => Some(Hold::Oversized),
        Some(OldHold::BranchDeleted) | None => None,
    };
    let posted = old.sent.into_iter().map(posted);
    Item {
        id: old.id,
        identity: old.identity,
        part,
        body,
        agent: old.agent,
        session: old.session,
        at: old.at,
        holds: hold.into_iter().collect(),
        edit: None,
        later_edits: Default::default(),
        publications: posted.chain(old.attempts.into_iter().map(begun)).collect(),
    }
}

/// What 0.1 had queued keeps the timing under which it was made.
fn version(status: OldStatus) -> Part {
    let (verdict, timing) = match status {
        OldStatus::Pending => (Verdict::Awaited, Timing::WithWork),
        OldStatus::Proposed => (Verdict::Marked, Timing::AtOnce),
        OldStatus::Accepted => (Verdict::Accepted, Timing::AtOnce),
        OldStatus::Rejected => (Verdict::Rejected, Timing::WithWork),
    };
    Part::Version { verdict, timing }
}

fn posted((sink, receipt): (String, OldReceipt)) -> Publication {
    // The target was not stored, but a comment's address starts with it.
    let address = receipt.url.as_deref().and_then(|url| url.split_once("#issuecomment-"));
    let target = address.map_or("", |(target, _)| target).to_owned();
    let has_message = receipt.id.is_some() || receipt.url.is_some();
    Publication {
        sink,
        target,
        keys: vec![receipt.key],
        revision: receipt.revision,
        messages: has_message
            .then_some(Message { id: receipt.id, url: receipt.url })
            .into_iter()
            .collect(),
        state: PublicationState::Posted,
        in_doubt_since: None,
        is_link: false,
    }
}

fn begun((sink, attempt): (String, OldAttempt)) -> Publication {
    Publication {
        sink,
        target: attempt.target,
        keys: attempt.keys,
        revision: attempt.revision,
        messages: Vec::new(),
        state: PublicationState::Begun,
        in_doubt_since: attempt.unsure_since,
        is_link: false,
    }
}
