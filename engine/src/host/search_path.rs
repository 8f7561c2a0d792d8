//! Lets a hook find the programs that the user's terminal finds.
//!
//! An agent that is started from the desktop has a bare PATH, without Homebrew or `~/.local/bin`.
//! So `init` saves the terminal's PATH, and later runs search it after their own. It holds folders
//! and not programs, so that a forge's client may be upgraded, or installed after `init`.
//! The hook's own command finds the binary through a link.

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

/// Saves the folders on PATH, ahead of those that were saved before, and renews the link.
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
    file::replace(&list, lines.as_bytes())?;
    #[cfg(unix)]
    link_binary(env)?;
    Ok(())
}

/// The link leads to the binary on PATH, or else to the running one. The one on PATH outlasts an
/// upgrade, where a package manager keeps each release in a folder of its own.
#[cfg(unix)]
fn link_binary(env: &Env) -> Result<()> {
    const PROGRAM: &str = "plan-to-git";
    let Some(folder) = env.home.as_ref().map(|home| home.join(Checkout::LINK_FOLDER)) else {
        return Ok(());
    };
    let link = folder.join(PROGRAM);
    let on_path = current(env).into_iter().map(|folder| folder.join(PROGRAM));
    let mut binaries = on_path.chain([env.program.clone()]);
    let Some(binary) = binaries.find(|it| it.is_absolute() && it.is_file() && *it != link) else {
        return Ok(());
    };
    let replace = || {
        fs::create_dir_all(&folder)?;
        let new = tempfile::Builder::new()
            .make_in(&folder, |at| std::os::unix::fs::symlink(&binary, at))?;
        new.into_temp_path().persist(&link).map_err(std::io::Error::from)
    };
    crate::Cause::cause(replace(), format_args!("cannot write {}", link.display()))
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
