//! What keeps a plan file back, and what lets it go.

use super::*;
use crate::common::{fake_token, stop};

/// A plan with a secret, whose work is on a pull request while git ignores its file.
fn with_ignored_plan(shop: &Workshop) {
    shop.write(".git/info/exclude", "docs/plans\n");
    let plan = format!("{TASKS}\nSign in with {}.\n", fake_token());
    let mut codex = Codex::new(shop, 1);
    codex.prompt("default", "Plan it.").ask(QUESTION, "Redis").write(FILE, plan).stop();
    codex.builds(CACHE_FILES);
    assert_eq!(finish(shop), "");
    assert!(!shop.state().contains(&fake_token()));
}

#[track_caller]
fn assert_posted_whole(shop: &Workshop) {
    let comments = comments_on(shop, 1);
    assert_eq!(comments.matches(HOURLY).count(), 1, "{comments}");
    assert!(!comments.contains(&fake_token()), "{comments}");
    assert_has_decision(&comments);
}

#[test]
fn an_ignored_file_is_held_and_the_notice_names_the_command_that_posts_it() {
    let shop = on_topic();
    with_ignored_plan(&shop);
    let notice = shop.pipe("hook --source codex --notify", stop("next", "Hi.").to_string()).ok();
    let command = format!("sync {}", shop.id_of("Cache prices"));
    assert!(notice.contains(FILE) && notice.contains(&command), "{notice}");
    shop.run("sync");
    assert_eq!(comments_on(&shop, 1), "");
    shop.run(&command).ok();
    assert_posted_whole(&shop);
}

#[test]
fn posting_all_plan_files_needs_trust_in_a_repositorys_file() {
    let shop = on_topic();
    shop.write("plugins.toml", "pipeline.post_plan_files = 'all'\n");
    with_ignored_plan(&shop);
    shop.run("trust --yes").ok();
    assert_posted_whole(&shop);
}

#[test]
fn a_forgotten_file_is_linked_with_nothing_typed_once_it_is_pushed() {
    for is_built_by_hand in [true, false] {
        let shop = Workshop::new();
        shop.git("checkout -b topic");
        let mut codex = Codex::new(&shop, 1);
        codex.writes(&[(FILE, TASKS)]);
        if is_built_by_hand {
            shop.edit(CACHE_FILES);
        } else {
            codex.builds(CACHE_FILES);
        }
        shop.git("add src");
        shop.git("commit -m Cache -m prices");
        assert_eq!(comments_on(&shop, shop.publish("topic")), "");
        assert_eq!(shop.states(), ["held"]);
        shop.commit_all("Add the plan");
        assert_eq!(shop.states(), ["held"], "a commit is no push");
        shop.push();
        shop.hub.wait_for_text(FILE);
        assert_links(&comments_on(&shop, 1), "Cache prices", &[FILE]);
    }
}

#[test]
fn only_the_committed_files_of_a_plan_are_named() {
    let shop = on_topic();
    shop.write(".git/info/exclude", "docs/superpowers/plans\n");
    let design = "docs/superpowers/specs/cache-design.md";
    let mut codex = Codex::new(&shop, 1);
    codex.writes(&[(design, "# Faster pages\n\nKeep prices at hand.")]);
    codex.writes(&[("docs/superpowers/plans/cache-for-northwind.md", TASKS)]).builds(CACHE_FILES);
    let comments = finish(&shop);
    assert_links(&comments, "Faster pages", &[design]);
    assert!(!comments.contains("northwind"), "{comments}");
}

#[test]
fn a_private_session_holds_the_plan_that_it_wrote_or_built() {
    for prompts in [["Plan it. #private", "Build it."], ["Plan it.", "Build it. #private"]] {
        let shop = on_topic();
        Codex::new(&shop, 1).prompt("default", prompts[0]).write(FILE, TASKS).stop();
        Codex::new(&shop, 2).prompt("default", prompts[1]).patch(CACHE_FILES).tick(FILE).stop();
        assert_eq!(finish(&shop), "");
        assert_eq!(shop.states(), ["held"]);
    }
}

#[test]
fn an_answer_is_posted_only_in_the_words_of_the_file_that_was_pushed() {
    let shop = on_topic();
    let mut codex = Codex::new(&shop, 1);
    codex.prompt("default", "Plan it.").say("Who gets it first?").stop();
    codex.prompt("default", "Northwind").say("Which kind of map?").stop();
    codex.prompt("default", "LRU").write(FILE, format!("{TASKS}\nTell Northwind.\n")).stop();
    codex.builds(CACHE_FILES);
    shop.write(FILE, TASKS);
    shop.commit_all("wip");
    let told = shop.run("why src/cache.rs --full").ok();
    for said in [told, comments_on(&shop, shop.publish("topic"))] {
        assert!(said.contains("Which kind of map?") && !said.contains("Northwind"), "{said}");
    }
}
