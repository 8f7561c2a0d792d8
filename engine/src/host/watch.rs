//! The watcher: one small process for a repository, which stays while a plan waits.
//!
//! It only looks at a few files' times. When a branch has moved or a look-up is due, it starts a
//! delivery as a process of its own, which reads config and rules afresh and takes its memory away
//! with it.

mod pace;
mod refs;
mod schedule;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

pub use self::pace::Pace;
pub(crate) use self::refs::RefWatch;
pub(crate) use self::schedule::{Schedule, Wait};
use super::deliver::{DELIVER_COMMAND, DeliveryReport, DeliveryRequest, Outcome};
use super::status::StatusFile;
use super::switch;
use crate::config::Delivery;
use crate::git::Repo;
use crate::store::Store;
use crate::store::lock::Lock;
use crate::{Cause, Engine, Env, Result, file, process};

/// The subcommand in which our own binary runs [`watch`].
pub const WATCH_COMMAND: &str = "watch";

const TICK: Duration = Duration::from_secs(1);
/// A delivery that takes longer is stuck.
const DELIVERY_PATIENCE: Duration = Duration::from_secs(30 * 60);
/// The longest pause, in ticks, between deliveries that leave the schedule as it was.
const MAX_BACK_OFF: u32 = 60;
const LONGEST_SYNC_WAIT: SignedDuration = SignedDuration::from_hours(1);

/// The one loop that waits. `step` is told whether any branch has moved since its last call.
fn each_tick<T>(repo: &Repo, mut step: impl FnMut(bool) -> Result<ControlFlow<T>>) -> Result<T> {
    let mut refs = RefWatch::new(&repo.common_dir);
    // A branch may have moved between the caller's last look and our first.
    let mut is_first = true;
    loop {
        sleep(TICK);
        let has_moved = refs.has_changed() || is_first;
        is_first = false;
        if let ControlFlow::Break(result) = step(has_moved)? {
            return Ok(result);
        }
    }
}

/// Runs the watcher of the repository in a folder, unless there is one.
pub fn watch(env: Env, folder: &Path) -> Result<()> {
    let Some(repo) = Repo::discover(&Env { cwd: folder.to_owned(), ..env.clone() }) else {
        return Ok(());
    };
    let mut watcher = Watcher {
        store: Store::new(&repo),
        status: StatusFile::of(&repo),
        signs_to_end: stamped([Some(env.program.clone()), switch::end_of_watchers_file(&env)]),
        program: env.program,
        started_at: Timestamp::now(),
        back_off: 0,
        ticks_to_skip: 0,
        schedule: Schedule::default(),
        status_stamp: None,
        lock_stamp: None,
        repo: repo.clone(),
    };
    // Wait for the lock, since a hook holds it for a moment to see whether a watcher runs.
    while let Ok(lock) = Lock::wait(&lock_path(&repo), Some(TICK)) {
        watcher.lock_stamp = file::stamp(&lock_path(&repo));
        let ending = each_tick(&repo, |has_moved| Ok(watcher.step(has_moved)))?;
        drop(lock);
        // A hook may have brought a plan just now, and seen us still running.
        if ending == Ending::Forced || watcher.status.read().schedule.wait == Wait::Nothing {
            break;
        }
    }
    Ok(())
}

struct Watcher {
    repo: Repo,
    store: Store,
    status: StatusFile,
    program: PathBuf,
    /// The files whose change ends the watcher, each with its stamp at the start.
    signs_to_end: Vec<(PathBuf, Option<String>)>,
    started_at: Timestamp,
    /// The last pause that followed a delivery without effect, in ticks.
    back_off: u32,
    ticks_to_skip: u32,
    schedule: Schedule,
    status_stamp: Option<String>,
    /// Whoever removes the lock's file ends the watcher.
    lock_stamp: Option<String>,
}

#[derive(PartialEq)]
enum Ending {
    NothingWaits,
    /// The watcher has to end, whatever waits.
    Forced,
}

impl Watcher {
    fn step(&mut self, has_moved: bool) -> ControlFlow<Ending> {
        let has_changed = |(path, stamp): &(PathBuf, _)| file::stamp(path) != *stamp;
        let has_lock =
            self.lock_stamp.is_some() && file::stamp(&lock_path(&self.repo)) == self.lock_stamp;
        if !has_lock || self.signs_to_end.iter().any(has_changed) || switch::is_off(&self.repo) {
            return ControlFlow::Break(Ending::Forced);
        }
        let now = Timestamp::now();
        self.read_schedule();
        if self.schedule.wait == Wait::Nothing {
            return ControlFlow::Break(Ending::NothingWaits);
        }
        self.ticks_to_skip = self.ticks_to_skip.saturating_sub(1);
        if has_moved || (self.ticks_to_skip == 0 && self.is_due(now)) {
            self.deliver();
            self.read_schedule();
            self.back_off_if_still_due();
        }
        let last_sign = self.store.activity().last_hook_run().unwrap_or(self.started_at);
        let last_sign = last_sign.max(self.started_at).max(self.schedule.pace.eager_since());
        if now.duration_since(last_sign).as_secs_f64() > self.schedule.watch_hours * 3600.0 {
            return ControlFlow::Break(Ending::Forced);
        }
        ControlFlow::Continue(())
    }

    /// A delivery that cannot write the schedule must not be repeated every second.
    fn back_off_if_still_due(&mut self) {
        self.back_off = if self.is_due(Timestamp::now()) {
            (2 * self.back_off).clamp(2, MAX_BACK_OFF)
        } else {
            0
        };
        self.ticks_to_skip = self.back_off;
    }

    /// A command such as `drop` changes the state and leaves the schedule behind.
    fn is_due(&self, now: Timestamp) -> bool {
        self.schedule.is_look_up_due(now)
            || self.schedule.is_retry_due(now)
            || self.schedule.state != self.store.stamp()
    }

    fn read_schedule(&mut self) {
        let stamp = self.status.stamp();
        if stamp != self.status_stamp {
            self.schedule = self.status.read().schedule;
            self.status_stamp = stamp;
        }
    }

    /// Runs one delivery in any folder of the repository, since the watcher's first work tree may
    /// be gone.
    fn deliver(&self) {
        let trees = self.repo.work_trees().into_iter().map(|tree| tree.root);
        let mut folders =
            [self.repo.root.clone()].into_iter().chain(trees).chain([self.repo.common_dir.clone()]);
        let Some(folder) = folders.find(|folder| folder.is_dir()) else { return };
        let mut command = Command::new(&self.program);
        command.args([DELIVER_COMMAND, "--watcher"]).current_dir(folder);
        // The delivery notes its own failures, and the next one tries again.
        let _ = process::run(process::in_own_group(&mut command), Vec::new(), DELIVERY_PATIENCE);
    }
}

fn stamped(paths: [Option<PathBuf>; 2]) -> Vec<(PathBuf, Option<String>)> {
    paths.into_iter().flatten().map(|path| (path.clone(), file::stamp(&path))).collect()
}

fn lock_path(repo: &Repo) -> PathBuf {
    repo.side_dir().join("watcher.lock")
}

impl Engine {
    /// Whether the user allows a process that stays.
    pub(crate) fn may_watch(&self) -> bool {
        self.delivery() == Delivery::Background
            && self.config.pipeline.watch_hours > 0.0
            && self.config.disabled_by.is_none()
            && self.switched_off().is_none()
            && self.env.var("PLAN_TO_GIT_WATCH") != Some("0")
    }

    pub(crate) fn is_watching(&self) -> bool {
        self.repo.as_ref().is_some_and(|repo| Lock::is_held(&lock_path(repo)))
    }

    /// The watcher ends within a second, and a new one can start at once.
    pub(crate) fn end_watcher(&self) -> Result<()> {
        let _ = std::fs::remove_file(lock_path(self.repo()?));
        Ok(())
    }

    /// The watcher runs in the file system's root, so that it keeps no work tree's folder in use.
    pub(crate) fn start_watcher(&self) -> Result<()> {
        let root = &self.repo()?.root;
        let mut command = Command::new(&self.env.program);
        command.arg(WATCH_COMMAND).arg(root).current_dir(root.ancestors().last().unwrap_or(root));
        process::detach(&mut command).cause("cannot start the watcher")
    }

    /// `sync --wait`: repeats a request, each time under the config of that moment, until nothing
    /// lacks a pull request. Returns the last reports, or `None` if it gives up after an hour.
    pub fn wait_for_pull_request(
        &self,
        request: &DeliveryRequest,
        mut show: impl FnMut(&DeliveryReport) -> Result<()>,
    ) -> Result<Option<Vec<DeliveryReport>>> {
        let started_at = Timestamp::now();
        let mut pace = Pace::default();
        pace.note_push(started_at);
        pace.take_for_watcher(started_at);
        each_tick(self.repo()?, |has_moved| {
            let now = Timestamp::now();
            if now.duration_since(started_at) > LONGEST_SYNC_WAIT {
                return Ok(ControlFlow::Break(None));
            }
            if has_moved {
                pace.note_push(now);
            }
            if !pace.take_for_watcher(now) {
                return Ok(ControlFlow::Continue(()));
            }
            let reports = self.reopen().route_and_deliver(request)?;
            let is_absent = |report: &&DeliveryReport| matches!(report.outcome, Outcome::Absent(_));
            reports.iter().filter(|report| !is_absent(report)).try_for_each(&mut show)?;
            let is_waiting = reports.iter().any(|report| is_absent(&report));
            Ok(if is_waiting {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(Some(reports))
            })
        })
    }
}
