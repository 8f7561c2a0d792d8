//! Tells whether a plan is new, a revision, a repeat or a return, and records its verdict.

use super::Recorder;
use super::likeness::alike;
use crate::Status;
use crate::state::{Hold, Item, Kind};
use crate::step::{Proposal, Step, Story};

/// Some thirty comments' worth. A longer plan is more likely an accident than a plan.
pub const MAX_PLAN_MIB: usize = 2;

impl Recorder<'_> {
    /// Returns the item that now stands for this text. `planning` says that the session has been
    /// in plan mode ever since its last plan.
    pub(super) fn plan(
        &mut self,
        story: &Story,
        step: &Step,
        plan: &Proposal,
        planning: bool,
    ) -> usize {
        let last = self.index.last_plan.get(&story.session).copied();
        let known = self.known(&[&plan.draft.hash]);
        if let Some(last) = last.filter(|&last| Some(last) != known) {
            // Only one dialog is open at a time, so an earlier one has closed without approval.
            let last = &mut self.state.items[last];
            if last.status == Status::Pending && last.at <= step.at {
                last.status = Status::Rejected;
            }
        }
        let items = &self.state.items;
        let revised = || last.filter(|&last| revises(&items[last], plan, step, planning));
        let Some(known) = known else {
            let revised = revised().or_else(|| self.edited_elsewhere(step, plan));
            return self.add_plan(story, step, plan, revised);
        };

        let (item, versions) = (&items[known], self.versions_of(known));
        let is_news = self.live || versions.iter().all(|&it| items[it].at < step.at);
        let is_latest =
            versions.iter().all(|&it| it <= known || items[it].status == Status::Rejected);
        if is_news && !is_latest && !plan.verdict && !item.dropped {
            let returns = last.filter(|&last| items[last].plan == item.plan);
            if returns.is_some() || item.sent.is_empty() {
                return self.add_plan(story, step, plan, returns.or_else(revised));
            }
        }
        // History can bring to light earlier versions of a known plan. They are not worth adding.
        let first_new = self.first_new;
        let follows_new = known < first_new && last.is_some_and(|last| last >= first_new);
        if follows_new && plan.status != Status::Rejected {
            let earlier = revised().map(|last| self.versions_of(last).to_vec());
            self.discarded.extend(earlier.into_iter().flatten().filter(|&it| it >= first_new));
        }

        let item = &mut self.state.items[known];
        item.status =
            status_after(item.status, plan.status, is_news && !item.is_posted(self.sinks));
        if is_news && (is_latest || !plan.verdict) {
            (item.session, item.at) = (story.session.clone(), step.at);
        }
        if is_news && !plan.verdict && !item.dropped && !item.is_posted(self.sinks) {
            item.place = step.place.clone();
            item.hold.take_if(|hold| *hold == Hold::BranchDeleted);
            item.text.get_or_insert_with(|| plan.draft.text.clone().into());
        }
        known
    }

    /// A plan can be edited and approved into a new session. This finds what it was edited from.
    fn edited_elsewhere(&self, step: &Step, plan: &Proposal) -> Option<usize> {
        if plan.status != Status::Accepted {
            return None;
        }
        let was_shown = |item: &Item| item.kind == Kind::Plan && item.place.is_at(&step.place);
        let position = self.state.items.iter().rposition(was_shown)?;
        let item = &self.state.items[position];
        let is_unapproved = matches!(item.status, Status::Pending | Status::Rejected);
        (is_unapproved && alike(item.text.as_ref()?, &plan.draft.text)).then_some(position)
    }

    fn add_plan(
        &mut self,
        story: &Story,
        step: &Step,
        plan: &Proposal,
        revised: Option<usize>,
    ) -> usize {
        let mut item = self.item(story, step, Kind::Plan, &[&plan.draft.hash], &plan.draft);
        item.status = plan.status;
        item.plan = revised.map_or(Some(item.id.clone()), |it| self.state.items[it].plan.clone());
        item.hold = (plan.draft.text.len() > MAX_PLAN_MIB << 20).then_some(Hold::Oversized);
        self.push(item)
    }

    /// Without a hash, it is the session's last plan that is accepted.
    pub(super) fn accept(&mut self, story: &Story, step: &Step, hash: Option<&str>) {
        let last = self.index.last_plan.get(&story.session).copied();
        let Some(position) = hash.map_or(last, |hash| self.known(&[hash])) else { return };
        let item = &mut self.state.items[position];
        if item.status != Status::Rejected || hash.is_some() {
            item.status = Status::Accepted;
            // An acceptance that clears the context carries the plan into a new session.
            item.session = story.session.clone();
            self.lead_up_to(position, story, step);
        }
    }

    /// All versions of the plan to which an item belongs, oldest first.
    pub(super) fn versions_of(&self, position: usize) -> &[usize] {
        let plan = self.state.items[position].plan.as_deref().unwrap_or_default();
        self.index.versions.get(plan).map_or(&[], Vec::as_slice)
    }
}

/// Whether a session's next plan revises its last one.
fn revises(last: &Item, plan: &Proposal, step: &Step, planning: bool) -> bool {
    let one_stretch = planning && step.plan_mode && last.place.is_at(&step.place);
    one_stretch || last.text.as_ref().is_some_and(|last| alike(last, &plan.draft.text))
}

/// Acceptance is final, since an approval into a new session is logged as a rejection of the old.
fn status_after(old: Status, reported: Status, is_open: bool) -> Status {
    match (old, reported) {
        (Status::Accepted, _) | (_, Status::Accepted) => Status::Accepted,
        (Status::Pending, Status::Rejected) => Status::Rejected,
        _ if !is_open => old,
        (Status::Proposed, Status::Pending) => Status::Proposed,
        (_, new) => new,
    }
}
