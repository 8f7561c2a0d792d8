//! A plan's way to a real Gitea, through the real `tea` and with real pushes.

mod server;
mod why;

use serde_json::json;

use self::server::Gitea;
use crate::common::{Sandbox, eventually};

const INLINE: &str = "[pipeline]\ndelivery = 'inline'\n";

/// Commits a file on a new branch from `main`, and pushes it.
fn push_work(sandbox: &Sandbox, branch: &str, to: &str) {
    sandbox.git(&format!("checkout -B {branch} main"));
    sandbox.write(format!("{branch}.txt"), branch);
    sandbox.git(&format!("add {branch}.txt"));
    sandbox.git("commit -m work");
    sandbox.git(&format!("push {to}"));
}

/// Alice's clone of a new repository of hers, with `main` pushed.
fn clone(gitea: &Gitea, name: &str) -> Sandbox {
    gitea.api("alice", "POST", "user/repos", json!({"name": name}));
    let sandbox = Sandbox::on_main();
    gitea.log_in(&sandbox, "alice");
    sandbox.user_config(INLINE);
    sandbox.git(&format!("remote set-url origin {}/alice/{name}.git", gitea.url));
    sandbox.git("push -u origin main");
    gitea.wait_for_branch(&format!("alice/{name}"), "main");
    sandbox
}

#[test]
#[ignore = "live: needs LIVE_GITEA and LIVE_TEA"]
fn plans_reach_a_real_gitea() {
    let gitea = Gitea::start(&["alice", "bob"]);
    a_plan_waits_for_its_pull_request_and_is_posted_once(&gitea);
    the_watcher_posts_after_the_push(&gitea);
    a_renamed_repository_still_gets_and_loses_its_plans(&gitea);
    a_forks_plan_goes_to_the_parent(&gitea);
    commits_pushed_for_review_get_their_plan(&gitea);
}

fn a_plan_waits_for_its_pull_request_and_is_posted_once(gitea: &Gitea) {
    let sandbox = clone(gitea, "shop");
    push_work(&sandbox, "feature", "-u origin feature");
    sandbox.propose("session", "# Cache prices\n\nRefresh them hourly.");
    assert!(sandbox.run("sync").ok().contains("no open pull request"));
    gitea.open_pull("alice", "shop");
    sandbox.run("sync").ok();

    let second = Sandbox::new();
    gitea.log_in(&second, "alice");
    second.user_config(INLINE);
    second.git("remote set-url origin ssh://git@127.0.0.1:2222/alice/shop.git");
    second.propose("another session", "# Cache prices\n\nRefresh them hourly.");
    assert_eq!([sandbox.states(), second.states()], [["posted"]; 2]);
    let comments = gitea.comments("alice/shop");
    assert!(comments.len() == 1 && comments[0].contains("Refresh them hourly."), "{comments:?}");
}

fn the_watcher_posts_after_the_push(gitea: &Gitea) {
    let sandbox = clone(gitea, "watched").with("PLAN_TO_GIT_WATCH", 1);
    sandbox.user_config("");
    sandbox.git("checkout -b feature");
    sandbox.propose("session", "# Cache prices");
    sandbox.commit();
    sandbox.git("push -u origin feature");
    gitea.open_pull("alice", "watched");
    eventually("the plan is not posted", || gitea.comments("alice/watched").len() == 1);
    sandbox.wait_for_processes();
}

fn a_renamed_repository_still_gets_and_loses_its_plans(gitea: &Gitea) {
    let sandbox = clone(gitea, "old");
    push_work(&sandbox, "feature", "-u origin feature");
    gitea.open_pull("alice", "old");
    gitea.api("alice", "PATCH", "repos/alice/old", json!({"name": "new"}));
    sandbox.propose("session", "# Cache prices");
    assert_eq!(gitea.comments("alice/new").len(), 1);
    gitea.api("alice", "PATCH", "repos/alice/new", json!({"name": "newer"}));
    sandbox.run(&format!("retract {}", sandbox.items()[0]["id"].as_str().unwrap())).ok();
    assert!(gitea.comments("alice/newer").is_empty());
}

fn a_forks_plan_goes_to_the_parent(gitea: &Gitea) {
    let sandbox = clone(gitea, "library");
    gitea.api("bob", "POST", "repos/alice/library/forks", json!({}));
    gitea.log_in(&sandbox, "bob");
    sandbox.git(&format!("remote set-url origin {}/bob/library.git", gitea.url));
    push_work(&sandbox, "feature", "-u origin feature");
    gitea.open_pull("bob", "library");
    sandbox.propose("session", "# Cache prices");
    assert!(gitea.comments("alice/library").is_empty(), "Bob cannot push there, so the hook holds");
    sandbox.run("sync").ok();
    assert_eq!(gitea.comments("alice/library").len(), 1);
}

fn commits_pushed_for_review_get_their_plan(gitea: &Gitea) {
    let sandbox = clone(gitea, "agit");
    push_work(&sandbox, "feature", "origin HEAD:refs/for/main/topic");
    sandbox.propose("session", "# Cache prices");
    assert_eq!(gitea.comments("alice/agit").len(), 1);
}
