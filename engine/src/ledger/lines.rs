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

/// Stored as one string, in which each hash is followed by its reach: `0a1b2c3d.0 …`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
struct FileLines(Vec<(LineHash, Reach)>);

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
        let all = || self.files.values().flat_map(|file| &file.0);
        let loose = all().filter(|(_, reach)| *reach == Reach::Local).count();
        loose > 0 && 3 * loose >= all().count()
    }

    /// The share of the lines that are not used up.
    pub fn share_in(&self, changes: &Changes) -> Share {
        let mut total = 0;
        let mut found = 0;
        let mut has_one_file = false;
        for (path, file) in &self.files {
            let total_here = file.live().count();
            let found_here = file.counterpart(path, changes).map_or(0, |it| file.count_in(it));
            has_one_file |= self.are_named && is_most_of_a_file(found_here, total_here);
            total += total_here;
            found += found_here;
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
            for (line, old) in &mut file.0 {
                if has_half || changed.contains(line) {
                    *old = reach.max(*old);
                }
            }
        }
    }

    /// The same lines, as if none had left the work tree.
    pub fn all_local(&self) -> Self {
        let mut lines = self.clone();
        for (_, reach) in lines.files.values_mut().flat_map(|file| &mut file.0) {
            *reach = Reach::Local;
        }
        lines
    }

    /// Takes in a turn's changes to one file. `gone` are lines that the turn has rewritten.
    pub(super) fn add(&mut self, path: &str, new: &[LineHash], gone: &[LineHash]) {
        if !self.files.contains_key(path) && self.files.len() >= MAX_FILES {
            return;
        }
        let file = &mut self.files.entry(path.to_owned()).or_default().0;
        file.retain(|(line, _)| !gone.contains(line));
        for &line in new {
            match file.iter_mut().find(|(known, _)| *known == line) {
                // A file without lines has changed once more.
                Some((LineHash::WHOLE_FILE, reach)) => *reach = Reach::Local,
                Some(_) => {}
                None => file.push((line, Reach::Local)),
            }
        }
        file.drain(..file.len().saturating_sub(MAX_LINES_OF_A_FILE));
    }

    /// From now on only the files that the plan names count.
    pub(super) fn keep_to_named_files(&mut self) {
        if !self.are_named {
            *self = Self { files: BTreeMap::new(), are_named: true };
        }
    }
}

/// The lines of one changed file that go into the sample: the longest added ones, or else the
/// longest removed ones. Any other change to the same line removes the same text, so a removal is
/// weaker evidence.
pub(super) fn sample(lines: &[(LineHash, String)]) -> Vec<LineHash> {
    let rank =
        |(line, text): &(LineHash, String)| (length(text) >= MIN_TELLING_BYTES, !line.is_removal());
    let Some(best) = lines.iter().map(rank).max() else { return Vec::new() };
    let mut chosen: Vec<_> = lines.iter().filter(|line| rank(line) == best).collect();
    chosen.sort_by_cached_key(|(line, text)| (std::cmp::Reverse(length(text)), *line));
    chosen.into_iter().take(MAX_LINES_OF_A_TURN).map(|(line, _)| *line).collect()
}

/// Whether a changed file has a line that is long enough to tell one piece of work from another.
pub(super) fn is_telling(lines: &[(LineHash, String)]) -> bool {
    lines
        .iter()
        .any(|(line, text)| *line == LineHash::WHOLE_FILE || length(text) >= MIN_TELLING_BYTES)
}

fn length(line: &str) -> usize {
    line.split_whitespace().map(str::len).sum()
}

fn is_most_of_a_file(found: usize, total: usize) -> bool {
    found >= MIN_LINES_IN_ONE_FILE && 4 * found >= 3 * total
}

impl FileLines {
    fn live(&self) -> impl Iterator<Item = LineHash> {
        self.0.iter().filter(|(_, reach)| *reach != Reach::UsedUp).map(|(line, _)| *line)
    }

    fn count_in(&self, changed: &HashSet<LineHash>) -> usize {
        self.live().filter(|line| changed.contains(line)).count()
    }

    /// The changes to this file: at its path, or else wherever most of its lines have moved.
    fn counterpart<'a>(&self, path: &str, changes: &'a Changes) -> Option<&'a HashSet<LineHash>> {
        let in_place = changes.0.get(path).filter(|changed| self.count_in(changed) > 0);
        let total = self.live().count();
        let has_most = |changed: &&HashSet<_>| is_most_of_a_file(self.count_in(changed), total);
        in_place.or_else(|| changes.0.values().find(has_most))
    }
}

impl From<FileLines> for String {
    fn from(file: FileLines) -> Self {
        let word = |(line, reach): &(LineHash, Reach)| format!("{:08x}.{}", line.0, *reach as u8);
        Vec::from_iter(file.0.iter().map(word)).join(" ")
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
        Self(stored.split(' ').filter_map(line).collect())
    }
}

#[cfg(test)]
mod tests;
