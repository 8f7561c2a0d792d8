//! Asks a sink for the branches' pull requests, each at most once in a pass.

use std::collections::{BTreeSet, HashMap};

use super::Asker;
use super::sink::SinkDelivery;
use crate::host::status::NoteKind;
use crate::ledger::{Action, Ledger, SinkKind};
use crate::{Error, Failure, Merged, MergedFrom, Query, Result, Target};

pub struct LookUps<'a> {
    delivery: &'a SinkDelivery<'a>,
    /// By branch, and by whether the query was unattended.
    answers: HashMap<(Option<String>, bool), Result<BranchTargets, Failure>>,
    count: usize,
}

/// What a sink has for one branch.
#[derive(Clone)]
pub struct BranchTargets {
    pub target: Target,
    pub merged: Vec<Merged>,
}

impl<'a> LookUps<'a> {
    pub fn new(delivery: &'a SinkDelivery<'a>) -> Self {
        Self { delivery, answers: HashMap::new(), count: 0 }
    }

    /// How many look-ups the sink has been asked for.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Finds out with one look-up which branches have no pull request, and so need no look-up of
    /// their own.
    pub fn shortlist(&mut self, ledger: &Ledger) -> Result<(), Failure> {
        let SinkDelivery { request, engine, name, policy, .. } = self.delivery;
        if request.is_attended() || policy.sink_kind != SinkKind::Branches {
            return Ok(());
        }
        let mut branches = BTreeSet::new();
        for plan in self.delivery.plans(ledger) {
            match self.delivery.next_action(plan) {
                Action::Send(due) if due.target.is_none() => branches.extend(plan.branches()),
                Action::Link => {
                    branches.extend(plan.carriers().iter().map(|it| it.branch.as_str()))
                }
                _ => {}
            }
        }
        let mut branches: Vec<_> = branches.into_iter().map(str::to_owned).collect();
        if request.asker == Asker::Watcher {
            // The watcher does not ask again about a branch that is held for the user's word.
            let status = engine.status()?.read();
            for branch in &branches {
                if let Some(note) =
                    status.note_on(name, branch).filter(|it| it.kind == NoteKind::Held)
                {
                    self.assume(branch, Target::Held(note.error.clone()));
                }
            }
            branches.retain(|branch| !self.answers.contains_key(&(Some(branch.clone()), true)));
        }
        if branches.len() < 2 {
            return Ok(());
        }
        self.count += 1;
        let listed = self.delivery.sink.shortlist(&branches)?;
        for branch in branches.iter().filter(|branch| !listed.contains(branch)) {
            let why = Error::new(format!("no open pull request for `{branch}`"));
            self.assume(branch, Target::Absent(self.with_remedy(why, branch, &[])));
        }
        Ok(())
    }

    pub fn ask(&mut self, branch: Option<&str>) -> Result<BranchTargets, Failure> {
        self.ask_once(branch, !self.delivery.request.is_attended())
    }

    /// Asks as a hook would, even in a command. This is for what the user has not asked to post.
    pub fn ask_unattended(&mut self, branch: &str) -> Result<BranchTargets, Failure> {
        self.ask_once(Some(branch), true)
    }

    fn ask_once(
        &mut self,
        branch: Option<&str>,
        unattended: bool,
    ) -> Result<BranchTargets, Failure> {
        let key = (branch.map(str::to_owned), unattended);
        if let Some(answer) = self.answers.get(&key) {
            return answer.clone();
        }
        self.count += 1;
        let answer =
            self.ask_sink(Query { branch, number: self.delivery.request.number, unattended });
        self.answers.insert(key, answer.clone());
        answer
    }

    /// What a command has been told about a branch already.
    pub fn known_for_command(&self, branch: &str) -> Option<&BranchTargets> {
        self.answers.get(&(Some(branch.to_owned()), false))?.as_ref().ok()
    }

    fn ask_sink(&self, query: Query) -> Result<BranchTargets, Failure> {
        let sink = self.delivery.sink;
        let mut answer = BranchTargets { target: sink.target(&query)?, merged: Vec::new() };
        if let (Some(branch), None) = (query.branch, query.number) {
            answer.merged = sink.merged(MergedFrom::Branch(branch))?;
            if let Target::Absent(why) = answer.target {
                answer.target = Target::Absent(self.with_remedy(why, branch, &answer.merged));
            }
        }
        Ok(answer)
    }

    fn assume(&mut self, branch: &str, target: Target) {
        self.answers.insert(
            (Some(branch.to_owned()), true),
            Ok(BranchTargets { target, merged: Vec::new() }),
        );
    }

    /// Says what would give a branch a pull request. Nobody should open one from a trunk for that.
    fn with_remedy(&self, why: Error, branch: &str, merged: &[Merged]) -> Error {
        let Some(repo) = self.delivery.engine.repo.as_ref() else { return why };
        if why.hint.is_some() || repo.trunks().contains(branch) {
            why
        } else if !merged.is_empty() {
            why.hint("its last one is merged, so open another")
        } else if repo.is_pushed(branch) {
            why.hint("open one")
        } else {
            why.hint("push the branch and open one")
        }
    }
}
