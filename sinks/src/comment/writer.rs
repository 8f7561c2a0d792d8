//! Turns a piece of an entry into the text that a forge gets.

use plan_to_git_engine::{FileLink, Work};

use super::Dialect;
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
        let text = link_files(&text, |file| self.address_if_present(file));
        escape(&packages_as_code(&text), self.dialect.flavor)
    }

    fn address_if_present(&self, file: &FileLink) -> Option<String> {
        let is_present = self.work.as_ref()?.linked.iter().any(|path| **path == file.path);
        if is_present { self.address(file) } else { None }
    }

    /// The address of a file at the pull request's commit.
    pub fn address(&self, file: &FileLink) -> Option<String> {
        Some(self.dialect.files.as_ref()?.address(&self.work.as_ref()?.commit, file))
    }

    /// Folds `markdown` under a `label` of our own. An empty text makes no fold.
    pub fn folded(&self, label: &str, markdown: &str) -> String {
        match self.markdown(markdown) {
            text if text.is_empty() => text,
            text => format!("<details>\n<summary>{label}</summary>\n\n{text}\n\n</details>"),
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
