//! Sends the entries for one destination, message by message.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::Outcome;
use super::destination::Destination;
use super::entry::{OutgoingEntry, Packer, first_time_ids};
use super::known::KnownMessages;
use super::rules::Rules;
use super::sink::SinkDelivery;
use crate::host::comparison::{ComparedPlan, Comparison};
use crate::host::plan_files::CommittedFiles;
use crate::ledger::{Action, Attempt, Due, Hold, Insistence, Item, Ledger, Plan};
use crate::{Error, Failure, PullRequest, Receipt, Result, Update, Work};

/// A sink that never finishes an entry is stopped here.
const MAX_MESSAGES: usize = 200;

impl SinkDelivery<'_> {
    pub fn send_all(
        &self,
        destination: &Destination,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let mut messages = KnownMessages::default();
        let mut refused = HashSet::new();
        let mut queue = Vec::new();
        self.search_transcripts(destination)?;
        for _ in 0..MAX_MESSAGES {
            if !queue.is_empty() {
                self.send_one(destination, &mut queue, &mut messages, outcomes)?;
                continue;
            }
            let ledger = self.ledger_with_linked_texts(destination)?;
            queue = self.pack(&ledger, destination, &mut refused, outcomes)?;
            if queue.is_empty() {
                return Ok(());
            }
            queue = self.without_known(&ledger, destination, queue, &mut messages, outcomes)?;
            if self.has_found_a_cut(&ledger, destination, &queue)? {
                queue.clear();
                continue;
            }
            self.add_details(&ledger, destination, &mut queue, &messages)?;
            if self.request.dry_run {
                if !queue.is_empty() {
                    outcomes.push(Outcome::WouldSend(update(destination, &queue)));
                }
                return Ok(());
            }
        }
        let error = Error::new(format!("stopped after {MAX_MESSAGES} messages"));
        Err(error.hint("`plan-to-git sync` goes on").into())
    }

    /// The entries that are still due for a destination, from plans that have not moved since.
    fn due_at<'l>(
        &self,
        ledger: &'l Ledger,
        destination: &Destination,
    ) -> Vec<(&'l Plan, Due<'l>)> {
        let due_here = |plan: &'l Plan| {
            let Action::Send(due) = self.next_action(plan) else { return None };
            let is_here = match due.target {
                Some(target) => target == destination.target,
                None => destination.entries.get(due.items().next()?.id()) == Some(plan.origin()),
            };
            is_here.then_some((plan, due))
        };
        self.plans(ledger).filter_map(due_here).collect()
    }

    /// The user may have typed `#private` where no hook saw it.
    fn search_transcripts(&self, destination: &Destination) -> Result<()> {
        let ledger = self.store.read()?;
        let plans = self.due_at(&ledger, destination).into_iter().map(|(plan, _)| plan);
        self.engine.search_transcripts(self.store, &ledger, plans).map(drop)
    }

    /// Reads the ledger, and first tells it what the pull request has of each plan file that is due.
    /// That text decides how much of an answer is published.
    fn ledger_with_linked_texts(&self, destination: &Destination) -> Result<Ledger> {
        let ledger = self.store.read()?;
        let mut news = Vec::new();
        for (plan, due) in self.due_at(&ledger, destination) {
            let Some(version) = due.version.or(plan.current(self.policy)) else { continue };
            if !plan.is_plan_file() || due.is_link {
                continue;
            }
            let text = match self.committed_files(plan, destination)? {
                Some(files) => Some(self.rules(destination)?.redact(&files.text)?),
                None if due.version.is_some() => None,
                // The comment that is there already has the same link as before.
                None => continue,
            };
            let text = text.filter(|text| Some(text) != version.text());
            if text.as_ref() != version.linked_text() {
                news.push((version.id().to_owned(), text));
            }
        }
        if news.is_empty() {
            return Ok(ledger);
        }
        self.update(|ledger| {
            news.iter().for_each(|(version, text)| ledger.note_linked_text(version, text.clone()));
        })?;
        self.store.read()
    }

    /// Packs what is due. Of two entries that redact to the same text, the second waits for the
    /// next round, which finds it posted. `refused` remembers the items that may not go here.
    fn pack(
        &self,
        ledger: &Ledger,
        destination: &Destination,
        refused: &mut HashSet<String>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Vec<OutgoingEntry>> {
        let mut queue = Vec::new();
        let mut keys = HashSet::new();
        let branch = destination.branch.as_deref();
        for (plan, due) in self.due_at(ledger, destination) {
            let Some(first) = due.items().next().filter(|item| !refused.contains(item.id())) else {
                continue;
            };
            let rules = self.rules(destination)?;
            let is_unchecked = due.items().any(Item::is_unchecked);
            // What is owed has been posted before, under the rules of its branch.
            let was_posted = due.target.is_some() && self.request.number.is_none();
            if !was_posted && let Some(why) = rules.objection(self, branch, is_unchecked)? {
                refused.insert(first.id().to_owned());
                // Otherwise the next delivery would take it for something that was posted before.
                if self.request.number.is_some() {
                    self.update(|ledger| ledger.cancel_owed(due.items().map(Item::id)))?;
                }
                outcomes.push(Outcome::Held(why));
                continue;
            }
            let needs_files = plan.is_plan_file() && due.version.is_some();
            let committed =
                if needs_files { self.committed_files(plan, destination)? } else { None };
            let may_go_in_full =
                self.policy.posts_any_plan_file || plan.is_placed_by_user() || due.is_link;
            if needs_files && committed.is_none() && !may_go_in_full {
                self.update(|ledger| {
                    ledger.hold(&[first.id().to_owned()], Hold::FileNotCommitted)
                })?;
                continue;
            }
            let redact = &|text: &str| rules.redact(text);
            let packer = Packer {
                sink: self.name,
                target: &destination.target,
                branch,
                policy: self.policy,
                redact,
            };
            let entry = packer.pack(plan, &due, committed)?;
            if keys.insert(entry.entry.key.clone()) {
                queue.push(entry);
            }
        }
        Ok(queue)
    }

    /// A plan's files as the pull request has them, or else its base.
    fn committed_files(
        &self,
        plan: &Plan,
        destination: &Destination,
    ) -> Result<Option<CommittedFiles>> {
        let repo = self.engine.repo()?;
        let pull = destination.pull.as_ref();
        let branch = destination.branch.as_deref();
        let carrier = plan.carriers().iter().find(|carrier| Some(&*carrier.branch) == branch);
        // The forge can be a moment behind a push.
        let mut commits = Vec::from_iter(pull.and_then(|pull| repo.commit_id(pull.head.as_ref()?)));
        commits.extend(carrier.map(|it| it.tip.clone()).or_else(|| repo.tip_on_origin(branch?)));
        commits.extend(plan.merge().map(|merge| merge.commit.clone()));
        commits.extend(pull.and_then(|pull| repo.tip_on_origin(pull.base.as_ref()?)));
        commits.dedup();
        Ok(commits.iter().find_map(|commit| CommittedFiles::find(repo, commit, plan)))
    }

    /// Adds the comparison with the pull request, and drops references to comments that are gone.
    fn add_details(
        &self,
        ledger: &Ledger,
        destination: &Destination,
        queue: &mut [OutgoingEntry],
        messages: &KnownMessages,
    ) -> Result<()> {
        for outgoing in queue {
            if destination.pull.is_some() || outgoing.is_owed {
                // Whoever deleted a version's comment does not want its text back.
                outgoing
                    .forget_versions_unless(|keys| messages.receipts_for(keys).next().is_some());
            }
            if let Some(pull) = &destination.pull
                && outgoing.entry.link.is_none()
            {
                let work = self.compare(ledger, destination, pull, outgoing)?;
                // A link to a plan file needs the commit that has the file.
                let files_commit = outgoing.entry.work.as_ref().map(|work| &work.commit);
                if files_commit
                    .is_none_or(|commit| work.as_ref().is_some_and(|it| it.commit == *commit))
                {
                    outgoing.entry.work = work;
                }
            }
        }
        Ok(())
    }

    fn compare(
        &self,
        ledger: &Ledger,
        destination: &Destination,
        pull: &PullRequest,
        outgoing: &OutgoingEntry,
    ) -> Result<Option<Work>> {
        let own = outgoing.ids.first().and_then(|id| ledger.item(id));
        let Some(((own, _), plan)) = own.zip(outgoing.entry.plan.as_ref()) else { return Ok(None) };
        let is_on_pull = |other: &&Plan| {
            let is_coming =
                other.items().iter().any(|it| destination.entries.contains_key(it.id()));
            !std::ptr::eq(*other, own) && (is_coming || other.is_known_at(self.name, &pull.url))
        };
        let others = ledger.plans().iter().filter(is_on_pull).map(ComparedPlan::of);
        let other_plans: Vec<_> = others.filter(|other| !other.text.is_empty()).collect();
        let linked = outgoing.entry.files.iter().map(|file| &**file);
        let own_files: Vec<_> = linked.chain(own.files().iter().map(String::as_str)).collect();
        let rules = self.rules(destination)?;
        let comparison = Comparison {
            repo: rules.engine.repo()?,
            pull,
            branch: destination.branch.as_deref(),
            plan: ComparedPlan { text: &plan.text, ..ComparedPlan::of(own) },
            other_plans: &other_plans,
            own_files: &own_files,
            plan_files: &rules.engine.plan_files(),
            redaction: rules.engine.redaction(),
        };
        Ok(comparison.work())
    }

    /// Sends one message. If the queue has gone stale meanwhile, it is emptied instead.
    fn send_one(
        &self,
        destination: &Destination,
        queue: &mut Vec<OutgoingEntry>,
        messages: &mut KnownMessages,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let target = &destination.target;
        if !self.record_attempt(destination, queue)? {
            queue.clear();
            return Ok(());
        }
        let receipt = match self.sink.send(&update(destination, queue)) {
            Ok(receipt) => receipt,
            Err(failure) => {
                self.record_failure(target, queue, &failure)?;
                return Err(failure);
            }
        };
        let is_complete = |it: &mut OutgoingEntry| it.keys().iter().any(|key| receipt.covers(key));
        let complete: Vec<_> = queue.extract_if(.., is_complete).collect();
        self.update(|ledger| {
            queue.iter().for_each(|it| ledger.record_no_message(&it.attempt(self.name, target)));
            // A message that completes no entry holds a part of the first.
            let parts = if complete.is_empty() { &queue[..1] } else { &complete[..] };
            for attempt in parts.iter().map(|outgoing| outgoing.attempt(self.name, target)) {
                if complete.is_empty() {
                    ledger.record_part(&attempt, &receipt);
                } else {
                    ledger.record_receipt(&attempt, &receipt);
                }
                settle(ledger, &attempt, destination.branch.as_deref());
            }
            if let Some(project) =
                destination.pull.as_ref().and_then(|pull| pull.outside_project.as_ref())
            {
                ledger.note_welcome_on(project);
            }
        })?;
        if !complete.is_empty() {
            let keys = complete.iter().map(|outgoing| outgoing.entry.key.clone()).collect();
            messages.add(Receipt { keys: Some(keys), ..receipt.clone() });
            outcomes
                .push(Outcome::Sent(complete.into_iter().map(|it| it.entry).collect(), receipt));
        }
        Ok(())
    }

    /// Records the intent to send, with the texts as they go out. False if they are due no more.
    fn record_attempt(&self, destination: &Destination, queue: &[OutgoingEntry]) -> Result<bool> {
        let rules = self.rules(destination)?;
        let packed: HashSet<&str> =
            queue.iter().flat_map(|it| &it.stored_texts).map(String::as_str).collect();
        // The user may have edited an item since it was packed.
        let is_as_packed = |item: &&Item| {
            item.texts().all(|text| rules.redacted(text).is_some_and(|it| packed.contains(&*it)))
        };
        self.update(|ledger| {
            let mut still_due = HashSet::new();
            for plan in self.plans(ledger) {
                if let Action::Send(due) = self.next_action(plan) {
                    still_due.extend(due.items().filter(is_as_packed).map(Item::id));
                }
            }
            let ids: HashSet<_> = queue.iter().flat_map(|it| &it.ids).map(String::as_str).collect();
            if !ids.is_subset(&still_due) {
                return false;
            }
            ledger.scrub(&ids, destination.branch.as_deref(), |text| rules.redacted(text));
            if self.policy.insistence > Insistence::None || self.policy.posts_drafts {
                ledger.release_due_items(&first_time_ids(queue));
            }
            if self.policy.posts_whole_answers {
                ledger.publish_whole_answers(&ids);
            }
            let now = Timestamp::now();
            for outgoing in queue {
                ledger.record_attempt(&outgoing.attempt(self.name, &destination.target), now);
            }
            true
        })
    }

    /// A message of unknown outcome may land for a while yet, counted from now.
    fn record_failure(
        &self,
        target: &str,
        queue: &[OutgoingEntry],
        failure: &Failure,
    ) -> Result<()> {
        self.update(|ledger| {
            for attempt in queue.iter().map(|outgoing| outgoing.attempt(self.name, target)) {
                if failure.unsure {
                    ledger.record_attempt(&attempt, Timestamp::now());
                } else {
                    ledger.record_no_message(&attempt);
                }
            }
        })
    }

    fn rules(&self, destination: &Destination) -> Result<Arc<Rules>> {
        // A command goes by the rules where it is run, which are those that the user can see.
        let branch = if self.request.is_attended() { None } else { destination.branch.as_deref() };
        self.shared.rules.for_branch(branch)
    }
}

/// A plan that is on a branch's pull request stays on that branch, and waits for its work no more.
pub fn settle(ledger: &mut Ledger, attempt: &Attempt, branch: Option<&str>) {
    if let Some(id) = attempt.ids.first()
        && !attempt.is_link
    {
        ledger.settle_on(id, branch, Timestamp::now());
    }
}

fn update(destination: &Destination, queue: &[OutgoingEntry]) -> Update {
    let entries = queue.iter().map(|outgoing| outgoing.entry.clone()).collect();
    Update { target: destination.target.clone(), entries }
}
