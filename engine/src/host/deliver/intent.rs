//! The record that makes delivery happen once: an intent before each message, then its outcome.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::thread::sleep;

use jiff::Timestamp;

use super::Outcome;
use super::courier::{Courier, keys, take, time_until};
use super::parcel::Parcel;
use crate::state::{Item, Sent, State};
use crate::{Entry, Failure, Receipt, Result, Sink};

impl Courier<'_> {
    /// Marks as sent what is out already, by our own record or by the sink's word. False if
    /// nothing is.
    pub(super) fn adopt(
        &self,
        sink: &dyn Sink,
        target: &str,
        state: &State,
        parcels: &mut Vec<Parcel>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<bool, Failure> {
        let before = parcels.len();
        let own = self.sent_before(state, parcels);
        let is_own = !own.is_empty();
        for receipt in if is_own { own } else { sink.find(target, &keys(parcels))? } {
            let mut found = take(parcels, &receipt);
            if is_own {
                // That message was another item's, so it did not carry these decisions.
                found.iter_mut().for_each(Parcel::leave_decisions);
            }
            self.conclude(found, receipt, Outcome::Found, outcomes)?;
        }
        Ok(parcels.len() < before)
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
    pub(super) fn look_for_attempts(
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
                match receipts.iter().find(|receipt| receipt.covers(&key)) {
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
    pub(super) fn intend(&self, parcels: &[Parcel], target: &str) -> Result<bool> {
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

    pub(super) fn set_doubt(&self, since: Option<Timestamp>, parcels: &[Parcel]) -> Result<()> {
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

    pub(super) fn conclude(
        &self,
        parcels: Vec<Parcel>,
        receipt: Receipt,
        outcome: fn(Vec<Entry>, Receipt) -> Outcome,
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

fn by_item(parcels: &[Parcel]) -> HashMap<&str, &Parcel> {
    parcels.iter().flat_map(|parcel| parcel.ids.iter().map(move |id| (&**id, parcel))).collect()
}
