//! `init --remove` stops all that happens by itself.

use super::{assert_says, captures};
use crate::common::workshop::Workshop;
use crate::common::{Sandbox, eventually};

/// A hook that `init` does not know, and so cannot take out.
const STRAY_HOOK: &str = "plan-to-git hook --source codex";

#[test]
fn a_removal_ends_the_watcher_and_says_what_stays_which_sync_still_posts() {
    let workshop = Workshop::new();
    workshop.git("checkout -b cache");
    workshop.run("init --agent codex").ok();
    workshop.propose("one", "# Cache prices");
    eventually("no watcher starts", || workshop.is_watched());

    assert_says(&workshop.run("init --remove").ok(), "1 plan stays unposted");
    workshop.wait_for_processes();
    let pr = workshop.publish("cache");
    assert_eq!(workshop.posted("Cache prices"), [0; 0]);
    workshop.run("sync").ok();
    assert_eq!(workshop.posted("Cache prices"), [pr]);
}

#[test]
fn a_removal_for_the_user_ends_the_watchers_of_other_repositories() {
    let workshop = Workshop::new();
    workshop.git("checkout -b cache");
    workshop.run("init --agent codex --user").ok();
    workshop.propose("one", "# Cache prices");
    eventually("no watcher starts", || workshop.is_watched());
    workshop.at("..").run("init --user --remove").ok();
    workshop.wait_for_processes();
}

#[test]
fn a_repository_goes_off_with_a_plain_removal_or_with_its_last_hook() {
    for (commands, is_on) in [
        (&["--agent codex --team", "--remove"][..], false),
        (&["--agent codex", "--remove --dry-run"], true),
        (&["--agent codex --agent claude", "--remove --agent codex"], true),
        (&["--agent codex", "--remove --agent codex"], false),
        (&["--agent codex --team", "--agent claude", "--remove --team"], true),
        (&["--agent codex --user", "--remove --user"], false),
        (&["--remove", "--agent codex --dry-run"], false),
        (&["--remove", "--agent codex --team"], true),
    ] {
        let sandbox = Sandbox::offline();
        for options in commands {
            sandbox.run(&format!("init {options}")).ok();
        }
        assert_eq!(captures(&sandbox, STRAY_HOOK, "Cache prices"), is_on, "{commands:?}");
    }
}

#[test]
fn a_settings_file_that_is_broken_does_not_keep_the_repository_on() {
    let sandbox = Sandbox::offline();
    sandbox.write(".claude/settings.local.json", "{ broken");
    sandbox.run("init --remove").failed();
    assert!(!captures(&sandbox, STRAY_HOOK, "Cache prices"));
}
