//! What a plugin's author sees. The crate's root exports all of it.

pub mod env;
pub mod error;
pub mod event;
pub mod extractor;
pub mod install;
pub mod plugin;
pub mod posted;
pub mod redactor;
pub mod sink;
pub mod source;
pub mod update;
