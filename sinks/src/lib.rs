//! The sinks built into plan-to-git, and the comment that they post.
#![allow(dead_code)]

mod comment;
mod markdown;
mod stdout;

pub use comment::render;
