//! Stores what one hook call brings, with as little work as the call allows.
//!
//! Most calls bring no text and belong to a session without a plan. They read only the cache.

use jiff::Timestamp;

use crate::git::reflogs::Reflogs;
use crate::host::steps::{StepMaker, is_private_prompt};
use crate::ledger::{Attention, Ledger, Prompt, SessionSteps, Step, StepKind, TurnEnd};
use crate::reading::{Stance, Subject, stance, subject};
use crate::store::Store;
use crate::store::cache::HookCache;
use crate::{Engine, Error, Event, EventKind, Finding, Found, Result, Session, routing};

pub struct Call<'a> {
    pub engine: &'a Engine,
    pub session: &'a Session,
    /// Now, by the file system's clock.
    pub file_time: Timestamp,
    pub notify: bool,
}

#[derive(Default)]
pub struct Captured {
    /// The state file has changed.
    pub has_news: bool,
    /// A turn's changes or the inbox are still to be looked at.
    pub needs_routing: bool,
    pub redaction_error: Option<Error>,
}

impl Call<'_> {
    pub fn capture(&self, mut findings: Vec<Finding>) -> Result<Captured> {
        let store = self.engine.store()?;
        let key = self.session.key();
        let cache = store.cache().or_else(|| store.is_unused().then(HookCache::default));
        let quoted =
            cache.as_ref().zip(self.prompt()).and_then(|(it, prompt)| it.quoted_by(prompt));
        let has_text = findings.iter().any(|it| !matches!(it.found, Found::Answer { .. }))
            || self.has_event(|event| {
                matches!(event.kind, EventKind::Accept { .. }) || is_private_prompt(event)
            })
            || quoted.is_some();
        let attention = match &cache {
            Some(cache) => cache.attention(&key),
            None => Some(&Attention::Everything),
        };
        let is_in_inbox = store.has_inbox_entry(&key);
        if !has_text && !is_in_inbox && !attention.is_some_and(|it| self.concerns(it)) {
            return Ok(Captured::default());
        }

        let mut prompt = Prompt { quoted: quoted.map(str::to_owned), ..Prompt::default() };
        if let Some(text) = self.prompt() {
            let ledger = store.read()?;
            self.read_prompt(text, &ledger, &mut prompt);
            // A prompt is stored only as an answer, so it must not lie in the inbox otherwise.
            let has_question = findings.iter().any(|it| matches!(it.found, Found::Question { .. }));
            if !has_question && !ledger.expects_answer(&key) {
                findings.retain(|finding| !matches!(finding.found, Found::Answer { .. }));
            }
        }
        let is_against = prompt.stance != Stance::Allows;
        let is_routine = !has_text && prompt.stance != Stance::Abandons;
        if is_routine
            && !is_in_inbox
            && attention == Some(&Attention::Prompts { is_on_other_work: is_against })
        {
            return Ok(Captured::default());
        }

        let mut maker = StepMaker::new(self.engine);
        let steps = self.steps(maker.steps(&self.session.events, findings), &prompt, has_text)?;
        let redaction_error = maker.redaction_error;
        if is_routine && let Some(Attention::Turns { known_branches, .. }) = attention {
            store.put_in_inbox(&steps, false)?;
            let needs_routing = self.has_turn_end() || !self.is_on(known_branches);
            return Ok(Captured { has_news: false, needs_routing, redaction_error });
        }
        Ok(Captured { redaction_error, ..self.record(&store, &steps)? })
    }

    fn record(&self, store: &Store, steps: &SessionSteps) -> Result<Captured> {
        let before = store.stamp();
        let Some(ledger) = store.record(steps)? else {
            return Ok(Captured { needs_routing: true, ..Captured::default() });
        };
        if self.notify {
            self.engine.notice_saved_plans(&ledger, Timestamp::now());
        }
        let mut turns = ledger.plans().iter().flat_map(|plan| plan.turns());
        Ok(Captured {
            has_news: store.stamp() != before && !ledger.plans().is_empty(),
            needs_routing: turns.any(|turn| turn.end != TurnEnd::Open),
            redaction_error: None,
        })
    }

    /// Whether this call can change anything for a session that needs this much attention.
    fn concerns(&self, attention: &Attention) -> bool {
        match attention {
            Attention::Everything => true,
            _ if self.prompt().is_some() => true,
            Attention::Prompts { .. } => false,
            Attention::Turns { is_turn_open, known_branches } => {
                self.has_turn_end() && (*is_turn_open || !self.is_on(known_branches))
            }
        }
    }

    fn is_on(&self, branches: &[String]) -> bool {
        let branch = self.engine.repo.as_ref().and_then(|repo| repo.branch());
        branch.is_none_or(|branch| branches.contains(&branch))
    }

    /// Notes what a prompt says about the plan that it quotes, or else about its session's.
    fn read_prompt(&self, text: &str, ledger: &Ledger, prompt: &mut Prompt) {
        if self.has_event(|event| matches!(event.kind, EventKind::Accept { .. })) {
            return;
        }
        let version = match &prompt.quoted {
            Some(id) => ledger.item(id).map(|(_, version)| version),
            None => ledger.proposed_by(&self.session.key()),
        };
        let Some(plan) = version.and_then(|version| version.text()) else { return };
        prompt.stance = stance(text, plan);
        prompt.subject = if prompt.quoted.is_some() { Subject::Plan } else { subject(text, plan) };
    }

    fn steps(
        &self,
        kinds: Vec<(usize, StepKind)>,
        prompt: &Prompt,
        has_text: bool,
    ) -> Result<SessionSteps> {
        let repo = self.engine.repo()?;
        let location = routing::here(repo, self.file_time);
        let at = Timestamp::now();
        let step = |(index, kind): (usize, StepKind)| Step {
            kind: if let StepKind::Prompt(_) = kind {
                StepKind::Prompt(prompt.clone())
            } else {
                kind
            },
            plan_mode: self.session.events[index].plan_mode,
            at,
            location: location.clone(),
        };
        let mut former_branch_names = Vec::new();
        if has_text && let Some(name) = &location.branch {
            let branch = Reflogs::new(repo.clone()).branch(name);
            let names = branch.iter().flat_map(|branch| branch.names());
            former_branch_names.extend(names.filter(|it| it != name).map(str::to_owned));
        }
        Ok(SessionSteps {
            agent: self.session.agent.clone(),
            session: self.session.key(),
            former_branch_names,
            steps: kinds.into_iter().map(step).collect(),
        })
    }

    fn prompt(&self) -> Option<&str> {
        self.session.events.iter().rev().find_map(|event| match &event.kind {
            EventKind::Prompt { text } => Some(text.as_str()),
            _ => None,
        })
    }

    fn has_turn_end(&self) -> bool {
        self.has_event(|event| matches!(event.kind, EventKind::TurnEnd { .. }))
    }

    fn has_event(&self, test: impl Fn(&Event) -> bool) -> bool {
        self.session.events.iter().any(test)
    }
}
