//! What the author's own clone tells, and the notes that its deliveries write.

use super::*;
use crate::common::rollout::Rollout;
use crate::common::tagged;
use crate::common::workshop::*;

const PLACE: &str = "src/cache.rs:1";

fn with_notes() -> Workshop {
    let shop = Workshop::new();
    shop.user_config("[pipeline]\ndelivery = 'inline'\nsinks = ['github', 'notes']");
    shop
}

/// A session plans the cache and builds it, with one commit for each file.
fn build(shop: &Workshop, prompt: &str) {
    let mut codex = Codex::new(shop, 1);
    codex.prompt("plan", prompt).say("Redis or memory?").stop();
    codex.prompt("plan", "Redis, since Northwind complained").say("When should it ship?").stop();
    codex.prompt("plan", "before my surgery").say(&tagged(CACHE)).stop();
    codex.prompt("default", "Implement the plan.").patch(CACHE_FILES).stop();
    for file in CACHE_FILES {
        shop.git(&format!("add {file}"));
        shop.git("commit -m wip");
    }
}

fn land(shop: &Workshop) {
    shop.push();
    shop.settle();
}

/// All that `why` prints about a line, in each of its forms.
fn told(shop: &Sandbox) -> String {
    let forms = ["", "--full", "--json", "--json --full"];
    forms.map(|form| shop.run(&format!("why {PLACE} {form}")).ok()).concat()
}

fn notes(shop: &Sandbox) -> String {
    shop.git("log --notes=plans --format=%N")
}

#[test]
fn work_that_never_had_a_pull_request_is_answered_here_as_a_comment_would() {
    let shop = Workshop::inline();
    build(&shop, "Plan it.");
    let files = || {
        let listing = ["-type", "f", "-printf", "%p %T@\\n"];
        shop.command("find").arg(".").args(listing).output().unwrap().stdout
    };
    for is_pushed in [false, true] {
        if is_pushed {
            land(&shop);
        }
        let before = (shop.hub.requests(), files());
        let said = told(&shop);
        let id = format!("stored here as {}", shop.id_of("Cache prices"));
        assert_says(&said, &[&id, "> Redis or memory?  Redis …", "> 1. Add an LRU map", HOURLY]);
        assert!(!["Northwind", "surgery", "ship"].iter().any(|it| said.contains(it)), "{said}");
        assert_eq!(titles(&shop, "src/prices.rs:2"), ["Cache prices"]);
        assert!(before == (shop.hub.requests(), files()), "it has asked or written");
    }
    assert_eq!(titles(&shop, "src/prices.rs:1"), [""; 0]);
}

#[test]
fn a_plan_that_is_kept_back_gives_only_its_id_and_gets_no_note() {
    for (prompt, command) in
        [("Plan it. #private", "show"), ("Do not post the plan.", "show"), ("Plan it.", "hold")]
    {
        let shop = with_notes();
        build(&shop, prompt);
        shop.run(command).ok();
        land(&shop);
        assert_only_id(&shop);
    }
}

#[track_caller]
fn assert_only_id(shop: &Workshop) {
    let said = told(shop);
    assert_says(&said, &[&format!("Plan {} is kept back", shop.id_of("Cache prices"))]);
    assert!(!["Cache", "LRU", "Redis"].iter().any(|it| said.contains(it)), "{said}");
    assert_eq!(notes(shop), "");
}

#[test]
fn a_mark_that_no_hook_saw_and_an_ignored_plan_file_keep_it_back_too() {
    let shop = with_notes();
    build(&shop, "Plan it. #later");
    let transcript = shop.home.join(".codex").join(Rollout::new(&shop, 1000).name);
    shop.write(&transcript, shop.read(&transcript).replace("#later", "#private"));
    assert_only_id(&shop);
    land(&shop);
    assert_only_id(&shop);

    let shop = with_notes();
    shop.write(".git/info/exclude", "PLAN.md");
    Codex::new(&shop, 1).writes(&[("PLAN.md", CACHE)]).builds(CACHE_FILES);
    shop.commit_all("wip");
    assert_only_id(&shop);
    land(&shop);
    assert_only_id(&shop);
}

#[test]
fn a_retracted_plan_gives_only_its_id() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    build(&shop, "Plan it.");
    shop.publish("topic");
    shop.settle();
    assert_eq!(why(&shop, PLACE)["plans"][0]["source"], "pull_request");
    shop.run(&format!("retract {}", shop.id_of("Cache prices"))).ok();
    assert_only_id(&shop);
}

#[test]
fn a_posted_plan_is_told_by_its_comment_alone() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    build(&shop, "Plan it.");
    shop.publish("topic");
    shop.settle();
    for command in ["checkout main", "merge --squash topic", "commit -m Squashed"] {
        shop.git(command);
    }
    land(&shop);
    let plans = why(&shop, "--commit HEAD")["plans"].take();
    assert!(
        plans.as_array().unwrap().len() == 1 && plans[0]["source"] == "pull_request",
        "{plans}"
    );

    shop.hub.delete_comment(shop.hub.comments()[0].id);
    let said = told(&shop);
    assert_says(&said, &[&format!("Plan {} was posted, but", shop.id_of("Cache prices"))]);
    assert!(!["Cache", "LRU", "Redis"].iter().any(|it| said.contains(it)), "{said}");
}

#[test]
fn a_commit_with_a_private_plan_and_another_gives_each_its_own_files() {
    let shop = Workshop::inline();
    Codex::new(&shop, 1).draft(CACHE).builds(CACHE_FILES);
    Codex::new(&shop, 2).prompt("default", "#private").stop().draft(AUDIT).builds(AUDIT_FILES);
    shop.commit_all("wip");
    let counts = |file: &str| {
        let answer = why(&shop, file);
        ["plans", "withheld"].map(|list| answer[list].as_array().unwrap().len())
    };
    assert_eq!([counts(CACHE_FILES[0]), counts(AUDIT_FILES[0])], [[1, 0], [0, 1]]);
}

#[test]
fn it_follows_work_that_was_never_posted_through_a_rebase_and_a_squash() {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    build(&shop, "Plan it.");
    shop.settle();
    shop.git("checkout main");
    commit_line(&shop, "src/mail.rs", "send_the_mail_at_once();");
    shop.git("rebase main topic");
    assert_eq!(titles(&shop, PLACE), ["Cache prices"]);
    for command in
        ["checkout main", "merge --squash topic", "commit -m Squashed", "branch -D topic"]
    {
        shop.git(command);
    }
    assert_eq!(titles(&shop, PLACE), ["Cache prices"]);
    land(&shop);
    assert_eq!(titles(&shop, PLACE), ["Cache prices"]);
    for command in ["commit --amend -m Reworded", "update-ref refs/remotes/origin/main main"] {
        shop.git(command);
    }
    assert_eq!(titles(&shop, PLACE), ["Cache prices"]);
    assert_eq!(titles(&shop, "src/mail.rs:2"), [""; 0]);
}

#[test]
fn a_plan_in_the_archive_answers() {
    let shop = Workshop::inline();
    build(&shop, "Plan it.");
    land(&shop);
    shop.by_hand("topic", &["README.md"], "Start");
    shop.user_config("[pipeline]\ndelivery = 'manual'");
    (0..20).for_each(|number| shop.propose(&format!("s{number}"), &format!("# Task {number}")));
    shop.wait_for_processes();
    shop.run("sync").ok();
    crate::store::age(&shop, 8);
    shop.settle();
    assert!(!shop.state().contains(HOURLY));
    assert_eq!(titles(&shop, PLACE), ["Cache prices"]);
}

#[test]
fn plans_that_wait_no_more_cost_no_walk_of_the_history() {
    let shop = Workshop::inline();
    build(&shop, "Plan it.");
    land(&shop);
    commit_line(&shop, "src/mail.rs", "send_the_mail_at_once();");
    shop.push();
    shop.wrap("git", "echo \"$@\" >> ~/calls");
    assert_eq!(titles(&shop, PLACE), ["Cache prices"]);
    assert_eq!(shop.read("../calls").lines().count(), 3);
    assert_eq!(titles(&shop, "src/mail.rs:2"), [""; 0]);
    assert!(!shop.read("../calls").contains("--branches"));
}

#[test]
fn each_commit_of_work_that_went_straight_to_the_default_branch_gets_a_note_until_retracted() {
    let shop = with_notes();
    build(&shop, "Plan it.");
    shop.settle();
    assert_eq!(notes(&shop), "", "it is not pushed yet");
    land(&shop);
    shop.settle();
    assert_eq!(notes(&shop).matches(HOURLY).count(), 2);
    assert!(notes(&shop).contains("Redis …") && !notes(&shop).contains("Northwind"));

    shop.git("clone -c remote.origin.fetch=+refs/notes/*:refs/notes/origin/* . ../teammate");
    for place in [PLACE, "src/prices.rs:2"] {
        let plans = why(&shop.at("../teammate"), place)["plans"].take();
        assert_eq!(
            (&plans[0]["title"], &plans[0]["source"]),
            (&json!("Cache prices"), &json!("note"))
        );
    }
    shop.run(&format!("retract {}", shop.id_of("Cache prices"))).ok();
    shop.settle();
    assert_only_id(&shop);
}

#[test]
fn work_in_a_later_push_gets_a_note_too_unless_the_plan_is_private_by_then() {
    for (later_prompt, count) in [("Go on.", 2), ("Go on. #private", 1)] {
        let shop = with_notes();
        let mut codex = Codex::new(&shop, 1);
        codex.draft(CACHE);
        for (prompt, file) in ["Implement the plan.", later_prompt].into_iter().zip(CACHE_FILES) {
            codex.prompt("default", prompt).patch(&[file]).stop();
            shop.commit_all("wip");
            shop.push();
            shop.reply("another", "Hello.");
        }
        assert_eq!(notes(&shop).matches(HOURLY).count(), count, "{later_prompt}");
    }
}

#[test]
fn work_that_a_pull_request_brought_gets_no_note() {
    for is_seen_open in [true, false] {
        let shop = with_notes();
        shop.git("checkout -b topic");
        build(&shop, "Plan it.");
        let pr = shop.publish("topic");
        if is_seen_open {
            shop.settle();
        }
        shop.squash(pr, "topic");
        assert_eq!((shop.posted(HOURLY), shop.posted(HOURLY)), (vec![pr], vec![pr]));
        assert_eq!(notes(&shop), "");
    }
}
