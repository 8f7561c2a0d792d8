//! The extractor `decisions`.

use plan_to_git_engine::{
    Context, Event, EventKind, Extractor, Finding, Found, NoSettings, Plugin, Result, register,
};

use super::{asking_back, confidence, contact, credential, envelope, question};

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
        let mut findings = Vec::new();
        for (index, event) in events.iter().enumerate() {
            let finding = match &event.kind {
                EventKind::Prompt { text } => typed(text.trim()).map(|found| (index, found)),
                EventKind::Remark { text } if confidence::holds_session(text) => {
                    Some((index, Found::Confidential))
                }
                EventKind::Answer { question, answer, secret } => {
                    let is_secret = *secret || gives_credential(&events[..index], answer);
                    answered(question.trim(), answer.trim(), is_secret).map(|found| (index, found))
                }
                // After work with tools, a question is mostly a courtesy.
                EventKind::TurnEnd { used_tools } if event.plan_mode || !used_tools => {
                    // A subagent may go on editing after the last reply.
                    let is_edit = |event: &Event| matches!(event.kind, EventKind::Edit { .. });
                    let last = events[..index].iter().rposition(|event| !is_edit(event));
                    last.and_then(|last| Some((last, asked(&events[last])?)))
                }
                _ => None,
            };
            findings.extend(finding.map(|(event, found)| Finding { event, found }));
        }
        Ok(findings)
    }

    fn cues(&self) -> Option<&[&str]> {
        Some(&[])
    }
}

/// The question with which a turn's last reply ends.
///
/// Its answer comes in another call. So each is judged alone, and a question that may draw
/// something private is never opened.
fn asked(last: &Event) -> Option<Found> {
    let EventKind::Reply { text: reply } = &last.kind else { return None };
    let text = question::closing(reply)?;
    let draws_private = credential::is_requested(&text)
        || credential::is_requested(question::ending(reply))
        || contact::is_requested(&text);
    (!draws_private).then_some(Found::Question { text })
}

/// Any text of a form may be the one that asks for a credential.
fn gives_credential(before: &[Event], answer: &str) -> bool {
    let mut asked = before.iter().rev().map_while(|event| match &event.kind {
        EventKind::Question { text, .. } => Some(text),
        _ => None,
    });
    asked.any(|question| credential::is_given(question, answer))
}

/// What a prompt is, should a question be open.
fn typed(prompt: &str) -> Option<Found> {
    if confidence::is_requested(prompt) {
        return Some(Found::Confidential);
    }
    let is_answer = is_fit_to_store("", prompt)
        && !envelope::is_command_or_relayed(prompt)
        && !confidence::is_marked_private(prompt);
    is_answer.then(|| Found::Answer { text: prompt.to_owned() })
}

/// What an answer through the question tool is.
fn answered(question: &str, answer: &str, is_secret: bool) -> Option<Found> {
    if confidence::holds_session(answer) {
        return Some(Found::Confidential);
    }
    let is_decision = !is_secret && !question.is_empty() && is_fit_to_store(question, answer);
    is_decision.then(|| Found::Decision { question: question.into(), answer: answer.into() })
}

fn is_fit_to_store(question: &str, answer: &str) -> bool {
    if answer.is_empty() || answer.chars().nth(LONGEST_ANSWER).is_some() {
        return false;
    }
    let gives_number = contact::is_requested(question) && answer.contains(char::is_numeric);
    let is_private = gives_number
        || contact::is_given(answer)
        || credential::is_given(question, answer)
        || confidence::is_hinted_at(answer);
    !is_private && !envelope::has_markup(answer) && !asking_back::only_asks_back(answer)
}

#[cfg(test)]
mod tests;
