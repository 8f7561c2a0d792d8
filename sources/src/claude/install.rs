//! Claude Code's settings.

use plan_to_git_engine::Error;

use crate::install::{Agent, Hooks, Layout, LoadedSettings, Nesting, Personal, Settings};

pub static AGENT: Agent = Agent {
    source: "claude",
    name: "Claude Code",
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
        // On Windows it runs hooks in the bash that comes with git.
        handler: |hook| vec![("type", "command".into()), ("command", hook.posix().into())],
        version: None,
    }),
    notifies: true,
    home: |env| match env.var("CLAUDE_CONFIG_DIR") {
        Some(folder) => Some(env.cwd.join(folder)),
        None => Some(env.home.as_ref()?.join(".claude")),
    },
    user_files: |home| vec![home.join("settings.json")],
    // Only the main work tree's local file is also read from subfolders and linked work trees.
    repository_files: |main, root| {
        let local = "settings.local.json";
        let files = [(main, local), (root, local), (root, "settings.json")];
        files.map(|(tree, name)| tree.join(".claude").join(name)).into()
    },
    personal: Personal::LocalFile,
    next_step: "Restart Claude Code if it is running.",
    after_update: None,
    caution: None,
    obstacles,
};

fn obstacles(loaded: &LoadedSettings) -> Vec<Error> {
    let switched_off = loaded.sets("/disableAllHooks", true).map(|path| {
        Error::new("Claude Code has all hooks switched off")
            .hint(format!("take `disableAllHooks` out of {}", path.display()))
    });
    loaded.ignored(Settings::looseness).chain(switched_off).collect()
}
