//! The source `opencode`. OpenCode has no command hooks, so `init` writes a plugin that forwards
//! its calls: `opencode/plugin.js`.

mod install;
mod message;
mod plan_file;
mod prose;
mod review;
mod turn;

use std::path::PathBuf;

use plan_to_git_engine::{
    Check, Context, Event, EventKind, Installer, NoSettings, Plugin, Result, Session, Source,
    Value, is_marked_private, register,
};
use serde::Deserialize;

use self::message::{Message, PLAN_AGENT, Part};
use self::plan_file::PLAN_TOOL;
use self::review::REVIEW_TOOL;
use crate::events::{self, Answered};
use crate::install::Setup;
use crate::payload::{self, items};

const QUESTION_TOOL: &str = "question";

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
        let properties = &payload["event"]["properties"];
        let ids =
            [&payload["input"]["sessionID"], &properties["sessionID"], &payload["session"]["id"]];
        let Some(id) = ids.into_iter().find_map(Value::as_str) else { return Ok(None) };
        let is_subagent = payload["session"]["parentID"].is_string();
        if is_subagent {
            return Ok(None);
        }
        let edits: Vec<_> = edits(payload).collect();
        let of_call = events_of_call(payload)?;
        // The plugin lists each edit only once, and with whichever call comes next.
        if of_call.is_none() && edits.is_empty() {
            return Ok(None);
        }
        let mut events = Vec::from_iter(private_mark(payload));
        events.extend(edits);
        events.extend(of_call.unwrap_or_default());
        let cwd = payload::path(&payload["directory"]);
        Ok(Some(events::session(install::AGENT.name, id, cwd, events)))
    }

    fn installer(&self) -> Option<&dyn Installer> {
        Some(&self.setup)
    }
}

/// `None` if the call is of no interest.
fn events_of_call(payload: &Value) -> Result<Option<Vec<Event>>> {
    let name = payload["event"]["type"].as_str().or(payload["hook"].as_str());
    // Messages of a shape that we do not know count as none.
    let messages = Vec::<Message>::deserialize(&payload["messages"]).unwrap_or_default();
    let properties = &payload["event"]["properties"];
    Ok(Some(match (name.unwrap_or_default(), payload["input"]["tool"].as_str()) {
        ("chat.message", _) => prompt(payload),
        ("tool.execute.after", Some(QUESTION_TOOL)) => answers(payload, &messages),
        ("tool.execute.before" | "tool.execute.after", Some(REVIEW_TOOL)) => {
            review::read(&payload["input"]["args"], &payload["output"]["output"], &messages)?
        }
        ("question.asked", _) => plan_file::presented(payload)?,
        ("question.replied", _) if properties["answers"][0][0] == "No" => {
            plan_file::refused(payload)?
        }
        ("tool.execute.after", Some(PLAN_TOOL)) => plan_file::approved(payload)?,
        ("session.idle", _) => turn::ended(&messages, plan_file::of_session(payload)?),
        ("session.updated", _) => {
            let first = payload["session"]["revert"]["messageID"].as_str();
            turn::undone(&messages, first, plan_file::of_session(payload)?.is_some())
        }
        _ => return Ok(None),
    }))
}

/// OpenCode keeps no transcript file to consult. So each call brings the words like `#private` that
/// were typed in the session, or in one that it was forked from.
fn private_mark(payload: &Value) -> Option<Event> {
    let mark = texts(&payload["marks"]).find(|word| is_marked_private(word))?;
    remark(mark)
}

/// The files that the agent and its subagents have edited since the last call that listed any.
fn edits(payload: &Value) -> impl Iterator<Item = Event> {
    let paths = texts(&payload["edits"]).map(PathBuf::from);
    paths.filter(|path| !plan_file::is_plan_file(path)).map(|path| EventKind::Edit { path }.into())
}

fn prompt(payload: &Value) -> Vec<Event> {
    let output = &payload["output"];
    let Some(agent) = output["message"]["agent"].as_str() else { return Vec::new() };
    let text = message::text(&Vec::<Part>::deserialize(&output["parts"]).unwrap_or_default());
    let prompt =
        |text| Event { plan_mode: agent == PLAN_AGENT, ..EventKind::Prompt { text }.into() };
    if payload["busy"] == true {
        Vec::from_iter(remark(&text))
    } else if payload["command"].is_string() {
        // A slash command's template is no answer, but its argument may ask for privacy.
        remark(&text).into_iter().chain([prompt(String::new())]).collect()
    } else {
        vec![prompt(text)]
    }
}

fn answers(payload: &Value, messages: &[Message]) -> Vec<Event> {
    let plan_mode = messages.last().is_some_and(Message::is_in_plan_mode);
    let questions = items(&payload["input"]["args"]["questions"]);
    let pairs = questions.zip(items(&payload["output"]["metadata"]["answers"]));
    let answered = pairs.filter_map(|(asked, chosen)| {
        Some(Answered {
            question: asked["question"].as_str()?.to_owned(),
            options: payload::labels(&asked["options"]),
            choice: texts(chosen).collect::<Vec<_>>().join(", "),
            ..Answered::default()
        })
    });
    events::in_mode(answered.flat_map(Answered::into_events), plan_mode)
}

fn remark(text: &str) -> Option<Event> {
    events::remark(text).map(Event::from)
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(Value::as_str)
}

#[cfg(test)]
mod tests;
