//! How far the files that a branch changed are those that a plan names.

use std::collections::{HashMap, HashSet};

use crate::reading::mentions::{Mention, Mentions};
use crate::reading::paths::{file_name, is_commonly_changed, is_test, tails};

/// The files that a plan names, each by its longest spelling.
pub struct NamedFiles {
    /// Those that tell one piece of work from another.
    telling: Vec<(String, Mention)>,
    /// How often it names any of those that are surely files.
    total_weight: usize,
    names_a_shared_file: bool,
}

impl NamedFiles {
    pub fn of(plan: &str) -> Self {
        let mentions = Mentions::of(plan);
        let has_extension = |path: &str| file_name(path).rfind('.') > Some(0);
        // Beside `cart/mod.rs`, a bare `mod.rs` is short for that, and names no other.
        let short_forms: HashSet<_> =
            mentions.paths().flat_map(|(path, _)| tails(path).skip(1)).collect();
        let telling: Vec<_> = mentions
            .paths()
            .filter(|(path, _)| has_extension(path) && !short_forms.contains(path))
            .filter(|(path, _)| !is_commonly_changed(path))
            .map(|(path, mention)| (path.to_owned(), mention))
            .collect();
        Self {
            total_weight: telling.iter().map(|(_, mention)| weight(mention)).sum(),
            names_a_shared_file: mentions.paths().any(|(path, _)| is_commonly_changed(path)),
            telling,
        }
    }
}

/// The files that a branch changed, apart from those that any work may change.
pub struct ChangedFiles {
    paths: HashSet<String>,
    /// How many of them are no tests.
    without_tests: usize,
    /// For `a/b/c`, `b/c` and `c`, how many of the paths end in it.
    endings: HashMap<String, usize>,
}

impl ChangedFiles {
    pub fn of(files: &[&str]) -> Self {
        let telling: HashSet<_> = files.iter().filter(|path| !is_commonly_changed(path)).collect();
        let without_tests = telling.iter().filter(|path| !is_test(path)).count();
        let paths: HashSet<_> = telling.iter().map(|path| path.to_lowercase()).collect();
        let mut endings = HashMap::new();
        for ending in paths.iter().flat_map(|path| tails(path)) {
            *endings.entry(ending.to_owned()).or_default() += 1;
        }
        Self { paths, without_tests, endings }
    }

    /// How many of them a mention stands for.
    fn count(&self, path: &str, mention: Mention) -> usize {
        if mention.is_absolute && tails(path).any(|tail| self.paths.contains(tail)) {
            return 1;
        }
        self.endings.get(path).copied().unwrap_or(0)
    }
}

/// What the files say of a plan and a branch.
pub enum Overlap {
    /// The plan names no file to judge by.
    Unknown,
    /// They have no file in common.
    Disjoint,
    /// They have `files` in common. `agreement` is 1 if neither has any other.
    Shared { files: usize, agreement: f64 },
}

pub fn overlap(named: &NamedFiles, changed: &ChangedFiles) -> Overlap {
    if named.total_weight == 0 {
        // A change to the README or a manifest alone is the work only of a plan for such a file.
        let may_be_the_work = !changed.paths.is_empty() || named.names_a_shared_file;
        return if may_be_the_work { Overlap::Unknown } else { Overlap::Disjoint };
    }
    let mut files = 0;
    let mut changed_and_named = 0;
    let mut weight_changed = 0;
    for (path, mention) in &named.telling {
        let count = changed.count(path, *mention);
        if count > 0 {
            files += 1;
            changed_and_named += count;
            weight_changed += weight(mention);
        }
    }
    if files == 0 {
        return Overlap::Disjoint;
    }
    // Plans often leave their tests unnamed, so a test counts half.
    let branch_size = (changed.paths.len() + changed.without_tests) as f64 / 2.0;
    let of_the_branch = changed_and_named as f64 / branch_size;
    let of_the_plan = weight_changed as f64 / named.total_weight as f64;
    Overlap::Shared { files, agreement: (of_the_branch.min(1.0) * of_the_plan).sqrt() }
}

/// A plan names the files that it changes more often than those that it only points to.
fn weight(mention: &Mention) -> usize {
    if mention.is_certain { mention.count } else { 0 }
}
