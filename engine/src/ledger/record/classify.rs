//! Tells whether a plan that arrives is new, a revision, a repeat or a return. It changes nothing.

use super::{CurrentStep, Mode, Recorder, Slot};
use crate::ledger::item::Item;
use crate::ledger::plan::Plan;
use crate::ledger::step::Proposal;
use crate::ledger::verdict::{Signal, Verdict};
use crate::reading::alike;

/// What an arriving plan is to the stored ones.
#[derive(Clone, Copy)]
pub(super) enum Arrival {
    New,
    /// A new text for the plan with this index.
    Revision(usize),
    /// A stored text comes again.
    Repeat(Slot),
    /// A stored text comes again after later versions, and so is a version once more: of the plan
    /// with this index, or of a new one.
    Return(Option<usize>),
    /// An agent reports a whole turn again at its end, when the session has moved on.
    LateReport(Slot),
    /// It was posted or kept back long ago.
    Archived,
}

impl Recorder<'_> {
    pub(super) fn classify(&self, current: &CurrentStep, proposal: &Proposal) -> Arrival {
        let last = self.version_of(current.session);
        let revised = || self.revised_plan(current, proposal, last);
        let known = self.by_identity_of(&[&proposal.input.hash]);
        if let Some(revised) = proposal.revises.as_deref().and_then(|id| self.slot(id)) {
            let plan = &self.ledger.plans[revised.plan];
            let is_latest =
                |slot: &Slot| plan.latest().map(Item::id) == Some(self.item(*slot).id());
            let repeated = known.filter(|it| is_latest(it) && plan.document == proposal.document);
            return repeated.map_or(Arrival::Revision(revised.plan), Arrival::Repeat);
        }
        let Some(known) = known else {
            if self.is_archived(&[&proposal.input.hash]) {
                return Arrival::Archived;
            }
            let revised = revised().or_else(|| self.edited_elsewhere(current, proposal));
            return revised.map_or(Arrival::New, Arrival::Revision);
        };
        let version = self.item(known);
        let has_moved_on = self.mode == Mode::Hook && last.is_some_and(|last| last != known);
        let is_new_acceptance =
            proposal.signal == Signal::Accepted && version.verdict() != Some(Verdict::Accepted);
        if has_moved_on && proposal.is_report && !is_new_acceptance {
            return Arrival::LateReport(known);
        }
        let later = &self.ledger.plans[known.plan].items[known.item + 1..];
        let may_return = self.is_put_forward(current, proposal, known) && version.edit.is_none();
        if !may_return || !later.iter().any(Item::stands) {
            Arrival::Repeat(known)
        } else if last.is_some_and(|last| last.plan == known.plan) {
            Arrival::Return(Some(known.plan))
        } else if version.is_posted() {
            Arrival::Repeat(known)
        } else {
            Arrival::Return(revised())
        }
    }

    /// Whether a stored text is proposed anew, and not only reported or read again by an import.
    pub(super) fn is_put_forward(
        &self,
        current: &CurrentStep,
        proposal: &Proposal,
        known: Slot,
    ) -> bool {
        self.is_news(current, known) && !proposal.is_report && !self.item(known).is_dropped()
    }

    /// Whether a step is later than every stored version of a plan. A hook's step always is.
    pub(super) fn is_news(&self, current: &CurrentStep, known: Slot) -> bool {
        let mut versions = self.ledger.plans[known.plan].versions();
        self.mode == Mode::Hook || versions.all(|version| version.at < current.step.at)
    }

    /// The index of the session's plan, if a text revises it. A plan file says itself what it revises.
    pub(super) fn revised_plan(
        &self,
        current: &CurrentStep,
        proposal: &Proposal,
        last: Option<Slot>,
    ) -> Option<usize> {
        if proposal.is_plan_file() {
            return None;
        }
        let last = last?;
        revises(current, proposal, &self.ledger.plans[last.plan], self.item(last))
            .then_some(last.plan)
    }

    /// Finds the plan from which this one was edited. A user can edit a plan in its dialog, and
    /// approve the result into a new session.
    fn edited_elsewhere(&self, current: &CurrentStep, proposal: &Proposal) -> Option<usize> {
        if proposal.signal != Signal::Accepted {
            return None;
        }
        let is_candidate = |plan: &Plan| current.is_on_branch_of(plan) && plan.has_version();
        let index = self.ledger.plans.iter().rposition(is_candidate)?;
        let version = self.ledger.plans[index].versions().next_back()?;
        let was_shown =
            matches!(version.verdict()?, Verdict::Awaited | Verdict::Dismissed | Verdict::Rejected);
        (was_shown && alike(version.text()?, &proposal.input.text)).then_some(index)
    }
}

/// Whether a session's next plan revises its last one.
fn revises(current: &CurrentStep, proposal: &Proposal, plan: &Plan, last: &Item) -> bool {
    let is_here = current.is_on_branch_of(plan);
    let is_same_file = proposal.document.is_some();
    if is_here && current.session.is_planning && current.step.plan_mode {
        return true;
    }
    // Unrelated plans are made side by side on a trunk, and leave it for their own branches.
    if is_here && is_same_file && !plan.is_on_trunk() {
        return true;
    }
    let new = &proposal.input.text;
    let Some(old) = last.text() else { return false };
    let has_same_title = old.title() == new.title();
    let is_alike = alike(old, new);
    if is_here && is_same_file {
        return is_alike || has_same_title;
    }
    if !is_alike {
        return false;
    }
    if is_here {
        return has_same_title || !plan.is_on_trunk();
    }
    let is_unsent = plan.versions().all(|version| version.publications.is_empty());
    is_unsent && has_same_title && (plan.is_on_trunk() || !last.is_approved())
}
