//! Delivery to a GitHub of our own: once, and to the right pull request.

/// Makes a test of each case with the stand-in `gh`, and lists the cases for the live tests.
macro_rules! cases {
    ($(fn $name:ident($client:ident) $body:block)*) => {
        pub const CASES: &[fn(&Client)] = &[$(|$client| $body),*];
        $(#[test]
        fn $name() {
            let $client = &Client::StandIn;
            $body
        })*
    };
}

mod concurrency;
pub mod faults;
mod random;
pub mod right_pr;
mod sync;

use crate::common::hub::{Client, Hub};
use crate::common::{Sandbox, stop, tagged};

const PLAN: &str = "# Cache prices\n\nRefresh them hourly.";
/// Stands in [`PLAN`] once, and nowhere else in its comment.
const TEXT: &str = "Refresh them hourly.";
const MANUAL: &str = "[pipeline]\ndelivery = 'manual'\n";
const INLINE: &str = "[pipeline]\ndelivery = 'inline'\n";

/// A hub without pull requests, and a clone on `feature` whose hooks only store.
fn setup(client: &Client) -> (Hub, Sandbox) {
    let hub = Hub::new();
    let sandbox = clone_of(&hub, client);
    (hub, sandbox)
}

fn clone_of(hub: &Hub, client: &Client) -> Sandbox {
    let sandbox = Sandbox::new().with("PLAN_TO_GIT_SETTLE_MS", 100);
    sandbox.user_config(MANUAL);
    hub.attach(&sandbox, client);
    sandbox
}

/// Like [`setup`], with the branch's pull request open and [`PLAN`] waiting for it.
fn queued(client: &Client) -> (Hub, Sandbox) {
    let (hub, sandbox) = setup(client);
    hub.add_pr("feature");
    sandbox.propose("session", PLAN);
    (hub, sandbox)
}

/// A plan that takes three comments. Each of its lines holds one `§`.
fn huge_plan() -> String {
    (0..3_000).map(|n| format!("- Step §{n}: move one more table to the new schema.\n")).collect()
}

#[track_caller]
fn assert_holds_huge_plan_once(hub: &Hub) {
    let bodies: String = hub.comments().into_iter().map(|comment| comment.body).collect();
    let steps = bodies.lines().filter(|line| line.starts_with("- Step"));
    assert!(steps.eq(huge_plan().lines()));
}

/// A hook's payload with a plan in it.
fn proposal(session: &str, plan: &str) -> String {
    stop(session, &tagged(plan)).to_string()
}

#[track_caller]
fn assert_says(output: &str, words: &[&str]) {
    assert!(words.iter().all(|words| output.contains(words)), "{words:?} not in:\n{output}");
}
