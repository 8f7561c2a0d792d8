//! The lines that commits, or a work tree, add and remove.

use std::collections::{BTreeMap, HashMap};

use super::{Repo, numbered_patch};
use crate::Result;

/// Keeps a command line within the limit on Windows.
const PATH_BYTES_PER_CALL: usize = 24 << 10;
/// In a partial clone, at most this many commits are tried one at a time.
const MAX_TRIED_SINGLY: usize = 200;
/// A file over 1 MiB counts as binary.
const OPTIONS: [&str; 3] = ["-c", "core.bigFileThreshold=1m", "--literal-pathspecs"];
const PATCH: [&str; 5] = ["-p", "-U0", "--no-renames", "--no-prefix", "--no-ext-diff"];

/// The changes to each file. A binary file or a submodule has no lines.
pub type Patch = BTreeMap<String, FilePatch>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FilePatch {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl Repo {
    /// What each of these commits does to these files. A merge does nothing.
    pub fn patches(&self, commits: &[&str], paths: &[&str]) -> Result<HashMap<String, Patch>> {
        let mut patches: HashMap<String, Patch> = HashMap::new();
        for paths in in_batches(paths) {
            let output = self.diff_commits(commits, &[&PATCH[..], &["--"], paths].concat())?;
            for (commit, patch) in parse(&output) {
                patches.entry(commit).or_default().extend(patch);
            }
        }
        Ok(patches)
    }

    /// What the stashes hold of these files, tracked or not.
    pub fn stashed(&self, paths: &[&str]) -> Result<Vec<Patch>> {
        let stashes = self.git(&["stash", "list", "--no-show-signature", "--format=%H %P"])?;
        // A stash's parents are its base, the index, and perhaps the untracked files. `diff-tree`
        // compares a commit with the one that follows it on the line.
        let mut commits = Vec::new();
        for stash in stashes.lines() {
            if let [id, base, _, untracked @ ..] = &Vec::from_iter(stash.split(' '))[..] {
                commits.push(format!("{id} {base}"));
                commits.extend(untracked.iter().map(|id| id.to_string()));
            }
        }
        let commits: Vec<_> = commits.iter().map(String::as_str).collect();
        Ok(self.patches(&commits, paths)?.into_values().collect())
    }

    /// What a commit, or else the work tree, has made of these files since the commit `from`.
    pub fn patch_since(&self, from: &str, to: Option<&str>, paths: &[&str]) -> Result<Patch> {
        let command = match to {
            Some(to) => vec!["diff-tree", "-r", from, to],
            None => vec!["diff-index", from],
        };
        let mut patch = Patch::new();
        for paths in in_batches(paths) {
            let args =
                [&OPTIONS[..], &["-c", "core.quotePath=false"], &command, &PATCH, &["--"], paths];
            let output = self.slow_git(&args.concat(), "")?;
            patch.extend(parse(&output).into_values().flatten());
        }
        Ok(patch)
    }

    /// Runs `git diff-tree` on each commit, newest first. It prints a commit's id before its changes.
    pub(super) fn diff_commits(&self, commits: &[&str], options: &[&str]) -> Result<String> {
        if commits.is_empty() {
            return Ok(String::new());
        }
        let command = ["-c", "core.quotePath=false", "diff-tree", "--stdin", "-r", "--root"];
        let args = [&OPTIONS[..], &command, options].concat();
        let diff = |commits: &[&str]| self.slow_git(&args, &format!("{}\n", commits.join("\n")));
        diff(commits).or_else(|error| {
            // A partial clone lacks what other people's commits changed, which is no work of ours.
            let promisors = self.git(&["config", "--get-regexp", r"^remote\..*\.promisor$"]);
            promisors.map_err(|_| error)?;
            let each = commits.chunks(1).take(MAX_TRIED_SINGLY).filter_map(|it| diff(it).ok());
            let separator = if options.contains(&"-z") { "" } else { "\n" };
            Ok(Vec::from_iter(each).join(separator))
        })
    }
}

fn in_batches<'a>(paths: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    let longest = paths.iter().map(|path| path.len() + 3).max().unwrap_or(1);
    paths.chunks((PATH_BYTES_PER_CALL / longest).max(1))
}

/// The patches by their commits, and those by file.
fn parse(output: &str) -> HashMap<String, Patch> {
    let by_file = |patch: numbered_patch::NumberedPatch| {
        let mut files: Patch = patch.paths.into_iter().map(|it| (it, Default::default())).collect();
        let added = patch.added.into_iter().map(|line| (line, true));
        for (line, is_added) in added.chain(patch.removed.into_iter().map(|line| (line, false))) {
            let is_submodule = line.text.starts_with("Subproject commit ");
            if let Some(file) = files.get_mut(&*line.path).filter(|_| !is_submodule) {
                let side = if is_added { &mut file.added } else { &mut file.removed };
                side.push(line.text);
            }
        }
        files
    };
    let patches = numbered_patch::parse(output).into_iter();
    patches.map(|(commit, patch)| (commit, by_file(patch))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_look_like_headers_are_lines() {
        let commit = "a".repeat(40);
        let output = format!(
            "{commit}\ndiff --git my é.sql my é.sql\n--- my é.sql\n+++ my é.sql\n@@ -1 +1,2 @@\n\
             --- a comment\n+++ more\r\n+{commit}\n\\ No newline at end of file\n\
             diff --git logo.png logo.png\nBinary files logo.png and logo.png differ\n\
             diff --git lib lib\n--- lib\n+++ lib\n@@ -1 +1 @@\n-Subproject commit 1\n+Subproject commit 2-dirty"
        );
        let sql = FilePatch {
            added: vec!["++ more".into(), commit.clone()],
            removed: vec!["-- a comment".into()],
        };
        let files =
            [("my é.sql", sql), ("logo.png", FilePatch::default()), ("lib", FilePatch::default())];
        assert_eq!(parse(&output)[&*commit], files.map(|(path, it)| (path.to_owned(), it)).into());
    }
}
