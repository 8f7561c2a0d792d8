//! What a session carries from one hook call to the next.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};

use super::Ledger;
use super::item::{Item, Occasion};
use super::plan::Plan;
use super::text::Text;
use super::work::TurnEnd;

const LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Debug, Default)]
pub struct SessionState {
    /// The id of the version that it last proposed, accepted or was given.
    pub(super) version: Option<String>,
    pub(super) question: Option<OpenQuestion>,
    /// It has been in plan mode ever since its last plan.
    pub(super) is_planning: bool,
    /// A turn has begun and not ended. If another begins, this one was interrupted.
    pub(super) is_in_turn: bool,
    /// Its last prompt asked for something other than its plan.
    pub(super) is_on_other_work: bool,
    /// All that it brings is held.
    pub(super) is_private: bool,
    /// When it last brought text.
    pub(super) at: Timestamp,
}

/// A question in prose, which the session's next prompt may answer.
#[derive(Clone, Debug)]
pub struct OpenQuestion {
    pub(super) text: Text,
    pub(super) plan_mode: bool,
    pub(super) branch: Option<String>,
}

/// Which of a session's hook calls can change the ledger, though they bring no text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attention {
    /// Its plan is out. A prompt can only tell that the session has turned to other work.
    Prompts { is_on_other_work: bool },
    /// Its plan waits, so each turn is noted. A turn's end is no news on these branches, unless
    /// the turn is open.
    Turns { is_turn_open: bool, known_branches: Vec<String> },
    /// It is in the middle of planning or of a question.
    Everything,
}

impl Ledger {
    /// The sessions that need any attention, newest first.
    pub fn open_sessions(&self) -> Vec<(String, Attention)> {
        let plans: HashMap<&str, &Plan> = self.items().map(|(plan, it)| (it.id(), plan)).collect();
        let mut open = BTreeMap::new();
        for (key, session) in &self.sessions {
            let plan = session.version.as_deref().and_then(|id| plans.get(id).copied());
            open.extend(session.attention(key, plan).map(|attention| (key.clone(), attention)));
        }
        let asides = self.items().filter(|(_, item)| item.occasion() == Some(Occasion::Aside));
        open.extend(asides.map(|(_, item)| (item.session.clone(), Attention::Everything)));
        let mut open = Vec::from_iter(open);
        open.sort_by_key(|(key, _)| Reverse(self.sessions.get(key).map(|session| session.at)));
        open
    }

    /// The version that a session last proposed, accepted or was given.
    pub fn proposed_by(&self, session: &str) -> Option<&Item> {
        Some(self.item(self.sessions.get(session)?.version.as_deref()?)?.1)
    }

    /// Whether a session's next prompt may be an answer, or the second report of one.
    pub fn expects_answer(&self, key: &str) -> bool {
        let is_aside =
            |item: &Item| item.session == key && item.occasion() == Some(Occasion::Aside);
        self.sessions.get(key).is_some_and(|session| session.question.is_some())
            || self.items().any(|(_, item)| is_aside(item))
    }

    /// The open questions that were asked on a branch.
    pub fn open_questions(&self, branch: Option<&str>) -> impl Iterator<Item = &Text> {
        let questions = self.sessions.values().filter_map(|session| session.question.as_ref());
        questions.filter(move |it| it.branch.as_deref() == branch).map(|it| &it.text)
    }

    /// A private session is never forgotten, since it can be resumed or imported at any time.
    pub(super) fn forget_idle_sessions(&mut self, now: Timestamp) {
        for session in self.sessions.values_mut() {
            if now.duration_since(session.at) > LIFETIME {
                session.forget();
            }
        }
        self.sessions.retain(|_, session| {
            session.is_private || session.version.is_some() || session.question.is_some()
        });
    }
}

impl SessionState {
    /// Forgets all but its privacy.
    pub(super) fn forget(&mut self) {
        *self = Self { is_private: self.is_private, ..Self::default() };
    }

    fn attention(&self, key: &str, plan: Option<&Plan>) -> Option<Attention> {
        if self.question.is_some() || self.is_planning {
            return Some(Attention::Everything);
        }
        let plan = plan?;
        if plan.has_open_work_decision() {
            return Some(Attention::Everything);
        }
        if !plan.follows_turns() {
            return plan
                .latest()
                .map(|_| Attention::Prompts { is_on_other_work: self.is_on_other_work });
        }
        let locations = [&plan.origin].into_iter().chain(plan.visits());
        let mut turns = plan.turns().iter();
        Some(Attention::Turns {
            is_turn_open: turns.any(|turn| turn.session == key && turn.end == TurnEnd::Open),
            known_branches: locations.filter_map(|location| location.branch.clone()).collect(),
        })
    }
}
