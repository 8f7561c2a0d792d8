//! Tells where a turn began, for a session that had no plan then.

use jiff::SignedDuration;

use crate::Session;
use crate::git::Repo;
use crate::ledger::GitLocation;
use crate::store::Store;

/// The times of files can be this far behind the system's clock.
const FILE_CLOCK_LAG: SignedDuration = SignedDuration::from_millis(10);

/// The start of the turn that a hook is reporting, or `here` if no hook saw it begin.
pub fn turn_start(
    repo: &Repo,
    store: &Store,
    session: &Session,
    here: &GitLocation,
) -> GitLocation {
    let mut start = here.clone();
    if let Some((since, commit)) = store.activity().start_of_turn(&session.key()) {
        let before = format!("--before={}", since.as_second() - 1);
        let by_time = || repo.git(&["rev-list", "-1", "--first-parent", &before, "HEAD"]).ok();
        start.commit = commit.or_else(by_time).filter(|commit| !commit.is_empty());
        start.since = (since - FILE_CLOCK_LAG).min(here.since);
        start.reflog_bytes = None;
        start.head_log_bytes = None;
    }
    start
}
