//! Turns records into events. The hook, the import and the search for `#private` come through here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem;
use plan_to_git_engine::{Error, Event, EventKind, Result, Status, Value};

use super::PLAN_FILE;
use super::plan_file::{PlanFile, Step};
use super::record::{Location, Record, RecordType};
use super::tools::{self, PLAN_TOOL, QUESTION_TOOL};
use crate::history::RecordedEvent;
use crate::privacy::TypedTextReader;
use crate::transcript::{Line, Peek};

#[derive(Default)]
pub struct Conversation {
    pub started: Option<Timestamp>,
    pub now: EventContext,
    pub turn: TurnState,
    entries: Vec<RecordedEvent>,
    /// The tool and arguments of the calls that bear on a plan and have no outcome yet, by id.
    awaited: HashMap<Vec<u8>, (String, Value)>,
    /// The latest step's end, unparsed. Of several in a row, only the last can end a turn.
    step_end: Vec<u8>,
    plan_file: PlanFile,
    /// For each plan among the entries, by index: the point of the plan file that has its text.
    plans: Vec<(usize, usize)>,
    /// The files of the edits that have no outcome yet, by call id.
    edits: HashMap<Vec<u8>, PathBuf>,
}

/// What an event takes from the records up to it.
#[derive(Clone, Default)]
pub struct EventContext {
    record: Option<String>,
    at: Option<Timestamp>,
    pub location: Location,
    pub plan_mode: bool,
}

/// The turn under way.
#[derive(Default)]
pub struct TurnState {
    /// The context of its latest record. The mode and the branch may change before the next prompt.
    latest: Option<EventContext>,
    pub used_tools: bool,
    /// The plan file has changed in plan mode, and no dialog has shown it since.
    has_draft: bool,
    pub is_aborted: bool,
}

impl Conversation {
    pub fn new(transcript: &Path) -> Self {
        Self { plan_file: PlanFile::beside(transcript), ..Self::default() }
    }

    /// Takes the next line. Most are passed over without being parsed, and so are the replies
    /// that `wants_reply` refuses.
    pub fn read(&mut self, line: &Line, wants_reply: impl Fn(&[u8]) -> bool) -> Result<()> {
        let Some(kind) = RecordType::of(line)? else { return Ok(()) };
        let data = |key| Peek(line.bytes).get("data").get(key).word();
        let is_wanted = match kind {
            RecordType::Reply => wants_reply(data("content")),
            RecordType::Call => {
                [PLAN_TOOL, QUESTION_TOOL].map(str::as_bytes).contains(&data("toolName"))
                    || memmem::find(line.bytes, PLAN_FILE.as_bytes()).is_some()
            }
            RecordType::Outcome => {
                !self.awaited.is_empty() && self.awaited.contains_key(data("toolCallId"))
            }
            RecordType::StopHook => false,
            RecordType::StepEnd => {
                line.bytes.clone_into(&mut self.step_end);
                false
            }
            // A prompt that is too long to parse still ends the turn before it.
            RecordType::Prompt if line.overlong => {
                self.parse_step_end();
                self.end_turn();
                false
            }
            _ => true,
        };
        if is_wanted {
            self.parse_step_end();
            self.push(kind, &Record::parse(line)?);
        }
        Ok(())
    }

    /// Adds the edits that a line reports as done, also a subagent's.
    pub fn read_edits(&mut self, line: &Line) {
        let data = || Peek(line.bytes).get("data");
        match RecordType::of(line) {
            // Older releases do not list a call's files in its outcome.
            Ok(Some(RecordType::Call)) => {
                let [id, tool, arguments] =
                    data().get_each(["toolCallId", "toolName", "arguments"]);
                if matches!(tool.word(), b"create" | b"edit") {
                    let path = arguments.get("path").parse();
                    self.edits.extend(path.map(|path| (id.word().to_vec(), path)));
                }
            }
            Ok(Some(RecordType::Outcome)) => {
                let [id, success, listed] = data().get_each(["toolCallId", "success", "fileEdits"]);
                let mut paths = Vec::from_iter(self.edits.remove(id.word()));
                if listed.exists() {
                    paths = listed.items().filter_map(|edit| edit.get("path").parse()).collect();
                }
                if success.is_true() {
                    paths.into_iter().for_each(|path| self.add_now(EventKind::Edit { path }));
                }
            }
            _ => {}
        }
    }

    /// `skip` is told of a plan whose text cannot be known.
    pub fn finish(mut self, skip: impl Fn(Error)) -> Vec<RecordedEvent> {
        self.parse_step_end();
        self.end_turn();
        for (index, point) in self.plans {
            let kind = &mut self.entries[index].event.kind;
            let EventKind::Plan { text, status } = kind else { continue };
            match self.plan_file.text_at(point) {
                Ok(in_file) if !in_file.trim().is_empty() => *text = in_file,
                // Without a file, the user saw the summary.
                Ok(_) if !text.is_empty() => {}
                Err(problem) if *status != Status::Rejected => {
                    skip(problem);
                    *kind = EventKind::Presented;
                }
                _ => *kind = EventKind::Presented,
            }
        }
        self.entries
    }

    fn parse_step_end(&mut self) {
        if self.step_end.is_empty() {
            return;
        }
        let line = std::mem::take(&mut self.step_end);
        if let Ok(record) = Record::parse(&Line::whole(&line)) {
            self.push(RecordType::StepEnd, &record);
        }
    }

    fn push(&mut self, kind: RecordType, record: &Record) {
        // A subagent's request for a permission is put to the user too.
        if record.is_subagents && kind != RecordType::Permission {
            if kind == RecordType::Call && record.data.get("toolName").word() != b"view" {
                self.plan_file.push(Step::Unknown);
            }
            return;
        }
        let data = &record.data;
        self.now.record.clone_from(&record.id);
        self.now.at = record.at.or(self.now.at);
        match kind {
            RecordType::Location => {
                self.started = self.started.or(data.get("startTime").parse());
                self.now.location = record.location();
                return;
            }
            RecordType::ModeChange => {
                self.now.plan_mode = data.get("newMode").word() == b"plan";
                return;
            }
            RecordType::Rewind => return self.plan_file.push(Step::Unknown),
            RecordType::Prompt => self.prompt(record),
            RecordType::Reply => {
                self.turn.used_tools |= record.calls_tools();
                if let Some(text) = data.get("content").text().filter(|it| !it.trim().is_empty()) {
                    self.add_now(EventKind::Reply { text });
                }
            }
            RecordType::Call => {
                let tool = data.get("toolName").text().unwrap_or_default();
                let id = data.get("toolCallId").word().to_vec();
                self.awaited.insert(id, (tool, data.get("arguments").value()));
            }
            RecordType::Response => {
                if let Some(text) = data.get("response").get("planContent").text() {
                    self.plan_file.push(Step::Shown(text));
                }
            }
            RecordType::Permission => {
                if let Some(text) = data.get("result").get("feedback").text() {
                    self.add_now(EventKind::Remark { text });
                }
            }
            RecordType::Outcome => self.outcome(record),
            RecordType::Abort => self.turn.is_aborted = true,
            RecordType::StepEnd | RecordType::StopHook => {}
        }
        self.turn.latest = Some(self.now.clone());
    }

    fn prompt(&mut self, record: &Record) {
        if !record.joins_a_turn() {
            self.end_turn();
            self.now.plan_mode = record.data.get("agentMode").word() == b"plan";
        }
        // `source` says who wrote a prompt, if the user did not.
        if !record.data.get("source").exists() {
            let text = record.data.get("content").text().unwrap_or_default();
            self.add_now(if record.joins_a_turn() {
                EventKind::Remark { text }
            } else {
                EventKind::Prompt { text }
            });
        }
    }

    fn outcome(&mut self, record: &Record) {
        let data = &record.data;
        let Some((tool, arguments)) = self.awaited.remove(data.get("toolCallId").word()) else {
            return;
        };
        let result = data.get("result").get("content").text().unwrap_or_default();
        let was_dismissed = data.get("error").get("code").word() == b"rejected";
        match tool.as_str() {
            PLAN_TOOL if was_dismissed => self.dialog_closed(&arguments, Status::Pending),
            _ if !data.get("success").is_true() => {}
            PLAN_TOOL => {
                tools::feedback(&result).into_iter().for_each(|remark| self.add_now(remark));
                if let Some(status) = tools::verdict(&result) {
                    self.dialog_closed(&arguments, status);
                }
            }
            QUESTION_TOOL => {
                tools::answers(&arguments, &result).into_iter().for_each(|kind| self.add_now(kind));
            }
            _ => {
                if self.plan_file.push_call(&tool, &arguments) {
                    self.turn.has_draft = self.now.plan_mode;
                }
            }
        }
    }

    fn dialog_closed(&mut self, arguments: &Value, status: Status) {
        self.turn.has_draft = false;
        let summary = arguments["summary"].as_str().unwrap_or_default();
        self.add_plan(summary, status, self.now.clone());
        self.now.plan_mode = status != Status::Accepted;
    }

    fn end_turn(&mut self) {
        self.awaited.clear();
        let turn = std::mem::take(&mut self.turn);
        let Some(end) = turn.latest else { return };
        // The model may end its turn without presenting the plan, and `-p` offers no dialog.
        if turn.has_draft {
            self.add_plan("", Status::Proposed, end.clone());
        }
        self.add(EventKind::TurnEnd { used_tools: turn.used_tools }, end);
    }

    /// The plan's text is known only once the rest of the transcript has been read.
    fn add_plan(&mut self, summary: &str, status: Status, context: EventContext) {
        self.plans.push((self.entries.len(), self.plan_file.now()));
        let plan = EventKind::Plan { text: summary.to_owned(), status };
        self.add(plan, EventContext { plan_mode: true, ..context });
    }

    fn add_now(&mut self, kind: EventKind) {
        self.add(kind, self.now.clone());
    }

    fn add(&mut self, kind: EventKind, context: EventContext) {
        let EventContext { record, at, location, plan_mode } = context;
        let Location { cwd, branch } = location;
        let event = Event { plan_mode, at, branch, cwd, ..kind.into() };
        self.entries.push(RecordedEvent { record, event });
    }
}

/// A fork copies all of its original's records, so no other transcript is related.
impl TypedTextReader for Conversation {
    const CONTEXT: &[&str] = &[PLAN_TOOL, QUESTION_TOOL];

    fn read(&mut self, line: Line) -> Vec<EventKind> {
        // A damaged line costs only itself.
        _ = Conversation::read(self, &line, |_| false);
        self.entries.drain(..).map(|entry| entry.event.kind).collect()
    }
}
