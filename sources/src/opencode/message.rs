//! A message of an OpenCode session.

use plan_to_git_engine::Value;
use serde::Deserialize;

/// OpenCode's plan mode is an agent of its own.
pub const PLAN_AGENT: &str = "plan";

#[derive(Deserialize)]
pub struct Message {
    pub info: Info,
    pub parts: Vec<Part>,
}

#[derive(Deserialize)]
pub struct Info {
    #[serde(default)]
    pub id: String,
    role: String,
    pub agent: String,
    /// The user sent this prompt while the agent was at work.
    #[serde(default)]
    queued: bool,
    /// `true` on the summary that a compaction writes.
    #[serde(default)]
    summary: Value,
    /// Set if the reply was interrupted, or failed.
    #[serde(default)]
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Part {
    r#type: String,
    text: String,
    /// OpenCode wrote it: a reminder, a file's contents, the editor's selection.
    synthetic: bool,
    ignored: bool,
    tool: Option<String>,
    /// What the user typed on refusing the tool call.
    pub feedback: Option<String>,
    /// What the review tool returned.
    pub review: Option<String>,
}

impl Message {
    pub fn is_prompt(&self) -> bool {
        self.info.role == "user"
    }

    pub fn begins_turn(&self) -> bool {
        self.is_prompt() && !self.info.queued
    }

    pub fn is_in_plan_mode(&self) -> bool {
        self.info.agent == PLAN_AGENT
    }

    pub fn is_summary(&self) -> bool {
        self.info.summary == true
    }

    pub fn is_cut_short(&self) -> bool {
        !self.info.error.is_null()
    }

    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| part.tool.as_deref())
    }

    pub fn text(&self) -> String {
        text(&self.parts)
    }
}

/// What the user typed, or what the model said.
pub fn text(parts: &[Part]) -> String {
    let said =
        parts.iter().filter(|part| part.r#type == "text" && !part.synthetic && !part.ignored);
    said.map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
}
