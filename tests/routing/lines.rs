//! Which lines are a plan's work.

use super::*;

/// Yesterday's task is checked out, and its pull request is open.
fn on_the_last_tasks_branch() -> Workshop {
    let shop = Workshop::inline();
    shop.by_hand("last", &["src/mail.rs"], "Mend the footer");
    shop
}

/// Commits only these files, on a new branch from `main`, and opens its pull request.
fn ship_only(shop: &Workshop, branch: &'static str, files: &[&str]) -> usize {
    shop.git(&format!("checkout -b {branch} main"));
    shop.git(&format!("add {}", files.join(" ")));
    shop.git("commit -m wip");
    shop.publish(branch)
}

fn accepting(shop: &Workshop, number: u64, plan: &str) -> Codex {
    let mut codex = Codex::new(shop, number);
    codex.draft(plan).prompt("default", "Implement the plan.");
    codex
}

#[test]
fn the_agent_may_first_ask_whether_to_branch() {
    let shop = on_the_last_tasks_branch();
    let mut codex = approve(&shop, 1, CACHE);
    shop.assert_stays("Cache prices", "last", "queued");
    codex.prompt("default", "Yes.");
    shop.git("checkout main");
    codex.patch(CACHE_FILES).stop();
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_subagent_may_work_between_two_turns_and_be_heard_of_afterwards() {
    let shop = on_the_last_tasks_branch();
    let mut codex = approve(&shop, 1, CACHE);
    shop.git("checkout main");
    shop.edit(CACHE_FILES);
    codex.prompt("default", "Is it done?").report(CACHE_FILES).stop();
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn work_in_another_clone_goes_nowhere() {
    let shop = on_the_last_tasks_branch();
    shop.git("init ../infra");
    accepting(&shop, 1, CACHE).patch(&["../infra/src/cache.rs"]).stop();
    shop.edit(&["src/mail.rs"]);
    shop.commit_all("wip");
    shop.push();
    shop.assert_stays("Cache prices", "last", "queued");
}

#[test]
fn work_in_a_submodule_is_known_by_its_path() {
    let shop = Workshop::inline();
    shop.git("clone . ../lib");
    shop.git(&format!(
        "-c protocol.file.allow=always submodule add {}/lib lib",
        shop.home.display()
    ));
    shop.commit_all("Add the library");
    shop.push();
    accepting(&shop, 1, VAGUE).patch(&["lib/src/prices.rs"]).stop();
    shop.at("lib").commit_all("wip");
    let pr = branch_off(&shop, "bump");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn two_sessions_that_edit_one_work_tree_at_once_each_keep_their_own() {
    for is_reported in [true, false] {
        let shop = Workshop::inline();
        let mut sessions = [accepting(&shop, 1, CACHE), accepting(&shop, 2, AUDIT)];
        for (codex, files) in sessions.iter_mut().zip([CACHE_FILES, AUDIT_FILES]) {
            shop.edit(files);
            if is_reported {
                codex.report(files);
            }
        }
        for codex in &mut sessions {
            codex.stop();
        }
        let prs =
            [[ship_only(&shop, "audit", AUDIT_FILES)], [ship_only(&shop, "cache", CACHE_FILES)]];
        assert_eq!([YEARLY, HOURLY].map(|text| shop.posted(text)), prs);
        assert_eq!(shop.hub.comments().len(), 2);
    }
}

#[test]
fn what_the_user_edits_beside_reported_files_is_not_the_work() {
    let shop = Workshop::inline();
    let mut codex = accepting(&shop, 1, VAGUE);
    shop.edit(AUDIT_FILES);
    codex.patch(&["src/prices.rs"]).stop();
    ship_only(&shop, "audit", AUDIT_FILES);
    shop.assert_stays("Speed up the catalogue", "main", "queued");
}

#[test]
fn lines_that_were_in_a_file_before_the_plan_are_not_its_work() {
    let shop = Workshop::inline();
    (0..5).for_each(|_| shop.edit(&["src/prices.rs"]));
    let earlier = shop.read("src/prices.rs");
    accepting(&shop, 1, VAGUE).patch(&["src/prices.rs"]).stop();
    shop.write("src/prices.rs", earlier);
    branch_off(&shop, "earlier");
    shop.assert_stays("Speed up the catalogue", "main", "queued");
}

#[test]
fn a_tenth_of_the_lines_is_enough_only_where_the_work_was_done() {
    let files = ["a.rs", "b.rs", "c.rs", "d.rs", "e.rs", "f.rs"];
    for (branch, is_enough) in [("topic", true), ("other", false)] {
        let shop = Workshop::inline();
        shop.git("checkout -b topic");
        accepting(&shop, 1, VAGUE).patch(&files).stop();
        shop.git(&format!("checkout -B {branch}"));
        shop.git("add a.rs");
        shop.git("commit -m wip");
        shop.publish(branch);
        assert_eq!(shop.posted(HOURLY).len(), usize::from(is_enough), "{branch}");
    }
}

#[test]
fn the_commits_may_have_any_author() {
    let shop = Workshop::inline();
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.git("checkout -b topic");
    shop.with("GIT_AUTHOR_EMAIL", "agent@example.com").commit_all("wip");
    let pr = shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_no_to_a_later_offer_rejects_nothing() {
    let shop = Workshop::inline();
    carry_out(&shop, CACHE, CACHE_FILES).turn("No, forget it", nothing);
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_plan_that_is_approved_with_a_cleared_context_is_carried_out_by_the_new_session() {
    let shop = Workshop::inline();
    Codex::new(&shop, 1).draft(VAGUE);
    let prompt = format!(
        "A previous agent produced the plan below to accomplish the user's task. Implement the plan in a fresh context.\n\n{VAGUE}"
    );
    Codex::new(&shop, 2).prompt("default", &prompt).patch(&["src/prices.rs"]).stop();
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_commit_just_before_the_turn_is_not_its_work() {
    let shop = Workshop::inline();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(VAGUE);
    let footer = shop.by_hand("footer", &["src/mail.rs"], "wip");
    shop.git("checkout main");
    codex.accept(editing(CACHE_FILES));
    assert!(!shop.posted(HOURLY).contains(&footer));
}

#[test]
fn a_damaged_work_tree_does_not_stop_the_others() {
    let shop = Workshop::inline();
    shop.git("worktree add -b broken ../broken");
    let broken = shop.at("../broken");
    let mut codex = Codex::new(&broken, 2);
    codex.draft(AUDIT).prompt("default", "Implement the plan.").patch(AUDIT_FILES);
    let index = shop.dir.join(".git/worktrees/broken/index");
    let sound = std::fs::read(&index).unwrap();
    shop.write(&index, "nonsense");
    codex.stop();
    carry_out(&shop, CACHE, CACHE_FILES);
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
    assert!(shop.run("show").ok().contains("mend that work tree"));

    shop.write(&index, sound);
    broken.commit_all("wip");
    broken.push();
    let pr = shop.hub.add_pr("broken");
    assert_eq!(shop.posted(YEARLY), [pr]);
}

#[test]
fn a_licence_header_in_another_pull_request_is_not_the_work() {
    let shop = Workshop::inline();
    let header: String = (0..9).map(|it| format!("// The licence, clause {it}\n")).collect();
    let mut codex = accepting(&shop, 1, CACHE);
    codex.write("src/cache.rs", format!("{header}static PRICES: Map = Map::new();\n")).stop();
    shop.write("src/send.rs", format!("{header}fn send_the_mail() {{}}\n"));
    ship_only(&shop, "mail", &["src/send.rs"]);
    shop.settle();
    shop.git("checkout main");
    let pr = branch_off(&shop, "cache");
    assert_eq!(shop.posted(HOURLY), [pr]);
}
