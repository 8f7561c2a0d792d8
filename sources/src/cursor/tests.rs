use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::brief::brief;
use crate::extract;

const BUILD: &str = "Implement the plan as specified, it is attached for your reference.";

fn said(role: &str, block: Value) -> Value {
    json!({"role": role, "message": {"content": [block]}})
}

fn user(text: &str) -> Value {
    said("user", json!({"type": "text", "text": format!("<user_query>\n{text}\n</user_query>")}))
}

fn reply(text: &str) -> Value {
    said("assistant", json!({"type": "text", "text": text}))
}

fn call(tool: &str, input: Value) -> Value {
    said("assistant", json!({"type": "tool_use", "name": tool, "input": input}))
}

fn create_plan(name: &str) -> Value {
    call("CreatePlan", json!({"name": name, "plan": format!("# {name}")}))
}

fn edit() -> Value {
    call("Write", json!({"path": "src/limit.rs"}))
}

fn ended() -> Value {
    json!({"type": "turn_ended"})
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn session(event: &str, mut payload: Value, records: &[Value]) -> Option<Session> {
    let transcript = tempfile::NamedTempFile::new().unwrap();
    fs::write(&transcript, lines(records)).unwrap();
    payload["hook_event_name"] = event.into();
    payload["conversation_id"] = "one".into();
    payload["transcript_path"] = json!(transcript.path());
    Cursor::new(NoSettings {}, &Context::default()).unwrap().read(&payload).unwrap()
}

fn hook(event: &str, payload: Value, records: &[Value]) -> Vec<String> {
    brief(&session(event, payload, records).unwrap().events)
}

fn stop(records: &[Value]) -> Vec<String> {
    hook("stop", json!({}), records)
}

#[test]
fn a_created_plan_is_pending_and_outlives_the_replies_around_it() {
    let draft = "<proposed_plan>Draft</proposed_plan>";
    let records = [user("Plan it."), reply(draft), create_plan("A"), reply(draft), ended()];
    assert_eq!(stop(&records)[2..], ["(plan) Pending # A", "(plan) end after tools"]);
    let found = |event, payload| extract::found(&session(event, payload, &records).unwrap().events);
    assert_eq!(found("stop", json!({})), ["# A"]);
    assert_eq!(found("afterAgentResponse", json!({"text": draft})), [""; 0]);
}

#[test]
fn a_stop_brings_the_edits_of_the_turn_and_of_its_subagents() {
    let folder = tempfile::tempdir().unwrap();
    let subagent = folder.path().join("subagents/a.jsonl");
    fs::create_dir(subagent.parent().unwrap()).unwrap();
    fs::write(subagent, call("Delete", json!({"path": "c"})).to_string()).unwrap();
    let stop = |records: &[Value]| {
        let path = folder.path().join("one.jsonl");
        fs::write(&path, lines(records)).unwrap();
        brief(&LastTurns::read(&path).events_at_stop(None))
    };
    let patch = call("ApplyPatch", json!("*** Update File: a\n*** Move to: b"));
    let records = [
        edit(),
        user("Go."),
        call("Read", json!({"path": "read"})),
        patch,
        call("Task", json!({})),
    ];
    assert_eq!(stop(&records), ["edit a", "edit b", "edit c", "end after tools"]);
    assert_eq!(stop(&records[..4]), ["edit a", "edit b", "end after tools"]);
}

#[test]
fn the_mark_counts_only_in_what_the_user_typed() {
    let is_private = |records: &[Value]| {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, lines(records)).unwrap();
        privacy::is_private::<record::Search>(file.path()).unwrap()
    };
    let attached = "<attached_files>#private</attached_files><user_query>Go.</user_query>";
    let others =
        [said("user", json!({"text": attached})), reply("#private"), create_plan("#private")];
    assert!(!is_private(&others));
    assert!(is_private(&[user("#private"), ended(), user("Go.")]));
}

#[test]
fn a_prompt_and_a_reply_need_no_transcript() {
    let prompt = json!({"prompt": "Redis", "composer_mode": "plan"});
    assert_eq!(hook("beforeSubmitPrompt", prompt, &[]), ["(plan) prompt Redis"]);
    assert_eq!(hook("afterAgentResponse", json!({"text": "Done."}), &[]), ["reply Done."]);
    assert_eq!(stop(&[]), ["end"]);
}

#[test]
fn build_accepts_the_plan_that_it_names() {
    let records = [user("One"), create_plan("A"), user("Two"), create_plan("B")];
    let prompt = |text: String| hook("beforeSubmitPrompt", json!({"prompt": text}), &records);
    assert_eq!(
        prompt(format!("A\n\n{BUILD} More.")),
        ["(plan) Accepted # A", "remark More.", "prompt "]
    );
    assert_eq!(prompt(BUILD.into()), ["(plan) Accepted # B", "prompt "]);
    assert_eq!(prompt(format!("Another chat's\n\n{BUILD}")), ["prompt "]);
    assert_eq!(prompt(format!("Do not {BUILD}")), [format!("prompt Do not {BUILD}")]);
}

#[test]
fn a_build_that_fired_no_prompt_hook_is_seen_at_the_stop() {
    let planned = [user("Plan it."), create_plan("A"), ended()];
    let then = |records: &[Value]| stop(&[&planned, records].concat());
    let accepted = ["(plan) Accepted # A", "edit src/limit.rs", "end after tools"];
    assert_eq!(then(&[user(&format!("A\n\n{BUILD}")), edit(), ended()]), accepted);
    assert_eq!(then(&[edit(), ended()]), accepted);
    assert_eq!(then(&[user("Fix the typo."), edit()]), accepted[1..]);
    assert_eq!(then(&[user("Why?"), reply("Speed.")]), ["(plan) reply Speed.", "(plan) end"]);
}

#[test]
fn the_work_is_in_the_workspaces_only_folder() {
    let cwd = |roots| session("stop", json!({"workspace_roots": roots}), &[])?.cwd;
    assert_eq!(cwd(json!(["/shop"])), Some("/shop".into()));
    assert_eq!(cwd(json!(["/shop", "/blog"])), None);
}

#[test]
fn other_payloads_are_ignored() {
    assert_eq!(session("afterFileEdit", json!({"text": "A"}), &[]), None);
    assert_eq!(session("beforeSubmitPrompt", json!({"prompt": ["A"]}), &[]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn without_a_build_or_an_edit_no_plan_is_accepted(picks in prop::collection::vec(0..8usize, 0..10)) {
        let choices = [
            user("Go ahead."),
            reply(BUILD),
            create_plan("A"),
            call("CreatePlan", json!("?")),
            call("StrReplace", json!({"path": "a.plan.md"})),
            ended(),
            json!({"role": "user", "message": 7}),
            json!([]),
        ];
        let records: Vec<_> = picks.iter().map(|&pick| choices[pick].clone()).collect();
        let events = stop(&records);
        prop_assert!(events.iter().all(|event| !event.contains("Accepted") && !event.contains("Proposed")));
        prop_assert!(events.last().is_some_and(|event| event.contains("end")));
    }
}
