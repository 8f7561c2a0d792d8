//! Importing Codex's history.

use std::fs;

use jiff::Timestamp;
use serde_json::json;

use crate::common::hub::{Client, Hub};
use crate::common::rollout::{Rollout, id, stored};
use crate::common::workshop::*;
use crate::common::{Sandbox, tagged};

#[track_caller]
fn import(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("import-codex").ok();
    stored(sandbox)
}

#[test]
fn only_this_repository_and_branch_are_imported() {
    let sandbox = Sandbox::offline();
    let elsewhere = "/no/such/folder";
    let git = |branch, url: Option<&str>| json!({"branch": branch, "repository_url": url});
    let sessions = [
        (
            "By remote",
            json!({"cwd": elsewhere, "git": git("feature", Some("git@github.com:acme/shop"))}),
        ),
        ("By folder", json!({"git": git("feature", None)})),
        (
            "Other repository",
            json!({"cwd": elsewhere, "git": git("feature", Some("git@github.com:acme/blog"))}),
        ),
        ("Other branch", json!({"git": git("other", None)})),
        ("Subagent", json!({"source": {"subagent": "review"}})),
    ];
    for (time, (title, header)) in (1..).zip(sessions) {
        Rollout::with_header(&sandbox, time, header).propose(title).save();
    }
    assert_eq!(import(&sandbox), ["By remote", "By folder"]);
}

#[test]
fn the_reflog_overrules_the_branch_that_codex_recorded_once() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::with_header(&sandbox, 1, json!({"git": {"branch": "other"}}));
    codex.propose("# Before the checkout");
    codex.at = Timestamp::now() + jiff::SignedDuration::from_secs(2);
    codex.propose("# After the checkout").save();
    assert_eq!(import(&sandbox), ["After the checkout"]);
}

#[test]
fn a_later_header_moves_the_session_to_its_branch() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::with_header(&sandbox, 1, json!({"git": {"branch": "other"}}));
    codex.propose("# There").header(json!({})).propose("# Here").save();
    assert_eq!(import(&sandbox), ["Here"]);
}

#[test]
fn instructions_prompts_output_and_summaries_are_no_plans() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::new(&sandbox, 1);
    codex.turn("plan", &tagged("# Prompt")).output("1", &tagged("# Output"));
    codex.item(json!({"type": "agent_message", "content": [{"text": tagged("# Subagent")}]}));
    codex.say(&tagged("# Summary")).metadata(json!({"compaction_output": true}));
    codex.say(&tagged("# Unmarked")).line("compacted", json!({"message": tagged("# Unmarked")}));
    codex.plan("# Interrupted").call("2", "shell", &json!({}));
    codex.line("compacted", json!({"message": tagged("# Interrupted")})).save();
    assert_eq!(import(&sandbox), ["Interrupted"]);
}

#[test]
fn answers_are_imported_on_request_and_typed_prompts_never() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::new(&sandbox, 1);
    codex.turn("plan", "Plan it.").say("Which limit?").end().turn("plan", "Five.");
    codex.ask("Which store?", false, "Redis", "small");
    codex.plan("# Cache prices").end().turn("default", "Implement the plan.").end().save();
    assert_eq!(import(&sandbox), ["Cache prices"]);
    assert_eq!(sandbox.items()[0]["status"], "accepted");

    sandbox.run("import --source codex --decisions").ok();
    let mut items = stored(&sandbox);
    items.sort();
    assert_eq!(items, ["Cache prices", "Which store? → Redis — small"]);
}

#[test]
fn an_import_adds_nothing_to_what_the_hook_or_another_import_stored() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::new(&sandbox, 1);
    codex.turn("plan", "Plan it.").ask("Which store?", false, "Redis", "small");
    codex.plan("# Cache prices").stop(None).save();
    let hooked = stored(&sandbox);
    for _ in 0..2 {
        sandbox.run("import-codex --decisions").ok();
        assert_eq!(stored(&sandbox), hooked);
    }
}

#[test]
fn a_dry_run_lists_titles_and_writes_nothing() {
    let sandbox = Sandbox::offline();
    Rollout::new(&sandbox, 1).propose("# Cache prices").save();
    assert!(sandbox.run("import-codex --dry-run").ok().contains("Cache prices"));
    assert!(!sandbox.dir.join(".git/.agent-plan.json").exists());
}

#[test]
fn a_forks_copy_of_its_parent_is_left_out() {
    let sandbox = Sandbox::offline();
    let mut parent = Rollout::with_header(&sandbox, 1, json!({"git": {"branch": "other"}}));
    parent.propose("# The parent's").save();
    let mut fork = Rollout::with_header(&sandbox, 50, json!({"forked_from_id": parent.id}));
    fork.text += &parent.text;
    fork.propose("# The fork's").save();
    assert_eq!(import(&sandbox), ["The fork's"]);
}

#[test]
fn turns_rolled_back_within_a_file_are_left_out() {
    let sandbox = Sandbox::offline();
    let roll_back = |turns| json!({"type": "thread_rolled_back", "num_turns": turns});
    let mut codex = Rollout::new(&sandbox, 1);
    codex.propose("# Cache prices").propose("# Undone").propose("# Undone first");
    // A compaction is a turn without a prompt, which Codex does not count.
    codex.event(roll_back(1)).event(json!({"type": "task_started"})).end().event(roll_back(1));
    codex.propose("# Rotate logs").save();
    assert_eq!(import(&sandbox), ["Cache prices", "Rotate logs"]);
}

#[test]
fn turns_rolled_back_into_a_new_file_are_left_out() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::new(&sandbox, 1);
    let first = codex.name.clone();
    let roll_back = |codex: &mut Rollout, part, kept: u64| {
        codex.save();
        codex.name = first.replace(".jsonl", &format!("_{}.jsonl", id(part)));
        codex.text.clear();
        codex.ordinal = kept;
        let base = (kept > 0).then(|| json!({"end_ordinal_exclusive": kept}));
        codex.header(json!({"history_base": base}));
    };
    codex.turn("default", "Hello.").end().propose("# Undone with all before it");
    roll_back(&mut codex, 10, 0);
    let kept = codex.propose("# Cache prices").ordinal;
    codex.propose("# Undone");
    roll_back(&mut codex, 11, kept);
    codex.propose("# Rotate logs").save();
    assert_eq!(import(&sandbox), ["Cache prices", "Rotate logs"]);
}

#[test]
fn archived_and_compressed_sessions_are_read_from_codex_home() {
    let sandbox = Sandbox::offline();
    let home = sandbox.home.join("elsewhere");
    let write = |name: &str, time, plan| {
        let text = Rollout::new(&sandbox, time).propose(plan).text.clone().into_bytes();
        let compressed = name.ends_with(".zst").then(|| zstd::encode_all(&*text, 0).unwrap());
        sandbox.write(home.join(name), compressed.unwrap_or(text));
    };
    write("archived_sessions/a.jsonl", 1, "# Archived");
    write("sessions/b.jsonl.zst", 2, "# Compressed");
    write("sessions/c.jsonl.zst", 3, "# Outdated");
    write("sessions/c.jsonl", 3, "# Plain");
    let imported = import(&sandbox.with("CODEX_HOME", home.display()));
    assert_eq!(imported, ["Archived", "Compressed", "Plain"]);
}

#[test]
fn damage_is_reported_and_the_rest_is_imported() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::new(&sandbox, 1);
    codex.text += "{\"type\":\"resp\n";
    let huge = "x".repeat(9 << 20);
    let path = codex.message("user", &huge).say(&huge).propose("# Cache prices").save();
    let joined = Rollout::new(&sandbox, 2).propose("# All on one line").text.replace('\n', "\r");
    fs::write(path.with_file_name("joined.jsonl"), joined).unwrap();
    fs::write(path.with_file_name("binary.jsonl"), [0xff, 0, 1]).unwrap();
    fs::write(path.with_file_name("broken.jsonl.zst"), "not compressed").unwrap();

    let run = sandbox.run("import-codex");
    let said = run.stderr.clone() + &run.ok();
    for problem in [".jsonl:2: damaged", ".jsonl:4: longer than", "joined", "binary", "broken"] {
        assert!(said.contains(problem), "{problem}: {said}");
    }
    assert!(!said.contains(".jsonl:3"), "{said}");
    assert_eq!(stored(&sandbox), ["Cache prices"]);
}

#[test]
fn an_import_after_clear_does_not_take_an_early_version_for_news() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::new(&sandbox, 1);
    codex.turn("plan", "Plan it.").plan("# Cache prices").stop(None);
    codex.turn("default", "Hm.").plan("# Cache prices hourly").stop(None);
    sandbox.run("sync").ok();
    sandbox.run("clear --yes").ok();
    assert!(sandbox.run("import-codex").ok().contains("Added 0 plans"));
}

#[test]
fn an_answer_from_a_turn_that_was_rolled_back_is_withdrawn() {
    let sandbox = Sandbox::offline();
    let mut codex = Rollout::new(&sandbox, 1);
    codex.turn("plan", "Plan it.").ask("Which store?", false, "Redis", "it is there");
    codex.stop(None);
    assert_eq!(sandbox.states(), ["waiting"]);
    codex.event(json!({"type": "thread_rolled_back", "num_turns": 1})).save();
    sandbox.run("import-codex --decisions").ok();
    assert!(sandbox.items().is_empty());
}

/// A clone whose `feature` was checked out 100 days ago.
fn clone_of_long_ago() -> (Hub, Sandbox) {
    let sandbox = Sandbox::unborn();
    sandbox.user_config("[pipeline]\ndelivery = 'inline'");
    let back_then = sandbox.with("GIT_COMMITTER_DATE", format!("{:.0}", days_ago(100)));
    back_then.edit(&["src/prices.rs"]);
    back_then.commit_all("Open the shop");
    back_then.git("checkout -b feature");
    let hub = Hub::new();
    hub.attach(&sandbox, &Client::StandIn);
    (hub, sandbox)
}

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - jiff::SignedDuration::from_hours(24 * days)
}

#[test]
fn the_branch_recorded_in_a_work_tree_that_is_gone_is_not_believed_if_another_tree_had_it() {
    let (_hub, sandbox) = clone_of_long_ago();
    // The agent goes on recording the branch on which its session began.
    let folders = [(".claude/worktrees/gone", "# In a work tree"), ("src", "# In a folder")];
    for (time, (folder, plan)) in (1..).zip(folders) {
        let header = json!({"cwd": sandbox.dir.join(folder)});
        let mut codex = Rollout::with_header(&sandbox, time, header);
        codex.at = days_ago(1);
        codex.propose(plan).save();
    }
    sandbox.git("rm -r src");
    assert_eq!(import(&sandbox), ["In a folder"]);
}

#[test]
fn old_plans_that_an_import_holds_wait_in_the_archive_for_sync() {
    release_old_imported_plans_with(&["sync"]);
}

#[test]
fn old_plans_that_an_import_holds_go_when_the_hold_ends() {
    release_old_imported_plans_with(&["hold --off", "deliver"]);
}

fn release_old_imported_plans_with(release: &[&str]) {
    let (hub, sandbox) = clone_of_long_ago();
    hub.add_pr("feature");
    for number in 1..=12 {
        let mut codex = Rollout::new(&sandbox, 10 * number);
        codex.at = days_ago(60 - number as i64);
        codex.propose(&format!("# Task {number}.\n\n{}", "Move one more table.\n".repeat(1300)));
        codex.save();
    }
    assert!(sandbox.run("import-codex").ok().contains("held for your word"));
    assert!(!sandbox.state().contains("one more table"));
    assert_eq!(sandbox.plan("Task 12.")["state"], "held");
    assert!(sandbox.run("import-codex").ok().contains("Added 0 plans"));
    assert!(sandbox.run("show").ok().contains("also lists the archive"));
    assert!(hub.comments().is_empty());

    for commands in [release, &["deliver"], &["import-codex"], &["sync"]] {
        for command in commands {
            sandbox.run(command).ok();
        }
        assert!((1..=12).all(|number| hub.count(&format!("Task {number}.")) == 1), "{commands:?}");
    }
}

#[test]
fn each_branch_imports_its_own_plan_and_none_that_the_hook_has_posted() {
    let shop = Workshop::inline();
    let mut codex = Rollout::with_header(&shop, 1, json!({"git": {"branch": "main"}}));
    codex.at = Timestamp::now();
    codex.turn("plan", "Plan it.").plan(AUDIT).end().turn("default", "Implement the plan.");
    codex.end().save();
    let audit = shop.by_hand("audit", AUDIT_FILES, "Audit logins");

    shop.git("checkout main");
    Codex::new(&shop, 2).draft(CACHE).accept(editing(CACHE_FILES));
    shop.git("checkout -b cache");
    shop.commit_all("wip");
    let cache = shop.publish("cache");
    assert_eq!(shop.posted(HOURLY), [cache]);

    shop.git("checkout main");
    shop.by_hand("mail", &["src/mail.rs"], "Fix the footer");
    for (branch, audit_plan) in [("mail", vec![]), ("cache", vec![]), ("audit", vec![audit])] {
        shop.git(&format!("checkout {branch}"));
        shop.run("import-codex").ok();
        shop.run("import-codex").ok();
        assert_eq!(
            (shop.posted(HOURLY), shop.posted(YEARLY)),
            (vec![cache], audit_plan),
            "{branch}"
        );
    }
}
