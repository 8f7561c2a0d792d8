//! Times the hook beside many plans and in large repositories, and counts the watcher's look-ups.

use std::fs::{self, File};

use jiff::Timestamp;
use plan_to_git::engine::host::watch::Pace;
use serde_json::json;

use super::inputs::Writer;
use super::stopwatch::{Scene, compare, time};
use super::{HOOK, Result, finished, stocked, stop};

const IDLE_RUNS: usize = 201;
const CAPTURE_RUNS: usize = 21;

pub fn beside_stored_plans(scale: usize) -> Result {
    let scene = Scene::new()?;
    scene.run("init --agent codex")?;
    let args = format!("{HOOK} --notify --if-enabled");
    let as_installed = || scene.ours(&args, stop("idle", "Done.", None));
    compare("Idle stop, as `init` writes the hook", IDLE_RUNS, as_installed, || {
        scene.git_rev_parse()
    })?;

    for plans in [0, 1000 * scale] {
        let scene = stocked(plans)?;
        scene.git("checkout -b quiet")?;
        scene.configure("")?;
        idle(&scene, &format!("{plans} plans waiting"))?;
        capture(&scene, &format!("{plans} plans waiting"))?;
    }
    for plans in [10, 10_000 * scale] {
        let scene = finished(plans)?;
        idle(&scene, &format!("{plans} plans finished"))?;
        capture(&scene, &format!("{plans} plans finished"))?;
    }
    Ok(())
}

pub fn in_large_repositories(scale: usize) -> Result {
    let scene = Scene::new()?;
    let files = 100_000 * scale;
    scene.add_files(files)?;
    add_branches(&scene, 200)?;
    let setting = format!("{files} files and 200 branches");
    idle_beside_work(&scene, &setting)?;
    capture(&scene, &setting)?;
    turn(&scene, &setting)?;

    for branches in [20, 2000 * scale] {
        let scene = Scene::new()?;
        add_branches(&scene, branches)?;
        fs::remove_dir_all(scene.repo.join(".git/logs"))?;
        scene.git("refs migrate --ref-format=reftable")?;
        scene.git("checkout main")?;
        capture(&scene, &format!("{branches} branches in a reftable"))?;
    }
    Ok(())
}

/// The watcher's own pacing, run through an hour of one-second ticks. Branches make no difference.
pub fn look_ups(_scale: usize) -> Result {
    for (case, seconds_between_pushes) in [("one push", 3600), ("a push every minute", 60)] {
        let mut pace = Pace::default();
        let mut count = 0;
        for second in 0..3600 {
            let now = Timestamp::from_second(second)?;
            if second % seconds_between_pushes == 0 {
                pace.note_push(now);
            }
            count += usize::from(pace.take_for_watcher(now));
        }
        println!("| The watcher's look-ups in an hour with {case} | | | {count} |");
    }
    Ok(())
}

fn idle(scene: &Scene, setting: &str) -> Result {
    let git = || scene.git_rev_parse();
    scene.settle()?;
    compare(
        &format!("Idle prompt, {setting}"),
        IDLE_RUNS,
        || scene.ours(HOOK, prompt("idle")),
        git,
    )?;
    let stop = stop("idle", "Done.", None);
    compare(&format!("Idle stop, {setting}"), IDLE_RUNS, || scene.ours(HOOK, &stop), git)
}

/// An accepted plan waits for its work, so the watcher runs and the forge need not be asked.
fn idle_beside_work(scene: &Scene, setting: &str) -> Result {
    let accepted = json!({
        "hook_event_name": "PostToolUse", "session_id": "other", "permission_mode": "default",
        "transcript_path": scene.home().join(".claude/projects/shop/other.jsonl"),
        "tool_name": "ExitPlanMode", "tool_response": {"plan": Writer::new(1).plan(5000)},
    });
    time(&mut scene.ours("hook --source claude", accepted.to_string())?)?;
    assert_eq!(scene.stored()?, 1);
    idle(scene, setting)?;
    let after_a_switch = || {
        scene.git("commit --allow-empty -m more")?;
        scene.git("checkout -B switched")?;
        scene.ours(HOOK, stop("idle", "Done.", None))
    };
    let case = format!("Idle stop after a commit and a switch, {setting}");
    compare(&case, 21, after_a_switch, || scene.git_rev_parse())
}

/// Each plan but the first revises the one before it.
fn capture(scene: &Scene, setting: &str) -> Result {
    let before = scene.stored()?;
    let mut writer = Writer::new(u64::MAX);
    let capture = || {
        scene.settle()?;
        scene.ours(HOOK, stop("s", &writer.tagged_plan(10_000), None))
    };
    compare(&format!("Capture 10 KB, {setting}"), CAPTURE_RUNS, capture, || scene.git_rev_parse())?;
    scene.settle()?;
    assert_eq!(scene.stored()?, before + CAPTURE_RUNS);
    Ok(())
}

/// The two hooks of a turn in the session that [`capture`] has given a waiting plan.
fn turn(scene: &Scene, setting: &str) -> Result {
    let git = || scene.git_rev_parse();
    let hooks = [("Prompt", prompt("s")), ("Stop", stop("s", "Done.", None))];
    for (index, (event, payload)) in hooks.iter().enumerate() {
        let after_the_other = || {
            time(&mut scene.ours(HOOK, &hooks[1 - index].1)?)?;
            scene.settle()?;
            scene.ours(HOOK, payload)
        };
        compare(
            &format!("{event} in a session whose plan waits, {setting}"),
            11,
            after_the_other,
            git,
        )?;
    }
    Ok(())
}

fn prompt(session: &str) -> String {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": "Go on."})
        .to_string()
}

fn add_branches(scene: &Scene, count: usize) -> Result {
    let orders: String =
        (0..count).map(|number| format!("create refs/heads/topic{number} HEAD\n")).collect();
    let path = scene.home().join("orders");
    fs::write(&path, orders)?;
    time(scene.command("git").args(["update-ref", "--stdin"]).stdin(File::open(path)?)).map(drop)
}
