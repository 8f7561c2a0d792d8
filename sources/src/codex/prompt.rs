//! Tells what the user typed from what Codex's clients send in the user's name.

use std::path::Path;

use plan_to_git_engine::{EventKind, is_marked_private};

use super::citation;
use super::question::{self, Question};
use crate::events;

const ATTACHMENT: &str = "approved-plan.md";

/// The element in which answers come to the question tool that does not wait.
pub const ANSWERS_TAG: &str = "send_user_message_question_reply";
/// An editor puts its own sections first, and what was typed under one of these headings.
const REQUEST_HEADINGS: [&str; 2] = ["\n## My request for Codex:", "\n## My request:"];
/// Graphical clients send the plan back behind this, and some let the user add to it.
const RESENT_PLAN: &str = "PLEASE IMPLEMENT THIS PLAN:";
/// How the messages start that Codex itself sends as the user.
const CLIENT_MESSAGES: [&str; 10] = [
    "# AGENTS.md instructions",
    "<environment_context>",
    "<heartbeat>",
    "<hook_prompt",
    "<skill>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<user_action>",
    "<user_instructions>",
    "<user_shell_command>",
];

/// The acceptance or the answers that a prompt stands for, if any, and then what was typed.
/// `questions_of` gives the questions of a call, by its id.
pub fn read(
    prompt: &str,
    home: Option<&Path>,
    questions_of: impl Fn(&str) -> Vec<Question>,
) -> Vec<EventKind> {
    let request = without_editor_context(prompt);
    let mut kinds = Vec::new();
    let mut text = String::new();
    if let Some(list) = answer_list(request) {
        kinds = question::from_envelope(list, questions_of);
    } else if let Some(acceptance) = acceptance(request, home) {
        // Most of it is the agent's text, so plain words in it ask for nothing.
        if request.starts_with(RESENT_PLAN) && is_marked_private(request) {
            kinds.push(EventKind::Remark { text: "#private".into() });
        }
        kinds.push(acceptance);
    } else if !CLIENT_MESSAGES.iter().any(|start| request.starts_with(start)) {
        request.clone_into(&mut text);
    }
    kinds.push(EventKind::Prompt { text });
    kinds
}

/// Goes by the last heading, since the selected text may hold one too.
fn without_editor_context(prompt: &str) -> &str {
    let prompt = prompt.trim();
    let has_sections = prompt.starts_with("# ");
    let end_of = |heading: &str| match prompt.strip_prefix(heading.trim_start()) {
        Some(_) => Some(heading.trim_start().len()),
        None if has_sections => Some(prompt.rfind(heading)? + heading.len()),
        None => None,
    };
    let start = REQUEST_HEADINGS.into_iter().filter_map(end_of).max();
    prompt[start.unwrap_or(0)..].trim_start()
}

fn answer_list(prompt: &str) -> Option<&str> {
    let inside = prompt.strip_prefix('<')?.strip_prefix(ANSWERS_TAG)?.strip_prefix('>')?;
    Some(inside.trim_end_matches(&format!("</{ANSWERS_TAG}>")))
}

fn acceptance(prompt: &str, home: Option<&Path>) -> Option<EventKind> {
    let plan = if prompt == "Implement the plan." {
        None
    } else if let Some(plan) = prompt.strip_prefix(RESENT_PLAN) {
        Some(plan.to_owned())
    } else if prompt.starts_with("A previous agent produced the plan below") {
        Some(prompt.split_once('\n')?.1.to_owned())
    } else {
        let path = prompt.strip_prefix("Read the approved plan at ")?;
        let path = Path::new(path.strip_suffix(" and implement it.")?);
        if !path.ends_with(ATTACHMENT) {
            return None;
        }
        attachment(path, home)
    };
    let text = plan.map(|plan| citation::strip(&plan).trim().to_owned());
    Some(EventKind::Accept { text: text.filter(|text| !text.is_empty()) })
}

/// The plan that was handed to a fresh session. Codex's folder may have moved since.
fn attachment(path: &Path, home: Option<&Path>) -> Option<String> {
    let read = |path: &Path| events::read_plan(path).ok()?;
    let id = path.parent()?.file_name()?;
    read(path).or_else(|| read(&home?.join("attachments").join(id).join(ATTACHMENT)))
}
