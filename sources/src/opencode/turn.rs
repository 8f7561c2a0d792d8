//! The events of a turn that has ended, or that the user has taken back.

use plan_to_git_engine::{Event, EventKind, Status};

use super::message::Message;
use super::{PLAN_TOOL, REVIEW_TOOL, prose, remark};
use crate::events::plan;

const WRITING_TOOLS: [&str; 3] = ["write", "edit", "apply_patch"];

/// The last turn of `messages`. `plan_file` is the text of the session's plan file.
pub fn ended(messages: &[Message], plan_file: Option<String>) -> Vec<Event> {
    // A compaction ends like a turn.
    let Some(last) = messages.last().filter(|last| !last.is_summary()) else { return Vec::new() };
    let Some(turn) = turns(messages).next_back() else { return Vec::new() };

    let parts = turn.iter().flat_map(|message| &message.parts);
    let mut events: Vec<_> =
        parts.filter_map(|it| it.feedback.as_deref()).filter_map(remark).collect();
    events.extend(replies(turn, plan_file.is_some()));
    // The model may end its turn without presenting the file, and `opencode run` has no dialog.
    let tools = || turn.iter().flat_map(Message::tools);
    let has_written = tools().any(|tool| WRITING_TOOLS.contains(&tool));
    if last.is_in_plan_mode() && has_written && !turn.iter().any(presents_plan) {
        events.extend(plan(plan_file.as_deref(), Status::Proposed));
    }
    let end = EventKind::TurnEnd { used_tools: tools().next().is_some() };
    events.push(Event { plan_mode: last.is_in_plan_mode(), ..end.into() });
    events
}

/// The replies and plans from the message `first` on, marked as undone.
pub fn undone(messages: &[Message], first: Option<&str>, has_plan_file: bool) -> Vec<Event> {
    let start = messages.iter().position(|message| Some(&*message.info.id) == first);
    let turns = turns(&messages[start.unwrap_or(messages.len())..]);
    let events = turns.flat_map(|turn| replies(turn, has_plan_file));
    events.map(|event| Event { undone: true, ..event }).collect()
}

/// Each turn begins with its prompt, unless it is so long that its start was not sent.
fn turns(messages: &[Message]) -> impl DoubleEndedIterator<Item = &[Message]> {
    messages.chunk_by(|_, next| !next.begins_turn())
}

fn presents_plan(message: &Message) -> bool {
    message.tools().any(|tool| tool == PLAN_TOOL || tool == REVIEW_TOOL)
}

/// A turn's replies. Where no file or tool holds the plan, the last reply to a prompt may be it.
fn replies(turn: &[Message], has_plan_file: bool) -> Vec<Event> {
    let plans_in_prose = !has_plan_file && !turn.iter().any(presents_plan);
    let mut events = Vec::new();
    for exchange in turn.chunk_by(|_, next| !next.is_prompt()) {
        for message in exchange {
            events.extend(reply(message));
            if presents_plan(message) {
                events.push(EventKind::Presented.into());
            }
        }
        if plans_in_prose && let Some(text) = plan_in_prose(exchange) {
            events.pop();
            events.extend(plan(Some(&text), Status::Proposed));
        }
    }
    events
}

/// The plan in the last of the replies to one prompt.
fn plan_in_prose(exchange: &[Message]) -> Option<String> {
    let last = exchange.last()?;
    if last.is_prompt() || !last.is_in_plan_mode() || last.is_cut_short() || last.is_summary() {
        return None;
    }
    let prompt = exchange.first().filter(|first| first.is_prompt()).map(Message::text);
    prose::plan(&prompt.unwrap_or_default(), &last.text()).map(str::to_owned)
}

fn reply(message: &Message) -> Option<Event> {
    let text = message.text();
    if message.is_prompt() || message.is_summary() || text.trim().is_empty() {
        return None;
    }
    Some(Event { plan_mode: message.is_in_plan_mode(), ..EventKind::Reply { text }.into() })
}
