//! Hooks that deliver in the background, alone and together.

use std::thread::sleep;
use std::time::Duration;

use super::*;
use crate::common::Run;
use crate::common::hub::{Fault, Op};

fn in_background() -> (Hub, Sandbox) {
    let (hub, sandbox) = setup(GITHUB);
    sandbox.user_config("");
    hub.add_pr("feature");
    (hub, sandbox)
}

#[test]
fn of_64_hooks_at_once_none_is_lost_or_repeated() {
    let (hub, sandbox) = in_background();
    let text = |n| format!("Work on task {n}.");
    let hook = |n| {
        sandbox.start(
            "hook --source codex",
            proposal(&format!("s{n}"), &format!("# Task\n\n{}", text(n))),
        )
    };
    for child in (0..64).map(hook).collect::<Vec<_>>() {
        assert_eq!(Run::finish(child).ok(), "");
    }
    (0..64).for_each(|n| hub.wait_for_text(&text(n)));
    sandbox.wait_for_processes();
    assert_eq!(Vec::from_iter((0..64).map(|n| hub.count(&text(n)))), [1; 64]);
    assert_eq!(sandbox.states(), ["posted"; 64]);
}

#[test]
fn a_plan_stored_during_a_delivery_still_goes_out() {
    for op in [Op::FindPr, Op::ListComments, Op::Post] {
        let (hub, sandbox) = in_background();
        hub.add_fault(op, Fault::Stall);
        sandbox.propose("first", PLAN);
        hub.wait_for_faults();
        sandbox.propose("second", "# Late\n\nCame second.");
        assert!(hub.comments().is_empty(), "the hooks return while the network is silent");
        hub.release();
        hub.wait_for_text("Came second.");
        sandbox.wait_for_processes();
        assert_eq!([TEXT, "Came second."].map(|text| hub.count(text)), [1, 1], "{op:?}");
    }
}

#[test]
fn sync_waits_for_a_delivery_that_is_under_way() {
    let (hub, sandbox) = in_background();
    hub.add_fault(Op::Post, Fault::Stall);
    sandbox.propose("session", PLAN);
    hub.wait_for_faults();
    let mut sync = sandbox.start("sync", "");
    sleep(Duration::from_millis(500));
    assert!(sync.try_wait().unwrap().is_none());
    hub.release();
    Run::finish(sync).ok();
    assert_eq!((hub.count(TEXT), sandbox.states()), (1, vec!["posted".into()]));
}

#[test]
fn no_process_outlasts_a_server_that_never_answers() {
    let (hub, sandbox) = in_background();
    sandbox.user_config("[sinks.github]\ntimeout_seconds = 2");
    hub.add_fault(Op::FindPr, Fault::Hang);
    sandbox.propose("session", PLAN);
    sandbox.wait_for_processes();
    assert_says(&sandbox.run("show").ok(), &["timed out"]);
}

#[test]
fn a_plan_goes_out_on_the_first_turn_after_its_pull_request_opens() {
    let (hub, sandbox) = in_background();
    hub.edit(1, |pr| pr.head = "other");
    sandbox.propose("session", PLAN);
    sandbox.wait_for_processes();
    let pr = hub.add_pr("feature");
    sandbox.reply("session", "I have opened the pull request.");
    assert_eq!(hub.wait_for_comments(1)[0].pr, pr);
    sandbox.wait_for_processes();
}
