//! Whether a turn carries a plan out, and with which of its changes.
//!
//! The accepting turn does, unless it is plainly a side job. Any other turn does only if its changes
//! fit the plan. A version with no verdict counts as accepted from the first turn that carries it out.

use std::collections::HashSet;

use jiff::Timestamp;

use super::lines::{LineHash, Lines, Sample};
use super::plan::Plan;
use super::work::{Turn, TurnRole};
use crate::reading::paths::is_commonly_changed;
use crate::reading::{Keywords, Likelihood, Mentions, count_files_left};

/// What one turn has changed.
#[derive(Debug, Default)]
pub struct TurnChanges {
    pub files: Vec<FileChange>,
    /// The subjects of its commits.
    pub subjects: Vec<String>,
    /// These are known to be the session's own changes, and nobody else's.
    pub are_certain: bool,
}

#[derive(Debug)]
pub struct FileChange {
    /// From the repository's root.
    pub path: String,
    /// Each line that the turn added or removed, with its text.
    pub lines: Vec<(LineHash, String)>,
    /// Those of them that any work in this repository may bring, such as a licence header.
    pub boilerplate: HashSet<LineHash>,
    /// Those of the plan's live lines that the file still has.
    pub kept: Vec<LineHash>,
    /// The agent did not report it and git does not track it, so it may be a tool's output.
    pub may_be_scratch: bool,
    /// The branch had changed it before the accepting turn began.
    pub has_earlier_work: bool,
    pub changed_at: Timestamp,
    pub work_tree: Option<String>,
    pub branch: Option<String>,
}

/// What a turn has done for a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct WorkDone {
    pub(super) files: Vec<FileWork>,
    pub(super) are_named: bool,
    pub(super) last_change: Timestamp,
    pub(super) work_tree: Option<String>,
    pub(super) branch: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FileWork {
    pub path: String,
    pub new: Sample,
    /// The plan's lines that the new ones replace.
    pub gone: Vec<LineHash>,
}

/// Checks one turn's changes against the version that its session had.
struct TurnAgainstPlan<'a> {
    text: &'a str,
    mentions: Mentions,
    lines: &'a Lines,
    turn: &'a Turn,
}

impl FileChange {
    fn sample(&self) -> Sample {
        Sample::of(&self.lines, &self.boilerplate)
    }
}

impl Plan {
    /// `None` unless these changes are this plan's work.
    pub fn work_done_in(&self, turn: &Turn, changes: &TurnChanges) -> Option<WorkDone> {
        let check = TurnAgainstPlan::new(self, turn)?;
        let mut files = check.fitting(changes);
        let are_named = files.iter().any(|file| check.names(&file.path));
        if are_named {
            files.retain(|file| check.names(&file.path));
        } else if self.work.lines.are_named() {
            return None;
        }
        let keywords = Keywords::of(check.text, Likelihood::Likely);
        let is_scratch =
            |file: &FileChange| file.may_be_scratch && !keywords.are_in(check.words_of(file));
        narrow(&mut files, |file| are_named || !is_scratch(file));
        narrow(&mut files, |file| check.has_begun(file) || file.sample().is_telling);
        // The sample takes only so many files, and the largest changes tell most.
        files.sort_by_key(|file| std::cmp::Reverse(file.lines.len()));
        let last = files.iter().max_by_key(|file| file.changed_at)?;
        Some(WorkDone {
            are_named,
            last_change: last.changed_at,
            work_tree: last.work_tree.clone(),
            branch: last.branch.clone(),
            files: files.iter().map(|file| check.work_in(file)).collect(),
        })
    }

    /// Whether a turn may carry the plan out, judged by its reported paths alone. If not, git need
    /// not be asked.
    pub fn may_be_carried_out_in(&self, turn: &Turn) -> bool {
        let Some(check) = TurnAgainstPlan::new(self, turn) else { return false };
        let is_within = |path: &str, edited: &str| std::path::Path::new(edited).starts_with(path);
        let may_fit = |edited: &str| {
            check.mentions.names(edited) || check.lines.paths().any(|it| is_within(it, edited))
        };
        turn.role != TurnRole::Later
            || turn.edits.is_empty()
            || check.mentions.count() < 2
            || turn.edits.iter().any(|edit| may_fit(&edit.path))
    }
}

impl<'a> TurnAgainstPlan<'a> {
    fn new(plan: &'a Plan, turn: &'a Turn) -> Option<Self> {
        let version = plan.items.iter().find(|item| item.id == turn.version && item.stands())?;
        let text = version.text()?;
        Some(Self { text, mentions: Mentions::of(text), lines: &plan.work.lines, turn })
    }

    fn fitting<'c>(&self, changes: &'c TurnChanges) -> Vec<&'c FileChange> {
        let mut files: Vec<_> = changes.files.iter().collect();
        narrow(&mut files, |file| !is_commonly_changed(&file.path) || self.names(&file.path));
        let likelihood = match self.turn.role {
            TurnRole::Unrelated => return Vec::new(),
            TurnRole::Accepting if changes.are_certain => {
                return if self.is_side_job(&files, changes) { Vec::new() } else { files };
            }
            // The work may have been thrown away, and one of its files changed for something else.
            TurnRole::Upgraded if changes.are_certain && files.len() > 1 => return files,
            TurnRole::Accepting | TurnRole::First => Likelihood::Likely,
            TurnRole::Later | TurnRole::Upgraded => Likelihood::Unknown,
        };
        if self.goes_on(&files) || self.does_what_is_left(&files, likelihood) {
            files.retain(|file| self.has_begun(file) || self.names(&file.path));
            return files;
        }
        if self.mentions.count() >= 2 {
            return Vec::new();
        }
        let keywords = Keywords::of(self.text, likelihood);
        if changes.are_certain {
            return if self.has_keywords(&keywords, &files, changes) { files } else { Vec::new() };
        }
        files.retain(|file| keywords.are_in(self.words_of(file)));
        files
    }

    /// Whether the turn only goes on with the branch's earlier work, and shows none of the plan's
    /// files and keywords.
    fn is_side_job(&self, files: &[&FileChange], changes: &TurnChanges) -> bool {
        let keywords = Keywords::of(self.text, Likelihood::Likely);
        self.mentions.is_telling()
            && files.iter().all(|file| file.has_earlier_work)
            && !files.iter().any(|file| self.names(&file.path) || self.has_begun(file))
            && !self.has_keywords(&keywords, files, changes)
    }

    fn has_keywords(&self, keywords: &Keywords, files: &[&FileChange], all: &TurnChanges) -> bool {
        let words = files.iter().flat_map(|file| self.words_of(file));
        keywords.are_in(words.chain(all.subjects.iter().map(String::as_str)))
    }

    /// Whether the turn changes a file that still has the plan's lines, or rewrites the work.
    fn goes_on(&self, files: &[&FileChange]) -> bool {
        let begun = self.lines.paths().count();
        let rewritten = files.iter().filter(|file| self.is_rewritten(file)).count();
        files.iter().any(|file| !file.kept.is_empty()) || rewritten >= begun.clamp(1, 2)
    }

    /// Whether the turn found the plan's lines in a file, and left new ones in their place. Undoing
    /// the work and mending a typo leaves far fewer.
    fn is_rewritten(&self, file: &FileChange) -> bool {
        let added = file.lines.iter().filter(|(line, _)| !line.is_removal()).count();
        self.had_lines(file) && 3 * added >= self.lines.live_in(&file.path).count()
    }

    /// Whether a file had the plan's lines when the turn began, on the branch where it is now.
    fn had_lines(&self, file: &FileChange) -> bool {
        let files_with_lines = self.turn.files_with_lines.as_ref();
        files_with_lines.is_some_and(|it| it.contains(&file.path))
            && file.branch == self.turn.start.branch
    }

    /// Whether the turn changes named files that the work has not reached yet. A side job may well
    /// touch one of those, but hardly two.
    fn does_what_is_left(&self, files: &[&FileChange], likelihood: Likelihood) -> bool {
        let is_left = |file: &&&FileChange| self.names(&file.path) && !self.has_begun(file);
        let is_the_last =
            || !self.lines.is_empty() && count_files_left(&self.mentions, self.lines.paths()) == 1;
        match files.iter().filter(is_left).count() {
            0 => false,
            1 => likelihood == Likelihood::Likely || is_the_last(),
            _ => true,
        }
    }

    fn has_begun(&self, file: &FileChange) -> bool {
        self.lines.paths().any(|path| path == file.path)
    }

    /// Whether the plan names a file. A README or a lock file counts only if the plan names no
    /// other file.
    fn names(&self, path: &str) -> bool {
        (!is_commonly_changed(path) || !self.mentions.is_telling()) && self.mentions.names(path)
    }

    /// A file's changed lines, and its path unless the plan names that. A named path would match
    /// the plan's words whatever was done to the file.
    fn words_of<'c>(&self, file: &'c FileChange) -> impl Iterator<Item = &'c str> + use<'c> {
        let path = (!self.names(&file.path)).then_some(file.path.as_str());
        file.lines.iter().map(|(_, text)| text.as_str()).chain(path)
    }

    fn work_in(&self, file: &FileChange) -> FileWork {
        let new = file.sample();
        let mut gone = Vec::new();
        // If the file never had the plan's lines, they are on another branch and are not replaced.
        if !file.kept.is_empty() || self.had_lines(file) {
            gone.extend(self.lines.live_in(&file.path));
            gone.retain(|line| !file.kept.contains(line) && !new.lines.contains(line));
        }
        FileWork { path: file.path.clone(), new, gone }
    }
}

/// Keeps the files that pass a test, unless none does.
fn narrow(files: &mut Vec<&FileChange>, test: impl Fn(&FileChange) -> bool) {
    if files.iter().any(|file| test(file)) {
        files.retain(|file| test(file));
    }
}

#[cfg(test)]
mod tests;
