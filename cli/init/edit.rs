//! Shows or makes one edit to a file.

use std::fs;
use std::path::{Path, PathBuf};

use similar::TextDiff;

use crate::engine::{Cause, Change, Edit, Result, file};
use crate::term::{BAD, GOOD, paint, safe, say};

/// What the edit did, if the user needs to know.
pub fn summary(edit: &Edit) -> Option<String> {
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
        _ => return None,
    })
}

pub fn print_diff(edit: &Edit) -> Result<()> {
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
/// A folder in the work tree at `root` goes with its last file. An agent's own folder stays, since
/// the agent may not start without it.
pub fn apply(edit: &Edit, root: Option<&Path>) -> Result<()> {
    let path = &edit.path;
    match &edit.after {
        None if !path.is_symlink() => {
            fs::remove_file(path).cause(path.display())?;
            if root.is_some_and(|root| path.starts_with(root)) {
                // This only succeeds if the folder held nothing else.
                let _ = path.parent().map(fs::remove_dir);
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
