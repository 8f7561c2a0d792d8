//! Runs the extractors and the redactors over a session's events. Hooks and imports both end up
//! with the same steps.

use crate::hash::hash;
use crate::ledger::{Prompt, Proposal, RedactedInput, Sign, StepKind};
use crate::{Engine, Error, Event, EventKind, Extractor, Finding, Found, Result, Role, Status};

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
}

impl<'a> StepMaker<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, redaction_error: None }
    }

    /// Pairs each step with the index of its event. `findings` are in that order.
    pub fn steps(&mut self, events: &[Event], findings: Vec<Finding>) -> Vec<(usize, StepKind)> {
        let is_boundary =
            |it: &Event| matches!(it.kind, EventKind::Prompt { .. } | EventKind::TurnEnd { .. });
        let last_boundary = events.iter().rposition(is_boundary);
        let mut steps = Vec::new();
        let mut findings = findings.into_iter().peekable();
        for (index, event) in events.iter().enumerate() {
            if is_private_prompt(event) {
                steps.push((index, StepKind::Private));
            }
            let is_over = last_boundary.is_some_and(|last| index < last);
            while let Some(finding) = findings.next_if(|finding| finding.event == index) {
                steps.extend(self.of_finding(finding.found, event, is_over).map(|it| (index, it)));
            }
            steps.extend(of_event(event).map(|step| (index, step)));
        }
        steps
    }

    /// `is_over` says that the event's turn has ended since.
    fn of_finding(&mut self, found: Found, event: &Event, is_over: bool) -> Option<StepKind> {
        let is_secret = matches!(event.kind, EventKind::Answer { secret: true, .. });
        Some(match found {
            Found::Confidential => StepKind::Private,
            Found::Plan { text, .. } if event.undone => StepKind::Withdraw(hash([tidy(&text)])),
            Found::Decision { question, answer } if event.undone => {
                StepKind::Withdraw(hash([question, answer].map(|text| hash([tidy(&text)]))))
            }
            _ if event.undone || is_secret => return None,
            Found::Plan { text, status } => {
                StepKind::Plan(proposal(self.input(&text)?, status, event, is_over))
            }
            Found::Decision { question, answer } => StepKind::Decision {
                question: self.input(&question)?,
                answer: self.input(&answer)?,
            },
            Found::Question { text } => StepKind::Question(self.input(&text)?),
            Found::Answer { text } => StepKind::Answer(self.input(&text)?),
        })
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

fn proposal(input: RedactedInput, status: Status, event: &Event, is_over: bool) -> Proposal {
    let is_from_tool = matches!(event.kind, EventKind::Plan { .. });
    let sign = match status {
        Status::Pending => Sign::Shown,
        Status::Rejected => Sign::Refused,
        // In plan mode, a model that writes "Accepted Plan" has not heard the user say so.
        Status::Accepted if is_from_tool || !event.plan_mode => Sign::Accepted,
        Status::Proposed if !event.plan_mode => Sign::Marked,
        Status::Accepted | Status::Proposed => Sign::Drafted,
    };
    let is_report = is_from_tool
        && (matches!(sign, Sign::Accepted | Sign::Refused) || (sign == Sign::Shown && is_over));
    Proposal { input, sign, is_report, happened_at: event.at }
}

fn of_event(event: &Event) -> Option<StepKind> {
    match &event.kind {
        _ if event.undone => None,
        EventKind::Accept { text } => {
            Some(StepKind::Accept(text.as_deref().map(|it| hash([tidy(it)]))))
        }
        EventKind::Prompt { .. } => Some(StepKind::Prompt(Prompt::default())),
        EventKind::TurnEnd { .. } => Some(StepKind::TurnEnd),
        _ => None,
    }
}

pub fn is_private_prompt(event: &Event) -> bool {
    match &event.kind {
        EventKind::Prompt { text }
        | EventKind::Remark { text }
        | EventKind::Answer { answer: text, .. } => crate::is_marked_private(text),
        _ => false,
    }
}

/// One spelling for a text, whichever way it came.
pub fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
}
