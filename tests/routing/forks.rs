//! A fork of a session goes on with that session's plan.

use super::*;

#[test]
fn a_fork_carries_out_the_draft_of_its_original() {
    for prompt in ["Implement the plan.", "Go on."] {
        let shop = Workshop::inline();
        let mut original = Codex::new(&shop, 1);
        original.draft(CACHE).fork(2).turn(prompt, editing(CACHE_FILES));
        let pr = branch_off(&shop, "work");
        assert_eq!(shop.posted(HOURLY), [pr]);
    }
}

#[test]
fn a_forks_plan_takes_the_waiting_decisions_and_does_not_replace_the_originals() {
    let shop = Workshop::inline();
    let mut original = Codex::new(&shop, 1);
    original.draft(CACHE).prompt("plan", "One more thing.").ask("Redis or disk?", "Redis").stop();
    let other_way = CACHE.replace("hourly", "daily");
    original.fork(2).draft(&other_way).accept(editing(CACHE_FILES));
    let pr = branch_off(&shop, "work");
    assert_eq!(["daily", "Redis or disk?"].map(|text| shop.posted(text)), [[pr], [pr]]);
    assert!(shop.run("show --all").ok().contains("draft"));
}

#[test]
fn a_request_for_a_hold_passes_to_a_fork() {
    let shop = Workshop::inline();
    let mut original = Codex::new(&shop, 1);
    original.turn("Do not post the plan.", nothing);
    original.fork(2).draft(CACHE).accept(editing(CACHE_FILES));
    branch_off(&shop, "work");
    shop.assert_stays("Cache prices", "work", "held");
}

#[test]
fn a_private_session_holds_the_plan_whose_files_it_is_first_to_edit() {
    for (files, state) in [(CACHE_FILES, "held"), (AUDIT_FILES, "queued")] {
        let shop = Workshop::inline();
        approve(&shop, 1, CACHE);
        Codex::new(&shop, 2).prompt("default", "Build ~/plan.md #private").patch(files).stop();
        assert_eq!(shop.plan("Cache prices")["state"], state);
    }
}
