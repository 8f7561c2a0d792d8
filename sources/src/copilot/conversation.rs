//! Turns records into events. The hook and the import both come through here.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::{self, Finder};
use plan_to_git_engine::{Event, EventKind, Result, Status, Value, json};

use super::record::{Data, Location, Record, RecordType};
use super::tools::{self, PLAN_TOOL, QUESTION_TOOL};
use super::{PLAN_FILE, SESSIONS};
use crate::extract::confidence;
use crate::history::Entry;
use crate::transcript::Line;

/// A call that matters holds one of these.
static CALL_WORDS: LazyLock<[Finder<'static>; 3]> =
    LazyLock::new(|| [PLAN_TOOL, QUESTION_TOOL, PLAN_FILE].map(Finder::new));

#[derive(Default)]
pub struct Conversation {
    pub started: Option<Timestamp>,
    pub now: Moment,
    pub turn: TurnState,
    entries: Vec<Entry>,
    /// The calls whose outcome matters and is still to come, by id.
    awaited: HashMap<String, Call>,
    /// The latest step's end, unparsed. Of several in a row, only the last can end a turn.
    step_end: Vec<u8>,
    plan_path: PathBuf,
    plan_file: PlanFile,
}

/// The circumstances of a record.
#[derive(Clone, Default)]
pub struct Moment {
    record: Option<String>,
    at: Option<Timestamp>,
    pub location: Location,
    pub plan_mode: bool,
}

/// The turn under way.
#[derive(Default)]
pub struct TurnState {
    /// The index of its first entry.
    start: usize,
    /// Of its latest record. The mode and the branch may change after it, before the next prompt.
    latest: Option<Moment>,
    pub used_tools: bool,
    /// The plan file has changed in plan mode, and no dialog has shown it since.
    has_draft: bool,
    /// Its latest reply calls no tool, so it is the last.
    pub has_last_reply: bool,
    pub is_aborted: bool,
}

struct Call {
    tool: String,
    arguments: Value,
}

/// What the records say of the plan file.
#[derive(Default)]
enum PlanFile {
    #[default]
    Unwritten,
    Holds(String),
    /// Written in a way that we do not replay, such as by a patch.
    Changed,
}

impl Conversation {
    pub fn new(transcript: &Path) -> Self {
        Self { plan_path: transcript.with_file_name(PLAN_FILE), ..Self::default() }
    }

    /// Takes the next line. Most are passed over without being parsed, and so are the replies
    /// that `wants_reply` refuses.
    pub fn read(&mut self, line: &Line, wants_reply: impl Fn(&[u8]) -> bool) -> Result<()> {
        let Some(kind) = RecordType::of(line)? else { return Ok(()) };
        let names_call = |id: &String| memmem::find(line.bytes, id.as_bytes()).is_some();
        let is_wanted = match kind {
            RecordType::Reply => wants_reply(line.bytes),
            RecordType::Call => CALL_WORDS.iter().any(|word| word.find(line.bytes).is_some()),
            RecordType::Outcome => self.awaited.keys().any(names_call),
            RecordType::StopHook => false,
            RecordType::StepEnd => {
                line.bytes.clone_into(&mut self.step_end);
                false
            }
            // A prompt that is too long to parse still ends the turn before it.
            RecordType::Prompt if line.overlong => {
                self.catch_up();
                self.end_turn();
                false
            }
            _ => true,
        };
        if is_wanted {
            self.catch_up();
            self.push(kind, line.parse()?);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Vec<Entry> {
        self.catch_up();
        self.end_turn();
        self.entries
    }

    fn catch_up(&mut self) {
        let line = std::mem::take(&mut self.step_end);
        if !line.is_empty()
            && let Ok(record) = json::parse(&line)
        {
            self.push(RecordType::StepEnd, record);
        }
    }

    fn push(&mut self, kind: RecordType, record: Record) {
        let Record { id, timestamp, agent_id: None, data } = record else { return };
        self.now.record = id;
        self.now.at = timestamp.or(self.now.at);
        match kind {
            RecordType::Location => {
                self.started = self.started.or(data.start_time);
                self.now.location = data.location();
                return;
            }
            RecordType::ModeChange => {
                self.now.plan_mode = data.new_mode.as_deref() == Some("plan");
                return;
            }
            RecordType::Prompt => self.prompt(data),
            RecordType::Reply => self.reply(data),
            RecordType::Call => {
                let call = Call { tool: data.tool_name, arguments: data.arguments };
                self.awaited.insert(data.tool_call_id, call);
            }
            RecordType::Response => {
                if let Some(text) = data.response["planContent"].as_str() {
                    self.plan_file = PlanFile::Holds(text.to_owned());
                }
            }
            RecordType::Outcome => self.outcome(data),
            RecordType::Abort => self.turn.is_aborted = true,
            RecordType::StepEnd | RecordType::StopHook => {}
        }
        self.turn.latest = Some(self.now.clone());
    }

    fn prompt(&mut self, data: Data) {
        if !data.joins_a_turn() {
            self.end_turn();
            self.now.plan_mode = data.agent_mode.as_deref() == Some("plan");
        }
        let text = data.content.unwrap_or_default();
        if data.source.is_none() && confidence::holds_session(&text) {
            self.say(EventKind::Prompt { text });
        }
    }

    fn reply(&mut self, data: Data) {
        let calls_tools = data.tool_requests.is_some_and(|requests| !requests.is_empty());
        self.turn.used_tools |= calls_tools;
        self.turn.has_last_reply = !calls_tools;
        if let Some(text) = data.content.filter(|text| !text.trim().is_empty()) {
            self.say(EventKind::Reply { text });
        }
    }

    fn outcome(&mut self, data: Data) {
        let Some(Call { tool, arguments }) = self.awaited.remove(&data.tool_call_id) else {
            return;
        };
        let result = data.result["content"].as_str().unwrap_or_default();
        match tool.as_str() {
            PLAN_TOOL if data.error["code"] == "rejected" => {
                // The user pressed Escape.
                self.dialog_closed(&arguments, Status::Pending);
            }
            _ if !data.success => {}
            PLAN_TOOL => {
                if let Some(remark) = tools::remark(result) {
                    self.say(remark);
                }
                if let Some(status) = tools::verdict(result) {
                    self.dialog_closed(&arguments, status);
                }
            }
            QUESTION_TOOL => {
                for answer in tools::answers(&arguments, result) {
                    self.say(answer);
                }
            }
            _ => self.replay_write(&tool, &arguments),
        }
    }

    fn dialog_closed(&mut self, arguments: &Value, status: Status) {
        // A plan marked earlier in the turn was a draft of this one, and must not outlive it.
        let is_reply = |entry: &mut Entry| matches!(entry.event.kind, EventKind::Reply { .. });
        self.entries.extract_if(self.turn.start.., is_reply).for_each(drop);
        self.turn.has_draft = false;

        // What the user edits while the dialog is open is in the file alone.
        let on_disk = self.file_as_of(self.now.at);
        let recorded = match &self.plan_file {
            PlanFile::Holds(text) if !text.trim().is_empty() => Some(text.as_str()),
            PlanFile::Holds(_) | PlanFile::Unwritten => arguments["summary"].as_str(),
            PlanFile::Changed => None,
        };
        if let Some(text) = on_disk.or(recorded.map(str::to_owned)) {
            let moment = Moment { plan_mode: true, ..self.now.clone() };
            self.add(EventKind::Plan { text, status }, moment);
        }
        self.now.plan_mode = status != Status::Accepted;
    }

    /// The plan file's text, unless it has changed since then.
    fn file_as_of(&self, at: Option<Timestamp>) -> Option<String> {
        let modified = fs::metadata(&self.plan_path).and_then(|file| file.modified()).ok()?;
        if Timestamp::try_from(modified).ok()? > at? {
            return None;
        }
        tools::read_plan(&self.plan_path).ok().flatten()
    }

    fn replay_write(&mut self, tool: &str, arguments: &Value) {
        let text = |key: &str| arguments[key].as_str().unwrap_or_default();
        self.plan_file = match (tool, &self.plan_file) {
            ("apply_patch", _) if arguments.to_string().contains(SESSIONS) => PlanFile::Changed,
            _ if !is_plan_file(text("path")) => return,
            ("create", _) => PlanFile::Holds(text("file_text").to_owned()),
            ("edit", PlanFile::Holds(before)) if before.contains(text("old_str")) => {
                PlanFile::Holds(before.replacen(text("old_str"), text("new_str"), 1))
            }
            ("edit", _) => PlanFile::Changed,
            _ => return,
        };
        self.turn.has_draft = self.now.plan_mode;
    }

    fn end_turn(&mut self) {
        self.awaited.clear();
        let turn = std::mem::take(&mut self.turn);
        if let Some(end) = turn.latest {
            // The model may end its turn without presenting the plan, and `-p` offers no dialog.
            let draft = match &self.plan_file {
                _ if !turn.has_draft => None,
                PlanFile::Holds(text) => Some(text.clone()),
                _ => self.file_as_of(end.at),
            };
            if let Some(text) = draft {
                let plan = EventKind::Plan { text, status: Status::Proposed };
                self.add(plan, Moment { plan_mode: true, ..end.clone() });
            }
            self.add(EventKind::TurnEnd { used_tools: turn.used_tools }, end);
        }
        self.turn.start = self.entries.len();
    }

    fn say(&mut self, kind: EventKind) {
        self.add(kind, self.now.clone());
    }

    fn add(&mut self, kind: EventKind, moment: Moment) {
        let Moment { record, at, location: Location { cwd, branch }, plan_mode } = moment;
        let event = Event { plan_mode, at, branch, cwd, ..kind.into() };
        self.entries.push(Entry { record, event });
    }
}

/// Whether a path is `session-state/<id>/plan.md`, and not a file of that name in the project.
fn is_plan_file(path: &str) -> bool {
    let mut names = path.rsplit(['/', '\\']);
    names.next() == Some(PLAN_FILE) && names.nth(1) == Some(SESSIONS)
}
