//! One line of a session's `events.jsonl`.

use std::path::PathBuf;

use jiff::Timestamp;
use plan_to_git_engine::Result;
use serde::de::IgnoredAny;

use crate::transcript::{Line, Object, Peek};

/// The types of record that we read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordType {
    /// The session starts, resumes, or changes its folder or branch.
    Location,
    ModeChange,
    Rewind,
    Prompt,
    Reply,
    Call,
    /// The user closes a dialog.
    Response,
    /// The user allows a tool or refuses it, perhaps with feedback.
    Permission,
    Outcome,
    /// One request to the model is done, with its tools. A turn has many.
    StepEnd,
    Abort,
    StopHook,
}

impl RecordType {
    /// Copilot writes `type` first, so a line of another type is not even gone through.
    pub fn of(line: &Line) -> Result<Option<Self>> {
        let record = Peek(line.bytes);
        let data = |key| record.get("data").get(key).word();
        Ok(Some(match record.get("type").word() {
            b"session.start" | b"session.resume" | b"session.context_changed" => Self::Location,
            b"session.mode_changed" => Self::ModeChange,
            b"session.info" if data("infoType") == b"rewind" => Self::Rewind,
            b"user.message" => Self::Prompt,
            b"assistant.message" => Self::Reply,
            b"tool.execution_start" => Self::Call,
            b"human_response.recorded" => Self::Response,
            b"permission.completed" => Self::Permission,
            b"tool.execution_complete" => Self::Outcome,
            b"assistant.turn_end" => Self::StepEnd,
            b"abort" => Self::Abort,
            b"hook.start" if data("hookType") == b"agentStop" => Self::StopHook,
            b"" if !line.bytes.is_empty() => return line.parse::<IgnoredAny>().map(|_| None),
            _ => return Ok(None),
        }))
    }
}

#[derive(Default)]
pub struct Record<'a> {
    /// A fork's copy of a record keeps it.
    pub id: Option<String>,
    pub at: Option<Timestamp>,
    pub is_subagents: bool,
    pub data: Object<'a>,
}

impl<'a> Record<'a> {
    pub fn parse(line: &Line<'a>) -> Result<Self> {
        let fields = line.object()?;
        Ok(Self {
            id: fields.get("id").text(),
            at: fields.get("timestamp").parse(),
            is_subagents: fields.get("agentId").exists(),
            data: Object::new(fields.get("data")),
        })
    }

    pub fn location(&self) -> Location {
        let [cwd, branch] = match self.data.get("context") {
            context if context.exists() => context.get_each(["cwd", "branch"]),
            _ => ["cwd", "branch"].map(|key| self.data.get(key)),
        };
        Location { cwd: cwd.parse(), branch: branch.text() }
    }

    /// Whether a reply calls a tool, and so is not the last of its turn.
    pub fn calls_tools(&self) -> bool {
        self.data.get("toolRequests").items().next().is_some()
    }

    /// Whether a prompt was slipped into a turn that is under way: by the user, or by a skill.
    pub fn joins_a_turn(&self) -> bool {
        self.data.get("source").word().starts_with(b"skill")
            || self.data.get("delivery").word() == b"steering"
    }
}

#[derive(Clone, Default)]
pub struct Location {
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
}
