//! Reads a session's last turn from the end of its transcript.

use std::path::Path;

use jiff::Timestamp;
use plan_to_git_engine::{Event, EventKind, Status, Value};

use super::conversation::Conversation;
use super::record::{Act, Point, Record};
use super::subagents;
use crate::{events, transcript};

/// How far before the turn we look for what no hook has reported.
const LOOK_BACK: usize = 16 << 20;

/// The events that a Stop brings. In the terminal, the last tenth of a second is not yet in the
/// transcript, so the last reply may have to come from the payload.
pub fn ended(payload: &Value, plan_mode: bool) -> Vec<Event> {
    let text = |key: &str| payload[key].as_str();
    let path = Path::new(text("transcript_path").unwrap_or_default());
    let last_reply = text("last_assistant_message").filter(|reply| !reply.trim().is_empty());
    let mut tail = Tail::read(records(path));
    if tail.is_stale(text("prompt_id"), last_reply) {
        tail = Tail { reported_until: tail.latest_work(), ..Tail::default() };
    }

    let used_tools = tail.acts().any(|act| matches!(act, Act::Call { .. }));
    let unwritten = last_reply.filter(|reply| !tail.has_reply(reply));
    let mut events = tail.into_events(path, plan_mode);
    events.extend(unwritten.map(|text| EventKind::Reply { text: text.to_owned() }.into()));
    let last = events.iter_mut().rfind(|event| !matches!(event.kind, EventKind::Edit { .. }));
    if let Some(last @ Event { kind: EventKind::Reply { .. }, .. }) = last {
        last.plan_mode = plan_mode;
    }
    let is_scheduled = payload["session_crons"].as_array().is_some_and(|all| !all.is_empty());
    let scheduled = is_scheduled.then_some(EventKind::Scheduled);
    let ending = scheduled.into_iter().chain([EventKind::TurnEnd { used_tools }]);
    events.extend(events::in_mode(ending, plan_mode));
    events
}

/// At a prompt, the events of an interrupted turn before it. Escape fires no Stop to report them.
pub fn interrupted(payload: &Value, plan_mode: bool) -> Vec<Event> {
    let path = Path::new(payload["transcript_path"].as_str().unwrap_or_default());
    let is_idle = |record: &Record| !record.is_work() && !matches!(record.acts[..], [Act::Stop]);
    let mut records = records(path).skip_while(is_idle).peekable();
    let last = records.peek().and_then(|record| record.acts.last());
    if matches!(last, None | Some(Act::Stop | Act::Reply(_))) {
        return Vec::new();
    }
    let mut events = Tail::read(records).into_events(path, plan_mode);
    // A marked or pending plan would go to the current branch, which may be another one by now.
    events.retain(|event| {
        !matches!(
            event.kind,
            EventKind::Reply { .. } | EventKind::Plan { status: Status::Pending, .. }
        )
    });
    events
}

/// Latest first. A damaged line costs only itself.
fn records(path: &Path) -> impl Iterator<Item = Record> {
    transcript::latest_first(path, |line| Record::parse(&line).unwrap_or_default())
}

/// The end of a transcript.
#[derive(Default)]
struct Tail {
    /// The last turn, latest first.
    turn: Vec<Record>,
    /// The turns just before it that were interrupted or rewound, latest first.
    unreported: Vec<Record>,
    /// The last turn's Stop hooks are on record already.
    has_stopped: bool,
    /// When the agent last did something before the last turn.
    reported_until: Option<Timestamp>,
}

impl Tail {
    fn read(mut records: impl Iterator<Item = Record>) -> Self {
        let mut tail = Self::default();
        while let Some(record) = records.next() {
            match record.acts.first() {
                Some(Act::Prompt(prompt)) => {
                    tail.read_unreported(&mut records, prompt.follows.clone());
                    tail.turn.push(record);
                    break;
                }
                Some(Act::Stop) if !tail.acts().any(Act::is_work) => tail.has_stopped = true,
                // A turn that no prompt began, but a timer or another hook.
                Some(Act::Stop) => break,
                Some(_) => tail.turn.push(record),
                None => {}
            }
        }
        if tail.reported_until.is_none() {
            tail.reported_until = records.find(Record::is_work).and_then(|record| record.at);
        }
        tail
    }

    /// Reads back past rewound turns to `wanted`, the point at which the last prompt was given, and
    /// then past interrupted turns to one that ended in a Stop. Usually there are none of either.
    fn read_unreported(
        &mut self,
        records: impl Iterator<Item = Record>,
        mut wanted: Option<Point>,
    ) {
        let mut left = LOOK_BACK;
        let mut is_turns_end = true;
        for record in records {
            let Some(rest) = left.checked_sub(record.size) else { break };
            left = rest;
            if wanted.is_some() && wanted == record.id.clone().map(Point::Record) {
                wanted = None;
            }
            if record.is_work() {
                self.reported_until = self.reported_until.or(record.at);
            }
            match &record.acts[..] {
                [] => continue,
                [Act::Stop] if wanted.is_none() => break,
                [.., Act::Reply(_)] if wanted.is_none() && is_turns_end => break,
                [Act::Prompt(prompt), ..] => {
                    wanted = wanted.or(prompt.follows.clone());
                    is_turns_end = true;
                }
                [Act::Remark(_)] => {}
                _ => is_turns_end = false,
            }
            self.unreported.push(record);
        }
    }

    fn acts(&self) -> impl Iterator<Item = &Act> {
        self.turn.iter().flat_map(|record| &record.acts)
    }

    fn latest_work(&self) -> Option<Timestamp> {
        self.turn.iter().find(|record| record.is_work())?.at
    }

    fn has_reply(&self, reply: &str) -> bool {
        self.acts().any(|act| matches!(act, Act::Reply(text) if text.trim() == reply.trim()))
    }

    /// Whether nothing of the payload's turn is written yet, so that this is the turn before.
    /// A turn that has stopped may still be the right one: a hook that is marked `async` runs late.
    fn is_stale(&self, prompt_id: Option<&str>, last_reply: Option<&str>) -> bool {
        let written_id = self.turn.iter().find_map(|record| record.prompt_id.as_deref());
        let has_other_prompt = written_id.zip(prompt_id).is_some_and(|(a, b)| a != b);
        self.has_stopped && (has_other_prompt || last_reply.is_some_and(|it| !self.has_reply(it)))
    }

    /// `plan_mode` holds until a record names the mode.
    fn into_events(self, path: &Path, plan_mode: bool) -> Vec<Event> {
        let mut conversation = Conversation::in_mode(plan_mode);
        self.unreported.into_iter().rev().for_each(|record| conversation.push(record));
        let start = conversation.end_turn();
        self.turn.into_iter().rev().for_each(|record| conversation.push(record));
        let all = conversation.finish().into_iter().map(|entry| entry.event).enumerate();
        let unreported = all.filter(|(index, event)| match event.kind {
            // If it were reported again, an old plan would move to the current branch.
            EventKind::Reply { .. } | EventKind::Plan { status: Status::Pending, .. } => {
                *index >= start || event.undone
            }
            EventKind::Edit { .. } => *index >= start,
            // A prompt has had a hook of its own, and the caller ends the turn.
            EventKind::Prompt { .. } | EventKind::TurnEnd { .. } => false,
            _ => true,
        });
        let mut events: Vec<_> = unreported.map(|(_, event)| event).collect();
        let since = self.reported_until.unwrap_or(Timestamp::MIN);
        events::merge(&mut events, subagents::edits(path, since));
        events.into_iter().map(events::for_hook).collect()
    }
}
