//! The comment that a reviewer reads.

mod comparison;
mod decisions;
mod dialect;
mod diff;
mod folds;
mod layout;
mod lead;
mod marker;
mod pack;
mod read;
mod removal;
mod resume;
mod shown;
pub mod wording;
mod writer;

pub use dialect::Dialect;
pub use marker::Marker;
pub use pack::{ComposedComment, Composer};
use plan_to_git_engine::Update;
pub use read::read;
pub use removal::{was_cut, was_decision_cut};

use self::layout::Layout;
use self::wording::HEADING;
use crate::markdown::{code_span, printable};

const BETWEEN_ENTRIES: &str = "\n\n---\n\n";
/// The most that is shown of a title or a name, in characters.
const MAX_NAME: usize = 255;

/// An update as Markdown for people: in one piece, and without the hidden markers.
pub fn render(update: &Update) -> String {
    let dialect = Dialect::default();
    let entries = update.entries.iter().map(|entry| Layout::new(entry, &dialect).whole());
    format!("{HEADING}\n\n{}\n", entries.collect::<Vec<_>>().join(BETWEEN_ENTRIES))
}

fn blocks(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// A list of the first `most` items, which says how many more there are.
fn list(items: &[String], most: usize) -> String {
    let mut lines: Vec<_> = items.iter().take(most).map(|item| format!("- {item}")).collect();
    if items.len() > most {
        lines.push(format!("- and {} more", items.len() - most));
    }
    lines.join("\n")
}

fn one_line(text: &str) -> String {
    printable(text).trim().replace('\n', " ").chars().take(MAX_NAME).collect()
}

/// A name in which no character is Markdown, and no run of spaces makes code.
fn literal(name: &str) -> String {
    let mut literal = String::new();
    for c in one_line(name).split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        if "\\`*_[]<>&~#|$".contains(c) {
            literal.push('\\');
        }
        literal.push(c);
    }
    literal
}

fn code(name: &str) -> String {
    code_span(&one_line(name))
}

fn short_commit(id: &str) -> String {
    id.chars().filter(char::is_ascii_hexdigit).take(7).collect()
}

#[cfg(test)]
mod tests;
