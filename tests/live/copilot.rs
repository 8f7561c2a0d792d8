//! The real Copilot CLI as `init` wires it, with a scripted model, the real `gh` and a fake GitHub.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::completions::{self, FEEDBACK, FIRST_PLAN, QUESTION, Step, final_plan};
use crate::common::Sandbox;

#[test]
#[ignore = "live: needs LIVE_COPILOT and LIVE_GH"]
fn a_question_a_rejection_and_an_approval_end_in_one_comment() {
    let (hub, sandbox) = completions::set_up("copilot");
    // Copilot CLI also runs these hooks.
    sandbox.run("init --agent claude").ok();

    let store = json!({"type": "string", "oneOf": [{"const": "r", "title": "Redis"}]});
    let form = json!({"message": QUESTION, "requestedSchema": {"properties": {"store": store}}});
    let present = || Step::Call("exit_plan_mode", json!({"summary": "A limit"}));
    let url = completions::serve(vec![
        Step::Call("ask_user", form),
        Step::Call("create", json!({"path": "PLAN_FILE", "file_text": FIRST_PLAN})),
        present(),
        Step::Call(
            "edit",
            json!({"path": "PLAN_FILE", "old_str": FIRST_PLAN, "new_str": final_plan()}),
        ),
        present(),
        Step::Say("I will start with the limiter.".into()),
    ]);
    converse(&sandbox, &url);

    sandbox.run("sync").ok();
    sandbox.run("import --source copilot-sessions --decisions").ok();
    completions::assert_one_comment(&hub, &sandbox, &["Copilot CLI"]);
}

/// Plays the user for one turn, over the JSON-RPC of Copilot's SDK: answers the question, rejects a
/// plan and approves the next.
fn converse(sandbox: &Sandbox, url: &str) {
    let mut command = sandbox.command(std::env::var_os("LIVE_COPILOT").expect("set LIVE_COPILOT"));
    command.env("COPILOT_OFFLINE", "true").env("COPILOT_PROVIDER_BASE_URL", url);
    command.env("COPILOT_MODEL", "scripted");
    // It unpacks 200 MB of itself there.
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.args(["--headless", "--stdio", "--no-auto-update"]);
    let mut copilot = command.stderr(Stdio::inherit()).spawn().unwrap();
    let mut input = copilot.stdin.take().unwrap();
    let inbox = receive(copilot.stdout.take().unwrap());
    let mut send = move |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        let message = message.to_string();
        write!(input, "Content-Length: {}\r\n\r\n{message}", message.len()).unwrap();
    };
    let request = |method: &str, mut params: Value| {
        params["sessionId"] = "00000000-0000-4000-8000-000000000001".into();
        json!({"id": method, "method": method, "params": params})
    };

    let settings = json!({
        "model": "scripted", "provider": {"type": "openai", "baseUrl": url, "apiKey": "dummy"},
        "workingDirectory": sandbox.dir, "trustWorkingDirectory": "session", "streaming": true,
        "enableConfigDiscovery": true, "enableFileHooks": true, "askUserVariant": "elicitation",
        "requestElicitation": true, "requestExitPlanMode": true, "requestPermission": true,
    });
    send(request("session.create", settings));
    let mut rejection = Some(json!({"approved": false, "feedback": FEEDBACK}));
    loop {
        let message = inbox.recv_timeout(Duration::from_secs(120)).expect("Copilot fell silent");
        assert!(message["error"].is_null(), "{message:#}");
        let event = &message["params"]["event"];
        let answer = |method, result| {
            request(method, json!({"requestId": event["data"]["requestId"], "result": result}))
        };
        let names = [&event["type"], &message["method"], &message["id"]];
        match names.into_iter().find_map(Value::as_str).unwrap_or_default() {
            "session.create" => send(request("session.mode.set", json!({"mode": "plan"}))),
            "session.mode.set" => {
                send(request("session.send", json!({"prompt": "Plan it.", "agentMode": "plan"})));
            }
            "elicitation.requested" => {
                let result = json!({"action": "accept", "content": {"store": "r"}});
                send(answer("session.ui.handlePendingElicitation", result));
            }
            "permission.requested" => {
                let result = json!({"kind": "approve-once"});
                send(answer("session.permissions.handlePendingPermissionRequest", result));
            }
            "exitPlanMode.request" => {
                let approval = json!({"approved": true, "selectedAction": "interactive"});
                send(json!({"id": message["id"], "result": rejection.take().unwrap_or(approval)}));
            }
            "session.idle" => send(request("session.destroy", json!({}))),
            "session.destroy" => break,
            "session.error" => panic!("{event:#}"),
            _ => {}
        }
    }
    drop(send);
    copilot.wait().unwrap();
}

/// The messages on a stream, each behind a `Content-Length` header.
fn receive(output: ChildStdout) -> mpsc::Receiver<Value> {
    let (sender, inbox) = mpsc::channel();
    let mut output = BufReader::new(output);
    thread::spawn(move || -> Option<()> {
        loop {
            let lines = output.by_ref().lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: "))?;
            let body = output.by_ref().take(length.parse().ok()?);
            sender.send(serde_json::from_reader(body).ok()?).ok()?;
        }
    });
    inbox
}
