//! Which pull request gets the plan.

use super::*;
use crate::common::REMOTE;
use crate::common::hub::{Op, Pr};

const FORK: &str = "alice/shop";

fn from_fork(head: &'static str) -> Pr {
    Pr { from: FORK, ..Pr::new(head) }
}

fn strangers(head: &'static str) -> Pr {
    Pr { from: "mallory/shop", author: "mallory", ..Pr::new(head) }
}

/// `origin` becomes the user's fork, beside `upstream`.
fn fork(sandbox: &Sandbox) {
    sandbox.git("remote rename origin upstream");
    sandbox.git("remote add origin git@github.com:alice/shop.git");
}

fn track(sandbox: &Sandbox, branch: &str, remote: &str, merge: &str) {
    sandbox.git(&format!("config branch.{branch}.remote {remote}"));
    sandbox.git(&format!("config branch.{branch}.merge refs/{merge}"));
}

/// Really pushes, to a folder that stands in for the remote.
fn push(sandbox: &Sandbox, remote: &str, args: &str) {
    let bare = sandbox.home.join(format!("{remote}.git"));
    sandbox.git(&format!("init --bare {}", bare.display()));
    sandbox.git(&format!("config remote.{remote}.pushurl {}", bare.display()));
    sandbox.git(&format!("push {remote} {args}"));
}

fn commented(hub: &Hub) -> Vec<usize> {
    hub.comments().iter().map(|comment| comment.pr).collect()
}

/// Makes a plan, syncs, and says which pull requests have a comment.
#[track_caller]
fn posts_to(hub: &Hub, sandbox: &Sandbox) -> Vec<usize> {
    sandbox.propose("session", PLAN);
    sandbox.run("sync").ok();
    commented(hub)
}

cases! {
    fn a_closed_or_merged_pull_request_gets_nothing(client) {
        let (hub, sandbox) = setup(client);
        hub.add(Pr { state: "MERGED", ..Pr::new("feature") });
        hub.add(Pr { state: "CLOSED", ..Pr::new("feature") });
        assert!(posts_to(&hub, &sandbox).is_empty());
        let open = hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [open]);
    }

    fn a_later_pull_request_does_not_get_the_plan_again(client) {
        let (hub, sandbox) = queued(client);
        sandbox.run("sync").ok();
        hub.edit(1, |pr| pr.state = "MERGED");
        hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [1]);
    }

    fn of_two_open_pull_requests_the_newer_gets_it(client) {
        let (hub, sandbox) = setup(client);
        let [_, newer] = ["feature"; 2].map(|head| hub.add_pr(head));
        assert_eq!(posts_to(&hub, &sandbox), [newer]);
    }

    fn forks_with_the_same_branch_name_neither_get_it_nor_hide_ours(client) {
        let (hub, sandbox) = setup(client);
        let ours = hub.add(Pr { state: "CLOSED", ..Pr::new("feature") });
        for _ in 0..130 {
            hub.add(strangers("feature"));
        }
        assert!(posts_to(&hub, &sandbox).is_empty());
        hub.edit(ours, |pr| pr.state = "OPEN");
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_branch_named_like_a_number_is_a_branch(client) {
        let (hub, sandbox) = setup(client);
        sandbox.git("checkout -b 1");
        let [_, ours] = ["other", "1"].map(|head| hub.add_pr(head));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_branch_that_tracks_main_or_its_parent_keeps_its_own_pull_request(client) {
        for (parent, mode) in [("main", "simple"), ("feature", "simple"), ("feature", "upstream")] {
            let (hub, sandbox) = setup(client);
            sandbox.git("checkout -b child");
            sandbox.git(&format!("config push.default {mode}"));
            track(&sandbox, "child", "origin", &format!("heads/{parent}"));
            hub.add_pr(parent);
            assert!(posts_to(&hub, &sandbox).is_empty());
            let ours = hub.add_pr("child");
            assert_eq!(posts_to(&hub, &sandbox), [ours]);
        }
    }

    fn another_name_counts_once_git_pushes_the_branch_under_it(client) {
        let (hub, sandbox) = setup(client);
        track(&sandbox, "feature", "origin", "heads/theirs");
        let pr = hub.add_pr("theirs");
        assert!(posts_to(&hub, &sandbox).is_empty());
        sandbox.git("config push.default upstream");
        assert_eq!(posts_to(&hub, &sandbox), [pr]);
    }

    fn a_branch_renamed_after_its_push_keeps_its_pull_request(client) {
        let (hub, sandbox) = setup(client);
        sandbox.commit();
        push(&sandbox, "origin", "-u feature");
        sandbox.git("branch -m better-name");
        let pr = hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [pr]);
    }

    fn a_forks_branch_is_told_from_upstreams_of_the_same_name(client) {
        let layouts: [fn(&Sandbox); 5] = [
            |_| {},
            |sandbox| track(sandbox, "feature", "origin", "heads/feature"),
            |sandbox| track(sandbox, "feature", "upstream", "heads/main"),
            |sandbox| {
                track(sandbox, "feature", "upstream", "heads/feature");
                push(sandbox, "origin", "feature");
            },
            |sandbox| {
                track(sandbox, "feature", "upstream", "heads/feature");
                sandbox.git("config remote.pushDefault origin");
            },
        ];
        for arrange in layouts {
            let (hub, sandbox) = setup(client);
            fork(&sandbox);
            arrange(&sandbox);
            let [ours, _] = [from_fork("feature"), Pr::new("feature")].map(|pr| hub.add(pr));
            assert_eq!(posts_to(&hub, &sandbox), [ours]);
        }
    }

    fn a_fork_that_is_the_only_remote_leads_to_its_parent(client) {
        let (hub, sandbox) = setup(client);
        sandbox.git("remote set-url origin https://github.com/Alice/shop");
        let [ours, named] = [from_fork("feature"), Pr::new("feature")].map(|pr| hub.add(pr));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
        sandbox.propose("other", "# Another plan");
        sandbox.run("sync --pr 2").ok();
        assert_eq!(commented(&hub), [ours, named]);
    }

    fn where_git_cannot_tell_the_remote_only_ones_own_pull_request_is_taken(client) {
        let (hub, sandbox) = setup(client);
        sandbox.git("remote add mine https://github.com/alice/shop.git");
        hub.add(Pr { author: "bob", ..Pr::new("feature") });
        assert!(posts_to(&hub, &sandbox).is_empty());
        assert_says(&sandbox.run("sync").ok(), &["pull/1", "sync --pr"]);
        let ours = hub.add(from_fork("feature"));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_checked_out_pull_request_is_known_by_its_number(client) {
        let (hub, sandbox) = setup(client);
        let [_, theirs] = [Pr::new("feature"), strangers("patch-1")].map(|pr| hub.add(pr));
        track(&sandbox, "feature", REMOTE, "pull/2/head");
        assert_eq!(posts_to(&hub, &sandbox), [theirs]);
    }

    fn a_stray_gh_repo_does_not_redirect_the_plan(client) {
        let (hub, sandbox) = setup(client);
        hub.add(Pr { repo: "acme/blog", from: "acme/blog", ..Pr::new("feature") });
        let ours = hub.add_pr("feature");
        let sandbox = sandbox.with("GH_REPO", "acme/blog");
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
        sandbox.propose("other", "# Another plan");
        assert_says(&sandbox.run("sync --pr 1").failed(), &["no such pull request"]);
    }

    fn gh_repo_serves_a_repository_without_remotes(client) {
        let (hub, sandbox) = setup(client);
        sandbox.git("remote remove origin");
        let [ours, _] = [Pr::new("feature"), strangers("feature")].map(|pr| hub.add(pr));
        assert_eq!(posts_to(&hub, &sandbox.with("GH_REPO", "acme/shop")), [ours]);
    }

    fn every_request_goes_to_the_enterprise_host(client) {
        let hub = Hub::on("github.example.test");
        let sandbox = clone_of(&hub, client);
        sandbox.git("remote set-url origin git@github.example.test:acme/shop.git");
        let pr = hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [pr]);
    }

    fn the_hook_holds_on_somebody_elses_pull_request_unless_told_otherwise(client) {
        let (hub, sandbox) = setup(client);
        hub.add(Pr { author: "bob", ..Pr::new("feature") });
        sandbox.user_config(INLINE);
        sandbox.propose("one", PLAN);
        assert!(hub.comments().is_empty());
        assert_says(&sandbox.run("show").ok(), &["somebody else's", "sync"]);
        sandbox.run("sync").ok();
        assert_eq!(hub.count(TEXT), 1);

        sandbox.user_config(&format!("{INLINE}[sinks.github]\nother_authors = true"));
        sandbox.propose("two", "# Another plan");
        assert_eq!(commented(&hub), [1, 1]);
    }

    fn a_locked_pull_request_keeps_the_plan_waiting(client) {
        let (hub, sandbox) = setup(client);
        hub.add(Pr { locked: true, ..Pr::new("feature") });
        sandbox.user_config(INLINE);
        sandbox.propose("session", PLAN);
        assert!(!hub.requests().contains(&Op::Post));
        assert_says(&sandbox.run("sync").failed(), &["locked", "unlock"]);
        hub.edit(1, |pr| pr.locked = false);
        assert_eq!(posts_to(&hub, &sandbox), [1]);
    }

    fn a_number_names_any_open_pull_request_and_no_other(client) {
        let (hub, sandbox) = queued(client);
        hub.add(Pr { state: "MERGED", ..Pr::new("old") });
        let named = hub.add(strangers("other"));
        assert_says(&sandbox.run("sync --pr 2").failed(), &["pull/2 is merged"]);
        assert_says(&sandbox.run("sync --pr 9").failed(), &["no such pull request"]);
        sandbox.run("sync --pr 3").ok();
        assert_eq!(commented(&hub), [named]);
    }

    fn sync_all_reaches_branches_that_are_not_checked_out(client) {
        let (hub, sandbox) = queued(client);
        sandbox.git("checkout -b second main");
        sandbox.propose("other", "# Second plan");
        hub.add_pr("second");
        sandbox.git("checkout main");
        sandbox.run("sync --all").ok();
        let comments = hub.comments();
        let found: Vec<_> = comments.iter().map(|it| (it.pr, it.body.contains(TEXT))).collect();
        assert_eq!(found, [(1, true), (2, false)]);
    }
}
