//! The JSON protocol of external plugins: one request and one response for each process.
//!
//! Both sides ignore fields that they do not know, so new ones need no new version.

pub(crate) mod adapter;
pub mod library;
mod serve;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Event, Finding, Receipt, Role, Session, Update, Value};

pub const VERSION: u32 = 1;

/// What plan-to-git writes to a plugin.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The protocol's version.
    pub protocol: u32,
    #[serde(flatten)]
    pub call: Call,
    /// The plugin's table in `plugins.toml`, without `command`, `library` and `timeout_seconds`.
    pub settings: Value,
    /// The root of the current work tree.
    pub root: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum Call {
    /// To every plugin. Answer with `role` and `summary`.
    Describe,
    /// To a source, with the hook's payload. Answer with `session`, or leave it out.
    Read { payload: Value },
    /// To a source, on `import`. Answer with `sessions`, each with its `cwd`.
    History,
    /// To an extractor. Answer with `findings`.
    Extract { events: Vec<Event> },
    /// To a redactor. Answer with `spans`.
    Redact { text: String },
    /// To a sink. Answer with `receipt`, which may be empty.
    Send { update: Update },
}

/// What a plugin answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Response {
    /// The protocol's version.
    pub protocol: u32,
    /// Why the call failed.
    pub error: Option<String>,
    /// What mends the error.
    pub hint: Option<String>,
    pub role: Option<Role>,
    pub summary: Option<String>,
    pub session: Option<Session>,
    pub sessions: Option<Vec<Session>>,
    pub findings: Option<Vec<Finding>>,
    pub spans: Option<Vec<Span>>,
    pub receipt: Option<Receipt>,
}

/// A part of the text to take out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    #[serde(flatten)]
    pub extent: Extent,
    /// The name in `[REDACTED:rule]`. By default, the plugin's.
    pub rule: Option<String>,
    /// Harmless text to put there instead.
    pub replacement: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a span needs `start` and `end`, or `text`")]
pub enum Extent {
    /// Offsets in UTF-8 bytes, not in characters. `end` is the first byte that stays.
    Bytes { start: usize, end: usize },
    /// Every occurrence of this text.
    Text { text: String },
}

/// The JSON Schema of both messages.
pub fn schema() -> Value {
    #[derive(JsonSchema)]
    #[schemars(title = "plan-to-git plugin protocol", untagged)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Message {
        Request(Box<Request>),
        Response(Box<Response>),
    }
    schemars::schema_for!(Message).into()
}
