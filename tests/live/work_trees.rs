//! Where the real Codex and Claude Code run the hook after a plain `init`, and where they do not.

use std::process::{Command, Stdio};

use super::{claude, codex};
use crate::common::{Run, Sandbox, tagged};

/// Starts an agent with these options, and has its model answer with this reply.
type Agent<'a> = &'a dyn Fn(&Sandbox, &[&str], String) -> Command;

#[test]
#[ignore = "live: needs LIVE_CODEX"]
fn codex_runs_the_hook_in_every_work_tree_and_nowhere_else() {
    let sandbox = Sandbox::offline();
    sandbox.write(sandbox.home.join(".codex/config.toml"), codex::config("gpt-5.5", "unset"));
    sandbox.run("init --agent codex").ok();
    drop(codex::AppServer::start(&sandbox));
    // To a machine without its notes, the hook is another's. Marking it so must keep the approval.
    std::fs::remove_dir_all(sandbox.home.join(".local/state/plan-to-git")).unwrap();
    sandbox.run("init --agent codex").ok();
    assert!(sandbox.read(sandbox.home.join(".codex/config.toml")).contains("several machines"));
    // Codex itself wrote the approvals, so this also checks our reading of them.
    sandbox.run("doctor").ok();

    covers_work_trees(&sandbox, "codex", &["--worktree"], &|place, options, reply| {
        let url = codex::serve_model(vec![codex::say(&reply)]);
        let mut command = codex::command(place);
        command.args(["exec", "-c", &format!("model_providers.scripted.base_url='{url}/v1'")]);
        command.args(options).arg("Make a plan.");
        command
    });

    // Codex has since edited the file, and must still be able to read it without our entries.
    sandbox.run("init --user --remove").ok();
    assert!(!sandbox.read(sandbox.home.join(".codex/config.toml")).contains("plan-to-git hook"));
    drop(codex::AppServer::start(&sandbox));
}

#[test]
#[ignore = "live: needs LIVE_CODEX"]
fn codex_runs_the_teams_hook_in_a_work_tree_and_doctor_reads_its_approval() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent codex --team").ok();
    sandbox.git("add -A");
    sandbox.commit();
    let url = codex::serve_model(vec![codex::say(&tagged("# Limit logins"))]);
    let trust = format!("[projects.'{}']\ntrust_level = 'trusted'\n", sandbox.dir.display());
    sandbox.write(sandbox.home.join(".codex/config.toml"), codex::config("gpt-5.5", &url) + &trust);
    drop(codex::AppServer::start(&sandbox));
    sandbox.run("doctor").ok();

    let mut command = codex::command(&sandbox);
    command.args(["exec", "--worktree", "Make a plan."]).stdin(Stdio::null());
    Run::finish(command.spawn().unwrap()).ok();
    assert!(sandbox.run("show --all").ok().contains("Limit logins"));

    let file = ".codex/config.toml";
    sandbox.write(file, sandbox.read(file).replace(" --notify", ""));
    assert!(sandbox.run("doctor").stdout.contains("has changed since it was approved"));
}

#[test]
#[ignore = "live: needs LIVE_CLAUDE"]
fn claude_code_runs_the_hook_in_every_work_tree_and_nowhere_else() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent claude").ok();
    covers_work_trees(&sandbox, "claude", &["--worktree", "own"], &|place, options, reply| {
        let mut command = claude::command(place, &claude::serve_model(Vec::new(), reply));
        command.args(options).args(["-p", "Make a plan."]);
        command
    });
}

fn covers_work_trees(sandbox: &Sandbox, name: &str, in_own_work_tree: &[&str], agent: Agent) {
    let captures = |place: &Sandbox, options: &[&str], title: &str| {
        let mut command = agent(place, options, tagged(&format!("# {title}")));
        Run::finish(command.stdin(Stdio::null()).spawn().unwrap()).ok();
        place.run("show --all --json").ok().contains(title)
    };
    sandbox.git("worktree add ../linked");
    assert!(captures(&sandbox.at("../linked"), &[], "Limit logins"));
    // Claude Code would fetch before it makes a work tree of its own.
    sandbox.git("remote remove origin");
    assert!(captures(sandbox, in_own_work_tree, "Cache prices"));

    sandbox.git("clone --bare . ../layout/.bare");
    sandbox.write("../layout/.git", "gitdir: ./.bare\n");
    let top = sandbox.at("../layout");
    top.git("worktree add main");
    top.at("main").run(&format!("init --agent {name}")).ok();
    top.git("worktree add later");
    assert!(captures(&top.at("later"), &[], "Retry uploads"));
    assert!(captures(&top, &[], "Shard the queue"));

    sandbox.git("clone . ../untouched");
    assert!(!captures(&sandbox.at("../untouched"), &[], "Rotate logs"));
    assert!(!sandbox.at("../untouched").dir.join(".git/plan-to-git").exists());
}
