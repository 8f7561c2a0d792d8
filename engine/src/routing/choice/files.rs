//! Looks for the commits with the files that changed while a plan was carried out.

use std::collections::{BTreeMap, HashSet};

use super::{Holder, bind, landed};
use crate::git::graph::Commit;
use crate::ledger::{Binding, Clue, Progress, WorkNotes};
use crate::reading::{Mentions, echoes, paths};
use crate::routing::branches::{Branch, Branches, Since};
use crate::routing::evidence::{Evidence, Work};

pub struct Search<'a> {
    pub work: &'a Work<'a>,
    evidence: &'a Evidence<'a>,
    branches: &'a Branches<'a>,
    since: Since<'a>,
    /// The files that tell this work from any other.
    key_files: HashSet<&'a str>,
}

/// Some commits' share in the work.
struct Share<'a> {
    /// The commits that touch a key file, oldest first.
    commits: Vec<&'a Commit>,
    /// How many key files they touch.
    count: usize,
    /// Their subjects or their branch's name echo the plan's title.
    is_echoed: bool,
}

impl<'a> Search<'a> {
    pub fn new(evidence: &'a Evidence<'a>, work: &'a Work<'a>, branches: &'a Branches<'a>) -> Self {
        let mentions = Mentions::of(evidence.text);
        let is_untracked =
            |path: &str| work.dirty.iter().any(|it| it.is_untracked && it.path == path);
        let mut key_files: HashSet<_> = work.paths.iter().map(String::as_str).collect();
        // Each test narrows the files down, unless it would leave none. Scratch files stay untracked.
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|path| !paths::is_shared(path), &|path| mentions.names(path), &|path| {
                mentions.names(path) || !is_untracked(path)
            }];
        for test in tests {
            if key_files.iter().any(|path| test(path)) {
                key_files.retain(|path| test(path));
            }
        }
        Self { work, evidence, branches, since: branches.since(work.began), key_files }
    }

    pub fn is_key_file(&self, path: &str) -> bool {
        self.key_files.contains(path)
    }

    /// `None` if the work is in no commit.
    pub fn binding(&self, notes: &mut WorkNotes) -> Option<Binding> {
        let mut holders: Vec<_> =
            self.branches.all.iter().filter_map(|it| self.holder(it)).collect();
        notes.other_work = self
            .branches
            .all
            .iter()
            .filter(|it| self.is_beside_a_stash(it))
            .map(|it| it.name.to_owned())
            .collect();
        let merged = self.share(&self.branches.landed, None);
        if let Some(merged) = &merged {
            // A branch that starts after the work has landed only changes its files again.
            holders.retain(|(holder, _)| {
                self.is_bound_to(holder.branch.name)
                    || !self.descends_from(holder.commits[0], merged.commits[0])
            });
        }
        if holders.iter().any(|(holder, _)| !holder.branch.is_trunk) {
            holders.retain(|(holder, _)| !holder.branch.is_trunk);
        } else if merged.is_some() {
            return Some(landed(self.evidence, Clue::Files, self.branches));
        }
        if holders.is_empty() {
            notes.are_changes_missing = !self.is_anywhere();
            return None;
        }

        // The branches of a stack, and copies of a branch, start the work with the same commit.
        let mut rivals: BTreeMap<_, (_, Vec<Holder>)> = BTreeMap::new();
        for (holder, share) in holders {
            let first = holder.commits[0];
            let rank = (share.count, self.is_bound_to(holder.branch.name), share.is_echoed);
            let (best, group) =
                rivals.entry((first.authored, &first.subject, &first.files)).or_default();
            *best = rank.max(*best);
            group.push(holder);
        }
        let best = rivals.values().map(|(rank, _)| *rank).max()?;
        let mut winners: Vec<_> = rivals.into_values().filter(|(rank, _)| *rank == best).collect();
        if winners.len() > 1 {
            let mut names: Vec<_> =
                winners.iter().map(|(_, group)| group[0].branch.name.to_owned()).collect();
            names.sort();
            return Some(Binding::Unclear(names));
        }
        bind(self.evidence, Clue::Files, winners.pop()?.1, self.branches, notes)
    }

    pub fn progress_on(&self, name: &str) -> Progress {
        let holder = self.branches.get(name).and_then(|branch| self.holder(branch));
        holder.map_or(Progress::NoCommit, |(holder, _)| holder.progress)
    }

    fn holder(&self, branch: &'a Branch<'a>) -> Option<(Holder<'a>, Share<'a>)> {
        let share = self.share(&branch.commits, Some(branch))?;
        let pushed: Vec<_> =
            branch.commits.iter().copied().filter(|it| branch.is_pushed(it)).collect();
        let progress = branch.progress(&share.commits, self.share(&pushed, Some(branch)).is_some());
        Some((Holder { branch, commits: share.commits.clone(), progress }, share))
    }

    /// `None` unless these commits hold the work: half of its key files, or one and an echo.
    fn share(&self, commits: &[&'a Commit], branch: Option<&Branch>) -> Option<Share<'a>> {
        let name = branch.map(|branch| branch.name);
        let commits: Vec<_> =
            commits.iter().copied().filter(|it| self.key_files_of(it).next().is_some()).collect();
        if commits.is_empty() {
            return None;
        }
        let mut labels = commits.iter().map(|commit| commit.subject.as_str()).chain(name);
        let is_echoed = labels.any(|label| echoes(self.evidence.text, label));
        let touched: HashSet<_> =
            commits.iter().flat_map(|commit| self.key_files_of(commit)).collect();

        // A hotfix can touch the same file while the work lies elsewhere.
        let is_known = name.is_some_and(|name| self.is_bound_to(name));
        let is_avoided = name.is_some_and(|name| self.evidence.avoided.contains(&name));
        let is_sure = |path: &&&str| {
            let is_past_stash = |commit: &&Commit| {
                self.key_files_of(commit).any(|it| it == **path)
                    && !self.was_stashed_at(path, commit)
            };
            is_known
                || (!self.is_dirty_elsewhere(path, branch) && commits.iter().any(is_past_stash))
        };
        let count = touched.iter().filter(is_sure).count();
        let has_half = 2 * count >= self.key_files.len();
        let has_all_of_several = count > 1 && count == self.key_files.len();
        let holds_work = match !is_known && (is_avoided || self.work.were_missing) {
            true => has_all_of_several || (has_half && is_echoed),
            false => has_half || (count > 0 && is_echoed),
        };
        holds_work.then_some(Share { commits, count, is_echoed })
    }

    fn key_files_of(&self, commit: &'a Commit) -> impl Iterator<Item = &'a str> {
        let files = match self.work.amended.get(commit.id.as_str()) {
            Some(amended) => &amended[..],
            None if self.since.is_new(commit) => &commit.files[..],
            None => &[],
        };
        files.iter().map(String::as_str).filter(|path| self.key_files.contains(path))
    }

    /// On its own branch, a file that is dirty again is just more of the work.
    fn is_dirty_elsewhere(&self, path: &str, branch: Option<&Branch>) -> bool {
        let is_there = branch.is_some_and(|it| !it.is_trunk && self.work.dirty_on == Some(it.name));
        !is_there && self.work.dirty.iter().any(|file| file.path == path)
    }

    fn was_stashed_at(&self, path: &str, commit: &Commit) -> bool {
        let mut stashes = self.work.stashes.iter();
        stashes
            .any(|stash| stash.made <= commit.committed && stash.paths.iter().any(|it| it == path))
    }

    /// Whether a branch changed the work's files only while those were in the stash.
    fn is_beside_a_stash(&self, branch: &Branch<'a>) -> bool {
        let changes =
            branch.commits.iter().flat_map(|it| self.key_files_of(it).map(move |path| (path, *it)));
        let mut changes = changes.peekable();
        changes.peek().is_some()
            && changes.all(|(path, commit)| self.was_stashed_at(path, commit))
            && !self.is_bound_to(branch.name)
    }

    /// Work that was rebased onto another change of its files is still the older of the two.
    fn descends_from(&self, commit: &'a Commit, ancestor: &Commit) -> bool {
        let history = self.branches.graph.reachable([commit.id.as_str()]);
        history.contains(ancestor.id.as_str()) && commit.authored >= ancestor.authored
    }

    fn is_bound_to(&self, name: &str) -> bool {
        let Binding::Bound(route) = self.evidence.binding else { return false };
        route.clue == Clue::Files && route.branches.iter().any(|bound| bound == name)
    }

    /// Whether the work is still in its work tree, in the stash, or in a commit on no branch yet.
    fn is_anywhere(&self) -> bool {
        let commits = self.branches.graph.commits.values();
        !self.work.dirty.is_empty()
            || !self.work.stashes.is_empty()
            || (!self.work.were_missing
                && commits.into_iter().any(|it| self.key_files_of(it).next().is_some()))
    }
}
