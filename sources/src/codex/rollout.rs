//! Turns the lines of a rollout, Codex's transcript, into events.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use memchr::memmem;
use plan_to_git_engine::{Error, Event, EventKind, Import, Result, Status, Value};
use serde::de::IgnoredAny;

use super::edits::Edits;
use super::question::{self, Question};
use super::record::{Kind, Record};
use super::{citation, prompt};

/// Who reads a rollout, and so what is wanted from it.
#[derive(Clone, Copy, Default)]
pub enum Reader<'a> {
    /// Replies, answers and edits. Prompts have had a hook of their own.
    Hook {
        transcript: &'a Path,
    },
    Import {
        import: &'a dyn Import,
        home: &'a Path,
    },
    /// Only what the user typed.
    #[default]
    Search,
}

#[derive(Default)]
pub struct Parser<'a> {
    reader: Reader<'a>,
    pub events: Vec<Event>,
    /// The branch and folder that new events are placed in.
    pub branch: Option<String>,
    pub cwd: Option<PathBuf>,
    turn: TurnSoFar,
    /// The questions of the calls seen so far, by call id.
    asked: HashMap<String, Vec<Question>>,
    edits: Edits,
    /// The labels of the options in the last script that asked.
    script_labels: Vec<String>,
    /// The calls of running scripts that mention `isSecret`.
    secret_scripts: HashSet<Vec<u8>>,
}

#[derive(Default)]
struct TurnSoFar {
    plan_mode: bool,
    used_tools: bool,
    /// A line was lost, and with it perhaps the mark on a secret question.
    damaged: bool,
    /// The plan that Codex has cut from the next reply. It counts only if that reply never comes.
    plan_item: Option<Event>,
    /// The last event is a reply after which the model has done nothing.
    just_replied: bool,
}

impl<'a> Parser<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, ..Self::default() }
    }

    /// Takes the next line. After an error it is left out, and the parser can go on.
    pub fn feed(&mut self, record: Record) -> Result<()> {
        self.read(record).inspect_err(|_| {
            self.turn.damaged = true;
            self.add_plan_without_reply();
        })
    }

    /// The event that ends the turn. Stop runs before Codex has written the line for it.
    pub fn turn_end(&mut self) -> Event {
        self.add_plan_without_reply();
        let kind = EventKind::TurnEnd { used_tools: self.turn.used_tools };
        Event { plan_mode: self.turn.plan_mode, ..kind.into() }
    }

    /// Adds the plan whose reply has not come, if there is one.
    pub fn add_plan_without_reply(&mut self) {
        self.events.extend(self.turn.plan_item.take());
    }

    fn read(&mut self, record: Record) -> Result<()> {
        let payload = record.payload;
        if matches!(self.reader, Reader::Hook { .. }) {
            let edits = self.edits.read(record);
            self.add(record, edits);
        }
        match record.kind {
            Kind::TurnStart => {
                self.add_plan_without_reply();
                let plan_mode = record.plan_mode().unwrap_or_default();
                self.turn = TurnSoFar { plan_mode, ..TurnSoFar::default() };
            }
            Kind::TurnContext => {
                self.turn.plan_mode = record.plan_mode().unwrap_or(self.turn.plan_mode);
                self.cwd = payload.get("cwd").parse().or(self.cwd.take());
            }
            Kind::TurnEnd => {
                let end = self.turn_end();
                self.add(record, [end.kind]);
            }
            Kind::PlanItem => {
                self.add_plan_without_reply();
                let text = payload.get("item").get("text").text();
                let text = text.map(|text| citation::strip(&text));
                let plan = text.map(|text| EventKind::Plan { text, status: Status::Proposed });
                self.turn.plan_item = plan.map(|plan| self.event(record, plan));
            }
            Kind::Reply => self.reply(record)?,
            Kind::Prompt => self.prompt(record)?,
            Kind::Compacted if self.turn.just_replied => self.drop_summary(record),
            Kind::Call => {
                self.turn.used_tools = true;
                self.turn.just_replied = false;
                self.call(record)?;
            }
            Kind::Output => self.output(record)?,
            Kind::VerifiedAnswer => self.verified_answer(record)?,
            Kind::Damaged => {
                // A full parse can say where the fault lies.
                record.parse::<IgnoredAny>()?;
                return Err(Error::new("not a record of Codex's"));
            }
            _ => {}
        }
        Ok(())
    }

    fn reply(&mut self, record: Record) -> Result<()> {
        let wanted = match self.reader {
            Reader::Import { import, .. } => import.wants_reply(record.content()),
            Reader::Hook { .. } => true,
            Reader::Search => false,
        };
        self.turn.just_replied = false;
        if wanted || record.line.overlong {
            let text = citation::strip(&record.message()?);
            if record.get("metadata").get("compaction_output").parse() != Some(true) {
                self.add(record, [EventKind::Reply { text }]);
                self.turn.just_replied = true;
            }
        }
        self.turn.plan_item = None;
        Ok(())
    }

    /// Takes back the last reply if it was a compaction's summary, which this record then repeats.
    fn drop_summary(&mut self, record: Record) {
        let summary = record.payload.get("message").text().unwrap_or_default();
        self.events.pop_if(|last| match &last.kind {
            EventKind::Reply { text } => summary.trim_end().ends_with(text.trim()),
            _ => false,
        });
    }

    fn prompt(&mut self, record: Record) -> Result<()> {
        let known = |call: &str| self.asked.get(call).cloned().unwrap_or_default();
        let kinds = match self.reader {
            // Only an image makes a prompt overlong.
            _ if record.line.overlong => return Ok(()),
            Reader::Import { home, .. } => prompt::read(&record.message()?, Some(home), known),
            Reader::Search => prompt::read(&record.message()?, None, known),
            Reader::Hook { transcript } if record.contains(prompt::ANSWERS_TAG) => {
                let find = |call: &str| question::find(transcript, call);
                let mut answers = prompt::read(&record.message()?, None, find);
                answers.retain(|kind| {
                    !matches!(kind, EventKind::Prompt { .. } | EventKind::Accept { .. })
                });
                answers
            }
            Reader::Hook { .. } => return Ok(()),
        };
        self.add(record, kinds);
        Ok(())
    }

    fn call(&mut self, record: Record) -> Result<()> {
        let id = || record.payload.get("call_id");
        let name = record.payload.get("name").word();
        if memmem::find(name, question::TOOL.as_bytes()).is_some() {
            let questions = question::asked(&record.parse::<Value>()?["arguments"]);
            self.asked.insert(id().parse().unwrap_or_default(), questions);
        } else if name == b"exec" && self.wants_answers() {
            // A script that is cut short may have lost `isSecret`, so it counts as damage.
            record.line.object()?;
            if record.contains(question::TOOL) {
                let script = record.payload.get("input").text().unwrap_or_default();
                self.script_labels = question::labels_in(&script);
            }
            if record.contains("isSecret") {
                self.secret_scripts.insert(id().word().to_vec());
            }
        }
        Ok(())
    }

    fn output(&mut self, record: Record) -> Result<()> {
        if self.asked.is_empty() && self.secret_scripts.is_empty() {
            return Ok(());
        }
        let id = record.payload.get("call_id");
        if let Some(questions) = id.parse().and_then(|id: &str| self.asked.get(id)) {
            self.add(record, question::from_output(questions, &record.parse::<Value>()?["output"]));
        } else if self.secret_scripts.contains(id.word()) && !record.contains("Script running") {
            self.secret_scripts.remove(id.word());
        }
        Ok(())
    }

    /// This record does not say whether an answer is secret. So an answer is taken for secret
    /// unless we know that no running script asks for one.
    fn verified_answer(&mut self, record: Record) -> Result<()> {
        let payload: Value = record.parse()?;
        if payload["call_id"].as_str().is_some_and(|id| self.asked.contains_key(id)) {
            return Ok(());
        }
        let may_be_secret =
            !self.wants_answers() || !self.secret_scripts.is_empty() || self.turn.damaged;
        self.add(record, question::from_verified(&payload, &self.script_labels, may_be_secret));
        Ok(())
    }

    fn wants_answers(&self) -> bool {
        match self.reader {
            Reader::Import { import, .. } => import.wants_answers(),
            Reader::Hook { .. } | Reader::Search => true,
        }
    }

    fn add(&mut self, record: Record, kinds: impl IntoIterator<Item = EventKind>) {
        for kind in kinds {
            self.events.push(self.event(record, kind));
        }
    }

    fn event(&self, record: Record, kind: EventKind) -> Event {
        Event {
            plan_mode: self.turn.plan_mode,
            at: record.time(),
            branch: self.branch.clone(),
            cwd: self.cwd.clone(),
            ..kind.into()
        }
    }
}
