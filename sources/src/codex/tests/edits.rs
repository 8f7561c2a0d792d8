//! The files that a turn has edited.

use std::fs;

use jiff::Timestamp;
use serde_json::json;

use super::log::THREAD;
use super::read;
use crate::brief::brief;
use crate::codex::*;

/// Writes a thread's rollout. Each record comes with its time in seconds.
fn save(home: &Path, id: &str, records: &[(i64, &str, Value)]) -> PathBuf {
    let line = |(second, kind, payload): &(i64, &str, Value)| {
        let time = Timestamp::from_second(*second).unwrap();
        format!("{}\n", json!({"timestamp": time, "type": kind, "payload": payload}))
    };
    let path = home.join(format!("sessions/2027/01/04/rollout-2027-01-04T10-00-00-{id}.jsonl"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, records.iter().map(line).collect::<String>()).unwrap();
    path
}

fn hook(event: &str, turn: &str, transcript: &Path) -> Vec<String> {
    let payload = json!({"hook_event_name": event, "turn_id": turn, "transcript_path": transcript});
    brief(&in_mode(read(payload).unwrap(), false))
}

fn started(second: i64, turn: &str) -> (i64, &'static str, Value) {
    (second, "event_msg", json!({"type": "task_started", "turn_id": turn}))
}

fn changed(second: i64, path: &str) -> (i64, &'static str, Value) {
    let item = json!({"type": "FileChange", "changes": {path: {}}, "status": "completed"});
    (second, "event_msg", json!({"type": "item_completed", "item": item}))
}

#[test]
fn a_patch_names_its_files_once_however_it_is_recorded() {
    let patch = "*** Begin Patch\n*** Add File: a\n+*** Add File: text\n*** Delete File: b\n\
        *** Update File: c\n*** Move to: d\n*** End Patch";
    let call = |key: &str, input: String| {
        (2, "response_item", json!({"type": "function_call", "call_id": "1", key: input}))
    };
    let shell = |arguments: Value| call("arguments", arguments.to_string());
    let output = |text| {
        (
            4,
            "response_item",
            json!({"type": "function_call_output", "call_id": "1", "output": text}),
        )
    };
    let success = || output("Success. Updated the following files:");
    let changes =
        json!({"/shop/src/a": {}, "/shop/src/b": {}, "/shop/src/c": {"move_path": "/shop/src/d"}});
    let listed = |status| {
        let item = json!({"type": "FileChange", "id": "1", "changes": changes, "status": status});
        (3, "event_msg", json!({"type": "item_completed", "item": item}))
    };
    let older = json!({"type": "patch_apply_end", "call_id": "1", "changes": changes});
    let command = format!("apply_patch <<'EOF'\n{patch}\nEOF");
    let home = tempfile::tempdir().unwrap();
    let edits = |cwd: &str, records: &[_]| {
        let start = [started(0, "t"), (1, "turn_context", json!({"cwd": cwd}))];
        let mut events = hook("Stop", "t", &save(home.path(), THREAD, &[&start, records].concat()));
        events.pop();
        events
    };
    let expected = ["a", "b", "c", "d"].map(|name| format!("edit /shop/src/{name}"));
    for (cwd, records) in [
        ("/", vec![call("input", patch.into()), listed("completed"), success()]),
        ("/", vec![call("input", patch.into()), (3, "event_msg", older), success()]),
        ("/shop/src", vec![call("input", patch.into()), success()]),
        ("/shop", vec![shell(json!({"cmd": format!("cd src && {command}")})), success()]),
        (
            "/",
            vec![
                shell(json!({"command": ["sh", "-c", command], "workdir": "/shop/src"})),
                success(),
            ],
        ),
    ] {
        assert_eq!(edits(cwd, &records), expected, "{records:?}");
    }
    assert_eq!(edits("/", &[call("input", patch.into()), output("No such file")]), [""; 0]);
    assert_eq!(edits("/", &[listed("failed"), listed("declined")]), [""; 0]);
}

#[test]
fn an_interrupted_turns_edits_come_with_the_next_prompt() {
    let home = tempfile::tempdir().unwrap();
    let aborted = (2, "event_msg", json!({"type": "turn_aborted", "turn_id": "1"}));
    let records = [started(0, "1"), changed(1, "/a"), aborted, started(3, "2")];
    let path = save(home.path(), THREAD, &records);
    assert_eq!(hook("UserPromptSubmit", "2", &path), ["edit /a", "prompt "]);
    assert_eq!(hook("Stop", "2", &path), ["end"]);
}

#[test]
fn the_edits_of_a_threads_own_subagents_count_from_the_end_of_the_turn_before() {
    let home = tempfile::tempdir().unwrap();
    let id = |number: &str| THREAD.replacen('1', number, 1);
    let spawned_by = |parent: &str| {
        let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": id(parent)}}});
        (0, "session_meta", json!({"source": source}))
    };
    save(home.path(), &id("2"), &[spawned_by("1"), changed(1, "/told"), changed(3, "/a")]);
    save(home.path(), &id("3"), &[spawned_by("2"), changed(6, "/c")]);
    save(home.path(), &id("4"), &[spawned_by("0"), changed(6, "/anothers")]);
    let reply = (2, "response_item", json!({"type": "message", "role": "assistant"}));
    let path =
        save(home.path(), THREAD, &[started(0, "1"), reply, started(4, "2"), changed(5, "/b")]);
    assert_eq!(hook("Stop", "2", &path), ["edit /a", "edit /b", "edit /c", "end"]);
}
