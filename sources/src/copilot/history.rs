//! Copilot CLI's past sessions.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use plan_to_git_engine::{Cause, Context, Error, Import, Result};

use super::conversation::Conversation;
use super::install::AGENT;
use super::{SESSIONS, TRANSCRIPT};
use crate::history::{self, Folders, PastSession, USUAL_START};
use crate::transcript::{self, Forward};

pub fn read(context: &Context, import: &dyn Import) -> Result<()> {
    let unknown = || Error::new("cannot find your home folder").hint("set COPILOT_HOME");
    let sessions = (AGENT.home)(&context.env).ok_or_else(unknown)?.join(SESSIONS);
    let folders = Folders::new(context, import);
    history::import::<Conversation>(AGENT.name, &files(&sessions)?, &folders, |path| {
        read_session(path, &folders, import)
    });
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

/// `None` for a session of another repository. The first record tells that.
fn read_session(
    path: &Path,
    folders: &Folders,
    import: &dyn Import,
) -> Result<Option<PastSession>> {
    let Some(file) = transcript::open(path)? else { return Ok(None) };
    let mut lines = Forward::with_first_read(file, USUAL_START);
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
    let id = path.parent().and_then(Path::file_name).unwrap_or_default();
    Ok(Some(PastSession {
        id: id.to_string_lossy().into_owned(),
        copied_until: None,
        created_at: conversation.started,
        entries: conversation.finish(|problem| import.skip(problem)),
        related: Vec::new(),
        has_gap: lines.has_cut_a_line(),
    }))
}
