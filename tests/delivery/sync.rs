//! What `sync` does beyond one plan and one sink, and the comments that come of it.

use super::*;
use crate::common::Run;
use crate::common::hub::{Fault, Op};

#[test]
fn a_dry_run_shows_the_comment_and_changes_nothing() {
    let (hub, sandbox) = queued(GITHUB);
    let state = sandbox.state();
    assert_says(&sandbox.run("sync --dry-run").ok(), &["pull/1", "Cache prices"]);
    assert!(!hub.requests().contains(&Op::Post));
    assert_eq!(sandbox.state(), state);
}

#[test]
fn sync_can_wait_for_the_pull_request() {
    let (hub, sandbox) = setup(GITHUB);
    sandbox.propose("session", PLAN);
    let sync = sandbox.start("sync --wait", "");
    hub.wait_for_requests(Op::FindPr, 1);
    hub.add_pr("feature");
    Run::finish(sync).ok();
    assert_eq!(hub.count(TEXT), 1);
}

#[test]
fn a_failing_sink_neither_blocks_nor_repeats_another() {
    let (hub, sandbox) = queued(GITHUB);
    sandbox.user_config(&format!("{MANUAL}sinks = ['github', 'stdout']"));
    hub.add_fault(Op::Post, Fault::Unauthorized);
    let first = sandbox.run("sync");
    assert_eq!((first.code, first.stdout.matches(TEXT).count(), hub.count(TEXT)), (Some(1), 1, 0));
    assert!(!sandbox.run("sync").ok().contains(TEXT));
    assert_eq!(hub.count(TEXT), 1);
}

#[test]
fn a_closed_pipe_is_success_for_the_stdout_sink() {
    let sandbox = Sandbox::offline();
    sandbox.propose("session", &huge_plan());
    let mut sync = sandbox.start("sync", "");
    drop(sync.stdout.take());
    assert_eq!(Run::finish(sync).ok(), "");
    assert_eq!(sandbox.states(), ["posted"]);
}

#[test]
fn a_repository_needs_trust_to_post_on_other_peoples_pull_requests() {
    let (hub, sandbox) = queued(GITHUB);
    sandbox.write("plugins.toml", "[sinks.github]\nother_authors = true");
    assert_says(&sandbox.run("sync").failed(), &["trust"]);
    sandbox.write("plugins.toml", "[sinks.github]\nother_authors = false");
    sandbox.run("sync").ok();
    assert_eq!(hub.count(TEXT), 1);
}

#[test]
fn a_plans_life_reads_as_a_story() {
    let (hub, sandbox) = setup(GITHUB);
    hub.add_pr("feature");
    sandbox.user_config(INLINE);
    let first = "# Cache prices\n\n1. Add a cache.\n2. Refresh it hourly.\n3. Measure the hits.";
    sandbox.reply("session", "Should the cache live in memory or in Redis?");
    sandbox.prompt("session", "In memory.");
    for plan in [first, &first.replace("hourly", "daily"), first] {
        sandbox.propose("session", plan);
    }
    let bodies: Vec<_> = hub.comments().into_iter().map(|comment| comment.body).collect();
    let commit = sandbox.git("rev-parse --short=7 HEAD");
    insta::assert_snapshot!(bodies.join("\n========\n\n").replace(&commit, "COMMIT"));
}
