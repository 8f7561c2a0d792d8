//! Turns records into events. The hook, the import and the search for `#private` come through here.

use std::collections::HashMap;

use plan_to_git_engine::{Event, EventKind, Status};

use super::record::{Act, Outcome, Point, Prompt, Record, Tool};
use super::tools;
use crate::events;
use crate::history::RecordedEvent;

#[derive(Default)]
pub struct Conversation {
    entries: Vec<RecordedEvent>,
    plan_mode: bool,
    /// The latest record of the turn under way, once the agent has done something in it.
    latest: Option<Record>,
    /// The calls whose outcome matters and is still to come, by id.
    awaited: HashMap<String, Awaited>,
    last_markdown_edit: Option<MarkdownEdit>,
    /// The latest prompt that was given at each point of the conversation.
    prompts: HashMap<Point, TurnStart>,
}

struct TurnStart {
    turn: Option<String>,
    /// The index of the turn's first entry.
    entry: usize,
}

enum Awaited {
    Answers,
    /// With the text that was presented, if it is known.
    Verdict(Option<String>),
    /// Whether the edit of this file succeeds.
    Edit(String),
}

/// An edit that may be to the plan's file.
struct MarkdownEdit {
    /// The id of the message with the call.
    message: String,
    file: String,
    text: Option<String>,
}

impl Conversation {
    pub fn in_mode(plan_mode: bool) -> Self {
        Self { plan_mode, ..Self::default() }
    }

    pub fn push(&mut self, mut record: Record) {
        let is_at_work = record.is_work();
        for act in std::mem::take(&mut record.acts) {
            match act {
                Act::Prompt(prompt) => self.prompt(prompt, &record),
                Act::Reply(text) => self.add_in_mode(EventKind::Reply { text }, &record),
                Act::Call { id, message, tool } => self.call(id, message, tool),
                Act::Outcome { id, outcome } => self.outcome(&id, outcome, &record),
                Act::Remark(text) => self.remark(&text, &record),
                Act::Other => {}
                Act::Stop => _ = self.end_turn(),
            }
        }
        if is_at_work {
            self.latest = Some(record);
        }
    }

    /// Whether the call with this id has opened a dialog whose outcome is still to come.
    pub fn awaits_dialog(&self, id: &[u8]) -> bool {
        let is_dialog =
            |awaited: &Awaited| matches!(awaited, Awaited::Answers | Awaited::Verdict(_));
        self.awaited.iter().any(|(call, awaited)| call.as_bytes() == id && is_dialog(awaited))
    }

    pub fn take_entries(&mut self) -> Vec<RecordedEvent> {
        std::mem::take(&mut self.entries)
    }

    pub fn finish(mut self) -> Vec<RecordedEvent> {
        self.end_turn();
        self.entries
    }

    fn prompt(&mut self, prompt: Prompt, record: &Record) {
        self.awaited.clear();
        let start = TurnStart { turn: prompt.turn.clone(), entry: self.end_turn() };
        let earlier = prompt.follows.and_then(|point| self.prompts.insert(point, start));
        // A second prompt from one point: the user has rewound all that came of the first.
        if let Some(earlier) = earlier
            && earlier.turn != prompt.turn
        {
            self.entries.iter_mut().skip(earlier.entry).for_each(|entry| entry.event.undone = true);
        }
        self.plan_mode = prompt.plan_mode.unwrap_or(self.plan_mode);
        self.add_plan(events::plan(prompt.plan.as_deref(), Status::Accepted), record);
        if !prompt.typed.is_empty() {
            self.add_in_mode(EventKind::Prompt { text: prompt.typed }, record);
        }
    }

    fn call(&mut self, id: String, message: Option<String>, tool: Tool) {
        match tool {
            Tool::EnterPlanMode => self.plan_mode = true,
            Tool::Ask => _ = self.awaited.insert(id, Awaited::Answers),
            Tool::Edit { file, text } => {
                self.awaited.insert(id, Awaited::Edit(file.clone()));
                if file.ends_with(".md") {
                    self.last_markdown_edit =
                        message.map(|message| MarkdownEdit { message, file, text });
                }
            }
            Tool::PresentPlan { text, file } => {
                // If one message edits the plan and presents it, the call has the text from before.
                let is_newer = |edit: &MarkdownEdit| {
                    Some(&edit.message) == message.as_ref() && file.is_none_or(|it| it == edit.file)
                };
                let text =
                    self.last_markdown_edit.take().filter(is_newer).map_or(text, |edit| edit.text);
                self.awaited.insert(id, Awaited::Verdict(text));
                self.plan_mode = true;
            }
            Tool::Other => {}
        }
    }

    fn outcome(&mut self, id: &str, outcome: Outcome, record: &Record) {
        match &outcome {
            Outcome::Refused(feedback) => self.remark(feedback, record),
            Outcome::Error(feedback) if self.awaits_dialog(id.as_bytes()) => {
                self.remark(feedback, record)
            }
            _ => {}
        }
        match (self.awaited.remove(id), outcome) {
            (Some(Awaited::Answers), Outcome::Done(result)) => {
                tools::answers(&result).into_iter().for_each(|kind| self.add_in_mode(kind, record));
            }
            (Some(Awaited::Edit(file)), Outcome::Done(_)) => {
                self.add_in_mode(record.edit(&file), record)
            }
            (Some(Awaited::Verdict(_)), Outcome::Done(result)) => {
                self.plan_mode = false;
                self.add_plan(tools::approved_plan(&result), record);
            }
            (Some(Awaited::Verdict(text)), Outcome::Refused(_) | Outcome::Error(_)) => {
                self.add_plan(events::plan(text.as_deref(), Status::Rejected), record);
            }
            (Some(Awaited::Verdict(text)), Outcome::Dismissed) => {
                self.add_plan(events::plan(text.as_deref(), Status::Pending), record);
            }
            _ => {}
        }
    }

    fn add_plan(&mut self, plan: Option<Event>, record: &Record) {
        if let Some(plan) = plan {
            self.add(plan, record);
        }
    }

    fn remark(&mut self, text: &str, record: &Record) {
        if let Some(remark) = events::remark(text) {
            self.add_in_mode(remark, record);
        }
    }

    /// Returns the index that the next turn's first entry will have.
    pub fn end_turn(&mut self) -> usize {
        if let Some(last) = self.latest.take() {
            // Only the hook can say whether tools were used, and only the hook needs to know.
            self.add_in_mode(EventKind::TurnEnd { used_tools: true }, &last);
        }
        self.entries.len()
    }

    fn add_in_mode(&mut self, kind: EventKind, record: &Record) {
        self.add(Event { plan_mode: self.plan_mode, ..kind.into() }, record);
    }

    fn add(&mut self, event: Event, record: &Record) {
        let event = Event {
            at: record.at,
            branch: record.branch.clone(),
            cwd: record.cwd.clone(),
            ..event
        };
        self.entries.push(RecordedEvent { record: record.id.clone(), event });
    }
}
