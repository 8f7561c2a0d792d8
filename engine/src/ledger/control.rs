//! What the user's commands do to the ledger. Each takes full ids.

mod edit;
mod retraction;

use std::collections::HashSet;

use jiff::Timestamp;

pub use self::retraction::Leftovers;
use super::Ledger;
use super::hold::Hold;
use super::item::{Body, Item, Occasion, UserEdit, short_id};
use super::next::Policy;
use super::outbox::Publication;
use super::placement::{Clue, GitLocation, Progress};
use super::plan::Plan;
use super::text::Text;
use super::verdict::Signal;
use crate::reading::Choice;
use crate::{Error, Redacted, Result};

impl Ledger {
    /// `sync ID`: overrules an item's hold and verdict, and brings it here unless it is on a pull
    /// request already.
    pub fn release(&mut self, id: &str, here: &GitLocation) -> Result<()> {
        let Some((index, position)) = self.locate(id) else { return Ok(()) };
        let plan = &mut self.plans[index];
        let item = &plan.items[position];
        if item.text().is_none() {
            let error = Error::new(format!("the text of {} was removed", short_id(id)));
            return Err(error.hint("`plan-to-git add FILE` takes a plan from a file"));
        }
        plan.active_at = plan.active_at.max(here.since);
        plan.declined_by.clear();
        let item = &mut plan.items[position];
        if item.was_cut_on_forge() && item.publications.is_empty() {
            // The comment that was cut is gone, and the user wants the stored text posted.
            item.edit = Some(UserEdit::Removed);
        }
        if plan.items[position].is_version() {
            self.release_version(index, position, here)?;
        } else {
            self.release_decision(index, position, here);
        }
        self.remove_empty_plans();
        Ok(())
    }

    fn release_version(&mut self, index: usize, position: usize, here: &GitLocation) -> Result<()> {
        let plan = &mut self.plans[index];
        let (earlier, later) = plan.items.split_at_mut(position + 1);
        let version = &mut earlier[position];
        if !version.is_posted() {
            let takes_its_place =
                |it: &&Item| it.is_approved() && (it.is_posted() || it.text().is_some());
            if let Some(later) = later.iter().rfind(takes_its_place) {
                let id = short_id(&version.id);
                let message = format!("{id} has a later version, {}", short_id(&later.id));
                return Err(Error::new(message).hint("`sync` that one, or `drop` it first"));
            }
            later.iter_mut().for_each(|item| item.take_signal(Signal::PassedOver));
        }
        version.take_signal(Signal::Released);
        version.holds.clear();
        version.cancel_owed();
        let is_pinned = version.is_pinned();
        let end = plan.end_of_work(position);
        for decision in plan.items[..end].iter_mut().filter(|item| !item.is_version()) {
            decision.holds.retain(|hold| *hold == Hold::Retracted);
            decision.cancel_owed();
        }
        // Work that came to the default branch without a pull request keeps its commit, for notes.
        if is_pinned || (plan.progress() == Progress::Landed && here.is_trunk) {
            return Ok(());
        }
        let unsent = if plan.is_at(here) { None } else { plan.split_off_unsent() };
        match unsent {
            Some(mut unsent) => {
                unsent.put_at(here);
                self.plans.push(unsent);
            }
            None => plan.put_at(here),
        }
        Ok(())
    }

    /// A decision goes with its plan if the plan is on this branch and can go, and otherwise alone.
    fn release_decision(&mut self, index: usize, position: usize, here: &GitLocation) {
        let plan = &mut self.plans[index];
        let was_cut = plan.items[position].choice(plan.latest()) != Choice::Whole;
        let decision = &mut plan.items[position];
        decision.holds.clear();
        decision.publish_whole_answer();
        if decision.occasion() == Some(Occasion::WorkGoingOn) {
            decision.set_occasion(Occasion::WorkDone);
        }
        if was_cut && decision.is_posted() {
            let ids = [decision.id.clone()];
            self.replace_messages(&ids);
            return;
        }
        let decision = &plan.items[position];
        let current = plan.current(Policy::default());
        let is_settled = plan.settled_items(current).iter().any(|item| item.id == decision.id);
        let can_go = current.is_some_and(|it| it.holds.is_empty() && it.text().is_some());
        if decision.is_pinned() || (is_settled && can_go && plan.is_at(here)) {
            return;
        }
        let mut decision = plan.items.remove(position);
        decision.set_occasion(Occasion::Alone);
        let mut alone = Plan::new(vec![decision], here.clone(), here.since);
        alone.put_at(here);
        self.plans.push(alone);
    }

    /// These decisions go out with their whole answers, and do so again if they are posted anew.
    pub fn publish_whole_answers(&mut self, ids: &HashSet<&str>) {
        self.items_mut().filter(|it| ids.contains(it.id())).for_each(Item::publish_whole_answer);
    }

    /// Forgets items for good.
    pub fn drop_items(&mut self, ids: &[String]) {
        let copies = self.copies_of(ids);
        for item in self.items_mut().filter(|item| copies.contains(&item.id)) {
            item.body = Body::Dropped;
            item.publications.retain(Publication::was_tried);
        }
    }

    /// Removes all text. An item stays, without its text, if it was sent or kept back, so that the
    /// same text is not posted again.
    pub fn clear(&mut self, now: Timestamp) {
        self.sessions.values_mut().for_each(|session| session.forget());
        self.forget_idle_sessions(now);
        let is_remembered = |item: &Item| item.is_kept_back() || !item.publications.is_empty();
        for plan in &mut self.plans {
            // The versions before a remembered one stay too, or an import would add them as new.
            let last = plan.items.iter().rposition(|item| item.is_version() && is_remembered(item));
            let later = plan.items.split_off(last.map_or(0, |position| position + 1));
            plan.items.retain(|item| item.is_version() || is_remembered(item));
            plan.items.extend(later.into_iter().filter(is_remembered));
            plan.work = Default::default();
            plan.document = None;
        }
        self.remove_empty_plans();
        for item in self.items_mut().filter(|item| !item.is_dropped()) {
            item.body = if item.edit.is_some() { Body::Dropped } else { Body::Cleared };
        }
    }

    /// Takes out again the items that an import has added, unless their plan is here.
    pub fn remove_imported_elsewhere(&mut self, added: &HashSet<String>, here: &GitLocation) {
        for plan in self.plans.iter_mut().filter(|plan| !plan.is_at(here)) {
            plan.items.retain(|item| !added.contains(&item.id));
        }
        self.remove_empty_plans();
    }

    /// Dates the plans that an import leaves held by their sessions, so that they move to the
    /// archive like any other old plan.
    pub fn leave_imported(&mut self, added: &HashSet<String>) {
        for plan in &mut self.plans {
            if plan.items.iter().all(|item| added.contains(&item.id)) {
                plan.active_at = plan.items.iter().map(Item::at).max().unwrap_or(plan.active_at);
            }
        }
    }

    /// Dates the imported plans at a location to now, so that they stay out of the archive for
    /// `sync` or `hold --off`.
    pub fn renew_imported(&mut self, here: &GitLocation) {
        for plan in self.plans.iter_mut().filter(|plan| plan.is_at(here)) {
            if plan.items.iter().any(|item| item.strongest_hold() == Some(Hold::Imported)) {
                plan.active_at = here.since;
            }
        }
    }

    /// Replaces the texts of some items, and of a branch's open questions, by cleaner ones.
    pub fn scrub(
        &mut self,
        ids: &HashSet<&str>,
        branch: Option<&str>,
        cleaned: impl Fn(&Redacted) -> Option<Redacted>,
    ) {
        let replace = |text: &mut Text| {
            if let Some(clean) = cleaned(text).filter(|clean| *clean != **text) {
                *text = clean.into();
            }
        };
        for item in self.items_mut().filter(|item| ids.contains(item.id())) {
            if let Body::Text { text, question, options, is_unchecked, linked_text } =
                &mut item.body
            {
                replace(text);
                question.iter_mut().chain(options).chain(linked_text).for_each(replace);
                *is_unchecked = false;
            }
        }
        let questions = self.sessions.values_mut().filter_map(|it| it.question.as_mut());
        for question in questions.filter(|question| question.branch.as_deref() == branch) {
            replace(&mut question.text);
        }
    }

    /// The ids of these items and of their copies. A plan that was returned to is stored twice.
    fn copies_of(&self, ids: &[String]) -> Vec<String> {
        let named: Vec<_> = ids.iter().filter_map(|id| self.item(id)).collect();
        let copies =
            self.items().filter(|(_, item)| named.iter().any(|(_, it)| it.is_same_as(item)));
        copies.map(|(_, item)| item.id.clone()).collect()
    }
}

impl Plan {
    /// Moves the plan to the branch that the user has chosen, and keeps the commit at which it was
    /// made.
    fn put_at(&mut self, here: &GitLocation) {
        let commit = self.origin.commit.take();
        self.relocate(GitLocation { commit, ..here.clone() }, Clue::User);
    }
}
