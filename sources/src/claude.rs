//! The sources `claude`, for Claude Code's hooks, and `claude-sessions`, for its history.

mod conversation;
mod history;
mod install;
mod prompt;
mod record;
mod subagents;
mod tools;
mod turn;
mod typed;

use std::path::{Path, PathBuf};

use plan_to_git_engine::{
    Check, Context, Event, EventKind, Import, Installer, NoSettings, Plugin, Result, Session,
    Source, Status, Value, register,
};

use self::prompt::Handover;
use self::tools::{PLAN_TOOL, QUESTION_TOOL};
use crate::history::register_sessions;
use crate::install::Setup;
use crate::{events, payload, privacy};

struct Claude {
    setup: Setup,
}

register!(source Claude);
register_sessions!(
    Claude,
    "claude-sessions",
    "Reads Claude Code's past sessions, for `import-claude`"
);

impl Plugin for Claude {
    const NAME: &str = "claude";
    const SUMMARY: &str = "Reads Claude Code's hooks, and the turn that has just ended";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self { setup: Setup::new(&install::AGENT, context) })
    }

    fn check(&self) -> Vec<Check> {
        self.setup.check()
    }
}

impl Source for Claude {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        if is_foreign(payload) {
            return Ok(None);
        }
        let text = |key: &str| payload[key].as_str().unwrap_or_default();
        let plan_mode = text("permission_mode") == "plan";
        let input = &payload["tool_input"];
        let response = &payload["tool_response"];
        let events = match (text("hook_event_name"), text("tool_name")) {
            (name, _) if !EVENTS.contains(&name) => return Ok(None),
            _ if payload["agent_id"].is_string() => Vec::new(),
            ("UserPromptSubmit", _) => prompt_events(payload, plan_mode),
            ("PreToolUse", PLAN_TOOL) => {
                Vec::from_iter(events::plan(input["plan"].as_str(), Status::Pending))
            }
            ("PostToolUse", PLAN_TOOL) => Vec::from_iter(tools::approved_plan(response)),
            ("PostToolUse", QUESTION_TOOL) => events::in_mode(tools::answers(response), plan_mode),
            ("Stop", _) => turn::ended(payload, plan_mode),
            _ => Vec::new(),
        };
        let cwd = payload["cwd"].as_str().map(Into::into);
        Ok(Some(events::session(install::AGENT.name, text("session_id"), cwd, events)))
    }

    fn transcript(&self, payload: &Value) -> Option<PathBuf> {
        payload::path(&payload["transcript_path"])
    }

    fn is_private(&self, transcript: &Path) -> Result<bool> {
        privacy::is_private::<typed::Search>(transcript)
    }

    fn forked_from(&self, transcript: &Path) -> Option<String> {
        typed::original_of(transcript)
    }

    fn history(&self, import: &dyn Import) -> Result<()> {
        history::read(&self.setup.context, import)
    }

    fn installer(&self) -> Option<&dyn Installer> {
        Some(&self.setup)
    }
}

fn prompt_events(payload: &Value, plan_mode: bool) -> Vec<Event> {
    let prompt = payload["prompt"].as_str().unwrap_or_default();
    let mut events = turn::interrupted(payload, plan_mode);
    let is_from_user = matches!(payload["source"].as_str(), None | Some("user" | "sdk"));
    let mut text = String::new();
    if let Some(handover) = Handover::read(prompt, false) {
        events.extend(events::plan(Some(handover.plan), Status::Accepted));
        events.extend(events::remark(handover.feedback).map(Event::from));
    } else if is_from_user {
        text = prompt::typed(prompt);
    }
    events.push(Event { plan_mode, ..EventKind::Prompt { text }.into() });
    events
}

/// The events that retry the queue, whether or not they bring anything.
const EVENTS: [&str; 10] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "SubagentStop",
    "Stop",
    "SessionEnd",
];

/// Whether a payload is from one of the other agents that load Claude Code's settings.
fn is_foreign(payload: &Value) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| payload.get(key).is_some());
    // Claude Code may come to use a plain key too, but only it names transcripts in this way.
    let transcript = payload["transcript_path"].as_str().map(Path::new);
    let named_after_session = transcript
        .and_then(|path| path.file_stem()?.to_str())
        .is_some_and(|name| payload["session_id"] == name);
    has_any(&["cursor_version", "conversation_id", "tool_result"])
        || (has_any(&["timestamp", "turn_id", "sessionId"]) && !named_after_session)
}

#[cfg(test)]
mod tests;
