//! Turns a piece of an entry into the text that a forge gets.

use plan_to_git_engine::{FileLink, Work};

use super::{Dialect, MAX_NAME, code};
use crate::markdown::{escape, keep_extra_cells, link_files, packages_as_code, printable};

/// Every text of a user's or an agent's reaches the comment through [`Self::markdown`].
pub struct Writer {
    pub dialect: Dialect,
    pub work: Option<Work>,
}

impl Writer {
    /// Markdown whose links to files work, and in which nothing acts.
    pub fn markdown(&self, markdown: &str) -> String {
        let text = keep_extra_cells(&printable(markdown));
        let text = link_files(&text, |destination| self.address_if_present(destination));
        escape(&packages_as_code(&text), self.dialect.flavor)
    }

    /// The address of the file that a plan's link means, if the pull request's commit has it.
    fn address_if_present(&self, destination: &str) -> Option<String> {
        let work = self.work.as_ref()?;
        let mut readings = FileLink::readings(destination, work.folder.as_deref()).into_iter();
        self.address(&readings.find(|file| work.linked.iter().any(|path| **path == file.path))?)
    }

    /// The address of a file at the pull request's commit.
    fn address(&self, file: &FileLink) -> Option<String> {
        Some(self.dialect.files.as_ref()?.address(&self.work.as_ref()?.commit, file))
    }

    /// The path of a file that the pull request's commit has, as a link where that is possible.
    pub fn file(&self, path: &str) -> String {
        match self.address(&FileLink { path: path.to_owned(), lines: None }) {
            Some(address) if path.len() <= MAX_NAME => format!("[{}]({address})", code(path)),
            _ => code(path),
        }
    }

    /// Folds `markdown` under a `label` of our own. An empty text makes no fold.
    pub fn folded(&self, label: &str, markdown: &str) -> String {
        self.fold("<details>", label, markdown)
    }

    /// A fold that stands open.
    pub fn opened(&self, label: &str, markdown: &str) -> String {
        self.fold("<details open>", label, markdown)
    }

    fn fold(&self, tag: &str, label: &str, markdown: &str) -> String {
        match self.markdown(markdown) {
            text if text.is_empty() => text,
            text => format!("{tag}\n<summary>{label}</summary>\n\n{text}\n\n</details>"),
        }
    }
}
