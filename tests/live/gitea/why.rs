//! `why` in a stranger's fresh clone, after each way in which a real Gitea merges.

use plan_to_git_engine::MergedFrom;

use super::*;
use crate::live::claude;
use crate::why::{comment, commit_line, why};

const STYLES: [&str; 5] = ["merge", "squash", "rebase", "rebase-merge", "fast-forward-only"];

/// A new clone of a repository, with a home of its own and no `init`.
fn fresh_clone(gitea: &Gitea, user: &str, repo: &str) -> Sandbox {
    let sandbox = Sandbox::unborn();
    gitea.log_in(&sandbox, user);
    sandbox.git(&format!("clone -c credential.helper=store {}/{repo}.git ../clone", gitea.url));
    sandbox.at("../clone")
}

#[test]
#[ignore = "live: needs LIVE_CLAUDE, LIVE_GITEA and LIVE_TEA"]
fn a_real_agents_decision_comes_back_from_one_line_after_a_squash() {
    let gitea = Gitea::start(&["alice", "bob"]);
    let sandbox = clone(&gitea, "shop");
    sandbox.git("checkout -b feature");
    sandbox.write(
        sandbox.home.join(".claude/settings.json"),
        r#"{"permissions": {"allow": ["Write"]}}"#,
    );
    sandbox.run("init --agent claude").ok();
    let plan =
        |how| json!({"file_path": "PLAN_FILE", "content": format!("# Limit uploads\n\n{how}")});
    let step = "1. Add a token bucket in `src/limit.rs`, keyed by API key.";
    let code = "pub struct TokenBucket {\n    counters: redis::Connection,\n}\n";
    let calls = vec![
        claude::ask(),
        ("Write", plan("A fixed window.")),
        ("ExitPlanMode", json!({})),
        ("Write", plan(step)),
        ("ExitPlanMode", json!({})),
        ("Write", json!({"file_path": sandbox.dir.join("src/limit.rs"), "content": code})),
    ];
    let model = claude::serve_model(calls, "Done.".into());
    claude::converse(claude::command(&sandbox, &model), "Plan a limit.".into());
    sandbox.git("add src");
    sandbox.git("commit -m work");
    sandbox.git("push -u origin feature");
    gitea.open_pull("alice", "shop");
    sandbox.reply("a later session", "Hello.");
    eventually("the plan is not posted", || gitea.comments("alice/shop").len() == 1);
    gitea.merge("alice/shop", 1, "squash");

    let said = fresh_clone(&gitea, "bob", "alice/shop").run("why src/limit.rs:2").ok();
    let decision = format!("{}  Redis", claude::QUESTION);
    for words in ["\"Limit uploads\"  #1, merged", "alice with Claude Code", &decision, step] {
        assert!(said.contains(words), "{words} not in:\n{said}");
    }
}

#[test]
#[ignore = "live: needs LIVE_GITEA and LIVE_TEA"]
fn every_line_has_its_own_plan_after_every_merge_style() {
    let gitea = Gitea::start(&["alice", "bob", "carol", "dave"]);
    let alice = clone(&gitea, "shop");
    gitea.api(
        "alice",
        "PATCH",
        "repos/alice/shop",
        json!({"has_pull_requests": true, "allow_fast_forward_only_merge": true}),
    );
    gitea.api(
        "alice",
        "PUT",
        "repos/alice/shop/collaborators/dave",
        json!({"permission": "write"}),
    );
    gitea.api("bob", "POST", "repos/alice/shop/forks", json!({}));
    let bob = fresh_clone(&gitea, "bob", "bob/shop");
    let push_directly = |line: &str| {
        alice.git("checkout main");
        alice.git("pull --ff-only origin main");
        commit_line(&alice, "direct", line);
        alice.git("push origin main");
    };
    let mut files = Vec::new();
    for style in STYLES {
        for (user, clone) in [("alice", &alice), ("bob", &bob)] {
            let name = format!("{user}-{style}");
            push_directly(&format!("before {name}"));
            clone.git(&format!("fetch {}/alice/shop.git main", gitea.url));
            clone.git(&format!("checkout -b {name} FETCH_HEAD"));
            (1..=3).for_each(|step| commit_line(clone, &name, &format!("step {step} of {name}")));
            clone.git(&format!("push origin {name}"));
            if style != "fast-forward-only" {
                push_directly(&format!("beside {name}"));
            }
            let number = gitea.open_pull_from(user, "shop", &name);
            let path = format!("repos/alice/shop/issues/{number}/comments");
            // Bob has no write access, and Dave has.
            let poster = if user == "bob" { "bob" } else { "dave" };
            gitea.api(poster, "POST", &path, json!({"body": comment(&name, "Do it.")}));
            gitea.merge("alice/shop", number, style);
            gitea.api(
                "carol",
                "POST",
                &path,
                json!({"body": comment("Forged", &format!("`./{name}`"))}),
            );
            files.push(name);
        }
    }
    push_directly("after all");

    let carol = fresh_clone(&gitea, "carol", "alice/shop");
    assert_each_line_is_right(&carol, &files);
    // In a large project, the first page of the list tells nothing of old pull requests.
    alice.git("checkout -b typo");
    commit_line(&alice, "typo", "line");
    alice.git("push origin typo");
    for _ in 0..50 {
        let number = gitea.open_pull_from("alice", "shop", "typo");
        gitea.api(
            "alice",
            "PATCH",
            &format!("repos/alice/shop/pulls/{number}"),
            json!({"state": "closed"}),
        );
    }
    bob.git(&format!("fetch {}/alice/shop.git main", gitea.url));
    bob.git("checkout -B main FETCH_HEAD");
    assert_each_line_is_right(&bob, &files);
}

fn assert_each_line_is_right(clone: &Sandbox, files: &[String]) {
    for file in files {
        let answer = why(clone, file);
        let plans = answer["plans"].as_array().unwrap().iter();
        let plans: Vec<_> = plans.map(|plan| [&plan["title"], &plan["lines"]]).collect();
        assert_eq!(plans, [[&json!(file), &json!([[1, 3]])]]);
    }
    let answer = why(clone, "direct");
    let commits = answer["without_plan"].as_array().unwrap();
    assert_eq!(commits.len(), clone.read("direct").lines().count());
    assert!(commits.iter().all(|commit| commit["pull_request"].is_null()), "{answer:#}");
}

#[test]
#[ignore = "live: needs LIVE_GITEA and LIVE_TEA"]
fn a_merged_pull_request_keeps_its_head_when_its_branch_is_used_again() {
    let gitea = Gitea::start(&["alice"]);
    let sandbox = clone(&gitea, "shop");
    push_work(&sandbox, "feature", "-u origin feature");
    let head = sandbox.git("rev-parse HEAD");
    gitea.open_pull("alice", "shop");
    gitea.merge("alice/shop", 1, "squash");
    commit_line(&sandbox, "more", "line");
    sandbox.git("push origin feature");
    sandbox.git("fetch origin");

    let sink = crate::delivery::merged::named_sink_in(&sandbox, "gitea");
    let squash = sandbox.git("rev-parse origin/main");
    for from in [MergedFrom::Branch("feature"), MergedFrom::Commit(&squash)] {
        let heads: Vec<_> = sink.merged(from).unwrap().into_iter().map(|it| it.pull.head).collect();
        assert_eq!(heads, [Some(head.clone())]);
    }
}
