//! Whatever goes wrong, the plan ends up on the pull request exactly once.

use std::time::Duration;

use super::*;
use crate::common::hub::{Fault, Op, VIEWER};

fn posts(hub: &Hub) -> usize {
    hub.requests().into_iter().filter(|&op| op == Op::Post).count()
}

/// Starts a `sync`, and kills it once it has run into the faults.
pub fn kill_at(hub: &Hub, sandbox: &Sandbox, faults: &[(Op, Fault)]) {
    kill_during("sync", hub, sandbox, faults);
}

pub fn kill_during(command: &str, hub: &Hub, sandbox: &Sandbox, faults: &[(Op, Fault)]) {
    faults.iter().for_each(|&(op, fault)| hub.add_fault(op, fault));
    let mut child = sandbox.start(command, "");
    hub.wait_for_faults();
    child.kill().unwrap();
    child.wait().unwrap();
    hub.release();
}

cases! {
    fn a_plan_is_posted_once_and_its_comment_is_recorded(on) {
        let (hub, sandbox) = queued(on);
        let noisy = sandbox.with("CLICOLOR_FORCE", 1).with("GH_FORCE_TTY", 1).with("GH_DEBUG", "api");
        noisy.run("sync").ok();
        sandbox.propose("session", PLAN);
        sandbox.run("sync").ok();
        let requests = hub.requests().into_iter().filter(|&op| op != Op::Other);
        assert_eq!(Vec::from_iter(requests), [Op::FindPr, Op::ListComments, Op::Post]);
        assert!(hub.comments()[0].body.starts_with("## Agent Plan Update\n"));
        let sent = &sandbox.items()[0]["sent"][on.forge.sink()];
        assert_eq!(sent["id"], hub.comments()[0].id.to_string());
    }

    fn one_sync_gets_past_a_write_of_unknown_outcome(on) {
        for fault in [Fault::BadGateway, Fault::Drop, Fault::StoreThenDrop, Fault::StoreThen502] {
            let (hub, sandbox) = queued(on);
            hub.add_fault(Op::Post, fault);
            sandbox.run("sync").ok();
            assert_eq!((hub.count(TEXT), sandbox.states()), (1, vec!["posted".into()]), "{fault:?}");
        }
    }

    fn a_silent_server_meets_the_deadline(on) {
        for fault in [Fault::Hang, Fault::StoreThenHang] {
            let (hub, sandbox) = queued(on);
            let sink = on.forge.sink();
            sandbox.user_config(&format!("{MANUAL}[sinks.{sink}]\ntimeout_seconds = 3"));
            hub.add_fault(Op::Post, fault);
            sandbox.run("sync").ok();
            assert_eq!(hub.count(TEXT), 1, "{fault:?}");
        }
    }

    fn a_write_that_lands_late_is_waited_for(on) {
        let (hub, sandbox) = queued(on);
        let sandbox = sandbox.with("PLAN_TO_GIT_SETTLE_MS", 6_000);
        sandbox.user_config(INLINE);
        hub.add_fault(Op::Post, Fault::DropThenStore(Duration::from_secs(2)));
        sandbox.reply("session", "Done.");
        sandbox.reply("session", "Done again.");
        sandbox.run("sync").ok();
        assert_eq!((posts(&hub), hub.count(TEXT)), (1, 1));
    }

    fn a_return_is_posted_if_the_version_that_it_undoes_lands_late(on) {
        let (hub, sandbox) = queued(on);
        sandbox.run("sync").ok();
        let sandbox = sandbox.with("PLAN_TO_GIT_SETTLE_MS", 6_000);
        sandbox.user_config(INLINE);
        hub.add_fault(Op::Post, Fault::DropThenStore(Duration::from_secs(2)));
        sandbox.propose("session", &format!("{PLAN} Log each miss."));
        sandbox.propose("session", PLAN);
        sandbox.run("sync").ok();
        assert_says(&hub.comments()[2].body, &["Returns to"]);
    }

    fn a_plan_that_was_only_printed_is_still_held_for_the_forge(on) {
        let (hub, sandbox) = setup(on);
        sandbox.user_config(&format!("{MANUAL}sinks = ['{}', 'stdout']", on.forge.sink()));
        sandbox.propose("session", PLAN);
        sandbox.run("sync").ok();
        let id = sandbox.items()[0]["id"].as_str().unwrap().to_owned();
        sandbox.git("checkout -b second main");
        sandbox.git("branch -D feature");
        hub.add_pr("second");
        sandbox.run(&format!("sync {id}")).ok();
        assert_eq!(hub.count(TEXT), 1);
    }

    fn nothing_is_posted_while_the_comments_cannot_be_read(on) {
        for (op, fault) in [(Op::FindPr, Fault::BadGateway), (Op::ListComments, Fault::Drop)] {
            let (hub, sandbox) = queued(on);
            (0..9).for_each(|_| hub.add_fault(op, fault));
            assert_says(&sandbox.run("sync").failed(), &["nothing is lost"]);
            assert_eq!(posts(&hub), 0);
            hub.release();
            sandbox.run("sync").ok();
            assert_eq!(hub.count(TEXT), 1);
        }
    }

    fn a_rate_limit_stops_every_request_until_it_has_passed(on) {
        for op in [Op::FindPr, Op::ListComments, Op::Post] {
            for fault in [Fault::RateLimit(600), Fault::SecondaryLimit(600)] {
                let (hub, sandbox) = queued(on);
                hub.add_fault(op, fault);
                assert_says(&sandbox.run("sync").failed(), &["rate limit"]);
                let requests = hub.requests();
                assert_says(&sandbox.run("sync").failed(), &["rate limit"]);
                assert_eq!((hub.requests(), hub.count(TEXT)), (requests, 0));
            }
        }
    }

    fn sync_waits_out_a_short_rate_limit(on) {
        let (hub, sandbox) = queued(on);
        hub.add_fault(Op::Post, Fault::SecondaryLimit(1));
        sandbox.with("PLAN_TO_GIT_SETTLE_MS", 5_000).run("sync").ok();
        assert_eq!((posts(&hub), hub.count(TEXT)), (2, 1));
    }

    fn what_is_missing_is_named_with_its_remedy(on) {
        let (hub, sandbox) = queued(on);
        let fails = |words: &[&str]| assert_says(&sandbox.run("sync").failed(), words);
        hub.unplugged(|| fails(&["cannot reach", "network"]));
        for op in [Op::FindPr, Op::Post] {
            hub.add_fault(op, Fault::Unauthorized);
            fails(&["Bad credentials", on.forge.login()]);
        }
        sandbox.git("remote set-url origin https://forge.example.test/acme/shop");
        fails(&["remote", "no forge"]);
        sandbox.git("remote remove origin");
        fails(&["remote"]);
        move_to_public_host(&hub, &sandbox);
        hub.log_out();
        fails(&["not logged in", on.forge.login()]);
        std::fs::remove_file(sandbox.bin.join(on.forge.program())).unwrap();
        let without_client = sandbox.with("PATH", sandbox.bin.display());
        assert_says(&without_client.run("sync").failed(), &[on.forge.program(), "not installed"]);
        assert_eq!(sandbox.states(), ["queued"]);
    }

    fn a_client_that_is_too_old_is_named(on) {
        let (hub, sandbox) = queued(on);
        let program = on.forge.program();
        std::fs::rename(sandbox.bin.join(program), sandbox.bin.join("new")).unwrap();
        let refusal = "echo \"No help topic for 'api'\" >&2; exit 3";
        sandbox.script(program, &format!("[ $1 = api ] || exec new \"$@\"; {refusal}"));
        assert_says(&sandbox.run("sync").failed(), &[program, "too old", "or later"]);
        assert_eq!((hub.count(TEXT), sandbox.states()), (0, vec!["queued".into()]));
    }

    fn a_kill_at_any_step_loses_and_repeats_nothing(on) {
        for step in [
            (Op::FindPr, Fault::Hang),
            (Op::ListComments, Fault::Hang),
            (Op::Post, Fault::Hang),
            (Op::Post, Fault::StoreThenHang),
        ] {
            let (hub, sandbox) = queued(on);
            kill_at(&hub, &sandbox, &[step]);
            sandbox.run("sync").ok();
            assert_eq!((hub.count(TEXT), sandbox.states()), (1, vec!["posted".into()]), "{step:?}");
        }
    }

    fn a_kill_before_the_client_has_read_a_long_comment_cuts_nothing_off(on) {
        let (hub, sandbox) = setup(on);
        hub.add_pr("feature");
        // It fits in one comment, but its bytes are more than a pipe holds.
        let steps: String = (0..2_000).map(|n| format!("- §{n}: 次の表を新しい形式に移行する。\n")).collect();
        sandbox.propose("session", &steps);
        let doomed_post = "yes*POST*/comments*|yes*POST*/notes*";
        let kill_caller = "sleep 0.2; kill -9 $PPID; sleep 0.2";
        let script = format!("case \"$DOOMED $*\" in {doomed_post}) {kill_caller};; esac");
        sandbox.wrap(on.forge.program(), &script);
        assert_eq!(sandbox.with("DOOMED", "yes").start("sync", "").wait().unwrap().code(), None);
        sandbox.wait_for_processes();
        sandbox.run("sync").ok();
        assert_eq!((hub.comments().len(), hub.count("§1999:")), (1, 1));
    }

    fn a_split_plan_resumes_after_a_kill_and_under_new_rules(on) {
        let (hub, sandbox) = setup(on);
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
        let parts = if on.forge == Forge::GitLab { 1 } else { 3 };
        assert_eq!((hub.comments().len(), sandbox.states()), (parts, vec!["posted".into()]));
    }

    fn a_second_clone_finds_the_comment_on_a_later_page(on) {
        let (hub, first) = queued(on);
        (0..230).for_each(|_| hub.add_comment(1, VIEWER, "Looks good."));
        first.run("sync").ok();
        let second = clone_of(&hub, on);
        second.propose("another session", PLAN);
        second.run("sync").ok();
        assert_eq!((hub.count(TEXT), second.states()), (1, vec!["posted".into()]));
    }

    fn another_clone_makes_up_for_a_part_that_was_deleted(on) {
        let (hub, first) = setup(on);
        hub.add_pr("feature");
        first.propose("session", &huge_plan());
        first.run("sync").ok();
        let parts = hub.comments().len();
        hub.delete_comment(hub.comments()[0].id);
        let second = clone_of(&hub, on);
        second.propose("another session", &huge_plan());
        second.run("sync").ok();
        assert_eq!(hub.comments().len(), parts);
        assert_eq!([hub.count("Step §1:"), hub.count("Step §2999:")], [1, 1]);
    }

    fn an_attempt_on_a_pull_request_that_has_vanished_blocks_nothing(on) {
        let (hub, sandbox) = queued(on);
        kill_at(&hub, &sandbox, &[(Op::Post, Fault::StoreThenHang)]);
        hub.remove_pr(1);
        let next = hub.add_pr("feature");
        sandbox.run("sync").ok();
        assert_eq!(commented(&hub), [next]);
    }

    fn a_copied_or_quoted_marker_stops_nothing(on) {
        let (elsewhere, first) = queued(on);
        first.run("sync").ok();
        let body = &elsewhere.comments()[0].body;
        let (hub, sandbox) = queued(on);
        hub.add_comment(1, "mallory", body);
        hub.add_comment(1, VIEWER, &format!("It posted this:\n\n{body}"));
        sandbox.run("sync").ok();
        assert_eq!(posts(&hub), 1);
    }

    fn doctor_tells_how_far_the_client_gets(on) {
        let (hub, sandbox) = setup(on);
        let doctor = || sandbox.run("doctor").stdout;
        let absent = format!("no open {} for `feature`", on.forge.noun());
        assert_says(&doctor(), &[&format!("{} is logged in", on.forge.program()), &absent]);
        let pr = hub.add_pr("feature");
        assert_says(&doctor(), &[&hub.url(pr)]);
        move_to_public_host(&hub, &sandbox);
        hub.log_out();
        assert_says(&doctor(), &["not logged in", on.forge.login()]);
    }
}
