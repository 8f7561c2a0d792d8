//! The sources `codex`, for Codex's hooks, and `codex-sessions`, for its history.

mod citation;
mod edits;
mod files;
mod history;
mod install;
mod prompt;
mod question;
mod record;
mod rollout;
mod subagents;
mod turn;
mod typed;

use std::path::{Path, PathBuf};

use plan_to_git_engine::{
    Check, Context, Env, Error, Event, Import, Installer, NoSettings, Plugin, Result, Session,
    Source, Value, register,
};

use self::turn::TurnUnderWay;
use crate::events::{self, in_mode};
use crate::history::register_sessions;
use crate::install::{Setup, movable_home};
use crate::{payload, privacy};

const AGENT: &str = "Codex";

/// Events that bring nothing to capture, but are a chance to retry the queue.
const IDLE_EVENTS: [&str; 7] = [
    "PermissionRequest",
    "PostCompact",
    "PostToolUse",
    "PreCompact",
    "PreToolUse",
    "SessionEnd",
    "SessionStart",
];

struct Codex {
    setup: Setup,
}

register!(source Codex);
register_sessions!(Codex, "codex-sessions", "Reads Codex's past sessions, for `import-codex`");

impl Plugin for Codex {
    const NAME: &str = "codex";
    const SUMMARY: &str = "Reads Codex's hooks, and the turn that has just ended";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self { setup: Setup::new(&install::AGENT, context) })
    }

    fn check(&self) -> Vec<Check> {
        self.setup.check()
    }
}

impl Source for Codex {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        let text = |key| payload[key].as_str();
        if !payload.is_object() {
            return Err(Error::new("the payload is not a JSON object")
                .hint("this command is for Codex's hooks; `plan-to-git init` sets them up"));
        }
        let name = text("hook_event_name").unwrap_or_default();
        let events = match name {
            _ if text("agent_id").is_some() => return Ok(None),
            "Stop" | "Interrupt" => turn::ended(payload)?,
            "UserPromptSubmit" => self.prompt_events(payload),
            "PostToolUse" if text("tool_name").is_some_and(question::is_blocking_tool) => {
                let questions = question::asked(&payload["tool_input"]);
                let answers = question::from_output(&questions, &payload["tool_response"]);
                // Unless the user has set otherwise, Codex offers this tool in Plan mode alone.
                in_mode(answers, TurnUnderWay::of(payload).plan_mode.unwrap_or(true))
            }
            _ if IDLE_EVENTS.contains(&name) => Vec::new(),
            _ => return Ok(None),
        };
        let id = text("session_id").unwrap_or_default();
        Ok(Some(events::session(AGENT, id, text("cwd").map(PathBuf::from), events)))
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
        let unknown = || Error::new("cannot find your home folder").hint("set CODEX_HOME");
        history::read(&home(&self.setup.context.env).ok_or_else(unknown)?, import);
        Ok(())
    }

    fn installer(&self) -> Option<&dyn Installer> {
        Some(&self.setup)
    }
}

impl Codex {
    fn prompt_events(&self, payload: &Value) -> Vec<Event> {
        let home = home(&self.setup.context.env);
        let prompt = payload["prompt"].as_str().unwrap_or_default();
        let transcript = self.transcript(payload).unwrap_or_default();
        let kinds = prompt::read(prompt, home.as_deref(), |call| question::find(&transcript, call));
        let turn = TurnUnderWay::of(payload);
        let plan_mode = turn.plan_mode.unwrap_or(payload["permission_mode"] == "plan");
        [turn.interrupted, in_mode(kinds, plan_mode)].concat()
    }
}

/// The folder of Codex's settings and history.
fn home(env: &Env) -> Option<PathBuf> {
    movable_home(env, "CODEX_HOME", ".codex")
}

#[cfg(test)]
mod tests;
