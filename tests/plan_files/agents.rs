//! How each agent tells of a plan file, and what it costs when it has none to tell of.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;

/// Ends a turn in which this agent has written a file.
fn report(shop: &Sandbox, agent: &str, file: &str) {
    let path = shop.dir.join(file);
    let transcript = shop.home.join(format!(".{agent}/session-state/one/one.jsonl"));
    let (records, mut payload): (Vec<Value>, Value) = match agent {
        "claude" => {
            let input = json!({"file_path": path});
            let call = json!({"type": "tool_use", "id": "1", "name": "Write", "input": input});
            let result = json!({"type": "tool_result", "tool_use_id": "1"});
            let records = vec![
                json!({"type": "user", "message": {"content": "Plan it."}}),
                json!({"type": "assistant", "message": {"content": [call]}}),
                json!({"type": "user", "message": {"content": [result]}, "toolUseResult": {}}),
            ];
            (records, json!({"hook_event_name": "Stop", "session_id": "one"}))
        }
        "gemini" => {
            let args = json!({"file_path": path});
            let call = json!({"name": "write_file", "status": "success", "args": args});
            let record = json!({"type": "gemini", "content": "", "toolCalls": [call]});
            (vec![record], json!({"hook_event_name": "AfterAgent", "session_id": "one"}))
        }
        "copilot" => {
            let record =
                |kind, data| json!({"type": kind, "data": data, "timestamp": Timestamp::now()});
            let outcome =
                json!({"toolCallId": "1", "success": true, "fileEdits": [{"path": path}]});
            let records = vec![
                record("user.message", json!({"content": "Plan it."})),
                record("tool.execution_complete", outcome),
                record("assistant.message", json!({"content": "Done.", "toolRequests": []})),
            ];
            let at = Timestamp::now().as_millisecond() + 1;
            let stop = json!({"stopReason": "end_turn", "sessionId": "one", "timestamp": at});
            (records, stop)
        }
        "cursor" => {
            let call = json!({"type": "tool_use", "name": "Write", "input": {"path": path}});
            let stop = json!({
                "hook_event_name": "stop", "status": "completed", "conversation_id": "one",
                "cursor_version": "3.8.24", "workspace_roots": [shop.dir],
            });
            (vec![json!({"role": "assistant", "message": {"content": [call]}})], stop)
        }
        _ => {
            let idle = json!({"type": "session.idle"});
            (Vec::new(), json!({"event": idle, "session": {"id": "one"}, "edits": [path]}))
        }
    };
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let key = if agent == "copilot" { "transcriptPath" } else { "transcript_path" };
    payload[key] = json!(shop.write(transcript, lines));
    shop.with("CI", 1).hook(agent, &payload);
}

#[test]
fn every_agent_tells_of_a_plan_file() {
    for agent in ["claude", "gemini", "copilot", "cursor", "opencode"] {
        let shop = Sandbox::offline();
        shop.write(FILE, TASKS);
        report(&shop, agent, FILE);
        shop.wait_for_processes();
        assert_eq!(versions(&shop), ["Cache prices"], "{agent}");
    }
}

#[test]
fn a_turn_that_committed_its_plan_and_was_interrupted_tells_of_it_at_the_next_prompt() {
    let shop = Sandbox::offline();
    let prompt = |edits: &[&str]| {
        let output = json!({"message": {"agent": "build"}, "parts": []});
        let call = json!({"hook": "chat.message", "session": {"id": "one"}, "output": output, "edits": edits});
        shop.hook("opencode", &call);
    };
    prompt(&[]);
    shop.write(FILE, TASKS);
    shop.commit_all("Add a plan");
    prompt(&[FILE]);
    shop.wait_for_processes();
    assert_eq!(versions(&shop), ["Cache prices"]);
}

#[test]
fn a_turn_that_touches_no_plan_file_starts_no_process_and_stores_nothing() {
    let shop = Sandbox::new();
    std::fs::remove_file(shop.bin.join("git")).unwrap();
    shop.script("git", "echo \"$@\" >> \"$HOME/git-calls\"");
    let files = ["README.md", "docs/plans/README.md", "docs/plans/chart.svg", "src/plan.md"];
    Codex::new(&shop, 1).writes(&files.map(|file| (file, TASKS)));
    shop.wait_for_processes();
    assert!(!shop.home.join("git-calls").exists());
    let kept = std::fs::read_dir(shop.dir.join(".git/plan-to-git")).unwrap();
    assert_eq!(Vec::from_iter(kept.map(|file| file.unwrap().file_name())), ["last-hook"]);

    Codex::new(&shop, 2).writes(&[(FILE, TASKS)]);
    shop.wait_for_processes();
    assert!(shop.home.join("git-calls").exists());
}
