//! How far a branch's name and commit subjects say what a plan says.

use std::collections::{BTreeSet, HashSet};

use super::Commits;
use crate::reading::paths::{file_name, is_commonly_changed, split_extension};
use crate::reading::words::{is_listed, split, terms, title};

/// A plan with more distinct words than this holds ever more of a commit's words by chance.
const SHORT_PLAN_TERMS: f64 = 40.0;
/// What a title is worth that only the changed paths repeat, where the subjects say nothing.
const PATHS_ALONE: f64 = 0.6;
const FAULT_WORDS: &str = "fix fixes fixed hotfix bugfix bug crash panic revert typo";

/// The telling words of a plan.
pub struct PlanWords {
    title: BTreeSet<String>,
    text: HashSet<String>,
    /// 1 for a short plan, and towards 0 for a long one.
    brevity: f64,
    pub is_a_fix: bool,
}

impl PlanWords {
    pub fn of(plan: &str) -> Self {
        let title = title(plan);
        let text: HashSet<_> = terms(plan).into_iter().collect();
        let brevity = (SHORT_PLAN_TERMS / text.len() as f64).min(1.0);
        Self { title: terms(&title), text, brevity, is_a_fix: speaks_of_a_fault(&title) }
    }

    /// What a match with the plan's body is worth: 1 for a short plan, and half for a long one.
    pub fn body_weight(&self) -> f64 {
        (1.0 + self.brevity) / 2.0
    }

    /// The share of the title that this many words make up. One word is never all of it, and a
    /// subject need not repeat all of a long one.
    fn share_of_title(&self, words: f64) -> f64 {
        (words / self.title.len().clamp(2, 5) as f64).min(1.0)
    }
}

/// The telling words of a branch.
pub struct BranchWords {
    /// Those of its name, of each subject, and of all subjects together. One subject may repeat
    /// the title, or each may tell of one step.
    statements: BTreeSet<BTreeSet<String>>,
    in_paths: BTreeSet<String>,
    /// How many its subjects have. "wip" has none.
    in_subjects: usize,
    pub is_a_fix: bool,
}

impl BranchWords {
    pub fn of(commits: &Commits) -> Self {
        let mut statements: BTreeSet<_> = commits.subjects.iter().map(|text| terms(text)).collect();
        let all_subjects: BTreeSet<_> = statements.iter().flatten().cloned().collect();
        let in_subjects = all_subjects.len();
        statements.insert(all_subjects);
        statements.insert(terms(file_name(commits.branch)));
        statements.retain(|statement| !statement.is_empty());

        let telling = commits.files.iter().filter(|path| !is_commonly_changed(path));
        let stems: Vec<_> = telling.map(|path| split_extension(path).0).collect();
        let only_fixes = !commits.subjects.is_empty()
            && commits.subjects.iter().all(|subject| speaks_of_a_fault(subject));
        Self {
            statements,
            in_paths: terms(&stems.join(" ")),
            in_subjects,
            is_a_fix: only_fixes || speaks_of_a_fault(commits.branch),
        }
    }

    /// Whether the subjects say too little to speak against a plan.
    pub fn is_terse(&self) -> bool {
        self.in_subjects <= 2
    }
}

/// From 0 to 1, by the branch's best statement.
pub fn agreement(plan: &PlanWords, branch: &BranchWords) -> f64 {
    let in_paths: Vec<_> = plan.title.intersection(&branch.in_paths).collect();
    let mut best = 0.0;
    if branch.in_subjects == 0 {
        best = plan.share_of_title(in_paths.len() as f64) * PATHS_ALONE * plan.body_weight();
    }
    let statements = branch.statements.iter();
    statements.map(|said| statement_agrees(plan, said, &in_paths)).fold(best, f64::max)
}

/// How much of the title a statement covers, times how much of the statement the plan explains.
fn statement_agrees(plan: &PlanWords, said: &BTreeSet<String>, in_paths: &[&String]) -> f64 {
    let in_title = said.intersection(&plan.title).count() as f64;
    let only_in_body =
        said.iter().filter(|term| plan.text.contains(*term)).count() as f64 - in_title;
    let only_in_paths = in_paths.iter().filter(|term| !said.contains(**term)).count() as f64;

    let covered = in_title + (only_in_paths + plan.brevity * only_in_body) / 2.0;
    let explained = in_title + only_in_body * plan.body_weight();
    plan.share_of_title(covered) * explained / said.len() as f64
}

fn speaks_of_a_fault(text: &str) -> bool {
    split(text).any(|word| is_listed(FAULT_WORDS, word))
}
