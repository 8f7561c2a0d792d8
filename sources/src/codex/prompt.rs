//! Tells what the user typed from what Codex's clients send in the user's name.

use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use plan_to_git_engine::{EventKind, file};

use super::citation;
use super::question::{self, Calls};

const ATTACHMENT: &str = "approved-plan.md";
const ATTACHMENT_LIMIT_MIB: usize = 8;

/// Whether a raw prompt could mean more than its text.
pub fn may_be_special(raw: &[u8]) -> bool {
    static CUES: LazyLock<[Finder; 3]> =
        LazyLock::new(|| ["mplement", "IMPLEMENT", "question_reply"].map(Finder::new));
    CUES.iter().any(|cue| cue.find(raw).is_some())
}

pub fn read(prompt: &str, home: Option<&Path>, calls: &Calls) -> Vec<EventKind> {
    let text = prompt.trim();
    if let Some(envelope) = text.strip_prefix("<send_user_message_question_reply>") {
        let list = envelope.trim_end_matches("</send_user_message_question_reply>");
        return question::from_envelope(list, calls);
    }
    vec![acceptance(text, home).unwrap_or_else(|| EventKind::Prompt { text: prompt.to_owned() })]
}

fn acceptance(prompt: &str, home: Option<&Path>) -> Option<EventKind> {
    let plan = if prompt == "Implement the plan." {
        None
    } else if let Some(plan) = prompt.strip_prefix("PLEASE IMPLEMENT THIS PLAN:") {
        Some(plan.to_owned())
    } else if prompt.starts_with("A previous agent produced the plan below") {
        Some(prompt.split_once('\n')?.1.to_owned())
    } else {
        let path = prompt.strip_prefix("Read the approved plan at ")?;
        let path = Path::new(path.strip_suffix(" and implement it.")?);
        attachment(path.ends_with(ATTACHMENT).then_some(path)?, home)
    };
    let text = plan.map(|plan| citation::strip(&plan).trim().to_owned());
    Some(EventKind::Accept { text: text.filter(|text| !text.is_empty()) })
}

/// The plan that was handed to a fresh session. Codex's folder may have moved since.
fn attachment(path: &Path, home: Option<&Path>) -> Option<String> {
    let read = |path: &Path| file::read_text(path, ATTACHMENT_LIMIT_MIB).ok()?;
    let id = path.parent()?.file_name()?;
    read(path).or_else(|| read(&home?.join("attachments").join(id).join(ATTACHMENT)))
}
