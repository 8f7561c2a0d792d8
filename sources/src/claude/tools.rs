//! The results of the two tools that matter. Hooks and transcripts give them in one shape.

use plan_to_git_engine::{Event, EventKind, Status, Value};

use crate::events::{self, Answered};
use crate::payload;

pub const PLAN_TOOL: &str = "ExitPlanMode";
pub const QUESTION_TOOL: &str = "AskUserQuestion";

/// The result, unlike the call, has the user's edits in it.
pub fn approved_plan(result: &Value) -> Option<Event> {
    if result["isAgent"] == true {
        return None;
    }
    events::plan(result["plan"].as_str(), Status::Accepted)
}

/// The questions that the user did answer, in the order in which they were asked.
pub fn answers(result: &Value) -> Vec<EventKind> {
    let is_nobody_there = !result["afkTimeoutMs"].is_null();
    if is_nobody_there {
        return Vec::new();
    }
    let mut answers = Vec::new();
    let mut unanswered = Vec::new();
    for asked in payload::items(&result["questions"]) {
        let Some(question) = asked["question"].as_str() else { continue };
        let annotation = &result["annotations"][question];
        let answered = Answered {
            question: question.to_owned(),
            options: payload::labels(&asked["options"]),
            choice: choice(&result["answers"][question], annotation),
            note: annotation["notes"].as_str().unwrap_or_default().to_owned(),
            secret: false,
        };
        if answered.is_blank() {
            unanswered.push(answered);
        } else {
            answers.push(answered);
        }
    }
    // What the user types in place of choosing is the reply to all that is still open.
    let questions: Vec<_> = unanswered.iter().map(|open| open.question.as_str()).collect();
    answers.push(Answered {
        question: questions.join("\n"),
        options: unanswered.into_iter().flat_map(|open| open.options).collect(),
        note: result["response"].as_str().unwrap_or_default().to_owned(),
        ..Answered::default()
    });
    answers.into_iter().flat_map(Answered::into_events).collect()
}

/// The label, the list of labels, or the text that the user gave.
fn choice(given: &Value, annotation: &Value) -> String {
    match given {
        _ if annotation["unanswered"] == true => String::new(),
        Value::String(label) if label != "[No preference]" => label.clone(),
        _ => payload::labels(given).join(", "),
    }
}
