//! The steps of one hook call, as they wait in the inbox.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::stored_as;
use crate::Redacted;
use crate::ledger::{
    GitLocation, Prompt, Proposal, RedactedInput, SessionSteps, Sign, Step, StepKind,
};
use crate::reading::{Stance, Subject};

stored_as! {
    SessionSteps => StoredSteps, Step => StoredStep, StepKind => StoredKind, Sign => StoredSign,
    Proposal => StoredProposal, Prompt => StoredPrompt, Stance => StoredStance,
    RedactedInput => StoredInput, Subject => StoredSubject,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SessionSteps")]
struct StoredSteps {
    agent: String,
    session: String,
    former_branch_names: Vec<String>,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Step")]
struct StoredStep {
    kind: StepKind,
    plan_mode: bool,
    at: Timestamp,
    location: GitLocation,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "StepKind", rename_all = "snake_case")]
enum StoredKind {
    Plan(Proposal),
    PlanElsewhere,
    Decision { question: RedactedInput, answer: RedactedInput },
    Question(RedactedInput),
    Answer(RedactedInput),
    Accept(Option<String>),
    Withdraw(String),
    Private,
    Prompt(Prompt),
    TurnEnd,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Proposal")]
struct StoredProposal {
    input: RedactedInput,
    sign: Sign,
    is_report: bool,
    happened_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Sign", rename_all = "snake_case")]
enum StoredSign {
    Shown,
    Drafted,
    Marked,
    Accepted,
    Refused,
    DialogClosed,
    DialogReplaced,
    PassedOver,
    CarriedOut,
    Withdrawn,
    Released,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Prompt")]
struct StoredPrompt {
    stance: Stance,
    subject: Subject,
    quoted: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Stance", rename_all = "snake_case")]
enum StoredStance {
    Allows,
    Objects,
    Abandons,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Subject", rename_all = "snake_case")]
enum StoredSubject {
    Plan,
    Unknown,
    Other,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RedactedInput")]
struct StoredInput {
    hash: String,
    text: Redacted,
    is_unchecked: bool,
}
