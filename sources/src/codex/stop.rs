//! Reads the turn that a Stop hook ends. In Plan mode its plan is only in the transcript.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use plan_to_git_engine::{Cause, Event, EventKind, Result, Value};

use super::citation;
use super::record::{Kind, Record};
use super::rollout::{Parser, Reader};
use crate::transcript::{self, Backward, Forward};

pub fn ended_turn(payload: &Value) -> Result<Vec<Event>> {
    let mut parser = Parser::new(Reader::Hook);
    let last_reply = payload["last_assistant_message"].as_str().map(citation::strip);
    if let Some(path) = payload["transcript_path"].as_str().map(Path::new) {
        let read = match transcript::open(path) {
            Ok(Some(file)) => read_turn(file, payload["turn_id"].as_str(), &mut parser),
            Err(problem) if last_reply.is_none() => Err(problem),
            _ => Ok(()),
        };
        read.map_err(|problem| problem.within(path.display()))?;
    }
    let end = parser.turn_end();
    let mut events = parser.events;
    if let Some(text) = last_reply.filter(|text| !events.iter().any(|event| covers(event, text))) {
        events.push(Event { plan_mode: end.plan_mode, ..EventKind::Reply { text }.into() });
    }
    events.push(end);
    Ok(events)
}

fn read_turn(mut file: File, turn: Option<&str>, parser: &mut Parser) -> Result<()> {
    let Some(start) = turn_start(&mut file, turn)? else { return Ok(()) };
    file.seek(SeekFrom::Start(start)).cause("cannot read it")?;
    let mut lines = Forward::new(file);
    let mut first = true;
    while let Some(line) = lines.next_line()? {
        let record = Record::new(line);
        if record.kind == Kind::TurnEnd || (record.kind == Kind::TurnStart && !first) {
            break;
        }
        first = false;
        // The payload makes up for a damaged line, but not for a plan past the limit.
        if let Err(problem) = parser.feed(record)
            && line.overlong
            && record.kind == Kind::Reply
        {
            let hint = "`plan-to-git import-codex` takes the turn's other plans";
            return Err(problem.within("a reply of the last turn").hint(hint));
        }
    }
    Ok(())
}

/// The offset of the turn's first line, or of its prompt if that line is lost.
fn turn_start(file: &mut File, turn: Option<&str>) -> Result<Option<u64>> {
    let mut lines = Backward::new(file)?;
    let mut prompt = None;
    while let Some(line) = lines.next_line()? {
        let record = Record::new(line);
        // Turn ids sort by time.
        let order = || match (record.payload.get("turn_id").word(), turn) {
            (b"", _) | (_, None) => Ordering::Equal,
            (id, Some(turn)) => id.cmp(turn.as_bytes()),
        };
        match record.kind {
            Kind::TurnStart => match order() {
                Ordering::Equal => return Ok(Some(lines.offset())),
                Ordering::Less => return Ok(None),
                Ordering::Greater => prompt = None,
            },
            Kind::TurnEnd if order() == Ordering::Less || prompt.is_some() => break,
            Kind::Prompt => prompt = prompt.or(Some(lines.offset())),
            _ => {}
        }
    }
    Ok(prompt)
}

/// Whether an event is the reply that the payload gives, perhaps with its plan cut out.
fn covers(event: &Event, given: &str) -> bool {
    let EventKind::Reply { text } = &event.kind else { return false };
    let mut written = text.lines();
    given.trim().lines().all(|given| written.any(|line| line.trim() == given.trim()))
}
