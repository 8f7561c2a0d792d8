//! The work is found whatever the user does with it between the turn and the push.

use super::*;

#[track_caller]
fn assert_goes_to_a_new_branch(shop: &Workshop) {
    let pr = branch_off(shop, "topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn most_of_its_files_may_be_deleted_or_reverted() {
    let shop = Workshop::inline();
    carry_out(&shop, VAGUE, &["src/prices.rs", "src/mail.rs", "bench.py", "times.txt"]);
    shop.git("clean -f");
    shop.git("checkout src/mail.rs");
    assert_goes_to_a_new_branch(&shop);
}

#[test]
fn a_builds_output_does_not_crowd_it_out() {
    let shop = Workshop::inline();
    Codex::new(&shop, 1).draft(VAGUE).accept(|place| {
        (0..600).for_each(|number| drop(place.write(format!("build/{number}.o"), "")));
        place.edit(CACHE_FILES);
    });
    shop.write(".gitignore", "build/");
    assert_goes_to_a_new_branch(&shop);
}

#[test]
fn it_may_lie_in_a_hidden_folder_that_the_plan_names() {
    let shop = Workshop::inline();
    let plan = format!("# Run the tests\n\nWrite `.circleci/config.yml`. {HOURLY}");
    carry_out(&shop, &plan, &[".circleci/config.yml"]);
    assert_goes_to_a_new_branch(&shop);
}

#[test]
fn a_stash_that_was_applied_may_be_kept() {
    for file in ["src/prices.rs", "src/cache.rs"] {
        let shop = Workshop::inline();
        carry_out(&shop, VAGUE, &[file]);
        shop.git("stash --include-untracked");
        shop.git("stash apply");
        assert_goes_to_a_new_branch(&shop);
    }
}

/// This is how Jujutsu leaves a change that is pushed while it is still being edited.
#[test]
fn it_may_be_committed_and_still_look_uncommitted() {
    let shop = Workshop::inline();
    shop.git("checkout --detach");
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.commit_all("wip");
    shop.git_with_remote("push origin HEAD:refs/heads/topic");
    shop.git("reset HEAD~");
    let pr = shop.hub.add_pr("topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn it_may_be_amended_into_an_older_commit_on_another_branch() {
    let shop = Workshop::inline();
    let earlier = shop.with("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z");
    earlier.git("checkout -b draft");
    earlier.edit(&["src/mail.rs"]);
    earlier.commit_all("Start");
    carry_out(&shop, VAGUE, &["src/prices.rs"]);
    shop.git("checkout -b topic");
    shop.git("commit --amend --all --no-edit");
    let pr = shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn its_commit_may_outlive_its_branch() {
    for is_seen_missing in [false, true] {
        let shop = Workshop::inline();
        shop.git("checkout -b draft");
        carry_out(&shop, VAGUE, &["src/prices.rs"]);
        shop.commit_all("wip");
        shop.settle();
        let commit = shop.git("rev-parse HEAD");
        shop.git("checkout main");
        shop.git("branch -D draft");
        if is_seen_missing {
            shop.settle();
        }
        shop.git("checkout -b topic");
        shop.git(&format!("cherry-pick {commit}"));
        let pr = shop.publish("topic");
        assert_eq!(shop.posted(HOURLY), [pr]);
    }
}

#[test]
fn the_agent_may_be_quit_in_the_middle_of_it() {
    for (file, is_the_work) in [("src/cache.rs", true), ("src/mail.rs", false)] {
        let shop = Workshop::inline();
        shop.git("checkout -b topic");
        Codex::new(&shop, 1).draft(VAGUE).prompt("default", "Implement the plan.");
        shop.edit(&[file]);
        shop.commit_all("wip");
        shop.publish("topic");
        assert_eq!(shop.posted(HOURLY).len(), usize::from(is_the_work), "{file}");
    }
}

#[test]
fn it_may_be_pushed_to_a_url() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.git(&format!("config branch.topic.pushRemote {}", crate::common::REMOTE));
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.commit_all("wip");
    shop.git("push ../remote.git topic");
    let pr = shop.hub.add(Pr { head_commit: Some(shop.git("rev-parse HEAD")), ..Pr::new("topic") });
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn it_may_be_new_files_that_git_filters_or_does_not_diff() {
    let shop = Workshop::inline();
    shop.git("config filter.store.clean true");
    shop.write(".git/info/attributes", "*.csv filter=store\n*.svg -diff\n");
    carry_out(&shop, VAGUE, &["prices.csv", "logo.svg"]);
    shop.git("checkout -b data");
    shop.git("add prices.csv");
    shop.git("commit -m wip");
    let data = shop.publish("data");
    assert_eq!(shop.posted(HOURLY), [data]);
    shop.git("checkout main");
    let logo = branch_off(&shop, "logo");
    assert_eq!(shop.posted("More work on"), [logo]);
}
