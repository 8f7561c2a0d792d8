//! What our plugin forwards from OpenCode, in the least form that any release of it sends.

use serde_json::{Value, json};

use crate::common::Sandbox;

const PLAN: &str = "# Limit uploads\n\n1. Add a token bucket to `src/limit.rs`.\n2. Test it.";

struct OpenCode {
    sandbox: Sandbox,
    messages: Vec<Value>,
}

impl OpenCode {
    fn new() -> Self {
        Self { sandbox: Sandbox::offline(), messages: Vec::new() }
    }

    fn say(&mut self, role: &str, agent: &str, text: &str) -> Value {
        let parts = json!([{"type": "text", "text": text}]);
        self.messages.push(json!({"info": {"role": role, "agent": agent}, "parts": parts}));
        parts
    }

    fn forward(&self, mut call: Value) {
        call["session"] = json!({"id": "one"});
        call["directory"] = json!(self.sandbox.dir);
        self.sandbox.hook("opencode", &call);
    }

    fn prompt(&mut self, agent: &str, text: &str) {
        let latest = Vec::from_iter(self.messages.last().cloned());
        let output = json!({"message": {"agent": agent}, "parts": self.say("user", agent, text)});
        self.forward(json!({"hook": "chat.message", "output": output, "messages": latest}));
    }

    fn reply(&mut self, agent: &str, text: &str) {
        self.say("assistant", agent, text);
        self.forward(json!({"event": {"type": "session.idle"}, "messages": self.messages}));
    }

    fn turn(&mut self, agent: &str, prompt: &str, reply: &str) {
        self.prompt(agent, prompt);
        self.reply(agent, reply);
    }
}

#[test]
fn a_plan_in_prose_goes_out_accepted_with_the_answer_that_led_to_it() {
    let mut opencode = OpenCode::new();
    opencode.turn("plan", "Plan a limit.", "Redis or memory?");
    opencode.turn("plan", "Redis", &format!("Here it is:\n\n{PLAN}\n\nShall I proceed?"));
    opencode.prompt("build", "Go ahead.");
    opencode.sandbox.write("src/limit.rs", "pub struct TokenBucket;\n");
    opencode.reply("build", "Done.");
    let posted = opencode.sandbox.run("sync").ok();
    for text in ["OpenCode", "accepted", "Redis or memory?", "token bucket"] {
        assert!(posted.contains(text), "{text}: {posted}");
    }
    assert!(!posted.contains("Here it is") && !posted.contains("proceed"), "{posted}");
}

#[test]
fn an_explanation_is_not_stored_whatever_follows_it() {
    let mut opencode = OpenCode::new();
    let explanation = "## How uploads work\n\n1. The router takes it.\n2. The handler stores it.";
    opencode.turn("plan", "Explain uploads.", explanation);
    opencode.turn("build", "Go ahead.", "With what?");
    assert_eq!(opencode.sandbox.items().len(), 0);
}

#[test]
fn whatever_the_prompt_says_the_changed_files_decide() {
    for (prompt, file, is_accepted) in [
        ("Fine, but keep the limiter small.", "src/limit.rs", true),
        ("Go ahead.", "src/typo.rs", false),
        ("Forget that plan, only fix the typo.", "src/typo.rs", false),
    ] {
        let mut opencode = OpenCode::new();
        opencode.turn("plan", "Plan a limit.", PLAN);
        opencode.prompt("build", prompt);
        opencode.sandbox.write(file, "pub struct Changed;\n");
        opencode.reply("build", "Done.");
        assert_eq!(opencode.sandbox.items()[0]["status"] == "accepted", is_accepted, "{prompt}");
    }
}
