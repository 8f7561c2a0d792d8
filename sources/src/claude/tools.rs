//! The results of the two tools that matter. Hooks and transcripts give them in one shape.

use plan_to_git_engine::{Event, EventKind, Status, Value};

pub const PLAN_TOOL: &str = "ExitPlanMode";
pub const QUESTION_TOOL: &str = "AskUserQuestion";

/// `None` if the agent left plan mode without having written a plan.
pub fn plan(text: Option<&str>, status: Status) -> Option<Event> {
    let text = text.filter(|text| !text.trim().is_empty())?.to_owned();
    Some(Event { plan_mode: true, ..EventKind::Plan { text, status }.into() })
}

/// The result, unlike the call, has the user's edits in it.
pub fn approved_plan(result: &Value) -> Option<Event> {
    if result["isAgent"] == true {
        return None;
    }
    plan(result["plan"].as_str(), Status::Accepted)
}

/// The questions that the user did answer, in the order in which they were asked.
pub fn answers(result: &Value) -> Vec<EventKind> {
    let is_nobody_there = !result["afkTimeoutMs"].is_null();
    if is_nobody_there {
        return Vec::new();
    }
    let pair =
        |question: String, answer: String| EventKind::Answer { question, answer, secret: false };
    let mut answers = Vec::new();
    let mut unanswered = Vec::new();
    let asked = result["questions"].as_array().into_iter().flatten();
    for question in asked.filter_map(|asked| asked["question"].as_str()) {
        match answer(&result["answers"][question], &result["annotations"][question]) {
            Some(answer) => answers.push(pair(question.to_owned(), answer)),
            None => unanswered.push(question),
        }
    }
    // What the user types in place of choosing is the reply to all that is still open.
    if let Some(typed) = result["response"].as_str().filter(|typed| !typed.trim().is_empty()) {
        answers.push(pair(unanswered.join("\n"), typed.to_owned()));
    }
    answers
}

/// The choice, which may be a list, and the note beside it.
fn answer(choice: &Value, remarks: &Value) -> Option<String> {
    let choice = match choice {
        _ if remarks["unanswered"] == true => String::new(),
        Value::String(label) if label != "[No preference]" => label.clone(),
        Value::Array(labels) => Vec::from_iter(labels.iter().filter_map(Value::as_str)).join(", "),
        _ => String::new(),
    };
    match (choice.trim(), remarks["notes"].as_str().unwrap_or_default().trim()) {
        ("", "") => None,
        (only, "") | ("", only) => Some(only.to_owned()),
        (choice, note) => Some(format!("{choice} — {note}")),
    }
}
