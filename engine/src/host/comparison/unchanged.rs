//! The files that a plan says to change and the work has left alone.

use super::ARGUMENTS_PER_COMMAND;
use super::changes::FileTotals;
use crate::git::Repo;
use crate::reading::files_to_change;
use crate::reading::paths::{file_name, is_source, is_test, may_be, split_extension};

/// From the root, in the plan's order. A file is left out if its place or its name is in doubt.
pub fn unchanged(
    repo: &Repo,
    head: &str,
    plan: &str,
    changes: &[FileTotals],
    own_files: &[&str],
) -> Option<Vec<String>> {
    let mut planned = files_to_change(plan);
    let new_files =
        changes.iter().filter(|change| change.is_new).map(|change| change.path.as_str());
    let is_planned = |path: &str| planned.iter().any(|file| may_be(file, path));
    let unforeseen: Vec<_> = new_files.filter(|path| !is_planned(path)).collect();
    let changed = changes.iter().flat_map(FileTotals::names).chain(own_files.iter().copied());
    let changed: Vec<_> = changed.collect();
    planned.retain(|file| !changed.iter().any(|path| may_be(file, path)));
    if planned.is_empty() {
        return Some(planned);
    }
    let tree = repo.git(&["ls-tree", "-r", "-z", "--name-only", head]).ok()?;
    let tree: Vec<_> = tree.split_terminator('\0').collect();
    let mut paths = Vec::new();
    for path in planned.iter().filter_map(|file| located(file, &tree, &changed, &unforeseen)) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths.retain(|path| tree.contains(path) || !is_made_at_run_time(repo, head, path, &changed));
    let ignored = ignored(repo, &paths);
    paths.retain(|path| !ignored.lines().any(|line| line == *path));
    Some(paths.into_iter().map(str::to_owned).collect())
}

/// `unforeseen` are the new files that the plan does not say to create.
fn located<'a>(
    file: &'a str,
    tree: &[&'a str],
    changed: &[&str],
    unforeseen: &[&str],
) -> Option<&'a str> {
    let matches: Vec<_> = tree.iter().copied().filter(|path| may_be(file, path)).collect();
    match matches[..] {
        [only] => Some(only),
        [_, ..] => matches.contains(&file).then_some(file),
        // It was to be created, and may have been: in another repository or folder, or under another name.
        [] => {
            let (top_folder, _) = file.split_once('/')?;
            let is_ours = tree.iter().any(|path| path.split('/').next() == Some(top_folder));
            let is_elsewhere = changed.iter().any(|path| may_be(file_name(file), path));
            let may_be_renamed = unforeseen.iter().any(|path| are_of_one_kind(file, path));
            (is_ours && !is_elsewhere && !may_be_renamed).then_some(file)
        }
    }
}

/// Whether two files have the same extension, and both or neither are tests.
fn are_of_one_kind(a: &str, b: &str) -> bool {
    let extension = |path| split_extension(file_name(path)).1;
    extension(a) == extension(b) && is_test(a) == is_test(b)
}

/// Whether the changed code names a file that no commit has. A step such as "Write `state/last.json`"
/// then tells what the program does.
fn is_made_at_run_time(repo: &Repo, head: &str, path: &str, changed: &[&str]) -> bool {
    let mut args = vec!["--literal-pathspecs", "grep", "--quiet", "-F", "-e", path, head, "--"];
    let code: Vec<_> = changed.iter().copied().filter(|it| is_source(it)).collect();
    args.extend(code.iter().take(ARGUMENTS_PER_COMMAND));
    !code.is_empty() && repo.git(&args).is_ok()
}

/// Those of the paths that no commit would take, one to a line.
fn ignored(repo: &Repo, paths: &[&str]) -> String {
    let command = ["-c", "core.quotePath=false", "check-ignore", "--"];
    let batches = paths.chunks(ARGUMENTS_PER_COMMAND);
    // Git fails if it ignores none of them.
    let outputs = batches.filter_map(|batch| repo.git(&[&command, batch].concat()).ok());
    outputs.collect::<Vec<_>>().join("\n")
}
