//! What each command does. Only the command line needs this, and it may change in any release.
#![allow(missing_docs, reason = "this is no part of the plugin API")]

mod comparison;
pub mod control;
pub mod deliver;
mod doctor;
mod engine;
pub mod hook;
pub mod import;
mod inspect;
mod notify;
pub mod payload;
mod plan_files;
mod privacy;
pub mod search_path;
mod sinks;
mod status;
mod steps;
mod switch;
mod unserved;
pub mod view;
pub mod watch;
pub mod why;

pub use doctor::Diagnosis;
pub use engine::Engine;
pub use inspect::PluginInfo;

pub use crate::ledger::{DeliveryState, Kind};

/// The settings, as far as commands show them.
pub mod config {
    pub use crate::config::{Config, Delivery, PostPlans, schema, trust};
}
