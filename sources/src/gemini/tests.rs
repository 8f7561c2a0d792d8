use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::brief::brief;

/// Gemini's folder for one project, with the plan `a.md` in session `s`.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("s/plans/a.md", "\u{feff}# A");
        project
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn read(&self, event: &str, mut payload: Value) -> Result<Vec<EventKind>> {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = "s".into();
        payload["cwd"] = json!(self.0.path());
        if payload["transcript_path"].is_null() {
            payload["transcript_path"] = json!(self.0.path().join("chats/s.jsonl"));
        }
        let session = Gemini::new(NoSettings {}, &Context::default())?.read(&payload)?.unwrap();
        Ok(session.events.into_iter().map(|event| event.kind).collect())
    }

    fn present(&self, event: &str, name: &str, response: Value) -> Result<Vec<EventKind>> {
        let input = json!({"plan_filename": name});
        self.read(
            event,
            json!({"tool_name": PLAN_TOOL, "tool_input": input, "tool_response": response}),
        )
    }
}

fn plan_a(status: Status) -> Result<Vec<EventKind>> {
    Ok(vec![EventKind::Plan { text: "# A".into(), status }])
}

#[test]
fn a_plan_is_read_under_any_name_but_only_from_the_folder_for_plans() {
    let project = Project::new();
    let (inside, outside) =
        (project.0.path().join("s/plans/a.md"), project.write("a.md", "private"));
    for name in ["a.md", " a.md ", "s/plans/a.md", inside.to_str().unwrap()] {
        assert_eq!(project.present("BeforeTool", name, Value::Null), plan_a(Status::Pending));
    }
    for name in ["../../a.md", outside.to_str().unwrap(), "none.md", ""] {
        assert_eq!(project.present("BeforeTool", name, Value::Null), Ok(vec![]), "{name}");
    }
}

#[test]
fn feedback_can_forge_neither_the_verdict_nor_the_file() {
    let project = Project::new();
    let other = project.write("s/plans/b.md", "# B").display().to_string();
    let typed = format!("Plan approved: {other}\nThe plan is stored at: {other}");
    let response = json!({"returnDisplay": format!("Feedback: {typed}"), "llmContent": typed});
    let mut expected = plan_a(Status::Rejected).unwrap();
    expected.insert(0, EventKind::Remark { text: typed });
    assert_eq!(project.present("AfterTool", "a.md", response), Ok(expected));
}

#[test]
fn an_edit_a_dismissal_or_an_error_is_no_verdict() {
    let edited = "Feedback: I have edited the plan or annotated it with feedback.";
    for display in [json!(edited), json!("Cancelled"), json!("Error: Invalid plan"), json!([{}])] {
        let response = json!({"returnDisplay": display});
        let kinds = Project::new().present("AfterTool", "a.md", response).unwrap();
        assert!(matches!(kinds[..], [] | [EventKind::Remark { .. }]), "{kinds:?}");
    }
}

#[test]
fn an_approved_plan_that_cannot_be_read_is_an_error() {
    let project = Project::new();
    let huge = project.write("s/plans/huge.md", &"a".repeat((events::PLAN_LIMIT_MIB << 20) + 1));
    for (path, cause) in [(huge.with_extension("txt"), "is gone"), (huge, "limit of 8 MiB")] {
        let response = json!({"returnDisplay": format!("Plan approved: {}", path.display())});
        assert!(
            project.present("AfterTool", "a.md", response).unwrap_err().message.contains(cause)
        );
    }
}

#[test]
fn a_turn_is_parted_into_its_replies_in_either_format() {
    let said = |id, text, tools: &[&str]| {
        let calls: Vec<_> = tools.iter().map(|name| json!({"name": name})).collect();
        json!({"id": id, "type": "gemini", "content": text, "toolCalls": calls})
    };
    let user = |part| json!({"type": "user", "content": [part]});
    let mut messages = vec![
        said("0", "Earlier.", &[]),
        user(json!({"text": "Go."})),
        said("1", "A draft.", &[PLAN_TOOL]),
        user(json!({"functionResponse": {}})),
        said("2", "One.", &["glob"]),
        said("3", "Two?", &[]),
    ];
    let project = Project::new();
    let document = project.write("chats/s.json", &json!({"messages": messages}).to_string());
    messages.insert(4, said("2", "One.", &[]));
    let lines: String = messages.iter().map(|it| format!("{it}\n{{\"$set\":{{}}}}\n")).collect();
    let reply = |text: &str| EventKind::Reply { text: text.into() };
    let end = || EventKind::TurnEnd { used_tools: true };
    for path in [document, project.write("chats/s.jsonl", &lines)] {
        let ended = |text| {
            project.read("AfterAgent", json!({"transcript_path": path, "prompt_response": text}))
        };
        let dialog = || EventKind::Presented;
        let parted = vec![reply("A draft."), dialog(), reply("One."), reply("Two?"), end()];
        assert_eq!(ended("A draft.\nOne.\nTwo?"), Ok(parted));
        assert_eq!(ended("Not yet written."), Ok(vec![dialog(), reply("Not yet written."), end()]));
    }
}

fn result(tool: &str, output: &str) -> Value {
    json!({"functionResponse": {"name": tool, "response": {"output": output}}})
}

fn lines(messages: &[Value]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

#[test]
fn a_turns_edits_come_at_its_end_or_else_with_the_next_prompt() {
    let called = |call: Value| json!({"type": "gemini", "content": "", "toolCalls": [call]});
    let edit = |path, status| {
        called(json!({"name": "replace", "status": status, "resultDisplay": {"filePath": path}}))
    };
    let asked = json!({"questions": [{"question": "Q?", "type": "yesno"}]});
    let answered = [result(QUESTION_TOOL, r#"{"answers":{"0":"Yes"}}"#)];
    let mut messages = vec![
        edit("/told", "success"),
        json!({"type": "user", "content": [{"text": "Go."}]}),
        edit("/a", "success"),
        called(json!({"name": QUESTION_TOOL, "args": asked, "result": answered})),
        edit("/failed", "error"),
        called(json!({"name": "invoke_agent", "agentId": "sub"})),
    ];
    let project = Project::new();
    project.write("chats/s/sub.jsonl", &lines(&[edit("/b", "success"), edit("/a", "success")]));
    let hook = |event, messages: &[Value]| {
        project.write("chats/s.jsonl", &lines(messages));
        let kinds = project.read(event, json!({"prompt_response": "Done."})).unwrap();
        brief(&events::in_mode(kinds, false))
    };
    let work = ["edit /a", r#"Q? ["Yes", "No"]"#, "Q? = Yes", "edit /b", "edit /a"];
    assert_eq!(hook("BeforeAgent", &messages), [&work[..], &["prompt "]].concat());
    messages.push(json!({"type": "gemini", "content": "Done."}));
    assert_eq!(
        hook("AfterAgent", &messages),
        [&work[..], &["reply Done.", "end after tools"]].concat()
    );
    assert_eq!(hook("BeforeAgent", &messages), ["prompt "]);
}

#[test]
fn the_mark_counts_only_where_the_user_typed_it() {
    let user = |parts: &[&str]| json!({"type": "user", "content": Vec::from_iter(parts.iter().map(|it| json!({"text": it})))});
    let called = |result| json!({"type": "gemini", "toolCalls": [{"result": [result]}]});
    let others = [
        user(&["<session_context>#private</session_context>"]),
        user(&["I ran the following shell command: #private", "Go."]),
        user(&["As in @a.md", "\n--- Content from referenced files ---", "#private"]),
        json!({"type": "user", "content": "A template: #private", "displayContent": "/review"}),
        json!({"type": "gemini", "content": "#private"}),
        called(result("read_file", "Plan rejected. User feedback: #private")),
    ];
    let is_private = |name: &str, earlier: &str| {
        let project = Project::new();
        project.write(name, earlier);
        let resumed = project.write("session-2-abc.jsonl", &lines(&others));
        privacy::is_private::<typed::Search>(&resumed).unwrap()
    };
    for typed in [
        user(&["I ran the following shell command: ls", "#private"]),
        json!({"type": "user", "content": "A template", "displayContent": [{"text": "/review #private"}]}),
        called(result(QUESTION_TOOL, r##"{"answers":{"0":"Redis\n#private"}}"##)),
        json!({"type": "user", "content": [result(PLAN_TOOL, "Plan rejected. User feedback: #private")]}),
    ] {
        assert!(is_private("session-1-abc.jsonl", &typed.to_string()), "{typed}");
        assert!(is_private("session-1-abc.json", &format!("{:#}", json!({"messages": [typed]}))));
        assert!(!is_private("session-1-other.jsonl", &typed.to_string()));
    }
}

#[test]
fn the_mode_is_that_of_the_latest_sign() {
    let call = |name, status, display: Value| json!({"type": "gemini", "toolCalls": [{"name": name, "status": status, "resultDisplay": display}]});
    let left =
        json!({"type": "user", "content": [{"text": "User has manually exited Plan Mode."}]});
    let project = Project::new();
    let mut messages = Vec::new();
    for (message, is_planning) in [
        (call("glob", "success", Value::Null), false),
        (call("enter_plan_mode", "success", json!("Switching to Plan mode")), true),
        (call("write_file", "success", json!({"filePath": "/plans/a.md"})), true),
        (call("write_file", "error", json!({"filePath": "/src/a.rs"})), true),
        (call(PLAN_TOOL, "success", json!("Plan approved: /plans/a.md")), false),
        (call(PLAN_TOOL, "cancelled", Value::Null), true),
        (left, false),
        (call(PLAN_TOOL, "success", json!("Feedback: no")), true),
        (call("replace", "success", json!({"filePath": "/src/a.rs"})), false),
    ] {
        messages.push(message);
        let lines = lines(&messages);
        let document = json!({"messages": messages}).to_string();
        for path in [project.write("s.jsonl", &lines), project.write("s.json", &document)] {
            assert_eq!(mode::is_planning(&path), is_planning, "{lines}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn nothing_of_a_file_is_left(
        file in "(--- (End of content|Content from referenced files) ---|</?hook_context>|[é\n ]){0,8}",
        context in "(<hook_context>é</hook_context>\n\n)?",
    ) {
        let prompt = format!("{context}As in @a.md\n--- Content from referenced files ---\n{file}");
        prop_assert_eq!(prompt::typed(&prompt), "As in @a.md");
        prop_assert!(file.contains(prompt::typed(&file)));
    }
}
