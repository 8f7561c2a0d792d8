//! One line for each hook call: which session began or ended a turn, when and where.
//!
//! It tells when a hook last ran, where a turn began in a session that had no plan yet, and whether
//! another session was at work beside a plan's. Writing here must never make a hook fail.

use std::fs;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use super::Store;
use crate::file;
use crate::hash::hash;

/// A longer file is set aside, in place of the one before it.
const MAX_BYTES: u64 = 64 << 10;
/// A turn whose end is not on record counts as going on for this long.
const LONGEST_UNENDED_TURN: SignedDuration = SignedDuration::from_hours(1);
const NOTHING: &str = "-";

pub struct Activity(PathBuf);

/// What one hook call has reported of a session's turn.
pub enum TurnMark {
    /// With the commit that was checked out, if that was cheap to tell.
    Began(Option<String>),
    Ended,
    Neither,
}

/// `MILLISECONDS began|ended|- SESSION COMMIT WORK-TREE`, where the session is a hash.
struct ActivityLine<'a> {
    at: Timestamp,
    mark: &'a str,
    session: &'a str,
    commit: &'a str,
    work_tree: &'a str,
}

impl Store {
    pub fn activity(&self) -> Activity {
        Activity(self.side_dir.join("last-hook"))
    }
}

impl Activity {
    /// Returns the time by the file system's clock, which lags the system's by some milliseconds.
    /// Only that time can be compared with the times of the files that an agent edits.
    pub fn note(&self, session: &str, work_tree: Option<&str>, mark: TurnMark) -> Timestamp {
        let now = Timestamp::now();
        let (mark, commit) = match &mark {
            TurnMark::Began(commit) => ("began", commit.as_deref().unwrap_or(NOTHING)),
            TurnMark::Ended => ("ended", NOTHING),
            TurnMark::Neither => (NOTHING, NOTHING),
        };
        let at = now.as_millisecond();
        let tree = work_tree.unwrap_or_default();
        let line = format!("{at} {mark} {} {commit} {tree}\n", short_hash(session));
        self.append(&line).unwrap_or(now)
    }

    pub fn last_hook_run(&self) -> Option<Timestamp> {
        file::modified(&self.0).or_else(|| file::modified(&self.older_path()))
    }

    /// When the turn began whose edits a hook has just reported, and at which commit.
    pub fn start_of_turn(&self, session: &str) -> Option<(Timestamp, Option<String>)> {
        let text = self.read();
        let session = short_hash(session);
        // The last line is that of the call that asks, which may have begun the next turn.
        let mut earlier = parse(&text).filter(|line| line.session == session).rev().skip(1);
        let start = earlier.find(|line| line.mark != NOTHING).filter(|it| it.mark == "began")?;
        Some((start.at, (start.commit != NOTHING).then(|| start.commit.to_owned())))
    }

    /// Whether another session had a turn in a work tree during this time.
    pub fn has_other_session(
        &self,
        session: &str,
        work_tree: Option<&str>,
        time: RangeInclusive<Timestamp>,
    ) -> bool {
        let text = self.read();
        let own = short_hash(session);
        let is_other = |line: &ActivityLine| {
            line.session != own
                && line.mark != NOTHING
                && line.work_tree == work_tree.unwrap_or_default()
        };
        let lines: Vec<_> = parse(&text).filter(is_other).collect();
        lines.iter().enumerate().any(|(index, line)| {
            let next = lines[index + 1..].iter().find(|next| next.session == line.session);
            let end = next.map_or(line.at + LONGEST_UNENDED_TURN, |next| next.at);
            time.contains(&line.at)
                || (line.mark == "began" && line.at < *time.start() && *time.start() < end)
        })
    }

    fn append(&self, line: &str) -> io::Result<Timestamp> {
        let mut file = file::open_with_folder(file::private().append(true).create(true), &self.0)?;
        file.write_all(line.as_bytes())?;
        let written = file.metadata()?;
        if written.len() > MAX_BYTES {
            let _ = fs::rename(&self.0, self.older_path());
        }
        written.modified()?.try_into().map_err(io::Error::other)
    }

    fn read(&self) -> String {
        [self.older_path(), self.0.clone()]
            .map(|it| fs::read_to_string(it).unwrap_or_default())
            .concat()
    }

    fn older_path(&self) -> PathBuf {
        self.0.with_added_extension("old")
    }
}

fn parse(text: &str) -> impl DoubleEndedIterator<Item = ActivityLine<'_>> {
    text.lines().filter_map(|line| {
        let fields: Vec<_> = line.splitn(5, ' ').collect();
        let [at, mark, session, commit, work_tree] = fields[..] else { return None };
        let at = Timestamp::from_millisecond(at.parse().ok()?).ok()?;
        Some(ActivityLine { at, mark, session, commit, work_tree })
    })
}

pub(super) fn short_hash(session: &str) -> String {
    hash([session]).split_off(24)
}
