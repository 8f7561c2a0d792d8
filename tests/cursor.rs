//! Cursor's hooks, in the shapes that it documents. The real client wrote none of these.

use serde_json::{Value, json};

use crate::common::Sandbox;

const BUILD: &str =
    "Limit uploads\n\nImplement the plan as specified, it is attached for your reference.";

/// Runs a hook from `~/.cursor`, as Cursor does with the user's own.
fn hook(sandbox: &Sandbox, event: &str, mut payload: Value) {
    payload["hook_event_name"] = event.into();
    payload["conversation_id"] = "one".into();
    payload["cursor_version"] = "3.8.24".into();
    payload["workspace_roots"] = json!([sandbox.dir]);
    payload["transcript_path"] = json!(sandbox.home.join(".cursor/one.jsonl"));
    sandbox.at(sandbox.home.join(".cursor")).hook("cursor", &payload);
}

#[test]
fn a_plan_waits_until_build_is_pressed() {
    let sandbox = Sandbox::offline();
    let input = json!({"name": "Limit uploads", "plan": "# Limit uploads\n\nA token bucket."});
    let call = json!({"type": "tool_use", "name": "CreatePlan", "input": input});
    let record = json!({"role": "assistant", "message": {"content": [call]}});
    sandbox.write(sandbox.home.join(".cursor/one.jsonl"), format!("{record}\n"));
    hook(&sandbox, "stop", json!({"status": "completed"}));
    assert_eq!(sandbox.states(), ["pending"]);

    hook(&sandbox, "beforeSubmitPrompt", json!({"prompt": BUILD, "composer_mode": "agent"}));
    let posted = sandbox.run("sync").ok();
    for text in ["Cursor", "accepted", "token bucket"] {
        assert!(posted.contains(text), "{text}: {posted}");
    }
}

#[test]
fn init_sets_cursor_up_only_by_name_and_says_that_it_is_untried() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join(".cursor/argv.json"), "{}");
    sandbox.write(sandbox.home.join(".gemini/settings.json"), "{}");
    sandbox.run("init").ok();
    assert!(!sandbox.dir.join(".cursor").exists());

    let said = sandbox.run("init --agent cursor").ok();
    assert!(said.contains("never run against the real client"), "{said}");
    let settings: Value = serde_json::from_str(&sandbox.read(".cursor/hooks.json")).unwrap();
    assert_eq!(settings["version"], 1);
    let command = settings["hooks"]["stop"][0]["command"].as_str().unwrap();
    assert!(command.ends_with("hook --source cursor"), "{command}");
}
