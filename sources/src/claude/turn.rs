//! Reads the turn that has just ended from the end of its transcript.

use std::fs::File;
use std::path::Path;

use plan_to_git_engine::{Event, EventKind, Result, Status, Value};

use super::conversation::Conversation;
use super::record::{Act, Point, Record};
use crate::history::Entry;
use crate::transcript::{self, Backward};

/// How far before the turn we look for what no hook has reported.
const LOOK_BACK: usize = 16 << 20;

/// The events that a Stop brings. In the terminal, the last tenth of a second is not yet in the
/// transcript, so the payload has the last word.
pub fn events(payload: &Value, plan_mode: bool) -> Vec<Event> {
    let text = |key: &str| payload[key].as_str();
    let last_reply = text("last_assistant_message").filter(|reply| !reply.trim().is_empty());
    let turn = text("transcript_path").and_then(|path| Turn::read(Path::new(path)).ok());
    let turn =
        turn.filter(|turn| !turn.is_stale(text("prompt_id"), last_reply)).unwrap_or_default();

    let used_tools = turn.acts().any(|act| matches!(act, Act::Call { .. }));
    let unwritten = last_reply.filter(|reply| !turn.has_reply(reply));
    let mut events = turn.into_events(plan_mode);
    events.extend(unwritten.map(|text| EventKind::Reply { text: text.to_owned() }.into()));
    if let Some(last @ Event { kind: EventKind::Reply { .. }, .. }) = events.last_mut() {
        last.plan_mode = plan_mode;
    }
    // A scheduled prompt arrives just like a typed one, and would pass for the answer to a closing
    // question. So while one is due, the turn closes with a reply that asks nothing.
    if payload["session_crons"].as_array().is_some_and(|scheduled| !scheduled.is_empty()) {
        events.push(Event { plan_mode, ..EventKind::Reply { text: String::new() }.into() });
    }
    events.push(Event { plan_mode, ..EventKind::TurnEnd { used_tools }.into() });
    events
}

/// The last turn of a transcript.
#[derive(Default)]
struct Turn {
    /// Latest first.
    records: Vec<Record>,
    /// The turns just before it that were interrupted or rewound, latest first.
    unreported: Vec<Record>,
    /// Its Stop hooks are on record already.
    has_stopped: bool,
}

impl Turn {
    fn read(path: &Path) -> Result<Self> {
        let mut turn = Self::default();
        let Some(file) = transcript::open(path)? else { return Ok(turn) };
        let mut lines = Backward::new(file)?;
        while let Some(line) = lines.next_line()? {
            let record = Record::parse(&line).unwrap_or_default();
            match record.acts.first() {
                Some(Act::Prompt(prompt)) => {
                    turn.unreported = unreported(&mut lines, prompt.follows.clone())?;
                    turn.records.push(record);
                    break;
                }
                Some(Act::Stop) if turn.records.is_empty() => turn.has_stopped = true,
                // A turn that no prompt began, but a timer or another hook.
                Some(Act::Stop) => break,
                Some(_) => turn.records.push(record),
                None => {}
            }
        }
        Ok(turn)
    }

    fn acts(&self) -> impl Iterator<Item = &Act> {
        self.records.iter().flat_map(|record| &record.acts)
    }

    fn has_reply(&self, reply: &str) -> bool {
        self.acts().any(|act| matches!(act, Act::Reply(text) if text.trim() == reply.trim()))
    }

    /// Whether it is the turn before the payload's, of which nothing is written yet. One that has
    /// stopped may still be the right one: a hook that is marked `async` runs late.
    fn is_stale(&self, prompt_id: Option<&str>, last_reply: Option<&str>) -> bool {
        let written_id = self.records.iter().find_map(|record| record.prompt_id.as_deref());
        let has_other_prompt = written_id.zip(prompt_id).is_some_and(|(a, b)| a != b);
        self.has_stopped && (has_other_prompt || last_reply.is_some_and(|it| !self.has_reply(it)))
    }

    /// `plan_mode` holds until a record names the mode.
    fn into_events(self, plan_mode: bool) -> Vec<Event> {
        let mut conversation = Conversation::in_mode(plan_mode);
        self.unreported.into_iter().rev().for_each(|record| conversation.push(record));
        let start = conversation.end_turn();
        self.records.into_iter().rev().for_each(|record| conversation.push(record));
        let entries = conversation.finish().into_iter().enumerate();
        let news = entries.filter(|(index, entry)| match entry.event.kind {
            // Said again, an old plan would move to the current branch.
            EventKind::Reply { .. } => *index >= start || entry.event.undone,
            EventKind::TurnEnd { .. } => false,
            // These have had a hook of their own.
            EventKind::Prompt { .. } => false,
            EventKind::Plan { status: Status::Pending, .. } => entry.event.undone,
            _ => true,
        });
        news.map(|(_, Entry { event, .. })| {
            // An approval may be reported only here, after its work. Its time tells the two apart.
            let at = if matches!(event.kind, EventKind::Plan { .. }) { event.at } else { None };
            Event { at, branch: None, cwd: None, ..event }
        })
        .collect()
    }
}

/// Reads on to the point that a prompt follows, and from there to a turn that ended in a Stop.
/// As a rule both are the very next records.
fn unreported(lines: &mut Backward<File>, mut wanted: Option<Point>) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    let mut left = LOOK_BACK;
    let mut is_turns_end = true;
    while let Some(line) = lines.next_line()? {
        let Some(rest) = left.checked_sub(line.bytes.len()) else { break };
        left = rest;
        let record = Record::parse(&line).unwrap_or_default();
        wanted.take_if(
            |point| matches!(point, Point::Record(id) if Some(&*id) == record.id.as_ref()),
        );
        let Some(act) = record.acts.last() else { continue };
        match act {
            Act::Stop if wanted.is_none() => break,
            Act::Reply(_) if wanted.is_none() && is_turns_end => break,
            Act::Prompt(prompt) => wanted = wanted.or(prompt.follows.clone()),
            _ => {}
        }
        is_turns_end = matches!(act, Act::Prompt(_));
        records.push(record);
    }
    Ok(records)
}
