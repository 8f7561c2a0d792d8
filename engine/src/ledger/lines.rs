//! A plan's work as the lines that were changed for it, and when some commits hold that work.
//!
//! Only salted hashes of a sample are kept. A change is known by its content, so a rebase, a squash
//! or a stash needs no rule of its own.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::is_default;

/// The lines of one file that a turn adds to the sample, and that the sample keeps in all.
const MAX_LINES_OF_A_TURN: usize = 24;
const MAX_LINES_OF_A_FILE: usize = 48;
const MAX_FILES: usize = 64;
/// Shorter lines, such as `}` or `return nil`, are in any work. They count only for want of others.
const MIN_TELLING_BYTES: usize = 12;
/// One file stands for the work only with at least this many lines.
const MIN_LINES_IN_ONE_FILE: usize = 3;
const NOT_TELLING: &str = "? ";

/// A line that was added or removed, without its white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LineHash(u32);

impl LineHash {
    /// Stands for any change to a file that has no lines, such as an image or a submodule.
    pub const WHOLE_FILE: Self = Self(0);
    const REMOVED: u32 = 1 << 31;

    /// The removal of an added line, or the other way round.
    pub fn opposite(self) -> Self {
        Self(self.0 ^ Self::REMOVED)
    }

    pub fn is_removal(self) -> bool {
        self.0 & Self::REMOVED != 0
    }
}

#[derive(Clone)]
pub struct LineHasher(Sha256);

impl LineHasher {
    pub(super) fn new(salt: &str) -> Self {
        Self(Sha256::new_with_prefix(salt))
    }

    /// The hash of an added line. `None` if the line is blank.
    pub fn hash(&self, line: &str) -> Option<LineHash> {
        let mut hasher = self.0.clone();
        let mut words = line.split_whitespace().peekable();
        words.peek()?;
        words.for_each(|word| hasher.update(word));
        let digest = hasher.finalize();
        let number = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        Some(LineHash((number & !LineHash::REMOVED).max(1)))
    }
}

/// What some commits change, all in all.
#[derive(Clone, Debug, Default)]
pub struct Changes(HashMap<String, HashSet<LineHash>>);

impl Changes {
    /// Notes one file's changes in the next commit. A line that is put back cancels its removal.
    pub fn apply(&mut self, path: &str, lines: impl IntoIterator<Item = LineHash>) {
        let file = self.0.entry(path.to_owned()).or_default();
        file.insert(LineHash::WHOLE_FILE);
        for line in lines {
            if !file.remove(&line.opposite()) {
                file.insert(line);
            }
        }
    }
}

/// How far one line has come on its way to the default branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Local,
    OnPullRequest,
    /// The line was merged, or pushed to the default branch. It no longer ties the plan to a pull
    /// request. Lines that are not used up are called live.
    UsedUp,
}

/// The sample of a plan's lines, by the paths of their files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lines {
    files: BTreeMap<String, FileLines>,
    /// The plan names these files. Other files count only until one that it names is changed.
    #[serde(default, skip_serializing_if = "is_default")]
    are_named: bool,
}

/// Stored as one string, in which each hash is followed by its reach: `0a1b2c3d.0 …`. Lines that
/// are not telling begin with [`NOT_TELLING`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
struct FileLines {
    lines: Vec<(LineHash, Reach)>,
    is_telling: bool,
}

/// The lines that one turn's changes to one file add to the sample.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sample {
    pub lines: Vec<LineHash>,
    /// They tell one piece of work from another, which short lines and boilerplate do not. Only such
    /// lines are sought at other paths, or let their file stand for the work.
    pub is_telling: bool,
}

/// How much of a plan's lines some changes have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Share {
    Nothing,
    /// Under a tenth.
    Trace,
    /// At least a tenth, which is enough on the branch where the work was done.
    Tenth,
    /// A third, or three quarters of those in one file that the plan names. That is enough on any
    /// branch.
    Enough,
}

impl Lines {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub(super) fn are_named(&self) -> bool {
        self.are_named
    }

    /// One file's lines that are not used up.
    pub fn live_in(&self, path: &str) -> impl Iterator<Item = LineHash> {
        self.files.get(path).into_iter().flat_map(FileLines::live)
    }

    pub fn has_live(&self) -> bool {
        self.files.values().any(|file| file.live().next().is_some())
    }

    /// Whether a third of the lines is on no pull request yet.
    pub fn has_third_on_no_pull_request(&self) -> bool {
        let all = || self.files.values().flat_map(|file| &file.lines);
        let loose = all().filter(|(_, reach)| *reach == Reach::Local).count();
        loose > 0 && 3 * loose >= all().count()
    }

    /// The share of the lines that are not used up.
    pub fn share_in(&self, changes: &Changes) -> Share {
        let mut total = 0;
        let mut found = 0;
        let mut has_one_file = false;
        for (path, file) in &self.files {
            total += file.live().count();
            if let Some(changed) = file.counterpart(path, changes) {
                found += file.count_in(changed);
                has_one_file |= self.are_named && file.is_mostly_in(changed);
            }
        }
        match found {
            0 => Share::Nothing,
            _ if 3 * found >= total || has_one_file => Share::Enough,
            _ if 10 * found >= total => Share::Tenth,
            _ => Share::Trace,
        }
    }

    /// Records that the lines in these changes have come as far as `reach`. If half of a file's
    /// lines have, all of them count: the others were rewritten on the way, and would otherwise
    /// wait for ever.
    pub fn advance(&mut self, changes: &Changes, reach: Reach) {
        for (path, file) in &mut self.files {
            let Some(changed) = file.counterpart(path, changes) else { continue };
            let has_half = 2 * file.count_in(changed) >= file.live().count();
            for (line, old) in &mut file.lines {
                if has_half || changed.contains(line) {
                    *old = reach.max(*old);
                }
            }
        }
    }

    /// The same lines, as if none had left the work tree.
    pub fn all_local(&self) -> Self {
        let mut lines = self.clone();
        for (_, reach) in lines.files.values_mut().flat_map(|file| &mut file.lines) {
            *reach = Reach::Local;
        }
        lines
    }

    /// Takes in a turn's changes to one file. `gone` are lines that the turn has rewritten.
    pub(super) fn add(&mut self, path: &str, new: &Sample, gone: &[LineHash]) {
        if !self.files.contains_key(path) && self.files.len() >= MAX_FILES {
            return;
        }
        let FileLines { lines, is_telling } = self.files.entry(path.to_owned()).or_default();
        lines.retain(|(line, _)| !gone.contains(line));
        // Telling lines are never mixed with others, which could outnumber them.
        match (*is_telling, new.is_telling) {
            (true, false) if !lines.is_empty() => return,
            (false, true) => lines.clear(),
            _ => {}
        }
        *is_telling = new.is_telling;
        for &line in &new.lines {
            match lines.iter_mut().find(|(known, _)| *known == line) {
                // A file without lines has changed once more.
                Some((LineHash::WHOLE_FILE, reach)) => *reach = Reach::Local,
                Some(_) => {}
                None => lines.push((line, Reach::Local)),
            }
        }
        lines.drain(..lines.len().saturating_sub(MAX_LINES_OF_A_FILE));
    }

    /// From now on only the files that the plan names count.
    pub(super) fn keep_to_named_files(&mut self) {
        if !self.are_named {
            *self = Self { files: BTreeMap::new(), are_named: true };
        }
    }
}

impl Sample {
    /// The longest telling lines, or any for want of those. Added lines come before removed ones,
    /// since any other change to the same line removes the same text.
    pub fn of(lines: &[(LineHash, String)], boilerplate: &HashSet<LineHash>) -> Self {
        let is_telling = |(line, text): &(LineHash, String)| {
            let is_long = length(text) >= MIN_TELLING_BYTES;
            *line == LineHash::WHOLE_FILE || (is_long && !boilerplate.contains(line))
        };
        let rank = |line: &(LineHash, String)| (is_telling(line), !line.0.is_removal());
        let best = lines.iter().map(rank).max();
        let mut chosen: Vec<_> = lines.iter().filter(|line| Some(rank(line)) == best).collect();
        chosen.sort_by_cached_key(|(line, text)| (std::cmp::Reverse(length(text)), *line));
        Self {
            lines: chosen.iter().take(MAX_LINES_OF_A_TURN).map(|(line, _)| *line).collect(),
            is_telling: lines.iter().any(is_telling),
        }
    }
}

fn length(line: &str) -> usize {
    line.split_whitespace().map(str::len).sum()
}

impl FileLines {
    fn live(&self) -> impl Iterator<Item = LineHash> {
        self.lines.iter().filter(|(_, reach)| *reach != Reach::UsedUp).map(|(line, _)| *line)
    }

    fn count_in(&self, changed: &HashSet<LineHash>) -> usize {
        self.live().filter(|line| changed.contains(line)).count()
    }

    /// The changes to this file: at its path, or else wherever most of its telling lines have moved.
    fn counterpart<'a>(&self, path: &str, changes: &'a Changes) -> Option<&'a HashSet<LineHash>> {
        let in_place = changes.0.get(path).filter(|changed| self.count_in(changed) > 0);
        in_place.or_else(|| changes.0.values().find(|changed| self.is_mostly_in(changed)))
    }

    /// Whether these changes have three quarters of the file's lines, and those tell the work.
    fn is_mostly_in(&self, changed: &HashSet<LineHash>) -> bool {
        let found = self.count_in(changed);
        self.is_telling && found >= MIN_LINES_IN_ONE_FILE && 4 * found >= 3 * self.live().count()
    }
}

impl From<FileLines> for String {
    fn from(file: FileLines) -> Self {
        let word = |(line, reach): &(LineHash, Reach)| format!("{:08x}.{}", line.0, *reach as u8);
        let words = Vec::from_iter(file.lines.iter().map(word)).join(" ");
        if file.is_telling { words } else { format!("{NOT_TELLING}{words}") }
    }
}

impl From<String> for FileLines {
    fn from(stored: String) -> Self {
        let line = |word: &str| {
            let (hash, reach) = word.split_once('.')?;
            let reaches = [Reach::Local, Reach::OnPullRequest, Reach::UsedUp];
            let reach = *reaches.get(reach.parse::<usize>().ok()?)?;
            Some((LineHash(u32::from_str_radix(hash, 16).ok()?), reach))
        };
        Self {
            lines: stored.split(' ').filter_map(line).collect(),
            is_telling: !stored.starts_with(NOT_TELLING),
        }
    }
}

#[cfg(test)]
mod tests;
