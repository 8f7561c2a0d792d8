//! Reads the turn that a hook belongs to from the end of its transcript.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use jiff::Timestamp;
use plan_to_git_engine::{Cause, Event, EventKind, Result, Status};

use super::conversation::Conversation;
use super::record::{Record, RecordType};
use crate::events;
use crate::transcript::{self, Backward, Forward, Line};

/// What happened before a hook, since the last prompt or stop.
#[derive(Default)]
pub struct BeforeHook(Conversation);

impl BeforeHook {
    /// Reads what is written so far. A transcript that cannot be read has nothing.
    pub fn read(path: &Path, hook_time: Timestamp) -> Self {
        Self::try_read(path, hook_time).unwrap_or_default()
    }

    fn try_read(path: &Path, hook_time: Timestamp) -> Result<Self> {
        let Some(mut file) = transcript::open(path)? else { return Ok(Self::default()) };
        let (start, end) = bounds(&file, hook_time)?;
        file.seek(SeekFrom::Start(start)).cause("cannot read it")?;
        let mut lines = Forward::new(file.take(end - start));
        let mut conversation = Conversation::new(path);
        while let Some(line) = lines.next_line()? {
            // A damaged line costs only itself.
            _ = conversation.read(&line, |_| true);
            conversation.read_edits(&line);
        }
        Ok(Self(conversation))
    }

    pub fn plan_mode(&self) -> bool {
        self.0.now.plan_mode
    }

    pub fn events_at_stop(self) -> Vec<Event> {
        let end = EventKind::TurnEnd { used_tools: self.0.turn.used_tools };
        let end = Event { plan_mode: self.plan_mode(), ..end.into() };
        let mut events = self.events();
        events.push(end);
        events
    }

    /// Escape fires no hook, so the next prompt has to report the turn that it cut short.
    pub fn events_if_aborted(self) -> Vec<Event> {
        if self.0.turn.is_aborted { self.events() } else { Vec::new() }
    }

    fn events(self) -> Vec<Event> {
        let events = self.0.finish(drop).into_iter().map(|entry| entry.event);
        let unreported = events.filter_map(|event| match event.kind {
            // The dialog's own hook has read the plan's file, before the work could change it.
            EventKind::Plan { status: Status::Accepted | Status::Rejected, .. } => {
                Some(Event { kind: EventKind::Presented, ..event })
            }
            // A prompt has had a hook of its own, and the caller ends the turn.
            EventKind::Prompt { .. } | EventKind::TurnEnd { .. } => None,
            _ => Some(event),
        });
        unreported.map(events::for_hook).collect()
    }
}

/// Whether the transcript has the turn's last reply, or has reached the time of the hook.
pub fn is_written(path: &Path, hook_time: Timestamp) -> bool {
    let answers = transcript::latest_first(path, |line| {
        let (kind, record) = turn_boundary_or_reply(&line)?;
        Some(match kind {
            RecordType::Reply => !record.calls_tools(),
            _ => record.at.is_some_and(|at| at >= hook_time),
        })
    });
    answers.flatten().next().unwrap_or_default()
}

/// The offsets of the last prompt or stop before the hook, and of the first one from then on.
/// A subagent may work on between a stop and a prompt, so that stretch is included.
fn bounds(file: &File, hook_time: Timestamp) -> Result<(u64, u64)> {
    let mut lines = Backward::new(file)?;
    let mut prompt = None;
    let mut end = u64::MAX;
    while let Some(line) = lines.next_line()? {
        let Some((kind, record)) = turn_boundary_or_reply(&line) else { continue };
        let is_before_hook = record.at.is_none_or(|at| at < hook_time);
        match kind {
            RecordType::StopHook if is_before_hook => return Ok((lines.offset(), end)),
            _ if prompt.is_some() => break,
            RecordType::Reply => {}
            _ if is_before_hook => prompt = Some(lines.offset()),
            _ => end = lines.offset(),
        }
    }
    Ok((prompt.unwrap_or(0), end))
}

/// A record of the main agent's that begins a turn, ends one, or is a reply.
fn turn_boundary_or_reply<'a>(line: &Line<'a>) -> Option<(RecordType, Record<'a>)> {
    let kind = RecordType::of(line).ok()??;
    if !matches!(kind, RecordType::Prompt | RecordType::Reply | RecordType::StopHook) {
        return None;
    }
    let record = Record::parse(line).unwrap_or_default();
    (!record.is_subagents && !record.joins_a_turn()).then_some((kind, record))
}
