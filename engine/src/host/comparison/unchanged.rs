//! The files that a plan says to change and the work has left alone.

use super::{ARGUMENTS_PER_COMMAND, MAX_PATHS};
use crate::git::Repo;
use crate::reading::files_to_change;
use crate::reading::paths::{file_name, may_be};

/// From the root, in the plan's order. A file is left out if its place is in doubt.
pub fn unchanged(repo: &Repo, head: &str, plan: &str, changed: &[&str]) -> Option<Vec<String>> {
    let mut planned = files_to_change(plan);
    planned.truncate(MAX_PATHS);
    planned.retain(|file| !changed.iter().any(|path| may_be(file, path)));
    if planned.is_empty() {
        return Some(planned);
    }
    let tree = repo.git(&["ls-tree", "-r", "-z", "--name-only", head]).ok()?;
    let tree: Vec<_> = tree.split_terminator('\0').collect();
    let mut paths = Vec::new();
    for path in planned.iter().filter_map(|file| located(file, &tree, changed)) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    let ignored = ignored(repo, &paths);
    paths.retain(|path| !ignored.lines().any(|line| line == *path));
    Some(paths.into_iter().map(str::to_owned).collect())
}

fn located<'a>(file: &'a str, tree: &[&'a str], changed: &[&str]) -> Option<&'a str> {
    let matches: Vec<_> = tree.iter().copied().filter(|path| may_be(file, path)).collect();
    match matches[..] {
        [only] => Some(only),
        [_, ..] => matches.contains(&file).then_some(file),
        // It was to be created, and may have been in another folder or repository.
        [] => {
            let (top_folder, _) = file.split_once('/')?;
            let is_ours = tree.iter().any(|path| path.split('/').next() == Some(top_folder));
            let is_elsewhere = changed.iter().any(|path| may_be(file_name(file), path));
            (is_ours && !is_elsewhere).then_some(file)
        }
    }
}

/// Those of the paths that no commit would take, one to a line.
fn ignored(repo: &Repo, paths: &[&str]) -> String {
    let command = ["-c", "core.quotePath=false", "check-ignore", "--"];
    let batches = paths.chunks(ARGUMENTS_PER_COMMAND);
    // Git fails if it ignores none of them.
    let outputs = batches.filter_map(|batch| repo.git(&[&command, batch].concat()).ok());
    outputs.collect::<Vec<_>>().join("\n")
}
