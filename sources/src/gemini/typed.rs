//! What the user typed in a session.

use std::fs;
use std::path::{Path, PathBuf};

use plan_to_git_engine::EventKind;

use super::{PLAN_TOOL, QUESTION_TOOL, message, prompt};
use crate::events;
use crate::privacy::TypedTextReader;
use crate::transcript::{Line, Peek};

/// How the plan tool's result starts if the user gave feedback, and what follows the feedback.
const FEEDBACK: [&str; 2] = ["Plan rejected. User feedback:", "The plan is stored at:"];

#[derive(Default)]
pub struct Search;

impl TypedTextReader for Search {
    /// The line is one message, or a whole document of them.
    fn read(&mut self, line: Line) -> Vec<EventKind> {
        let record = Peek(line.bytes);
        let listed = [record, record.get("$set")].map(|holder| holder.get("messages").items());
        let messages = listed.into_iter().flatten().chain([record]);
        messages.flat_map(typed_in).filter_map(|text| events::remark(&text)).collect()
    }

    /// A resumed session may go on in a new file, whose name ends in the same piece of its id.
    fn related(self, transcript: &Path) -> Vec<PathBuf> {
        let id = |path: &Path| Some(path.file_stem()?.to_str()?.rsplit_once('-')?.1.to_owned());
        let (Some(own), Some(folder)) = (id(transcript), transcript.parent()) else {
            return Vec::new();
        };
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|path| id(path).as_ref() == Some(&own) && path.is_file()).collect()
    }
}

fn typed_in(message: Peek) -> Vec<String> {
    let [kind, content, shown, calls] =
        message.get_each(["type", "content", "displayContent", "toolCalls"]);
    let results = calls.items().flat_map(|call| call.get("result").items());
    let mut texts: Vec<_> = content.items().chain(results).filter_map(typed_in_dialog).collect();
    if kind.word() == b"user" {
        // Of a slash command or an `@file`, only what is shown was typed.
        let content = if shown.exists() { shown } else { content };
        let parts =
            content.items().filter_map(|part| part.get("text").text()).chain(content.text());
        let text: String = parts.filter(|part| !prompt::is_added(part)).collect();
        texts.push(prompt::typed(&text).to_owned());
    }
    texts
}

fn typed_in_dialog(part: Peek) -> Option<String> {
    let [start, end] = FEEDBACK;
    match part.get("functionResponse").get("name").parse()? {
        QUESTION_TOOL => {
            let result = message::output(part)?;
            let answers = Peek(result.as_bytes()).get("answers").fields();
            Some(Vec::from_iter(answers.filter_map(|(_, answer)| answer.text())).join("\n"))
        }
        PLAN_TOOL => {
            let result = message::output(part)?;
            let feedback = result.strip_prefix(start)?;
            Some(feedback.rsplit_once(end).map_or(feedback, |(typed, _)| typed).to_owned())
        }
        _ => None,
    }
}
