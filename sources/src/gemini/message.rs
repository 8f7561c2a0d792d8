//! The messages of a transcript. Old releases keep them in one document, and newer ones as lines.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use plan_to_git_engine::{Value, file};

use super::{PLAN_TOOL, QUESTION_TOOL};
use crate::transcript::{self, Object, Peek};

/// A document has to be read whole.
const DOCUMENT_LIMIT_MIB: usize = 4;
/// How the message starts that Gemini adds when the user leaves plan mode.
const LEFT_PLAN_MODE: &str = "User has manually exited Plan Mode";

pub enum ChatMessage {
    /// What the user typed, or what Gemini sends in their name.
    Prompt {
        leaves_plan_mode: bool,
    },
    Reply {
        text: String,
        calls: Vec<ToolCall>,
    },
}

pub struct ToolCall {
    pub name: String,
    pub has_succeeded: bool,
    pub at: Option<Timestamp>,
    /// What the user was shown of the result, if the call enters or leaves plan mode.
    pub display: String,
    /// The file that it has written.
    pub file: Option<PathBuf>,
    /// The id of the subagent that it has run.
    pub subagent: Option<String>,
    /// The question tool's arguments, and what it told the model.
    pub asked: Option<(Value, String)>,
}

/// The messages in the last `limit` bytes of lines: latest first, and each in its last state.
pub fn latest_first(path: &Path, limit: usize) -> Box<dyn Iterator<Item = ChatMessage>> {
    if path.extension().is_some_and(|extension| extension == "json") {
        let text = file::read_text(path, DOCUMENT_LIMIT_MIB).ok().flatten().unwrap_or_default();
        let messages = Peek(text.as_bytes()).get("messages").items().filter_map(ChatMessage::read);
        return Box::new(Vec::from_iter(messages).into_iter().rev());
    }
    // A message is written again each time that it changes.
    let mut seen = HashSet::new();
    let mut left = Some(limit);
    let lines = transcript::latest_first(path, move |line| {
        left = left?.checked_sub(line.bytes.len());
        let record = Peek(line.bytes);
        let id = record.get("id").word();
        let is_last_state = id.is_empty() || seen.insert(id.to_vec());
        Some(if is_last_state { ChatMessage::read(record) } else { None })
    });
    Box::new(lines.map_while(|within_limit| within_limit).flatten())
}

impl ChatMessage {
    fn read(message: Peek) -> Option<Self> {
        let content = message.get("content");
        let first_part = content.items().next().unwrap_or_default();
        match message.get("type").word() {
            // Tool results are the user's messages too.
            b"user" if !first_part.get("functionResponse").exists() => {
                let text = first_part.get("text").word();
                Some(Self::Prompt { leaves_plan_mode: text.starts_with(LEFT_PLAN_MODE.as_bytes()) })
            }
            // One with a list of parts is Gemini's own addition, or a copy.
            b"gemini" if !first_part.exists() => {
                let calls = message.get("toolCalls").items().map(ToolCall::read).collect();
                Some(Self::Reply { text: content.text().unwrap_or_default(), calls })
            }
            _ => None,
        }
    }
}

impl ToolCall {
    fn read(call: Peek) -> Self {
        let call = Object::new(call);
        let name = call.get("name").text().unwrap_or_default();
        let display = call.get("resultDisplay");
        let mut file = None;
        if matches!(name.as_str(), "write_file" | "replace") {
            file = display
                .get("filePath")
                .parse()
                .or_else(|| call.get("args").get("file_path").parse());
        }
        let asked = (name == QUESTION_TOOL).then(|| {
            let result = call.get("result").items().next().unwrap_or_default();
            (call.get("args").value(), output(result).unwrap_or_default())
        });
        let is_dialog = [PLAN_TOOL, "enter_plan_mode"].contains(&name.as_str());
        Self {
            has_succeeded: call.get("status").word() == b"success",
            at: call.get("timestamp").parse(),
            display: if is_dialog { display.text().unwrap_or_default() } else { String::new() },
            subagent: call.get("agentId").text(),
            name,
            file,
            asked,
        }
    }
}

/// What a tool told the model, if this part of a message is its result.
pub fn output(part: Peek) -> Option<String> {
    part.get("functionResponse").get("response").get("output").text()
}
