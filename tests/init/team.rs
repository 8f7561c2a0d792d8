//! `init --team`: files to commit.

use std::fs;

use serde_json::json;

use super::{AGENTS, DESKTOP_PATH, assert_says, captures, commands, run_in_shell};
use crate::common::Sandbox;

const FILES: [&str; 3] = [".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"];

const SKILLS: [&str; 2] =
    [".agents/skills/plan-to-git/SKILL.md", ".claude/skills/plan-to-git/SKILL.md"];

/// As git lists them.
fn files_and_skills() -> String {
    let mut all = [&FILES[..], &SKILLS].concat();
    all.sort();
    all.join("\n")
}

fn with_team_files() -> Sandbox {
    let sandbox = Sandbox::offline();
    assert_says(&sandbox.run(&format!("init --team {AGENTS}")).ok(), "Commit the files");
    sandbox.git("add -A");
    sandbox.commit();
    sandbox
}

#[test]
fn the_files_name_no_path_and_are_silent_without_the_binary() {
    let sandbox = with_team_files();
    assert_eq!(sandbox.git("ls-files"), files_and_skills());
    let teammate = sandbox.with("PATH", DESKTOP_PATH);
    for file in FILES {
        assert!(!sandbox.read(file).contains(sandbox.home.to_str().unwrap()));
        let commands = commands(&sandbox, file);
        assert!(commands.len() >= 3);
        for command in commands {
            let run = run_in_shell(&teammate, &command, &json!({}));
            assert_eq!((run.code, &*run.stdout, &*run.stderr), (Some(0), "", ""), "{command}");
        }
    }
}

#[test]
fn a_teammate_with_the_binary_types_nothing() {
    let sandbox = with_team_files();
    sandbox.git("clone . ../teammate");
    let teammate = sandbox.at("../teammate");
    assert!(captures(&teammate, &commands(&teammate, FILES[1])[0], "Limit logins"));

    let reply = crate::common::tagged("# Cache prices");
    let payload =
        json!({"hook_event_name": "AfterAgent", "session_id": "s", "prompt_response": reply});
    run_in_shell(&teammate, &commands(&teammate, FILES[2])[0], &payload).ok();
    assert_says(&teammate.run("show").ok(), "Cache prices");
}

#[test]
fn the_payload_arrives_when_cursor_appends_it_as_a_here_document() {
    for (option, local) in [("--team", ""), ("", ".local")] {
        let sandbox = Sandbox::offline();
        sandbox.run(&format!("init --agent cursor --agent claude {option}")).ok();
        fs::remove_file(sandbox.bin.join("plan-to-git")).unwrap();
        sandbox.script("plan-to-git", "cat");
        for file in [".cursor/hooks.json", &format!(".claude/settings{local}.json")] {
            let command = format!("{} <<'END'\npayload\nEND", commands(&sandbox, file)[0]);
            assert_eq!(run_in_shell(&sandbox, &command, &json!({})).ok(), "payload\n", "{command}");
        }
    }
}

#[test]
fn a_personal_init_and_removal_leave_the_teams_files_and_name_them() {
    let sandbox = with_team_files();
    sandbox.run(&format!("init {AGENTS}")).ok();
    assert_eq!(sandbox.git("status --porcelain"), "");
    let said = sandbox.run("init --remove").ok();
    assert_eq!(sandbox.git("status --porcelain"), "");
    for file in FILES {
        let path = sandbox.dir.join(file);
        assert_says(&said, &format!("the team's hook remains in {}", path.display()));
    }
    sandbox.run("init --team --remove").ok();
    assert!(FILES.iter().chain(&SKILLS).all(|file| !sandbox.dir.join(file).exists()));
}

#[test]
fn files_that_are_not_committed_yet_are_the_teams_too() {
    let sandbox = Sandbox::offline();
    sandbox.run(&format!("init --team {AGENTS}")).ok();
    let written = FILES.map(|file| sandbox.read(file));
    for command in [&format!("init {AGENTS}"), "init --remove", &format!("init --team {AGENTS}")] {
        sandbox.run(command).ok();
        assert_eq!(FILES.map(|file| sandbox.read(file)), written, "{command}");
        assert_eq!(sandbox.git("ls-files --others --exclude-standard"), files_and_skills());
    }
}

#[test]
fn a_file_that_git_would_leave_out_of_the_commit_is_named() {
    let sandbox = Sandbox::offline();
    sandbox.write(".gitignore", ".claude/\n");
    let said = sandbox.run(&format!("init --team {AGENTS}")).ok();
    assert_says(&said, &format!("Git ignores {}", sandbox.dir.join(FILES[0]).display()));
    assert_eq!(said.matches("Git ignores").count(), 2, "the hook and the skill");
}

#[test]
fn a_personal_hook_is_never_put_in_a_committed_file() {
    let sandbox = Sandbox::offline();
    sandbox.write(".cursor/hooks.json", r#"{"version": 1, "hooks": {}}"#);
    sandbox.git("add .");
    sandbox.commit();
    assert_says(&sandbox.run("init --agent cursor").failed(), "add `--team`");
    assert_eq!(sandbox.git("status --porcelain"), "");

    sandbox.run("init --agent cursor --team").ok();
    assert_says(&sandbox.run("init --agent cursor").ok(), "already there");
}
