//! Where `#private` counts, for the search and for an import alike.

use std::fs;

use serde_json::json;

use super::log::{Log, THREAD};
use crate::codex::*;

const MARK: &str = "Northwind leaves. #private";
const ORIGINAL: &str = "00000000-0000-7000-8000-000000000000";

fn search(path: &Path) -> bool {
    privacy::is_private::<typed::Search>(path).unwrap()
}

#[track_caller]
fn is_private(log: &Log) -> bool {
    let searched = search(&log.save());
    assert_eq!(log.import().private.into_inner().unwrap().contains(THREAD), searched);
    searched
}

fn answer(log: &mut Log, tool: &str) {
    let arguments = json!({"questions": [{"id": "q", "question": "Q?", "isSecret": true}]});
    log.item(
        "function_call",
        json!({"call_id": "1", "name": tool, "arguments": arguments.to_string()}),
    );
    let answers = json!({"answers": {"q": {"answers": ["Redis", format!("user_note: {MARK}")]}}});
    log.output("1", &answers.to_string());
}

#[test]
fn the_mark_counts_wherever_the_user_typed_it() {
    let ways: [fn(&mut Log); 7] = [
        |log| {
            _ = log.begin("plan", MARK).end().event("thread_rolled_back", json!({"num_turns": 1}))
        },
        |log| _ = log.begin("plan", &format!("# Context\n## My request for Codex:\n{MARK}")),
        |log| _ = log.begin("plan", &format!("PLEASE IMPLEMENT THIS PLAN:\nA\n{MARK}")),
        |log| {
            let content = json!([{"image_url": "a".repeat(9 << 20)}, {"text": MARK}]);
            log.item("message", json!({"role": "user", "content": content}));
        },
        |log| answer(log, question::TOOL),
        |log| _ = log.verified("Q?", MARK),
        |log| {
            let list = json!([{"answer": MARK}]);
            log.message("user", &format!("<{0}>{list}</{0}>", prompt::ANSWERS_TAG));
        },
    ];
    for (index, way) in ways.iter().enumerate() {
        let mut log = Log::new();
        way(&mut log);
        assert!(is_private(&log), "{index}");
    }
}

#[test]
fn the_mark_counts_nowhere_else() {
    let mut log = Log::new();
    log.begin("plan", &format!("# Context\n{MARK}\n## My request for Codex:\nGo.")).plan(MARK);
    log.message("user", &format!("# AGENTS.md instructions for /shop\n\n{MARK}"));
    log.message("user", &format!("A previous agent produced the plan below.\n\n{MARK}"));
    log.message("developer", MARK).script("2", MARK).output("2", MARK).verified(MARK, "Yes");
    answer(log.line("compacted", json!({"message": MARK})), "shell");
    assert!(!is_private(&log));
}

#[test]
fn a_fork_inherits_the_mark_from_any_file_of_its_original() {
    let fork = Log::with_header(json!({"id": THREAD, "cwd": "/", "forked_from_id": ORIGINAL}));
    let mut original = Log::with_header(json!({"id": ORIGINAL, "cwd": "/"}));
    original.save_as(&fork.home, &format!("sessions/rollout-{ORIGINAL}_{THREAD}.jsonl"));
    assert!(!is_private(&fork));
    let name = format!("archived_sessions/rollout-{ORIGINAL}.jsonl.zst");
    let path = original.begin("plan", MARK).save_as(&fork.home, &name);
    fs::write(path, zstd::encode_all(original.text.as_bytes(), 1).unwrap()).unwrap();
    assert!(is_private(&fork));
}

#[test]
fn a_thread_is_found_again_in_the_archive() {
    let mut log = Log::new();
    let path = log.begin("plan", MARK).save();
    fs::remove_file(&path).unwrap();
    assert!(!search(&path));
    log.save_as(&log.home, &format!("archived_sessions/rollout-{THREAD}.jsonl"));
    assert!(search(&path));
}
