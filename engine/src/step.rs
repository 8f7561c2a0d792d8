//! Runs the extractors and the redactors over a session. Live capture and import both end up
//! with the same steps, which are all that the store ever sees.

use jiff::Timestamp;

use crate::hash::hash;
use crate::state::Place;
use crate::{
    Engine, Error, Event, EventKind, Extractor, Finding, Found, Redacted, Result, Role, Status,
};

/// One session's steps, oldest first.
pub struct Story {
    pub agent: String,
    /// `agent/id`.
    pub session: String,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub act: Act,
    pub plan_mode: bool,
    pub at: Timestamp,
    pub place: Place,
}

pub enum Act {
    Plan(Proposal),
    /// An import passes over a plan that belongs to another branch.
    PlanElsewhere,
    Decision {
        question: Draft,
        answer: Draft,
    },
    Question(Draft),
    Answer(Draft),
    /// With the hash of the plan, if it is named.
    Accept(Option<String>),
    /// With the hash of a plan or decision from a turn that was taken back.
    Withdraw(String),
    Prompt,
    TurnEnd,
}

impl Act {
    /// The hash by which a plan or a decision can be withdrawn.
    pub fn hash(&self) -> Option<String> {
        match self {
            Self::Plan(plan) => Some(plan.draft.hash.clone()),
            Self::Decision { question, answer } => Some(hash([&question.hash, &answer.hash])),
            _ => None,
        }
    }
}

pub struct Proposal {
    pub draft: Draft,
    pub status: Status,
    /// It reports the fate of a plan, rather than putting it forward again.
    pub verdict: bool,
}

/// Text on its way to the store.
pub struct Draft {
    /// Of the text before redaction.
    pub hash: String,
    pub text: Redacted,
    /// Why redaction was impaired.
    pub flaw: Option<Error>,
}

/// The pipeline's extractors, by name.
pub struct Extractors<'a>(Vec<(&'a str, Result<Box<dyn Extractor>>)>);

impl<'a> Extractors<'a> {
    pub fn of(engine: &'a Engine) -> Self {
        let names = engine.config.active(Role::Extractor).into_iter();
        Self(names.map(|name| (name, engine.extractor(name))).collect())
    }

    /// The findings in the order of their events, and the first extractor's failure.
    pub fn run(&self, events: &[Event]) -> (Vec<Finding>, Option<Error>) {
        let (mut findings, mut failure) = (Vec::new(), None);
        for (name, extractor) in self.0.iter().filter(|_| !events.is_empty()) {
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

impl Engine {
    /// Pairs each act with the index of its event. `findings` are in that order.
    pub(crate) fn acts(&self, events: &[Event], findings: Vec<Finding>) -> Vec<(usize, Act)> {
        let mut acts = Vec::new();
        let mut findings = findings.into_iter().peekable();
        for (index, event) in events.iter().enumerate() {
            while let Some(finding) = findings.next_if(|finding| finding.event == index) {
                acts.extend(self.act(finding.found, event).map(|act| (index, act)));
            }
            let own = match &event.kind {
                _ if event.undone => None,
                EventKind::Accept { text } => {
                    Some(Act::Accept(text.as_deref().map(|it| hash([tidy(it)]))))
                }
                EventKind::Prompt { .. } => Some(Act::Prompt),
                EventKind::TurnEnd { .. } => Some(Act::TurnEnd),
                _ => None,
            };
            acts.extend(own.map(|act| (index, act)));
        }
        acts
    }

    fn act(&self, found: Found, event: &Event) -> Option<Act> {
        Some(match found {
            Found::Plan { text, .. } if event.undone => Act::Withdraw(hash([tidy(&text)])),
            Found::Decision { question, answer } if event.undone => {
                Act::Withdraw(hash([question, answer].map(|text| hash([tidy(&text)]))))
            }
            _ if event.undone || matches!(event.kind, EventKind::Answer { secret: true, .. }) => {
                return None;
            }
            Found::Plan { text, status } => {
                let is_settled = matches!(status, Status::Accepted | Status::Rejected);
                let verdict = is_settled && matches!(event.kind, EventKind::Plan { .. });
                Act::Plan(Proposal { draft: self.draft(&text)?, status, verdict })
            }
            Found::Decision { question, answer } => {
                Act::Decision { question: self.draft(&question)?, answer: self.draft(&answer)? }
            }
            Found::Question { text } => Act::Question(self.draft(&text)?),
            Found::Answer { text } => Act::Answer(self.draft(&text)?),
            Found::Confidential => return None,
        })
    }

    fn draft(&self, text: &str) -> Option<Draft> {
        let text = Some(tidy(text)).filter(|text| !text.is_empty())?;
        let (redacted, failure) =
            self.redaction().redact_despite(&text, self.config.problems.first().cloned());
        Some(Draft {
            hash: hash([text]),
            text: redacted,
            flaw: failure.or_else(|| self.config.blocker()),
        })
    }
}

/// One spelling for a text, whichever way it came.
fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
}
