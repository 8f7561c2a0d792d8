//! The sinks built into plan-to-git, and the comment that they post.

mod comment;
mod forge;
mod gitea;
mod github;
mod gitlab;
mod markdown;
mod notes;
mod stdout;

pub use comment::render;
pub use markdown::is_bidi_control;
