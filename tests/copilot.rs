//! Copilot CLI's hooks and history. The records are those of release 1.0.102, cut to what is read.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::common::{Sandbox, eventually, tagged};

const PLAN: &str = "# Limit uploads\n\nKeep a token bucket in `src/limit.rs`.";

struct Copilot(Sandbox);

impl Copilot {
    fn start() -> Self {
        let copilot = Self(Sandbox::offline());
        copilot.0.write(copilot.path("events.jsonl"), "");
        let context = json!({"cwd": copilot.0.dir, "branch": "feature"});
        copilot.record("session.start", json!({"context": context}));
        copilot
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.home.join(".copilot/session-state/one").join(file)
    }

    fn record(&self, kind: &str, data: Value) {
        let mut file = File::options().append(true).open(self.path("events.jsonl")).unwrap();
        let record = json!({"type": kind, "data": data, "timestamp": Timestamp::now()});
        file.write_all(format!("{record}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    fn hook(&self, mut payload: Value) {
        payload["sessionId"] = "one".into();
        payload["timestamp"] = (Timestamp::now().as_millisecond() + 1).into();
        payload["cwd"] = json!(self.0.dir);
        self.0.hook("copilot", &payload);
    }

    fn prompt(&self, text: &str, mode: &str) {
        let prefix = if mode == "plan" { "[[PLAN]] Make a plan.\n\nMy request: " } else { "" };
        self.hook(json!({"prompt": format!("{prefix}{text}")}));
        self.record("user.message", json!({"content": text, "agentMode": mode}));
    }

    fn end_turn(&self, reply: &str) {
        self.record("assistant.message", json!({"content": reply, "toolRequests": []}));
        self.hook(json!({"stopReason": "end_turn"}));
        self.record("hook.start", json!({"hookType": "agentStop"}));
    }

    /// Records the plan tool's dialog, and how it ended.
    fn present(&self, plan: &str, mut outcome: Value) {
        let call = json!({"toolCallId": "call_1", "toolName": "exit_plan_mode", "arguments": {}});
        self.record("tool.execution_start", call);
        self.record("human_response.recorded", json!({"response": {"planContent": plan}}));
        outcome["toolCallId"] = "call_1".into();
        self.record("tool.execution_complete", outcome);
    }

    fn judge(&self, plan: &str, result: &str) {
        self.0.write(self.path("plan.md"), plan);
        let tool_result = json!({"resultType": "success", "textResultForLlm": result});
        self.hook(json!({"toolName": "exit_plan_mode", "toolArgs": {}, "toolResult": tool_result}));
        self.present(plan, json!({"success": true, "result": {"content": result}}));
    }
}

#[test]
fn only_the_approved_plan_goes_out_with_the_typed_answer_and_an_import_adds_nothing() {
    let copilot = Copilot::start();
    copilot.prompt("Plan a limit.", "plan");
    copilot.end_turn("Redis or memory?");
    copilot.prompt("Redis", "plan");
    copilot.judge("# Limit uploads\n\nA fixed window.", "Plan not approved. User feedback:\n\nNo.");
    copilot.judge(PLAN, "Plan approved! Exited plan mode.");
    copilot.end_turn("Done.");

    let posted = copilot.0.run("sync").ok();
    for text in ["Copilot CLI", "Redis or memory?", "token bucket"] {
        assert!(posted.contains(text), "{text}: {posted}");
    }
    assert!(!posted.contains("fixed window") && !posted.contains("My request"), "{posted}");
    let states = copilot.0.states();
    copilot.0.run("import --source copilot-sessions --decisions").ok();
    assert_eq!(copilot.0.states(), states);
}

#[test]
fn a_reply_that_is_written_after_the_stop_hook_has_returned_is_captured() {
    let copilot = Copilot::start();
    copilot.prompt("Plan a limit.", "interactive");
    copilot.hook(json!({"stopReason": "end_turn", "transcriptPath": copilot.path("events.jsonl")}));
    copilot.record("assistant.message", json!({"content": tagged(PLAN), "toolRequests": []}));

    eventually("the plan was lost", || !copilot.0.items().is_empty());
    assert!(copilot.0.run("sync").ok().contains("token bucket"));
}

#[test]
fn an_import_posts_the_approved_plan_of_this_repository_alone() {
    let copilot = Copilot::start();
    let approved = json!({"success": true, "result": {"content": "Plan approved!"}});
    copilot.record("user.message", json!({"content": "Plan a limit.", "agentMode": "plan"}));
    copilot.present(PLAN, approved.clone());
    copilot.record("session.context_changed", json!({"cwd": "/srv/other", "branch": "feature"}));
    copilot.present("# Another project's", approved);

    copilot.0.run("import --source copilot-sessions").ok();
    let rendered = copilot.0.run("render").ok();
    assert!(rendered.contains("token bucket") && !rendered.contains("Another"), "{rendered}");
}

#[test]
fn a_dismissed_plan_is_accepted_by_being_carried_out() {
    let copilot = Copilot::start();
    copilot.prompt("Plan a limit.", "plan");
    copilot.present(PLAN, json!({"success": false, "error": {"code": "rejected"}}));
    copilot.record("abort", json!({}));
    copilot.prompt("Go ahead.", "interactive");
    assert_eq!(copilot.0.states(), ["pending"]);

    copilot.0.write("src/limit.rs", "struct Bucket;");
    copilot.end_turn("Done.");
    assert_eq!(copilot.0.items()[0]["status"], "accepted");
}
