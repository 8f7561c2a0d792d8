//! A marked plan with no work to go by: it stays with its branch, or follows its session.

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

fn planned_on_feature() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", PLAN);
    sandbox
}

#[track_caller]
fn assert_posts(sandbox: &Sandbox) {
    let said = sandbox.run("sync").ok();
    assert!(said.contains("Keep the list for a minute."), "{said}");
}

/// Asserts that `sync` does not post the plan here, and where it is instead.
#[track_caller]
fn assert_stays(sandbox: &Sandbox, branch: &str, state: &str) {
    assert!(sandbox.run("sync").ok().starts_with("Nothing to post."));
    let plan = sandbox.plan("Cache prices");
    assert_eq!((&plan["branch"], &plan["state"]), (&json!(branch), &json!(state)), "{plan:#}");
}

fn hours_later(sandbox: &Sandbox, hours: i64) -> Sandbox {
    let then = Timestamp::now() + SignedDuration::from_hours(hours);
    sandbox.with("GIT_COMMITTER_DATE", format!("{} +0000", then.as_second()))
}

fn run_all(sandbox: &Sandbox, commands: &[&str]) {
    commands.iter().for_each(|command| drop(sandbox.git(command)));
}

#[test]
fn it_follows_its_session_to_a_new_branch_with_its_decisions() {
    let sandbox = Sandbox::on_main().printing();
    sandbox.reply("s", "Memory or disk?");
    sandbox.prompt("s", "Memory");
    sandbox.propose("s", PLAN);
    sandbox.git("checkout -b feature");
    sandbox.reply("s", "Made the branch.");
    let comment = sandbox.run("sync").ok();
    assert!(comment.contains("Cache prices") && comment.contains("Memory"), "{comment}");
}

#[test]
fn it_follows_its_session_however_the_branch_is_made() {
    for commands in [
        &["switch -c feature main"][..],
        &["branch feature", "checkout feature"],
        &["update-ref refs/remotes/origin/feature HEAD", "checkout feature"],
        &["-c core.logAllRefUpdates=false checkout -b feature"],
    ] {
        let sandbox = planned_on_main();
        run_all(&sandbox, commands);
        sandbox.prompt("s", "Go on.");
        sandbox.git("branch -m renamed");
        sandbox.prompt("s", "Go on.");
        assert_posts(&sandbox);
    }
}

#[test]
fn it_follows_its_session_into_a_linked_work_tree() {
    let sandbox = planned_on_main();
    sandbox.git("worktree add -b feature ../linked");
    let linked = sandbox.at("../linked");
    linked.prompt("s", "Go on here.");
    assert_posts(&linked);
    assert!(!linked.dir.join(".agent-plan.json").exists());
}

#[test]
fn it_follows_its_session_days_later() {
    let sandbox = planned_on_main();
    hours_later(&sandbox, 50).git("checkout -b feature");
    sandbox.prompt("s", "Go on.");
    assert_posts(&sandbox);
}

#[test]
fn it_follows_its_session_from_any_branch_that_has_had_no_commit_since() {
    let sandbox = planned_on_feature();
    sandbox.git("checkout -b stacked");
    sandbox.prompt("s", "Go on.");
    assert_posts(&sandbox);
}

#[test]
fn a_new_branch_alone_does_not_draw_it() {
    let sandbox = planned_on_main();
    sandbox.accept("s");
    sandbox.git("checkout -b feature");
    sandbox.prompt("another session", "Hello");
    assert_stays(&sandbox, "main", "queued");
    let id = sandbox.id_of("Cache prices");
    assert!(sandbox.run("show").ok().contains(&format!("`plan-to-git sync {id}` posts it here")));
    assert!(sandbox.run(&format!("sync {id}")).ok().contains("Keep the list"));
}

#[test]
fn it_stays_on_the_first_branch_to_which_its_session_went() {
    let sandbox = planned_on_main();
    for branch in ["first", "second"] {
        sandbox.git(&format!("checkout -b {branch} main"));
        sandbox.prompt("s", "Go on.");
    }
    assert_stays(&sandbox, "first", "queued");
}

#[test]
fn it_stays_once_its_own_branch_has_had_a_commit() {
    let sandbox = planned_on_main();
    sandbox.commit();
    sandbox.git("checkout -b feature");
    sandbox.prompt("s", "Go on.");
    assert_stays(&sandbox, "main", "queued");
}

#[test]
fn a_later_commit_on_its_own_branch_does_not_call_it_back() {
    let sandbox = planned_on_main();
    sandbox.git("checkout -b feature");
    sandbox.prompt("s", "Go on.");
    sandbox.git("checkout main");
    sandbox.commit();
    sandbox.git("checkout feature");
    assert_posts(&sandbox);
}

#[test]
fn a_pull_is_no_commit() {
    let sandbox = planned_on_main();
    sandbox.git("clone . ../upstream");
    sandbox.at("../upstream").with("GIT_COMMITTER_EMAIL", "forge@example.com").commit();
    run_all(&sandbox, &["pull --ff-only ../upstream main", "checkout -b feature"]);
    sandbox.prompt("s", "Go on.");
    assert_posts(&sandbox);
}

#[test]
fn it_never_follows_to_an_older_branch_or_to_one_made_from_that() {
    for commands in [&["checkout older"][..], &["checkout -b stacked older"]] {
        let sandbox = Sandbox::on_main().printing();
        run_all(
            &sandbox,
            &[
                "checkout -b older",
                "commit --allow-empty --date=2020-01-01 -m old",
                "checkout main",
            ],
        );
        sandbox.propose("s", PLAN);
        run_all(&sandbox, commands);
        sandbox.prompt("s", "Go on.");
        assert_stays(&sandbox, "main", "queued");
    }
}

#[test]
fn it_follows_from_a_detached_head_and_its_commits() {
    let sandbox = Sandbox::offline();
    sandbox.git("checkout --detach");
    sandbox.propose("s", PLAN);
    sandbox.commit();
    sandbox.git("checkout -b work");
    sandbox.prompt("s", "Go on.");
    assert_posts(&sandbox);
}

#[test]
fn it_follows_from_an_unborn_branch() {
    let sandbox = Sandbox::unborn().printing();
    sandbox.propose("s", PLAN);
    sandbox.git("checkout -b feature");
    sandbox.commit();
    sandbox.prompt("s", "Go on.");
    assert_posts(&sandbox);
}

#[test]
fn it_follows_renames_past_a_new_branch_of_the_old_name() {
    let sandbox = planned_on_feature();
    run_all(&sandbox, &["branch -m second", "branch -m third", "checkout -b feature main"]);
    assert_stays(&sandbox, "third", "queued");
    sandbox.git("checkout third");
    assert_posts(&sandbox);
}

#[test]
fn a_revision_after_a_rename_is_still_a_revision() {
    let sandbox = planned_on_feature();
    assert_posts(&sandbox);
    sandbox.git("branch -m renamed");
    sandbox.propose("s", &format!("{PLAN} Log each miss."));
    assert!(sandbox.run("sync").ok().contains("revision 2"));
}

#[test]
fn a_deleted_branchs_plans_never_pass_to_a_new_one_of_its_name() {
    let sandbox = planned_on_feature();
    run_all(&sandbox, &["checkout main", "branch -D feature", "checkout -b feature"]);
    assert_stays(&sandbox, "feature", "held");
    assert!(sandbox.run("show").ok().contains("its branch was deleted"));
    assert!(!sandbox.run("render").ok().contains("Cache prices"));
}

#[test]
fn a_branch_that_is_reset_and_used_for_other_work_starts_empty() {
    for commands in [
        &["checkout -B feature main"][..],
        &["reset --hard main"],
        &["reset --hard main", "reflog expire --expire=all --all"],
    ] {
        let sandbox = Sandbox::offline();
        sandbox.edit(&["cache.rs"]);
        sandbox.commit_all("wip");
        sandbox.propose("s", PLAN);
        run_all(&sandbox, commands);
        sandbox.edit(&["mail.rs"]);
        sandbox.commit_all("Fix the footer");
        assert_stays(&sandbox, "feature", "held");
        assert_eq!(sandbox.states(), [""; 0], "{commands:?}");
    }
}

#[test]
fn a_squash_is_no_reset() {
    let sandbox = planned_on_feature();
    sandbox.edit(&["cache.rs"]);
    sandbox.commit_all("wip");
    run_all(&sandbox, &["reset --soft main", "commit -m all"]);
    assert_posts(&sandbox);
}

#[test]
fn a_plan_proposed_again_brings_its_decisions_from_a_deleted_branch() {
    let sandbox = Sandbox::offline();
    sandbox.reply("s", "Memory or disk?");
    sandbox.prompt("s", "Memory");
    sandbox.propose("s", PLAN);
    run_all(&sandbox, &["checkout -b second main", "branch -D feature"]);
    assert_stays(&sandbox, "feature", "held");
    sandbox.propose("s", PLAN);
    assert!(sandbox.run("sync").ok().contains("Memory"));
}

#[test]
fn it_stays_with_its_branch_through_a_rebase_gc_and_an_expired_reflog() {
    let sandbox = Sandbox::offline();
    sandbox.commit();
    sandbox.with("GIT_SEQUENCE_EDITOR", "echo break >>").git("rebase -i main");
    sandbox.propose("s", PLAN);
    run_all(&sandbox, &["rebase --continue", "gc", "reflog expire --expire=all --all"]);
    assert_posts(&sandbox);
}

#[test]
fn a_plan_proposed_again_takes_the_new_branch_only_while_it_is_unposted() {
    let sandbox = planned_on_feature();
    sandbox.git("checkout -b second main");
    sandbox.propose("t", PLAN);
    assert_posts(&sandbox);
    sandbox.git("checkout feature");
    assert_stays(&sandbox, "second", "posted");
    sandbox.propose("u", PLAN);
    assert_stays(&sandbox, "second", "posted");
}

/// A session that plans on `main`, then has a turn on each of these new branches, an hour apart.
fn history_through(branches: &[&str]) -> Sandbox {
    let sandbox = Sandbox::unborn().printing();
    hours_later(&sandbox, -20).commit();
    let ago = |hours: i64| Timestamp::now() - SignedDuration::from_hours(hours);
    let mut codex = Rollout::with_header(&sandbox, 1, json!({"git": {"branch": "main"}}));
    codex.at = ago(10);
    codex.propose(PLAN).turn("default", "Implement the plan.").end();
    for (hours, branch) in (0..5).map(|n| 9 - 2 * n).zip(branches) {
        hours_later(&sandbox, -hours).git(&format!("checkout -b {branch} main"));
        codex.at = ago(hours - 1);
        codex.turn("default", "Go on.").say("Done.").end();
    }
    codex.save();
    sandbox
}

#[track_caller]
fn assert_imports_nothing(sandbox: &Sandbox) {
    let said = sandbox.run("import-codex").ok();
    assert!(said.contains("Added 0 plans") && said.contains("1 from other branches"), "{said}");
    assert!(sandbox.run("show --all").ok().starts_with("Nothing is stored"));
}

#[test]
fn an_imported_plan_follows_its_session() {
    let sandbox = history_through(&["feature"]);
    sandbox.run("import-codex").ok();
    assert_posts(&sandbox);

    let sandbox = history_through(&[]);
    sandbox.git("checkout -b feature");
    assert_imports_nothing(&sandbox);
}

#[test]
fn an_imported_plan_moves_once_even_if_its_branch_is_gone() {
    let sandbox = history_through(&["first", "second"]);
    assert_imports_nothing(&sandbox);
    sandbox.git("branch -D first");
    assert_imports_nothing(&sandbox);
}

#[test]
fn an_import_never_gives_a_removed_work_trees_plan_to_another_branch() {
    for (folder, is_left_over) in
        [("../removed", false), (".claude/worktrees/x", false), (".claude/worktrees/x", true)]
    {
        let sandbox = Sandbox::unborn().printing();
        hours_later(&sandbox, -20).commit();
        hours_later(&sandbox, -19).git("checkout -b feature");
        let git = json!({"branch": "fix", "repository_url": REMOTE});
        let mut codex =
            Rollout::with_header(&sandbox, 1, json!({"cwd": sandbox.dir.join(folder), "git": git}));
        codex.at = Timestamp::now() - SignedDuration::from_hours(10);
        codex.propose(PLAN).save();
        if is_left_over {
            std::fs::create_dir_all(sandbox.dir.join(folder)).unwrap();
        }
        assert_imports_nothing(&sandbox);
        sandbox.git("checkout -b fix");
        assert_imports_nothing(&sandbox);
    }
}
