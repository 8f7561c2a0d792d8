//! Whether Gemini is in plan mode. It records no mode, so this goes by the latest sign of one.

use std::path::Path;

use super::message::{self, ChatMessage, ToolCall};
use super::{APPROVED, PLAN_TOOL};

const LOOK_BACK: usize = 1 << 20;

/// False without any sign, although a session that starts in plan mode gives none before its first
/// plan.
pub fn is_planning(transcript: &Path) -> bool {
    let sign = message::latest_first(transcript, LOOK_BACK).find_map(|message| match message {
        ChatMessage::Prompt { leaves_plan_mode } => leaves_plan_mode.then_some(false),
        ChatMessage::Reply { calls, .. } => calls.iter().rev().find_map(sign_of),
    });
    sign.unwrap_or_default()
}

fn sign_of(call: &ToolCall) -> Option<bool> {
    match call.name.as_str() {
        PLAN_TOOL => Some(!call.display.starts_with(APPROVED)),
        _ if !call.has_succeeded => None,
        "enter_plan_mode" => Some(call.display != "Cancelled"),
        // Plan mode lets the model write nothing but its plan.
        _ => (call.file.as_ref()?.extension() != Some("md".as_ref())).then_some(false),
    }
}
