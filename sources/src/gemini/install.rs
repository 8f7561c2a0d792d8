//! Gemini CLI's settings.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Error, Value};

use crate::install::{
    Agent, Hooks, Invocation, Layout, LoadedSettings, Nesting, Personal, Place, Release, Settings,
    hooks_are_off,
};

pub static AGENT: Agent = Agent {
    source: "gemini",
    name: "Gemini CLI",
    oldest: Some(Release(0, 36, 0)),
    layout: Layout::Settings(Hooks {
        events: &[
            ("BeforeAgent", &[]),
            ("BeforeTool", &[super::PLAN_TOOL]),
            ("AfterTool", &[super::PLAN_TOOL, super::QUESTION_TOOL]),
            ("AfterAgent", &[]),
        ],
        optional: &[],
        nesting: Nesting::Grouped,
        handler,
        version: None,
    }),
    notifies: true,
    home: |env| {
        let moved = env.var("GEMINI_CLI_HOME").map(|folder| env.cwd.join(folder));
        Some(moved.or(env.home.clone())?.join(".gemini"))
    },
    user_files: |home| vec![home.join("settings.json")],
    repository_files: |_, root| vec![root.join(".gemini").join("settings.json")],
    managed_files: |env| {
        let usual = match std::env::consts::OS {
            "macos" => "/Library/Application Support/GeminiCli/settings.json",
            "windows" => r"C:\ProgramData\gemini-cli\settings.json",
            _ => "/etc/gemini-cli/settings.json",
        };
        vec![env.var("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(usual).into()]
    },
    personal: Personal::UserFile,
    own_skills: None,
    next_step: "Restart Gemini CLI if it is running, and trust this folder when it asks.",
    after_update: None,
    caution: None,
    obstacles,
};

fn handler(hook: &Invocation) -> Vec<(&'static str, Value)> {
    // Gemini takes any status above 1 as an order to refuse the prompt.
    let command = hook.portable();
    vec![("name", "plan-to-git".into()), ("type", "command".into()), ("command", command.into())]
}

fn obstacles(loaded: &LoadedSettings) -> Vec<Error> {
    let mut problems = Vec::new();
    if let Some(path) = loaded.sets("/hooksConfig/enabled", false) {
        problems.push(hooks_are_off(&AGENT, "hooksConfig.enabled", path));
    }
    for file in loaded.files {
        let disabled = file.value["hooksConfig"]["disabled"].as_array();
        let mut names =
            loaded.handlers.iter().map(|h| h.value.get("name").unwrap_or(&h.value["command"]));
        if names.any(|name| disabled.is_some_and(|disabled| disabled.contains(name))) {
            let remedy =
                format!("take it out of `hooksConfig.disabled` in {}", file.path.display());
            problems.push(Error::new("Gemini CLI has our hook switched off").hint(remedy));
        }
    }
    if let Some(list) = distrusted_by(loaded) {
        let remedy = format!("trust it under /permissions, or in {}", list.display());
        problems.push(Error::new("Gemini CLI runs no hook in this untrusted folder").hint(remedy));
    }
    problems
}

/// The list of folders, if its nearest rule refuses this one. Without a rule, Gemini asks.
fn distrusted_by(loaded: &LoadedSettings) -> Option<PathBuf> {
    if loaded.sets("/security/folderTrust/enabled", false).is_some() {
        return None;
    }
    let list =
        Settings::load(&loaded.home.as_ref()?.join("trustedFolders.json"), Place::User).ok()?;
    let root = loaded.context.root.as_ref()?;
    let rules = list.value.as_object()?.iter().filter(|(folder, rule)| {
        let folder = Path::new(folder);
        let covered = if *rule == "TRUST_PARENT" { folder.parent() } else { Some(folder) };
        covered.is_some_and(|folder| root.starts_with(folder))
    });
    let (_, nearest) = rules.max_by_key(|(folder, _)| folder.len())?;
    (nearest == "DO_NOT_TRUST").then_some(list.path)
}
