//! Writes rollouts, and reads them as the hooks and the import do.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::codex::*;
use crate::collect::Collect;
use crate::extract;

pub const THREAD: &str = "00000001-0000-7000-8000-000000000000";

pub struct Log {
    pub home: TempDir,
    pub text: String,
    /// The id of the turn under way.
    pub turn: u8,
}

pub fn tagged(plan: &str) -> String {
    format!("<proposed_plan>\n{plan}\n</proposed_plan>")
}

impl Log {
    pub fn new() -> Self {
        Self::with_header(json!({"id": THREAD, "cwd": "/"}))
    }

    pub fn with_header(header: Value) -> Self {
        let mut log = Self { home: tempfile::tempdir().unwrap(), text: String::new(), turn: 0 };
        log.line("session_meta", header);
        log
    }

    /// Codex writes the type and the role first.
    pub fn line(&mut self, kind: &str, payload: Value) -> &mut Self {
        let head = json!({"type": payload["type"], "role": payload["role"]}).to_string();
        let payload = format!("{},{}", head.trim_end_matches('}'), &payload.to_string()[1..]);
        self.text += &format!("{{\"type\":\"{kind}\",\"payload\":{payload}}}\n");
        self
    }

    pub fn event(&mut self, name: &str, mut payload: Value) -> &mut Self {
        payload["type"] = name.into();
        payload["turn_id"] = self.turn.to_string().into();
        self.line("event_msg", payload)
    }

    pub fn item(&mut self, name: &str, mut payload: Value) -> &mut Self {
        payload["type"] = name.into();
        self.line("response_item", payload)
    }

    pub fn message(&mut self, role: &str, text: &str) -> &mut Self {
        self.item("message", json!({"role": role, "content": [{"text": text}]}))
    }

    pub fn begin(&mut self, mode: &str, prompt: &str) -> &mut Self {
        self.turn += 1;
        self.event("task_started", json!({"collaboration_mode_kind": mode})).message("user", prompt)
    }

    pub fn end(&mut self) -> &mut Self {
        self.event("task_complete", json!({}))
    }

    /// A plan as Plan mode records it: cut out, and then as the model wrote it.
    pub fn plan(&mut self, plan: &str) -> &mut Self {
        self.event("item_completed", json!({"item": {"type": "Plan", "text": plan}}));
        self.message("assistant", &tagged(plan))
    }

    pub fn script(&mut self, id: &str, script: &str) -> &mut Self {
        self.item("custom_tool_call", json!({"call_id": id, "name": "exec", "input": script}))
    }

    pub fn output(&mut self, id: &str, output: &str) -> &mut Self {
        self.item("function_call_output", json!({"call_id": id, "output": output}))
    }

    pub fn verified(&mut self, question: &str, answer: &str) -> &mut Self {
        let questions = json!([{"question": question, "answer": answer}]);
        self.line("retained_context", json!({"type": "verified_answer", "questions": questions}))
    }

    pub fn save(&self) -> PathBuf {
        self.save_as(&self.home, &format!("sessions/rollout-{THREAD}.jsonl"))
    }

    /// Saves it in this home, which may be another log's.
    pub fn save_as(&self, home: &TempDir, name: &str) -> PathBuf {
        let path = home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &self.text).unwrap();
        path
    }

    /// What the extractors find in the events of the turn's Stop.
    pub fn stop(&self, last_reply: Option<&str>) -> Result<Vec<String>> {
        let payload = json!({
            "hook_event_name": "Stop", "turn_id": self.turn.to_string(),
            "transcript_path": self.save(), "last_assistant_message": last_reply,
        });
        Ok(extract::found(&turn::ended(&payload)?))
    }

    pub fn import(&self) -> Collect {
        self.save();
        let import = Collect::default();
        history::read(self.home.path(), &import);
        import
    }
}
