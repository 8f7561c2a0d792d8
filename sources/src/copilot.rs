//! The sources `copilot`, for GitHub Copilot CLI's hooks, and `copilot-sessions`, for its history.

mod conversation;
mod history;
mod install;
mod plan_file;
mod prompt;
mod record;
mod tools;
mod turn;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use plan_to_git_engine::{
    Check, Context, Import, Installer, NoSettings, Plugin, Result, Session, Source, Value, register,
};

use self::conversation::Conversation;
use self::tools::{PLAN_TOOL, QUESTION_TOOL};
use self::turn::BeforeHook;
use crate::history::register_sessions;
use crate::install::Setup;
use crate::payload::unquoted;
use crate::{events, privacy};

/// Holds a folder for each session, with these two files.
const SESSIONS: &str = "session-state";
const TRANSCRIPT: &str = "events.jsonl";
const PLAN_FILE: &str = "plan.md";

struct Copilot {
    setup: Setup,
}

register!(source Copilot);
register_sessions!(Copilot, "copilot-sessions", "Reads Copilot CLI's past sessions, for `import`");

impl Plugin for Copilot {
    const NAME: &str = "copilot";
    const SUMMARY: &str = "Reads Copilot CLI's hooks, its plan file and the turn that has ended";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self { setup: Setup::new(&install::AGENT, context) })
    }

    fn check(&self) -> Vec<Check> {
        self.setup.check()
    }
}

impl Source for Copilot {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        let Some(id) = payload["sessionId"].as_str() else { return Ok(None) };
        let Some(hook) = Hook::of(payload) else { return Ok(None) };
        let transcript = self.transcript(payload).unwrap_or_default();
        let before = || BeforeHook::read(&transcript, time(payload));
        let arguments = || unquoted(&payload["toolArgs"]);
        let events = match hook {
            Hook::Prompt(text) => [before().events_if_aborted(), prompt::events(text)].concat(),
            Hook::Verdict(result) => {
                let plan_file = transcript.with_file_name(PLAN_FILE);
                tools::judged_plan(&arguments(), result, &plan_file)?
            }
            Hook::Answer(result) => {
                events::in_mode(tools::answers(&arguments(), result), before().plan_mode())
            }
            Hook::Stop => before().events_at_stop(),
        };
        let cwd = payload["cwd"].as_str().map(Into::into);
        Ok(Some(events::session(install::AGENT.name, id, cwd, events)))
    }

    /// No payload holds a turn's last reply, and the transcript gets it a tenth of a second late.
    fn is_ready(&self, payload: &Value) -> bool {
        let (Some(Hook::Stop), Some(path)) = (Hook::of(payload), self.transcript(payload)) else {
            return true;
        };
        turn::is_written(&path, time(payload)) || !path.parent().is_some_and(Path::is_dir)
    }

    /// Only the stop hook names the transcript. For the others it is found by the session's id.
    fn transcript(&self, payload: &Value) -> Option<PathBuf> {
        if let Some(path) = payload["transcriptPath"].as_str() {
            return Some(path.into());
        }
        let home = (install::AGENT.home)(&self.setup.context.env)?;
        let folder = Path::new(payload["sessionId"].as_str()?).file_name()?;
        Some(home.join(SESSIONS).join(folder).join(TRANSCRIPT))
    }

    fn is_private(&self, transcript: &Path) -> Result<bool> {
        privacy::is_private::<Conversation>(transcript)
    }

    fn history(&self, import: &dyn Import) -> Result<()> {
        history::read(&self.setup.context, import)
    }

    fn installer(&self) -> Option<&dyn Installer> {
        Some(&self.setup)
    }
}

/// The hooks that we read.
enum Hook<'a> {
    Prompt(&'a str),
    /// With what the plan tool told the model.
    Verdict(&'a str),
    /// With what the question tool told the model.
    Answer(&'a str),
    Stop,
}

impl<'a> Hook<'a> {
    /// A payload does not name its event, so its keys have to tell.
    fn of(payload: &'a Value) -> Option<Self> {
        let has = |key: &str| !payload[key].is_null();
        // A subagent's hooks, and the second hook that every prompt fires.
        if has("agentId") || has("agentName") || has("transformedPrompt") {
            return None;
        }
        let result = payload["toolResult"]["textResultForLlm"].as_str();
        match payload["toolName"].as_str() {
            Some(PLAN_TOOL) => result.map(Self::Verdict),
            Some(QUESTION_TOOL) => result.map(Self::Answer),
            Some(_) => None,
            None if has("stopReason") => Some(Self::Stop),
            None => payload["prompt"].as_str().map(Self::Prompt),
        }
    }
}

/// When the hook was called.
fn time(payload: &Value) -> Timestamp {
    let time = payload["timestamp"].as_i64().map(Timestamp::from_millisecond);
    time.and_then(Result::ok).unwrap_or(Timestamp::MAX)
}

#[cfg(test)]
mod tests;
