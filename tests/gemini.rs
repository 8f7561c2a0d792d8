//! Gemini CLI's hooks.

use serde_json::{Value, json};

use crate::common::{Sandbox, tagged};

#[track_caller]
fn hook(sandbox: &Sandbox, event: &str, mut payload: Value) {
    payload["hook_event_name"] = event.into();
    payload["session_id"] = "a".into();
    sandbox.hook("gemini", &payload);
}

#[test]
fn only_the_approved_file_goes_out_with_the_answers_that_led_to_it() {
    let sandbox = Sandbox::offline();
    let sandbox = sandbox.with("GEMINI_PLANS_DIR", sandbox.home.join("plans").display());
    let store = json!({"question": "Which store?", "options": [{"label": "Redis"}]});
    let questions = json!({"questions": [{"question": "How many?"}, store]});
    let answers = json!({"llmContent": r#"{"answers":{"1":"Redis"}}"#});
    hook(
        &sandbox,
        "AfterTool",
        json!({"tool_name": "ask_user", "tool_input": questions, "tool_response": answers}),
    );

    let mut call = json!({"tool_name": "exit_plan_mode", "tool_input": {"plan_filename": "a.md"}});
    let path = sandbox.write(sandbox.home.join("plans/a.md"), "# Limit uploads\n\nA fixed window.");
    hook(&sandbox, "BeforeTool", call.clone());
    assert_eq!(sandbox.states(), ["waiting", "pending"]);
    call["tool_response"] = json!({"returnDisplay": "Feedback: amateurish"});
    hook(&sandbox, "AfterTool", call.clone());
    assert_eq!(sandbox.states(), ["waiting", "rejected"]);

    sandbox.write(&path, "# Limit uploads\n\nA token bucket.");
    call["tool_response"] = json!({"returnDisplay": format!("Plan approved: {}", path.display())});
    hook(&sandbox, "AfterTool", call);
    let posted = sandbox.run("sync").ok();
    assert!(
        ["Gemini CLI", "Which store?", "Redis", "token bucket"]
            .iter()
            .all(|it| posted.contains(it)),
        "{posted}"
    );
    assert!(!posted.contains("fixed window") && !posted.contains("How many?"), "{posted}");
    assert!(!sandbox.state().contains("amateurish"));
}

#[test]
fn a_marked_plan_goes_out_with_the_answer_to_a_question_in_prose() {
    let sandbox = Sandbox::offline();
    hook(&sandbox, "AfterAgent", json!({"prompt_response": "Shall I use Redis or memory?"}));
    hook(&sandbox, "BeforeAgent", json!({"prompt": "Redis"}));
    hook(&sandbox, "AfterAgent", json!({"prompt_response": tagged("# Limit uploads")}));
    let posted = sandbox.run("sync").ok();
    assert!(posted.contains("Limit uploads") && posted.contains("** Redis"), "{posted}");
}

#[test]
fn a_mark_in_the_dialogs_feedback_holds_the_plan() {
    let sandbox = Sandbox::offline();
    let path = sandbox.write(sandbox.home.join("plans/a.md"), "# Limit uploads");
    let approval = format!("Plan approved: {}", path.display());
    for display in ["Feedback: The vendor is leaving. #private", &approval] {
        let response = json!({"returnDisplay": display});
        hook(
            &sandbox,
            "AfterTool",
            json!({"tool_name": "exit_plan_mode", "tool_response": response}),
        );
    }
    assert_eq!(sandbox.states(), ["held"]);
    assert!(!sandbox.state().contains("vendor"));
}
