//! Finds the lines that any work in a repository may bring: a licence header, the usual imports, a
//! framework's scaffolding.

use std::collections::{HashMap, HashSet};

use super::turn_files::as_new_file;
use crate::Result;
use crate::git::Repo;
use crate::ledger::{FileChange, LineHash};
use crate::reading::paths::{file_name, split_extension};

/// A line that so many files have is boilerplate.
const MANY_FILES: usize = 3;
/// Beside a turn's own files, at most this many are read.
const MAX_NEIGHBOURS: usize = 100;
const COMMENT_MARKS: [&str; 6] = ["#", "//", "/*", "*", "--", ";"];

/// Marks the boilerplate among a turn's changes in one work tree.
pub fn mark(tree: &Repo, files: &mut [FileChange]) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let tracked = tree.tracked_files()?;
    let changed: HashSet<_> = files.iter().map(|file| file.path.as_str()).collect();
    let paths = neighbours(&changed, &tracked).into_iter().chain(changed);
    let texts: Vec<_> = paths.map(|path| as_new_file(&tree.root.join(path)).added).collect();
    let boilerplate = boilerplate_in(&texts);
    let is_boilerplate = |(_, text): &&(LineHash, String)| boilerplate.contains(text.trim());
    for file in files {
        file.boilerplate = file.lines.iter().filter(is_boilerplate).map(|it| it.0).collect();
    }
    Ok(())
}

/// Other files of the same kinds: first those of the same name, then those in the same folder.
fn neighbours<'a>(changed: &HashSet<&str>, tracked: &'a [String]) -> Vec<&'a str> {
    let kinds: HashSet<_> = changed.iter().map(|path| extension(path)).collect();
    let names: HashSet<_> = changed.iter().map(|path| file_name(path)).collect();
    let folders: HashSet<_> = changed.iter().map(|path| folder(path)).collect();
    let mut others: Vec<_> = tracked.iter().map(String::as_str).collect();
    others.retain(|path| kinds.contains(extension(path)) && !changed.contains(path));
    others.sort_by_key(|path| (!names.contains(file_name(path)), !folders.contains(folder(path))));
    others.truncate(MAX_NEIGHBOURS);
    others
}

fn extension(path: &str) -> &str {
    split_extension(file_name(path)).1
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The lines that many of these files have, and the comment with which any of them opens.
fn boilerplate_in(files: &[Vec<String>]) -> HashSet<&str> {
    let mut boilerplate = HashSet::new();
    let mut files_with: HashMap<&str, usize> = HashMap::new();
    for file in files {
        let lines: Vec<_> = file.iter().map(|line| line.trim()).collect();
        let header = lines.iter().position(|line| is_code(line)).unwrap_or(0);
        boilerplate.extend(&lines[..header]);
        for line in HashSet::<&str>::from_iter(lines) {
            *files_with.entry(line).or_default() += 1;
        }
    }
    files_with.retain(|_, count| *count >= MANY_FILES);
    boilerplate.extend(files_with.into_keys());
    boilerplate
}

fn is_code(line: &str) -> bool {
    !line.is_empty() && !COMMENT_MARKS.iter().any(|mark| line.starts_with(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boilerplate_opens_a_file_or_stands_in_three() {
        let files = [
            "# Licensed to all\nimport os\ntwice()\n# A remark",
            "import os\ntwice()\ntwice()",
            "  import os",
            "# Nothing but a comment",
        ];
        let files = files.map(|text| text.lines().map(str::to_owned).collect());
        assert_eq!(boilerplate_in(&files), HashSet::from(["# Licensed to all", "import os"]));
    }

    #[test]
    fn namesakes_are_read_first_and_other_kinds_never() {
        let tracked = ["a/b.py", "shop/apps.py", "shop/logo.svg", "shop/urls.py", "mail/apps.py"];
        let tracked = tracked.map(str::to_owned);
        let changed = HashSet::from(["shop/apps.py"]);
        assert_eq!(neighbours(&changed, &tracked), ["mail/apps.py", "shop/urls.py", "a/b.py"]);
    }
}
