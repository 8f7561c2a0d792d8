//! Stores the plans that arrive, and their verdicts.

use std::collections::BTreeSet;

use super::classify::Arrival;
use super::{CurrentStep, Mode, Recorder, Slot};
use crate::ledger::hold::Hold;
use crate::ledger::item::{Body, Item, MAX_PLAN_MIB, Part, Timing};
use crate::ledger::placement::Clue;
use crate::ledger::plan::Document;
use crate::ledger::step::Proposal;
use crate::ledger::verdict::{Signal, Verdict};
use crate::reading::{Fingerprint, alike};

impl Recorder<'_> {
    /// `is_last` says that no other plan follows in these steps.
    pub(super) fn propose(
        &mut self,
        current: &mut CurrentStep,
        proposal: &Proposal,
        is_last: bool,
    ) {
        let known = self.by_identity_of(&[&proposal.input.hash]);
        // A turn that is reported twice must not look like a return to its first plan.
        if self.mode == Mode::Hook && known.is_some() && !proposal.is_report && !is_last {
            return;
        }
        let was_accepted =
            known.is_some_and(|it| self.item(it).verdict() == Some(Verdict::Accepted));
        self.close_earlier_dialog(current, proposal, known);
        let version = match self.classify(current, proposal) {
            Arrival::New => Some(self.add_version(current, proposal, None)),
            Arrival::Revision(plan) => Some(self.add_version(current, proposal, Some(plan))),
            Arrival::Return(plan) => Some(self.add_version(current, proposal, plan)),
            Arrival::Repeat(known) => Some(self.repeat(current, proposal, known)),
            Arrival::LateReport(known) => return self.take_verdict(current, proposal, known),
            Arrival::Archived => None,
        };
        current.session.is_planning = current.step.plan_mode && proposal.signal != Signal::Accepted;
        if let (Some(Document::Added(_)), Some(version)) = (&proposal.document, &version) {
            self.adopt_decisions(current, version);
        }
        self.go_on_with(current, version);
        let Some(slot) = self.version_of(current.session) else { return };
        if self.item(slot).verdict() == Some(Verdict::Accepted) && !was_accepted {
            self.take_acceptance(current, slot);
        } else if !proposal.is_report {
            self.note_planning(current, slot, proposal);
        }
    }

    /// The user accepts the version with this hash, or else the session's last.
    pub(super) fn accept(&mut self, current: &mut CurrentStep, hash: Option<&str>) {
        current.session.question = None;
        current.session.is_planning = false;
        let named = hash.and_then(|hash| self.by_identity_of(&[hash]));
        let last = || self.version_of(current.session).filter(|&last| self.item(last).stands());
        let Some(slot) = named.or_else(last) else { return };
        if self.mode == Mode::Import && self.item(slot).verdict() == Some(Verdict::Withdrawn) {
            return;
        }
        self.item_mut(slot).take_signal(Signal::Accepted);
        self.go_on_with(current, Some(self.item(slot).id.clone()));
        if let Some(slot) = self.version_of(current.session) {
            self.take_acceptance(current, slot);
        }
    }

    /// An accepted version is the one that counts, though later ones were proposed.
    fn take_acceptance(&mut self, current: &mut CurrentStep, mut slot: Slot) {
        // A session that starts with a cleared context continues the session that made the plan.
        let maker = self.ledger.sessions.get(&self.item(slot).session);
        if maker.is_some_and(|maker| maker.is_private) {
            self.make_private(current);
        }
        let later = &mut self.ledger.plans[slot.plan].items[slot.item + 1..];
        let mut is_later_one_out = false;
        for version in later.iter_mut().filter(|it| it.is_version() && it.at <= current.step.at) {
            if version.publications.is_empty() {
                version.take_signal(Signal::PassedOver);
            } else {
                is_later_one_out = true;
            }
        }
        let accepted = self.item(slot).clone();
        if is_later_one_out && accepted.text().is_some() && self.mode == Mode::Hook {
            let version = self.new_item(current, accepted.identity, accepted.part, accepted.body);
            current.session.version = Some(version.id.clone());
            slot = self.append(current, slot.plan, version);
        }
        self.begin_accepting_turn(current, slot);
    }

    /// The session goes on with this version, and its decisions so far have led to it.
    fn go_on_with(&mut self, current: &mut CurrentStep, version: Option<String>) {
        if let Some(id) = &version
            && let Some(slot) = self.slot(id)
        {
            // A plan that is posted stays where it is, and draws no decision from another branch.
            if !self.item(slot).is_posted()
                || current.is_on_branch_of(&self.ledger.plans[slot.plan])
            {
                self.attach_decisions_to(current, id);
            } else {
                self.keep_asides(current);
            }
        }
        self.switch_to(current, version);
    }

    fn close_earlier_dialog(
        &mut self,
        current: &CurrentStep,
        proposal: &Proposal,
        known: Option<Slot>,
    ) {
        let Some(last) = self.version_of(current.session).filter(|&last| Some(last) != known)
        else {
            return;
        };
        let is_earlier = self.item(last).at <= current.step.at;
        if is_earlier && (known.is_none() || !proposal.is_report) {
            self.item_mut(last).take_signal(Signal::DialogReplaced);
        }
    }

    /// A stored text comes again. Returns its id.
    fn repeat(&mut self, current: &CurrentStep, proposal: &Proposal, known: Slot) -> String {
        let id = self.item(known).id.clone();
        let is_put_forward = self.is_put_forward(current, proposal, known);
        self.take_verdict(current, proposal, known);
        if is_put_forward {
            self.renew(current, proposal, known);
        }
        if proposal.signal != Signal::Refused && !self.added.contains(&id) {
            self.discard_rediscovered(current, proposal);
        }
        id
    }

    /// Takes the verdict that comes with a repeated text, unless the stored verdict is newer.
    fn take_verdict(&mut self, current: &CurrentStep, proposal: &Proposal, known: Slot) {
        let version = self.item(known);
        let is_open = !version.is_posted() && version.verdict() != Some(Verdict::Withdrawn);
        let counts = match proposal.signal {
            signal if self.is_put_forward(current, proposal, known) => {
                !version.is_posted() || signal == Signal::Accepted
            }
            Signal::Accepted => is_open || version.is_posted(),
            Signal::Refused => is_open && (self.is_news(current, known) || !version.is_approved()),
            _ => false,
        };
        if counts {
            self.item_mut(known).take_signal(proposal.signal);
        }
    }

    /// A version is put forward again. Until it is posted, it belongs where that happened last.
    fn renew(&mut self, current: &CurrentStep, proposal: &Proposal, slot: Slot) {
        let plan = &mut self.ledger.plans[slot.plan];
        let is_unsent = plan.versions().all(|version| !version.is_posted() && !version.is_pinned());
        let is_under_way = current.is_on_branch_of(plan) && !plan.lines().is_empty();
        let moves = is_unsent && !is_under_way;
        if moves {
            plan.relocate(current.step.location.clone(), Clue::Origin);
        }
        plan.active_at = plan.active_at.max(self.now);
        let version = &mut plan.items[slot.item];
        version.at = current.step.at;
        version.holds.remove(&Hold::Expired);
        if matches!(version.body, Body::Cleared) && !version.is_posted() {
            version.body = Body::of_version(&proposal.input);
        }
        if moves {
            let id = version.id.clone();
            self.ledger.apply_branch_holds(|plan| plan.contains(&id));
        }
    }

    /// Removes the earlier versions of a known plan that an import has just added. They would never
    /// be posted.
    fn discard_rediscovered(&mut self, current: &CurrentStep, proposal: &Proposal) {
        let last = self.version_of(current.session);
        let last = last.filter(|&last| self.added.contains(self.item(last).id()));
        if last.is_some()
            && let Some(plan) = self.revised_plan(current, proposal, last)
        {
            let items = &mut self.ledger.plans[plan].items;
            items.retain(|item| !item.is_version() || !self.added.contains(&item.id));
        }
    }

    /// Adds a version to the plan with this index, or as a new plan. Returns its id.
    fn add_version(
        &mut self,
        current: &CurrentStep,
        proposal: &Proposal,
        plan: Option<usize>,
    ) -> String {
        let is_plan_file = proposal.is_plan_file();
        let waits = current.step.plan_mode || is_plan_file;
        let timing = if waits { Timing::WithWork } else { Timing::AtOnce };
        let part = Part::Version { verdict: Verdict::first(proposal.signal), timing };
        let identity = self.ledger.salted(&[&proposal.input.hash]);
        let mut version = self.new_item(current, identity, part, Body::of_version(&proposal.input));
        if proposal.input.text.len() > MAX_PLAN_MIB << 20 {
            version.add_hold(Hold::Oversized);
        }
        if proposal.is_from_ignored_folder && !waits {
            version.add_hold(Hold::IgnoredFolder);
        }
        let index = plan.unwrap_or_else(|| self.new_plan(current));
        let plan = &mut self.ledger.plans[index];
        // Notes that are added to a plan file during its work need no acceptance of their own.
        if is_plan_file && plan.latest().is_some_and(|it| it.is_approved() && !it.is_posted()) {
            version.take_signal(Signal::CarriedOut);
        }
        plan.document.clone_from(&proposal.document);
        if !plan.files().is_empty() {
            plan.fingerprint = Fingerprint::of(&proposal.input.text);
        }
        let id = version.id.clone();
        self.append(current, index, version);
        id
    }

    fn append(&mut self, current: &CurrentStep, index: usize, mut version: Item) -> Slot {
        version.holds.extend(self.holds_to_inherit(current, index, &version));
        let plan = &mut self.ledger.plans[index];
        // The new version takes over work that is under way. Otherwise the plan's work starts
        // afresh.
        let is_waiting =
            plan.versions().rfind(|it| it.is_approved()).is_some_and(|it| !it.is_posted());
        let is_under_way = is_waiting && (current.is_on_branch_of(plan) || plan.is_plan_file());
        if !is_under_way || plan.lines().is_empty() {
            plan.relocate(current.step.location.clone(), Clue::Origin);
            plan.work.start_afresh();
        }
        let slot = Slot { plan: index, item: plan.items.len() };
        self.put_in(slot, version);
        slot
    }

    /// The holds that a new version gets because it may repeat text that the user keeps back: text
    /// in its own plan, in a similar plan, or in a stored copy of the same text.
    fn holds_to_inherit(
        &self,
        current: &CurrentStep,
        index: usize,
        version: &Item,
    ) -> BTreeSet<Hold> {
        let may_repeat = |other: &Item| match other.text().zip(version.text()) {
            Some((old, new)) => alike(old, new),
            // `drop` and `clear` leave nothing to compare.
            None => other.session == version.session,
        };
        let mut holds = self.ledger.plans[index].holds_for_a_revision();
        let own = self.version_of(current.session).map(|slot| slot.plan);
        let title = version.title();
        for (position, plan) in self.ledger.plans.iter().enumerate() {
            let its_holds = plan.holds_for_a_revision();
            // A fork or a new session may go on with a plan, and then keeps its title.
            let goes_on_with = |last: &&Item| own == Some(position) || last.title() == title;
            let last = plan.versions().next_back().filter(|last| last.text().is_some());
            if !its_holds.is_subset(&holds) && last.filter(goes_on_with).is_some_and(may_repeat) {
                holds.extend(its_holds);
            }
            for other in plan.versions() {
                holds.extend(other.hold_for_what_was_taken_back().filter(|_| may_repeat(other)));
            }
        }
        // Only a text that was stored before has an id that is not its identity's plain hash.
        if version.id != crate::hash::hash([&version.identity]) {
            let copies = self.ledger.items().filter(|(_, item)| item.is_same_as(version));
            holds.extend(copies.flat_map(|(_, copy)| copy.inherited_holds()));
        }
        holds
    }
}
