//! What the plans wait for, as each delivery leaves it for the hooks and the watcher.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::pace::Pace;
use crate::config::Delivery;
use crate::git::Repo;
use crate::hash::hash;
use crate::host::sinks::ActiveSink;
use crate::ledger::{Action, Ledger, Urge};
use crate::store::Store;
use crate::store::journal::{self, Setback};
use crate::store::lock::Lock;
use crate::{Engine, Result};

/// So many waiting branches are told apart from others when they are pushed.
const MAX_BRANCHES: usize = 200;
/// So many are named by `doctor`.
const MAX_NAMED: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The stamp of the state file that it describes.
    pub state: Option<String>,
    /// A hash of the settings under which it was made.
    settings: String,
    pub wait: Wait,
    /// The first few branches on which plans wait.
    pub branches: BTreeSet<String>,
    /// A sink holds a plan for the user's word. Hooks ask again, but the watcher does not.
    has_held: bool,
    /// A hash of what is ready to go, and of its branches' commits. It changes with a push.
    ready: String,
    /// The last delivery failed before it could ask, so git may hold news that nobody has seen.
    pub has_failed: bool,
    pub watch_hours: f64,
    pub pace: Pace,
}

/// The most that any plan waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    #[default]
    Nothing,
    /// A commit, a push or a branch, which git's files will show.
    Git,
    /// Something that only a look-up can tell.
    Forge,
}

impl Schedule {
    pub fn path(repo: &Repo) -> PathBuf {
        repo.side_dir().join("schedule.json")
    }

    pub fn load(repo: &Repo) -> Self {
        journal::load(&Self::path(repo)).unwrap_or_default()
    }

    pub fn is_look_up_due(&self, now: Timestamp) -> bool {
        self.wait == Wait::Forge && self.pace.may_watcher_ask(now)
    }

    /// The first retries follow quickly, as look-ups do after a push.
    pub fn note_failure(&mut self, now: Timestamp) {
        if !self.has_failed {
            self.pace.note_push(now);
        }
        self.has_failed = true;
        self.pace.note_failure(now);
    }

    pub fn is_retry_due(&self, now: Timestamp) -> bool {
        self.has_failed && self.pace.may_watcher_ask(now)
    }

    /// Whether a hook's look-up could lead to a post.
    pub fn is_worth_a_hook(&self) -> bool {
        self.wait == Wait::Forge || self.has_held || self.has_failed
    }
}

impl Engine {
    /// Whether a hook that brings nothing should start a delivery all the same.
    pub(crate) fn is_delivery_due(&self, now: Timestamp) -> Result<bool> {
        let state = self.store()?.stamp();
        if state.is_none() {
            return Ok(false);
        }
        let schedule = Schedule::load(self.repo()?);
        if schedule.state != state || schedule.settings != self.settings_hash() {
            return Ok(true);
        }
        let is_waiting = schedule.wait != Wait::Nothing;
        if !self.may_watch() {
            return Ok(is_waiting || schedule.has_held);
        }
        Ok((schedule.is_worth_a_hook() && schedule.pace.may_hook_ask(now))
            || (is_waiting && !self.is_watching()))
    }

    /// Brings the schedule up to date, lets `change` count a look-up, and starts a watcher if one
    /// is needed.
    pub(crate) fn plan_ahead(
        &self,
        store: &Store,
        sinks: &[ActiveSink],
        change: impl FnOnce(&mut Schedule),
    ) -> Result<()> {
        if store.is_unused() {
            return Ok(());
        }
        let repo = self.repo()?;
        let lock = Lock::wait(&repo.side_dir().join("schedule.lock"), None)?;
        let old = Schedule::load(repo);
        // The stamp is taken first. If a hook writes meanwhile, the schedule is then seen as stale.
        let state = store.stamp();
        let mut schedule = Schedule { state, ..self.survey(&store.read()?, sinks)? };
        schedule.pace = old.pace.clone();
        schedule.has_failed = old.has_failed;
        if schedule.ready != old.ready && schedule.wait == Wait::Forge {
            schedule.pace.note_push(Timestamp::now());
        }
        change(&mut schedule);
        if schedule != old {
            journal::save(&Schedule::path(repo), &schedule);
        }
        drop(lock);
        if schedule.wait != Wait::Nothing && self.may_watch() && !self.is_watching() {
            self.start_watcher()?;
        }
        Ok(())
    }

    fn survey(&self, ledger: &Ledger, sinks: &[ActiveSink]) -> Result<Schedule> {
        let watch_hours =
            if self.config.disabled_by.is_some() { 0.0 } else { self.config.pipeline.watch_hours };
        let mut schedule =
            Schedule { settings: self.settings_hash(), watch_hours, ..Schedule::default() };
        let mut ready = BTreeSet::new();
        let mut branches = BTreeSet::new();
        for ActiveSink { name, sink } in sinks {
            let notes = self.journal()?.sink(name);
            let is_held = |branch| notes.get(branch).is_some_and(|it| it.kind == Setback::Held);
            for plan in ledger.plans() {
                let wait = match plan.next_action(name, self.policy(Urge::None)) {
                    Action::Wait(reason) if reason.can_end_with_git() => Wait::Git,
                    Action::Wait(_) | Action::Done => continue,
                    Action::Send(due) if due.target.is_none() && plan.branch().is_none() => {
                        continue;
                    }
                    // Only the user can mend a sink that cannot be built or that serves no remote.
                    _ if sink.is_err() || plan.branch().is_some_and(is_held) => {
                        schedule.has_held = true;
                        continue;
                    }
                    Action::Send(_) | Action::Confirm | Action::Retract => {
                        ready.extend(plan.items().last().map(|item| item.id()));
                        branches.extend(plan.branches());
                        Wait::Forge
                    }
                };
                schedule.wait = schedule.wait.max(wait);
                if schedule.branches.len() < MAX_NAMED {
                    schedule.branches.insert(plan.branch().unwrap_or("HEAD").to_owned());
                }
            }
        }
        let commits = self.commits_of(branches)?;
        schedule.ready = hash(ready.into_iter().chain([commits.as_str()]));
        Ok(schedule)
    }

    /// Where these branches point, here and on every remote.
    fn commits_of(&self, branches: BTreeSet<&str>) -> Result<String> {
        if branches.is_empty() {
            return Ok(String::new());
        }
        let patterns = branches.into_iter().take(MAX_BRANCHES);
        let patterns: Vec<_> = patterns
            .flat_map(|it| [format!("refs/heads/{it}"), format!("refs/remotes/*/{it}")])
            .collect();
        let mut args = vec!["for-each-ref", "--format=%(objectname)"];
        args.extend(patterns.iter().map(String::as_str));
        Ok(self.repo()?.git(&args).unwrap_or_default())
    }

    fn settings_hash(&self) -> String {
        let timing = if self.policy(Urge::None).posts_drafts { "drafts" } else { "accepted" };
        let mode = if self.delivery() == Delivery::Manual { "manual" } else { "automatic" };
        hash(self.hook_sink_names().into_iter().chain([timing, mode]))
    }
}
