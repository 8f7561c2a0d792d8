//! A plan follows the work: every case of the rule, and every "never", against real git.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::common::rollout::Rollout;
use crate::common::{REMOTE, Sandbox};

const PLAN: &str = "# Cache prices\n\nKeep the list for a minute.";

fn planned_on_main() -> Sandbox {
    let sandbox = Sandbox::on_main().printing();
    sandbox.propose("s", PLAN);
    sandbox
}

fn accepted_on_main() -> Sandbox {
    let sandbox = planned_on_main();
    sandbox.accept("s");
    sandbox
}

#[track_caller]
fn posts(sandbox: &Sandbox) -> bool {
    sandbox.run("sync").ok().contains("Keep the list for a minute.")
}

fn hours_later(sandbox: &Sandbox, hours: i64) -> Sandbox {
    let then = Timestamp::now() + SignedDuration::from_hours(hours);
    sandbox.with("GIT_COMMITTER_DATE", format!("{} +0000", then.as_second()))
}

#[test]
fn it_follows_its_session_to_a_new_branch_with_its_decisions() {
    let sandbox = Sandbox::on_main().printing();
    sandbox.reply("s", "Which store should hold it?");
    sandbox.prompt("s", "Memory");
    sandbox.propose("s", PLAN);
    sandbox.git("checkout -b feature");
    sandbox.reply("s", "Made the branch.");
    let comment = sandbox.run("sync").ok();
    assert!(comment.contains("Cache prices") && comment.contains("Memory"), "{comment}");
}

#[test]
fn it_follows_its_session_into_a_linked_work_tree() {
    let sandbox = planned_on_main();
    sandbox.git("worktree add -b feature ../linked");
    let linked = sandbox.at("../linked");
    linked.prompt("s", "Go on here.");
    assert!(posts(&linked));
    assert!(!linked.dir.join(".agent-plan.json").exists());
}

#[test]
fn it_follows_its_session_days_later() {
    let sandbox = planned_on_main();
    hours_later(&sandbox, 50).git("checkout -b feature");
    sandbox.prompt("s", "Go on.");
    assert!(posts(&sandbox));
}

#[test]
fn an_accepted_plan_follows_to_the_next_new_branch_however_it_is_made() {
    for commands in [
        &["checkout -b feature"][..],
        &["switch -c feature main"],
        &["branch feature", "checkout feature"],
        &["update-ref refs/remotes/origin/main HEAD", "checkout -b feature origin/main"],
        &["checkout -b draft", "branch -m feature"],
    ] {
        let sandbox = accepted_on_main();
        commands.iter().for_each(|command| drop(sandbox.git(command)));
        sandbox.commit();
        assert!(posts(&sandbox), "{commands:?}");
    }
}

#[test]
fn a_plan_that_was_not_accepted_is_held_until_it_is_named() {
    let sandbox = planned_on_main();
    let id = sandbox.items()[0]["id"].as_str().unwrap().to_owned();
    sandbox.git("checkout -b feature");
    sandbox.prompt("another session", "Hello");
    assert!(!posts(&sandbox));
    assert!(sandbox.run("show").ok().contains(&format!("`plan-to-git sync {id}` posts it here")));
    assert!(sandbox.run(&format!("sync {id}")).ok().contains("Keep the list"));
}

#[test]
fn it_moves_once() {
    let sandbox = accepted_on_main();
    sandbox.git("checkout -b first");
    sandbox.git("checkout -b second main");
    assert!(!posts(&sandbox));
    sandbox.prompt("s", "Something else.");
    assert!(!posts(&sandbox));
    sandbox.git("checkout first");
    assert!(posts(&sandbox));
}

#[test]
fn it_does_not_skip_a_next_branch_that_was_deleted() {
    let sandbox = accepted_on_main();
    sandbox.git("checkout -b first");
    sandbox.git("checkout main");
    sandbox.git("branch -D first");
    sandbox.git("checkout -b second");
    assert!(!posts(&sandbox));
}

#[test]
fn acceptance_carries_it_for_a_day() {
    for (hours, follows) in [(23, true), (25, false)] {
        let sandbox = accepted_on_main();
        hours_later(&sandbox, hours).git("checkout -b feature");
        assert_eq!(posts(&sandbox), follows, "after {hours} hours");
    }
}

#[test]
fn it_stays_once_work_is_committed_on_the_default_branch() {
    let sandbox = accepted_on_main();
    sandbox.commit();
    sandbox.git("checkout -b feature");
    sandbox.prompt("s", "Now something else.");
    assert!(!posts(&sandbox));
}

#[test]
fn a_later_commit_on_the_default_branch_does_not_call_it_back() {
    let sandbox = accepted_on_main();
    sandbox.git("checkout -b feature");
    sandbox.git("checkout main");
    sandbox.commit();
    sandbox.git("checkout feature");
    assert!(posts(&sandbox));
}

#[test]
fn a_pull_is_no_commit() {
    let sandbox = accepted_on_main();
    sandbox.git("clone . ../upstream");
    sandbox.at("../upstream").commit();
    sandbox.git("pull --ff-only ../upstream main");
    sandbox.git("checkout -b feature");
    assert!(posts(&sandbox));
}

#[test]
fn it_never_moves_to_an_older_branch() {
    let sandbox = Sandbox::on_main().printing();
    sandbox.git("branch older");
    sandbox.propose("s", PLAN);
    sandbox.accept("s");
    sandbox.git("checkout older");
    sandbox.prompt("s", "Go on.");
    assert!(!posts(&sandbox));
}

#[test]
fn it_never_moves_to_a_branch_made_from_another() {
    let sandbox = Sandbox::on_main().printing();
    sandbox.git("branch older");
    sandbox.propose("s", PLAN);
    sandbox.accept("s");
    sandbox.git("checkout older");
    sandbox.git("checkout -b stacked");
    sandbox.prompt("s", "Go on.");
    assert!(!posts(&sandbox));
}

#[test]
fn it_never_moves_to_a_checkout_of_somebody_elses_branch() {
    for commands in [
        ["update-ref refs/remotes/origin/theirs HEAD", "checkout theirs"],
        ["fetch . main:theirs", "checkout theirs"],
        ["fetch . main", "checkout -b theirs FETCH_HEAD"],
    ] {
        let sandbox = accepted_on_main();
        commands.iter().for_each(|command| drop(sandbox.git(command)));
        sandbox.prompt("s", "Review this.");
        assert!(!posts(&sandbox), "{commands:?}");
        sandbox.git("checkout main");
        sandbox.git("checkout -b mine");
        assert!(posts(&sandbox), "{commands:?}");
    }
}

#[test]
fn it_never_leaves_a_branch_that_is_not_the_default() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", PLAN);
    sandbox.accept("s");
    sandbox.git("checkout -b stacked");
    sandbox.prompt("s", "Go on.");
    assert!(!posts(&sandbox));
}

#[test]
fn the_remote_says_which_branch_is_the_default() {
    let sandbox = Sandbox::offline();
    sandbox.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/feature");
    sandbox.propose("s", PLAN);
    sandbox.accept("s");
    sandbox.git("checkout -b work");
    assert!(posts(&sandbox));
}

#[test]
fn it_follows_from_a_detached_head_and_its_commits() {
    let sandbox = Sandbox::offline();
    sandbox.git("checkout --detach");
    sandbox.propose("s", PLAN);
    sandbox.commit();
    sandbox.git("checkout -b work");
    sandbox.prompt("s", "Go on.");
    assert!(posts(&sandbox));
}

#[test]
fn it_follows_from_an_unborn_branch() {
    let sandbox = Sandbox::unborn().printing();
    sandbox.propose("s", PLAN);
    sandbox.git("checkout -b feature");
    sandbox.commit();
    sandbox.prompt("s", "Go on.");
    assert!(posts(&sandbox));
}

#[test]
fn an_accepted_plan_follows_into_a_work_tree_made_for_it() {
    let sandbox = accepted_on_main();
    sandbox.git("worktree add -b feature ../linked");
    assert!(posts(&sandbox.at("../linked")));
}

#[test]
fn it_never_moves_to_another_sessions_work_tree() {
    let sandbox = accepted_on_main();
    sandbox.git("worktree add -b other ../linked");
    let linked = sandbox.at("../linked");
    linked.prompt("another session", "A different job.");
    assert!(!posts(&linked));
    sandbox.git("checkout -b feature");
    assert!(posts(&sandbox));
}

#[test]
fn it_never_leaves_a_work_tree_in_which_work_has_begun() {
    let sandbox = accepted_on_main();
    sandbox.write("cache.rs", "");
    sandbox.git("add cache.rs");
    sandbox.git("worktree add -b other ../linked");
    assert!(!posts(&sandbox.at("../linked")));
}

#[test]
fn it_never_moves_to_the_new_branch_of_an_older_work_tree() {
    let sandbox = Sandbox::on_main().printing();
    hours_later(&sandbox, -1).git("worktree add --detach ../linked");
    sandbox.propose("s", PLAN);
    sandbox.accept("s");
    let linked = sandbox.at("../linked");
    linked.git("checkout -b other main");
    assert!(!posts(&linked));
}

#[test]
fn it_follows_renames_past_a_new_branch_of_the_old_name() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", PLAN);
    sandbox.git("branch -m second");
    sandbox.git("branch -m third");
    sandbox.git("checkout -b feature main");
    assert!(!posts(&sandbox));
    sandbox.git("checkout third");
    assert!(posts(&sandbox));
}

#[test]
fn a_deleted_branchs_plans_never_pass_to_a_new_one_of_its_name() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", PLAN);
    for command in ["checkout main", "branch -D feature", "checkout -b feature"] {
        sandbox.git(command);
    }
    assert!(!posts(&sandbox));
    assert!(sandbox.run("show").ok().contains("its branch was deleted"));
    assert!(!sandbox.run("render").ok().contains("Cache prices"));
}

#[test]
fn a_plan_proposed_again_brings_its_decisions_from_a_deleted_branch() {
    let sandbox = Sandbox::offline();
    sandbox.reply("s", "Which store should hold it?");
    sandbox.prompt("s", "Memory");
    sandbox.propose("s", PLAN);
    sandbox.git("checkout -b second main");
    sandbox.git("branch -D feature");
    assert!(!posts(&sandbox));
    sandbox.propose("s", PLAN);
    assert!(sandbox.run("sync").ok().contains("Memory"));
}

#[test]
fn it_stays_with_its_branch_through_a_rebase_gc_and_an_expired_reflog() {
    let sandbox = Sandbox::offline();
    sandbox.commit();
    sandbox.with("GIT_SEQUENCE_EDITOR", "echo break >>").git("rebase -i main");
    sandbox.propose("s", PLAN);
    for command in ["rebase --continue", "gc", "reflog expire --expire=all --all"] {
        sandbox.git(command);
    }
    assert!(posts(&sandbox));
}

#[test]
fn a_plan_proposed_again_takes_the_new_branch_only_while_it_is_unposted() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", PLAN);
    sandbox.git("checkout -b second main");
    sandbox.propose("t", PLAN);
    assert!(posts(&sandbox));
    sandbox.git("checkout feature");
    assert!(!posts(&sandbox));
    sandbox.propose("u", PLAN);
    assert!(!posts(&sandbox));
}

#[test]
fn it_follows_where_git_keeps_its_refs_in_a_reftable() {
    let sandbox = Sandbox::unborn().printing();
    let init = ["init", "--ref-format=reftable", "-b", "main", "../table"];
    if !sandbox.command("git").args(init).output().unwrap().status.success() {
        return eprintln!("skipped: reftables need git 2.45");
    }
    let sandbox = sandbox.at("../table");
    sandbox.commit();
    sandbox.propose("s", PLAN);
    sandbox.accept("s");
    hours_later(&sandbox, 1).git("checkout -b feature");
    assert!(posts(&sandbox));
}

#[test]
fn the_next_new_branch_wins_even_if_no_hook_ran_on_it() {
    let sandbox = accepted_on_main();
    sandbox.git("checkout -b first");
    sandbox.git("checkout -b second main");
    sandbox.prompt("s", "Something else.");
    assert!(!posts(&sandbox));
    sandbox.git("checkout first");
    assert!(posts(&sandbox));
}

/// A session that plans on `main`, then has a turn on each of these new branches, an hour apart.
fn history_through(branches: &[&str], accepted: bool) -> Sandbox {
    let sandbox = Sandbox::unborn().printing();
    hours_later(&sandbox, -20).commit();
    let ago = |hours: i64| Timestamp::now() - SignedDuration::from_hours(hours);
    let mut codex = Rollout::with_header(&sandbox, 1, json!({"git": {"branch": "main"}}));
    codex.at = ago(10);
    codex.propose(PLAN);
    if accepted {
        codex.turn("default", "Implement the plan.").end();
    }
    for (hours, branch) in (0..5).map(|n| 9 - 2 * n).zip(branches) {
        hours_later(&sandbox, -hours).git(&format!("checkout -b {branch} main"));
        codex.at = ago(hours - 1);
        codex.turn("default", "Go on.").say("Done.").end();
    }
    codex.save();
    sandbox
}

#[track_caller]
fn imports(sandbox: &Sandbox) -> bool {
    sandbox.run("import-codex").ok();
    posts(sandbox)
}

#[test]
fn an_imported_plan_follows_its_session_or_its_acceptance() {
    assert!(imports(&history_through(&["feature"], false)));
    for accepted in [true, false] {
        let sandbox = history_through(&[], accepted);
        sandbox.git("checkout -b feature");
        assert_eq!(imports(&sandbox), accepted);
    }
}

#[test]
fn an_imported_plan_moves_once_even_if_its_branch_is_gone() {
    let sandbox = history_through(&["first", "second"], true);
    assert!(!imports(&sandbox));
    sandbox.git("branch -D first");
    assert!(!imports(&sandbox));
}

#[test]
fn an_import_never_gives_a_removed_work_trees_plan_to_a_new_branch_of_its_name() {
    let sandbox = Sandbox::unborn().printing();
    hours_later(&sandbox, -20).commit();
    let git = json!({"branch": "fix", "repository_url": REMOTE});
    let mut codex =
        Rollout::with_header(&sandbox, 1, json!({"cwd": sandbox.home.join("removed"), "git": git}));
    codex.at = Timestamp::now() - SignedDuration::from_hours(10);
    codex.propose(PLAN).save();
    sandbox.git("checkout -b fix");
    assert!(!imports(&sandbox));
}
