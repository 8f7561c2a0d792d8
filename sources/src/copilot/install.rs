//! Copilot CLI's settings.

use plan_to_git_engine::Error;
use serde_json::json;

use super::tools::{PLAN_TOOL, QUESTION_TOOL};
use crate::install::{
    Agent, Invocation, Layout, LoadedSettings, Personal, Place, Release, Settings, hooks_are_off,
    movable_home,
};

const FILE: &str = "plan-to-git.json";

pub static AGENT: Agent = Agent {
    source: "copilot",
    name: "Copilot CLI",
    oldest: Some(Release(1, 0, 75)),
    layout: Layout::OwnFile(hooks_file),
    notifies: false,
    home: |env| movable_home(env, "COPILOT_HOME", ".copilot"),
    user_files: |home| vec![home.join("hooks").join(FILE)],
    repository_files: |_, root| vec![root.join(".github").join("hooks").join(FILE)],
    managed_files: |_| Vec::new(),
    personal: Personal::UserFile,
    own_skills: None,
    next_step: "Restart Copilot CLI if it is running, and trust this folder when it asks.",
    after_update: None,
    caution: None,
    obstacles,
};

/// There is nothing on `preToolUse`, where a missing binary would deny the tool.
fn hooks_file(hook: &Invocation) -> String {
    let mut handler =
        json!({"type": "command", "bash": hook.posix(), "powershell": hook.powershell()});
    if let Some(text) = hook.description() {
        handler["description"] = text.into();
    }
    let mut on_tools = handler.clone();
    on_tools["matcher"] = format!("{PLAN_TOOL}|{QUESTION_TOOL}").into();
    let hooks = json!({
        "userPromptSubmitted": [handler],
        "postToolUse": [on_tools],
        "agentStop": [handler],
    });
    format!("{:#}\n", json!({"version": 1, "hooks": hooks}))
}

fn obstacles(loaded: &LoadedSettings) -> Vec<Error> {
    let user = loaded.home.iter().map(|home| (home.join("settings.json"), Place::User));
    let repository = loaded.context.root.iter().flat_map(|root| {
        let folder = root.join(".github").join("copilot");
        ["settings.json", "settings.local.json"].map(|name| (folder.join(name), Place::Repository))
    });
    let files =
        user.chain(repository).filter_map(|(path, place)| Settings::load(&path, place).ok());
    let files: Vec<_> = files.collect();
    let settings = LoadedSettings { files: &files, home: None, ..*loaded };
    let file = settings.sets("/disableAllHooks", true);
    Vec::from_iter(file.map(|path| hooks_are_off(&AGENT, "disableAllHooks", path)))
}
