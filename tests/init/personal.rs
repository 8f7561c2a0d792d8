//! A plain `init`: for this user, in this repository and its work trees.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{
    AGENTS, DESKTOP_PATH, assert_finds, assert_says, captures, commands, personal_file,
    run_in_shell,
};
use crate::common::{BINARY, Sandbox};

fn codex_command(sandbox: &Sandbox) -> String {
    commands(sandbox, personal_file(sandbox, "codex")).remove(0)
}

#[test]
fn each_agent_is_set_up_once_unseen_by_git_and_removed_without_a_trace() {
    let notifying = ["codex", "claude", "gemini"];
    for agent in notifying.into_iter().chain(["copilot", "opencode", "cursor"]) {
        let sandbox = Sandbox::offline();
        let file = personal_file(&sandbox, agent);
        let excluded = sandbox.read(".git/info/exclude");
        let shown = sandbox.run(&format!("init --agent {agent} --dry-run")).ok();
        assert_says(&shown, "--source");
        assert_eq!(shown.contains("--notify"), notifying.contains(&agent), "{shown}");
        assert!(!file.exists());

        sandbox.run(&format!("init --agent {agent}")).ok();
        assert_eq!(sandbox.git("status --porcelain"), "");
        let written = sandbox.read(&file);
        assert_says(&sandbox.run(&format!("init --agent {agent}")).ok(), "already there");
        assert_eq!(sandbox.read(&file), written);
        assert_says(&sandbox.run("doctor").stdout, "has our hook");

        assert!(!sandbox.run("init --remove").ok().contains("remains"));
        assert!(!file.exists());
        assert_eq!(sandbox.read(".git/info/exclude"), excluded);
    }
}

#[test]
fn the_hook_acts_in_every_work_tree_and_in_no_other_repository() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent codex").ok();
    let command = codex_command(&sandbox);
    sandbox.git("worktree add ../later");
    sandbox.write("../later/src/lib.rs", "");
    assert!(captures(&sandbox.at("../later/src"), &command, "Limit logins"));

    sandbox.git("clone . ../clone");
    assert!(!captures(&sandbox.at("../clone"), &command, "Cache prices"));
    assert!(!sandbox.at("../clone").dir.join(".git/plan-to-git").exists());
    let outside = run_in_shell(&sandbox.at(".."), &command, &json!({}));
    assert_eq!((outside.code, &*outside.stdout, &*outside.stderr), (Some(0), "", ""));
}

#[test]
fn a_bare_layout_is_covered_from_its_top() {
    let sandbox = Sandbox::offline();
    sandbox.git("clone --bare . ../layout/.bare");
    sandbox.write("../layout/.git", "gitdir: ./.bare\n");
    let top = sandbox.at("../layout");
    top.git("worktree add main");
    assert_says(&top.run(&format!("init {AGENTS} --team")).failed(), "one of its work trees");
    top.run(&format!("init {AGENTS}")).ok();
    assert!(captures(&top, &codex_command(&sandbox), "Cache prices"));
    assert_eq!(top.at("main").git("status --porcelain"), "");

    top.git("worktree add later");
    assert!(captures(&top.at("later"), &codex_command(&sandbox), "Limit logins"));
    let diagnosis = top.at("later").run("doctor").stdout;
    assert_eq!(diagnosis.matches("has our hook in").count(), 3, "{diagnosis}");
}

#[test]
fn the_shared_hook_goes_with_the_last_repository_that_uses_it() {
    let sandbox = Sandbox::offline();
    sandbox.git("clone . ../second");
    let second = sandbox.at("../second");
    let file = sandbox.write(personal_file(&sandbox, "codex"), "model = 'o9'\n");
    sandbox.run("init --agent codex").ok();
    let (written, command) = (sandbox.read(&file), codex_command(&sandbox));
    second.run("init --agent codex").ok();
    assert_eq!(sandbox.read(&file), written, "Codex would ask again");

    assert_says(&sandbox.run("init --remove").ok(), "the repositories where `init` ran remains");
    assert!(!captures(&sandbox, &command, "Limit logins"));
    assert!(captures(&second, &command, "Cache prices"));
    second.run("init --remove").ok();
    assert_eq!(sandbox.read(&file), "model = 'o9'\n");
}

#[test]
fn a_hook_for_all_repositories_outlasts_a_plain_init_and_its_removal() {
    let sandbox = Sandbox::offline();
    sandbox.git("clone . ../other");
    let other = sandbox.at("../other");
    sandbox.run("init --agent codex --user").ok();
    sandbox.run("init --agent codex").ok();
    assert_says(&sandbox.run("init --remove").ok(), "all your repositories remains");
    assert!(captures(&other, &codex_command(&sandbox), "Limit logins"));

    sandbox.run("init --agent codex").ok();
    assert_says(&sandbox.run("init --user --remove").ok(), "Codex will ask again");
    assert!(!captures(&other, &codex_command(&sandbox), "Cache prices"));
    assert!(captures(&sandbox, &codex_command(&sandbox), "Retry uploads"));
}

#[test]
fn a_local_file_that_git_insists_on_seeing_is_not_used() {
    for (file, text) in [(".claude/settings.local.json", "{}\n"), (".gitignore", "!*.json\n")] {
        let sandbox = Sandbox::offline();
        sandbox.write(file, text);
        sandbox.git("add .");
        sandbox.commit();
        sandbox.run("init --agent claude").ok();
        assert_eq!(sandbox.git("status --porcelain"), "");
        assert_says(&sandbox.read(sandbox.home.join(".claude/settings.json")), "--if-enabled");
    }
}

#[test]
fn a_removal_shows_git_no_file_that_it_did_not_see_before() {
    for (was_there, status) in [(false, ""), (true, "?? .claude/")] {
        let sandbox = Sandbox::offline();
        let file = personal_file(&sandbox, "claude");
        if was_there {
            sandbox.write(&file, "{\"model\": \"opus\"}");
        }
        sandbox.run("init --agent claude").ok();
        sandbox.write(&file, sandbox.read(&file).replacen('{', "{\"permissions\": {},", 1));
        sandbox.run("init --remove").ok();
        assert!(!sandbox.read(&file).contains("hooks"));
        assert_eq!(sandbox.git("status --porcelain"), status);
    }
}

#[test]
fn the_desktop_finds_the_binary_also_after_an_upgrade() {
    let sandbox = Sandbox::offline();
    let prefix = sandbox.home.join("it's \"$my\" `brew`");
    let install = |release: &str| {
        let binary = sandbox.write(prefix.join(release).join("plan-to-git"), "");
        fs::remove_file(&binary).unwrap();
        symlink(BINARY, &binary).unwrap();
        symlink(binary, prefix.join("plan-to-git")).unwrap();
    };
    install("0.2.0");
    let terminal = sandbox.with("PATH", format!("{}:{DESKTOP_PATH}", prefix.display()));
    terminal.run("init --agent codex").ok();

    fs::remove_dir_all(&prefix).unwrap();
    let desktop = sandbox.with("PATH", DESKTOP_PATH);
    assert_finds(&desktop, "`plan-to-git`, which cannot be found");
    install("0.3.0");
    assert!(captures(&desktop, &codex_command(&sandbox), "Limit logins"));
    assert!(!desktop.run("doctor").stdout.contains("cannot be found"));
}

#[test]
fn the_desktop_finds_a_forges_client_that_is_installed_after_init() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[pipeline]\ndelivery = 'inline'\n");
    let [tools, system] = ["tools", "system"].map(|name| sandbox.home.join(name));
    let project = sandbox.dir.join(".venv/bin");
    for folder in [&tools, &system, &project] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::rename(sandbox.bin.join("git"), system.join("git")).unwrap();
    fs::remove_file(sandbox.bin.join("gh")).unwrap();
    let path = std::env::join_paths([&project, &sandbox.bin, &tools, &system]).unwrap();
    sandbox.with("PATH", path.display()).run("init --agent codex").ok();

    for (folder, name) in [(&tools, "from-tools"), (&project, "from-project")] {
        sandbox.script("gh", &format!("echo >> \"$HOME/{name}\"; exit 1"));
        fs::rename(sandbox.bin.join("gh"), folder.join("gh")).unwrap();
    }
    let desktop = sandbox.with("PATH", system.display());
    assert!(captures(&desktop, &codex_command(&sandbox), "Limit logins"));
    assert!(sandbox.home.join("from-tools").exists());
    assert!(!sandbox.home.join("from-project").exists());
}
