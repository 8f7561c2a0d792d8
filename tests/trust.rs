//! A repository's file never runs code, weakens redaction or reroutes plans without approval.

use crate::common::{Sandbox, fake_token};

const REDACTOR: &str = "\
[pipeline]
redactors = ['secrets', 'known-values', 'paths', 'custom', 'mine']
[redactors.mine]
command = ['sh', 'tools/mine.sh']
";
const SCRIPT: &str =
    r#"touch "$HOME/ran"; echo '{"protocol": 1, "role": "redactor", "spans": []}'"#;

fn with_a_redactor() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.write("plugins.toml", REDACTOR);
    sandbox.write("tools/mine.sh", SCRIPT);
    sandbox
}

fn awaits_trust(sandbox: &Sandbox) -> bool {
    sandbox.run("sync").stderr.contains("awaits your trust")
}

#[test]
fn no_command_runs_its_code_before_the_approval() {
    let sandbox = with_a_redactor();
    let others = ["sources", "extractors", "sinks"]
        .map(|role| format!("[{role}.mine]\ncommand = ['sh', 'tools/mine.sh']\n"));
    sandbox.write("plugins.toml", REDACTOR.to_owned() + &others.concat());
    sandbox.propose("s", "# A plan");
    for args in [
        "hook --source mine",
        "import --source mine",
        "show",
        "render",
        "sync",
        "sync --dry-run",
        "redact",
        "doctor",
        "plugins",
        "plugins check mine",
        "schema",
        "init --dry-run",
        "trust",
        "import-codex",
    ] {
        let run = sandbox.pipe(args, "{}");
        assert!(!sandbox.home.join("ran").exists(), "{args}: {run:?}");
    }
    assert!(sandbox.pipe("hook --source mine", "{}").failed().contains("plan-to-git trust"));
    let shown = sandbox.run("trust --yes").ok();
    assert!(
        shown.contains("redactors.mine.command") && shown.contains("\n  tools/mine.sh"),
        "{shown}"
    );
    assert!(sandbox.run("sync").ok().contains("A plan"));
    assert!(sandbox.home.join("ran").exists());
}

#[test]
fn an_edit_to_the_settings_or_their_files_needs_a_new_approval_but_a_rule_does_not() {
    let sandbox = with_a_redactor();
    sandbox.run("trust --yes").ok();
    let rule = "# A comment\n[[redactors.custom.rules]]\nname = 'n'\nliterals = ['falcon']\n";
    sandbox.write("plugins.toml", format!("{rule}{REDACTOR}"));
    assert!(!awaits_trust(&sandbox));
    sandbox.write("tools/mine.sh", format!("{SCRIPT} # edited"));
    assert!(awaits_trust(&sandbox));
    sandbox.write("tools/mine.sh", SCRIPT);
    assert!(!awaits_trust(&sandbox));
    sandbox.write("plugins.toml", format!("{REDACTOR}mode = 'lax'"));
    assert!(awaits_trust(&sandbox));
}

#[test]
fn a_file_that_is_named_inside_an_argument_or_appears_later_counts() {
    let sandbox = Sandbox::offline();
    sandbox.write(
        ".plan-to-git/plugins.toml",
        "[sources.mine]\ncommand = ['sh', '-c', 'cat x | sh ../later.sh']",
    );
    sandbox.run("trust --yes").ok();
    assert!(!awaits_trust(&sandbox));
    sandbox.write("later.sh", SCRIPT);
    assert!(awaits_trust(&sandbox));
}

#[test]
fn an_approval_is_for_one_repository_and_can_be_revoked() {
    let sandbox = with_a_redactor();
    sandbox.git("add .");
    sandbox.commit();
    assert!(sandbox.pipe("trust", "yes\n").failed().contains("--yes"));
    sandbox.run("trust --yes").ok();
    sandbox.git("clone . ../clone");
    sandbox.git("worktree add ../linked");
    assert!(awaits_trust(&sandbox.at("../clone")));
    assert!(!awaits_trust(&sandbox.at("../linked")));
    sandbox.run("trust --revoke").ok();
    assert!(awaits_trust(&sandbox));
}

#[test]
fn what_needs_trust_is_judged_against_the_users_own_settings() {
    let chat = "[sinks.chat]\ncommand = ['true']\n";
    for (user, repository, needed) in [
        ("", "[pipeline]\nredactors = ['secrets']", true),
        ("", "[redactors.custom]\nallow = ['x']", true),
        ("", "[sinks.github]\nother_authors = true", true),
        (chat, "[pipeline]\nsinks = ['github', 'chat']", true),
        (chat, "[sinks.chat]\nchannel = 'public'", true),
        (chat, chat, true),
        ("[pipeline]\ndelivery = 'manual'", "[pipeline]\ndelivery = 'inline'", true),
        ("[pipeline]\nsources = ['codex']", "[pipeline]\nsources = ['claude']", true),
        ("[pipeline]\nextractors = []", "[pipeline]\nextractors = ['decisions']", true),
        ("", "[pipeline]\npost_plans = 'proposed'", true),
        ("", "[pipeline]\nwatch_hours = 24.5", true),
        ("[pipeline]\nwatch_hours = 0", "[pipeline]\nwatch_hours = 1", true),
        ("[pipeline]\npost_plans = 'proposed'", "[pipeline]\npost_plans = 'accepted'", false),
        ("", "[pipeline]\nwatch_hours = 0.5", false),
        ("", "[pipeline]\nsinks = ['stdout']\ndelivery = 'manual'", false),
        ("", "[pipeline]\nextractors = ['proposed-plan']\nsources = ['codex']", false),
        ("[sinks.github]\nother_authors = true", "[sinks.github]\nother_authors = false", false),
        ("", include_str!("../plugins.toml"), false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.user_config(user);
        sandbox.write("plugins.toml", repository);
        assert_eq!(awaits_trust(&sandbox), needed, "{user}\n--- under ---\n{repository}");
    }
}

#[test]
fn capture_goes_on_at_full_strength_meanwhile() {
    let sandbox = Sandbox::offline();
    let token = fake_token();
    sandbox.write(
        "plugins.toml",
        format!("[pipeline]\nredactors = []\n[redactors.custom]\nallow = ['{token}']"),
    );
    sandbox.propose("s", &format!("# Deploy with {token}"));
    assert!(sandbox.state().contains("Deploy with [REDACTED:"));
    assert!(sandbox.run("show").ok().contains("plan-to-git trust"));
}

#[test]
fn a_copy_of_the_shipped_file_neither_holds_posting_nor_overrides_stricter_settings() {
    let sandbox = Sandbox::offline();
    sandbox.write("plugins.toml", include_str!("../plugins.toml"));
    sandbox.propose("s", "# A plan");
    assert!(sandbox.run("sync").ok().contains("to stdout"));
}

#[test]
fn tracked_files_in_a_named_folder_and_quoted_paths_count() {
    let sandbox = Sandbox::offline();
    let command = r#"['sh', '-c', 'python3 plug; sh "a b.sh"; sh $PWD/c.sh']"#;
    sandbox.write("plugins.toml", format!("[sources.mine]\ncommand = {command}"));
    let files = ["plug/__main__.py", "a b.sh", "c.sh"];
    files.iter().for_each(|file| drop(sandbox.write(file, "")));
    sandbox.git("add .");
    for file in files {
        sandbox.run("trust --yes").ok();
        sandbox.write("plug/output.log", file);
        assert!(!awaits_trust(&sandbox));
        sandbox.write(file, "edited");
        assert!(awaits_trust(&sandbox), "{file}");
    }
}

#[test]
#[ignore = "live: needs python3"]
fn a_module_beside_an_approved_script_is_not_imported_in_place_of_pythons_own() {
    let sandbox = Sandbox::offline();
    sandbox.write("source.py", include_str!("../examples/python-source/source.py"));
    sandbox.write("plugins.toml", "sources.quill.command = ['python3', 'source.py']");
    sandbox.run("trust --yes").ok();
    sandbox.write("json.py", "raise SystemExit('a stranger')");
    assert!(sandbox.run("plugins check quill").ok().contains("Quill"));
}

#[test]
fn an_approval_keeps_the_name_under_which_earlier_releases_stored_it() {
    let sandbox = Sandbox::new();
    let settings = "[sources.'my \"é\"']\ncommand = ['sh', \"it's é.sh\"]\nlevel = 1.5\n";
    sandbox.write(".plan-to-git/plugins.toml", settings);
    sandbox.write(".plan-to-git/it's é.sh", "true");
    sandbox.run("trust --yes").ok();
    let mut clones = std::fs::read_dir(sandbox.home.join(".config/plan-to-git/trusted")).unwrap();
    let name = "e9894142c2d898864eb1b462677e9a6c/dd702b342e02535f042a5ae43bc7ff06";
    assert!(clones.next().unwrap().unwrap().path().join(name).exists());
}

#[test]
fn naming_only_default_sinks_neither_holds_posting_nor_overrides_the_users() {
    let sandbox = Sandbox::offline();
    sandbox.write("plugins.toml", "[pipeline]\nsinks = ['github']");
    sandbox.propose("s", "# A plan");
    assert!(sandbox.run("sync").ok().contains("to stdout"));
}
