//! Looks at the turns that hooks have noted, and hands each plan the lines that were changed for it.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::LedgerChange;
use super::turn_files::{TreeReader, TurnWindow, lines_still_in};
use crate::git::Repo;
use crate::git::graph::{Graph, Refs};
use crate::git::status::DirtyFile;
use crate::ledger::{Ledger, LineHasher, Observation, Plan, Turn, TurnChanges, TurnEnd, TurnRole};
use crate::reading::PlanFilePatterns;
use crate::store::Store;
use crate::store::uncommitted::FirstSeen;
use crate::{Error, Result, file};

/// A turn that has not ended by then was interrupted, and its agent has quit.
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(6);

pub struct TurnReader<'a> {
    repo: &'a Repo,
    store: &'a Store,
    plan_files: &'a PlanFilePatterns,
    ledger: &'a Ledger,
    hasher: LineHasher,
    now: Timestamp,
    /// By work tree. Each is scanned at most once.
    scans: HashMap<Option<String>, Result<Rc<[DirtyFile]>>>,
    /// What was known before this look, and what is known after it.
    first_seen: Option<(FirstSeen, FirstSeen)>,
    problems: Vec<Error>,
}

impl<'a> TurnReader<'a> {
    pub fn new(
        repo: &'a Repo,
        store: &'a Store,
        plan_files: &'a PlanFilePatterns,
        ledger: &'a Ledger,
        now: Timestamp,
    ) -> Self {
        Self {
            repo,
            store,
            plan_files,
            ledger,
            hasher: ledger.line_hasher(),
            now,
            scans: HashMap::new(),
            first_seen: None,
            problems: Vec::new(),
        }
    }

    /// Looks at each plan's turns in order, since each is judged by what the earlier ones did.
    pub(super) fn observe_all(&mut self) -> Vec<LedgerChange> {
        let mut observed = Vec::new();
        for stored in self.ledger.plans().iter().filter(|plan| !plan.turns().is_empty()) {
            let mut plan = stored.clone();
            for turn in stored.turns() {
                if let Some(observation) = self.observe(&plan, turn) {
                    plan.observe(turn, observation.clone());
                    observed.push(LedgerChange::TurnObserved(Box::new(turn.clone()), observation));
                }
            }
        }
        observed
    }

    /// Keeps when each uncommitted line was first seen, and returns what could not be read.
    pub fn finish(self) -> Vec<Error> {
        if let Some((_, mut first_seen)) = self.first_seen {
            let turns = || self.ledger.plans().iter().flat_map(Plan::turns);
            for (tree, dirty) in
                self.scans.iter().filter_map(|(id, scan)| Some((id, scan.as_ref().ok()?)))
            {
                // An open turn is read again, with the older lines that it has committed meanwhile.
                if !turns().any(|turn| turn.end == TurnEnd::Open && turn.start.work_tree == *tree) {
                    first_seen.retain_files(tree.as_deref(), |path| {
                        dirty.iter().any(|it| it.path == path)
                    });
                }
            }
            first_seen.retain_trees(|id| self.repo.work_tree(id).is_some());
            self.store.save_first_seen(&first_seen);
        }
        self.problems
    }

    /// `None` if there is nothing new to see.
    fn observe(&mut self, plan: &Plan, turn: &Turn) -> Option<Observation> {
        let last_sign = turn.end_location().unwrap_or(&turn.start).since;
        let is_stale = self.now.duration_since(last_sign) > LONGEST_TURN;
        let is_final = turn.end != TurnEnd::Open || is_stale;
        let tree = self.repo.work_tree(turn.start.work_tree.as_deref());
        let head = if is_final { None } else { tree.as_ref().and_then(Repo::commit) };
        let is_first_look = turn.files_with_lines.is_none();
        let has_new_commit =
            head != *if is_first_look { &turn.start.commit } else { &turn.seen_head };
        if !is_final && !is_first_look && !has_new_commit {
            return None;
        }
        let files_with_lines = match (&turn.files_with_lines, &tree) {
            (Some(known), _) => known.clone(),
            (None, Some(tree)) => self.files_with_lines(plan, turn, tree),
            (None, None) => BTreeSet::new(),
        };
        let mut observation = Observation { done: None, files_with_lines, head, is_final };
        // An unrelated turn is read only to mark its lines as older than later turns'. `show`
        // stores nothing, and skips that.
        let is_worth_reading = match turn.role {
            TurnRole::Unrelated => is_final && !self.store.is_in_memory(),
            TurnRole::Accepting if is_first_look => true,
            _ => (is_final || has_new_commit) && plan.may_be_carried_out_in(turn),
        };
        if is_worth_reading {
            match self.changes(plan, turn) {
                Ok(changes) => observation.done = plan.work_done_in(turn, &changes),
                Err(error) => {
                    let hint = "mend that work tree, and the plan goes on by itself";
                    self.problems.push(error.within("cannot read a turn's changes").hint(hint));
                    return is_stale.then_some(observation);
                }
            }
        }
        Some(observation)
    }

    /// The files that have the plan's lines, and that the turn has not touched yet.
    fn files_with_lines(&self, plan: &Plan, turn: &Turn, tree: &Repo) -> BTreeSet<String> {
        let has_them = |path: &&str| {
            file::modified(&tree.root.join(path)).is_some_and(|at| at <= turn.start.since)
                && !lines_still_in(tree, path, plan.lines(), &self.hasher).is_empty()
        };
        plan.lines().paths().filter(has_them).map(str::to_owned).collect()
    }

    /// The changes to the files that a turn has reported, or else to those modified during it.
    fn changes(&mut self, plan: &Plan, turn: &Turn) -> Result<TurnChanges> {
        let end = turn.end_location().map_or(turn.start.since + LONGEST_TURN, |end| end.since);
        let window = TurnWindow { turn, end, is_reported: true };
        let reported: BTreeSet<_> = turn.edits.iter().map(|edit| edit.work_tree.clone()).collect();
        let changes = self.changes_in(reported, plan, &window)?;
        if !changes.files.is_empty() {
            return Ok(TurnChanges { are_certain: true, ..changes });
        }

        let window = TurnWindow { is_reported: false, ..window };
        let locations = [&turn.start].into_iter().chain(turn.end_location());
        let own = locations.map(|location| location.work_tree.clone()).collect();
        let mut changes = self.changes_in(own, plan, &window)?;
        let is_at_bare_top = turn.start.work_tree.is_none() && self.repo.work_tree(None).is_none();
        // Without a proper end, the user may have been editing by hand.
        let mut are_certain = turn.edits.is_empty() && matches!(turn.end, TurnEnd::Ended(_));
        if changes.files.is_empty() && turn.role != TurnRole::Unrelated {
            let is_made_in_turn = |tree: &Repo| {
                let made_at = file::modified(&tree.root.join(".git"));
                made_at.is_some_and(|at| (turn.start.since..=end).contains(&at))
            };
            let linked =
                self.repo.work_trees().into_iter().filter(|it| it.work_tree_id().is_some());
            let nearby = linked.filter(|tree| is_at_bare_top || is_made_in_turn(tree));
            changes =
                self.changes_in(nearby.map(|tree| tree.work_tree_id()).collect(), plan, &window)?;
            are_certain &= is_at_bare_top;
        }
        let trees: BTreeSet<_> = changes.files.iter().map(|it| it.work_tree.as_deref()).collect();
        let activity = self.store.activity();
        let is_shared =
            |tree| activity.has_other_session(&turn.session, tree, turn.start.since..=end);
        changes.are_certain = are_certain && trees.len() == 1 && !trees.into_iter().any(is_shared);
        Ok(changes)
    }

    fn changes_in(
        &mut self,
        trees: BTreeSet<Option<String>>,
        plan: &Plan,
        window: &TurnWindow,
    ) -> Result<TurnChanges> {
        let mut changes = TurnChanges::default();
        for id in trees {
            // Read the files before the commits, so that a file which is committed meanwhile is not
            // missed.
            let tree = self.repo.work_tree(id.as_deref());
            let scan = || tree.as_ref().map_or(Ok(Vec::new()), Repo::dirty_files).map(Rc::from);
            let dirty = self.scans.entry(id.clone()).or_insert_with(scan).clone()?;
            let (known, first_seen) = self.first_seen.get_or_insert_with(|| {
                let known = self.store.first_seen();
                (known.clone(), known)
            });
            let reader = TreeReader {
                repo: self.repo,
                tree: tree.as_ref(),
                id: id.as_deref(),
                plan,
                window,
                plan_files: self.plan_files,
                hasher: &self.hasher,
                known,
            };
            let uncommitted = reader.uncommitted(&dirty, first_seen)?;
            if window.turn.role != TurnRole::Unrelated {
                let head = tree.as_ref().and_then(Repo::commit);
                let ends = window.turn.end_location().and_then(|end| end.commit.clone());
                let heads: Vec<_> = head.iter().cloned().chain(ends).collect();
                let since = window.turn.earliest().since;
                let graph = Graph::read(self.repo, &Refs::read(self.repo)?, since, &heads)?;
                reader.add_changes(uncommitted, &graph, head.as_deref(), &mut changes)?;
            }
        }
        Ok(changes)
    }
}
