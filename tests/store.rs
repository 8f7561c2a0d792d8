//! `.agent-plan.json`: where it lies, what it survives, and how text leaves it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::{Run, Sandbox, stop, tagged};

const FILE: &str = ".git/.agent-plan.json";
const LINK: &str = ".agent-plan.json";
const POSTED: &str = "# Cache prices\n\nKeep the list for a minute.";
const QUEUED: &str = "# Audit logins\n\nWrite one row for every attempt.";

fn with_one_posted_and_one_queued() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", POSTED);
    sandbox.run("sync").ok();
    sandbox.propose("t", QUEUED);
    sandbox.wait_for_processes();
    sandbox
}

fn id(sandbox: &Sandbox, index: usize) -> String {
    sandbox.items()[index]["id"].as_str().unwrap().to_owned()
}

fn holds_anywhere(sandbox: &Sandbox, text: &str) -> bool {
    sandbox.command("grep").args(["-rq", text, "."]).status().unwrap().success()
}

#[test]
fn it_is_private_and_out_of_git_status() {
    let sandbox = Sandbox::offline();
    sandbox.write(".git/info/exclude", "mine");
    sandbox.write("mine", "");
    sandbox.propose("s", QUEUED);
    assert_eq!(fs::metadata(sandbox.dir.join(FILE)).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn a_missing_or_damaged_file_is_restored_with_its_queue_held() {
    for damage in [None, Some(""), Some("{\"version\": 1, \"items\": [{"), Some("[]")] {
        let sandbox = with_one_posted_and_one_queued();
        match damage {
            None => fs::remove_file(sandbox.dir.join(FILE)).unwrap(),
            Some(text) => drop(sandbox.write(FILE, text)),
        }
        sandbox.propose("u", POSTED);
        assert!(sandbox.run("sync").ok().starts_with("Nothing to post."), "{damage:?}");
        assert!(sandbox.run("show").ok().contains("restored from its copy"));
        assert!(sandbox.run(&format!("sync {}", id(&sandbox, 0))).ok().contains("one row"));
    }
}

#[test]
fn a_file_of_a_newer_release_is_refused_and_left_alone() {
    let sandbox = with_one_posted_and_one_queued();
    let newer = "{\"version\": 4, \"plans\": 7}";
    sandbox.write(FILE, newer);
    let payload = stop("u", &tagged("# Another plan")).to_string();
    for args in ["hook --source codex", "sync", "show", "clear --yes"] {
        assert!(sandbox.pipe(args, &payload).failed().contains("newer release"), "{args}");
    }
    assert_eq!(sandbox.read(FILE), newer);
}

#[test]
fn the_work_tree_gets_nothing_and_loses_the_link_that_0_2_made() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", POSTED);
    sandbox.wait_for_processes();
    assert_eq!(sandbox.git("status --porcelain --ignored"), "");
    std::os::unix::fs::symlink(FILE, sandbox.dir.join(LINK)).unwrap();
    sandbox.propose("t", QUEUED);
    sandbox.wait_for_processes();
    assert_eq!(sandbox.git("status --porcelain --ignored"), "");
    assert_eq!(sandbox.states(), ["queued", "queued"]);
}

#[test]
fn a_file_in_the_work_tree_is_neither_read_nor_written() {
    let foreign = include_str!("upgrade/format-1/state.json");
    for has_own_state in [false, true] {
        let sandbox = Sandbox::offline();
        if has_own_state {
            sandbox.propose("s", QUEUED);
        }
        sandbox.write(LINK, foreign);
        sandbox.git("add -f .agent-plan.json");
        sandbox.propose("s", QUEUED);
        assert_eq!(crate::common::rollout::stored(&sandbox), ["Audit logins"]);
        assert_eq!(sandbox.read(LINK), foreign);
    }
}

#[test]
fn a_disk_with_room_for_the_new_plan_alone_still_keeps_it() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", &"A step.\n".repeat(3000));
    sandbox.write("../payload", stop("u", &tagged(QUEUED)).to_string());
    let script = "trap '' XFSZ; ulimit -f 16; plan-to-git hook --source codex < ../payload";
    Run::finish(sandbox.command("sh").args(["-c", script]).spawn().unwrap()).ok();
    assert!(sandbox.run("sync").ok().contains("one row"));
}

#[test]
fn a_full_disk_leaves_the_old_state() {
    let sandbox = with_one_posted_and_one_queued();
    let before = sandbox.read(FILE);
    sandbox.write("../payload", stop("u", &tagged(&"A step.\n".repeat(9000))).to_string());
    let script = "trap '' XFSZ; ulimit -f 16; plan-to-git hook --source codex < ../payload";
    let error = Run::finish(sandbox.command("sh").args(["-c", script]).spawn().unwrap()).failed();
    assert!(error.contains("cannot write") && error.contains("is not stored"), "{error}");
    assert_eq!(sandbox.read(FILE), before);
    assert!(!holds_anywhere(&sandbox, "A step."));
}

#[test]
fn a_bare_repository_keeps_it_in_its_git_directory() {
    let sandbox = Sandbox::offline();
    sandbox.git("clone --bare . ../bare.git");
    sandbox.at("../bare.git").git("worktree add ../tree feature");
    let tree = sandbox.at("../tree");
    tree.propose("s", QUEUED);
    assert!(sandbox.read("../bare.git/.agent-plan.json").contains("Audit logins"));
    // This moves `core.bare` to another file.
    tree.git("sparse-checkout set src");
    assert!(tree.run("sync").ok().contains("one row"));
    assert_eq!(sandbox.at("../bare.git").run("show --all").ok().matches("posted").count(), 1);
}

#[test]
fn a_git_directory_that_lies_elsewhere_has_one_file_for_all_its_work_trees() {
    let sandbox = Sandbox::offline();
    sandbox.git("init --separate-git-dir ../apart");
    sandbox.git("worktree add -b second ../linked");
    sandbox.propose("s", POSTED);
    sandbox.at("../linked").propose("t", QUEUED);
    let state = sandbox.read("../apart/.agent-plan.json");
    assert!(state.contains("Cache prices") && state.contains("Audit logins"));
}

#[test]
fn a_work_tree_that_only_the_environment_names_is_found() {
    let sandbox = Sandbox::offline();
    fs::rename(sandbox.dir.join(".git"), sandbox.home.join("apart")).unwrap();
    let sandbox =
        sandbox.with("GIT_DIR", sandbox.home.join("apart").display()).with("GIT_WORK_TREE", ".");
    sandbox.propose("s", QUEUED);
    assert_eq!(sandbox.items()[0]["branch"], "feature");
}

#[test]
fn a_dropped_plan_never_comes_back_nor_does_the_version_before_it() {
    let sandbox = Sandbox::offline();
    let revised = format!("{QUEUED} Keep them for a year.");
    sandbox.propose("s", QUEUED);
    sandbox.propose("s", &revised);
    assert!(
        sandbox.run(&format!("drop {} nonsense", id(&sandbox, 1))).failed().contains("`nonsense`")
    );
    sandbox.run(&format!("drop {}", id(&sandbox, 1))).ok();
    sandbox.propose("s", &revised);
    assert!(!holds_anywhere(&sandbox, "for a year"));
    assert_eq!(sandbox.run("sync").ok(), "Nothing to post.\n");
}

#[test]
fn clear_removes_every_copy_of_the_text_and_keeps_the_record() {
    let sandbox = with_one_posted_and_one_queued();
    sandbox.write(FILE, &sandbox.read(FILE)[1..]);
    sandbox.reply("u", "Which store is best?");
    assert!(sandbox.run("clear").failed().contains("--yes"));
    assert!(holds_anywhere(&sandbox, "Audit logins"));
    sandbox.run("clear --yes").ok();
    for text in ["Cache prices", "Audit logins", "Which store"] {
        assert!(!holds_anywhere(&sandbox, text), "{text}");
    }
    sandbox.propose("v", POSTED);
    assert_eq!(sandbox.run("sync").ok(), "Nothing to post.\n");
}

#[test]
fn looking_changes_nothing() {
    let sandbox = with_one_posted_and_one_queued();
    sandbox.git("branch -m renamed");
    let before = sandbox.read(FILE);
    for args in ["show", "render", "sync --dry-run"] {
        assert!(sandbox.run(args).ok().contains("Audit logins"), "{args}");
    }
    assert_eq!(sandbox.read(FILE), before);
}

#[test]
fn a_large_state_grows_and_shrinks_like_a_small_one() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", &"One step.\n".repeat(100_000));
    sandbox.reply("t", "Which store?");
    sandbox.prompt("t", "An aside");
    sandbox.accept("s");
    sandbox.propose("u", QUEUED);
    sandbox.reply("t", "Done.");
    assert_eq!(sandbox.states(), ["queued", "queued"]);
    sandbox.wait_for_processes();
    assert!(sandbox.read(FILE).contains("Audit logins") && !holds_anywhere(&sandbox, "An aside"));
    assert!(sandbox.read(FILE) == sandbox.read(".git/plan-to-git/last-good.json"));
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_state_or_the_new() {
    let sandbox = Sandbox::offline();
    // The file outgrows what a hook rewrites halfway through.
    let steps = "One step.\n".repeat(600);
    sandbox.propose("s", &steps);
    let mut stored = 1;
    for round in 0..40 {
        let plan = stop(&format!("s{round}"), &tagged(&format!("# Plan {round}\n{steps}")));
        let mut hook = sandbox.start("hook --source codex", plan.to_string());
        std::thread::sleep(std::time::Duration::from_millis(2 * round));
        hook.kill().unwrap();
        hook.wait().unwrap();
        assert!(!sandbox.run("show").ok().contains("Problem"));
        let now = sandbox.items().len();
        assert!(now == stored || now == stored + 1);
        stored = now;
    }
    assert_eq!(sandbox.git("status --porcelain"), "");
    sandbox.wait_for_processes();
    sandbox.run("clear --yes").ok();
    assert!(!holds_anywhere(&sandbox, "One step"));
}

/// Makes every stored time so many days earlier.
pub fn age(sandbox: &Sandbox, days: i64) {
    sandbox.wait_for_processes();
    let today = jiff::Timestamp::now();
    let then = today - jiff::SignedDuration::from_hours(24 * days);
    let [today, then] = [today, then].map(|at| format!("\"active_at\": \"{}", at.strftime("%F")));
    sandbox.write(FILE, sandbox.read(FILE).replace(&today, &then));
}

#[test]
fn a_plan_without_a_sign_of_work_for_30_days_is_held_in_the_archive() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", QUEUED);
    let id = id(&sandbox, 0);
    age(&sandbox, 29);
    assert_eq!(sandbox.states(), ["queued"]);
    sandbox.propose("s", QUEUED);
    age(&sandbox, 31);
    assert!(sandbox.run("sync").ok().starts_with("Nothing to post.\n"));
    assert_eq!(sandbox.states(), ["held"]);
    let yesterday = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(25);
    let mut state: serde_json::Value = serde_json::from_str(&sandbox.read(FILE)).unwrap();
    state["ledger"]["plans"][0]["expired_at"] = yesterday.to_string().into();
    sandbox.write(FILE, state.to_string());
    sandbox.run("sync").ok();
    assert!(!sandbox.read(FILE).contains("Audit logins"));
    assert!(sandbox.run("show --all").ok().contains("no sign of its work for 30 days"));
    assert!(sandbox.run(&format!("sync {id}")).ok().contains("one row"));
    assert_eq!(sandbox.states(), ["posted"]);
}

#[test]
fn an_archived_plan_is_never_posted_again_and_can_still_be_dropped_or_cleared() {
    let sandbox = Sandbox::offline();
    let plan = |number: usize| format!("# Task {number}\n\nMove table t{number}x.");
    (0..22).for_each(|number| sandbox.propose(&format!("s{number}"), &plan(number)));
    let first = id(&sandbox, 0);
    sandbox.run("sync").ok();
    age(&sandbox, 8);
    sandbox.run("sync").ok();
    assert_eq!(sandbox.items().len(), 20);
    assert_eq!(sandbox.run("show --all").ok().matches("posted").count(), 22);

    sandbox.propose("again", &plan(0));
    assert_eq!(sandbox.run("sync").ok(), "Nothing to post.\n");
    sandbox.run(&format!("drop {first}")).ok();
    assert!(!holds_anywhere(&sandbox, "t0x") && holds_anywhere(&sandbox, "t1x"));
    sandbox.run("clear --yes").ok();
    assert!(!holds_anywhere(&sandbox, "Move table"));
    sandbox.propose("again", &plan(1));
    assert_eq!(sandbox.run("sync").ok(), "Nothing to post.\n");
}

#[test]
fn a_hook_does_not_wait_for_a_lock_that_stays_held() {
    let sandbox = with_one_posted_and_one_queued();
    let lock = fs::File::open(sandbox.dir.join(".git/plan-to-git/state.lock")).unwrap();
    lock.lock().unwrap();
    sandbox.propose("u", "# Rotate the logs");
    assert_eq!(sandbox.states(), ["posted", "queued", "queued"]);
    drop(lock);
    sandbox.wait_for_processes();
    assert!(sandbox.read(FILE).contains("Rotate the logs"));
}
