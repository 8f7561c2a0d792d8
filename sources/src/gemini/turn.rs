//! The turn that has just ended. The payload runs all its replies together, so the end of the
//! transcript is read to part them again, and to see whether tools were used.

use std::collections::HashSet;
use std::path::Path;

use plan_to_git_engine::{EventKind, Result};

use super::PLAN_TOOL;
use super::message::{self, Message};
use crate::transcript::{self, Backward};

pub fn events(transcript: &Path, response: &str) -> Vec<EventKind> {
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
    replies.chain([EventKind::TurnEnd { used_tools }]).collect()
}

/// The messages since the last prompt, latest first.
fn messages(path: &Path) -> Result<Vec<Message>> {
    if let Some(all) = message::in_document(path)? {
        return Ok(all.take_while(|message| !message.is_prompt()).collect());
    }
    let mut messages = Vec::new();
    let mut seen = HashSet::new();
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
