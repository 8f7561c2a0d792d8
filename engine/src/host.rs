//! What each command does. Only the command line needs this, and it may change in any release.

pub mod deliver;
mod doctor;
mod engine;
mod forget;
pub mod hook;
pub mod import;
mod inspect;
pub mod payload;
pub mod search_path;
mod unserved;
pub mod view;
#[allow(dead_code)]
mod work;

pub use doctor::Diagnosis;
pub use engine::Engine;
pub use inspect::PluginInfo;

pub use crate::state::Kind;
pub use crate::thread::Standing;

/// The settings, as far as commands show them.
pub mod config {
    pub use crate::config::{Config, Delivery, PostPlans, schema, trust};
}
