//! A session does more than its plan, and the plan goes with its own work alone.

use super::*;

const BUG_REPORT: &str = "Customers have seen wrong totals in their basket since this morning.";

/// The work of a turn that commits these files on a new branch from `main`.
fn on_branch<'a>(
    branch: &'a str,
    files: &'a [&'a str],
    subject: &'a str,
) -> impl FnOnce(&Sandbox) + 'a {
    move |place| {
        place.git(&format!("checkout -b {branch} main"));
        place.edit(files);
        place.commit_all(subject);
    }
}

#[test]
fn a_second_task_in_one_of_its_files_is_no_more_of_its_work() {
    let shop = Workshop::inline();
    let claude = Claude::new(&shop);
    claude.approve(VAGUE, on_branch("one", CACHE_FILES, "wip"));
    let files = ["src/prices.rs", "src/basket.rs", "src/tax.rs", "src/totals.rs"];
    claude.turn("And the totals?", on_branch("two", &files, "wip"));
    shop.publish("two");
    shop.assert_stays("Speed up the catalogue", "one", "queued");
    shop.git("checkout one");
    let pr = shop.publish("one");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_bug_report_does_not_begin_the_plan() {
    for plan in [CACHE, VAGUE] {
        let shop = Workshop::inline();
        let mut codex = approve(&shop, 1, plan);
        codex.turn(BUG_REPORT, editing(&["src/prices.rs"]));
        branch_off(&shop, "totals");
        assert_eq!(shop.posted(HOURLY), [0; 0]);
        codex.turn("Good, back to the plan.", on_branch("topic", CACHE_FILES, "wip"));
        let pr = shop.publish("topic");
        assert_eq!(shop.posted(HOURLY), [pr]);
    }
}

#[test]
fn the_turns_after_a_side_job_are_about_that_job() {
    let shop = Workshop::inline();
    let mut codex = approve(&shop, 1, VAGUE);
    codex.turn("First fix the mail footer.", editing(&["src/mail.rs"]));
    codex.turn("Still wrong.", editing(&["src/mail.rs"]));
    branch_off(&shop, "footer");
    codex.turn("Thanks.", nothing);
    shop.assert_stays("Speed up the catalogue", "main", "queued");
}

#[test]
fn after_a_side_job_the_files_that_it_names_show_that_the_plan_is_taken_up() {
    let shop = Workshop::inline();
    let mut codex = Codex::new(&shop, 1);
    codex.draft(CACHE).turn("First fix the mail footer.", on_branch("footer", &["mail.rs"], "wip"));
    codex.turn("Now the real thing.", on_branch("topic", CACHE_FILES, "wip"));
    let pr = shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_question_on_a_branch_with_other_commits_does_not_draw_it_there() {
    let shop = Workshop::inline();
    let mut codex = approve(&shop, 1, VAGUE);
    shop.by_hand("footer", &["src/mail.rs"], "Mend the footer");
    codex.turn("What does this regex do?", nothing);
    shop.assert_stays("Speed up the catalogue", "main", "queued");
}

#[test]
fn what_the_agent_first_commits_of_the_last_task_is_not_the_work() {
    let shop = Workshop::inline();
    shop.by_hand("last", &["src/mail.rs"], "Mend the footer");
    shop.edit(&["src/mail.rs", "src/footer.rs", "src/header.rs"]);
    Claude::new(&shop).approve(VAGUE, |place| {
        place.commit_all("Finish the footer");
        place.push();
        on_branch("topic", CACHE_FILES, "wip")(place);
    });
    let pr = shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_plan_whose_work_is_thrown_away_gives_way_to_the_next_for_its_files() {
    let shop = Workshop::inline();
    carry_out(&shop, CACHE, CACHE_FILES);
    shop.git("clean -f");
    shop.git("checkout .");
    let second = "# Precompute prices\n\nFill `src/cache.rs` at night, for `src/prices.rs`.";
    Codex::new(&shop, 2).draft(second).accept(editing(CACHE_FILES));
    let pr = branch_off(&shop, "topic");
    assert_eq!(shop.posted("at night"), [pr]);
    shop.assert_stays("Cache prices", "main", "queued");
}

#[test]
fn work_that_is_thrown_away_unseen_is_not_found_in_a_commit_about_something_else() {
    for discard in [["clean -f", "checkout ."], ["commit -am wip", "checkout main"]] {
        let shop = Workshop::inline();
        shop.git("checkout -b try");
        carry_out(&shop, CACHE, CACHE_FILES);
        discard.iter().for_each(|command| drop(shop.git(command)));
        for command in ["clean -f", "checkout main", "branch -D try"] {
            shop.git(command);
        }
        shop.by_hand("totals", &["src/prices.rs"], "Round the totals");
        assert_eq!(shop.posted(HOURLY), [0; 0], "{discard:?}");
    }
}

#[test]
fn another_change_of_its_file_may_be_merged_while_the_work_is_uncommitted() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    carry_out(&shop, VAGUE, &["src/prices.rs"]);
    shop.git("stash");
    shop.git("checkout main");
    shop.edit(&["src/prices.rs"]);
    shop.commit_all("Round the totals (#7)");
    shop.push();
    shop.git("rebase main topic");
    shop.settle();
    shop.git("checkout stash -- src/prices.rs");
    shop.commit_all("wip");
    let pr = shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_branch_that_goes_on_after_its_work_was_squashed_into_main_does_not_get_it() {
    let shop = Workshop::inline();
    Claude::new(&shop).approve(VAGUE, on_branch("topic", CACHE_FILES, "wip"));
    for command in ["checkout main", "merge --squash topic", "commit -m Squashed"] {
        shop.git(command);
    }
    shop.push();
    shop.git("checkout -B topic");
    shop.edit(&["src/prices.rs"]);
    shop.commit_all("wip");
    shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [0; 0]);
}
