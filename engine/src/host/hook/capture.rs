//! Stores what one hook call brings, with as little work as the call allows.
//!
//! Most calls bring no text and belong to a session without a plan. They read only the cache.

use jiff::Timestamp;

use super::edits::{self, ReportedEdit};
use super::turn_start::turn_start;
use crate::git::reflogs::Reflogs;
use crate::host::plan_files::PlanFileReader;
use crate::host::steps::StepMaker;
use crate::ledger::{
    Attention, GitLocation, Plan, Prompt, SessionSteps, Step, StepKind, Transcript,
};
use crate::reading::opens_with_refusal;
use crate::store::Store;
use crate::store::cache::HookCache;
use crate::{Engine, Error, EventKind, Finding, Found, Result, Session, routing};

pub struct HookCall<'a> {
    pub engine: &'a Engine,
    pub session: &'a Session,
    pub transcript: Option<Transcript>,
    pub asks_for_privacy: bool,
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
    pub warnings: Vec<Error>,
}

impl HookCall<'_> {
    pub fn capture(&self, mut findings: Vec<Finding>) -> Result<Captured> {
        let store = self.engine.store()?;
        let key = self.session.key();
        let cache = store.cache().or_else(|| store.is_unused().then(HookCache::default));
        // The prompt may quote a plan, which only this call can see. So do without the cache if
        // need be.
        let needs_stand_in = cache.is_none() && self.prompt().is_some();
        let stand_in = if needs_stand_in { store.cache_made_afresh() } else { None };
        let quoted =
            cache.as_ref().or(stand_in.as_ref()).and_then(|it| it.quoted_by(self.prompt()?));
        let plan_file_edits = edits::of_plan_files(self.engine, self.session);
        let has_text = findings.iter().any(|it| !matches!(it.found, Found::Answer { .. }))
            || self.has_event(|kind| matches!(kind, EventKind::Accept { .. }))
            || self.asks_for_privacy
            || quoted.is_some()
            || !plan_file_edits.is_empty();
        let original = self.original(cache.as_ref(), has_text);
        let attention = match &cache {
            Some(cache) if original.is_none() => cache.attention(&key),
            _ => Some(&Attention::Everything),
        };
        let is_in_inbox = || store.has_inbox_entry(&key);
        if !has_text && !attention.is_some_and(|it| self.concerns(it)) && !is_in_inbox() {
            return Ok(Captured::default());
        }

        // A prompt is stored only as an answer, so it must not lie in the inbox otherwise.
        let has_question = findings.iter().any(|it| matches!(it.found, Found::Question { .. }));
        let may_be_asked = attention == Some(&Attention::Everything) || is_in_inbox();
        let is_answer = has_question
            || (self.prompt().is_some() && may_be_asked && store.read()?.expects_answer(&key));
        if !is_answer {
            findings.retain(|finding| !matches!(finding.found, Found::Answer { .. }));
        }
        let location = routing::here(self.engine.repo()?, self.file_time);
        let mut maker = StepMaker::new(self.engine);
        let mut kinds = Vec::new();
        if let Some(original) = original {
            let turn_start = turn_start(self.engine.repo()?, &store, self.session, &location);
            kinds.push((0, StepKind::Fork { original, turn_start }));
        }
        kinds.extend(maker.steps(self.session, findings));
        let mut warnings = Vec::new();
        if !plan_file_edits.is_empty() {
            let reader = PlanFileReader::new(self.engine, &store, self.session, &location)?;
            kinds.extend(reader.steps(&plan_file_edits, &mut maker, &mut warnings));
        }
        let edits = edits::of_other_files(self.engine, self.session);
        kinds.extend(
            edits.into_iter().map(|ReportedEdit { event, file }| (event, StepKind::Edit(file))),
        );
        kinds.sort_by_key(|(event, _)| *event);
        warnings.extend(maker.redaction_error);

        let steps = self.steps(kinds, quoted, location, has_text)?;
        if let Some(Attention::Turns { needs_look_at_prompt }) = attention
            && !has_text
            && !is_answer
        {
            store.note_turn(&steps)?;
            let is_over = self.has_event(|kind| matches!(kind, EventKind::TurnEnd { .. }));
            let needs_routing = is_over || (*needs_look_at_prompt && self.prompt().is_some());
            return Ok(Captured { has_news: false, needs_routing, warnings });
        }
        Ok(Captured { warnings, ..self.record(&store, &steps)? })
    }

    /// The open session from which this one was forked, if this call can take anything on from it.
    fn original(&self, cache: Option<&HookCache>, has_text: bool) -> Option<String> {
        let has_worked = self.has_event(|kind| {
            matches!(kind, EventKind::Edit { .. } | EventKind::TurnEnd { used_tools: true })
        });
        let attention = cache.and_then(|cache| cache.attention(&self.session.key()));
        let has_plan = matches!(attention, Some(Attention::Turns { .. }));
        let has_others = cache.is_none_or(HookCache::has_open_sessions);
        if !(has_text || has_worked) || has_plan || !has_others {
            return None;
        }
        let Transcript { source, path } = self.transcript.as_ref()?;
        let original = self.session.key_of(&self.engine.source(source).ok()?.forked_from(path)?);
        cache.is_none_or(|cache| cache.attention(&original).is_some()).then_some(original)
    }

    fn record(&self, store: &Store, steps: &SessionSteps) -> Result<Captured> {
        let before = store.stamp();
        let Some(ledger) = store.record(steps)? else {
            return Ok(Captured { needs_routing: true, ..Captured::default() });
        };
        if self.notify {
            self.engine.notice_saved_plans(&ledger);
        }
        Ok(Captured {
            has_news: store.stamp() != before && !ledger.plans().is_empty(),
            needs_routing: ledger.plans().iter().any(Plan::has_turn_to_read),
            warnings: Vec::new(),
        })
    }

    /// Whether this call can change anything for a session that needs this much attention.
    fn concerns(&self, attention: &Attention) -> bool {
        self.has_event(|kind| match kind {
            EventKind::Edit { .. } => true,
            EventKind::Prompt { .. } | EventKind::TurnEnd { .. } => *attention != Attention::Edits,
            _ => false,
        }) || *attention == Attention::Everything
    }

    fn steps(
        &self,
        kinds: Vec<(usize, StepKind)>,
        quoted: Option<&str>,
        location: GitLocation,
        has_text: bool,
    ) -> Result<SessionSteps> {
        let at = Timestamp::now();
        let is_accepted = self.has_event(|kind| matches!(kind, EventKind::Accept { .. }));
        let prompt = Prompt {
            is_refusal: !is_accepted && self.prompt().is_some_and(opens_with_refusal),
            quoted: quoted.map(str::to_owned),
        };
        let step = |(index, kind): (usize, StepKind)| Step {
            kind: match kind {
                StepKind::Prompt(_) => StepKind::Prompt(prompt.clone()),
                kind => kind,
            },
            plan_mode: self.session.events[index].plan_mode,
            at,
            happened_at: self.session.events[index].at,
            location: location.clone(),
        };
        let mut former_branch_names = Vec::new();
        if has_text && let Some(name) = &location.branch {
            let branch = Reflogs::new(self.engine.repo()?.clone()).branch(name);
            let names = branch.iter().flat_map(|branch| branch.names());
            former_branch_names.extend(names.filter(|it| it != name).map(str::to_owned));
        }
        Ok(SessionSteps {
            agent: self.session.agent.clone(),
            session: self.session.key(),
            transcript: self.transcript.clone(),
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

    fn has_event(&self, test: impl Fn(&EventKind) -> bool) -> bool {
        self.session.events.iter().any(|event| test(&event.kind))
    }
}
