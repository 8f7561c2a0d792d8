//! One line of a transcript. It has no id, time or tool result.

use std::path::PathBuf;

use plan_to_git_engine::EventKind;

use crate::privacy::TypedTextReader;
use crate::transcript::{Line, Peek};
use crate::{events, patch};

pub enum Record {
    /// What the user typed.
    Prompt(String),
    Blocks(Vec<Block>),
    TurnEnded,
    Other,
}

/// A part of a message of the agent's.
pub enum Block {
    Text(String),
    Plan { name: String, text: String },
    Edit(Vec<PathBuf>),
    Subagent,
    OtherTool,
}

impl Record {
    pub fn read(line: Line) -> Self {
        let record = Peek(line.bytes);
        let blocks = record.get("message").get("content").items();
        match record.get("role").word() {
            b"assistant" => Self::Blocks(blocks.filter_map(Block::read).collect()),
            b"user" => {
                let text: String = blocks.filter_map(|block| block.get("text").text()).collect();
                Self::Prompt(query(&text).to_owned())
            }
            _ if record.get("type").word() == b"turn_ended" => Self::TurnEnded,
            _ => Self::Other,
        }
    }
}

/// Cursor puts attached files and its own notes around this element.
fn query(prompt: &str) -> &str {
    let Some((_, rest)) = prompt.rsplit_once("<user_query>") else { return prompt };
    rest.rsplit_once("</user_query>").map_or(rest, |(query, _)| query)
}

impl Block {
    fn read(block: Peek) -> Option<Self> {
        match block.get("type").word() {
            b"text" => return block.get("text").text().map(Self::Text),
            b"tool_use" => {}
            _ => return None,
        }
        let [name, input] = block.get_each(["name", "input"]);
        let text = |key| input.get(key).text();
        Some(match name.word() {
            b"CreatePlan" => {
                Self::Plan { text: text("plan")?, name: text("name").unwrap_or_default() }
            }
            b"Write" | b"StrReplace" | b"Delete" | b"EditNotebook" => {
                let path = ["path", "file_path", "target_notebook"].into_iter().find_map(text);
                Self::Edit(Vec::from_iter(path.map(PathBuf::from)))
            }
            b"ApplyPatch" => {
                let patch = input.text().or_else(|| text("patch")).unwrap_or_default();
                Self::Edit(patch::paths(&patch).map(PathBuf::from).collect())
            }
            b"Task" => Self::Subagent,
            _ => Self::OtherTool,
        })
    }

    pub fn edited(&self) -> &[PathBuf] {
        if let Self::Edit(paths) = self { paths } else { &[] }
    }
}

#[derive(Default)]
pub struct Search;

impl TypedTextReader for Search {
    fn read(&mut self, line: Line) -> Vec<EventKind> {
        let Record::Prompt(typed) = Record::read(line) else { return Vec::new() };
        Vec::from_iter(events::remark(&typed))
    }
}
