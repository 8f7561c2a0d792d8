//! Ties each decision to the version that it leads to, or whose work it steers.

use super::{CurrentStep, Mode, Recorder, Slot};
use crate::Redacted;
use crate::hash::hash;
use crate::ledger::hold::Hold;
use crate::ledger::item::{Body, Item, MAX_LATER_EDITS, Occasion, Part};
use crate::ledger::plan::Plan;
use crate::ledger::session::OpenQuestion;
use crate::ledger::step::RedactedInput;
use crate::ledger::text::Text;

impl CurrentStep<'_> {
    pub(super) fn ask(&mut self, question: &RedactedInput) {
        self.session.at = self.step.at;
        self.session.question = Some(OpenQuestion {
            text: question.text.clone().into(),
            plan_mode: self.step.plan_mode,
            branch: self.step.location.branch.clone(),
        });
    }
}

impl Recorder<'_> {
    /// A prompt answers the open question. False if it answers none.
    pub(super) fn answer(&mut self, current: &mut CurrentStep, answer: &RedactedInput) -> bool {
        let Some(question) = current.session.question.take() else {
            let last = self.decisions(current).pop().and_then(|id| self.slot(&id));
            let is_this = |it: &Item| current.repeats(it.at) && it.text() == Some(&answer.text);
            return last.is_some_and(|slot| is_this(self.item(slot)));
        };
        let occasion = if question.plan_mode { Occasion::Planning } else { Occasion::Aside };
        let key = hash([&**question.text, &answer.hash]);
        let body = body(question.text, answer, &[], answer.is_unchecked);
        if let Some(decision) = self.new_decision(current, &key, occasion, body) {
            let plan = self.new_plan(current);
            self.add_participant(current, plan);
            self.put_in(Slot { plan, item: 0 }, decision);
        }
        true
    }

    /// The user answers through the agent's question tool.
    pub(super) fn decide(
        &mut self,
        current: &CurrentStep,
        question: &RedactedInput,
        answer: &RedactedInput,
        options: &[Redacted],
    ) {
        let version = self.version_being_carried_out(current);
        let occasion = match (version, self.mode) {
            (None, _) => Occasion::Planning,
            (Some(_), Mode::Hook) => Occasion::WorkGoingOn,
            // An import cannot tell whether more work followed, and assumes so.
            (Some(_), Mode::Import) => Occasion::WorkDone,
        };
        let key = hash([&question.hash, &answer.hash]);
        let is_unchecked = question.is_unchecked || answer.is_unchecked;
        let body = body(question.text.clone().into(), answer, options, is_unchecked);
        let Some(mut decision) = self.new_decision(current, &key, occasion, body) else { return };
        decision.at = current.time();
        let slot = match version {
            Some(version) => {
                decision.holds.extend(self.item(version).inherited_holds());
                let end = self.ledger.plans[version.plan].end_of_work(version.item);
                Slot { item: end, ..version }
            }
            None => Slot { plan: self.new_plan(current), item: 0 },
        };
        self.add_participant(current, slot.plan);
        self.put_in(slot, decision);
    }

    fn version_being_carried_out(&self, current: &CurrentStep) -> Option<Slot> {
        if current.step.plan_mode {
            return None;
        }
        let slot = self.version_of(current.session)?;
        let plan = &self.ledger.plans[slot.plan];
        let version = self.item(slot);
        let is_on_another_branch = version.is_posted() && !current.is_on_branch_of(plan);
        (version.stands() && !version.is_dropped() && !is_on_another_branch).then_some(slot)
    }

    /// Notes on the session's unsettled decisions that an edit of this file followed them.
    pub(super) fn note_edit_after_decisions(&mut self, current: &CurrentStep, path: &str) {
        for slot in
            self.decisions(current).iter().filter_map(|id| self.slot(id)).collect::<Vec<_>>()
        {
            let is_unsettled = self.is_without_version(slot)
                || self.item(slot).occasion() == Some(Occasion::WorkGoingOn);
            let later_edits = &mut self.item_mut(slot).later_edits;
            if is_unsettled && later_edits.len() < MAX_LATER_EDITS {
                later_edits.insert(path.to_owned());
            }
        }
    }

    /// `None` if this decision is known.
    fn new_decision(
        &mut self,
        current: &CurrentStep,
        key: &str,
        occasion: Occasion,
        body: Body,
    ) -> Option<Item> {
        let parts = [&*current.steps.session, key];
        let known = self.by_identity_of(&parts);
        match known {
            Some(known) if !self.is_overruled(current, known) => {
                // A turn's end reports the whole turn again, in order. So the edits that this
                // report has noted so far came before the decision.
                self.item_mut(known).later_edits.clear();
                return None;
            }
            None if self.is_archived(&parts) => return None,
            _ => {}
        }
        let identity = self.ledger.salted(&parts);
        let mut decision = self.new_item(current, identity, Part::decision(occasion), body);
        if let Some(earlier) = known.map(|known| self.item(known)) {
            if earlier.is_dropped() {
                decision.body = Body::Dropped;
            }
            decision.holds.extend(earlier.inherited_holds());
            decision.holds.extend(earlier.hold_for_what_was_taken_back());
        }
        self.decisions_of.entry(decision.session.clone()).or_default().push(decision.id.clone());
        Some(decision)
    }

    /// Whether a decision has been given another answer since, so that this step returns to it.
    fn is_overruled(&self, current: &CurrentStep, known: Slot) -> bool {
        let earlier = self.item(known);
        let overrules = |later: &Item| {
            let is_between = earlier.at < later.at && later.at < current.time();
            is_between && later.question().is_some() && later.question() == earlier.question()
        };
        let mut decisions = self.decisions(current).into_iter().filter_map(|id| self.slot(&id));
        !self.is_without_version(known) && decisions.any(|slot| overrules(self.item(slot)))
    }

    /// Moves those of the session's decisions that have led to no standing version before this
    /// version.
    pub(super) fn attach_decisions_to(&mut self, current: &CurrentStep, version: &str) {
        self.move_decisions(current, self.decisions(current), version);
    }

    /// A file that the user adds takes along the waiting decisions of the last session here.
    pub(super) fn adopt_decisions(&mut self, current: &CurrentStep, version: &str) {
        let is_waiting_here = |plan: &&Plan| !plan.has_version() && current.is_on_branch_of(plan);
        let waiting = self.ledger.plans.iter().filter(is_waiting_here).flat_map(|plan| &plan.items);
        let Some(last) = waiting.clone().max_by_key(|decision| decision.at) else { return };
        let ids = waiting.filter(|it| it.session == last.session).map(|it| it.id.clone()).collect();
        self.move_decisions(current, ids, version);
    }

    fn move_decisions(&mut self, current: &CurrentStep, decisions: Vec<String>, version: &str) {
        for id in decisions {
            let (Some(from), Some(to)) = (self.slot(&id), self.slot(version)) else { continue };
            if self.item(from).at > current.step.at || !self.may_move_to(from, to) {
                continue;
            }
            let mut decision = self.take_out(from);
            decision.set_occasion(Occasion::Planning);
            decision.later_edits.clear();
            let participant = self.ledger.plans[from.plan].sessions.get(&decision.session).cloned();
            if let Some(to) = self.slot(version) {
                // A plan that a private session has shaped is private too.
                let holds = decision
                    .holds
                    .iter()
                    .filter(|it| matches!(it, Hold::Private | Hold::Requested));
                self.item_mut(to).holds.extend(holds);
                let sessions = &mut self.ledger.plans[to.plan].sessions;
                sessions.entry(decision.session.clone()).or_insert(participant.unwrap_or_default());
                self.put_in(to, decision);
            }
        }
    }

    fn may_move_to(&self, slot: Slot, version: Slot) -> bool {
        let decision = self.item(slot);
        let plan_files = self.ledger.plans[version.plan].files();
        let has_other_work_followed =
            decision.later_edits.iter().any(|it| !plan_files.contains(it));
        if !decision.publications.is_empty() || has_other_work_followed {
            return false;
        }
        let plan = &self.ledger.plans[slot.plan];
        match decision.occasion() {
            // The question was not about the work after all, but about the next plan.
            Some(Occasion::WorkGoingOn) => self.added.contains(self.item(version).id()),
            Some(Occasion::Aside | Occasion::Planning) => {
                !plan.items[slot.item..].iter().any(Item::stands)
            }
            _ => false,
        }
    }

    /// The session's plan is left out of an import, and so are the decisions that led to it.
    pub(super) fn skip_plan_elsewhere(&mut self, current: &mut CurrentStep) {
        current.session.version = None;
        for id in self.decisions(current) {
            let slot = self.slot(&id);
            if let Some(slot) =
                slot.filter(|&it| self.is_without_version(it) && self.added.contains(&id))
            {
                self.take_out(slot);
            }
        }
    }

    /// Keeps the session's asides. A plan has come of them, though that plan is posted on another
    /// branch.
    pub(super) fn keep_asides(&mut self, current: &CurrentStep) {
        for id in self.decisions(current) {
            if let Some(slot) = self.aside(&id) {
                self.item_mut(slot).set_occasion(Occasion::Planning);
            }
        }
    }

    pub(super) fn discard_asides(&mut self, current: &CurrentStep) {
        for id in self.decisions(current) {
            if let Some(slot) = self.aside(&id) {
                self.take_out(slot);
            }
        }
    }

    fn aside(&self, id: &str) -> Option<Slot> {
        self.slot(id).filter(|&slot| self.item(slot).occasion() == Some(Occasion::Aside))
    }

    /// The ids of the session's decisions, oldest first.
    fn decisions(&self, current: &CurrentStep) -> Vec<String> {
        self.decisions_of.get(&current.steps.session).cloned().unwrap_or_default()
    }

    pub(super) fn is_without_version(&self, decision: Slot) -> bool {
        !self.ledger.plans[decision.plan].has_version()
    }
}

fn body(question: Text, answer: &RedactedInput, options: &[Redacted], is_unchecked: bool) -> Body {
    let options = options.iter().cloned().map(Text::from).collect();
    Body::Text {
        text: answer.text.clone().into(),
        question: Some(question),
        options,
        is_unchecked,
        linked_text: None,
    }
}
