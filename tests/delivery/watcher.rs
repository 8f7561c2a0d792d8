//! The watcher finds each forge's pull requests, with nothing typed.

use super::*;
use crate::common::hub::Op;

cases! {
    fn each_branchs_plan_goes_out_once_its_pull_request_opens(on) {
        let (hub, sandbox) = setup(on);
        let sandbox = sandbox.with("PLAN_TO_GIT_WATCH", 1);
        sandbox.user_config("");
        for (branch, plan) in [("first", PLAN), ("second", "# Trim the logs\n\nKeep a week.")] {
            sandbox.git(&format!("checkout -b {branch} main"));
            sandbox.propose(branch, plan);
            sandbox.commit();
            push(&sandbox, "origin", &format!("-u {branch}"));
        }
        sandbox.git("checkout main");
        hub.add(strangers("first"));
        hub.wait_for_requests(Op::FindPr, 3);

        let second = hub.add_pr("second");
        hub.wait_for_text("Keep a week.");
        let first = hub.add_pr("first");
        hub.wait_for_text(TEXT);
        sandbox.wait_for_processes();
        assert_eq!(commented(&hub), [second, first]);
    }
}
