//! Payloads as agents and shells really write them.

use std::io::Write;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::common::rollout::stored;
use crate::common::{BINARY, Run, Sandbox, stop, tagged};

fn payload(title: &str) -> String {
    stop(title, &tagged(&format!("# {title}"))).to_string()
}

#[test]
fn half_an_emoji_costs_one_character() {
    let sandbox = Sandbox::offline();
    sandbox.pipe("hook --source codex", payload("Ship it 🚀").replace('🚀', r"\ud83d")).ok();
    assert_eq!(stored(&sandbox), ["Ship it \u{fffd}"]);
}

#[test]
fn stray_bytes_around_the_json_are_passed_over() {
    let sandbox = Sandbox::offline();
    for (before, title, after) in
        [("\u{feff}\u{feff}", "A", ""), ("", "B", "\r\n\0\x1a"), ("\x1b[0m", "C", "\n{}")]
    {
        sandbox.pipe("hook --source codex", format!("{before}{}{after}", payload(title))).ok();
    }
    assert_eq!(stored(&sandbox), ["A", "B", "C"]);
}

#[test]
fn the_hook_ends_though_its_input_stays_open() {
    let sandbox = Sandbox::offline();
    let mut hook = sandbox.command(BINARY).args(["hook", "--source", "codex"]).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    input.write_all(payload("Cache prices").as_bytes()).unwrap();
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(Run::finish(hook)));
    ended.recv_timeout(Duration::from_secs(60)).expect("the hook waits for more").ok();
    assert_eq!(stored(&sandbox), ["Cache prices"]);
}

#[test]
#[cfg(target_os = "linux")]
fn millions_of_tiny_objects_beside_a_plan_need_little_memory() {
    let sandbox = Sandbox::offline();
    let bulk = format!(r#"{{"log": [{}0], "#, r#"{"a":1},"#.repeat(2_000_000));
    sandbox.write("../payload", payload("Cache prices").replacen('{', &bulk, 1));
    let capped = "ulimit -v 1000000; exec plan-to-git hook --source codex <../payload";
    Run::finish(sandbox.command("sh").args(["-c", capped]).spawn().unwrap()).ok();
    assert_eq!(stored(&sandbox), ["Cache prices"]);
}
