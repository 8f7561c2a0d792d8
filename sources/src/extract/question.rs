//! Finds the question with which a reply ends.

use crate::text::markdown::{self, Kind, Line, list_item, strip_prefix_ignoring_case};
use crate::text::marked;

/// How far from the end of a reply a question is looked for, in bytes.
const WINDOW: usize = 4000;
/// The most that is kept of what leads up to a question, in bytes.
const LEAD_IN: usize = 600;

/// Latin, full-width, Arabic, Greek and Ethiopic.
pub const QUESTION_MARKS: [char; 5] = ['?', '？', '؟', '\u{37e}', '፧'];
/// How the remarks start that may follow a question without answering it.
const REMARKS: &str = "i recommend|i suggest|i'd |i’d |i would |my recommendation|recommended|\
    default|let me know|reply |once you|once i know|if so|if not";

/// The part of a reply to which the user's next prompt responds.
pub fn ending(reply: &str) -> &str {
    &reply[reply.floor_char_boundary(reply.len().saturating_sub(WINDOW))..]
}

/// The closing question, with the options and the lead-in that it needs to be understood.
pub fn closing(reply: &str) -> Option<String> {
    if !ending(reply).contains(QUESTION_MARKS) {
        return None;
    }
    // A plan's own open questions are part of the plan.
    let plans_end = marked::plans(reply).iter().filter_map(|plan| plan.block_end).max();
    let reply = &reply[plans_end.unwrap_or_default()..];
    let in_window = |line: &Line| line.after.len() < WINDOW && !line.text.is_empty();
    let lines: Vec<_> = markdown::lines(reply).filter(in_window).collect();

    let last = lines.iter().rposition(asks)?;
    let asked = &lines[last];
    let options = &lines[last + 1..];
    let options = match options.split_last() {
        Some((remark, options)) if is_remark(remark.text) => options,
        _ => options,
    };
    if !options.iter().all(|line| is_option_of(asked, line)) {
        return None;
    }
    let end = options.last().unwrap_or(asked).end;
    let start = lead_in(&lines[..=last], options.is_empty());
    let text = match start {
        Some(start) => &reply[start..end],
        None => &reply[asked.start + last_sentences(&reply[asked.start..asked.end])?..end],
    };
    Some(text.trim().replace("\r\n", "\n"))
}

fn asks(line: &Line) -> bool {
    let is_prose = line.kind == Kind::Prose || is_listed(line);
    let Some((_, rest)) = line.text.rsplit_once(QUESTION_MARKS) else { return false };
    let is_trimming = |c: char| !c.is_alphanumeric() && !"`\"”'(".contains(c);
    let rest = rest.trim_start_matches(is_trimming);
    let is_aside = rest.starts_with('(') && rest.trim_end_matches(['*', '_', '.']).ends_with(')');
    is_prose && !line.text.starts_with('>') && (rest.is_empty() || is_aside || is_remark(rest))
}

fn is_remark(text: &str) -> bool {
    let text = text.trim_start_matches(['*', '_']);
    REMARKS.split('|').any(|start| strip_prefix_ignoring_case(text, start).is_some())
}

/// Whether a line is part of a list or a table, or is labelled like `B)` or `Option 2`.
fn is_listed(line: &Line) -> bool {
    let label = line.text.trim_start_matches(['*', '_', '(']);
    let lettered = matches!(label.as_bytes(), [letter, b')' | b'.' | b':', b' ' | b'*', ..] if letter.is_ascii_alphanumeric());
    match line.kind {
        Kind::Fence | Kind::Fenced => false,
        Kind::Indented => list_item(line.text).is_some(),
        Kind::Prose => {
            let goes_on = line.indent > 1 || line.text.starts_with('|');
            goes_on || lettered || list_item(line.text).is_some() || label.starts_with("Option ")
        }
    }
}

/// What follows a heading answers it, and the next item of the same list changes the subject.
fn is_option_of(asked: &Line, line: &Line) -> bool {
    let marker = |line: &Line| {
        list_item(line.text)?;
        Some((line.indent, line.text.starts_with(|c: char| c.is_ascii_digit())))
    };
    let is_sibling = marker(asked).is_some() && marker(asked) == marker(line);
    is_listed(line) && !is_sibling && asked.heading().is_none()
}

/// Where the text starts that belongs to the question on the last of `lines`: its paragraph, the
/// questions just before it, and a list that it refers to. `None` if its own line is too long.
fn lead_in(lines: &[Line], needs_options: bool) -> Option<usize> {
    let (asked, before) = lines.split_last().filter(|(asked, _)| asked.text.len() <= LEAD_IN)?;
    let mut start = asked.start;
    let mut next = asked;
    for line in before.iter().rev() {
        let is_prose = line.kind == Kind::Prose && line.heading().is_none();
        let same_paragraph = is_prose && !next.opens_paragraph && !is_listed(next);
        let introduces = is_prose && line.text.trim_end_matches(['*', '_']).ends_with(':');
        let in_list = is_listed(line) && (needs_options || is_listed(asked));
        if asks(line) && line.text.len() <= LEAD_IN {
            start = line.start;
        } else if !(same_paragraph || introduces || in_list) {
            break;
        } else if !is_listed(line) && asked.start - line.start <= LEAD_IN {
            start = line.start;
        }
        next = line;
    }
    // Part of a list would mislead, so it is kept whole or not at all.
    Some(if asked.start - next.start <= LEAD_IN { next.start } else { start })
}

/// Where the last few sentences of a long line start.
fn last_sentences(line: &str) -> Option<usize> {
    let asked = line.rfind(QUESTION_MARKS)?;
    let breaks = line[..asked].match_indices([' ', '。']).filter_map(|(at, gap)| {
        (gap != " " || line[..at].ends_with(['.', '!', '?'])).then_some(at + gap.len())
    });
    let starts: Vec<_> = [0].into_iter().chain(breaks).filter(|at| asked - at <= WINDOW).collect();
    starts.iter().find(|&at| asked - at <= LEAD_IN / 2).or(starts.last()).copied()
}

#[cfg(test)]
mod tests;
