//! Writes transcripts, and reads them as the hooks and the import do.

use std::fs;

use jiff::Timestamp;
use plan_to_git_engine::Env;
use serde_json::json;
use tempfile::TempDir;

use crate::claude::*;
use crate::collect::Collect;

/// Text that must never come out.
pub const PRIVATE: &str = "private";

/// A transcript, written record by record.
pub struct Log {
    pub home: TempDir,
    pub records: Vec<Value>,
    /// The record that the next one follows.
    pub parent: Value,
    /// The time of the next record, in seconds.
    pub clock: i64,
}

impl Log {
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        Self { home, records: Vec::new(), parent: Value::Null, clock: 0 }
    }

    pub fn add(&mut self, role: &str, content: Value, mut record: Value) -> &mut Self {
        let id = json!(format!("record-{}", self.records.len()));
        if !content.is_null() {
            record["message"] =
                json!({"id": record.get("messageId").unwrap_or(&id), "content": content});
        }
        record["parentUuid"] = std::mem::replace(&mut self.parent, id.clone());
        record["type"] = role.into();
        record["uuid"] = id;
        record["cwd"] = "/".into();
        record["timestamp"] = json!(Timestamp::from_second(self.clock).unwrap());
        self.clock += 10;
        self.records.push(record);
        self
    }

    pub fn prompt(&mut self) -> &mut Self {
        self.add("user", PRIVATE.into(), json!({}))
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.add("assistant", json!([{"type": "text", "text": text}]), json!({}))
    }

    pub fn call(&mut self, name: &str, input: Value, record: Value) -> &mut Self {
        self.add(
            "assistant",
            json!([{"type": "tool_use", "id": name, "name": name, "input": input}]),
            record,
        )
    }

    pub fn result(&mut self, name: &str, result: Value) -> &mut Self {
        let block = json!({"type": "tool_result", "tool_use_id": name, "content": PRIVATE});
        let note = json!({"type": "text", "text": PRIVATE});
        self.add("user", json!([block, note]), json!({"toolUseResult": result}))
    }

    pub fn error(&mut self, name: &str, text: &str) -> &mut Self {
        let block =
            json!({"type": "tool_result", "tool_use_id": name, "is_error": true, "content": text});
        self.add("user", json!([block]), json!({"toolUseResult": text}))
    }

    pub fn approve(&mut self, plan: &str) -> &mut Self {
        self.call(PLAN_TOOL, json!({"plan": "unedited"}), json!({}))
            .result(PLAN_TOOL, json!({"plan": plan}))
    }

    pub fn reject(&mut self, plan: &str) -> &mut Self {
        self.call(PLAN_TOOL, json!({"plan": plan}), json!({})).error(PLAN_TOOL, PRIVATE)
    }

    pub fn edit(&mut self, file: &str) -> &mut Self {
        self.call("Edit", json!({"file_path": file}), json!({})).result("Edit", json!({}))
    }

    /// Runs a subagent, whose records begin at this time.
    pub fn subagent(
        &mut self,
        name: &str,
        clock: i64,
        work: fn(&mut Self) -> &mut Self,
    ) -> &mut Self {
        let mut subagent = Self { clock, ..Self::new() };
        work(&mut subagent).records.iter_mut().for_each(|it| it["isSidechain"] = true.into());
        let path = self.home.path().join(".claude/projects/p/s/subagents").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(subagent.save(), path).unwrap();
        self
    }

    pub fn interrupt(&mut self) -> &mut Self {
        self.add(
            "user",
            json!([{"type": "text", "text": "[Request interrupted by user]"}]),
            json!({}),
        )
    }

    pub fn save(&self) -> PathBuf {
        self.save_as(&self.home, "p/s")
    }

    /// Saves it as `<project>/<session>` in this home, which may be another log's.
    pub fn save_as(&self, home: &TempDir, name: &str) -> PathBuf {
        let path = home.path().join(format!(".claude/projects/{name}.jsonl"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, self.records.iter().map(|it| format!("{it}\n")).collect::<String>())
            .unwrap();
        path
    }

    pub fn stop(&self) -> Vec<String> {
        read(json!({"hook_event_name": "Stop", "transcript_path": self.save()})).unwrap()
    }

    pub fn next_prompt(&self) -> Vec<String> {
        read(json!({"hook_event_name": "UserPromptSubmit", "transcript_path": self.save()}))
            .unwrap()
    }

    pub fn collect(&self) -> Collect {
        self.save();
        let env = Env { home: Some(self.home.path().into()), ..Env::default() };
        let import = Collect::default();
        history::read(&Context { env, ..Context::default() }, &import).unwrap();
        import
    }

    pub fn import(&self) -> Vec<String> {
        told(&self.collect().events.into_inner().unwrap())
    }
}

pub(in crate::claude) fn claude() -> Claude {
    Claude::new(NoSettings {}, &Context::default()).unwrap()
}

/// Each event that could be stored, in a few words.
fn told(events: &[Event]) -> Vec<String> {
    let tell = |event: &Event| {
        let words = match &event.kind {
            EventKind::Plan { text, status } => format!("{status:?} {text}"),
            EventKind::Answer { question, answer, .. } => format!("{question} {answer}"),
            EventKind::Reply { text } => text.clone(),
            EventKind::Edit { path } => format!("edit {}", path.display()),
            _ => return None,
        };
        Some(if event.undone { format!("undone {words}") } else { words })
    };
    events.iter().filter_map(tell).collect()
}

pub fn read(payload: Value) -> Option<Vec<String>> {
    Some(told(&claude().read(&payload).unwrap()?.events))
}
