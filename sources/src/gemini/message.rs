//! The messages of a transcript.

use std::path::Path;

use plan_to_git_engine::{Result, Value, file, json};
use serde::Deserialize;

/// Old releases keep a transcript as one document, which has to be read whole.
const DOCUMENT_LIMIT_MIB: usize = 4;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub id: String,
    pub r#type: String,
    /// A string, or a list of parts.
    pub content: Value,
    pub tool_calls: Vec<Call>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Call {
    pub name: String,
    pub status: String,
    pub result_display: Value,
}

impl Message {
    /// Tool results are the user's messages too.
    pub fn is_prompt(&self) -> bool {
        self.r#type == "user" && self.content[0].get("functionResponse").is_none()
    }

    pub fn reply(&self) -> Option<&str> {
        self.content.as_str().filter(|text| self.r#type == "gemini" && !text.trim().is_empty())
    }
}

/// The messages of a transcript that is one document, latest first. `None` for one of lines.
pub fn in_document(path: &Path) -> Result<Option<impl Iterator<Item = Message>>> {
    #[derive(Default, Deserialize)]
    struct Document {
        messages: Vec<Message>,
    }
    if path.extension().is_none_or(|extension| extension != "json") {
        return Ok(None);
    }
    let text = file::read_text(path, DOCUMENT_LIMIT_MIB)?.unwrap_or_default();
    let document: Document = json::parse(text.as_bytes()).unwrap_or_default();
    Ok(Some(document.messages.into_iter().rev()))
}
