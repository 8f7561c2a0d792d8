//! Copilot CLI's past sessions.

use std::collections::HashSet;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use plan_to_git_engine::{Cause, Context, Error, Import, Result, Session};
use rayon::prelude::*;

use super::conversation::Conversation;
use super::install::AGENT;
use super::{SESSIONS, TRANSCRIPT};
use crate::history::{Entry, Folders, USUAL_START, own_events};
use crate::transcript::{self, Forward};

pub fn read(context: &Context, import: &dyn Import) -> Result<()> {
    let unknown = || Error::new("cannot find your home folder").hint("set COPILOT_HOME");
    let sessions = (AGENT.home)(&context.env).ok_or_else(unknown)?.join(SESSIONS);
    let folders = Folders::new(context, import);
    let found = Mutex::new(Vec::new());
    transcript::read_all(&files(&sessions)?, import, |path| {
        let session = PastSession::read(path, &folders, import)?;
        found.lock().unwrap_or_else(PoisonError::into_inner).extend(session);
        Ok(())
    });

    // A fork repeats its original's records under its own branch, so originals go first.
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.sort_by_key(|session| session.started);
    let mut seen = HashSet::new();
    let sessions = found.into_iter().filter_map(|past| past.into_session(&mut seen, &folders));
    sessions.par_bridge().for_each(|session| import.add(session));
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
    fn read(path: &Path, folders: &Folders, import: &dyn Import) -> Result<Option<Self>> {
        let Some(file) = transcript::open(path)? else { return Ok(None) };
        let mut lines = Forward::new((&file).take(USUAL_START).chain(&file));
        let mut conversation = Conversation::new(path);
        let mut is_ours = false;
        while let Some(line) = lines.next_line()? {
            let outcome = conversation.read(&line, |reply| import.wants_reply(reply));
            if let (Err(error), false) = (outcome, line.unfinished) {
                import.skip(error.within(format!("{}:{}", path.display(), lines.number())));
            }
            if !is_ours && let Some(cwd) = &conversation.now.location.cwd {
                if !folders.may_start_in(cwd) {
                    return Ok(None);
                }
                is_ours = true;
            }
        }
        let id = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let started = conversation.started;
        Ok(Some(Self { id: id.into_owned(), started, entries: conversation.finish() }))
    }

    fn into_session(self, seen: &mut HashSet<String>, folders: &Folders) -> Option<Session> {
        let events = own_events(self.entries, seen, folders);
        let cwd = events.iter().find_map(|event| event.cwd.clone())?;
        Some(Session { id: self.id, agent: AGENT.name.to_owned(), cwd: Some(cwd), events })
    }
}
