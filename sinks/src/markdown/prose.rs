//! Text as a forge sees it when it looks for references: rendered, and without its code.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{mask, parse};

/// Stands for a code span.
pub const CODE: char = '\u{fffc}';

/// The words of a Markdown text, with the way back to where each was written.
pub struct Prose {
    /// Entities are decoded, emphasis is gone, and each block has a line of its own.
    pub text: String,
    runs: Vec<Run>,
}

/// A stretch of the text that was written in one piece.
struct Run {
    shown: Range<usize>,
    source: Range<usize>,
    in_link: bool,
}

impl Prose {
    pub fn new(markdown: &str) -> Self {
        let mut prose = Self { text: String::new(), runs: Vec::new() };
        let masked = mask(markdown);
        let mut in_code_block = false;
        let mut in_link = false;
        for (event, source) in parse(&masked) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_code_block = true,
                Event::End(TagEnd::CodeBlock) => in_code_block = false,
                Event::Start(Tag::Link { .. }) => in_link = true,
                Event::End(TagEnd::Link) => in_link = false,
                Event::Text(_) if in_code_block => {}
                Event::Text(text) => {
                    let is_verbatim = *text == masked[source.clone()];
                    let start = prose.text.len();
                    prose.text += if is_verbatim { &markdown[source.clone()] } else { &text };
                    prose.runs.push(Run { shown: start..prose.text.len(), source, in_link });
                }
                Event::Code(_) => prose.text.push(CODE),
                Event::SoftBreak | Event::HardBreak => prose.text.push(' '),
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough)
                | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => {}
                _ => prose.text.push('\n'),
            }
        }
        prose
    }

    /// Each line's offset in the text, and the line.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        pieces(&self.text, |c| c == '\n')
    }

    /// The offset in the Markdown that follows the byte at `at`.
    pub fn source_after(&self, at: usize) -> Option<usize> {
        let run = self.run_at(at)?;
        let is_entity = run.source.len() != run.shown.len();
        Some(if is_entity { run.source.end } else { run.source.start + at - run.shown.start + 1 })
    }

    pub fn is_in_link(&self, at: usize) -> bool {
        self.run_at(at).is_some_and(|run| run.in_link)
    }

    fn run_at(&self, at: usize) -> Option<&Run> {
        let index = self.runs.partition_point(|run| run.shown.end <= at);
        self.runs.get(index).filter(|run| run.shown.contains(&at))
    }
}

/// What stands between the separators, with its offset. No piece is empty.
pub fn pieces(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    text.split_inclusive(is_separator).filter_map(move |piece| {
        let start = end;
        end += piece.len();
        let piece = piece.trim_end_matches(is_separator);
        (!piece.is_empty()).then_some((start, piece))
    })
}
