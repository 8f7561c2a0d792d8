//! Turns a piece of an entry into the text that a forge gets.

use plan_to_git_engine::{FileLink, Work};

use super::{Dialect, MAX_NAME, code};
use crate::markdown::{
    escape, html_text, keep_extra_cells, link_files, packages_as_code, printable, section_names,
};

/// The most sections that a fold's label names.
const MAX_SECTIONS: usize = 8;
/// A section's name is cut after the last word within this many characters.
const MAX_SECTION_CHARS: usize = 40;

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
        let address = self.address(&FileLink { path: path.to_owned(), lines: None });
        match address.filter(|_| path.len() <= MAX_NAME) {
            Some(address) => format!("[{}]({address})", code(path)),
            None => code(path),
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

    /// Like [`Self::folded`], with the sections inside named after the label.
    pub fn folded_sections(&self, label: &str, markdown: &str) -> String {
        let sections = section_names(markdown);
        let mut names: Vec<_> =
            sections.iter().take(MAX_SECTIONS).map(|it| shortened(it)).collect();
        if sections.len() > MAX_SECTIONS {
            names.push(format!("and {} more", sections.len() - MAX_SECTIONS));
        }
        match names.join(" · ") {
            names if names.is_empty() => self.folded(label, markdown),
            names => self.folded(&format!("{label}: {}", html_text(&names)), markdown),
        }
    }
}

fn shortened(name: &str) -> String {
    let Some((limit, _)) = name.char_indices().nth(MAX_SECTION_CHARS) else { return name.into() };
    let end = name[..name.ceil_char_boundary(limit + 1)].rfind(' ').unwrap_or(limit);
    format!("{}…", &name[..end])
}
