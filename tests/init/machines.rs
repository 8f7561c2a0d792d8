//! Personal settings that are synced, mounted into a container, or read-only.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use super::{AGENTS, assert_says, captures, commands, personal_file, run_in_shell};
use crate::common::Sandbox;

fn sync(agent: &str, from: &Sandbox, to: &Sandbox) {
    to.write(personal_file(to, agent), from.read(personal_file(from, agent)));
}

fn set_mode(file: &Path, mode: u32) {
    fs::set_permissions(file, fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn every_machine_writes_the_same_hooks() {
    let machines = [Sandbox::offline(), Sandbox::offline()];
    for agent in ["codex", "claude", "gemini", "copilot", "opencode", "cursor"] {
        let [first, second] = machines.each_ref().map(|machine| {
            machine.run(&format!("init --agent {agent}")).ok();
            machine.read(personal_file(machine, agent))
        });
        assert_eq!(first, second);
    }
}

#[test]
fn a_hook_is_silent_without_the_binary_and_takes_the_shells_place_with_it() {
    let sandbox = Sandbox::offline();
    sandbox.run(&format!("init {AGENTS} --agent cursor")).ok();
    fs::remove_file(sandbox.bin.join("plan-to-git")).unwrap();
    let command = |agent| commands(&sandbox, personal_file(&sandbox, agent)).remove(0);
    for agent in ["codex", "claude", "gemini", "cursor"] {
        let run = run_in_shell(&sandbox, &command(agent), &json!({}));
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (Some(0), "", ""), "{agent}");
    }

    sandbox.script("plan-to-git", "echo $$; exit 1");
    let run = run_in_shell(&sandbox, &format!("echo $$; {}", command("codex")), &json!({}));
    let (shell, hook) = run.stdout.trim().split_once('\n').unwrap();
    assert_eq!((run.code, shell), (Some(1), hook));
    run_in_shell(&sandbox, &command("gemini"), &json!({})).ok();
}

#[test]
fn a_removal_on_either_machine_leaves_the_other_its_hook() {
    for agent in ["codex", "gemini", "copilot", "opencode"] {
        let [laptop, desktop] = [Sandbox::offline(), Sandbox::offline()];
        let init = format!("init --agent {agent}");
        laptop.run(&init).ok();
        sync(agent, &laptop, &desktop);
        assert!(!desktop.run(&init).ok().contains("ask again"));
        let hook_lines = |machine: &Sandbox| {
            let settings = machine.read(personal_file(machine, agent));
            settings.split('"').filter(|it| it.contains("--source")).collect::<String>()
        };
        assert_eq!(hook_lines(&desktop), hook_lines(&laptop), "an approval would be void");
        sync(agent, &desktop, &laptop);

        let shared = laptop.read(personal_file(&laptop, agent));
        for machine in [&laptop, &desktop] {
            assert_says(&machine.run("init --remove").ok(), "your other machines also use");
            assert_eq!(machine.read(personal_file(machine, agent)), shared);
        }
        laptop.run("init --user --remove").ok();
        assert!(!personal_file(&laptop, agent).exists());
    }
}

#[test]
fn a_removal_in_a_container_leaves_the_hook_of_the_hosts_other_repositories() {
    let host = Sandbox::offline();
    host.run("init --agent codex").ok();
    let container = host.with("HOME", host.home.join("container").display());
    let mounted = container.with("CODEX_HOME", host.home.join(".codex").display());
    mounted.run("init --remove").ok();
    assert_eq!(commands(&host, personal_file(&host, "codex")).len(), 3);
}

#[test]
fn read_only_settings_are_left_alone_and_serve_once_they_hold_the_hook() {
    let sandbox = Sandbox::offline();
    let file = sandbox.write(personal_file(&sandbox, "codex"), "model = 'o9'\n");
    set_mode(&file, 0o444);
    let refused = sandbox.run("init --agent codex");
    let added = refused.stdout.lines().filter_map(|line| line.strip_prefix('+'));
    let by_hand = added.collect::<Vec<_>>().join("\n");
    assert_says(&refused.failed(), "is read-only");
    assert_eq!(sandbox.read(&file), "model = 'o9'\n");

    let other = Sandbox::offline();
    for (machine, title) in [(&sandbox, "Limit logins"), (&other, "Cache prices")] {
        let file = personal_file(machine, "codex");
        let _ = fs::remove_file(&file);
        set_mode(&machine.write(&file, &by_hand), 0o444);
        machine.run("init --agent codex").ok();
        let command = commands(machine, &file).remove(0);
        assert!(captures(machine, &command, title));
        machine.run("init --remove").ok();
        assert!(!captures(machine, &command, "Retry uploads"));
        assert_eq!(machine.read(&file), by_hand);
    }
}
