use std::fs;

use plan_to_git_engine::Status;
use serde_json::json;
use tempfile::TempDir;

use super::plan_file::PLANS;
use super::*;
use crate::brief::brief;

const PLAN: &str = "1. Add it.\n2. Test it.";

fn read(mut payload: Value) -> Option<Vec<String>> {
    payload["input"]["sessionID"] = "one".into();
    let source = OpenCode::new(NoSettings {}, &Context::default()).unwrap();
    Some(brief(&source.read(&payload).unwrap()?.events))
}

fn message(role: &str, agent: &str, text: &str) -> Value {
    let info = json!({"id": text, "role": role, "agent": agent});
    json!({"info": info, "parts": [{"type": "text", "text": text}]})
}

fn call(tool: &str) -> Value {
    json!({"info": {"role": "assistant", "agent": "plan"}, "parts": [{"type": "tool", "tool": tool}]})
}

fn idle(messages: Value) -> Value {
    json!({"hook": "event", "event": {"type": "session.idle"}, "messages": messages})
}

/// A work tree with the session's plan file, and a payload from it.
fn with_plan_file(mut payload: Value) -> (TempDir, Value) {
    let tree = tempfile::tempdir().unwrap();
    fs::create_dir_all(tree.path().join(PLANS)).unwrap();
    fs::write(tree.path().join(PLANS).join("7-calm.md"), "Filed").unwrap();
    fs::write(tree.path().join("notes.md"), "Private").unwrap();
    payload["worktree"] = json!(tree.path());
    payload["session"] = json!({"slug": "calm", "time": {"created": 7}});
    (tree, payload)
}

fn dialog(path: &str) -> Value {
    json!({"questions": [{"header": "Build Agent", "question": format!("Plan at {path} is complete.")}]})
}

#[test]
fn a_prompt_is_only_what_was_typed() {
    let parts = json!([
        {"type": "text", "text": "The selection", "synthetic": true},
        {"type": "text", "text": "Redis"},
        {"type": "file"},
    ]);
    let output = json!({"message": {"agent": "plan"}, "parts": parts});
    let mut payload = json!({"hook": "chat.message", "output": output});
    assert_eq!(read(payload.clone()).unwrap(), ["(plan) prompt Redis"]);
    payload["command"] = "review".into();
    assert_eq!(read(payload.clone()).unwrap(), ["remark Redis", "(plan) prompt "]);
    payload["busy"] = true.into();
    assert_eq!(read(payload).unwrap(), ["remark Redis"]);
}

#[test]
fn answers_pair_with_their_questions_and_a_skipped_one_is_left_out() {
    let options = json!([{"label": "Guests"}, {"label": "Admins"}]);
    let questions =
        ["Who?", "Flag?", "Limit?"].map(|it| json!({"question": it, "options": options}));
    let payload = json!({
        "hook": "tool.execute.after",
        "input": {"tool": "question", "args": {"questions": questions}},
        "output": {"metadata": {"answers": [["Guests", "Admins"], [], ["30"]]}},
        "messages": [call("question")],
    });
    let asked = |text: &str| format!(r#"(plan) {text} ["Guests", "Admins"]"#);
    assert_eq!(
        read(payload).unwrap(),
        [&asked("Who?"), "(plan) Who? = Guests, Admins", &asked("Limit?"), "(plan) Limit? = 30"]
    );
}

#[test]
fn only_the_plan_agents_last_reply_can_be_a_plan() {
    let turn = |agent, replies: [&str; 2]| {
        let [first, last] = replies.map(|text| message("assistant", agent, text));
        read(idle(json!([message("user", agent, "Plan it."), first, last]))).unwrap()
    };
    let draft = format!("(plan) Proposed {PLAN}");
    assert_eq!(turn("plan", ["Hm.", PLAN]), ["(plan) reply Hm.", &draft, "(plan) end"]);
    assert_eq!(turn("plan", [PLAN, "Redis?"])[0], format!("(plan) reply {PLAN}"));
    assert_eq!(turn("build", ["Hm.", PLAN])[1], format!("reply {PLAN}"));

    let mut interrupted = message("assistant", "plan", PLAN);
    interrupted["info"]["error"] = "MessageAbortedError".into();
    assert!(!read(idle(json!([interrupted]))).unwrap().contains(&draft));
}

#[test]
fn no_prompt_accepts_a_plan() {
    let output =
        json!({"message": {"agent": "build"}, "parts": [{"type": "text", "text": "Do it"}]});
    let messages = [message("assistant", "plan", PLAN)];
    let payload = json!({"hook": "chat.message", "output": output, "messages": messages});
    assert_eq!(read(payload).unwrap(), ["prompt Do it"]);
}

#[test]
fn a_prompt_that_was_queued_behind_a_plan_does_not_hide_it() {
    let mut queued = message("user", "build", "Then do it.");
    queued["info"]["queued"] = true.into();
    let (plan, done) = (message("assistant", "plan", PLAN), message("assistant", "build", "Done."));
    let said = read(idle(json!([message("user", "plan", "Plan it."), plan, queued, done])));
    assert_eq!(said.unwrap(), [&format!("(plan) Proposed {PLAN}"), "reply Done.", "end"]);
}

#[test]
fn edits_come_before_the_turns_end_and_the_plan_file_is_none() {
    let mut payload = idle(json!([message("assistant", "build", "Done.")]));
    payload["edits"] = json!(["/shop/b.rs", "/shop/.opencode/plans/7-calm.md", "/shop/a.rs"]);
    assert_eq!(
        read(payload).unwrap(),
        ["edit /shop/b.rs", "edit /shop/a.rs", "reply Done.", "end"]
    );
}

#[test]
fn edits_count_even_if_they_come_with_a_call_of_no_interest() {
    let event = json!({"type": "question.replied", "properties": {"answers": [["Redis"]]}});
    assert_eq!(read(json!({"event": event, "edits": []})), None);
    assert_eq!(read(json!({"event": event, "edits": ["/a.rs"]})).unwrap(), ["edit /a.rs"]);
}

#[test]
fn a_mark_from_earlier_in_the_session_comes_first_unless_it_is_code() {
    let mut payload = idle(json!([message("assistant", "plan", PLAN)]));
    payload["marks"] = json!(["this.#private"]);
    assert_eq!(read(payload.clone()).unwrap()[0], format!("(plan) Proposed {PLAN}"));
    payload["marks"] = json!(["this.#private", "(#Private)"]);
    assert_eq!(read(payload).unwrap()[0], "remark (#Private)");
}

#[test]
fn feedback_on_a_refused_tool_is_a_remark() {
    let mut refused = call("bash");
    refused["parts"][0]["feedback"] = "Do not post the plan".into();
    assert_eq!(read(idle(json!([refused]))).unwrap()[0], "remark Do not post the plan");
}

fn reviewed(args: Value, result: &str, earlier: &[&str]) -> Vec<String> {
    let part = |result| json!({"type": "tool", "tool": "submit_plan", "review": result});
    let parts: Vec<_> = earlier.iter().map(part).collect();
    let payload = json!({
        "hook": if result.is_empty() { "tool.execute.before" } else { "tool.execute.after" },
        "input": {"tool": "submit_plan", "args": args},
        "output": {"output": result},
        "messages": [{"info": {"role": "assistant", "agent": "plan"}, "parts": parts}],
    });
    read(payload).unwrap()
}

#[test]
fn a_review_plugins_plan_gets_its_verdict_and_the_feedback_is_a_remark() {
    let plan = |status: Status| format!("(plan) {status:?} {PLAN}");
    let review = |result| reviewed(json!({"plan": PLAN}), result, &[]);
    assert_eq!(review(""), [plan(Status::Pending)]);
    assert_eq!(review("Plan approved!")[1], plan(Status::Accepted));
    assert_eq!(review("Error: no browser")[1], plan(Status::Pending));
    let refusal = "YOUR PLAN WAS NOT APPROVED.\n\nRules:\n- Do not resubmit.\n\nToo long.";
    assert_eq!(review(refusal), ["remark Too long.", &plan(Status::Rejected)]);
}

#[test]
fn a_review_plugins_line_edits_apply_to_the_version_that_was_sent_back() {
    let refusal = "YOUR PLAN WAS NOT APPROVED.\n\n## Current Plan (3 lines)\n\n\
        ```\n1| # Limit\n2| \n3| 1. a | b\n```\n\nCall it again.";
    let edits = json!({"edits": [{"start": 4, "content": "2. c"}, {"start": 1, "end": 1, "content": "# Cap"}]});
    let approved =
        |earlier: &[&str]| reviewed(edits.clone(), "Plan approved!", earlier).split_off(1);
    assert_eq!(
        approved(&[refusal, "Error: no edits"]),
        ["(plan) Accepted # Cap\n\n1. a | b\n2. c"]
    );
    assert_eq!(approved(&[refusal, "Plan approved!"]), [""; 0]);
    let whole = json!({"edits": [{"start": 1, "content": PLAN}]});
    assert_eq!(reviewed(whole, "", &[refusal]), [format!("(plan) Pending {PLAN}")]);
}

#[test]
fn the_plan_tools_dialog_opens_and_is_refused_or_approved() {
    let asked = dialog(".opencode/plans/7-calm.md");
    let replied =
        |answer| json!({"type": "question.replied", "properties": {"answers": [[answer]]}});
    for (payload, status) in [
        (json!({"event": {"type": "question.asked", "properties": asked}}), "Pending"),
        (json!({"event": replied("No"), "asked": asked}), "Rejected"),
        (
            json!({"hook": "tool.execute.after", "input": {"tool": PLAN_TOOL}, "asked": asked}),
            "Accepted",
        ),
    ] {
        let (_tree, payload) = with_plan_file(payload);
        assert_eq!(read(payload).unwrap(), [format!("(plan) {status} Filed")]);
    }
}

#[test]
fn a_question_that_names_another_file_presents_no_plan() {
    for path in ["notes.md", ".opencode/plans/../../notes.md", ".opencode/plans/..\\..\\notes.md"] {
        let event = json!({"type": "question.asked", "properties": dialog(path)});
        let (_tree, payload) = with_plan_file(json!({"event": event}));
        assert_eq!(read(payload).unwrap(), [""; 0]);
    }
}

#[test]
fn beside_a_plan_file_a_reply_is_no_plan_and_the_file_is_a_draft_until_it_is_presented() {
    let turn = |messages| {
        let (_tree, payload) = with_plan_file(idle(messages));
        read(payload).unwrap()
    };
    let (reply, end) = (format!("(plan) reply {PLAN}"), "(plan) end after tools");
    let unpresented = turn(json!([call("write"), message("assistant", "plan", PLAN)]));
    assert_eq!(unpresented, [&reply, "(plan) Proposed Filed", end]);
    assert_eq!(turn(json!([call("write"), call(PLAN_TOOL)])), ["Presented", end]);
}

#[test]
fn a_summary_after_a_review_is_no_new_plan() {
    let said = read(idle(json!([call("submit_plan"), message("assistant", "plan", PLAN)])));
    assert_eq!(said.unwrap()[..2], ["Presented", &format!("(plan) reply {PLAN}")]);
}

#[test]
fn an_undo_takes_back_the_plans_from_its_message_on() {
    let kept = message("assistant", "plan", "# Kept");
    let messages = [kept, message("user", "plan", "Again"), message("assistant", "plan", PLAN)];
    let session = json!({"revert": {"messageID": "Again"}});
    let payload =
        json!({"event": {"type": "session.updated"}, "session": session, "messages": messages});
    assert_eq!(read(payload).unwrap(), [format!("(undone) (plan) Proposed {PLAN}")]);
}

#[test]
fn subagents_compactions_and_unknown_shapes_bring_nothing() {
    let mut subagent = idle(json!([message("assistant", "plan", PLAN)]));
    subagent["session"] = json!({"parentID": "main"});
    assert_eq!(read(subagent), None);
    assert_eq!(read(json!({"hook": "chat.params"})), None);

    let mut summary = message("assistant", "plan", PLAN);
    summary["info"]["summary"] = true.into();
    assert_eq!(read(idle(json!([summary]))).unwrap(), [""; 0]);
    assert_eq!(read(idle(json!([{"role": "assistant", "content": PLAN}]))).unwrap(), [""; 0]);
}
