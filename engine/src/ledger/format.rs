//! What the state file, the archive and the inbox hold: format 3, which is the ledger's own types
//! as JSON.
//!
//! A change to those types is a change of format, unless it only adds a field with a default or a
//! kind of hold. The files in `tests/upgrade/` pin each released format, and `format/tests.rs` says
//! how to renew them.

mod format_1;
mod format_2;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Ledger, Plan, Publication, SessionSteps};
use crate::Trunks;
use crate::reading::Choice;

pub const VERSION: u64 = 3;

/// What the bytes of a state file turn out to be.
pub enum Parsed {
    Current(Ledger),
    Format1(Ledger),
    Format2(Ledger),
    Newer(u64),
    Damaged,
}

#[derive(Serialize, Deserialize)]
struct StateFile<L> {
    version: u64,
    ledger: L,
}

/// One line of the archive, or one file of the inbox. Format 2 wrote these without a version.
#[derive(Serialize, Deserialize)]
struct Entry<T> {
    version: u64,
    entry: T,
}

/// `now` is when an earlier format is upgraded.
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
            format_1::read(json, now).map_or(Parsed::Damaged, Parsed::Format1)
        }
        Ok(Versioned { version: 2 }) => {
            format_2::read(json, now).map_or(Parsed::Damaged, Parsed::Format2)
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

pub fn encode_entry(entry: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Entry { version: VERSION, entry })
}

/// `None` if the line is damaged.
pub fn parse_archived(line: &str) -> Option<Plan> {
    let current = serde_json::from_str::<Entry<Plan>>(line);
    current.map(|it| it.entry).ok().or_else(|| format_2::read_archived(line))
}

/// `None` if the file is damaged.
pub fn parse_inbox(bytes: &[u8]) -> Option<SessionSteps> {
    let current = serde_json::from_slice::<Entry<SessionSteps>>(bytes);
    current.map(|it| it.entry).ok().or_else(|| format_2::read_inbox(bytes))
}

/// Adds what formats 1 and 2 did not record, as far as it follows from what they did.
fn complete(mut ledger: Ledger) -> Ledger {
    ledger.plans.iter_mut().for_each(complete_plan);
    for (key, session) in &mut ledger.sessions {
        let Some(version) = &session.version else { continue };
        // Only the first turn after planning may accept a draft by changing a single file.
        session.has_gone_on = !session.is_planning;
        // A session that was given the plan can make it private, like the one that made it.
        if let Some(plan) = ledger.plans.iter_mut().find(|plan| plan.contains(version)) {
            plan.sessions.entry(key.clone()).or_default();
        }
    }
    ledger
}

fn complete_plan(plan: &mut Plan) {
    // Routing corrects this for a default branch with a name of its own.
    plan.origin.is_trunk =
        plan.origin.branch.as_ref().is_some_and(|branch| Trunks::default().contains(branch));
    for item in &plan.items {
        plan.sessions.entry(item.session.clone()).or_default();
    }
    let version = plan.latest().cloned();
    for decision in plan.items.iter_mut().filter(|item| !item.is_version()) {
        let has_comment = |it: &Publication| !it.target.is_empty() && !it.messages.is_empty();
        if decision.is_pinned() && decision.publications.iter().any(has_comment) {
            // It stands whole on a pull request, and stays so if its comment is posted anew.
            decision.publish_whole_answer();
        } else if decision.choice(version.as_ref()) == Choice::Nothing {
            // The answer stays local now. While it was owed, its plan could not be archived.
            decision.cancel_owed();
        }
    }
}
