//! When a plan goes, and the decisions that are made during its work.

use serde_json::json;

use super::*;

fn on_open_pull_request() -> (Workshop, usize) {
    let shop = Workshop::inline();
    let pr = shop.by_hand("topic", &["README.md"], "Start");
    (shop, pr)
}

#[test]
fn a_marked_plan_goes_at_once() {
    let (shop, pr) = on_open_pull_request();
    shop.propose("s", CACHE);
    assert_eq!(shop.hub.comments()[0].pr, pr);
}

#[test]
fn an_accepting_turn_that_changes_nothing_leaves_the_plan_waiting() {
    let (shop, _) = on_open_pull_request();
    // These were there before, and are nobody's work.
    shop.edit(CACHE_FILES);
    approve(&shop, 1, CACHE);
    shop.assert_stays("Cache prices", "topic", "queued");
}

#[test]
fn so_does_one_that_is_interrupted() {
    let (shop, _) = on_open_pull_request();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE).prompt("default", "Implement the plan.");
    codex.turn("Wait, not yet.", nothing);
    shop.assert_stays("Cache prices", "topic", "queued");
}

#[test]
fn a_draft_is_not_carried_out_by_a_question_by_other_files_or_by_older_changes() {
    let (shop, _) = on_open_pull_request();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE);
    shop.edit(CACHE_FILES);
    codex.turn("How long would that take?", nothing).turn("Okay.", editing(&["src/mail.rs"]));
    shop.commit_all("Cache prices");
    shop.push();
    shop.assert_stays("Cache prices", "topic", "pending");
}

#[test]
fn files_that_the_user_edits_while_the_agent_plans_accept_nothing() {
    let (shop, _) = on_open_pull_request();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE).prompt("plan", "Think it over again.");
    shop.edit(CACHE_FILES);
    codex.stop();
    shop.commit_all("wip");
    shop.push();
    shop.assert_stays("Cache prices", "topic", "pending");
}

#[test]
fn sync_posts_a_draft_and_what_awaits_a_push_but_no_open_dialog() {
    let (shop, pr) = on_open_pull_request();
    carry_out(&shop, CACHE, CACHE_FILES);
    Codex::new(&shop, 2).draft(AUDIT);
    Claude::new(&shop).present("# Send receipts");
    shop.run("sync").ok();
    assert_eq!([HOURLY, YEARLY].map(|text| shop.posted(text)), [[pr], [pr]]);
    shop.assert_stays("Send receipts", "topic", "pending");
}

#[test]
fn a_sync_without_a_pull_request_approves_no_draft() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    Codex::new(&shop, 1).draft(CACHE);
    assert!(shop.run("sync").ok().contains("no open pull request"));
    shop.hub.add_pr("topic");
    shop.assert_stays("Cache prices", "topic", "pending");
}

#[test]
fn a_team_can_have_drafts_posted_as_they_are_proposed() {
    let (shop, pr) = on_open_pull_request();
    shop.user_config("[pipeline]\ndelivery = 'inline'\npost_plans = 'proposed'");
    Codex::new(&shop, 1).draft(CACHE);
    Claude::new(&shop).present(AUDIT);
    assert_eq!(shop.posted(HOURLY), [pr]);
    shop.assert_stays("Audit logins", "topic", "pending");
}

#[test]
fn an_earlier_version_that_is_accepted_beats_a_later_one() {
    let (shop, pr) = on_open_pull_request();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE).draft(&CACHE.replace("hourly", "daily"));
    codex.turn(&format!("PLEASE IMPLEMENT THIS PLAN:\n{CACHE}"), nothing);
    shop.run("sync").ok();
    assert_eq!((shop.posted(HOURLY), shop.hub.count("daily")), (vec![pr], 0));
}

#[test]
fn the_agent_may_push_before_its_turn_ends() {
    let shop = Workshop::new();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE).prompt("default", "Implement the plan.");
    shop.edit(CACHE_FILES);
    shop.assert_lands(HOURLY, branch_off(&shop, "topic"));
}

#[test]
fn the_accepting_turn_may_change_other_files_than_the_plan_names() {
    let shop = Workshop::inline();
    carry_out(&shop, CACHE, &["src/store/memory.rs"]);
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn an_accepting_turn_that_only_mends_the_last_task_leaves_the_plan_waiting() {
    let shop = Workshop::inline();
    shop.by_hand("topic", &["src/mail.rs"], "Send mail");
    carry_out(&shop, CACHE, &["src/mail.rs"]);
    shop.commit_all("Mend the lint");
    shop.push();
    shop.assert_stays("Cache prices", "topic", "queued");
}

#[test]
fn answers_during_the_work_go_only_if_more_of_the_work_follows() {
    let (shop, pr) = on_open_pull_request();
    let mut codex = carry_out(&shop, CACHE, CACHE_FILES);
    shop.commit_all("wip");
    shop.push();
    assert_eq!(shop.posted(HOURLY), [pr]);
    codex.prompt("default", "Go on.");
    codex
        .ask("Redis is not available; where instead?", "Memory")
        .ask("How many entries?", "Ninety");
    assert_eq!(shop.posted("Memory"), [0; 0]);
    std::thread::sleep(std::time::Duration::from_millis(15));
    shop.edit(CACHE_FILES);
    std::thread::sleep(std::time::Duration::from_millis(15));
    codex.ask("Shall I push?", "Later").stop();
    assert_eq!((shop.posted("Memory"), shop.hub.count("Shall I push")), (vec![pr], 0));
    let bodies: Vec<_> = shop.hub.comments().into_iter().map(|comment| comment.body).collect();
    assert_eq!(bodies.len(), 2);
    assert!(bodies[1].contains("Ninety") && bodies[1].contains("during the work"), "{bodies:?}");
}

#[test]
fn an_answer_about_other_work_is_no_decision_of_the_plans() {
    let (shop, _) = on_open_pull_request();
    let mut codex = approve(&shop, 1, CACHE);
    codex.prompt("default", "Now fix the broken mail footer.").ask("Which font?", "Serif").stop();
    assert_eq!(shop.posted("Serif"), [0; 0]);
    assert_eq!(shop.plan("Which font?")["state"], "waiting");
}

#[test]
fn a_hook_that_is_installed_twice_loses_nothing() {
    let (shop, pr) = on_open_pull_request();
    let twice = |payload: serde_json::Value| (0..2).for_each(|_| shop.hook("codex", &payload));
    shop.user_config("[pipeline]\ndelivery = 'manual'");
    twice(crate::common::stop("s", "Memory or disk?"));
    twice(json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Memory"}));
    twice(crate::common::stop("s", &crate::common::tagged(CACHE)));
    shop.run("sync").ok();
    assert_eq!((shop.posted(HOURLY), shop.hub.count("or disk")), (vec![pr], 1));
}
