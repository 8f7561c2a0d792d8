//! The repository's files that privileged settings name, to which an approval is bound.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::git::Repo;
use crate::hash::hash;

/// The strings of some settings, any of which may name a file.
#[derive(Clone, Debug)]
pub struct ReferencedFiles {
    pub repo: Repo,
    /// The folder of the file that holds them.
    pub folder: PathBuf,
    pub strings: BTreeSet<(String, Usage)>,
}

/// Where a string stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// In a `command` or a `library`.
    Launch,
    Setting,
}

impl ReferencedFiles {
    /// The hash of each file, by its path from the root.
    ///
    /// In a folder, and outside a command, only tracked files count: the others may be a
    /// plugin's output, and no pull request can bring them.
    pub fn hashes(&self) -> BTreeMap<PathBuf, String> {
        let mut named = BTreeSet::new();
        for (text, usage) in &self.strings {
            named.extend(words(text).map(|word| (word, *usage)));
        }
        let mut hashes = BTreeMap::new();
        for name in named.into_iter().flat_map(|(word, usage)| self.files_named(word, usage)) {
            let path = self.repo.root.join(&name);
            if path.is_file() {
                hashes.insert(name, fs::read(path).map(|bytes| hash([bytes])).unwrap_or_default());
            }
        }
        hashes
    }

    fn files_named(&self, word: &str, usage: Usage) -> Vec<PathBuf> {
        let Some(name) = self.in_repository(&self.folder.join(word)) else { return Vec::new() };
        let path = self.repo.root.join(&name);
        // A word such as `.` names the settings' own folder, not a plugin's.
        let is_plugins_folder = path.is_dir() && !self.folder.starts_with(&path);
        match usage {
            Usage::Launch if path.is_file() => vec![name],
            Usage::Launch if is_plugins_folder => self.tracked(&name),
            Usage::Setting if path.is_file() => self.tracked(&name),
            _ => Vec::new(),
        }
    }

    /// A link that leads out of the repository counts under its own name.
    fn in_repository(&self, path: &Path) -> Option<PathBuf> {
        let real = dunce::canonicalize(path).ok()?;
        let is_link = path.ancestors().take_while(|it| *it != self.repo.root).any(Path::is_symlink);
        let name = if is_link { path } else { &real }.strip_prefix(&self.repo.root);
        Some(name.or_else(|_| real.strip_prefix(&self.repo.root)).ok()?.components().collect())
    }

    fn tracked(&self, name: &Path) -> Vec<PathBuf> {
        let pathspec = format!(":(literal){}", name.display());
        let listed = self.repo.git(&["ls-files", "-z", "--", &pathspec]).unwrap_or_default();
        listed.split_terminator('\0').map(PathBuf::from).collect()
    }
}

/// The whole argument, and whatever a shell or an option could take for a path in it.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let bare = text.split(|c: char| c.is_whitespace() || "=;&|<>()'\"".contains(c));
    let pieces = bare.chain(text.split(['\'', '"'])).chain([text]);
    pieces.map(without_variable).filter(|word| !word.is_empty())
}

/// `$PWD/run.sh` may well be `run.sh`.
fn without_variable(word: &str) -> &str {
    match word.split_once('/') {
        Some((_, rest)) if word.starts_with('$') => rest,
        _ => word,
    }
}
