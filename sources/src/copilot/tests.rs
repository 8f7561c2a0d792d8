mod home;
mod plan_file;

use std::fs;

use plan_to_git_engine::{EventKind, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use self::home::{APPROVED, Home, REJECTED, stop_hook, success, tool_hook};
use super::*;
use crate::brief::brief;
use crate::extract;

fn form_events(properties: Value, result: &str) -> Vec<EventKind> {
    let arguments = json!({"message": "Choose.", "requestedSchema": {"properties": properties}});
    tools::answers(&arguments, &format!("User responded: {result}"))
}

/// Each question, with its answer and its options.
fn form(properties: Value, result: &str) -> Vec<(String, String, Vec<String>)> {
    let events = form_events(properties, result);
    let answer = |pair: &[EventKind]| match pair {
        [EventKind::Question { text, options }, EventKind::Answer { question, answer, .. }] => {
            assert_eq!(text, question);
            Some((question.clone(), answer.clone(), options.clone()))
        }
        _ => None,
    };
    events.windows(2).filter_map(answer).collect()
}

#[test]
fn a_prompt_is_what_was_typed_and_its_prefix_gives_the_mode() {
    let home = Home::new();
    for (sent, expected) in [
        ("Redis", "prompt Redis"),
        ("[[PLAN]] Redis", "(plan) prompt Redis"),
        ("[[PLAN]] Make a plan.\n\nMy request: Redis", "(plan) prompt Redis"),
    ] {
        assert_eq!(home.hook(json!({"prompt": sent})), [expected]);
    }
    for generated in
        ["The user ran /blame. #private", "You have not yet marked the task as complete"]
    {
        assert_eq!(
            home.hook(json!({"prompt": generated})),
            [&format!("remark {generated}"), "prompt "]
        );
    }
}

#[test]
fn a_verdict_is_on_the_plan_file_or_else_on_the_summary() {
    let mut home = Home::new();
    let verdict = |result| tool_hook(PLAN_TOOL, json!(r#"{"summary": "Summary"}"#), result);
    assert_eq!(home.hook(verdict(APPROVED)), ["(plan) Accepted Summary"]);
    home.save_plan("A");
    assert_eq!(home.hook(verdict(APPROVED)), ["(plan) Accepted A"]);
    assert_eq!(home.hook(verdict(REJECTED))[1..], ["(plan) Rejected A"]);
    assert_eq!(home.hook(verdict("Plan deferred.")), [""; 0]);
}

#[test]
fn feedback_that_asks_for_privacy_is_passed_on() {
    let mut home = Home::new();
    let result = "Plan not approved. User feedback: #private";
    let expected = ["(plan) remark #private", "(plan) Rejected A"];
    assert_eq!(home.save_plan("A").hook(tool_hook(PLAN_TOOL, json!({}), result)), expected);
    assert_eq!(home.prompt("Plan it.", "plan").present(success(result)).history()[..2], expected);
}

#[test]
fn an_answer_has_the_mode_of_its_turn() {
    let mut home = Home::new();
    let asked = json!({"question": "Where?", "choices": ["Redis"]});
    let answer = tool_hook(QUESTION_TOOL, asked, "User selected: Redis");
    assert_eq!(home.prompt("Plan it.", "plan").hook(answer.clone())[1], "(plan) Where? = Redis");
    let expected = [r#"Where? ["Redis"]"#, "Where? = Redis"];
    assert_eq!(home.create("A").present(success(APPROVED)).hook(answer), expected);
    let declined = tool_hook(QUESTION_TOOL, json!({"message": "Where?"}), "User cancelled.");
    assert_eq!(home.hook(declined), [""; 0]);
}

#[test]
fn a_form_gives_each_answer_as_the_user_saw_it() {
    let properties = json!({
        "who": {"description": "Who?", "oneOf": [{"const": "key", "title": "API client"}]},
        "where": {"title": "Where?", "type": "array", "items": {"anyOf": [{"const": "a", "title": "A"}]}},
        "limit": {"title": "Limit"},
        "flag": {"title": "Flag", "description": "Off by default", "type": "boolean"},
        "skipped": {},
    });
    let expected = [
        ("Who?", "API client", &["API client"][..]),
        ("Where?", "A, b", &["A"]),
        ("Choose. (Limit)", "30, or x=5", &[]),
        ("Flag: Off by default", "Yes", &["Yes", "No"]),
    ];
    let expected = expected.map(|(question, answer, options)| {
        (question.into(), answer.into(), options.iter().map(|it| it.to_string()).collect())
    });
    assert_eq!(form(properties, "who=key, where=a, b, limit=30, or x=5, flag=true"), expected);
}

#[test]
fn a_form_that_cannot_be_split_for_certain_gives_only_a_remark() {
    for given in ["a=1, b=2, b=3", "1, b=2"] {
        let remark = EventKind::Remark { text: given.into() };
        assert_eq!(form_events(json!({"a": {}, "b": {}}), given), [remark]);
    }
}

#[test]
fn a_lone_answer_without_its_key_goes_to_the_only_field_that_offers_it() {
    let properties =
        json!({"a": {"title": "Where?", "enum": ["Redis", "No"]}, "b": {"enum": ["No"]}});
    assert_eq!(
        form(properties.clone(), "Redis"),
        [("Where?".into(), "Redis".into(), vec!["Redis".into(), "No".into()])]
    );
    assert_eq!(form(properties.clone(), "No"), []);
    assert_eq!(form(properties, "On disk"), []);
}

#[test]
fn a_credential_is_left_out_wherever_the_form_asks_for_it() {
    let found = |title| {
        let kinds = form_events(json!({"value": {"title": title}}), "swordfish");
        extract::found(&events::in_mode(kinds, true))
    };
    assert_eq!(found("Staging password"), [""; 0]);
    assert_eq!(found("Fish"), ["Choose. → swordfish"]);
}

#[test]
fn a_stop_brings_its_own_turns_replies_however_late_it_is_read() {
    let mut home = Home::new();
    home.prompt("Hello", "interactive").reply("Old").stop().prompt("Plan it.", "plan");
    home.record_with("user.message", json!({"agentId": "sub", "data": {"content": "Look."}}));
    home.record_with("assistant.message", json!({"agentId": "sub", "data": {"content": "Sub"}}));
    home.record_with("hook.start", json!({"agentId": "sub", "data": {"hookType": "agentStop"}}));
    home.record("user.message", json!({"content": "Be brief.", "delivery": "steering"}));
    let stopped = home.reply("Redis?").clock;
    let expected = ["(plan) remark Be brief.", "(plan) reply Redis?", "(plan) end"];
    assert_eq!(home.hook(stop_hook()), expected);
    home.stop().prompt("Yes", "interactive").reply("Newer");
    assert_eq!(home.hook_at(stopped, stop_hook()).unwrap(), expected);
}

#[test]
fn a_stop_marks_the_place_of_a_verdict_and_does_not_repeat_it() {
    let mut home = Home::new();
    home.prompt("Plan it.", "plan").reply("Draft").present(success(APPROVED));
    let expected = ["(plan) reply Draft", "(plan) Presented", "reply Built", "end after tools"];
    assert_eq!(home.reply("Built").hook(stop_hook()), expected);
}

#[test]
fn a_stop_is_ready_once_the_last_reply_or_a_later_record_is_written() {
    let is_ready = |home: &Home, at: i64| {
        home.source()
            .is_ready(&json!({"stopReason": "", "sessionId": "one", "timestamp": at * 1000}))
    };
    let mut home = Home::new();
    home.prompt("Hello", "interactive").reply("Old").stop().prompt("Go", "interactive");
    assert!(!is_ready(&home, home.clock + 1));
    let stopped = home.create("A").clock + 1;
    assert!(!is_ready(&home, stopped));
    assert!(is_ready(home.stop(), stopped));
    assert!(is_ready(home.prompt("More", "interactive").reply("Done"), 99));
}

#[test]
fn a_stop_brings_the_edits_since_the_last_stop_and_the_answers_between_them() {
    let edited = |paths: &[&str]| {
        let listed: Vec<_> = paths.iter().map(|path| json!({"path": path})).collect();
        json!({"success": true, "fileEdits": listed})
    };
    let mut home = Home::new();
    home.prompt("One", "interactive").call("apply_patch", json!(""), edited(&["/told"])).stop();
    home.record_with("tool.execution_complete", json!({"agentId": "sub", "data": edited(&["/a"])}));
    home.prompt("Two", "interactive").call("apply_patch", json!(""), edited(&["/a", "/b"]));
    home.call(QUESTION_TOOL, json!({"question": "Q?"}), success("User selected: A"));
    home.call("edit", json!({"path": "/failed"}), json!({"success": false}));
    home.call("view", json!({"path": "/read"}), success(""));
    home.call("edit", json!({"path": "/a"}), success(""));
    let expected = ["edit /a", "edit /b", "Q? []", "Q? = A", "edit /a", "end after tools"];
    assert_eq!(home.hook(stop_hook()), expected);
}

#[test]
fn the_mark_counts_only_where_the_user_typed_it() {
    let ways: [fn(&mut Home); 5] = [
        |home| {
            let refusal = json!({"result": {"feedback": "#private"}});
            home.record_with("permission.completed", json!({"agentId": "sub", "data": refusal}));
        },
        |home| _ = home.prompt("#private", "plan"),
        |home| {
            _ = home.record("user.message", json!({"content": "#private", "delivery": "steering"}))
        },
        |home| _ = home.present(success("Plan not approved. User feedback:\n\n#private")),
        |home| _ = home.call(QUESTION_TOOL, json!({}), success("User responded: a=#private")),
    ];
    let is_private = |home: &Home| {
        let searched = home.source().is_private(&home.path(TRANSCRIPT)).unwrap();
        assert_eq!(home.import().private.into_inner().unwrap().contains("one"), searched);
        searched
    };
    for (index, way) in ways.iter().enumerate() {
        let mut home = Home::new();
        home.prompt("Plan it.", "plan")
            .reply("#private")
            .create("#private")
            .present(success(APPROVED));
        home.call("bash", json!({}), success("User responded: #private"));
        home.record("user.message", json!({"content": "#private", "source": "skill-a"}));
        home.record("user.message", json!({"content": "Go.", "transformedContent": "#private"}));
        assert!(!is_private(&home));
        way(&mut home);
        assert!(is_private(&home), "{index}");
    }
}

#[test]
fn the_next_prompt_reports_a_dismissed_plan() {
    let mut home = Home::new();
    home.prompt("Plan it.", "plan").create("A").present(json!({"error": {"code": "rejected"}}));
    home.record("abort", json!({}));
    let edit = format!("(plan) edit {}", home.path(PLAN_FILE).display());
    assert_eq!(home.hook(json!({"prompt": "Go"})), [&edit, "(plan) Pending A", "prompt Go"]);
    home.prompt("Go", "interactive").reply("Built").stop();
    assert_eq!(home.hook(json!({"prompt": "Thanks"})), ["prompt Thanks"]);
}

#[test]
fn other_payloads_are_ignored() {
    let home = Home::new();
    for payload in [
        json!({"prompt": "Look.", "agentId": "sub"}),
        json!({"stopReason": "end_turn", "agentId": "sub"}),
        json!({"source": "new", "initialPrompt": "Hello"}),
        json!({"toolName": PLAN_TOOL, "toolArgs": {"summary": "Before the dialog"}}),
        json!({"prompt": {"parts": []}}),
        tool_hook("bash", json!({}), APPROVED),
    ] {
        assert_eq!(home.hook_at(1, payload.clone()), None, "{payload}");
    }
    let for_claude =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "b"});
    assert_eq!(home.source().read(&for_claude), Ok(None));
}

#[test]
fn a_forks_copy_counts_once_and_for_its_originals_branch() {
    let mut home = Home::new();
    home.prompt("Plan it.", "plan").create("A").present(success(APPROVED));
    let started = |time| format!(r#""data":{{"startTime":"{time}","context""#);
    let original =
        home.transcript.replace(r#""data":{"context""#, &started("2026-01-01T00:00:00Z"));
    fs::write(home.path(TRANSCRIPT), &original).unwrap();
    home.session = "a-fork";
    home.transcript = original.replace("2026-01-01", "2026-01-02").replace("feature", "other");
    home.prompt("More", "interactive").reply("B");
    let mut events = home.import().events.into_inner().unwrap();
    events.sort_by_key(|event| event.at);
    assert_eq!(brief(&events), ["(plan) Accepted A", "end after tools", "reply B", "end"]);
    let branches: Vec<_> = events.iter().map(|event| event.branch.as_deref().unwrap()).collect();
    assert_eq!(branches, ["feature", "feature", "other", "other"]);
}

#[test]
fn a_past_turn_ends_with_its_last_step_on_the_branch_of_that_time() {
    let mut home = Home::new();
    let checkout = |branch| json!({"cwd": "/shop", "branch": branch});
    home.prompt("Go", "interactive").record("assistant.turn_end", json!({}));
    home.record("session.context_changed", checkout("work"));
    let ended = home.record("assistant.turn_end", json!({})).clock;
    home.record("session.context_changed", checkout("later"));
    let [end] = &home.import().events.into_inner().unwrap()[..] else { panic!() };
    assert_eq!(end.at, Timestamp::from_second(ended).ok());
    assert_eq!(end.branch.as_deref(), Some("work"));
}

#[test]
fn a_damaged_line_is_reported_and_costs_only_itself() {
    let mut home = Home::new();
    home.transcript += "{\"type\":\"user.message\",\"data\n";
    home.reply("A");
    let problems = home.import().problems.into_inner().unwrap();
    assert!(
        matches!(&problems[..], [one] if one.message.contains("events.jsonl:2")),
        "{problems:?}"
    );
    assert_eq!(home.history(), ["reply A", "end"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_answer_is_ever_given_to_another_field(
        values in prop::collection::vec("(, |=|a|b|ab|é){1,5}", 3),
    ) {
        let keys = ["b", "ab", "a"];
        let given: Vec<_> = keys.iter().zip(&values).map(|(key, value)| format!("{key}={value}")).collect();
        let properties = json!({"a": {"title": "a?"}, "ab": {"title": "ab?"}, "b": {"title": "b?"}});
        let answers = form(properties, &given.join(", "));
        let expected = keys.iter().zip(&values).map(|(key, value)| (format!("{key}?"), value.trim().to_owned(), vec![]));
        let looks_like_a_key = values.iter().any(|value| value.contains(", ") && value.contains('='));
        prop_assert!(answers == expected.collect::<Vec<_>>() || (answers.is_empty() && looks_like_a_key));
    }

    #[test]
    fn a_transcript_that_is_cut_anywhere_accepts_only_what_was_approved(
        approvals in prop::collection::vec(any::<bool>(), 1..4),
        cut in any::<prop::sample::Index>(),
    ) {
        let mut home = Home::new();
        let mut verdicts = Vec::new();
        for (number, &is_approved) in approvals.iter().enumerate() {
            let result = if is_approved { APPROVED } else { REJECTED };
            home.prompt("Plan it.", "plan").create(&number.to_string()).present(success(result));
            verdicts.extend(is_approved.then(|| (number.to_string(), home.transcript.len() - 1)));
        }
        let cut = cut.index(home.transcript.len() + 1);
        fs::write(home.path(TRANSCRIPT), &home.transcript[..cut]).unwrap();
        let import = home.import();
        let accepted = import.events.into_inner().unwrap().into_iter().filter_map(|event| match event.kind {
            EventKind::Plan { text, status: Status::Accepted } => Some(text),
            _ => None,
        });
        let expected = verdicts.into_iter().filter(|(_, end)| *end <= cut).map(|(text, _)| text);
        prop_assert_eq!(accepted.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        prop_assert_eq!(import.problems.into_inner().unwrap(), []);
    }
}
