//! The sources `copilot`, for GitHub Copilot CLI's hooks, and `copilot-sessions`, for its history.

mod conversation;
mod history;
mod install;
mod prompt;
mod record;
mod tools;
mod turn;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use jiff::Timestamp;
use plan_to_git_engine::{
    Check, Context, Error, Event, Import, Installer, NoSettings, Plugin, Result, Session, Source,
    Value, json, process, register,
};

use self::tools::{PLAN_TOOL, QUESTION_TOOL};
use self::turn::Turn;
use crate::install::Setup;

/// Holds a folder for each session, with these two files.
const SESSIONS: &str = "session-state";
const TRANSCRIPT: &str = "events.jsonl";
const PLAN_FILE: &str = "plan.md";

/// Our own key in a payload. It marks the call that nobody waits for.
const IN_BACKGROUND: &str = "planToGitInBackground";

struct Copilot {
    setup: Setup,
}

register!(source Copilot);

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
        let transcript = self.transcript(id, payload);
        let at = payload["timestamp"].as_i64().and_then(|ms| Timestamp::from_millisecond(ms).ok());
        let at = at.unwrap_or(Timestamp::MAX);
        let events = match hook {
            Hook::Prompt(text) => {
                let mut events = Turn::read(&transcript, at).events_if_aborted();
                events.push(prompt::event(text));
                events
            }
            Hook::Verdict(result) => {
                let plan_file = transcript.with_file_name(PLAN_FILE);
                tools::judged_plan(&arguments(payload), result, &plan_file)?
            }
            Hook::Answer(result) => {
                let plan_mode = Turn::read(&transcript, at).plan_mode();
                let answers = tools::answers(&arguments(payload), result).into_iter();
                answers.map(|answer| Event { plan_mode, ..answer.into() }).collect()
            }
            Hook::Stop => match self.ended_turn(&transcript, at, payload) {
                Some(turn) => turn.events_at_stop(),
                None => return Ok(None),
            },
        };
        Ok(Some(Session {
            id: id.to_owned(),
            agent: install::AGENT.name.to_owned(),
            cwd: payload["cwd"].as_str().map(Into::into),
            events,
        }))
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

/// A tool's arguments. Old releases give them as a string of JSON.
fn arguments(payload: &Value) -> Value {
    match &payload["toolArgs"] {
        Value::String(text) => json::parse(text.as_bytes()).unwrap_or_default(),
        arguments => arguments.clone(),
    }
}

impl Copilot {
    /// Only the stop hook names the transcript.
    fn transcript(&self, session: &str, payload: &Value) -> PathBuf {
        if let Some(path) = payload["transcriptPath"].as_str() {
            return path.into();
        }
        let home = (install::AGENT.home)(&self.setup.context.env).unwrap_or_default();
        let folder = Path::new(session).file_name().unwrap_or_default();
        home.join(SESSIONS).join(folder).join(TRANSCRIPT)
    }

    /// The turn that has ended, or `None` if a process in the background will report it.
    ///
    /// No payload holds the last reply, and the transcript gets it a tenth of a second after the
    /// hook starts. The agent is not kept waiting for that, except in CI, where a process that
    /// stays behind may end with the job.
    fn ended_turn(&self, transcript: &Path, at: Timestamp, payload: &Value) -> Option<Turn> {
        let turn = Turn::read(transcript, at);
        if turn.is_written() || !transcript.parent().is_some_and(Path::is_dir) {
            return Some(turn);
        }
        let may_wait = payload[IN_BACKGROUND] == true || self.setup.context.env.var("CI").is_some();
        if !may_wait && self.call_again_in_background(payload).is_ok() {
            return None;
        }
        Some(Turn::wait(transcript, at))
    }

    fn call_again_in_background(&self, payload: &Value) -> io::Result<()> {
        let mut payload = payload.clone();
        payload[IN_BACKGROUND] = true.into();
        let mut command = Command::new(&self.setup.context.env.program);
        command.args(["hook", "--source", Self::NAME]);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut input = process::in_own_group(&mut command).spawn()?.stdin;
        input.as_mut().map_or(Ok(()), |input| input.write_all(payload.to_string().as_bytes()))
    }
}

struct CopilotSessions(Context);

register!(source CopilotSessions);

impl Plugin for CopilotSessions {
    const NAME: &str = "copilot-sessions";
    const SUMMARY: &str = "Reads Copilot CLI's past sessions, for `import`";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self(context.clone()))
    }
}

impl Source for CopilotSessions {
    fn read(&self, _payload: &Value) -> Result<Option<Session>> {
        Err(Error::new("it reads no hooks").hint("use `plan-to-git hook --source copilot`"))
    }

    fn history(&self, import: &dyn Import) -> Result<()> {
        history::read(&self.0, import)
    }
}

#[cfg(test)]
mod tests;
