//! The delivery that a hook or the watcher starts. Nobody is listening, so it keeps notes.

use std::process::Command;
use std::sync::atomic::Ordering;

use jiff::Timestamp;

use super::{Asker, DeliveryReport, DeliveryRequest, DeliveryRun, Outcome, Selection};
use crate::config::Delivery;
use crate::host::watch::{RefWatch, Schedule};
use crate::store::lock::Lock;
use crate::{Cause, Engine, Result, process};

/// The subcommand in which our own binary runs [`Engine::deliver_detached`].
pub const DELIVER_COMMAND: &str = "deliver";

impl Engine {
    pub(crate) fn spawn_delivery(&self) -> Result<()> {
        let mut command = Command::new(&self.env.program);
        command.arg(DELIVER_COMMAND).current_dir(&self.env.cwd);
        process::detach(&mut command).cause("cannot start the delivery")
    }

    /// Delivers for a hook that has returned, or for the watcher.
    pub fn deliver_detached(&self, asker: Asker) {
        if let Err(error) = self.deliver_unattended(asker) {
            self.note_failure(error);
        }
    }

    pub(crate) fn deliver_unattended(&self, asker: Asker) -> Result<Vec<DeliveryReport>> {
        let store = self.store()?;
        let repo = self.repo()?;
        let lock_path = repo.side_dir().join("routing.lock");
        let routing = match asker {
            Asker::Hook if self.delivery() != Delivery::Inline => Lock::wait_alone(&lock_path)?,
            _ => Some(Lock::wait(&lock_path, None)?),
        };
        if routing.is_none() || self.switched_off().is_some() {
            return Ok(Vec::new());
        }
        let request = DeliveryRequest::new(asker, Selection::All);
        let refs = RefWatch::new(&repo.common_dir);
        let routed = match self.config.disabled_by {
            Some(_) => store.read(),
            None => self.route(&store).map(|routed| routed.ledger),
        };
        drop(routing);
        if self.delivery() == Delivery::Manual {
            return self.update_schedule(&store, &[], |_| {}).and(routed).map(|_| Vec::new());
        }

        let sinks = self.hook_sinks();
        let ledger = match self.config.ensure_posting_allowed().and(routed) {
            Ok(ledger) => ledger,
            Err(error) => {
                self.notice_trouble(&error);
                self.update_schedule(&store, &sinks, |schedule| {
                    schedule.note_failure(Timestamp::now())
                })?;
                return Err(error);
            }
        };
        let mut may_ask = false;
        self.update_schedule(&store, &sinks, |schedule| {
            schedule.has_failed = false;
            schedule.seen_refs =
                ledger.plans().iter().any(|it| it.lines().has_live()).then_some(refs);
            may_ask = self.take_look_up(schedule, asker);
        })?;
        let delivery = DeliveryRun::new(self, &store, &request);
        let reports = delivery.run(if may_ask { &sinks } else { &[] }, &ledger);
        if let Ok(reports) = &reports
            && may_ask
        {
            let has_posted = reports.iter().any(|it| matches!(it.outcome, Outcome::Sent(..)));
            let has_failed = reports.iter().any(DeliveryReport::has_failed);
            let fruitless = delivery.fruitless.load(Ordering::Relaxed);
            // The watcher keeps the environment that it began with, whose token may be stale.
            if asker == Asker::Hook
                && !has_failed
                && self.status()?.read().schedule.has_look_up_failed
            {
                self.end_watcher()?;
            }
            self.update_schedule(&store, &sinks, |schedule| {
                schedule.has_look_up_failed = has_failed;
                if asker == Asker::Watcher {
                    schedule.pace.charge_watcher(fruitless.saturating_sub(1), Timestamp::now());
                }
                if has_posted {
                    schedule.pace.note_post();
                }
            })?;
        }
        self.notice_outcome(&store.read()?, &sinks, reports.as_deref());
        reports
    }

    /// Whether the forge may be asked now. If so, the look-up is counted.
    fn take_look_up(&self, schedule: &mut Schedule, asker: Asker) -> bool {
        let now = Timestamp::now();
        match asker {
            Asker::Watcher => schedule.is_look_up_due(now) && schedule.pace.take_for_watcher(now),
            _ if !schedule.is_worth_a_hook() => false,
            _ => schedule.pace.take_for_hook(now) || !self.may_watch(),
        }
    }
}
