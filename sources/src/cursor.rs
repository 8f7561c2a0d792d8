//! The source `cursor`. It follows Cursor's documented payloads, and has never run against the real
//! client. So a plan counts as pending until it is seen accepted or carried out.

mod install;
mod record;
mod turn;

use std::path::{Path, PathBuf};

use plan_to_git_engine::{
    Check, Context, Event, EventKind, Installer, NoSettings, Plugin, Result, Session, Source,
    Value, register,
};

use self::turn::{Build, LastTurns};
use crate::install::Setup;
use crate::{events, payload, privacy};

struct Cursor {
    setup: Setup,
}

register!(source Cursor);

impl Plugin for Cursor {
    const NAME: &str = "cursor";
    const SUMMARY: &str = "Reads Cursor's hooks and transcript; never run against the real client";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self { setup: Setup::new(&install::AGENT, context) })
    }

    fn check(&self) -> Vec<Check> {
        self.setup.check()
    }
}

impl Source for Cursor {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        let text = |key: &str| payload[key].as_str();
        let Some(id) = text("conversation_id") else { return Ok(None) };
        let Some(cwd) = self.workspace(payload) else { return Ok(None) };
        let transcript = Path::new(text("transcript_path").unwrap_or_default());
        if transcript.parent().is_some_and(|folder| folder.ends_with("subagents")) {
            return Ok(None);
        }
        let plan_mode = text("composer_mode").map(|mode| mode == "plan");
        let events = match (text("hook_event_name"), text("prompt"), text("text")) {
            (Some("beforeSubmitPrompt"), Some(typed), _) => prompt(typed, plan_mode, transcript),
            (Some("afterAgentResponse"), _, Some(reply)) => {
                LastTurns::read(transcript).reply(reply, plan_mode)
            }
            (Some("stop"), ..) => LastTurns::read(transcript).events_at_stop(plan_mode),
            _ => return Ok(None),
        };
        Ok(Some(events::session(install::AGENT.name, id, Some(cwd), events)))
    }

    fn transcript(&self, payload: &Value) -> Option<PathBuf> {
        payload::path(&payload["transcript_path"])
    }

    fn is_private(&self, transcript: &Path) -> Result<bool> {
        privacy::is_private::<record::Search>(transcript)
    }

    fn installer(&self) -> Option<&dyn Installer> {
        Some(&self.setup)
    }
}

impl Cursor {
    /// Where the agent works. A user's hook runs in `~/.cursor`, and a project's at its root.
    /// `None` for a workspace of several folders, where a plan could be for any of them.
    fn workspace(&self, payload: &Value) -> Option<PathBuf> {
        let env = &self.setup.context.env;
        let roots = payload["workspace_roots"].as_array().map(Vec::as_slice).unwrap_or_default();
        let root = match roots {
            [] => env.var("CURSOR_PROJECT_DIR").unwrap_or_default(),
            [root] => root.as_str()?,
            _ => return None,
        };
        // Windows roots are spelled as in a URL: `/c:/Users`.
        let has_drive = cfg!(windows) && root.get(2..3) == Some(":");
        Some(env.cwd.join(if has_drive { root.trim_start_matches('/') } else { root }))
    }
}

fn prompt(text: &str, plan_mode: Option<bool>, transcript: &Path) -> Vec<Event> {
    if let Some(build) = Build::read(text) {
        let mut events = Vec::from_iter(build.accepted_plan(transcript));
        let prompt = EventKind::Prompt { text: String::new() };
        events.extend(events::remark(build.rest).into_iter().chain([prompt]).map(Event::from));
        return events;
    }
    let plan_mode = plan_mode.unwrap_or_default();
    vec![Event { plan_mode, ..EventKind::Prompt { text: text.to_owned() }.into() }]
}

#[cfg(test)]
mod tests;
