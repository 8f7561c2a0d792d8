//! The real Codex, with a scripted model, our hook, the real `gh` and a fake GitHub.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::model;
use crate::common::hub::{Client, Hub};
use crate::common::{Sandbox, fake_token, tagged};

const QUESTION: &str = "Should the counters live in Redis or in memory?";
const PATIENCE: Duration = Duration::from_secs(120);

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn a_plan_and_a_direct_question_end_in_one_comment() {
    let arguments = questions().to_string();
    let call =
        json!({"type": "function_call", "name": "request_user_input", "arguments": arguments});
    plan_after("gpt-5.5", call);
}

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn a_plan_and_a_question_from_a_script_end_in_one_comment() {
    let script = format!("text(await tools.message_user__request_user_input({}));", questions());
    plan_after(
        "gpt-6.3-astra",
        json!({"type": "custom_tool_call", "name": "exec", "input": script}),
    );
}

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn only_the_typed_answer_is_posted_from_behind_an_editors_wrapper() {
    let (hub, sandbox) = (Hub::new(), Sandbox::new());
    hub.attach(&sandbox, &Client::live("LIVE_GH"));
    hub.add_pr("feature");
    let model = "gpt-5.5";
    let url = serve_model(vec![say(QUESTION), say(&tagged("# Limit logins")), say("Done.")]);
    sandbox.write(sandbox.home.join(".codex/config.toml"), config(model, &url));
    sandbox.run("init --agent codex").ok();

    let editor = "# Context from my IDE setup:\n\n## Active selection of the file:\n\
        let bluebird = 1;\n\n## My request for Codex:\n";
    let mut codex = AppServer::start(&sandbox);
    let thread = codex.request("thread/start", json!({"cwd": sandbox.dir}))["thread"]["id"].take();
    for (mode, typed) in
        [("plan", "Plan it."), ("plan", "Redis"), ("default", "Implement the plan.")]
    {
        codex.turn(&thread, model, mode, &format!("{editor}{typed}\n"));
    }

    sandbox.run("sync").ok();
    let body = &hub.comments()[0].body;
    assert!(
        ["Limit logins", QUESTION, "**A:** Redis"].iter().all(|it| body.contains(it)),
        "{body}"
    );
    assert!(!body.contains("bluebird") && !body.contains("IDE"), "{body}");
    assert_eq!(sandbox.items().last().unwrap()["status"], "accepted");
}

#[test]
#[ignore = "live: needs LIVE_CODEX"]
fn the_mark_holds_in_a_resumed_thread_and_in_a_fork_that_lacks_it() {
    for (typed, how, state) in [
        ("#private", "thread/resume", "held"),
        ("#private", "thread/fork", "held"),
        ("Thanks.", "thread/fork", "queued"),
    ] {
        let sandbox = Sandbox::offline();
        let model = "gpt-5.5";
        let url = serve_model(vec![say("Noted."), say(&tagged("# Limit logins"))]);
        sandbox.write(sandbox.home.join(".codex/config.toml"), config(model, &url));
        // No hook sees the mark.
        let mut codex = AppServer::start(&sandbox);
        let first =
            codex.request("thread/start", json!({"cwd": sandbox.dir}))["thread"]["id"].take();
        codex.turn(&first, model, "default", &format!("We drop the vendor. {typed}"));
        drop(codex);

        sandbox.run("init --agent codex").ok();
        let mut codex = AppServer::start(&sandbox);
        let thread = codex.request(how, json!({"threadId": first}))["thread"]["id"].take();
        codex.turn(&thread, model, "default", "Plan a limit.");
        drop(codex);
        sandbox.wait_for_processes();
        assert_eq!(sandbox.states(), [state], "{typed} {how}");
    }
}

fn questions() -> Value {
    let option = |label| json!({"label": label, "description": "It would do."});
    let options = [option("Redis"), option("Memory")];
    json!({"questions": [{"id": "q", "header": "Store", "question": QUESTION, "options": options}]})
}

/// Runs a session in which the model asks through `call`, plans, and is told to go ahead.
fn plan_after(model: &str, mut call: Value) {
    let (hub, sandbox) = (Hub::new(), Sandbox::new());
    hub.attach(&sandbox, &Client::live("LIVE_GH"));
    hub.add_pr("feature");
    call["call_id"] = "call".into();
    let plan = format!("# Limit logins\n\n- Sign in with {}.", fake_token());
    let url = serve_model(vec![call, say(&tagged(&plan)), say("Done.")]);
    sandbox.write(sandbox.home.join(".codex/config.toml"), config(model, &url));
    sandbox.run("init --agent codex").ok();

    let mut codex = AppServer::start(&sandbox);
    let thread = codex.request("thread/start", json!({"cwd": sandbox.dir}))["thread"]["id"].take();
    codex.turn(&thread, model, "plan", "Plan a limit on logins.");
    codex.turn(&thread, model, "default", "Implement the plan.");
    sandbox.run("sync").ok();
    assert_eq!(sandbox.items().last().unwrap()["status"], "accepted");
    sandbox.run("import-codex --decisions").ok();

    assert_eq!(sandbox.items()[0]["answer"], "Redis — the small one");
    let comments = hub.comments();
    assert_eq!(comments.len(), 1, "{comments:#?}");
    let body = &comments[0].body;
    for text in ["## Agent Plan Update", "Limit logins", QUESTION, "**A:** Redis"] {
        assert_eq!(body.matches(text).count(), 1, "{text}: {body}");
    }
    assert!(body.contains("Sign in with") && !body.contains(&fake_token()), "{body}");
}

/// Points Codex at the scripted model, and turns its other traffic off.
pub fn config(model: &str, url: &str) -> String {
    format!(
        r#"
        model = "{model}"
        model_provider = "scripted"
        check_for_update_on_startup = false
        cli_auth_credentials_store = "file"
        analytics.enabled = false
        feedback.enabled = false
        features = {{ apps = false, plugins = false }}

        [model_providers.scripted]
        name = "Scripted"
        base_url = "{url}/v1"
        wire_api = "responses"
        "#
    )
}

pub fn say(text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text}]);
    json!({"type": "message", "id": "message", "role": "assistant", "content": content})
}

/// A Responses API that answers each request with the next item. Returns its URL.
pub fn serve_model(items: Vec<Value>) -> String {
    let mut items = items.into_iter();
    model::serve(move |_request| {
        vec![
            json!({"type": "response.created", "response": {"id": "response"}}),
            json!({"type": "response.output_item.done", "item": items.next()}),
            json!({"type": "response.completed", "response": {"id": "response"}}),
        ]
    })
}

pub fn command(sandbox: &Sandbox) -> Command {
    let program = std::env::var_os("LIVE_CODEX").expect("set LIVE_CODEX");
    // The npm package starts through `node`, wherever that is.
    let path = format!("{}:{}", sandbox.bin.display(), std::env::var("PATH").unwrap());
    sandbox.with("PATH", path).command(program)
}

/// `codex app-server`, to which Codex's own terminal interface talks too.
pub struct AppServer {
    process: Child,
    inbox: Receiver<Value>,
}

impl AppServer {
    /// Starts Codex and trusts its hooks, as a user does on the review screen.
    pub fn start(sandbox: &Sandbox) -> Self {
        let mut command = command(sandbox);
        let mut process = command.arg("app-server").stderr(Stdio::inherit()).spawn().unwrap();
        let (sender, inbox) = mpsc::channel();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut messages = lines.map(|line| serde_json::from_str(&line).unwrap());
        thread::spawn(move || messages.try_for_each(|message| sender.send(message)));

        let mut codex = Self { process, inbox };
        let client = json!({"name": "test", "version": "1"});
        let capabilities = json!({"experimentalApi": true});
        codex.request("initialize", json!({"clientInfo": client, "capabilities": capabilities}));
        codex.send(json!({"method": "initialized"}));
        let listed = codex.request("hooks/list", json!({"cwds": [sandbox.dir]}));
        let mut state = json!({});
        for hook in listed["data"][0]["hooks"].as_array().unwrap() {
            state[hook["key"].as_str().unwrap()] = json!({"trusted_hash": hook["currentHash"]});
        }
        let edit = json!({"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"});
        codex.request("config/batchWrite", json!({"edits": [edit], "reloadUserConfig": true}));
        codex
    }

    pub fn turn(&mut self, thread: &Value, model: &str, mode: &str, prompt: &str) {
        let mode = json!({"mode": mode, "settings": {"model": model}});
        let input = json!([{"type": "text", "text": prompt}]);
        let turn = json!({"threadId": thread, "input": input, "collaborationMode": mode});
        self.request("turn/start", turn);
        let done = self.wait_for(|message| message["method"] == "turn/completed");
        assert_eq!(done["params"]["turn"]["status"], "completed", "{done:#}");
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": method, "method": method, "params": params}));
        let mut reply = self.wait_for(|message| message["id"] == method);
        assert!(reply["error"].is_null(), "{reply:#}");
        reply["result"].take()
    }

    fn send(&mut self, message: Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Meanwhile it answers the model's question, and insists that every hook succeeds.
    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.inbox.recv_timeout(PATIENCE).expect("Codex fell silent");
            if message["method"] == "item/tool/requestUserInput" {
                let answers = json!({"q": {"answers": ["Redis", "user_note: the small one"]}});
                self.send(json!({"id": message["id"], "result": {"answers": answers}}));
            } else if message["method"] == "hook/completed" {
                assert_eq!(message["params"]["run"]["status"], "completed", "{message:#}");
            } else if wanted(&message) {
                return message;
            }
        }
    }
}

impl Drop for AppServer {
    fn drop(&mut self) {
        // Waiting closes its input, on which it exits.
        let _ = self.process.wait();
    }
}
