mod log;
mod privacy;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use self::log::{Log, PRIVATE, claude, read};
use super::*;
use crate::brief::brief;
use crate::extract;

#[test]
fn other_agents_and_unknown_events_are_ignored() {
    let stop = |key: &str, path: &str| {
        read(
            json!({"hook_event_name": "Stop", "session_id": "s", "transcript_path": path, key: "1"}),
        )
    };
    assert_eq!(stop("cursor_version", "/none/s.jsonl"), None);
    assert_eq!(stop("timestamp", "/none/s/events.jsonl"), None);
    assert_eq!(stop("timestamp", "/none/s.jsonl"), Some(vec![]));
    assert_eq!(read(json!({"hook_event_name": "afterAgentResponse"})), None);
    assert_eq!(read(json!({"hook_event_name": "PostToolUse", "tool_name": "Bash"})), Some(vec![]));
}

#[test]
fn only_what_the_user_chose_is_an_answer() {
    let questions = ["C?", "B?", "A?", "D?"].map(|text| json!({"question": text}));
    let mut response = json!({
        "questions": questions,
        "answers": {"A?": "a", "B?": "[No preference]", "C?": ["c", "e"], "D?": "d"},
        "annotations": {"A?": {"notes": "cheaper"}, "D?": {"unanswered": true}},
    });
    let answered = |response: &Value| {
        read(
            json!({"hook_event_name": "PostToolUse", "tool_name": QUESTION_TOOL, "tool_response": response}),
        )
    };
    assert_eq!(answered(&response).unwrap(), ["C? c, e", "A? a — cheaper"]);
    response["response"] = "Both".into();
    assert_eq!(answered(&response).unwrap()[2..], ["B?\nD? Both"]);
    response["afkTimeoutMs"] = 60_000.into();
    assert_eq!(answered(&response), Some(vec![]));
}

#[test]
fn the_payload_supplies_a_last_reply_that_is_not_written_yet() {
    let mut log = Log::new();
    log.prompt().reply("One.");
    let stop = |path, last: &str| {
        read(json!({"hook_event_name": "Stop", "transcript_path": path, "last_assistant_message": last})).unwrap()
    };
    assert_eq!(stop(log.save(), "One."), ["One."]);
    assert_eq!(stop(log.save(), "Two."), ["One.", "Two."]);
    assert_eq!(stop(log.home.path().join("none"), "Two."), ["Two."]);
}

#[test]
fn the_turn_before_does_not_pass_for_one_that_is_not_written_yet() {
    let mut log = Log::new();
    log.add("user", PRIVATE.into(), json!({"promptId": "a"})).reply("Plan").reply("Done.");
    let path = log.add("system", Value::Null, json!({"subtype": "stop_hook_summary"})).save();
    let stop = |id: &str, last: &str| {
        let mut payload = json!({"hook_event_name": "Stop", "transcript_path": path});
        payload["prompt_id"] = id.into();
        payload["last_assistant_message"] = last.into();
        read(payload).unwrap()
    };
    assert_eq!(stop("a", "Done."), ["Plan", "Done."]);
    assert_eq!(stop("a", "More."), ["More."]);
    assert_eq!(stop("b", "Done."), ["Done."]);
}

#[test]
fn a_turn_also_begins_with_a_huge_image_or_after_a_stop() {
    let mut log = Log::new();
    log.prompt().reply("One.").add("user", Value::Null, json!({}));
    log.records[2] =
        json!({"parentUuid": "record-1", "type": "user", "zImage": "a".repeat(9 << 20)});
    assert_eq!(log.reply("Two.").stop(), ["Two."]);
    log.add("system", Value::Null, json!({"subtype": "stop_hook_summary"}));
    assert_eq!(
        log.add("user", "A timer.".into(), json!({"isMeta": true})).reply("Three.").stop(),
        ["Three."]
    );
}

#[test]
fn a_clear_context_approval_is_found_behind_an_interrupted_turn_once() {
    let mut log = Log::new();
    log.add("user", PRIVATE.into(), json!({"planContent": "A"})).reply("Half").interrupt();
    assert_eq!(log.prompt().reply("One.").stop(), ["Accepted A", "One."]);
    assert_eq!(log.prompt().reply("Two.").stop(), ["Two."]);
}

#[test]
fn a_rejection_names_the_text_that_was_shown_or_none() {
    for (tool, content, expected) in
        [("Write", Some("New"), vec!["Rejected New"]), ("Edit", None, vec![])]
    {
        let (mut log, one_message) = (Log::new(), || json!({"messageId": "m"}));
        log.prompt().call(tool, json!({"file_path": "a.md", "content": content}), one_message());
        log.call(PLAN_TOOL, json!({"plan": "Stale", "planFilePath": "a.md"}), one_message());
        assert_eq!(log.error(PLAN_TOOL, PRIVATE).stop(), expected);
        assert_eq!(log.import(), expected);
    }
}

#[test]
fn only_a_refusal_rejects_and_escape_leaves_the_plan_pending() {
    let declined = "The user doesn't want to proceed with this tool use.";
    for (error, status) in [
        (format!("{declined} STOP what you are doing."), "Pending"),
        ("Tool permission request failed: Stream closed".into(), "Pending"),
        (format!("{declined} To tell you how to proceed, the user said:\nNo."), "Rejected"),
        ("No.".into(), "Rejected"),
    ] {
        let mut log = Log::new();
        log.prompt().call(PLAN_TOOL, json!({"plan": "A"}), json!({})).error(PLAN_TOOL, &error);
        log.interrupt().prompt().reply("Go.");
        assert_eq!(log.import(), [format!("{status} A"), "Go.".into()]);
        assert_eq!(log.stop().len(), if status == "Rejected" { 2 } else { 1 });
    }
}

#[test]
fn a_clear_context_approval_without_its_own_field_is_told_from_a_pasted_plan() {
    let bare = "Implement the following plan:\n\nA";
    let ended =
        format!("{bare}\n\nIf you need specific details from before exiting plan mode, read.");
    for (prompt, version, expected) in [
        (bare, "2.1.12", &["Accepted A"][..]),
        (&ended, "2.1.358", &["Accepted A"]),
        (bare, "2.1.358", &[]),
    ] {
        let mut log = Log::new();
        log.add("user", prompt.into(), json!({"version": version}));
        assert_eq!(log.stop(), expected);
        log.add("user", bare.into(), json!({"version": version}));
        assert_eq!(log.import(), expected);
    }
}

#[test]
fn a_draft_gives_way_to_the_plan_that_is_presented() {
    let mut log = Log::new();
    let path = log.prompt().reply("<proposed_plan>Draft</proposed_plan>").approve("A").save();
    let stop = json!({"hook_event_name": "Stop", "transcript_path": path});
    assert_eq!(extract::found(&claude().read(&stop).unwrap().unwrap().events), ["A"]);
}

#[test]
fn an_answer_that_a_stop_repeats_has_its_options_and_its_time() {
    let typed = "a file ".repeat(71);
    let asked = json!([{"question": "Where?", "options": [{"label": "Redis"}]}]);
    let notes = json!({"Where?": {"notes": typed}});
    let result = json!({"questions": asked, "answers": {"Where?": typed}, "annotations": notes});
    let mut log = Log::new();
    log.prompt().call(QUESTION_TOOL, json!({}), json!({})).result(QUESTION_TOOL, result);
    let crons = json!([{"prompt": "Check the deploy."}]);
    let stop =
        json!({"hook_event_name": "Stop", "transcript_path": log.save(), "session_crons": crons});
    let events = claude().read(&stop).unwrap().unwrap().events;
    let answer = format!("Where? = {}", typed.trim());
    let expected =
        [r#"Where? ["Redis"]"#, &answer, "remark private", "Scheduled", "end after tools"];
    assert_eq!(brief(&events), expected);
    assert_eq!(events[1].at.map(|at| at.as_second()), Some(20));
    assert_eq!(extract::found(&events), [format!("Where? → {}", typed.trim())]);
}

#[test]
fn half_an_emoji_loses_no_plan() {
    let mut log = Log::new();
    let path = log.prompt().approve("Ship it 🚀").save();
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, text.replace('🚀', r"\ud83d")).unwrap();
    let stop = json!({"hook_event_name": "Stop", "transcript_path": path});
    assert_eq!(read(stop).unwrap(), ["Accepted Ship it \u{fffd}"]);
}

#[test]
fn a_rewind_undoes_the_turns_that_it_skips() {
    let first = || json!({"turnPosition": {"turnIndex": 1}});
    let mut log = Log::new();
    let point = log.add("user", PRIVATE.into(), first()).reply("One.").parent.clone();
    log.prompt().approve("A").reply("Two.").prompt().reply("Three.").parent = point;
    let expected = ["One.", "undone Accepted A", "undone Two.", "undone Three.", "Four."];
    assert_eq!(log.prompt().reply("Four.").stop(), expected[1..]);
    assert_eq!(log.import(), expected);

    log.add("user", PRIVATE.into(), first()).reply("Anew.");
    for mut told in [log.stop(), log.import()] {
        told.retain(|it| !it.starts_with("undone"));
        assert_eq!(told, ["Anew."]);
    }
}

#[test]
fn each_edit_that_succeeded_is_reported_in_its_place() {
    let mut log = Log::new();
    log.prompt().edit("/old.rs").reply("Done.").prompt().edit("/a.rs").edit("a.rs").approve("A");
    log.call("Write", json!({"file_path": "/refused.rs"}), json!({})).error("Write", "No.");
    log.call("Read", json!({"file_path": "/read.rs"}), json!({})).result("Read", json!({}));
    log.call("NotebookEdit", json!({"notebook_path": "/n.ipynb"}), json!({}));
    log.result("NotebookEdit", json!({})).edit("/a.rs").reply("Done.");
    assert_eq!(log.stop(), ["edit /a.rs", "Accepted A", "edit /n.ipynb", "edit /a.rs", "Done."]);
    assert!(log.import().iter().all(|told| !told.starts_with("edit")));
}

#[test]
fn an_interrupted_turns_edits_come_with_the_next_prompt_and_only_then() {
    let mut log = Log::new();
    log.add("user", PRIVATE.into(), json!({"planContent": "A"})).edit("/a.rs").interrupt();
    log.add("user", "<command-name>/model</command-name>".into(), json!({}));
    assert_eq!(log.next_prompt(), ["Accepted A", "edit /a.rs"]);
    assert_eq!(
        log.prompt().edit("/b.rs").reply("Done.").stop(),
        ["Accepted A", "edit /b.rs", "Done."]
    );
    assert_eq!(log.next_prompt(), [""; 0]);
}

#[test]
fn a_subagents_edits_count_from_the_end_of_the_turn_before() {
    let mut log = Log::new();
    log.prompt().reply("It works in the background.").clock = 100;
    log.add("system", Value::Null, json!({"subtype": "stop_hook_summary"}));
    log.subagent("agent-a.jsonl", -15, |agent| agent.edit("/told.rs").edit("/a.rs").edit("/b.rs"));
    log.prompt().approve("A").subagent("workflows/1/agent-b.jsonl", 135, |agent| {
        agent.call("Write", json!({"file_path": "/failed.rs"}), json!({})).error("Write", "No.");
        agent.edit("/c.rs").reply(PRIVATE)
    });
    log.clock = 200;
    let expected = ["edit /a.rs", "edit /b.rs", "Accepted A", "edit /c.rs", "Done."];
    assert_eq!(log.reply("Done.").stop(), expected);
}

/// Adds a step to a turn, and returns what it should bring.
fn play(log: &mut Log, step: u8, text: &str) -> Option<String> {
    let said = json!([{"type": "text", "text": PRIVATE}]);
    let answer = json!({"questions": [{"question": "Q?"}], "answers": {"Q?": text}});
    let mimic =
        json!({"plan": PRIVATE, "questions": [{"question": "Q?"}], "answers": {"Q?": PRIVATE}});
    match step {
        0 => log.approve(text),
        1 => log.reject(text),
        2 => log.call(QUESTION_TOOL, json!({}), json!({})).result(QUESTION_TOOL, answer),
        3 => log.call(QUESTION_TOOL, json!({}), json!({})).error(QUESTION_TOOL, PRIVATE),
        4 => log
            .call(PLAN_TOOL, json!({"plan": PRIVATE}), json!({}))
            .error(PLAN_TOOL, "<tool_use_error>"),
        5 => log.call("Agent", json!({"plan": PRIVATE}), json!({})).result("Agent", mimic),
        6 => log.add("assistant", said, json!({"isSidechain": true})),
        7 => log.add("user", said, json!({"isCompactSummary": true})),
        _ => log.add("api-request-blob", said, json!({"role": "assistant"})),
    };
    ["Accepted", "Rejected", "Q?"].get(usize::from(step)).map(|word| format!("{word} {text}"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_hooks_and_the_import_tell_one_story_and_nothing_private(
        turns in prop::collection::vec((prop::collection::vec(0..9u8, 0..5), any::<bool>()), 0..5),
        text in r#"é("user"|"tool_use_id"|"assistant"|\\|\na| a)*"#,
    ) {
        let (mut log, mut expected, mut by_hooks) = (Log::new(), Vec::new(), Vec::new());
        for (steps, interrupted) in turns.into_iter().chain([(Vec::new(), false)]) {
            log.prompt();
            expected.extend(steps.into_iter().filter_map(|step| play(&mut log, step, &text)));
            if interrupted {
                log.interrupt();
            } else {
                by_hooks.extend(log.reply(&text).stop());
                expected.push(text.clone());
            }
        }
        prop_assert_eq!(&by_hooks, &expected);
        prop_assert_eq!(log.import(), expected);
    }

    #[test]
    fn a_record_of_another_shape_costs_no_later_turn(
        steps in prop::collection::vec(0..9u8, 1..5),
        index in any::<prop::sample::Index>(),
        pointer in "/(type|message(/content(/0(/(type|text|input|id))?)?)?|toolUseResult(/answers)?|uuid)",
        value in r#"null|1|true|"user"|\[\]|\[1\]|\{\}"#,
    ) {
        let mut log = Log::new();
        log.prompt();
        steps.into_iter().for_each(|step| _ = play(&mut log, step, "A"));
        if let Some(field) = index.get_mut(&mut log.records).pointer_mut(&pointer) {
            *field = serde_json::from_str(&value).unwrap();
        }
        log.prompt().approve("B");
        for mut told in [log.stop(), log.import()] {
            prop_assert_eq!(told.pop(), Some("Accepted B".into()));
        }
    }
}
