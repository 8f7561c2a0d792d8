//! The real Claude Code as `init` wires it, with a scripted model, the real `gh` and a fake GitHub.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::model;
use crate::common::hub::{Client, Hub};
use crate::common::{Sandbox, fake_token, tagged};

pub const QUESTION: &str = "Should the counters live in Redis or in memory?";
const FEEDBACK: &str = "Windows are for amateurs";

#[test]
#[ignore = "live: needs LIVE_CLAUDE and LIVE_GH"]
fn a_question_a_rejection_and_an_approval_end_in_one_comment() {
    let (hub, sandbox) = (Hub::new(), Sandbox::new());
    hub.attach(&sandbox, &Client::live("LIVE_GH"));
    hub.add_pr("feature");
    sandbox.run("init --agent claude").ok();

    let write =
        |how| json!({"file_path": "PLAN_FILE", "content": format!("# Limit uploads\n\n{how}")});
    let url = serve_model(
        vec![
            ask(),
            ("Write", write("A fixed window.")),
            ("ExitPlanMode", json!({})),
            ("Write", write(&format!("A token bucket, with the key {}.", fake_token()))),
            ("ExitPlanMode", json!({})),
        ],
        "Done.".into(),
    );
    sandbox.write("src/lib.rs", "");
    converse(command(&sandbox.at("src"), &url), "Plan a limit.".into());

    sandbox.run("sync").ok();
    sandbox.run("import-claude --decisions").ok();
    assert_eq!(sandbox.states(), ["posted", "rejected", "posted"]);
    let [comment] = &hub.comments()[..] else { panic!("{:#?}", hub.comments()) };
    for text in ["Claude Code", "accepted", QUESTION, "**A:** Redis", "token bucket"] {
        assert_eq!(comment.body.matches(text).count(), 1, "{text}: {}", comment.body);
    }
    for text in ["fixed window", FEEDBACK, &fake_token()] {
        assert!(!comment.body.contains(text), "{text}: {}", comment.body);
    }
}

#[test]
#[ignore = "live: needs LIVE_CLAUDE and LIVE_GH"]
fn only_the_typed_answer_is_posted_from_behind_an_editors_wrapper() {
    let (hub, sandbox) = (Hub::new(), Sandbox::new());
    hub.attach(&sandbox, &Client::live("LIVE_GH"));
    hub.add_pr("feature");
    sandbox.run("init --agent claude").ok();
    converse(command(&sandbox, &serve_model(Vec::new(), QUESTION.into())), "Plan a limit.".into());

    let write = ("Write", json!({"file_path": "PLAN_FILE", "content": "# Limit uploads"}));
    let present = ("ExitPlanMode", json!({}));
    let mut claude =
        command(&sandbox, &serve_model(vec![write, present.clone(), present], "Done.".into()));
    claude.arg("--continue");
    let blocks = [
        "<ide_opened_file>The user opened bluebird.rs.</ide_opened_file>",
        "<ide_selection>let bluebird = 1;</ide_selection>",
        "Redis",
    ];
    converse(claude, blocks.map(|text| json!({"type": "text", "text": text})).into());

    sandbox.run("sync").ok();
    let body = &hub.comments()[0].body;
    assert!(
        ["Limit uploads", QUESTION, "**A:** Redis"].iter().all(|it| body.contains(it)),
        "{body}"
    );
    assert!(!body.contains("bluebird") && !body.contains("ide_"), "{body}");
}

#[test]
#[ignore = "live: needs LIVE_CLAUDE"]
fn the_mark_holds_in_a_resumed_session_and_in_a_fork_that_lacks_it() {
    for (typed, how, state) in [
        ("#private", "--continue", "held"),
        ("#private", "--continue --fork-session", "held"),
        ("Thanks.", "--continue --fork-session", "queued"),
    ] {
        let sandbox = Sandbox::offline();
        let run = |reply: &str, options: &str, prompt: &str| {
            let mut claude = command(&sandbox, &serve_model(Vec::new(), reply.into()));
            claude.args(options.split_whitespace()).args(["-p", prompt]).stdin(Stdio::null());
            assert!(claude.output().unwrap().status.success());
        };
        // No hook sees the mark, and the compaction keeps it out of a fork's transcript.
        run("Noted.", "", &format!("We drop the vendor. {typed}"));
        run("Hello.", "--continue", "Hello.");
        run("A summary.", "--continue", "/compact");
        sandbox.run("init --agent claude").ok();
        run(&tagged("# Limit uploads"), how, "Plan a limit.");
        sandbox.wait_for_processes();
        assert_eq!(sandbox.states(), [state], "{typed} {how}");
    }
}

pub fn ask() -> (&'static str, Value) {
    let options = ["Redis", "Memory"].map(|label| json!({"label": label, "description": "Fine."}));
    let question =
        json!({"question": QUESTION, "header": "Store", "multiSelect": false, "options": options});
    ("AskUserQuestion", json!({"questions": [question]}))
}

/// A Messages API that makes these calls, and then has only `reply` to say.
pub fn serve_model(calls: Vec<(&'static str, Value)>, reply: String) -> String {
    let mut calls = calls.into_iter().enumerate();
    model::serve(move |request| {
        // Claude Code's side requests offer no tools.
        let call = request["tools"].get(0).and_then(|_| calls.next());
        let (block, delta, stop) = match call {
            Some((id, (name, input))) => {
                let messages = request["messages"].to_string();
                let mut words = messages.split([' ', '"', '`', '\\']);
                let file = words.find(|word| word.contains("/plans/") && word.ends_with(".md"));
                let input = input.to_string().replace("PLAN_FILE", file.unwrap_or_default());
                let block = json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}});
                (block, json!({"type": "input_json_delta", "partial_json": input}), "tool_use")
            }
            None => {
                let delta = json!({"type": "text_delta", "text": reply});
                (json!({"type": "text", "text": ""}), delta, "end_turn")
            }
        };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let id = format!("msg_{}", request["messages"].as_array().map_or(0, Vec::len));
        let message = json!({"id": id, "role": "assistant", "model": request["model"], "content": [], "usage": usage});
        vec![
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
            json!({"type": "message_stop"}),
        ]
    })
}

pub fn command(sandbox: &Sandbox, url: &str) -> Command {
    let mut command = sandbox.command(std::env::var_os("LIVE_CLAUDE").expect("set LIVE_CLAUDE"));
    command.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", "dummy");
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    command
}

pub fn converse(command: Command, content: Value) {
    converse_in("plan", command, content);
}

/// Plays the user for one turn: answers the question, rejects a plan and approves the next.
pub fn converse_in(mode: &str, mut command: Command, content: Value) {
    command.args(["-p", "--verbose", "--permission-mode", mode, "--permission-prompt-tool=stdio"]);
    command.args(["--input-format=stream-json", "--output-format=stream-json"]);
    let mut claude = command.stderr(Stdio::inherit()).spawn().unwrap();
    let (mut input, output) = (claude.stdin.take().unwrap(), claude.stdout.take().unwrap());
    let (sender, inbox) = mpsc::channel();
    thread::spawn(move || BufReader::new(output).lines().try_for_each(|line| sender.send(line)));

    let prompt = json!({"type": "user", "message": {"role": "user", "content": content}});
    writeln!(input, "{prompt}").unwrap();
    let mut rejection = Some(json!({"behavior": "deny", "message": FEEDBACK}));
    loop {
        let line = inbox.recv_timeout(Duration::from_secs(120)).expect("Claude Code fell silent");
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let allow = |input| json!({"behavior": "allow", "updatedInput": input});
        let decision = match message["request"]["tool_name"].as_str() {
            Some("AskUserQuestion") => {
                let questions = &message["request"]["input"]["questions"];
                allow(json!({"questions": questions, "answers": {QUESTION: "Redis"}}))
            }
            Some("ExitPlanMode") => rejection.take().unwrap_or(allow(json!({}))),
            Some(_) => panic!("{message:#}"),
            None if message["type"] == "result" => break,
            None => continue,
        };
        let response = json!({"subtype": "success", "request_id": message["request_id"], "response": decision});
        writeln!(input, "{}", json!({"type": "control_response", "response": response})).unwrap();
    }
    drop(input);
    assert!(claude.wait().unwrap().success());
}
