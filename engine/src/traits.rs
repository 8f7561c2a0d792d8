//! The four roles that a plugin can play.

pub mod extractor;
pub mod redactor;
pub mod sink;
pub mod source;
