use super::*;
use crate::common::rollout::Rollout;

#[test]
fn a_held_branch_keeps_what_it_has_and_gets_for_sync() {
    let shop = Workshop::inline();
    shop.git("checkout -b draft");
    shop.propose("s", CACHE);
    shop.run("hold").ok();
    shop.git("branch -m topic");
    shop.hub.add_pr("topic");
    shop.assert_stays("Cache prices", "topic", "held");
    shop.run("sync").ok();
    assert_eq!(shop.posted(HOURLY), [1]);
    shop.propose("t", AUDIT);
    shop.assert_stays("Audit logins", "topic", "held");
    shop.run("hold --off").ok();
    assert_eq!(shop.posted(YEARLY), [1]);
}

#[test]
fn a_held_branch_also_keeps_a_plan_that_follows_its_work_there() {
    let shop = Workshop::inline();
    Codex::new(&shop, 1).draft(CACHE).accept(editing(CACHE_FILES));
    shop.git("checkout -b topic");
    shop.run("hold").ok();
    shop.commit_all("wip");
    shop.publish("topic");
    shop.assert_stays("Cache prices", "topic", "held");
}

#[test]
fn a_held_plan_keeps_its_revisions_back_and_no_other_plan() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", CACHE);
    shop.propose("t", AUDIT);
    run_on(&shop, "hold", "Cache prices");
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    shop.hub.add_pr("topic");
    shop.assert_stays("Cache prices", "topic", "held");
    assert_eq!(shop.posted(YEARLY), [1]);
    run_on(&shop, "hold --off", "Cache prices");
    assert_eq!(shop.posted("daily"), [1]);
}

#[test]
fn a_private_session_is_posted_only_by_id() {
    for prompt in ["Plan the cache. #PRIVATE", "#private Plan the cache."] {
        let shop = on_open_pull_request();
        shop.prompt("s", prompt);
        shop.propose("s", CACHE);
        shop.propose("t", CACHE);
        shop.run("hold --off").ok();
        shop.run("sync --all").ok();
        shop.assert_stays("Cache prices", "topic", "held");
        run_on(&shop, "sync", "Cache prices");
        assert_eq!(shop.posted(HOURLY), [1]);
        shop.propose("s", AUDIT);
        shop.assert_stays("Audit logins", "topic", "held");
    }
}

#[test]
fn a_later_private_holds_what_waits_and_code_holds_nothing() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", CACHE);
    shop.propose("t", AUDIT);
    shop.prompt("s", "#private");
    shop.prompt("t", "Use this.#privateKey for it.");
    shop.hub.add_pr("topic");
    shop.assert_stays("Cache prices", "topic", "held");
    assert_eq!(shop.posted(YEARLY), [1]);
}

#[test]
fn an_import_holds_a_private_session_too() {
    let shop = on_open_pull_request();
    let mut codex = Rollout::with_header(&shop, 1, serde_json::json!({"git": {"branch": "topic"}}));
    codex.propose(CACHE).turn("default", "This is #private").end().save();
    shop.run("import-codex").ok();
    shop.assert_stays("Cache prices", "topic", "held");
}

#[test]
fn somebody_elses_public_project_gets_nothing_until_one_sync_has_posted_there() {
    let shop = on_open_pull_request();
    shop.hub.set_outside_project(true);
    shop.propose("s", CACHE);
    shop.run("sync --dry-run").ok();
    assert_eq!(shop.posted(HOURLY), [0; 0]);
    assert!(shop.run("show").ok().contains("a public project to which you cannot push"));
    shop.run("sync").ok();
    shop.git("checkout main");
    let second = shop.by_hand("second", &["README.md"], "More");
    shop.propose("t", AUDIT);
    assert_eq!([shop.posted(HOURLY), shop.posted(YEARLY)], [[1], [second]]);
}

#[test]
fn an_import_of_more_than_five_comments_is_held_for_sync() {
    let shop = on_open_pull_request();
    for number in 1..=12 {
        let mut codex = Rollout::with_header(
            &shop,
            10 * number,
            serde_json::json!({"git": {"branch": "topic"}}),
        );
        codex
            .propose(&format!("# Task {number}\n\n{}", "Move one more table.\n".repeat(1300)))
            .save();
    }
    assert!(shop.run("import-codex").ok().contains("about 6 comments"));
    shop.run("import-codex").ok();
    shop.assert_stays("Task 12", "topic", "held");
    shop.run("sync").ok();
    assert_eq!(shop.hub.comments().len(), 6);
}

#[test]
fn an_id_overrules_a_verdict() {
    let shop = on_open_pull_request();
    Codex::new(&shop, 1).draft(CACHE).turn("Forget that plan.", nothing);
    shop.assert_stays("Cache prices", "topic", "pending");
    run_on(&shop, "sync", "Cache prices");
    assert_eq!(shop.posted(HOURLY), [1]);
}

#[test]
fn an_id_and_a_number_post_on_a_second_pull_request_and_even_on_a_closed_one() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    shop.hub.edit(1, |pr| pr.state = "CLOSED");
    shop.hub.add_pr("topic");
    assert!(run_on(&shop, "sync", "Cache prices").starts_with("Nothing to post."));
    for _ in 0..2 {
        run_on(&shop, "sync --pr 2", "Cache prices");
    }
    assert_eq!(shop.posted(HOURLY), [1, 2]);

    Codex::new(&shop, 1).draft(AUDIT);
    assert!(shop.run("sync --pr 1").failed().contains("is closed"));
    run_on(&shop, "sync --pr 1", "Audit logins");
    assert_eq!(shop.posted(YEARLY), [1]);
}

#[test]
fn a_hold_on_a_plan_whose_attempt_is_in_doubt_is_kept() {
    let shop = on_open_pull_request();
    shop.hub.add_fault(Op::Post, Fault::BadGateway);
    shop.with("PLAN_TO_GIT_SETTLE_MS", 60_000).propose("s", CACHE);
    run_on(&shop, "hold", "Cache prices");
    std::thread::sleep(std::time::Duration::from_millis(100));
    shop.assert_stays("Cache prices", "topic", "held");
}

#[test]
fn a_hold_covers_the_revisions_that_wait_already() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", CACHE);
    let first = shop.id_of("Cache prices");
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    shop.run(&format!("hold {first}")).ok();
    shop.hub.add_pr("topic");
    shop.assert_stays("Cache prices", "topic", "held");
    shop.run(&format!("hold --off {first}")).ok();
    assert_eq!(shop.posted("daily"), [1]);
}

#[test]
fn a_hold_is_not_lost_behind_a_weightier_one() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", CACHE);
    run_on(&shop, "hold", "Cache prices");
    shop.write(".git/.agent-plan.json", "damaged");
    shop.hub.add_pr("topic");
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    shop.assert_stays("Cache prices", "topic", "held");
}

#[test]
fn a_held_plan_does_not_come_back_free_from_the_archive_or_after_clear() {
    for is_cleared in [false, true] {
        let shop = Workshop::inline();
        shop.git("checkout -b topic");
        shop.propose("s", CACHE);
        let id = shop.id_of("Cache prices");
        shop.run(&format!("hold {id}")).ok();
        if is_cleared {
            shop.run("clear --yes").ok();
            assert!(shop.items().is_empty());
        } else {
            crate::store::age(&shop, 31);
            shop.settle();
        }
        shop.hub.add_pr("topic");
        shop.propose("t", CACHE);
        shop.assert_stays("Cache prices", "topic", "held");
        shop.run(&format!("sync {id}")).ok();
        assert_eq!(shop.posted(HOURLY), [1]);
    }
}

#[test]
fn a_held_branch_gets_no_plan_from_lower_in_its_stack() {
    let shop = Workshop::inline();
    shop.git("checkout -b lower");
    Codex::new(&shop, 1).draft(CACHE).accept(editing(CACHE_FILES));
    shop.commit_all("Cache prices");
    shop.push();
    shop.git("checkout -b upper");
    shop.edit(&["README.md"]);
    shop.commit_all("Say so");
    let upper = shop.publish("upper");
    shop.run("hold").ok();
    assert_eq!(shop.posted(HOURLY), [0; 0]);
    assert_eq!(shop.plan("Cache prices")["state"], "held");
    shop.run("hold --off").ok();
    assert_eq!(shop.posted(HOURLY), [upper]);
}

#[test]
fn sync_holds_the_plan_of_a_work_tree_that_has_an_uncommitted_rule() {
    let shop = Workshop::inline();
    shop.git("worktree add -b topic ../topic");
    let tree = shop.at("../topic");
    tree.propose("s", CACHE);
    tree.write("plugins.toml", "[[redactors.custom.rules]]\nname = 'n'\nliterals = ['LRU']");
    shop.hub.add_pr("topic");
    assert!(shop.run("sync --all").ok().contains("its plugins.toml differs"));
    tree.run("sync").ok();
    assert_eq!([HOURLY, "LRU"].map(|text| shop.hub.count(text)), [1, 0]);
}
