//! `init`, and what `doctor` says of each agent's settings.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::{Run, Sandbox};

const FILES: [(&str, &str); 3] = [
    ("codex", ".codex/config.toml"),
    ("claude", ".claude/settings.local.json"),
    ("gemini", ".gemini/settings.json"),
];

/// The hashes that Codex 0.177.4 gives our two hooks.
const HASHES: [(&str, &str); 2] = [
    ("user_prompt_submit", "e06a60b2680e7f4df1ba1beed0ae55709e85dd10a72b03b92460875ab7178948"),
    ("stop", "5167d306f8533b47ec2495ed8c4b554c7e8c41ec6501998bd61bbb5989d4b211"),
];

fn doctor(sandbox: &Sandbox) -> String {
    sandbox.run("doctor").stdout
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, problem: &str) {
    let run = sandbox.run("doctor");
    assert!(run.code == Some(1) && run.stdout.contains(problem), "{run:#?}");
}

#[test]
fn each_agent_is_wired_once_and_unwired_without_a_trace() {
    for (agent, file) in FILES {
        let sandbox = Sandbox::offline();
        let shown = sandbox.run(&format!("init --agent {agent} --dry-run")).ok();
        assert!(shown.contains(&format!("hook --source {agent}")), "{shown}");
        assert!(!sandbox.dir.join(file).exists());

        sandbox.run(&format!("init --agent {agent}")).ok();
        let written = sandbox.read(file);
        sandbox.run(&format!("init --agent {agent}")).ok();
        assert_eq!(sandbox.read(file), written);
        assert!(doctor(&sandbox).contains(file));

        sandbox.run(&format!("init --agent {agent} --remove")).ok();
        assert!(!sandbox.dir.join(file).exists());
    }
}

#[test]
fn only_agents_that_are_here_are_wired_and_each_in_the_home_that_it_names() {
    let sandbox = Sandbox::offline();
    for (variable, file) in [
        ("CODEX_HOME", "config.toml"),
        ("CLAUDE_CONFIG_DIR", "settings.json"),
        ("GEMINI_CLI_HOME", ".gemini/settings.json"),
    ] {
        let folder = sandbox.home.join(variable);
        let file = sandbox.write(folder.join(file), "");
        let sandbox = sandbox.with(variable, folder.display()).with("PATH", sandbox.bin.display());
        assert_finds(&sandbox, "plan-to-git init --agent");
        sandbox.run("init --user").ok();
        assert!(sandbox.read(file).contains("plan-to-git hook"));
    }
    assert!(FILES.iter().all(|(agent, _)| !sandbox.home.join(format!(".{agent}")).exists()));
}

#[test]
fn a_link_and_its_files_mode_survive() {
    let sandbox = Sandbox::offline();
    let before = "{\r\n    \"model\": \"opus\"\r\n}";
    let real = sandbox.write(sandbox.home.join("dotfiles/claude.json"), before);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let link = sandbox.home.join(".claude/settings.json");
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(&real, &link).unwrap();

    sandbox.run("init --agent claude --user").ok();
    assert!(sandbox.read(&real).contains("ExitPlanMode|AskUserQuestion"));
    sandbox.run("init --agent claude --user --remove").ok();
    assert_eq!(sandbox.read(&real), before);
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_broken_file_is_named_and_left_alone() {
    for (agent, file) in FILES {
        let sandbox = Sandbox::offline();
        sandbox.write(file, "{ broken");
        assert!(sandbox.run(&format!("init --agent {agent}")).failed().contains(file));
        assert_eq!(sandbox.read(file), "{ broken");
        assert_finds(&sandbox, file);
    }
}

#[test]
fn codex_gets_what_a_handwritten_entry_lacks_in_the_file_that_is_in_use() {
    let sandbox = Sandbox::offline();
    let by_hand = "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = \"command\"\n\
                   command = \"plan-to-git hook --source codex\"\n";
    sandbox.write(".codex/config.toml", by_hand);
    sandbox.write(".codex/hooks.json", "{}");
    sandbox.run("init --agent codex").ok();
    assert_eq!(sandbox.read(".codex/config.toml"), by_hand);
    let written: Value = serde_json::from_str(&sandbox.read(".codex/hooks.json")).unwrap();
    let handler = json!({"type": "command", "command": "plan-to-git hook --source codex"});
    assert_eq!(written, json!({"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}}));
}

#[test]
fn a_linked_work_tree_is_wired_where_its_agent_will_look() {
    let sandbox = Sandbox::offline();
    sandbox.git("worktree add ../linked");
    let linked = sandbox.at("../linked");
    assert!(
        linked
            .run("init --agent codex --agent claude --agent gemini")
            .ok()
            .contains("mkdir .codex")
    );
    assert_eq!(FILES.map(|(_, file)| sandbox.dir.join(file).exists()), [true, true, false]);
    assert!(linked.dir.join(".gemini/settings.json").exists());
    assert_finds(&linked, "mkdir .codex");
}

#[test]
fn a_missing_binary_is_diagnosed_and_does_not_block_gemini() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent gemini").ok();
    sandbox.run("doctor").ok();
    fs::remove_file(sandbox.bin.join("plan-to-git")).unwrap();
    let sandbox = sandbox.with("PATH", sandbox.bin.display());
    assert_finds(&sandbox, "`plan-to-git`, which cannot be found");

    let settings: Value = serde_json::from_str(&sandbox.read(".gemini/settings.json")).unwrap();
    let command = settings["hooks"]["BeforeAgent"][0]["hooks"][0]["command"].as_str().unwrap();
    let mut shell = sandbox.command("/bin/sh");
    Run::finish(shell.args(["-c", command]).stdin(Stdio::null()).spawn().unwrap()).ok();
}

#[test]
fn doctor_follows_codexs_approvals_step_by_step() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent codex").ok();
    assert!(!sandbox.home.join(".codex").exists());
    assert_finds(&sandbox, "does not trust this folder");

    let (root, user) = (sandbox.dir.display(), sandbox.home.join(".codex/config.toml"));
    let mut config = format!("[projects.'{root}']\ntrust_level = 'trusted'\n");
    sandbox.write(&user, &config);
    assert_finds(&sandbox, "is not approved");

    for (event, hash) in HASHES {
        config += &format!("[hooks.state.'{root}/.codex/config.toml:{event}:0:0']\n");
        config += &format!("trusted_hash = 'sha256:{hash}'\n");
    }
    sandbox.write(&user, &config);
    sandbox.run("doctor").ok();

    for off in ["enabled = false", "[features]\nhooks = false"] {
        sandbox.write(&user, format!("{config}{off}"));
        assert_finds(&sandbox, "switched off");
    }
    sandbox.write(&user, &config);
    sandbox.write(".codex/config.toml", sandbox.read(".codex/config.toml") + "timeout = 30\n");
    assert_finds(&sandbox, "has changed since it was approved");
}

#[test]
fn doctor_sees_what_keeps_an_agent_from_running_the_hook() {
    for (agent, file, text, problem) in [
        ("claude", ".claude/settings.json", r#"{"disableAllHooks": true}"#, "switched off"),
        ("claude", ".claude/settings.json", "{} // mine", "a comment"),
        ("codex", ".codex/hooks.json", "\u{feff}{}", "byte-order mark"),
        ("codex", ".codex/hooks.json", r#"{"version": 1}"#, "a key other than"),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "switched off",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["plan-to-git"]}}"#,
            "switched off",
        ),
        ("gemini", ".gemini/trustedFolders.json", r#"{"/": "DO_NOT_TRUST"}"#, "untrusted folder"),
    ] {
        let sandbox = Sandbox::offline();
        sandbox.write(sandbox.home.join(file), text);
        sandbox.run(&format!("init --agent {agent} --user")).ok();
        assert_finds(&sandbox, problem);
    }
}

#[test]
fn a_hook_in_two_files_is_noted_but_no_failure() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent claude").ok();
    sandbox.run("init --agent claude --user").ok();
    assert!(sandbox.run("doctor").ok().contains("twice"));
}
