//! Codex's hooks.

use serde_json::json;

use crate::common::rollout::{Rollout, id, stored};
use crate::common::{Sandbox, tagged};

fn session() -> (Sandbox, Rollout) {
    let sandbox = Sandbox::offline();
    let rollout = Rollout::new(&sandbox, 100);
    (sandbox, rollout)
}

#[test]
fn the_payload_stands_in_for_a_transcript_that_is_missing_stale_or_no_file() {
    let (sandbox, mut codex) = session();
    let stale = codex.turn("plan", "Plan it.").plan("# Stale").end().save();
    let pipe = sandbox.home.join("pipe");
    assert!(sandbox.command("mkfifo").arg(&pipe).status().unwrap().success());
    for (title, path) in [("A", sandbox.home.join("missing")), ("B", stale), ("C", pipe)] {
        let mut payload = crate::common::stop(title, &tagged(title));
        payload["turn_id"] = id(999).into();
        payload["transcript_path"] = json!(path);
        sandbox.hook("codex", &payload);
    }
    assert_eq!(stored(&sandbox), ["A", "B", "C"]);
}

#[test]
fn an_answer_is_stored_once_with_or_without_its_own_hook() {
    for hooked in [false, true] {
        let (sandbox, mut codex) = session();
        codex.turn("plan", "Plan it.");
        let payloads = [
            codex.ask("Which store?", false, "Redis", "the small one"),
            codex.ask("Which magic word?", true, "Type it", "swordfish"),
        ];
        if hooked {
            payloads.iter().for_each(|payload| sandbox.hook("codex", payload));
        }
        assert_eq!(stored(&sandbox).len(), usize::from(hooked));
        codex.plan("# Cache prices").stop(None);
        assert_eq!(stored(&sandbox), ["Which store? → Redis — the small one", "Cache prices"]);
    }
}

#[test]
fn an_answer_that_comes_as_a_prompt_is_stored_once() {
    let (sandbox, mut codex) = session();
    let tag = "send_user_message_question_reply";
    let prompt =
        format!("<{tag}>\n{}\n</{tag}>", json!([{"question": "Where?", "answer": "Redis"}]));
    sandbox.prompt(&codex.id, &prompt);
    assert_eq!(stored(&sandbox), ["Where? → Redis"]);
    codex.turn("plan", &prompt).plan("# Cache prices").stop(None);
    assert_eq!(stored(&sandbox), ["Where? → Redis", "Cache prices"]);
}

#[test]
fn a_plan_handed_to_a_fresh_session_is_accepted_and_not_stored_again() {
    let (sandbox, mut codex) = session();
    let plan = "# Cache prices\n\nAs in 【F:a.rs†L1】.\n";
    codex.turn("plan", "Plan it.").plan(plan).stop(None);
    let file = sandbox.write(sandbox.home.join(".codex/attachments/1/approved-plan.md"), plan);
    let prompt = format!("Read the approved plan at {} and implement it.", file.display());
    sandbox.prompt("fresh", &prompt);
    assert_eq!(stored(&sandbox), ["Cache prices"]);
    assert_eq!(sandbox.items()[0]["status"], "accepted");
}

#[test]
fn an_acceptance_is_seen_behind_an_editors_wrapper() {
    let prompt = "# Context from my IDE setup:\n\n## My request for Codex:\nImplement the plan.\n";
    for by_hook in [true, false] {
        let (sandbox, mut codex) = session();
        codex.turn("plan", "Plan it.").plan("# Cache prices");
        if by_hook {
            codex.stop(None);
            sandbox.prompt(&codex.id, prompt);
        } else {
            codex.end().turn("default", prompt).end().save();
            sandbox.run("import-codex").ok();
        }
        assert_eq!(sandbox.items()[0]["status"], "accepted", "{by_hook}");
    }
}

#[test]
fn an_interrupted_turn_gives_its_draft_and_answers_at_the_next_prompt() {
    let (sandbox, mut codex) = session();
    codex.turn("plan", "Plan it.").ask("Which store?", false, "Redis", "the small one");
    let turn = codex.plan("# Cache prices").stop_payload(None)["turn_id"].take();
    codex.event(json!({"type": "turn_aborted", "turn_id": turn}));
    let mut payload = codex.turn("default", "Go ahead.").stop_payload(None);
    payload["hook_event_name"] = "UserPromptSubmit".into();
    payload["prompt"] = "Go ahead.".into();
    sandbox.hook("codex", &payload);
    assert_eq!(stored(&sandbox), ["Which store? → Redis — the small one", "Cache prices"]);
}

#[test]
fn an_import_holds_the_plan_of_a_private_threads_fork() {
    let (sandbox, mut original) = session();
    original.turn("default", "We drop the vendor. #private").end().save();
    let mut fork = Rollout::with_header(&sandbox, 200, json!({"forked_from_id": original.id}));
    fork.propose("# Cache prices").save();
    sandbox.run("import-codex").ok();
    assert_eq!(sandbox.states(), ["held"]);
}
