//! The delivery cases again, through the real clients.

use crate::common::hub::{Client, Forge};
use crate::delivery::{
    Backend, clients, faults, github, merged, remotes, retract, right_pr, watcher,
};

const ON_EVERY_FORGE: [&[fn(&Backend)]; 9] = [
    crate::why::CASES,
    crate::routing::links::CASES,
    right_pr::CASES,
    clients::CASES,
    merged::CASES,
    remotes::CASES,
    faults::CASES,
    retract::CASES,
    watcher::CASES,
];

fn run(forge: Forge, variable: &str) {
    let backend = Backend { forge, client: Client::live(variable) };
    let mut cases = ON_EVERY_FORGE.concat();
    if forge == Forge::GitHub {
        cases.extend(github::CASES);
    }
    cases.iter().for_each(|case| case(&backend));
}

#[test]
#[ignore = "live: needs LIVE_GH"]
fn the_real_gh_passes_every_case() {
    run(Forge::GitHub, "LIVE_GH");
}

#[test]
#[ignore = "live: needs LIVE_GH_OLD"]
fn the_oldest_gh_passes_every_case() {
    run(Forge::GitHub, "LIVE_GH_OLD");
}

#[test]
#[ignore = "live: needs LIVE_GLAB"]
fn the_real_glab_passes_every_case() {
    run(Forge::GitLab, "LIVE_GLAB");
}

#[test]
#[ignore = "live: needs LIVE_TEA"]
fn the_real_tea_passes_every_case() {
    run(Forge::Gitea, "LIVE_TEA");
}
