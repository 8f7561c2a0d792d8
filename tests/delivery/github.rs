//! What only GitHub and `gh` do.

use super::*;
use crate::common::hub::{Fault, Op};

cases! {
    on [github: GitHub]

    fn a_stray_gh_repo_does_not_redirect_the_plan(on) {
        let (hub, sandbox) = setup(on);
        hub.add(Pr { repo: "acme/blog", from: "acme/blog", ..Pr::new("feature") });
        let ours = hub.add_pr("feature");
        let sandbox = sandbox.with("GH_REPO", "acme/blog");
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
        sandbox.propose("other", "# Another plan");
        assert_says(&sandbox.run("sync --pr 1").failed(), &["no such pull request"]);
    }

    fn gh_repo_serves_a_repository_without_remotes(on) {
        let (hub, sandbox) = setup(on);
        sandbox.git("remote remove origin");
        let [ours, _] = [Pr::new("feature"), strangers("feature")].map(|pr| hub.add(pr));
        assert_eq!(posts_to(&hub, &sandbox.with("GH_REPO", "acme/shop")), [ours]);
    }

    fn submitted_too_quickly_is_a_rate_limit(on) {
        let (hub, sandbox) = queued(on);
        hub.add_fault(Op::Post, Fault::TooQuickly);
        assert_says(&sandbox.run("sync").failed(), &["rate limit"]);
        let requests = hub.requests();
        sandbox.run("sync").failed();
        assert_eq!((hub.requests(), sandbox.states()), (requests, vec!["queued".into()]));
    }

    fn a_config_that_lists_only_github_keeps_working(on) {
        let (hub, sandbox) = queued(on);
        sandbox.user_config(&format!("{MANUAL}sinks = ['github']"));
        assert_eq!(posts_to(&hub, &sandbox), [1]);
    }
}
