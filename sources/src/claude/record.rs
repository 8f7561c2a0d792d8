//! One line of a transcript, cut down to what bears on plans.

use std::path::PathBuf;

use jiff::Timestamp;
use memchr::memmem;
use plan_to_git_engine::{EventKind, Result, Value};

use super::prompt::{self, Handover};
use super::tools::{PLAN_TOOL, QUESTION_TOOL};
use crate::transcript::{Line, Object, Peek};

const INTERRUPTION: &str = "[Request interrupted by user";
/// How the error starts after the user's refusal of any tool, and what introduces their feedback.
const REFUSAL: &str = "The user doesn't want to";
const FEEDBACK: &str = "the user said:\n";
/// How the error starts, without feedback, after Escape or when a dialog's client has gone.
const DISMISSALS: [&str; 5] =
    [REFUSAL, "User rejected tool use", "Tool permission", "[Tool call interrupted", INTERRUPTION];
/// A tool's result is parsed only if it has one of these keys.
const RESULT_KEYS: [&str; 2] = [r#""plan""#, r#""questions""#];
const TYPES: [&[u8]; 5] = [b"user", b"assistant", b"system", b"attachment", b"queue-operation"];

#[derive(Default)]
pub struct Record {
    pub id: Option<String>,
    pub prompt_id: Option<String>,
    pub at: Option<Timestamp>,
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    /// A fork has copied it from another session, and stamped its own branch on it.
    pub copied: bool,
    /// The id of the earlier session that a copy, a handover or a summary names.
    pub continues: Option<String>,
    /// The length of its line.
    pub size: usize,
    /// Empty for bookkeeping and summaries.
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

impl Act {
    /// Whether it shows that a turn is under way.
    pub fn is_work(&self) -> bool {
        !matches!(self, Self::Prompt(_) | Self::Remark(_) | Self::Stop)
    }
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
    Edit {
        file: String,
        /// The whole new text, if it is Markdown and so may be a plan.
        text: Option<String>,
    },
    Other,
}

pub enum Outcome {
    /// The result's plan and answers, if it has any.
    Done(Value),
    /// The user said no, with this feedback.
    Refused(String),
    /// Any other error. From a dialog it is the user's feedback, as an SDK client passes it on.
    Error(String),
    /// The dialog was closed without a verdict.
    Dismissed,
    /// The call was malformed.
    Invalid,
}

impl Record {
    pub fn parse(line: &Line) -> Result<Self> {
        let fields = fields(line)?;
        let mut acts = acts(&fields);
        if fields.get("isSidechain").is_true() {
            acts = feedback_among(acts);
        }
        Ok(Self::new(line, &fields, acts))
    }

    /// A line of a subagent's own transcript. A damaged one is empty.
    pub fn of_subagent(line: Line) -> Self {
        let fields = fields(&line).unwrap_or_default();
        Self::new(&line, &fields, acts(&fields))
    }

    /// Reads only when and where the agent was at work, from a record that holds no plan.
    pub fn of_work(line: &Line) -> Option<Self> {
        let fields = fields(line).ok()?;
        let is_work = fields.get("type").exists() && !fields.get("isSidechain").is_true();
        is_work.then(|| Self::new(line, &fields, vec![Act::Other]))
    }

    fn new(line: &Line, fields: &Object, acts: Vec<Act>) -> Self {
        let asked_in = fields.get("requestSessionId").text();
        let asked_elsewhere = asked_in.filter(|id| id.as_bytes() != fields.get("sessionId").word());
        let original = fields.get("forkedFrom").get("sessionId").text().or(asked_elsewhere);
        let hands_over = matches!(acts.first(), Some(Act::Prompt(Prompt { plan: Some(_), .. })));
        let referred = if hands_over || fields.get("isCompactSummary").is_true() {
            prompt::referred_session(&text_of(fields.get("message").get("content")))
        } else {
            None
        };
        Self {
            id: fields.get("uuid").text(),
            prompt_id: fields.get("promptId").text(),
            at: fields.get("timestamp").parse(),
            cwd: fields.get("cwd").text().map(PathBuf::from),
            branch: fields.get("gitBranch").text().filter(|name| !["", "HEAD"].contains(&&**name)),
            copied: original.is_some(),
            continues: referred.or(original),
            size: line.bytes.len(),
            acts,
        }
    }

    pub fn is_work(&self) -> bool {
        self.acts.iter().any(Act::is_work)
    }

    /// The agent may name a file from the folder that it was in at the time.
    pub fn edit(&self, file: &str) -> EventKind {
        EventKind::Edit { path: self.cwd.clone().unwrap_or_default().join(file) }
    }
}

/// A record of bookkeeping, whose first field is its type, gives none. A prompt that is overlong
/// gives the fields before the cut.
fn fields<'a>(line: &Line<'a>) -> Result<Object<'a>> {
    let first = Peek(line.bytes).fields().next();
    let is_bookkeeping =
        first.is_some_and(|(key, value)| key == b"type" && !TYPES.contains(&value.word()));
    if is_bookkeeping || line.bytes.is_empty() {
        return Ok(Object::default());
    }
    let holds_image = line.overlong && Peek(line.bytes).get("type").word() == b"user";
    if holds_image { Ok(Object::new(Peek(line.bytes))) } else { line.object() }
}

/// Of a subagent's record, only what the user typed when asked to allow one of its tools.
fn feedback_among(acts: Vec<Act>) -> Vec<Act> {
    if !acts.iter().any(|act| matches!(act, Act::Outcome { .. })) {
        return Vec::new();
    }
    let feedback = |act| match act {
        Act::Remark(text) | Act::Outcome { outcome: Outcome::Refused(text), .. } => Some(text),
        _ => None,
    };
    acts.into_iter().filter_map(feedback).map(Act::Remark).collect()
}

fn acts(fields: &Object) -> Vec<Act> {
    if fields.get("isMeta").is_true() || fields.get("isCompactSummary").is_true() {
        return Vec::new();
    }
    let remark = |content| vec![Act::Remark(prompt::typed(&text_of(content)))];
    let attachment = fields.get("attachment");
    match (fields.get("type").word(), fields.get("subtype").word()) {
        (b"user", _) => user_acts(fields),
        (b"assistant", _) => assistant_acts(fields.get("message")),
        (b"system", b"stop_hook_summary") => vec![Act::Stop],
        (b"system", b"local_command") | (b"queue-operation", _) => remark(fields.get("content")),
        (b"attachment", _) if attachment.get("type").word() == b"queued_command" => {
            remark(attachment.get("prompt"))
        }
        _ => Vec::new(),
    }
}

/// The text of a message's content, which is a string or a list of blocks.
fn text_of(content: Peek) -> String {
    let blocks = content.items().filter_map(|block| block.get("text").text());
    content.text().unwrap_or_else(|| Vec::from_iter(blocks).join("\n"))
}

fn user_acts(fields: &Object) -> Vec<Act> {
    let content = fields.get("message").get("content");
    let blocks: Vec<_> = content.objects().collect();
    let is_result = |block: &Object| block.get("type").word() == b"tool_result";
    if blocks.iter().any(is_result) {
        // Text beside a result is the user's note.
        let act = |block: &Object| match block.get("text").text() {
            Some(note) => Act::Remark(prompt::typed(&note)),
            None => Act::Outcome {
                id: block.get("tool_use_id").text().unwrap_or_default(),
                outcome: outcome(block, fields),
            },
        };
        return blocks.iter().map(act).collect();
    }
    let text = text_of(content);
    if text.starts_with(INTERRUPTION) {
        return vec![Act::Other];
    }
    prompt_acts(&text, fields)
}

fn prompt_acts(text: &str, fields: &Object) -> Vec<Act> {
    let parent = fields.get("parentUuid").text();
    let handover = Handover::read(text, parent.is_none() && hands_over_bare_plans(fields));
    let plan = fields.get("planContent").text();
    let plan = plan.or_else(|| Some(handover.as_ref()?.plan.to_owned()));
    // After a rewind to the very beginning, the parent is still the last record written.
    let is_first = fields.get("turnPosition").get("turnIndex").parse() == Some(1);
    let prompt = Prompt {
        typed: if plan.is_some() { String::new() } else { prompt::typed(text) },
        turn: fields.get("turnPromptId").text().or_else(|| fields.get("uuid").text()),
        follows: if is_first { Some(Point::Beginning) } else { parent.map(Point::Record) },
        plan_mode: fields.get("permissionMode").text().map(|mode| mode == "plan"),
        plan,
    };
    let feedback = fields.get("planFeedback").text().or(handover.map(|it| it.feedback.to_owned()));
    [Act::Prompt(prompt)].into_iter().chain(feedback.map(Act::Remark)).collect()
}

/// Releases before 2.1.41 may record a "clear context" approval as a bare first prompt.
fn hands_over_bare_plans(fields: &Object) -> bool {
    let version = fields.get("version").text().unwrap_or_default();
    version.split('.').map_while(|number| number.parse::<u32>().ok()).lt([2, 1, 41])
}

fn outcome(block: &Object, fields: &Object) -> Outcome {
    let result = fields.get("toolUseResult");
    if !block.get("is_error").is_true() {
        let matters =
            RESULT_KEYS.iter().any(|key| memmem::find(result.0, key.as_bytes()).is_some());
        return Outcome::Done(if matters { result.value() } else { Value::Null });
    }
    let error = block.get("content").text().or_else(|| result.text()).unwrap_or_default();
    match error.split_once(FEEDBACK) {
        Some((start, feedback)) if start.contains(REFUSAL) => Outcome::Refused(feedback.to_owned()),
        _ if error.starts_with("<tool_use_error>") => Outcome::Invalid,
        _ if DISMISSALS.iter().any(|start| error.starts_with(start)) => Outcome::Dismissed,
        _ if fields.get("holdsPersonsWords").is_true() => Outcome::Refused(error),
        _ => Outcome::Error(error),
    }
}

fn assistant_acts(message: Peek) -> Vec<Act> {
    let [id, model, content] = message.get_each(["id", "model", "content"]);
    // Claude Code's own notices, such as an API's error.
    if model.word() == b"<synthetic>" {
        return Vec::new();
    }
    let blocks = content.objects().filter_map(|block| match block.get("type").word() {
        b"text" => block.get("text").text().map(Act::Reply),
        b"tool_use" => Some(Act::Call {
            id: block.get("id").text()?,
            message: id.text(),
            tool: tool(block.get("name"), block.get("input")),
        }),
        _ => None,
    });
    content.text().map(Act::Reply).into_iter().chain(blocks).collect()
}

fn tool(name: Peek, input: Peek) -> Tool {
    let text = |key| input.get(key).text();
    let edit = |file: String| {
        let text = if file.ends_with(".md") { text("content") } else { None };
        Tool::Edit { file, text }
    };
    match name.parse().unwrap_or_default() {
        "EnterPlanMode" => Tool::EnterPlanMode,
        QUESTION_TOOL => Tool::Ask,
        PLAN_TOOL => Tool::PresentPlan { text: text("plan"), file: text("planFilePath") },
        "Write" | "Edit" | "MultiEdit" => text("file_path").map_or(Tool::Other, edit),
        "NotebookEdit" => text("notebook_path").map_or(Tool::Other, edit),
        _ => Tool::Other,
    }
}
