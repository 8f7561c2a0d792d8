//! The JSON protocol of external plugins: one request and one response for each process.
//!
//! Both sides ignore the fields, events and findings that they do not know, and a plugin gets an
//! optional call only if it names it. So additions need no new version.

pub(crate) mod adapter;
pub mod library;
mod serve;
mod sink;
mod unknown;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Event, Finding, NamedRemote, PlansBehind, PullRequest, Receipt, Retraction, Role, Session,
    Update, Value,
};

/// The protocol's version.
pub const VERSION: u32 = 1;

/// What plan-to-git writes to a plugin.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The protocol's version.
    pub protocol: u32,
    /// What is asked.
    #[serde(flatten)]
    pub call: Call,
    /// The plugin's table in `plugins.toml`, without `command`, `library` and `timeout_seconds`.
    pub settings: Value,
    /// The root of the current work tree.
    pub root: Option<PathBuf>,
    /// For a sink, the repository's remotes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remotes: Vec<NamedRemote>,
}

/// What a plugin is asked to do.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum Call {
    /// To every plugin. Answer with `role` and `summary`, and as a sink perhaps with `calls`.
    Describe,
    /// To a source, with the hook's payload. Answer with `session`, or leave it out.
    Read {
        /// What the agent wrote to the hook.
        payload: Value,
    },
    /// To a source, on `import`. Answer with `sessions`, each with its `cwd`.
    History,
    /// To an extractor. Answer with `findings`.
    Extract {
        /// Oldest first.
        events: Vec<Event>,
    },
    /// To a redactor. Answer with `spans`.
    Redact {
        /// The text to search.
        text: String,
    },
    /// To a sink. Answer with `receipt`, which may be empty.
    Send {
        /// What to publish.
        update: Update,
        /// The number that the user gave with `--pr`.
        pr: Option<u64>,
    },
    /// To a sink that names it in `calls`. Answer with `target`, `absent` or `held`.
    Target {
        /// Null on a detached HEAD.
        branch: Option<String>,
        /// The number that the user gave with `--pr`.
        pr: Option<u64>,
        /// A hook or the watcher is delivering, rather than a person who ran a command.
        unattended: bool,
    },
    /// To a sink that names it in `calls`. Answer with `receipts`, for the entries that are there.
    Find {
        /// Where to look.
        target: String,
        /// The keys of the entries to look for.
        keys: Vec<String>,
    },
    /// To a sink that names it in `calls`. Answer with `receipts`, for the messages deleted.
    Retract(Retraction),
    /// To a sink that names it in `calls`. Answer with `behind`.
    Why {
        /// The full ids of the commits that wrote the lines in question.
        commits: Vec<String>,
    },
}

/// What a plugin answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Response {
    /// The protocol's version.
    pub protocol: u32,
    /// Why the call failed.
    pub error: Option<String>,
    /// What mends the error, or the reason in `absent` or `held`.
    pub hint: Option<String>,
    /// With a sink's error: the message may have been published all the same.
    pub unsure: Option<bool>,
    /// With a sink's error: a rate limit holds for this many seconds.
    pub retry_after: Option<f64>,
    /// The role that the plugin plays.
    pub role: Option<Role>,
    /// One line for `plan-to-git plugins`.
    pub summary: Option<String>,
    /// The optional calls that a sink answers: `target`, `find`, `retract` and `why`.
    pub calls: Option<Vec<String>>,
    /// How long after a `send` of unknown outcome its message may still land. By default, 15.
    pub settle_seconds: Option<f64>,
    /// The answer to `read`.
    pub session: Option<Session>,
    /// The answer to `history`.
    pub sessions: Option<Vec<Session>>,
    /// The answer to `extract`.
    pub findings: Option<Vec<Finding>>,
    /// The answer to `redact`.
    pub spans: Option<Vec<Span>>,
    /// The answer to `send`.
    pub receipt: Option<Receipt>,
    /// The answer to `find` and to `retract`.
    pub receipts: Option<Vec<Receipt>>,
    /// The answer to `why`. It may stand beside an `error`.
    pub behind: Option<Vec<PlansBehind>>,
    /// The answer to `target`, if there is a place to publish.
    pub target: Option<Place>,
    /// Why there is no place to publish yet.
    pub absent: Option<String>,
    /// Why it takes a person's word to publish.
    pub held: Option<String>,
}

/// Where a branch's updates go.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a target is a text, or a pull request with its `url`")]
pub enum Place {
    /// Any name that the sink will know again, such as a URL.
    Name(String),
    /// For a sink that answers `find`.
    PullRequest(PullRequest),
}

/// A part of the text to take out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    /// Where it is.
    #[serde(flatten)]
    pub extent: Extent,
    /// The name in `[REDACTED:rule]`. By default, the plugin's.
    pub rule: Option<String>,
    /// Harmless text to put there instead.
    pub replacement: Option<String>,
}

/// Where a span lies.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a span needs `start` and `end`, or `text`")]
pub enum Extent {
    /// Offsets in UTF-8 bytes, not in characters. `end` is the first byte that stays.
    Bytes {
        /// The offset of its first byte.
        start: usize,
        /// The offset just past its last byte.
        end: usize,
    },
    /// Every occurrence of this text.
    Text {
        /// The text itself.
        text: String,
    },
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
