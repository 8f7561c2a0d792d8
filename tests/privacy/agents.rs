//! One session of any agent. Each action writes the transcript and fires the hooks as the real
//! client does, cut to the fields that are read. Cursor's are the shapes that it documents.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use self::Agent::*;
use crate::common::Sandbox;
use crate::common::rollout::Rollout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Codex,
    Claude,
    Gemini,
    Copilot,
    OpenCode,
    Cursor,
}

pub const AGENTS: [Agent; 6] = [Codex, Claude, Gemini, Copilot, OpenCode, Cursor];

pub struct Session {
    pub agent: Agent,
    /// Where it runs.
    pub place: Sandbox,
    /// False while the binary is missing, or killed before it has read anything.
    pub do_hooks_run: bool,
    id: String,
    transcript: PathBuf,
    records: Vec<Value>,
    /// Codex's transcript.
    rollout: Rollout,
    is_planning: bool,
    /// The words like `#private` that OpenCode's plugin finds in the session, and sends each time.
    marks: Vec<String>,
}

impl Session {
    /// It begins in plan mode.
    pub fn new(agent: Agent, place: &Sandbox, number: u64) -> Self {
        let rollout = Rollout::new(place, 1000 * number);
        let id = rollout.id.clone();
        let transcript = place.home.join(match agent {
            Codex => format!(".codex/{}", rollout.name),
            Claude => format!(".claude/projects/shop/{id}.jsonl"),
            Gemini => format!(".gemini/tmp/shop/chats/session-2027-01-01T10-00-{}.jsonl", &id[..8]),
            Copilot => format!(".copilot/session-state/{id}/events.jsonl"),
            OpenCode => "unread".to_owned(),
            Cursor => format!(".cursor/projects/shop/agent-transcripts/{id}/{id}.jsonl"),
        });
        Self {
            agent,
            place: place.clone(),
            do_hooks_run: true,
            id,
            transcript,
            records: Vec::new(),
            rollout,
            is_planning: true,
            marks: Vec::new(),
        }
    }

    /// Codex refers to the original, and the others copy it.
    pub fn fork(&self, number: u64) -> Self {
        let header = json!({"forked_from_id": self.id});
        Self {
            records: self.records.clone(),
            rollout: Rollout::with_header(&self.place, 1000 * number, header),
            marks: self.marks.clone(),
            ..Self::new(self.agent, &self.place, number)
        }
    }

    /// The client is started again. Gemini goes on in a new file.
    pub fn resume(&mut self) -> &mut Self {
        if self.agent == Gemini {
            self.transcript = self.transcript.to_str().unwrap().replace("T10", "T11").into();
            self.records.clear();
        }
        self
    }

    pub fn leave_plan_mode(&mut self) -> &mut Self {
        self.is_planning = false;
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.note_marks(text);
        let mode = self.mode();
        match self.agent {
            Codex => {
                self.rollout.turn(mode, text);
                self.hook("UserPromptSubmit", json!({"prompt": text}));
            }
            Claude => {
                self.hook("UserPromptSubmit", json!({"prompt": text}));
                self.claude("user", text.into(), json!({"permissionMode": mode}));
            }
            Gemini => {
                self.hook("BeforeAgent", json!({"prompt": text}));
                self.record(json!({"type": "user", "content": [{"text": text}]}));
            }
            Copilot => {
                self.hook("", json!({"prompt": text}));
                self.copilot("user.message", json!({"content": text, "agentMode": mode}));
            }
            OpenCode => {
                let parts = self.opencode("user", text);
                let output = json!({"message": {"agent": mode}, "parts": parts});
                self.hook("", json!({"hook": "chat.message", "output": output}));
            }
            Cursor => {
                self.hook("beforeSubmitPrompt", json!({"prompt": text, "composer_mode": mode}));
                let query = format!("<user_query>\n{text}\n</user_query>");
                self.cursor("user", json!({"type": "text", "text": query}));
            }
        }
        self
    }

    /// The turn ends with this text.
    pub fn reply(&mut self, text: &str) -> &mut Self {
        match self.agent {
            Codex => {
                self.rollout.say(text);
                self.hook("Stop", json!({"last_assistant_message": text}));
                self.rollout.end().save();
            }
            Claude => {
                self.claude("assistant", json!([{"type": "text", "text": text}]), json!({}));
                self.hook("Stop", json!({"last_assistant_message": text}));
            }
            Gemini => {
                self.record(json!({"type": "gemini", "content": text}));
                self.hook("AfterAgent", json!({"prompt_response": text}));
            }
            Copilot => {
                self.copilot("assistant.message", json!({"content": text, "toolRequests": []}));
                self.hook("", json!({"stopReason": "end_turn", "transcriptPath": self.transcript}));
                self.copilot("hook.start", json!({"hookType": "agentStop"}));
            }
            OpenCode => {
                self.opencode("assistant", text);
                self.hook("", json!({"event": {"type": "session.idle"}}));
            }
            Cursor => {
                self.cursor("assistant", json!({"type": "text", "text": text}));
                self.hook("afterAgentResponse", json!({"text": text}));
                self.hook("stop", json!({"status": "completed"}));
            }
        }
        self
    }

    /// The user types an answer into the question tool. Cursor keeps such answers to itself, so
    /// there the question is in prose.
    pub fn answer(&mut self, question: &str, labels: [&str; 2], typed: &str) -> &mut Self {
        self.note_marks(typed);
        let options = labels.map(|label| json!({"label": label}));
        let asked = json!({"questions": [{"id": "q", "question": question, "options": options}]});
        match self.agent {
            Codex => {
                let answers = ["None of the above".to_owned(), format!("user_note: {typed}")];
                let result = json!({"answers": {"q": {"answers": answers}}}).to_string();
                let call = format!("call_{}", self.rollout.ordinal);
                self.rollout.call(&call, "request_user_input", &asked).output(&call, &result);
            }
            Claude => {
                let result = json!({
                    "questions": asked["questions"], "answers": {question: typed},
                    "annotations": {question: {"notes": typed}},
                });
                self.claude_tool("AskUserQuestion", asked, result);
            }
            Gemini => {
                let result = json!({"answers": {"0": typed}}).to_string();
                self.gemini_tool("ask_user", asked, &result, "User answered");
            }
            Copilot => {
                let form = json!({"properties": {"choice": {"type": "string", "enum": labels}}});
                let asked = json!({"message": question, "requestedSchema": form});
                self.copilot_tool("ask_user", asked, &format!("User responded: {typed}"));
            }
            OpenCode => {
                self.opencode_tool("question", asked, json!({"metadata": {"answers": [[typed]]}}));
            }
            Cursor => _ = self.reply(&format!("{}? {question}", labels.join(" or "))).prompt(typed),
        }
        self
    }

    /// The user sends a plan back. Codex and Cursor have no dialog, so there the feedback is a prompt.
    pub fn refuse(&mut self, plan: &str, feedback: &str) -> &mut Self {
        self.note_marks(feedback);
        let input = self.present(plan);
        match self.agent {
            Codex | Cursor => _ = self.prompt(feedback),
            Claude => {
                let said = format!("Error: To tell you how to proceed, the user said:\n{feedback}");
                self.claude_tool("ExitPlanMode", input, said.into());
            }
            Gemini => {
                let result = format!("Plan rejected. User feedback: {feedback}");
                self.gemini_tool(
                    "exit_plan_mode",
                    input,
                    &result,
                    &format!("Feedback: {feedback}"),
                );
            }
            Copilot => {
                let result = format!("Plan not approved. User feedback:\n\n{feedback}");
                self.copilot_tool("exit_plan_mode", input, &result);
            }
            OpenCode => {
                let result = format!("YOUR PLAN WAS NOT APPROVED.\n\n{feedback}");
                self.opencode_tool("submit_plan", input, json!({"output": result}));
            }
        }
        self
    }

    /// The user approves a plan, and the turn that carries it out begins.
    pub fn approve(&mut self, plan: &str) -> &mut Self {
        let input = self.present(plan);
        self.leave_plan_mode();
        match self.agent {
            Codex => _ = self.prompt("Implement the plan."),
            Claude => self.claude_tool("ExitPlanMode", input.clone(), input),
            Gemini => {
                let shown = format!("Plan approved: {}", self.plan_file().display());
                self.gemini_tool("exit_plan_mode", input, "Plan approved.", &shown);
            }
            Copilot => self.copilot_tool("exit_plan_mode", input, "Plan approved!"),
            OpenCode => {
                self.opencode_tool("submit_plan", input, json!({"output": "Plan approved!"}))
            }
            Cursor => {
                self.prompt("Implement the plan as specified, it is attached for your reference.");
            }
        }
        self
    }

    /// The user approves a plan with a cleared context, which Codex and Claude Code offer. Returns
    /// the session that carries it out.
    pub fn approve_afresh(&mut self, plan: &str, number: u64) -> Self {
        let input = self.present(plan);
        let mut next = Self::new(self.agent, &self.place, number);
        next.leave_plan_mode();
        if self.agent == Codex {
            next.prompt(&format!("A previous agent produced the plan below.\n\n{plan}"));
        } else {
            self.claude_tool("ExitPlanMode", input, "User rejected tool use".into());
            let handover = format!(
                "Implement the following plan:\n\n{plan}\n\nIf you need specific details from before \
                 exiting plan mode, read the full transcript at: {}",
                self.transcript.display()
            );
            next.claude("user", handover.into(), json!({"planContent": plan}));
        }
        next
    }

    /// Puts a plan to the user, and returns the input of the tool that does so.
    fn present(&mut self, plan: &str) -> Value {
        let input = json!({"plan": plan});
        match self.agent {
            Codex => {
                self.rollout.plan(plan);
                self.hook("Stop", json!({}));
                self.rollout.end();
            }
            Claude => {
                self.hook("PreToolUse", json!({"tool_name": "ExitPlanMode", "tool_input": input}))
            }
            Gemini | Copilot => {
                self.place.write(self.plan_file(), plan);
                return json!({"plan_filename": "plan.md"});
            }
            OpenCode => {}
            Cursor => {
                let call = json!({"type": "tool_use", "name": "CreatePlan", "input": input});
                self.cursor("assistant", call);
                self.hook("stop", json!({"status": "completed"}));
            }
        }
        input
    }

    fn plan_file(&self) -> PathBuf {
        match self.agent {
            Gemini => self.place.home.join(format!(".gemini/tmp/shop/{}/plans/plan.md", self.id)),
            _ => self.transcript.with_file_name("plan.md"),
        }
    }

    fn mode(&self) -> &'static str {
        match self.agent {
            _ if self.is_planning => "plan",
            Copilot => "interactive",
            OpenCode => "build",
            Cursor => "agent",
            Codex | Claude | Gemini => "default",
        }
    }

    fn note_marks(&mut self, typed: &str) {
        let marks = typed.split_whitespace().filter(|word| word.contains("#private"));
        self.marks.extend(marks.map(str::to_owned));
    }

    fn hook(&self, event: &str, mut payload: Value) {
        let Self { id, transcript, place, .. } = self;
        let common = match self.agent {
            Codex => self.rollout.stop_payload(None),
            Claude => json!({
                "session_id": id, "transcript_path": transcript, "cwd": place.dir,
                "permission_mode": self.mode(),
            }),
            Gemini => json!({"session_id": id, "transcript_path": transcript, "cwd": place.dir}),
            Copilot => {
                let after_the_last_record = Timestamp::now().as_millisecond() + 1;
                json!({"sessionId": id, "timestamp": after_the_last_record, "cwd": place.dir})
            }
            OpenCode => json!({
                "session": {"id": id}, "directory": place.dir, "messages": self.records,
                "marks": self.marks,
            }),
            Cursor => json!({
                "conversation_id": id, "transcript_path": transcript, "cursor_version": "3.8.24",
                "workspace_roots": [place.dir],
            }),
        };
        if !event.is_empty() {
            payload["hook_event_name"] = event.into();
        }
        if self.do_hooks_run {
            place.hook(&format!("{:?}", self.agent).to_lowercase(), &merged(common, payload));
        }
    }

    fn record(&mut self, record: Value) {
        let id = format!("{}-{}", self.id, self.records.len());
        let stamp = json!({"id": id, "uuid": id, "timestamp": Timestamp::now()});
        self.records.push(merged(stamp, record));
        let lines: String = self.records.iter().map(|record| format!("{record}\n")).collect();
        self.place.write(&self.transcript, lines);
    }

    fn claude(&mut self, role: &str, content: Value, more: Value) {
        let record = json!({
            "type": role, "message": {"role": role, "content": content}, "sessionId": self.id,
            "cwd": self.place.dir, "parentUuid": self.records.last().map(|last| &last["uuid"]),
        });
        self.record(merged(record, more));
    }

    /// A result that is a string is a refusal, which fires no hook.
    fn claude_tool(&mut self, name: &str, input: Value, result: Value) {
        let id = format!("toolu_{}", self.records.len());
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let block =
            json!({"type": "tool_result", "tool_use_id": id, "is_error": result.is_string()});
        self.claude("assistant", json!([call]), json!({}));
        self.claude("user", json!([block]), json!({"toolUseResult": result}));
        if !result.is_string() {
            self.hook("PostToolUse", json!({"tool_name": name, "tool_response": result}));
        }
    }

    fn gemini_tool(&mut self, name: &str, input: Value, result: &str, shown: &str) {
        let response = json!({"llmContent": result, "returnDisplay": shown});
        let call = json!({"tool_name": name, "tool_input": input, "tool_response": response});
        self.hook("AfterTool", call);
        let part = json!({"functionResponse": {"name": name, "response": {"output": result}}});
        self.record(json!({"type": "user", "content": [part]}));
    }

    fn copilot(&mut self, kind: &str, data: Value) {
        self.record(json!({"type": kind, "data": data}));
    }

    fn copilot_tool(&mut self, name: &str, input: Value, result: &str) {
        let id = format!("call_{}", self.records.len());
        let call = json!({"toolCallId": id, "toolName": name, "arguments": input});
        self.copilot("tool.execution_start", call);
        let told = json!({"resultType": "success", "textResultForLlm": result});
        self.hook("", json!({"toolName": name, "toolArgs": input, "toolResult": told}));
        let outcome = json!({"toolCallId": id, "success": true, "result": {"content": result}});
        self.copilot("tool.execution_complete", outcome);
    }

    /// Returns the message's parts.
    fn opencode(&mut self, role: &str, text: &str) -> Value {
        let parts = json!([{"type": "text", "text": text}]);
        self.records.push(json!({"info": {"role": role, "agent": self.mode()}, "parts": parts}));
        parts
    }

    fn opencode_tool(&self, name: &str, args: Value, output: Value) {
        let input = json!({"tool": name, "args": args});
        self.hook("", json!({"hook": "tool.execute.after", "input": input, "output": output}));
    }

    fn cursor(&mut self, role: &str, block: Value) {
        self.record(json!({"role": role, "message": {"content": [block]}}));
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
