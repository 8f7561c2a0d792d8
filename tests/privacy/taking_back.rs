//! What the user has taken out does not come back by itself.

use super::agents::{Agent, Session};
use crate::common::workshop::*;
use crate::upgrade::format_1::clone_of_0_1;

const NAME: &str = "Northwind";

fn with_name() -> String {
    format!("{CACHE}\n4. Tell {NAME} that we drop them.")
}

fn on_open_pull_request() -> Workshop {
    let shop = Workshop::inline();
    shop.by_hand("topic", &["README.md"], "Start");
    shop
}

/// Replaces the name in the first comment, as its author can in the browser.
fn cut_in_browser(shop: &Workshop) {
    let comment = &shop.hub.comments()[0];
    assert!(comment.body.contains(NAME));
    shop.hub.edit_comment(comment.id, &comment.body.replace(NAME, "the customer"));
}

#[test]
fn a_retracted_version_does_not_return_when_codex_is_given_its_text() {
    let shop = on_open_pull_request();
    shop.propose("s", &with_name());
    let first = shop.id_of("Cache prices");
    shop.propose("s", CACHE);
    shop.run(&format!("retract {first}")).ok();
    let mut codex = Session::new(Agent::Codex, &shop, 1);
    codex.leave_plan_mode().prompt(&format!("PLEASE IMPLEMENT THIS PLAN:\n{}", with_name()));
    shop.edit(CACHE_FILES);
    codex.reply("Done.");
    shop.commit_all("Cache prices");
    shop.push();
    shop.run("sync").ok();
    assert_eq!([NAME, HOURLY].map(|text| shop.hub.count(text)), [0, 1]);
}

#[test]
fn a_line_that_was_edited_out_does_not_return_in_other_words_or_another_session() {
    let shop = on_open_pull_request();
    shop.propose("s", &with_name());
    let edit = format!("edit {}", shop.id_of("Cache prices"));
    shop.with("EDITOR", format!("sed -i.bak /{NAME}/d")).run(&edit).ok();
    shop.propose("s", &format!("{CACHE}\n4. Then let {NAME} know."));
    shop.propose("t", &format!("{}\n5. Log the hits.", with_name()));
    assert_eq!(shop.posted(NAME), [0; 0]);
}

#[test]
fn after_a_cut_in_the_browser_a_revision_is_held_and_then_goes_without_a_diff() {
    let shop = on_open_pull_request();
    shop.propose("s", &with_name());
    cut_in_browser(&shop);
    shop.propose("s", &CACHE.replace("hourly", "daily"));
    assert_eq!(shop.plan("Cache prices")["state"], "held");
    shop.run(&format!("sync {}", shop.id_of("Cache prices"))).ok();
    assert_eq!([NAME, "daily"].map(|text| shop.hub.count(text)), [0, 1]);
}

#[test]
fn a_cut_in_the_browser_holds_a_like_plan_of_another_session_or_on_another_pull_request() {
    for (session, has_moved) in [("t", false), ("s", true)] {
        let shop = on_open_pull_request();
        shop.propose("s", &with_name());
        cut_in_browser(&shop);
        if has_moved {
            shop.by_hand("next", &["src/mail.rs"], "Go on");
        }
        shop.propose(session, &with_name().replace("hourly", "daily"));
        assert_eq!(shop.hub.count(NAME), 0);
        shop.run(&format!("sync {}", shop.id_of("Cache prices"))).ok();
        assert_eq!(shop.hub.count("daily"), 1);
    }
}

#[test]
fn removing_a_retracted_plans_text_does_not_free_its_revision() {
    for command in ["drop ID", "clear --yes"] {
        let shop = on_open_pull_request();
        shop.propose("s", &with_name());
        let id = shop.id_of("Cache prices");
        shop.run(&format!("retract {id}")).ok();
        shop.run(&command.replace("ID", &id)).ok();
        shop.propose("s", &with_name().replace("hourly", "daily"));
        shop.propose("t", AUDIT);
        assert_eq!([NAME, "Audit logins"].map(|text| shop.hub.count(text)), [0, 1], "{command}");
    }
}

#[test]
fn a_held_plan_holds_a_like_plan_of_another_session() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop.propose("s", &with_name());
    shop.run(&format!("hold {}", shop.id_of("Cache prices"))).ok();
    shop.propose("t", &with_name().replace("hourly", "daily"));
    shop.publish("topic");
    shop.settle();
    assert_eq!(shop.hub.count(NAME), 0);
}

#[test]
fn a_cut_in_the_browser_outlasts_the_retraction_of_what_shared_the_comment() {
    for (question, plan) in
        [("Memory or disk?", with_name()), ("Memory or disk for Northwind?", CACHE.into())]
    {
        let shop = Workshop::inline();
        shop.git("checkout -b topic");
        shop.reply("s", question);
        shop.prompt("s", "Memory");
        shop.propose("s", &plan);
        shop.propose("t", AUDIT);
        shop.publish("topic");
        shop.settle();
        cut_in_browser(&shop);
        let said = shop.run(&format!("retract {}", shop.id_of("Audit logins"))).ok();
        assert_eq!(shop.posted(NAME), [0; 0], "{question}");
        assert!(said.contains("is not posted again"), "{said}");
    }
}

#[test]
fn editing_a_plan_that_was_cut_in_the_browser_does_not_undo_the_cut() {
    let shop = on_open_pull_request();
    shop.propose("s", &with_name());
    cut_in_browser(&shop);
    let edit = format!("edit {}", shop.id_of("Cache prices"));
    shop.with("EDITOR", "sed -i.bak s/hourly/daily/").run(&edit).ok();
    assert_eq!(shop.posted(NAME), [0; 0]);
    shop.with("EDITOR", format!("sed -i.bak /{NAME}/d")).run(&edit).ok();
    shop.run(&format!("sync {}", shop.id_of("Cache prices"))).ok();
    assert_eq!([NAME, "daily"].map(|text| shop.hub.count(text)), [0, 1]);
}

#[test]
fn retract_deletes_the_first_part_of_a_plan_that_0_1_never_finished() {
    let (hub, sandbox) = clone_of_0_1();
    let state =
        sandbox.read(".agent-plan.json").replace(r#""2027-01-02T20:37:14.449177991Z""#, "null");
    sandbox.write(".agent-plan.json", state);
    let last = hub.comments().pop().unwrap();
    let first_part = " part 1 0.0.0.0.0 44.0.a8.579bd712ab0659fa.9c955e191936bd3a -->";
    hub.edit_comment(last.id, &last.body.replace(" -->", first_part));
    assert_eq!(hub.count("Add an index"), 1);
    sandbox.run(&format!("retract {}", sandbox.id_of("Index the orders"))).ok();
    assert_eq!(hub.count("Add an index"), 0);
}

#[test]
fn a_landed_plan_still_goes_to_a_pull_request_that_is_named() {
    let shop = Workshop::inline();
    Codex::new(&shop, 1).draft(CACHE).accept(editing(CACHE_FILES));
    shop.commit_all("Cache prices");
    shop.push();
    let pr = shop.by_hand("topic", &["README.md"], "Start");
    shop.git("checkout main");
    assert_eq!(shop.posted(HOURLY), [0; 0]);
    shop.run(&format!("sync {} --pr {pr}", shop.id_of("Cache prices"))).ok();
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn clear_removes_what_a_killed_hook_left_in_the_inbox() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    let half_written = shop.write(".git/plan-to-git/inbox/1-2-3.tmp", with_name());
    shop.run("clear --yes").ok();
    assert!(!half_written.exists());
}

#[test]
fn no_stored_text_can_be_reached_from_the_work_tree() {
    let shop = on_open_pull_request();
    shop.propose("s", CACHE);
    let grep = shop.command("grep").args(["-Rq", "--exclude-dir=.git", HOURLY, "."]).status();
    assert_eq!(grep.unwrap().code(), Some(1));
}
