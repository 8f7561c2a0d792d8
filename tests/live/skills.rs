//! Each real agent lists the skill that `init` installs, for one repository and for all.

use std::process::{Command, Stdio};

use super::opencode::server::{Line, OpenCode};
use super::{claude, codex, completions};
use crate::common::{Run, Sandbox, eventually};

const DESCRIPTION: &str = "Finds the plan and the decisions behind a line of code";

fn in_each_scope(agent: &str, check: impl Fn(&Sandbox)) {
    for option in ["", "--user"] {
        let sandbox = Sandbox::offline();
        sandbox.run(&format!("init --agent {agent} {option}")).ok();
        check(&sandbox);
    }
}

#[track_caller]
fn assert_prints(command: &mut Command, text: &str) {
    let printed = Run::finish(command.stdin(Stdio::null()).spawn().unwrap()).ok();
    assert!(printed.contains(text), "{printed}");
}

#[test]
#[ignore = "live: needs LIVE_CODEX"]
fn codex_lists_the_skill() {
    in_each_scope("codex", |sandbox| {
        let file = sandbox.home.join(".codex/config.toml");
        sandbox.write(file, codex::config("gpt-5.5", "unset"));
        let mut command = codex::command(sandbox);
        assert_prints(command.args(["debug", "prompt-input", "Hi"]), "plan-to-git/SKILL.md");
    });
}

#[test]
#[ignore = "live: needs LIVE_CLAUDE"]
fn claude_code_lists_the_skill() {
    in_each_scope("claude", |sandbox| {
        let mut command = claude::command(sandbox, &claude::serve_model(Vec::new(), "Hi".into()));
        command.args(["-p", "--verbose", "--output-format=stream-json", "Hi"]);
        assert_prints(&mut command, r#""skills":["plan-to-git""#);
    });
}

#[test]
#[ignore = "live: needs LIVE_COPILOT"]
fn copilot_cli_lists_the_skill() {
    in_each_scope("copilot", |sandbox| {
        let mut command =
            sandbox.command(std::env::var_os("LIVE_COPILOT").expect("set LIVE_COPILOT"));
        command.env("COPILOT_OFFLINE", "true").env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        assert_prints(command.args(["--no-auto-update", "skill", "list"]), DESCRIPTION);
    });
}

#[test]
#[ignore = "live: needs LIVE_GEMINI"]
fn gemini_cli_lists_the_skill() {
    in_each_scope("gemini", |sandbox| {
        let quiet = r#"{"privacy": {"usageStatisticsEnabled": false}}"#;
        sandbox.write(sandbox.home.join(".gemini/settings.json"), quiet);
        let mut command =
            sandbox.command(std::env::var_os("LIVE_GEMINI").expect("set LIVE_GEMINI"));
        // It starts through `node`, wherever that is.
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        assert_prints(command.args(["skills", "list"]), DESCRIPTION);
    });
}

#[test]
#[ignore = "live: needs LIVE_OPENCODE and LIVE_OPENCODE_2"]
fn opencode_lists_the_skill() {
    in_each_scope("opencode", |sandbox| {
        for line in [Line::One, Line::Two] {
            let opencode = OpenCode::start(line, sandbox, &completions::serve(Vec::new()));
            eventually("the skill is not listed", || opencode.skills().contains(DESCRIPTION));
        }
    });
}
