//! A plan as it is read back from where it was published.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The plans that were published with some commits: on their pull request, or on a commit itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PlansBehind {
    /// Which of the commits that were asked about these plans may account for, in full.
    pub commits: Vec<String>,
    /// The pull request that brought the commits, if one did.
    pub pull_request: Option<PullSummary>,
    /// Every plan there, oldest first. The engine picks those behind the lines in question.
    pub plans: Vec<PostedPlan>,
}

/// What `why` shows of a pull request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PullSummary {
    /// Its address.
    pub url: String,
    /// Its number in its repository.
    pub number: Option<u64>,
    /// As its author wrote it.
    pub title: String,
    /// The account that opened it.
    pub author: Option<String>,
    /// When it was merged, in RFC 3339. Absent while it is open.
    #[schemars(with = "Option<String>")]
    pub merged_at: Option<Timestamp>,
    /// The last commit that its merge made on the base branch, in full.
    pub merge_commit: Option<String>,
}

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
