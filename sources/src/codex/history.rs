//! Reads Codex's past sessions.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use plan_to_git_engine::{Cause, Error, Import, Result, Session, Value};
use serde::Deserialize;
use walkdir::WalkDir;

use super::AGENT;
use super::record::{Kind, Record};
use super::rollout::{Parser, Reader};
use crate::transcript::{self, Forward};

/// How many damaged lines of a file are reported one by one.
const REPORTED_LINES: usize = 10;
/// A header holds the model's instructions, of about 22 KB.
const USUAL_HEADER: u64 = 28 << 10;

pub fn read(home: &Path, import: &dyn Import) {
    let threads = threads(home, import);
    let first_files: Vec<_> = threads.keys().cloned().collect();
    transcript::read_all(&first_files, import, |first| {
        let mut thread = Thread::new(home, import);
        for path in &threads[first] {
            if let Err(problem) = thread.read(path) {
                import.skip(problem.within(path.display()));
            }
        }
        thread.finish();
        Ok(())
    });
}

/// The files of each thread, oldest first, under the first of them.
///
/// A thread starts in `rollout-<time>-<id>.jsonl`. Each rollback goes on in a new file, which has
/// `_<uuid>` after the id. Any file may be compressed, and then the plain one wins.
fn threads(home: &Path, import: &dyn Import) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let mut threads = BTreeMap::<String, BTreeMap<String, PathBuf>>::new();
    let folders = ["sessions", "archived_sessions"].map(|name| home.join(name));
    for entry in folders.iter().flat_map(|folder| WalkDir::new(folder).follow_links(true)) {
        let path = match entry {
            Ok(entry) => entry.into_path(),
            Err(error) => {
                if error.io_error().is_none_or(|error| error.kind() != ErrorKind::NotFound) {
                    import.skip(Error::new(error.to_string()));
                }
                continue;
            }
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(stem) = name.trim_end_matches(".zst").strip_suffix(".jsonl") else { continue };
        let part = stem.split_once('_').map_or("", |(_, part)| part);
        let thread = match thread_id(&path) {
            Some(id) => id.to_owned(),
            None => path.with_file_name(stem).display().to_string(),
        };
        let kept = threads.entry(thread).or_default().entry(part.into()).or_insert(path.clone());
        if is_compressed(kept) {
            *kept = path;
        }
    }
    let files = threads.into_values().map(|parts| parts.into_values().collect::<Vec<_>>());
    files.filter_map(|files| Some((files.first()?.clone(), files))).collect()
}

/// The id in a rollout's name.
pub fn thread_id(path: &Path) -> Option<&str> {
    let start = path.file_name()?.to_str()?.split(['_', '.']).next()?;
    start.get(start.len().saturating_sub(36)..).filter(|id| is_uuid7(id))
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// Ids of this kind sort by the time at which they were made.
fn is_uuid7(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && id.as_bytes()[14] == b'7'
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    id: String,
    cwd: PathBuf,
    /// For a subagent, an object.
    source: Value,
    git: Option<Git>,
    forked_from_id: Option<String>,
    history_base: Option<Base>,
}

#[derive(Default, Deserialize)]
struct Git {
    branch: Option<String>,
    repository_url: Option<String>,
}

/// How much of the earlier files still holds.
#[derive(Deserialize)]
struct Base {
    end_ordinal_exclusive: u64,
}

impl Header {
    fn parse(record: Record) -> Result<Self> {
        let header = (record.kind == Kind::Header).then(|| record.parse().ok());
        header.flatten().ok_or_else(|| Error::new("the session's header is damaged or missing"))
    }
}

/// One conversation, with what was forked into it left out and what was rolled back marked.
struct Thread<'a> {
    import: &'a dyn Import,
    parser: Parser<'a>,
    /// `None` until a file has turned out to be this repository's.
    session: Option<Session>,
    /// The position in the thread of each event's line. A rollback counts on from its base.
    ordinals: Vec<u64>,
    /// The number of events before each turn that still stands, and before each typed prompt.
    turns: Vec<usize>,
    prompts: Vec<usize>,
    forked: bool,
    /// The lines are the parent's, which older releases copy into a fork.
    copied: bool,
}

impl<'a> Thread<'a> {
    fn new(home: &'a Path, import: &'a dyn Import) -> Self {
        let parser = Parser::new(Reader::Import { import, home });
        Self {
            import,
            parser,
            session: None,
            ordinals: Vec::new(),
            turns: Vec::new(),
            prompts: Vec::new(),
            forked: false,
            copied: false,
        }
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        match transcript::open(path)? {
            Some(file) if is_compressed(path) => {
                self.read_lines(path, zstd::Decoder::new(file).cause("cannot read it")?)
            }
            // Most files are dismissed by their header, so the first read goes little further.
            Some(file) => self.read_lines(path, (&file).take(USUAL_HEADER).chain(&file)),
            None => Ok(()),
        }
    }

    fn read_lines(&mut self, path: &Path, file: impl Read) -> Result<()> {
        let mut lines = Forward::new(file);
        let header = loop {
            match lines.next_line()? {
                Some(line) if line.bytes.is_empty() => {}
                Some(line) if self.starts_elsewhere(Record::new(line)) => return Ok(()),
                Some(line) => break Header::parse(Record::new(line))?,
                None => return Ok(()),
            }
        };
        let Some(id) = self.begin(header, path) else { return Ok(()) };
        let mut damaged = 0;
        while let Some(line) = lines.next_line()? {
            if let Err(problem) = self.feed(Record::new(line), &id) {
                damaged += 1;
                if damaged <= REPORTED_LINES {
                    let place = format!("{}:{}", path.display(), lines.number());
                    self.import.skip(problem.within(place));
                }
            }
        }
        match damaged.saturating_sub(REPORTED_LINES) {
            0 => Ok(()),
            more => Err(Error::new(format!("{more} more damaged lines"))),
        }
    }

    /// Dismisses another repository's thread without parsing the instructions in its header.
    fn starts_elsewhere(&self, header: Record) -> bool {
        if self.session.is_some() || header.kind != Kind::Header {
            return false;
        }
        let [cwd, git] = header.payload.get_each(["cwd", "git"]);
        let remote = git.get("repository_url").text();
        cwd.text().is_some_and(|cwd| !self.import.owns(cwd.as_ref(), remote.as_deref()))
    }

    /// Starts on a file and returns the thread's id, unless the file is of no interest.
    fn begin(&mut self, header: Header, path: &Path) -> Option<String> {
        let kept = header.history_base.map_or(0, |base| base.end_ordinal_exclusive);
        for (event, &ordinal) in self.parser.events.iter_mut().zip(&self.ordinals) {
            event.undone |= ordinal >= kept;
        }

        let Git { branch, repository_url } = header.git.unwrap_or_default();
        let is_subagent = header.source.get("subagent").or(header.source.get("internal")).is_some();
        if is_subagent || !self.import.owns(&header.cwd, repository_url.as_deref()) {
            return None;
        }
        self.parser.branch = branch;
        self.parser.cwd = Some(header.cwd.clone());
        self.forked = header.forked_from_id.is_some();
        self.copied = false;
        let id = if header.id.is_empty() { path.display().to_string() } else { header.id };
        let session = Session { id, agent: AGENT.into(), cwd: Some(header.cwd), events: vec![] };
        Some(self.session.get_or_insert(session).id.clone())
    }

    fn feed(&mut self, record: Record, id: &str) -> Result<()> {
        let field = |key| record.payload.get(key).parse::<&str>();
        let count = self.parser.events.len();
        match record.kind {
            Kind::Header => match Header::parse(record)? {
                header if header.id == id => {
                    self.parser.branch = header.git.and_then(|git| git.branch);
                }
                _parent => {
                    self.forked = true;
                    self.copied = true;
                }
            },
            Kind::TurnStart => {
                self.turns.push(count);
                if self.forked
                    && let Some(turn) = field("turn_id").filter(|turn| is_uuid7(turn))
                {
                    self.copied = turn < id;
                }
            }
            Kind::PlanItem if self.forked => {
                self.copied = field("thread_id").map_or(self.copied, |thread| thread != id);
            }
            Kind::PromptTyped => {
                // A turn starts with its first prompt; a later one steers it.
                let turn = self.turns.last().filter(|&start| Some(start) > self.prompts.last());
                self.prompts.push(turn.copied().unwrap_or(count));
            }
            Kind::RolledBack => {
                self.roll_back(record.payload.get("num_turns").parse().unwrap_or(0))
            }
            _ => {}
        }
        if self.copied {
            return Ok(());
        }
        self.parser.feed(record)?;
        if self.parser.events.len() != self.ordinals.len() {
            let ordinal = record.get("ordinal").parse().unwrap_or_default();
            self.ordinals.resize(self.parser.events.len(), ordinal);
        }
        Ok(())
    }

    fn roll_back(&mut self, turns: usize) {
        self.parser.flush();
        let starts = if self.prompts.is_empty() { &mut self.turns } else { &mut self.prompts };
        let first = starts.drain(starts.len().saturating_sub(turns)..).next();
        for event in self.parser.events.iter_mut().skip(first.unwrap_or(usize::MAX)) {
            event.undone = true;
        }
    }

    fn finish(mut self) {
        let Some(session) = self.session else { return };
        self.parser.flush();
        let mut events = self.parser.events;
        for event in &mut events {
            event.cwd.take_if(|cwd| Some(&*cwd) == session.cwd.as_ref());
        }
        self.import.add(Session { events, ..session });
    }
}
