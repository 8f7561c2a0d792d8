//! Keeps the words of a table row that has more cells than its head. Forges drop such cells.

use pulldown_cmark::{Event, Tag};

use super::{mask, parse, replace};

/// Escapes the pipes that make a row too long. Mostly they stand in code, as in `a | b`.
pub fn keep_extra_cells(markdown: &str) -> String {
    if !markdown.contains('|') {
        return markdown.to_owned();
    }
    let masked = mask(markdown);
    let mut columns = 0;
    let mut pipes = Vec::new();
    for (event, range) in parse(&masked) {
        match event {
            Event::Start(Tag::Table(alignments)) => columns = alignments.len(),
            Event::Start(Tag::TableRow) => {
                let row = masked[range.start..].lines().next().unwrap_or_default();
                pipes.extend(extra_pipes(row, columns).iter().map(|at| range.start + at));
            }
            _ => {}
        }
    }
    pipes.sort_unstable();
    replace(markdown, pipes.into_iter().map(|at| (at..at, "\\".to_owned())))
}

/// The pipes in code, and then those that are still too many, if the row has too many at all.
fn extra_pipes(row: &str, columns: usize) -> Vec<usize> {
    let is_between_cells = |&at: &usize| {
        let (before, after) = (&row[..at], &row[at + 1..]);
        !before.ends_with('\\') && !before.trim_end().is_empty() && !after.trim_start().is_empty()
    };
    let pipes: Vec<_> = row.match_indices('|').map(|(at, _)| at).filter(is_between_cells).collect();
    if pipes.len() < columns {
        return Vec::new();
    }
    let mut is_code = vec![false; row.len()];
    for (event, range) in parse(row) {
        if matches!(event, Event::Code(_)) {
            is_code[range].fill(true);
        }
    }
    let (mut extra, in_prose): (Vec<_>, Vec<_>) = pipes.into_iter().partition(|&at| is_code[at]);
    extra.extend(in_prose.iter().skip(columns.saturating_sub(1)));
    extra
}
