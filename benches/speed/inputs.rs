//! Makes plans and transcripts in the shapes that the real agents write.

use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

pub const REMOTE: &str = "https://github.com/acme/shop.git";
const TIME: &str = "2026-01-05T10:00:00.000Z";
const WORDS: &str = "the a to of and in for with when each add move check return keep request \
    handler cache token session user config retry queue index column migration test error limit \
    key value worker timeout `src/auth/session.rs` `Config::load` password route schema field";

/// Seeded, so that every run reads the same bytes.
pub struct Writer {
    state: u64,
    words: Vec<&'static str>,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, words: WORDS.split_whitespace().collect() }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    pub fn prose(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while text.len() < bytes {
            text.push('-');
            for _ in 0..6 + self.below(14) {
                let index = self.below(self.words.len());
                text.extend([" ", self.words[index]]);
            }
            text += ".\n";
        }
        text
    }

    pub fn plan(&mut self, bytes: usize) -> String {
        let (summary, changes) = (self.prose(bytes / 4), self.prose(bytes * 3 / 4));
        format!("# Plan {}\n\n## Summary\n{summary}\n## Changes\n{changes}", self.state)
    }

    pub fn tagged_plan(&mut self, bytes: usize) -> String {
        format!("<proposed_plan>\n{}</proposed_plan>", self.plan(bytes))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Agent {
    Codex,
    Claude,
    Copilot,
}

pub struct Transcript<'a> {
    pub agent: Agent,
    pub id: usize,
    pub cwd: &'a Path,
    pub remote: &'a str,
    pub bytes: usize,
    /// The size of an image that the user pasted.
    pub image: usize,
}

impl Transcript<'_> {
    /// One turn with a plan of 5 KB, then ordinary turns of about 40 KB with four tool calls each.
    /// Returns the last reply.
    pub fn write(&self, path: &Path) -> Result<String> {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = BufWriter::new(File::create(path)?);
        let mut writer = Writer::new(self.id as u64);
        if self.agent == Agent::Codex {
            let git = json!({"branch": "feature", "repository_url": self.remote});
            let meta = json!({
                "id": format!("s{}", self.id), "cwd": self.cwd, "source": "cli", "git": git,
                "base_instructions": {"text": writer.prose(20_000)},
            });
            file.write_all(codex_line("session_meta", "", meta).as_bytes())?;
        }
        if self.agent == Agent::Copilot {
            let context = json!({"context": {"cwd": self.cwd, "branch": "feature"}});
            let instructions = json!({"content": writer.prose(30_000)});
            file.write_all(copilot_line("session.start", context).as_bytes())?;
            file.write_all(copilot_line("system.message", instructions).as_bytes())?;
        }
        let plan = writer.tagged_plan(5000);
        file.write_all(self.turn(&mut writer, &plan, self.image).as_bytes())?;
        let reply = writer.prose(1000);
        let turn = self.turn(&mut writer, &reply, 0);
        let turns = self.bytes / turn.len();
        (1..turns).try_for_each(|_| file.write_all(turn.as_bytes()))?;
        file.flush()?;
        Ok(if turns > 1 { reply } else { plan })
    }

    fn turn(&self, writer: &mut Writer, reply: &str, image: usize) -> String {
        let outputs = [2000, 3000, 4000, 6000].map(|bytes| writer.prose(bytes));
        let (prompt, image) = (writer.prose(200), "A".repeat(image));
        match self.agent {
            Agent::Codex => codex_turn(writer, &prompt, &image, &outputs, reply),
            Agent::Claude => self.claude_turn(writer, &prompt, &image, &outputs, reply),
            Agent::Copilot => copilot_turn(writer, &prompt, &outputs, reply),
        }
    }

    fn claude_turn(
        &self,
        writer: &mut Writer,
        prompt: &str,
        image: &str,
        outputs: &[String],
        reply: &str,
    ) -> String {
        let mut line = |role: &str, content: Value, result: Value| {
            let message = json!({"role": role, "content": content});
            let rest = json!({
                "uuid": format!("{}-{}", self.id, writer.below(1 << 30)), "timestamp": TIME, "cwd": self.cwd,
                "sessionId": format!("s{}", self.id), "gitBranch": "feature", "toolUseResult": result,
            });
            let rest = &rest.to_string()[1..];
            format!(
                "{{\"parentUuid\":null,\"isSidechain\":false,\"type\":\"{role}\",\"message\":{message},{rest}\n"
            )
        };
        let typed =
            json!([{"type": "text", "text": prompt}, {"type": "image", "source": {"data": image}}]);
        let mut turn =
            line("user", if image.is_empty() { json!(prompt) } else { typed }, Value::Null);
        for output in outputs {
            let call = json!([{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}]);
            turn += &line("assistant", call, Value::Null);
            let result = json!([{"type": "tool_result", "tool_use_id": "t", "content": output}]);
            turn += &line("user", result, json!({"stdout": output}));
        }
        turn + &line("assistant", json!([{"type": "text", "text": reply}]), Value::Null)
    }
}

fn codex_turn(
    writer: &mut Writer,
    prompt: &str,
    image: &str,
    outputs: &[String],
    reply: &str,
) -> String {
    let item = |kind, payload| codex_line("response_item", kind, payload);
    let event = |kind, payload| codex_line("event_msg", kind, payload);
    // Codex's instructions hold an example block, which a search for the tag also finds.
    let instructions = writer.prose(4000) + "<proposed_plan>\nexample\n</proposed_plan>";
    let typed = json!([{"type": "input_text", "text": prompt}, {"type": "input_image", "image_url": image}]);
    let mut turn =
        event("task_started", json!({"turn_id": "t", "collaboration_mode_kind": "default"}));
    turn += &codex_line(
        "turn_context",
        "",
        json!({"turn_id": "t", "developer_instructions": instructions}),
    );
    turn += &item("message", json!({"role": "user", "content": typed}));
    for output in outputs {
        turn += &item(
            "function_call",
            json!({"name": "exec_command", "call_id": "c", "arguments": "{}"}),
        );
        turn += &event(
            "item_completed",
            json!({"item": {"type": "CommandExecution", "stdout": output}}),
        );
        turn += &item("function_call_output", json!({"call_id": "c", "output": output}));
        turn += &event("token_count", json!({"info": writer.prose(500)}));
    }
    turn += &item(
        "message",
        json!({"role": "assistant", "content": [{"type": "output_text", "text": reply}]}),
    );
    turn
}

/// Codex writes each `type` first, where `json!` would sort it last.
fn codex_line(record: &str, kind: &str, payload: Value) -> String {
    let kind = if kind.is_empty() { String::new() } else { format!("\"type\":\"{kind}\",") };
    let payload = &payload.to_string()[1..];
    format!("{{\"timestamp\":\"{TIME}\",\"type\":\"{record}\",\"payload\":{{{kind}{payload}}}\n")
}

fn copilot_turn(writer: &mut Writer, prompt: &str, outputs: &[String], reply: &str) -> String {
    let step = |records: String, usage: String| {
        let turn = json!({"turnId": "0"});
        copilot_line("assistant.turn_start", turn.clone())
            + &copilot_line("session.usage_record", json!({"usage": usage}))
            + &records
            + &copilot_line("assistant.turn_end", turn)
    };
    let typed = json!({"content": prompt, "transformedContent": writer.prose(500)});
    let mut turn = copilot_line("user.message", typed);
    for output in outputs {
        let call = json!({"toolCallId": "c", "toolName": "bash", "arguments": {"command": "ls"}});
        let result = json!({"content": output, "detailedContent": output});
        let outcome = json!({"toolCallId": "c", "success": true, "result": result});
        let records = copilot_line("assistant.message", json!({"toolRequests": [call]}))
            + &copilot_line("tool.execution_start", call)
            + &copilot_line("tool.execution_complete", outcome);
        turn += &step(records, writer.prose(800));
    }
    let reply = copilot_line("assistant.message", json!({"content": reply, "toolRequests": []}));
    turn + &step(reply, writer.prose(800))
}

/// Copilot CLI writes `type` first too, and gives each record an id of its own.
pub fn copilot_line(kind: &str, data: Value) -> String {
    static RECORDS: AtomicUsize = AtomicUsize::new(0);
    let id = RECORDS.fetch_add(1, Ordering::Relaxed);
    format!(
        "{{\"type\":\"{kind}\",\"data\":{data},\"id\":\"{id:036}\",\"timestamp\":\"{TIME}\"}}\n"
    )
}
