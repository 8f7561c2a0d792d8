//! The record that makes delivery happen once: an intent before each message, then its outcome.

use jiff::Timestamp;

use super::Ledger;
use super::item::Item;
use super::placement::{Binding, Clue, GitLocation};
use crate::Receipt;

/// One item at one target of one sink.
#[derive(Clone, Debug, PartialEq)]
pub struct Publication {
    pub(super) sink: String,
    /// Empty for a sink that has no targets.
    pub(super) target: String,
    /// Every key under which it has been tried, the latest last.
    pub(super) keys: Vec<String>,
    /// The number of the version, or of the version that a decision belongs to.
    pub(super) revision: usize,
    /// Every message that holds a part of it, in order.
    pub(super) messages: Vec<Message>,
    pub(super) state: PublicationState,
    /// Since when the outcome of its last message has been unknown.
    pub(super) in_doubt_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PublicationState {
    /// It has been tried, and is not known to be there in full.
    Begun,
    Posted,
    /// Its messages are to be deleted.
    Retracting,
    /// Its messages are to be deleted for another item's sake, and no deletion has been tried. It
    /// is owed afterwards, unless the user turns out to have deleted them first.
    Displaced,
    /// Its messages are to be deleted, and then it is owed.
    Replacing,
    /// It is to be posted at this very target.
    Owed,
}

/// A comment, or whatever a sink publishes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub id: Option<String>,
    pub url: Option<String>,
}

/// One entry on its way to one target.
#[derive(Clone, Debug)]
pub struct Attempt<'a> {
    pub sink: &'a str,
    pub target: &'a str,
    /// The items in the entry.
    pub ids: &'a [String],
    pub key: &'a str,
    pub revision: usize,
}

impl Publication {
    pub fn sink(&self) -> &str {
        &self.sink
    }

    pub fn target(&self) -> &str {
        &self.target
    }

    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    pub fn revision(&self) -> usize {
        self.revision
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn in_doubt_since(&self) -> Option<Timestamp> {
        self.in_doubt_since
    }

    pub fn is_posted(&self) -> bool {
        self.state == PublicationState::Posted
    }

    /// Whether its messages are to be deleted.
    pub fn is_doomed(&self) -> bool {
        use PublicationState::*;
        matches!(self.state, Retracting | Displaced | Replacing)
    }

    /// Whether any of it is at its target, or may be.
    pub fn may_be_out(&self) -> bool {
        self.is_posted() || self.in_doubt_since.is_some() || !self.messages.is_empty()
    }

    /// Format 1 did not record the target of every message, so an empty one matches any.
    pub fn is_at(&self, sink: &str, target: &str) -> bool {
        self.sink == sink && (self.target == target || self.target.is_empty())
    }

    fn add_message(&mut self, receipt: &Receipt) {
        let message = Message { id: receipt.id.clone(), url: receipt.url.clone() };
        let is_known = self.messages.iter().any(|known| known.id == message.id);
        if !is_known && (message.id.is_some() || message.url.is_some()) {
            self.messages.push(message);
        }
    }
}

impl Item {
    pub fn publications(&self) -> &[Publication] {
        &self.publications
    }

    /// The one meaning of "posted": some sink has it in full, whatever the config says today.
    pub fn is_posted(&self) -> bool {
        self.publications.iter().any(Publication::is_posted)
    }

    pub fn posted_at(&self, sink: &str, target: &str) -> Option<&Publication> {
        self.publications.iter().find(|it| it.is_posted() && it.is_at(sink, target))
    }

    pub(super) fn is_posted_by(&self, sink: &str) -> bool {
        self.publications.iter().any(|it| it.is_posted() && it.sink == sink)
    }

    /// Whether it is on a pull request, or may be, or is owed to one. It then moves no more.
    /// One that is retracted is free to move, even before its messages are gone.
    pub fn is_pinned(&self) -> bool {
        let pins = |it: &Publication| match it.state {
            PublicationState::Begun => it.may_be_out(),
            PublicationState::Retracting => false,
            _ => true,
        };
        self.publications.iter().any(|it| !it.target.is_empty() && pins(it))
    }

    /// It is no longer owed to any target in particular, and goes where its plan does.
    pub(super) fn cancel_owed(&mut self) {
        for publication in &mut self.publications {
            if publication.state == PublicationState::Owed {
                publication.state = PublicationState::Begun;
            }
        }
    }

    fn publication(&mut self, sink: &str, target: &str) -> &mut Publication {
        let is_there = |it: &Publication| it.sink == sink && it.target == target;
        let position = self.publications.iter().position(is_there).unwrap_or_else(|| {
            self.publications.push(Publication {
                sink: sink.to_owned(),
                target: target.to_owned(),
                keys: Vec::new(),
                revision: 0,
                messages: Vec::new(),
                state: PublicationState::Begun,
                in_doubt_since: None,
            });
            self.publications.len() - 1
        });
        &mut self.publications[position]
    }
}

impl Ledger {
    /// Records the intent to send an entry.
    pub fn record_attempt(&mut self, attempt: &Attempt, now: Timestamp) {
        self.each_publication(attempt, |publication| publication.in_doubt_since = Some(now));
    }

    /// Records that an attempt has left nothing but the messages that are known.
    pub fn record_no_message(&mut self, attempt: &Attempt) {
        self.each_publication(attempt, |publication| publication.in_doubt_since = None);
    }

    /// Records a message that holds an entry, or with `is_complete` its last part.
    pub fn record_receipt(&mut self, attempt: &Attempt, receipt: &Receipt, is_complete: bool) {
        self.each_publication(attempt, |publication| {
            publication.in_doubt_since = None;
            publication.add_message(receipt);
            // The user may have retracted it while the message was on its way.
            if is_complete && !publication.is_doomed() {
                publication.state = PublicationState::Posted;
            }
        });
    }

    fn each_publication(&mut self, attempt: &Attempt, change: impl Fn(&mut Publication)) {
        for item in self.items_mut().filter(|item| attempt.ids.contains(&item.id)) {
            let publication = item.publication(attempt.sink, attempt.target);
            publication.keys.retain(|key| key != attempt.key);
            publication.keys.push(attempt.key.to_owned());
            publication.revision = attempt.revision;
            change(publication);
        }
    }

    /// A version has gone to the pull request of this branch, where its plan now stays.
    pub fn settle_on(&mut self, version: &str, branch: &str, now: Timestamp) {
        let Some((index, _)) = self.locate(version) else { return };
        let plan = &mut self.plans[index];
        plan.active_at = plan.active_at.max(now);
        if plan.movable_version().is_some() {
            return;
        }
        if plan.origin.branch.as_deref() != Some(branch) || plan.work.is_origin_deleted {
            plan.origin =
                GitLocation { branch: Some(branch.into()), since: now, ..plan.origin.clone() };
        }
        plan.binding = Binding::at_origin(plan.route().map_or(Clue::Origin, |route| route.clue));
        plan.work = Default::default();
    }

    /// The user wants these items at this target, wherever else they are. With a version go its
    /// decisions.
    pub fn owe(&mut self, ids: &[String], sink: &str, target: &str) {
        for id in ids {
            let Some((index, position)) = self.locate(id) else { continue };
            let plan = &mut self.plans[index];
            let is_version = plan.items[position].is_version();
            let range =
                if is_version { 0..plan.end_of_work(position) } else { position..position + 1 };
            for item in &mut plan.items[range] {
                let is_wanted = item.id == *id || (!item.is_version() && item.holds.is_empty());
                if is_wanted && item.text().is_some() && item.posted_at(sink, target).is_none() {
                    let publication = item.publication(sink, target);
                    if !publication.is_doomed() {
                        publication.state = PublicationState::Owed;
                    }
                }
            }
        }
    }

    /// The messages in which a sink has posted this key, anywhere.
    pub fn messages_with_key(&self, sink: &str, key: &str) -> Option<(&str, Vec<Message>)> {
        let mut publications = self.items().flat_map(|(_, item)| &item.publications);
        let has_it = |it: &&Publication| {
            it.is_posted() && it.sink == sink && it.keys.last().is_some_and(|last| last == key)
        };
        match publications.find(has_it) {
            Some(publication) => Some((&publication.target, publication.messages.clone())),
            None => Some(("", vec![self.archived.message(sink, key)?])),
        }
    }

    /// Whether a `sync` has posted on this project, to which the user cannot push.
    pub fn is_welcome_on(&self, project: &str) -> bool {
        self.welcome_projects.contains(project)
    }

    pub fn note_welcome_on(&mut self, project: &str) {
        self.welcome_projects.insert(project.to_owned());
    }
}
