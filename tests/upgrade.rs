//! The files that earlier releases have left. The engine's own tests read those of format 3.

pub mod format_1;
mod format_2;

use serde_json::{Value, json};

use crate::common::Sandbox;

/// Asserts that `show` lists what the earlier release listed, under the same ids.
#[track_caller]
fn assert_lists(sandbox: &Sandbox, listed: &str) {
    let shown: Value = serde_json::from_str(&sandbox.run("show --all --json").ok()).unwrap();
    let brief = |it: &Value| json!({"id": it["id"], "title": it["title"], "state": it["state"], "branch": it["branch"]});
    let items: Vec<_> = shown["items"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(items, serde_json::from_str::<Vec<Value>>(listed).unwrap());
}
