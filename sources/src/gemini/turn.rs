//! A session's last turn. The payload runs all its replies together, so the end of the transcript
//! is read to part them again, and to find what the tools did between them.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Event, EventKind};

use super::message::{self, ChatMessage, ToolCall};
use super::{PLAN_TOOL, answers};
use crate::events;

/// A session's transcript, and the folder that holds those of its subagents.
pub struct Chat<'a> {
    transcript: &'a Path,
    subagents: PathBuf,
}

/// One message of the model's: its text, and then its calls.
type Step = (String, Vec<ToolCall>);

impl<'a> Chat<'a> {
    pub fn new(transcript: &'a Path, session: &str) -> Self {
        Self { transcript, subagents: transcript.with_file_name(session) }
    }

    /// `response` is the payload's text of the turn. It replaces the transcript's if they differ.
    pub fn ended(&self, response: &str) -> Vec<Event> {
        let steps: Vec<_> = last_turn(self.transcript).collect();
        let used_tools = steps.iter().any(|(_, calls)| !calls.is_empty());
        let written = steps.iter().rev().flat_map(|(text, _)| text.split_whitespace());
        let is_written = written.eq(response.split_whitespace());
        let mut events = self.events(steps, is_written);
        if !is_written && response != "[no response text]" {
            events.push(EventKind::Reply { text: response.to_owned() }.into());
        }
        events.push(EventKind::TurnEnd { used_tools }.into());
        events
    }

    /// Escape fires no hook. A turn that it has cut short ends with a call, and not with a reply.
    pub fn interrupted(&self) -> Vec<Event> {
        let mut steps = last_turn(self.transcript).peekable();
        if steps.peek().is_none_or(|(_, calls)| calls.is_empty()) {
            return Vec::new();
        }
        self.events(steps.collect(), false)
    }

    fn events(&self, latest_first: Vec<Step>, with_replies: bool) -> Vec<Event> {
        let mut events = Vec::new();
        for (text, calls) in latest_first.into_iter().rev() {
            if with_replies && !text.trim().is_empty() {
                events.push(EventKind::Reply { text }.into());
            }
            for call in calls {
                let at = call.at;
                let kinds = self.done_by(call).into_iter();
                events.extend(kinds.map(|kind| events::for_hook(Event { at, ..kind.into() })));
            }
        }
        events
    }

    fn done_by(&self, call: ToolCall) -> Vec<EventKind> {
        if call.name == PLAN_TOOL {
            vec![EventKind::Presented]
        } else if let Some((arguments, result)) = &call.asked {
            answers(arguments, result)
        } else if let Some(id) = &call.subagent {
            edits_of_subagent(&self.subagents.join(id).with_extension("jsonl"))
        } else {
            Vec::from_iter(edit(call))
        }
    }
}

/// The model's messages since the last prompt, latest first.
fn last_turn(transcript: &Path) -> impl Iterator<Item = Step> {
    message::latest_first(transcript, usize::MAX).map_while(step)
}

fn step(message: ChatMessage) -> Option<Step> {
    let ChatMessage::Reply { text, calls } = message else { return None };
    Some((text, calls))
}

fn edits_of_subagent(transcript: &Path) -> Vec<EventKind> {
    let steps: Vec<_> = message::latest_first(transcript, usize::MAX).filter_map(step).collect();
    steps.into_iter().rev().flat_map(|(_, calls)| calls).filter_map(edit).collect()
}

fn edit(call: ToolCall) -> Option<EventKind> {
    let path = call.file?;
    call.has_succeeded.then_some(EventKind::Edit { path })
}
