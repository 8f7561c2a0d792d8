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
    plan(result["plan"].as_str().filter(|_| result["isAgent"] != true), Status::Accepted)
}

/// The questions that the user did answer, in the order in which they were asked.
pub fn answers(result: &Value) -> impl Iterator<Item = EventKind> {
    let nobody_there = !result["afkTimeoutMs"].is_null();
    let questions = result["questions"].as_array().filter(|_| !nobody_there);
    questions.into_iter().flatten().filter_map(|asked| {
        let question = asked["question"].as_str()?;
        let remarks = &result["annotations"][question];
        let choice = result["answers"][question].as_str().filter(|&it| it != "[No preference]");
        let parts = [choice.filter(|_| remarks["unanswered"] != true), remarks["notes"].as_str()];
        let parts: Vec<_> =
            parts.into_iter().flatten().filter(|it| !it.trim().is_empty()).collect();
        let (question, answer) = (question.to_owned(), parts.join(" — "));
        (!answer.is_empty()).then_some(EventKind::Answer { question, answer, secret: false })
    })
}
