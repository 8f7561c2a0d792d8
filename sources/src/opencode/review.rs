//! A plan that the agent gives to a review plugin, such as Plannotator.
//!
//! The tool takes the plan's text, its file's path, or edits to the lines of the last version. It
//! returns the user's verdict and feedback, and lists a version that it sends back line by line.

use std::path::Path;

use plan_to_git_engine::{Event, Result, Status, Value};
use serde::Deserialize;

use super::message::Message;
use super::remark;
use crate::events;

pub const REVIEW_TOOL: &str = "submit_plan";
const LISTING: &str = "\n## Current Plan (";

/// The events of a call with these arguments. `result` is null while the review is open.
pub fn read(arguments: &Value, result: &Value, messages: &[Message]) -> Result<Vec<Event>> {
    let result = result.as_str().unwrap_or_default();
    let text = match arguments["plan"].as_str() {
        Some(given) if is_path(given) => events::read_plan(Path::new(given))?,
        Some(given) => Some(given.to_owned()),
        None => listed(result).or_else(|| edited(&last_version(messages), &arguments["edits"])),
    };
    let plan = events::plan(text.as_deref(), verdict(result));
    Ok(remark(feedback(result)).into_iter().chain(plan).collect())
}

fn is_path(given: &str) -> bool {
    Path::new(given).is_absolute() && given.ends_with(".md") && !given.contains('\n')
}

/// A result in other words, such as an error, is no verdict.
fn verdict(result: &str) -> Status {
    if result.starts_with("Plan approved") {
        Status::Accepted
    } else if result.starts_with("YOUR PLAN WAS NOT APPROVED") {
        Status::Rejected
    } else {
        Status::Pending
    }
}

/// A result without the tool's rules for the agent, and without the listing.
fn feedback(result: &str) -> &str {
    let unlisted = result.rsplit_once(LISTING).map_or(result, |(before, _)| before);
    let rules = unlisted.split_once("\nRules:\n").and_then(|(_, rest)| rest.split_once("\n\n"));
    rules.map_or(unlisted, |(_, after)| after)
}

/// The plan that a result lists, in lines such as ` 7| text`.
fn listed(result: &str) -> Option<String> {
    let (_, listing) = result.rsplit_once(LISTING)?;
    let numbered = listing.lines().filter_map(|line| line.split_once("| "));
    Some(numbered.map(|(_, text)| text).collect::<Vec<_>>().join("\n"))
}

/// The version that the tool last sent back. After an approval it starts from nothing.
fn last_version(messages: &[Message]) -> String {
    let parts = messages.iter().flat_map(|message| &message.parts);
    let mut results = parts.filter_map(|part| part.review.as_deref());
    let last = results.rfind(|it| it.contains(LISTING) || verdict(it) == Status::Accepted);
    last.and_then(listed).unwrap_or_default()
}

/// Replaces the lines from `start` to `end`, or to the last. They are counted from 1.
#[derive(Deserialize)]
struct LineEdit {
    start: usize,
    end: Option<usize>,
    content: String,
}

/// `None` if the edits do not fit the text.
fn edited(text: &str, edits: &Value) -> Option<String> {
    let mut edits = Vec::<LineEdit>::deserialize(edits).ok()?;
    edits.sort_by_key(|edit| edit.start);
    let old: Vec<_> = text.lines().collect();
    let mut new: Vec<&str> = Vec::new();
    let mut next = 0;
    for edit in &edits {
        new.extend(old.get(next..edit.start.checked_sub(1)?)?);
        if !edit.content.is_empty() {
            new.extend(edit.content.split('\n'));
        }
        next = edit.end.map_or(old.len(), |end| end.min(old.len()));
    }
    new.extend(&old[next..]);
    Some(new.join("\n"))
}
