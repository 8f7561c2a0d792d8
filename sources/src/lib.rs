//! The agents that plan-to-git reads, and the extractors that find plans in what they say.

mod claude;
mod codex;
#[cfg(test)]
mod collect;
mod extract;
mod gemini;
mod install;
mod transcript;
