//! Sessions whose plans are kept back: by `#private`, or by a request in plain words.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Ledger;
use super::hold::Hold;
use super::placement::GitLocation;
use super::plan::Plan;

/// Where an agent records a session. That record decides whether the session is private.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transcript {
    /// The name of the source that can read it.
    pub source: String,
    pub path: PathBuf,
}

/// A session that made a plan, was given it or carried it out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Participant {
    pub(super) transcript: Option<Transcript>,
    /// It was searched for `#private` after it last brought text.
    pub(super) is_searched: bool,
}

impl Plan {
    pub(super) fn has_session(&self, session: &str) -> bool {
        self.sessions.contains_key(session) || self.items.iter().any(|it| it.session == session)
    }

    /// Its sessions, each with its transcript if it has one.
    pub fn sessions(&self) -> impl Iterator<Item = (&str, Option<&Transcript>)> {
        self.sessions.iter().map(|(session, it)| (session.as_str(), it.transcript.as_ref()))
    }

    pub fn has_unsearched_session(&self) -> bool {
        self.sessions.values().any(|participant| !participant.is_searched)
    }
}

impl Ledger {
    pub fn is_private(&self, session: &str) -> bool {
        self.sessions.get(session).is_some_and(|session| session.is_private)
    }

    /// Takes the result of searching a session's record for `#private`.
    pub fn note_search(&mut self, session: &str, is_private: bool) {
        for participant in self.plans.iter_mut().filter_map(|plan| plan.sessions.get_mut(session)) {
            participant.is_searched = true;
        }
        // Hold only the first time, since the user may have released a plan with `sync ID` since.
        if is_private && !self.is_private(session) {
            self.sessions.entry(session.to_owned()).or_default().is_private = true;
            self.hold_plans_of(session, Hold::Private);
        }
    }

    /// A posted version is held too, which keeps its links and its revisions back.
    pub(super) fn hold_plans_of(&mut self, session: &str, hold: Hold) {
        for plan in self.plans.iter_mut().filter(|plan| plan.has_session(session)) {
            plan.items.iter_mut().for_each(|item| item.keep_back(hold));
        }
    }

    /// Ends the holds that were requested in plain words: by the chosen plans' sessions, and by any
    /// session that asked for one `here`.
    pub(super) fn end_requests(
        &mut self,
        is_chosen: impl Fn(&Plan) -> bool,
        here: Option<&GitLocation>,
    ) {
        let mut ended = Vec::new();
        for (key, session) in &mut self.sessions {
            let Some(place) = &session.requested_hold else { continue };
            let has_chosen_plan = self.plans.iter().any(|it| it.has_session(key) && is_chosen(it));
            if has_chosen_plan || here.is_some_and(|here| place.is_at(here)) {
                session.requested_hold = None;
                ended.push(key.clone());
            }
        }
        for plan in &mut self.plans {
            if is_chosen(plan) || ended.iter().any(|session| plan.has_session(session)) {
                plan.remove_hold(Hold::Requested);
            }
        }
    }
}
