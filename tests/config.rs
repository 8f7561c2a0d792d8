//! The three layers of `plugins.toml`, and what happens while one is broken.

use crate::common::{Sandbox, fake_token};

fn rule(word: &str) -> String {
    format!("[[redactors.custom.rules]]\nname = 'word'\nliterals = ['{word}']\n")
}

#[test]
fn rules_add_up_and_the_projects_own_folder_wins() {
    let sandbox = Sandbox::new();
    sandbox.user_config(&rule("falcon"));
    sandbox.write("plugins.toml", rule("otter"));
    let redact = || sandbox.pipe("redact", "falcon otter heron").ok();
    assert_eq!(redact(), "[REDACTED:word] [REDACTED:word] heron");
    sandbox.write(".plan-to-git/plugins.toml", rule("heron"));
    assert_eq!(redact(), "[REDACTED:word] otter [REDACTED:word]");
}

#[test]
fn a_file_reads_the_same_as_windows_saves_it() {
    let sandbox = Sandbox::new();
    let text = format!("\u{feff}{}", rule("falcon").replace('\n', "\r\n"));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        sandbox.write("plugins.toml", bytes);
        assert_eq!(sandbox.pipe("redact", "falcon").ok(), "[REDACTED:word]");
    }
}

#[test]
fn a_file_in_a_legacy_encoding_is_refused_since_its_rules_would_not_match() {
    let sandbox = Sandbox::new();
    sandbox
        .write("plugins.toml", b"[[redactors.custom.rules]]\nname = 'n'\nliterals = ['M\xfcller']");
    assert!(sandbox.pipe("redact", "Müller").failed().contains("UTF-8"));
}

#[test]
fn a_fault_is_named_with_its_file_line_and_nearest_name() {
    for (toml, line, words) in [
        ("\n[pipelin]\n", 2, "did you mean `pipeline`?"),
        ("[pipeline]\n\nsink = []", 3, "did you mean `sinks`?"),
        ("[pipeline]\ndelivery = 'Manual'", 2, "did you mean `manual`?"),
        ("[pipeline]\nredactors = ['secret']", 2, "did you mean `secrets`?"),
        ("[pipeline]\nsinks = 'stdout'", 2, "expected a sequence"),
        ("[sinks.githbu]\nother_authors = true", 1, "did you mean `github`?"),
        ("[sinks.github]\nother_author = true", 2, "did you mean `other_authors`?"),
        ("[sinks.chat]\ncomand = ['x']", 2, "did you mean `command`?"),
        ("[sinks.chat]\ncommand = 'python3 x.py'", 2, "expected a sequence"),
        ("[sinks.github]\ncommand = ['x']", 1, "is built in"),
        ("[[redactors.custom.rules]]\nname = 'n'\npatern = 'x'", 3, "did you mean `pattern`?"),
        ("[pipeline]\npost_plans = 'propose'", 2, "did you mean `proposed`?"),
        ("[pipeline]\nwatch_hours = -1", 2, "expected a number of hours from 0"),
        ("[pipeline]\nwatch_hours = inf", 2, "expected a number of hours from 0"),
        ("[[Redaction.rules]]\nname = 'n'", 1, "did you mean `redactors`?"),
        ("[[rules]]\nname = 'n'", 1, "unknown key `rules`"),
        ("[pipeline\nenabled = false", 1, "mend the TOML"),
        ("# Ours\r[pipeline]\rdelivery = 'manual'", 1, "mend the TOML"),
        ("enabled = false", 1, "put it under [pipeline]"),
        ("[pipeline]\n\nsinks = [", 3, "mend the TOML"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("plugins.toml", toml);
        let error = sandbox.run("sync").failed();
        assert!(
            error.contains(&format!("plugins.toml:{line}:")) && error.contains(words),
            "{toml}\n{error}"
        );
    }
}

#[test]
fn an_error_never_quotes_a_value() {
    for literals in ["'falcon'", "['falcon' 'otter']"] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "plugins.toml",
            format!("[[redactors.custom.rules]]\nname = 'n'\nliterals = {literals}"),
        );
        assert!(!sandbox.run("sync").failed().contains("falcon"));
    }
}

#[test]
fn while_it_is_broken_capture_goes_on_with_what_is_sound_and_nothing_is_posted() {
    for fault in
        ["redactors = ['secrests']", "redactors = ['paths', 7]", "redactors = ['paths' 'secrets']"]
    {
        let sandbox = Sandbox::new();
        sandbox.user_config(&format!("{}[pipeline]\nsinks = ['stdout']\n{fault}", rule("falcon")));
        sandbox.propose("s", &format!("# Ship falcon with {}", fake_token()));
        let state = sandbox.state();
        assert!(!state.contains("falcon") && !state.contains(&fake_token()), "{fault}");
        assert_eq!(sandbox.run("sync").stdout, "");
        assert!(sandbox.run("show").ok().contains("plugins.toml:6"));
        assert!(sandbox.printing().run("sync").ok().contains("Ship [REDACTED:word]"));
    }
}

#[test]
fn a_plan_stored_under_a_broken_rule_is_not_posted_from_a_branch_that_lacks_the_rule() {
    let sandbox = Sandbox::offline();
    let path = sandbox
        .write("plugins.toml", "[[redactors.custom.rules]]\nname = 'n'\npattern = 'falcon('");
    sandbox.propose("s", "# Ship falcon");
    std::fs::remove_file(path).unwrap();
    sandbox.git("checkout main");
    let report = sandbox.run("sync --all").ok();
    assert!(report.contains("check the branch out") && !report.contains("falcon"), "{report}");
}

#[test]
fn either_file_switches_everything_off() {
    for (user, repository) in [(false, true), (true, false)] {
        let sandbox = Sandbox::new();
        sandbox.user_config(&format!("[pipeline]\nenabled = {user}"));
        sandbox.write("plugins.toml", format!("[pipeline]\nenabled = {repository}"));
        sandbox.propose("s", "# A plan");
        assert!(!sandbox.dir.join(".agent-plan.json").exists());
        assert!(!sandbox.dir.join(".git/plan-to-git").exists());
        assert!(sandbox.run("sync").failed().contains("switched off"));
    }
}

#[test]
fn the_pipeline_selects_sources_and_extractors() {
    for list in ["sources = ['claude']", "extractors = ['accepted-plan']"] {
        let sandbox = Sandbox::offline();
        sandbox.write("plugins.toml", format!("[pipeline]\n{list}"));
        sandbox.propose("s", "# A plan");
        assert!(sandbox.items().is_empty(), "{list}");
    }
}

#[test]
fn the_committed_schemas_are_current() {
    let sandbox = Sandbox::new();
    for (args, committed) in [
        ("schema", include_str!("../docs/plugins.schema.json")),
        ("schema protocol", include_str!("../docs/protocol.schema.json")),
    ] {
        assert!(sandbox.run(args).ok() == committed, "save `plan-to-git {args}` again under docs/");
    }
}

#[test]
fn the_reference_names_every_key() {
    fn keys(schema: &serde_json::Value) -> Vec<String> {
        let own =
            schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.clone());
        own.chain(schema.as_object().into_iter().flatten().flat_map(|(_, it)| keys(it))).collect()
    }
    let schema = serde_json::from_str(&Sandbox::new().run("schema").ok()).unwrap();
    for key in keys(&schema) {
        assert!(include_str!("../docs/configuration.md").contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn another_branchs_queue_is_held_unless_the_same_rules_are_in_force() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", "# Ship falcon");
    sandbox.write("plugins.toml", rule("falcon"));
    sandbox.git("add plugins.toml");
    sandbox.commit();
    sandbox.git("checkout main");
    let is_held = || sandbox.run("sync --all").ok().contains("its plugins.toml differs");
    assert!(is_held());
    sandbox.git("worktree add ../linked feature");
    assert!(is_held());
    sandbox.git("merge feature");
    assert!(sandbox.run("sync --all").ok().contains("Ship [REDACTED:word]"));
}

#[test]
fn an_uncommitted_file_also_serves_linked_work_trees() {
    let sandbox = Sandbox::new();
    sandbox.git("worktree add ../linked");
    sandbox.write("plugins.toml", rule("falcon"));
    let redact = || sandbox.at("../linked").pipe("redact", "falcon").ok();
    assert_eq!(redact(), "[REDACTED:word]");
    sandbox.git("add plugins.toml");
    assert_eq!(redact(), "falcon");
}

#[test]
fn a_mended_rule_still_finds_the_path_that_it_is_about() {
    let sandbox = Sandbox::offline();
    let clients = format!("{}/clients/", sandbox.home.display());
    let rule = |end| {
        format!("[[redactors.custom.rules]]\nname = 'n'\npattern = '{clients}(?<secret>\\w+{end}'")
    };
    let settings = "[pipeline]\nsinks = ['stdout']\ndelivery = 'manual'\n";
    sandbox.user_config(&format!("{settings}{}", rule("")));
    sandbox.propose("s", &format!("# Export\n\nRead {clients}globex first."));
    sandbox.user_config(&format!("{settings}{}", rule(")")));
    assert!(sandbox.run("sync").ok().contains("Read ~/clients/[REDACTED:n] first."));
}

#[test]
fn a_link_to_nothing_is_not_taken_for_no_file() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("moved", sandbox.dir.join("plugins.toml")).unwrap();
    assert!(sandbox.run("sync").failed().contains("a link to nothing"));
}

#[test]
fn another_tools_file_of_the_same_name_is_ignored() {
    for toml in [
        "[[plugins]]\nrepo = 'a/b'\nenabled = true",
        "shell = 'zsh'\nprofile = 'work'\n[plugins.x]\ngithub = 'a/b'\n[templates]",
        "[settings]\n[services]\n[resources]\n[registries]",
        "[plugins]\n# the pipeline\nbroken = {{ template }}",
    ] {
        let sandbox = Sandbox::offline();
        sandbox.write("plugins.toml", toml);
        sandbox.propose("s", "# A plan");
        assert!(sandbox.run("sync").ok().contains("A plan"), "{toml}");
        sandbox.write(".plan-to-git/plugins.toml", toml);
        assert!(sandbox.run("sync").failed().contains(".plan-to-git/plugins.toml:"), "{toml}");
    }
}

#[test]
fn a_change_to_another_tools_file_does_not_hold_a_branchs_queue() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", "# A plan");
    sandbox.write("plugins.toml", "[[plugins]]\nrepo = 'a/b'");
    sandbox.git("add plugins.toml");
    sandbox.commit();
    sandbox.git("checkout main");
    assert!(sandbox.run("sync --all").ok().contains("A plan"));
}
