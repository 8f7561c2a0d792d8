//! Copilot CLI's past sessions.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use plan_to_git_engine::{Cause, Context, Error, Import, Result, Session};

use super::conversation::{Conversation, Entry};
use super::install::AGENT;
use super::{SESSIONS, TRANSCRIPT};
use crate::transcript::{self, Forward};

pub fn read(context: &Context, import: &dyn Import) -> Result<()> {
    let unknown = || Error::new("cannot find your home folder").hint("set COPILOT_HOME");
    let sessions = (AGENT.home)(&context.env).ok_or_else(unknown)?.join(SESSIONS);
    // From a folder above the repository, the agent may go on into it.
    let is_above = |cwd: &Path| context.work_trees.iter().any(|tree| tree.starts_with(cwd));
    let may_start_in = |cwd: &Path| is_above(cwd) || import.owns(cwd, None);
    let found = Mutex::new(Vec::new());
    transcript::read_all(&files(&sessions)?, import, |path| {
        let session = PastSession::read(path, may_start_in, import)?;
        found.lock().unwrap_or_else(PoisonError::into_inner).extend(session);
        Ok(())
    });

    // A fork repeats its original's records under its own branch, so originals go first.
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.sort_by_key(|session| session.started);
    let mut seen = HashSet::new();
    for session in found {
        session.hand_over(&mut seen, import);
    }
    Ok(())
}

/// Where each session's transcript is, if it has one.
fn files(sessions: &Path) -> Result<Vec<PathBuf>> {
    let folders = match fs::read_dir(sessions) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        folders => folders.cause(sessions.display())?,
    };
    let files = folders.map(|folder| Ok(folder.cause(sessions.display())?.path().join(TRANSCRIPT)));
    files.collect()
}

struct PastSession {
    id: String,
    started: Option<Timestamp>,
    entries: Vec<Entry>,
}

impl PastSession {
    /// `None` for another repository's, which its first record tells.
    fn read(
        path: &Path,
        may_start_in: impl Fn(&Path) -> bool,
        import: &dyn Import,
    ) -> Result<Option<Self>> {
        let Some(file) = transcript::open(path)? else { return Ok(None) };
        let mut lines = Forward::new(file);
        let mut conversation = Conversation::new(path);
        let mut is_ours = false;
        while let Some(line) = lines.next_line()? {
            let outcome = conversation.read(&line, |reply| import.wants_reply(reply));
            if let (Err(error), false) = (outcome, line.unfinished) {
                import.skip(error.within(format!("{}:{}", path.display(), lines.number())));
            }
            if !is_ours && let Some(cwd) = &conversation.now.location.cwd {
                if !may_start_in(cwd) {
                    return Ok(None);
                }
                is_ours = true;
            }
        }
        let id = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let started = conversation.started;
        Ok(Some(Self { id: id.into_owned(), started, entries: conversation.finish() }))
    }

    /// Adds what happened in this repository, and in no session that has been `seen` before.
    fn hand_over(mut self, seen: &mut HashSet<String>, import: &dyn Import) {
        self.entries.retain(|entry| entry.record.as_ref().is_none_or(|id| !seen.contains(id)));
        let mut owned = HashMap::new();
        let mut events = Vec::new();
        for Entry { record, event } in self.entries {
            seen.extend(record);
            let Some(cwd) = event.cwd.clone() else { continue };
            if *owned.entry(cwd).or_insert_with_key(|cwd| import.owns(cwd, None)) {
                events.push(event);
            }
        }
        if let Some(first) = events.first() {
            let cwd = first.cwd.clone();
            import.add(Session { id: self.id, agent: AGENT.name.to_owned(), cwd, events });
        }
    }
}
