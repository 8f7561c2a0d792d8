//! Writes sessions, and reads them as the hooks and the import do.

use std::fs;

use plan_to_git_engine::Env;
use serde_json::json;
use tempfile::TempDir;

use crate::brief::brief;
use crate::collect::Collect;
use crate::copilot::*;

pub const APPROVED: &str = "Plan approved! Exited plan mode.";
pub const REJECTED: &str =
    "Plan not approved. User feedback:\n\nPlan approved! is what I did not say";

/// Copilot's folder, with one session that is being written. Each record takes a second.
pub struct Home {
    folder: TempDir,
    pub session: &'static str,
    pub transcript: String,
    pub clock: i64,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut home = Self { folder, session: "one", transcript: String::new(), clock: 0 };
        home.record("session.start", json!({"context": {"cwd": "/shop", "branch": "feature"}}));
        home
    }

    pub fn path(&self, file: &str) -> PathBuf {
        let folder = self.folder.path().join(SESSIONS).join(self.session);
        fs::create_dir_all(&folder).unwrap();
        folder.join(file)
    }

    pub fn record_with(&mut self, kind: &str, mut rest: Value) -> &mut Self {
        self.clock += 1;
        rest["id"] = format!("{}-{}", self.session, self.clock).into();
        rest["timestamp"] = json!(Timestamp::from_second(self.clock).unwrap());
        self.transcript += &format!("{{\"type\":\"{kind}\",{}\n", &rest.to_string()[1..]);
        fs::write(self.path(TRANSCRIPT), &self.transcript).unwrap();
        self
    }

    pub fn record(&mut self, kind: &str, data: Value) -> &mut Self {
        self.record_with(kind, json!({"data": data}))
    }

    pub fn prompt(&mut self, text: &str, mode: &str) -> &mut Self {
        self.record("user.message", json!({"content": text, "agentMode": mode}))
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.record("assistant.message", json!({"content": text, "toolRequests": []}))
    }

    pub fn call(&mut self, tool: &str, arguments: Value, mut outcome: Value) -> &mut Self {
        let id = format!("call_{}", self.clock);
        outcome["toolCallId"] = id.clone().into();
        self.record("assistant.message", json!({"content": "", "toolRequests": [{"name": tool}]}));
        let call = json!({"toolCallId": id, "toolName": tool, "arguments": arguments});
        self.record("tool.execution_start", call).record("tool.execution_complete", outcome)
    }

    pub fn create(&mut self, text: &str) -> &mut Self {
        self.call("create", json!({"path": self.path(PLAN_FILE), "file_text": text}), success(""))
    }

    pub fn edit_plan(&mut self, old: &str, new: &str) -> &mut Self {
        self.call(
            "edit",
            json!({"path": self.path(PLAN_FILE), "old_str": old, "new_str": new}),
            success(""),
        )
    }

    pub fn present(&mut self, outcome: Value) -> &mut Self {
        self.call(PLAN_TOOL, json!({"summary": "Summary"}), outcome)
    }

    pub fn stop(&mut self) -> &mut Self {
        self.record("hook.start", json!({"hookType": "agentStop"}))
    }

    pub fn save_plan(&mut self, text: &str) -> &mut Self {
        fs::write(self.path(PLAN_FILE), text).unwrap();
        self
    }

    pub(in crate::copilot) fn source(&self) -> Copilot {
        let vars = [("COPILOT_HOME".into(), self.folder.path().display().to_string())].into();
        let context = Context { env: Env { vars, ..Env::default() }, ..Context::default() };
        Copilot::new(NoSettings {}, &context).unwrap()
    }

    /// Fires a hook just after the record with the number `after`.
    pub fn hook_at(&self, after: i64, mut payload: Value) -> Option<Vec<String>> {
        payload["sessionId"] = self.session.into();
        payload["timestamp"] = (after * 1000 + 500).into();
        Some(brief(&self.source().read(&payload).unwrap()?.events))
    }

    pub fn hook(&self, payload: Value) -> Vec<String> {
        self.hook_at(self.clock, payload).unwrap()
    }

    pub fn import(&self) -> Collect {
        let import = Collect::default();
        self.source().history(&import).unwrap();
        import
    }

    pub fn history(&self) -> Vec<String> {
        brief(&self.import().events.into_inner().unwrap())
    }
}

pub fn success(text: &str) -> Value {
    json!({"success": true, "result": {"content": text}})
}

pub fn tool_hook(tool: &str, arguments: Value, result: &str) -> Value {
    json!({"toolName": tool, "toolArgs": arguments, "toolResult": {"textResultForLlm": result}})
}

pub fn stop_hook() -> Value {
    json!({"stopReason": "end_turn"})
}
