//! Gemini CLI's settings.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Error, Scope};

use crate::install::{Agent, Settings, Survey};

/// Gemini takes the status of a missing program as an order to refuse the prompt.
const COMMAND: &str = if cfg!(windows) {
    "plan-to-git hook --source gemini; exit 0"
} else {
    "plan-to-git hook --source gemini || true"
};

pub static AGENT: Agent = Agent {
    source: "gemini",
    name: "Gemini CLI",
    hooks: &[
        ("BeforeAgent", &[]),
        ("BeforeTool", &[super::PLAN_TOOL]),
        ("AfterTool", &[super::PLAN_TOOL, super::QUESTION_TOOL]),
        ("AfterAgent", &[]),
    ],
    handler: &[("name", "plan-to-git"), ("type", "command"), ("command", COMMAND)],
    home: |env| {
        let moved = env.var("GEMINI_CLI_HOME").map(|folder| env.cwd.join(folder));
        Some(moved.or(env.home.clone())?.join(".gemini"))
    },
    user_files: |home| vec![home.join("settings.json")],
    repository_files: |_, root| vec![root.join(".gemini").join("settings.json")],
    next_step: |_| {
        "Start Gemini CLI and trust this folder. It reads a repository's hooks only when \
         started at its root."
    },
    obstacles,
};

fn obstacles(survey: &Survey) -> Vec<Error> {
    let mut problems = Vec::new();
    if let Some(path) = survey.sets("/hooksConfig/enabled", false) {
        let remedy = format!("take `hooksConfig.enabled` out of {}", path.display());
        problems.push(Error::new("Gemini CLI has all hooks switched off").hint(remedy));
    }
    for file in survey.files {
        let disabled = file.value["hooksConfig"]["disabled"].as_array();
        let mut names =
            survey.handlers.iter().map(|h| h.value.get("name").unwrap_or(&h.value["command"]));
        if names.any(|name| disabled.is_some_and(|disabled| disabled.contains(name))) {
            let remedy =
                format!("take it out of `hooksConfig.disabled` in {}", file.path.display());
            problems.push(Error::new("Gemini CLI has our hook switched off").hint(remedy));
        }
    }
    if let Some(list) = distrusted_by(survey) {
        let remedy = format!("trust it under /permissions, or in {}", list.display());
        problems.push(Error::new("Gemini CLI runs no hook in this untrusted folder").hint(remedy));
    }
    problems
}

/// The list of folders, if its nearest rule refuses this one. Without a rule, Gemini asks.
fn distrusted_by(survey: &Survey) -> Option<PathBuf> {
    if survey.sets("/security/folderTrust/enabled", false).is_some() {
        return None;
    }
    let list =
        Settings::load(&survey.home.as_ref()?.join("trustedFolders.json"), Scope::User).ok()?;
    let root = survey.context.root.as_ref()?;
    let rules = list.value.as_object()?.iter().filter(|(folder, rule)| {
        let folder = Path::new(folder);
        let covered = if *rule == "TRUST_PARENT" { folder.parent() } else { Some(folder) };
        covered.is_some_and(|folder| root.starts_with(folder))
    });
    let (_, nearest) = rules.max_by_key(|(folder, _)| folder.len())?;
    (nearest == "DO_NOT_TRUST").then_some(list.path)
}
