//! What `plan.md` held at each point of a session.
//!
//! What the user edits while the dialog is open is in the file alone, and the agent may change the
//! file afterwards. So a past text is the next one that is known, with the agent's changes undone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use plan_to_git_engine::{Error, Result, Value};

use super::{PLAN_FILE, SESSIONS};
use crate::events;
use crate::patch::{self, Hunk};

#[derive(Default)]
pub struct PlanFile {
    path: PathBuf,
    steps: Vec<Step>,
}

/// What a record says of the file.
pub enum Step {
    /// The agent wrote it anew.
    Created(String),
    /// A dialog opened with this text.
    Shown(String),
    Replaced(Hunk),
    /// It may have changed in a way that cannot be undone, by a shell command, a subagent or a rewind.
    Unknown,
}

impl PlanFile {
    pub fn beside(transcript: &Path) -> Self {
        Self { path: transcript.with_file_name(PLAN_FILE), steps: Vec::new() }
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// Notes a call that succeeded. Returns whether it wrote the file.
    pub fn push_call(&mut self, tool: &str, arguments: &Value) -> bool {
        let text = |key: &str| arguments[key].as_str().unwrap_or_default().to_owned();
        let before = self.steps.len();
        match tool {
            "create" if is_plan_file(&text("path")) => self.push(Step::Created(text("file_text"))),
            "edit" if is_plan_file(&text("path")) => {
                self.push(Step::Replaced(Hunk { old: text("old_str"), new: text("new_str") }));
            }
            "apply_patch" => {
                let patch = arguments.as_str().map_or_else(|| text("input"), str::to_owned);
                for change in patch::changes(&patch).into_iter().filter(|it| is_plan_file(it.path))
                {
                    let step = |hunk: Hunk| match change.is_update {
                        true => Step::Replaced(hunk),
                        false => Step::Created(hunk.new),
                    };
                    self.steps.extend(change.hunks.into_iter().map(step));
                }
            }
            _ if text("command").contains(SESSIONS) => {
                self.push(Step::Unknown);
                return false;
            }
            _ => {}
        }
        self.steps.len() > before
    }

    /// The present point, for `text_at`.
    pub fn now(&self) -> usize {
        self.steps.len()
    }

    /// Empty if there was no file.
    pub fn text_at(&self, point: usize) -> Result<String> {
        let (earlier, later) = self.steps.split_at(point);
        let recorded = earlier.iter().fold(Some(String::new()), redo);
        let is_change = |step: &&Step| matches!(step, Step::Replaced(_) | Step::Unknown);
        let (changes, rest) = later.split_at(later.iter().take_while(is_change).count());
        let next_known = match rest.first() {
            Some(Step::Shown(text))
                if !changes.is_empty() || shares_a_line(text, recorded.as_deref()) =>
            {
                Some(text.clone())
            }
            // Another plan has taken its place.
            Some(_) => None,
            None => events::read_plan(&self.path)?,
        };
        let follows_from_records = |known: &String| {
            changes.iter().fold(recorded.clone(), redo).is_some_and(|it| it.trim() == known.trim())
        };
        let text = match next_known.filter(|known| !follows_from_records(known)) {
            Some(known) => changes.iter().rev().try_fold(known, undo),
            None => recorded,
        };
        text.ok_or_else(|| {
            Error::new(
                "a plan is left out, since its file has changed in a way that is not on record",
            )
            .hint(format!("`plan-to-git add {}` takes it as it is now", self.path.display()))
        })
    }
}

fn shares_a_line(text: &str, other: Option<&str>) -> bool {
    let lines: HashSet<_> = other.unwrap_or_default().lines().collect();
    text.lines().any(|line| !line.trim().is_empty() && lines.contains(line))
}

/// The text after a step. `None` stands for one that is not known.
fn redo(before: Option<String>, step: &Step) -> Option<String> {
    match step {
        Step::Created(text) | Step::Shown(text) => Some(text.clone()),
        Step::Replaced(Hunk { old, new }) => replace_once(&before?, old, new),
        Step::Unknown => before,
    }
}

fn undo(after: String, step: &Step) -> Option<String> {
    let Step::Replaced(Hunk { old, new }) = step else { return None };
    replace_once(&after, new, old)
}

/// `None` unless `from` stands in exactly one place.
fn replace_once(text: &str, from: &str, to: &str) -> Option<String> {
    (text.matches(from).count() == 1).then(|| text.replacen(from, to, 1))
}

/// Whether a path is `session-state/<id>/plan.md`, and not a file of that name in the project.
fn is_plan_file(path: &str) -> bool {
    let mut names = path.rsplit(['/', '\\']);
    names.next() == Some(PLAN_FILE) && names.nth(1) == Some(SESSIONS)
}
