//! Takes out of a queue what is out already, by our own record or by the sink's word.

use std::collections::HashSet;

use super::Outcome;
use super::destination::Destination;
use super::entry::{OutgoingEntry, first_time_ids};
use super::send::settle;
use super::sink::SinkDelivery;
use crate::ledger::{Ledger, Message};
use crate::{Failure, Receipt, Result};

/// What the sink has said about a target's messages, so that it is asked only once.
#[derive(Default)]
pub struct KnownMessages {
    asked: HashSet<String>,
    receipts: Vec<Receipt>,
}

impl KnownMessages {
    pub fn receipts_for<'a>(&'a self, keys: &'a [String]) -> impl Iterator<Item = &'a Receipt> {
        self.receipts.iter().filter(|receipt| keys.iter().any(|key| receipt.covers(key)))
    }

    /// Adds a message that has just been sent.
    pub fn add(&mut self, receipt: Receipt) {
        self.receipts.push(receipt);
    }
}

/// An entry that is out, and the messages that hold it.
struct AlreadyOut<'a> {
    outgoing: OutgoingEntry,
    target: &'a str,
    receipts: Vec<Receipt>,
}

impl SinkDelivery<'_> {
    /// Records the entries that are out already, and returns the others.
    pub fn without_known(
        &self,
        ledger: &Ledger,
        destination: &Destination,
        queue: Vec<OutgoingEntry>,
        known: &mut KnownMessages,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Vec<OutgoingEntry>, Failure> {
        let target = &*destination.target;
        let mut found = Vec::new();
        let mut unknown = Vec::new();
        for mut outgoing in queue {
            match ledger.messages_with_key(self.name, &outgoing.entry.key) {
                Some((target, messages)) if !outgoing.is_owed => {
                    // The message was posted for another item with the same text, without these
                    // decisions.
                    outgoing.leave_decisions();
                    let receipts = messages.into_iter().map(receipt_of).collect();
                    found.push(AlreadyOut { outgoing, target, receipts });
                }
                _ => unknown.push(outgoing),
            }
        }
        let keys: Vec<_> =
            unknown.iter().flat_map(OutgoingEntry::keys_of_interest).cloned().collect();
        if keys.iter().any(|key| !known.asked.contains(key)) {
            known.receipts = self.sink.find(target, &keys)?;
            known.asked = keys.into_iter().collect();
        }
        let mut unsent = Vec::new();
        for outgoing in unknown {
            let receipts: Vec<_> = known.receipts_for(&outgoing.keys()).cloned().collect();
            if receipts.is_empty() {
                unsent.push(outgoing);
            } else {
                found.push(AlreadyOut { outgoing, target, receipts });
            }
        }
        self.record_found(found, destination.branch.as_deref(), outcomes)?;
        Ok(unsent)
    }

    /// Writes the state once, however many entries there are.
    fn record_found(
        &self,
        mut found: Vec<AlreadyOut>,
        branch: Option<&str>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<()> {
        if found.is_empty() {
            return Ok(());
        }
        // A sink such as a terminal names no message.
        for it in found.iter_mut().filter(|it| it.receipts.is_empty()) {
            it.receipts.push(Receipt::default());
        }
        self.update(|ledger| {
            ledger.release_due_items(&first_time_ids(found.iter().map(|it| &it.outgoing)));
            for AlreadyOut { outgoing, target, receipts } in &found {
                let attempt = outgoing.attempt(self.name, target);
                receipts.iter().for_each(|receipt| ledger.record_receipt(&attempt, receipt));
                settle(ledger, &attempt, branch);
            }
        })?;
        for AlreadyOut { outgoing, mut receipts, .. } in found {
            outcomes.push(Outcome::Found(vec![outgoing.entry], receipts.swap_remove(0)));
        }
        Ok(())
    }
}

fn receipt_of(message: Message) -> Receipt {
    Receipt { id: message.id, url: message.url, keys: None }
}
