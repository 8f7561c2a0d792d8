//! One version of a plan, or one decision.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hold::Hold;
use super::is_default;
use super::outbox::Publication;
use super::text::Text;
use super::verdict::{Signal, Verdict};
use crate::reading::{Asked, Choice};
use crate::{Redacted, Status};

/// Some thirty comments' worth. A longer plan is more likely an accident than a plan.
pub const MAX_PLAN_MIB: usize = 2;
/// One later edit may be the plan file itself, so two paths are enough to show other work.
pub(super) const MAX_LATER_EDITS: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) holds: BTreeSet<Hold>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) edit: Option<UserEdit>,
    /// For a decision that has led to no plan yet: some of the files that its session edited since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) later_edits: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) publications: Vec<Publication>,
}

/// What an item is to its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Version {
        verdict: Verdict,
        timing: Timing,
    },
    Decision {
        occasion: Occasion,
        /// The user has asked for the whole answer to be published.
        #[serde(default, skip_serializing_if = "is_default")]
        is_whole: bool,
    },
}

impl Part {
    pub fn decision(occasion: Occasion) -> Self {
        Self::Decision { occasion, is_whole: false }
    }
}

/// When an approved version goes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// As soon as its branch has a pull request.
    AtOnce,
    /// Once its work is on a pull request.
    WithWork,
}

/// When a decision was made, which says when it goes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    /// In prose outside plan mode. It is discarded unless a plan comes of it soon.
    Aside,
    /// It goes with the version that follows it.
    Planning,
    /// During the work on a version. It goes out only if more of that work follows.
    WorkGoingOn,
    /// During the work on a version, and more of that work has followed.
    WorkDone,
    /// The user has it posted without a plan.
    Alone,
}

/// What the user has done to an item's text. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UserEdit {
    /// `edit` has only added to it.
    Added,
    /// `edit` has taken something out.
    Removed,
    /// Something was taken out of its comment, and is still in the stored text.
    RemovedOnForge,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Text {
        /// The plan, or the answer.
        text: Text,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        question: Option<Text>,
        /// The labels that came with the question.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        options: Vec<Text>,
        /// It was stored while redaction was impaired, so its branch's rules have yet to see it.
        #[serde(default, skip_serializing_if = "is_default")]
        is_unchecked: bool,
        /// For a plan file: the text to which its comment links, if that is not the stored one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        linked_text: Option<Text>,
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

    /// The session that brought it, as `agent/id`.
    pub fn session(&self) -> &str {
        &self.session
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

    /// Its text, unless that has something which the user took out of its comment.
    pub fn quotable_text(&self) -> Option<&Redacted> {
        self.text().filter(|_| !self.was_cut_on_forge())
    }

    /// What a comment links to in place of this version's text, if the two differ.
    pub fn linked_text(&self) -> Option<&Redacted> {
        match &self.body {
            Body::Text { linked_text, .. } => linked_text.as_deref(),
            Body::Cleared | Body::Dropped => None,
        }
    }

    pub fn set_linked_text(&mut self, text: Option<Redacted>) {
        if let Body::Text { linked_text, .. } = &mut self.body {
            *linked_text = text.map(Text::from);
        }
    }

    pub fn question(&self) -> Option<&Redacted> {
        match &self.body {
            Body::Text { question, .. } => question.as_deref(),
            Body::Cleared | Body::Dropped => None,
        }
    }

    pub fn options(&self) -> impl Iterator<Item = &Redacted> {
        let options = match &self.body {
            Body::Text { options, .. } => &options[..],
            Body::Cleared | Body::Dropped => &[],
        };
        options.iter().map(|option| &**option)
    }

    /// How much of a decision's answer may be published with this version.
    pub(super) fn choice(&self, version: Option<&Item>) -> Choice {
        let (Some(question), Some(answer)) = (self.question(), self.text()) else {
            return Choice::Nothing;
        };
        if matches!(self.part, Part::Decision { is_whole: true, .. }) {
            return Choice::Whole;
        }
        let choice_with = |plan: &str| {
            let options = self.options().map(|option| &**option).collect();
            Asked { question, options, plan }.choice_in(answer)
        };
        let choice = choice_with(version.and_then(Item::quotable_text).map_or("", |text| text));
        // A word of the plan counts only if the agent wrote it and the pull request has it.
        match version.and_then(Item::linked_text) {
            Some(linked_text) => choice.min(choice_with(linked_text)),
            None => choice,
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

    /// Whether its stored text has something that the user took out of its comment.
    pub fn was_cut_on_forge(&self) -> bool {
        self.edit == Some(UserEdit::RemovedOnForge)
    }

    /// Whether the user has taken something out of it, here or on the forge.
    pub fn was_cut(&self) -> bool {
        self.edit >= Some(UserEdit::Removed)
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

    pub fn is_in_dialog(&self) -> bool {
        self.verdict() == Some(Verdict::Awaited)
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
        self.verdict().is_some_and(|verdict| !verdict.is_turned_down())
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
            Part::Decision { occasion, .. } => Some(occasion),
        }
    }

    /// The only way in which a verdict changes.
    pub(super) fn take_signal(&mut self, signal: Signal) {
        if let Part::Version { verdict, timing } = &mut self.part {
            *verdict = verdict.after(signal);
            if matches!(signal, Signal::Marked | Signal::Released) {
                *timing = Timing::AtOnce;
            }
        }
    }

    pub(super) fn publish_whole_answer(&mut self) {
        if let Part::Decision { is_whole, .. } = &mut self.part {
            *is_whole = true;
        }
    }

    pub(super) fn set_occasion(&mut self, new: Occasion) {
        if let Part::Decision { occasion, .. } = &mut self.part {
            *occasion = new;
        }
    }
}
