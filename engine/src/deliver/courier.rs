//! Delivers one branch's queue to one sink. The caller holds that sink's lock.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;

use super::parcel::Parcel;
use super::{Errand, Outcome};
use crate::state::{Item, Place, Sent, State};
use crate::store::Store;
use crate::store::journal::{Journal, Mishap};
use crate::thread::Thread;
use crate::{Engine, Error, Failure, Query, Receipt, Result, Role, Sink, Target, Update};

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
                Some(mishap) => drop(notes.branches.insert(branch, mishap)),
                None => drop(notes.branches.remove(&branch)),
            });
        }
        outcomes
    }

    fn is_attended(&self) -> bool {
        self.errand.hook.is_none()
    }

    fn settle_time(&self) -> Duration {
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
                self.journal.edit_sink(self.name, |notes| notes.retry_at = Some(until));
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
        let Some(until) = self.journal.sink(self.name).retry_at else { return Ok(()) };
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
            let mut found = self.sent_before(&state, &parcels);
            if found.is_empty() {
                found = sink.find(target, &keys(&parcels))?;
            }
            let before = parcels.len();
            for receipt in found {
                self.conclude(take(&mut parcels, &receipt), receipt, Outcome::Found, outcomes)?;
            }
            if parcels.len() < before || !self.intend(&parcels, target)? {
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

    /// This branch's threads in which something is due.
    fn threads<'s>(&self, state: &'s State) -> Vec<Thread<'s>> {
        let ids = &self.errand.ids;
        let mut threads = state.threads();
        threads.retain(|thread| thread.is_at(self.place) && thread.due(self.name).is_some());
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

    /// `None` if nothing can be sent now, with the reason added to the outcomes.
    fn target(
        &self,
        sink: &dyn Sink,
        state: &State,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Option<String>, Failure> {
        let unchecked = || {
            self.threads(state)
                .iter()
                .flat_map(Thread::items)
                .any(|it| it.unchecked && it.sent.is_empty())
        };
        let query = Query {
            branch: self.place.branch.as_deref(),
            number: self.errand.number,
            unattended: !self.is_attended(),
        };
        let target = match !self.is_here && unchecked() {
            true => Target::Held(Error::new("it was stored while redaction was impaired").hint(
                "check the branch out and run `plan-to-git sync`, so that its own rules apply",
            )),
            false => sink.target(&query)?,
        };
        match target {
            Target::Ready(target) => return Ok(Some(target)),
            Target::Absent(why) => outcomes.push(Outcome::Absent(why)),
            Target::Held(why) => outcomes.push(Outcome::Held(why)),
        }
        Ok(None)
    }

    /// Receipts for the keys that our own record has.
    fn sent_before(&self, state: &State, parcels: &[Parcel]) -> Vec<Receipt> {
        let sent: HashMap<_, _> = state
            .items
            .iter()
            .filter_map(|it| it.sent.get(self.name))
            .map(|it| (&it.key, it))
            .collect();
        let receipt = |sent: &&Sent| Receipt {
            id: sent.id.clone(),
            url: sent.url.clone(),
            keys: Some(vec![sent.key.clone()]),
        };
        parcels.iter().filter_map(|parcel| sent.get(&parcel.entry.key).map(receipt)).collect()
    }

    /// Settles the attempts of unknown outcome. False if one is too young to be given up.
    fn look_for_attempts(
        &self,
        sink: &dyn Sink,
        outcomes: &mut Vec<Outcome>,
        wait: bool,
    ) -> Result<bool, Failure> {
        let mut give_up_at = None;
        loop {
            let state = self.store.read()?;
            let items = self
                .threads(&state)
                .into_iter()
                .flat_map(|thread| thread.items().collect::<Vec<_>>());
            let doubts: Vec<_> = items
                .filter_map(|it| {
                    Some((
                        &it.id,
                        it.attempts.get(self.name).filter(|it| it.unsure_since.is_some())?,
                    ))
                })
                .collect();
            let Some(latest) = doubts.iter().filter_map(|(_, attempt)| attempt.unsure_since).max()
            else {
                return Ok(true);
            };
            let left = time_until(
                *give_up_at.get_or_insert(latest.min(Timestamp::now()) + self.settle_time()),
            );
            let mut by_target: BTreeMap<&str, Vec<String>> = BTreeMap::new();
            for (_, attempt) in &doubts {
                by_target.entry(&attempt.target).or_default().extend(attempt.keys.last().cloned());
            }
            let mut receipts = Vec::new();
            for (target, keys) in by_target {
                receipts.extend(sink.find(target, &keys)?);
            }
            let ids: HashSet<_> = doubts.iter().map(|&(id, _)| id).collect();
            let mut open = 0;
            self.edit(|item| {
                let Some(attempt) =
                    item.attempts.get_mut(self.name).filter(|_| ids.contains(&item.id))
                else {
                    return;
                };
                let (key, revision) =
                    (attempt.keys.last().cloned().unwrap_or_default(), attempt.revision);
                match receipts.iter().find(|receipt| covers(receipt, &key)) {
                    Some(receipt) => self.mark_sent(item, key, revision, receipt),
                    None if left.is_zero() => attempt.unsure_since = None,
                    None => open += 1,
                }
            })?;
            outcomes
                .extend(receipts.into_iter().map(|receipt| Outcome::Found(Vec::new(), receipt)));
            if open == 0 || !wait {
                return Ok(open == 0);
            }
            sleep(left.min(self.settle_time() / 3));
        }
    }

    /// Records the intent to send. False if the queue has changed since it was packed.
    fn intend(&self, parcels: &[Parcel], target: &str) -> Result<bool> {
        let packed = by_item(parcels);
        self.store.update(|state| {
            let threads = self.threads(state);
            let due = threads.iter().filter_map(|thread| thread.due(self.name));
            let still_due =
                due.map(|due| due.items().filter(|it| packed.contains_key(&*it.id)).count());
            if still_due.sum::<usize>() < packed.len() {
                return Ok(false);
            }
            for item in &mut state.items {
                let Some(parcel) = packed.get(&*item.id) else { continue };
                let attempt = item.attempts.entry(self.name.to_owned()).or_default();
                attempt.keys.retain(|key| *key != parcel.entry.key);
                attempt.keys.push(parcel.entry.key.clone());
                (attempt.target, attempt.revision) = (target.to_owned(), parcel.revision());
                attempt.unsure_since = Some(Timestamp::now());
            }
            Ok(true)
        })
    }

    fn set_doubt(&self, since: Option<Timestamp>, parcels: &[Parcel]) -> Result<()> {
        let packed = by_item(parcels);
        if packed.is_empty() {
            return Ok(());
        }
        self.edit(|item| {
            let attempt =
                item.attempts.get_mut(self.name).filter(|_| packed.contains_key(&*item.id));
            attempt.into_iter().for_each(|attempt| attempt.unsure_since = since);
        })
    }

    fn conclude(
        &self,
        parcels: Vec<Parcel>,
        receipt: Receipt,
        outcome: fn(Vec<crate::Entry>, Receipt) -> Outcome,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<()> {
        let packed = by_item(&parcels);
        if packed.is_empty() {
            return Ok(());
        }
        self.edit(|item| {
            if let Some(parcel) = packed.get(&*item.id) {
                self.mark_sent(item, parcel.entry.key.clone(), parcel.revision(), &receipt);
            }
        })?;
        outcomes.push(outcome(parcels.into_iter().map(|parcel| parcel.entry).collect(), receipt));
        Ok(())
    }

    fn mark_sent(&self, item: &mut Item, key: String, revision: usize, receipt: &Receipt) {
        let (id, url) = (receipt.id.clone(), receipt.url.clone());
        item.attempts.remove(self.name);
        item.sent.insert(self.name.to_owned(), Sent { key, revision, id, url });
    }

    fn edit(&self, change: impl FnMut(&mut Item)) -> Result<()> {
        self.store.update(|state| {
            state.items.iter_mut().for_each(change);
            Ok(())
        })
    }
}

fn keys(parcels: &[Parcel]) -> Vec<String> {
    parcels.iter().map(|parcel| parcel.entry.key.clone()).collect()
}

fn by_item(parcels: &[Parcel]) -> HashMap<&str, &Parcel> {
    parcels.iter().flat_map(|parcel| parcel.ids.iter().map(move |id| (&**id, parcel))).collect()
}

fn covers(receipt: &Receipt, key: &String) -> bool {
    receipt.keys.as_ref().is_none_or(|keys| keys.contains(key))
}

/// Takes out the parcels that a receipt covers.
fn take(parcels: &mut Vec<Parcel>, receipt: &Receipt) -> Vec<Parcel> {
    parcels.extract_if(.., |parcel| covers(receipt, &parcel.entry.key)).collect()
}

fn time_until(moment: Timestamp) -> Duration {
    moment.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
