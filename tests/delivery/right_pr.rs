//! Which pull request gets the plan.

use super::*;
use crate::common::hub::Op;

cases! {
    fn a_closed_or_merged_pull_request_gets_nothing(on) {
        let (hub, sandbox) = setup(on);
        let yesterday = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24);
        hub.add(Pr { state: "MERGED", opened_at: yesterday, ..Pr::new("feature") });
        hub.add(Pr { state: "CLOSED", ..Pr::new("feature") });
        assert!(posts_to(&hub, &sandbox).is_empty());
        let open = hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [open]);
    }

    fn a_later_pull_request_does_not_get_the_plan_again(on) {
        let (hub, sandbox) = queued(on);
        sandbox.run("sync").ok();
        hub.edit(1, |pr| pr.state = "MERGED");
        hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [1]);
    }

    fn of_two_open_pull_requests_the_newer_gets_it(on) {
        let (hub, sandbox) = setup(on);
        let [_, newer] = ["feature"; 2].map(|head| hub.add_pr(head));
        assert_eq!(posts_to(&hub, &sandbox), [newer]);
    }

    fn forks_with_the_same_branch_name_neither_get_it_nor_hide_ours(on) {
        let (hub, sandbox) = setup(on);
        let ours = hub.add(Pr { state: "CLOSED", ..Pr::new("feature") });
        for _ in 0..130 {
            hub.add(strangers("feature"));
        }
        assert!(posts_to(&hub, &sandbox).is_empty());
        hub.edit(ours, |pr| pr.state = "OPEN");
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_branch_named_like_a_number_is_a_branch(on) {
        let (hub, sandbox) = setup(on);
        sandbox.git("checkout -b 1");
        let [_, ours] = ["other", "1"].map(|head| hub.add_pr(head));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_branch_renamed_after_its_push_keeps_its_pull_request(on) {
        let (hub, sandbox) = setup(on);
        sandbox.commit();
        push(&sandbox, "origin", "-u feature");
        sandbox.git("branch -m better-name");
        let pr = hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [pr]);
    }

    fn a_forks_branch_is_told_from_upstreams_of_the_same_name(on) {
        let (hub, sandbox) = setup(on);
        fork(&hub, &sandbox);
        track(&sandbox, "feature", "upstream", "heads/feature");
        push(&sandbox, "origin", "feature");
        let [ours, _] = [from_fork("feature"), Pr::new("feature")].map(|pr| hub.add(pr));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_fork_that_is_the_only_remote_leads_to_its_parent(on) {
        let (hub, sandbox) = setup(on);
        sandbox.git(&format!("remote set-url origin {}", hub.remote("Alice/shop")));
        let [ours, named] = [from_fork("feature"), Pr::new("feature")].map(|pr| hub.add(pr));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
        sandbox.propose("other", "# Another plan");
        sandbox.run("sync --pr 2").ok();
        assert_eq!(commented(&hub), [ours, named]);
    }

    fn where_git_cannot_tell_the_remote_only_ones_own_pull_request_is_taken(on) {
        let (hub, sandbox) = setup(on);
        sandbox.git(&format!("remote add mine {}", hub.remote(FORK)));
        hub.add(Pr { author: "bob", ..Pr::new("feature") });
        assert!(posts_to(&hub, &sandbox).is_empty());
        assert_says(&sandbox.run("sync").ok(), &[&hub.url(1), "sync --pr"]);
        let ours = hub.add(from_fork("feature"));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_checked_out_pull_request_is_known_by_its_number(on) {
        let (hub, sandbox) = setup(on);
        let [_, theirs] = [Pr::new("feature"), strangers("patch-1")].map(|pr| hub.add(pr));
        let kind = if on.forge == Forge::GitLab { "merge-requests" } else { "pull" };
        track(&sandbox, "feature", &hub.remote(REPO), &format!("{kind}/2/head"));
        assert_eq!(posts_to(&hub, &sandbox), [theirs]);
    }

    fn the_hook_holds_on_somebody_elses_pull_request_unless_told_otherwise(on) {
        let (hub, sandbox) = setup(on);
        hub.add(Pr { author: "bob", ..Pr::new("feature") });
        sandbox.user_config(INLINE);
        sandbox.propose("one", PLAN);
        assert!(hub.comments().is_empty());
        assert_says(&sandbox.run("show").ok(), &["somebody else's", "sync"]);
        sandbox.run("sync").ok();
        assert_eq!(hub.count(TEXT), 1);

        let sink = on.forge.sink();
        sandbox.user_config(&format!("{INLINE}[sinks.{sink}]\nother_authors = true"));
        sandbox.propose("two", "# Another plan");
        assert_eq!(commented(&hub), [1, 1]);
    }

    fn the_hook_holds_in_somebody_elses_public_project_until_one_sync(on) {
        let (hub, sandbox) = setup(on);
        fork(&hub, &sandbox);
        hub.set_outside_project(true);
        let pr = hub.add(from_fork("feature"));
        sandbox.user_config(INLINE);
        sandbox.propose("one", PLAN);
        assert!(hub.comments().is_empty());
        assert_says(&sandbox.run("show").ok(), &["cannot push", "sync"]);
        sandbox.run("sync").ok();
        sandbox.propose("two", "# Another plan");
        assert_eq!(commented(&hub), [pr, pr]);
    }

    fn a_locked_pull_request_keeps_the_plan_waiting(on) {
        let (hub, sandbox) = setup(on);
        hub.add(Pr { locked: true, ..Pr::new("feature") });
        sandbox.user_config(INLINE);
        sandbox.propose("session", PLAN);
        assert!(!hub.requests().contains(&Op::Post));
        assert_says(&sandbox.run("sync").failed(), &["locked"]);
        hub.edit(1, |pr| pr.locked = false);
        assert_eq!(posts_to(&hub, &sandbox), [1]);
    }

    fn a_number_names_any_open_pull_request_and_no_other(on) {
        let (hub, sandbox) = queued(on);
        hub.add(Pr { state: "MERGED", ..Pr::new("old") });
        let named = hub.add(strangers("other"));
        assert_says(&sandbox.run("sync --pr 2").failed(), &[&hub.url(2), "closed"]);
        assert_says(&sandbox.run("sync --pr 9").failed(), &["no such", on.forge.noun()]);
        sandbox.run("sync --pr 3").ok();
        assert_eq!(commented(&hub), [named]);
    }

    fn a_checked_out_pull_request_whose_project_is_gone_stops_no_other_branch(on) {
        let (hub, sandbox) = queued(on);
        sandbox.git("checkout -b theirs main");
        sandbox.git(&format!("config branch.theirs.remote {}", hub.remote("gone/shop")));
        sandbox.git("config branch.theirs.merge refs/pull/7/head");
        sandbox.propose("other", "# Second plan");
        sandbox.user_config(INLINE);
        sandbox.with("CI", 1).run("deliver").ok();
        assert_eq!(commented(&hub), [1]);
    }

    fn sync_all_reaches_branches_that_are_not_checked_out(on) {
        let (hub, sandbox) = queued(on);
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
