//! `init`: asks each source for the edits that wire its agent up, and makes them.

use std::fs;
use std::path::Path;

use similar::TextDiff;

use crate::args::Init;
use crate::engine::host::Engine;
use crate::engine::host::config::Delivery;
use crate::engine::{Cause, Edit, Error, Health, Installer, Result, Role, Scope, file};
use crate::term::{self, BAD, BOLD, GOOD, paint, safe, say};

/// False if an agent's settings could not be edited.
pub fn init(engine: &Engine, args: &Init) -> Result<bool> {
    if !args.user {
        engine
            .root()
            .map_err(|error| error.hint("run this inside a repository, or add `--user`"))?;
    }
    let names = engine.config().known(Role::Source).into_iter();
    let sources: Vec<_> =
        names.filter_map(|name| Some((name, engine.source(name).ok()?))).collect();
    let mut installers: Vec<_> =
        sources.iter().filter_map(|(name, it)| Some((*name, it.installer()?))).collect();
    let choices = installers.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
    let is_named = |name: &str| args.agents.iter().any(|asked| asked.eq_ignore_ascii_case(name));
    let is_known =
        |asked: &&String| installers.iter().any(|(name, _)| asked.eq_ignore_ascii_case(name));
    if let Some(stranger) = args.agents.iter().find(|asked| !is_known(asked)) {
        return Err(Error::new(format!("there is no installer for `{stranger}`"))
            .hint(format!("choose from {choices}")));
    }
    installers.retain(|(name, installer)| match args.agents.is_empty() {
        true => args.remove || installer.agent_found(),
        false => is_named(name),
    });
    if installers.is_empty() {
        let hint = format!("install one, or name it with `--agent`: {choices}");
        return Err(Error::new("no agent was found on this machine").hint(hint));
    }

    let mut steps = Vec::new();
    let mut failures = 0;
    for &(name, installer) in &installers {
        match wire(name, installer, args) {
            Ok(_) if args.dry_run || args.remove => {}
            Ok(changed) => {
                steps.extend(steps_left(engine, name, installer.next_step().filter(|_| changed)))
            }
            Err(error) => {
                term::error(&error.within(name));
                failures += 1;
            }
        }
    }
    if args.dry_run {
        say!("\nNothing was written.")?;
    } else if !args.remove && failures < installers.len() {
        say!("\n{}", what_is_posted(engine, args.user))?;
        if !steps.is_empty() {
            say!(
                "
{}",
                paint(BOLD, "Left for you to do:")
            )?;
        }
        steps.iter().try_for_each(|step| say!("- {}", term::explained(step, 2)))?;
        say!("\n`plan-to-git doctor` checks the whole way.")?;
    }
    Ok(failures == 0)
}

/// What keeps the hook from running, or else the step that always follows an edit.
fn steps_left(engine: &Engine, name: &str, usual: Option<&str>) -> Vec<Error> {
    let checks = engine.check_plugin(Role::Source, name).into_iter();
    let faults = checks.filter(|check| check.health == Health::Failed);
    let steps: Vec<_> =
        faults.map(|check| Error { message: check.message, hint: check.remedy }).collect();
    if steps.is_empty() { usual.map(Error::new).into_iter().collect() } else { steps }
}

/// False if there was nothing to change.
fn wire(name: &str, installer: &dyn Installer, args: &Init) -> Result<bool> {
    let scope = if args.user { Scope::User } else { Scope::Repository };
    let edits = if args.remove { installer.remove(scope)? } else { installer.install(scope)? };
    let name = paint(BOLD, name);
    if edits.is_empty() {
        let state = if args.remove { "no hook to remove" } else { "the hook is already there" };
        return say!("{name}: {state}").map(|()| false);
    }
    for edit in edits {
        let path = safe(edit.path.display());
        if args.dry_run {
            say!("{name}: would change {path}")?;
            print_diff(&edit)?;
        } else {
            apply(&edit)?;
            say!(
                "{name}: {} {path}",
                if args.remove { "removed the hook from" } else { "added the hook to" }
            )?;
        }
    }
    Ok(true)
}

fn print_diff(edit: &Edit) -> Result<()> {
    let [before, after] =
        [&edit.before, &edit.after].map(|text| text.as_deref().unwrap_or_default());
    // Agents' settings hold keys, so no more of them is shown than the change needs.
    let diff = TextDiff::from_lines(before, after).unified_diff().context_radius(0).to_string();
    diff.lines().try_for_each(|line| match line.chars().next() {
        Some('+') => say!("{}", paint(GOOD, line)),
        Some('-') => say!("{}", paint(BAD, line)),
        _ => say!("{}", safe(line)),
    })
}

/// A symbolic link stays one: the file that it points to is edited.
fn apply(edit: &Edit) -> Result<()> {
    let path = &edit.path;
    match &edit.after {
        None if !path.is_symlink() => {
            fs::remove_file(path).cause(path.display())?;
            // This only succeeds if the folder held nothing else.
            let _ = path.parent().map(fs::remove_dir);
            Ok(())
        }
        after => file::replace(&resolve(path)?, after.as_deref().unwrap_or_default().as_bytes()),
    }
}

fn resolve(path: &Path) -> Result<std::path::PathBuf> {
    if !path.is_symlink() {
        return Ok(path.to_owned());
    }
    fs::canonicalize(path).cause(format_args!("{} is a broken link", path.display()))
}

fn what_is_posted(engine: &Engine, everywhere: bool) -> String {
    let config = engine.config();
    if let Some(blocker) = config.blocker() {
        return format!("Nothing will be posted for now: {}", term::explained(&blocker, 2));
    }
    let place = if everywhere { "In every repository" } else { "In this repository" };
    let when = if config.pipeline.delivery == Delivery::Manual {
        "on `plan-to-git sync`"
    } else {
        "as they are made"
    };
    format!(
        "{place}, the agent's plans and your answers to its planning questions\n\
         will be redacted and posted under your name, {when} (sinks: {}).",
        safe(config.active(Role::Sink).join(", ")),
    )
}
