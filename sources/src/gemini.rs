//! Gemini CLI's hooks.

mod install;
mod message;
mod mode;
mod prompt;
mod turn;
mod typed;

use std::path::{Path, PathBuf};

use plan_to_git_engine::{
    Check, Context, Error, Event, EventKind, Installer, NoSettings, Plugin, Result, Session,
    Source, Status, Value, json, register,
};

use self::turn::Chat;
use crate::events::{self, Answered};
use crate::install::Setup;
use crate::{payload, privacy};

const PLAN_TOOL: &str = "exit_plan_mode";
const QUESTION_TOOL: &str = "ask_user";
/// How the plan tool's result is displayed after an approval. The plan's path follows.
const APPROVED: &str = "Plan approved: ";

/// The events that retry the queue. The others come with every call to the model.
const EVENTS: [&str; 7] = [
    "SessionStart",
    "BeforeAgent",
    "BeforeTool",
    "Notification",
    "AfterTool",
    "AfterAgent",
    "SessionEnd",
];

struct Gemini {
    setup: Setup,
}

register!(source Gemini);

impl Plugin for Gemini {
    const NAME: &str = "gemini";
    const SUMMARY: &str = "Reads Gemini CLI's hooks, and its plan file";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self { setup: Setup::new(&install::AGENT, context) })
    }

    fn check(&self) -> Vec<Check> {
        self.setup.check()
    }
}

impl Source for Gemini {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        let text = |key: &str| payload[key].as_str().unwrap_or_default();
        let transcript = Path::new(text("transcript_path"));
        let chat = Chat::new(transcript, text("session_id"));
        let in_mode = |events: Vec<Event>| {
            let plan_mode = mode::is_planning(transcript);
            events.into_iter().map(|event| Event { plan_mode, ..event }).collect()
        };
        let events = match (text("hook_event_name"), text("tool_name")) {
            (name, _) if !EVENTS.contains(&name) => return Ok(None),
            // An MCP server's tool of the same name.
            _ if payload["mcp_context"].is_object() => Vec::new(),
            ("BeforeAgent", _) => {
                let prompt = EventKind::Prompt { text: prompt::typed(text("prompt")).into() };
                in_mode([chat.interrupted(), vec![prompt.into()]].concat())
            }
            ("BeforeTool", PLAN_TOOL) => plan(self.presented_file(payload), Status::Pending)?,
            ("AfterTool", PLAN_TOOL) => self.verdict(payload)?,
            ("AfterTool", QUESTION_TOOL) => {
                let result = payload["tool_response"]["llmContent"].as_str().unwrap_or_default();
                let answers = answers(&payload["tool_input"], result);
                events::in_mode(answers, mode::is_planning(transcript))
            }
            ("AfterAgent", _) => in_mode(chat.ended(text("prompt_response"))),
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

    fn installer(&self) -> Option<&dyn Installer> {
        Some(&self.setup)
    }
}

impl Gemini {
    /// Goes by how the display begins: the rest, like `llmContent`, may be the user's own words.
    fn verdict(&self, payload: &Value) -> Result<Vec<Event>> {
        let display = payload["tool_response"]["returnDisplay"].as_str().unwrap_or_default();
        if let Some(path) = display.strip_prefix(APPROVED) {
            if !Path::new(path).exists() {
                return Err(Error::new(format!("the approved plan's file is gone: {path}")));
            }
            return plan(Some(path.into()), Status::Accepted);
        }
        let feedback = display.strip_prefix("Feedback: ");
        let is_rejected = match feedback {
            // An edit is reported as feedback. The file may now hold the user's remarks, and the
            // model will present it again.
            Some(feedback) => !feedback.starts_with("I have edited the plan or annotated it"),
            None => display == "Rejected (no feedback)",
        };
        let mut events = events::in_mode(feedback.and_then(events::remark), true);
        if is_rejected {
            events.extend(plan(self.presented_file(payload), Status::Rejected)?);
        }
        Ok(events)
    }

    /// The file that the model has named, if it is in the folder for plans, as Gemini demands.
    fn presented_file(&self, payload: &Value) -> Option<PathBuf> {
        let folder = match self.setup.context.env.var("GEMINI_PLANS_DIR") {
            Some(folder) => PathBuf::from(folder),
            None => {
                let project = Path::new(payload["transcript_path"].as_str()?).ancestors().nth(2)?;
                project.join(payload["session_id"].as_str()?).join("plans")
            }
        };
        let folder = folder.canonicalize().ok()?;
        let name = payload["tool_input"]["plan_filename"].as_str()?.trim();
        let bases = [payload["cwd"].as_str().map(Path::new), Some(&folder)];
        let mut files = bases.into_iter().filter_map(|base| base?.join(name).canonicalize().ok());
        files.find(|file| file.starts_with(&folder) && file.is_file())
    }
}

/// No payload holds the plan, and the next revision overwrites its file.
fn plan(path: Option<PathBuf>, status: Status) -> Result<Vec<Event>> {
    let Some(path) = path else { return Ok(Vec::new()) };
    let text = events::read_plan(&path)?;
    Ok(Vec::from_iter(events::plan(text.as_deref(), status)))
}

/// `result` is what the question tool told the model. It has the answers by their questions' places.
fn answers(arguments: &Value, result: &str) -> Vec<EventKind> {
    let result: Value = json::parse(result.as_bytes()).unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let questions = payload::items(&arguments["questions"]);
    let answered = questions.enumerate().map(|(index, asked)| Answered {
        question: text(&asked["question"]),
        options: match asked["type"].as_str() {
            Some("yesno") => vec!["Yes".to_owned(), "No".to_owned()],
            _ => payload::labels(&asked["options"]),
        },
        choice: text(&result["answers"][index.to_string()]),
        ..Answered::default()
    });
    answered.flat_map(Answered::into_events).collect()
}

#[cfg(test)]
mod tests;
