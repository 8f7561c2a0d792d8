//! For tests: events in a few words each.

use plan_to_git_engine::{Event, EventKind};

/// As in `(plan) Accepted # Title`, where `(plan)` stands for plan mode.
pub fn brief(events: &[Event]) -> Vec<String> {
    let describe = |event: &Event| {
        let words = match &event.kind {
            EventKind::Prompt { text } => format!("prompt {text}"),
            EventKind::Remark { text } => format!("remark {text}"),
            EventKind::Question { text, options } => format!("{text} {options:?}"),
            EventKind::Edit { path } => format!("edit {}", path.display()).replace('\\', "/"),
            EventKind::Reply { text } => format!("reply {text}"),
            EventKind::Answer { question, answer, secret: true } => {
                format!("(secret) {question} = {answer}")
            }
            EventKind::Answer { question, answer, .. } => format!("{question} = {answer}"),
            EventKind::Plan { text, status } => format!("{status:?} {text}"),
            EventKind::Accept { text } => format!("accept {}", text.as_deref().unwrap_or("last")),
            EventKind::TurnEnd { used_tools: true } => "end after tools".to_owned(),
            EventKind::TurnEnd { used_tools: false } => "end".to_owned(),
            other => format!("{other:?}"),
        };
        let mode = if event.plan_mode { "(plan) " } else { "" };
        let undone = if event.undone { "(undone) " } else { "" };
        format!("{undone}{mode}{words}")
    };
    events.iter().map(describe).collect()
}
