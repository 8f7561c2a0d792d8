//! Whatever goes wrong, the plan ends up on the pull request exactly once.

use std::time::Duration;

use super::*;
use crate::common::hub::{Fault, Op, VIEWER};

fn posts(hub: &Hub) -> usize {
    hub.requests().into_iter().filter(|&op| op == Op::Post).count()
}

/// Starts a `sync`, and kills it once it has run into the faults.
pub fn kill_at(hub: &Hub, sandbox: &Sandbox, faults: &[(Op, Fault)]) {
    faults.iter().for_each(|&(op, fault)| hub.add_fault(op, fault));
    let mut child = sandbox.start("sync", "");
    hub.wait_for_faults();
    child.kill().unwrap();
    child.wait().unwrap();
    hub.release();
}

cases! {
    fn a_plan_is_posted_once_and_its_comment_is_recorded(client) {
        let (hub, sandbox) = queued(client);
        let noisy = sandbox.with("CLICOLOR_FORCE", 1).with("GH_FORCE_TTY", 1).with("GH_DEBUG", "api");
        noisy.run("sync").ok();
        sandbox.propose("session", PLAN);
        sandbox.run("sync").ok();
        assert_eq!(hub.requests(), [Op::FindPr, Op::ListComments, Op::Post]);
        assert!(hub.comments()[0].body.starts_with("## Agent Plan Update\n"));
        assert_eq!(sandbox.items()[0]["sent"]["github"]["id"], hub.comments()[0].id.to_string());
    }

    fn one_sync_gets_past_a_write_of_unknown_outcome(client) {
        for fault in [Fault::BadGateway, Fault::Drop, Fault::StoreThenDrop, Fault::StoreThen502] {
            let (hub, sandbox) = queued(client);
            hub.add_fault(Op::Post, fault);
            sandbox.run("sync").ok();
            assert_eq!((hub.count(TEXT), sandbox.states()), (1, vec!["posted".into()]), "{fault:?}");
        }
    }

    fn a_silent_server_meets_the_deadline(client) {
        for fault in [Fault::Hang, Fault::StoreThenHang] {
            let (hub, sandbox) = queued(client);
            sandbox.user_config(&format!("{MANUAL}[sinks.github]\ntimeout_seconds = 3"));
            hub.add_fault(Op::Post, fault);
            sandbox.run("sync").ok();
            assert_eq!(hub.count(TEXT), 1, "{fault:?}");
        }
    }

    fn a_write_that_lands_late_is_waited_for(client) {
        let (hub, sandbox) = queued(client);
        let sandbox = sandbox.with("PLAN_TO_GIT_SETTLE_MS", 6_000);
        sandbox.user_config(INLINE);
        hub.add_fault(Op::Post, Fault::DropThenStore(Duration::from_secs(2)));
        sandbox.reply("session", "Done.");
        sandbox.reply("session", "Done again.");
        sandbox.run("sync").ok();
        assert_eq!((posts(&hub), hub.count(TEXT)), (1, 1));
    }

    fn a_return_is_posted_if_the_version_that_it_undoes_lands_late(client) {
        let (hub, sandbox) = queued(client);
        sandbox.run("sync").ok();
        let sandbox = sandbox.with("PLAN_TO_GIT_SETTLE_MS", 6_000);
        sandbox.user_config(INLINE);
        hub.add_fault(Op::Post, Fault::DropThenStore(Duration::from_secs(2)));
        sandbox.propose("session", &format!("{PLAN} Log each miss."));
        sandbox.propose("session", PLAN);
        sandbox.run("sync").ok();
        assert_says(&hub.comments()[2].body, &["Returns to"]);
    }

    fn a_plan_that_was_only_printed_is_still_held_for_github(client) {
        let (hub, sandbox) = setup(client);
        sandbox.user_config(&format!("{MANUAL}sinks = ['github', 'stdout']"));
        sandbox.propose("session", PLAN);
        sandbox.run("sync").ok();
        let id = sandbox.items()[0]["id"].as_str().unwrap().to_owned();
        sandbox.git("checkout -b second main");
        sandbox.git("branch -D feature");
        hub.add_pr("second");
        sandbox.run(&format!("sync {id}")).ok();
        assert_eq!(hub.count(TEXT), 1);
    }

    fn nothing_is_posted_while_the_comments_cannot_be_read(client) {
        for (op, fault) in [(Op::FindPr, Fault::BadGateway), (Op::ListComments, Fault::Drop)] {
            let (hub, sandbox) = queued(client);
            (0..9).for_each(|_| hub.add_fault(op, fault));
            assert_says(&sandbox.run("sync").failed(), &["nothing is lost"]);
            assert_eq!(posts(&hub), 0);
            hub.release();
            sandbox.run("sync").ok();
            assert_eq!(hub.count(TEXT), 1);
        }
    }

    fn a_rate_limit_stops_every_request_until_it_has_passed(client) {
        for op in [Op::FindPr, Op::ListComments, Op::Post] {
            for fault in [Fault::RateLimit(600), Fault::SecondaryLimit(600)] {
                let (hub, sandbox) = queued(client);
                hub.add_fault(op, fault);
                assert_says(&sandbox.run("sync").failed(), &["rate limit"]);
                let requests = hub.requests();
                assert_says(&sandbox.run("sync").failed(), &["rate limit"]);
                assert_eq!((hub.requests(), hub.count(TEXT)), (requests, 0));
            }
        }
    }

    fn sync_waits_out_a_short_rate_limit(client) {
        let (hub, sandbox) = queued(client);
        hub.add_fault(Op::Post, Fault::SecondaryLimit(1));
        sandbox.with("PLAN_TO_GIT_SETTLE_MS", 5_000).run("sync").ok();
        assert_eq!((posts(&hub), hub.count(TEXT)), (2, 1));
    }

    fn what_is_missing_is_named_with_its_remedy(client) {
        let (hub, sandbox) = queued(client);
        let fails = |words: &[&str]| assert_says(&sandbox.run("sync").failed(), words);
        hub.unplugged(|| fails(&["cannot reach GitHub", "network"]));
        for op in [Op::FindPr, Op::Post] {
            hub.add_fault(op, Fault::Unauthorized);
            fails(&["Bad credentials", "gh auth login"]);
        }
        sandbox.git("remote set-url origin https://forge.example.test/acme/shop");
        fails(&["no remote is on a GitHub host", "another sink"]);
        sandbox.git("remote remove origin");
        fails(&["no remote", "git remote add"]);
        hub.log_out();
        fails(&["not logged in", "gh auth login"]);
        std::fs::remove_file(sandbox.bin.join("gh")).unwrap();
        let without_gh = sandbox.with("PATH", sandbox.bin.display());
        assert_says(&without_gh.run("sync").failed(), &["not installed", "cli.github.com"]);
        assert_eq!(sandbox.states(), ["queued"]);
    }

    fn a_kill_at_any_step_loses_and_repeats_nothing(client) {
        for step in [
            (Op::FindPr, Fault::Hang),
            (Op::ListComments, Fault::Hang),
            (Op::Post, Fault::Hang),
            (Op::Post, Fault::StoreThenHang),
        ] {
            let (hub, sandbox) = queued(client);
            kill_at(&hub, &sandbox, &[step]);
            sandbox.run("sync").ok();
            assert_eq!((hub.count(TEXT), sandbox.states()), (1, vec!["posted".into()]), "{step:?}");
        }
    }

    fn a_split_plan_resumes_after_a_kill_and_under_new_rules(client) {
        let (hub, sandbox) = setup(client);
        hub.add_pr("feature");
        sandbox.propose("session", &format!("# Migrate C-123456\n\nFor C-123456.\n\n{}", huge_plan()));
        kill_at(&hub, &sandbox, &[(Op::Post, Fault::StoreThenHang)]);
        let rule = "[[redactors.custom.rules]]\nname = 'customer'\npattern = 'C-\\d{6}'";
        sandbox.user_config(&format!("{MANUAL}{rule}"));
        hub.add_fault(Op::Post, Fault::StoreThen502);
        hub.add_fault(Op::Post, Fault::Drop);
        sandbox.run("sync").ok();
        assert_holds_huge_plan_once(&hub);
        assert!(hub.comments()[1..].iter().all(|comment| !comment.body.contains("C-123456")));
        assert_eq!((hub.comments().len(), sandbox.states()), (3, vec!["posted".into()]));
    }

    fn a_second_clone_finds_the_comment_on_a_later_page(client) {
        let (hub, first) = queued(client);
        (0..230).for_each(|_| hub.add_comment(1, VIEWER, "Looks good."));
        first.run("sync").ok();
        let second = clone_of(&hub, client);
        second.propose("another session", PLAN);
        second.run("sync").ok();
        assert_eq!((hub.count(TEXT), second.states()), (1, vec!["posted".into()]));
    }

    fn a_copied_or_quoted_marker_stops_nothing(client) {
        let (elsewhere, first) = queued(client);
        first.run("sync").ok();
        let body = &elsewhere.comments()[0].body;
        let (hub, sandbox) = queued(client);
        hub.add_comment(1, "mallory", body);
        hub.add_comment(1, VIEWER, &format!("It posted this:\n\n{body}"));
        sandbox.run("sync").ok();
        assert_eq!(posts(&hub), 1);
    }

    fn doctor_tells_how_far_gh_gets(client) {
        let (hub, sandbox) = setup(client);
        let doctor = || sandbox.run("doctor").stdout;
        assert_says(&doctor(), &["gh version", "logged in", "no open pull request for `feature`"]);
        hub.add_pr("feature");
        assert_says(&doctor(), &["https://github.com/acme/shop/pull/1"]);
        hub.log_out();
        assert_says(&doctor(), &["not logged in", "gh auth login"]);
    }
}
