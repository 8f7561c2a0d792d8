//! Runs the extractors and the redactors over a session's events. Hooks and imports both end up
//! with the same steps.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::hash::hash;
use crate::ledger::{Prompt, Proposal, RedactedInput, Signal, StepKind};
use crate::reading::{asks_not_to_publish, is_marked_private};
use crate::{
    Engine, Error, Event, EventKind, Extractor, Finding, Found, Redacted, Result, Role, Session,
    Status,
};

/// The pipeline's extractors, by name.
pub struct Extractors<'a>(Vec<(&'a str, Result<Box<dyn Extractor>>)>);

impl<'a> Extractors<'a> {
    pub fn of(engine: &'a Engine) -> Self {
        let names = engine.config.active(Role::Extractor).into_iter();
        Self(names.map(|name| (name, engine.extractor(name))).collect())
    }

    /// The findings in the order of their events, and the first extractor's failure.
    pub fn run(&self, events: &[Event]) -> (Vec<Finding>, Option<Error>) {
        let mut findings = Vec::new();
        let mut failure = None;
        if events.is_empty() {
            return (findings, failure);
        }
        for (name, extractor) in &self.0 {
            let extractor = extractor.as_ref().map_err(Error::clone);
            match extractor
                .and_then(|it| extract(it.as_ref(), events).map_err(Role::Extractor.blame(name)))
            {
                Ok(found) => findings.extend(found),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        findings.sort_by_key(|finding| finding.event);
        (findings, failure)
    }

    /// The words of which a reply must hold one to matter. `None` if any reply may.
    pub fn cues(&self) -> Option<Vec<&str>> {
        let each = self.0.iter().filter_map(|(_, extractor)| extractor.as_ref().ok());
        Some(each.map(|extractor| extractor.cues()).collect::<Option<Vec<_>>>()?.concat())
    }
}

pub fn extract(extractor: &dyn Extractor, events: &[Event]) -> Result<Vec<Finding>> {
    let findings = extractor.extract(events)?;
    match findings.iter().find(|finding| finding.event >= events.len()) {
        Some(stray) => Err(Error::new(format!("there is no event {}", stray.event))),
        None => Ok(findings),
    }
}

/// Makes steps of events, and keeps the first reason why redaction was impaired.
pub struct StepMaker<'a> {
    engine: &'a Engine,
    pub redaction_error: Option<Error>,
    /// Whether git ignores each folder.
    ignored: HashMap<PathBuf, bool>,
}

impl<'a> StepMaker<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, redaction_error: None, ignored: HashMap::new() }
    }

    /// Pairs each step with the index of its event. `findings` are in that order. Edits are left to
    /// the hook, which alone can tell where their files lie.
    pub fn steps(&mut self, session: &Session, findings: Vec<Finding>) -> Vec<(usize, StepKind)> {
        let mut steps = Vec::new();
        let mut findings = findings.into_iter().peekable();
        for (index, event) in session.events.iter().enumerate() {
            steps.extend(privacy_step(event).map(|step| (index, step)));
            while let Some(finding) = findings.next_if(|finding| finding.event == index) {
                steps.extend(self.of_finding(finding.found, session, index).map(|it| (index, it)));
            }
            steps.extend(of_event(event).map(|step| (index, step)));
        }
        steps
    }

    fn of_finding(&mut self, found: Found, session: &Session, index: usize) -> Option<StepKind> {
        let event = &session.events[index];
        let is_secret = matches!(event.kind, EventKind::Answer { secret: true, .. });
        Some(match found {
            Found::Confidential => StepKind::HoldRequest,
            Found::Plan { text, .. } if event.undone => StepKind::Withdraw(hash([tidy(&text)])),
            Found::Decision { question, answer } if event.undone => {
                StepKind::Withdraw(hash([question, answer].map(|text| hash([tidy(&text)]))))
            }
            _ if event.undone || is_secret => return None,
            Found::Plan { text, status } => {
                StepKind::Plan(self.proposal(&text, status, session, index)?)
            }
            Found::Decision { question, answer } => StepKind::Decision {
                question: self.input(&question)?,
                answer: self.input(&answer)?,
                options: self.options(&session.events[..=index]),
            },
            Found::Question { text } => StepKind::Question(self.input(&text)?),
            Found::Answer { text } => StepKind::Answer(self.input(&text)?),
        })
    }

    fn proposal(
        &mut self,
        text: &str,
        status: Status,
        session: &Session,
        index: usize,
    ) -> Option<Proposal> {
        let event = &session.events[index];
        let signal = Signal::of(status, event);
        let ends_a_turn =
            |it: &Event| matches!(it.kind, EventKind::Prompt { .. } | EventKind::TurnEnd { .. });
        let is_report = match signal {
            _ if !matches!(event.kind, EventKind::Plan { .. }) => false,
            Signal::Shown => session.events[index + 1..].iter().any(ends_a_turn),
            signal => matches!(signal, Signal::Accepted | Signal::Refused),
        };
        let folder =
            event.cwd.as_deref().or(session.cwd.as_deref()).unwrap_or(&self.engine.env.cwd);
        let is_from_ignored_folder = !event.plan_mode && self.is_ignored(folder);
        Some(Proposal {
            is_report,
            is_from_ignored_folder,
            ..Proposal::new(self.input(text)?, signal)
        })
    }

    /// The labels that were offered for the last event, which is an answer.
    fn options(&mut self, events: &[Event]) -> Vec<Redacted> {
        let Some(EventKind::Answer { question, .. }) = events.last().map(|it| &it.kind) else {
            return Vec::new();
        };
        let options = events.iter().rev().find_map(|event| match &event.kind {
            EventKind::Question { text, options } if text == question => Some(options),
            _ => None,
        });
        options.into_iter().flatten().filter_map(|label| Some(self.input(label)?.text)).collect()
    }

    /// A home folder that is a repository has other projects in its ignored folders.
    fn is_ignored(&mut self, folder: &Path) -> bool {
        let ask_git = || self.engine.repo.as_ref().is_some_and(|repo| repo.ignores(folder));
        *self.ignored.entry(folder.to_owned()).or_insert_with(ask_git)
    }

    /// `None` for a blank text.
    pub fn input(&mut self, text: &str) -> Option<RedactedInput> {
        let text = tidy(text);
        if text.is_empty() {
            return None;
        }
        let config = &self.engine.config;
        let (redacted, failure) =
            self.engine.redaction().redact_despite(&text, config.problems.first().cloned());
        let failure = failure.or_else(|| config.blocker());
        let is_unchecked = failure.is_some();
        self.redaction_error = self.redaction_error.take().or(failure);
        Some(RedactedInput { hash: hash([text]), text: redacted, is_unchecked })
    }
}

fn of_event(event: &Event) -> Option<StepKind> {
    match &event.kind {
        _ if event.undone => None,
        EventKind::Accept { text } => {
            Some(StepKind::Accept(text.as_deref().map(|it| hash([tidy(it)]))))
        }
        EventKind::Prompt { .. } => Some(StepKind::Prompt(Prompt::default())),
        EventKind::TurnEnd { used_tools } => Some(StepKind::TurnEnd { used_tools: *used_tools }),
        _ => None,
    }
}

/// The step for an event in which the user asks to keep the session's plans back.
pub fn privacy_step(event: &Event) -> Option<StepKind> {
    let (EventKind::Prompt { text }
    | EventKind::Remark { text }
    | EventKind::Answer { answer: text, .. }) = &event.kind
    else {
        return None;
    };
    if is_marked_private(text) {
        Some(StepKind::Private)
    } else {
        asks_not_to_publish(text).then_some(StepKind::HoldRequest)
    }
}

/// One spelling for a text, whichever way it came.
pub fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
}
