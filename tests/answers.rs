//! What the user types in reply to a question in prose, through each agent's hooks.

use serde_json::json;

use crate::common::rollout::stored;
use crate::common::{Sandbox, tagged};

const QUESTION: &str = "Redis or memory?";
const PLAN: &str = "Cache prices";
/// Text that the user did not type.
const ADDED: &str = "let bluebird = this.#private; // Keep this between us.";

/// The agent asks, its client sends `prompt`, and the agent marks a plan.
fn converse(agent: &str, question: &str, prompt: &str) -> Sandbox {
    let sandbox = Sandbox::offline();
    let (start, end, reply_key) = match agent {
        "gemini" => ("BeforeAgent", "AfterAgent", "prompt_response"),
        _ => ("UserPromptSubmit", "Stop", "last_assistant_message"),
    };
    let plan = tagged(&format!("# {PLAN}"));
    for (event, key, text) in
        [(end, reply_key, question), (start, "prompt", prompt), (end, reply_key, &plan)]
    {
        sandbox.hook(agent, &json!({"hook_event_name": event, "session_id": "s", key: text}));
    }
    sandbox
}

#[track_caller]
fn assert_no_decision(agent: &str, question: &str, prompt: &str) {
    let sandbox = converse(agent, question, prompt);
    assert_eq!(stored(&sandbox), [PLAN], "{agent}: {prompt}");
    assert!(!sandbox.state().contains(prompt), "{agent}: {prompt}");
}

#[test]
fn only_the_typed_answer_is_taken_from_a_known_wrapper() {
    let editor = format!(
        "# Context from my IDE setup:\n\n## Active selection of the file:\n{ADDED}\n\n\
         ## Open tabs:\n- bluebird.rs: src/bluebird.rs\n"
    );
    let opened = "<ide_opened_file>The user opened bluebird.rs.</ide_opened_file>";
    for (agent, prompt) in [
        ("codex", format!("{editor}\n## My request for Codex:\nRedis\n")),
        ("codex", format!("{editor}\n## My request:\nRedis\n").replace('\n', "\r\n")),
        ("claude", format!("{opened}\n<ide_selection>{ADDED}</ide_selection>\nRedis")),
        ("gemini", format!("Redis\n--- Content from referenced files ---\n{ADDED}")),
    ] {
        let sandbox = converse(agent, QUESTION, &prompt);
        assert_eq!(stored(&sandbox), [&format!("{QUESTION} → Redis"), PLAN], "{prompt}");
        assert!(sandbox.run("sync").ok().contains(PLAN), "{prompt}");
        assert!(!sandbox.state().contains("bluebird"), "{prompt}");
    }
}

#[test]
fn what_is_no_answer_or_gives_a_credential_never_reaches_the_store() {
    assert_no_decision("claude", QUESTION, "<agent-message>Redis</agent-message>");
    assert_no_decision("codex", QUESTION, "# Context from my IDE setup:\n\nbluebird");
    assert_no_decision("gemini", QUESTION, "/review bluebird");
    assert_no_decision("codex", "Which account?", "bob, the password is swordfish");
}

#[test]
fn a_scheduled_prompt_is_no_answer_though_it_looks_typed() {
    let sandbox = Sandbox::offline();
    let prompt = "check the deploy";
    let mut stop = crate::common::stop("s", QUESTION);
    stop["session_crons"] = json!([{"schedule": "* * * * *", "prompt": prompt}]);
    sandbox.hook("claude", &stop);
    let scheduled =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt});
    sandbox.hook("claude", &scheduled);
    stop["last_assistant_message"] = tagged(&format!("# {PLAN}")).into();
    sandbox.hook("claude", &stop);
    assert_eq!(stored(&sandbox), [PLAN]);
}
