//! Plays a Codex Plan-mode exchange through the real pipeline in a scratch repository, and prints
//! the comments that its pull request would get. Run it with `cargo run --example demo`.

use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const PLAN: &str = "\
# Rate-limit the login endpoint

## Summary
Allow five failed logins per account in ten minutes.

## Changes
- Add `LoginLimiter` in `src/auth/limiter.rs`.
- Count in the session cluster, at `redis://app:PASSWORD@cache.internal:6379`.
- Answer 429 with a `Retry-After` header once the limit is reached.

## Tests
- A successful login resets the counter.";

fn main() -> Result<ExitCode> {
    // With arguments, the demo is plan-to-git itself, so nothing has to be installed.
    if std::env::args().len() > 1 {
        return Ok(plan_to_git::run());
    }
    let scratch = tempfile::tempdir()?;
    let repo = scratch.path();
    run(repo, Path::new("git"), &["init", "--quiet", "--initial-branch=login-limit"], "")?;
    fs::write(repo.join("plugins.toml"), "[pipeline]\nsinks = ['stdout']\n")?;

    let question = json!({"id": "store", "question": "Where should the attempt counters live?"});
    let answer = json!({"store": {"answers": ["Redis", "user_note: reuse the session cluster"]}});
    let asked = json!({
        "type": "function_call", "name": "request_user_input", "call_id": "1",
        "arguments": json!({"questions": [question]}).to_string(),
    });
    let answered = json!({
        "type": "function_call_output", "call_id": "1",
        "output": json!({"answers": answer}).to_string(),
    });
    let plan = PLAN.replace("PASSWORD", &["Tr0ub4", "dor-x9Kq"].concat());

    eprintln!("Codex asks a question, then proposes a plan with a password in it.\n");
    plan_turn(repo, &[asked, answered, proposal(&plan)])?;
    plan_to_git(repo, &["sync"], "")?;

    eprintln!("\nYou ask for three attempts, and accept the revision.\n");
    plan_turn(repo, &[proposal(&plan.replace("five", "three"))])?;
    hook(repo, json!({"hook_event_name": "UserPromptSubmit", "prompt": "Implement the plan."}))?;
    plan_to_git(repo, &["sync"], "")?;
    Ok(ExitCode::SUCCESS)
}

fn proposal(plan: &str) -> Value {
    let text = format!("<proposed_plan>\n{plan}\n</proposed_plan>");
    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
}

/// As in real Plan mode, the plan is in the transcript alone and not in the hook's payload.
fn plan_turn(repo: &Path, items: &[Value]) -> Result {
    let path = repo.join("transcript.jsonl");
    let mut transcript = fs::File::options().create(true).append(true).open(&path)?;
    let start = json!({"type": "task_started", "collaboration_mode_kind": "plan"});
    writeln!(transcript, "{}", json!({"type": "event_msg", "payload": start}))?;
    for item in items {
        writeln!(transcript, "{}", json!({"type": "response_item", "payload": item}))?;
    }
    hook(
        repo,
        json!({"hook_event_name": "Stop", "transcript_path": path, "last_assistant_message": null}),
    )
}

fn hook(repo: &Path, mut payload: Value) -> Result {
    payload["session_id"] = "demo".into();
    plan_to_git(repo, &["hook", "--source", "codex"], &payload.to_string())
}

fn plan_to_git(repo: &Path, args: &[&str], input: &str) -> Result {
    run(repo, &std::env::current_exe()?, args, input)
}

/// Runs a program with none of your own settings.
fn run(repo: &Path, program: &Path, args: &[&str], input: &str) -> Result {
    let mut command = Command::new(program);
    let kept = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SystemRoot");
    command.args(args).current_dir(repo).env_clear().envs(kept).env("HOME", repo);
    let mut child = command.env("APPDATA", repo).stdin(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no stdin")?.write_all(input.as_bytes())?;
    if child.wait()?.success() { Ok(()) } else { Err(format!("{args:?} failed").into()) }
}
