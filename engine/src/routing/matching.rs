//! Matches the user's commits with plans by what both say, for work that no session was seen doing.

use std::collections::{BTreeMap, HashMap};

use super::branches::{Branch, Branches};
use crate::git::graph::Commit;
use crate::ledger::{Ledger, Plan};
use crate::reading::{Commits, PlanFilePatterns, pair};

/// This many of the newest commits on the default branch are each matched as a piece of work.
const MAX_LANDED: usize = 20;
/// Posted plans also compete for commits, so that a waiting plan cannot take their work. At most
/// this many do.
const MAX_RIVALS: usize = 20;

/// Commits that the same branches hold: one branch's, or one level of a stack.
#[derive(Clone, Debug, Default)]
pub struct Segment<'a> {
    /// Empty for a commit on the default branch.
    pub branches: Vec<&'a str>,
    pub commits: Vec<&'a Commit>,
}

/// For each of these plans, the commits since it that clearly match it and no other plan.
pub fn match_commits<'a>(
    ledger: &'a Ledger,
    plans: &[&'a Plan],
    branches: &Branches<'a>,
    plan_files: &PlanFilePatterns,
) -> Vec<Option<Segment<'a>>> {
    let segments = segments(branches, plan_files);
    if segments.is_empty() {
        return vec![None; plans.len()];
    }
    let is_rival = |plan: &&Plan| {
        plan.movable_version().is_none() && !plans.iter().any(|it| std::ptr::eq(*it, *plan))
    };
    let rivals = ledger.plans().iter().rev().filter(is_rival).take(MAX_RIVALS);
    let texts: Vec<_> = plans.iter().copied().chain(rivals).map(Plan::text).collect();
    let partners = pair(&texts, &describe(&segments, plan_files));

    // A branch may owe its match to commits that are older than the plan.
    let confirmed = |index: usize| {
        let partner = partners[index]?;
        let since = branches.since(plans[index].origin());
        let mut since_the_plan = segments.clone();
        since_the_plan[partner].commits.retain(|commit| since.is_new(commit));
        let kept = since_the_plan[partner].commits.len();
        let holds = kept == segments[partner].commits.len()
            || (kept > 0
                && pair(&texts, &describe(&since_the_plan, plan_files))[index] == Some(partner));
        holds.then(|| since_the_plan.swap_remove(partner))
    };
    (0..plans.len()).map(confirmed).collect()
}

fn segments<'a>(branches: &Branches<'a>, plan_files: &PlanFilePatterns) -> Vec<Segment<'a>> {
    let is_work =
        |commit: &&Commit| commit.is_own && !plan_files.work_among(&commit.files).is_empty();
    let mut holders: HashMap<_, Vec<&str>> = HashMap::new();
    for branch in &branches.all {
        for commit in branch.commits().into_iter().filter(is_work) {
            let names = holders.entry(commit.identity()).or_default();
            if !names.contains(&branch.name) {
                names.push(branch.name);
            }
        }
    }
    let mut by_holders: BTreeMap<&[&str], Vec<&Commit>> = BTreeMap::new();
    let all_commits = branches.all.iter().flat_map(Branch::commits);
    for commit in all_commits.filter(is_work) {
        let commits = by_holders.entry(&holders[&commit.identity()]).or_default();
        if !commits.iter().any(|known| known.id == commit.id) {
            commits.push(commit);
        }
    }
    let open = by_holders
        .into_iter()
        .map(|(names, commits)| Segment { branches: names.to_vec(), commits });
    let landed = branches.landed.iter().copied().rev().filter(is_work).take(MAX_LANDED);
    open.chain(landed.map(|commit| Segment { branches: Vec::new(), commits: vec![commit] }))
        .collect()
}

fn describe<'a>(segments: &[Segment<'a>], plan_files: &PlanFilePatterns) -> Vec<Commits<'a>> {
    let describe = |segment: &Segment<'a>| Commits {
        // In a stack only the lowest branch is named for these commits, and the order is not known
        // here.
        branch: if let [only] = segment.branches[..] { only } else { "" },
        subjects: segment.commits.iter().map(|commit| commit.subject.as_str()).collect(),
        files: plan_files.work_among(segment.commits.iter().flat_map(|it| &it.files)),
    };
    segments.iter().map(describe).collect()
}
