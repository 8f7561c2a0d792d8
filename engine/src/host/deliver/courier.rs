//! Delivers one branch's queue to one sink. The caller holds that sink's lock.

use std::collections::HashSet;
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;

use super::parcel::Parcel;
use super::{Errand, Outcome};
use crate::state::{Item, Place, State};
use crate::store::Store;
use crate::store::journal::{Journal, Mishap};
use crate::thread::Thread;
use crate::{Engine, Error, Failure, Query, Receipt, Result, Role, Sink, Target, Update, config};

/// How long after an attempt its message may still land. A person waits this long for a rate
/// limit too.
const SETTLE: Duration = Duration::from_secs(15);
/// How often `sync` tries again after a fault that passes.
const RETRIES: usize = 2;
/// A sink that never finishes an entry is stopped here.
const MAX_MESSAGES: usize = 200;

pub struct Courier<'a> {
    pub engine: &'a Engine,
    pub store: &'a Store,
    pub journal: &'a Journal,
    pub name: &'a str,
    pub errand: &'a Errand,
    pub place: &'a Place,
    /// The branch is checked out, so the rules in force are its own.
    pub is_here: bool,
}

impl Courier<'_> {
    /// `state` serves a dry run. A real one reads the state anew, now that it has the lock.
    pub fn run(&self, sink: Result<&dyn Sink, &Error>, state: &State) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let result = sink.map_err(Error::clone).and_then(|sink| {
            let result = match self.errand.dry_run {
                true => self.rehearse(sink, state, &mut outcomes),
                false => self.persist(sink, &mut outcomes),
            };
            result.map_err(|failure| Role::Sink.blame(self.name)(failure.error))
        });
        outcomes.extend(result.err().map(Outcome::Failed));
        let mut mishap = None;
        if let Some(last) = outcomes.last_mut() {
            let is_failure = matches!(last, Outcome::Failed(_));
            if let Outcome::Absent(error) | Outcome::Held(error) | Outcome::Failed(error) = last {
                *error = self.engine.redaction().redact_error(error.clone());
                mishap = Some(Mishap { at: Timestamp::now(), error: error.clone(), is_failure });
            }
        }
        if let Some(branch) = self.place.branch.clone().filter(|_| !self.errand.dry_run) {
            self.journal.edit_sink(self.name, |notes| match mishap {
                Some(mishap) => drop(notes.insert(branch, mishap)),
                None => drop(notes.remove(&branch)),
            });
        }
        outcomes
    }

    fn is_attended(&self) -> bool {
        self.errand.hook.is_none()
    }

    pub fn settle_time(&self) -> Duration {
        let millis = self.engine.env.var("PLAN_TO_GIT_SETTLE_MS").and_then(|ms| ms.parse().ok());
        millis.map_or(SETTLE, Duration::from_millis)
    }

    fn rehearse(
        &self,
        sink: &dyn Sink,
        state: &State,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let mut parcels = self.parcels(state)?;
        if parcels.is_empty() {
            return Ok(());
        }
        let Some(target) = self.target(sink, state, outcomes)? else { return Ok(()) };
        for receipt in sink.find(&target, &keys(&parcels))? {
            let found = take(&mut parcels, &receipt);
            outcomes.push(Outcome::Found(found.into_iter().map(|it| it.entry).collect(), receipt));
        }
        let entries: Vec<_> = parcels.into_iter().map(|parcel| parcel.entry).collect();
        outcomes.extend(
            (!entries.is_empty()).then_some(Outcome::WouldSend(Update { target, entries })),
        );
        Ok(())
    }

    /// A hook tries once, and leaves the rest to the next. A person waits and tries again.
    fn persist(&self, sink: &dyn Sink, outcomes: &mut Vec<Outcome>) -> Result<(), Failure> {
        let mut retries = if self.is_attended() { RETRIES } else { 0 };
        loop {
            self.obey_rate_limit()?;
            let Err(failure) = self.deliver(sink, outcomes) else { return Ok(()) };
            if let Some(until) = failure.retry_at {
                self.journal.note_rate_limit(self.name, until);
            }
            let passes = failure
                .retry_at
                .map_or(failure.unsure, |until| time_until(until) <= self.settle_time());
            if passes && retries > 0 {
                retries -= 1;
            } else if failure.unsure
                && self.look_for_attempts(sink, outcomes, false).unwrap_or(false)
                && !self.is_due()?
            {
                return Ok(());
            } else {
                return Err(failure);
            }
        }
    }

    fn is_due(&self) -> Result<bool> {
        Ok(!self.threads(&self.store.read()?).is_empty())
    }

    fn obey_rate_limit(&self) -> Result<()> {
        let Some(until) = self.journal.retry_at(self.name) else { return Ok(()) };
        let wait = time_until(until);
        if wait.is_zero() || (self.is_attended() && wait <= self.settle_time()) {
            sleep(wait);
            return Ok(());
        }
        Err(Error::new(format!("a rate limit holds until {until:.0}"))
            .hint("the first turn or `plan-to-git sync` after that posts it"))
    }

    fn deliver(&self, sink: &dyn Sink, outcomes: &mut Vec<Outcome>) -> Result<(), Failure> {
        if !self.look_for_attempts(sink, outcomes, self.is_attended())? {
            let error = Error::new("the last attempt may still land, so it is not repeated yet");
            outcomes
                .push(Outcome::Held(error.hint("`plan-to-git sync` waits it out and finishes")));
            return Ok(());
        }
        let mut chosen = None;
        for _ in 0..MAX_MESSAGES {
            let state = self.store.read()?;
            let mut parcels = self.parcels(&state)?;
            if parcels.is_empty() {
                return Ok(());
            }
            if chosen.is_none() {
                chosen = self.target(sink, &state, outcomes)?;
            }
            let Some(target) = &chosen else { return Ok(()) };
            if self.adopt(sink, target, &state, &mut parcels, outcomes)?
                || !self.intend(&parcels, target)?
            {
                continue;
            }
            let entries = parcels.iter().map(|parcel| parcel.entry.clone()).collect();
            match sink.send(&Update { target: target.clone(), entries }) {
                Ok(receipt) => {
                    self.conclude(take(&mut parcels, &receipt), receipt, Outcome::Sent, outcomes)?
                }
                Err(failure) => {
                    self.set_doubt(failure.unsure.then(Timestamp::now), &parcels)?;
                    return Err(failure);
                }
            }
            self.set_doubt(None, &parcels)?;
        }
        Err(Error::new(format!("stopped after {MAX_MESSAGES} messages"))
            .hint("`plan-to-git sync` goes on")
            .into())
    }

    /// This branch's threads in which the sink has work.
    pub fn threads<'s>(&self, state: &'s State) -> Vec<Thread<'s>> {
        let ids = &self.errand.ids;
        let mut threads = state.threads();
        threads.retain(|thread| thread.is_at(self.place) && thread.concerns(self.name));
        threads
            .retain(|thread| ids.is_empty() || thread.items().any(|item| ids.contains(&item.id)));
        threads
    }

    /// Of two that redact to one text, the second waits, and is then found to have been sent.
    fn parcels(&self, state: &State) -> Result<Vec<Parcel>> {
        let (mut parcels, mut keys) = (Vec::new(), HashSet::new());
        for thread in self.threads(state) {
            let Some(due) = thread.due(self.name) else { continue };
            let parcel = Parcel::pack(&thread, &due, self.name, self.engine.redaction())?;
            parcels.extend(parcel.filter(|parcel| keys.insert(parcel.entry.key.clone())));
        }
        Ok(parcels)
    }

    /// Why the rules in force will not do for a branch that is not checked out here.
    fn foreign_rules(&self, state: &State) -> Result<Option<&'static str>> {
        let Some(branch) = self.place.branch.as_deref().filter(|_| !self.is_here) else {
            return Ok(None);
        };
        let is_unchecked = |item: &Item| item.unchecked && item.sent.is_empty();
        Ok(if self.threads(state).iter().flat_map(Thread::items).any(is_unchecked) {
            Some("it was stored while redaction was impaired")
        } else {
            (!config::is_same_on(self.engine.repo()?, branch))
                .then_some("its plugins.toml differs from this one")
        })
    }

    /// `None` if nothing can be sent now, with the reason added to the outcomes.
    fn target(
        &self,
        sink: &dyn Sink,
        state: &State,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Option<String>, Failure> {
        let query = Query {
            branch: self.place.branch.as_deref(),
            number: self.errand.number,
            unattended: !self.is_attended(),
        };
        let target = match self.foreign_rules(state)? {
            Some(why) => {
                let hint =
                    "check the branch out and run `plan-to-git sync`, so that its own rules apply";
                Target::Held(Error::new(why).hint(hint))
            }
            None => sink.target(&query)?,
        };
        match target {
            Target::Ready(target) => return Ok(Some(target)),
            Target::PullRequest(pull) if pull.is_closed => {
                let error = Error::new(format!("{} is closed", pull.url));
                return Err(error.hint("name an open pull request").into());
            }
            Target::PullRequest(pull) => return Ok(Some(pull.url)),
            Target::Absent(why) => outcomes.push(Outcome::Absent(why)),
            Target::Held(why) => outcomes.push(Outcome::Held(why)),
        }
        Ok(None)
    }
}

pub fn keys(parcels: &[Parcel]) -> Vec<String> {
    parcels.iter().flat_map(Parcel::keys).cloned().collect()
}

/// Takes out the parcels that a receipt covers.
pub fn take(parcels: &mut Vec<Parcel>, receipt: &Receipt) -> Vec<Parcel> {
    parcels.extract_if(.., |parcel| parcel.keys().any(|key| receipt.covers(key))).collect()
}

pub fn time_until(moment: Timestamp) -> Duration {
    moment.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
