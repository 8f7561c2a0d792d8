//! Reads which lines one turn changed in one work tree, committed or not.
//!
//! No snapshot is taken before a turn. A line is the turn's if it differs from the commit where the
//! turn began, its file was modified during the turn, and it was not seen there earlier.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::boilerplate;
use super::branches::trunk_tips;
use super::history::{commits_just_before, hashed};
use crate::git::Repo;
use crate::git::graph::{Commit, Graph};
use crate::git::patch::FilePatch;
use crate::git::reflogs::Reflogs;
use crate::git::status::DirtyFile;
use crate::ledger::{
    EditedFile, FileChange, GitLocation, LineHash, LineHasher, Lines, Plan, Turn, TurnChanges,
    TurnEnd, TurnRole,
};
use crate::reading::{Mentions, PlanFilePatterns};
use crate::store::uncommitted::FirstSeen;
use crate::{Result, file};

/// At most this many files are read for one turn. Those that the plan names come first.
const MAX_FILES: usize = 200;
/// Of the untracked files in one top-level folder that nobody has named, this many are read. A
/// build's output that git does not ignore would otherwise crowd out the work.
const MAX_UNTRACKED: usize = 10;
/// A formatter that runs beside our hook, or a quick commit, may follow a reported edit by this much.
const GRACE: SignedDuration = SignedDuration::from_secs(5);

/// Which changes can be a turn's.
#[derive(Clone, Copy)]
pub struct TurnWindow<'a> {
    pub turn: &'a Turn,
    pub end: Timestamp,
    /// Only the files that the turn has reported count.
    pub is_reported: bool,
}

pub struct TreeReader<'a> {
    pub repo: &'a Repo,
    /// `None` if the work tree has been removed. Its commits remain.
    pub tree: Option<&'a Repo>,
    pub id: Option<&'a str>,
    pub plan: &'a Plan,
    pub window: &'a TurnWindow<'a>,
    pub plan_files: &'a PlanFilePatterns,
    pub hasher: &'a LineHasher,
    /// When each uncommitted line was first seen, before this look.
    pub known: &'a FirstSeen,
}

/// One file's changed lines, with their texts.
type ChangedLines = HashMap<LineHash, String>;

/// A turn's uncommitted lines by path, and whether each file is new to git.
pub type Uncommitted = BTreeMap<String, (ChangedLines, bool)>;

impl TreeReader<'_> {
    /// Reads the uncommitted lines, notes when each was first seen, and returns the turn's.
    pub fn uncommitted(
        &self,
        dirty: &[DirtyFile],
        first_seen: &mut FirstSeen,
    ) -> Result<Uncommitted> {
        let Some(tree) = self.tree else { return Ok(Uncommitted::new()) };
        let dirty = self.worth_reading(dirty);
        let tracked: Vec<_> =
            dirty.iter().filter(|it| !it.is_new).map(|it| it.path.as_str()).collect();
        let new: Vec<_> = dirty.iter().filter(|it| it.is_new).map(|it| it.path.as_str()).collect();
        let converted = tree.converted_files(&new)?;
        let mut patch = tree.patch_since("HEAD", None, &tracked)?;
        let mut uncommitted = Uncommitted::new();
        for DirtyFile { path, is_new, changed_at } in dirty {
            let changes = if converted.contains(path) {
                Some(FilePatch::default())
            } else if *is_new {
                Some(as_new_file(&tree.root.join(path)))
            } else {
                patch.remove(path)
            };
            let Some(mut lines) = changes.map(|changes| self.lines_of(&changes)) else { continue };
            first_seen.note(self.id, path, lines.keys().copied(), *changed_at);
            let Some(start) = self.start_for(path, Some(*changed_at)) else { continue };
            let times = first_seen.of(self.id, path);
            let turn = start.since..=self.latest();
            lines.retain(|line, _| turn.contains(times.get(line).unwrap_or(changed_at)));
            if !lines.is_empty() {
                uncommitted.insert(path.clone(), (lines, *is_new));
            }
        }
        Ok(uncommitted)
    }

    /// Adds the turn's changes in this tree: those in its commits, and then the uncommitted ones.
    pub fn add_changes(
        &self,
        uncommitted: Uncommitted,
        graph: &Graph,
        head: Option<&str>,
        changes: &mut TurnChanges,
    ) -> Result<()> {
        let checked_out = graph.reachable(head);
        let (here, left_behind): (Vec<_>, Vec<_>) =
            self.commits(graph, head).into_iter().partition(|it| checked_out.contains(&*it.id));
        let mut files = self.committed(&here, graph, head)?;
        changes.subjects.extend(here.iter().chain(&left_behind).map(|it| it.subject.clone()));
        let mut untracked = HashSet::new();
        for (path, (lines, is_new)) in uncommitted {
            apply(files.entry(path.clone()).or_default(), lines);
            untracked.extend(is_new.then_some(path));
        }
        files.retain(|_, lines| !lines.is_empty());
        // Taking some of the plan's lines out again is a change too.
        for path in self.plan.lines().paths().filter(|path| self.has_lost_lines(path)) {
            files.entry(path.to_owned()).or_default();
        }
        let end = self.window.turn.end_location().filter(|end| end.work_tree.as_deref() == self.id);
        let branch = end.map_or_else(|| self.tree.and_then(Repo::branch), |end| end.branch.clone());
        let mut changed = Vec::new();
        for (path, lines) in self.committed(&left_behind, graph, None)? {
            if !files.contains_key(&path) && !lines.is_empty() {
                changed.push(self.changed_file(path, lines));
            }
        }
        let earlier_work = self.earlier_work(graph)?;
        for (path, lines) in files {
            changed.push(FileChange {
                has_earlier_work: earlier_work.contains(&path),
                kept: self.kept_in(&path),
                may_be_scratch: !self.window.is_reported && untracked.contains(&path),
                branch: branch.clone(),
                ..self.changed_file(path, lines)
            });
        }
        if let Some(tree) = self.tree {
            boilerplate::mark(tree, &mut changed)?;
        }
        changes.files.extend(changed);
        Ok(())
    }

    /// The files that the branch's commits had changed when the plan was accepted.
    fn earlier_work(&self, graph: &Graph) -> Result<Vec<String>> {
        let turn = self.window.turn;
        let start = turn.start.commit.as_deref().or(self.plan.origin().commit.as_deref());
        let bases: Vec<_> = trunk_tips(graph).map(|(_, tip)| tip).collect();
        match start.filter(|_| turn.role == TurnRole::Accepting && !bases.is_empty()) {
            Some(start) => self.repo.files_beyond(start, &bases),
            None => Ok(Vec::new()),
        }
    }

    fn changed_file(&self, path: String, lines: ChangedLines) -> FileChange {
        FileChange {
            lines: lines.into_iter().collect(),
            boilerplate: HashSet::new(),
            kept: Vec::new(),
            may_be_scratch: false,
            has_earlier_work: false,
            changed_at: self
                .changed_at(&path)
                .map_or(self.window.end, |at| at.min(self.window.end)),
            work_tree: self.id.map(str::to_owned),
            branch: None,
            path,
        }
    }

    /// The files that may be the turn's come first, and the others are read for later turns' sake.
    fn worth_reading<'d>(&self, dirty: &'d [DirtyFile]) -> Vec<&'d DirtyFile> {
        let mentions = Mentions::of(self.plan.text());
        let mut untracked_in: HashMap<&str, usize> = HashMap::new();
        let mut ranked = Vec::new();
        for file in dirty {
            let is_in_turn = self.start_for(&file.path, Some(file.changed_at)).is_some();
            let is_named = mentions.names(&file.path);
            if file.is_new && !is_named && !(is_in_turn && self.window.is_reported) {
                let count = untracked_in
                    .entry(file.path.split_once('/').unwrap_or_default().0)
                    .or_default();
                *count += 1;
                if *count > MAX_UNTRACKED {
                    continue;
                }
            }
            ranked.push((!is_in_turn, !is_named, file));
        }
        ranked.sort_by_key(|&(is_outside_turn, is_unnamed, _)| (is_outside_turn, is_unnamed));
        ranked.into_iter().take(MAX_FILES).map(|(_, _, file)| file).collect()
    }

    /// From where on the changes to a file are the turn's. `None` if none of them are.
    fn start_for(&self, path: &str, changed_at: Option<Timestamp>) -> Option<&GitLocation> {
        let turn = self.window.turn;
        // An edit in a submodule changes the submodule.
        let is_its_edit = |edit: &EditedFile| {
            edit.work_tree.as_deref() == self.id && Path::new(&edit.path).starts_with(path)
        };
        let is_left_out = self.window.is_reported && !turn.edits.iter().any(is_its_edit);
        let is_note = self.plan.files().iter().any(|file| self.plan_files.is_note_on(file, path));
        if is_left_out || is_note || self.plan_files.matches(path) {
            return None;
        }
        match changed_at {
            Some(at) if at >= turn.start.since => Some(&turn.start),
            // A subagent in the background edits between two turns, and is heard of afterwards.
            Some(at) => {
                Some(turn.earliest()).filter(|it| self.window.is_reported && at >= it.since)
            }
            None => Some(&turn.start),
        }
    }

    /// The latest time at which a change can be the turn's.
    fn latest(&self) -> Timestamp {
        let has_grace =
            self.window.is_reported && matches!(self.window.turn.end, TurnEnd::Ended(_));
        if has_grace { self.window.end + GRACE } else { self.window.end }
    }

    /// The commits that were made in this tree since the turn may have begun, oldest first.
    fn commits<'g>(&self, graph: &'g Graph, head: Option<&str>) -> Vec<&'g Commit> {
        let turn = self.window.turn;
        let logged = self.tree.map(|tree| Reflogs::commits_made_in(tree, turn.earliest().since));
        let logged: HashSet<_> = logged.into_iter().flatten().collect();
        let end = turn.end_location().filter(|end| end.work_tree.as_deref() == self.id);
        let ends_branch =
            end.and_then(|end| graph.branches.get(end.branch.as_ref()?)?.local.as_deref());
        let tips = [head, end.and_then(|end| end.commit.as_deref()), ends_branch];
        let lines = tips.into_iter().flatten().flat_map(|tip| graph.first_parents(tip));
        // The user's merged pull requests arrive by a pull, and are no work of this turn.
        let made_here: HashSet<_> = lines.filter(|it| it.is_made_here).map(|it| &it.id).collect();
        let mut commits = graph.newest_first();
        commits.retain(|commit| made_here.contains(&commit.id) || logged.contains(&commit.id));
        let earlier = commits_just_before(self.repo, turn.earliest()).unwrap_or_default();
        commits.retain(|commit| !earlier.contains(&commit.id));
        commits.reverse();
        commits
    }

    /// The turn's lines in these commits. `head` has them checked out, or else they were left behind.
    fn committed(
        &self,
        commits: &[&Commit],
        graph: &Graph,
        head: Option<&str>,
    ) -> Result<BTreeMap<String, ChangedLines>> {
        let turn = self.window.turn;
        let mentions = Mentions::of(self.plan.text());
        let paths: BTreeSet<_> =
            commits.iter().flat_map(|it| &it.files).map(String::as_str).collect();
        let mut starts: Vec<_> = paths
            .into_iter()
            .filter_map(|path| {
                Some((path, self.start_for(path, head.and_then(|_| self.changed_at(path)))?))
            })
            .collect();
        starts.sort_by_key(|(path, _)| !mentions.names(path));
        starts.truncate(MAX_FILES);
        let paths: Vec<_> = starts.iter().map(|(path, _)| *path).collect();
        let ids: Vec<_> = commits.iter().map(|commit| commit.id.as_str()).collect();
        let patches = self.repo.patches(&ids, &paths)?;

        // An amended or rebased commit has older lines too. Those are in the commit where the turn began.
        let is_rewritten = |commit: &Commit| commit.authored < turn.earliest().since.as_second();
        let mut since_start = BTreeMap::new();
        if let (Some(start), Some(head)) = (&turn.start.commit, head)
            && commits.iter().any(|commit| is_rewritten(commit))
        {
            since_start = self.repo.patch_since(start, Some(head), &paths)?;
        }
        let at_end = graph.reachable(turn.end_location().and_then(|end| end.commit.as_deref()));
        let just_before_start = commits_just_before(self.repo, &turn.start).unwrap_or_default();
        let just_before_end = turn
            .end_location()
            .and_then(|end| commits_just_before(self.repo, end))
            .unwrap_or_default();
        let mut files = BTreeMap::new();
        for (path, start) in starts {
            let at_start = graph.reachable(start.commit.as_deref());
            let seen_before = self.known.of(self.id, path);
            let is_unchanged_since =
                head.is_some() && self.changed_at(path).is_some_and(|it| it <= self.latest());
            for commit in commits {
                let Some(patch) = patches.get(&commit.id).and_then(|patch| patch.get(path)) else {
                    continue;
                };
                // Within one second, only the history tells what came first.
                let is_after_start = match start.commit {
                    Some(_) => {
                        commit.committed >= start.since.as_second()
                            && !at_start.contains(&*commit.id)
                    }
                    None => commit.committed > start.since.as_second(),
                };
                let is_just_before = *start == turn.start && just_before_start.contains(&commit.id);
                let is_before_end = at_end.contains(&*commit.id)
                    || just_before_end.contains(&commit.id)
                    || (commit.authored < self.window.end.as_second() && !is_rewritten(commit))
                    || (head.is_none() && commit.committed < self.latest().as_second());
                if !is_after_start || is_just_before || !(is_before_end || is_unchanged_since) {
                    continue;
                }
                let mut lines = self.lines_of(patch);
                lines.retain(|line, _| seen_before.get(line).is_none_or(|at| *at >= start.since));
                if is_rewritten(commit) {
                    let new = since_start.get(path).map(|it| self.lines_of(it)).unwrap_or_default();
                    lines.retain(|line, _| new.contains_key(line));
                }
                apply(files.entry(path.to_owned()).or_default(), lines);
            }
        }
        Ok(files)
    }

    fn has_lost_lines(&self, path: &str) -> bool {
        let is_in_turn = |at| self.start_for(path, Some(at)).is_some() && at <= self.latest();
        self.changed_at(path).is_some_and(is_in_turn)
            && self.kept_in(path).len() < self.plan.lines().live_in(path).count()
    }

    fn kept_in(&self, path: &str) -> Vec<LineHash> {
        let kept = |tree| lines_still_in(tree, path, self.plan.lines(), self.hasher);
        self.tree.map(kept).unwrap_or_default()
    }

    fn changed_at(&self, path: &str) -> Option<Timestamp> {
        self.tree?.changed_at(path)
    }

    /// A change that adds and removes no line, or only white space, is known by its path.
    fn lines_of(&self, patch: &FilePatch) -> ChangedLines {
        let mut lines: ChangedLines =
            hashed(patch, self.hasher).map(|(line, text)| (line, text.to_owned())).collect();
        if lines.is_empty() {
            lines.insert(LineHash::WHOLE_FILE, String::new());
        }
        lines
    }
}

/// Those of a plan's live lines that a file in a work tree has.
pub fn lines_still_in(
    tree: &Repo,
    path: &str,
    lines: &Lines,
    hasher: &LineHasher,
) -> Vec<LineHash> {
    if lines.live_in(path).next().is_none() {
        return Vec::new();
    }
    let text = as_new_file(&tree.root.join(path)).added;
    let present: HashSet<_> = text.iter().filter_map(|line| hasher.hash(line)).collect();
    let is_there = |line: &LineHash| match *line {
        LineHash::WHOLE_FILE => true,
        line if line.is_removal() => !present.contains(&line.opposite()),
        line => present.contains(&line),
    };
    lines.live_in(path).filter(is_there).collect()
}

/// A file's lines on disk, as a patch that adds them. A binary or large file has none.
pub(super) fn as_new_file(path: &Path) -> FilePatch {
    let is_regular = fs::symlink_metadata(path).is_ok_and(|it| it.is_file());
    let opened = if is_regular { File::open(path).ok() } else { None };
    let bytes = opened.and_then(|it| file::read_limited(it, 1).ok()).filter(|it| !it.contains(&0));
    let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
    FilePatch { added: text.lines().map(str::to_owned).collect(), removed: Vec::new() }
}

/// Adds later changes to a file's earlier ones. A line that is taken out again was never there.
fn apply(earlier: &mut ChangedLines, later: ChangedLines) {
    for (line, text) in later {
        if earlier.remove(&line.opposite()).is_none() {
            earlier.insert(line, text);
        }
    }
}
