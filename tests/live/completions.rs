//! A scripted model behind a chat-completions API, and the planning session that it plays.

use serde_json::{Value, json};

use super::model;
use crate::common::hub::{Client, Hub};
use crate::common::{Sandbox, fake_token};

pub const QUESTION: &str = "Where should the counters live?";
pub const FEEDBACK: &str = "Windows are for amateurs";
pub const FIRST_PLAN: &str = "# Limit uploads\n\n1. Add a fixed window.\n2. Test it.\n";
/// What the model says when it has no step left. OpenCode 2 takes no summary without the heading.
const DONE: &str = "## Objective\n\nDone.";

pub fn final_plan() -> String {
    format!("# Limit uploads\n\n1. Add a token bucket.\n2. Test it with {}.\n", fake_token())
}

pub enum Step {
    Say(String),
    /// In the arguments, `PLAN_FILE` stands for the path that the agent has named.
    Call(&'static str, Value),
}

/// A repository with an open pull request, where `init` has set up the agent.
pub fn set_up(agent: &str) -> (Hub, Sandbox) {
    let (hub, sandbox) = (Hub::new(), Sandbox::new());
    hub.attach(&sandbox, &Client::live("LIVE_GH"));
    hub.add_pr("feature");
    sandbox.run(&format!("init --agent {agent}")).ok();
    (hub, sandbox)
}

/// Waits for the only comment, which must hold the final plan and each of `texts`, once.
#[track_caller]
pub fn assert_one_comment(hub: &Hub, sandbox: &Sandbox, texts: &[&str]) {
    hub.wait_for_comments(1);
    sandbox.run("sync").ok();
    let [comment] = &hub.comments()[..] else { panic!("{:#?}", hub.comments()) };
    for text in texts.iter().chain(&["accepted", QUESTION, "Redis", "token bucket"]) {
        assert_eq!(comment.body.matches(text).count(), 1, "{text}: {}", comment.body);
    }
    for text in ["fixed window", FEEDBACK, &fake_token()] {
        assert!(!comment.body.contains(text), "{text}: {}", comment.body);
    }
}

/// Takes these steps, and then has no more to say. Returns the API's URL.
pub fn serve(steps: Vec<Step>) -> String {
    let mut steps = steps.into_iter().enumerate();
    let url = model::serve(move |request| {
        // Side requests, such as the one for a title, offer no tools.
        let step = request["tools"].get(0).and_then(|_| steps.next());
        let (delta, finish) = match step {
            Some((id, Step::Call(name, arguments))) => {
                let arguments = arguments.to_string().replace("PLAN_FILE", &plan_file(request));
                let function = json!({"name": name, "arguments": arguments});
                let call = json!({"index": 0, "id": format!("call_{id}"), "type": "function", "function": function});
                (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
            }
            Some((_, Step::Say(text))) => (json!({"role": "assistant", "content": text}), "stop"),
            None => (json!({"role": "assistant", "content": DONE}), "stop"),
        };
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish});
        vec![json!({"type": "message", "id": "1", "model": request["model"], "choices": [choice]})]
    });
    format!("{url}/v1")
}

/// The last path of a plan file in the conversation. It may hold spaces.
fn plan_file(request: &Value) -> String {
    let messages = request["messages"].to_string();
    let temporary = std::env::temp_dir().canonicalize().unwrap();
    let starts = messages.rmatch_indices(temporary.to_str().unwrap());
    let mut paths = starts.filter_map(|(at, _)| messages[at..].split_inclusive(".md").next());
    let is_plan = |path: &&str| path.contains("plan") && !path.contains(['\\', '"', '`']);
    paths.find(is_plan).unwrap_or_default().to_owned()
}
