//! What the user's commands do to the ledger. Each takes full ids.

mod retraction;

use std::collections::HashSet;

use jiff::Timestamp;

use super::Ledger;
use super::item::{Body, Hold, Item, Occasion, short_id};
use super::next::Policy;
use super::placement::{Clue, GitLocation};
use super::plan::Plan;
use super::text::Text;
use super::verdict::Sign;
use crate::{Error, Redacted, Result};

impl Ledger {
    /// `sync ID`: overrules an item's hold and verdict, and brings it here unless it is on a pull
    /// request already.
    pub fn release(&mut self, id: &str, here: &GitLocation) -> Result<()> {
        let Some((index, position)) = self.locate(id) else { return Ok(()) };
        let plan = &mut self.plans[index];
        let item = &plan.items[position];
        if item.text().is_none() && !item.is_posted() {
            let error = Error::new(format!("the text of {} was removed", short_id(id)));
            return Err(error.hint("`plan-to-git add FILE` takes a plan from a file"));
        }
        plan.active_at = plan.active_at.max(here.since);
        plan.declined_by.clear();
        plan.finish_work_decisions(here.since);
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
            later.iter_mut().for_each(|item| item.take_sign(Sign::PassedOver));
        }
        version.take_sign(Sign::Released);
        version.hold = None;
        let is_pinned = version.is_pinned();
        let end = plan.end_of_work(position);
        for decision in plan.items[..end].iter_mut().filter(|item| !item.is_version()) {
            decision.hold.take_if(|hold| *hold != Hold::Retracted);
        }
        if is_pinned {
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

    /// A decision goes with its plan if that is here and can go, and otherwise alone.
    fn release_decision(&mut self, index: usize, position: usize, here: &GitLocation) {
        let plan = &mut self.plans[index];
        plan.items[position].hold = None;
        let decision = &plan.items[position];
        let current = plan.current(Policy::default());
        let is_settled = plan.settled_items(current).iter().any(|item| item.id == decision.id);
        let can_go = current.is_some_and(|it| it.hold.is_none() && it.text().is_some());
        if decision.is_pinned() || (is_settled && can_go && plan.is_at(here)) {
            return;
        }
        let mut decision = plan.items.remove(position);
        decision.set_occasion(Occasion::Alone);
        let mut alone = Plan::new(vec![decision], here.clone(), here.since);
        alone.put_at(here);
        self.plans.push(alone);
    }

    /// Holds these items. A held version passes its hold on to its revisions.
    pub fn hold(&mut self, ids: &[String], hold: Hold) {
        for item in self.items_mut().filter(|item| ids.contains(&item.id)) {
            item.add_hold(hold);
        }
    }

    /// Holds an item while it is being edited. False if it was held already.
    pub fn hold_for_edit(&mut self, id: &str) -> bool {
        let free = self.items_mut().find(|item| item.id == id && item.hold.is_none());
        free.map(|item| item.add_hold(Hold::User)).is_some()
    }

    /// Lifts what `hold` or an import has put on the items that `is_meant` picks by id.
    pub fn lift_holds(&mut self, is_meant: impl Fn(&str) -> bool, up_to: Hold) {
        for item in self.items_mut().filter(|item| is_meant(&item.id)) {
            item.hold.take_if(|hold| *hold <= up_to);
        }
    }

    /// Holds all that a branch has and gets.
    pub fn hold_branch(&mut self, here: &GitLocation) {
        if !self.holds_branch(here) {
            self.held_branches.push(here.clone());
        }
        for index in 0..self.plans.len() {
            if self.plans[index].is_at(here) {
                self.apply_branch_hold(index);
            }
        }
    }

    pub fn lift_branch_hold(&mut self, here: &GitLocation) {
        self.held_branches.retain(|held| !held.is_at(here));
        let plans = self.plans.iter_mut().filter(|plan| plan.is_at(here));
        plans.flat_map(|plan| &mut plan.items).for_each(Item::lift_light_hold);
    }

    /// Holds all that is not posted, since a copy of the ledger cannot know what has been.
    pub fn hold_as_restored(&mut self) {
        let unsent = self.items_mut().filter(|item| !item.is_posted());
        unsent.for_each(|item| item.add_hold(Hold::Restored));
    }

    /// Replaces an item's text. Its identity stays, so the original does not come back.
    pub fn edit(&mut self, id: &str, question: Option<Redacted>, text: Redacted) {
        let Some((_, item)) = self.item(id) else { return };
        let kept: HashSet<_> = question.iter().chain([&text]).flat_map(|it| lines(it)).collect();
        let removed = item.texts().flat_map(|it| lines(it)).filter(|line| !kept.contains(line));
        let removed: Vec<_> = removed.map(|line| self.salted(&[line])).collect();
        let question = question.map(Text::from);
        let body = Body::Text { text: text.into(), question, is_unchecked: false };
        let copies = self.copies_of(&[id.to_owned()]);
        for copy in
            self.items_mut().filter(|item| copies.contains(&item.id) && item.text().is_some())
        {
            copy.body = body.clone();
            copy.removed_lines.get_or_insert_default().extend(removed.iter().cloned());
        }
        self.replace_messages(&copies);
    }

    /// Whether a new version has a line that the user took out of an earlier one.
    pub(super) fn undoes_edit(&self, plan: &Plan, version: &Item) -> bool {
        let removed: HashSet<_> =
            plan.versions().flat_map(|it| &it.removed_lines).flatten().collect();
        let mut lines = version.text().into_iter().flat_map(|text| lines(text));
        !removed.is_empty() && lines.any(|line| removed.contains(&self.salted(&[line])))
    }

    /// Forgets items for good.
    pub fn drop_items(&mut self, ids: &[String]) {
        let copies = self.copies_of(ids);
        for item in self.items_mut().filter(|item| copies.contains(&item.id)) {
            item.body = Body::Dropped;
            item.publications.retain(|it| it.may_be_out());
        }
    }

    /// Removes all text, and all that need not be remembered to keep something from coming back.
    pub fn clear(&mut self, now: Timestamp) {
        self.sessions.values_mut().for_each(|session| session.forget());
        self.forget_idle_sessions(now);
        let is_remembered = |item: &Item| {
            let is_kept_back = item.hold.is_some_and(|hold| hold >= Hold::Private);
            item.is_dropped()
                || item.removed_lines.is_some()
                || !item.publications.is_empty()
                || is_kept_back
        };
        for plan in &mut self.plans {
            // An import would take the versions before a remembered one for news.
            let last = plan.items.iter().rposition(|item| item.is_version() && is_remembered(item));
            let later = plan.items.split_off(last.map_or(0, |position| position + 1));
            plan.items.retain(|item| item.is_version() || is_remembered(item));
            plan.items.extend(later.into_iter().filter(is_remembered));
            plan.work = Default::default();
        }
        self.remove_empty_plans();
        for item in self.items_mut().filter(|item| !item.is_dropped()) {
            item.body = if item.removed_lines.is_some() { Body::Dropped } else { Body::Cleared };
        }
    }

    /// Takes out again the items that an import has added, unless their plan is here.
    pub fn remove_strays(&mut self, added: &HashSet<String>, here: &GitLocation) {
        for plan in self.plans.iter_mut().filter(|plan| !plan.is_at(here)) {
            plan.items.retain(|item| !added.contains(&item.id));
        }
        self.remove_empty_plans();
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
            if let Body::Text { text, question, is_unchecked } = &mut item.body {
                replace(text);
                question.iter_mut().for_each(replace);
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
    /// The user has chosen its branch. The commit at which it was made stays on record.
    fn put_at(&mut self, here: &GitLocation) {
        let commit = self.origin.commit.take();
        self.relocate(GitLocation { commit, ..here.clone() }, Clue::User);
        self.work = Default::default();
    }
}

/// The lines that say something.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.trim_start_matches(|c: char| !c.is_alphabetic()));
    lines.map(str::trim_end).filter(|line| !line.is_empty())
}
