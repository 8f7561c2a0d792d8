//! Adds up what some commits changed in each file.
//!
//! A change is known by its lines without their white space. So a line that was only indented or
//! moved, or added and taken out again, counts for nothing, and neither does one that a rewritten
//! commit had before the plan.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::ARGUMENTS_PER_COMMAND;
use super::commits::SincePlan;
use crate::git::Repo;
use crate::reading::Mentions;

/// What was done to one file. Both counts are zero if no line is new or gone.
#[derive(Clone)]
pub struct FileTotals {
    pub path: String,
    former_paths: Vec<String>,
    /// It was created, or moved to its path.
    pub is_new: bool,
    pub added: usize,
    pub removed: usize,
}

impl FileTotals {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.path].into_iter().chain(&self.former_paths).map(String::as_str)
    }

    pub fn is_named_in(&self, mentions: &Mentions) -> bool {
        self.names().any(|path| mentions.names(path))
    }
}

/// The files that the commits since a plan have touched. `None` if git fails.
pub fn made_by(repo: &Repo, since_plan: &SincePlan) -> Option<Vec<FileTotals>> {
    let earlier = tallies(repo, &since_plan.rewritten)?;
    let changes =
        tallies(repo, &since_plan.commits)?.into_iter().filter_map(|(path, mut tally)| {
            let old = [&path].into_iter().chain(&tally.former_paths).find_map(|it| earlier.get(it));
            if let Some(old) = old {
                tally.subtract(old);
            }
            tally.into_change(path)
        });
    Some(changes.collect())
}

#[derive(Default)]
struct Tally {
    former_paths: Vec<String>,
    is_new: bool,
    /// By the hash of a line.
    lines: HashMap<u64, Counts>,
    /// How often it was renamed, made executable or changed as a binary file.
    other_changes: usize,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    added: usize,
    removed: usize,
}

impl Tally {
    fn count(&mut self, line: &str) {
        let Some((sign @ ("+" | "-"), text)) = line.split_at_checked(1) else { return };
        if text.trim().is_empty() {
            return;
        }
        let mut hasher = DefaultHasher::new();
        text.split_whitespace().collect::<String>().hash(&mut hasher);
        let counts = self.lines.entry(hasher.finish()).or_default();
        if sign == "+" {
            counts.added += 1;
        } else {
            counts.removed += 1;
        }
    }

    fn subtract(&mut self, earlier: &Self) {
        for (line, counts) in &mut self.lines {
            let old = earlier.lines.get(line).copied().unwrap_or_default();
            counts.added = counts.added.saturating_sub(old.added);
            counts.removed = counts.removed.saturating_sub(old.removed);
        }
        self.other_changes = self.other_changes.saturating_sub(earlier.other_changes);
    }

    fn into_change(self, path: String) -> Option<FileTotals> {
        let counts = || self.lines.values();
        let is_touched = self.other_changes > 0 || counts().any(|it| it.added + it.removed > 0);
        let added = counts().map(|it| it.added.saturating_sub(it.removed)).sum();
        let removed = counts().map(|it| it.removed.saturating_sub(it.added)).sum();
        let Self { former_paths, is_new, .. } = self;
        is_touched.then_some(FileTotals { path, former_paths, is_new, added, removed })
    }
}

/// By each file's last path.
fn tallies(repo: &Repo, commits: &[String]) -> Option<BTreeMap<String, Tally>> {
    let mut tallies = BTreeMap::new();
    for batch in commits.chunks(ARGUMENTS_PER_COMMAND) {
        // The user's settings must not change the output. A file of over 1 MB counts as binary.
        let command = "-c core.quotePath=false -c core.bigFileThreshold=1m log --no-walk=unsorted \
            --format= --patch --unified=0 --find-renames --no-prefix --no-color --no-ext-diff \
            --no-textconv --no-show-signature --submodule=short --ignore-submodules=none";
        let args: Vec<_> = command.split(' ').chain(batch.iter().map(String::as_str)).collect();
        let patches = format!("\n{}", repo.git(&args).ok()?);
        for patch in patches.split("\ndiff --git ").skip(1) {
            add_patch(&mut tallies, patch);
        }
    }
    Some(tallies)
}

/// Takes in one commit's patch to one file, from after its `diff --git`.
fn add_patch(tallies: &mut BTreeMap<String, Tally>, patch: &str) {
    let (header, hunks) = patch.split_once("\n@@ ").unwrap_or((patch, ""));
    let field = |name| header.lines().find_map(|line| line.strip_prefix(name));
    // Unless the file is renamed, the first line has its path twice.
    let paths = header.lines().next().unwrap_or_default();
    let Some(path) = field("rename to ").or(paths.get(..paths.len() / 2)) else { return };
    // Git quotes a path that has a control character or a quotation mark.
    if path.starts_with('"') {
        return;
    }
    let renamed_from = field("rename from ");
    let mut tally = tallies.remove(renamed_from.unwrap_or(path)).unwrap_or_default();
    tally.former_paths.extend(renamed_from.map(str::to_owned));
    tally.is_new |= renamed_from.or(field("new file mode ")).is_some();
    tally.other_changes += usize::from(hunks.is_empty());
    hunks.lines().skip(1).for_each(|line| tally.count(line));
    tallies.insert(path.to_owned(), tally);
}
