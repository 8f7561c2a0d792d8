//! The engine of plan-to-git: the plugin traits, and the pipeline that joins them.
//!
//! ```text
//! Source ─events→ Extractor ─findings→ Redactor ─redacted items→ ledger ─updates→ Sink
//! ```
//!
//! It names no agent and no forge, and does not print.
#![deny(missing_docs)]

mod api;
mod config;
mod file_link;
pub mod host;
mod ledger;
pub mod protocol;
mod reading;
mod redact;
mod routing;
mod store;
mod system;

pub use api::env::Env;
pub use api::error::{Cause, Error, Result};
pub use api::event::{Event, EventKind, Session, Status};
pub use api::extractor::{Extractor, Finding, Found};
pub use api::install::{Change, Checkout, Edit, Installer, Scope};
pub use api::plugin::{Check, Context, Descriptor, Health, NoSettings, Plugin, Role};
pub use api::posted::{PlansBehind, PostedDecision, PostedPlan, PullSummary};
pub use api::redactor::{Redactor, Span};
pub use api::sink::{
    Failure, Merged, MergedFrom, PullRequest, Query, Receipt, Retraction, Sink, Target,
};
pub use api::source::{Import, Source};
pub use api::update::{Agreement, ChangedFile, Decision, Entry, Plan, Posted, Update, Work};
pub use file_link::FileLink;
#[doc(hidden)]
pub use inventory;
pub use reading::is_marked_private;
pub use redact::{FrontMatter, Redacted, Redaction};
pub use serde_json::Value;
pub use system::git::remote::{NamedRemote, Remote, Remotes};
pub use system::git::trunks::Trunks;
pub use system::{file, json, process};

use api::plugin;
use host::Engine;
use system::{git, hash};
