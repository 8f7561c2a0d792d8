//! The record that makes delivery happen once: an intent before each message, then its outcome.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hold::Hold;
use super::item::Item;
use super::next::Policy;
use super::placement::{Binding, Clue, GitLocation};
use super::verdict::Signal;
use super::{Ledger, is_default};
use crate::{Receipt, Redacted};

/// One item at one target of one sink.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) in_doubt_since: Option<Timestamp>,
    /// It is only a link to the version, which stands at another target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) is_link: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PublicationState {
    /// It has been tried, and is not known to be there in full.
    Begun,
    Posted,
    /// Its messages are to be deleted.
    Retracting,
    /// Its messages are to be deleted for another item's sake, and no deletion has been tried. It
    /// is owed afterwards, unless the user turns out to have deleted them first.
    Displaced,
    /// Its messages are to be deleted, and then it is posted anew.
    Replacing,
    /// It is to be posted at this very target, wherever its plan is and without waiting for work.
    Owed,
}

/// A comment, or whatever a sink publishes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub is_link: bool,
}

impl Publication {
    pub(super) fn new(sink: &str, target: &str) -> Self {
        Self {
            sink: sink.to_owned(),
            target: target.to_owned(),
            keys: Vec::new(),
            revision: 0,
            messages: Vec::new(),
            state: PublicationState::Begun,
            in_doubt_since: None,
            is_link: false,
        }
    }

    pub fn is_link(&self) -> bool {
        self.is_link
    }

    /// Whether the item's own text is posted at the target, and not only a link to it.
    pub fn is_posted_in_full(&self) -> bool {
        self.is_posted() && !self.is_link
    }

    /// Whether a sink was ever given the item. A part may then be posted, though no message is on
    /// record.
    pub(super) fn was_tried(&self) -> bool {
        !self.keys.is_empty() || self.may_be_out()
    }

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

    /// Whether its messages are to be deleted only for another item's sake.
    pub fn is_displaced(&self) -> bool {
        self.state == PublicationState::Displaced
    }

    /// Whether its messages are to be deleted.
    pub fn is_to_be_deleted(&self) -> bool {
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
        self.publications.iter().any(Publication::is_posted_in_full)
    }

    pub fn posted_at(&self, sink: &str, target: &str) -> Option<&Publication> {
        self.publications.iter().find(|it| it.is_posted_in_full() && it.is_at(sink, target))
    }

    /// The publications that a sink has yet to make at their very targets.
    pub(super) fn owed_by(&self, sink: &str) -> impl Iterator<Item = &Publication> {
        self.publications
            .iter()
            .filter(move |it| it.sink == sink && it.state == PublicationState::Owed)
    }

    pub(super) fn is_posted_by(&self, sink: &str) -> bool {
        self.publications.iter().any(|it| it.is_posted_in_full() && it.sink == sink)
    }

    /// Whether the item is on a pull request, or may be, or is owed to one. Routing does not move a
    /// pinned item. A retracted item is not pinned, even before its messages are gone.
    pub fn is_pinned(&self) -> bool {
        let pins = |it: &Publication| match it.state {
            PublicationState::Begun => it.may_be_out(),
            PublicationState::Retracting => false,
            _ => true,
        };
        self.publications.iter().any(|it| !it.target.is_empty() && pins(it))
    }

    /// Ends the item's ties to the targets to which it is owed. It then goes where its plan does.
    pub(super) fn cancel_owed(&mut self) {
        self.publications.retain(|it| !it.is_link || it.state != PublicationState::Owed);
        for publication in &mut self.publications {
            if publication.state == PublicationState::Owed {
                publication.state = PublicationState::Begun;
            }
        }
    }

    fn publication(&mut self, sink: &str, target: &str, is_link: bool) -> &mut Publication {
        let is_there =
            |it: &Publication| it.sink == sink && it.target == target && it.is_link == is_link;
        let position = self.publications.iter().position(is_there).unwrap_or_else(|| {
            self.publications.push(Publication { is_link, ..Publication::new(sink, target) });
            self.publications.len() - 1
        });
        &mut self.publications[position]
    }
}

impl Ledger {
    /// These items go where their plans do, and no longer to the targets to which they are owed.
    pub fn cancel_owed<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        let ids: Vec<_> = ids.collect();
        self.items_mut().filter(|item| ids.contains(&item.id())).for_each(Item::cancel_owed);
    }

    /// Records the intent to send an entry.
    pub fn record_attempt(&mut self, attempt: &Attempt, now: Timestamp) {
        // `post_plan_files = "all"` overrules this hold, which would still keep links back.
        self.lift_hold(attempt.ids, Hold::FileNotCommitted);
        self.each_publication(attempt, |publication| publication.in_doubt_since = Some(now));
    }

    /// Records the text to which a plan file's comment links, if that is not the stored one.
    pub fn note_linked_text(&mut self, version: &str, text: Option<Redacted>) {
        if let Some(version) = self.items_mut().find(|item| item.id == version) {
            version.set_linked_text(text);
        }
    }

    /// Records that an attempt has left nothing but the messages that are known.
    pub fn record_no_message(&mut self, attempt: &Attempt) {
        self.each_publication(attempt, |publication| publication.in_doubt_since = None);
    }

    /// Records a message that holds a part of an entry.
    pub fn record_part(&mut self, attempt: &Attempt, receipt: &Receipt) {
        self.each_publication(attempt, |publication| {
            publication.in_doubt_since = None;
            publication.add_message(receipt);
        });
    }

    /// Records the message that holds a whole entry, or its last part.
    pub fn record_receipt(&mut self, attempt: &Attempt, receipt: &Receipt) {
        self.record_part(attempt, receipt);
        self.each_publication(attempt, |publication| {
            // The user may have retracted the entry while the message was on its way.
            if !publication.is_to_be_deleted() {
                publication.state = PublicationState::Posted;
            }
        });
    }

    fn each_publication(&mut self, attempt: &Attempt, change: impl Fn(&mut Publication)) {
        for item in self.items_mut().filter(|item| attempt.ids.contains(&item.id)) {
            let publication = item.publication(attempt.sink, attempt.target, attempt.is_link);
            publication.keys.retain(|key| key != attempt.key);
            publication.keys.push(attempt.key.to_owned());
            publication.revision = attempt.revision;
            change(publication);
        }
    }

    /// An item has gone to the pull request of this branch, where its plan now stays. Another sink
    /// may then take it there without waiting for its work.
    pub fn settle_on(&mut self, id: &str, branch: Option<&str>, now: Timestamp) {
        let Some((index, position)) = self.locate(id) else { return };
        let plan = &mut self.plans[index];
        plan.active_at = plan.active_at.max(now);
        let Some(branch) = branch else { return };
        if plan.movable_version().is_some() {
            return;
        }
        if plan.items[position].is_approved() {
            plan.items[position].take_signal(Signal::Released);
        }
        if plan.origin.branch.as_deref() != Some(branch) || plan.work.is_origin_deleted {
            plan.work.began = Some(plan.start_of_work().clone());
            plan.origin = GitLocation {
                branch: Some(branch.into()),
                since: now,
                is_trunk: plan.is_on_trunk() && plan.branch() == Some(branch),
                reflog_bytes: None,
                head_log_bytes: None,
                ..plan.origin.clone()
            };
        }
        plan.binding = Binding::at_origin(plan.route().map_or(Clue::Origin, |route| route.clue));
        plan.work.visits.clear();
        plan.work.is_origin_deleted = false;
    }

    /// The user wants these items at this target, wherever else they are. With a version go its
    /// decisions.
    pub fn owe(&mut self, ids: &[String], sink: &str, target: &str, policy: Policy) {
        for id in ids {
            let Some((index, position)) = self.locate(id) else { continue };
            let plan = &mut self.plans[index];
            let is_version = plan.items[position].is_version();
            let range =
                if is_version { 0..plan.end_of_work(position) } else { position..position + 1 };
            let named = plan.items[position].clone();
            for item in &mut plan.items[range] {
                let goes_along =
                    !item.is_version() && policy.why_decision_stays(item, Some(&named)).is_none();
                let is_wanted = item.id == *id || goes_along;
                if is_wanted && item.text().is_some() && item.posted_at(sink, target).is_none() {
                    let publication = item.publication(sink, target, false);
                    if !publication.is_to_be_deleted() {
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
            it.is_posted_in_full()
                && it.sink == sink
                && it.keys.last().is_some_and(|last| last == key)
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
