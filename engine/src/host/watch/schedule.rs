//! What the plans wait for, as each delivery leaves it for the hooks and the watcher.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::pace::Pace;
use super::refs::RefWatch;
use crate::config::Delivery;
use crate::hash::hash;
use crate::host::sinks::ActiveSink;
use crate::host::status::NoteKind;
use crate::ledger::{Action, Insistence, Ledger, Plan, Policy, Reason};
use crate::store::Store;
use crate::{Engine, Result};

/// A push is noticed on at most this many waiting branches.
const MAX_BRANCHES: usize = 200;
/// `doctor` names at most this many branches.
const MAX_NAMED: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The stamp of the state file that it describes.
    pub state: Option<String>,
    /// A hash of the settings under which it was made.
    settings: String,
    /// If this lies in the future, the clock was ahead, and plans may have expired too soon.
    made_at: Timestamp,
    pub wait: Wait,
    /// The first few branches on which plans wait.
    pub branches: BTreeSet<String>,
    /// A plan is held for the user's word, or may earn a link. Hooks ask, but the watcher does not.
    is_left_to_hooks: bool,
    /// The branches as routing saw them, while a plan's lines could still reach another pull request.
    pub seen_refs: Option<RefWatch>,
    /// A hash of what is ready to go, and of its branches' commits. It changes with a push.
    ready: String,
    /// The last delivery failed before it could ask, so git may hold news that nobody has seen.
    pub has_failed: bool,
    /// The last look-up failed.
    pub has_look_up_failed: bool,
    pub watch_hours: f64,
    pub pace: Pace,
}

/// What the plans wait for. If they differ, the later variant counts.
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
        self.wait == Wait::Forge || self.is_left_to_hooks || self.has_failed
    }
}

impl Engine {
    /// Whether a hook that brings nothing should start a delivery all the same.
    pub(crate) fn is_delivery_due(&self, now: Timestamp) -> Result<bool> {
        let state = self.store()?.stamp();
        if state.is_none() {
            return Ok(false);
        }
        let schedule = self.status()?.read().schedule;
        if schedule.state != state
            || schedule.settings != self.settings_hash()
            || schedule.made_at > now
        {
            return Ok(true);
        }
        if schedule.seen_refs.as_ref().is_some_and(RefWatch::is_outdated) {
            return Ok(true);
        }
        let is_waiting = schedule.wait != Wait::Nothing;
        if !self.may_watch() {
            return Ok(is_waiting || schedule.is_left_to_hooks);
        }
        Ok((schedule.is_worth_a_hook() && schedule.pace.may_hook_ask(now))
            || (is_waiting && !self.is_watching()))
    }

    /// Brings the schedule up to date, lets `change` count a look-up, and starts a watcher if one
    /// is needed.
    pub(crate) fn update_schedule(
        &self,
        store: &Store,
        sinks: &[ActiveSink],
        change: impl FnOnce(&mut Schedule),
    ) -> Result<()> {
        if store.is_unused() {
            return Ok(());
        }
        // The stamp is taken first. If a hook writes meanwhile, the schedule is then seen as stale.
        let state = store.stamp();
        let new = Schedule { state, ..self.schedule_for(&store.read()?, sinks)? };
        let is_waiting = new.wait != Wait::Nothing;
        self.status()?.update(|status| {
            let old = std::mem::replace(&mut status.schedule, new);
            let schedule = &mut status.schedule;
            schedule.pace = old.pace;
            schedule.seen_refs = old.seen_refs;
            schedule.has_failed = old.has_failed;
            schedule.has_look_up_failed = old.has_look_up_failed;
            let is_pushed = schedule.ready != old.ready && schedule.wait == Wait::Forge;
            let was_clock_ahead = schedule.pace.eager_since() > Timestamp::now();
            if is_pushed || was_clock_ahead {
                schedule.pace.note_push(Timestamp::now());
            }
            change(schedule);
        });
        if is_waiting && self.may_watch() && !self.is_watching() {
            self.start_watcher()?;
        }
        Ok(())
    }

    fn schedule_for(&self, ledger: &Ledger, sinks: &[ActiveSink]) -> Result<Schedule> {
        let watch_hours =
            if self.config.disabled_by.is_some() { 0.0 } else { self.config.pipeline.watch_hours };
        let mut schedule = Schedule {
            settings: self.settings_hash(),
            made_at: Timestamp::now(),
            watch_hours,
            ..Schedule::default()
        };
        let status = self.status()?.read();
        let mut ready = BTreeSet::new();
        let mut branches = BTreeSet::new();
        for ActiveSink { name, sink, kind } in sinks {
            let policy = Policy { sink_kind: *kind, ..self.policy(Insistence::None) };
            let is_held =
                |branch| status.note_on(name, branch).is_some_and(|it| it.kind == NoteKind::Held);
            for plan in ledger.plans() {
                let wait = match plan.next_action(name, policy) {
                    Action::Wait(reason) if reason.can_end_with_git() => Wait::Git,
                    // Commits that match a plan file accept it.
                    Action::Wait(Reason::Draft) if plan.is_plan_file() => Wait::Git,
                    Action::Wait(_) | Action::Done if awaits_more_work(plan, name) => Wait::Git,
                    Action::Wait(_) | Action::Done => continue,
                    Action::Send(due)
                        if due.target.is_none()
                            && plan.branch().is_none()
                            && plan.merge().is_none() =>
                    {
                        continue;
                    }
                    Action::Link if !awaits_more_work(plan, name) => {
                        schedule.is_left_to_hooks = true;
                        continue;
                    }
                    // Only the user can mend a sink that cannot be built or that serves no remote.
                    _ if sink.is_err() || plan.branch().is_some_and(is_held) => {
                        schedule.is_left_to_hooks = true;
                        continue;
                    }
                    Action::Send(_) | Action::Link | Action::Confirm | Action::Retract => {
                        ready.extend(plan.items().last().map(|item| item.id()));
                        branches.extend(plan.branches_of_interest());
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
        let mode = if self.delivery() == Delivery::Manual { "manual" } else { "automatic" };
        let Policy { posts_drafts, posts_whole_answers, posts_any_plan_file, .. } =
            self.policy(Insistence::None);
        let policy = format!("{posts_drafts} {posts_whole_answers} {posts_any_plan_file}");
        hash(self.hook_sink_names().into_iter().chain([&policy, mode]))
    }
}

/// Whether a plan that a sink has posted is worth a watcher for the rest of its lines.
fn awaits_more_work(plan: &Plan, sink: &str) -> bool {
    let is_on_pull_request = |url: &str| url.contains("://");
    plan.link_target(sink).is_some_and(|(_, it)| is_on_pull_request(it.target()))
        && plan.lines().has_third_on_no_pull_request()
}
