//! Looks for the commits with the files that changed while a plan was carried out.

use std::collections::{BTreeMap, HashSet};

use super::{Holder, bind, landed};
use crate::git::graph::Commit;
use crate::ledger::{Binding, Clue, Progress, WorkNotes};
use crate::reading::{Mentions, are_foreign, echoes, paths};
use crate::routing::branches::{Branch, Branches, Since};
use crate::routing::evidence::{Evidence, Fate, Work};

pub struct Search<'a> {
    pub work: &'a Work<'a>,
    evidence: &'a Evidence<'a>,
    branches: &'a Branches<'a>,
    since: Since<'a>,
    /// The files that tell this work from any other.
    key_files: HashSet<&'a str>,
    /// How many of them are still changed anywhere. The rest were deleted or reverted.
    surviving: usize,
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
        let key_files = key_files(work, &Mentions::of(evidence.text));
        let since = branches.since(work.began);
        let mut search = Self { work, evidence, branches, since, key_files, surviving: 0 };
        let committed = branches.graph.commits.values().flat_map(|it| search.key_files_of(it));
        let dirty = work.dirty.iter().map(|file| file.path.as_str());
        let stashed = work.stashes.iter().flat_map(|stash| &stash.paths).map(String::as_str);
        let changed: HashSet<_> = committed.chain(dirty).chain(stashed).collect();
        search.surviving = changed.intersection(&search.key_files).count();
        search
    }

    pub fn is_key_file(&self, path: &str) -> bool {
        self.key_files.contains(path)
    }

    /// `None` if the work is in no commit.
    pub fn binding(&self, notes: &mut WorkNotes) -> Option<Binding> {
        self.note_other_work(notes);
        let mut holders: Vec<_> =
            self.branches.all.iter().filter_map(|it| self.holder(it)).collect();
        let merged = self.share(&self.branches.landed, None);
        if let Some(merged) = &merged {
            // A branch that starts after the work has landed only changes its files again.
            holders.retain(|(holder, share)| {
                (self.is_bound_to(holder.branch.name) && share.count >= merged.count)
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
        self.choose_among(holders, notes)
    }

    fn choose_among(
        &self,
        holders: Vec<(Holder<'a>, Share<'a>)>,
        notes: &mut WorkNotes,
    ) -> Option<Binding> {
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

    /// Notes what changed the work's files while the work lay elsewhere. Once that is committed,
    /// git no longer shows the difference.
    fn note_other_work(&self, notes: &mut WorkNotes) {
        for branch in self.branches.all.iter().filter(|it| !self.is_bound_to(it.name)) {
            if self.are_all_changes(&branch.commits, |path, it| self.was_stashed_at(path, it)) {
                notes.other_branches.push(branch.name.to_owned());
            }
        }
        let is_beside_the_work = |path: &str, commit: &Commit| {
            self.was_stashed_at(path, commit) || self.is_dirty_elsewhere(path, commit, None)
        };
        let has_had_no_commit = matches!(
            self.evidence.binding,
            Binding::Bound(route) if route.progress == Progress::NoCommit
        );
        for &commit in &self.branches.landed {
            if has_had_no_commit && self.are_all_changes(&[commit], is_beside_the_work) {
                notes.other_commits.push(commit.id.clone());
            }
        }
    }

    /// Whether these commits change key files, and each such change passes a test.
    fn are_all_changes(
        &self,
        commits: &[&'a Commit],
        test: impl Fn(&str, &Commit) -> bool,
    ) -> bool {
        let changes_of = |&commit| self.key_files_of(commit).map(move |path| (path, commit));
        let mut changes = commits.iter().flat_map(changes_of).peekable();
        changes.peek().is_some() && changes.all(|(path, commit)| test(path, commit))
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

    /// `None` unless these commits hold the work.
    fn share(&self, all_commits: &[&'a Commit], branch: Option<&Branch>) -> Option<Share<'a>> {
        let name = branch.map(|branch| branch.name);
        let is_known = name.is_some_and(|name| self.is_bound_to(name));
        let mut commits = Vec::new();
        let mut files = HashSet::new();
        for &commit in all_commits.iter().filter(|it| self.key_files_of(it).next().is_some()) {
            commits.push(commit);
            // A hotfix can touch the same file while the work lies elsewhere.
            let lies_elsewhere = |path: &str| {
                self.is_dirty_elsewhere(path, commit, branch) || self.was_stashed_at(path, commit)
            };
            files.extend(self.key_files_of(commit).filter(|it| is_known || !lies_elsewhere(it)));
        }
        let count = files.len();
        if count == 0 {
            return None;
        }
        let mut labels = commits.iter().map(|commit| commit.subject.as_str()).chain(name);
        let is_echoed = labels.any(|label| echoes(self.evidence.text, label));

        let has_half = 2 * count >= self.key_files.len();
        let has_all_of_several = count > 1 && count == self.key_files.len();
        let holds_work = if !is_known && self.is_suspect(&commits, name) {
            has_all_of_several || (has_half && is_echoed)
        } else {
            has_half || is_echoed || count == self.surviving
        };
        holds_work.then_some(Share { commits, count, is_echoed })
    }

    /// Whether there is a sign that these commits change the work's files for another reason.
    fn is_suspect(&self, commits: &[&Commit], branch: Option<&str>) -> bool {
        if branch.is_some_and(|name| self.evidence.avoided.contains(&name)) {
            return true;
        }
        if commits.iter().any(|commit| Some(commit.authored) == self.work.last_commit) {
            return false;
        }
        if self.work.were_missing {
            return true;
        }
        // Work may be thrown away, and its files changed again, between two looks at git.
        let is_where_it_began = branch.is_some() && branch == self.work.began.branch.as_deref();
        let is_half_gone = 2 * self.surviving <= self.key_files.len();
        let may_be_thrown_away =
            self.evidence.fate_of_origin == Fate::Deleted || (is_half_gone && !is_where_it_began);
        let subjects = commits.iter().map(|commit| commit.subject.as_str());
        may_be_thrown_away && are_foreign(self.evidence.text, subjects, branch.into_iter())
    }

    fn key_files_of(&self, commit: &'a Commit) -> impl Iterator<Item = &'a str> {
        let files = match self.work.amended.get(commit.id.as_str()) {
            _ if self.work.other_commits.contains(&commit.id) => &[],
            Some(amended) => &amended[..],
            None if self.since.is_new(commit) => &commit.files[..],
            None => &[],
        };
        files.iter().map(String::as_str).filter(|path| self.key_files.contains(path))
    }

    /// On its own branch, a file that is dirty again is just more of the work.
    fn is_dirty_elsewhere(&self, path: &str, commit: &Commit, branch: Option<&Branch>) -> bool {
        let is_there = branch.is_some_and(|it| !it.is_trunk && self.work.dirty_on == Some(it.name));
        !is_there
            && !self.work.copies.contains(commit.id.as_str())
            && self.work.dirty.iter().any(|file| file.path == path)
    }

    fn was_stashed_at(&self, path: &str, commit: &Commit) -> bool {
        let mut earlier = self.work.stashes.iter().filter(|stash| stash.made <= commit.committed);
        !self.work.copies.contains(commit.id.as_str())
            && earlier.any(|stash| stash.paths.iter().any(|it| it == path))
    }

    /// Work that was rebased onto another change of its files is still the older of the two.
    fn descends_from(&self, commit: &'a Commit, ancestor: &Commit) -> bool {
        let history = self.branches.graph.reachable([commit.id.as_str()]);
        history.contains(ancestor.id.as_str()) && commit.authored >= ancestor.authored
    }

    fn is_bound_to(&self, name: &str) -> bool {
        let Binding::Bound(route) = self.evidence.binding else { return false };
        route.clue == Clue::Files
            && !self.work.were_missing
            && route.branches.iter().any(|bound| bound == name)
    }

    /// Whether the work is still in its work tree, in the stash, or in a commit on no branch yet.
    fn is_anywhere(&self) -> bool {
        !self.work.dirty.is_empty()
            || !self.work.stashes.is_empty()
            || (!self.work.were_missing && self.surviving > 0)
    }
}

fn key_files<'a>(work: &'a Work<'a>, mentions: &Mentions) -> HashSet<&'a str> {
    let mut files: HashSet<_> = work.paths.iter().map(String::as_str).collect();
    // A test that would leave no file is skipped.
    let mut narrow = |test: &dyn Fn(&str) -> bool| {
        if files.iter().any(|path| test(path)) {
            files.retain(|path| test(path));
        }
    };
    let is_untracked = |path: &str| work.dirty.iter().any(|it| it.is_untracked && it.path == path);
    narrow(&|path| !paths::is_shared(path));
    narrow(&|path| mentions.names(path));
    // Scratch files stay untracked.
    narrow(&|path| mentions.names(path) || !is_untracked(path));
    files
}
