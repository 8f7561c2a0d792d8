//! Chooses a plan's place. This is a pure function of the evidence, with the rules in order of
//! weight. The first rule, that the user said so, never gets here.

mod files;

use std::cmp::Reverse;

use jiff::Timestamp;

use super::branches::{Branch, Branches};
use super::evidence::{Evidence, Fate};
use super::matching::Segment;
use crate::git::graph::Commit;
use crate::ledger::{Binding, Clue, Progress, Route, WorkNotes};
use crate::reading::{Mentions, are_foreign, paths};
use files::Search;

/// Of a stack, so many branches are tried for a pull request.
const MAX_HOLDERS: usize = 3;

/// A branch with a plan's work.
struct Holder<'a> {
    branch: &'a Branch<'a>,
    /// The commits with the work, oldest first.
    commits: Vec<&'a Commit>,
    progress: Progress,
}

pub fn choose<'a>(evidence: &'a Evidence<'a>, branches: &'a Branches<'a>) -> (Binding, WorkNotes) {
    let search = evidence.work.as_ref().map(|work| Search::new(evidence, work, branches));
    let mut notes = WorkNotes::default();
    let mut is_uncommitted = false;
    if let Some(search) = search.as_ref().filter(|search| !search.work.are_unexpected) {
        if let Some(binding) = search.binding(&mut notes) {
            return (binding, notes);
        }
        is_uncommitted = !notes.are_changes_missing;
    }
    let matched = if is_uncommitted { None } else { evidence.matched.as_ref() };
    let binding = matched
        .and_then(|segment| by_commits(evidence, segment, branches, &mut notes))
        .or_else(|| by_session(evidence, search.as_ref(), branches))
        .unwrap_or_else(|| at_origin(evidence, search.as_ref(), branches));
    (binding, notes)
}

/// The user's own commits since the plan clearly match it.
fn by_commits(
    evidence: &Evidence,
    segment: &Segment,
    branches: &Branches,
    notes: &mut WorkNotes,
) -> Option<Binding> {
    if segment.branches.is_empty() {
        return Some(landed(evidence, Clue::Commits, branches));
    }
    let holder = |name: &&str| {
        let branch = branches.get(name)?;
        let is_matched = |commit: &&Commit| segment.commits.iter().any(|it| it.id == commit.id);
        let commits: Vec<_> = branch.commits.iter().copied().filter(is_matched).collect();
        let progress = branch.progress(&commits, commits.iter().any(|it| branch.is_pushed(it)));
        Some(Holder { branch, commits, progress })
    };
    let holders = segment.branches.iter().filter_map(holder).collect();
    bind(evidence, Clue::Commits, holders, branches, notes)
}

/// Its session went on on a new branch, and the files there do not speak against that.
fn by_session(
    evidence: &Evidence,
    search: Option<&Search>,
    branches: &Branches,
) -> Option<Binding> {
    if evidence.is_pinned || evidence.is_set_aside {
        return None;
    }
    let mut visited =
        evidence.visited.iter().filter(|name| !evidence.avoided.contains(&name.as_str()));
    visited.find_map(|name| {
        let progress = match branches.get(name) {
            Some(branch) => progress_on_visited(evidence, search, branch, branches)?,
            None => Progress::NoCommit,
        };
        Some(Binding::Bound(Route { clue: Clue::Session, branches: vec![name.clone()], progress }))
    })
}

/// `None` if the branch's commits are about other files.
fn progress_on_visited(
    evidence: &Evidence,
    search: Option<&Search>,
    branch: &Branch,
    branches: &Branches,
) -> Option<Progress> {
    let since = branches.since(evidence.origin);
    let commits: Vec<_> = branch.commits.iter().copied().filter(|it| since.is_new(it)).collect();
    let mut files = commits.iter().flat_map(|commit| &commit.files).peekable();
    if let Some(search) = search {
        let progress = search.progress_on(branch.name);
        // Work that is under way may be only partly committed.
        let is_begun = files.peek().is_none() || files.any(|path| search.is_key_file(path));
        return (is_begun || progress != Progress::NoCommit).then_some(progress);
    }
    let mentions = Mentions::of(evidence.text);
    let is_named = |path: &String| !paths::is_shared(path) && mentions.names(path);
    if files.peek().is_some() && !files.any(is_named) {
        let speaks_against =
            mentions.is_telling() || is_foreign(evidence.text, &commits, Some(branch.name));
        if speaks_against {
            return None;
        }
    }
    Some(branch.progress(&commits, commits.iter().any(|commit| branch.is_pushed(commit))))
}

/// Whether commits tell of other work than the plan's.
fn is_foreign(plan: &str, commits: &[&Commit], branch: Option<&str>) -> bool {
    let subjects = commits.iter().map(|commit| commit.subject.as_str());
    let files = commits.iter().flat_map(|commit| &commit.files).map(String::as_str);
    are_foreign(plan, subjects, files.chain(branch))
}

/// It stays where it was made.
fn at_origin(evidence: &Evidence, search: Option<&Search>, branches: &Branches) -> Binding {
    match evidence.fate_of_origin {
        Fate::Deleted => Binding::BranchDeleted,
        Fate::Reused => Binding::BranchReset,
        Fate::Kept => {
            let topic = evidence.origin.branch.as_deref().filter(|name| !branches.is_trunk(name));
            let progress = search.zip(topic).map(|(search, name)| search.progress_on(name));
            let progress = progress.unwrap_or(Progress::NoCommit);
            Binding::Bound(Route { clue: Clue::Origin, branches: Vec::new(), progress })
        }
    }
}

/// Binds a plan to the branches that all hold the same work. A trunk counts only if no other does.
fn bind(
    evidence: &Evidence,
    clue: Clue,
    mut holders: Vec<Holder>,
    branches: &Branches,
    notes: &mut WorkNotes,
) -> Option<Binding> {
    let is_out = |holder: &Holder| holder.progress != Progress::Committed;
    if holders.iter().any(|holder| !holder.branch.is_trunk) {
        holders.retain(|holder| !holder.branch.is_trunk);
    } else if was_on_topic(evidence, branches) && holders.iter().any(is_out) {
        return Some(Binding::Merged);
    }
    if holders.iter().any(is_out) {
        holders.retain(is_out);
    }
    // Of branches that are alike, one that was made for the work comes before its origin.
    holders.sort_by_key(|it| {
        let is_origin = evidence.origin.branch.as_deref() == Some(it.branch.name);
        (it.branch.commits.len(), Reverse(it.branch.is_local), is_origin)
    });
    holders.truncate(MAX_HOLDERS);
    let first = holders.first()?;
    let last_commit = first.commits.iter().map(|commit| commit.authored).max();
    notes.last_commit = last_commit.and_then(|second| Timestamp::from_second(second).ok());
    let names = holders.iter().map(|holder| holder.branch.name.to_owned()).collect();
    Some(Binding::Bound(Route { clue, branches: names, progress: first.progress.clone() }))
}

/// The work is on the default branch. Only work that went straight there can still be on a pull
/// request, namely on one from that branch.
fn landed(evidence: &Evidence, clue: Clue, branches: &Branches) -> Binding {
    let is_from_default =
        evidence.origin.branch.as_deref().is_some_and(|it| branches.is_default(it));
    if is_from_default && !was_on_topic(evidence, branches) {
        Binding::Bound(Route { clue, branches: Vec::new(), progress: Progress::Landed })
    } else {
        Binding::Merged
    }
}

/// Whether the work has been seen on a branch that is no trunk.
fn was_on_topic(evidence: &Evidence, branches: &Branches) -> bool {
    let is_topic = |name: &String| !branches.is_trunk(name);
    match evidence.binding {
        Binding::Bound(route) if route.branches.is_empty() => {
            evidence.origin.branch.iter().any(is_topic)
        }
        Binding::Bound(route) => route.branches.iter().any(is_topic),
        _ => true,
    }
}

#[cfg(test)]
mod tests;
