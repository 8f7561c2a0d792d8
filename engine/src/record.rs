//! Applies steps to the state: tells repeats from revisions, and ties decisions to plans.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use crate::hash::hash;
use crate::likeness::alike;
use crate::state::{Hold, Item, Kind, OpenQuestion, State, Talk};
use crate::step::{Act, Draft, Step, Story};
use crate::{Redacted, Status};

/// Some thirty comments' worth. A longer plan is more likely an accident than a plan.
pub const MAX_PLAN_MIB: usize = 2;
const TALK_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct Recorder<'a> {
    state: &'a mut State,
    sinks: &'a [String],
    /// Steps are happening now. An import's steps may have been seen before.
    live: bool,
    /// The items from here on are new.
    first_new: usize,
    /// The latest item with each identity.
    by_identity: HashMap<String, usize>,
    /// The versions of each plan, by the id of the first.
    versions: HashMap<String, Vec<usize>>,
    /// Each session's latest plan.
    last_plan: HashMap<String, usize>,
    /// Each session's decisions.
    decisions: HashMap<String, Vec<usize>>,
    discarded: HashSet<usize>,
}

impl<'a> Recorder<'a> {
    pub fn record(state: &'a mut State, sinks: &'a [String], live: bool, stories: Vec<Story>) {
        let first_new = state.items.len();
        let (by_identity, versions, last_plan, decisions, discarded) = Default::default();
        let mut this = Self {
            state,
            sinks,
            live,
            first_new,
            by_identity,
            versions,
            last_plan,
            decisions,
            discarded,
        };
        (0..first_new).for_each(|index| this.index(index));
        // An import replays each session from its start, and leaves live ones undisturbed.
        let mut talks = Default::default();
        match live {
            true => std::mem::swap(&mut talks, &mut this.state.sessions),
            false => this.last_plan.clear(),
        }
        for story in &stories {
            this.tell(story, talks.entry(story.session.clone()).or_default());
        }
        if live {
            let oldest = Timestamp::now() - TALK_LIFETIME;
            talks.retain(|_, talk| (talk.planning || talk.question.is_some()) && talk.at > oldest);
            this.state.sessions = talks;
        }
        let mut indices = 0..;
        this.state
            .items
            .retain(|_| indices.next().is_some_and(|index| !this.discarded.contains(&index)));
    }

    fn index(&mut self, index: usize) {
        let item = &self.state.items[index];
        self.by_identity.insert(item.identity.clone(), index);
        if item.kind == Kind::Decision {
            return self.decisions.entry(item.session.clone()).or_default().push(index);
        }
        self.versions.entry(item.plan.clone().unwrap_or_default()).or_default().push(index);
        let last = self.last_plan.entry(item.session.clone()).or_insert(index);
        if self.state.items[*last].at <= item.at {
            *last = index;
        }
    }

    fn tell(&mut self, story: &Story, talk: &mut Talk) {
        let last_plan = story.steps.iter().rposition(|step| matches!(step.act, Act::Plan { .. }));
        let mut asked = false;
        for (position, step) in story.steps.iter().enumerate() {
            match &step.act {
                // A turn that is reported twice must not look like a return to its first plan.
                Act::Plan { text, verdict: false, .. }
                    if self.live
                        && Some(position) != last_plan
                        && self.known(&[&text.hash]).is_some() => {}
                Act::Plan { text, status, verdict } => {
                    let index = self.plan(story, step, talk, text, (*status, *verdict));
                    self.lead_up_to(index, story, step);
                    talk.planning = step.plan_mode && *status != Status::Accepted;
                    talk.at = step.at;
                }
                Act::Decision { question, answer } => {
                    let unchecked = question.flaw.is_some();
                    if let Some(item) = self.decision(story, step, &question.hash, answer) {
                        item.question = Some(question.text.clone());
                        item.unchecked |= unchecked;
                    }
                }
                Act::Question(text) => {
                    let (plan_mode, branch) = (step.plan_mode, step.place.branch.clone());
                    talk.question =
                        Some(OpenQuestion { text: text.text.clone(), plan_mode, branch });
                    talk.at = step.at;
                    asked = true;
                }
                Act::Answer(answer) => {
                    let Some(question) = talk.question.take() else { continue };
                    if let Some(item) = self.decision(story, step, &question.text, answer) {
                        item.question = Some(question.text);
                        item.tentative = !question.plan_mode;
                    }
                }
                Act::Accept(hash) => {
                    (talk.question, talk.planning) = (None, false);
                    self.accept(story, step, hash.as_deref());
                }
                Act::Withdraw(hash) => {
                    let item = self.known(&[hash]).map(|index| &mut self.state.items[index]);
                    item.filter(|it| it.sent.is_empty())
                        .into_iter()
                        .for_each(|it| it.status = Status::Rejected);
                }
                Act::Prompt => talk.question = None,
                Act::TurnEnd => {
                    talk.planning &= step.plan_mode;
                    if !std::mem::take(&mut asked) && self.live {
                        talk.question = None;
                        let decisions = self.decisions.get(&story.session).into_iter().flatten();
                        self.discarded
                            .extend(decisions.filter(|&&index| self.state.items[index].tentative));
                    }
                }
            }
        }
    }

    fn identity(&self, parts: &[&str]) -> String {
        hash([&*self.state.salt].iter().chain(parts))
    }

    fn known(&self, parts: &[&str]) -> Option<usize> {
        self.by_identity
            .get(&self.identity(parts))
            .copied()
            .filter(|it| !self.discarded.contains(it))
    }

    fn versions_of(&self, index: usize) -> &[usize] {
        let plan = self.state.items[index].plan.as_deref().unwrap_or_default();
        self.versions.get(plan).map_or(&[], Vec::as_slice)
    }

    /// Returns the index of the item that now stands for this text.
    fn plan(
        &mut self,
        story: &Story,
        step: &Step,
        talk: &Talk,
        text: &Draft,
        (status, verdict): (Status, bool),
    ) -> usize {
        let last = self.last_plan.get(&story.session).copied();
        let revised = |this: &Self| {
            last.filter(|&last| revises(&this.state.items[last], &text.text, step, talk))
        };
        let known = self.known(&[&text.hash]);
        // Only one dialog is open at a time, so an earlier one has closed without approval.
        if let Some(last) =
            last.filter(|&last| Some(last) != known).map(|last| &mut self.state.items[last])
            && last.status == Status::Pending
            && last.at <= step.at
        {
            last.status = Status::Rejected;
        }
        let Some(known) = known else {
            let revised = revised(self).or_else(|| self.edited_elsewhere(step, &text.text, status));
            return self.add_plan(story, step, text, status, revised);
        };

        let (items, versions) = (&self.state.items, self.versions_of(known));
        let item = &items[known];
        let is_news = self.live || versions.iter().all(|&version| items[version].at < step.at);
        let is_head =
            versions.iter().all(|&later| later <= known || items[later].status == Status::Rejected);
        if is_news && !verdict && !is_head && !item.dropped {
            let returns = last.is_some_and(|last| items[last].plan == item.plan);
            if returns || item.sent.is_empty() {
                let revised = if returns { last } else { revised(self) };
                return self.add_plan(story, step, text, status, revised);
            }
        }
        // History can bring to light earlier versions of a known plan. They are not news.
        let is_unseen = last.is_some_and(|last| last >= self.first_new) && known < self.first_new;
        if is_unseen
            && status != Status::Rejected
            && let Some(last) = revised(self)
        {
            let unseen: Vec<_> = self
                .versions_of(last)
                .iter()
                .filter(|&&it| it >= self.first_new)
                .copied()
                .collect();
            self.discarded.extend(unseen);
        }

        let item = &mut self.state.items[known];
        item.status = match (item.status, status) {
            (Status::Accepted, _) | (_, Status::Accepted) => Status::Accepted,
            (Status::Pending, Status::Rejected) => Status::Rejected,
            (old, _) if !is_news || !item.sent.is_empty() => old,
            (Status::Proposed, Status::Pending) => Status::Proposed,
            (_, new) => new,
        };
        if is_news && (is_head || !verdict) {
            (item.session, item.at) = (story.session.clone(), step.at);
            if !verdict && !item.dropped && !item.is_posted(self.sinks) {
                item.place = step.place.clone();
                item.hold.take_if(|hold| *hold == Hold::BranchDeleted);
                item.text.get_or_insert_with(|| text.text.clone());
            }
        }
        known
    }

    /// A plan can be edited and approved into a new session. This finds what it was edited from.
    fn edited_elsewhere(&self, step: &Step, text: &Redacted, status: Status) -> Option<usize> {
        let was_shown = |item: &Item| item.kind == Kind::Plan && item.place.is_at(&step.place);
        let index =
            self.state.items.iter().rposition(was_shown).filter(|_| status == Status::Accepted)?;
        let item = &self.state.items[index];
        let is_unapproved = matches!(item.status, Status::Pending | Status::Rejected);
        (is_unapproved && item.text.as_ref().is_some_and(|old| alike(old, text))).then_some(index)
    }

    fn add_plan(
        &mut self,
        story: &Story,
        step: &Step,
        text: &Draft,
        status: Status,
        revised: Option<usize>,
    ) -> usize {
        let mut item = self.item(story, step, Kind::Plan, self.identity(&[&text.hash]), text);
        item.status = status;
        item.plan = revised
            .and_then(|index| self.state.items[index].plan.clone())
            .or(Some(item.id.clone()));
        item.hold = (text.text.len() > MAX_PLAN_MIB << 20).then_some(Hold::Oversized);
        self.push(item)
    }

    /// The session's decisions that have not led to a standing plan have now led to this one.
    fn lead_up_to(&mut self, index: usize, story: &Story, step: &Step) {
        let last = self.last_plan.insert(story.session.clone(), index);
        let items = &self.state.items;
        let has_fallen =
            |&it: &usize| items[it].status == Status::Rejected || self.discarded.contains(&it);
        let earlier = last.map_or(&[][..], |last| self.versions_of(last));
        let fallen: HashSet<_> = earlier
            .iter()
            .rev()
            .take_while(|it| has_fallen(it))
            .map(|&it| items[it].id.clone())
            .collect();
        let id = items[index].id.clone();
        for &decision in self.decisions.get(&story.session).into_iter().flatten() {
            let item = &mut self.state.items[decision];
            if item.at <= step.at && item.plan.as_ref().is_none_or(|plan| fallen.contains(plan)) {
                (item.plan, item.tentative) = (Some(id.clone()), false);
            }
        }
    }

    fn accept(&mut self, story: &Story, step: &Step, hash: Option<&str>) {
        let last = self.last_plan.get(&story.session).copied();
        let Some(index) = hash.map_or(last, |hash| self.known(&[hash])) else { return };
        let item = &mut self.state.items[index];
        if item.status != Status::Rejected || hash.is_some() {
            item.status = Status::Accepted;
            // An acceptance that clears the context carries the plan into a new session.
            item.session = story.session.clone();
            self.lead_up_to(index, story, step);
        }
    }

    /// The new item, unless this decision is known.
    fn decision(
        &mut self,
        story: &Story,
        step: &Step,
        question: &str,
        answer: &Draft,
    ) -> Option<&mut Item> {
        let parts = [&*story.session, question, &answer.hash];
        if self.known(&parts).is_some() {
            return None;
        }
        let index =
            self.push(self.item(story, step, Kind::Decision, self.identity(&parts), answer));
        self.state.items.get_mut(index)
    }

    fn item(&self, story: &Story, step: &Step, kind: Kind, identity: String, text: &Draft) -> Item {
        // A text that comes again as a new version needs an id of its own.
        let earlier = self.by_identity.get(&identity).map(|&index| &self.state.items[index].id);
        Item {
            id: hash([&identity].into_iter().chain(earlier)),
            kind,
            identity,
            text: Some(text.text.clone()),
            question: None,
            status: Status::Proposed,
            plan: None,
            agent: story.agent.clone(),
            session: story.session.clone(),
            at: step.at,
            place: step.place.clone(),
            hold: None,
            tentative: false,
            unchecked: text.flaw.is_some(),
            dropped: false,
            sent: Default::default(),
            attempts: Default::default(),
        }
    }

    fn push(&mut self, item: Item) -> usize {
        self.state.items.push(item);
        let index = self.state.items.len() - 1;
        self.index(index);
        index
    }
}

/// Whether a session's next plan revises its last one.
fn revises(last: &Item, text: &Redacted, step: &Step, talk: &Talk) -> bool {
    let one_stretch = talk.planning && step.plan_mode && last.place.is_at(&step.place);
    one_stretch || last.text.as_ref().is_some_and(|last| alike(last, text))
}
