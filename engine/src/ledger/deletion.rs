//! The record of a deletion: an intent before the sink is asked, then its outcome.

use super::Ledger;
use super::hold::Hold;
use super::outbox::{Publication, PublicationState};
use crate::Receipt;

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

    /// The messages are gone. What else the `deleted` ones held is posted again.
    pub fn record_deletion(&mut self, deletion: &Deletion, deleted: &[Receipt]) {
        for item in self.items_mut() {
            let can_return = item.text().is_some() && !item.holds.contains(&Hold::Retracted);
            let is_meant = deletion.ids.contains(&item.id);
            let is_displaced = deletion.displaced.contains(&item.id);
            item.publications.retain_mut(|publication| {
                if !deletion.concerns(publication) {
                    return true;
                }
                if !is_meant || !publication.is_doomed() {
                    if publication.is_posted() && was_hit(publication, deleted) {
                        publication.state = PublicationState::Replacing;
                    }
                    return true;
                }
                if publication.state == PublicationState::Retracting || !can_return {
                    return false;
                }
                if is_displaced && was_gone_already(publication, deleted) {
                    // Whoever deleted its comment does not want it back.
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
        let is_meant = |it: &Publication| deletion.concerns(it) && it.is_doomed();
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

/// Whether the sink says that a deleted message bore this publication's key.
fn was_hit(publication: &Publication, deleted: &[Receipt]) -> bool {
    let mut keys = deleted.iter().flat_map(|receipt| receipt.keys.iter().flatten());
    keys.any(|key| publication.keys.contains(key))
}

/// Whether it had messages, and none of them was left to delete.
fn was_gone_already(publication: &Publication, deleted: &[Receipt]) -> bool {
    let may_be_its_own = |receipt: &Receipt| {
        receipt.id.is_none() || publication.messages.iter().any(|it| it.id == receipt.id)
    };
    let was_there = !publication.messages.is_empty() && publication.in_doubt_since.is_none();
    was_there && !was_hit(publication, deleted) && !deleted.iter().any(may_be_its_own)
}
