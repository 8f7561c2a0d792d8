//! What sessions have done for a plan. Hooks note the turns, and routing looks at them later.

use jiff::Timestamp;

use super::Ledger;
use super::placement::{Clue, GitLocation, Progress};
use super::plan::Plan;
use super::verdict::Sign;
use crate::reading::paths::is_shared;

/// Routing takes turns off the list soon after they end, so only the newest few can matter.
const MAX_TURNS: usize = 16;
const MAX_VISITS: usize = 8;
/// So many paths tell a piece of work from any other.
const MAX_FILES: usize = 500;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkLog {
    /// The turns whose changes have not been looked at, or are still going on.
    pub(super) turns: Vec<Turn>,
    pub(super) changes: Changes,
    /// The other branches on which its sessions went on, in order.
    pub(super) visits: Vec<GitLocation>,
    /// The branches on which its sessions did other work, its own included.
    pub(super) avoided: Vec<String>,
    /// The commits that reached the default branch with its files while its work was uncommitted.
    pub(super) other_commits: Vec<String>,
    /// When last looked for, its changes were neither committed, stashed nor in their work tree.
    pub(super) are_changes_missing: bool,
    /// When the last commit with its work was authored. A rebase or a cherry-pick keeps that time.
    pub(super) last_commit: Option<Timestamp>,
    pub(super) is_origin_deleted: bool,
}

/// One turn of a session that has a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub session: String,
    /// The id of the version that the session had.
    pub version: String,
    pub purpose: Purpose,
    pub start: GitLocation,
    pub end: TurnEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The user accepted the plan at its start.
    Accepting,
    /// Its prompt spoke of the plan, or said to go ahead.
    Resuming,
    /// Its prompt had nothing against the plan.
    GoingOn,
    /// Its prompt had nothing against the plan, but spoke of other things.
    Unrelated,
    /// Its prompt asked for something else.
    OtherWork,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TurnEnd {
    Open,
    /// The next prompt came first, so the user may have edited files in between.
    Interrupted(GitLocation),
    Ended(GitLocation),
}

impl Turn {
    pub fn end_location(&self) -> Option<&GitLocation> {
        match &self.end {
            TurnEnd::Open => None,
            TurnEnd::Interrupted(location) | TurnEnd::Ended(location) => Some(location),
        }
    }
}

/// The files that changed while a plan was carried out.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Changes {
    #[default]
    Unseen,
    /// The accepting turn ended with no file changed.
    Nothing,
    Files {
        /// From the repository's root, sorted.
        paths: Vec<String>,
        /// Where and when the first of them changed.
        began: GitLocation,
        /// The plan names other files. These then tell when it goes, but cannot move it.
        are_unexpected: bool,
    },
}

/// What routing saw of one turn.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    /// It tells nothing about the plan.
    Inconclusive,
    /// It left changes of the plan's, or none at all.
    Changed(Changes),
    /// It did other work on this branch.
    OtherWork(String),
}

/// What git shows only for a while, and a later routing should still know.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkNotes {
    pub are_changes_missing: bool,
    /// When the work was last committed.
    pub last_commit: Option<Timestamp>,
    /// The branches that changed the same files while the work was stashed.
    pub other_branches: Vec<String>,
    /// The commits on the default branch that changed them while the work was uncommitted.
    pub other_commits: Vec<String>,
}

impl WorkLog {
    pub(super) fn begin_turn(&mut self, turn: Turn) {
        if self.turns.len() == MAX_TURNS {
            self.turns.remove(0);
        }
        self.turns.push(turn);
    }

    pub(super) fn open_turn(&mut self, session: &str) -> Option<&mut Turn> {
        self.turns.iter_mut().rfind(|turn| turn.session == session && turn.end == TurnEnd::Open)
    }

    pub(super) fn forget_open_turn(&mut self, session: &str) {
        self.turns.retain(|turn| turn.session != session || turn.end != TurnEnd::Open);
    }

    pub(super) fn visit(&mut self, location: &GitLocation) {
        let is_new = !self.visits.iter().any(|visit| visit.is_at(location));
        if is_new && location.branch.is_some() && self.visits.len() < MAX_VISITS {
            self.visits.push(location.clone());
        }
    }

    /// Expected files replace unexpected ones, and add to their like.
    fn add(&mut self, new: Changes) {
        match (&mut self.changes, new) {
            (
                Changes::Files { paths, are_unexpected, .. },
                Changes::Files { paths: more, are_unexpected: are_more_unexpected, .. },
            ) if *are_unexpected == are_more_unexpected => {
                paths.extend(more.into_iter().take(MAX_FILES.saturating_sub(paths.len())));
                paths.sort();
                paths.dedup();
            }
            (Changes::Files { .. }, Changes::Files { are_unexpected: true, .. }) => {}
            (Changes::Files { .. }, Changes::Nothing) | (_, Changes::Unseen) => {}
            (_, mut new) => {
                if let Changes::Files { paths, .. } = &mut new {
                    paths.truncate(MAX_FILES);
                }
                self.changes = new;
            }
        }
    }
}

impl Plan {
    pub fn turns(&self) -> &[Turn] {
        &self.work.turns
    }

    pub fn changes(&self) -> &Changes {
        &self.work.changes
    }

    pub fn visits(&self) -> &[GitLocation] {
        &self.work.visits
    }

    pub fn avoids(&self, branch: &str) -> bool {
        self.origin.branch.as_deref() != Some(branch)
            && self.work.avoided.iter().any(|avoided| avoided == branch)
    }

    /// Whether its session has done other work, and not begun this.
    pub fn is_set_aside(&self) -> bool {
        let is_begun = matches!(self.work.changes, Changes::Files { are_unexpected: false, .. });
        !is_begun && !self.work.avoided.is_empty()
    }

    pub fn last_commit(&self) -> Option<Timestamp> {
        self.work.last_commit
    }

    pub fn other_commits(&self) -> &[String] {
        &self.work.other_commits
    }

    fn avoid(&mut self, branch: String) {
        if !self.work.avoided.contains(&branch) {
            self.work.avoided.push(branch);
        }
    }

    pub fn are_changes_missing(&self) -> bool {
        self.work.are_changes_missing
    }

    pub fn is_origin_deleted(&self) -> bool {
        self.work.is_origin_deleted
    }

    /// Whether its sessions' turns can still tell if it is accepted, or where it belongs.
    pub(super) fn follows_turns(&self) -> bool {
        let is_placed = self.route().is_some_and(|route| {
            route.clue == Clue::Files
                && !route.branches.is_empty()
                && route.progress == Progress::Pushed
        });
        self.movable_version().is_some_and(|version| !is_placed || !version.is_approved())
    }

    /// Whether its work was thrown away, and another plan's work has changed half of its files.
    fn is_replaced_by(&self, other_paths: &[String]) -> bool {
        let Changes::Files { paths, .. } = &self.work.changes else { return false };
        let own: Vec<_> = paths.iter().filter(|path| !is_shared(path)).collect();
        let shared = own.iter().filter(|path| other_paths.contains(path)).count();
        let is_waiting = self.movable_version().is_some();
        is_waiting && self.work.are_changes_missing && shared > 0 && 2 * shared >= own.len()
    }

    /// The user has given up what is not posted of it.
    pub(super) fn abandon(&mut self) {
        for item in self.items.iter_mut().rev() {
            if item.is_version() && item.is_posted() {
                break;
            }
            item.take_sign(Sign::Withdrawn);
        }
        self.work = WorkLog::default();
    }

    /// Takes what routing saw of a turn. `is_final` takes the turn off the list.
    pub fn observe(&mut self, turn: &Turn, observation: Observation, is_final: bool) {
        let Some(position) = self.position(&turn.version) else { return };
        let is_this = |it: &Turn| it.session == turn.session && it.start == turn.start;
        if !self.work.turns.iter().any(is_this) {
            return;
        }
        if is_final {
            self.work.turns.retain(|it| !is_this(it));
        }
        match observation {
            Observation::Inconclusive => {}
            Observation::OtherWork(branch) => self.avoid(branch),
            Observation::Changed(changes) => {
                if matches!(changes, Changes::Files { are_unexpected: false, .. }) {
                    self.items[position].take_sign(Sign::CarriedOut);
                    self.work.are_changes_missing = false;
                    self.active_at = self.active_at.max(turn.start.since);
                }
                self.work.add(changes);
            }
        }
    }
}

impl Ledger {
    /// Hands what routing saw of a turn to the turn's plan.
    pub fn observe(&mut self, turn: &Turn, observation: Observation, is_final: bool) {
        let Some((index, _)) = self.locate(&turn.version) else { return };
        if let Observation::Changed(Changes::Files { paths, are_unexpected: false, .. }) =
            &observation
        {
            let others = self.plans.iter_mut().filter(|plan| !plan.contains(&turn.version));
            others.filter(|plan| plan.is_replaced_by(paths)).for_each(Plan::abandon);
        }
        self.plans[index].observe(turn, observation, is_final);
    }

    /// Keeps what routing found out about a version's work on the way.
    pub fn note_work(&mut self, version: &str, notes: WorkNotes) {
        let Some((index, _)) = self.locate(version) else { return };
        let plan = &mut self.plans[index];
        plan.work.are_changes_missing = notes.are_changes_missing;
        if let Some(at) = notes.last_commit {
            plan.work.last_commit = Some(at);
            plan.active_at = plan.active_at.max(at);
        }
        notes.other_branches.into_iter().for_each(|branch| plan.avoid(branch));
        plan.work.other_commits.extend(notes.other_commits);
    }

    /// The branch of an item's plan was pushed at this time.
    pub fn note_push(&mut self, id: &str, at: Timestamp) {
        if let Some((index, _)) = self.locate(id) {
            self.plans[index].finish_work_decisions(at);
        }
    }
}
