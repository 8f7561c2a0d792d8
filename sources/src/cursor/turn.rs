//! Reads turns from the end of a transcript. Only there is a plan's text to be found.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use plan_to_git_engine::{Event, EventKind, Status, Value};
use serde::Deserialize;

use crate::transcript::{self, Backward};

const PLAN_TOOL: &str = "CreatePlan";
const EDITING_TOOLS: [&str; 4] = ["Write", "StrReplace", "ApplyPatch", "Delete"];
/// What the editor's Build button sends, as a rule under the plan's name.
const BUILD: &str = "Implement the plan as specified, it is attached for your reference.";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    r#type: String,
    role: String,
    message: Message,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: Vec<Block>,
}

/// A text, or a tool call.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    r#type: String,
    text: String,
    name: String,
    input: Value,
}

#[derive(Default)]
struct Turn {
    /// The command line starts to build without one.
    prompt: Option<String>,
    /// The agent's, latest first.
    blocks: Vec<Block>,
}

impl Turn {
    /// The input of its last call to the plan tool.
    fn plan(&self) -> Option<&Value> {
        self.blocks.iter().find(|block| block.name == PLAN_TOOL).map(|block| &block.input)
    }

    fn edits_the_project(&self) -> bool {
        let is_on_a_plan = |block: &Block| block.input.to_string().contains(".plan.md");
        self.blocks
            .iter()
            .any(|block| EDITING_TOOLS.contains(&&*block.name) && !is_on_a_plan(block))
    }
}

/// A transcript's turns, latest first. One that cannot be read has none.
struct Earlier(Option<Backward<File>>);

impl Earlier {
    fn open(path: &Path) -> Self {
        Self(transcript::open(path).ok().flatten().and_then(|file| Backward::new(file).ok()))
    }
}

impl Iterator for Earlier {
    type Item = Turn;

    fn next(&mut self) -> Option<Turn> {
        let lines = self.0.as_mut()?;
        let mut turn = Turn::default();
        while let Ok(Some(line)) = lines.next_line() {
            let Record { r#type, role, message } = line.parse().unwrap_or_default();
            match role.as_str() {
                "assistant" => turn.blocks.extend(message.content.into_iter().rev()),
                "user" => {
                    turn.prompt = Some(message.content.into_iter().map(|it| it.text).collect());
                    return Some(turn);
                }
                _ if r#type == "turn_ended" && !turn.blocks.is_empty() => break,
                _ => {}
            }
        }
        (!turn.blocks.is_empty()).then_some(turn)
    }
}

/// The last turn of a transcript, and the one before it.
pub struct Turns {
    path: PathBuf,
    last: Turn,
    previous: Turn,
}

impl Turns {
    pub fn read(path: &Path) -> Self {
        let mut turns = Earlier::open(path);
        let last = turns.next().unwrap_or_default();
        let previous = turns.next().unwrap_or_default();
        Self { path: path.to_owned(), last, previous }
    }

    /// A reply as its own hook reports it: the transcript may be late, or switched off.
    pub fn reply(&self, text: &str, plan_mode: Option<bool>) -> Option<Event> {
        // Beside the plan tool's plan, a marked one is only a draft of it.
        if self.last.plan().is_some() {
            return None;
        }
        let plan_mode = plan_mode.unwrap_or_else(|| self.seems_to_plan());
        Some(Event { plan_mode, ..EventKind::Reply { text: text.to_owned() }.into() })
    }

    pub fn events_at_stop(&self, plan_mode: Option<bool>) -> Vec<Event> {
        let plan_mode = plan_mode.unwrap_or_else(|| self.seems_to_plan());
        let mut events = Vec::from_iter(self.accepted_plan());
        events.extend(self.last.plan().and_then(|call| plan(call, Status::Pending)));
        let texts = self.last.blocks.iter().rev().filter(|block| block.r#type == "text");
        events.extend(texts.filter_map(|block| self.reply(&block.text, Some(plan_mode))));
        let used_tools = self.last.blocks.iter().any(|block| block.r#type == "tool_use");
        events.push(Event { plan_mode, ..EventKind::TurnEnd { used_tools }.into() });
        events
    }

    /// The plan that the last turn was started to build. No prompt hook need have fired.
    fn accepted_plan(&self) -> Option<Event> {
        let accepted = match &self.last.prompt {
            Some(prompt) => Build::read(prompt)?.accepted_plan(&self.path)?,
            None if self.last.edits_the_project() => plan(self.previous.plan()?, Status::Accepted)?,
            None => return None,
        };
        // Records have no times, so the work may be anything since the conversation began.
        let began = fs::metadata(&self.path).and_then(|file| file.created()).ok();
        Some(Event { at: began.and_then(|time| Timestamp::try_from(time).ok()), ..accepted })
    }

    /// Only the editor's prompt hook is known to name the mode.
    fn seems_to_plan(&self) -> bool {
        let is_built = self.last.prompt.as_deref().and_then(Build::read).is_some();
        let has_plan = self.last.plan().is_some() || (self.previous.plan().is_some() && !is_built);
        has_plan && !self.last.edits_the_project()
    }
}

/// The prompt of the Build button.
pub struct Build<'a> {
    /// Empty if the prompt names no plan.
    name: &'a str,
}

impl<'a> Build<'a> {
    pub fn read(prompt: &'a str) -> Option<Self> {
        let typed = prompt.split_once("<user_query>").map_or(prompt, |(_, query)| query);
        let (before, _) = typed.split_once(BUILD)?;
        let name = before.trim();
        let starts_a_line = name.is_empty() || before.ends_with('\n');
        (starts_a_line && !name.contains('\n')).then_some(Self { name })
    }

    /// The conversation's last plan of that name. One from another conversation is not accepted.
    pub fn accepted_plan(&self, transcript: &Path) -> Option<Event> {
        Earlier::open(transcript).find_map(|turn| {
            let call = turn.plan().filter(|call| self.name.is_empty() || call["name"] == self.name);
            plan(call?, Status::Accepted)
        })
    }
}

fn plan(call: &Value, status: Status) -> Option<Event> {
    let text = call["plan"].as_str()?.to_owned();
    Some(Event { plan_mode: true, ..EventKind::Plan { text, status }.into() })
}
