//! The ways in which people work, each with the default settings and no command of ours.

use super::*;

#[test]
fn the_agent_has_quit_and_the_pull_request_is_opened_from_another_branch() {
    let shop = Workshop::new();
    shop.git("checkout -b feature");
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.commit_all("wip");
    shop.push();
    shop.git("checkout main");
    shop.hub.wait_for_requests(crate::common::hub::Op::FindPr, 1);
    shop.assert_lands(HOURLY, shop.hub.add_pr("feature"));
}

#[test]
fn planned_and_built_on_main_and_branched_afterwards() {
    let shop = Workshop::new();
    Claude::new(&shop).approve(VAGUE, editing(CACHE_FILES));
    shop.assert_lands(HOURLY, branch_off(&shop, "topic"));
    let route = &shop.plan("Speed up the catalogue")["route"];
    assert_eq!(route, "`topic` has the lines that were changed for it");
}

#[test]
fn committed_on_main_by_accident() {
    let shop = Workshop::new();
    Claude::new(&shop).approve(VAGUE, |place| {
        place.edit(CACHE_FILES);
        place.commit_all("wip");
    });
    shop.git("branch topic");
    shop.git("reset --hard origin/main");
    shop.git("checkout topic");
    shop.assert_lands(HOURLY, shop.publish("topic"));
}

#[test]
fn a_hotfix_comes_first_in_the_same_session() {
    for plan in [CACHE, VAGUE] {
        let shop = Workshop::new();
        let mut codex = approve(&shop, 1, plan);
        codex.turn("First fix the broken mail footer, on a hotfix branch.", |place| {
            place.git("checkout -b hotfix");
            place.edit(&["src/mail.rs"]);
            place.commit_all("Fix the footer");
        });
        codex.turn("Push it.", Sandbox::push);
        shop.hub.add_pr("hotfix");
        assert_eq!(shop.posted(HOURLY), [0; 0]);
        codex.turn("Now go ahead with the plan.", |place| {
            place.git("checkout -b topic main");
            place.edit(CACHE_FILES);
            place.commit_all("wip");
        });
        shop.assert_lands(HOURLY, shop.publish("topic"));
    }
}

#[test]
fn a_hotfix_by_hand_comes_first() {
    let shop = Workshop::new();
    approve(&shop, 1, CACHE);
    shop.by_hand("hotfix", &["src/prices.rs"], "Fix a rounding error");
    shop.assert_stays("Cache prices", "main", "queued");
    shop.git("checkout main");
    shop.assert_lands(HOURLY, shop.by_hand("topic", CACHE_FILES, "Add a price cache"));
}

#[test]
fn two_plans_from_main_get_a_work_tree_and_a_new_session_each() {
    let shop = Workshop::new();
    approve(&shop, 1, CACHE);
    approve(&shop, 2, AUDIT);
    let build = |number, branch: &'static str, files: &[&str], subject: &str| {
        shop.git(&format!("worktree add -b {branch} ../{branch}"));
        let tree = shop.at(format!("../{branch}"));
        Codex::new(&tree, number).turn("Build what we planned.", editing(files));
        tree.commit_all(subject);
        tree.push();
        shop.hub.add_pr(branch)
    };
    let audit = build(3, "one", AUDIT_FILES, "Audit each login");
    let cache = build(4, "two", CACHE_FILES, "Cache the prices");
    shop.assert_lands(YEARLY, audit);
    shop.assert_lands(HOURLY, cache);
}

#[test]
fn planned_on_the_last_tasks_branch_and_the_agent_branches() {
    let shop = Workshop::new();
    shop.by_hand("last", &["src/prices.rs"], "Round prices");
    Claude::new(&shop).approve(VAGUE, |place| {
        place.git("checkout -b next main");
        place.edit(CACHE_FILES);
        place.commit_all("wip");
    });
    shop.assert_lands(HOURLY, shop.publish("next"));
}

#[test]
fn planned_and_built_on_the_last_tasks_branch_and_i_branch() {
    let shop = Workshop::new();
    shop.by_hand("last", &["src/prices.rs"], "Round prices");
    carry_out(&shop, CACHE, CACHE_FILES);
    shop.assert_stays("Cache prices", "last", "queued");
    shop.assert_lands(HOURLY, branch_off(&shop, "next"));
}

#[test]
fn planned_on_develop_which_later_has_a_release_pull_request() {
    let shop = Workshop::new();
    shop.git("checkout -b develop");
    shop.push();
    approve(&shop, 1, AUDIT);
    carry_out_as(&shop, 2, VAGUE);
    shop.git("checkout -b topic");
    shop.commit_all("wip");
    shop.push();
    shop.assert_lands(HOURLY, shop.hub.add(Pr { base: "develop", ..Pr::new("topic") }));
    shop.git("checkout develop");
    shop.git("merge --no-ff -m Merge topic");
    shop.publish("develop");
    assert_eq!(shop.posted(HOURLY), [1]);
    shop.assert_stays("Audit logins", "develop", "queued");
}

fn carry_out_as(shop: &Workshop, number: u64, plan: &str) {
    Codex::new(shop, number).draft(plan).accept(editing(CACHE_FILES));
}

#[test]
fn rebased_squashed_and_renamed() {
    let shop = Workshop::new();
    shop.git("checkout -b draft");
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.git("add src/cache.rs");
    shop.git("commit -m one");
    shop.commit_all("two");
    shop.git("checkout main");
    shop.edit(&["README.md"]);
    shop.commit_all("Reword the readme");
    shop.push();
    for command in ["rebase main draft", "reset --soft main", "commit -m all", "branch -m final"] {
        shop.git(command);
    }
    shop.assert_lands(HOURLY, shop.publish("final"));
}

#[test]
fn planned_in_one_agent_and_pasted_into_another() {
    let shop = Workshop::new();
    Codex::new(&shop, 1).draft(VAGUE);
    shop.git("checkout -b topic");
    Claude::new(&shop).turn(&format!("Implement this:\n\n{VAGUE}"), editing(CACHE_FILES));
    shop.commit_all("wip");
    shop.assert_lands(HOURLY, shop.publish("topic"));
}

#[test]
fn of_four_drafts_with_the_pull_request_open_only_the_accepted_one_goes() {
    let shop = Workshop::new();
    let pr = shop.by_hand("topic", &["README.md"], "Start");
    let mut codex = Codex::new(&shop, 1);
    for period in ["by the minute", "daily", "weekly", "hourly"] {
        codex.draft(&CACHE.replace("hourly", period));
    }
    shop.assert_stays("Cache prices", "topic", "pending");
    codex.accept(editing(CACHE_FILES));
    shop.commit_all("wip");
    shop.assert_stays("Cache prices", "topic", "queued");
    shop.push();
    shop.assert_lands(HOURLY, pr);
    assert_eq!((shop.hub.comments().len(), shop.hub.count("Evict entries")), (1, 1));
}

#[test]
fn a_yes_in_my_own_words_counts_once_the_plan_is_carried_out() {
    let shop = Workshop::new();
    Codex::new(&shop, 1).draft(VAGUE).turn("Yes, do it", editing(CACHE_FILES));
    shop.assert_lands(HOURLY, branch_off(&shop, "topic"));
    assert_eq!(shop.plan("Speed up the catalogue")["status"], "accepted");
}

#[test]
fn escape_on_the_dialog_and_then_go_ahead() {
    let shop = Workshop::new();
    Claude::new(&shop).present(CACHE).turn("go ahead", editing(CACHE_FILES));
    shop.assert_lands(HOURLY, branch_off(&shop, "topic"));
}

#[test]
fn a_plan_that_is_given_up_goes_nowhere() {
    let shop = Workshop::new();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE).turn("Forget that plan, only fix the typo", editing(&["src/prices.rs"]));
    codex.turn("Thanks, and format it.", editing(&["src/prices.rs"]));
    branch_off(&shop, "typo");
    shop.assert_stays("Cache prices", "main", "pending");
}
