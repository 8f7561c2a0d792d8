//! OpenCode's settings.

use plan_to_git_engine::{Checkout, Error};
use serde_json::json;

use crate::install::{Agent, Invocation, Layout, LoadedSettings, Personal, Place, Release};

const FILE: &str = "plan-to-git.js";

pub static AGENT: Agent = Agent {
    source: "opencode",
    name: "OpenCode",
    oldest: Some(Release(1, 14, 34)),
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
    own_skills: None,
    next_step: "Restart OpenCode if it is running.",
    after_update: None,
    caution: None,
    obstacles,
};

fn plugin(hook: &Invocation) -> String {
    let mut settings = json!({"args": hook.arguments(), "folder": Checkout::LINK_FOLDER});
    if let Some(text) = hook.description() {
        settings["description"] = text.into();
    }
    include_str!("plugin.js").replacen("SETTINGS", &settings.to_string(), 1)
}

fn obstacles(loaded: &LoadedSettings) -> Vec<Error> {
    let mut problems = Vec::new();
    if matches!(loaded.context.env.var("OPENCODE_PURE"), Some("1" | "true")) {
        let problem = Error::new("OpenCode loads no plugin while OPENCODE_PURE is set");
        problems.push(problem.hint("unset it"));
    }
    match loaded.release {
        Some(release @ Release(2, ..)) => {
            let is_for_1_alone = |text: &str| !text.contains("export default");
            for file in loaded.files.iter().filter(|file| file.text().is_some_and(is_for_1_alone)) {
                let path = file.path.display();
                let option = if file.place == Place::User { "" } else { " --team" };
                let problem = Error::new(format!("OpenCode {release} refuses the old {path}"));
                problems.push(problem.hint(format!("plan-to-git init --agent opencode{option}")));
            }
        }
        Some(release @ Release(3.., ..)) => {
            let problem = Error::new(format!("our hook is for OpenCode 1 and 2, not {release}"));
            problems.push(problem.hint("upgrade plan-to-git, and run `plan-to-git init` again"));
        }
        _ => {}
    }
    problems
}
