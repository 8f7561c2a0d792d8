//! Times the idle hooks of Copilot CLI, OpenCode and Cursor, with Codex's for comparison.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::Result;
use super::inputs::{Agent, REMOTE, Transcript, copilot_line};
use super::stopwatch::{Scene, compare};

pub fn idle(_scale: usize) -> Result {
    let scene = Scene::new()?;
    let git = || scene.git_rev_parse();
    let path = scene.home().join(".copilot/session-state/s/events.jsonl");
    let cwd = &scene.repo;
    Transcript { agent: Agent::Copilot, id: 0, cwd, remote: REMOTE, bytes: 200_000, image: 0 }
        .write(&path)?;
    let ended = fs::read_to_string(&path)?;
    let stopped = ended.clone() + &copilot_line("hook.start", json!({"hookType": "agentStop"}));

    let parts = json!([{"type": "text", "text": "Done."}]);
    let message = json!({"info": {"role": "assistant", "agent": "build"}, "parts": parts});
    let event = json!({"type": "session.idle", "properties": {"sessionID": "s"}});
    let copilot_stop = json!({"sessionId": "s", "stopReason": "end_turn"});
    for (source, case, transcript, payload) in [
        ("codex", "stop", &ended, json!({"hook_event_name": "Stop", "session_id": "s"})),
        ("copilot", "prompt", &stopped, json!({"sessionId": "s", "prompt": "Go on."})),
        ("copilot", "stop", &ended, copilot_stop.clone()),
        ("opencode", "stop", &ended, json!({"event": event, "messages": vec![message; 100]})),
        ("cursor", "stop", &ended, json!({"hook_event_name": "stop", "conversation_id": "s"})),
    ] {
        fs::write(&path, transcript)?;
        let ours = || scene.ours(&format!("hook --source {source}"), payload.to_string());
        compare(&format!("Idle `{source}` {case}"), 201, ours, git)?;
    }

    // The last reply is not written yet, so the hook leaves a process behind to wait for it.
    let early = || {
        // Lets the last run's process end.
        fs::write(&path, &ended)?;
        sleep(Duration::from_millis(100));
        fs::write(&path, &stopped)?;
        scene.ours("hook --source copilot", copilot_stop.to_string())
    };
    compare("Idle `copilot` stop, ahead of its transcript", 51, early, git)
}
