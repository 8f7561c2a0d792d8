//! The turn that has just ended. The payload runs all its replies together, so the end of the
//! transcript is read to part them again, and to see whether tools were used.

use std::collections::HashSet;
use std::path::Path;

use plan_to_git_engine::{Event, EventKind, Result, Value, file, json};
use serde::Deserialize;

use super::PLAN_TOOL;
use crate::transcript::{self, Backward};

/// Old releases keep a transcript as one document, which has to be read whole.
const DOCUMENT_LIMIT_MIB: usize = 4;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: String,
    r#type: String,
    /// A string, or a list of parts.
    content: Value,
    tool_calls: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    name: String,
}

#[derive(Deserialize)]
struct Document {
    messages: Vec<Message>,
}

impl Message {
    /// Tool results are the user's messages too.
    fn is_prompt(&self) -> bool {
        self.r#type == "user" && self.content[0].get("functionResponse").is_none()
    }

    fn reply(&self) -> Option<&str> {
        self.content.as_str().filter(|text| self.r#type == "gemini" && !text.trim().is_empty())
    }
}

pub fn events(transcript: &Path, response: &str) -> Vec<Event> {
    let mut messages = messages(transcript).unwrap_or_default();
    messages.reverse();
    let used_tools = messages.iter().any(|message| !message.tool_calls.is_empty());
    let written = messages.iter().filter_map(Message::reply).flat_map(str::split_whitespace);
    let replies: Vec<_> = if written.eq(response.split_whitespace()) {
        // A plan marked before the one that was presented was a draft, and must not outlive it.
        let presents = |it: &Message| it.tool_calls.iter().any(|call| call.name == PLAN_TOOL);
        let since = messages.rsplit(presents).next().unwrap_or_default();
        since.iter().filter_map(Message::reply).collect()
    } else {
        Vec::from_iter(Some(response).filter(|&text| text != "[no response text]"))
    };
    let replies = replies.into_iter().map(|text| EventKind::Reply { text: text.to_owned() });
    replies.chain([EventKind::TurnEnd { used_tools }]).map(Event::from).collect()
}

/// The messages since the last prompt, latest first.
fn messages(path: &Path) -> Result<Vec<Message>> {
    if path.extension().is_some_and(|extension| extension == "json") {
        let text = file::read_text(path, DOCUMENT_LIMIT_MIB)?.unwrap_or_default();
        let all = json::parse(text.as_bytes()).map_or(Vec::new(), |it: Document| it.messages);
        return Ok(all.into_iter().rev().take_while(|message| !message.is_prompt()).collect());
    }
    let (mut messages, mut seen) = (Vec::new(), HashSet::new());
    let Some(file) = transcript::open(path)? else { return Ok(messages) };
    let mut lines = Backward::new(file)?;
    while let Some(line) = lines.next_line()? {
        let message: Message = line.parse().unwrap_or_default();
        if message.is_prompt() {
            break;
        }
        // A message is written again each time that it changes.
        if message.r#type == "gemini" && seen.insert(message.id.clone()) {
            messages.push(message);
        }
    }
    Ok(messages)
}
