//! The first pull request with a plan's work gets the plan, and each other one gets a link.

use super::*;
use crate::common::hub::Forge;
use crate::delivery::Backend;

const PHASES: &str = "# Cache and audit\n\n1. Phase 1: `src/cache.rs` and `src/prices.rs`.\n\
    2. Phase 2: `src/audit.rs` and `src/login.rs`.\n3. Evict entries hourly.";

fn workshop(on: &Backend) -> Workshop {
    let shop = Workshop::on(on.forge, &on.client);
    shop.user_config("[pipeline]\ndelivery = 'inline'");
    shop
}

/// Asserts where the plan is, and which pull requests have one link to it.
#[track_caller]
fn assert_linked(shop: &Workshop, first: usize, others: &[usize]) {
    assert_eq!(shop.posted(HOURLY), [first]);
    assert_eq!(shop.posted(&format!("{}#", shop.hub.url(first))), others);
    assert_eq!(shop.hub.comments().len(), 1 + others.len());
}

#[test]
fn a_comment_that_was_cut_or_deleted_in_the_browser_gets_no_link() {
    for is_deleted in [false, true] {
        let shop = Workshop::inline();
        let mut codex = carry_out(&shop, PHASES, CACHE_FILES);
        let first = branch_off(&shop, "one");
        shop.settle();
        let comment = &shop.hub.comments()[0];
        if is_deleted {
            shop.hub.delete_comment(comment.id);
        } else {
            shop.hub.edit_comment(comment.id, &comment.body.replace("and audit", ""));
        }
        shop.squash(first, "one");
        codex.turn("Now phase 2.", editing(AUDIT_FILES));
        branch_off(&shop, "two");
        assert_eq!(shop.posted("Cache and audit"), [0; 0]);
    }
}

cases! {
    fn a_later_phase_gets_a_link_and_the_next_task_does_not(on) {
        let shop = workshop(on);
        let mut codex = carry_out(&shop, PHASES, CACHE_FILES);
        let first = branch_off(&shop, "one");
        shop.settle();
        shop.squash(first, "one");
        codex.turn("Now phase 2.", editing(AUDIT_FILES));
        let second = branch_off(&shop, "two");
        assert_linked(&shop, first, &[second]);
        shop.squash(second, "two");
        codex.turn("Now mend the mail footer.", editing(&["src/mail.rs"]));
        branch_off(&shop, "footer");
        assert_linked(&shop, first, &[second]);
    }

    fn the_rest_of_a_stack_gets_a_link_only_where_it_has_lines_of_its_own(on) {
        let shop = workshop(on);
        carry_out(&shop, PHASES, &[CACHE_FILES, AUDIT_FILES].concat());
        let mut prs = Vec::new();
        for (branch, base, files) in [("one", "main", CACHE_FILES), ("two", "one", AUDIT_FILES), ("three", "two", &["README.md"])] {
            shop.git(&format!("checkout -b {branch}"));
            if branch == "three" {
                shop.edit(files);
            }
            shop.git(&format!("add {}", files.join(" ")));
            shop.git("commit -m wip");
            shop.push();
            prs.push((branch, base));
        }
        let [_, second, first] = [2, 1, 0].map(|it| shop.hub.add(Pr { base: prs[it].1, ..Pr::new(prs[it].0) }));
        assert_linked(&shop, first, &[second]);
    }

    fn a_pull_request_that_was_merged_before_the_next_look_gets_its_plan(on) {
        let shop = workshop(on);
        let mut codex = carry_out(&shop, CACHE, CACHE_FILES);
        let first = branch_off(&shop, "work");
        shop.squash(first, "work");
        shop.git("checkout work");
        shop.git("merge main -m Merge");
        shop.user_config("[pipeline]\ndelivery = 'manual'");
        codex.draft(AUDIT).accept(editing(AUDIT_FILES));
        shop.commit_all("wip");
        let second = shop.publish("work");
        shop.user_config("[pipeline]\ndelivery = 'inline'");
        assert_eq!([HOURLY, YEARLY].map(|text| shop.posted(text)), [[first], [second]]);
        assert_eq!(shop.hub.comments().len(), 2);
    }
}

const GITHUB: &Backend = &Backend::stand_in(Forge::GitHub);

#[test]
fn a_pull_request_that_replaces_a_closed_one_gets_a_link() {
    let shop = workshop(GITHUB);
    carry_out(&shop, CACHE, CACHE_FILES);
    let first = branch_off(&shop, "one");
    shop.settle();
    shop.hub.edit(first, |pr| pr.state = "CLOSED");
    shop.git("checkout -b two");
    let second = shop.publish("two");
    assert_linked(&shop, first, &[second]);
}

#[test]
fn a_pull_request_that_is_merged_into_the_one_below_is_not_credited_with_its_lines() {
    let shop = workshop(GITHUB);
    carry_out(&shop, CACHE, CACHE_FILES);
    let first = branch_off(&shop, "one");
    let upper = shop.by_hand("two", &["src/mail.rs"], "Mend the footer");
    shop.hub.edit(upper, |pr| pr.base = "one");
    shop.git("checkout one");
    shop.git("merge --no-ff two -m Merge");
    shop.hub.merge(upper, &[&shop.git("rev-parse HEAD")]);
    shop.push();
    assert_linked(&shop, first, &[]);
    shop.with("GIT_COMMITTER_NAME", "Other").git("rebase --force-rebase main");
    shop.push();
    assert_linked(&shop, first, &[]);
}

#[test]
fn somebody_elses_merged_pull_request_gets_nothing() {
    let shop = workshop(GITHUB);
    carry_out(&shop, CACHE, CACHE_FILES);
    let pr = branch_off(&shop, "work");
    shop.hub.edit(pr, |pr| pr.author = "bob");
    shop.squash(pr, "work");
    assert_eq!(shop.posted(HOURLY), [0; 0]);
}

#[test]
fn retracting_the_plan_takes_its_links_along_and_a_hold_keeps_new_ones_back() {
    let shop = workshop(GITHUB);
    carry_out(&shop, CACHE, CACHE_FILES);
    let first = branch_off(&shop, "one");
    shop.settle();
    shop.git("checkout -b two");
    let second = shop.publish("two");
    assert_linked(&shop, first, &[second]);
    let id = shop.id_of("Cache prices");
    shop.run(&format!("hold {id}")).ok();
    shop.git("checkout -b three");
    shop.publish("three");
    assert_linked(&shop, first, &[second]);
    shop.run(&format!("retract {id}")).ok();
    shop.settle();
    assert!(shop.hub.comments().is_empty());
}

#[test]
fn a_posted_plan_keeps_a_watcher_only_while_a_third_of_its_lines_is_on_no_pull_request() {
    let shop = Workshop::new();
    carry_out(&shop, PHASES, &[CACHE_FILES, AUDIT_FILES].concat());
    shop.git("checkout -b one");
    shop.git(&format!("add {}", CACHE_FILES.join(" ")));
    shop.git("commit -m wip");
    let first = shop.publish("one");
    shop.hub.wait_for_text(HOURLY);
    shop.git("checkout -b two");
    shop.commit_all("wip");
    shop.push();
    let second = shop.hub.add(Pr { base: "one", ..Pr::new("two") });
    shop.hub.wait_for_comments(2);
    shop.wait_for_processes();
    assert_linked(&shop, first, &[second]);
}
