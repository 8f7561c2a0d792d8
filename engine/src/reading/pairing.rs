//! Pairs waiting plans with the branches that hold their work, by text alone.
//!
//! Words and files must both agree: neighbouring tasks change the same files, and a hotfix may use
//! a word of the title. Only a close match of several files does without words.

mod files;
mod wording;

use std::collections::BTreeSet;

use self::files::{ChangedFiles, NamedFiles, Overlap};
use self::wording::{BranchWords, PlanWords};
use super::paths::split_extension;
use super::words::{terms, title};

/// The least score of a pair.
const MIN_SCORE: f64 = 0.22;
/// A rival plan or branch that reaches this share of a pair's score puts it in doubt.
const RIVAL_SHARE: f64 = 0.7;
/// What stands in for the agreement of files where the plan names none.
const NO_FILES_NAMED: f64 = 0.45;
/// The most that files add to the words' agreement. A single file adds nothing.
const FILES_ALONE: f64 = 0.6;
/// The factor for a branch that mends a fault, where the plan's title speaks of none.
const HOTFIX: f64 = 0.5;

/// The user's own commits on one branch since the plans were made.
#[derive(Clone, Debug, Default)]
pub struct Commits<'a> {
    /// The branch's name.
    pub branch: &'a str,
    /// The first line of each commit's message.
    pub subjects: Vec<&'a str>,
    /// The paths that they changed, from the repository's root.
    pub files: Vec<&'a str>,
}

/// For each plan, the branch whose commits clearly match it, and match no other plan as well.
pub fn pair(plans: &[&str], branches: &[Commits]) -> Vec<Option<usize>> {
    let plans: Vec<_> =
        plans.iter().map(|plan| (NamedFiles::of(plan), PlanWords::of(plan))).collect();
    let mut best_branch = vec![Contest::default(); plans.len()];
    let mut best_plan = vec![Contest::default(); branches.len()];
    for (branch, commits) in branches.iter().enumerate() {
        let changed = ChangedFiles::of(&commits.files);
        let branch_words = BranchWords::of(commits);
        for (plan, (named, plan_words)) in plans.iter().enumerate() {
            let score = score(files::overlap(named, &changed), plan_words, &branch_words);
            best_branch[plan].enter(branch, score);
            best_plan[branch].enter(plan, score);
        }
    }
    let partner = |(plan, contest): (usize, &Contest)| {
        contest.clear_winner().filter(|&branch| best_plan[branch].clear_winner() == Some(plan))
    };
    best_branch.iter().enumerate().map(partner).collect()
}

/// Whether a commit's subject or a branch's name has a third of the telling words of the plan's
/// title, or the title half of its own.
pub fn echoes(plan: &str, text: &str) -> bool {
    let title = terms(&title(plan));
    let text = terms(text);
    let shared = title.intersection(&text).count();
    shared > 0 && (3 * shared >= title.len() || 2 * shared >= text.len())
}

/// Whether commits' subjects tell of some work, and neither they nor the `names` of their files and
/// branch share a word with the plan. "wip" tells of none.
pub fn are_foreign<'a>(
    plan: &str,
    subjects: impl Iterator<Item = &'a str>,
    names: impl Iterator<Item = &'a str>,
) -> bool {
    let said: BTreeSet<_> = subjects.flat_map(terms).collect();
    if said.is_empty() {
        return false;
    }
    let planned = terms(plan);
    let mut named = names.flat_map(|name| terms(split_extension(name).0));
    said.is_disjoint(&planned) && !named.any(|term| planned.contains(&term))
}

fn score(overlap: Overlap, plan: &PlanWords, branch: &BranchWords) -> f64 {
    let score = match overlap {
        Overlap::Disjoint => 0.0,
        Overlap::Unknown => NO_FILES_NAMED * wording::agreement(plan, branch),
        Overlap::Shared { files, agreement } => {
            let mut files_alone = FILES_ALONE * agreement * (1.0 - 1.0 / files as f64);
            if !branch.is_terse() {
                // Subjects that tell of the work should match too, the more so a long plan.
                files_alone *= plan.body_weight();
            }
            agreement * (wording::agreement(plan, branch) + files_alone)
        }
    };
    if branch.is_a_fix && !plan.is_a_fix { score * HOTFIX } else { score }
}

/// The best and second-best score among one plan's branches, or one branch's plans.
#[derive(Clone, Default)]
struct Contest {
    leader: usize,
    best: f64,
    second: f64,
}

impl Contest {
    fn enter(&mut self, index: usize, score: f64) {
        if score > self.best {
            self.second = self.best;
            self.best = score;
            self.leader = index;
        } else {
            self.second = self.second.max(score);
        }
    }

    fn clear_winner(&self) -> Option<usize> {
        (self.best >= MIN_SCORE && self.second < RIVAL_SHARE * self.best).then_some(self.leader)
    }
}

#[cfg(test)]
mod tests;
