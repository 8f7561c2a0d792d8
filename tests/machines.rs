//! Other people's machines: partial clones, filters, owners, tokens, clocks and old git.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::common::hub::{Fault, Op, Pr};
use crate::common::workshop::*;
use crate::common::{Run, Sandbox, eventually};

/// A user's id other than root's.
const OTHER_USER: u32 = 1000;

#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) -> String {
    Run::finish(sandbox.command("sh").args(["-ec", script]).spawn().unwrap()).ok()
}

/// Only root can give files to another user.
fn is_root(sandbox: &Sandbox) -> bool {
    let is_root = sandbox.home.metadata().unwrap().uid() == 0;
    if !is_root {
        eprintln!("skipped: this takes root");
    }
    is_root
}

/// A marked plan waits on `topic`, which is pushed and has no pull request.
fn propose_on_topic(place: &Sandbox) {
    place.git("checkout -b topic");
    place.push();
    place.propose("s", CACHE);
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let mut shop = Workshop::inline();
    shop.git("checkout -b topic");
    Claude::new(&shop).turn("Begin.", editing(CACHE_FILES));
    shop.commit_all("Begin");
    shop.push();
    shop.git("checkout -b elsewhere main");
    shop.git_with_remote("push origin HEAD");
    shop.at("../remote.git").git("config uploadpack.allowFilter true");
    shop.at("../remote.git").git("config uploadpack.allowAnySHA1InWant true");
    let remote = format!("file://{}", shop.remote_folder().display());
    shop.git(&format!("clone --filter=blob:none --branch topic {remote} ../partial"));
    let full = shop.sandbox.clone();
    shop.sandbox = full.at("../partial");
    // A commit of the user's that is newer than the plan, and whose files this clone lacks.
    let fetch_other_work = |partial: &Sandbox| {
        full.edit(CACHE_FILES);
        full.commit_all("Other work");
        full.push();
        partial.git(&format!("-c url.{remote}.insteadOf={SSH_REMOTE} fetch"));
        partial.edit(CACHE_FILES);
    };
    const SSH_REMOTE: &str = "git@github.com:acme/shop.git";
    shop.git(&format!("remote set-url origin {SSH_REMOTE}"));
    shop.script("ssh", "touch \"$HOME/asked\"; exit 255");

    Claude::new(&shop).approve(CACHE, fetch_other_work);
    shop.commit_all("wip");
    shop.git(&format!("-c url.{remote}.insteadOf={SSH_REMOTE} push"));
    let head_commit = Some(shop.git("rev-parse HEAD"));
    let pr = shop.hub.add(Pr { head_commit, ..Pr::new("topic") });
    assert_eq!(shop.posted(HOURLY), [pr]);
    shop.run("show --all").ok();
    assert!(!shop.home.join("asked").exists());

    let fetching = shop.command("git").args(["show", "origin/elsewhere"]).output().unwrap();
    assert!(!fetching.status.success() && shop.home.join("asked").exists(), "nothing was lacking");
}

#[test]
fn git_finds_its_filters_on_the_path_that_init_saved() {
    let shop = Workshop::inline();
    let tools = shop.home.join("tools");
    fs::create_dir(&tools).unwrap();
    std::os::unix::fs::symlink("/bin/cat", tools.join("large-files")).unwrap();
    let path = format!("{}:{}:/usr/bin:/bin", shop.bin.display(), tools.display());
    let terminal = shop.with("PATH", path);
    terminal.run("init --agent codex").ok();
    shop.write(".git/info/attributes", "*.rs filter=large");
    for setting in ["clean large-files", "smudge large-files", "required true"] {
        shop.git(&format!("config filter.large.{setting}"));
    }

    Claude::new(&shop).approve(VAGUE, editing(&["src/prices.rs"]));
    terminal.git("checkout -b topic");
    terminal.commit_all("wip");
    assert_eq!(shop.posted(HOURLY), [0; 0]);
    let pr = shop.publish("topic");
    assert_eq!(shop.posted(HOURLY), [pr]);
    assert!(shop.run("why src/prices.rs:2").ok().contains("Speed up the catalogue"));
}

#[test]
fn another_users_work_tree_is_used_only_if_git_calls_it_safe() {
    let sandbox = Sandbox::offline();
    if !is_root(&sandbox) {
        return;
    }
    std::os::unix::fs::chown(&sandbox.dir, Some(OTHER_USER), None).unwrap();
    sandbox.propose("s", CACHE);
    assert!(!sandbox.dir.join(".git/plan-to-git").exists());
    assert!(sandbox.run("show").failed().contains("safe.directory"));
    sandbox.git("config --global safe.directory *");
    sandbox.propose("s", CACHE);
    assert_eq!(sandbox.states(), ["queued"]);
}

#[test]
fn what_root_writes_in_a_container_belongs_to_the_repositorys_owner() {
    let shop = Workshop::new();
    if !is_root(&shop) {
        return;
    }
    shop.git("config --global safe.directory *");
    shop.git("checkout -b topic");
    shell(&shop, &format!("chown -R {OTHER_USER} ."));
    Claude::new(&shop).approve(CACHE, nothing).turn("Wait.", nothing);
    eventually("no watcher starts", || shop.is_watched());
    eventually("a file stays root's", || shell(&shop, "find .git -user root").is_empty());
    assert!(shop.state().contains(HOURLY));
}

#[test]
fn a_watcher_that_began_with_a_stale_token_gives_way_to_a_later_hooks() {
    let shop = Workshop::new();
    shop.wrap("gh", "[ \"$GH_TOKEN\" = stale ] && echo 'HTTP 401: Bad credentials' >&2 && exit 1");
    propose_on_topic(&shop.with("GH_TOKEN", "stale"));
    eventually("no watcher starts", || shop.is_watched());
    shop.wait_for_look();
    let stale = shop.watchers();
    shop.prompt("another session", "Hello");
    eventually("the watcher stays", || shop.is_watched() && shop.watchers() != stale);
    shop.assert_lands(HOURLY, shop.hub.add_pr("topic"));
}

#[test]
fn retract_tries_despite_a_rate_limit() {
    let shop = Workshop::inline();
    shop.hub.add_pr("topic");
    propose_on_topic(&shop);
    shop.hub.add_fault(Op::FindPr, Fault::RateLimit(3600));
    shop.propose("t", AUDIT);
    assert_eq!((shop.posted(HOURLY), shop.posted(YEARLY)), (vec![1], vec![]));
    shop.run(&format!("retract {}", shop.id_of("Cache prices"))).ok();
    assert!(shop.hub.comments().is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn a_clock_that_was_40_days_ahead_for_one_hook_holds_no_plan() {
    let mut shop = Workshop::new();
    shop.sandbox = shop.with("PLAN_TO_GIT_WATCH", 0);
    shop.write("../clock.c", include_str!("machines/clock.c"));
    shell(&shop, "cc -shared -fPIC -o ../clock.so ../clock.c");
    propose_on_topic(&shop);
    shop.wait_for_processes();
    shop.with("LD_PRELOAD", shop.home.join("clock.so").display()).prompt("t", "Hello");
    shop.wait_for_processes();
    assert!(shop.state().contains("\"expired\""));

    shop.hub.add_pr("topic");
    shop.prompt("t", "Hello again");
    shop.wait_for_processes();
    assert_eq!(shop.hub.count(HOURLY), 1);
}

#[test]
fn doctor_names_a_git_that_is_too_old() {
    let sandbox = Sandbox::offline();
    sandbox.wrap("git", "[ \"$1\" = version ] && echo \"git version $RELEASE\" && exit");
    let is_named =
        |release| sandbox.with("RELEASE", release).run("doctor").stdout.contains("too old");
    assert_eq!(["2.9.5", "2.20.1 (Apple Git-117)", "1.99.0"].map(is_named), [true; 3]);
    assert_eq!(["2.24.0", "2.47.1.windows.2", "3.0.0", "unknown"].map(is_named), [false; 4]);
}

/// Git's reflogs count whole seconds, and a script takes less.
#[test]
fn a_branch_that_is_made_anew_within_the_second_does_not_keep_the_old_plan() {
    // A deleted branch gets a new log file, whose age no test can set. Its entry has to agree.
    for (commands, is_backdated) in [
        (&["checkout -B feature main"][..], true),
        (&["checkout main", "checkout -B feature"], true),
        (&["checkout main", "branch -D feature", "checkout -b feature"], false),
    ] {
        let sandbox = Sandbox::offline();
        sandbox.edit(&["cache.rs"]);
        sandbox.commit_all("wip");
        sandbox.propose("s", CACHE);
        sandbox.wait_for_processes();
        let state: serde_json::Value = serde_json::from_str(&sandbox.state()).unwrap();
        let planned_at = state["ledger"]["plans"][0]["origin"]["since"].as_str().unwrap();
        let same_second = sandbox.with("GIT_COMMITTER_DATE", format!("{}Z", &planned_at[..19]));
        let user = if is_backdated { &same_second } else { &sandbox };
        for command in commands {
            user.git(command);
        }
        // Other work in the same file, so that only the reflog tells the two branches apart.
        sandbox.edit(&["cache.rs"]);
        user.commit_all("Fix the footer");
        assert!(sandbox.run("sync").ok().starts_with("Nothing to post."), "{commands:?}");
        assert_eq!(sandbox.plan("Cache prices")["state"], "held");
    }
}
