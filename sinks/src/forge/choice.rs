//! Which of the pull requests that a search has listed are a branch's.

use plan_to_git_engine::Error;

use super::head::Head;
use super::{Listing, Project, Pull, Repository, Survey};

/// A pull request, with the repository that it is in.
#[derive(Clone)]
pub struct FoundPull {
    pub pull: Pull,
    pub repository: Repository,
}

/// The open pull request of a branch.
pub enum OpenPull {
    Sure(FoundPull),
    /// This one may be the branch's, but nothing says that it is.
    Doubtful(FoundPull),
    None,
    /// There is none to be seen, and the forge has refused to show one of the projects.
    Hidden(Error),
}

/// What a search has found for a branch.
pub struct BranchPulls {
    pub open: OpenPull,
    /// Oldest first.
    pub merged: Vec<FoundPull>,
}

/// A branch's head, with its remotes turned into projects.
pub struct PushedBranch<'a> {
    pub head: Head<'a>,
    /// The projects of each remote to which it may be pushed.
    pub pushed: Vec<Vec<Project>>,
    /// The projects that those remotes fetch from.
    pub fetched: Vec<Project>,
}

/// How well a pull request's head fits a branch.
#[derive(PartialEq)]
enum Fit {
    Sure,
    /// It has the branch's name, and git does not say whether the branch is pushed there.
    Possible,
    No,
}

/// The pull requests that a search has listed, each once.
pub struct Candidates<'a> {
    listings: &'a [Listing],
    refusal: Option<&'a Error>,
    pub all: Vec<(&'a Pull, &'a Listing)>,
}

impl<'a> Candidates<'a> {
    /// `stray` is a project that only a variable such as `GH_REPO` names. The variable may be left
    /// over from other work, so a pull request in that project has to come from one of `remotes`.
    pub fn new(survey: &'a Survey, remotes: &[Project], stray: Option<&Project>) -> Self {
        let Survey { listings, refusal } = survey;
        let mut candidates = Self { listings, refusal: refusal.as_ref(), all: Vec::new() };
        for listing in listings {
            let may_be_stray = stray
                .is_some_and(|stray| listing.asked_as.as_ref().is_none_or(|name| name == stray));
            for pull in &listing.pulls {
                let is_new = candidates.all.iter().all(|(seen, _)| seen.id.url != pull.id.url);
                if is_new && (!may_be_stray || candidates.comes_from(pull, remotes)) {
                    candidates.all.push((pull, listing));
                }
            }
        }
        candidates
    }

    /// `is_tip` says whether the branch is at a commit.
    pub fn of_branch(&self, branch: &PushedBranch, is_tip: &dyn Fn(&str) -> bool) -> BranchPulls {
        let mut sure = None;
        let mut possible = Vec::new();
        let mut merged = Vec::new();
        for &(pull, listing) in &self.all {
            let found = || FoundPull::new(pull, listing);
            match self.fit(pull, branch, is_tip) {
                Fit::No => {}
                Fit::Sure if pull.is_open() => sure = sure.or_else(|| Some(found())),
                Fit::Possible if pull.is_open() => possible.push(found()),
                Fit::Possible if !pull.is_own => {}
                Fit::Sure | Fit::Possible => merged.push(found()),
            }
        }
        merged.retain(|found| found.pull.merged_at().is_some());
        merged.sort_by_key(|found| (found.pull.merged_at(), found.pull.id.number));
        let open = match (sure.map_or_else(|| likeliest(possible), OpenPull::Sure), self.refusal) {
            (OpenPull::None, Some(refusal)) => OpenPull::Hidden(refusal.clone()),
            (open, _) => open,
        };
        BranchPulls { open, merged }
    }

    fn fit(&self, pull: &Pull, branch: &PushedBranch, is_tip: &dyn Fn(&str) -> bool) -> Fit {
        let PushedBranch { head, pushed, .. } = branch;
        let is_at_tip = || pull.head.as_deref().is_some_and(is_tip);
        if let Some(number) = head.number {
            return if pull.id.number == number { Fit::Sure } else { Fit::No };
        }
        let Some(name) = &pull.branch else {
            return if pull.is_own && is_at_tip() { Fit::Sure } else { Fit::No };
        };
        if name != head.name || pull.source.is_none() {
            return Fit::No;
        }
        match pushed.iter().filter(|projects| self.comes_from(pull, projects)).count() {
            0 if !pushed.is_empty() => Fit::No,
            fitting if fitting > 0 && fitting == pushed.len() => Fit::Sure,
            _ if is_at_tip() => Fit::Sure,
            _ => Fit::Possible,
        }
    }

    /// Whether a pull request's branch lies in one of these projects, whatever they are called now.
    pub fn comes_from(&self, pull: &Pull, projects: &[Project]) -> bool {
        self.listings.iter().any(|listing| {
            listing.asked_as.as_ref().is_some_and(|name| projects.contains(name))
                && pull.source.as_ref() == Some(&listing.repository.project)
        })
    }
}

/// If git does not say where a branch is pushed, the user's only pull request is the right one.
fn likeliest(possible: Vec<FoundPull>) -> OpenPull {
    match possible.iter().filter(|found| found.pull.is_own).collect::<Vec<_>>()[..] {
        [own] => OpenPull::Sure(own.clone()),
        _ => possible.into_iter().next().map_or(OpenPull::None, OpenPull::Doubtful),
    }
}

impl FoundPull {
    pub fn new(pull: &Pull, listing: &Listing) -> Self {
        Self { pull: pull.clone(), repository: listing.repository.clone() }
    }
}

#[cfg(test)]
mod tests;
