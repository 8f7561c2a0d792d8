//! Makes plans and transcripts in the shapes that the real agents write.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

pub const REMOTE: &str = "https://github.com/acme/shop.git";
/// Of every record. Older plans would move to the archive.
static TIME: LazyLock<String> =
    LazyLock::new(|| format!("{:.3}", Timestamp::now() - SignedDuration::from_hours(1)));
const WORDS: &str = "the a to of and in for with when each add move check return keep request \
    handler cache token session user config retry queue index column migration test error limit \
    key value worker timeout `src/auth/session.rs` `Config::load` password route schema field";

/// A JSON object with its keys in the order given, where `json!` would sort them. The agents write
/// a record's type and ids before its bulk. Each value is JSON already.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        format!("{{{}}}", [$(format!("\"{}\":{}", $key, $value)),*].join(","))
    };
}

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
            let meta = object! {
                "id": json!(format!("s{}", self.id)), "cwd": json!(self.cwd), "source": json!("cli"),
                "base_instructions": json!({"text": writer.prose(20_000)}), "git": git,
            };
            file.write_all(codex_line("session_meta", meta).as_bytes())?;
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
        let mut turn = self.turn(&mut writer, &reply, 0);
        if self.agent == Agent::Codex {
            turn.insert_str(0, &codex_turn_end());
        }
        let turns = self.bytes / turn.len();
        (1..turns).try_for_each(|_| file.write_all(turn.as_bytes()))?;
        file.flush()?;
        Ok(if turns > 1 { reply } else { plan })
    }

    fn turn(&self, writer: &mut Writer, reply: &str, image: usize) -> String {
        let outputs = [2000, 3000, 4000, 6000].map(|bytes| writer.prose(bytes));
        let (prompt, image) = (writer.prose(200), "A".repeat(image));
        match self.agent {
            Agent::Codex => codex_turn(writer, self.cwd, &prompt, &image, &outputs, reply),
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
        let mut line = |role: &str, content: String, output: Option<&str>| {
            let record = object! {
                "parentUuid": "null", "isSidechain": false, "type": json!(role),
                "message": object! {"role": json!(role), "content": content},
                "uuid": json!(format!("{}-{}", self.id, writer.below(1 << 30))),
                "timestamp": json!(*TIME),
                "toolUseResult": json!(output.map(|output| json!({"stdout": output}))),
                "cwd": json!(self.cwd), "sessionId": json!(format!("s{}", self.id)),
                "gitBranch": json!("feature"),
            };
            record + "\n"
        };
        let text = |text: &str| object! {"type": json!("text"), "text": json!(text)};
        let picture = object! {"type": json!("image"), "source": json!({"data": image})};
        let typed = match image {
            "" => json!(prompt).to_string(),
            _ => format!("[{},{picture}]", text(prompt)),
        };
        let mut turn = line("user", typed, None);
        for output in outputs {
            let call = object! {
                "type": json!("tool_use"), "id": json!("t"), "name": json!("Bash"),
                "input": json!({"command": "ls"}),
            };
            let result = object! {
                "tool_use_id": json!("t"), "type": json!("tool_result"), "content": json!(output),
            };
            turn += &line("assistant", format!("[{call}]"), None);
            turn += &line("user", format!("[{result}]"), Some(output));
        }
        turn + &line("assistant", format!("[{}]", text(reply)), None)
    }
}

fn codex_turn(
    writer: &mut Writer,
    cwd: &Path,
    prompt: &str,
    image: &str,
    outputs: &[String],
    reply: &str,
) -> String {
    let item = |payload| codex_line("response_item", payload);
    let event = |payload| codex_line("event_msg", payload);
    let message = |role: &str, content| {
        item(object! {"type": json!("message"), "role": json!(role), "content": content})
    };
    // Codex's instructions hold an example block, which a search for the tag also finds.
    let instructions = writer.prose(4000) + "<proposed_plan>\nexample\n</proposed_plan>";
    let mode = json!({"mode": "default", "settings": {"developer_instructions": instructions}});
    let typed = json!([{"type": "input_text", "text": prompt}, {"type": "input_image", "image_url": image}]);
    let mut turn = event(object! {
        "type": json!("task_started"), "turn_id": json!("t"),
        "collaboration_mode_kind": json!("default"),
    });
    let context = object! {"turn_id": json!("t"), "cwd": json!(cwd), "collaboration_mode": mode};
    turn += &codex_line("turn_context", context);
    turn += &message("user", typed);
    for output in outputs {
        let execution = object! {"type": json!("CommandExecution"), "stdout": json!(output)};
        turn += &item(object! {
            "type": json!("function_call"), "name": json!("exec_command"),
            "arguments": json!("{}"), "call_id": json!("c"),
        });
        turn += &event(object! {"type": json!("item_completed"), "item": execution});
        turn += &item(object! {
            "type": json!("function_call_output"), "call_id": json!("c"), "output": json!(output),
        });
        turn += &event(object! {"type": json!("token_count"), "info": json!(writer.prose(500))});
    }
    turn + &message("assistant", json!([{"type": "output_text", "text": reply}]))
}

/// Codex writes this after its Stop hook, so a turn lacks it until the next one starts.
fn codex_turn_end() -> String {
    codex_line("event_msg", object! {"type": json!("task_complete"), "turn_id": json!("t")})
}

fn codex_line(record: &str, payload: String) -> String {
    let line = object! {"timestamp": json!(*TIME), "type": json!(record), "payload": payload};
    line + "\n"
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
        let call = object! {
            "toolCallId": json!("c"), "toolName": json!("bash"),
            "arguments": json!({"command": "ls"}),
        };
        let result = json!({"content": output, "detailedContent": output});
        let outcome = object! {"toolCallId": json!("c"), "success": true, "result": result};
        let requests = object! {"content": json!(""), "toolRequests": format!("[{call}]")};
        let records = copilot_line("assistant.message", requests)
            + &copilot_line("tool.execution_start", call)
            + &copilot_line("tool.execution_complete", outcome);
        turn += &step(records, writer.prose(800));
    }
    let reply = copilot_line("assistant.message", json!({"content": reply, "toolRequests": []}));
    turn + &step(reply, writer.prose(800))
}

/// Copilot CLI writes `type` first, and gives each record an id of its own.
pub fn copilot_line(kind: &str, data: impl Display) -> String {
    static RECORDS: AtomicUsize = AtomicUsize::new(0);
    let id = RECORDS.fetch_add(1, Ordering::Relaxed);
    let time = &*TIME;
    format!(
        "{{\"type\":\"{kind}\",\"data\":{data},\"id\":\"{id:036}\",\"timestamp\":\"{time}\"}}\n"
    )
}
