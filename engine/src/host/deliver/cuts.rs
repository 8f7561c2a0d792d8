//! Finds out whether somebody has taken words out of a comment. No new comment may bring them back.

use super::destination::Destination;
use super::entry::{OutgoingEntry, published_answer};
use super::sink::SinkDelivery;
use crate::ledger::{Hold, Item, Ledger, Plan, Policy, Publication};
use crate::reading::alike;
use crate::{Decision, Engine, Failure, Sink};

/// A plan is compared with this many of the newest comments of other plans.
const MAX_COMPARED: usize = 20;

impl SinkDelivery<'_> {
    /// Whether a comment was cut that these entries could repeat. If so, they are now held.
    pub fn has_found_a_cut(
        &self,
        ledger: &Ledger,
        destination: &Destination,
        queue: &[OutgoingEntry],
    ) -> Result<bool, Failure> {
        let mut has_found = false;
        for earlier in queue.iter().flat_map(|outgoing| &outgoing.earlier) {
            let Some(text) = &earlier.text else { continue };
            if self.sink.was_cut(&destination.target, &earlier.keys, text) {
                self.update(|ledger| ledger.note_cut_on_forge(&earlier.id))?;
                has_found = true;
            }
        }
        for outgoing in queue.iter().filter(|it| it.entry.plan.is_some() && !it.is_owed) {
            if let Some(cut) = self.cut_elsewhere(ledger, outgoing)? {
                self.update(|ledger| {
                    ledger.note_cut_on_forge(cut.id());
                    ledger.hold(&outgoing.ids[..1], Hold::FollowsEdit);
                })?;
                has_found = true;
            }
        }
        Ok(has_found)
    }

    /// A version that was cut, and that reads like this entry's. It may be on another pull request,
    /// or from another session.
    fn cut_elsewhere<'l>(
        &self,
        ledger: &'l Ledger,
        outgoing: &OutgoingEntry,
    ) -> Result<Option<&'l Item>, Failure> {
        let Some(new) = &outgoing.entry.plan else { return Ok(None) };
        let is_checked = |it: &Item| outgoing.earlier.iter().any(|earlier| earlier.id == it.id());
        let comments = ledger.plans().iter().rev().flat_map(|plan| {
            plan.versions().filter_map(move |it| Some((plan, it, it.comment_by(self.name)?)))
        });
        for (plan, version, comment) in comments.take(MAX_COMPARED) {
            let Some(text) = version.quotable_text().filter(|_| !is_checked(version)) else {
                continue;
            };
            let is_related = plan.contains(&outgoing.ids[0]) || alike(text, &new.text);
            if is_related && self.read_back(plan, version, comment)? == Comment::Cut {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }

    /// Whether a plan's comment still stands whole. A link to it repeats its title.
    pub fn can_be_linked(&self, plan: &Plan) -> Result<bool, Failure> {
        let Some((version, comment)) = plan.link_target(self.name) else { return Ok(false) };
        let found = self.read_back(plan, version, comment)?;
        if found == Comment::Cut {
            self.update(|ledger| ledger.note_cut_on_forge(version.id()))?;
        }
        Ok(found == Comment::Whole)
    }

    fn read_back(&self, plan: &Plan, item: &Item, at: &Publication) -> Result<Comment, Failure> {
        let is_there = !self.sink.find(at.target(), at.keys())?.is_empty();
        Ok(if was_cut(self.sink, plan, item, at) {
            Comment::Cut
        } else if is_there {
            Comment::Whole
        } else {
            Comment::Gone
        })
    }
}

/// What has become of a comment on the forge.
#[derive(PartialEq)]
enum Comment {
    Whole,
    Cut,
    Gone,
}

impl Engine {
    /// Whether any sink's comment lacks words of this item.
    pub(crate) fn is_cut_on_forge(&self, ledger: &Ledger, id: &str) -> bool {
        let Some((plan, item)) = ledger.item(id).filter(|(_, item)| item.is_posted()) else {
            return false;
        };
        self.all_sinks().iter().any(|active| {
            let Ok(sink) = &active.sink else { return false };
            let mut publications = item.publications().iter().filter(|it| it.sink() == active.name);
            publications.any(|publication| {
                sink.find(publication.target(), publication.keys()).is_ok()
                    && was_cut(&**sink, plan, item, publication)
            })
        })
    }
}

/// The sink must have been asked to find the publication's keys.
pub fn was_cut(sink: &dyn Sink, plan: &Plan, item: &Item, publication: &Publication) -> bool {
    if publication.is_link() {
        return false;
    }
    let (target, keys) = (publication.target(), publication.keys());
    let Some(question) = item.question().cloned() else {
        return item.text().is_some_and(|text| sink.was_cut(target, keys, text));
    };
    published_answer(item, plan.latest(), Policy::default()).is_some_and(|answer| {
        let decision = Decision { question, answer, during_work: item.is_from_work() };
        sink.was_decision_cut(target, keys, &decision)
    })
}
