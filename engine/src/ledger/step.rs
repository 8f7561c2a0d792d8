//! What a session did, redacted. Hooks and imports both come down to these steps, which are all
//! that the ledger ever learns of a conversation.

use jiff::Timestamp;

use super::placement::GitLocation;
use super::verdict::Sign;
use crate::Redacted;
use crate::hash::hash;
use crate::reading::{Stance, Subject};

#[derive(Clone, Debug)]
pub struct SessionSteps {
    pub agent: String,
    /// `agent/id`.
    pub session: String,
    /// The names that the current branch has had, which the ledger may not have heard of yet.
    pub former_branch_names: Vec<String>,
    /// Oldest first.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    pub plan_mode: bool,
    pub at: Timestamp,
    pub location: GitLocation,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Plan(Proposal),
    /// An import passes over a plan that belongs to another branch.
    PlanElsewhere,
    /// An answer through the agent's question tool.
    Decision {
        question: RedactedInput,
        answer: RedactedInput,
    },
    /// A question in prose.
    Question(RedactedInput),
    /// A prompt that is fit to answer one.
    Answer(RedactedInput),
    /// With the hash of the plan, if it is named.
    Accept(Option<String>),
    /// With the hash of a plan or decision from a turn that was taken back.
    Withdraw(String),
    /// The user asked for confidence, or typed `#private`.
    Private,
    Prompt(Prompt),
    TurnEnd,
}

impl StepKind {
    /// The hash by which a plan or a decision can be withdrawn.
    pub fn hash(&self) -> Option<String> {
        match self {
            Self::Plan(proposal) => Some(proposal.input.hash.clone()),
            Self::Decision { question, answer } => Some(hash([&question.hash, &answer.hash])),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub input: RedactedInput,
    pub sign: Sign,
    /// It tells what became of a plan, rather than putting it forward. Agents repeat such reports.
    pub is_report: bool,
    /// When it happened, if that was before the hook call.
    pub happened_at: Option<Timestamp>,
}

/// All that is kept of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    /// What it says about the session's plan.
    pub stance: Stance,
    pub subject: Subject,
    /// The id of a stored version whose text it holds.
    pub quoted: Option<String>,
}

impl Default for Prompt {
    fn default() -> Self {
        Self { stance: Stance::Allows, subject: Subject::Unknown, quoted: None }
    }
}

/// Text on its way to the ledger.
#[derive(Clone, Debug)]
pub struct RedactedInput {
    /// Of the text before redaction.
    pub hash: String,
    pub text: Redacted,
    /// Redaction was impaired.
    pub is_unchecked: bool,
}
