//! Why an agent that has our hook would not run it.

use super::upgrade::CODEX_0_1;
use super::{assert_finds, assert_says, personal_file};
use crate::common::Sandbox;

/// The hashes that Codex 0.177.4 gives our two hooks.
const HASHES: [(&str, &str); 2] = [
    ("user_prompt_submit", "e06a60b2680e7f4df1ba1beed0ae55709e85dd10a72b03b92460875ab7178948"),
    ("stop", "5167d306f8533b47ec2495ed8c4b554c7e8c41ec6501998bd61bbb5989d4b211"),
];

#[test]
fn doctor_follows_codexs_approvals_step_by_step() {
    let sandbox = Sandbox::offline();
    sandbox.write(".codex/config.toml", CODEX_0_1);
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
    let hooks =
        r#""hooks": {"Stop": [{"hooks": [{"command": "plan-to-git hook --source codex"}]}]}"#;
    for (agent, file, text, problem) in [
        ("claude", ".claude/settings.json", r#"{"disableAllHooks": true}"#, "switched off"),
        ("claude", ".claude/settings.json", "{} // mine", "a comment"),
        ("codex", ".codex/hooks.json", &format!("\u{feff}{{{hooks}}}"), "byte-order mark"),
        (
            "codex",
            ".codex/hooks.json",
            &format!(r#"{{"version": 1, {hooks}}}"#),
            "a key other than",
        ),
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

#[test]
fn a_hook_for_other_repositories_does_not_count_here() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent gemini").ok();
    assert_says(&sandbox.run("doctor").ok(), "Gemini CLI has our hook");
    sandbox.git("init ../other");
    assert_finds(&sandbox.at("../other"), "Gemini CLI is here, but does not run our hook");
}

#[test]
fn a_policy_of_managed_hooks_alone_is_named_unless_ours_is_among_them() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent claude").ok();
    let managed = sandbox.home.join(".claude/remote-settings.json");
    for policy in
        [r#""allowManagedHooksOnly": true"#, r#""strictPluginOnlyCustomization": ["hooks"]"#]
    {
        sandbox.write(&managed, format!("{{{policy}}}"));
        assert_finds(&sandbox, "allows only managed hooks");
        assert_says(&sandbox.run("init --agent claude").ok(), "ask your administrator");

        let ours = sandbox.read(".claude/settings.local.json");
        sandbox.write(&managed, ours.replacen('{', &format!("{{{policy},"), 1));
        sandbox.run("doctor").ok();
    }
    sandbox.write(&managed, r#"{"strictPluginOnlyCustomization": ["skills"]}"#);
    sandbox.run("doctor").ok();
}

#[test]
fn an_administrators_switch_overrules_the_users() {
    let sandbox = Sandbox::offline();
    let switch = |on| format!(r#"{{"hooksConfig": {{"enabled": {on}}}}}"#);
    sandbox.write(sandbox.home.join(".gemini/settings.json"), switch(true));
    sandbox.run("init --agent gemini").ok();
    let system = sandbox.write("../system.json", switch(false));
    assert_finds(&sandbox.with("GEMINI_CLI_SYSTEM_SETTINGS_PATH", system.display()), "system.json");
}

#[test]
fn a_release_that_our_hook_cannot_work_with_is_named() {
    for (agent, version, problem) in [
        ("codex", "codex-cli 0.106.0", "Codex 0.106.0 is too old"),
        ("opencode", "1.3.2", "upgrade it to 1.14.34"),
        ("opencode", "opencode v3.0.0", "is for OpenCode 1 and 2"),
    ] {
        let sandbox = Sandbox::offline();
        sandbox.script(agent, &format!("echo 'toolbox 9.9.9'; echo '{version}'"));
        assert_says(&sandbox.run(&format!("init --agent {agent}")).ok(), problem);
        assert_finds(&sandbox, problem);
    }
}

#[test]
fn a_plugin_that_opencode_2_refuses_is_named_until_init_renews_it() {
    let sandbox = Sandbox::offline();
    let old = "export const PlanToGit = async () => ({})\n";
    sandbox.write(personal_file(&sandbox, "opencode"), old);
    sandbox.script("opencode", "echo opencode v2.2.5");
    assert_finds(&sandbox, "OpenCode 2.2.5 refuses the old");
    sandbox.run("init --agent opencode").ok();
    sandbox.run("doctor").ok();
}
