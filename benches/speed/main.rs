//! Times the release binary, as a whole process, beside `git rev-parse HEAD` and `rg`.
//!
//! `cargo bench` runs everything. `cargo bench -- hook` runs one group, and `SCALE=10` makes the
//! large inputs ten times as large.

mod agents;
mod commands;
mod hooks;
mod inputs;
mod stopwatch;
mod why;
mod work;

use std::ops::Range;
use std::path::Path;

use serde_json::json;

use inputs::{Agent, REMOTE, Transcript, Writer};
use stopwatch::{Scene, compare};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Prints some rows of the table, at a scale.
type Group = fn(usize) -> Result;

const MB: usize = 1_000_000;
const MANUAL: &str = "pipeline.delivery = 'manual'";
const PRINTING: &str = "pipeline.sinks = ['stdout']";
const HOOK: &str = "hook --source codex";

fn main() -> Result {
    let scale = std::env::var("SCALE").map_or(Ok(1), |scale| scale.parse())?;
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    println!("| Case | Ours, ms | Baseline, ms | Ratio |\n|---|--:|--:|--:|");
    let groups: [(&str, Group); 11] = [
        ("hook", hooks::beside_stored_plans),
        ("repository", hooks::in_large_repositories),
        ("work", work::all),
        ("watcher", hooks::look_ups),
        ("agents", agents::idle),
        ("transcript", transcript),
        ("import", import),
        ("commands", commands::all),
        ("why", why::all),
        ("redact", redact),
        ("plugin", plugin),
    ];
    for (name, group) in groups {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            group(scale)?;
        }
    }
    Ok(())
}

fn stop(session: &str, reply: &str, transcript: Option<&Path>) -> String {
    let mut payload = json!({"hook_event_name": "Stop", "session_id": session});
    payload["last_assistant_message"] = json!(reply);
    payload["transcript_path"] = json!(transcript);
    payload.to_string()
}

/// Writes a history in which one session in `one_in` is this repository's.
fn history(scene: &Scene, agent: Agent, ids: Range<usize>, bytes: usize, one_in: usize) -> Result {
    for id in ids {
        let other = (Path::new("/srv/other"), "https://github.com/acme/other.git");
        let (cwd, remote) = if id % one_in == 0 { (&*scene.repo, REMOTE) } else { other };
        let project = cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = match agent {
            Agent::Codex => {
                format!(".codex/sessions/2026/01/{:02}/rollout-s{id}.jsonl", id % 28 + 1)
            }
            Agent::Claude => format!(".claude/projects/{project}/s{id}.jsonl"),
            Agent::Copilot => format!(".copilot/session-state/s{id}/events.jsonl"),
        };
        Transcript { agent, id, cwd, remote, bytes, image: 0 }.write(&scene.home().join(path))?;
    }
    Ok(())
}

/// Stores a plan of 5 KB for each id.
fn add_waiting(scene: &Scene, ids: Range<usize>) -> Result {
    history(scene, Agent::Codex, ids, 0, 1)?;
    scene.run("import-codex")?;
    std::fs::remove_dir_all(scene.home().join(".codex/sessions"))?;
    scene.run("hold --off")
}

/// A repository with this many plans waiting on its branch.
fn stocked(plans: usize) -> Result<Scene> {
    let scene = Scene::new()?;
    scene.configure(MANUAL)?;
    if plans > 0 {
        add_waiting(&scene, 0..plans)?;
    }
    assert_eq!(scene.stored()?, plans);
    assert!(!scene.archive_file().exists(), "they do not wait");
    Ok(scene)
}

/// A repository in which this many plans were posted, years ago.
fn finished(plans: usize) -> Result<Scene> {
    const PER_SYNC: usize = 10_000;
    let scene = Scene::new()?;
    let this_year = format!("\"active_at\": \"{}", jiff::Timestamp::now().strftime("%Y"));
    for first in (0..plans).step_by(PER_SYNC) {
        scene.configure(MANUAL)?;
        add_waiting(&scene, first..plans.min(first + PER_SYNC))?;
        scene.configure(PRINTING)?;
        scene.run("sync")?;
        let state = std::fs::read_to_string(scene.state_file())?;
        std::fs::write(scene.state_file(), state.replace(&this_year, "\"active_at\": \"2020"))?;
        scene.run("sync")?;
    }
    assert_eq!(scene.stored()?, plans);
    Ok(scene)
}

fn transcript(scale: usize) -> Result {
    for (agent, name) in [(Agent::Codex, "codex"), (Agent::Claude, "claude")] {
        let scene = Scene::new()?;
        let (path, args) = (scene.home().join("transcript.jsonl"), format!("hook --source {name}"));
        let transcript = Transcript {
            agent,
            id: 0,
            cwd: &scene.repo,
            remote: REMOTE,
            bytes: 200 * MB * scale,
            image: 0,
        };
        let payload = stop("s0", &transcript.write(&path)?, Some(&path));
        let case = format!("`{name}` stop at the end of {} MB", 200 * scale);
        compare(&case, 201, || scene.ours(&args, &payload), || scene.git_rev_parse())?;

        scene.configure(MANUAL)?;
        let reply = Transcript { bytes: 0, image: 50 * MB * scale, ..transcript }.write(&path)?;
        let payload = stop("s0", &reply, Some(&path));
        let case = format!("`{name}` stop with a plan and a {} MB image in the turn", 50 * scale);
        compare(&case, 11, || scene.ours(&args, &payload), || scene.git_rev_parse())?;
        assert_eq!(scene.stored()?, 1);
    }
    Ok(())
}

fn import(scale: usize) -> Result {
    let sessions = 500 * scale;
    for (agent, name, args) in [
        (Agent::Codex, "codex", "import-codex"),
        (Agent::Claude, "claude", "import-claude"),
        (Agent::Copilot, "copilot", "import --source copilot-sessions"),
    ] {
        for one_in in [50, 1] {
            let scene = stocked(0)?;
            history(&scene, agent, 0..sessions, MB, one_in)?;
            let afresh = || {
                scene.forget();
                scene.ours(args, "")
            };
            afresh()?;
            let memory = scene.peak_memory(args)?;
            let case =
                format!("`{args}`, {sessions} MB, {}% ours (peak {memory:.0} MB)", 100 / one_in);
            compare(&case, 9, afresh, || scene.ripgrep(&format!(".{name}")))?;
            assert_eq!(scene.stored()?, sessions / one_in);
        }
    }
    Ok(())
}

fn redact(scale: usize) -> Result {
    let scene = Scene::new()?;
    for (bytes, runs) in [(10_000, 201), (20 * MB * scale, 5)] {
        let plan = Writer::new(1).plan(bytes);
        compare(
            &format!("`redact`, {} KB", bytes / 1000),
            runs,
            || scene.ours("redact", &plan),
            || scene.git_rev_parse(),
        )?;
    }
    Ok(())
}

fn plugin(scale: usize) -> Result {
    let scene = Scene::new()?;
    let name = format!("deps/libexample_source{}", std::env::consts::DLL_SUFFIX);
    let library = Path::new(stopwatch::BINARY).with_file_name(name);
    scene.configure(&format!("{MANUAL}\nsources.scribe.library = {}", json!(library)))?;
    for bytes in [0, MB * scale] {
        let payload = json!({"event": "other", "text": Writer::new(1).prose(bytes)}).to_string();
        let case = format!("Idle hook through a library source, {} KB payload", bytes / 1000);
        compare(
            &case,
            51,
            || scene.ours("hook --source scribe", &payload),
            || scene.git_rev_parse(),
        )?;
    }
    Ok(())
}
