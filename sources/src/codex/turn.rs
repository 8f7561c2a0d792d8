//! Reads from the end of the transcript what no payload tells: the mode, and a Plan-mode plan.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use jiff::Timestamp;
use plan_to_git_engine::{Cause, Event, EventKind, Result, Value};

use super::record::{Kind, Record};
use super::rollout::{Parser, Reader};
use super::{citation, subagents};
use crate::events;
use crate::transcript::{self, Backward, Forward};

/// The events of the turn that a hook ends.
pub fn ended(payload: &Value) -> Result<Vec<Event>> {
    let path = Path::new(payload["transcript_path"].as_str().unwrap_or_default());
    let mut parser = Parser::new(Reader::Hook { transcript: path });
    let last_reply = payload["last_assistant_message"].as_str().map(citation::strip);
    let read = match transcript::open(path) {
        Ok(Some(file)) => read_turn(path, &file, payload["turn_id"].as_str(), &mut parser),
        Err(problem) if last_reply.is_none() => Err(problem),
        _ => Ok(()),
    };
    read.map_err(|problem| problem.within(path.display()))?;
    let end = parser.turn_end();
    let mut events: Vec<_> = parser.events.into_iter().map(events::for_hook).collect();
    if let Some(text) = last_reply.filter(|text| !events.iter().any(|event| covers(event, text))) {
        events.push(Event { plan_mode: end.plan_mode, ..EventKind::Reply { text }.into() });
    }
    events.push(end);
    Ok(events)
}

/// What the transcript says of the turn that is under way.
#[derive(Default)]
pub struct TurnUnderWay {
    /// `None` if the turn is not on record.
    pub plan_mode: Option<bool>,
    /// If the turn has only just begun, the drafts, answers and edits of an interrupted turn before
    /// it. No Stop hook has reported those.
    pub interrupted: Vec<Event>,
}

impl TurnUnderWay {
    /// A transcript that cannot be read says nothing. The turn's Stop hook reports the cause.
    pub fn of(payload: &Value) -> Self {
        let mut current = Self::default();
        let path = Path::new(payload["transcript_path"].as_str().unwrap_or_default());
        if let Ok(Some(file)) = transcript::open(path) {
            _ = current.read(path, &file, payload["turn_id"].as_str());
        }
        current
    }

    fn read(&mut self, path: &Path, file: &File, turn: Option<&str>) -> Result<()> {
        let mut lines = Backward::new(file)?;
        let mut has_worked = false;
        while let Some(line) = lines.next_line()? {
            let record = Record::new(line);
            match record.kind {
                Kind::TurnStart | Kind::TurnContext if order(record, turn).is_eq() => {
                    self.plan_mode = self.plan_mode.or(record.plan_mode());
                }
                Kind::Reply | Kind::Call => has_worked = true,
                Kind::TurnEnd if record.is_interruption() && !has_worked => {
                    let id: Option<String> = record.payload.get("turn_id").parse();
                    self.interrupted = interrupted(path, file, id.as_deref())?;
                    break;
                }
                Kind::TurnStart | Kind::TurnEnd | Kind::RolledBack => break,
                _ => {}
            }
        }
        Ok(())
    }
}

/// Leaves out marked plans: those go to the current branch, which may be another one by now.
fn interrupted(path: &Path, file: &File, turn: Option<&str>) -> Result<Vec<Event>> {
    let mut parser = Parser::new(Reader::Hook { transcript: path });
    read_turn(path, file, turn, &mut parser)?;
    parser.add_plan_without_reply();
    let mut events: Vec<_> = parser.events.into_iter().map(events::for_hook).collect();
    events.retain(|event| event.plan_mode || !matches!(event.kind, EventKind::Reply { .. }));
    Ok(events)
}

fn read_turn(path: &Path, mut file: &File, turn: Option<&str>, parser: &mut Parser) -> Result<()> {
    let Some(start) = turn_start(file, turn)? else { return Ok(()) };
    file.seek(SeekFrom::Start(start)).cause("cannot read it")?;
    let mut lines = Forward::new(file);
    let mut is_first = true;
    while let Some(line) = lines.next_line()? {
        let record = Record::new(line);
        if record.kind == Kind::TurnEnd || (record.kind == Kind::TurnStart && !is_first) {
            break;
        }
        is_first = false;
        // The payload makes up for a damaged line, but not for a plan past the limit.
        if let Err(problem) = parser.feed(record)
            && line.overlong
            && record.kind == Kind::Reply
        {
            let hint = "`plan-to-git import-codex` takes the turn's other plans";
            return Err(problem.within("a reply of the last turn").hint(hint));
        }
    }
    let by_subagents = subagents::edits(path, || previous_work(file, start));
    events::merge(&mut parser.events, by_subagents);
    Ok(())
}

/// When the agent last did something before this offset. A hook has reported all that is older.
fn previous_work(file: &File, offset: u64) -> Option<Timestamp> {
    let mut lines = Backward::before(file, offset);
    while let Some(line) = lines.next_line().ok()? {
        let record = Record::new(line);
        if matches!(record.kind, Kind::Reply | Kind::Call | Kind::Output) {
            return record.time();
        }
    }
    None
}

/// The offset of the turn's first line, or of its prompt if that line is lost.
fn turn_start(file: &File, turn: Option<&str>) -> Result<Option<u64>> {
    let mut lines = Backward::new(file)?;
    let mut prompt = None;
    while let Some(line) = lines.next_line()? {
        let record = Record::new(line);
        match record.kind {
            Kind::TurnStart => match order(record, turn) {
                Ordering::Equal => return Ok(Some(lines.offset())),
                Ordering::Less => return Ok(None),
                Ordering::Greater => prompt = None,
            },
            Kind::TurnEnd if order(record, turn).is_lt() || prompt.is_some() => break,
            Kind::Prompt => prompt = prompt.or(Some(lines.offset())),
            _ => {}
        }
    }
    Ok(prompt)
}

/// Whether a record's turn came before or after `turn`. Turn ids sort by time.
fn order(record: Record, turn: Option<&str>) -> Ordering {
    match (record.payload.get("turn_id").word(), turn) {
        (b"", _) | (_, None) => Ordering::Equal,
        (id, Some(turn)) => id.cmp(turn.as_bytes()),
    }
}

/// Whether an event is the reply that the payload gives, perhaps with its plan cut out.
fn covers(event: &Event, given: &str) -> bool {
    let EventKind::Reply { text } = &event.kind else { return false };
    let mut written = text.lines();
    given.trim().lines().all(|given| written.any(|line| line.trim() == given.trim()))
}
