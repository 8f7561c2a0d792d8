use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::brief::brief;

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

fn session(event: &str, mut payload: Value, records: &[Value]) -> Option<Session> {
    let transcript = tempfile::NamedTempFile::new().unwrap();
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    std::fs::write(&transcript, lines).unwrap();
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
    let records = [user("Plan it."), reply("Draft"), create_plan("A"), ended()];
    assert_eq!(stop(&records), ["(plan) Pending # A", "(plan) end after tools"]);
    assert_eq!(hook("afterAgentResponse", json!({"text": "Draft"}), &records), [""; 0]);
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
    assert_eq!(prompt(format!("A\n\n{BUILD} More.")), ["(plan) Accepted # A", "prompt "]);
    assert_eq!(prompt(BUILD.into()), ["(plan) Accepted # B", "prompt "]);
    assert_eq!(prompt(format!("Another chat's\n\n{BUILD}")), ["prompt "]);
    assert_eq!(prompt(format!("Do not {BUILD}")), [format!("prompt Do not {BUILD}")]);
}

#[test]
fn a_build_that_fired_no_prompt_hook_is_seen_at_the_stop() {
    let planned = [user("Plan it."), create_plan("A"), ended()];
    let then = |records: &[Value]| stop(&[&planned, records].concat());
    let accepted = ["(plan) Accepted # A", "end after tools"];
    assert_eq!(then(&[user(&format!("A\n\n{BUILD}")), edit(), ended()]), accepted);
    assert_eq!(then(&[edit(), ended()]), accepted);
    assert_eq!(then(&[user("Fix the typo."), edit()]), ["end after tools"]);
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
