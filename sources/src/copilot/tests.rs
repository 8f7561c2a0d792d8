use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use plan_to_git_engine::{Env, EventKind, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::brief::brief;
use crate::collect::Collect;

const APPROVED: &str = "Plan approved! Exited plan mode.";
const REJECTED: &str = "Plan not approved. User feedback:\n\nPlan approved! is what I did not say";

/// Copilot's folder, with one session that is being written. Each record takes a second.
struct Home {
    folder: TempDir,
    session: &'static str,
    transcript: String,
    clock: i64,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut home = Self { folder, session: "one", transcript: String::new(), clock: 0 };
        home.record("session.start", json!({"context": {"cwd": "/shop", "branch": "feature"}}));
        home
    }

    fn path(&self, file: &str) -> PathBuf {
        let folder = self.folder.path().join(SESSIONS).join(self.session);
        fs::create_dir_all(&folder).unwrap();
        folder.join(file)
    }

    fn record_with(&mut self, kind: &str, mut rest: Value) -> &mut Self {
        self.clock += 1;
        rest["id"] = format!("{}-{}", self.session, self.clock).into();
        rest["timestamp"] = json!(Timestamp::from_second(self.clock).unwrap());
        self.transcript += &format!("{{\"type\":\"{kind}\",{}\n", &rest.to_string()[1..]);
        fs::write(self.path(TRANSCRIPT), &self.transcript).unwrap();
        self
    }

    fn record(&mut self, kind: &str, data: Value) -> &mut Self {
        self.record_with(kind, json!({"data": data}))
    }

    fn prompt(&mut self, text: &str, mode: &str) -> &mut Self {
        self.record("user.message", json!({"content": text, "agentMode": mode}))
    }

    fn reply(&mut self, text: &str) -> &mut Self {
        self.record("assistant.message", json!({"content": text, "toolRequests": []}))
    }

    fn call(&mut self, tool: &str, arguments: Value, mut outcome: Value) -> &mut Self {
        let id = format!("call_{}", self.clock);
        outcome["toolCallId"] = id.clone().into();
        self.record("assistant.message", json!({"content": "", "toolRequests": [{"name": tool}]}));
        let call = json!({"toolCallId": id, "toolName": tool, "arguments": arguments});
        self.record("tool.execution_start", call).record("tool.execution_complete", outcome)
    }

    fn create(&mut self, text: &str) -> &mut Self {
        self.call("create", json!({"path": self.path(PLAN_FILE), "file_text": text}), success(""))
    }

    fn present(&mut self, outcome: Value) -> &mut Self {
        self.call(PLAN_TOOL, json!({"summary": "Summary"}), outcome)
    }

    fn stop(&mut self) -> &mut Self {
        self.record("hook.start", json!({"hookType": "agentStop"}))
    }

    fn save_plan(&mut self, text: &str) -> &mut Self {
        self.clock += 1;
        fs::write(self.path(PLAN_FILE), text).unwrap();
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(self.clock as u64);
        File::options().write(true).open(self.path(PLAN_FILE)).unwrap().set_modified(now).unwrap();
        self
    }

    fn source(&self) -> Copilot {
        let vars = [("COPILOT_HOME".into(), self.folder.path().display().to_string())].into();
        let context = Context { env: Env { vars, ..Env::default() }, ..Context::default() };
        Copilot::new(NoSettings {}, &context).unwrap()
    }

    /// Fires a hook just after the record with the number `after`.
    fn hook_at(&self, after: i64, mut payload: Value) -> Option<Vec<String>> {
        payload["sessionId"] = self.session.into();
        payload["timestamp"] = (after * 1000 + 500).into();
        Some(brief(&self.source().read(&payload).unwrap()?.events))
    }

    fn hook(&self, payload: Value) -> Vec<String> {
        self.hook_at(self.clock, payload).unwrap()
    }

    fn import(&self) -> Collect {
        let import = Collect::default();
        self.source().history(&import).unwrap();
        import
    }

    fn history(&self) -> Vec<String> {
        brief(&self.import().events.into_inner().unwrap())
    }
}

fn success(text: &str) -> Value {
    json!({"success": true, "result": {"content": text}})
}

fn tool_hook(tool: &str, arguments: Value, result: &str) -> Value {
    json!({"toolName": tool, "toolArgs": arguments, "toolResult": {"textResultForLlm": result}})
}

fn stop_hook() -> Value {
    json!({"stopReason": "end_turn"})
}

fn form(properties: Value, result: &str) -> Vec<(String, String, bool)> {
    let arguments = json!({"message": "Choose.", "requestedSchema": {"properties": properties}});
    let answers = tools::answers(&arguments, &format!("User responded: {result}")).into_iter();
    let parts = answers.map(|kind| match kind {
        EventKind::Answer { question, answer, secret } => (question, answer, secret),
        other => panic!("{other:?}"),
    });
    parts.collect()
}

#[test]
fn a_prompt_is_what_was_typed_and_its_prefix_gives_the_mode() {
    let home = Home::new();
    for (sent, expected) in [
        ("Redis", "prompt Redis"),
        ("[[PLAN]] Redis", "(plan) prompt Redis"),
        ("[[PLAN]] Make a plan.\n\nMy request: Redis", "(plan) prompt Redis"),
        ("[[PLAN]] The user has requested a code review", "(plan) prompt "),
        ("You have not yet marked the task as complete using", "prompt "),
        ("The user ran /blame. #private", "prompt The user ran /blame. #private"),
    ] {
        assert_eq!(home.hook(json!({"prompt": sent})), [expected]);
    }
}

#[test]
fn a_verdict_is_on_the_plan_file_or_else_on_the_summary() {
    let mut home = Home::new();
    let verdict = |result| tool_hook(PLAN_TOOL, json!(r#"{"summary": "Summary"}"#), result);
    assert_eq!(home.hook(verdict(APPROVED)), ["(plan) Accepted Summary"]);
    home.save_plan("A");
    assert_eq!(home.hook(verdict(APPROVED)), ["(plan) Accepted A"]);
    assert_eq!(home.hook(verdict(REJECTED)), ["(plan) Rejected A"]);
    assert_eq!(home.hook(verdict("Plan deferred.")), [""; 0]);
}

#[test]
fn feedback_that_asks_for_privacy_is_passed_on() {
    let mut home = Home::new();
    let result = "Plan not approved. User feedback: #private";
    let expected = ["(plan)  =  #private", "(plan) Rejected A"];
    assert_eq!(home.save_plan("A").hook(tool_hook(PLAN_TOOL, json!({}), result)), expected);
    assert_eq!(home.prompt("Plan it.", "plan").present(success(result)).history()[..2], expected);
}

#[test]
fn an_answer_has_the_mode_of_its_turn() {
    let mut home = Home::new();
    let answer = tool_hook(QUESTION_TOOL, json!({"question": "Where?"}), "User selected: Redis");
    assert_eq!(home.prompt("Plan it.", "plan").hook(answer.clone()), ["(plan) Where? = Redis"]);
    assert_eq!(home.create("A").present(success(APPROVED)).hook(answer), ["Where? = Redis"]);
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
        ("Who?", "API client"),
        ("Where?", "A, b"),
        ("Choose. (Limit)", "30, or x=5"),
        ("Flag: Off by default", "Yes"),
    ];
    let expected = expected.map(|(question, answer)| (question.into(), answer.into(), false));
    assert_eq!(form(properties, "who=key, where=a, b, limit=30, or x=5, flag=true"), expected);
}

#[test]
fn a_form_that_cannot_be_split_for_certain_gives_nothing() {
    let properties = json!({"a": {}, "b": {}});
    assert_eq!(form(properties.clone(), "a=1, b=2, b=3"), []);
    assert_eq!(form(properties, "1, b=2"), []);
}

#[test]
fn a_lone_answer_without_its_key_goes_to_the_only_field_that_offers_it() {
    let properties =
        json!({"a": {"title": "Where?", "enum": ["Redis", "No"]}, "b": {"enum": ["No"]}});
    assert_eq!(form(properties.clone(), "Redis"), [("Where?".into(), "Redis".into(), false)]);
    assert_eq!(form(properties.clone(), "No"), []);
    assert_eq!(form(properties, "On disk"), []);
}

#[test]
fn a_credential_is_secret_wherever_the_form_asks_for_it() {
    let answers = form(json!({"value": {"title": "Staging password"}}), "otterwalnut47");
    assert_eq!(answers, [("Choose.".into(), "otterwalnut47".into(), true)]);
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
    let expected = ["(plan) reply Redis?", "(plan) end"];
    assert_eq!(home.hook(stop_hook()), expected);
    home.stop().prompt("Yes", "interactive").reply("Newer");
    assert_eq!(home.hook_at(stopped, stop_hook()).unwrap(), expected);
}

#[test]
fn a_stop_repeats_neither_a_verdict_nor_the_drafts_before_it() {
    let mut home = Home::new();
    home.prompt("Plan it.", "plan").reply("Draft").create("A").present(success(APPROVED));
    assert_eq!(home.reply("Built").hook(stop_hook()), ["reply Built", "end after tools"]);
}

#[test]
fn a_plan_file_that_was_never_presented_is_a_draft() {
    let mut home = Home::new();
    home.prompt("Plan it.", "plan").create("A").reply("Done");
    let draft = |text| ["(plan) reply Done".into(), format!("(plan) Proposed {text}")];
    assert_eq!(home.hook(stop_hook())[..2], draft("A"));

    let patch = json!(format!("*** Update File: {}", home.path(PLAN_FILE).display()));
    home.stop().prompt("Again", "plan").save_plan("B").call("apply_patch", patch, success(""));
    assert_eq!(home.reply("Done").hook(stop_hook())[..2], draft("B"));

    // Ticking off steps during the work, and a file of the project's.
    home.stop().prompt("Go", "interactive").create("C").reply("Done");
    assert_eq!(home.hook(stop_hook()).len(), 2);
    let other = json!({"path": "/shop/docs/plan.md", "file_text": "D"});
    home.stop().prompt("Plan it.", "plan").call("create", other, success("")).reply("Done");
    assert_eq!(home.hook(stop_hook()).len(), 2);
}

#[test]
fn the_next_prompt_reports_a_dismissed_plan() {
    let mut home = Home::new();
    home.prompt("Plan it.", "plan").create("A").present(json!({"error": {"code": "rejected"}}));
    home.record("abort", json!({}));
    assert_eq!(home.hook(json!({"prompt": "Go"})), ["(plan) Pending A", "prompt Go"]);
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
fn history_replays_the_plan_file_and_prefers_the_file_while_it_is_unchanged() {
    let mut home = Home::new();
    let edit = json!({"path": home.path(PLAN_FILE), "old_str": "window", "new_str": "bucket"});
    home.prompt("Plan it. #private", "plan").create("A window").present(success(REJECTED));
    home.call("create", json!({"path": home.path(PLAN_FILE), "file_text": "Refused"}), json!({}));
    home.call("edit", edit, success("")).present(success(REJECTED));
    home.save_plan("A bucket, edited").present(success(APPROVED)).prompt("Thanks", "interactive");
    let expected = [
        "(plan) prompt Plan it. #private",
        "(plan) Rejected A window",
        "(plan) Rejected A bucket",
        "(plan) Accepted A bucket, edited",
        "end after tools",
        "end",
    ];
    assert_eq!(home.history(), expected);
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
        let expected = keys.iter().zip(&values).map(|(key, value)| (format!("{key}?"), value.clone(), false));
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
