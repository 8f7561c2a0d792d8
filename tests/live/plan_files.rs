//! Plans that are files, with the real Claude Code or Codex and the real `gh`. The user runs `init`,
//! and no other command of ours.

use serde_json::{Value, json};

use super::claude::{self, QUESTION};
use super::codex::say;
use super::routing::{MODEL, shell, start_codex, start_thread, workshop};
use crate::common::workshop::Workshop;
use crate::plan_files::{TASKS, assert_links};

const DESIGN: &str = "docs/superpowers/specs/2027-01-04-price-cache-design.md";
const STEPS: &str = "docs/superpowers/plans/2027-01-04-price-cache.md";
const DESIGN_TEXT: &str = "# Price cache design\n\nKeep prices in Redis.\n";
const SPEC: &str = "specs/001-price-cache/spec.md";
const SPEC_TEXT: &str = "# Feature Specification: Price cache\n\nPages load in a second.\n";
const TASK_LIST: &str = "specs/001-price-cache/tasks.md";
const RESEARCH: &str = "specs/001-price-cache/research.md";
const CODE: &str = "pub fn cached_price(id: ProductId) -> Option<Price> {\n    CACHE.get(&id)\n}\n";
const COMMIT: &str = "git add -A && git commit -m wip";

#[test]
#[ignore = "live: needs LIVE_CLAUDE and LIVE_GH"]
fn superpowers_with_claude_code() {
    let shop = workshop();
    shop.run("init --agent claude").ok();
    let design = vec![claude::ask(), write(&shop, DESIGN, DESIGN_TEXT), bash(COMMIT)];
    claude_turn(&shop, &[], "I want faster pages.", design);
    claude_turn(&shop, &["--continue"], "Looks good.", vec![write(&shop, STEPS, TASKS)]);
    let work =
        vec![bash("git checkout -b topic"), write(&shop, "src/cache.rs", CODE), bash(COMMIT)];
    claude_turn(&shop, &["--continue"], "Build it.", work);
    assert_lands(&shop, "Price cache design", &[DESIGN, STEPS]);
}

#[test]
#[ignore = "live: needs LIVE_CLAUDE and LIVE_GH"]
fn spec_kit_with_claude_code() {
    let shop = workshop();
    shop.run("init --agent claude").ok();
    let specify = vec![
        bash("git checkout -b topic"),
        claude::ask(),
        write(&shop, RESEARCH, "Redis is deployed already.\n"),
        write(&shop, SPEC, SPEC_TEXT),
        write(&shop, TASK_LIST, TASKS),
    ];
    claude_turn(&shop, &[], "Specify faster pages.", specify);
    let tasks = shop.dir.join(TASK_LIST);
    let implement = vec![
        ("Read", json!({"file_path": tasks})),
        write(&shop, "src/cache.rs", CODE),
        ("Edit", json!({"file_path": tasks, "old_string": "[ ] Add", "new_string": "[X] Add"})),
        bash(COMMIT),
    ];
    claude_turn(&shop, &[], "Implement the tasks.", implement);
    assert!(shop.read(TASK_LIST).contains("[X]"));
    assert_lands(&shop, "Feature Specification: Price cache", &[SPEC, TASK_LIST]);
}

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn superpowers_with_codex() {
    let shop = workshop();
    let replies = vec![
        say(QUESTION),
        add(DESIGN, DESIGN_TEXT),
        shell(COMMIT),
        say("Please review the design."),
        add(STEPS, TASKS),
        say("The plan is saved."),
        shell("git checkout -b topic"),
        add("src/cache.rs", CODE),
        shell(COMMIT),
        say("Done."),
    ];
    let mut codex = start_codex(&shop, replies);
    let thread = start_thread(&mut codex, &shop);
    for prompt in ["I want faster pages.", "Redis", "Looks good.", "Build it."] {
        codex.turn(&thread, MODEL, "default", prompt);
    }
    drop(codex);
    assert_lands(&shop, "Price cache design", &[DESIGN, STEPS]);
}

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn spec_kit_with_codex() {
    let shop = workshop();
    let tick = "-- [ ] Evict entries hourly.\n+- [X] Evict entries hourly.\n";
    let replies = vec![
        say(QUESTION),
        shell("git checkout -b topic"),
        add(RESEARCH, "Redis is deployed already.\n"),
        add(SPEC, SPEC_TEXT),
        add(TASK_LIST, TASKS),
        say("The tasks are ready."),
        add("src/cache.rs", CODE),
        patch(&format!("*** Update File: {TASK_LIST}\n@@\n{tick}")),
        shell(COMMIT),
        say("Done."),
    ];
    let mut codex = start_codex(&shop, replies);
    for prompts in [&["Specify faster pages.", "Redis"][..], &["Implement the tasks."]] {
        let thread = start_thread(&mut codex, &shop);
        prompts.iter().for_each(|prompt| codex.turn(&thread, MODEL, "default", prompt));
    }
    drop(codex);
    assert!(shop.read(TASK_LIST).contains("[X]"));
    assert_lands(&shop, "Feature Specification: Price cache", &[SPEC, TASK_LIST]);
}

/// Opens the pull request, on which the watcher has to post the decision and the links.
#[track_caller]
fn assert_lands(shop: &Workshop, title: &str, files: &[&str]) {
    shop.publish("topic");
    let comments = shop.hub.wait_for_comments(1);
    let body = &comments[0].body;
    assert_links(body, title, files);
    assert!(body.contains(QUESTION) && body.contains("**A:** Redis"), "{body}");
}

fn claude_turn(shop: &Workshop, options: &[&str], prompt: &str, calls: Vec<(&'static str, Value)>) {
    let mut command = claude::command(shop, &claude::serve_model(calls, "Done.".into()));
    command.arg("--allowedTools=Bash").args(options);
    claude::converse_in("acceptEdits", command, prompt.into());
}

fn write(shop: &Workshop, file: &str, text: &str) -> (&'static str, Value) {
    ("Write", json!({"file_path": shop.dir.join(file), "content": text}))
}

fn bash(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

fn add(file: &str, text: &str) -> Value {
    let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
    patch(&format!("*** Add File: {file}\n{lines}"))
}

fn patch(changes: &str) -> Value {
    let patch = format!("*** Begin Patch\n{changes}*** End Patch\n");
    json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch})
}
