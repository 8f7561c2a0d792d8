//! Sends all that is due to one target, message by message.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::Outcome;
use super::branch::{BranchDelivery, Destination};
use super::entry::{OutgoingEntry, first_time_ids};
use super::known::Listing;
use super::rules::Rules;
use crate::host::comparison::Comparison;
use crate::ledger::{Action, Attempt, Item, Ledger, Plan};
use crate::{Error, Failure, PullRequest, Receipt, Result, Update, Work};

/// A sink that never finishes an entry is stopped here.
const MAX_MESSAGES: usize = 200;

impl BranchDelivery<'_> {
    pub fn send_all(
        &self,
        destination: &Destination,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let mut listing = Listing::default();
        let mut refused = HashSet::new();
        let mut queue = Vec::new();
        for _ in 0..MAX_MESSAGES {
            if !queue.is_empty() {
                self.send_one(destination, &mut queue, &mut listing, outcomes)?;
                continue;
            }
            let ledger = self.store().read()?;
            queue = self.pack(&ledger, destination, &mut refused, outcomes)?;
            if queue.is_empty() {
                return Ok(());
            }
            queue =
                self.without_known(&ledger, &destination.target, queue, &mut listing, outcomes)?;
            self.complete(&ledger, destination, &mut queue, &listing)?;
            if self.request().dry_run {
                if !queue.is_empty() {
                    outcomes.push(Outcome::WouldSend(update(destination, &queue)));
                }
                return Ok(());
            }
        }
        let error = Error::new(format!("stopped after {MAX_MESSAGES} messages"));
        Err(error.hint("`plan-to-git sync` goes on").into())
    }

    /// Of two entries that redact to one text, the second waits, and is then found to be sent.
    /// `refused` remembers the items that may not go here.
    fn pack(
        &self,
        ledger: &Ledger,
        destination: &Destination,
        refused: &mut HashSet<String>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Vec<OutgoingEntry>> {
        let mut queue = Vec::new();
        let mut keys = HashSet::new();
        let mut why_held = None;
        for plan in self.plans(ledger) {
            let Action::Send(due) = self.parent.next_action(plan) else { continue };
            let Some(first) = due.items().next().filter(|item| !refused.contains(item.id())) else {
                continue;
            };
            if !self.admits(plan, &due, destination, outcomes)? {
                refused.insert(first.id().to_owned());
                continue;
            }
            let rules = self.rules()?;
            let is_unchecked = due.items().any(Item::is_unchecked);
            // What is owed has been posted before, under the rules of its branch.
            let was_posted = due.target.is_some() && self.request().number.is_none();
            if !was_posted && let Some(why) = rules.objection(self, is_unchecked)? {
                refused.insert(first.id().to_owned());
                why_held = Some(why);
                continue;
            }
            let redact = |text: &str| rules.redact(text);
            let entry = OutgoingEntry::pack(
                plan,
                &due,
                (self.name(), &destination.target),
                self.branch,
                &redact,
            )?;
            if keys.insert(entry.entry.key.clone()) {
                queue.push(entry);
            }
        }
        outcomes.extend(why_held.map(Outcome::Held));
        Ok(queue)
    }

    /// Adds what takes the forge or git to know.
    fn complete(
        &self,
        ledger: &Ledger,
        destination: &Destination,
        queue: &mut [OutgoingEntry],
        listing: &Listing,
    ) -> Result<()> {
        let can_list = destination.pull.is_some() || !destination.is_the_branchs;
        for outgoing in queue {
            if can_list {
                // Whoever deleted a version's comment does not want its text back.
                outgoing.forget_versions_unless(|keys| listing.receipts_for(keys).next().is_some());
            }
            if let Some(pull) = &destination.pull {
                outgoing.entry.work = self.compare(ledger, pull, outgoing)?;
            }
        }
        Ok(())
    }

    fn compare(
        &self,
        ledger: &Ledger,
        pull: &PullRequest,
        outgoing: &OutgoingEntry,
    ) -> Result<Option<Work>> {
        let is_own = |plan: &&Plan| outgoing.ids.first().is_some_and(|id| plan.contains(id));
        let (own, others): (Vec<_>, Vec<_>) = self.plans(ledger).partition(is_own);
        let first_version = own.first().and_then(|plan| plan.versions().next());
        let (Some(plan), Some(first_version)) = (&outgoing.entry.plan, first_version) else {
            return Ok(None);
        };
        let other_plans = others.iter().filter_map(|plan| Some(&**plan.latest()?.text()?));
        let rules = self.rules()?;
        let comparison = Comparison {
            repo: rules.engine.repo()?,
            pull,
            branch: self.branch,
            plan: &plan.text,
            since: first_version.at(),
            planned_at: outgoing.entry.commit.as_deref(),
            other_plans: &other_plans.collect::<Vec<_>>(),
            own_files: &outgoing.entry.files.iter().map(|file| &**file).collect::<Vec<_>>(),
            redaction: rules.engine.redaction(),
        };
        Ok(comparison.work())
    }

    /// Sends one message. If the queue has gone stale meanwhile, it is emptied instead.
    fn send_one(
        &self,
        destination: &Destination,
        queue: &mut Vec<OutgoingEntry>,
        listing: &mut Listing,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let target = &destination.target;
        if !self.record_attempt(target, queue)? {
            queue.clear();
            return Ok(());
        }
        let receipt = match self.sink.send(&update(destination, queue)) {
            Ok(receipt) => receipt,
            Err(failure) => {
                self.record_failure(target, queue, failure.unsure)?;
                return Err(failure);
            }
        };
        let is_complete = |it: &mut OutgoingEntry| it.keys().iter().any(|key| receipt.covers(key));
        let complete: Vec<_> = queue.extract_if(.., is_complete).collect();
        self.update(|ledger| {
            queue.iter().for_each(|it| ledger.record_no_message(&it.attempt(self.name(), target)));
            // A message that completes no entry holds a part of the first.
            let parts = if complete.is_empty() { &queue[..1] } else { &complete[..] };
            for attempt in parts.iter().map(|outgoing| outgoing.attempt(self.name(), target)) {
                ledger.record_receipt(&attempt, &receipt, !complete.is_empty());
                self.settle(ledger, &attempt);
            }
            if let Some(project) =
                destination.pull.as_ref().and_then(|pull| pull.outside_project.as_ref())
            {
                ledger.note_welcome_on(project);
            }
        })?;
        if !complete.is_empty() {
            let keys = complete.iter().map(|outgoing| outgoing.entry.key.clone()).collect();
            listing.add(Receipt { keys: Some(keys), ..receipt.clone() });
            outcomes
                .push(Outcome::Sent(complete.into_iter().map(|it| it.entry).collect(), receipt));
        }
        Ok(())
    }

    /// Records the intent to send, with the texts as they go out. False if they are due no more.
    fn record_attempt(&self, target: &str, queue: &[OutgoingEntry]) -> Result<bool> {
        let rules = self.rules()?;
        let packed: HashSet<_> = queue.iter().flat_map(OutgoingEntry::texts).collect();
        // The user may have edited an item since it was packed.
        let is_as_packed = |item: &&Item| {
            item.texts().all(|text| rules.redacted(text).is_some_and(|it| packed.contains(&*it)))
        };
        self.update(|ledger| {
            let mut still_due = HashSet::new();
            for plan in self.plans(ledger) {
                if let Action::Send(due) = self.parent.next_action(plan) {
                    still_due.extend(due.items().filter(is_as_packed).map(Item::id));
                }
            }
            let ids: HashSet<_> = queue.iter().flat_map(|it| &it.ids).map(String::as_str).collect();
            if !ids.is_subset(&still_due) {
                return false;
            }
            ledger.scrub(&ids, self.branch, |text| rules.redacted(text));
            ledger.set_free(&first_time_ids(queue));
            let now = Timestamp::now();
            for outgoing in queue {
                ledger.record_attempt(&outgoing.attempt(self.name(), target), now);
            }
            true
        })
    }

    /// A message of unknown outcome may land for a while yet, counted from now.
    fn record_failure(&self, target: &str, queue: &[OutgoingEntry], is_unsure: bool) -> Result<()> {
        self.update(|ledger| {
            for outgoing in queue {
                let attempt = outgoing.attempt(self.name(), target);
                if is_unsure {
                    ledger.record_attempt(&attempt, Timestamp::now());
                } else {
                    ledger.record_no_message(&attempt);
                }
            }
        })
    }

    /// A plan that is on this branch's pull request stays on this branch.
    pub fn settle(&self, ledger: &mut Ledger, attempt: &Attempt) {
        if let (Some(branch), Some(id)) = (self.branch, attempt.ids.first()) {
            ledger.settle_on(id, branch, Timestamp::now());
        }
    }

    fn rules(&self) -> Result<Arc<Rules>> {
        // A command goes by the rules where it is run, which are those that the user can see.
        let branch = if self.request().trigger.is_attended() { None } else { self.branch };
        self.parent.delivery.rules.for_branch(branch)
    }
}

fn update(destination: &Destination, queue: &[OutgoingEntry]) -> Update {
    let entries = queue.iter().map(|outgoing| outgoing.entry.clone()).collect();
    Update { target: destination.target.clone(), entries }
}
