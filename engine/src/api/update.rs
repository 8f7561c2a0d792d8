//! What a sink is given. Every text in it has been redacted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Redacted;

/// Everything that waits for one sink on one branch, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Update {
    /// The place that the sink chose, or an empty string.
    pub target: String,
    /// One for each plan.
    pub entries: Vec<Entry>,
}

/// A plan with the decisions that led to it, or decisions alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entry {
    /// A hash of redacted text alone, in hex: safe to publish, and the same in every clone.
    pub key: String,
    /// The keys of attempts made under older redaction rules. They help to find what those
    /// attempts left behind. Never publish one: it would let a reader test guesses.
    #[serde(skip)]
    pub earlier_keys: Vec<String>,
    /// The agent's name, as a comment shows it.
    pub agent: Redacted,
    /// Absent on a detached HEAD.
    pub branch: Option<Redacted>,
    /// The commit that was checked out when the plan was made, in full.
    pub commit: Option<String>,
    /// Oldest first.
    pub decisions: Vec<Decision>,
    /// Absent when the decisions led to the `previous` plan, unchanged, or to none yet.
    pub plan: Option<Plan>,
    /// The version of this plan that the sink got last.
    pub previous: Option<Posted>,
    /// An earlier version with the same text, to which this plan returns.
    pub returns_to: Option<Posted>,
    /// What the pull request holds. Absent where that is not known.
    #[serde(default)]
    pub work: Option<Work>,
    /// The address of the plan on the first pull request with its work. This pull request has
    /// more of that work, and `plan.text` is then only a line with this link.
    #[serde(default)]
    pub link: Option<String>,
    /// The files that hold the plan, from the repository's root, if `work.commit` has them. A sink
    /// that can link to them need not repeat `plan.text`.
    #[serde(default)]
    pub files: Vec<Redacted>,
}

/// A pull request's work, as far as it bears on one plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Work {
    /// The pushed commit at which it was taken, in full.
    pub commit: String,
    /// The paths, from the repository's root, that the plan links to and this commit has.
    pub linked: Vec<Redacted>,
    /// The folder of the plan's own file. Its links start there, or else at the root.
    #[serde(default)]
    pub folder: Option<Redacted>,
    /// The files that it changed since the plan and no plan names, largest change first. Small
    /// changes are left out, and so are most to tests and documents.
    pub unplanned: Vec<ChangedFile>,
    /// The files that the plan says to change and the work has left alone, in the plan's order.
    #[serde(default)]
    pub unchanged: Vec<Redacted>,
    /// How far the changed files are those of the plan.
    #[serde(default)]
    pub agreement: Agreement,
}

/// How far the files that were changed since a plan are those that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Agreement {
    /// No file is unplanned, and none is unchanged.
    Full,
    /// Some files are unplanned or unchanged.
    Partial,
    /// The work has changed none of the files that the plan names.
    None,
    /// There is no work yet, or the plan names too few files to judge by.
    #[default]
    #[serde(other)]
    Unknown,
}

/// A file that a pull request changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ChangedFile {
    /// From the repository's root.
    pub path: Redacted,
    /// Lines added.
    pub added: usize,
    /// Lines removed.
    pub removed: usize,
}

/// One version of a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Plan {
    /// The plan's opening heading, or else the start of its first line.
    pub title: Redacted,
    /// The whole plan in Markdown, with its heading.
    pub text: Redacted,
    /// Counts the versions that this sink has been given, from 1.
    pub revision: usize,
    /// We saw the user accept it.
    pub accepted: bool,
}

/// A question of the agent's, with the user's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Decision {
    /// What the agent asked.
    pub question: Redacted,
    /// What the user answered.
    pub answer: Redacted,
    /// It was made while the plan was being carried out, rather than before.
    #[serde(default)]
    pub during_work: bool,
}

/// A version of a plan that has been published.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Posted {
    /// Its number, from 1.
    pub revision: usize,
    /// The address of its first message.
    pub url: Option<String>,
    /// Absent after `clear` or `drop`.
    pub text: Option<Redacted>,
}
