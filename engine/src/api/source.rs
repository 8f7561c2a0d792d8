use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Error, Installer, Result, Session};

/// Turns one agent's hook payloads, or its history, into neutral events.
pub trait Source: Send + Sync {
    /// Called by `hook`, while the agent waits. Returns `None` for a payload that is of no
    /// interest. A session without events still retries the branch's queue.
    ///
    /// After an error the hook stores nothing and exits 1.
    fn read(&self, payload: &Value) -> Result<Option<Session>>;

    /// Whether the agent has written all that `read` needs for this payload. If not, the hook returns
    /// at once, and a process in the background calls `read` when it has, or after three seconds.
    fn is_ready(&self, _payload: &Value) -> bool {
        true
    }

    /// The file in which the agent records this payload's session. Called while the agent waits.
    fn transcript(&self, _payload: &Value) -> Option<PathBuf> {
        None
    }

    /// Whether the user has typed [`#private`](crate::is_marked_private) anywhere in a transcript,
    /// or in one that it continues. Called in the background, and before each post. A transcript
    /// that is gone says no.
    ///
    /// After an error the session's plans are not posted.
    fn is_private(&self, _transcript: &Path) -> Result<bool> {
        Ok(false)
    }

    /// The id of the session from which this transcript's session was forked. A fork can carry out
    /// its original's plan. Called while the agent waits, so read no more than the start.
    fn forked_from(&self, _transcript: &Path) -> Option<String> {
        None
    }

    /// Called by `import`. Hands each past session to `import`, in any order and from any thread.
    ///
    /// An error ends the import; for one bad file or line, call [`Import::skip`] and go on.
    fn history(&self, _import: &dyn Import) -> Result<()> {
        Err(Error::new("it reads no history").hint("`plan-to-git plugins` lists the other sources"))
    }

    /// How `init` adds our hook to this agent's settings, if it can.
    fn installer(&self) -> Option<&dyn Installer> {
        None
    }
}

/// A running import, as its source sees it.
pub trait Import: Sync {
    /// Whether a session in `cwd`, with this remote URL if one was recorded, is this repository's.
    fn owns(&self, cwd: &Path, remote: Option<&str>) -> bool;

    /// Whether an extractor could find a plan in a reply whose raw record is `bytes`.
    /// It is a byte search, far cheaper than parsing the record.
    fn wants_reply(&self, bytes: &[u8]) -> bool;

    /// Whether something that the user typed, whose raw record is `bytes`, could keep the session's
    /// plans back. Other prompts and remarks can be left out.
    fn wants_prompt(&self, _bytes: &[u8]) -> bool {
        true
    }

    /// Whether answers to the question tool are imported.
    fn wants_answers(&self) -> bool;

    /// Takes one of this repository's sessions.
    fn add(&self, session: Session);

    /// Reports a damaged file or line that was left out.
    fn skip(&self, problem: Error);

    /// Reports that one more file, of `total`, is done.
    fn advance(&self, total: usize);
}
