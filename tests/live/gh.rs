//! The delivery cases again, through the current `gh` and an old one.

use std::os::unix::fs::PermissionsExt;

use crate::common::Sandbox;
use crate::common::hub::{Client, Hub};
use crate::delivery::{faults, right_pr};

const CLIENTS: [&str; 2] = ["LIVE_GH", "LIVE_GH_OLD"];

fn with_each_gh(cases: &[fn(&Client)]) {
    for variable in CLIENTS {
        println!("{variable}");
        cases.iter().for_each(|case| case(&Client::live(variable)));
    }
}

#[test]
#[ignore = "live: needs LIVE_GH and LIVE_GH_OLD"]
fn real_ghs_find_the_right_pull_request() {
    with_each_gh(right_pr::CASES);
}

#[test]
#[ignore = "live: needs LIVE_GH and LIVE_GH_OLD"]
fn real_ghs_post_once_through_every_fault() {
    with_each_gh(faults::CASES);
}

#[test]
#[ignore = "live: needs LIVE_GH and LIVE_GH_OLD"]
fn real_ghs_resolve_an_ssh_alias() {
    with_each_gh(&[|client| {
        let (hub, sandbox) = (Hub::new(), Sandbox::new());
        hub.attach(&sandbox, client);
        hub.add_pr("feature");
        // gh asks `ssh -G`, which would read the real user's config rather than the sandbox's.
        let ssh = sandbox.write(sandbox.bin.join("ssh"), "#!/bin/sh\necho hostname github.com\n");
        std::fs::set_permissions(ssh, PermissionsExt::from_mode(0o755)).unwrap();
        sandbox.git("remote set-url origin git@work:acme/shop.git");
        sandbox.with("CI", 1).propose("session", "# Cache prices");
        assert_eq!(hub.count("Cache prices"), 1);
    }]);
}
