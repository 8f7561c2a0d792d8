//! What `init` tells a newcomer.

use super::assert_says;
use crate::common::Sandbox;

#[test]
fn the_forge_is_named_or_said_to_be_unknown() {
    for (remote, said) in [
        ("git@github.com:acme/shop.git", "plans go to github."),
        ("https://gitlab.com/acme/web/shop.git", "plans go to gitlab."),
        ("https://git.acme.test/shop.git", "the remote on git.acme.test is on no forge"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.git(&format!("remote set-url origin {remote}"));
        assert_says(&sandbox.run("init --agent claude").ok(), said);
    }
}

#[test]
fn the_background_process_is_announced_only_if_there_will_be_one() {
    for (setting, has_process, said) in [
        ("", true, "until 24 h pass"),
        ("watch_hours = 0", false, "the pull request that holds its work"),
        ("delivery = 'manual'", false, "when you run `plan-to-git sync`"),
        ("enabled = false", false, "Nothing will be posted"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.user_config(&format!("[pipeline]\n{setting}\n"));
        let output = sandbox.run("init --agent claude").ok();
        assert_says(&output, said);
        assert_eq!(output.contains("background process"), has_process, "{output}");
        let settings = sandbox.home.join(".config/plan-to-git/plugins.toml");
        assert!(!has_process || output.contains(settings.to_str().unwrap()), "{output}");
    }
}

#[test]
fn codexs_approval_is_asked_for_once_and_until_it_is_given() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        let output = sandbox.run("init --agent codex").ok();
        assert_eq!(output.matches("approve the hooks").count(), 1, "{output}");
    }
}
