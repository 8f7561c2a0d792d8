use std::fs;

use serde_json::json;
use tempfile::TempDir;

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
    let remark = brief(&[EventKind::Remark { text: "Redis".into() }.into()]).remove(0);
    assert_eq!(read(payload).unwrap(), [&remark, "(plan) prompt "]);
}

#[test]
fn answers_pair_with_their_questions_and_a_skipped_one_is_left_out() {
    let questions = ["Who?", "Flag?", "Limit?"].map(|question| json!({"question": question}));
    let payload = json!({
        "hook": "tool.execute.after",
        "input": {"tool": "question", "args": {"questions": questions}},
        "output": {"metadata": {"answers": [["Guests", "Admins"], [], ["30"]]}},
        "messages": [call("question")],
    });
    assert_eq!(read(payload).unwrap(), ["(plan) Who? = Guests, Admins", "(plan) Limit? = 30"]);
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
fn a_plan_is_accepted_when_build_is_told_to_go_ahead_right_after_it() {
    let accepted = |reply, agent, prompt| {
        let reply = message("assistant", "plan", reply);
        let prompt = message("user", agent, prompt);
        let output = json!({"message": prompt["info"], "parts": prompt["parts"]});
        let prompted = json!({"hook": "chat.message", "output": output, "messages": [reply]});
        let ended = idle(json!([reply, prompt, message("assistant", agent, "Done.")]));
        let at_prompt = read(prompted).unwrap() == [format!("accept {PLAN}"), "prompt ".into()];
        let at_end = read(ended).unwrap()[0] == format!("(plan) Accepted {PLAN}");
        [at_prompt, at_end]
    };
    assert_eq!(accepted(PLAN, "build", "Go ahead."), [true; 2]);
    assert_eq!(accepted(PLAN, "build", "Forget it, fix the typo."), [false; 2]);
    assert_eq!(accepted(PLAN, "plan", "Go ahead."), [false; 2]);
    assert_eq!(accepted("Shall I?", "build", "Go ahead."), [false; 2]);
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
    assert_eq!(turn(json!([call("write"), call(PLAN_TOOL)])), [end]);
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
