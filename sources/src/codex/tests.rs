mod edits;
mod log;
mod privacy;
mod turns;

use std::fs;

use plan_to_git_engine::EventKind;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::collect::Collect;
use crate::extract;

fn read(payload: Value) -> Option<Vec<EventKind>> {
    let codex = Codex::new(NoSettings {}, &Context::default()).unwrap();
    let session = codex.read(&payload).unwrap()?;
    Some(session.events.into_iter().map(|event| event.kind).collect())
}

#[test]
fn known_events_retry_the_queue_and_others_do_nothing() {
    assert_eq!(read(json!({"hook_event_name": "SessionStart"})), Some(vec![]));
    assert_eq!(read(json!({"hook_event_name": "PostToolUse", "tool_name": "Bash"})), Some(vec![]));
    assert_eq!(read(json!({"hook_event_name": "SubagentStop"})), None);
    assert_eq!(read(json!({"hook_event_name": "PostToolUse", "agent_id": "a"})), None);
    assert_eq!(read(json!({})), None);
}

#[test]
fn every_way_of_accepting_is_seen_and_leaves_no_typed_text() {
    let prompted = |prompt: &str| {
        let wrapped =
            format!("# Context from my IDE setup:\n\n## My request for Codex:\n{prompt}\n");
        let [mut bare, wrapped] = [prompt, &wrapped]
            .map(|it| read(json!({"hook_event_name": "UserPromptSubmit", "prompt": it})).unwrap());
        assert_eq!(bare, wrapped);
        if let [EventKind::Accept { .. }, rest @ ..] = &bare[..] {
            assert_eq!(rest, [EventKind::Prompt { text: String::new() }]);
        }
        bare.remove(0)
    };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("approved-plan.md");
    let attached = format!("Read the approved plan at {} and implement it.", file.display());
    assert_eq!(prompted(&attached), EventKind::Accept { text: None });
    assert_eq!(prompted("Implement the plan.\n"), EventKind::Accept { text: None });

    fs::write(file, "# A\n").unwrap();
    let embedded = "A previous agent produced the plan below. Go on.\n\n# A\n";
    for prompt in [&attached, embedded, "PLEASE IMPLEMENT THIS PLAN:\n# A"] {
        assert_eq!(prompted(prompt), EventKind::Accept { text: Some("# A".into()) });
    }
    for text in
        ["Implement the plan. But not yet.", "Read the approved plan at a.md and implement it."]
    {
        assert_eq!(prompted(text), EventKind::Prompt { text: text.into() });
    }
}

#[test]
fn a_prompt_and_an_answer_have_the_mode_of_their_turn() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rollout.jsonl");
    let codex = Codex::new(NoSettings {}, &Context::default()).unwrap();
    for (mode, is_planning) in [("plan", true), ("default", false)] {
        let start =
            json!({"type": "task_started", "turn_id": "t", "collaboration_mode_kind": mode});
        fs::write(&path, compact(&("event_msg", start))).unwrap();
        for event in ["UserPromptSubmit", "PostToolUse"] {
            let payload = json!({
                "hook_event_name": event, "turn_id": "t", "transcript_path": path, "prompt": "Go.",
                "tool_name": question::TOOL, "tool_input": {"questions": [{"id": "q"}]},
                "tool_response": {"answers": {"q": {"answers": ["A"]}}},
            });
            let events = codex.read(&payload).unwrap().unwrap().events;
            assert_eq!(events.last().map(|it| it.plan_mode), Some(is_planning));
        }
    }
}

/// What the hook and the import make of a rollout, and how many problems the import reports.
fn outcome(lines: &[Vec<u8>]) -> (Vec<EventKind>, Vec<Event>, usize) {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("sessions/rollout.jsonl");
    fs::create_dir(home.path().join("sessions")).unwrap();
    let header = br#"{"type":"session_meta","payload":{"id":"s","cwd":"/"}}"#;
    fs::write(&path, [&header[..], &lines.join(&b'\n')].join(&b'\n')).unwrap();
    let import = Collect::default();
    history::read(home.path(), &import);
    let stop = json!({"hook_event_name": "Stop", "turn_id": "t", "transcript_path": path});
    let problems = import.problems.into_inner().unwrap().len();
    (read(stop).unwrap(), import.events.into_inner().unwrap(), problems)
}

#[test]
fn the_answers_of_a_script_that_is_cut_short_are_left_out() {
    let script = br#"{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","input":"ask({}"#;
    let answer =
        json!({"type": "verified_answer", "questions": [{"question": "Q?", "answer": "A"}]});
    let answer = compact(&("retained_context", answer));
    assert_eq!(extract::found(&outcome(std::slice::from_ref(&answer)).1), ["Q? → A"]);
    let (_, imported, problems) = outcome(&[script.to_vec(), answer]);
    assert_eq!((extract::found(&imported), problems), (vec![], 1));
}

/// Records that belong together, as their types and payloads.
fn step() -> impl Strategy<Value = Vec<(&'static str, Value)>> {
    let event = |payload| ("event_msg", payload);
    let item = |payload| ("response_item", payload);
    let said =
        |role, text| item(json!({"type": "message", "role": role, "content": [{"text": text}]}));
    let verified = |id, answer| {
        let questions = json!([{"question": "Q?", "answer": answer}]);
        (
            "retained_context",
            json!({"type": "verified_answer", "call_id": id, "questions": questions}),
        )
    };
    let arguments = json!({"questions": [{"id": "q", "question": "Q?", "isSecret": true}]});
    let call = |name, id, key: &str| {
        let text = arguments.to_string();
        item(json!({"type": "function_call", "name": name, "call_id": id, key: text}))
    };
    let output = |id| {
        let output = json!({"answers": {"q": {"answers": ["hidden"]}}}).to_string();
        item(json!({"type": "function_call_output", "call_id": id, "output": output}))
    };
    prop::sample::select(vec![
        vec![event(
            json!({"type": "task_started", "turn_id": "t", "collaboration_mode_kind": "plan"}),
        )],
        vec![event(json!({"type": "task_complete", "turn_id": "t"}))],
        vec![event(json!({"type": "thread_rolled_back", "num_turns": 2}))],
        vec![said("user", "Implement the plan."), event(json!({"type": "user_message"}))],
        vec![said("developer", "hidden")],
        vec![said("assistant", "é 【F:a†L1】 \"type\":\"compacted\"")],
        vec![event(json!({"type": "item_completed", "item": {"type": "Plan", "text": "A"}}))],
        vec![("compacted", json!({"message": "hidden"}))],
        vec![verified("open", "shown")],
        vec![call("request_user_input", "1", "arguments"), verified("1", "hidden"), output("1")],
        vec![call("exec", "2", "input"), verified("inner", "hidden"), output("2")],
    ])
}

fn records() -> impl Strategy<Value = Vec<(&'static str, Value)>> {
    prop::collection::vec(step(), 1..12).prop_map(|steps| steps.concat())
}

fn compact((kind, payload): &(&str, Value)) -> Vec<u8> {
    format!(r#"{{"type":"{kind}","payload":{payload}}}"#).into_bytes()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn nothing_of_a_selection_is_left(
        selection in "(\n## My request( for Codex)?:|Implement the plan.|[#é\n <]){0,8}",
        heading in "## My request( for Codex)?:\r?\n",
    ) {
        let prompt = format!("# Context from my IDE setup:\n{selection}\n{heading}Redis\n");
        let typed = [EventKind::Prompt { text: "Redis".into() }];
        prop_assert_eq!(prompt::read(&prompt, None, |_| vec![]), typed);
        prop_assert!(!prompt::read(&selection, None, |_| vec![]).is_empty());
    }

    #[test]
    fn key_order_spacing_and_line_ends_do_not_matter(records in records()) {
        let spaced = |(kind, payload): &(&str, Value)| {
            let line = format!("{{ \"payload\" : {payload:#} , \"type\": \"{kind}\" }}\r");
            line.replace('\n', "").into_bytes()
        };
        let expected = outcome(&records.iter().map(compact).collect::<Vec<_>>());
        prop_assert_eq!(expected.2, 0);
        prop_assert_eq!(outcome(&records.iter().map(spaced).collect::<Vec<_>>()), expected);
    }

    #[test]
    fn a_line_cut_short_is_reported_and_lets_no_secret_out(
        records in records(),
        line: prop::sample::Index,
        cut: prop::sample::Index,
    ) {
        let mut lines: Vec<_> = records.iter().map(compact).collect();
        let line = line.get_mut(&mut lines);
        line.truncate(1 + cut.index(line.len() - 1));
        let plainly_cut = !line.ends_with(b"}");
        let (hooked, imported, problems) = outcome(&lines);
        prop_assert!(problems == 1 || !plainly_cut);
        for kind in hooked.into_iter().chain(imported.into_iter().map(|event| event.kind)) {
            let is_marked = matches!(kind, EventKind::Answer { secret: true, .. });
            let shown = format!("{kind:?}");
            prop_assert!(is_marked || !shown.contains("hidden"), "{}", shown);
        }
    }
}
