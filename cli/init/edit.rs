//! Shows or makes one edit to a file.

use std::fs;
use std::path::{Path, PathBuf};

use similar::TextDiff;

use super::skill;
use crate::args::Init;
use crate::engine::host::Engine;
use crate::engine::{Cause, Change, Edit, Error, Result, file};
use crate::term::{BAD, BOLD, GOOD, paint, safe, say};

/// Makes the edits and reports them under `subject`, or only shows them in a dry run.
///
/// An edit to a read-only file is shown, for the user to make where the file comes from.
pub fn make_all(subject: &str, edits: &[Edit], engine: &Engine, args: &Init) -> Result<()> {
    let mut outcome = Ok(());
    for edit in edits {
        let path = edit.path.display();
        if args.dry_run {
            say_of(subject, &format!("would change {path}"))?;
            print_diff(edit)?;
        } else if Edit::is_read_only(&edit.path) {
            say_of(subject, &format!("this change is needed in {path}"))?;
            print_diff(edit)?;
            let hint = "make the change above where that file comes from, or make it writable";
            outcome = Err(Error::new(format!("{path} is read-only")).hint(hint));
        } else {
            apply(edit, engine.root().ok())?;
            if let Some(summary) = summary(edit) {
                say_of(subject, &summary)?;
            }
        }
    }
    outcome
}

pub fn say_of(subject: &str, text: &str) -> Result<()> {
    say!("{}: {}", paint(BOLD, subject), safe(text))
}

/// What the edit did, if the user needs to know.
fn summary(edit: &Edit) -> Option<String> {
    let path = edit.path.display();
    Some(match edit.change {
        Change::Add => format!("added the hook to {path}"),
        Change::Update => format!("updated the hook in {path}"),
        Change::Remove => format!("removed the hook from {path}"),
        Change::Enable => "switched the hook on for this repository and its work trees".into(),
        Change::Disable => {
            let git_dir = edit.path.ancestors().nth(3)?;
            format!("switched the hook off for {}", git_dir.display())
        }
        Change::Skill if edit.after.is_some() => format!("wrote {path}"),
        Change::Skill => format!("removed {path}"),
        _ => return None,
    })
}

fn print_diff(edit: &Edit) -> Result<()> {
    let before = edit.before.as_deref().unwrap_or_default();
    let after = edit.after.as_deref().unwrap_or_default();
    // Agents' settings hold keys, so no more of them is shown than the change needs.
    let diff = TextDiff::from_lines(before, after).unified_diff().context_radius(0).to_string();
    diff.lines().try_for_each(|line| match line.chars().next() {
        Some('+') => say!("{}", paint(GOOD, line)),
        Some('-') => say!("{}", paint(BAD, line)),
        _ => say!("{}", safe(line)),
    })
}

/// A symbolic link stays one: the file that it points to is edited.
///
/// A folder in the work tree at `root` goes with its last file, and so does our skill's. An agent's
/// own folder stays, since the agent may not start without it.
fn apply(edit: &Edit, root: Option<&Path>) -> Result<()> {
    let path = &edit.path;
    match &edit.after {
        None if !path.is_symlink() => {
            fs::remove_file(path).cause(path.display())?;
            let is_in_tree =
                |folder: &Path| root.is_some_and(|it| folder.starts_with(it) && folder != it);
            for folder in path.ancestors().skip(1) {
                let may_go = is_in_tree(folder) || folder.ends_with(skill::NAME);
                // This fails if the folder holds anything else.
                if !may_go || fs::remove_dir(folder).is_err() {
                    break;
                }
            }
            Ok(())
        }
        after => file::replace(&resolve(path)?, after.as_deref().unwrap_or_default().as_bytes()),
    }
}

fn resolve(path: &Path) -> Result<PathBuf> {
    if !path.is_symlink() {
        return Ok(path.to_owned());
    }
    fs::canonicalize(path).cause(format_args!("{} is a broken link", path.display()))
}
