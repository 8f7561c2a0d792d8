//! Reads Codex's past sessions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use plan_to_git_engine::{Error, Import, Result, Session, Value};
use serde::Deserialize;

use super::AGENT;
use super::files::{self, is_uuid7};
use super::record::{Kind, Record};
use super::rollout::{Parser, Reader};
use super::typed::Search;
use crate::transcript::{self, Forward};
use crate::{history, privacy};

/// How many damaged lines of a file are reported one by one.
const REPORTED_LINES: usize = 10;
/// A header holds the model's instructions, of about 22 KB.
const USUAL_HEADER: usize = 28 << 10;

pub fn read(home: &Path, import: &dyn Import) {
    let threads = files::threads(home, |problem| import.skip(problem)).into_values();
    let threads: HashMap<_, _> =
        threads.filter_map(|files| Some((files.first()?.clone(), files))).collect();
    let first_files: Vec<_> = threads.keys().cloned().collect();
    transcript::read_all(&first_files, import, |first| {
        let mut thread = Thread::new(home, import);
        for path in &threads[first] {
            if let Err(problem) = thread.read(path) {
                import.skip(problem.within(path.display()));
            }
        }
        thread.finish(first);
        Ok(())
    });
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
    /// The current lines are the parent's, which older releases copy into a fork.
    copied: bool,
    /// A line was too long to read.
    has_gap: bool,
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
            has_gap: false,
        }
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let Some(file) = transcript::open_unpacked(path)? else { return Ok(()) };
        // Most files are dismissed by their header, so the first read goes little further.
        let mut lines = Forward::with_first_read(file, USUAL_HEADER);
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
        self.has_gap |= lines.has_cut_a_line();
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
        self.forked |= header.forked_from_id.is_some();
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
        self.parser.add_plan_without_reply();
        let starts = if self.prompts.is_empty() { &mut self.turns } else { &mut self.prompts };
        let first = starts.drain(starts.len().saturating_sub(turns)..).next();
        for event in self.parser.events.iter_mut().skip(first.unwrap_or(usize::MAX)) {
            event.undone = true;
        }
    }

    fn finish(mut self, first_file: &Path) {
        let Some(session) = self.session else { return };
        self.parser.add_plan_without_reply();
        let mut events = self.parser.events;
        events.retain(|event| history::is_needed(event, self.import));
        // What the user typed before a fork, or beside an image, is not among the events.
        if self.forked || self.has_gap {
            let requests = privacy::requests::<Search>(first_file, self.import);
            events.splice(..0, history::remarks(requests));
        }
        for event in &mut events {
            event.cwd.take_if(|cwd| Some(&*cwd) == session.cwd.as_ref());
        }
        self.import.add(Session { events, ..session });
    }
}
