//! The real OpenCode 1 and 2 as `init` wires them, with a scripted model and a fake GitHub.

pub mod server;

use std::fs;

use serde_json::{Value, json};

use self::server::{Line, OpenCode};
use super::completions::{self, FEEDBACK, FIRST_PLAN, QUESTION, Step, final_plan};
use crate::common::workshop::Workshop;
use crate::common::{BINARY, Sandbox, eventually, tagged};

const WORK: &str =
    "pub fn take_token(bucket: &mut Bucket) -> bool {\n    bucket.refill_and_take()\n}\n";

macro_rules! for_both_lines {
    ($($test:ident),* $(,)?) => {
        mod one {
            $(#[test]
            #[ignore = "live: needs LIVE_OPENCODE"]
            fn $test() { super::$test(super::Line::One) })*
        }
        mod two {
            $(#[test]
            #[ignore = "live: needs LIVE_OPENCODE_2"]
            fn $test() { super::$test(super::Line::Two) })*
        }
    };
}

for_both_lines!(
    a_plan_in_prose_that_a_subagent_carries_out_ends_in_one_comment,
    a_refusal_and_an_approval_in_a_review_plugin_end_in_one_comment,
    a_mark_that_the_hook_missed_holds_after_a_compaction_a_resume_and_a_fork,
);

fn a_plan_in_prose_that_a_subagent_carries_out_ends_in_one_comment(line: Line) {
    let workshop = set_up();
    let plan = final_plan() + "3. Keep it in `src/limit.rs`.\n";
    let undone = "# Drop uploads\n\n1. Remove them.\n2. Test it.";
    let mut steps = vec![ask()];
    steps.extend([FIRST_PLAN.into(), plan, undone.into()].map(Step::Say));
    steps.extend([delegate(line), write(line, "src/limit.rs", WORK)]);
    let calls = record_calls(&workshop);
    let opencode = OpenCode::start(line, &workshop, &completions::serve(steps));
    opencode.turn("plan", "Plan a limit.", &["Redis"]);
    opencode.turn("plan", FEEDBACK, &[]);
    opencode.turn("plan", "Try another way.", &[]);
    opencode.undo();
    // A person takes longer to type than the plugin to read the messages that a prompt deletes.
    let is_undo = |call: &Value| call["event"]["type"] == "session.updated";
    eventually("the undo was not forwarded", || calls().iter().any(is_undo));
    opencode.turn("build", "Fine, off you trot.", &[]);
    opencode.quit();
    assert_eq!(calls().last().unwrap()["edits"], json!([workshop.dir.join("src/limit.rs")]));
    assert_posted_with_its_work(&workshop);
}

fn a_refusal_and_an_approval_in_a_review_plugin_end_in_one_comment(line: Line) {
    let workshop = set_up();
    let plugin = workshop.home.join(".config/opencode/plugins/review.js");
    workshop.write(plugin, include_str!("opencode/review.js"));
    let submit = |plan: &str| Step::Call("submit_plan", json!({"plan": plan}));
    let work = write(line, "src/limit.rs", WORK);
    let steps = vec![ask(), submit(FIRST_PLAN), submit(&final_plan()), work];
    let opencode = OpenCode::start(line, &workshop, &completions::serve(steps));
    opencode.turn("build", "Plan a limit.", &["Redis"]);
    opencode.quit();
    assert_posted_with_its_work(&workshop);
}

fn a_mark_that_the_hook_missed_holds_after_a_compaction_a_resume_and_a_fork(line: Line) {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent opencode").ok();
    let hook = sandbox.bin.join("plan-to-git");
    let replies = ["Noted.", "Still here."].map(|text| Step::Say(text.into()));
    fs::rename(&hook, sandbox.home.join("away")).unwrap();
    let opencode = OpenCode::start(line, &sandbox, &completions::serve(replies.into()));
    opencode.turn("build", "This one is #private.", &[]);
    opencode.turn("build", "Are you there?", &[]);
    opencode.compact();
    let session = opencode.quit();
    fs::rename(sandbox.home.join("away"), &hook).unwrap();

    let plans = ["# Open plan", "# Secret plan"].map(|plan| Step::Say(tagged(plan)));
    let mut opencode = OpenCode::start(line, &sandbox, &completions::serve(plans.into()));
    opencode.turn("build", "Plan it.", &[]);
    opencode.session = session;
    opencode.fork();
    opencode.turn("build", "Plan it.", &[]);
    opencode.quit();
    assert_eq!(sandbox.states(), ["queued", "held"]);
}

#[test]
#[ignore = "live: needs LIVE_OPENCODE"]
fn a_refusal_and_an_approval_in_the_plan_tools_dialog_end_in_one_comment() {
    let workshop = set_up();
    workshop.write(".git/info/exclude", ".opencode/\n");
    let draft = |plan: &str| write(Line::One, "PLAN_FILE", plan);
    let present = || Step::Call("plan_exit", json!({}));
    let work = write(Line::One, "src/limit.rs", WORK);
    let steps = vec![ask(), draft(FIRST_PLAN), present(), draft(&final_plan()), present(), work];
    let sandbox = workshop.with("OPENCODE_EXPERIMENTAL_PLAN_MODE", 1);
    let opencode = OpenCode::start(Line::One, &sandbox, &completions::serve(steps));
    opencode.turn("plan", "Plan a limit.", &["Redis", "No"]);
    opencode.turn("plan", FEEDBACK, &["Yes"]);
    opencode.quit();
    assert_posted_with_its_work(&workshop);
}

fn set_up() -> Workshop {
    let workshop = Workshop::new();
    workshop.git("checkout -b feature");
    workshop.run("init --agent opencode").ok();
    workshop
}

/// Puts a script before the binary. The result gives the payloads that have passed through it.
fn record_calls(sandbox: &Sandbox) -> impl Fn() -> Vec<Value> {
    fs::remove_file(sandbox.bin.join("plan-to-git")).unwrap();
    sandbox.script("plan-to-git", &format!("tee -a \"$HOME/calls\" | '{BINARY}' \"$@\""));
    let file = sandbox.home.join("calls");
    move || {
        let calls = fs::read(&file).unwrap();
        serde_json::Deserializer::from_slice(&calls).into_iter().map_while(Result::ok).collect()
    }
}

#[track_caller]
fn assert_posted_with_its_work(workshop: &Workshop) {
    workshop.commit_all("wip");
    workshop.publish("feature");
    completions::assert_one_comment(&workshop.hub, workshop, &["OpenCode"]);
}

fn ask() -> Step {
    let options = ["Redis", "Memory"].map(|label| json!({"label": label, "description": "Fine."}));
    let question = json!({"question": QUESTION, "header": "Store", "options": options});
    Step::Call("question", json!({"questions": [question]}))
}

fn write(line: Line, path: &str, content: &str) -> Step {
    let key = if line == Line::One { "filePath" } else { "path" };
    Step::Call("write", json!({key: path, "content": content}))
}

fn delegate(line: Line) -> Step {
    let (tool, key) =
        if line == Line::One { ("task", "subagent_type") } else { ("subagent", "agent") };
    Step::Call(tool, json!({key: "general", "description": "Build", "prompt": "Write it."}))
}
