//! Applies a session's steps to the ledger.

mod classify;
mod decisions;
mod forks;
mod turns;
mod versions;

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::Ledger;
use super::hold::Hold;
use super::item::{Body, Item, Part};
use super::plan::Plan;
use super::session::SessionState;
use super::step::{RedactedInput, SessionSteps, Step, StepKind};
use super::verdict::Signal;
use crate::hash::hash;

impl Ledger {
    /// Records what a hook has seen.
    pub fn record(&mut self, steps: &SessionSteps) {
        let Some(now) = steps.steps.last().map(|step| step.at) else { return };
        let mut session = self.sessions.remove(&steps.session).unwrap_or_default();
        Recorder::new(self, Mode::Hook, now).apply(steps, &mut session);
        self.sessions.insert(steps.session.clone(), session);
        self.remove_empty_plans();
        self.forget_idle_sessions(now);
    }

    /// Replays past sessions from their start, and leaves the live ones undisturbed. Returns the
    /// ids of the new items, which are held until the import has decided on them.
    pub fn record_history(&mut self, history: &[SessionSteps], now: Timestamp) -> HashSet<String> {
        let mut sessions: HashMap<&str, SessionState> = HashMap::new();
        let mut recorder = Recorder::new(self, Mode::Import, now);
        for steps in history {
            let session = sessions.entry(&steps.session).or_default();
            let live = recorder.ledger.sessions.get(&steps.session);
            if let Some(live) = live {
                session.is_private |= live.is_private;
                session.requested_hold =
                    session.requested_hold.take().or(live.requested_hold.clone());
            }
            recorder.apply(steps, session);
        }
        let added = recorder.added;
        self.remove_empty_plans();
        for item in self.items_mut().filter(|item| added.contains(&item.id)) {
            item.add_hold(Hold::Imported);
        }
        added
    }

    /// Records the steps of inbox entries, but none that the last call has recorded already.
    pub fn record_inbox(&mut self, entries: &[(String, SessionSteps)]) {
        if entries.is_empty() {
            return;
        }
        for (name, steps) in entries {
            if !self.applied.contains(name) {
                self.record(steps);
            }
        }
        self.applied = entries.iter().map(|(name, _)| name.clone()).collect();
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Hook,
    /// The steps may have been seen before.
    Import,
}

/// Applies steps to a ledger. It never removes a plan, so the plans' indices stay valid, and its
/// caller removes those that are left empty.
struct Recorder<'a> {
    ledger: &'a mut Ledger,
    mode: Mode,
    now: Timestamp,
    /// The index of each item's plan, by the item's id.
    plan_of: HashMap<String, usize>,
    /// The id of the latest item with each identity.
    by_identity: HashMap<String, String>,
    /// The ids of each session's decisions, oldest first.
    decisions_of: HashMap<String, Vec<String>>,
    added: HashSet<String>,
}

/// One step, with its session.
struct CurrentStep<'a> {
    steps: &'a SessionSteps,
    step: &'a Step,
    session: &'a mut SessionState,
}

/// An item's plan, by its index in the ledger, and the item's position in that plan.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Slot {
    plan: usize,
    item: usize,
}

impl<'a> Recorder<'a> {
    fn new(ledger: &'a mut Ledger, mode: Mode, now: Timestamp) -> Self {
        let mut plan_of = HashMap::new();
        let mut by_identity = HashMap::new();
        let mut decisions_of: HashMap<_, Vec<_>> = HashMap::new();
        let plans = ledger.plans.iter().enumerate();
        let mut items: Vec<_> =
            plans.flat_map(|(index, plan)| plan.items.iter().map(move |it| (index, it))).collect();
        items.sort_by_key(|(_, item)| item.at);
        for (index, item) in items {
            plan_of.insert(item.id.clone(), index);
            by_identity.insert(item.identity.clone(), item.id.clone());
            if !item.is_version() {
                decisions_of.entry(item.session.clone()).or_default().push(item.id.clone());
            }
        }
        Self { ledger, mode, now, plan_of, by_identity, decisions_of, added: HashSet::new() }
    }

    fn apply(&mut self, steps: &SessionSteps, session: &mut SessionState) {
        let last_plan = steps.steps.iter().rposition(|it| matches!(it.kind, StepKind::Plan(_)));
        let mut has_asked = false;
        let mut has_answered = false;
        for (position, step) in steps.steps.iter().enumerate() {
            let current = &mut CurrentStep { steps, step, session };
            match &step.kind {
                StepKind::Plan(proposal) => {
                    self.propose(current, proposal, Some(position) == last_plan);
                }
                StepKind::PlanElsewhere => self.skip_plan_elsewhere(current),
                StepKind::Accept(hash) => self.accept(current, hash.as_deref()),
                StepKind::Withdraw(hash) => self.withdraw(current, hash),
                StepKind::TakeUp { version, turn_start } => {
                    self.take_up(current, version, turn_start)
                }
                StepKind::Fork { original, turn_start } => self.fork(current, original, turn_start),
                StepKind::Private => self.make_private(current),
                StepKind::HoldRequest => self.hold_on_request(current),
                StepKind::Edit(file) => self.note_edit(current, file),
                StepKind::Decision { question, answer, options } => {
                    self.decide(current, question, answer, options);
                }
                StepKind::Question(question) => {
                    current.ask(question);
                    has_asked = true;
                }
                StepKind::Answer(answer) => has_answered = self.answer(current, answer),
                StepKind::Prompt(prompt) => {
                    let was_asked = current.session.question.take().is_some();
                    if !has_answered && !was_asked {
                        self.discard_asides(current);
                    }
                    has_answered = false;
                    self.begin_turn(current, prompt);
                }
                StepKind::TurnEnd { used_tools } => {
                    if !has_asked && self.mode == Mode::Hook {
                        current.session.question = None;
                        self.discard_asides(current);
                    }
                    has_asked = false;
                    self.end_turn(current, *used_tools);
                }
            }
        }
        if let Some(step) = steps.steps.last() {
            self.hold_plans_of_edited_files(&CurrentStep { steps, step, session });
        }
    }

    /// A turn was taken back: its plan is withdrawn, and its decision forgotten.
    fn withdraw(&mut self, current: &CurrentStep, hash: &str) {
        let known = self
            .by_identity_of(&[hash])
            .or_else(|| self.by_identity_of(&[&current.steps.session, hash]));
        let Some(slot) = known else { return };
        let item = self.item_mut(slot);
        if item.is_posted() {
            return;
        }
        if item.is_version() {
            item.take_signal(Signal::Withdrawn);
        } else if !item.is_dropped() {
            self.take_out(slot);
        }
    }

    /// Holds all that the session has brought or been given, and all that it will bring.
    fn make_private(&mut self, current: &mut CurrentStep) {
        let key = &current.steps.session;
        // The user may have released a plan since `#private` was first reported.
        if !current.session.is_private {
            self.ledger.hold_plans_of(key, Hold::Private);
        }
        current.session.is_private = true;
        if self.mode == Mode::Import {
            self.ledger.sessions.entry(key.clone()).or_default().is_private = true;
        }
    }

    fn hold_on_request(&mut self, current: &mut CurrentStep) {
        let key = &current.steps.session;
        current.session.requested_hold = Some(current.step.location.clone());
        if self.mode == Mode::Hook {
            return self.ledger.hold_plans_of(key, Hold::Requested);
        }
        // The user may have ended this request for what was stored before the import.
        for item in self.ledger.items_mut() {
            if item.session == *key && self.added.contains(&item.id) {
                item.add_hold(Hold::Requested);
            }
        }
    }

    /// The session takes part in a plan, which is held from now on if the session is.
    fn add_participant(&mut self, current: &CurrentStep, plan: usize) {
        let SessionSteps { session, transcript, .. } = current.steps;
        let plan = &mut self.ledger.plans[plan];
        if !plan.sessions.contains_key(session) {
            for item in &mut plan.items {
                current.session.holds().for_each(|hold| item.keep_back(hold));
            }
        }
        let participant = plan.sessions.entry(session.clone()).or_default();
        participant.transcript = transcript.clone().or(participant.transcript.take());
        // An import has just read the whole transcript.
        participant.is_searched = self.mode == Mode::Import;
    }

    fn slot(&self, id: &str) -> Option<Slot> {
        let plan = *self.plan_of.get(id)?;
        Some(Slot { plan, item: self.ledger.plans[plan].position(id)? })
    }

    /// The latest item whose identity is made of these parts.
    fn by_identity_of(&self, parts: &[&str]) -> Option<Slot> {
        self.slot(self.by_identity.get(&self.ledger.salted(parts))?)
    }

    fn is_archived(&self, parts: &[&str]) -> bool {
        self.ledger.archived.has_identity(&self.ledger.salted(parts))
    }

    /// The version that the session is working with.
    fn version_of(&self, session: &SessionState) -> Option<Slot> {
        self.slot(session.version.as_deref()?)
    }

    fn item(&self, slot: Slot) -> &Item {
        &self.ledger.plans[slot.plan].items[slot.item]
    }

    fn item_mut(&mut self, slot: Slot) -> &mut Item {
        &mut self.ledger.plans[slot.plan].items[slot.item]
    }

    fn new_item(
        &mut self,
        current: &CurrentStep,
        identity: String,
        part: Part,
        body: Body,
    ) -> Item {
        // A text that comes again as a new version needs an id of its own.
        let earlier = self.by_identity.get(&identity);
        let id = hash([&identity].into_iter().chain(earlier));
        self.by_identity.insert(identity.clone(), id.clone());
        self.added.insert(id.clone());
        Item {
            id,
            identity,
            part,
            body,
            agent: current.steps.agent.clone(),
            session: current.steps.session.clone(),
            at: current.step.at,
            holds: current.session.holds().collect(),
            edit: None,
            later_edits: Default::default(),
            publications: Vec::new(),
        }
    }

    /// Starts a plan that has no items yet, and returns its index.
    fn new_plan(&mut self, current: &CurrentStep) -> usize {
        self.ledger.plans.push(Plan::new(Vec::new(), current.step.location.clone(), self.now));
        self.ledger.plans.len() - 1
    }

    fn put_in(&mut self, slot: Slot, mut item: Item) {
        let plan = &mut self.ledger.plans[slot.plan];
        if self.ledger.held_branches.iter().any(|held| plan.may_go_to(held)) {
            item.add_hold(Hold::User);
        }
        self.plan_of.insert(item.id.clone(), slot.plan);
        plan.items.insert(slot.item, item);
        plan.active_at = plan.active_at.max(self.now);
    }

    fn take_out(&mut self, slot: Slot) -> Item {
        self.ledger.plans[slot.plan].items.remove(slot.item)
    }
}

impl CurrentStep<'_> {
    /// Whether this step may be a second report of something at that time. An agent runs the hook
    /// twice at once if both a person and their team have installed it.
    fn repeats(&self, at: Timestamp) -> bool {
        self.step.at.duration_since(at).abs() < SignedDuration::from_secs(1)
    }

    /// When this step happened, which is before the hook ran if the agent reports it late.
    fn time(&self) -> Timestamp {
        self.step.happened_at.map_or(self.step.at, |at| at.min(self.step.at))
    }

    /// Whether a plan belongs where this step took place.
    fn is_on_branch_of(&self, plan: &Plan) -> bool {
        let former_names = &self.steps.former_branch_names;
        plan.is_at(&self.step.location) || former_names.iter().any(|it| plan.branch() == Some(it))
    }
}

impl Body {
    fn of_version(input: &RedactedInput) -> Self {
        let text = input.text.clone().into();
        Self::Text {
            text,
            question: None,
            options: Vec::new(),
            is_unchecked: input.is_unchecked,
            linked_text: None,
        }
    }
}

#[cfg(test)]
mod tests;
