//! Claude Code's settings.

use std::fs;
use std::path::PathBuf;

use plan_to_git_engine::{Env, Error};

use crate::install::{
    Agent, Hooks, Layout, LoadedSettings, Nesting, Personal, Release, Settings, hooks_are_off,
    movable_home,
};

pub static AGENT: Agent = Agent {
    source: "claude",
    name: "Claude Code",
    oldest: Some(Release(2, 0, 64)),
    layout: Layout::Settings(Hooks {
        // Only events that old releases know: one unknown name makes them drop the file's hooks.
        events: &[
            ("UserPromptSubmit", &[]),
            ("PreToolUse", &[super::PLAN_TOOL]),
            ("PostToolUse", &[super::PLAN_TOOL, super::QUESTION_TOOL]),
            ("Stop", &[]),
        ],
        optional: &[],
        nesting: Nesting::Grouped,
        // On Windows it runs hooks in the bash that comes with git. Cursor runs these hooks too.
        handler: |hook| {
            vec![("type", "command".into()), ("command", hook.posix_for_cursor().into())]
        },
        version: None,
    }),
    notifies: true,
    home,
    user_files: |home| vec![home.join("settings.json")],
    // Only the main work tree's local file is also read from subfolders and linked work trees.
    repository_files: |main, root| {
        let local = "settings.local.json";
        let files = [(main, local), (root, local), (root, "settings.json")];
        files.map(|(tree, name)| tree.join(".claude").join(name)).into()
    },
    managed_files,
    personal: Personal::LocalSettings,
    own_skills: Some(".claude/skills"),
    next_step: "Restart Claude Code if it is running.",
    after_update: None,
    caution: None,
    obstacles,
};

fn home(env: &Env) -> Option<PathBuf> {
    movable_home(env, "CLAUDE_CONFIG_DIR", ".claude")
}

/// The local copy of what the organisation's server sent, then the drop-ins and the main file.
fn managed_files(env: &Env) -> Vec<PathBuf> {
    let folder = PathBuf::from(match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    });
    let drop_ins = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let mut files: Vec<_> = drop_ins.map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files.extend(home(env).map(|home| home.join("remote-settings.json")));
    files.reverse();
    files
}

fn obstacles(loaded: &LoadedSettings) -> Vec<Error> {
    let file = loaded.sets("/disableAllHooks", true);
    let switched_off = file.map(|path| hooks_are_off(&AGENT, "disableAllHooks", path));
    let policies = ["allowManagedHooksOnly", "strictPluginOnlyCustomization"];
    let barred = policies.into_iter().find_map(|policy| loaded.only_managed_hooks(policy));
    loaded.ignored(Settings::looseness).chain(switched_off).chain(barred).collect()
}
