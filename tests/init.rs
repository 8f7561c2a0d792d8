//! `init`, and what `doctor` says of each agent's settings.

mod doctor;
mod files;
mod machines;
mod outlook;
mod personal;
mod removal;
mod skill;
mod team;
mod upgrade;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::{Run, Sandbox, stop, tagged};

const AGENTS: &str = "--agent codex --agent claude --agent gemini";
/// All that an agent has when it is started from the desktop.
const DESKTOP_PATH: &str = "/usr/bin:/bin";

/// Where a plain `init` puts an agent's hook.
fn personal_file(sandbox: &Sandbox, agent: &str) -> PathBuf {
    match agent {
        "codex" => sandbox.home.join(".codex/config.toml"),
        "claude" => sandbox.dir.join(".claude/settings.local.json"),
        "copilot" => sandbox.home.join(".copilot/hooks/plan-to-git.json"),
        "opencode" => sandbox.home.join(".config/opencode/plugins/plan-to-git.js"),
        "cursor" => sandbox.dir.join(".cursor/hooks.json"),
        _ => sandbox.home.join(".gemini/settings.json"),
    }
}

/// Every `command` in a settings file.
fn commands(sandbox: &Sandbox, file: impl AsRef<Path>) -> Vec<String> {
    let text = sandbox.read(file);
    let values = text.split("command = ").skip(1).chain(text.split("\"command\": ").skip(1));
    let first_string = |rest| serde_json::Deserializer::from_str(rest).into_iter().next();
    values.map(|rest| first_string(rest).unwrap().unwrap()).collect()
}

/// Runs a hook's command as an agent does.
fn run_in_shell(sandbox: &Sandbox, command: &str, payload: &Value) -> Run {
    let mut shell = sandbox.command("/bin/sh").args(["-c", command]).spawn().unwrap();
    // Without the binary, nothing reads the payload.
    let _ = shell.stdin.take().unwrap().write_all(payload.to_string().as_bytes());
    Run::finish(shell)
}

/// Whether a plan is stored after Codex has run this command on it.
fn captures(sandbox: &Sandbox, command: &str, title: &str) -> bool {
    run_in_shell(sandbox, command, &stop(title, &tagged(&format!("# {title}")))).ok();
    sandbox.run("show --all --json").stdout.contains(title)
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, problem: &str) {
    let run = sandbox.run("doctor");
    assert!(run.code == Some(1) && run.stdout.contains(problem), "{run:#?}");
}

#[track_caller]
fn assert_says(output: &str, phrase: &str) {
    assert!(output.contains(phrase), "no `{phrase}` in:\n{output}");
}
