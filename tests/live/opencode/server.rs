//! A running `opencode serve` of either line, with one session. `opencode run` has no dialogs.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::{Sandbox, eventually};

const PASSWORD: &str = "dummy";
/// `opencode:dummy`, in Base64.
const LOGIN: &str = "b3BlbmNvZGU6ZHVtbXk=";

#[derive(Clone, Copy, PartialEq)]
pub enum Line {
    One,
    Two,
}

pub struct OpenCode {
    line: Line,
    server: Child,
    address: String,
    pub session: String,
}

impl OpenCode {
    pub fn start(line: Line, sandbox: &Sandbox, model: &str) -> Self {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}},
            "options": {"baseURL": model, "apiKey": "dummy"},
        });
        let config = json!({
            "provider": {"mock": provider}, "enabled_providers": ["mock"], "autoupdate": false,
            "model": "mock/scripted", "small_model": "mock/scripted", "share": "disabled",
        });
        let variable = if line == Line::One { "LIVE_OPENCODE" } else { "LIVE_OPENCODE_2" };
        let mut command = sandbox.command(std::env::var_os(variable).expect(variable));
        command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
        command.env("OPENCODE_DISABLE_MODELS_FETCH", "1").env("OPENCODE_DISABLE_LSP_DOWNLOAD", "1");
        command.env("OPENCODE_SERVER_PASSWORD", PASSWORD);
        // With any plugin, OpenCode 1 first waits for an npm install.
        command.env("npm_config_offline", "true");
        command.args(["serve", "--hostname", "127.0.0.1", "--port", "0"]);
        let mut server = command.stderr(Stdio::inherit()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.trim().to_owned()));
        let mut opencode = Self { line, server, address: address.unwrap(), session: String::new() };
        opencode.session = id(&opencode.request("POST", "/session", json!({})));
        opencode
    }

    /// Prompts an agent, and gives these answers in the dialogs that open.
    pub fn turn(&self, agent: &str, prompt: &str, answers: &[&str]) {
        if self.line == Line::Two {
            self.post("agent", json!({"agent": agent}));
            self.post("prompt", json!({"text": prompt}));
            answers.iter().for_each(|answer| self.answer(answer));
            return self.wait();
        }
        let message = json!({"agent": agent, "parts": [{"type": "text", "text": prompt}]});
        thread::scope(|scope| {
            scope.spawn(|| self.post("message", message));
            answers.iter().for_each(|answer| self.answer(answer));
        });
    }

    fn answer(&self, answer: &str) {
        let (list, reply) = match self.line {
            Line::One => ("/question".to_owned(), json!({"answers": [[answer]]})),
            Line::Two => (self.route("form"), json!({"answer": {"q0": answer}})),
        };
        let first_dialog = || self.request("GET", &list, Value::Null)[0].clone();
        eventually("no dialog opened", || first_dialog().is_object());
        self.request("POST", &format!("{list}/{}/reply", id(&first_dialog())), reply);
    }

    /// Takes the last turn back.
    pub fn undo(&self) {
        let (list, action) = if self.line == Line::One {
            ("message", "revert")
        } else {
            ("context", "revert/stage")
        };
        let messages = self.request("GET", &self.route(list), Value::Null);
        let mut infos = messages.as_array().unwrap().iter().map(|it| it.get("info").unwrap_or(it));
        let prompt = infos.rfind(|it| it["role"] == "user" || it["type"] == "user").unwrap();
        self.post(action, json!({"messageID": prompt["id"]}));
    }

    pub fn compact(&self) {
        if self.line == Line::One {
            self.post("summarize", json!({"providerID": "mock", "modelID": "scripted"}));
            return;
        }
        self.post("compact", json!({}));
        self.wait();
        let shown = self.request("GET", &self.route("context"), Value::Null);
        assert!(shown[0]["type"] == "compaction" && shown[0]["status"] == "completed", "{shown}");
    }

    /// Goes on in a fork of the session.
    pub fn fork(&mut self) {
        self.session = id(&self.post("fork", json!({})));
    }

    pub fn skills(&self) -> String {
        self.request("GET", "/skill", Value::Null).to_string()
    }

    /// Lets the plugin finish, as quitting does. Returns the session.
    pub fn quit(mut self) -> String {
        if self.line == Line::One {
            self.request("POST", "/global/dispose", json!({}));
        } else {
            let id = self.server.id().to_string();
            assert!(std::process::Command::new("kill").arg(id).status().unwrap().success());
            self.server.wait().unwrap();
        }
        self.session.clone()
    }

    fn wait(&self) {
        self.request("POST", &format!("/experimental{}", self.route("wait")), json!({}));
    }

    fn route(&self, action: &str) -> String {
        format!("/session/{}/{action}", self.session)
    }

    fn post(&self, action: &str, body: Value) -> Value {
        self.request("POST", &self.route(action), body)
    }

    fn request(&self, method: &str, route: &str, body: Value) -> Value {
        let prefix = if self.line == Line::Two { "/api" } else { "" };
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let request = format!(
            "{method} {prefix}{route} HTTP/1.0\r\nHost: {}\r\nAuthorization: Basic {LOGIN}\r\n\
             Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            self.address,
            body.len(),
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        assert!(head.contains(" 200 ") || head.contains(" 204 "), "{route}: {response}");
        let answer: Value = serde_json::from_str(body).unwrap_or_default();
        // OpenCode 2 wraps each answer.
        answer.get("data").unwrap_or(&answer).clone()
    }
}

fn id(thing: &Value) -> String {
    thing["id"].as_str().unwrap().to_owned()
}

impl Drop for OpenCode {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}
