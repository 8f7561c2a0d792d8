//! What a Stop finds in its turn.

use serde_json::json;

use super::log::{Log, tagged};
use crate::extract;

#[test]
fn a_plan_that_the_payload_lacks_comes_from_the_ended_turn_alone() {
    let mut log = Log::new();
    log.begin("plan", "Plan it.").plan("An earlier turn").end();
    log.begin("plan", &tagged("From the user")).message("developer", &tagged("An example"));
    log.script("1", "").output("1", &tagged("From a command"));
    log.message("assistant", &tagged("From a summary"));
    log.text.insert_str(log.text.len() - "}\n".len(), r#","metadata":{"compaction_output":true}"#);
    log.plan("A<oai-mem-citation>notes</oai-mem-citation>").message("assistant", "That is all.");
    assert_eq!(log.stop(Some("That is all.")).unwrap(), ["A"]);
}

#[test]
fn a_late_hook_reads_its_own_turn_and_not_the_next() {
    let mut log = Log::new();
    log.begin("plan", "Plan it.").plan("Mine").end().begin("plan", "Again.").plan("The next");
    log.turn -= 1;
    assert_eq!(log.stop(None).unwrap(), ["Mine"]);
}

#[test]
fn a_half_written_reply_loses_no_plan() {
    let mut log = Log::new();
    log.begin("plan", "Plan it.").plan("A");
    log.text.truncate(log.text.len() - 30);
    assert_eq!(log.stop(None).unwrap(), ["A"]);

    let mut log = Log::new();
    log.begin("default", "Plan it.").message("assistant", &tagged("A"));
    log.text.truncate(log.text.len() - 30);
    assert_eq!(log.stop(Some(&tagged("A"))).unwrap(), ["A"]);
}

#[test]
fn a_huge_image_is_passed_over_and_a_huge_reply_is_reported() {
    let huge = "x".repeat(9 << 20);
    assert_eq!(Log::new().begin("plan", &huge).plan("A").stop(None).unwrap(), ["A"]);
    let problem = Log::new().begin("plan", "More.").message("assistant", &huge).stop(None);
    assert!(problem.unwrap_err().message.contains("limit of 8 MiB"));
}

#[test]
fn a_script_that_mentions_a_secret_loses_its_answers_until_it_ends() {
    let mut log = Log::new();
    log.begin("plan", "Plan it.").script("1", "ask({isSecret: true})");
    log.verified("Which magic word?", "swordfish").output("1", "Script completed");
    log.script("2", "ask({})").verified("Which store?\nRedis: Shared.", "Redis");
    log.script("3", "ask({isSecret: true})").output("3", "Script running with cell ID 1");
    assert_eq!(
        log.verified("Which other word?", "trout").stop(None).unwrap(),
        ["Which store? → Redis"]
    );
}

#[test]
fn a_question_in_prose_counts_after_tools_that_edit_nothing() {
    let mut log = Log::new();
    log.begin("default", "Look.").item("function_call", json!({"name": "shell"}));
    assert_eq!(log.message("assistant", "Which store?").stop(None).unwrap(), ["Which store?"]);
}

#[test]
fn half_an_emoji_or_stray_bytes_lose_no_plan() {
    let mut log = Log::new();
    log.begin("plan", "Plan it 🚀").plan("Ship it 🚀");
    log.text = log.text.replace('🚀', r"\ud83d").replace('\n', "\0\r\n\u{feff}");
    assert_eq!(log.stop(None).unwrap(), ["Ship it \u{fffd}"]);
    assert_eq!(extract::found(&log.import().events.into_inner().unwrap()), ["Ship it \u{fffd}"]);
}
