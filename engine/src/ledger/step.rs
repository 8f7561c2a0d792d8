//! What a session did, redacted. Hooks and imports both come down to these steps, which are all
//! that the ledger ever learns of a conversation.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::placement::GitLocation;
use super::plan::Document;
use super::privacy::Transcript;
use super::verdict::Signal;
use crate::Redacted;
use crate::hash::hash;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionSteps {
    pub agent: String,
    /// `agent/id`.
    pub session: String,
    pub transcript: Option<Transcript>,
    /// The names that the current branch has had, which the ledger may not have heard of yet.
    pub former_branch_names: Vec<String>,
    /// Oldest first.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub kind: StepKind,
    pub plan_mode: bool,
    /// When the hook ran, or in an import when it happened.
    pub at: Timestamp,
    /// When it happened, if the agent reports it late.
    #[serde(default)]
    pub happened_at: Option<Timestamp>,
    pub location: GitLocation,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Plan(Proposal),
    /// An import passes over a plan that belongs to another branch.
    PlanElsewhere,
    /// The session works with the plan that has this version, as when it ticks a box in its file.
    TakeUp {
        version: String,
        turn_start: GitLocation,
    },
    /// The session is a fork of this one, given as `agent/id`, and has had no plan of its own.
    Fork {
        original: String,
        turn_start: GitLocation,
    },
    /// An answer through the agent's question tool.
    Decision {
        question: RedactedInput,
        answer: RedactedInput,
        #[serde(default)]
        options: Vec<Redacted>,
    },
    /// A question in prose.
    Question(RedactedInput),
    /// A prompt that is fit to answer one.
    Answer(RedactedInput),
    /// With the hash of the plan, if it is named.
    Accept(Option<String>),
    /// With the hash of a plan or decision from a turn that was taken back.
    Withdraw(String),
    /// The user typed `#private`.
    Private,
    /// The user asked in plain words that the plan not be published.
    HoldRequest,
    Prompt(Prompt),
    Edit(EditedFile),
    TurnEnd {
        used_tools: bool,
    },
}

impl StepKind {
    /// The hash by which a plan or a decision can be withdrawn.
    pub fn hash(&self) -> Option<String> {
        match self {
            Self::Plan(proposal) => Some(proposal.input.hash.clone()),
            Self::Decision { question, answer, .. } => Some(hash([&question.hash, &answer.hash])),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub input: RedactedInput,
    pub signal: Signal,
    /// It tells what became of a plan, rather than putting it forward. Agents repeat such reports.
    pub is_report: bool,
    /// The agent worked in a folder that git ignores.
    #[serde(default)]
    pub is_from_ignored_folder: bool,
    #[serde(default)]
    pub document: Option<Document>,
    /// The id of a version of the plan that its file holds.
    #[serde(default)]
    pub revises: Option<String>,
    /// Where the turn began in which a plan file was written.
    #[serde(default)]
    pub turn_start: Option<GitLocation>,
}

impl Proposal {
    pub fn new(input: RedactedInput, signal: Signal) -> Self {
        Self {
            input,
            signal,
            is_report: false,
            is_from_ignored_folder: false,
            document: None,
            revises: None,
            turn_start: None,
        }
    }

    pub(super) fn is_plan_file(&self) -> bool {
        matches!(self.document, Some(Document::Written(_)))
    }
}

/// All that is kept of a prompt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// It opens with a plain refusal.
    pub is_refusal: bool,
    /// The id of a stored version whose text it holds, or whose file it names.
    pub quoted: Option<String>,
}

/// A file in one of the repository's work trees.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EditedFile {
    /// The name of a linked work tree.
    pub work_tree: Option<String>,
    /// From that tree's root.
    pub path: String,
}

/// Text on its way to the ledger.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RedactedInput {
    /// Of the text before redaction.
    pub hash: String,
    pub text: Redacted,
    /// Redaction was impaired.
    pub is_unchecked: bool,
}
