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
    /// Each string, and whether it is part of a `command` or `library`.
    pub strings: BTreeSet<(String, bool)>,
}

impl ReferencedFiles {
    /// The hash of each file, by its path from the root.
    ///
    /// In a folder, and outside a command, only tracked files count: the others may be a
    /// plugin's output, and no pull request can bring them.
    pub fn hashes(&self) -> BTreeMap<PathBuf, String> {
        let each = self.strings.iter();
        let words: BTreeSet<_> =
            each.flat_map(|(text, runs)| words(text).map(move |it| (it, *runs))).collect();
        let mut files = BTreeSet::new();
        for (word, runs) in words {
            let Some(name) = self.in_repository(&self.folder.join(word)) else { continue };
            let path = self.repo.root.join(&name);
            let is_plugins_folder = path.is_dir() && !self.folder.starts_with(&path);
            if path.is_file() && runs {
                files.insert(name);
            } else if path.is_file() || (is_plugins_folder && runs) {
                files.extend(self.tracked(&name));
            }
        }
        let content = |name: &Path| fs::read(self.repo.root.join(name)).map(|bytes| hash([bytes]));
        let files = files.into_iter().filter(|name| self.repo.root.join(name).is_file());
        files.map(|name| (name.clone(), content(&name).unwrap_or_default())).collect()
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
    let pieces = pieces
        .map(|it| it.strip_prefix('$').and_then(|it| it.split_once('/')).map_or(it, |it| it.1));
    pieces.filter(|word| !word.is_empty())
}
