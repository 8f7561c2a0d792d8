//! `.agent-plan.json`: where it lies, what it survives, and how text leaves it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::{Run, Sandbox, stop, tagged};

const FILE: &str = ".agent-plan.json";
const POSTED: &str = "# Cache prices\n\nKeep the list for a minute.";
const QUEUED: &str = "# Audit logins\n\nWrite one row for every attempt.";

fn with_one_posted_and_one_queued() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", POSTED);
    sandbox.run("sync").ok();
    sandbox.propose("t", QUEUED);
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
            None => drop(sandbox.git("clean -fdx")),
            Some(text) => drop(sandbox.write(FILE, text)),
        }
        sandbox.propose("u", POSTED);
        assert!(sandbox.run("sync").ok().starts_with("Nothing to post."), "{damage:?}");
        assert!(sandbox.run("show").ok().contains("restored from its copy"));
        assert!(sandbox.run(&format!("sync {}", id(&sandbox, 0))).ok().contains("one row"));
    }
}

#[test]
fn a_tracked_linked_or_newer_file_is_refused_and_left_alone() {
    let tracked = |sandbox: &Sandbox| drop(sandbox.git("add -f .agent-plan.json"));
    let in_index_4 = |sandbox: &Sandbox| {
        sandbox.write(".agent-a", "");
        sandbox.git("add -f .agent-a .agent-plan.json");
        sandbox.git("update-index --index-version 4");
    };
    let linked = |sandbox: &Sandbox| {
        fs::rename(sandbox.dir.join(FILE), sandbox.dir.join("target")).unwrap();
        std::os::unix::fs::symlink("target", sandbox.dir.join(FILE)).unwrap();
    };
    let newer = |sandbox: &Sandbox| drop(sandbox.write(FILE, "{\"version\": 2, \"plans\": 7}"));
    let cases = [
        (tracked as fn(&Sandbox), "tracked"),
        (in_index_4, "tracked"),
        (linked, "symbolic link"),
        (newer, "newer release"),
    ];
    for (spoil, cause) in cases {
        let sandbox = with_one_posted_and_one_queued();
        spoil(&sandbox);
        let before = sandbox.read(FILE);
        let payload = stop("u", &tagged("# Another plan")).to_string();
        for args in ["hook --source codex", "sync", "show", "clear --yes"] {
            assert!(sandbox.pipe(args, &payload).failed().contains(cause), "{args}");
        }
        assert_eq!(sandbox.read(FILE), before);
    }
}

#[test]
fn a_full_disk_leaves_the_old_state() {
    let sandbox = with_one_posted_and_one_queued();
    let before = sandbox.read(FILE);
    sandbox.write("../payload", stop("u", &tagged(&"A step.\n".repeat(9000))).to_string());
    let script = "trap '' XFSZ; ulimit -f 16; plan-to-git hook --source codex < ../payload";
    let error = Run::finish(sandbox.command("sh").args(["-c", script]).spawn().unwrap()).failed();
    assert!(error.contains("cannot write"), "{error}");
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
    assert!(tree.run("sync").ok().contains("one row"));
}

#[test]
fn a_git_directory_that_lies_elsewhere_has_one_file_for_all_its_work_trees() {
    let sandbox = Sandbox::offline();
    sandbox.git("init --separate-git-dir ../apart");
    sandbox.git("worktree add -b second ../linked");
    sandbox.propose("s", POSTED);
    sandbox.at("../linked").propose("t", QUEUED);
    let state = sandbox.read(FILE);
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
    assert!(sandbox.read(FILE) == sandbox.read(".git/plan-to-git/last-good.json"));
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_state_or_the_new() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", &"One step.\n".repeat(100_000));
    let mut stored = 1;
    for round in 0..40 {
        let plan = stop(&format!("s{round}"), &tagged(&format!("# Plan {round}")));
        let mut hook = sandbox.start("hook --source codex", plan.to_string());
        std::thread::sleep(std::time::Duration::from_millis(2 * round));
        hook.kill().unwrap();
        hook.wait().unwrap();
        let state: serde_json::Value = serde_json::from_str(&sandbox.read(FILE)).unwrap();
        let now = state["items"].as_array().unwrap().len();
        assert!(now == stored || now == stored + 1);
        stored = now;
    }
    assert_eq!(sandbox.git("status --porcelain"), "");
    sandbox.run("clear --yes").ok();
    assert!(!holds_anywhere(&sandbox, "One step"));
}
