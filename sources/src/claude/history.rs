//! Claude Code's past sessions.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use plan_to_git_engine::{Context, Error, Import, Result};
use walkdir::WalkDir;

use super::conversation::Conversation;
use super::install::AGENT;
use super::record::Record;
use super::subagents;
use super::tools::{PLAN_TOOL, QUESTION_TOOL};
use super::typed::{self, Search};
use crate::history::{self, Folders, PastSession, USUAL_START};
use crate::privacy;
use crate::transcript::{self, Forward, Line, Object, Peek};

pub fn read(context: &Context, import: &dyn Import) -> Result<()> {
    let unknown = || Error::new("cannot find your home folder").hint("set CLAUDE_CONFIG_DIR");
    let projects = (AGENT.home)(&context.env).ok_or_else(unknown)?.join("projects");
    let folders = Folders::new(context, import);
    history::import::<Search>(AGENT.name, &files(&projects, import), &folders, |path| {
        read_session(path, &folders, import)
    });
    Ok(())
}

/// `<project>/<session>.jsonl`. What lies deeper is a subagent's.
fn files(projects: &Path, import: &dyn Import) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in WalkDir::new(projects).follow_links(true).min_depth(2).max_depth(2) {
        match entry {
            Ok(entry) => files.push(entry.into_path()),
            Err(_) if !projects.exists() => {}
            Err(error) => import.skip(Error::new(error.to_string())),
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    files
}

/// `None` for a session of another repository. The first record with a folder tells that.
fn read_session(
    path: &Path,
    folders: &Folders,
    import: &dyn Import,
) -> Result<Option<PastSession>> {
    let Some(file) = transcript::open(path)? else { return Ok(None) };
    let mut lines = Forward::with_first_read(&file, USUAL_START);
    let mut reader = SessionReader::default();
    let mut is_ours = false;
    while let Some(line) = lines.next_line()? {
        let record = match worth(&line, &reader.conversation, import) {
            Worth::Nothing => continue,
            Worth::ItsTime if is_ours && reader.has_worked => {
                line.bytes.clone_into(&mut reader.deferred);
                continue;
            }
            _ => Record::parse(&line),
        };
        match record {
            Ok(Record { cwd: Some(cwd), .. }) if !is_ours && !folders.may_start_in(&cwd) => {
                return Ok(None);
            }
            Ok(record) => {
                is_ours |= record.cwd.is_some();
                reader.push(record);
            }
            Err(_) if line.unfinished => {}
            Err(error) => {
                import.skip(error.within(format!("{}:{}", path.display(), lines.number())))
            }
        }
    }
    reader.parse_deferred();
    let mut entries = reader.conversation.finish();
    for entry in &mut entries {
        // A fork stamps its own branch on what it copies.
        if entry.event.at.is_some() && entry.event.at <= reader.copied_until {
            entry.event.branch = None;
        }
    }
    let created = file.metadata().and_then(|it| it.created().or(it.modified())).ok();
    // The user may have typed `#private` into a subagent's request for a permission.
    let may_be_private = |path: &PathBuf| privacy::is_private::<Search>(path) != Ok(false);
    let mut related = typed::transcripts_of(reader.continues, path);
    related.extend(subagents::transcripts(path).filter(may_be_private));
    Ok(Some(PastSession {
        id: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        entries,
        copied_until: reader.copied_until,
        created_at: created.and_then(|time| time.try_into().ok()),
        related,
        has_gap: lines.has_cut_a_line(),
    }))
}

#[derive(Default)]
struct SessionReader {
    conversation: Conversation,
    /// A record of the agent's has been parsed. In a fork, the first one names the original.
    has_worked: bool,
    /// The agent's latest record, if it was left unparsed. It may turn out to end a turn.
    deferred: Vec<u8>,
    /// The time of the last record that is marked as a copy.
    copied_until: Option<Timestamp>,
    continues: HashSet<String>,
}

impl SessionReader {
    fn push(&mut self, mut record: Record) {
        self.parse_deferred();
        if record.copied {
            self.copied_until = self.copied_until.max(record.at);
        }
        self.has_worked |= record.is_work();
        self.continues.extend(record.continues.take());
        self.conversation.push(record);
    }

    fn parse_deferred(&mut self) {
        let record = Record::of_work(&Line::whole(&self.deferred));
        self.deferred.clear();
        if let Some(record) = record {
            self.push(record);
        }
    }
}

/// What a line is worth to an import, as far as a glance at it tells.
enum Worth {
    Nothing,
    ItsTime,
    Parsing,
}

fn worth(line: &Line, conversation: &Conversation, import: &dyn Import) -> Worth {
    let (kind, body) = type_and_body(Peek(line.bytes));
    let is_all = |is_routine: &dyn Fn(Object) -> bool| {
        let mut blocks = body.get("content").objects();
        blocks.next().is_some_and(is_routine) && blocks.all(is_routine)
    };
    match kind {
        b"assistant" if is_all(&|block| is_routine(&block, import)) => Worth::ItsTime,
        b"user" if is_all(&|block| is_routine_result(&block, conversation)) => Worth::Nothing,
        b"attachment" if body.get("type").word() != b"queued_command" => Worth::Nothing,
        b"" | b"assistant" | b"user" | b"attachment" | b"system" | b"queue-operation" => {
            Worth::Parsing
        }
        _ => Worth::Nothing,
    }
}

/// A record's type, with its message or attachment. The fields after those are not read.
fn type_and_body(record: Peek<'_>) -> (&[u8], Peek<'_>) {
    let mut kind: &[u8] = b"";
    let mut body = Peek::default();
    for (key, value) in record.fields() {
        match key {
            b"type" => kind = value.word(),
            b"message" | b"attachment" => body = value,
            _ => continue,
        }
        let has_body = matches!(kind, b"assistant" | b"user" | b"attachment");
        if !kind.is_empty() && (body.exists() || !has_body) {
            break;
        }
    }
    (kind, body)
}

/// Whether a block of the agent's has no bearing on a plan or a question.
fn is_routine(block: &Object, import: &dyn Import) -> bool {
    match block.get("type").word() {
        b"text" => !import.wants_reply(block.get("text").word()),
        b"tool_use" => match str::from_utf8(block.get("name").word()).unwrap_or_default() {
            PLAN_TOOL | QUESTION_TOOL | "EnterPlanMode" => false,
            "Write" | "Edit" => !block.get("input").get("file_path").word().ends_with(b".md"),
            _ => true,
        },
        _ => true,
    }
}

/// Whether a block is the result of a tool that succeeded, and that showed no dialog.
fn is_routine_result(block: &Object, conversation: &Conversation) -> bool {
    let id = block.get("tool_use_id");
    id.exists() && !block.get("is_error").is_true() && !conversation.awaits_dialog(id.word())
}
