//! Finds what the user typed in a prompt that Copilot CLI gives its hook.

use plan_to_git_engine::{Event, EventKind};

use crate::events;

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

pub fn events(prompt: &str) -> Vec<Event> {
    let (plan_mode, text) = match prompt.strip_prefix(PLAN_MODE) {
        Some(rest) => (true, rest.split_once(REQUEST).map_or(rest, |(_, request)| request)),
        None => (false, prompt),
    };
    let text = text.trim().to_owned();
    let kinds = if GENERATED.iter().any(|start| text.starts_with(start)) {
        // It is no answer, but it has a slash command's argument, which may ask for privacy.
        vec![EventKind::Remark { text }, EventKind::Prompt { text: String::new() }]
    } else {
        vec![EventKind::Prompt { text }]
    };
    events::in_mode(kinds, plan_mode)
}
