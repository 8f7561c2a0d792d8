//! A plan as it is read back from where it was published.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The last version of one plan on a pull request. Other people wrote its texts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PostedPlan {
    /// Without Markdown's escapes.
    pub title: String,
    /// The name of the agent that made it.
    pub agent: Option<String>,
    /// The commit at which it was planned, in full or shortened.
    pub commit: Option<String>,
    /// The address of its first message.
    pub url: Option<String>,
    /// The plan in Markdown. Absent if the message only links to it.
    pub text: Option<String>,
    /// The files that hold the plan, from the repository's root.
    pub files: Vec<String>,
    /// The address of the plan on another pull request, if this message only links to that.
    pub link: Option<String>,
    /// Oldest first.
    pub decisions: Vec<PostedDecision>,
}

/// A question with as much of its answer as was published.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PostedDecision {
    /// What the agent asked.
    pub question: String,
    /// What the user answered.
    pub answer: String,
}
