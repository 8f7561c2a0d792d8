//! What changed between two versions of a plan.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::markdown::{backticks_around, printable, words};

const DEADLINE: Duration = Duration::from_millis(500);
/// With less than this share of its lines kept, a plan counts as rewritten.
const MIN_KEPT: f32 = 0.3;
const MAX_LINES: usize = 60;
const MAX_BYTES: usize = 8_000;
/// A code block does not wrap, and a plan's paragraphs are often single lines.
const WIDTH: usize = 90;
/// Starts a row that stands for lines that are left out.
const GAP: &str = "  ⋯";
/// Ends an unchanged line that is cut short.
const CLIPPED: &str = " …";

/// The changed lines as a fenced block, or `None` if a diff would not help the reader.
pub fn diff(old: &str, new: &str) -> Option<String> {
    let old = lines(old);
    let new = lines(new);
    let deadline = Some(Instant::now() + DEADLINE);
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    if similar::diff_ratio(&ops, old.len(), new.len()) < MIN_KEPT {
        return None;
    }
    let mut rows = Vec::new();
    for hunk in similar::group_diff_ops(ops, 1) {
        if !rows.is_empty() {
            rows.push((' ', "⋯"));
        }
        for (tag, before, after) in hunk.iter().map(|op| op.as_tag_tuple()) {
            if tag == DiffTag::Equal {
                rows.extend(new[after].iter().map(|&line| (' ', line)));
            } else {
                rows.extend(old[before].iter().map(|&line| ('-', line)));
                rows.extend(new[after].iter().map(|&line| ('+', line)));
            }
        }
    }
    fenced(&rows)
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

fn fenced(rows: &[(char, &str)]) -> Option<String> {
    let changes = |rows: &[(char, &str)]| rows.iter().filter(|(sign, _)| *sign != ' ').count();
    let mut block = String::new();
    let mut shown = 0;
    for (sign, line) in rows.iter().take(MAX_LINES) {
        let text = match (sign, &wrap(line)[..]) {
            (' ', [start, _, ..]) => {
                format!("  {}{CLIPPED}\n", start.chars().take(WIDTH).collect::<String>())
            }
            (_, pieces) => format!("{sign} {}\n", pieces.join(&format!("\n{sign}   "))),
        };
        if block.len() + text.len() > MAX_BYTES {
            break;
        }
        block += &text;
        shown += 1;
    }
    match changes(&rows[shown..]) {
        0 => {}
        1 => block += &format!("{GAP} and 1 more changed line\n"),
        more => block += &format!("{GAP} and {more} more changed lines\n"),
    }
    let fence = backticks_around(&block, 3);
    (changes(&rows[..shown]) > 0).then(|| format!("{fence}diff\n{block}{fence}"))
}

/// Breaks a line at spaces.
fn wrap(mut line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some((limit, _)) = line.char_indices().nth(WIDTH) {
        let before = line[..limit].rfind(' ').filter(|&at| at > WIDTH / 2);
        let Some(space) = before.or_else(|| Some(limit + line[limit..].find(' ')?)) else { break };
        pieces.push(&line[..space]);
        line = &line[space + 1..];
    }
    pieces.push(line);
    pieces
}

/// Whether a posted diff to the version `new` has all its rows and words. Each hunk's unchanged
/// and added rows must spell out neighbouring lines of `new`.
pub fn is_whole(block: &str, new: &str) -> bool {
    let new: Vec<_> = printable(new).lines().map(words).filter(|line| !line.is_empty()).collect();
    let rows: Vec<_> = block.lines().filter(|row| row.starts_with([' ', '+', '-'])).collect();
    let is_long = rows.len() >= MAX_LINES || block.len() > MAX_BYTES / 2;
    let is_gap = |row: &&str| row.starts_with(GAP);
    let may_end_early = is_long || rows.last().is_some_and(is_gap);
    let is_unchanged = |row: &&&str| row.starts_with(' ');
    rows.split(is_gap).filter(|hunk| !hunk.is_empty()).all(|hunk| {
        // A hunk has one unchanged row on either side, or none at the plan's start or end.
        let before = hunk.iter().take_while(is_unchanged).count();
        let after = hunk.iter().rev().take_while(is_unchanged).count();
        let has_lost_rows = before > 1 || after > 1 || after == hunk.len();
        let last_start = if before == 0 { 0 } else { new.len() };
        let mut rests = (0..=last_start).filter_map(|start| after_rows(hunk, &new[start..]));
        rests.any(|rest| may_end_early || !has_lost_rows && (after > 0 || rest.is_empty()))
    })
}

/// The lines that follow those which the rows spell out.
fn after_rows<'a>(rows: &[&str], mut lines: &'a [Vec<String>]) -> Option<&'a [Vec<String>]> {
    let mut rest_of_line: &[String] = &[];
    for row in rows.iter().filter(|row| !row.starts_with('-')) {
        let shown = words(row);
        if shown.is_empty() {
            continue;
        }
        if rest_of_line.is_empty() {
            rest_of_line = lines.split_off_first()?;
        }
        if row.starts_with(' ') && row.ends_with(CLIPPED) {
            // The ellipsis is the last word, and the one before it may be cut.
            rest_of_line.strip_prefix(&shown[..shown.len().saturating_sub(2)])?;
            rest_of_line = &[];
        } else {
            rest_of_line = rest_of_line.strip_prefix(&shown[..])?;
        }
    }
    rest_of_line.is_empty().then_some(lines)
}
