//! The engine of plan-to-git: the plugin traits, and the pipeline that joins them.
//!
//! ```text
//! Source ─events→ Extractor ─findings→ Redactor ─redacted items→ store ─updates→ Sink
//! ```
//!
//! It names no agent and no forge, and does not print.
#![allow(dead_code)]

mod env;
mod error;
mod event;
pub mod file;
mod plugin;
pub mod process;
mod redact;
mod traits;
mod update;

pub use env::Env;
pub use error::{Cause, Error, Result};
pub use event::{Event, EventKind, Session, Status};
#[doc(hidden)]
pub use inventory;
pub use plugin::{Check, Context, Descriptor, Health, NoSettings, Plugin, Role};
pub use redact::{Redacted, Redaction};
pub use serde_json::Value;
pub use traits::extractor::{Extractor, Finding, Found};
pub use traits::redactor::{Redactor, Span};
pub use traits::sink::{Failure, Query, Receipt, Sink, Target};
pub use traits::source::{Edit, Import, Installer, Scope, Source};
pub use update::{Decision, Entry, Plan, Posted, Update};
