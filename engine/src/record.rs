//! Applies steps to the state: follows each session's talk, and ties decisions to plans.

mod likeness;
mod plans;

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use crate::Status;
use crate::hash::hash;
use crate::state::{Hold, Item, Kind, OpenQuestion, State, Talk};
use crate::step::{Act, Draft, Step, Story};
pub use plans::MAX_PLAN_MIB;

const TALK_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Records what a hook has just seen.
pub fn live(state: &mut State, sinks: &[String], story: &Story) {
    let mut talk = state.sessions.remove(&story.session).unwrap_or_default();
    let mut recorder = Recorder::new(state, sinks, true);
    recorder.tell(story, &mut talk);
    recorder.finish();
    state.sessions.insert(story.session.clone(), talk);
    let oldest = Timestamp::now() - TALK_LIFETIME;
    state.sessions.retain(|_, talk| (talk.planning || talk.question.is_some()) && talk.at > oldest);
}

/// Replays past sessions from their start, and leaves the live ones undisturbed.
pub fn history(state: &mut State, sinks: &[String], stories: &[Story]) {
    let mut recorder = Recorder::new(state, sinks, false);
    recorder.index.last_plan.clear();
    let mut talks = BTreeMap::new();
    for story in stories {
        recorder.tell(story, talks.entry(&story.session).or_default());
    }
    recorder.finish();
}

struct Recorder<'a> {
    state: &'a mut State,
    sinks: &'a [String],
    /// The steps are happening now. Those of an import may have been seen before.
    live: bool,
    /// The items from here on are new.
    first_new: usize,
    index: Index,
    /// Removed at the end, so that positions hold until then.
    discarded: HashSet<usize>,
}

/// Positions in the list of items.
#[derive(Default)]
struct Index {
    /// The latest item with each identity.
    by_identity: HashMap<String, usize>,
    /// The versions of each plan, by the id of the first.
    versions: HashMap<String, Vec<usize>>,
    /// By session.
    last_plan: HashMap<String, usize>,
    /// By session.
    decisions: HashMap<String, Vec<usize>>,
}

impl Index {
    fn add(&mut self, items: &[Item], position: usize) {
        let item = &items[position];
        self.by_identity.insert(item.identity.clone(), position);
        if item.kind == Kind::Decision {
            return self.decisions.entry(item.session.clone()).or_default().push(position);
        }
        self.versions.entry(item.plan.clone().unwrap_or_default()).or_default().push(position);
        let last = self.last_plan.entry(item.session.clone()).or_insert(position);
        if items[*last].at <= item.at {
            *last = position;
        }
    }

    fn decisions_of(&self, story: &Story) -> impl Iterator<Item = usize> {
        self.decisions.get(&story.session).into_iter().flatten().copied()
    }
}

impl<'a> Recorder<'a> {
    fn new(state: &'a mut State, sinks: &'a [String], live: bool) -> Self {
        let (first_new, mut index) = (state.items.len(), Index::default());
        (0..first_new).for_each(|position| index.add(&state.items, position));
        Self { state, sinks, live, first_new, index, discarded: HashSet::new() }
    }

    fn finish(self) {
        let mut positions = 0..;
        self.state
            .items
            .retain(|_| positions.next().is_some_and(|it| !self.discarded.contains(&it)));
    }

    fn tell(&mut self, story: &Story, talk: &mut Talk) {
        let last_plan = story.steps.iter().rposition(|step| matches!(step.act, Act::Plan(_)));
        let (mut asked, mut answered) = (false, false);
        for (position, step) in story.steps.iter().enumerate() {
            match &step.act {
                Act::Plan(plan) => {
                    // A turn that is reported twice must not look like a return to its first plan.
                    let is_passing = self.live && !plan.verdict && Some(position) != last_plan;
                    if !is_passing || self.known(&[&plan.draft.hash]).is_none() {
                        let position = self.plan(story, step, plan, talk.planning);
                        self.lead_up_to(position, story, step);
                    }
                    (talk.planning, talk.at) =
                        (step.plan_mode && plan.status != Status::Accepted, step.at);
                }
                Act::PlanElsewhere => {
                    self.index.last_plan.remove(&story.session);
                    let is_loose =
                        |&it: &usize| it >= self.first_new && self.state.items[it].plan.is_none();
                    self.discarded.extend(self.index.decisions_of(story).filter(is_loose));
                }
                Act::Accept(hash) => {
                    (talk.question, talk.planning) = (None, false);
                    self.accept(story, step, hash.as_deref());
                }
                Act::Withdraw(hash) => self.withdraw(story, hash),
                Act::Decision { question, answer } => {
                    if let Some(item) = self.decision(story, step, &question.hash, answer) {
                        item.question = Some(question.text.clone().into());
                        item.unchecked |= question.flaw.is_some();
                    }
                }
                Act::Question(draft) => {
                    let (text, branch) = (draft.text.clone().into(), step.place.branch.clone());
                    talk.question = Some(OpenQuestion { text, plan_mode: step.plan_mode, branch });
                    (talk.at, asked) = (step.at, true);
                }
                Act::Answer(answer) => {
                    answered = talk.question.is_some();
                    if let Some(question) = talk.question.take()
                        && let Some(item) = self.decision(story, step, &question.text, answer)
                    {
                        (item.question, item.tentative) =
                            (Some(question.text), !question.plan_mode);
                    }
                }
                Act::Prompt => {
                    // No hook tells of an interrupted turn, nor of the mode that it was in.
                    talk.planning &= !std::mem::replace(&mut talk.in_turn, true);
                    if !std::mem::take(&mut answered) && talk.question.take().is_none() {
                        self.discard_tentative(story);
                    }
                }
                Act::TurnEnd => {
                    (talk.planning, talk.in_turn) = (talk.planning && step.plan_mode, false);
                    if !std::mem::take(&mut asked) && self.live {
                        talk.question = None;
                        self.discard_tentative(story);
                    }
                }
            }
        }
    }

    fn withdraw(&mut self, story: &Story, hash: &str) {
        let known = self.known(&[hash]).or_else(|| self.known(&[&story.session, hash]));
        let Some(position) = known.filter(|&it| !self.state.items[it].is_posted(self.sinks)) else {
            return;
        };
        let item = &mut self.state.items[position];
        match item.kind {
            Kind::Plan => item.status = Status::Rejected,
            Kind::Decision if item.dropped => {}
            Kind::Decision => drop(self.discarded.insert(position)),
        }
    }

    fn discard_tentative(&mut self, story: &Story) {
        let decisions = self.index.decisions_of(story);
        self.discarded.extend(decisions.filter(|&it| self.state.items[it].tentative));
    }

    /// The session's decisions that have not led to a standing plan have now led to this one.
    fn lead_up_to(&mut self, plan: usize, story: &Story, step: &Step) {
        let last = self.index.last_plan.insert(story.session.clone(), plan);
        let items = &self.state.items;
        let has_fallen =
            |it: &&usize| items[**it].status == Status::Rejected || self.discarded.contains(it);
        let earlier = last.into_iter().flat_map(|last| self.versions_of(last)).rev();
        let fallen: HashSet<_> =
            earlier.take_while(has_fallen).map(|&it| items[it].id.clone()).collect();
        // A plan that is posted stays where it is, and must not draw decisions from another branch.
        let has_stayed = items[plan].is_posted(self.sinks) && !items[plan].belongs_at(&step.place);
        let id = (!has_stayed).then(|| items[plan].id.clone());
        for position in self.index.decisions_of(story) {
            let item = &mut self.state.items[position];
            if item.at <= step.at && item.plan.as_ref().is_none_or(|it| fallen.contains(it)) {
                (item.plan, item.tentative) = (id.clone(), false);
                item.hold.take_if(|hold| *hold == Hold::BranchDeleted);
            }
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
        let parts = [&*story.session, &hash([question, &answer.hash])];
        if self.known(&parts).is_some_and(|known| !self.is_overruled(known, story, step)) {
            return None;
        }
        let position = self.push(self.item(story, step, Kind::Decision, &parts, answer));
        self.state.items.get_mut(position)
    }

    /// Whether a decision has been given another answer since, so that this one returns to it.
    fn is_overruled(&self, known: usize, story: &Story, step: &Step) -> bool {
        let items = &self.state.items;
        let question = |position: usize| items[position].question.as_deref();
        let mut later = self.index.decisions_of(story).filter(|&it| it > known);
        let overrules = |it| question(it) == question(known) && items[it].at < step.at;
        items[known].plan.is_some() && question(known).is_some() && later.any(overrules)
    }

    fn identity(&self, parts: &[&str]) -> String {
        hash([&*self.state.salt].iter().chain(parts))
    }

    fn known(&self, parts: &[&str]) -> Option<usize> {
        let position = *self.index.by_identity.get(&self.identity(parts))?;
        (!self.discarded.contains(&position)).then_some(position)
    }

    fn item(&self, story: &Story, step: &Step, kind: Kind, parts: &[&str], draft: &Draft) -> Item {
        let identity = self.identity(parts);
        // A text that comes again as a new version needs an id of its own.
        let earlier = self.index.by_identity.get(&identity).map(|&it| &self.state.items[it].id);
        Item {
            id: hash([&identity].into_iter().chain(earlier)),
            kind,
            identity,
            text: Some(draft.text.clone().into()),
            question: None,
            status: Status::Proposed,
            plan: None,
            agent: story.agent.clone(),
            session: story.session.clone(),
            at: step.at,
            place: step.place.clone(),
            hold: None,
            tentative: false,
            unchecked: draft.flaw.is_some(),
            dropped: false,
            sent: BTreeMap::new(),
            attempts: BTreeMap::new(),
        }
    }

    fn push(&mut self, item: Item) -> usize {
        let position = self.state.items.len();
        self.state.items.push(item);
        self.index.add(&self.state.items, position);
        position
    }
}
