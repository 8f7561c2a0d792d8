//! What a session carries from one hook call to the next.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::hold::Hold;
use super::item::{Item, MAX_LATER_EDITS, Occasion};
use super::placement::GitLocation;
use super::plan::Plan;
use super::text::Text;
use super::work::TurnEnd;
use super::{Ledger, is_default};

const LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// The id of the version that it last proposed, accepted or was given.
    pub(super) version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) question: Option<OpenQuestion>,
    /// It has been in plan mode ever since its last plan.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_planning: bool,
    /// A turn has begun and not ended. If another begins, this one was interrupted.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_in_turn: bool,
    /// It has had a turn outside plan mode since it got its version.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) has_gone_on: bool,
    /// Where its last turn with that version ended.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) last_turn_end: Option<GitLocation>,
    /// It has `#private`, so all that it brings is held.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_private: bool,
    /// Where the user asked in plain words that the session's plans not be posted.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) requested_hold: Option<GitLocation>,
    /// When it last brought text.
    pub(super) at: Timestamp,
}

/// A question in prose, which the session's next prompt may answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenQuestion {
    pub(super) text: Text,
    pub(super) plan_mode: bool,
    pub(super) branch: Option<String>,
}

/// Which of a session's hook calls can change the ledger, though they bring no text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    /// It has no plan, but its edits matter. They show that it has turned from its decisions to
    /// other work, or whose plan it carries out while it holds its own back.
    Edits,
    /// It has a plan, so each turn is noted.
    Turns {
        /// Routing has something to look at as soon as the next turn begins.
        needs_look_at_prompt: bool,
    },
    /// It is in the middle of planning or of a question.
    Everything,
}

impl Ledger {
    /// The sessions that need any attention, newest first.
    pub fn open_sessions(&self) -> Vec<(String, Attention)> {
        let plans: HashMap<&str, &Plan> = self.items().map(|(plan, it)| (it.id(), plan)).collect();
        let mut open = BTreeMap::new();
        for (plan, item) in
            self.items().filter(|(_, item)| item.later_edits.len() < MAX_LATER_EDITS)
        {
            if !plan.has_version() && item.occasion() == Some(Occasion::Planning) {
                open.insert(item.session.clone(), Attention::Edits);
            }
        }
        for (key, session) in &self.sessions {
            let plan = session.version.as_deref().and_then(|id| plans.get(id).copied());
            open.extend(session.attention(plan).map(|attention| (key.clone(), attention)));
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

    /// A session is kept while its plan waits. One that holds its plans back is never forgotten,
    /// since it can be resumed or imported at any time.
    pub(super) fn forget_idle_sessions(&mut self, now: Timestamp) {
        for session in self.sessions.values_mut() {
            let has_waiting_plan = |id: &str| {
                self.plans.iter().any(|plan| plan.contains(id) && plan.movable_version().is_some())
            };
            if now.duration_since(session.at) > LIFETIME
                && !session.version.as_deref().is_some_and(has_waiting_plan)
            {
                session.forget();
            }
        }
        self.sessions.retain(|_, session| {
            session.holds().next().is_some()
                || session.version.is_some()
                || session.question.is_some()
        });
    }
}

impl SessionState {
    /// The holds on all that it brings.
    pub(super) fn holds(&self) -> impl Iterator<Item = Hold> + use<> {
        let private = self.is_private.then_some(Hold::Private);
        private.into_iter().chain(self.requested_hold.is_some().then_some(Hold::Requested))
    }

    /// Forgets all but its holds.
    pub(super) fn forget(&mut self) {
        let requested_hold = self.requested_hold.take();
        *self = Self { is_private: self.is_private, requested_hold, ..Self::default() };
    }

    fn attention(&self, plan: Option<&Plan>) -> Option<Attention> {
        if self.question.is_some() || self.is_planning {
            return Some(Attention::Everything);
        }
        let Some(plan) = plan.filter(|plan| plan.follows_turns()) else {
            return self.holds().next().map(|_| Attention::Edits);
        };
        let has_open_turn = plan.turns().iter().any(|turn| turn.end == TurnEnd::Open);
        Some(Attention::Turns { needs_look_at_prompt: has_open_turn || plan.lines().has_live() })
    }
}
