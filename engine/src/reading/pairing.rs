//! Pairs waiting plans with the branches that hold their work, by text alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::mentions::Mentions;
use super::paths::{file_name, is_shared, split_extension};
use super::words::{terms, title};

/// The least score of a pair.
const MIN_SCORE: f64 = 0.3;
/// A rival plan or branch that reaches this share of a pair's score puts it in doubt.
const RIVAL_SHARE: f64 = 0.75;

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
    let plans: Vec<_> = plans.iter().map(|plan| PlanTopic::of(plan)).collect();
    let mut plans_by_term: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, plan) in plans.iter().enumerate() {
        for term in &plan.title {
            plans_by_term.entry(term).or_default().push(index);
        }
    }
    let mut best_branch = vec![Contest::default(); plans.len()];
    let mut best_plan = vec![Contest::default(); branches.len()];
    for (branch_index, commits) in branches.iter().enumerate() {
        let branch = BranchTopic::of(commits);
        let candidates = branch.said.iter().filter_map(|term| plans_by_term.get(term.as_str()));
        for &plan_index in candidates.flatten().collect::<BTreeSet<_>>() {
            let score = score(&plans[plan_index], &branch);
            best_branch[plan_index].enter(branch_index, score);
            best_plan[branch_index].enter(plan_index, score);
        }
    }
    let partner = |(plan, contest): (usize, &Contest)| {
        contest.clear_winner().filter(|&branch| best_plan[branch].clear_winner() == Some(plan))
    };
    best_branch.iter().enumerate().map(partner).collect()
}

/// Whether a commit's subject or a branch's name shares a telling word with the plan's title.
pub fn echoes(plan: &str, text: &str) -> bool {
    !terms(title(plan)).is_disjoint(&terms(text))
}

struct PlanTopic {
    title: BTreeSet<String>,
    text: BTreeSet<String>,
    mentions: Mentions,
}

impl PlanTopic {
    fn of(plan: &str) -> Self {
        Self { title: terms(title(plan)), text: terms(plan), mentions: Mentions::of(plan) }
    }
}

struct BranchTopic {
    said: BTreeSet<String>,
    files: BTreeMap<String, BTreeSet<String>>,
}

impl BranchTopic {
    fn of(commits: &Commits) -> Self {
        let mut said = terms(file_name(commits.branch));
        said.extend(commits.subjects.iter().flat_map(|subject| terms(subject)));
        let files = commits.files.iter().filter(|path| !is_shared(path));
        let files = files.map(|path| (path.to_lowercase(), terms(split_extension(path).0)));
        Self { said, files: files.collect() }
    }
}

fn score(plan: &PlanTopic, branch: &BranchTopic) -> f64 {
    let title = share(plan.title.intersection(&branch.said).count(), plan.title.len());
    let said = share(branch.said.intersection(&plan.text).count(), branch.said.len());
    if plan.mentions.is_empty() {
        return title * said * 0.5;
    }
    let touched: BTreeSet<_> =
        branch.files.keys().flat_map(|path| plan.mentions.spellings(path)).collect();
    let named = || plan.mentions.certain_paths().filter(|(path, _)| !is_shared(path));
    let done = named().filter(|(path, _)| touched.contains(path)).map(|(_, count)| count).sum();
    title * said * share(done, named().map(|(_, count)| count).sum()).sqrt()
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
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
