//! `show`, `doctor` and the agent's notice say the same of a plan in each state.

use serde_json::Value;

use crate::common::workshop::*;
use crate::common::{Sandbox, stop};

const TITLE: &str = "Cache prices";

type Scene = fn(&Workshop);

const STATES: &[(&str, Scene)] = &[
    ("a draft", |shop| _ = Codex::new(shop, 1).draft(CACHE)),
    ("accepted, and not begun", |shop| _ = Codex::new(shop, 1).draft(CACHE).accept(nothing)),
    ("built, and not committed", build),
    ("committed", |shop| {
        build(shop);
        shop.commit_all("wip");
    }),
    ("pushed, with no pull request", |shop| {
        build(shop);
        shop.commit_all("wip");
        shop.push();
    }),
    ("posted", |shop| {
        build(shop);
        shop.commit_all("wip");
        shop.publish("topic");
    }),
    ("pushed to the default branch", |shop| {
        shop.git("checkout main");
        build(shop);
        shop.commit_all("wip");
        shop.push();
    }),
    ("private", |shop| {
        shop.prompt("s", "Plan it. #private");
        shop.propose("s", CACHE);
    }),
    ("asked to be kept off", |shop| {
        shop.prompt("s", "Plan it, but do not post the plan.");
        shop.propose("s", CACHE);
    }),
    ("on hold", |shop| {
        shop.run("hold").ok();
        shop.propose("s", CACHE);
    }),
    ("on somebody else's pull request", |shop| {
        shop.push();
        let pr = shop.hub.add_pr("topic");
        shop.hub.edit(pr, |pr| pr.author = "bob");
        shop.propose("s", CACHE);
    }),
    ("logged out", |shop| {
        shop.hub.log_out();
        shop.propose("s", CACHE);
    }),
];

fn build(shop: &Workshop) {
    Codex::new(shop, 1).draft(CACHE).accept(editing(CACHE_FILES));
}

fn notice(sandbox: &Sandbox) -> String {
    let said = sandbox.pipe("hook --source codex --notify", stop("t", "Done.").to_string()).ok();
    let said: Value = serde_json::from_str(&said).unwrap_or_default();
    said["systemMessage"].as_str().unwrap_or("(none)").to_owned()
}

fn doctor(sandbox: &Sandbox) -> String {
    let report = sandbox.run("doctor").stdout;
    let line = report.lines().find(|line| line.contains(TITLE));
    line.unwrap_or("(nothing waits)").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Replaces the digits of dates and times.
fn timeless(text: &str) -> String {
    let year = jiff::Timestamp::now().strftime("%Y-").to_string();
    let words = text.split_inclusive([' ', '\n']).map(|word| match word.starts_with(&year) {
        true => word.replace(|c: char| c.is_ascii_digit(), "0"),
        false => word.to_owned(),
    });
    words.collect()
}

#[test]
fn show_doctor_and_the_notice_agree() {
    let mut all = String::new();
    for (name, scene) in STATES {
        let shop = Workshop::inline();
        shop.git("checkout -b topic");
        scene(&shop);
        shop.settle();
        let said = format!(
            "## {name}\n\n{}doctor: {}\nnotice: {}\n\n",
            shop.run("show").ok(),
            doctor(&shop),
            notice(&shop)
        );
        all += &timeless(&said).replace(&shop.id_of(TITLE), "ID______");
    }
    insta::assert_snapshot!(all);
}
