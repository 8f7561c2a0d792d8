//! Undoes what a text went through on its way into a comment, for those who read it back.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::mask::opens_html;
use super::zones::zones;
use super::{BREAK, Cutter, is_in_margin, mask, parse, replace};

/// Escapes in prose: what follows the backslash, and what must stand before it.
const BACKSLASHED: [(&str, &str); 3] = [("![", ""), ("`", ""), (":", "]")];

/// Markdown without what [`escape`](super::escape()) has put in. It is no longer safe to post.
pub fn unescape(markdown: &str) -> String {
    let zones = zones(markdown, &mask(markdown));
    let signs = markdown.match_indices(['&', '\\']).map(|(at, _)| at);
    let edits = signs.filter(|&at| !zones[at].is_code()).filter_map(|at| {
        let (before, rest) = markdown.split_at(at);
        let (escape, original) = original_of(before, rest)?;
        Some((at..at + escape.len(), original.to_owned()))
    });
    replace(markdown, edits).replace(BREAK, "")
}

/// The escape with which `rest` starts, and what it stands for.
fn original_of(before: &str, rest: &str) -> Option<(&'static str, &'static str)> {
    if rest.strip_prefix("&lt;").is_some_and(opens_html) {
        return Some(("&lt;", "<"));
    }
    if rest.starts_with("&#47;") {
        return Some(("&#47;", "/"));
    }
    let escaped = rest.strip_prefix('\\')?;
    let is_ours = |&(next, previous)| escaped.starts_with(next) && before.ends_with(previous);
    (BACKSLASHED.iter().any(is_ours) && !before.ends_with('\\')).then_some(("\\", ""))
}

/// One line without any backslash escape, whoever wrote it.
pub fn unescape_line(line: &str) -> String {
    let line = unescape(line);
    let zones = zones(&line, &mask(&line));
    let escapes = line.match_indices('\\').filter_map(|(at, _)| {
        let escaped = line[at + 1..].chars().next().filter(char::is_ascii_punctuation)?;
        (!zones[at].is_code()).then(|| (at..at + 2, escaped.to_string()))
    });
    replace(&line, escapes)
}

/// A stretch of a text that was cut.
#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    /// The cut after it fell inside a line.
    pub ends_mid_line: bool,
}

/// The text that was cut into these pieces, without what was closed and reopened at the cuts.
pub fn rejoin(pieces: &[Piece]) -> String {
    let Some(last) = pieces.last() else { return String::new() };
    let mut text = String::new();
    let mut start = 0;
    for [before, after] in pieces.array_windows() {
        let seam = Seam::between(before, &after.text);
        // In a code block that somebody has emptied, the reopening and the closing overlap.
        text += before.text.get(start..before.text.len() - seam.closing).unwrap_or_default();
        text += seam.gap;
        start = seam.reopening;
    }
    text + &last.text[start..]
}

struct Seam {
    /// How many bytes at the end of the first piece only close a block.
    closing: usize,
    gap: &'static str,
    /// How many bytes at the start of the second piece only open a block again.
    reopening: usize,
}

impl Seam {
    fn between(before: &Piece, after: &str) -> Self {
        let last_char = before.text.floor_char_boundary(before.text.len().saturating_sub(1));
        let open = Cutter::new(before.text.clone()).reopening(last_char);
        // A fence's first line or a table's head, or else only the marks of lists and quotes.
        let opener = &open[..open.rfind('\n').map_or(0, |end| end + 1)];
        let is_reopened = !opener.is_empty() && after.starts_with(opener);
        let closing = if is_reopened { closing_fence(&before.text).len() } else { 0 };
        if before.ends_mid_line {
            let line = before.text[..before.text.len() - closing].rsplit('\n').next();
            let gap = if line.is_some_and(ends_in_short_word) { " " } else { "" };
            let reopening = if after.starts_with(&open) { open.len() } else { 0 };
            return Self { closing, gap, reopening };
        }
        if is_reopened {
            return Self { closing, gap: "\n", reopening: opener.len() };
        }
        match after.split_once('\n') {
            Some((marks, _)) if marks.chars().all(is_in_margin) && open.starts_with(marks) => {
                Self { closing, gap: "\n", reopening: marks.len() + 1 }
            }
            _ if continues_tight_list(&before.text, after) => {
                Self { closing, gap: "\n", reopening: 0 }
            }
            _ => Self { closing, gap: "\n\n", reopening: 0 },
        }
    }
}

/// The last line with the line ending before it, if that line is a bare fence.
fn closing_fence(text: &str) -> &str {
    let line = &text[text.rfind('\n').unwrap_or(text.len())..];
    let is_fence = line.len() > 3 && line.trim_end_matches(['`', '~']) == "\n";
    if is_fence { line } else { "" }
}

/// A line is cut at a space, unless there is none anywhere near.
fn ends_in_short_word(line: &str) -> bool {
    const LONGEST_WORD: usize = 200;
    line.bytes().rev().take(LONGEST_WORD).any(|byte| byte == b' ')
}

/// Whether `before` ends with a list without blank lines, and `after` starts with an item.
fn continues_tight_list(before: &str, after: &str) -> bool {
    let masked = mask(before);
    let last = parse(&masked).last().filter(|(it, _)| matches!(it, Event::End(TagEnd::List(_))));
    last.is_some_and(|(_, list)| !before[list].contains("\n\n"))
        && matches!(parse(after).next(), Some((Event::Start(Tag::List(_)), _)))
}
