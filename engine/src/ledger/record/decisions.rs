//! Ties each decision to the version that it leads to, or whose work it steers.

use super::{Moment, Recorder, Slot};
use crate::hash::hash;
use crate::ledger::item::{Body, Item, Occasion, Part};
use crate::ledger::session::OpenQuestion;
use crate::ledger::step::RedactedInput;
use crate::ledger::text::Text;

impl Moment<'_> {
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
    pub(super) fn answer(&mut self, moment: &mut Moment, answer: &RedactedInput) -> bool {
        let Some(question) = moment.session.question.take() else {
            let last = self.decisions(moment).pop().and_then(|id| self.slot(&id));
            let is_this = |it: &Item| moment.repeats(it.at) && it.text() == Some(&answer.text);
            return last.is_some_and(|slot| is_this(self.item(slot)));
        };
        let occasion = if question.plan_mode { Occasion::Planning } else { Occasion::Aside };
        let key = hash([&**question.text, &answer.hash]);
        let body = body(question.text, answer, answer.is_unchecked);
        if let Some(decision) = self.new_decision(moment, &key, occasion, body) {
            let plan = self.new_plan(moment);
            self.put_in(Slot { plan, item: 0 }, decision);
        }
        true
    }

    /// The user answers through the agent's question tool.
    pub(super) fn decide(
        &mut self,
        moment: &Moment,
        question: &RedactedInput,
        answer: &RedactedInput,
    ) {
        let version = self.version_being_carried_out(moment);
        let occasion = if version.is_some() { Occasion::WorkGoingOn } else { Occasion::Planning };
        let key = hash([&question.hash, &answer.hash]);
        let is_unchecked = question.is_unchecked || answer.is_unchecked;
        let body = body(question.text.clone().into(), answer, is_unchecked);
        let Some(mut decision) = self.new_decision(moment, &key, occasion, body) else { return };
        let slot = match version {
            Some(version) => {
                decision.holds.extend(self.item(version).inherited_holds());
                let end = self.ledger.plans[version.plan].end_of_work(version.item);
                Slot { item: end, ..version }
            }
            None => Slot { plan: self.new_plan(moment), item: 0 },
        };
        self.put_in(slot, decision);
    }

    fn version_being_carried_out(&self, moment: &Moment) -> Option<Slot> {
        if moment.step.plan_mode || moment.session.is_on_other_work {
            return None;
        }
        let slot = self.version_of(moment.session)?;
        let plan = &self.ledger.plans[slot.plan];
        let version = self.item(slot);
        let has_stayed_behind = version.is_posted() && !moment.is_with(plan);
        (version.stands() && !version.is_dropped() && !has_stayed_behind).then_some(slot)
    }

    /// `None` if this decision is known.
    fn new_decision(
        &mut self,
        moment: &Moment,
        key: &str,
        occasion: Occasion,
        body: Body,
    ) -> Option<Item> {
        let parts = [&*moment.steps.session, key];
        let is_known = match self.known(&parts) {
            Some(known) => !self.is_overruled(moment, known),
            None => self.is_archived(&parts),
        };
        if is_known {
            return None;
        }
        let identity = self.ledger.salted(&parts);
        let decision = self.new_item(moment, identity, Part::Decision { occasion }, body);
        self.decisions_of.entry(decision.session.clone()).or_default().push(decision.id.clone());
        Some(decision)
    }

    /// Whether a decision has been given another answer since, so that this step returns to it.
    fn is_overruled(&self, moment: &Moment, known: Slot) -> bool {
        let earlier = self.item(known);
        let overrules = |later: &Item| {
            let is_between = earlier.at < later.at && later.at < moment.step.at;
            is_between && later.question().is_some() && later.question() == earlier.question()
        };
        let mut decisions = self.decisions(moment).into_iter().filter_map(|id| self.slot(&id));
        !self.is_loose(known) && decisions.any(|slot| overrules(self.item(slot)))
    }

    /// The session's decisions that have led to no standing version have now led to this one.
    pub(super) fn lead_up_to(&mut self, moment: &Moment, version: &str) {
        for id in self.decisions(moment) {
            let (Some(from), Some(to)) = (self.slot(&id), self.slot(version)) else { continue };
            if self.item(from).at > moment.step.at || !self.is_free_for(from, to) {
                continue;
            }
            let mut decision = self.take_out(from);
            decision.set_occasion(Occasion::Planning);
            if let Some(to) = self.slot(version) {
                self.put_in(to, decision);
            }
        }
    }

    fn is_free_for(&self, slot: Slot, version: Slot) -> bool {
        let decision = self.item(slot);
        if !decision.publications.is_empty() {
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
    pub(super) fn pass_over(&mut self, moment: &mut Moment) {
        moment.session.version = None;
        for id in self.decisions(moment) {
            let slot = self.slot(&id);
            if let Some(slot) = slot.filter(|&it| self.is_loose(it) && self.added.contains(&id)) {
                self.take_out(slot);
            }
        }
    }

    /// A plan has come of them, though not one that they can go out with.
    pub(super) fn keep_asides(&mut self, moment: &Moment) {
        for id in self.decisions(moment) {
            if let Some(slot) = self.aside(&id) {
                self.item_mut(slot).set_occasion(Occasion::Planning);
            }
        }
    }

    pub(super) fn discard_asides(&mut self, moment: &Moment) {
        for id in self.decisions(moment) {
            if let Some(slot) = self.aside(&id) {
                self.take_out(slot);
            }
        }
    }

    fn aside(&self, id: &str) -> Option<Slot> {
        self.slot(id).filter(|&slot| self.item(slot).occasion() == Some(Occasion::Aside))
    }

    /// The ids of the session's decisions, oldest first.
    fn decisions(&self, moment: &Moment) -> Vec<String> {
        self.decisions_of.get(&moment.steps.session).cloned().unwrap_or_default()
    }

    fn is_loose(&self, decision: Slot) -> bool {
        self.ledger.plans[decision.plan].versions().next().is_none()
    }
}

fn body(question: Text, answer: &RedactedInput, is_unchecked: bool) -> Body {
    Body::Text { text: answer.text.clone().into(), question: Some(question), is_unchecked }
}
