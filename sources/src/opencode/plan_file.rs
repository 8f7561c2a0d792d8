//! The plan file and its dialog, which OpenCode 1 has with `OPENCODE_EXPERIMENTAL_PLAN_MODE`.

use std::path::Path;

use plan_to_git_engine::{Event, EventKind, Result, Status, Value};

use crate::events;

pub const PLAN_TOOL: &str = "plan_exit";
pub const PLANS: &str = ".opencode/plans/";

pub fn is_plan_file(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(PLANS))
}

/// The text of the session's plan file, if it has one.
pub fn of_session(payload: &Value) -> Result<Option<String>> {
    let session = &payload["session"];
    match (session["time"]["created"].as_u64(), session["slug"].as_str()) {
        (Some(created), Some(slug)) => read_named(payload, &format!("{created}-{slug}.md")),
        _ => Ok(None),
    }
}

pub fn presented(payload: &Value) -> Result<Vec<Event>> {
    plan_in_dialog(payload, &payload["event"]["properties"], Status::Pending)
}

pub fn refused(payload: &Value) -> Result<Vec<Event>> {
    plan_in_dialog(payload, &payload["asked"], Status::Rejected)
}

/// The file is read again, since the user may have edited it while the dialog was open.
pub fn approved(payload: &Value) -> Result<Vec<Event>> {
    if payload["asked"].is_null() {
        return Ok(vec![EventKind::Accept { text: None }.into()]);
    }
    plan_in_dialog(payload, &payload["asked"], Status::Accepted)
}

/// The plan that `dialog` asks about, if it is the plan tool's dialog.
fn plan_in_dialog(payload: &Value, dialog: &Value, status: Status) -> Result<Vec<Event>> {
    let Some(name) = name_in_dialog(dialog) else { return Ok(Vec::new()) };
    Ok(Vec::from_iter(events::plan(read_named(payload, &name)?.as_deref(), status)))
}

/// The model can word a question of its own like this dialog, so only a file among the plans counts.
fn name_in_dialog(dialog: &Value) -> Option<String> {
    let asked = Some(&dialog["questions"][0]).filter(|asked| asked["header"] == "Build Agent")?;
    let question = asked["question"].as_str()?.replace('\\', "/");
    let name = question.split_whitespace().find_map(|word| word.strip_prefix(PLANS))?;
    (name.ends_with(".md") && !name.contains('/')).then(|| name.to_owned())
}

fn read_named(payload: &Value, name: &str) -> Result<Option<String>> {
    let Some(work_tree) = payload["worktree"].as_str() else { return Ok(None) };
    events::read_plan(&Path::new(work_tree).join(PLANS).join(name))
}
