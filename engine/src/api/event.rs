//! What happened in an agent's session, in words that fit every agent.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A stretch of one conversation: what a hook call reports, or a whole transcript.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Session {
    /// The agent's own id for the conversation. It ties answers and revisions to their plan.
    pub id: String,
    /// The agent's name as a comment shows it. By default, the source's name.
    pub agent: String,
    /// Where the agent works. By default, where the hook runs.
    pub cwd: Option<PathBuf>,
    /// Oldest first.
    pub events: Vec<Event>,
}

impl Session {
    pub(crate) fn name_agent(&mut self, source: &str) {
        if self.agent.is_empty() {
            self.agent = source.to_owned();
        }
    }

    /// Its name in the store. Two agents may number their sessions alike.
    pub(crate) fn key(&self) -> String {
        self.key_of(&self.id)
    }

    /// The name in the store of the same agent's session with this id.
    pub(crate) fn key_of(&self, id: &str) -> String {
        format!("{}/{id}", self.agent)
    }
}

/// One thing that happened in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// What it was.
    #[serde(flatten)]
    pub kind: EventKind,
    /// Whether the agent was in its planning mode.
    #[serde(default)]
    pub plan_mode: bool,
    /// When it happened, in RFC 3339. A hook needs it only for an acceptance or an answer that it
    /// reports late.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    /// History only: the branch that the agent recorded. Git's reflog overrules it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// History only: the agent's folder, if it is not the session's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// The user took this turn back. Its plans are withdrawn and nothing in it is stored.
    #[serde(default)]
    pub undone: bool,
}

impl From<EventKind> for Event {
    fn from(kind: EventKind) -> Self {
        Self { kind, plan_mode: false, at: None, branch: None, cwd: None, undone: false }
    }
}

/// The things that can happen in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The user typed this. It is kept only as the answer to an open question.
    Prompt {
        /// Without anything that the client has added.
        text: String,
    },
    /// The user typed this beside a verdict, or in the middle of a turn. It begins no turn and is
    /// never stored, but it can keep the session's plans back.
    Remark {
        /// Without anything that the client has added.
        text: String,
    },
    /// The main agent said this to the user.
    Reply {
        /// The message in Markdown.
        text: String,
    },
    /// The agent asked this through its question tool, and the answer follows. A form that has
    /// several texts sends each, and last the one with the options.
    Question {
        /// In the last one, the same text as the answer's `question`.
        text: String,
        /// The labels from which the user could choose.
        options: Vec<String>,
    },
    /// The user answered through the agent's question tool.
    Answer {
        /// As the user saw it.
        question: String,
        /// What the user chose or typed.
        answer: String,
        /// The agent marked the answer as secret, so it is never stored.
        #[serde(default)]
        secret: bool,
    },
    /// The agent presented a plan through its own planning tool. If that opened a dialog, the
    /// plans marked earlier in the turn were drafts of it, and are left out.
    Plan {
        /// The plan in Markdown.
        text: String,
        /// What the user has made of it so far.
        #[serde(default)]
        status: Status,
    },
    /// The agent presented a plan at this point of the turn, and another call reports that plan.
    Presented,
    /// The user accepted a plan that is already known: the one with this text, or else the
    /// session's last. The text itself is never stored.
    Accept {
        /// The accepted plan, if the agent repeats it.
        #[serde(default)]
        text: Option<String>,
    },
    /// The agent or one of its subagents wrote, changed or deleted a file.
    Edit {
        /// Absolute, or relative to the session's `cwd`.
        path: PathBuf,
    },
    /// The agent has scheduled a prompt for itself, so the next prompt may not be the user's.
    Scheduled,
    /// The agent handed back to the user.
    TurnEnd {
        /// The agent called a tool in this turn.
        #[serde(default)]
        used_tools: bool,
    },
}

/// What the user has made of a plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// An approval dialog is open, or was dismissed. Not posted yet.
    Pending,
    /// No verdict is known or awaited. In plan mode it is a draft; otherwise it is posted.
    #[default]
    Proposed,
    /// Posted, and said to be accepted. From plan mode, it waits for its work to be pushed.
    Accepted,
    /// Never posted.
    Rejected,
}
