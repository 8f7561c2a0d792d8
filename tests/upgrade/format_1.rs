//! A state file of format 1, as 0.1.0 wrote it, with items in every state and an attempt in doubt.

use super::assert_lists;
use crate::common::hub::{Client, Hub, VIEWER};
use crate::common::{Run, Sandbox, stop, tagged};

const STATE: &str = include_str!("format-1/state.json");
/// The pull request's comments at that time.
const COMMENTS: &str = include_str!("format-1/comments.json");
/// What 0.1.0 listed for it.
const SHOWN: &str = include_str!("format-1/shown.json");

const ROOT_FILE: &str = ".agent-plan.json";
const COPY: &str = ".git/plan-to-git/last-good.json";

/// A clone as 0.1.0 has left it.
pub fn clone_of_0_1() -> (Hub, Sandbox) {
    let sandbox = Sandbox::unborn().with("PLAN_TO_GIT_SETTLE_MS", 100);
    let back_then = sandbox.with("GIT_COMMITTER_DATE", "2027-01-01T00:00:00Z");
    back_then.commit();
    back_then.git("checkout -b feature");
    sandbox.user_config("[pipeline]\ndelivery = 'manual'");
    let state =
        STATE.replace("07e3e6582a689f4be499ff1f5cb8c0edc33858c7", &sandbox.git("rev-parse HEAD"));
    sandbox.write(ROOT_FILE, &state);
    sandbox.write(COPY, &state);
    sandbox.write(".git/plan-to-git/summary.json", "{}");
    sandbox.write(".git/plan-to-git/notes/hook.json", "{}");
    sandbox.write(".git/info/exclude", "/.agent-plan.json*\n");
    let hub = Hub::new();
    hub.attach(&sandbox, &Client::StandIn);
    hub.add_pr("feature");
    for body in serde_json::from_str::<Vec<String>>(COMMENTS).unwrap() {
        hub.add_comment(1, VIEWER, &body);
    }
    (hub, sandbox)
}

/// Only the queued revision is new. It follows the version that 0.1.0 posted.
#[track_caller]
fn assert_goes_on(hub: &Hub, sandbox: &Sandbox) {
    sandbox.run("sync").ok();
    let comments = hub.comments();
    assert_eq!(comments.len(), 4);
    assert!(
        ["revision 2", "+ - Keep for a day.", "#issuecomment-5000000002"]
            .iter()
            .all(|it| comments[3].body.contains(it)),
        "{comments:#?}"
    );
    assert_eq!(sandbox.plan("Index the orders")["sent"]["github"]["id"], "5000000003");
    // 0.1.0 refuses a newer copy.
    assert!(!sandbox.dir.join(ROOT_FILE).exists() && sandbox.read(COPY).contains("\"version\": 3"));
    for leftover in ["format-1.json", "notes"] {
        assert!(!sandbox.dir.join(".git/plan-to-git").join(leftover).exists(), "{leftover}");
    }
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn it_opens_whole_before_and_after_it_is_taken_over() {
    let (hub, sandbox) = clone_of_0_1();
    assert_lists(&sandbox, SHOWN);
    assert!(sandbox.dir.join(ROOT_FILE).exists());
    sandbox.reply("another session", "Hello");
    assert!(!sandbox.dir.join(ROOT_FILE).exists());
    assert_lists(&sandbox, SHOWN);
    assert_goes_on(&hub, &sandbox);
}

#[test]
fn what_was_dropped_or_posted_does_not_come_back() {
    let (hub, sandbox) = clone_of_0_1();
    sandbox.propose("s", "# Rename the basket\n\nCall it a cart.");
    sandbox.propose("t", "# Audit logins\n\nWrite one row for every attempt.");
    assert!(!sandbox.state().contains("basket"));
    assert_goes_on(&hub, &sandbox);
}

#[test]
fn an_open_question_is_still_open() {
    let (_hub, sandbox) = clone_of_0_1();
    sandbox.prompt("open", "Frankfurt");
    assert_eq!(sandbox.plan("Which region should it run in?")["answer"], "Frankfurt");
}

#[test]
fn what_0_1_posted_can_be_retracted() {
    let (hub, sandbox) = clone_of_0_1();
    sandbox.run(&format!("retract {}", sandbox.id_of("Audit logins"))).ok();
    assert_eq!(["one row", "for a minute", "Memory"].map(|text| hub.count(text)), [0, 1, 1]);
}

#[test]
fn a_takeover_goes_on_from_wherever_it_was_cut_off() {
    for steps_done in 1..=3 {
        let (hub, sandbox) = clone_of_0_1();
        let old = sandbox.read(ROOT_FILE);
        if steps_done == 3 {
            sandbox.reply("another session", "Hello");
            sandbox.wait_for_processes();
            sandbox.write(COPY, &old);
        }
        sandbox.write(".git/plan-to-git/format-1.json", &old);
        if steps_done >= 2 {
            sandbox.write(ROOT_FILE, "{\"version\": 2, \"moved to\": \"the git directory\"}\n");
        }
        assert_lists(&sandbox, SHOWN);
        assert_goes_on(&hub, &sandbox);
    }
}

#[test]
fn a_kill_during_the_takeover_loses_nothing() {
    for round in 0..12 {
        let (_hub, sandbox) = clone_of_0_1();
        let mut hook = sandbox.start("hook --source codex", stop("s", "Hello").to_string());
        std::thread::sleep(std::time::Duration::from_millis(2 * round));
        hook.kill().unwrap();
        hook.wait().unwrap();
        assert_lists(&sandbox, SHOWN);
    }
}

#[test]
fn another_clones_file_is_not_taken_over() {
    let (_hub, sandbox) = clone_of_0_1();
    let foreign = STATE.replace("5aa64f71", "00000000").replace("Tidy the build", "Planted");
    sandbox.write(ROOT_FILE, &foreign);
    sandbox.hook("codex", &stop("s", &tagged("# Mine")));
    assert_eq!(sandbox.plan("Tidy the build")["state"], "held");
    assert!(!sandbox.run("show --all").ok().contains("Planted"));
    assert_eq!(sandbox.read(ROOT_FILE), foreign);
}

#[test]
fn a_file_that_a_merge_has_brought_is_not_taken_over_whatever_the_umask() {
    for umask in ["022", "077"] {
        let sandbox = Sandbox::offline();
        sandbox.write(ROOT_FILE, STATE);
        let merge = "git add -f . && git commit -m state && git checkout main \
            && git merge --squash feature && git reset";
        let script = format!("umask {umask}; {merge}");
        Run::finish(sandbox.command("sh").args(["-c", &script]).spawn().unwrap()).ok();
        sandbox.propose("s", "# Mine");
        assert!(!sandbox.run("show --all").ok().contains("Audit logins"), "{umask}");
        assert_eq!(sandbox.read(ROOT_FILE), STATE);
    }
}
