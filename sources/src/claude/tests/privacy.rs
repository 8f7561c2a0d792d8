//! Where `#private` counts, for the search and for an import alike.

use serde_json::json;

use super::log::{Log, claude};
use crate::claude::*;

const MARK: &str = "Northwind leaves. #private";
const REFUSAL: &str = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";

#[track_caller]
fn is_private(log: &mut Log) -> bool {
    let searched = claude().is_private(&log.approve("A").save()).unwrap();
    assert_eq!(log.collect().private.into_inner().unwrap().contains("s"), searched);
    searched
}

fn answer(log: &mut Log, tool: &str, mut result: Value) {
    result["questions"] = json!([{"question": "Q?"}]);
    log.call(tool, json!({}), json!({})).result(tool, result);
}

fn handover(plan: &str, session: &str) -> Value {
    let ending = "If you need specific details from before exiting plan mode, read the full \
        transcript at: /home/other/.claude/projects/p";
    format!("Implement the following plan:\n\n{plan}\n\n{ending}/{session}.jsonl").into()
}

#[test]
fn the_mark_counts_wherever_the_user_typed_it() {
    let ways: [fn(&mut Log); 14] = [
        |log| _ = log.add("user", MARK.into(), json!({})),
        |log| {
            let image = json!({"type": "image", "source": {"data": "a".repeat(9 << 20)}});
            log.add("user", json!([image, {"type": "text", "text": MARK}]), json!({}));
        },
        |log| _ = log.add("user", "<command-args>#private</command-args>".into(), json!({})),
        |log| {
            _ = log.add("system", Value::Null, json!({"subtype": "local_command", "content": MARK}))
        },
        |log| _ = log.add("queue-operation", Value::Null, json!({"content": MARK})),
        |log| {
            let queued = json!({"type": "queued_command", "prompt": [{"text": MARK}]});
            log.add("attachment", Value::Null, json!({"attachment": queued}));
        },
        |log| answer(log, QUESTION_TOOL, json!({"answers": {"Q?": MARK}})),
        |log| answer(log, QUESTION_TOOL, json!({"annotations": {"Q?": {"notes": MARK}}})),
        |log| _ = log.call(PLAN_TOOL, json!({}), json!({})).error(PLAN_TOOL, MARK),
        |log| _ = log.error("Bash", &format!("{REFUSAL}{MARK}")),
        |log| {
            let result = json!({"type": "tool_result", "tool_use_id": "Bash"});
            log.add("user", json!([result, {"type": "text", "text": MARK}]), json!({}));
        },
        |log| _ = log.add("user", "Go.".into(), json!({"planContent": "A", "planFeedback": MARK})),
        |log| {
            let text = format!("{}\n\nFeedback: {MARK}", handover("A", "gone").as_str().unwrap());
            log.add("user", text.into(), json!({}));
        },
        |log| {
            let point = log.parent.clone();
            log.add("user", MARK.into(), json!({})).reply("Rewound.").parent = point;
            log.prompt();
        },
    ];
    for (index, way) in ways.iter().enumerate() {
        let mut log = Log::new();
        way(log.prompt().reply("Hello."));
        assert!(is_private(&mut log), "{index}");
    }
}

#[test]
fn the_mark_counts_in_a_first_prompt_that_passes_for_an_old_releases_handover() {
    let mut log = Log::new();
    let prompt = format!("Implement the following plan:\n\nA\n\n{MARK}");
    log.add("user", prompt.into(), json!({"version": "2.1.12"}));
    assert!(is_private(&mut log));
}

#[test]
fn the_mark_counts_nowhere_else() {
    let mut log = Log::new();
    log.add("user", handover(MARK, "gone"), json!({})).reply(MARK).approve(MARK);
    log.add("user", format!("<ide_selection>{MARK}</ide_selection>Go.").into(), json!({}));
    log.add("user", format!("<bash-stdout>{MARK}</bash-stdout>").into(), json!({}));
    log.call("Bash", json!({"command": MARK}), json!({})).error("Bash", MARK);
    answer(&mut log, "mcp__survey", json!({"answers": {"Q?": MARK}}));
    for flag in ["isMeta", "isSidechain", "isCompactSummary"] {
        log.add("user", MARK.into(), json!({flag: true}));
    }
    log.add("attachment", Value::Null, json!({"attachment": {"type": "file", "prompt": MARK}}));
    assert!(!is_private(&mut log));
}

#[test]
fn in_a_subagents_transcript_the_mark_counts_only_as_the_users_feedback() {
    let mut log = Log::new();
    log.prompt().subagent("agent-a.jsonl", 0, |it| it.add("user", MARK.into(), json!({})));
    assert!(!is_private(&mut log));
    log.subagent("agent-b.jsonl", 0, |it| it.error("Bash", &format!("{REFUSAL}{MARK}")));
    assert!(is_private(&mut log));
}

#[test]
fn the_mark_is_inherited_through_every_kind_of_reference() {
    let ways: [fn(&mut Log); 3] = [
        |log| _ = log.add("user", handover("A", "parent"), json!({})),
        |log| _ = log.add("user", handover("A", "parent"), json!({"isCompactSummary": true})),
        |log| {
            _ = log.prompt().add(
                "assistant",
                "Copied.".into(),
                json!({"requestSessionId": "parent"}),
            )
        },
    ];
    for (index, way) in ways.iter().enumerate() {
        let mut log = Log::new();
        way(&mut log);
        Log::new().add("user", handover("B", "first"), json!({})).save_as(&log.home, "p/parent");
        Log::new().prompt().save_as(&log.home, "above/first");
        assert!(!is_private(&mut log), "{index}");
        Log::new().add("user", MARK.into(), json!({})).save_as(&log.home, "above/first");
        assert!(is_private(&mut log), "{index}");
    }
}

#[test]
fn only_copied_work_makes_a_session_a_fork() {
    let original = |log: &mut Log| claude().forked_from(&log.reply("More.").save());
    let copied = json!({"requestSessionId": "parent"});
    assert_eq!(
        original(Log::new().prompt().add("assistant", "Hi.".into(), copied)).unwrap(),
        "parent"
    );
    assert_eq!(original(Log::new().add("user", handover("A", "parent"), json!({}))), None);
}
