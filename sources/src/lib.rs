//! The agents that plan-to-git reads, and the extractors that find plans in what they say.

#[cfg(test)]
mod brief;
mod claude;
mod codex;
#[cfg(test)]
mod collect;
mod copilot;
mod cursor;
mod events;
mod extract;
mod gemini;
mod history;
mod install;
mod opencode;
mod patch;
mod payload;
mod privacy;
mod text;
mod transcript;
