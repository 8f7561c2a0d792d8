//! Writes Codex's transcripts, with the fields that matter.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{REMOTE, Sandbox, tagged};

pub struct Rollout {
    sandbox: Sandbox,
    pub id: String,
    /// Relative to Codex's folder.
    pub name: String,
    pub text: String,
    pub ordinal: u64,
    /// The time of the next lines. At first it is older than the reflog.
    pub at: Timestamp,
    turn: String,
    turns: u64,
}

/// An id that sorts by `time`, as Codex's do.
pub fn id(time: u64) -> String {
    format!("{time:08x}-0000-7000-8000-000000000000")
}

impl Rollout {
    /// The session that started at `time`, on the branch `feature`.
    pub fn new(sandbox: &Sandbox, time: u64) -> Self {
        Self::with_header(sandbox, time, json!({}))
    }

    /// The same, with some fields of the header replaced.
    pub fn with_header(sandbox: &Sandbox, time: u64, fields: Value) -> Self {
        let mut rollout = Self {
            sandbox: sandbox.clone(),
            id: id(time),
            name: format!("sessions/2020/01/01/rollout-2020-01-01T00-00-00-{}.jsonl", id(time)),
            text: String::new(),
            ordinal: 0,
            at: Timestamp::from_second(1_577_836_800 + time as i64).unwrap(),
            turn: String::new(),
            turns: time,
        };
        rollout.header(fields);
        rollout
    }

    pub fn header(&mut self, fields: Value) -> &mut Self {
        let git = json!({"branch": "feature", "repository_url": REMOTE});
        let mut header =
            json!({"id": self.id, "cwd": self.sandbox.dir, "source": "cli", "git": git});
        header.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.line("session_meta", header)
    }

    pub fn line(&mut self, kind: &str, payload: Value) -> &mut Self {
        let (at, ordinal) = (self.at, self.ordinal);
        let head = format!(r#""timestamp":"{at}","ordinal":{ordinal},"type":"{kind}""#);
        // Codex writes the type and the role first.
        let mut fields: Vec<_> = payload.as_object().unwrap().iter().collect();
        fields.sort_by_key(|(key, _)| !["type", "role"].contains(&key.as_str()));
        let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key:?}:{value}")).collect();
        self.text += &format!("{{{head},\"payload\":{{{}}}}}\n", fields.join(","));
        self.ordinal += 1;
        self
    }

    /// Adds a field to the last line, beside its payload.
    pub fn metadata(&mut self, metadata: Value) -> &mut Self {
        self.text.truncate(self.text.len() - "}\n".len());
        self.text += &format!(",\"metadata\":{metadata}}}\n");
        self
    }

    pub fn event(&mut self, payload: Value) -> &mut Self {
        self.line("event_msg", payload)
    }

    pub fn item(&mut self, payload: Value) -> &mut Self {
        self.line("response_item", payload)
    }

    pub fn message(&mut self, role: &str, text: &str) -> &mut Self {
        self.item(json!({"type": "message", "role": role, "content": [{"text": text}]}))
    }

    /// Starts a turn in the mode `plan` or `default`.
    pub fn turn(&mut self, mode: &str, prompt: &str) -> &mut Self {
        self.turns += 1;
        self.turn = id(self.turns);
        self.at += jiff::SignedDuration::from_millis(1);
        let turn = &self.turn;
        self.event(
            json!({"type": "task_started", "turn_id": turn, "collaboration_mode_kind": mode}),
        );
        self.message("developer", &tagged("# The example in the instructions"));
        self.message("user", prompt).event(json!({"type": "user_message"}))
    }

    pub fn end(&mut self) -> &mut Self {
        self.event(json!({"type": "task_complete", "turn_id": self.turn}))
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.message("assistant", text)
    }

    /// A plan as Plan mode records it: cut out, and then as the model wrote it.
    pub fn plan(&mut self, plan: &str) -> &mut Self {
        self.event(json!({"type": "item_completed", "item": {"type": "Plan", "text": plan}}));
        self.say(&tagged(plan))
    }

    /// A whole turn in which the agent proposes this plan outside Plan mode.
    pub fn propose(&mut self, plan: &str) -> &mut Self {
        self.turn("default", "Plan it.").say(&tagged(plan)).end()
    }

    pub fn call(&mut self, id: &str, name: &str, arguments: &Value) -> &mut Self {
        let arguments = arguments.to_string();
        self.item(
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
        )
    }

    pub fn output(&mut self, id: &str, output: &str) -> &mut Self {
        self.item(json!({"type": "function_call_output", "call_id": id, "output": output}))
    }

    pub fn verified(&mut self, id: &str, question: &str, answer: &str) -> &mut Self {
        let questions = json!([{"question": question, "answer": answer}]);
        let record = json!({"type": "verified_answer", "call_id": id, "questions": questions});
        self.line("retained_context", record)
    }

    /// A direct call of the question tool, answered with an option and a note.
    pub fn ask(&mut self, question: &str, secret: bool, option: &str, note: &str) -> Value {
        let id = format!("call_{}", self.ordinal);
        let options = json!([{"label": option, "description": "Why."}]);
        let asked =
            json!({"id": "q", "question": question, "isSecret": secret, "options": options});
        let input = json!({"questions": [asked]});
        let answers = [option.to_owned(), format!("user_note: {note}")];
        let response = json!({"answers": {"q": {"answers": answers}}}).to_string();
        self.call(&id, "request_user_input", &input);
        self.verified(&id, &format!("{question}\n{option}: Why."), &answers.join("\n"));
        self.output(&id, &response);
        json!({
            "hook_event_name": "PostToolUse", "session_id": self.id,
            "tool_name": "request_user_input", "tool_input": input, "tool_response": response,
        })
    }

    pub fn save(&self) -> PathBuf {
        self.sandbox.write(self.sandbox.home.join(".codex").join(&self.name), &self.text)
    }

    /// Saves the file, and makes the payload that ends the current turn.
    pub fn stop_payload(&self, last_reply: Option<&str>) -> Value {
        json!({
            "hook_event_name": "Stop", "session_id": self.id, "turn_id": self.turn,
            "transcript_path": self.save(), "last_assistant_message": last_reply,
        })
    }

    /// Runs the Stop hook, after which Codex ends the turn.
    #[track_caller]
    pub fn stop(&mut self, last_reply: Option<&str>) -> &mut Self {
        self.sandbox.hook("codex", &self.stop_payload(last_reply));
        self.end()
    }
}

/// What the branch has: a plan by its title, a decision as `question → answer`.
#[track_caller]
pub fn stored(sandbox: &Sandbox) -> Vec<String> {
    let describe = |item: &Value| match (item["question"].as_str(), item["answer"].as_str()) {
        (Some(question), Some(answer)) => format!("{question} → {answer}"),
        _ => item["title"].as_str().unwrap().to_owned(),
    };
    sandbox.items().iter().map(describe).collect()
}
