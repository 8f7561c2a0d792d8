//! The real OpenCode as `init` wires it, with a scripted model, the real `gh` and a fake GitHub.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::completions::{self, FEEDBACK, FIRST_PLAN, QUESTION, Step, final_plan};
use crate::common::{Sandbox, eventually};

#[test]
#[ignore = "live: needs LIVE_OPENCODE and LIVE_GH"]
fn plans_in_prose_and_a_prompt_to_build_end_in_one_comment() {
    let (hub, sandbox) = completions::set_up("opencode");
    let undone = "# Drop uploads\n\n1. Remove them.\n2. Test it.";
    let replies = [FIRST_PLAN.into(), final_plan(), undone.into()].map(Step::Say);
    let url = completions::serve([ask()].into_iter().chain(replies).collect());
    let opencode = OpenCode::start(&sandbox, &url);
    opencode.turn("plan", "Plan a limit.", &["Redis"]);
    opencode.turn("plan", FEEDBACK, &[]);
    let reply = opencode.turn("plan", "Try another way.", &[]);
    opencode.post_to_session("revert", json!({"messageID": reply["info"]["parentID"]}));
    assert_eq!(hub.comments().len(), 0);
    opencode.turn("build", "Go ahead.", &[]);
    opencode.quit();
    completions::assert_one_comment(&hub, &sandbox, &["OpenCode"]);
}

#[test]
#[ignore = "live: needs LIVE_OPENCODE and LIVE_GH"]
fn a_refusal_and_an_approval_in_the_plan_tools_dialog_end_in_one_comment() {
    let (hub, sandbox) = completions::set_up("opencode");
    let write = |plan: &str| Step::Call("write", json!({"filePath": "PLAN_FILE", "content": plan}));
    let present = || Step::Call("plan_exit", json!({}));
    let steps = vec![ask(), write(FIRST_PLAN), present(), write(&final_plan()), present()];
    let url = completions::serve(steps);
    let opencode = OpenCode::start(&sandbox.with("OPENCODE_EXPERIMENTAL_PLAN_MODE", 1), &url);
    opencode.turn("plan", "Plan a limit.", &["Redis", "No"]);
    opencode.turn("plan", FEEDBACK, &["Yes"]);
    opencode.quit();
    completions::assert_one_comment(&hub, &sandbox, &["OpenCode"]);
}

fn ask() -> Step {
    let options = ["Redis", "Memory"].map(|label| json!({"label": label, "description": "Fine."}));
    let question = json!({"question": QUESTION, "header": "Store", "options": options});
    Step::Call("question", json!({"questions": [question]}))
}

/// A running `opencode serve` with one session. `opencode run` has no dialogs.
struct OpenCode {
    server: Child,
    address: String,
    session: String,
}

impl OpenCode {
    fn start(sandbox: &Sandbox, url: &str) -> Self {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}},
            "options": {"baseURL": url, "apiKey": "dummy"},
        });
        let config = json!({
            "provider": {"mock": provider}, "enabled_providers": ["mock"], "autoupdate": false,
            "model": "mock/scripted", "small_model": "mock/scripted", "share": "disabled",
        });
        let program = std::env::var_os("LIVE_OPENCODE").expect("set LIVE_OPENCODE");
        let mut command = sandbox.command(program);
        command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
        command.env("OPENCODE_DISABLE_MODELS_FETCH", "1").env("OPENCODE_DISABLE_LSP_DOWNLOAD", "1");
        // With any plugin, OpenCode first waits for an npm install.
        command.env("npm_config_offline", "true");
        command.args(["serve", "--hostname", "127.0.0.1", "--port", "0"]);
        let mut server = command.stderr(Stdio::inherit()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.trim().to_owned()));
        let mut opencode = Self { server, address: address.unwrap(), session: String::new() };
        let session = opencode.request("POST /session", json!({}));
        opencode.session = session["id"].as_str().unwrap().to_owned();
        opencode
    }

    /// Prompts an agent, gives these answers in the dialogs that open, and returns the last reply.
    fn turn(&self, agent: &str, prompt: &str, answers: &[&str]) -> Value {
        let message = json!({"agent": agent, "parts": [{"type": "text", "text": prompt}]});
        thread::scope(|scope| {
            let turn = scope.spawn(|| self.post_to_session("message", message));
            for answer in answers {
                let route = format!("POST /question/{}/reply", self.next_dialog());
                self.request(&route, json!({"answers": [[answer]]}));
            }
            turn.join().unwrap()
        })
    }

    fn next_dialog(&self) -> String {
        let dialogs = || self.request("GET /question", Value::Null);
        eventually("no dialog opened", || dialogs()[0].is_object());
        dialogs()[0]["id"].as_str().unwrap().to_owned()
    }

    /// Lets the plugin finish, as quitting does.
    fn quit(self) {
        self.request("POST /global/dispose", json!({}));
    }

    fn post_to_session(&self, action: &str, body: Value) -> Value {
        self.request(&format!("POST /session/{}/{action}", self.session), body)
    }

    fn request(&self, route: &str, body: Value) -> Value {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let head = format!("Host: {}\r\nContent-Type: application/json", self.address);
        let length = body.len();
        let request =
            format!("{route} HTTP/1.0\r\n{head}\r\nContent-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        assert!(head.contains(" 200 "), "{route}: {response}");
        serde_json::from_str(body).unwrap()
    }
}

impl Drop for OpenCode {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}
