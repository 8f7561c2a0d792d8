//! The merged pull requests that a forge names, and what it costs to ask.

use jiff::{SignedDuration, Timestamp};
use plan_to_git_engine::host::Engine;
use plan_to_git_engine::{Env, MergedFrom, Query, Sink, Target};
use plan_to_git_sinks as _;

use super::*;
use crate::common::hub::Op;

pub fn sink_in(sandbox: &Sandbox, forge: Forge) -> Box<dyn Sink> {
    named_sink_in(sandbox, forge.sink())
}

/// A sink in this process, with the sandbox's variables.
pub fn named_sink_in(sandbox: &Sandbox, name: &str) -> Box<dyn Sink> {
    let text = |text: &std::ffi::OsStr| text.to_str().unwrap().to_owned();
    let command = sandbox.command("sh");
    let env = Env {
        vars: command.get_envs().map(|(name, value)| (text(name), text(value.unwrap()))).collect(),
        cwd: sandbox.dir.clone(),
        config_dir: Some(sandbox.home.join(".config/plan-to-git")),
        ..Env::default()
    };
    Engine::open(env, include_str!("../../plugins.toml")).sink(name).unwrap()
}

fn merged_days_ago(days: i64, pr: Pr) -> Pr {
    let at = Timestamp::now() - SignedDuration::from_hours(24 * days);
    Pr { state: "MERGED", opened_at: at, ..pr }
}

fn merged_from(sink: &dyn Sink, branch: &str) -> Vec<String> {
    sink.merged(MergedFrom::Branch(branch)).unwrap().into_iter().map(|it| it.pull.url).collect()
}

fn is_open(sink: &dyn Sink, branch: &str) -> bool {
    let query = Query { branch: Some(branch), number: None, unattended: true };
    matches!(sink.target(&query).unwrap(), Target::PullRequest(_))
}

fn look_ups(hub: &Hub) -> usize {
    hub.requests().into_iter().filter(|&op| op == Op::FindPr).count()
}

cases! {
    fn only_ones_own_recent_unlocked_merges_from_the_branch_count(on) {
        // The crowd is too much for one page.
        for crowd in [0, 130] {
            let (hub, sandbox) = setup(on);
            let [newer, older, colleagues, ..] = [
                merged_days_ago(2, Pr::new("feature")),
                merged_days_ago(29, Pr::new("feature")),
                merged_days_ago(3, Pr { author: "bob", ..Pr::new("feature") }),
                merged_days_ago(31, Pr::new("feature")),
                merged_days_ago(1, Pr { locked: true, ..Pr::new("feature") }),
                merged_days_ago(1, from_fork("feature")),
                merged_days_ago(1, Pr::new("other")),
                Pr { state: "CLOSED", ..Pr::new("feature") },
                Pr::new("feature"),
            ]
            .map(|pr| hub.url(hub.add(pr)));
            for _ in 0..crowd {
                hub.add(merged_days_ago(1, strangers("feature")));
            }
            let sink = sink_in(&sandbox, on.forge);
            assert_eq!(merged_from(&*sink, "feature"), [&*older, &newer]);
            assert!(is_open(&*sink, "feature"));

            sandbox.user_config(&format!("sinks.{}.other_authors = true", on.forge.sink()));
            let sink = sink_in(&sandbox, on.forge);
            assert_eq!(merged_from(&*sink, "feature"), [older, colleagues, newer]);
        }
    }

    fn one_look_up_answers_both_calls_and_a_retry_asks_again(on) {
        let (hub, sandbox) = setup(on);
        sandbox.commit();
        push(&sandbox, "origin", "feature");
        let head = sandbox.git("rev-parse HEAD");
        let pr = hub.add_pr("feature");
        let sink = sink_in(&sandbox, on.forge);
        assert!(is_open(&*sink, "feature") && merged_from(&*sink, "feature").is_empty());
        assert_eq!(look_ups(&hub), 1);

        hub.merge(pr, &[]);
        sandbox.git("checkout main");
        sandbox.git("branch -D feature");
        assert!(!is_open(&*sink, "feature"));
        let merged = sink.merged(MergedFrom::Branch("feature")).unwrap();
        assert_eq!((&merged[0].pull.head, merged[0].pull.is_closed), (&Some(head), true));
        assert_eq!(look_ups(&hub), 2);
    }

    fn a_commit_leads_to_ones_own_pull_request_that_brought_it(on) {
        let (hub, sandbox) = setup(on);
        let commit = |subject: &str| {
            sandbox.git(&format!("commit --allow-empty -m {subject}"));
            sandbox.git("rev-parse HEAD")
        };
        push(&sandbox, "origin", "main");
        let head = commit("work");
        sandbox.git("push origin feature");
        sandbox.git("checkout main");
        let [direct, squash] = ["direct", "squash"].map(commit);
        let pr = hub.add_pr("feature");
        hub.merge(pr, &[&squash]);
        sandbox.git("push origin main");

        let sink = sink_in(&sandbox, on.forge);
        let heads = |commit: &str| -> Vec<_> {
            let merged = sink.merged(MergedFrom::Commit(commit)).unwrap();
            merged.into_iter().map(|it| it.pull.head.unwrap()).collect()
        };
        assert_eq!([heads(&squash), heads(&direct)], [vec![head], vec![]]);
        hub.edit(pr, |pr| pr.author = "bob");
        assert!(heads(&squash).is_empty());
    }

    fn thirty_branches_cost_one_look_up_and_as_many_git_calls_as_three(on) {
        let (hub, sandbox) = setup(on);
        fork(&hub, &sandbox);
        let branches: Vec<_> = (0..30).map(|n| format!("task-{n}")).collect();
        let config = branches.iter().map(|branch| {
            format!("[branch \"{branch}\"]\nremote = upstream\nmerge = refs/heads/release\n")
        });
        sandbox.write(".git/config", sandbox.read(".git/config") + &config.collect::<String>());
        sandbox.git("branch task-8");
        hub.add(from_fork("task-7"));
        hub.add(merged_days_ago(1, from_fork("task-9")));
        let home = sandbox.home.display();
        sandbox.wrap("git", &format!("echo \"$1\" >> {home}/git-calls"));

        let cost = |branches: &[String], expected: &[&str]| {
            sandbox.write(sandbox.home.join("git-calls"), "");
            let before = look_ups(&hub);
            let sink = sink_in(&sandbox, on.forge);
            assert_eq!(sink.shortlist(branches).unwrap(), expected);
            for branch in branches {
                assert_eq!(is_open(&*sink, branch), branch == "task-7");
                assert_eq!(merged_from(&*sink, branch).len(), usize::from(branch == "task-9"));
            }
            (look_ups(&hub) - before, sandbox.read(sandbox.home.join("git-calls")))
        };
        let few = cost(&branches[7..10], &["task-7", "task-9"]);
        assert_eq!(few.0, if on.forge == Forge::GitHub { 1 } else { 2 }, "one for each project");
        assert_eq!(cost(&branches, &["task-7", "task-9"]), few);
    }
}
