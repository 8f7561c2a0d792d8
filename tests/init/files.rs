//! Which file `init` picks, and what it leaves as it was.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{assert_finds, commands, personal_file};
use crate::common::Sandbox;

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
    assert!([".codex", ".claude", ".gemini"].iter().all(|it| !sandbox.home.join(it).exists()));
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
    for agent in ["codex", "claude", "gemini"] {
        let sandbox = Sandbox::offline();
        let file = sandbox.write(personal_file(&sandbox, agent), "{ broken");
        let name = file.file_name().unwrap().to_str().unwrap();
        assert!(sandbox.run(&format!("init --agent {agent}")).failed().contains(name));
        assert_eq!(sandbox.read(&file), "{ broken");
        assert_finds(&sandbox, name);
    }
}

#[test]
fn codex_gets_our_hook_in_the_file_that_has_hooks() {
    let json = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "chime"}]}]}}"#;
    let toml = "[[hooks.Stop]]\nhooks = [{ type = 'command', command = \"chime\" }]\n";
    for (in_json, in_toml, chosen) in [
        ("", toml, "config.toml"),
        ("{}", toml, "config.toml"),
        (r#"{"hooks": {"Stop": []}}"#, "", "config.toml"),
        (&format!("{json} // Codex ignores a file with a comment."), "", "config.toml"),
        (json, "[hooks.state.a]\nenabled = true\n", "hooks.json"),
    ] {
        let sandbox = Sandbox::offline();
        let files = [("hooks.json", in_json), ("config.toml", in_toml)];
        let folder = sandbox.home.join(".codex");
        for (name, text) in files {
            sandbox.write(folder.join(name), text);
        }
        sandbox.run("init --agent codex").ok();
        for (name, text) in files {
            assert_eq!(sandbox.read(folder.join(name)) != text, name == chosen, "{name}: {text}");
        }
        sandbox.run("init --agent codex --remove").ok();
        for (name, text) in files {
            assert_eq!(sandbox.read(folder.join(name)), text);
        }
    }
}

#[test]
fn an_empty_file_named_codex_is_in_nobodys_way() {
    let sandbox = Sandbox::offline();
    let stray = sandbox.write(".codex", "");
    sandbox.run("init --agent codex").ok();
    assert!(stray.is_file());
    sandbox.run("init --agent codex --team").ok();
    assert_eq!(commands(&sandbox, ".codex/config.toml").len(), 3);
}

#[test]
fn a_file_named_codex_that_holds_something_is_kept() {
    let sandbox = Sandbox::offline();
    sandbox.write(".codex", "notes");
    assert!(sandbox.run("init --agent codex --team").failed().contains(".codex"));
    assert_eq!(sandbox.read(".codex"), "notes");
}

#[test]
fn an_agents_own_folder_outlasts_a_removal_even_if_it_is_empty() {
    let sandbox = Sandbox::offline();
    let folder = sandbox.home.join(".codex");
    fs::create_dir(&folder).unwrap();
    sandbox.run("init --agent codex --agent claude").ok();
    sandbox.run("init --remove").ok();
    assert!(folder.is_dir() && !sandbox.dir.join(".claude").exists());
}
