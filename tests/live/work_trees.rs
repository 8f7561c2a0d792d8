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
    // Codex itself wrote the approvals, so this also checks our reading of them.
    sandbox.run("doctor").ok();

    covers_work_trees(&sandbox, "codex", &["--worktree"], &|place, options, reply| {
        let url = codex::serve_model(vec![codex::say(&reply)]);
        let mut command = codex::command(place);
        command.args(["exec", "-c", &format!("model_providers.scripted.base_url='{url}/v1'")]);
        command.args(options).arg("Make a plan.");
        command
    });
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

    sandbox.git("clone . ../untouched");
    assert!(!captures(&sandbox.at("../untouched"), &[], "Rotate logs"));
    assert!(!sandbox.at("../untouched").dir.join(".git/plan-to-git").exists());
}
