//! Notes when and where a session with a plan is at work.

use super::{CurrentStep, Mode, Recorder, Slot};
use crate::ledger::placement::GitLocation;
use crate::ledger::step::{EditedFile, Prompt, Proposal};
use crate::ledger::verdict::Signal;
use crate::ledger::work::{Turn, TurnEnd, TurnRole};

impl Recorder<'_> {
    pub(super) fn begin_turn(&mut self, current: &mut CurrentStep, prompt: &Prompt) {
        if current.session.is_in_turn {
            // No hook tells of an interrupted turn, nor of the mode that it was in.
            current.session.is_planning = false;
        }
        current.session.is_in_turn = true;
        if self.has_turn_just_begun(current, prompt) {
            return;
        }
        self.interrupt_turn(current);
        if let Some(quoted) = prompt.quoted.as_ref().filter(|id| self.slot(id).is_some()) {
            self.switch_to(current, Some(quoted.clone()));
            current.session.has_gone_on = false;
        }
        let Some(slot) = self.version_of(current.session) else { return };
        self.item_mut(slot).take_signal(Signal::DialogClosed);
        if current.step.plan_mode {
            return;
        }
        let role = if prompt.is_refusal {
            TurnRole::Unrelated
        } else if current.session.has_gone_on {
            TurnRole::Later
        } else {
            TurnRole::First
        };
        self.open_turn(current, slot, role, current.step.location.clone());
    }

    pub(super) fn begin_accepting_turn(&mut self, current: &mut CurrentStep, slot: Slot) {
        let mut start = current.step.location.clone();
        let plan = &mut self.ledger.plans[slot.plan];
        if let Some(mut since) = current.step.happened_at.filter(|&since| since < start.since) {
            // The agent's clock may date the acceptance before the hook that saw the plan.
            let proposed_at = plan.items[slot.item].at;
            if proposed_at < start.since {
                since = since.max(proposed_at);
            }
            // The acceptance is reported late, and HEAD may have moved since. Use the plan's
            // origin.
            let earlier = Some(&plan.origin)
                .filter(|it| it.since <= since && it.work_tree == start.work_tree);
            start.commit = earlier.and_then(|it| it.commit.clone());
            start.head_log_bytes = earlier.and_then(|it| it.head_log_bytes);
            start.since = since;
        }
        plan.work.forget_open_turn(&current.steps.session);
        current.session.last_turn_end = None;
        self.open_turn(current, slot, TurnRole::Accepting, start);
    }

    /// Notes the turn in which a plan was put forward. Lines that the work tree has by now are
    /// older than the plan's work, except that a turn which writes a plan file may go on to build
    /// it.
    pub(super) fn note_planning(
        &mut self,
        current: &mut CurrentStep,
        slot: Slot,
        proposal: &Proposal,
    ) {
        let session = &current.steps.session;
        let version = self.item(slot).id.clone();
        let work = &mut self.ledger.plans[slot.plan].work;
        if self.mode == Mode::Import || work.open_turn(session).is_some() {
            return;
        }
        if let Some(start) = &proposal.turn_start {
            work.add_turn(Turn::new(session, &version, TurnRole::First, start.clone()));
        } else if work.turns.is_empty() && work.lines.is_empty() {
            let here = &current.step.location;
            let turn = Turn::new(session, &version, TurnRole::Unrelated, here.clone());
            work.add_turn(Turn { end: TurnEnd::Ended(here.clone()), ..turn });
        }
    }

    /// The session has touched the file of a plan that it did not have.
    pub(super) fn take_up(
        &mut self,
        current: &mut CurrentStep,
        version: &str,
        start: &GitLocation,
    ) {
        let Some(slot) = self.slot(version) else { return };
        if self.version_of(current.session).is_none_or(|own| own.plan != slot.plan) {
            self.switch_to(current, Some(version.to_owned()));
            self.open_turn(current, slot, TurnRole::First, start.clone());
        }
    }

    /// From now on this is the session's version.
    pub(super) fn switch_to(&mut self, current: &mut CurrentStep, version: Option<String>) {
        let old = self.version_of(current.session);
        let new = version.as_deref().and_then(|id| self.slot(id));
        if let Some(new) = new {
            self.add_participant(current, new.plan);
        }
        current.session.at = current.step.at;
        if current.session.version == version {
            return;
        }
        // An agent keeps a plan file up to date while it builds it.
        let plan = new.filter(|new| old.is_some_and(|old| old.plan == new.plan));
        let plan =
            plan.map(|slot| &mut self.ledger.plans[slot.plan]).filter(|it| it.is_plan_file());
        match (plan.and_then(|plan| plan.work.open_turn(&current.steps.session)), &version) {
            (Some(turn), Some(version)) => turn.version.clone_from(version),
            _ => self.interrupt_turn(current),
        }
        current.session.has_gone_on = false;
        current.session.last_turn_end = None;
        current.session.version = version;
    }

    pub(super) fn note_edit(&mut self, current: &CurrentStep, file: &EditedFile) {
        self.note_edit_after_decisions(current, &file.path);
        if let Some(turn) = self.turn_of(current) {
            turn.add_edit(file);
        }
    }

    pub(super) fn end_turn(&mut self, current: &mut CurrentStep, used_tools: bool) {
        current.session.is_in_turn = false;
        if !current.step.plan_mode {
            current.session.is_planning = false;
        }
        let Some(slot) = self.version_of(current.session) else { return };
        self.item_mut(slot).take_signal(Signal::DialogClosed);
        let is_posted = self.item(slot).is_posted();
        let location = &current.step.location;
        current.session.last_turn_end = Some(location.clone());
        let plan = &mut self.ledger.plans[slot.plan];
        let mut is_unrelated = false;
        if let Some(turn) = plan.work.open_turn(&current.steps.session) {
            is_unrelated = turn.role == TurnRole::Unrelated;
            let has_only_planned = current.step.plan_mode && turn.role != TurnRole::Accepting;
            let has_only_talked = is_posted && !used_tools;
            if turn.edits.is_empty() && (has_only_planned || has_only_talked) {
                plan.work.forget_open_turn(&current.steps.session);
            } else {
                turn.end = TurnEnd::Ended(location.clone());
            }
        }
        if !is_unrelated && plan.origin.since <= location.since {
            self.visit(slot, location);
        }
    }

    /// Ends the open turn, because the session turns to another plan or no hook reported the end.
    fn interrupt_turn(&mut self, current: &CurrentStep) {
        if let Some(turn) = self.turn_of(current) {
            turn.end = TurnEnd::Interrupted(current.step.location.clone());
        }
    }

    /// Whether this prompt has begun a turn already, as an acceptance or through a second hook.
    fn has_turn_just_begun(&mut self, current: &CurrentStep, prompt: &Prompt) -> bool {
        self.turn_of(current).is_some_and(|turn| {
            let is_same_call = turn.start.since == current.step.location.since;
            let is_same_prompt = prompt.is_refusal == (turn.role == TurnRole::Unrelated)
                && prompt.quoted.as_ref().is_none_or(|quoted| *quoted == turn.version);
            (is_same_call && turn.role == TurnRole::Accepting)
                || (is_same_prompt && current.repeats(turn.start.since))
        })
    }

    fn turn_of(&mut self, current: &CurrentStep) -> Option<&mut Turn> {
        let slot = self.version_of(current.session)?;
        self.ledger.plans[slot.plan].work.open_turn(&current.steps.session)
    }

    pub(super) fn open_turn(
        &mut self,
        current: &mut CurrentStep,
        slot: Slot,
        role: TurnRole,
        start: GitLocation,
    ) {
        current.session.has_gone_on = true;
        if role != TurnRole::Unrelated {
            self.visit(slot, &current.step.location);
        }
        let plan = &mut self.ledger.plans[slot.plan];
        // What changed in a past turn can no longer be told from the files.
        if self.mode == Mode::Hook
            && plan.follows_turns()
            && let Some(version) = plan.latest()
        {
            let turn = Turn::new(&current.steps.session, &version.id, role, start);
            plan.work
                .add_turn(Turn { previous_end: current.session.last_turn_end.clone(), ..turn });
        }
    }

    fn visit(&mut self, slot: Slot, location: &GitLocation) {
        let plan = &mut self.ledger.plans[slot.plan];
        if !plan.origin.is_at(location) && plan.movable_version().is_some() {
            plan.work.visit(location);
        }
    }
}
