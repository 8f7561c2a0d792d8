//! What people read in the terminal.

use serde_json::Value;

use crate::common::{Run, Sandbox};

#[test]
fn show_says_where_each_item_stands() {
    let sandbox = Sandbox::on_main().printing();
    sandbox.propose("earlier", "# Tidy the build");
    sandbox.git("checkout -b feature");
    sandbox.reply("s", "Memory or disk?");
    sandbox.prompt("s", "Memory");
    sandbox.propose("s", "# Cache prices\n\nKeep the whole list for a minute.");
    sandbox.run("sync").ok();
    sandbox.propose("s", "# Cache prices\n\nKeep the whole list for an hour.");
    sandbox.propose("s", "# Cache prices\n\nKeep the whole list for a day.");
    sandbox.accept("s");
    sandbox.reply("t", "Which table?");
    sandbox.prompt("t", "Orders");

    let all: Value = serde_json::from_str(&sandbox.run("show --all --json").ok()).unwrap();
    let ids = all["items"].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap());
    let shown = ids
        .zip(1..)
        .fold(sandbox.run("show").ok(), |text, (id, n)| text.replace(id, &format!("{n:08}")));
    let today = &all["items"][0]["at"].as_str().unwrap()[..10];
    insta::assert_snapshot!(shown.replace(today, "2027-01-31"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::offline();
    let nasty = "\u{1b}]0;title\u{7} \u{9b}2J \u{202e}";
    sandbox.reply("s", &format!("Which {nasty} store?"));
    sandbox.prompt("s", &format!("The {nasty} one"));
    sandbox.propose("s", &format!("# Cache {nasty}\n\n```\n{nasty}\rx\n```"));
    let id = sandbox.items()[1]["id"].as_str().unwrap().to_owned();
    for args in ["show", "show --json", &format!("show {id}"), "render", "sync --dry-run", "sync"] {
        let output = sandbox.run(args).ok();
        assert!(output.contains("Cache"), "{args}");
        assert!(
            !output.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{args}: {output:?}"
        );
    }
}

#[test]
fn colour_yields_to_no_color() {
    let sandbox = Sandbox::new().with("CLICOLOR_FORCE", 1);
    assert!(sandbox.run("plugins").ok().contains('\u{1b}'));
    assert!(!sandbox.with("NO_COLOR", 1).run("plugins").ok().contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_is_success() {
    let sandbox = Sandbox::offline();
    sandbox.propose("s", &"A step.\n".repeat(20_000));
    let mut child = sandbox.start("render", "");
    drop(child.stdout.take());
    let run = Run::finish(child);
    assert_eq!((run.code, &*run.stderr), (Some(0), ""));
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.run("--help").ok(), sandbox.run("completions bash").ok());
    let listed =
        help.lines().take_while(|line| *line != "Options:").filter(|line| line.starts_with("  "));
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!((commands.len(), &commands[..3]), (21, &["init", "show", "why"][..]));
    for command in commands {
        assert!(sandbox.run(&format!("{command} --help")).ok().contains("Example"), "{command}");
        assert!(completions.contains(command));
    }
}

#[test]
fn doctor_gives_a_remedy_for_each_failure() {
    let sandbox = Sandbox::offline();
    let failures = |code| {
        let run = sandbox.run("doctor --json");
        assert_eq!(run.code, Some(code), "{run:?}");
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let failed =
            report["checks"].as_array().unwrap().iter().filter(|it| it["health"] == "failed");
        failed.map(|it| it["remedy"].as_str().unwrap().to_owned()).collect::<Vec<_>>().join("\n")
    };
    assert!(failures(1).contains("plan-to-git init"));
    sandbox.run("init --agent claude").ok();
    assert_eq!(failures(0), "");

    sandbox.pipe("hook --source codex", "nonsense").failed();
    assert!(failures(1).contains("takes the JSON"));
    sandbox.propose("s", "# A plan");
    assert_eq!(failures(0), "");

    sandbox.wait_for_processes();
    sandbox.write(".git/.agent-plan.json", "{");
    sandbox.write("plugins.toml", "[pipeline]\nredactors = []\nsink = []");
    let remedies = failures(1);
    assert!(
        ["`sinks`", "plan-to-git trust", "writes it anew"].iter().all(|it| remedies.contains(it)),
        "{remedies}"
    );
}
