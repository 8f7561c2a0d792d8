//! Claude Code's past sessions.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use jiff::Timestamp;
use memchr::memmem::{self, Finder};
use plan_to_git_engine::{Context, Error, EventKind, Import, Result, Session};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::conversation::Conversation;
use super::install::AGENT;
use super::record::{Act, Record};
use crate::history::{Folders, USUAL_START, own_events};
use crate::transcript::{self, Forward, Line};

pub fn read(context: &Context, import: &dyn Import) -> Result<()> {
    let unknown = || Error::new("cannot find your home folder").hint("set CLAUDE_CONFIG_DIR");
    let projects = (AGENT.home)(&context.env).ok_or_else(unknown)?.join("projects");
    let folders = Folders::new(context, import);
    let may_start_in = |cwd: &Path| folders.may_start_in(cwd);
    let filter = LineFilter::new();
    let found = Mutex::new(Vec::new());
    transcript::read_all(&files(&projects, import), import, |path| {
        let transcript = Transcript::read(path, may_start_in, &filter, import)?;
        found.lock().unwrap_or_else(PoisonError::into_inner).extend(transcript);
        Ok(())
    });

    // A fork repeats its original's records under its own branch, so originals go first.
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.sort_by_key(|transcript| (transcript.copied_until, transcript.created));
    let mut seen = HashSet::new();
    let sessions = found.into_iter().filter_map(|it| it.into_session(&mut seen, &folders));
    sessions.par_bridge().for_each(|session| import.add(session));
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

struct Transcript {
    id: String,
    conversation: Conversation,
    /// The agent's latest record, if it was left unparsed. It may turn out to end a turn.
    passed_over: Vec<u8>,
    /// The time of the last record that is marked as a copy.
    copied_until: Option<Timestamp>,
    /// Old releases mark no copies, but a fork's file is the younger.
    created: Option<SystemTime>,
}

impl Transcript {
    /// `None` for another repository's, which its first record with a folder tells.
    fn read(
        path: &Path,
        may_start_in: impl Fn(&Path) -> bool,
        filter: &LineFilter,
        import: &dyn Import,
    ) -> Result<Option<Self>> {
        let Some(file) = transcript::open(path)? else { return Ok(None) };
        // Most files are dismissed by their first records, so the first read goes little further.
        let mut lines = Forward::new((&file).take(USUAL_START).chain(&file));
        let mut transcript = Self::new(path);
        let mut is_ours = false;
        while let Some(line) = lines.next_line()? {
            let record = match filter.worth(line.bytes, &transcript.conversation, import) {
                Worth::Nothing => continue,
                Worth::ItsTime if is_ours => {
                    line.bytes.clone_into(&mut transcript.passed_over);
                    continue;
                }
                _ => Record::parse(&line),
            };
            match record {
                Ok(Record { cwd: Some(cwd), .. }) if !is_ours && !may_start_in(&cwd) => {
                    return Ok(None);
                }
                Ok(record) => {
                    is_ours |= record.cwd.is_some();
                    transcript.push(record);
                }
                Err(_) if line.unfinished => {}
                Err(error) => {
                    import.skip(error.within(format!("{}:{}", path.display(), lines.number())))
                }
            }
        }
        transcript.catch_up();
        transcript.created = file.metadata().and_then(|it| it.created().or(it.modified())).ok();
        Ok(Some(transcript))
    }

    fn new(path: &Path) -> Self {
        Self {
            id: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            conversation: Conversation::default(),
            passed_over: Vec::new(),
            copied_until: None,
            created: None,
        }
    }

    fn push(&mut self, record: Record) {
        self.catch_up();
        if record.copied {
            self.copied_until = self.copied_until.max(record.at);
        }
        self.conversation.push(record);
    }

    fn catch_up(&mut self) {
        let line = Line { bytes: &self.passed_over, overlong: false, unfinished: false };
        // The end of a turn matters only once there is something that it could bear on.
        let matters = !line.bytes.is_empty() && !self.conversation.is_empty();
        let record = matters.then(|| Record::parse(&line));
        self.passed_over.clear();
        if let Some(Ok(mut record)) = record {
            record.acts.iter_mut().for_each(|act| *act = Act::Other);
            self.push(record);
        }
    }

    /// What happened in this repository, and in no session that has been `seen` before.
    fn into_session(self, seen: &mut HashSet<String>, folders: &Folders) -> Option<Session> {
        let mut events = own_events(self.conversation.finish(), seen, folders);
        events.retain(|event| !matches!(event.kind, EventKind::Edit { .. }));
        for copy in events.iter_mut().filter(|it| it.at.is_some() && it.at <= self.copied_until) {
            copy.branch = None;
        }
        let cwd = events.iter().find_map(|event| event.cwd.clone())?;
        Some(Session { id: self.id, agent: AGENT.name.to_owned(), cwd: Some(cwd), events })
    }
}

/// Tells by byte search whether a line is worth parsing. Inside a JSON string every quote is
/// escaped, so no text can pass for one of these words.
struct LineFilter {
    result: Finder<'static>,
    assistant: Finder<'static>,
    user: Finder<'static>,
    queued: Finder<'static>,
    text: Finder<'static>,
    /// The blocks that the user is not told.
    silent: [Finder<'static>; 2],
    calls: [Finder<'static>; 3],
}

enum Worth {
    Nothing,
    ItsTime,
    Parsing,
}

impl LineFilter {
    fn new() -> Self {
        Self {
            result: Finder::new(r#""tool_use_id""#),
            assistant: Finder::new(r#""assistant""#),
            user: Finder::new(r#""user""#),
            queued: Finder::new(r#""queued_command""#),
            text: Finder::new(r#""text""#),
            silent: [r#""tool_use""#, r#""thinking""#].map(Finder::new),
            calls: [r#"PlanMode""#, r#""AskUserQuestion""#, r#".md""#].map(Finder::new),
        }
    }

    fn worth(&self, line: &[u8], conversation: &Conversation, import: &dyn Import) -> Worth {
        let has = |word: &Finder| word.find(line).is_some();
        let parse_if = |wanted, otherwise| if wanted { Worth::Parsing } else { otherwise };
        if has(&self.result) {
            let is_here = |id: &str| memmem::find(line, id.as_bytes()).is_some();
            parse_if(conversation.awaited().any(is_here), Worth::Nothing)
        } else if has(&self.assistant) {
            let speaks = || has(&self.text) || !self.silent.iter().any(has);
            let wanted = self.calls.iter().any(has) || (speaks() && import.wants_reply(line));
            parse_if(wanted, Worth::ItsTime)
        } else {
            parse_if(has(&self.user) || has(&self.queued), Worth::Nothing)
        }
    }
}
