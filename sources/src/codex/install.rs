//! Codex's settings, and the two approvals that it wants before it runs a hook.

use std::path::{Path, PathBuf};

use plan_to_git_engine::{Context, Env, Error};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::install::{
    Agent, Handler, Hooks, Invocation, Layout, LoadedSettings, Nesting, Personal, Place, Release,
    Settings, hooks_are_off, main_work_tree, same_path,
};

const APPROVE: &str = "Start Codex here, trust the folder, and approve the hooks (see /hooks).";

pub static AGENT: Agent = Agent {
    source: "codex",
    name: super::AGENT,
    oldest: Some(Release(0, 125, 0)),
    layout: Layout::Settings(Hooks {
        // A turn that the user breaks off ends with Interrupt instead of Stop.
        events: &[("UserPromptSubmit", &[]), ("Stop", &[]), ("Interrupt", &[])],
        optional: &["Interrupt"],
        nesting: Nesting::Grouped,
        handler,
        version: None,
    }),
    notifies: true,
    home: super::home,
    user_files: files,
    // A linked work tree gets the hooks of the main one, whatever its own files say.
    repository_files: |main, _| files(&main.join(".codex")),
    managed_files,
    // A new work tree has no `.codex` folder, and without one it gets no repository hooks at all.
    personal: Personal::UserFile,
    own_skills: None,
    next_step: APPROVE,
    after_update: Some("Codex will ask again: start it, and approve the changed hooks."),
    caution: None,
    obstacles,
};

fn handler(hook: &Invocation) -> Vec<(&'static str, Value)> {
    let command = if cfg!(windows) && !hook.is_for_team() { hook.plain() } else { hook.posix() };
    let mut fields = vec![("type", "command".into()), ("command", command.into())];
    if hook.is_for_team() {
        fields.push(("commandWindows", hook.powershell_or_cmd().into()));
    }
    fields
}

/// Codex warns about a folder with hooks in both files, so we join the one that has some.
fn files(folder: &Path) -> Vec<PathBuf> {
    let json = folder.join("hooks.json");
    let toml = folder.join("config.toml");
    let is_in_use = Settings::load(&json, Place::User)
        .is_ok_and(|file| has_hooks(&file) && flaw(&file).is_none());
    if is_in_use { vec![json, toml] } else { vec![toml, json] }
}

fn managed_files(env: &Env) -> Vec<PathBuf> {
    let folder = match env.var("ProgramData") {
        Some(data) if cfg!(windows) => Path::new(data).join(r"OpenAI\Codex"),
        _ => PathBuf::from("/etc/codex"),
    };
    ["requirements.toml", "managed_config.toml"].map(|name| folder.join(name)).into()
}

fn has_hooks(file: &Settings) -> bool {
    let mut events = file.value["hooks"].as_object().into_iter().flatten();
    events.any(|(_, groups)| groups.as_array().is_some_and(|groups| !groups.is_empty()))
}

fn lacks_folder(context: &Context) -> bool {
    context.root.as_ref().is_some_and(|root| !root.join(".codex").is_dir())
}

fn obstacles(loaded: &LoadedSettings) -> Vec<Error> {
    let mut problems: Vec<_> = loaded.ignored(flaw).collect();
    problems.extend(loaded.only_managed_hooks("allow_managed_hooks_only"));
    for feature in ["hooks", "codex_hooks"] {
        if let Some(path) = loaded.sets(&format!("/features/{feature}"), false) {
            problems.push(hooks_are_off(&AGENT, &format!("{feature} = false"), path));
        }
    }
    // Only the user's own config.toml can approve anything.
    let user = loaded.files.iter().find(|file| file.place == Place::User && file.is_toml());
    let user = user.map_or(&Value::Null, |file| &file.value);
    let blocked = |handler| blocked(handler, user, loaded.context);
    // One entry that runs is enough for its event.
    let runs = |event| loaded.handlers.iter().any(|h| h.event == event && blocked(h).is_none());
    problems.extend(loaded.handlers.iter().filter(|h| !runs(h.event)).filter_map(blocked));
    problems
}

/// What voids a whole `hooks.json`.
fn flaw(file: &Settings) -> Option<&str> {
    if file.is_toml() {
        return None;
    }
    let mut keys = file.value.as_object()?.keys();
    if keys.any(|key| key != "hooks" && key != "description") {
        return Some("a key other than `hooks` and `description`");
    }
    file.has_bom().then_some("a byte-order mark").or(file.looseness())
}

fn blocked(handler: &Handler, user: &Value, context: &Context) -> Option<Error> {
    let file = handler.file.path.display();
    let problem = |message: String, remedy: &str| Some(Error::new(message).hint(remedy));
    if handler.file.place == Place::Managed {
        return None;
    }
    if handler.file.place != Place::User {
        if lacks_folder(context) {
            let message = format!("Codex reads {file} only in a work tree with a .codex folder");
            return problem(message, "run `plan-to-git init`, which covers every work tree");
        }
        if !trusts_folder(user, context) {
            let message = format!("Codex does not trust this folder, so it ignores {file}");
            return problem(message, APPROVE);
        }
    }
    let state = state(handler, user).unwrap_or(&Value::Null);
    match state["trusted_hash"].as_str() {
        _ if state["enabled"] == false => {
            problem(format!("our hook in {file} is switched off"), "switch it on under /hooks")
        }
        None => problem(format!("our hook in {file} is not approved, so Codex skips it"), APPROVE),
        Some(approved) if hash(handler).is_some_and(|hash| hash != approved) => {
            problem(format!("our hook in {file} has changed since it was approved"), APPROVE)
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
    let place =
        format!(":{}:{}:{}", snake_case(handler.event), handler.group_index, handler.index?);
    user["hooks"]["state"].as_object()?.iter().find_map(|(key, state)| {
        same_path(Path::new(key.strip_suffix(&place)?), &handler.file.path).then_some(state)
    })
}

/// The hash that Codex approves: of the handler with its defaults filled in, as sorted JSON.
/// `None` for a handler with settings whose part in it we do not know.
fn hash(handler: &Handler) -> Option<String> {
    let mut settings = json!({"async": false, "timeout": 600});
    for (key, value) in handler.value.as_object()? {
        match key.as_str() {
            "type" | "command" | "timeout" | "async" | "statusMessage" => {
                settings[key] = value.clone()
            }
            // It counts only on Windows, as the command.
            "commandWindows" if cfg!(unix) => {}
            "description" => {}
            _ => return None,
        }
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
