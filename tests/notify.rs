//! What a hook with `--notify` tells the user, and what `show` says about a plan that waits.

use serde_json::Value;

use crate::common::hub::{Fault, Op};
use crate::common::workshop::*;
use crate::common::{Sandbox, stop, tagged};

/// Ends a turn, and returns the message that the agent would show.
#[track_caller]
fn told(sandbox: &Sandbox, reply: &str) -> Option<String> {
    let stdout = sandbox.pipe("hook --source codex --notify", stop("s", reply).to_string()).ok();
    assert!(stdout.lines().count() <= 1, "{stdout}");
    let line: Value = serde_json::from_str(stdout.lines().next()?).unwrap();
    Some(line["systemMessage"].as_str().unwrap().to_owned())
}

fn on_topic() -> Workshop {
    let shop = Workshop::inline();
    shop.git("checkout -b topic");
    shop
}

#[test]
fn saving_and_posting_are_each_said_once() {
    let shop = on_topic();
    let saved = "plan-to-git: Saved \"Cache prices\" (goes by itself): it goes to the pull request of `topic`.";
    assert_eq!(told(&shop, &tagged(CACHE)).as_deref(), Some(saved));
    assert_eq!(told(&shop, &tagged(CACHE)), None);
    shop.hub.add_pr("topic");
    shop.settle();
    let url = shop.plan("Cache prices")["sent"]["github"]["url"].as_str().unwrap().to_owned();
    assert_eq!(
        told(&shop, "Done."),
        Some(format!("plan-to-git: Posted \"Cache prices\" to {url}"))
    );
    assert_eq!(told(&shop, "Done."), None);
}

#[test]
fn a_client_that_is_logged_out_is_said_once_with_its_command() {
    let shop = on_topic();
    shop.hub.log_out();
    assert!(told(&shop, &tagged(CACHE)).unwrap().contains("gh auth login"));
    assert_eq!(told(&shop, "Done."), None);
}

#[test]
fn a_hold_is_said_with_the_command_that_lifts_it() {
    let shop = on_topic();
    shop.prompt("s", "Plan the fix. #private");
    let message = told(&shop, &tagged(CACHE)).unwrap();
    let command = format!("`plan-to-git sync {}`", shop.id_of("Cache prices"));
    assert!(message.contains("private") && message.matches(&command).count() == 1, "{message}");
    assert_eq!(told(&shop, "Done."), None);
}

#[test]
fn a_title_stays_text() {
    let message = told(&on_topic(), &tagged("# Cache \"all\" \u{1b}[2J\u{202e} prices")).unwrap();
    assert!(
        message.contains("\"all\"") && !message.contains(['\u{1b}', '\u{202e}']),
        "{message:?}"
    );
}

#[test]
fn the_remedy_for_a_missing_pull_request_fits_the_branch() {
    let shop = on_topic();
    shop.propose("s", CACHE);
    assert!(shop.run("sync").ok().contains("hint: push the branch and open one"));
    shop.push();
    assert!(shop.run("sync").ok().contains("hint: open one"));
    shop.git("checkout main");
    shop.propose("t", AUDIT);
    assert!(!shop.run("sync").ok().contains("open one"));
}

#[test]
fn show_has_one_line_for_all_that_waits_elsewhere() {
    let shop = on_topic();
    shop.propose("s", CACHE);
    shop.git("checkout main");
    shop.propose("t", AUDIT);
    shop.git("checkout -b third");
    let line = "2 plans wait elsewhere, on main, topic. `plan-to-git show --all` lists them.";
    assert_eq!(shop.run("show").ok(), format!("Nothing is stored for third.\n\n{line}\n"));
}

#[test]
fn a_failure_that_sync_has_mended_is_not_told_but_the_next_one_is() {
    let shop = on_topic();
    shop.hub.add_pr("topic");
    shop.hub.add_fault(Op::Post, Fault::Unauthorized);
    shop.propose("s", CACHE);
    shop.run("sync").ok();
    assert!(!told(&shop, "Done.").unwrap_or_default().contains("could not"));
    shop.hub.add_fault(Op::Post, Fault::Unauthorized);
    assert!(told(&shop, &tagged(AUDIT)).unwrap().contains("could not be posted"));
}

#[test]
fn show_does_not_offer_to_move_a_plan_away_from_its_work() {
    let shop = on_topic();
    Codex::new(&shop, 1).draft(CACHE).accept(editing(CACHE_FILES));
    shop.commit_all("wip");
    shop.git("checkout main");
    let shown = shop.run("show").ok();
    assert!(shown.ends_with("committed on `topic`, and waits for a push.\n"), "{shown}");
}
