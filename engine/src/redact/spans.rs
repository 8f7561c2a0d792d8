//! Joins spans, and puts a mark such as `[REDACTED:rule]` in the place of each.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

use crate::Span;

const MARK: &str = "[REDACTED:";
const MAX_RULE_NAME: usize = 40;

/// Joins spans that overlap. The first names the result, but a secret outranks a replacement.
pub fn merge(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
    spans.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if kept.replacement.is_some() && next.replacement.is_none() {
                kept.replacement = None;
                kept.rule = std::mem::take(&mut next.rule);
            }
        }
        overlaps
    });
    spans
}

/// Widens each span to the lines that it touches.
pub fn to_whole_lines(text: &str, spans: &mut Vec<Span>) {
    let mut done = 0;
    spans.retain_mut(|span| {
        if span.range.end <= done {
            return false;
        }
        let before = &text.as_bytes()[done..span.range.start.max(done)];
        let after = &text.as_bytes()[span.range.end..];
        let start = memrchr(b'\n', before).map_or(done, |at| done + at + 1);
        done = memchr(b'\n', after).map_or(text.len(), |at| span.range.end + at);
        span.range = start..done;
        span.replacement = None;
        true
    });
}

/// Cuts the marks of an earlier pass out of the spans, so that redacting twice changes nothing.
pub fn outside_marks(text: &str, spans: Vec<Span>) -> Vec<Span> {
    let mut marks = marks(text).peekable();
    let mut pieces = Vec::with_capacity(spans.len());
    for mut span in spans {
        while let Some(mark) = marks.peek().filter(|mark| mark.start < span.range.end) {
            if span.range.start < mark.start {
                pieces.push(Span { range: span.range.start..mark.start, ..span.clone() });
            }
            span.range.start = span.range.start.max(mark.end);
            if mark.end > span.range.end {
                break;
            }
            marks.next();
        }
        if !span.range.is_empty() {
            pieces.push(span);
        }
    }
    pieces
}

fn marks(text: &str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), MARK).filter_map(|start| {
        let name = &text[start + MARK.len()..];
        let length = name
            .chars()
            .take(MAX_RULE_NAME)
            .take_while(|&c| fits_name(c))
            .map(char::len_utf8)
            .sum::<usize>();
        name[length..].starts_with(']').then(|| start..start + MARK.len() + length + 1)
    })
}

fn fits_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

/// What stands in a span's place.
fn stand_in(span: &Span) -> Cow<'_, str> {
    if let Some(replacement) = &span.replacement {
        return replacement.into();
    }
    let name = span.rule.chars().take(MAX_RULE_NAME);
    let name: String = name.map(|c| if fits_name(c) { c } else { '-' }).collect();
    [MARK, &name, "]"].concat().into()
}

/// Replaces spans that are in order and do not overlap.
pub fn apply(text: &str, spans: &[Span]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        result.push_str(&text[done..span.range.start]);
        result.push_str(&stand_in(span));
        done = span.range.end;
    }
    result + &text[done..]
}

/// Moves spans of the text that `applied` gave to where they lie in the text before.
pub fn trace_back(applied: &[Span], later: &mut [Span]) {
    // Where each stand-in begins and ends in the later text.
    let mut stand_ins: Vec<Range<usize>> = Vec::new();
    let mut done = 0;
    for span in applied {
        let start = stand_ins.last().map_or(0, |last| last.end) + span.range.start - done;
        stand_ins.push(start..start + stand_in(span).len());
        done = span.range.end;
    }
    let original = |at: usize| {
        let begun = stand_ins.partition_point(|stand_in| stand_in.start < at);
        match begun.checked_sub(1) {
            Some(last) => applied[last].range.end + at.saturating_sub(stand_ins[last].end),
            None => at,
        }
    };
    for span in later {
        span.range = original(span.range.start)..original(span.range.end);
    }
}
