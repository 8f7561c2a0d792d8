//! Splices members into and out of a list in brackets or braces, in JSON or TOML.

use std::ops::Range;

/// A list's place in its text.
pub struct List {
    /// What lies between the brackets.
    pub inside: Range<usize>,
    pub members: Vec<Range<usize>>,
}

impl List {
    /// `span` includes the brackets.
    pub fn new(span: Range<usize>, members: impl IntoIterator<Item = Range<usize>>) -> Self {
        Self { inside: span.start + 1..span.end - 1, members: members.into_iter().collect() }
    }

    /// Where [`Self::push`] puts a member.
    pub fn end(&self) -> usize {
        self.members.last().map_or(self.inside.start, |last| last.end)
    }

    /// Adds a member on the line where the last one ends.
    pub fn push(&self, text: &str, member: &str) -> String {
        let (head, tail) = text.split_at(self.end());
        [head, if self.members.is_empty() { "" } else { ", " }, member, tail].concat()
    }

    /// Takes out a member, one comma, and the blank space that led up to the member.
    pub fn cut(&self, text: &str, index: usize) -> Option<String> {
        let member = self.members.get(index)?;
        let previous = index.checked_sub(1).map(|i| self.members[i].end..member.start);
        let next = self.members.get(index + 1).map_or(self.inside.end, |next| next.start);
        let mut head = text[..member.start].to_owned();
        let mut tail = text[member.end..].to_owned();
        // `push` puts its comma before the member, so a comma behind it was there already.
        let was_pushed = previous.clone().is_some_and(|gap| &text[gap] == ", ");
        if !was_pushed && let Some(at) = comma(text, member.end..next) {
            tail.remove(at - member.end);
        } else if let Some(at) = previous.and_then(|gap| comma(text, gap)) {
            head.remove(at);
        }
        // The line break before it may be all that keeps what follows out of a comment.
        let ends_line = tail.lines().next().is_none_or(|rest| rest.trim().is_empty());
        let head = if ends_line { head.trim_end() } else { head.trim_end_matches(' ') };
        Some([head, &tail].concat())
    }
}

/// The comma in a gap between members, which holds nothing else but blank space and comments.
pub fn comma(text: &str, gap: Range<usize>) -> Option<usize> {
    let mut rest = &text[gap.clone()];
    loop {
        rest = rest.trim_start();
        if rest.starts_with(',') {
            return Some(gap.end - rest.len());
        }
        rest = match rest.strip_prefix("/*") {
            Some(comment) => comment.split_once("*/")?.1,
            None => rest.split_once('\n')?.1,
        };
    }
}

/// The part of a line that comes before a place in it.
pub fn line_before(text: &str, at: usize) -> &str {
    text[..at].rsplit('\n').next().unwrap_or_default()
}

/// A text without its last line break, if it ends in one.
pub fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
}
