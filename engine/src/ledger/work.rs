//! What sessions have done for a plan. Hooks note the turns, and routing looks at them later.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::fit::WorkDone;
use super::hold::Hold;
use super::item::{Item, Occasion};
use super::lines::Lines;
use super::links::Carrier;
use super::placement::GitLocation;
use super::plan::Plan;
use super::step::EditedFile;
use super::verdict::Signal;
use super::{Ledger, is_default};

/// Routing takes turns off the list soon after they end, so only the newest few can matter.
const MAX_TURNS: usize = 16;
const MAX_VISITS: usize = 8;
const MAX_EDITS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanWork {
    /// The turns whose changes have not been looked at, or are still going on.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) turns: Vec<Turn>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) lines: Lines,
    /// Where the first of the lines' turns began. No earlier commit can have them.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) began: Option<GitLocation>,
    /// The branches on which the lines were written.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) done_on: BTreeSet<String>,
    /// The linked work tree in which the last of them were written.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) work_tree: Option<String>,
    /// The newest commits that are known to hold the work.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) commits: Vec<String>,
    /// Those of them that are on a trunk.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) on_trunk: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) carriers: Vec<Carrier>,
    /// The other branches on which its sessions went on, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) visits: Vec<GitLocation>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_origin_deleted: bool,
}

/// One turn of a session that has a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub session: String,
    /// The id of the version that the session had.
    pub version: String,
    pub role: TurnRole,
    pub start: GitLocation,
    pub end: TurnEnd,
    /// Where the session's last turn ended. A subagent may have gone on working since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous_end: Option<GitLocation>,
    /// The files in this repository that the agent has reported editing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edits: BTreeSet<EditedFile>,
    /// The files that had the plan's lines when it began. `None` until routing has looked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files_with_lines: Option<BTreeSet<String>>,
    /// The commit that was checked out when routing last looked at it while it was open.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seen_head: Option<String>,
}

/// What a turn is to its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnRole {
    /// The user accepted the plan at its start.
    Accepting,
    /// It is the first since a plan without a verdict was made, or the session was given the plan.
    First,
    Later,
    /// It only planned, or its prompt was a refusal. Its lines are older than the plan's.
    Unrelated,
    /// No real turn: it stands for the work of which 0.2 kept only the paths.
    Upgraded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEnd {
    Open,
    /// The next prompt came first, so the user may have edited files in between.
    Interrupted(GitLocation),
    Ended(GitLocation),
}

/// What routing saw of one turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub done: Option<WorkDone>,
    pub files_with_lines: BTreeSet<String>,
    pub head: Option<String>,
    /// The turn is over, and leaves the list.
    pub is_final: bool,
}

impl Turn {
    pub(super) fn new(session: &str, version: &str, role: TurnRole, start: GitLocation) -> Self {
        Self {
            session: session.to_owned(),
            version: version.to_owned(),
            role,
            start,
            end: TurnEnd::Open,
            previous_end: None,
            edits: BTreeSet::new(),
            files_with_lines: None,
            seen_head: None,
        }
    }

    pub fn end_location(&self) -> Option<&GitLocation> {
        match &self.end {
            TurnEnd::Open => None,
            TurnEnd::Interrupted(location) | TurnEnd::Ended(location) => Some(location),
        }
    }

    /// No change before this time can be the turn's.
    pub fn earliest(&self) -> &GitLocation {
        self.previous_end.as_ref().filter(|end| end.since < self.start.since).unwrap_or(&self.start)
    }

    pub(super) fn add_edit(&mut self, edit: &EditedFile) {
        if self.edits.len() < MAX_EDITS {
            self.edits.insert(edit.clone());
        }
    }
}

impl PlanWork {
    pub(super) fn add_turn(&mut self, turn: Turn) {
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

    /// A new version needs work of its own. The commits stay, for `why`.
    pub(super) fn start_afresh(&mut self) {
        let turns = std::mem::take(&mut self.turns);
        let commits = std::mem::take(&mut self.commits);
        *self = Self { turns, commits, ..Self::default() };
    }

    fn add(&mut self, done: WorkDone, began: &GitLocation) {
        if done.are_named {
            self.lines.keep_to_named_files();
        }
        for file in &done.files {
            self.lines.add(&file.path, &file.new, &file.gone);
        }
        if self.began.as_ref().is_none_or(|known| began.since < known.since) {
            self.began = Some(began.clone());
        }
        self.done_on.extend(done.branch);
        self.work_tree = done.work_tree;
    }
}

impl Plan {
    pub fn turns(&self) -> &[Turn] {
        &self.work.turns
    }

    /// Whether a turn has ended whose changes bear on when the plan goes, or are its work.
    pub fn has_turn_to_read(&self) -> bool {
        let awaits_work = self.latest().is_some_and(Item::goes_with_work);
        let matters = |turn: &&Turn| awaits_work || turn.role != TurnRole::Unrelated;
        self.work.turns.iter().filter(matters).any(|turn| turn.end != TurnEnd::Open)
    }

    pub fn lines(&self) -> &Lines {
        &self.work.lines
    }

    pub fn commits(&self) -> &[String] {
        &self.work.commits
    }

    pub fn visits(&self) -> &[GitLocation] {
        &self.work.visits
    }

    pub fn was_done_on(&self, branch: &str) -> bool {
        self.work.done_on.contains(branch)
    }

    pub fn work_tree_of_lines(&self) -> Option<&str> {
        self.work.work_tree.as_deref()
    }

    pub fn is_origin_deleted(&self) -> bool {
        self.work.is_origin_deleted
    }

    /// Where the plan or its first turn began, whichever is earlier. No older commit can be its
    /// work.
    pub fn start_of_work(&self) -> &GitLocation {
        self.work.began.as_ref().filter(|it| it.since < self.origin.since).unwrap_or(&self.origin)
    }

    /// Whether its sessions' turns can still add to its work.
    pub(super) fn follows_turns(&self) -> bool {
        self.latest().is_some_and(|version| version.text().is_some())
    }

    /// Takes what routing saw of a turn, unless the turn has left the list meanwhile.
    pub fn observe(&mut self, turn: &Turn, observation: Observation) {
        let is_this = |it: &Turn| {
            it.session == turn.session && it.start == turn.start && it.role == turn.role
        };
        let Some(index) = self.work.turns.iter().position(is_this) else { return };
        if observation.is_final {
            self.work.turns.remove(index);
        } else {
            self.work.turns[index].files_with_lines = Some(observation.files_with_lines);
            self.work.turns[index].seen_head = observation.head;
        }
        let Some(position) = self.position(&turn.version) else { return };
        let Some(done) = observation.done else {
            let needs_work = self.items[position].goes_with_work() && self.work.lines.is_empty();
            if turn.role == TurnRole::Upgraded && needs_work {
                self.hold_unposted(Hold::WorkUnknown);
            }
            return;
        };
        self.items[position].take_signal(Signal::CarriedOut);
        let has_steered_it = |item: &&mut Item| {
            item.occasion() == Some(Occasion::WorkGoingOn)
                && (turn.start.since..=done.last_change).contains(&item.at)
        };
        for decision in self.items.iter_mut().filter(has_steered_it) {
            decision.set_occasion(Occasion::WorkDone);
        }
        self.active_at = self.active_at.max(done.last_change);
        self.work.add(done, turn.earliest());
    }
}

impl Ledger {
    /// Hands what routing saw of a turn to the turn's plan.
    pub fn observe(&mut self, turn: &Turn, observation: Observation) {
        if let Some(plan) = self.plan_mut(&turn.version) {
            plan.observe(turn, observation);
        }
    }
}
