//! Codex's settings, and the two approvals that it wants before it runs a hook.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Context, Error, Scope};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::install::{Agent, Handler, Settings, Survey, main_work_tree, same_path};

pub static AGENT: Agent = Agent {
    source: "codex",
    name: super::AGENT,
    hooks: &[("UserPromptSubmit", &[]), ("Stop", &[])],
    handler: &[("type", "command"), ("command", "plan-to-git hook --source codex")],
    home: super::home,
    user_files: files,
    // A linked work tree gets the hooks of the main one, whatever its own files say.
    repository_files: |main, _| files(&main.join(".codex")),
    next_step: |context| match lacks_folder(context) {
        false => "Start Codex, trust this folder, and approve the hooks when it asks.",
        true => {
            "Run `mkdir .codex` here: a linked work tree without it gets no repository hooks. \
             Then start Codex, trust this folder, and approve the hooks when it asks."
        }
    },
    obstacles,
};

/// Codex warns about a folder with hooks in both files, so we join the one in use.
fn files(folder: &Path) -> Vec<PathBuf> {
    let (json, toml) = (folder.join("hooks.json"), folder.join("config.toml"));
    if json.exists() { vec![json, toml] } else { vec![toml] }
}

fn lacks_folder(context: &Context) -> bool {
    let Some(root) = context.root.as_deref() else { return false };
    main_work_tree(context) != Some(root) && !root.join(".codex").is_dir()
}

fn obstacles(survey: &Survey) -> Vec<Error> {
    let mut problems: Vec<_> = survey.ignored(flaw).collect();
    for feature in ["hooks", "codex_hooks"] {
        if let Some(path) = survey.sets(&format!("/features/{feature}"), false) {
            let remedy = format!("take `{feature} = false` out of {}", path.display());
            problems.push(Error::new("Codex has all hooks switched off").hint(remedy));
        }
    }
    // Only the user's own config.toml can approve anything.
    let user = survey.files.iter().find(|file| file.scope == Scope::User);
    let user = user.map_or(&Value::Null, |file| &file.value);
    let blocked = |handler| blocked(handler, user, survey.context);
    // One entry that runs is enough for its event.
    let runs = |event| survey.handlers.iter().any(|h| h.event == event && blocked(h).is_none());
    problems.extend(survey.handlers.iter().filter(|h| !runs(h.event)).filter_map(blocked));
    problems
}

/// What voids a whole `hooks.json`.
fn flaw(file: &Settings) -> Option<&str> {
    let mut keys = file.value.as_object().filter(|_| !file.is_toml())?.keys();
    if keys.any(|key| key != "hooks" && key != "description") {
        return Some("a key other than `hooks` and `description`");
    }
    file.has_bom().then_some("a byte-order mark").or(file.looseness())
}

fn blocked(handler: &Handler, user: &Value, context: &Context) -> Option<Error> {
    let file = handler.file.path.display();
    let problem = |message: String, remedy: &str| Some(Error::new(message).hint(remedy));
    if handler.file.scope == Scope::Repository {
        if lacks_folder(context) {
            let message = format!("Codex reads {file} only in a work tree with a .codex folder");
            return problem(message, "run `mkdir .codex` here, or `plan-to-git init --user`");
        }
        if !trusts_folder(user, context) {
            let message = format!("Codex does not trust this folder, so it ignores {file}");
            return problem(message, "start Codex here, trust the folder and approve the hooks");
        }
    }
    let state = state(handler, user).unwrap_or(&Value::Null);
    let review = "start Codex and approve the hooks when it asks, or under /hooks";
    match state["trusted_hash"].as_str() {
        _ if state["enabled"] == false => {
            problem(format!("our hook in {file} is switched off"), "switch it on under /hooks")
        }
        None => problem(format!("our hook in {file} is not approved, so Codex skips it"), review),
        Some(approved) if hash(handler).is_some_and(|hash| hash != approved) => {
            problem(format!("our hook in {file} has changed since it was approved"), review)
        }
        Some(_) => None,
    }
}

fn trusts_folder(user: &Value, context: &Context) -> bool {
    let level = |folder: &Path| {
        let mut projects = user["projects"].as_object()?.iter();
        projects.find(|(path, _)| same_path(Path::new(path), folder))?.1["trust_level"].as_str()
    };
    let folders = [context.root.as_deref(), main_work_tree(context)];
    folders.into_iter().flatten().find_map(level) == Some("trusted")
}

/// What the user has said of the handler in this position.
fn state<'a>(handler: &Handler, user: &'a Value) -> Option<&'a Value> {
    let place = format!(":{}:{}:{}", snake_case(handler.event), handler.group_index, handler.index);
    user["hooks"]["state"].as_object()?.iter().find_map(|(key, state)| {
        same_path(Path::new(key.strip_suffix(&place)?), &handler.file.path).then_some(state)
    })
}

/// The hash that Codex approves: of the handler with its defaults filled in, as sorted JSON.
/// `None` for a handler with settings whose part in it we do not know.
fn hash(handler: &Handler) -> Option<String> {
    let mut settings = json!({"async": false, "timeout": 600});
    for (key, value) in handler.value.as_object()? {
        let known = ["type", "command", "timeout", "async", "statusMessage"].contains(&&**key);
        settings[key] = known.then(|| value.clone())?;
    }
    let mut identity = json!({"event_name": snake_case(handler.event), "hooks": [settings]});
    match (handler.event, handler.group.get("matcher")) {
        ("UserPromptSubmit" | "Stop", _) | ("PostToolUse", None) => {}
        ("PostToolUse", Some(matcher)) => identity["matcher"] = matcher.clone(),
        _ => return None,
    }
    identity.sort_all_objects();
    let digest = Sha256::digest(identity.to_string());
    Some(digest.iter().fold("sha256:".to_owned(), |hex, byte| format!("{hex}{byte:02x}")))
}

fn snake_case(event: &str) -> String {
    let mut snake = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
