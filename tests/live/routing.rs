//! The commonest ways of working, with the real Codex or Claude Code and the real `gh`. The agents
//! edit with their own tools, the settings are the defaults, and nobody types a command of ours.

use serde_json::{Value, json};

use super::codex::{AppServer, say};
use super::{claude, codex};
use crate::common::hub::Client;
use crate::common::workshop::{AUDIT, CACHE, HOURLY, VAGUE, Workshop, YEARLY};
use crate::common::{Sandbox, tagged};

pub const MODEL: &str = "gpt-5.5";

#[test]
#[ignore = "live: needs LIVE_CLAUDE and LIVE_GH"]
fn the_agent_has_quit_and_the_pull_request_is_opened_from_another_branch() {
    let shop = workshop();
    shop.git("checkout -b feature");
    plan_with_claude(&shop, VAGUE, vec![write(&shop, "src/cache.rs")]);
    shop.commit_all("wip");
    shop.push();
    shop.git("checkout main");
    assert_lands_unaided(&shop, HOURLY, shop.hub.add_pr("feature"));
}

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn planned_built_and_committed_on_main_and_branched_afterwards() {
    let shop = workshop();
    let commit = shell("git add -A && git commit -m wip");
    let replies = vec![say(&tagged(VAGUE)), patch("cache", "prices"), commit, say("Done.")];
    let mut codex = start_codex(&shop, replies);
    approve(&mut codex, &shop);
    drop(codex);
    assert_eq!(shop.git("log -1 --format=%s"), "wip");
    for command in ["branch topic", "reset --hard origin/main", "checkout topic"] {
        shop.git(command);
    }
    assert_lands_unaided(&shop, HOURLY, shop.publish("topic"));
}

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn approved_on_main_and_a_hotfix_comes_first_in_the_same_session() {
    let shop = workshop();
    let replies = vec![
        say(&tagged(CACHE)),
        say("Tell me when to start."),
        shell("git checkout -b hotfix"),
        patch("rounding", "prices"),
        shell("git add -A && git commit -m 'Fix a rounding error'"),
        say("Fixed."),
        shell("git checkout -b topic main"),
        patch("cache", "prices"),
        say("Done."),
    ];
    let mut codex = start_codex(&shop, replies);
    let thread = approve(&mut codex, &shop);
    codex.turn(&thread, MODEL, "default", "First a hotfix: totals are off by a cent.");
    shop.publish("hotfix");
    codex.turn(&thread, MODEL, "default", "Now go ahead with the plan.");
    drop(codex);
    shop.commit_all("wip");
    assert_lands_unaided(&shop, HOURLY, shop.publish("topic"));
}

#[test]
#[ignore = "live: needs LIVE_CODEX and LIVE_GH"]
fn two_plans_from_main_get_a_work_tree_and_a_new_session_each() {
    let shop = workshop();
    let replies = vec![
        say(&tagged(CACHE)),
        say("Ready."),
        say(&tagged(AUDIT)),
        say("Ready."),
        patch("audit", "login"),
        say("Done."),
        patch("cache", "prices"),
        say("Done."),
    ];
    let mut codex = start_codex(&shop, replies);
    approve(&mut codex, &shop);
    approve(&mut codex, &shop);
    let [audit, cache] = ["one", "two"].map(|branch| {
        shop.git(&format!("worktree add -b {branch} ../{branch}"));
        let tree = shop.at(format!("../{branch}"));
        let thread = start_thread(&mut codex, &tree);
        codex.turn(&thread, MODEL, "default", "Build what we planned.");
        tree.commit_all("wip");
        tree.push();
        shop.hub.add_pr(branch)
    });
    drop(codex);
    assert_lands_unaided(&shop, YEARLY, audit);
    assert_lands_unaided(&shop, HOURLY, cache);
}

#[test]
#[ignore = "live: needs LIVE_CLAUDE and LIVE_GH"]
fn planned_on_the_last_tasks_branch_and_the_agent_branches() {
    let shop = workshop();
    shop.by_hand("last", &["src/prices.rs"], "Round prices");
    let bash = |command| ("Bash", json!({"command": command}));
    let work = vec![
        bash("git checkout -b next main"),
        write(&shop, "src/cache.rs"),
        bash("git add -A && git commit -m wip"),
    ];
    plan_with_claude(&shop, VAGUE, work);
    assert_eq!(shop.git("log -1 --format=%s next"), "wip");
    assert_lands_unaided(&shop, HOURLY, shop.publish("next"));
}

pub fn workshop() -> Workshop {
    Workshop::with_client(&Client::live("LIVE_GH"))
}

/// The watcher alone has to post the text, on this pull request and no other.
#[track_caller]
fn assert_lands_unaided(shop: &Workshop, text: &str, pr: usize) {
    shop.hub.wait_for_text(text);
    let comments = shop.hub.comments();
    let with_text = comments.iter().filter(|comment| comment.body.contains(text));
    assert_eq!(with_text.map(|comment| comment.pr).collect::<Vec<_>>(), [pr]);
}

/// A session in which a plan is approved at the second showing, and `work` follows.
fn plan_with_claude(shop: &Sandbox, plan: &str, work: Vec<(&'static str, Value)>) {
    shop.run("init --agent claude").ok();
    let present = ("ExitPlanMode", json!({}));
    let draft = ("Write", json!({"file_path": "PLAN_FILE", "content": plan}));
    let calls = [vec![draft, present.clone(), present], work].concat();
    let mut command = claude::command(shop, &claude::serve_model(calls, "Done.".into()));
    command.arg("--allowedTools=Write,Bash");
    claude::converse(command, "Make a plan for it.".into());
}

fn write(place: &Sandbox, file: &str) -> (&'static str, Value) {
    ("Write", json!({"file_path": place.dir.join(file), "content": "// New.\n"}))
}

/// Codex with leave to edit and commit in the scratch repository.
pub fn start_codex(shop: &Sandbox, mut replies: Vec<Value>) -> AppServer {
    for (number, call) in replies.iter_mut().enumerate().filter(|(_, it)| it["name"].is_string()) {
        call["call_id"] = format!("call_{number}").into();
    }
    let leave = "approval_policy = 'never'\nsandbox_mode = 'danger-full-access'\n";
    let config = codex::config(MODEL, &codex::serve_model(replies));
    shop.write(shop.home.join(".codex/config.toml"), format!("{leave}{config}"));
    shop.run("init --agent codex").ok();
    AppServer::start(shop)
}

pub fn start_thread(codex: &mut AppServer, place: &Sandbox) -> Value {
    codex.request("thread/start", json!({"cwd": place.dir}))["thread"]["id"].take()
}

/// A new session, whose plan the user accepts. Returns its id.
fn approve(codex: &mut AppServer, place: &Sandbox) -> Value {
    let thread = start_thread(codex, place);
    codex.turn(&thread, MODEL, "plan", "Make a plan for it.");
    codex.turn(&thread, MODEL, "default", "Implement the plan.");
    thread
}

/// Adds one module and changes another.
fn patch(added: &str, changed: &str) -> Value {
    let patch = format!(
        "*** Begin Patch\n*** Add File: src/{added}.rs\n+// New.\n\
        *** Update File: src/{changed}.rs\n@@\n+// Uses {added}.\n*** End Patch\n"
    );
    json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch})
}

pub fn shell(command: &str) -> Value {
    let arguments = json!({"cmd": command, "login": false}).to_string();
    json!({"type": "function_call", "name": "exec_command", "arguments": arguments})
}
