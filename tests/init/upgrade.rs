//! Entries that 0.1 wrote, or that a person did.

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
    assert_eq!(sandbox.git("status --porcelain"), "?? .codex/");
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
