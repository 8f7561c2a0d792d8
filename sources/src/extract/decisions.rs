//! The extractor `decisions`.

use plan_to_git_engine::{
    Context, Event, EventKind, Extractor, Finding, Found, NoSettings, Plugin, Result, register,
};

use super::{credential, question};

/// Anything longer is a paste, not a choice.
const LONGEST_ANSWER: usize = 2000;

struct Decisions;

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
        let mut add = |event, found| findings.push(Finding { event, found });
        // The reply that the turn has ended with, so far.
        let mut last_reply = None;
        for (index, event) in events.iter().enumerate() {
            match &event.kind {
                EventKind::Reply { text } => {
                    last_reply = Some((index, text));
                    continue;
                }
                EventKind::Prompt { text } => {
                    if let Some(text) = storable(text) {
                        add(index, Found::Answer { text });
                    }
                }
                EventKind::Answer { question, answer, secret: false } => {
                    if let Some(answer) = storable(answer).filter(|_| may_be_answered(question)) {
                        add(index, Found::Decision { question: question.trim().into(), answer });
                    }
                }
                // After work with tools, a question is mostly a courtesy.
                EventKind::TurnEnd { used_tools } if event.plan_mode || !used_tools => {
                    if let Some((reply_index, reply)) = last_reply
                        && let Some(text) = question::closing(reply)
                        && may_be_answered(&text)
                        && may_be_answered(question::ending(reply))
                    {
                        add(reply_index, Found::Question { text });
                    }
                }
                _ => {}
            }
            last_reply = None;
        }
        Ok(findings)
    }

    fn cues(&self) -> Option<&[&str]> {
        Some(&[])
    }
}

fn storable(answer: &str) -> Option<String> {
    let answer = answer.trim();
    (!answer.is_empty() && answer.chars().nth(LONGEST_ANSWER).is_none()).then(|| answer.into())
}

fn may_be_answered(question: &str) -> bool {
    !question.trim().is_empty() && !credential::is_requested(question)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(plan_mode: bool, kinds: impl IntoIterator<Item = EventKind>) -> Vec<Found> {
        let events: Vec<_> = kinds.into_iter().map(|k| Event { plan_mode, ..k.into() }).collect();
        Decisions.extract(&events).unwrap().into_iter().map(|finding| finding.found).collect()
    }

    fn turn(replies: &[&str], used_tools: bool) -> Vec<EventKind> {
        let replies = replies.iter().map(|&text| EventKind::Reply { text: text.into() });
        replies.chain([EventKind::TurnEnd { used_tools }]).collect()
    }

    fn answered(question: &str, answer: &str, secret: bool) -> Vec<Found> {
        let (question, answer) = (question.into(), answer.into());
        found(true, [EventKind::Answer { question, answer, secret }])
    }

    #[test]
    fn a_question_after_tools_counts_only_in_plan_mode() {
        let asked = [Found::Question { text: "Redis?".into() }];
        assert_eq!(found(false, turn(&["Redis?"], false)), asked);
        assert_eq!(found(true, turn(&["Redis?"], true)), asked);
        assert_eq!(found(false, turn(&["Redis?"], true)), []);
    }

    #[test]
    fn only_the_last_reply_of_a_turn_can_ask() {
        assert_eq!(found(true, turn(&["Redis?", "Never mind."], false)), []);
        assert_eq!(found(true, [turn(&["Redis?"], false), turn(&[], false)].concat()).len(), 1);
    }

    #[test]
    fn a_request_for_a_credential_opens_no_question_and_makes_no_decision() {
        assert_eq!(found(true, turn(&["What is the password?"], false)), []);
        assert_eq!(found(true, turn(&["I need the password.\n\nAnd which region?"], false)), []);
        assert_eq!(answered("What is the password?", "swordfish", false), []);
    }

    #[test]
    fn a_secret_empty_or_long_answer_is_left_out() {
        assert_eq!(answered("Where?", "Redis", true), []);
        assert_eq!(answered("Where?", " \n", false), []);
        assert_eq!(answered("Where?", &"é".repeat(2001), false), []);
        assert_eq!(answered("Where?", &"é".repeat(2000), false).len(), 1);
        assert_eq!(found(true, [EventKind::Prompt { text: "é".repeat(2001) }]), []);
        let typed = EventKind::Prompt { text: " Redis\n".into() };
        assert_eq!(found(true, [typed]), [Found::Answer { text: "Redis".into() }]);
    }
}
