//! Reads the turn that has just ended from the end of its transcript.

use std::fs::File;
use std::path::Path;

use plan_to_git_engine::{Event, EventKind, Result};

use super::conversation::Conversation;
use super::record::{Act, Point, Record};
use crate::transcript::{self, Backward};

/// How far before the turn we look for what no hook has reported.
const LOOK_BACK: usize = 16 << 20;

#[derive(Default)]
pub struct Turn {
    /// Latest first.
    records: Vec<Record>,
    /// The turns just before it that were interrupted or rewound, latest first.
    unreported: Vec<Record>,
}

impl Turn {
    pub fn read(path: &Path) -> Result<Self> {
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
                // A turn that no prompt began, but a timer or another hook.
                Some(Act::Stop) if !turn.records.is_empty() => break,
                Some(Act::Stop) | None => {}
                Some(_) => turn.records.push(record),
            }
        }
        Ok(turn)
    }

    /// `last_reply` and `plan_mode` are the payload's word on how the turn ended.
    pub fn into_events(self, last_reply: &str, plan_mode: bool) -> Vec<Event> {
        let acts = || self.records.iter().flat_map(|record| &record.acts);
        let used_tools = acts().any(|act| matches!(act, Act::Call { .. }));
        let is_written =
            acts().any(|act| matches!(act, Act::Reply(it) if it.trim() == last_reply.trim()));

        let mut conversation = Conversation::default();
        self.unreported.into_iter().rev().for_each(|record| conversation.push(record));
        let start = conversation.end_turn();
        self.records.into_iter().rev().for_each(|record| conversation.push(record));
        let entries = conversation.finish().into_iter().enumerate();
        let news = entries.filter(|(index, entry)| match entry.event.kind {
            // Said again, an old plan would move to the current branch.
            EventKind::Reply { .. } => *index >= start || entry.event.undone,
            EventKind::TurnEnd { .. } => false,
            _ => true,
        });
        let mut events: Vec<_> =
            news.map(|(_, it)| Event { at: None, branch: None, cwd: None, ..it.event }).collect();
        if !is_written && !last_reply.trim().is_empty() {
            events.push(EventKind::Reply { text: last_reply.to_owned() }.into());
        }
        if let Some(last @ Event { kind: EventKind::Reply { .. }, .. }) = events.last_mut() {
            last.plan_mode = plan_mode;
        }
        events.push(Event { plan_mode, ..EventKind::TurnEnd { used_tools }.into() });
        events
    }
}

/// Reads on to the point that a prompt follows, and from there to a turn that ended in a Stop.
/// As a rule both are the very next records.
fn unreported(lines: &mut Backward<File>, mut wanted: Option<Point>) -> Result<Vec<Record>> {
    let (mut records, mut left, mut is_turns_end) = (Vec::new(), LOOK_BACK, true);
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
