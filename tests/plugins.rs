//! Compiled-in, native and command plugins: the examples end to end, and every way to fail.

mod forge;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::common::{BINARY, Run, Sandbox, fake_token};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

fn built(path: &str) -> PathBuf {
    Path::new(BINARY).with_file_name(path)
}

fn example_library(name: &str) -> String {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
    built(&format!("deps/{DLL_PREFIX}{name}{DLL_SUFFIX}")).display().to_string()
}

fn compile(sandbox: &Sandbox, source: &Path) {
    let cc =
        sandbox.command("cc").args(["-shared", "-fPIC", "-o", "plugin.so"]).arg(source).spawn();
    Run::finish(cc.unwrap()).ok();
}

fn trusted(sandbox: &Sandbox, toml: &str) {
    sandbox.write("plugins.toml", toml);
    sandbox.run("trust --yes").ok();
}

/// A command plugin that keeps its last request, and answers every call alike.
fn answering(response: Value) -> String {
    format!(
        "command = {}",
        json!(["sh", "-c", "cat > \"$HOME/request\"; printf %s \"$0\"", response.to_string()])
    )
}

#[test]
fn the_binary_has_every_built_in_plugin() {
    let plugins: Vec<Value> =
        serde_json::from_str(&Sandbox::new().run("plugins --json").ok()).unwrap();
    let names: Vec<_> = plugins.iter().map(|plugin| plugin["name"].as_str().unwrap()).collect();
    let sources = "claude claude-sessions codex codex-sessions copilot copilot-sessions cursor gemini opencode";
    let rest = "accepted-plan decisions proposed-plan custom known-values paths secrets gitea github gitlab notes stdout";
    assert_eq!(names.join(" "), format!("{sources} {rest}"));
}

#[test]
fn the_demo_prints_a_comment_with_its_decision_and_without_its_secret() {
    let sandbox = Sandbox::new();
    let output = Run::finish(sandbox.command(built("examples/demo")).spawn().unwrap()).ok();
    for part in
        ["## Agent Plan Update", "session cluster", "app:[REDACTED:", "+ Allow three", "accepted"]
    {
        assert!(output.contains(part), "{part}\n{output}");
    }
}

#[test]
fn the_example_library_source_and_sink_carry_a_plan_to_a_file() {
    let sandbox = Sandbox::offline();
    let (source, sink) = (example_library("example_source"), example_library("example_sink"));
    trusted(
        &sandbox,
        &format!(
            "pipeline.sinks = ['files']\nsources.scribe.library = '{source}'\nsinks.files = {{ library = '{sink}', folder = 'plans' }}"
        ),
    );
    let payload = sandbox.read(format!("{EXAMPLES}/rust-source/payload.json"));
    let check = sandbox.pipe("plugins check scribe --input -", &payload).ok();
    assert!(check.contains("Cache the price list") && sandbox.items().is_empty(), "{check}");

    let deep = sandbox.at(sandbox.write("src/lib.rs", "").parent().unwrap());
    deep.pipe("hook --source scribe", &payload).ok();
    assert!(deep.run("sync").ok().contains("to files"));
    assert_eq!(deep.run("sync").ok(), "Nothing to post.\n");
    let files: Vec<_> =
        sandbox.dir.join("plans").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(files.len(), 1);
    assert!(sandbox.read(&files[0]).starts_with("# Cache the price list\n"));

    deep.run(&format!("retract {}", sandbox.items()[0]["id"].as_str().unwrap())).ok();
    assert!(!files[0].exists());
}

#[test]
fn the_example_c_redactor_redacts() {
    let sandbox = Sandbox::offline();
    compile(&sandbox, Path::new(&format!("{EXAMPLES}/c-redactor/redactor.c")));
    trusted(&sandbox, "pipeline.redactors = ['tickets']\nredactors.tickets.library = 'plugin.so'");
    sandbox.propose("s", "# Größe: fix ACME-12 and ACME-123");
    assert!(
        sandbox.run("sync").ok().contains("Größe: fix [REDACTED:ticket] and [REDACTED:ticket]\n")
    );
}

#[test]
fn the_example_custom_binary_has_its_own_plugin_and_ours() {
    let sandbox = Sandbox::new();
    sandbox.user_config("pipeline.redactors = ['secrets', 'hosts']");
    sandbox.write("text", format!("db-1.eu.corp {}", fake_token()));
    let child = sandbox.command(built("examples/custom-binary")).args(["redact", "text"]).spawn();
    assert!(Run::finish(child.unwrap()).ok().starts_with("[REDACTED:host] [REDACTED:"));
}

#[test]
#[ignore = "live: needs python3"]
fn the_example_python_source_brings_a_plan_and_its_decision() {
    let sandbox = Sandbox::offline();
    trusted(
        &sandbox,
        &format!("sources.quill.command = ['python3', '{EXAMPLES}/python-source/source.py']"),
    );
    sandbox
        .pipe("hook --source quill", sandbox.read(format!("{EXAMPLES}/python-source/payload.json")))
        .ok();
    let comment = sandbox.run("sync").ok();
    assert!(
        ["Quill", "Retry failed uploads", "Three times"].iter().all(|it| comment.contains(it)),
        "{comment}"
    );
}

#[test]
fn a_command_sink_gets_its_settings_and_redacted_text_and_no_identity() {
    let sandbox = Sandbox::offline();
    let response = json!({"protocol": 1, "role": "sink", "receipt": {"id": 1, "url": "chat://1"}, "novel": true});
    trusted(
        &sandbox,
        &format!("pipeline.sinks = ['chat']\n[sinks.chat]\nroom = 'dev'\n{}", answering(response)),
    );
    sandbox.propose("s", &format!("# Deploy with {}", fake_token()));
    assert!(!sandbox.home.join("request").exists(), "a plugin starts only when its role is needed");
    assert!(sandbox.run("sync").ok().contains("chat://1"));
    let request = sandbox.read("../request");
    assert!(
        request.contains(r#""settings":{"room":"dev"}"#)
            && request.contains("Deploy with [REDACTED:")
    );
    assert!(!request.contains(sandbox.items()[0]["id"].as_str().unwrap()));
}

#[test]
fn a_command_extractor_finds_plans_and_its_failure_loses_no_others() {
    let sandbox = Sandbox::offline();
    let configure = |event: usize| {
        let response = json!({"protocol": 1, "findings": [{"event": event, "type": "plan", "text": "# Mine"}]});
        trusted(
            &sandbox,
            &format!(
                "pipeline.extractors = ['mine', 'proposed-plan']\n[extractors.mine]\n{}",
                answering(response)
            ),
        );
    };
    configure(0);
    sandbox.reply("s", "Anything.");
    configure(9);
    let payload = crate::common::stop("t", &crate::common::tagged("# Ours")).to_string();
    assert!(
        sandbox
            .pipe("hook --source codex", payload)
            .failed()
            .contains("extractor `mine`: there is no event 9")
    );
    let titles: Vec<_> = sandbox.items().iter().map(|item| item["title"].clone()).collect();
    assert_eq!(titles, ["Mine", "Ours"]);
}

#[test]
fn a_command_source_can_import_history() {
    let sandbox = Sandbox::offline();
    let session = |cwd: &Path, text: &str| json!({"id": text, "cwd": cwd, "events": [{"type": "plan", "text": text}]});
    let sessions = [session(&sandbox.dir, "# Ours"), session(&sandbox.home, "# Not ours")];
    trusted(
        &sandbox,
        &format!("[sources.past]\n{}", answering(json!({"protocol": 1, "sessions": sessions}))),
    );
    let report = sandbox.run("import --source past").ok();
    assert!(report.contains("Ours") && report.contains("Added 1 plan."), "{report}");
}

#[test]
fn unknown_events_findings_and_fields_are_passed_over() {
    let sandbox = Sandbox::offline();
    let events = json!([{"type": "sigh", "depth": 3}, {"type": "reply", "text": "Hi", "tone": 1}]);
    let findings =
        json!([{"event": 0, "type": "omen"}, {"event": 0, "type": "plan", "text": "# Mine"}]);
    let plugin =
        answering(json!({"protocol": 1, "session": {"events": events}, "findings": findings}));
    trusted(
        &sandbox,
        &format!(
            "pipeline.extractors = ['mine']\n[sources.new]\n{plugin}\n[extractors.mine]\n{plugin}"
        ),
    );
    sandbox.pipe("hook --source new", "{}").ok();
    assert_eq!(sandbox.items()[0]["title"], "Mine");
}

/// The plugin fails in each role, by name, and nothing is lost or posted.
#[track_caller]
fn fails_safely(sandbox: &Sandbox, table: &str, cause: &str) {
    let names = |role: &str, error: String| {
        assert!(
            error.contains(&format!("{role} `odd`")) && error.contains(cause),
            "{table}\n{error}"
        );
    };
    trusted(sandbox, &format!("[sources.odd]\n{table}"));
    let run = sandbox.pipe("hook --source odd", "{}");
    assert_eq!(run.stdout, "");
    names("source", run.failed());
    for (role, list) in [("redactor", "['secrets', 'odd']"), ("sink", "['odd']")] {
        trusted(sandbox, &format!("pipeline.{role}s = {list}\n[{role}s.odd]\n{table}"));
        sandbox.propose("s", "# A plan");
        let run = sandbox.run("sync");
        assert_eq!(run.stdout, "");
        names(role, run.failed());
    }
    trusted(sandbox, "");
    assert!(sandbox.run("sync").ok().contains("A plan"));
}

#[test]
fn a_failing_command_is_named_and_loses_nothing() {
    for (table, cause) in [
        ("command = ['./missing']", "could not be started"),
        ("command = []", "`command` is empty"),
        ("command = ['sh', '-c', 'echo out of luck >&2; exit 2']", "out of luck"),
        ("command = ['sh', '-c', 'kill -SEGV $$']", "SIGSEGV"),
        ("command = ['sh', '-c', 'sleep 60 & sleep 60']\ntimeout_seconds = 0.2", "timed out"),
        ("command = ['echo', 'hello']", "not one JSON object"),
        ("command = ['cat', '/dev/zero']", "more than 64 MiB"),
        (&answering(json!({"protocol": 2})), "protocol version 2"),
        (&answering(json!({"spans": []})), "lacks `\"protocol\": 1`"),
        (&answering(json!({"protocol": 1, "spans": 7})), "does not fit"),
        (&answering(json!({"protocol": 1, "error": "no licence"})), "no licence"),
    ] {
        fails_safely(&Sandbox::offline(), table, cause);
    }
}

#[test]
fn a_failing_library_is_named_and_loses_nothing() {
    let with = |abi: u32, body: &str| {
        format!(
            "int plan_to_git_abi(void) {{ return {abi}; }}\nvoid plan_to_git_free(char *it) {{}}\n\
                 char *plan_to_git_call(const char *it) {{ {body} }}"
        )
    };
    for (code, cause) in [
        ("int other;".to_owned(), "lacks the symbol `plan_to_git_abi`"),
        (
            "int plan_to_git_abi(void) { return 1; }".to_owned(),
            "lacks the symbol `plan_to_git_call`",
        ),
        (with(2, "return 0;"), "ABI version 2"),
        (with(1, "return 0;"), "gave no response"),
        (with(1, "return \"junk\";"), "not one JSON object"),
        (with(1, "*(volatile int *)0 = 1; return 0;"), "SIGSEGV"),
        (with(1, "for (;;) {}"), "timed out"),
    ] {
        let sandbox = Sandbox::offline();
        compile(&sandbox, &sandbox.write("plugin.c", code));
        let patience = if cause == "timed out" { 0.3 } else { 30.0 };
        fails_safely(
            &sandbox,
            &format!("library = 'plugin.so'\ntimeout_seconds = {patience}"),
            cause,
        );
    }
    fails_safely(&Sandbox::offline(), "library = 'missing.so'", "missing.so: no such file");
    fails_safely(&Sandbox::offline(), "library = 'plugins.toml'", "cannot be loaded");
}

#[test]
fn a_librarys_stray_print_reaches_nobody() {
    let sandbox = Sandbox::offline();
    let code = sandbox.read(format!("{EXAMPLES}/c-redactor/redactor.c"));
    let chatty = code.replace(
        "size_t size = 0;",
        "size_t size = 0; puts(\"early\"); fflush(stdout); puts(\"late\");",
    );
    compile(&sandbox, &sandbox.write("plugin.c", chatty));
    trusted(&sandbox, "pipeline.redactors = ['tickets']\nredactors.tickets.library = 'plugin.so'");
    assert_eq!(sandbox.pipe("redact", "ACME-1").ok(), "[REDACTED:ticket]");
}

#[test]
fn a_plugins_own_words_are_redacted_before_they_are_shown_or_kept() {
    let sandbox = Sandbox::offline();
    trusted(&sandbox, "sources.odd.command = ['sh', '-c', 'cat >&2; exit 1']");
    let error =
        sandbox.pipe("hook --source odd", json!({"text": fake_token()}).to_string()).failed();
    for shown in [error, sandbox.run("show").ok()] {
        assert!(shown.contains("[REDACTED:") && !shown.contains(&fake_token()), "{shown}");
    }
}

#[test]
fn a_sinks_error_that_quotes_a_plan_goes_with_the_plan() {
    let sandbox = Sandbox::offline();
    sandbox.user_config("pipeline.delivery = 'manual'\npipeline.sinks = ['odd']\nsinks.odd.command = ['sh', '-c', 'echo falcon >&2; exit 1']");
    sandbox.propose("s", "# Ship falcon");
    sandbox.run("sync").failed();
    let is_kept =
        || sandbox.command("grep").args(["-rq", "falcon", ".git"]).status().unwrap().success();
    assert!(is_kept());
    sandbox.run(&format!("drop {}", sandbox.items()[0]["id"].as_str().unwrap())).ok();
    assert!(!is_kept());
}
