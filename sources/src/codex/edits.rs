//! The files that Codex's patches have changed.
//!
//! Codex lists them in a record of its own. Releases before 0.145 keep no such record, and no release
//! writes one for a patch inside a longer shell command. Then the call names the files.

use std::collections::HashMap;
use std::path::PathBuf;

use plan_to_git_engine::{EventKind, Value, json};

use super::record::{Kind, Record};
use crate::patch;
use crate::transcript::{Peek, unescape};

const PATCH_START: &str = "*** Begin Patch";
const SUCCESS: &str = "Success. Updated the following files:";

#[derive(Default)]
pub struct Edits {
    /// The unparsed calls that hold a patch and have no outcome yet, by id.
    calls: HashMap<Vec<u8>, Vec<u8>>,
    /// The turn's folder.
    cwd: PathBuf,
}

impl Edits {
    /// Takes the next line, and gives the edits that it reports as done.
    pub fn read(&mut self, record: Record) -> Vec<EventKind> {
        self.paths(record).into_iter().map(|path| EventKind::Edit { path }).collect()
    }

    fn paths(&mut self, record: Record) -> Vec<PathBuf> {
        let payload = record.payload;
        match record.kind {
            Kind::TurnContext => self.cwd = payload.get("cwd").parse().unwrap_or_default(),
            Kind::Call if record.contains(PATCH_START) => {
                self.calls.insert(payload.get("call_id").word().to_vec(), payload.0.to_vec());
            }
            Kind::Patched => {
                let (change, id) = match payload.get("type").word() {
                    b"item_completed" => (payload.get("item"), "id"),
                    _ => (payload, "call_id"),
                };
                self.calls.remove(change.get(id).word());
                return listed(change);
            }
            Kind::Output => {
                let call = self.calls.remove(payload.get("call_id").word());
                if let Some(call) = call
                    && record.contains(SUCCESS)
                {
                    return self.named_by(Peek(&call));
                }
            }
            _ => {}
        }
        Vec::new()
    }

    /// The patch is the whole input of its own tool, or a part of a shell command.
    fn named_by(&self, call: Peek) -> Vec<PathBuf> {
        let [input, arguments] = call.get_each(["input", "arguments"]).map(Peek::text);
        let arguments: Value =
            json::parse(arguments.unwrap_or_default().as_bytes()).unwrap_or_default();
        let command = ["cmd", "command", "input"].iter().find_map(|key| match &arguments[key] {
            Value::Array(words) => words.last()?.as_str(),
            command => command.as_str(),
        });
        let text = input.as_deref().or(command).unwrap_or_default();
        let mut folder = self.cwd.join(arguments["workdir"].as_str().unwrap_or_default());
        if let Some((changed_to, _)) = text.strip_prefix("cd ").and_then(|it| it.split_once("&&")) {
            folder.push(changed_to.trim().trim_matches(['\'', '"']));
        }
        patch::paths(text).map(|path| folder.join(path)).collect()
    }
}

fn listed(change: Peek) -> Vec<PathBuf> {
    let [changes, status] = change.get_each(["changes", "status"]);
    if matches!(status.word(), b"failed" | b"declined") {
        return Vec::new();
    }
    let names =
        changes.fields().flat_map(|(path, how)| [unescape(path), how.get("move_path").text()]);
    names.flatten().map(PathBuf::from).collect()
}
