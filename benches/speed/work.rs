//! Times what it takes to follow a plan's work, in the hook and in the background. The background's
//! time includes git's.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use super::inputs::{Agent, REMOTE, Transcript, Writer};
use super::stopwatch::{Scene, compare, file_name, time};
use super::{MANUAL, MB, PRINTING, Result, stop};

const HOOK: &str = "hook --source claude";
const RUNS: usize = 11;

pub fn all(scale: usize) -> Result {
    waiting()?;
    turns(scale)?;
    private_search(scale)
}

/// Each work tree has a plan whose work is pushed, and no pull request.
fn waiting() -> Result {
    let scene = with_files(17_000)?;
    let mut trees = 0;
    for wanted in [1, 30] {
        while trees < wanted {
            let name = format!("task{trees}");
            scene.git(&format!("worktree add -b {name} ../{name}"))?;
            let mut session = Session::new(&scene, &scene.home().join(&name), &name);
            session.accept(&format!("# Job {trees}"))?;
            session.edit(&[format!("{name}.rs")], 2000)?;
            time(&mut session.stop()?)?;
            scene.settle()?;
            scene.git(&format!("-C ../{name} add {name}.rs"))?;
            scene.git(&format!("-C ../{name} commit -m wip -- {name}.rs"))?;
            scene.git(&format!("update-ref refs/remotes/origin/{name} {name}"))?;
            trees += 1;
        }
        scene.settle()?;
        let setting = format!("{trees} work trees of 17,000 files, each with a waiting plan");
        let git = || scene.git_rev_parse();
        compare(&format!("Background look-up, {setting}"), RUNS, || in_background(&scene), git)?;
        compare(&format!("`show`, {setting}"), RUNS, || scene.ours("show", ""), git)?;
    }
    Ok(())
}

fn turns(scale: usize) -> Result {
    let scene = with_files(17_000)?;
    let git = || scene.git_rev_parse();
    let mut writer = Writer::new(7);
    for count in [5, 200 * scale] {
        let files: Vec<_> = (0..count).map(file_name).collect();
        let mut number = 0;
        let mut worked = || {
            scene.settle()?;
            scene.git("checkout .")?;
            scene.forget();
            number += 1;
            let mut session = Session::new(&scene, &scene.repo, &format!("s{count}-{number}"));
            session.accept(&writer.plan(5000))?;
            scene.settle()?;
            session.edit(&files, 2000)?;
            Ok(session)
        };
        let case = format!("Stop of a plan's turn with {count} edits");
        compare(&case, RUNS, || worked().and_then(|it: Session| it.stop()), git)?;
        let case = "The same with its background work, among 17,000 files";
        compare(case, RUNS, || Ok(inline(worked()?.stop()?)), git)?;
    }

    let mut number = 0;
    let written = || {
        scene.settle()?;
        scene.forget();
        number += 1;
        let mut session = Session::new(&scene, &scene.repo, &format!("file{number}"));
        session.prompt()?;
        session.edit(&[format!("docs/plans/{number}.md")], 10_000)?;
        session.stop()
    };
    compare("Stop of a turn that writes a plan file of 10 KB", RUNS, written, git)?;
    scene.settle()?;
    assert_eq!(scene.stored()?, 1);
    Ok(())
}

/// Every post is preceded by this search.
fn private_search(scale: usize) -> Result {
    let scene = Scene::new()?;
    scene.configure(&format!("{MANUAL}\n{PRINTING}"))?;
    let path = scene.home().join(".claude/projects/shop/s0.jsonl");
    let bytes = 200 * MB * scale;
    Transcript { agent: Agent::Claude, id: 0, cwd: &scene.repo, remote: REMOTE, bytes, image: 0 }
        .write(&path)?;
    time(&mut scene.ours(HOOK, stop("s0", &Writer::new(1).tagged_plan(5000), Some(&path)))?)?;
    scene.settle()?;
    assert_eq!(scene.stored()?, 1);
    let case = format!("`sync --dry-run`, which searches {} MB for `#private`", bytes / MB);
    compare(&case, RUNS, || scene.ours("sync --dry-run", ""), || scene.ripgrep(".claude"))
}

fn with_files(count: usize) -> Result<Scene> {
    let scene = Scene::new()?;
    scene.configure("pipeline.watch_hours = 0")?;
    scene.add_files(count)?;
    scene.git("update-ref refs/remotes/origin/main HEAD")?;
    Ok(scene)
}

fn in_background(scene: &Scene) -> Result<Command> {
    Ok(inline(scene.ours("deliver", "")?))
}

/// In CI, a hook does the background's work before it returns.
fn inline(mut command: Command) -> Command {
    command.env("CI", "1");
    command
}

/// A Claude Code session.
struct Session<'a> {
    scene: &'a Scene,
    /// What each of its payloads has.
    common: Value,
    records: Vec<Value>,
}

impl<'a> Session<'a> {
    fn new(scene: &'a Scene, tree: &Path, id: &str) -> Self {
        let transcript = scene.home().join(format!(".claude/projects/shop/{id}.jsonl"));
        let common = json!({"session_id": id, "cwd": tree, "transcript_path": transcript, "permission_mode": "default"});
        Self { scene, common, records: Vec::new() }
    }

    fn prompt(&mut self) -> Result {
        self.record("user", json!("Go on."));
        time(&mut self.hook(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}))?)
            .map(drop)
    }

    fn accept(&mut self, plan: &str) -> Result {
        self.prompt()?;
        let payload = json!({"hook_event_name": "PostToolUse", "tool_name": "ExitPlanMode", "tool_response": {"plan": plan}});
        time(&mut self.hook(payload)?).map(drop)
    }

    fn edit(&mut self, files: &[String], bytes: usize) -> Result {
        // Files are dated by a clock that ticks every few milliseconds.
        sleep(Duration::from_millis(10));
        for (number, file) in files.iter().enumerate() {
            let path = self.path("cwd").join(file);
            let content = Writer::new(number as u64).plan(bytes);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&path, &content)?;
            let id = format!("call{number}");
            let input = json!({"file_path": path, "content": content});
            self.record(
                "assistant",
                json!([{"type": "tool_use", "id": id, "name": "Write", "input": input}]),
            );
            self.record(
                "user",
                json!([{"type": "tool_result", "tool_use_id": id, "content": "Written."}]),
            );
        }
        Ok(())
    }

    fn stop(&self) -> Result<Command> {
        self.hook(json!({"hook_event_name": "Stop", "last_assistant_message": "Done."}))
    }

    fn record(&mut self, role: &str, content: Value) {
        let message = json!({"role": role, "content": content});
        let now = jiff::Timestamp::now();
        self.records.push(
            json!({"type": role, "message": message, "cwd": self.common["cwd"], "timestamp": now}),
        );
    }

    fn hook(&self, mut payload: Value) -> Result<Command> {
        let transcript = self.path("transcript_path");
        transcript.parent().map(fs::create_dir_all).transpose()?;
        fs::write(transcript, String::from_iter(self.records.iter().map(|it| format!("{it}\n"))))?;
        for (key, value) in self.common.as_object().into_iter().flatten() {
            payload[key] = value.clone();
        }
        self.scene.ours(HOOK, payload.to_string())
    }

    fn path(&self, key: &str) -> &Path {
        Path::new(self.common[key].as_str().unwrap_or_default())
    }
}
