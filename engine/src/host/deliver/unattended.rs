//! The delivery that a hook or the watcher starts. Nobody is listening, so it keeps notes.

use std::process::Command;
use std::sync::atomic::Ordering;

use jiff::Timestamp;

use super::{Delivery, DeliveryRequest, Outcome, Report, Trigger};
use crate::config::Delivery as Mode;
use crate::host::watch::Schedule;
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
    pub fn deliver_detached(&self, trigger: Trigger) {
        if let Err(error) = self.deliver_unattended(trigger) {
            self.note_failure(error);
        }
    }

    pub(crate) fn deliver_unattended(&self, trigger: Trigger) -> Result<Vec<Report>> {
        let store = self.store()?;
        let lock_path = self.repo()?.side_dir().join("routing.lock");
        let routing = match trigger {
            Trigger::Hook if self.delivery() != Mode::Inline => Lock::wait_alone(&lock_path)?,
            _ => Some(Lock::wait(&lock_path, None)?),
        };
        if routing.is_none() {
            return Ok(Vec::new());
        }
        let request = DeliveryRequest::new(trigger, None);
        let routed =
            if self.config.disabled_by.is_some() { store.read() } else { self.route(&store) };
        drop(routing);
        if self.delivery() == Mode::Manual {
            return self.plan_ahead(&store, &[], |_| {}).and(routed).map(|_| Vec::new());
        }

        let sinks = self.hook_sinks();
        let ledger = match self.config.blocker().map_or(routed, Err) {
            Ok(ledger) => ledger,
            Err(error) => {
                self.notice_trouble(&error);
                self.plan_ahead(&store, &sinks, |schedule| {
                    schedule.note_failure(Timestamp::now())
                })?;
                return Err(error);
            }
        };
        let mut may_ask = false;
        self.plan_ahead(&store, &sinks, |schedule| {
            schedule.has_failed = false;
            may_ask = self.take_look_up(schedule, trigger);
        })?;
        let delivery = Delivery::new(self, &store, &request);
        let reports = delivery.run(if may_ask { &sinks } else { &[] }, &ledger);
        if let Ok(reports) = &reports
            && may_ask
        {
            let has_posted = reports.iter().any(|it| matches!(it.outcome, Outcome::Sent(..)));
            let fruitless = delivery.fruitless.load(Ordering::Relaxed);
            self.plan_ahead(&store, &sinks, |schedule| {
                if trigger == Trigger::Watcher {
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
    fn take_look_up(&self, schedule: &mut Schedule, trigger: Trigger) -> bool {
        let now = Timestamp::now();
        match trigger {
            Trigger::Watcher => schedule.is_look_up_due(now) && schedule.pace.take_for_watcher(now),
            _ if !schedule.is_worth_a_hook() => false,
            _ => schedule.pace.take_for_hook(now) || !self.may_watch(),
        }
    }
}
