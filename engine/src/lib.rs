//! The engine of plan-to-git: the plugin traits, and the pipeline that joins them.
//!
//! ```text
//! Source ─events→ Extractor ─findings→ Redactor ─redacted items→ store ─updates→ Sink
//! ```
//!
//! It names no agent and no forge, and does not print.

pub mod config;
pub mod deliver;
mod doctor;
mod engine;
mod env;
mod error;
mod event;
pub mod file;
mod follow;
mod forget;
mod git;
mod hash;
pub mod hook;
pub mod import;
mod inspect;
mod plugin;
pub mod process;
pub mod protocol;
mod record;
mod redact;
mod state;
mod step;
mod store;
mod thread;
mod traits;
mod update;
pub mod view;

pub use doctor::Diagnosis;
pub use engine::Engine;
pub use env::Env;
pub use error::{Cause, Error, Result};
pub use event::{Event, EventKind, Session, Status};
pub use inspect::PluginInfo;
#[doc(hidden)]
pub use inventory;
pub use plugin::{Check, Context, Descriptor, Health, NoSettings, Plugin, Role};
pub use redact::{Redacted, Redaction};
pub use serde_json::Value;
pub use state::Kind;
pub use thread::Standing;
pub use traits::extractor::{Extractor, Finding, Found};
pub use traits::redactor::{Redactor, Span};
pub use traits::sink::{Failure, Query, Receipt, Sink, Target};
pub use traits::source::{Edit, Import, Installer, Scope, Source};
pub use update::{Decision, Entry, Plan, Posted, Update};
