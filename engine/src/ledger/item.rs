//! One version of a plan, or one decision.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::hold::Hold;
use super::outbox::Publication;
use super::text::Text;
use super::verdict::{Sign, Verdict};
use crate::{Redacted, Status};

/// Some thirty comments' worth. A longer plan is more likely an accident than a plan.
pub const MAX_PLAN_MIB: usize = 2;

#[derive(Clone, Debug)]
pub struct Item {
    pub(super) id: String,
    /// A salted hash of the text before redaction, so it survives a change of rules or an edit.
    /// Like the id, it never reaches a sink.
    pub(super) identity: String,
    pub(super) part: Part,
    pub(super) body: Body,
    pub(super) agent: String,
    /// `agent/id`.
    pub(super) session: String,
    /// When it was last proposed or answered.
    pub(super) at: Timestamp,
    pub(super) holds: BTreeSet<Hold>,
    /// If the user has edited it: salted hashes of the lines that were taken out.
    pub(super) removed_lines: Option<Vec<String>>,
    pub(super) publications: Vec<Publication>,
}

/// What an item is to its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Version { verdict: Verdict, timing: Timing },
    Decision { occasion: Occasion },
}

/// When an approved version goes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// As soon as its branch has a pull request.
    AtOnce,
    /// Once its work is on a pull request.
    WithWork,
}

/// When a decision was made, which says when it goes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// In prose outside plan mode. It is discarded unless a plan comes of it soon.
    Aside,
    /// It goes with the version that follows it.
    Planning,
    /// While the version before it is carried out. It waits for a push or the turn's end.
    WorkGoingOn,
    /// The same, once that has come.
    WorkDone,
    /// The user has it posted without a plan.
    Alone,
}

#[derive(Clone, Debug)]
pub enum Body {
    Text {
        /// The plan, or the answer.
        text: Text,
        question: Option<Text>,
        /// It was stored while redaction was impaired, so its branch's rules have yet to see it.
        is_unchecked: bool,
    },
    /// Removed by `clear`. The text is stored again if the agent repeats it.
    Cleared,
    /// Removed by `drop`, for good.
    Dropped,
}

/// Whether an item is a version of a plan or a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A version of a plan.
    Plan,
    /// A question with its answer.
    Decision,
}

/// An id as people see and type it.
pub fn short_id(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

impl Item {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn kind(&self) -> Kind {
        match self.part {
            Part::Version { .. } => Kind::Plan,
            Part::Decision { .. } => Kind::Decision,
        }
    }

    pub fn agent(&self) -> &str {
        &self.agent
    }

    pub fn at(&self) -> Timestamp {
        self.at
    }

    /// The plan or the answer, unless it was cleared or dropped.
    pub fn text(&self) -> Option<&Redacted> {
        match &self.body {
            Body::Text { text, .. } => Some(text),
            Body::Cleared | Body::Dropped => None,
        }
    }

    pub fn question(&self) -> Option<&Redacted> {
        match &self.body {
            Body::Text { question, .. } => question.as_deref(),
            Body::Cleared | Body::Dropped => None,
        }
    }

    /// The question, if any, and the text.
    pub fn texts(&self) -> impl Iterator<Item = &Redacted> {
        self.question().into_iter().chain(self.text())
    }

    pub fn title(&self) -> Option<Redacted> {
        self.texts().next().map(Redacted::title)
    }

    /// `None` for a decision.
    pub fn status(&self) -> Option<Status> {
        self.verdict().map(Verdict::status)
    }

    pub fn is_dropped(&self) -> bool {
        matches!(self.body, Body::Dropped)
    }

    pub fn is_unchecked(&self) -> bool {
        matches!(self.body, Body::Text { is_unchecked: true, .. })
    }

    /// Whether it is a decision that was made while its plan was being carried out.
    pub fn is_from_work(&self) -> bool {
        matches!(self.occasion(), Some(Occasion::WorkGoingOn | Occasion::WorkDone))
    }

    /// Whether it is a version that may go out by itself.
    pub fn is_approved(&self) -> bool {
        self.verdict().is_some_and(Verdict::is_approved)
    }

    /// Whether it is a version that goes out only with its work.
    pub fn goes_with_work(&self) -> bool {
        self.timing() == Some(Timing::WithWork)
    }

    /// Whether both hold the same text, or did before redaction and editing.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.identity == other.identity
    }

    pub(super) fn is_version(&self) -> bool {
        self.kind() == Kind::Plan
    }

    /// Whether it is a version that the user has not turned down.
    pub(super) fn stands(&self) -> bool {
        self.verdict().is_some_and(|verdict| !verdict.has_fallen())
    }

    pub(super) fn verdict(&self) -> Option<Verdict> {
        match self.part {
            Part::Version { verdict, .. } => Some(verdict),
            Part::Decision { .. } => None,
        }
    }

    fn timing(&self) -> Option<Timing> {
        match self.part {
            Part::Version { timing, .. } => Some(timing),
            Part::Decision { .. } => None,
        }
    }

    pub(super) fn occasion(&self) -> Option<Occasion> {
        match self.part {
            Part::Version { .. } => None,
            Part::Decision { occasion } => Some(occasion),
        }
    }

    /// The only way in which a verdict changes.
    pub(super) fn take_sign(&mut self, sign: Sign) {
        if let Part::Version { verdict, timing } = &mut self.part {
            *verdict = verdict.after(sign);
            if matches!(sign, Sign::Marked | Sign::Released) {
                *timing = Timing::AtOnce;
            }
        }
    }

    pub(super) fn set_occasion(&mut self, new: Occasion) {
        if let Part::Decision { occasion } = &mut self.part {
            *occasion = new;
        }
    }
}
