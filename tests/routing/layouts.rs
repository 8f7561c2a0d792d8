//! It makes no difference how a branch is made, or how the repository is laid out.

use super::*;
use crate::common::REMOTE;

#[test]
fn the_work_is_found_however_its_branch_is_made() {
    for commands in [
        &["checkout -b topic origin/main^0"][..],
        &["branch topic", "checkout -B topic"],
        &["update-ref refs/remotes/origin/topic HEAD", "checkout topic"],
        &["update-ref refs/heads/topic HEAD", "symbolic-ref HEAD refs/heads/topic"],
        &[
            "config core.logAllRefUpdates false",
            "checkout -b topic",
            "reflog expire --expire=all --all",
        ],
    ] {
        let shop = Workshop::inline();
        carry_out(&shop, VAGUE, CACHE_FILES);
        commands.iter().for_each(|command| drop(shop.git(command)));
        shop.commit_all("wip");
        let pr = shop.publish("topic");
        assert_eq!(shop.posted(HOURLY), [pr], "{commands:?}");
    }
}

#[test]
fn work_on_a_detached_head_is_found_under_a_later_name_or_on_the_remote_alone() {
    for commands in
        [&["branch topic", "push origin topic"][..], &["push origin HEAD:refs/heads/topic"]]
    {
        let shop = Workshop::inline();
        shop.git("checkout --detach");
        carry_out(&shop, VAGUE, CACHE_FILES);
        shop.commit_all("wip");
        shop.settle();
        commands.iter().for_each(|command| drop(shop.git_with_remote(command)));
        let pr = shop.hub.add_pr("topic");
        assert_eq!(shop.posted(HOURLY), [pr], "{commands:?}");
    }
}

#[test]
fn the_agent_may_enter_a_work_tree_from_a_fetched_commit_or_only_reach_into_it() {
    for (plan, does_enter) in [(VAGUE, true), (CACHE, false)] {
        let shop = Workshop::inline();
        let mut codex = Codex::new(&shop, 1);
        codex.draft(plan).prompt("default", "Implement the plan.");
        shop.git(&format!("worktree add -b topic ../tree {}", shop.git("rev-parse origin/main")));
        let tree = shop.at("../tree");
        tree.edit(CACHE_FILES);
        if does_enter {
            codex.place = tree.clone();
        }
        codex.stop();
        tree.commit_all("wip");
        tree.push();
        let pr = shop.hub.add_pr("topic");
        assert_eq!(shop.posted(HOURLY), [pr]);
    }
}

#[test]
fn sessions_that_run_side_by_side_keep_their_work_apart() {
    let shop = Workshop::inline();
    let start = |number, branch: &str, plan: &str| {
        shop.git(&format!("worktree add -b {branch} ../{branch}"));
        let mut codex = Codex::new(&shop.at(format!("../{branch}")), number);
        codex.draft(plan).prompt("default", "Implement the plan.");
        codex
    };
    let mut sessions =
        [start(1, "one", VAGUE), start(2, "two", "# Record sign-ins\n\nKeep the rows for a year.")];
    for (codex, files) in sessions.iter().zip([CACHE_FILES, AUDIT_FILES]) {
        codex.place.edit(files);
        codex.place.commit_all("wip");
        codex.place.push();
    }
    for codex in &mut sessions {
        codex.stop();
    }
    let prs = ["one", "two"].map(|branch| [shop.hub.add_pr(branch)]);
    assert_eq!([HOURLY, YEARLY].map(|text| shop.posted(text)), prs);
}

/// A bare clone in `shop/.bare`, with no reflogs and no remote-tracking branches.
fn bare_layout(mut shop: Workshop) -> Workshop {
    shop.git(&format!("clone --bare {} ../shop/.bare", shop.remote_folder().display()));
    shop.write("../shop/.git", "gitdir: ./.bare\n");
    shop.sandbox = shop.at("../shop");
    shop.git(&format!("remote set-url origin {REMOTE}"));
    shop.git("config core.logAllRefUpdates false");
    shop.git("worktree add main");
    shop
}

#[test]
fn a_bare_layout_works_from_a_work_tree_and_from_its_top() {
    for start in ["main", "."] {
        let shop = bare_layout(Workshop::new());
        let plan = if start == "." { VAGUE } else { CACHE };
        Codex::new(&shop.at(start), 1).draft(plan).accept(|_| {
            shop.git("worktree add -b topic topic main");
            shop.at("topic").edit(CACHE_FILES);
        });
        let tree = shop.at("topic");
        tree.commit_all("wip");
        tree.push();
        shop.assert_lands(HOURLY, shop.hub.add_pr("topic"));
    }
}

#[test]
fn where_pushes_leave_no_trace_the_pull_requests_head_must_have_the_work() {
    let shop = bare_layout(Workshop::inline());
    shop.git("worktree add -b topic topic main");
    let tree = shop.at("topic");
    let head = || Some(tree.git("rev-parse HEAD"));
    let pr = shop.hub.add(Pr { head_commit: head(), ..Pr::new("topic") });
    carry_out(&tree, VAGUE, CACHE_FILES);
    tree.commit_all("wip");
    shop.assert_stays("Speed up the catalogue", "topic", "queued");
    shop.hub.edit(pr, |pr| pr.head_commit = head());
    assert_eq!(shop.posted(HOURLY), [pr]);
}

#[test]
fn a_reftable_serves_as_well_as_files() {
    let shop = Workshop::new();
    let table = ["clone", "--ref-format=reftable", "../remote.git", "../table"];
    if !shop.command("git").args(table).output().unwrap().status.success() {
        return eprintln!("skipped: reftables need git 2.45");
    }
    std::fs::remove_dir_all(shop.dir.join(".git")).unwrap();
    std::fs::rename(shop.home.join("table/.git"), shop.dir.join(".git")).unwrap();
    shop.git(&format!("remote set-url origin {REMOTE}"));
    carry_out(&shop, VAGUE, CACHE_FILES);
    shop.assert_lands(HOURLY, branch_off(&shop, "topic"));
}
