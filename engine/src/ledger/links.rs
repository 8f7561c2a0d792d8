//! The other pull requests with a posted plan's lines, each of which gets one link to the plan.

use serde::{Deserialize, Serialize};

use super::Ledger;
use super::item::Item;
use super::lines::{Changes, Reach};
use super::outbox::{Publication, PublicationState};
use super::plan::Plan;

/// A pushed branch with a plan's lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carrier {
    pub branch: String,
    /// The pushed commit.
    pub tip: String,
    /// The sinks that have seen its pull request at that commit, and need not look again.
    pub seen_by: Vec<String>,
}

impl Item {
    /// Its first place, in full, on one of the sink's pull requests.
    pub fn comment_by(&self, sink: &str) -> Option<&Publication> {
        let is_it =
            |it: &&Publication| it.sink == sink && it.is_posted_in_full() && !it.target.is_empty();
        self.publications.iter().find(is_it)
    }
}

impl Plan {
    pub fn carriers(&self) -> &[Carrier] {
        &self.work.carriers
    }

    /// The version to which a link would lead, and its place on one of the sink's pull requests.
    pub fn link_target(&self, sink: &str) -> Option<(&Item, &Publication)> {
        let version =
            self.latest().filter(|it| it.quotable_text().is_some() && it.holds.is_empty())?;
        Some((version, version.comment_by(sink)?))
    }

    /// The commits on a trunk that have the plan's lines and still lack its note, each with the
    /// version to write. `why` may start at any commit of the work.
    pub fn later_commits(&self, sink: &str) -> impl Iterator<Item = (&Item, &String)> {
        let version = self.link_target(sink).map(|(version, _)| version);
        let later = self.work.on_trunk.iter().filter(move |it| !self.is_known_at(sink, it));
        later.filter_map(move |commit| Some((version?, commit)))
    }

    pub(super) fn has_unseen_carrier(&self, sink: &str) -> bool {
        self.work.carriers.iter().any(|carrier| !carrier.seen_by.iter().any(|it| it == sink))
    }

    /// Whether any version of it, or a link to one, is at a target or has been.
    pub fn is_known_at(&self, sink: &str, target: &str) -> bool {
        let mut publications = self.versions().flat_map(|version| &version.publications);
        publications.any(|it| it.is_at(sink, target) && (it.is_link || it.may_be_out()))
    }

    pub fn advance_lines(&mut self, changes: &Changes, reach: Reach) {
        self.work.lines.advance(changes, reach);
    }

    /// Takes the branches that carry its lines now. One that has not moved stays seen.
    pub(super) fn set_carriers(&mut self, mut carriers: Vec<Carrier>) {
        for new in &mut carriers {
            let is_same = |old: &&Carrier| old.branch == new.branch && old.tip == new.tip;
            if let Some(old) = self.work.carriers.iter().find(is_same) {
                new.seen_by.clone_from(&old.seen_by);
            }
        }
        self.work.carriers = carriers;
    }
}

impl Ledger {
    /// Records that a pull request has these changes, and with them some of the version's lines.
    pub fn advance_lines(&mut self, version: &str, changes: &Changes, reach: Reach) {
        if let Some(plan) = self.plan_mut(version) {
            plan.advance_lines(changes, reach);
        }
    }

    pub fn note_carrier_seen(&mut self, version: &str, seen: &Carrier, sink: &str) {
        let carriers = self.plan_mut(version).into_iter().flat_map(|it| &mut it.work.carriers);
        for carrier in carriers.filter(|it| it.branch == seen.branch && it.tip == seen.tip) {
            if !carrier.seen_by.iter().any(|it| it == sink) {
                carrier.seen_by.push(sink.to_owned());
            }
        }
    }

    /// A target is to get a link to this version, unless the user has kept it back meanwhile.
    pub fn owe_link(&mut self, version: &str, sink: &str, target: &str) {
        let Some((index, position)) = self.locate(version) else { return };
        let plan = &mut self.plans[index];
        if plan.link_target(sink).is_some() && !plan.is_known_at(sink, target) {
            let link = Publication { is_link: true, ..Publication::new(sink, target) };
            let owed = Publication { state: PublicationState::Owed, ..link };
            plan.items[position].publications.push(owed);
        }
    }
}
