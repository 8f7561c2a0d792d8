//! One line of a session's `events.jsonl`.

use std::path::PathBuf;

use jiff::Timestamp;
use memchr::{memchr, memmem};
use plan_to_git_engine::{Result, Value};
use serde::Deserialize;

use crate::transcript::Line;

/// The types of record that we read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordType {
    /// The session starts, resumes, or changes its folder or branch.
    Location,
    ModeChange,
    Prompt,
    Reply,
    Call,
    /// The user closes a dialog.
    Response,
    Outcome,
    /// One request to the model is done, with its tools. A turn has many.
    StepEnd,
    Abort,
    StopHook,
}

impl RecordType {
    /// Copilot writes `type` first, so as a rule nothing has to be parsed.
    pub fn of(line: &Line) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Head {
            #[serde(default)]
            r#type: String,
        }
        let rest = line.bytes.strip_prefix(br#"{"type":""#);
        Ok(match rest.and_then(|rest| Some(&rest[..memchr(b'"', rest)?])) {
            Some(name) => Self::named(name, line),
            None if line.bytes.is_empty() => None,
            None => Self::named(line.parse::<Head>()?.r#type.as_bytes(), line),
        })
    }

    fn named(name: &[u8], line: &Line) -> Option<Self> {
        Some(match name {
            b"session.start" | b"session.resume" | b"session.context_changed" => Self::Location,
            b"session.mode_changed" => Self::ModeChange,
            b"user.message" => Self::Prompt,
            b"assistant.message" => Self::Reply,
            b"tool.execution_start" => Self::Call,
            b"human_response.recorded" => Self::Response,
            b"tool.execution_complete" => Self::Outcome,
            b"assistant.turn_end" => Self::StepEnd,
            b"abort" => Self::Abort,
            b"hook.start" if memmem::find(line.bytes, br#""agentStop""#).is_some() => {
                Self::StopHook
            }
            _ => return None,
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// A fork's copy of a record keeps it.
    pub id: Option<String>,
    pub timestamp: Option<Timestamp>,
    /// Only a subagent's records have one.
    pub agent_id: Option<String>,
    pub data: Data,
}

/// The fields of all the types of record. Each type has a few of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Data {
    pub start_time: Option<Timestamp>,
    context: Option<Location>,
    cwd: Option<PathBuf>,
    branch: Option<String>,
    pub new_mode: Option<String>,

    pub content: Option<String>,
    pub agent_mode: Option<String>,
    /// Who wrote a prompt, if the user did not.
    pub source: Option<String>,
    delivery: Option<String>,
    pub tool_requests: Option<Vec<serde::de::IgnoredAny>>,

    pub tool_call_id: String,
    pub tool_name: String,
    pub arguments: Value,
    pub response: Value,
    pub success: bool,
    pub result: Value,
    pub error: Value,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Location {
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
}

impl Data {
    pub fn location(self) -> Location {
        self.context.unwrap_or(Location { cwd: self.cwd, branch: self.branch })
    }

    /// Whether a prompt was slipped into a turn that is under way: by the user, or by a skill.
    pub fn joins_a_turn(&self) -> bool {
        let is_skill = self.source.as_ref().is_some_and(|source| source.starts_with("skill"));
        is_skill || self.delivery.as_deref() == Some("steering")
    }
}
