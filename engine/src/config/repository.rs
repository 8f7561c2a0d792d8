//! Finds a repository's `plugins.toml`, and tells it from another tool's file of that name.

use std::path::{Path, PathBuf};

use super::{FILE, MAX_MIB, tree, validate};
use crate::git::Repo;
use crate::{Result, file};

/// The file that is always ours. It wins over the one at the root.
const IN_OUR_FOLDER: &str = ".plan-to-git/plugins.toml";

/// The repository's file, and the work tree that holds it. One that is not committed lies in the
/// main work tree alone, and is meant for the linked ones too.
pub fn file_of(repo: &Repo) -> Option<(PathBuf, Repo)> {
    if let Some(name) = name_in(&repo.root) {
        return Some((repo.root.join(name), repo.clone()));
    }
    let main = repo.work_tree_id().and_then(|_| repo.work_tree(None))?;
    let name = name_in(&main.root).filter(|name| main.tracks(name) != Ok(true))?;
    Some((main.root.join(name), main))
}

fn name_in(root: &Path) -> Option<&'static str> {
    if root.join(IN_OUR_FOLDER).symlink_metadata().is_ok() {
        return Some(IN_OUR_FOLDER);
    }
    match file::read_text(&root.join(FILE), MAX_MIB) {
        Ok(None) => None,
        Ok(Some(text)) if is_another_tools(&text) => None,
        // A file that cannot be read may hold rules, so it counts, and is reported.
        Ok(Some(_)) | Err(_) => Some(FILE),
    }
}

/// Whether a file has keys, but none of ours and none near one.
fn is_another_tools(text: &str) -> bool {
    let (table, syntax_error) = tree::parse(Path::new(FILE), text);
    if syntax_error.is_some() {
        // The parser may have skipped a key, so the first word of each line counts as one.
        let text = text.replace('\0', "");
        let is_in_key = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '#');
        let first_word = |line| str::split(line, |c| !is_in_key(c)).find(|word| !word.is_empty());
        return !text.split(['\n', '\r']).filter_map(first_word).any(is_near_ours);
    }
    !table.is_empty() && !table.keys().any(|key| is_near_ours(key))
}

/// Ignoring a file of ours would drop its rules in silence, so misplaced keys count too.
fn is_near_ours(key: &str) -> bool {
    let key = key.to_lowercase();
    let misplaced = ["plan-to-git", "custom", "rules", "other_authors"];
    let mut ours = validate::sections().chain(validate::PIPELINE_KEYS).chain(misplaced);
    key.starts_with("redact")
        || ours.any(|name| strsim::osa_distance(&key, name) <= (name.len() / 4).min(2))
}

/// Whether a branch that is not checked out here has the same settings as the one that is.
pub fn is_same_on(repo: &Repo, branch: &str) -> bool {
    let read = |tree: &Repo| file_of(tree).map(|(path, _)| file::read_text(&path, MAX_MIB));
    if let Some(tree) = repo.work_trees().iter().find(|it| it.branch().as_deref() == Some(branch)) {
        return read(tree) == read(repo);
    }
    // A branch that is gone has no settings.
    let on = |commit: &str| committed(repo, commit).unwrap_or_default();
    on("HEAD") == on(&format!("refs/heads/{branch}"))
}

/// The line of `git ls-tree` for the file that counts in a commit.
fn committed(repo: &Repo, commit: &str) -> Result<Option<String>> {
    let listing = repo.git(&["ls-tree", commit, "--", IN_OUR_FOLDER, FILE])?;
    // Git sorts our folder first.
    let Some(entry) = listing.lines().next() else { return Ok(None) };
    let is_plain_root_file = entry.starts_with("100") && !entry.ends_with(IN_OUR_FOLDER);
    let text = || repo.git(&["cat-file", "blob", &format!("{commit}:{FILE}")]);
    if is_plain_root_file && text().is_ok_and(|text| is_another_tools(&text)) {
        return Ok(None);
    }
    Ok(Some(entry.to_owned()))
}
