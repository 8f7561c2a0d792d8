//! Notes when and where a session with a plan is at work.

use jiff::Timestamp;

use super::{Moment, Recorder, Slot, Tense};
use crate::ledger::placement::GitLocation;
use crate::ledger::step::Prompt;
use crate::ledger::verdict::Sign;
use crate::ledger::work::{Changes, Purpose, Turn, TurnEnd};
use crate::reading::{Stance, Subject};

impl Recorder<'_> {
    pub(super) fn begin_turn(&mut self, moment: &mut Moment, prompt: &Prompt) {
        if moment.session.is_in_turn {
            // No hook tells of an interrupted turn, nor of the mode that it was in.
            moment.session.is_planning = false;
        }
        moment.session.is_in_turn = true;
        let is_plain = prompt.stance == Stance::Allows && prompt.quoted.is_none();
        if is_plain && self.has_turn_just_begun(moment) {
            return;
        }
        self.interrupt_turn(moment);
        if let Some(quoted) = prompt.quoted.as_ref().filter(|id| self.slot(id).is_some()) {
            moment.session.version = Some(quoted.clone());
            moment.session.at = moment.step.at;
            if moment.session.is_private {
                self.make_private(moment);
            }
        }
        let Some(slot) = self.version_of(moment.session) else { return };
        self.item_mut(slot).take_sign(Sign::DialogClosed);
        moment.session.is_on_other_work = prompt.stance != Stance::Allows;
        let start = moment.step.location.clone();
        match prompt.stance {
            Stance::Abandons => self.ledger.plans[slot.plan].abandon(),
            _ if moment.step.plan_mode => {}
            Stance::Objects => self.note_turn(moment, slot, Purpose::OtherWork, start),
            Stance::Allows => {
                let purpose = match prompt.subject {
                    Subject::Plan => Purpose::Resuming,
                    Subject::Unknown => Purpose::GoingOn,
                    Subject::Other => Purpose::Unrelated,
                };
                self.note_turn(moment, slot, purpose, start);
            }
        }
    }

    /// The user has accepted a version, at `since` if that was before this hook call.
    pub(super) fn begin_accepting_turn(
        &mut self,
        moment: &mut Moment,
        slot: Slot,
        since: Option<Timestamp>,
    ) {
        moment.session.is_on_other_work = false;
        let mut start = moment.step.location.clone();
        let plan = &mut self.ledger.plans[slot.plan];
        if let Some(since) = since.filter(|&since| since < start.since) {
            // HEAD may have moved on by now, so only an older record of it will do.
            start.commit =
                if plan.origin.since <= since { plan.origin.commit.clone() } else { None };
            start.since = since;
        }
        if plan.work.changes == Changes::Nothing {
            plan.work.changes = Changes::Unseen;
        }
        plan.work.forget_open_turn(&moment.steps.session);
        self.note_turn(moment, slot, Purpose::Accepting, start);
    }

    pub(super) fn end_turn(&mut self, moment: &mut Moment) {
        moment.session.is_in_turn = false;
        moment.session.is_planning &= moment.step.plan_mode;
        let Some(slot) = self.version_of(moment.session) else { return };
        self.item_mut(slot).take_sign(Sign::DialogClosed);
        let location = &moment.step.location;
        let plan = &mut self.ledger.plans[slot.plan];
        plan.finish_work_decisions(moment.step.at);
        if let Some(turn) = plan.work.open_turn(&moment.steps.session) {
            if moment.step.plan_mode && turn.purpose != Purpose::Accepting {
                plan.work.forget_open_turn(&moment.steps.session);
            } else {
                turn.end = TurnEnd::Ended(location.clone());
            }
        }
        let is_elsewhere = !plan.origin.is_at(location) && plan.origin.since <= location.since;
        if is_elsewhere && plan.follows_turns() && !moment.session.is_on_other_work {
            plan.work.visit(location);
        }
    }

    /// The session leaves its plan for another, or its turn has ended unseen.
    pub(super) fn interrupt_turn(&mut self, moment: &Moment) {
        let Some(slot) = self.version_of(moment.session) else { return };
        let plan = &mut self.ledger.plans[slot.plan];
        plan.finish_work_decisions(moment.step.at);
        if let Some(turn) = plan.work.open_turn(&moment.steps.session) {
            turn.end = TurnEnd::Interrupted(moment.step.location.clone());
        }
    }

    /// Whether this prompt has begun a turn already, as an acceptance or through a second hook.
    fn has_turn_just_begun(&mut self, moment: &Moment) -> bool {
        let Some(slot) = self.version_of(moment.session) else { return false };
        let turn = self.ledger.plans[slot.plan].work.open_turn(&moment.steps.session);
        turn.is_some_and(|turn| {
            turn.purpose != Purpose::OtherWork && moment.repeats(turn.start.since)
        })
    }

    fn note_turn(&mut self, moment: &Moment, slot: Slot, purpose: Purpose, start: GitLocation) {
        let plan = &mut self.ledger.plans[slot.plan];
        let Some(version) = plan.latest().map(|version| version.id.clone()) else { return };
        if !plan.follows_turns() {
            return;
        }
        if purpose != Purpose::OtherWork && !plan.origin.is_at(&start) {
            plan.work.visit(&moment.step.location);
        }
        // What changed in a past turn can no longer be told from the files.
        if self.tense == Tense::Live {
            let session = moment.steps.session.clone();
            plan.work.begin_turn(Turn { session, version, purpose, start, end: TurnEnd::Open });
        }
    }
}
