//! Finds what the user typed in a prompt that Copilot CLI gives its hook.

use plan_to_git_engine::{Event, EventKind};

use crate::extract::confidence;

const PLAN_MODE: &str = "[[PLAN]]";
/// In plan mode, Copilot may put instructions of its own in front of this.
const REQUEST: &str = "\n\nMy request: ";

/// How the prompts start that Copilot writes: for a slash command, a skill, a schedule or autopilot.
const GENERATED: [&str; 7] = [
    "The user has requested ",
    "The user asked about ",
    "The user ran /",
    "The user explicitly invoked ",
    "You are now in fleet mode",
    "[Scheduled prompt",
    "You have not yet marked the task as complete",
];

pub fn event(prompt: &str) -> Event {
    let (plan_mode, text) = match prompt.strip_prefix(PLAN_MODE) {
        Some(rest) => (true, rest.split_once(REQUEST).map_or(rest, |(_, request)| request)),
        None => (false, prompt),
    };
    let text = text.trim();
    // A slash command's argument is part of the generated text, and may ask for privacy.
    let is_generated = GENERATED.iter().any(|start| text.starts_with(start));
    let typed = if is_generated && !confidence::holds_session(text) { "" } else { text };
    Event { plan_mode, ..EventKind::Prompt { text: typed.to_owned() }.into() }
}
