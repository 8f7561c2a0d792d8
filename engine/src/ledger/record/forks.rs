//! What a session takes on from another session's plan, though it has not made or accepted it.

use super::{CurrentStep, Recorder};
use crate::ledger::placement::GitLocation;
use crate::ledger::plan::Plan;
use crate::ledger::step::{Step, StepKind};
use crate::ledger::work::TurnRole;
use crate::reading::Mentions;
use crate::reading::paths::is_commonly_changed;

impl Recorder<'_> {
    /// A fork goes on with its original's waiting decisions, request for a hold, and plan.
    pub(super) fn fork(&mut self, current: &mut CurrentStep, key: &str, turn_start: &GitLocation) {
        if current.session.version.is_some() {
            return;
        }
        let mut waiting = self.decisions_of.get(key).cloned().unwrap_or_default();
        waiting.retain(|id| self.slot(id).is_some_and(|slot| self.is_without_version(slot)));
        self.decisions_of.entry(current.steps.session.clone()).or_default().splice(..0, waiting);

        let Some(original) = self.ledger.sessions.get(key).cloned() else { return };
        if original.requested_hold.is_some() {
            self.hold_on_request(current);
        }
        // People fork to try another way. Such a plan must not replace the original's.
        let brings_a_plan = |step: &Step| matches!(step.kind, StepKind::Plan(_));
        let is_planning = current.step.plan_mode || current.steps.steps.iter().any(brings_a_plan);
        if !is_planning && let Some(slot) = self.version_of(&original) {
            self.switch_to(current, original.version);
            let role = if original.has_gone_on { TurnRole::Later } else { TurnRole::First };
            self.open_turn(current, slot, role, turn_start.clone());
        }
    }

    /// A session that holds its plans back may be carrying out one that it was given in a way that
    /// no hook sees, as by its path. So it holds each plan whose work it seems to begin.
    pub(super) fn hold_plans_of_edited_files(&mut self, current: &CurrentStep) {
        if current.session.holds().next().is_none() || current.session.version.is_some() {
            return;
        }
        let edited = current.steps.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Edit(file) if !is_commonly_changed(&file.path) => Some(&file.path),
            _ => None,
        });
        let edited: Vec<_> = edited.collect();
        if edited.is_empty() {
            return;
        }
        let is_begun_here = |plan: &Plan| {
            if plan.movable_version().is_none() || !plan.lines().is_empty() {
                return false;
            }
            let mentions = Mentions::of(plan.text());
            edited.iter().any(|path| mentions.names(path))
        };
        for index in 0..self.ledger.plans.len() {
            if is_begun_here(&self.ledger.plans[index]) {
                self.add_participant(current, index);
            }
        }
    }
}
