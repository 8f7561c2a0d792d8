//! A text as the passages between which a fold may begin or end.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::cut::ends_with_lead_in;
use super::reshape::plain_text;
use super::{mask, parse};

// A comment's measures on a desktop browser, in pixels.
pub const LINE: usize = 21;
const BLOCK_MARGIN: usize = 16;
const ITEM_MARGIN: usize = 4;
const HEADING_MARGIN: usize = 32;
/// How many characters of Markdown fill a line.
pub const LINE_CHARS: usize = 115;

/// A block that lies in no other, or an item or a row of such a list or table.
pub struct Passage {
    /// From its first line up to the next passage.
    pub range: Range<usize>,
    pub kind: PassageKind,
    /// A heading's words, or the bold words with which anything else opens. It is plain text.
    pub name: String,
    /// About how high it is on a screen, in pixels.
    pub height: usize,
    /// It announces what follows, as "Run this:" does.
    pub is_lead_in: bool,
}

impl Passage {
    /// Its level, if it is a heading.
    pub fn level(&self) -> Option<usize> {
        if let PassageKind::Heading(level) = self.kind { Some(level) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PassageKind {
    /// With its level. A line of bold words counts as the lowest.
    Heading(usize),
    Rule,
    Prose,
    Code,
    TableRow,
}

pub fn outline(text: &str) -> Vec<Passage> {
    let starts = starts(text);
    let has_headings = starts.iter().any(|(_, kind)| matches!(kind, PassageKind::Heading(_)));
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    let passage = |(&(start, mut kind), end): (&(usize, PassageKind), usize)| {
        let source = &text[start..end];
        if !has_headings && kind == PassageKind::Prose && is_bold_line(source) {
            kind = PassageKind::Heading(7);
        }
        let name = match kind {
            PassageKind::Heading(_) => plain_text(source),
            PassageKind::Prose => bold_opening(source).map(plain_text).unwrap_or_default(),
            _ => String::new(),
        };
        let height = height(source, kind);
        Passage { range: start..end, kind, name, height, is_lead_in: ends_with_lead_in(source) }
    };
    starts.iter().zip(ends).map(passage).collect()
}

/// The start of the line that opens the code block around `at`, if there is one.
pub fn start_of_code_around(text: &str, at: usize) -> Option<usize> {
    let is_around = |(event, range): &(Event, Range<usize>)| {
        matches!(event, Event::Start(Tag::CodeBlock(_))) && range.contains(&at)
    };
    let masked = mask(text);
    let (_, block) = parse(&masked).find(is_around)?;
    Some(text[..block.start].rfind('\n').map_or(0, |end| end + 1))
}

/// The start of each passage's first line.
fn starts(text: &str) -> Vec<(usize, PassageKind)> {
    let mut starts: Vec<(usize, PassageKind)> = Vec::new();
    let mut depth = 0;
    let mut is_first_row = false;
    for (event, range) in parse(&mask(text)) {
        let kind = match (&event, depth) {
            (Event::Start(Tag::Heading { level, .. }), 0) => {
                Some(PassageKind::Heading(*level as usize))
            }
            (Event::Rule, 0) => Some(PassageKind::Rule),
            (Event::Start(Tag::CodeBlock(_)), 0) => Some(PassageKind::Code),
            (Event::Start(Tag::Table(_)), 0) => Some(PassageKind::TableRow),
            // A table's head stays with its first row.
            (Event::Start(Tag::TableRow), 1) if !is_first_row => Some(PassageKind::TableRow),
            (Event::Start(_), 0) | (Event::Start(Tag::Item), 1) => Some(PassageKind::Prose),
            _ => None,
        };
        if let Some(kind) = kind {
            let line = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
            if starts.last().is_none_or(|(last, _)| *last < line) {
                starts.push((line, kind));
            }
        }
        is_first_row = matches!(event, Event::End(TagEnd::TableHead));
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    starts
}

fn is_bold_line(source: &str) -> bool {
    let line = source.trim().trim_end_matches(':');
    bold_opening(line).is_some_and(|words| words.len() + 4 == line.len() && !words.ends_with('.'))
}

/// The bold words at the start, or after a short mark such as `- [ ]` or `1. D1.`.
fn bold_opening(source: &str) -> Option<&str> {
    const MAX_MARK_BYTES: usize = 12;
    let (mark, rest) = source.lines().next()?.split_once("**")?;
    let is_mark =
        mark.len() <= MAX_MARK_BYTES && !mark.replace("[x]", "").contains(char::is_lowercase);
    is_mark.then_some(rest.split_once("**")?.0)
}

fn height(source: &str, kind: PassageKind) -> usize {
    // The cells of a table waste some of the width.
    let width = if kind == PassageKind::TableRow { LINE_CHARS * 3 / 4 } else { LINE_CHARS };
    let lines: usize = source.lines().map(|line| line.chars().count().div_ceil(width)).sum();
    let margin = match kind {
        PassageKind::Heading(_) | PassageKind::Rule => HEADING_MARGIN,
        PassageKind::Prose if !source.ends_with("\n\n") => ITEM_MARGIN,
        _ => BLOCK_MARGIN,
    };
    lines * LINE + margin
}
