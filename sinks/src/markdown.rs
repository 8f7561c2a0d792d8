//! Makes other people's Markdown fit to stand in a comment under the user's name.
//!
//! Text is reshaped and cut first. [`escape()`] comes last and takes each piece by itself, so
//! safety never depends on where a cut fell.

mod cut;
mod escape;
mod mask;
mod names;
mod outline;
mod preceding;
mod prose;
mod references;
mod reshape;
mod restore;
mod tables;
mod words;
mod zones;

use std::ops::Range;

pub use cut::Cutter;
pub use escape::{escape, html_text};
use mask::{is_in_margin, mask};
pub use names::{link_files, packages_as_code, relink, without_link_syntax};
pub use outline::{LINE, LINE_CHARS, Passage, PassageKind, outline, start_of_code_around};
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag};
pub use reshape::{inline_links, link_destination, nest_headings, raise_headings, without_heading};
pub use restore::{Piece, rejoin, unescape, unescape_line};
pub use tables::keep_extra_cells;
pub use words::{is_in_word, words};

const GITHUB: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_TASKLISTS).union(Options::ENABLE_STRIKETHROUGH);

/// Invisible, and enough to spoil a name for a forge and for bots.
pub const BREAK: char = '\u{200b}';

/// Whose Markdown a text is made safe for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    GitHub,
    GitLab,
    Gitea,
}

/// Text with `\n` for every line ending, and a visible sign for every other control character.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\r' => '\n',
        '\n' | '\t' => c,
        '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        // Ordinary Arabic and Hebrew text has these direction marks, and a sign would deface it.
        '\u{61c}' | '\u{200e}' | '\u{200f}' => BREAK,
        _ if c.is_control() || is_bidi_control(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    // Unlike `all`, `fold` has no early exit, so the compiler can test many bytes at once.
    if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
        return text.to_owned();
    }
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// Whether a character makes text show in another order than the one it is written in.
pub fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Markdown without blank lines around it, and with its last code block closed.
pub fn closed(markdown: &str) -> String {
    let text = markdown.trim_end_matches([' ', '\t', '\n']);
    let indent = text.len() - text.trim_start_matches([' ', '\t', '\n']).len();
    let text = &text[text[..indent].rfind('\n').map_or(0, |at| at + 1)..];
    // Parsers disagree on whether a fence with a tab after it closes a block.
    let lines = text.split('\n').map(|line| match line.trim_end_matches([' ', '\t']) {
        fence if fence.ends_with(['`', '~']) && line[fence.len()..].contains('\t') => fence,
        _ => line,
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    if !text.contains("```") && !text.contains("~~~") {
        return text;
    }
    let probe = mask(&text) + "\n\nwhat follows";
    let open = parse(&probe).find(|(event, range)| is_fence(event) && range.end == probe.len());
    match open {
        Some((_, range)) => format!("{text}\n{}", fence_at(&text, range.start)),
        None => text,
    }
}

/// A run of at least `least` backticks that is longer than any in `text`.
pub fn backticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A code span that shows `text`, which is one line.
pub fn code_span(text: &str) -> String {
    let ticks = backticks_around(text, 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// The blocks that lie in no other, each with its lines.
pub fn top_blocks(markdown: &str) -> Vec<(Event<'_>, Range<usize>)> {
    let mut blocks = Vec::new();
    let mut depth = 0;
    for (event, range) in parse(markdown) {
        let is_top = depth == 0;
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        if is_top {
            let start = markdown[..range.start].rfind('\n').map_or(0, |at| at + 1);
            blocks.push((event, start..start + markdown[start..range.end].trim_end().len()));
        }
    }
    blocks
}

/// Whether `name` is among the words of `list`, in any case.
pub fn is_listed(list: &str, name: &str) -> bool {
    !name.is_empty() && list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

fn starts_in_any_case(text: &str, with: &str) -> bool {
    text.get(..with.len()).is_some_and(|start| start.eq_ignore_ascii_case(with))
}

fn parse(masked: &str) -> OffsetIter<'_> {
    Parser::new_ext(masked, GITHUB).into_offset_iter()
}

fn is_fence(event: &Event) -> bool {
    matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))))
}

fn fence_at(text: &str, start: usize) -> &str {
    let rest = text[start..].trim_start();
    let mark = if rest.starts_with('~') { '~' } else { '`' };
    &rest[..rest.len() - rest.trim_start_matches(mark).len()]
}

/// Applies replacements that are in order. One that overlaps the one before is left out.
fn replace(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for (range, replacement) in edits {
        if let Some(kept) = text.get(done..range.start) {
            result += kept;
            result += &replacement;
            done = range.end;
        }
    }
    result + &text[done..]
}

#[cfg(test)]
pub mod tests;
