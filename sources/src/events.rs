//! Makes the events that every agent reports in the same way.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use plan_to_git_engine::{Event, EventKind, Result, Session, Status, file};

pub const PLAN_LIMIT_MIB: usize = 8;

/// What one hook call reports, without repeated edits of a file. An edit after an answer, a plan
/// or a prompt is no repeat, since the engine has to know which of those the work follows.
pub fn session(agent: &str, id: &str, cwd: Option<PathBuf>, mut events: Vec<Event>) -> Session {
    let mut named = HashSet::new();
    events.retain(|event| match &event.kind {
        EventKind::Edit { path } => named.insert(path.clone()),
        EventKind::Answer { .. }
        | EventKind::Plan { .. }
        | EventKind::Presented
        | EventKind::Prompt { .. } => {
            named.clear();
            true
        }
        _ => true,
    });
    Session { id: id.to_owned(), agent: agent.to_owned(), cwd, events }
}

pub fn in_mode(kinds: impl IntoIterator<Item = EventKind>, plan_mode: bool) -> Vec<Event> {
    kinds.into_iter().map(|kind| Event { plan_mode, ..kind.into() }).collect()
}

/// An event from a transcript, as a hook reports it: in the hook's own folder and branch. A verdict
/// or an answer keeps its time, since the work that followed it may be done by now.
pub fn for_hook(event: Event) -> Event {
    let at = match event.kind {
        EventKind::Plan { status: Status::Proposed, .. } => None,
        EventKind::Plan { .. } | EventKind::Answer { .. } => event.at,
        _ => None,
    };
    Event { at, branch: None, cwd: None, ..event }
}

/// Puts events from other transcripts, such as a subagent's, among `events` by their times.
pub fn merge(events: &mut Vec<Event>, mut others: Vec<Event>) {
    others.sort_by_key(|other| other.at);
    let mut others = others.into_iter().peekable();
    for event in std::mem::take(events) {
        while let Some(earlier) = others.next_if(|other| other.at < event.at) {
            events.push(earlier);
        }
        events.push(event);
    }
    events.extend(others);
}

/// A plan from the agent's planning tool. `None` if the agent has written none.
pub fn plan(text: Option<&str>, status: Status) -> Option<Event> {
    let text = text.filter(|text| !text.trim().is_empty())?.to_owned();
    Some(Event { plan_mode: true, ..EventKind::Plan { text, status }.into() })
}

/// The text of the file in which an agent keeps its plan. `None` if the file is missing or blank.
pub fn read_plan(path: &Path) -> Result<Option<String>> {
    Ok(file::read_text(path, PLAN_LIMIT_MIB)?.filter(|text| !text.trim().is_empty()))
}

/// `None` if the user has typed nothing.
pub fn remark(typed: &str) -> Option<EventKind> {
    let text = typed.trim();
    (!text.is_empty()).then(|| EventKind::Remark { text: text.to_owned() })
}

/// A question of the agent's question tool, and what the user made of it.
#[derive(Default)]
pub struct Answered {
    pub question: String,
    /// The labels that were offered.
    pub options: Vec<String>,
    /// The labels that were chosen, or what was typed in their place.
    pub choice: String,
    /// What was typed beside the choice.
    pub note: String,
    pub secret: bool,
}

impl Answered {
    pub fn is_blank(&self) -> bool {
        self.choice.trim().is_empty() && self.note.trim().is_empty()
    }

    /// The question and then its answer, or nothing if there is no answer.
    pub fn into_events(self) -> Vec<EventKind> {
        let answer = match (self.choice.trim(), self.note.trim()) {
            ("", "") => return Vec::new(),
            (only, "") | ("", only) => only.to_owned(),
            // A client may give the typed text in both places.
            (choice, note) if is_last_item(choice, note) => choice.to_owned(),
            (choice, note) => format!("{choice} — {note}"),
        };
        vec![
            EventKind::Question { text: self.question.clone(), options: self.options },
            EventKind::Answer { question: self.question, answer, secret: self.secret },
        ]
    }
}

fn is_last_item(choice: &str, note: &str) -> bool {
    choice == note || choice.ends_with(&format!(", {note}"))
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::brief::brief;

    fn edit(path: &str) -> Event {
        EventKind::Edit { path: path.into() }.into()
    }

    #[test]
    fn a_file_is_named_again_only_after_something_that_the_work_could_follow() {
        let reply = EventKind::Reply { text: "Next.".into() }.into();
        let accepted = plan(Some("A"), Status::Accepted).unwrap();
        let events = vec![edit("a"), edit("b"), reply, edit("a"), accepted, edit("a"), edit("a")];
        let expected = ["edit a", "edit b", "reply Next.", "(plan) Accepted A", "edit a"];
        assert_eq!(brief(&session("Agent", "s", None, events).events), expected);
    }

    #[test]
    fn merged_events_fall_into_place_and_the_others_keep_their_order() {
        let at = |path, second| Event { at: Timestamp::from_second(second).ok(), ..edit(path) };
        let mut events = vec![at("a", 2), edit("b"), at("c", 4)];
        merge(&mut events, vec![at("z", 5), at("x", 1), at("y", 3)]);
        assert_eq!(brief(&events).concat().replace("edit ", ""), "xabycz");
    }

    #[test]
    fn typed_text_stands_once_and_behind_the_choice() {
        for (choice, note, expected) in [
            ("Redis", "", "Redis"),
            ("", " a file ", "a file"),
            ("Redis", "the small one", "Redis — the small one"),
            ("a file", "a file", "a file"),
            ("Redis, a file", "a file", "Redis, a file"),
            ("Not Redis", "Redis", "Not Redis — Redis"),
        ] {
            let answered = Answered {
                question: "Where?".into(),
                options: vec!["Redis".into()],
                choice: choice.into(),
                note: note.into(),
                secret: false,
            };
            let expected = [r#"Where? ["Redis"]"#.into(), format!("Where? = {expected}")];
            assert_eq!(brief(&in_mode(answered.into_events(), false)), expected);
        }
    }
}
