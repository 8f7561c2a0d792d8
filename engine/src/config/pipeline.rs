//! The `[pipeline]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use super::tree::{Node, Table};
use crate::Role;

/// A year, which keeps every sum of times in range.
const MAX_WATCH_HOURS: f64 = 8760.0;

/// Which plugins run, and when plans are posted.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeline {
    /// `false`, in the user's file or the repository's, switches everything off.
    pub(super) enabled: Option<bool>,
    /// The sources that may be used. By default, all.
    sources: Option<Vec<String>>,
    /// What finds plans and decisions.
    extractors: Vec<String>,
    /// What takes secrets out, before storing and again before posting.
    redactors: Vec<String>,
    /// Where plans are posted.
    sinks: Vec<String>,
    /// Who posts.
    pub delivery: Delivery,
    /// When a plan from an agent's plan mode is posted.
    pub post_plans: PostPlans,
    /// How much of your answers is posted.
    pub post_answers: PostAnswers,
    /// A Markdown file that the agent writes at one of these paths is a plan. `*` stands for any
    /// name, and `**` for any folders. Where the last folder is `*`, its files are one plan.
    pub plan_files: Vec<String>,
    /// Which plan files are posted.
    pub post_plan_files: PostPlanFiles,
    /// How long the watcher waits for a push or a pull request after the last hook or push.
    /// With 0 there is no watcher.
    #[serde(deserialize_with = "hours")]
    #[schemars(range(min = 0, max = MAX_WATCH_HOURS))]
    pub watch_hours: f64,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            enabled: None,
            sources: None,
            extractors: Vec::new(),
            redactors: Vec::new(),
            sinks: Vec::new(),
            delivery: Delivery::default(),
            post_plans: PostPlans::default(),
            post_answers: PostAnswers::default(),
            plan_files: Vec::new(),
            post_plan_files: PostPlanFiles::default(),
            watch_hours: 24.0,
        }
    }
}

fn hours<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let is_in_range = |hours: &f64| (0.0..=MAX_WATCH_HOURS).contains(hours);
    let hours = f64::deserialize(deserializer).ok().filter(is_in_range);
    hours.ok_or_else(|| {
        de::Error::custom(format!("expected a number of hours from 0 to {MAX_WATCH_HOURS}"))
    })
}

/// When a plan from an agent's plan mode is posted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PostPlans {
    /// Once it is accepted and its work is on a pull request.
    #[default]
    Accepted,
    /// As soon as it is proposed, for teams that review a plan before its code.
    Proposed,
}

/// How much of your answers is posted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PostAnswers {
    /// What you chose, as far as it is in words that the agent also used.
    #[default]
    Choices,
    /// All that you typed.
    Full,
}

/// Which plan files are posted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PostPlanFiles {
    /// Those that are in the pull request or its base, as a link. The others are held.
    #[default]
    Committed,
    /// The others too, in full.
    All,
}

/// Who posts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// A detached process posts, and the hook returns at once. With `CI` set, this is `inline`.
    #[default]
    Background,
    /// The hook posts before it returns.
    Inline,
    /// Only `plan-to-git sync` posts.
    Manual,
}

impl Pipeline {
    pub(super) fn of(table: &Table) -> Self {
        let pipeline = table.get("pipeline").map(Node::json);
        pipeline.and_then(|json| serde_json::from_value(json).ok()).unwrap_or_default()
    }

    /// `None` stands for every plugin of the role.
    pub(super) fn list(&self, role: Role) -> Option<&[String]> {
        match role {
            Role::Source => self.sources.as_deref(),
            Role::Extractor => Some(&self.extractors),
            Role::Redactor => Some(&self.redactors),
            Role::Sink => Some(&self.sinks),
        }
    }
}
