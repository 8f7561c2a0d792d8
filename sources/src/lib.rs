//! The agents that plan-to-git reads, and the extractors that find plans in what they say.

mod codex;
mod extract;
pub mod transcript;
