//! The source `opencode`. OpenCode has no command hooks, so `init` writes a plugin that forwards
//! its calls: `opencode/plugin.js`.

mod install;
mod message;
mod prose;
mod turn;

use std::path::Path;

use plan_to_git_engine::{
    Check, Context, Event, EventKind, Installer, NoSettings, Plugin, Result, Session, Source,
    Status, Value, file, register,
};
use serde::Deserialize;

use self::message::{Message, PLAN_AGENT, Part};
use crate::install::Setup;

/// Only with `OPENCODE_EXPERIMENTAL_PLAN_MODE`.
const PLAN_TOOL: &str = "plan_exit";
const QUESTION_TOOL: &str = "question";
const PLANS: &str = ".opencode/plans/";
const PLAN_LIMIT_MIB: usize = 8;

struct OpenCode {
    setup: Setup,
}

register!(source OpenCode);

impl Plugin for OpenCode {
    const NAME: &str = "opencode";
    const SUMMARY: &str = "Reads what our plugin forwards from OpenCode, and its plan file";
    type Settings = NoSettings;

    fn new(_: NoSettings, context: &Context) -> Result<Self> {
        Ok(Self { setup: Setup::new(&install::AGENT, context) })
    }

    fn check(&self) -> Vec<Check> {
        self.setup.check()
    }
}

impl Source for OpenCode {
    fn read(&self, payload: &Value) -> Result<Option<Session>> {
        let (input, properties) = (&payload["input"], &payload["event"]["properties"]);
        let ids = [&input["sessionID"], &properties["sessionID"], &payload["session"]["id"]];
        let Some(id) = ids.into_iter().find_map(Value::as_str) else { return Ok(None) };
        let is_subagent = payload["session"]["parentID"].is_string();
        let name = payload["event"]["type"].as_str().or(payload["hook"].as_str());
        let events = match (name.unwrap_or_default(), input["tool"].as_str()) {
            _ if is_subagent => return Ok(None),
            ("chat.message", _) => prompt(payload)?,
            ("tool.execute.after", Some(QUESTION_TOOL)) => answers(payload),
            ("question.asked", _) => plan(payload, properties, Status::Pending)?,
            ("question.replied", _) if properties["answers"][0][0] == "No" => {
                plan(payload, &payload["asked"], Status::Rejected)?
            }
            ("tool.execute.after", Some(PLAN_TOOL)) => approval(payload)?,
            ("session.idle", _) => turn::ended(&messages(payload), plan_file(payload)?),
            ("session.updated", _) => {
                let first = payload["session"]["revert"]["messageID"].as_str();
                turn::undone(&messages(payload), first, plan_file(payload)?.is_some())
            }
            _ => return Ok(None),
        };
        Ok(Some(Session {
            id: id.to_owned(),
            agent: install::AGENT.name.to_owned(),
            cwd: payload["directory"].as_str().map(Into::into),
            events,
        }))
    }

    fn installer(&self) -> Option<&dyn Installer> {
        Some(&self.setup)
    }
}

/// The session's latest messages, oldest first. None if they have a shape that we do not know.
fn messages(payload: &Value) -> Vec<Message> {
    Vec::deserialize(&payload["messages"]).unwrap_or_default()
}

fn prompt(payload: &Value) -> Result<Vec<Event>> {
    let output = &payload["output"];
    let Some(agent) = output["message"]["agent"].as_str() else { return Ok(Vec::new()) };
    let mut text = message::text(&Vec::<Part>::deserialize(&output["parts"]).unwrap_or_default());
    let mut events = Vec::new();
    // A slash command's template is not typed, but its argument may ask for privacy.
    if payload["command"].is_string() {
        events.push(EventKind::Remark { text: std::mem::take(&mut text) }.into());
    }
    if let Some(acceptance) = turn::acceptance(&messages(payload), agent, &text)
        && plan_file(payload)?.is_none()
    {
        events.push(acceptance);
        text.clear();
    }
    events.push(Event { plan_mode: agent == PLAN_AGENT, ..EventKind::Prompt { text }.into() });
    Ok(events)
}

fn answers(payload: &Value) -> Vec<Event> {
    let plan_mode = messages(payload).last().is_some_and(Message::is_in_plan_mode);
    let questions = payload["input"]["args"]["questions"].as_array().into_iter().flatten();
    let answers = payload["output"]["metadata"]["answers"].as_array().into_iter().flatten();
    let answered = questions.zip(answers).filter_map(|(asked, chosen)| {
        let question = asked["question"].as_str()?.to_owned();
        let labels: Vec<_> = chosen.as_array()?.iter().filter_map(Value::as_str).collect();
        let answer = Some(labels.join(", ")).filter(|answer| !answer.trim().is_empty())?;
        Some(Event { plan_mode, ..EventKind::Answer { question, answer, secret: false }.into() })
    });
    answered.collect()
}

/// The file is read again, since the user may have edited it while the dialog was open.
fn approval(payload: &Value) -> Result<Vec<Event>> {
    if payload["asked"].is_null() {
        return Ok(vec![EventKind::Accept { text: None }.into()]);
    }
    plan(payload, &payload["asked"], Status::Accepted)
}

/// The plan that `dialog` asks about, if it is the plan tool's dialog.
fn plan(payload: &Value, dialog: &Value, status: Status) -> Result<Vec<Event>> {
    let Some(name) = presented_file(dialog) else { return Ok(Vec::new()) };
    let event = |text| Event { plan_mode: true, ..EventKind::Plan { text, status }.into() };
    Ok(Vec::from_iter(read_plan(payload, &name)?.map(event)))
}

/// The model can word a question of its own like this dialog, so only a file among the plans counts.
fn presented_file(dialog: &Value) -> Option<String> {
    let asked = Some(&dialog["questions"][0]).filter(|asked| asked["header"] == "Build Agent")?;
    let question = asked["question"].as_str()?.replace('\\', "/");
    let name = question.split_whitespace().find_map(|word| word.strip_prefix(PLANS))?;
    (name.ends_with(".md") && !name.contains('/')).then(|| name.to_owned())
}

/// The text of the session's plan file. There is none without the plan tool.
fn plan_file(payload: &Value) -> Result<Option<String>> {
    let session = &payload["session"];
    match (session["time"]["created"].as_u64(), session["slug"].as_str()) {
        (Some(created), Some(slug)) => read_plan(payload, &format!("{created}-{slug}.md")),
        _ => Ok(None),
    }
}

fn read_plan(payload: &Value, name: &str) -> Result<Option<String>> {
    let Some(work_tree) = payload["worktree"].as_str() else { return Ok(None) };
    let path = Path::new(work_tree).join(PLANS).join(name);
    Ok(file::read_text(&path, PLAN_LIMIT_MIB)?.filter(|text| !text.trim().is_empty()))
}

#[cfg(test)]
mod tests;
