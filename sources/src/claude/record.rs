//! One line of a transcript, cut down to what bears on plans.

use std::path::PathBuf;

use jiff::Timestamp;
use memchr::memmem;
use plan_to_git_engine::{Error, Result, Value};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::prompt;
use super::tools::{PLAN_TOOL, QUESTION_TOOL};
use crate::transcript::{self, Line};

/// The type of the attachment that holds a prompt typed while the agent was at work.
pub const QUEUED_PROMPT: &str = r#""queued_command""#;
const INTERRUPTION: &str = "[Request interrupted by user";
const FEEDBACK: &str = "the user said:\n";
/// How the error starts, without feedback, after Escape or when a dialog's client has gone.
const DISMISSALS: [&str; 4] =
    ["The user doesn't want to", "User rejected tool use", "Tool permission", INTERRUPTION];
/// A tool's result is parsed only if it has one of these keys.
const RESULT_KEYS: [&str; 2] = [r#""plan""#, r#""questions""#];

#[derive(Default)]
pub struct Record {
    pub id: Option<String>,
    pub prompt_id: Option<String>,
    pub at: Option<Timestamp>,
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    /// A fork has copied it from another session, and stamped its own branch on it.
    pub copied: bool,
    /// Empty for bookkeeping, summaries and subagents.
    pub acts: Vec<Act>,
}

pub enum Act {
    Prompt(Prompt),
    Reply(String),
    Call {
        id: String,
        message: Option<String>,
        tool: Tool,
    },
    /// What came of the call with this id.
    Outcome {
        id: String,
        outcome: Outcome,
    },
    /// Something that the user typed within a turn: feedback, a note, or a queued prompt.
    Remark(String),
    /// Something else within a turn, such as the user's interruption of it.
    Other,
    /// The Stop hooks have run.
    Stop,
}

#[derive(Default)]
pub struct Prompt {
    pub typed: String,
    /// The turn that it starts.
    pub turn: Option<String>,
    /// Where in the conversation it was given. A rewind goes back to such a point.
    pub follows: Option<Point>,
    pub plan_mode: Option<bool>,
    /// The plan that the user approved with "clear context", in the session before this one.
    pub plan: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Point {
    Beginning,
    Record(String),
}

pub enum Tool {
    EnterPlanMode,
    PresentPlan {
        text: Option<String>,
        file: Option<String>,
    },
    Ask,
    /// A change to a Markdown file: its whole new text, unless only a part was edited.
    WriteMarkdown {
        text: Option<String>,
        file: String,
    },
    Other,
}

pub enum Outcome {
    /// The result's plan and answers, if it has any.
    Done(Value),
    /// The user said no, with this feedback.
    Refused(String),
    /// The dialog was closed without a verdict.
    Dismissed,
    Failed,
}

impl Record {
    pub fn parse(line: &Line) -> Result<Self> {
        let has = |word: &str| memmem::find(line.bytes, word.as_bytes()).is_some();
        if line.overlong && !has("\"assistant\"") && !has("\"tool_result\"") {
            // A pasted image. It may start a turn, and the line's start may mark that as private.
            let is_prompt = has(r#""type":"user""#) || has(r#""type": "user""#);
            let typed = String::from_utf8_lossy(line.bytes).into_owned();
            let acts = Vec::from_iter(
                is_prompt.then(|| Act::Prompt(Prompt { typed, ..Prompt::default() })),
            );
            return Ok(Self { acts, ..Self::default() });
        }
        let text = line.text()?;
        let raw: Raw = transcript::parse(&text)?;
        let acts = match (raw.r#type.as_str(), raw.message) {
            _ if raw.is_aside() => Vec::new(),
            ("user", Some(message)) => raw.user_acts(&decode(message)?)?,
            ("assistant", Some(message)) => assistant_acts(decode(message)?)?,
            ("system", _) if raw.subtype.as_deref() == Some("stop_hook_summary") => vec![Act::Stop],
            ("attachment", _) => raw.queued_prompt().map(Act::Remark).into_iter().collect(),
            _ => Vec::new(),
        };
        Ok(Self::new(raw, acts))
    }

    /// For a record of the agent's that holds no plan: only when and where it was at work.
    pub fn parse_without_message(line: &Line) -> Result<Self> {
        let text = line.text()?;
        let raw: Raw = transcript::parse(&text)?;
        let is_work = raw.r#type == "assistant" && !raw.is_aside();
        Ok(Self::new(raw, Vec::from_iter(is_work.then_some(Act::Other))))
    }

    fn new(raw: Raw, acts: Vec<Act>) -> Self {
        let asked_elsewhere = raw.request_session_id.is_some_and(|id| Some(id) != raw.session_id);
        Self {
            id: raw.uuid,
            prompt_id: raw.prompt_id,
            at: raw.timestamp.and_then(|text| decode(text).ok()),
            cwd: raw.cwd,
            branch: raw.git_branch.filter(|name| !["", "HEAD"].contains(&name.as_str())),
            copied: asked_elsewhere || raw.forked_from.is_some(),
            acts,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Raw<'a> {
    r#type: String,
    subtype: Option<String>,
    uuid: Option<String>,
    parent_uuid: Option<String>,
    session_id: Option<String>,
    request_session_id: Option<String>,
    cwd: Option<PathBuf>,
    git_branch: Option<String>,
    is_sidechain: bool,
    is_meta: bool,
    is_compact_summary: bool,
    permission_mode: Option<String>,
    plan_content: Option<String>,
    prompt_id: Option<String>,
    turn_prompt_id: Option<String>,
    turn_position: Value,
    version: Option<String>,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    forked_from: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
    attachment: Option<&'a RawValue>,
    tool_use_result: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    id: Option<String>,
    model: Option<String>,
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    r#type: String,
    text: String,
    id: String,
    name: String,
    tool_use_id: String,
    is_error: Option<bool>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
}

impl<'a> Message<'a> {
    fn blocks(&self) -> Result<Vec<Block<'a>>> {
        if self.content.get().starts_with('[') {
            return decode(self.content);
        }
        Ok(vec![Block { r#type: "text".into(), text: decode(self.content)?, ..Block::default() }])
    }
}

impl Raw<'_> {
    /// Whether it is no part of the talk between the user and the main agent.
    fn is_aside(&self) -> bool {
        self.is_sidechain || self.is_meta || self.is_compact_summary
    }

    fn user_acts(&self, message: &Message) -> Result<Vec<Act>> {
        let blocks = message.blocks()?;
        if blocks.iter().any(|block| block.r#type == "tool_result") {
            return Ok(blocks.iter().flat_map(|block| self.result_acts(block)).collect());
        }
        if blocks.iter().any(|block| block.text.starts_with(INTERRUPTION)) {
            return Ok(vec![Act::Other]);
        }
        let text = Vec::from_iter(blocks.iter().map(|block| block.text.as_str())).join("\n");
        let plan = self.plan_content.as_deref().or_else(|| self.handed_over_plan(&text));
        // After a rewind to the very beginning, the parent is still the last record written.
        let is_first = self.turn_position["turnIndex"] == 1;
        let parent = self.parent_uuid.clone().map(Point::Record);
        Ok(vec![Act::Prompt(Prompt {
            typed: if plan.is_some() { String::new() } else { prompt::typed(&text) },
            turn: self.turn_prompt_id.clone().or(self.uuid.clone()),
            follows: if is_first { Some(Point::Beginning) } else { parent },
            plan_mode: self.permission_mode.as_ref().map(|mode| mode == "plan"),
            plan: plan.map(str::to_owned),
        })])
    }

    /// Releases before 2.1.41 may record a "clear context" approval as a bare first prompt.
    fn handed_over_plan<'a>(&self, text: &'a str) -> Option<&'a str> {
        let numbers = self.version.iter().flat_map(|version| version.split('.'));
        let is_old = numbers.map_while(|number| number.parse::<u32>().ok()).lt([2, 1, 41]);
        prompt::handed_over_plan(text, is_old && self.parent_uuid.is_none())
    }

    fn queued_prompt(&self) -> Option<String> {
        let queued = loosely(self.attachment.filter(|it| it.get().contains(QUEUED_PROMPT)));
        queued["prompt"].as_str().map(prompt::typed)
    }

    /// Text beside a result is the user's note, and text in a refusal is their feedback.
    fn result_acts(&self, block: &Block) -> Vec<Act> {
        if block.r#type != "tool_result" {
            return vec![Act::Remark(prompt::typed(&block.text))];
        }
        let outcome = |outcome| Act::Outcome { id: block.tool_use_id.clone(), outcome };
        if block.is_error != Some(true) {
            let matters = |raw: &&RawValue| RESULT_KEYS.iter().any(|key| raw.get().contains(key));
            return vec![outcome(Outcome::Done(loosely(self.tool_use_result.filter(matters))))];
        }
        let error = [block.content, self.tool_use_result].map(loosely);
        let error = error.iter().find_map(Value::as_str).unwrap_or_default();
        vec![outcome(match error.split_once(FEEDBACK) {
            Some((_, feedback)) => Outcome::Refused(feedback.to_owned()),
            None if error.starts_with("<tool_use_error>") => Outcome::Failed,
            None if DISMISSALS.iter().any(|start| error.starts_with(start)) => Outcome::Dismissed,
            // Through the SDK, the error is the user's own words.
            None => Outcome::Refused(error.to_owned()),
        })]
    }
}

fn assistant_acts(message: Message) -> Result<Vec<Act>> {
    // Claude Code's own notices, such as an API's error.
    if message.model.as_deref() == Some("<synthetic>") {
        return Ok(Vec::new());
    }
    let acts = message.blocks()?.into_iter().filter_map(|block| match block.r#type.as_str() {
        "text" => Some(Act::Reply(block.text)),
        "tool_use" => {
            Some(Act::Call { tool: tool(&block), id: block.id, message: message.id.clone() })
        }
        _ => None,
    });
    Ok(acts.collect())
}

fn tool(call: &Block) -> Tool {
    let text = |input: &Value, key: &str| input[key].as_str().map(str::to_owned);
    match call.name.as_str() {
        "EnterPlanMode" => Tool::EnterPlanMode,
        QUESTION_TOOL => Tool::Ask,
        PLAN_TOOL => {
            let input = loosely(call.input);
            Tool::PresentPlan { text: text(&input, "plan"), file: text(&input, "planFilePath") }
        }
        "Write" | "Edit" => {
            let input = loosely(call.input.filter(|input| input.get().contains(".md\"")));
            let write = |file| Tool::WriteMarkdown { text: text(&input, "content"), file };
            text(&input, "file_path").map_or(Tool::Other, write)
        }
        _ => Tool::Other,
    }
}

fn decode<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Result<T> {
    // The parser's own message may quote the text.
    serde_json::from_str(raw.get()).map_err(|_| Error::new("a message of an unknown shape"))
}

fn loosely(raw: Option<&RawValue>) -> Value {
    raw.and_then(|raw| decode(raw).ok()).unwrap_or_default()
}
