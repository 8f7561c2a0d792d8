//! The extractor `decisions`.

use plan_to_git_engine::{
    Context, Event, EventKind, Extractor, Finding, Found, NoSettings, Plugin, Result, register,
};

use super::question::{self, QUESTION_MARKS};
use super::{contact, credential, envelope};

/// Anything longer is a paste, not a choice.
const LONGEST_ANSWER: usize = 500;

pub struct Decisions;

register!(extractor Decisions);

impl Plugin for Decisions {
    const NAME: &str = "decisions";
    const SUMMARY: &str = "Takes the agent's planning questions with your answers";
    type Settings = NoSettings;

    fn new(_: NoSettings, _: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Extractor for Decisions {
    fn extract(&self, events: &[Event]) -> Result<Vec<Finding>> {
        let finding = |(index, event): (usize, &Event)| {
            let before = &events[..index];
            let found = match &event.kind {
                EventKind::Prompt { text } => typed_answer(text.trim())?,
                EventKind::Answer { question, answer, secret: false } => {
                    decision(question.trim(), answer.trim(), before)?
                }
                // After work, a question is mostly a courtesy. Reading is no work.
                EventKind::TurnEnd { .. } if event.plan_mode || !has_edited(before) => {
                    return closing_question(before);
                }
                _ => return None,
            };
            Some(Finding { event: index, found })
        };
        Ok(events.iter().enumerate().filter_map(finding).collect())
    }

    fn cues(&self) -> Option<&[&str]> {
        Some(&[])
    }
}

/// Whether the last turn in these events has edited a file.
fn has_edited(events: &[Event]) -> bool {
    let kinds = events.iter().rev().map(|event| &event.kind);
    let mut turn = kinds.take_while(|kind| !matches!(kind, EventKind::TurnEnd { .. }));
    turn.any(|kind| matches!(kind, EventKind::Edit { .. }))
}

/// The question with which a turn ends, unless a scheduled prompt may come in place of its answer.
///
/// That answer comes in another call. So each is judged alone, and a question that may draw
/// something private is never opened.
fn closing_question(turn: &[Event]) -> Option<Finding> {
    // A subagent may go on editing after the last reply.
    let last = turn.iter().rposition(|event| !matches!(event.kind, EventKind::Edit { .. }))?;
    let EventKind::Reply { text: reply } = &turn[last].kind else { return None };
    let text = question::closing(reply)?;
    let draws_private = credential::is_requested(&text)
        || credential::is_requested(question::ending(reply))
        || contact::is_requested(&text);
    (!draws_private).then_some(Finding { event: last, found: Found::Question { text } })
}

/// The prompt as the answer to an open question, if it is fit to be one.
fn typed_answer(prompt: &str) -> Option<Found> {
    let is_answer = is_fit_to_store("", prompt)
        && !envelope::has_markup(prompt)
        && !envelope::is_command_or_relayed(prompt);
    is_answer.then(|| Found::Answer { text: prompt.to_owned() })
}

/// The decision in an answer through the question tool. There is none if any text of the form
/// asks for something private.
fn decision(question: &str, answer: &str, before: &[Event]) -> Option<Found> {
    let form = before.iter().rev().map_while(|event| match &event.kind {
        EventKind::Question { text, .. } => Some(text.as_str()),
        _ => None,
    });
    let mut asked = form.filter(|text| text.trim() != question).chain([question]);
    let is_decision = !question.is_empty() && asked.all(|text| is_fit_to_store(text, answer));
    is_decision.then(|| Found::Decision { question: question.into(), answer: answer.into() })
}

/// `question` is empty where it is not known.
fn is_fit_to_store(question: &str, answer: &str) -> bool {
    let is_too_long = answer.chars().nth(LONGEST_ANSWER).is_some();
    if answer.is_empty() || is_too_long || answer.ends_with(QUESTION_MARKS) {
        return false;
    }
    let gives_number = contact::is_requested(question) && answer.contains(char::is_numeric);
    !(gives_number || contact::is_given(answer) || credential::is_given(question, answer))
}

#[cfg(test)]
mod tests;
