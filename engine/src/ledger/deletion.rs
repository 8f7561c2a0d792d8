//! The record of a deletion: an intent before the sink is asked, then its outcome.

use std::collections::HashSet;

use super::Ledger;
use super::hold::Hold;
use super::item::Item;
use super::outbox::{Publication, PublicationState};
use super::plan::Plan;
use crate::Receipt;
use crate::reading::Choice;

/// One try to delete some items' messages from one target.
pub struct Deletion<'a> {
    sink: &'a str,
    target: &'a str,
    ids: Vec<String>,
    /// Those of the items that are only displaced, and for which this is the first try.
    displaced: Vec<String>,
}

impl Deletion<'_> {
    fn concerns(&self, publication: &Publication) -> bool {
        publication.sink == self.sink && publication.target == self.target
    }
}

impl Ledger {
    /// Records the intent. From here on, a message that is missing may be our own doing.
    pub fn begin_deletion<'a>(
        &mut self,
        ids: Vec<String>,
        sink: &'a str,
        target: &'a str,
    ) -> Deletion<'a> {
        let mut deletion = Deletion { sink, target, ids, displaced: Vec::new() };
        for item in self.items_mut() {
            for publication in &mut item.publications {
                let is_displaced = publication.state == PublicationState::Displaced;
                if is_displaced && deletion.concerns(publication) && deletion.ids.contains(&item.id)
                {
                    publication.state = PublicationState::Replacing;
                    deletion.displaced.push(item.id.clone());
                }
            }
        }
        deletion
    }

    /// Records that the messages are gone. Any other item that a `deleted` message held is posted
    /// again.
    pub fn record_deletion(&mut self, deletion: &Deletion, deleted: &[Receipt]) {
        let returning: HashSet<_> =
            self.items().filter(can_return).map(|(_, it)| it.id.clone()).collect();
        for item in self.items_mut() {
            let can_return = returning.contains(&item.id);
            if item.was_cut_on_forge() && deletion.ids.contains(&item.id) {
                item.add_hold(Hold::FollowsEdit);
            }
            let is_meant = deletion.ids.contains(&item.id);
            let is_displaced = deletion.displaced.contains(&item.id);
            item.publications.retain_mut(|publication| {
                if !deletion.concerns(publication) {
                    return true;
                }
                if !is_meant || !publication.is_to_be_deleted() {
                    if publication.is_posted() && was_hit(publication, deleted) {
                        publication.state = PublicationState::Replacing;
                    }
                    return true;
                }
                if publication.state == PublicationState::Retracting || !can_return {
                    return false;
                }
                if is_displaced && was_gone_already(publication, deleted) {
                    // Somebody had deleted the comment by hand, and would not want it back.
                    publication.state = PublicationState::Posted;
                    return true;
                }
                publication.state = PublicationState::Owed;
                publication.messages.clear();
                publication.keys.clear();
                publication.in_doubt_since = None;
                true
            });
        }
    }

    /// The sink cannot delete messages, so they stay as they are.
    pub fn give_up_deletion(&mut self, deletion: &Deletion) {
        let is_meant = |it: &Publication| deletion.concerns(it) && it.is_to_be_deleted();
        for item in self.items_mut().filter(|item| deletion.ids.contains(&item.id)) {
            item.publications
                .retain(|it| !is_meant(it) || it.state != PublicationState::Retracting);
            for kept in item.publications.iter_mut().filter(|it| is_meant(it)) {
                kept.state = PublicationState::Posted;
                kept.in_doubt_since = None;
            }
        }
    }
}

/// Whether an item may be posted again. That must not undo what the user has taken out.
fn can_return((plan, item): &(&Plan, &Item)) -> bool {
    let has_text = item.is_version() || item.choice(plan.latest()) != Choice::Nothing;
    has_text && item.quotable_text().is_some() && !item.holds.contains(&Hold::Retracted)
}

/// Whether the sink says that a deleted message bore this publication's key.
fn was_hit(publication: &Publication, deleted: &[Receipt]) -> bool {
    let mut keys = deleted.iter().flat_map(|receipt| receipt.keys.iter().flatten());
    keys.any(|key| publication.keys.contains(key))
}

/// Whether a publication had messages, and the sink found none of them left to delete.
fn was_gone_already(publication: &Publication, deleted: &[Receipt]) -> bool {
    let may_be_its_own = |receipt: &Receipt| {
        receipt.id.is_none() || publication.messages.iter().any(|it| it.id == receipt.id)
    };
    let was_there = !publication.messages.is_empty() && publication.in_doubt_since.is_none();
    was_there && !was_hit(publication, deleted) && !deleted.iter().any(may_be_its_own)
}
