//! Reads the turn that a hook belongs to from the end of its transcript.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use plan_to_git_engine::{Cause, Event, EventKind, Result, Status};

use super::conversation::Conversation;
use super::record::{Record, RecordType};
use crate::transcript::{self, Backward, Forward};

/// How long the transcript may take to catch up. It needs a tenth of a second as a rule.
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(20);

/// What happened before a hook, since the last prompt or stop.
#[derive(Default)]
pub struct Turn {
    conversation: Conversation,
    /// The transcript has reached the time of the hook.
    has_caught_up: bool,
}

impl Turn {
    /// Reads what is written so far. A transcript that cannot be read gives an empty turn.
    pub fn read(path: &Path, hook_time: Timestamp) -> Self {
        Self::try_read(path, hook_time).unwrap_or_default()
    }

    /// Reads the turn once all of it is written.
    pub fn wait(path: &Path, hook_time: Timestamp) -> Self {
        let deadline = Instant::now() + PATIENCE;
        loop {
            thread::sleep(PAUSE);
            let turn = Self::read(path, hook_time);
            if turn.is_written() || Instant::now() > deadline {
                return turn;
            }
        }
    }

    fn try_read(path: &Path, hook_time: Timestamp) -> Result<Self> {
        let Some(mut file) = transcript::open(path)? else { return Ok(Self::default()) };
        let (start, end) = bounds(&file, hook_time)?;
        file.seek(SeekFrom::Start(start)).cause("cannot read it")?;
        let mut lines = Forward::new(file.take(end.map_or(u64::MAX, |end| end - start)));
        let mut conversation = Conversation::new(path);
        while let Some(line) = lines.next_line()? {
            // A damaged line costs only itself.
            let _ = conversation.read(&line, |_| true);
        }
        Ok(Self { conversation, has_caught_up: end.is_some() })
    }

    pub fn is_written(&self) -> bool {
        self.has_caught_up || self.conversation.turn.has_last_reply
    }

    pub fn plan_mode(&self) -> bool {
        self.conversation.now.plan_mode
    }

    pub fn events_at_stop(self) -> Vec<Event> {
        let end = EventKind::TurnEnd { used_tools: self.conversation.turn.used_tools };
        let end = Event { plan_mode: self.plan_mode(), ..end.into() };
        let mut events = self.unreported();
        events.push(end);
        events
    }

    /// Escape fires no hook, so the next prompt has to report the turn that it cut short.
    pub fn events_if_aborted(self) -> Vec<Event> {
        if self.conversation.turn.is_aborted { self.unreported() } else { Vec::new() }
    }

    /// Prompts, answers and verdicts have had hooks of their own.
    fn unreported(self) -> Vec<Event> {
        let events = self.conversation.finish().into_iter().map(|entry| entry.event);
        let news = events.filter(|event| match event.kind {
            EventKind::Plan { status, .. } => matches!(status, Status::Pending | Status::Proposed),
            EventKind::Reply { .. } => true,
            _ => false,
        });
        news.map(|event| Event { at: None, branch: None, cwd: None, ..event }).collect()
    }
}

/// The offsets of the last prompt or stop before the hook, and of the first one from then on.
fn bounds(file: &File, hook_time: Timestamp) -> Result<(u64, Option<u64>)> {
    let mut lines = Backward::new(file)?;
    let mut end = None;
    while let Some(line) = lines.next_line()? {
        if !matches!(RecordType::of(&line), Ok(Some(RecordType::Prompt | RecordType::StopHook))) {
            continue;
        }
        let record: Record = line.parse().unwrap_or_default();
        if record.agent_id.is_some() || record.data.joins_a_turn() {
            continue;
        }
        if record.timestamp.is_none_or(|at| at < hook_time) {
            return Ok((lines.offset(), end));
        }
        end = Some(lines.offset());
    }
    Ok((0, end))
}
