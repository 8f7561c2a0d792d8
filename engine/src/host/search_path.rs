//! Lets a hook find the programs that the user's terminal finds.
//!
//! An agent that is started from the desktop has a bare PATH, without Homebrew or `~/.local/bin`.
//! So `init` saves the terminal's PATH, and later runs search it after their own. It holds folders
//! and not programs, so that a forge's client may be upgraded, or installed after `init`.

use std::env::{join_paths, split_paths};
use std::fs;
use std::path::PathBuf;

use crate::{Checkout, Engine, Env, Result, file};

/// Adds the saved folders to the end of PATH.
pub fn extend(mut env: Env) -> Env {
    let saved = saved(&env);
    if saved.is_empty() {
        return env;
    }
    let folders = merged(current(&env), saved);
    if let Some(path) = join_paths(folders).ok().and_then(|path| path.into_string().ok()) {
        env.vars.insert("PATH".into(), path);
    }
    env
}

/// Saves the folders on PATH, ahead of those that were saved before.
pub fn save(engine: &Engine) -> Result<()> {
    let env = engine.env();
    let Some(list) = list_file(env) else { return Ok(()) };
    // A project's own programs, as in `.venv/bin`, must not run in other repositories.
    let project = engine.root().ok().filter(|&root| env.home.as_deref() != Some(root));
    let mut lines = String::new();
    for folder in merged(current(env), saved(env)) {
        let is_in_project = project.is_some_and(|root| folder.starts_with(root));
        if folder.is_absolute() && folder.is_dir() && !is_in_project {
            lines += &format!("{}\n", folder.display());
        }
    }
    file::replace(&list, lines.as_bytes())
}

/// Windows needs none, as its desktop passes on the user's whole PATH.
fn list_file(env: &Env) -> Option<PathBuf> {
    if cfg!(windows) { None } else { Some(Checkout::notes_dir(env)?.join("path")) }
}

fn current(env: &Env) -> Vec<PathBuf> {
    env.var("PATH").into_iter().flat_map(split_paths).collect()
}

fn saved(env: &Env) -> Vec<PathBuf> {
    let text = list_file(env).and_then(|list| fs::read_to_string(list).ok()).unwrap_or_default();
    text.lines().map(PathBuf::from).filter(|folder| folder.is_absolute()).collect()
}

fn merged(mut folders: Vec<PathBuf>, more: Vec<PathBuf>) -> Vec<PathBuf> {
    for folder in more {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}
