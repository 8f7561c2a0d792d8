//! Tells whether a plan is new, a revision, a repeat or a return, and records its verdict.

use super::{Moment, Recorder, Slot, Tense};
use crate::ledger::hold::Hold;
use crate::ledger::is_usual_trunk;
use crate::ledger::item::{Body, Item, MAX_PLAN_MIB, Part, Timing};
use crate::ledger::placement::Clue;
use crate::ledger::plan::Plan;
use crate::ledger::step::Proposal;
use crate::ledger::verdict::{Sign, Verdict};
use crate::ledger::work::{Changes, WorkLog};
use crate::reading::alike;

impl Recorder<'_> {
    /// `is_last` says that no other plan follows in these steps.
    pub(super) fn propose(&mut self, moment: &mut Moment, proposal: &Proposal, is_last: bool) {
        let parts = [&*proposal.input.hash];
        let known = self.known(&parts);
        let is_live = self.tense == Tense::Live;
        // A turn that is reported twice must not look like a return to its first plan.
        if is_live && known.is_some() && !proposal.is_report && !is_last {
            return;
        }
        let last = self.version_of(moment.session);
        if let Some(last) = last.filter(|&last| Some(last) != known) {
            let is_earlier = self.item(last).at <= moment.step.at;
            if is_earlier && (known.is_none() || !proposal.is_report) {
                self.item_mut(last).take_sign(Sign::DialogReplaced);
            }
        }
        let was_accepted =
            known.is_some_and(|it| self.item(it).verdict() == Some(Verdict::Accepted));
        // An agent reports a whole turn again at its end, when the session has long moved on.
        let has_moved_on = is_live && last.is_some() && last != known;
        let is_old_news = proposal.is_report && (was_accepted || proposal.sign != Sign::Accepted);
        if let Some(known) = known
            && has_moved_on
            && is_old_news
        {
            self.repeat(moment, proposal, known, None);
            return;
        }
        let version = match known {
            Some(known) => Some(self.repeat(moment, proposal, known, last)),
            None if self.is_archived(&parts) => None,
            None => {
                let revised = last.filter(|&last| self.revises(moment, proposal, last));
                let revised = revised.or_else(|| self.edited_elsewhere(moment, proposal));
                Some(self.add_version(moment, proposal, revised.map(|slot| slot.plan)))
            }
        };
        moment.session.is_planning = moment.step.plan_mode && proposal.sign != Sign::Accepted;
        self.turn_to(moment, version);
        if let Some(slot) = self.version_of(moment.session)
            && self.item(slot).verdict() == Some(Verdict::Accepted)
            && !was_accepted
        {
            self.take_acceptance(moment, slot, proposal);
        }
    }

    fn take_acceptance(&mut self, moment: &mut Moment, slot: Slot, proposal: &Proposal) {
        let slot = self.prefer(moment, slot);
        self.begin_accepting_turn(moment, slot, proposal.happened_at);
    }

    /// The user accepts the version with this hash, or else the session's last.
    pub(super) fn accept(&mut self, moment: &mut Moment, hash: Option<&str>) {
        moment.session.question = None;
        moment.session.is_planning = false;
        let named = hash.and_then(|hash| self.known(&[hash]));
        let last = || self.version_of(moment.session).filter(|&last| self.item(last).stands());
        let Some(slot) = named.or_else(last) else { return };
        let is_live = self.tense == Tense::Live;
        let version = self.item_mut(slot);
        if !is_live && version.verdict() == Some(Verdict::Withdrawn) {
            return;
        }
        version.take_sign(Sign::Accepted);
        let id = version.id.clone();
        self.turn_to(moment, Some(id));
        if let Some(slot) = self.version_of(moment.session) {
            let slot = self.prefer(moment, slot);
            self.begin_accepting_turn(moment, slot, None);
        }
    }

    /// Makes an accepted version the one that counts, though later ones were proposed.
    fn prefer(&mut self, moment: &mut Moment, slot: Slot) -> Slot {
        let plan = &mut self.ledger.plans[slot.plan];
        let later = plan.items[slot.item + 1..].iter_mut();
        let mut is_later_one_out = false;
        for version in later.filter(|it| it.is_version() && it.at <= moment.step.at) {
            if version.publications.is_empty() {
                version.take_sign(Sign::PassedOver);
            } else {
                is_later_one_out = true;
            }
        }
        let accepted = self.item(slot).clone();
        if !is_later_one_out || accepted.text().is_none() || self.tense == Tense::Past {
            return slot;
        }
        let version = self.new_item(moment, accepted.identity, accepted.part, accepted.body);
        moment.session.version = Some(version.id.clone());
        self.append(moment, slot.plan, version)
    }

    /// The session goes on with this version, and its decisions so far have led to it.
    fn turn_to(&mut self, moment: &mut Moment, version: Option<String>) {
        let slot = version.as_deref().and_then(|id| self.slot(id));
        if let Some(id) = &version
            && let Some(slot) = slot
        {
            // A plan that is posted stays where it is, and draws no decision from another branch.
            if !self.item(slot).is_posted() || moment.is_with(&self.ledger.plans[slot.plan]) {
                self.lead_up_to(moment, id);
            } else {
                self.keep_asides(moment);
            }
        }
        if moment.session.version != version {
            self.interrupt_turn(moment);
            moment.session.is_on_other_work = false;
        }
        moment.session.version = version;
        moment.session.at = moment.step.at;
        if moment.session.is_private {
            self.make_private(moment);
        }
    }

    /// A known text comes again. Returns the id of the version that now stands for it.
    fn repeat(
        &mut self,
        moment: &Moment,
        proposal: &Proposal,
        known: Slot,
        last: Option<Slot>,
    ) -> String {
        let plan = &self.ledger.plans[known.plan];
        let version = self.item(known);
        let is_new_to_us =
            self.tense == Tense::Live || plan.versions().all(|it| it.at < moment.step.at);
        let is_put_forward = is_new_to_us && !proposal.is_report && !version.is_dropped();
        let has_later = plan.items[known.item + 1..].iter().any(Item::stands);
        if is_put_forward && has_later && version.removed_lines.is_none() {
            let is_return = last.is_some_and(|last| last.plan == known.plan);
            if is_return || !version.is_posted() {
                let revised = last.filter(|&it| is_return || self.revises(moment, proposal, it));
                let holds = version.inherited_holds();
                let id = self.add_version(moment, proposal, revised.map(|slot| slot.plan));
                if let Some(slot) = self.slot(&id) {
                    self.item_mut(slot).holds.extend(holds);
                }
                return id;
            }
        }

        let id = version.id.clone();
        let is_open = !version.is_posted() && version.verdict() != Some(Verdict::Withdrawn);
        let counts = match proposal.sign {
            _ if is_put_forward => !version.is_posted() || proposal.sign == Sign::Accepted,
            Sign::Accepted => is_open || version.is_posted(),
            Sign::Refused => is_open && (is_new_to_us || !version.is_approved()),
            _ => false,
        };
        if counts {
            self.item_mut(known).take_sign(proposal.sign);
        }
        if is_put_forward {
            self.renew(moment, proposal, known);
        }
        if proposal.sign != Sign::Refused && !self.added.contains(&id) {
            self.discard_rediscovered(moment, proposal, last);
        }
        id
    }

    /// A version is put forward again. Until it is posted, it belongs where that happened last.
    fn renew(&mut self, moment: &Moment, proposal: &Proposal, slot: Slot) {
        let plan = &mut self.ledger.plans[slot.plan];
        let is_unsent = plan.versions().all(|version| !version.is_posted() && !version.is_pinned());
        let is_under_way = moment.is_with(plan) && plan.work.changes != Changes::Unseen;
        if is_unsent && !is_under_way {
            plan.relocate(moment.step.location.clone(), Clue::Origin);
        }
        plan.active_at = plan.active_at.max(self.now);
        let version = &mut plan.items[slot.item];
        version.at = moment.step.at;
        version.holds.remove(&Hold::Expired);
        if matches!(version.body, Body::Cleared) && !version.is_posted() {
            version.body = Body::of_version(&proposal.input);
        }
        if is_unsent && !is_under_way {
            self.ledger.apply_branch_hold(slot.plan);
        }
    }

    /// History can bring to light earlier versions of a known plan. They are not worth adding.
    fn discard_rediscovered(&mut self, moment: &Moment, proposal: &Proposal, last: Option<Slot>) {
        let Some(last) = last.filter(|&last| self.added.contains(self.item(last).id())) else {
            return;
        };
        if self.revises(moment, proposal, last) {
            let items = &mut self.ledger.plans[last.plan].items;
            items.retain(|item| !item.is_version() || !self.added.contains(&item.id));
        }
    }

    /// Adds a version to the plan with this index, or as a new plan. Returns its id.
    fn add_version(&mut self, moment: &Moment, proposal: &Proposal, plan: Option<usize>) -> String {
        let timing = if moment.step.plan_mode { Timing::WithWork } else { Timing::AtOnce };
        let part = Part::Version { verdict: Verdict::first(proposal.sign), timing };
        let identity = self.ledger.salted(&[&proposal.input.hash]);
        let mut version = self.new_item(moment, identity, part, Body::of_version(&proposal.input));
        if proposal.input.text.len() > MAX_PLAN_MIB << 20 {
            version.add_hold(Hold::Oversized);
        }
        let id = version.id.clone();
        let plan = plan.unwrap_or_else(|| self.new_plan(moment));
        self.append(moment, plan, version);
        id
    }

    fn append(&mut self, moment: &Moment, index: usize, mut version: Item) -> Slot {
        let plan = &self.ledger.plans[index];
        let before = plan.versions().next_back();
        version.holds.extend(before.into_iter().flat_map(Item::inherited_holds));
        if self.ledger.undoes_edit(plan, &version) {
            version.add_hold(Hold::UndoesEdit);
        }
        // Work that is under way goes on under the new version. Otherwise that starts afresh.
        let is_waiting =
            plan.versions().rfind(|it| it.is_approved()).is_some_and(|it| !it.is_posted());
        let is_under_way =
            is_waiting && moment.is_with(plan) && plan.work.changes != Changes::Unseen;
        let slot = Slot { plan: index, item: plan.items.len() };
        let plan = &mut self.ledger.plans[index];
        if !is_under_way {
            plan.relocate(moment.step.location.clone(), Clue::Origin);
            let turns = std::mem::take(&mut plan.work.turns);
            plan.work = WorkLog { turns, ..WorkLog::default() };
        }
        self.put_in(slot, version);
        slot
    }

    /// Whether a session's next plan revises its last one.
    fn revises(&self, moment: &Moment, proposal: &Proposal, last: Slot) -> bool {
        let plan = &self.ledger.plans[last.plan];
        let version = self.item(last);
        let is_here = moment.is_with(plan);
        if is_here && moment.session.is_planning && moment.step.plan_mode {
            return true;
        }
        // Unrelated plans are made side by side on a trunk, and leave it for their own branches.
        let is_on_trunk = plan.branch().is_none_or(is_usual_trunk);
        if is_here && self.is_one_document && !is_on_trunk {
            return true;
        }
        let new = &proposal.input.text;
        let Some(old) = version.text() else { return false };
        let has_same_title = old.title() == new.title();
        let is_alike = alike(old, new);
        if is_here && self.is_one_document {
            return is_alike || has_same_title;
        }
        if !is_alike {
            return false;
        }
        if is_here {
            return has_same_title || !is_on_trunk;
        }
        let is_unsent = plan.versions().all(|version| version.publications.is_empty());
        is_unsent && has_same_title && (is_on_trunk || !version.is_approved())
    }

    /// A plan can be edited and approved into a new session. This finds what it was edited from.
    fn edited_elsewhere(&self, moment: &Moment, proposal: &Proposal) -> Option<Slot> {
        if proposal.sign != Sign::Accepted {
            return None;
        }
        let is_candidate = |plan: &&Plan| moment.is_with(plan) && plan.versions().next().is_some();
        let plan = self.ledger.plans.iter().rfind(is_candidate)?;
        let version = plan.versions().next_back()?;
        let was_shown =
            matches!(version.verdict()?, Verdict::Awaited | Verdict::Dismissed | Verdict::Rejected);
        if was_shown && alike(version.text()?, &proposal.input.text) {
            return self.slot(&version.id);
        }
        None
    }
}
