//! Delivery to a forge of our own: once, and to the right pull request.

/// Makes a test of each case on each forge named, with the stand-in client, and lists the cases
/// for the live tests.
macro_rules! cases {
    (on $forges:tt $(fn $name:ident($on:ident) $body:block)*) => {
        pub const CASES: &[fn(&Backend)] = &[$($name),*];
        $(fn $name($on: &Backend) $body)*
        cases!(@modules $forges [$($name)*]);
    };
    (@modules [$($module:ident: $forge:ident),*] $names:tt) => {
        $(mod $module { cases!(@tests $forge $names); })*
    };
    (@tests $forge:ident [$($name:ident)*]) => {
        $(#[test]
        fn $name() {
            super::$name(&super::Backend::stand_in(super::Forge::$forge));
        })*
    };
    ($($cases:tt)*) => {
        cases!(on [github: GitHub, gitlab: GitLab, gitea: Gitea] $($cases)*);
    };
}

pub mod clients;
mod concurrency;
pub mod faults;
pub mod github;
pub mod merged;
mod random;
pub mod remotes;
pub mod retract;
pub mod right_pr;
mod sync;
pub mod watcher;

use crate::common::hub::{Client, Forge, Hub, Pr, REPO, SIGN_ON};
use crate::common::{Sandbox, stop, tagged};

const PLAN: &str = "# Cache prices\n\nRefresh them hourly.";
/// Stands in [`PLAN`] once, and nowhere else in its comment.
const TEXT: &str = "Refresh them hourly.";
const MANUAL: &str = "[pipeline]\ndelivery = 'manual'\n";
const INLINE: &str = "[pipeline]\ndelivery = 'inline'\n";

pub const FORK: &str = "alice/shop";
const GITHUB: &Backend = &Backend::stand_in(Forge::GitHub);

/// The forge and the client that a case runs against.
pub struct Backend {
    pub forge: Forge,
    pub client: Client,
}

impl Backend {
    pub const fn stand_in(forge: Forge) -> Self {
        Self { forge, client: Client::StandIn }
    }
}

/// A hub without pull requests, and a clone on `feature` whose hooks only store.
fn setup(on: &Backend) -> (Hub, Sandbox) {
    let hub = Hub::of(on.forge);
    let sandbox = clone_of(&hub, on);
    (hub, sandbox)
}

fn clone_of(hub: &Hub, on: &Backend) -> Sandbox {
    let sandbox = Sandbox::new().with("PLAN_TO_GIT_SETTLE_MS", 100);
    sandbox.user_config(MANUAL);
    sandbox.git(&format!("remote set-url origin {}", hub.remote(REPO)));
    hub.attach(&sandbox, &on.client);
    sandbox
}

/// Like [`setup`], with the branch's pull request open and [`PLAN`] waiting for it.
fn queued(on: &Backend) -> (Hub, Sandbox) {
    let (hub, sandbox) = setup(on);
    hub.add_pr("feature");
    sandbox.propose("session", PLAN);
    (hub, sandbox)
}

/// A plan that takes three comments, or one on GitLab. Each of its lines holds one `§`.
fn huge_plan() -> String {
    (0..3_000).map(|n| format!("- Step §{n}: move one more table to the new schema.\n")).collect()
}

#[track_caller]
fn assert_holds_huge_plan_once(hub: &Hub) {
    let bodies: String = hub.comments().into_iter().map(|comment| comment.body).collect();
    let steps = bodies.lines().filter(|line| line.starts_with("- Step"));
    assert!(steps.eq(huge_plan().lines()));
}

fn from_fork(head: &'static str) -> Pr {
    Pr { from: FORK, ..Pr::new(head) }
}

fn strangers(head: &'static str) -> Pr {
    Pr { from: "mallory/shop", author: "mallory", ..Pr::new(head) }
}

/// `origin` becomes the user's fork, beside `upstream`.
fn fork(hub: &Hub, sandbox: &Sandbox) {
    sandbox.git("remote rename origin upstream");
    sandbox.git(&format!("remote add origin {}", hub.ssh_remote(FORK)));
}

/// The host's name then tells the forge, also without a client or a login.
fn move_to_public_host(hub: &Hub, sandbox: &Sandbox) {
    sandbox.git(&format!("config remote.origin.url git@{}:{REPO}.git", hub.forge.public_host()));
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

/// A hook's payload with a plan in it.
fn proposal(session: &str, plan: &str) -> String {
    stop(session, &tagged(plan)).to_string()
}

#[track_caller]
fn assert_says(output: &str, words: &[&str]) {
    assert!(words.iter().all(|words| output.contains(words)), "{words:?} not in:\n{output}");
}
