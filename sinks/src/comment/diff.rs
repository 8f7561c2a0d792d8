//! What changed between two versions of a plan.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::markdown::backticks_around;

const DEADLINE: Duration = Duration::from_millis(500);
/// With less than this share of its lines kept, a plan counts as rewritten.
const MIN_KEPT: f32 = 0.3;
const MAX_LINES: usize = 60;
const MAX_BYTES: usize = 8_000;
/// A code block does not wrap, and a plan's paragraphs are often single lines.
const WIDTH: usize = 90;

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
                format!("  {} …\n", start.chars().take(WIDTH).collect::<String>())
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
        1 => block += "  ⋯ and 1 more changed line\n",
        more => block += &format!("  ⋯ and {more} more changed lines\n"),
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
