//! Claude Code's settings.

use plan_to_git_engine::Error;

use crate::install::{Agent, Settings, Survey};

pub static AGENT: Agent = Agent {
    source: "claude",
    name: "Claude Code",
    // Only events that old releases know: one unknown name makes them drop the file's hooks.
    hooks: &[
        ("UserPromptSubmit", &[]),
        ("PreToolUse", &[super::PLAN_TOOL]),
        ("PostToolUse", &[super::PLAN_TOOL, super::QUESTION_TOOL]),
        ("Stop", &[]),
    ],
    handler: &[("type", "command"), ("command", "plan-to-git hook --source claude")],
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
    next_step: |_| "Restart Claude Code if it is running.",
    obstacles,
};

fn obstacles(survey: &Survey) -> Vec<Error> {
    let switched_off = survey.sets("/disableAllHooks", true).map(|path| {
        Error::new("Claude Code has all hooks switched off")
            .hint(format!("take `disableAllHooks` out of {}", path.display()))
    });
    survey.ignored(Settings::looseness).chain(switched_off).collect()
}
