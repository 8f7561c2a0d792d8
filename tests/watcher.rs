//! The process that stays while a plan waits, and `sync --wait`, which shares its loop.

use std::fs;

use crate::common::hub::Op;
use crate::common::workshop::*;
use crate::common::{BINARY, Run, Sandbox, eventually};

/// A marked plan waits on `topic`, which is pushed and has no pull request.
fn waiting(shop: Workshop) -> Workshop {
    shop.git("checkout -b topic");
    shop.push();
    shop.propose("s", CACHE);
    shop
}

fn watched() -> Workshop {
    let shop = waiting(Workshop::new());
    eventually("no watcher starts", || shop.is_watched());
    shop
}

fn look_ups(shop: &Workshop) -> usize {
    shop.hub.requests().into_iter().filter(|&op| op == Op::FindPr).count()
}

#[test]
fn it_posts_when_the_pull_request_opens_and_then_ends() {
    let shop = watched();
    eventually("doctor does not tell of it", || {
        shop.run("doctor")
            .stdout
            .contains("runs, and waits for a pull request, for the plans on `topic`")
    });
    shop.assert_lands(HOURLY, shop.hub.add_pr("topic"));
    shop.wait_for_processes();
    assert!(shop.run("doctor").stdout.contains("does not run, since no plan waits"));
}

#[test]
fn it_keeps_asking_every_few_seconds_after_a_push() {
    let shop = watched();
    let started = std::time::Instant::now();
    shop.hub.wait_for_requests(Op::FindPr, look_ups(&shop) + 2);
    assert!(started.elapsed().as_secs() < 50, "the design allows 30 s for each");
}

#[test]
fn there_is_one_for_all_work_trees_and_it_holds_none_of_them() {
    let shop = Workshop::new();
    for (branch, plan) in [("one", CACHE), ("two", AUDIT)] {
        shop.git(&format!("worktree add -b {branch} ../{branch}"));
        shop.at(format!("../{branch}")).propose(branch, plan);
    }
    eventually("there is not one watcher", || shop.is_watched() && shop.processes().len() == 1);
    let watcher = shop.watchers()[0];
    if cfg!(target_os = "linux") {
        assert_eq!(fs::read_link(format!("/proc/{watcher}/cwd")).unwrap().to_str(), Some("/"));
    }
    shop.git("worktree remove ../one");
    shop.git("worktree remove ../two");
    shop.assert_lands(YEARLY, shop.hub.add_pr("two"));
    shop.assert_lands(HOURLY, shop.hub.add_pr("one"));
}

#[test]
fn any_hook_starts_one_that_was_killed() {
    let shop = watched();
    // A delivery that is under way starts one too.
    eventually("a process lingers", || {
        for watcher in shop.watchers() {
            shop.command("kill").args(["-9", &watcher.to_string()]).status().unwrap();
        }
        (0..2).all(|_| shop.processes().is_empty())
    });
    shop.git("checkout main");
    shop.prompt("another session", "Hello");
    eventually("no watcher starts", || shop.is_watched());
    shop.assert_lands(HOURLY, shop.hub.add_pr("topic"));
}

#[test]
fn it_looks_again_at_a_push_that_it_could_not_see_because_git_failed() {
    let shop = Workshop::new();
    let pr = shop.by_hand("topic", &["README.md"], "Start");
    Claude::new(&shop).approve(CACHE, editing(CACHE_FILES));
    eventually("no watcher starts", || shop.is_watched() && shop.processes().len() == 1);
    let broken = shop.break_git();
    shop.commit_all("wip");
    shop.push();
    let schedule = || shop.read(".git/plan-to-git/status.json");
    eventually("git does not fail", || schedule().replace(' ', "").contains("\"has_failed\":true"));
    fs::remove_file(broken).unwrap();
    shop.assert_lands(HOURLY, pr);
}

#[test]
fn it_posts_under_the_rules_of_that_moment() {
    let shop = watched();
    shop.user_config("[[redactors.custom.rules]]\nname = 'n'\nliterals = ['LRU']");
    shop.assert_lands(HOURLY, shop.hub.add_pr("topic"));
    assert_eq!(shop.hub.count("LRU"), 0);
}

#[test]
fn it_ends_when_it_should() {
    let cases: [fn(&Workshop); 5] = [
        |shop| drop(shop.run(&format!("drop {}", shop.id_of("Cache prices"))).ok()),
        |shop| drop(shop.run("hold").ok()),
        |shop| shop.user_config("[pipeline]\ndelivery = 'manual'"),
        |shop| shop.user_config("[pipeline]\nwatch_hours = 0.0003"),
        |shop| eventually("the repository stays", || fs::remove_dir_all(&shop.dir).is_ok()),
    ];
    for end in cases {
        let shop = watched();
        end(&shop);
        shop.wait_for_processes();
        assert!(shop.hub.comments().is_empty());
    }
}

#[test]
fn it_ends_when_its_binary_is_replaced() {
    let shop = Workshop::new();
    shop.git("checkout -b topic");
    let payload = crate::common::stop("s", &crate::common::tagged(CACHE));
    shop.write("../payload", payload.to_string());
    let run = |script: &str| {
        Run::finish(shop.command("sh").args(["-c", script, BINARY]).spawn().unwrap()).ok()
    };
    run("cp \"$0\" ../copy && ../copy hook --source codex < ../payload");
    eventually("no watcher starts", || shop.is_watched());
    run("cp \"$0\" ../new && mv ../new ../copy");
    shop.wait_for_processes();
}

#[test]
fn without_one_each_hook_tries_every_branch() {
    let switches: [fn(&Sandbox) -> Sandbox; 3] = [
        |sandbox| sandbox.with("PLAN_TO_GIT_WATCH", 0),
        |sandbox| sandbox.with("CI", "true"),
        |sandbox| {
            sandbox.user_config("[pipeline]\nwatch_hours = 0");
            sandbox.clone()
        },
    ];
    for switch_off in switches {
        let mut shop = Workshop::new();
        shop.sandbox = switch_off(&shop);
        let shop = waiting(shop);
        shop.wait_for_processes();
        shop.hub.add_pr("topic");
        shop.git("checkout main");
        shop.prompt("another session", "Hello");
        shop.wait_for_processes();
        assert_eq!(shop.hub.count(HOURLY), 1);
    }
}

#[test]
fn many_turns_and_many_branches_make_few_look_ups() {
    let shop = Workshop::new();
    let started = std::time::Instant::now();
    for number in 0..6 {
        shop.git(&format!("checkout -b topic{number} main"));
        shop.propose(&format!("s{number}"), &format!("# Task {number}"));
    }
    (0..100).for_each(|_| shop.reply("another session", "Done."));
    // Hooks have five and one for each 15 s, and the watcher twelve and one for each 26 s.
    assert!(
        look_ups(&shop) <= 17 + started.elapsed().as_secs() as usize / 9,
        "{}",
        look_ups(&shop)
    );
}

fn syncing(args: &str) -> (Workshop, std::process::Child) {
    let shop = Workshop::new();
    shop.user_config("[pipeline]\ndelivery = 'manual'");
    let shop = waiting(shop);
    let sync =
        shop.start(&format!("sync --wait {}", args.replace("ID", &shop.id_of("Cache prices"))), "");
    shop.hub.wait_for_requests(Op::FindPr, 1);
    (shop, sync)
}

#[test]
fn sync_waits_for_its_own_branch_under_the_rules_of_the_moment() {
    for args in ["", "ID"] {
        let (shop, sync) = syncing(args);
        shop.git("checkout -b other main");
        shop.hub.add_pr("other");
        shop.user_config("[pipeline]\ndelivery = 'manual'\n[[redactors.custom.rules]]\nname = 'n'\nliterals = ['LRU']");
        shop.hub.wait_for_requests(Op::FindPr, look_ups(&shop) + 1);
        let pr = shop.hub.add_pr("topic");
        assert!(Run::finish(sync).ok().contains("Posted"));
        assert_eq!((shop.posted(HOURLY), shop.hub.count("LRU")), (vec![pr], 0));
    }
}

#[test]
fn sync_says_why_it_stops_waiting() {
    let (shop, sync) = syncing("");
    shop.run(&format!("drop {}", shop.id_of("Cache prices"))).ok();
    assert!(Run::finish(sync).ok().contains("Stopped waiting"));

    let (shop, sync) = syncing("");
    shop.user_config("[pipeline]\nenabled = false");
    assert!(Run::finish(sync).failed().contains("switched off"));
}
