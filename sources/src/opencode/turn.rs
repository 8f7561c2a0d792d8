//! The events of a turn that has ended, or that the user has taken back.

use plan_to_git_engine::{Event, EventKind, Status};

use super::message::Message;
use super::{PLAN_TOOL, prose};

const BUILD_AGENT: &str = "build";
const WRITING_TOOLS: [&str; 3] = ["write", "edit", "apply_patch"];

/// The last turn of `messages`. `plan_file` is the text of the session's plan file.
pub fn ended(messages: &[Message], plan_file: Option<String>) -> Vec<Event> {
    // A compaction ends like a turn.
    let Some(last) = messages.last().filter(|last| !last.is_summary()) else { return Vec::new() };
    let mut turns = turns(messages).rev();
    let Some(turn) = turns.next() else { return Vec::new() };

    let mut events = Vec::new();
    if plan_file.is_none() {
        events.extend(turns.next().and_then(|previous| turn.accepted_plan(&previous)));
    }
    events.extend(turn.said(plan_file.is_some()));
    // The model may end its turn without presenting the file, and `opencode run` has no dialog.
    let has_written = turn.tools().any(|tool| WRITING_TOOLS.contains(&tool));
    let has_presented = turn.tools().any(|tool| tool == PLAN_TOOL);
    if last.is_in_plan_mode() && has_written && !has_presented {
        events.extend(plan_file.map(draft));
    }
    let end = EventKind::TurnEnd { used_tools: turn.tools().next().is_some() };
    events.push(Event { plan_mode: last.is_in_plan_mode(), ..end.into() });
    events
}

/// The acceptance that a prompt to `agent` stands for, if it follows these messages.
pub fn acceptance(messages: &[Message], agent: &str, prompt: &str) -> Option<Event> {
    let text = turns(messages).next_back()?.plan_accepted_by(agent, prompt)?;
    Some(EventKind::Accept { text: Some(text) }.into())
}

/// What was said from the message `first` on.
pub fn undone(messages: &[Message], first: Option<&str>, has_plan_file: bool) -> Vec<Event> {
    let start = messages.iter().position(|message| Some(&*message.info.id) == first);
    let turns = turns(&messages[start.unwrap_or(messages.len())..]);
    let events = turns.flat_map(|turn| turn.said(has_plan_file));
    events.map(|event| Event { undone: true, ..event }).collect()
}

struct Turn<'a> {
    /// A very long turn comes without its start.
    prompt: Option<&'a Message>,
    replies: &'a [Message],
}

fn turns(messages: &[Message]) -> impl DoubleEndedIterator<Item = Turn<'_>> {
    messages.chunk_by(|_, next| !next.is_prompt()).map(|turn| match turn {
        [prompt, replies @ ..] if prompt.is_prompt() => Turn { prompt: Some(prompt), replies },
        replies => Turn { prompt: None, replies },
    })
}

impl Turn<'_> {
    fn tools(&self) -> impl Iterator<Item = &str> {
        self.replies.iter().flat_map(Message::tools)
    }

    /// Its replies. Where there is no plan file, the last may be the plan.
    fn said(&self, has_plan_file: bool) -> Vec<Event> {
        // A plan marked before the one that was presented was a draft, and must not outlive it.
        let presents = |message: &Message| message.tools().any(|tool| tool == PLAN_TOOL);
        let replies = self.replies.rsplit(presents).next().unwrap_or_default();
        let mut events: Vec<_> = replies.iter().filter_map(reply).collect();
        if !has_plan_file && let Some(plan) = self.plan_in_prose() {
            events.pop();
            events.push(draft(plan));
        }
        events
    }

    fn plan_in_prose(&self) -> Option<String> {
        let last = self.replies.last()?;
        if !last.is_in_plan_mode() || last.is_cut_short() || last.is_summary() {
            return None;
        }
        let prompt = self.prompt.map(Message::text).unwrap_or_default();
        prose::plan(&prompt, &last.text()).map(str::to_owned)
    }

    /// A plan in prose has no dialog. The user accepts it by telling `build` to go ahead. After
    /// any other prompt, the engine judges by the files that change.
    fn plan_accepted_by(&self, agent: &str, prompt: &str) -> Option<String> {
        if agent == BUILD_AGENT && prose::is_go_ahead(prompt) { self.plan_in_prose() } else { None }
    }

    /// Reports the acceptance that began this turn, in case its prompt came without the plan.
    fn accepted_plan(&self, previous: &Self) -> Option<Event> {
        let prompt = self.prompt?;
        let text = previous.plan_accepted_by(&prompt.info.agent, &prompt.text())?;
        let plan = EventKind::Plan { text, status: Status::Accepted };
        Some(Event { plan_mode: true, at: prompt.created(), ..plan.into() })
    }
}

fn reply(message: &Message) -> Option<Event> {
    let text = message.text();
    if message.is_summary() || text.trim().is_empty() {
        return None;
    }
    Some(Event { plan_mode: message.is_in_plan_mode(), ..EventKind::Reply { text }.into() })
}

fn draft(text: String) -> Event {
    Event { plan_mode: true, ..EventKind::Plan { text, status: Status::Proposed }.into() }
}
