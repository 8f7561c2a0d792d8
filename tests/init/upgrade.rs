//! Entries that an earlier release wrote, or that a person did.

use serde_json::json;

use super::{assert_says, captures, commands};
use crate::common::Sandbox;

pub const CODEX_0_1: &str = r#"[[hooks.UserPromptSubmit]]
[[hooks.UserPromptSubmit.hooks]]
type = "command"
command = "plan-to-git hook --source codex"

[[hooks.Stop]]
[[hooks.Stop.hooks]]
type = "command"
command = "plan-to-git hook --source codex"
"#;
const LATER_HOOK: &str = "\n[[hooks.Stop]]\nhooks = [{ type = 'command', command = \"chime\" }]\n";
const FILE: &str = ".codex/config.toml";

#[test]
fn an_entry_keeps_its_place_and_its_reach_and_init_says_that_codex_asks_again() {
    let sandbox = Sandbox::offline();
    let file = sandbox.write(sandbox.home.join(FILE), [CODEX_0_1, LATER_HOOK].concat());
    assert!(captures(&sandbox, &commands(&sandbox, &file)[0], "Limit logins"));

    assert_says(&sandbox.run("init --agent codex").ok(), "Codex will ask again");
    let [prompt, stop, later, _interrupt] = &commands(&sandbox, &file)[..] else { panic!() };
    assert!(prompt == stop && stop.ends_with("--source codex --notify"), "{stop}");
    assert_eq!(later, "chime");
    assert!(!sandbox.run("init --agent codex").ok().contains("ask again"));
}

#[test]
fn a_repositorys_uncommitted_entry_is_upgraded_and_hidden_from_git() {
    let sandbox = Sandbox::offline();
    sandbox.write(FILE, CODEX_0_1);
    assert_says(&sandbox.run("init --agent codex").ok(), "Codex will ask again");
    assert_eq!(sandbox.read(FILE).matches("--notify").count(), 2);
    assert_eq!(sandbox.git("status --porcelain"), "");

    sandbox.run("init --agent codex --team").ok();
    assert_eq!(sandbox.git("status --porcelain"), "?? .agents/\n?? .codex/");
}

#[test]
fn a_committed_entry_is_the_teams() {
    let sandbox = Sandbox::offline();
    sandbox.write(FILE, CODEX_0_1);
    sandbox.git("add .");
    sandbox.commit();
    sandbox.run("init --agent codex").ok();
    assert_says(&sandbox.run("init --remove").ok(), "the team's hook remains");
    assert_eq!(sandbox.read(FILE), CODEX_0_1);

    assert_says(&sandbox.run("init --agent codex --team").ok(), "Codex will ask again");
    let commands = commands(&sandbox, FILE);
    assert!(commands.len() == 3 && commands.iter().all(|it| it.ends_with("exit 0")));
}

#[test]
fn the_commands_of_0_2_still_capture_and_init_rewrites_them_in_place() {
    let sandbox = Sandbox::offline();
    let hook = "plan-to-git hook --source claude --notify";
    let personal = format!("PATH=\"$PATH:{}\" {hook}", sandbox.bin.display());
    let team = format!("{hook} 2>/dev/null; exit 0");
    let cursor = "echo `# | Out-Null; try { plan-to-git hook --source cursor } catch {}; exit 0 \
        #` >/dev/null; plan-to-git hook --source cursor 2>/dev/null; exit 0";
    assert!(
        captures(&sandbox, &personal, "Limit logins") && captures(&sandbox, &team, "Cache prices")
    );
    for (options, file, old) in [
        ("--agent claude", ".claude/settings.local.json", &*personal),
        ("--agent claude --team", ".claude/settings.json", &team),
        ("--agent cursor --team", ".cursor/hooks.json", cursor),
    ] {
        sandbox.run(&format!("init {options}")).ok();
        let (written, new) = (sandbox.read(file), commands(&sandbox, file).remove(0));
        let with_old = written.replace(&json!(new).to_string(), &json!(old).to_string());
        assert_ne!(with_old, written);
        sandbox.write(file, with_old);
        assert_says(&sandbox.run(&format!("init {options}")).ok(), "updated the hook");
        assert_eq!(sandbox.read(file), written);
    }
}

#[test]
fn geminis_entry_loses_what_powershell_cannot_parse() {
    let sandbox = Sandbox::offline();
    let old = r#"{"hooks": {"AfterAgent": [{"hooks": [{"command": "plan-to-git hook --source gemini || true"}]}]}}"#;
    let file = sandbox.write(sandbox.home.join(".gemini/settings.json"), old);
    sandbox.run("init --agent gemini --user").ok();
    let commands = commands(&sandbox, file);
    assert!(commands.len() == 4 && commands.iter().all(|it| it.ends_with("--notify; exit 0")));
}

#[test]
fn a_command_in_the_users_own_words_is_not_rewritten() {
    let sandbox = Sandbox::offline();
    let by_hand = CODEX_0_1.replace("\"plan-to-git", "\"GH_HOST=git.test ~/bin/plan-to-git");
    let file = sandbox.write(sandbox.home.join(FILE), &by_hand);
    assert!(!sandbox.run("init --agent codex --user").ok().contains("ask again"));
    assert!(sandbox.read(file).starts_with(&by_hand));
}
