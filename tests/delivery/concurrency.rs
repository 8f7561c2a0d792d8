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

/// Waits until no process is left that works in the sandbox. Only Linux can tell.
#[track_caller]
fn assert_all_processes_end(sandbox: &Sandbox) {
    let any_left = || {
        let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let mut folders = processes.filter_map(|it| it.path().join("cwd").read_link().ok());
        folders.any(|folder| folder.starts_with(&sandbox.home))
    };
    let ended = (0..1_200).any(|_| {
        sleep(Duration::from_millis(50));
        !any_left()
    });
    assert!(ended, "a process lingers");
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
    assert_all_processes_end(&sandbox);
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
        assert_all_processes_end(&sandbox);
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
    assert_all_processes_end(&sandbox);
    assert_says(&sandbox.run("show").ok(), &["timed out"]);
}

#[test]
fn a_plan_goes_out_on_the_first_turn_after_its_pull_request_opens() {
    let (hub, sandbox) = in_background();
    hub.edit(1, |pr| pr.head = "other");
    sandbox.propose("session", PLAN);
    assert_all_processes_end(&sandbox);
    let pr = hub.add_pr("feature");
    sandbox.reply("session", "I have opened the pull request.");
    assert_eq!(hub.wait_for_comments(1)[0].pr, pr);
    assert_all_processes_end(&sandbox);
}
