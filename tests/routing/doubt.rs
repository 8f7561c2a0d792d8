//! What must not draw a plan to a pull request.

use super::*;
use crate::common::Run;
use crate::common::hub::{Fault, Op};

#[test]
fn other_peoples_commits_are_never_its_work() {
    let shop = Workshop::inline();
    let mut codex = approve(&shop, 1, CACHE);
    let bob = shop.with("GIT_AUTHOR_EMAIL", "bob@example.com").with("GIT_AUTHOR_NAME", "Bob");
    bob.git("checkout -b theirs");
    bob.edit(CACHE_FILES);
    bob.commit_all("Cache prices");
    shop.publish("theirs");
    codex.turn("What do you think of this?", nothing);
    shop.assert_stays("Cache prices", "main", "queued");
}

#[test]
fn of_a_stack_the_first_pull_request_with_the_work_gets_it() {
    for has_lower_pr in [true, false] {
        let shop = Workshop::inline();
        carry_out(&shop, VAGUE, CACHE_FILES);
        shop.git("checkout -b lower");
        shop.commit_all("wip");
        shop.push();
        shop.git("checkout -b upper");
        shop.edit(CACHE_FILES);
        shop.commit_all("more");
        shop.push();
        let base = if has_lower_pr { "lower" } else { "main" };
        let mut pr = shop.hub.add(Pr { base, ..Pr::new("upper") });
        if has_lower_pr {
            shop.assert_stays("Speed up the catalogue", "lower", "queued");
            pr = shop.hub.add_pr("lower");
        }
        assert_eq!(shop.posted(HOURLY), [pr]);
    }
}

#[test]
fn the_lower_branch_of_a_stack_may_be_pushed_while_the_forge_is_asked() {
    let shop = Workshop::inline();
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.git("checkout -b lower");
    shop.commit_all("wip");
    shop.git("checkout -b upper");
    shop.edit(&["src/mail.rs"]);
    shop.commit_all("more");
    shop.push();
    shop.hub.add_fault(Op::FindPr, Fault::Stall);
    let delivery = shop.start("deliver", "");
    shop.hub.wait_for_faults();
    shop.git_with_remote("push origin lower");
    let lower = shop.hub.add_pr("lower");
    shop.hub.add(Pr { base: "lower", ..Pr::new("upper") });
    shop.hub.release();
    Run::finish(delivery).ok();
    assert_eq!(shop.posted(HOURLY), [lower]);
}

#[test]
fn a_hotfix_may_be_pushed_to_a_visited_branch_while_the_forge_is_asked() {
    let shop = Workshop::inline();
    shop.propose("s", VAGUE);
    shop.git("checkout -b footer");
    shop.prompt("s", "Where is the footer?");
    shop.reply("s", "In the mailer.");
    shop.hub.add_fault(Op::FindPr, Fault::Stall);
    let delivery = shop.start("deliver", "");
    shop.hub.wait_for_faults();
    shop.edit(&["src/mail.rs"]);
    shop.commit_all("Fix the footer");
    shop.publish("footer");
    shop.hub.release();
    Run::finish(delivery).ok();
    shop.assert_stays("Speed up the catalogue", "main", "queued");
}

#[test]
fn a_hotfix_of_the_same_file_is_not_the_work_that_lies_in_the_stash() {
    let shop = Workshop::inline();
    carry_out(&shop, CACHE, CACHE_FILES);
    shop.git("stash --include-untracked");
    shop.by_hand("hotfix", CACHE_FILES, "Round the cached prices");
    shop.assert_stays("Cache prices", "main", "queued");
    shop.git("checkout main");
    shop.git("stash pop");
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_hotfix_in_another_work_tree_is_not_the_work_that_is_still_uncommitted() {
    let shop = Workshop::inline();
    carry_out(&shop, VAGUE, &["src/prices.rs"]);
    shop.git("worktree add -b hotfix ../hotfix");
    let tree = shop.at("../hotfix");
    tree.edit(&["src/prices.rs"]);
    tree.commit_all("Fix a rounding error");
    tree.push();
    shop.hub.add_pr("hotfix");
    shop.assert_stays("Speed up the catalogue", "main", "queued");
}

#[test]
fn work_that_was_thrown_away_is_not_found_in_a_later_change_of_its_file() {
    let shop = Workshop::inline();
    carry_out(&shop, VAGUE, &["src/prices.rs"]);
    shop.git("checkout .");
    shop.settle();
    shop.by_hand("other", &["src/prices.rs"], "Fix a rounding error");
    shop.assert_stays("Speed up the catalogue", "main", "queued");
}

#[test]
fn of_two_branches_that_change_its_file_the_one_with_its_lines_gets_it() {
    let shop = Workshop::inline();
    carry_out(&shop, VAGUE, &["src/prices.rs"]);
    shop.git("stash");
    shop.by_hand("one", &["src/prices.rs"], "Speed up the catalogue another way");
    shop.git("checkout main");
    shop.git("stash pop");
    let pr = branch_off(&shop, "two");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_rebase_of_the_last_task_is_not_the_work_but_an_amendment_is() {
    let shop = Workshop::inline();
    let earlier = shop.with("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z");
    earlier.git("checkout -b last");
    earlier.edit(&["src/prices.rs"]);
    earlier.commit_all("Round prices");
    let pr = shop.publish("last");
    carry_out(&shop, VAGUE, &["src/prices.rs"]);
    shop.git("commit --amend --only -m Reworded");
    shop.push();
    shop.assert_stays("Speed up the catalogue", "last", "queued");
    shop.git("commit --amend --all --no-edit");
    shop.push();
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn work_that_reaches_the_default_branch_ends_the_wait() {
    let shop = Workshop::new();
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.commit_all("wip");
    shop.push();
    shop.wait_for_processes();
    shop.hub.add(Pr { base: "production", ..Pr::new("main") });
    shop.by_hand("later", CACHE_FILES, "Tune the catalogue");
    shop.assert_stays("Speed up the catalogue", "main", "landed");
}

#[test]
fn a_plan_from_the_default_branch_goes_to_its_pull_request_only_if_that_was_open_then() {
    let shop = Workshop::inline();
    shop.propose("s", CACHE);
    let opened_at = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(1);
    let release = shop.hub.add(Pr { base: "production", opened_at, ..Pr::new("main") });
    assert!(shop.run("sync").ok().contains("was opened after"));
    shop.assert_stays("Cache prices", "main", "queued");
    shop.hub.edit(release, |pr| pr.opened_at -= jiff::SignedDuration::from_secs(60));
    shop.propose("t", AUDIT);
    assert_eq!(shop.posted(YEARLY), [release]);
}

#[test]
fn a_forks_default_branch_has_the_pull_request_that_holds_the_work() {
    let shop = Workshop::inline();
    shop.git("remote add upstream https://github.com/acme/shop.git");
    shop.git("update-ref refs/remotes/upstream/main HEAD");
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.commit_all("wip");
    shop.push();
    shop.assert_stays("Speed up the catalogue", "main", "queued");
    let pr = shop.hub.add(Pr { head_commit: Some(shop.git("rev-parse HEAD")), ..Pr::new("main") });
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn like_plans_for_other_work_are_two_plans() {
    let shop = Workshop::inline();
    let plan = |what| {
        format!(
            "# Migrate {what} to the new queue\n\n1. Add a consumer.\n2. Move the producers.\n3. Remove the {what} cron job."
        )
    };
    let billing = shop.by_hand("billing", &["src/billing.rs"], "Start");
    shop.propose("s", &plan("billing"));
    shop.git("checkout main");
    let search = shop.by_hand("search", &["src/search.rs"], "Start");
    shop.propose("s", &plan("search"));
    assert_eq!([shop.posted("billing cron"), shop.posted("search cron")], [[billing], [search]]);
}

#[test]
fn git_that_fails_holds_the_plan() {
    let shop = Workshop::inline();
    let pr = shop.by_hand("topic", &["README.md"], "Start");
    let broken = shop.break_git();
    shop.propose("s", CACHE);
    assert!(shop.run("sync").failed().contains("cannot find the plans' work"));
    shop.assert_stays("Cache prices", "topic", "queued");
    std::fs::remove_file(broken).unwrap();
    assert_eq!(shop.posted(HOURLY), [pr]);
}
