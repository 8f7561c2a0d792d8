//! OpenCode's settings.

use plan_to_git_engine::Error;
use serde_json::json;

use crate::install::{Agent, Invocation, Layout, LoadedSettings, Personal};

const FILE: &str = "plan-to-git.js";

pub static AGENT: Agent = Agent {
    source: "opencode",
    name: "OpenCode",
    layout: Layout::OwnFile(plugin),
    notifies: false,
    // OpenCode keeps to this folder on every system.
    home: |env| match env.var("XDG_CONFIG_HOME") {
        Some(folder) => Some(env.cwd.join(folder).join("opencode")),
        None => Some(env.home.as_ref()?.join(".config").join("opencode")),
    },
    user_files: |home| vec![home.join("plugins").join(FILE)],
    repository_files: |_, root| vec![root.join(".opencode").join("plugins").join(FILE)],
    managed_files: |_| Vec::new(),
    personal: Personal::UserFile,
    next_step: "Restart OpenCode if it is running.",
    after_update: None,
    caution: None,
    obstacles,
};

fn plugin(hook: &Invocation) -> String {
    let settings = json!({"args": hook.arguments(), "folder": hook.folder()});
    include_str!("plugin.js").replacen("SETTINGS", &settings.to_string(), 1)
}

fn obstacles(loaded: &LoadedSettings) -> Vec<Error> {
    if !matches!(loaded.context.env.var("OPENCODE_PURE"), Some("1" | "true")) {
        return Vec::new();
    }
    vec![Error::new("OpenCode loads no plugin while OPENCODE_PURE is set").hint("unset it")]
}
