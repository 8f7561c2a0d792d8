//! Whether Gemini is in plan mode. It records no mode, so this goes by the latest sign of one.

use std::path::Path;

use memchr::memmem;
use plan_to_git_engine::Result;

use super::message::{self, Call, Message};
use super::{APPROVED, PLAN_TOOL};
use crate::transcript::{self, Backward};

const LOOK_BACK: usize = 1 << 20;
const LEFT_BY_USER: &str = "User has manually exited Plan Mode";
/// A line that has none of these holds no sign.
const CUES: [&str; 3] = ["_plan_mode\"", "\"filePath\"", LEFT_BY_USER];

/// Without a sign it is not: a session that starts in plan mode gives none before its first plan.
pub fn is_planning(transcript: &Path) -> bool {
    latest_sign(transcript) == Ok(Some(true))
}

fn latest_sign(path: &Path) -> Result<Option<bool>> {
    if let Some(mut messages) = message::in_document(path)? {
        return Ok(messages.find_map(|message| sign_in(&message)));
    }
    let Some(file) = transcript::open(path)? else { return Ok(None) };
    let mut lines = Backward::new(file)?;
    let mut read = 0;
    while read < LOOK_BACK
        && let Some(line) = lines.next_line()?
    {
        read += line.bytes.len() + 1;
        if CUES.iter().any(|cue| memmem::find(line.bytes, cue.as_bytes()).is_some())
            && let Some(sign) = sign_in(&line.parse().unwrap_or_default())
        {
            return Ok(Some(sign));
        }
    }
    Ok(None)
}

fn sign_in(message: &Message) -> Option<bool> {
    if message.content[0]["text"].as_str().is_some_and(|text| text.starts_with(LEFT_BY_USER)) {
        return Some(false);
    }
    message.tool_calls.iter().rev().find_map(sign_of)
}

fn sign_of(call: &Call) -> Option<bool> {
    let display = call.result_display.as_str().unwrap_or_default();
    let file = call.result_display["filePath"].as_str();
    match call.name.as_str() {
        PLAN_TOOL => Some(!display.starts_with(APPROVED)),
        _ if call.status != "success" => None,
        "enter_plan_mode" => Some(display != "Cancelled"),
        // Plan mode lets the model write nothing but its plan.
        "write_file" | "replace" if file.is_some_and(|file| !file.ends_with(".md")) => Some(false),
        _ => None,
    }
}
