//! Finds out whether somebody has taken words out of a comment, before it is deleted and posted
//! anew. The new comment must not bring them back.

use super::entry::published_answer;
use crate::ledger::{Item, Ledger, Plan, Policy, Publication};
use crate::{Decision, Engine, Sink};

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
