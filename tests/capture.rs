//! What the hook stores: repeats, revisions and decisions, and what it does with bad input.

use serde_json::json;

use crate::common::hub::{Client, Hub};
use crate::common::rollout::Rollout;
use crate::common::{Sandbox, fake_token, stop, tagged};

const FIRST: &str = "# Cache prices\n\n- Key by product.\n- Keep for a minute.\n- Log each miss.";
const SECOND: &str = "# Cache prices\n\n- Key by product.\n- Keep for an hour.\n- Log each miss.";
const OTHER: &str = "# Audit logins\n\nWrite one row for every attempt.";

#[test]
fn a_plan_is_stored_once_however_it_is_spelled() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", FIRST);
    sandbox.propose("s", &FIRST.replace('\n', "\r\n"));
    sandbox.propose("t", &format!("\n{FIRST}\n\n"));
    assert_eq!(sandbox.states(), ["queued"]);
}

#[test]
fn only_the_latest_unposted_revision_goes_out() {
    let sandbox = Sandbox::offline();
    for plan in [FIRST, SECOND, OTHER] {
        sandbox.propose("s", plan);
    }
    assert_eq!(sandbox.states(), ["superseded", "queued", "queued"]);
    let comment = sandbox.run("sync").ok();
    assert!(comment.contains("an hour") && !comment.contains("a minute"), "{comment}");
}

#[test]
fn another_sessions_plan_is_no_revision() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", FIRST);
    sandbox.propose("t", SECOND);
    assert_eq!(sandbox.states(), ["queued", "queued"]);
}

#[test]
fn a_return_to_a_posted_version_is_news_only_if_another_was_posted_between() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", FIRST);
    sandbox.run("sync").ok();
    sandbox.propose("s", SECOND);
    sandbox.propose("s", FIRST);
    assert_eq!(sandbox.run("sync").ok(), "Nothing to post.\n");

    sandbox.propose("s", SECOND);
    assert!(sandbox.run("sync").ok().contains("revision 2"));
    sandbox.propose("s", FIRST);
    let comment = sandbox.run("sync").ok();
    assert!(comment.contains("revision 3") && !comment.contains("Key by product"), "{comment}");
}

#[test]
fn plans_that_differ_only_in_a_secret_are_posted_once() {
    let sandbox = Sandbox::offline();
    let token = fake_token();
    sandbox.propose("s", &format!("{FIRST}\n{token}"));
    sandbox.propose("t", &format!("{FIRST}\n{}", token.replace('7', "8")));
    assert_eq!(sandbox.run("sync").ok().matches("Key by product").count(), 1);
    assert_eq!(sandbox.states(), ["posted", "posted"]);
}

#[test]
fn a_decision_waits_for_the_plan_that_it_leads_to() {
    let sandbox = Sandbox::offline();
    for (question, answer) in [("Memory or disk?", "Memory"), ("For how long?", "A minute")] {
        sandbox.reply("s", question);
        sandbox.prompt("s", answer);
    }
    assert_eq!(sandbox.states(), ["waiting", "waiting"]);
    sandbox.propose("another session", OTHER);
    assert!(!sandbox.run("sync").ok().contains("Memory or disk?"));
    sandbox.propose("s", FIRST);
    let comment = sandbox.run("sync").ok();
    assert!(comment.contains("Memory or disk?") && comment.contains("A minute"), "{comment}");
}

#[test]
fn an_answer_that_leads_nowhere_is_discarded() {
    let sandbox = Sandbox::offline();
    sandbox.reply("s", "Done. Shall I also update the changelog?");
    sandbox.prompt("s", "Sure, and my lunch is late");
    sandbox.reply("s", "Updated.");
    assert!(!sandbox.state().contains("lunch"));
    sandbox.prompt("s", "Plan a cache.");
    sandbox.propose("s", FIRST);
    assert_eq!(sandbox.states(), ["queued"]);
}

#[test]
fn only_the_same_sessions_very_next_prompt_answers() {
    let sandbox = Sandbox::offline();
    sandbox.reply("s", "Which store?");
    sandbox.prompt("t", "Memory");
    sandbox.prompt("s", &"far too long ".repeat(200));
    sandbox.prompt("s", "Redis");
    assert_eq!(sandbox.states(), [""; 0]);
}

#[test]
fn a_decision_after_the_plan_was_posted_goes_out_when_the_plan_is_repeated() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", FIRST);
    sandbox.run("sync").ok();
    sandbox.reply("s", "Is a minute long enough?");
    sandbox.prompt("s", "Long enough");
    sandbox.propose("s", FIRST);
    let comment = sandbox.run("sync").ok();
    assert!(comment.contains("Long enough") && !comment.contains("Key by product"), "{comment}");
}

#[test]
fn an_oversized_plan_is_kept_but_held() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", &"One step.\n".repeat(220_000));
    assert!(sandbox.run("show").ok().contains("it is over 2 MiB"));
    assert!(sandbox.run("sync").ok().starts_with("Nothing to post."));
}

#[test]
fn a_bad_payload_exits_1_and_leaves_the_state_alone() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", FIRST);
    let before = sandbox.state();
    let huge = stop("s", &" ".repeat(64 << 20)).to_string();
    for (payload, cause) in [("", "not JSON"), ("{\"a\":", "not JSON"), (&huge, "limit of 64 MiB")]
    {
        let run = sandbox.pipe("hook --source codex", payload);
        assert_eq!(run.stdout, "");
        assert!(run.failed().contains(cause));
    }
    assert_eq!(sandbox.state(), before);
    assert!(sandbox.run("show").ok().contains("limit of 64 MiB"));
}

#[cfg(target_os = "linux")]
#[test]
fn endless_input_is_refused_under_a_cap_on_memory() {
    let sandbox = Sandbox::offline();
    for (command, limit) in [("hook --source codex", "64 MiB"), ("redact", "256 MiB")] {
        let script = format!("ulimit -v 700000; plan-to-git {command} < /dev/zero");
        let child = sandbox.command("sh").args(["-c", &script]).spawn().unwrap();
        assert!(crate::common::Run::finish(child).failed().contains(limit));
    }
}

#[test]
fn a_usage_error_never_exits_2() {
    let sandbox = Sandbox::offline();
    for args in ["hook", "hook --source", "hook --source codex --loud", "hok --source codex"] {
        assert_eq!(sandbox.pipe(args, "{}").code, Some(1), "{args}");
    }
    assert!(sandbox.pipe("hook --source codx", "{}").failed().contains("did you mean `codex`?"));
}

#[test]
fn an_unknown_event_or_a_folder_outside_git_does_nothing() {
    let sandbox = Sandbox::offline();
    sandbox.hook(
        "codex",
        &json!({"hook_event_name": "Sneeze", "last_assistant_message": tagged(FIRST)}),
    );
    sandbox.at("..").propose("s", FIRST);
    for trace in [".agent-plan.json", ".git/plan-to-git", "../.agent-plan.json"] {
        assert!(!sandbox.dir.join(trace).exists(), "{trace}");
    }
}

#[test]
fn the_payloads_folder_decides_the_repository() {
    let sandbox = Sandbox::offline();
    let mut payload = stop("s", &tagged(FIRST));
    payload["cwd"] = json!(sandbox.write("src/deep er/file", "").parent());
    sandbox.git("init ../other");
    let elsewhere =
        sandbox.at("../other").with("GIT_DIR", sandbox.home.join("other/.git").display());
    elsewhere.pipe("hook --source codex", format!("\u{feff}{payload}\r\n")).ok();
    assert_eq!(sandbox.states(), ["queued"]);
}

#[test]
fn a_hook_with_nothing_waiting_starts_no_process() {
    let sandbox = Sandbox::new();
    let hub = Hub::new();
    hub.attach(&sandbox, &Client::StandIn);
    hub.add_pr("feature");
    sandbox.user_config("[pipeline]\ndelivery = 'inline'");
    sandbox.propose("s", FIRST);
    assert_eq!(hub.count("Key by product"), 1);
    sandbox.commit();
    sandbox.git("checkout -b quiet main");
    for name in ["git", "gh"] {
        std::fs::remove_file(sandbox.bin.join(name)).unwrap();
        sandbox.script(name, "touch \"$HOME/started\"");
    }
    sandbox.prompt("t", "Hello");
    sandbox.reply("t", "Hello to you.");
    assert!(!sandbox.home.join("started").exists());
    sandbox.propose("s", OTHER);
    assert!(sandbox.home.join("started").exists());
}

#[test]
fn an_interrupted_turn_discards_a_courtesy_answer_too() {
    let sandbox = Sandbox::offline();
    sandbox.reply("s", "Anything else?");
    sandbox.prompt("s", "An aside");
    sandbox.prompt("s", "Plan a cache.");
    sandbox.propose("s", FIRST);
    assert_eq!(sandbox.states(), ["queued"]);
}

#[test]
fn an_interrupted_turn_ends_a_stretch_of_plan_mode() {
    for (prompts, first) in [(1, "superseded"), (2, "pending")] {
        let sandbox = Sandbox::offline();
        let mut codex = Rollout::new(&sandbox, 1);
        codex.turn("plan", "Plan it.").plan(FIRST).stop(None);
        (0..prompts).for_each(|_| sandbox.prompt(&codex.id, "Go on."));
        codex.turn("plan", "Go on.").plan(OTHER).stop(None);
        assert_eq!(sandbox.states(), [first, "pending"]);
    }
}

#[test]
fn a_return_to_an_earlier_answer_is_a_decision_again() {
    let sandbox = Sandbox::offline();
    for store in ["Redis", "Postgres", "Redis"] {
        sandbox.reply("s", "Redis or Postgres?");
        sandbox.prompt("s", store);
        sandbox.propose("s", &format!("{FIRST} {}", sandbox.items().len()));
    }
    let comment = sandbox.run("sync").ok();
    assert!(comment.rfind("** Redis\n") > comment.rfind("** Postgres\n"), "{comment}");
}

#[test]
fn a_decision_goes_out_even_if_its_plan_redacts_to_one_that_is_posted() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", &format!("{FIRST}\n{}", fake_token()));
    sandbox.run("sync").ok();
    sandbox.reply("s", "Staging or production?");
    sandbox.prompt("s", "Staging");
    sandbox.propose("s", &format!("{FIRST}\n{}", fake_token().replace('7', "8")));
    let comment = sandbox.run("sync").ok();
    assert!(comment.contains("** Staging\n") && !comment.contains("Key by product"), "{comment}");
}

#[test]
fn a_posted_plan_draws_no_decision_from_another_branch() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", FIRST);
    sandbox.run("sync").ok();
    sandbox.git("checkout -b second");
    sandbox.reply("s", "Memory or disk?");
    sandbox.prompt("s", "Memory");
    sandbox.propose("s", FIRST);
    assert_eq!(sandbox.states(), ["waiting"]);
    assert_eq!(sandbox.run("sync --all").ok(), "Nothing to post.\n");
}
