//! Which messages have to go so that a text is no longer on a pull request.
//!
//! They are deleted, not edited, because a forge keeps each edit in the comment's history.

use std::collections::BTreeSet;

use crate::ledger::Ledger;
use crate::ledger::hold::Hold;
use crate::ledger::item::Item;
use crate::ledger::outbox::{Publication, PublicationState};

/// What a retraction or an edit cannot put right.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Leftovers {
    /// The sinks that have the text and no message to delete, such as a terminal.
    pub beyond_reach: BTreeSet<String>,
    /// The ids of items that lose their message too, and have no text to post again.
    pub lost: Vec<String>,
    /// The ids of the plan's other versions that stay posted, and may say the same.
    pub other_versions: Vec<String>,
}

impl Ledger {
    /// Marks every message that holds these items' text for deletion, and holds them.
    pub fn retract(&mut self, ids: &[String]) -> Leftovers {
        let named = self.with_same_redacted_text(&self.copies_of(ids));
        let companions = self.held_along_with(&named);
        let other_versions = self.other_posted_versions(&named);
        let beyond_reach = self.beyond_reach(&named);
        for item in self.items_mut() {
            if named.contains(&item.id) {
                item.add_hold(Hold::Retracted);
            } else if companions.contains(&item.id) {
                item.add_hold(Hold::FollowsRetracted);
            } else {
                continue;
            }
            item.publications.retain(|it| it.was_tried() && can_be_deleted(it));
            item.publications.iter_mut().for_each(|it| it.state = PublicationState::Retracting);
        }
        self.spread_deletion(&named);
        Leftovers { beyond_reach, lost: self.lost(), other_versions }
    }

    /// Has these items' messages deleted and posted anew, because their text has changed.
    pub(super) fn replace_messages(&mut self, ids: &[String]) -> Leftovers {
        for item in self.items_mut().filter(|item| ids.contains(&item.id)) {
            let publications = item.publications.iter_mut();
            for publication in publications.filter(|it| it.may_be_out() && can_be_deleted(it)) {
                if publication.state != PublicationState::Retracting {
                    publication.state = PublicationState::Replacing;
                }
            }
        }
        self.spread_deletion(ids);
        let beyond_reach = self.beyond_reach(ids);
        Leftovers { beyond_reach, lost: self.lost(), other_versions: Vec::new() }
    }

    fn beyond_reach(&self, ids: &[String]) -> BTreeSet<String> {
        let named = self.items().filter(|(_, item)| ids.contains(&item.id));
        let publications = named.flat_map(|(_, item)| &item.publications);
        let staying = publications.filter(|it| it.is_posted() && !can_be_deleted(it));
        staying.map(|it| it.sink.clone()).collect()
    }

    fn lost(&self) -> Vec<String> {
        let items = self.items().map(|(_, item)| item);
        let lost = items.filter(|item| item.text().is_none() && item.is_to_be_replaced());
        lost.map(|item| item.id.clone()).collect()
    }

    fn other_posted_versions(&self, ids: &[String]) -> Vec<String> {
        let is_named = |version: &Item| ids.contains(&version.id);
        let plans = self.plans.iter().filter(|plan| plan.versions().any(is_named));
        let others = plans.flat_map(|plan| plan.versions()).filter(|it| !is_named(it));
        others.filter(|it| it.is_posted()).map(|it| it.id.clone()).collect()
    }

    /// Adds the versions that redact to the same text, and so share these versions' messages.
    fn with_same_redacted_text(&self, ids: &[String]) -> Vec<String> {
        let versions = || self.items().map(|(_, item)| item).filter(|item| item.is_version());
        let named = versions().filter(|item| ids.contains(&item.id));
        let keys: Vec<_> =
            named.flat_map(|item| &item.publications).flat_map(|it| &it.keys).collect();
        let has_key = |it: &Publication| it.keys.iter().any(|key| keys.contains(&key));
        let twins = versions().filter(|item| item.publications.iter().any(has_key));
        twins.map(|item| &item.id).chain(ids).cloned().collect()
    }

    /// What stays off with these versions: their unsent revisions, and their decisions if no other
    /// version of the plan remains.
    fn held_along_with(&self, ids: &[String]) -> Vec<String> {
        let mut companions = Vec::new();
        for plan in &self.plans {
            let is_named = |item: &Item| item.is_version() && ids.contains(&item.id);
            let Some(first) = plan.items.iter().position(is_named) else { continue };
            let does_any_remain = plan.versions().any(|it| it.is_posted() && !is_named(it));
            for (position, item) in plan.items.iter().enumerate() {
                let is_unsent_revision = position > first && item.is_version() && !item.is_pinned();
                if is_unsent_revision || (!item.is_version() && !does_any_remain) {
                    companions.push(item.id.clone());
                }
            }
        }
        companions
    }

    /// Marks every other message that has to be deleted with these items' messages. The revisions
    /// of a version that is posted again are posted again too, so that the latest comment has the
    /// latest version.
    fn spread_deletion(&mut self, ids: &[String]) {
        let mut done = BTreeSet::new();
        let mut next = BTreeSet::from_iter(ids.iter().cloned());
        while !next.is_empty() {
            self.displace_what_follows(&next);
            self.displace_what_shares_a_message();
            self.displace_links();
            self.displace_what_shares_a_message();
            done.append(&mut next);
            let versions = self.plans.iter().flat_map(|plan| plan.versions());
            let returning = versions.filter(|it| it.text().is_some() && it.is_to_be_replaced());
            next = returning.map(|it| it.id.clone()).filter(|id| !done.contains(id)).collect();
        }
    }

    /// Marks the later messages of these versions' plans: a later version quotes the earlier one in
    /// its diff, and a later decision has the version's title.
    fn displace_what_follows(&mut self, ids: &BTreeSet<String>) {
        for plan in &mut self.plans {
            let named = plan.versions().filter(|version| ids.contains(&version.id));
            let quoted: Vec<_> = named.flat_map(|it| &it.publications).cloned().collect();
            for publication in plan.items.iter_mut().flat_map(|item| &mut item.publications) {
                let quotes = |it: &Publication| {
                    // Format 1 gave the number 0 to decisions that went out without a version.
                    let is_later = publication.revision >= it.revision || publication.revision == 0;
                    it.is_to_be_deleted() && publication.is_at(&it.sink, &it.target) && is_later
                };
                if quoted.iter().any(quotes) {
                    displace(publication);
                }
            }
        }
    }

    /// A link must lead to the comment that takes a deleted one's place.
    fn displace_links(&mut self) {
        for item in self.items_mut() {
            if item.publications.iter().any(|it| !it.is_link && it.is_to_be_deleted()) {
                item.publications.iter_mut().filter(|it| it.is_link).for_each(displace);
            }
        }
    }

    fn displace_what_shares_a_message(&mut self) {
        let all = self.items().flat_map(|(_, item)| &item.publications);
        let to_delete: Vec<_> = all.filter(|it| it.is_to_be_deleted()).cloned().collect();
        for publication in self.items_mut().flat_map(|item| &mut item.publications) {
            if to_delete.iter().any(|to_delete| share_a_message(publication, to_delete)) {
                displace(publication);
            }
        }
    }
}

impl Item {
    /// Whether a message of it is to be deleted and then posted anew.
    pub fn is_to_be_replaced(&self) -> bool {
        let mut publications = self.publications.iter();
        publications.any(|it| it.is_to_be_deleted() && it.state != PublicationState::Retracting)
    }
}

fn can_be_deleted(publication: &Publication) -> bool {
    !publication.target.is_empty() || publication.messages.iter().any(|it| it.id.is_some())
}

fn displace(publication: &mut Publication) {
    if publication.may_be_out() && can_be_deleted(publication) && !publication.is_to_be_deleted() {
        publication.state = PublicationState::Displaced;
    }
}

fn share_a_message(a: &Publication, b: &Publication) -> bool {
    let has_same_message = a.messages.iter().any(|it| it.id.is_some() && b.messages.contains(it));
    // Entries that were tried together have no message on record until that is confirmed.
    let was_tried_together = a.in_doubt_since.is_some() && a.in_doubt_since == b.in_doubt_since;
    a.is_at(&b.sink, &b.target) && (has_same_message || was_tried_together)
}
