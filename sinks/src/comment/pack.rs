//! Fills one comment: with as many entries as fit, or with the next part of one that does not.

use plan_to_git_engine::Entry;

use super::marker::{Marker, Progress};
use super::resume::ResumePoint;
use super::{BETWEEN_ENTRIES, Dialect, HEADING, Layout, blocks, folded};
use crate::markdown::{Cutter, escape};

pub struct Comment {
    pub body: String,
    pub markers: Vec<Marker>,
}

impl Comment {
    /// The comment to post next, given the markers that are on the pull request.
    pub fn next(entries: &[Entry], posted: &[&Marker], dialect: &Dialect) -> Option<Self> {
        let (mut markers, mut texts, mut comment) = (Vec::new(), Vec::new(), None);
        for entry in entries {
            let (layout, progress) = (Layout::new(entry), progress(entry, posted));
            // No character takes more than four bytes, so a longer plan need not be tried whole.
            let may_fit = progress.is_none() && layout.plan.text.len() <= 4 * dialect.max_chars;
            let fuller = may_fit.then(|| {
                markers.push(Marker { key: entry.key.clone(), progress: None });
                texts.push(layout.whole());
                Self::new(markers.clone(), &texts.join(BETWEEN_ENTRIES))
            });
            match fuller.filter(|fuller| fuller.chars() <= dialect.max_chars) {
                Some(fuller) => comment = Some(fuller),
                None => {
                    let part =
                        || Self::part(&entry.key, &layout, progress.unwrap_or_default(), dialect);
                    return Some(comment.unwrap_or_else(part));
                }
            }
        }
        comment
    }

    fn new(markers: Vec<Marker>, text: &str) -> Self {
        let lines: String = markers.iter().map(|marker| format!("{marker}\n")).collect();
        Self { body: format!("{HEADING}\n{lines}\n{text}\n"), markers }
    }

    fn chars(&self) -> usize {
        self.body.chars().count()
    }

    /// Takes less and less text until it fits, since only escaping tells how much that is.
    fn part(key: &str, layout: &Layout, done: Progress, dialect: &Dialect) -> Self {
        let decisions = Rest::new(&layout.decisions, done.decisions);
        let plan = Rest::new(&layout.plan, done.plan);
        let (parts, is_first) = (done.parts + 1, done.parts == 0);
        let mut bytes = decisions.bytes_in(dialect.max_chars) + plan.bytes_in(dialect.max_chars);
        loop {
            let decisions_end = decisions.cutter.end(decisions.from, bytes);
            let plan_end = match bytes.checked_sub(decisions.cutter.text.len() - decisions.from) {
                Some(left) if left >= bytes / 8 => plan.cutter.end(plan.from, left),
                _ => plan.from,
            };
            let is_last =
                decisions_end == decisions.cutter.text.len() && plan_end == plan.cutter.text.len();
            let text = blocks([
                layout.head(&format!(" · part {parts}{}", if is_last { ", the last" } else { "" })),
                if is_first { escape(&layout.lead) } else { String::new() },
                escape(&decisions.up_to(decisions_end)),
                match plan.from {
                    0 => layout.first_of_plan(plan_end),
                    _ => folded("The plan, continued", &plan.up_to(plan_end)),
                },
            ]);
            let progress = (!is_last).then(|| Progress {
                parts,
                decisions: ResumePoint::new(&decisions.cutter.text, decisions_end),
                plan: ResumePoint::new(&plan.cutter.text, plan_end),
            });
            let part = Self::new(vec![Marker { key: key.to_owned(), progress }], &text);
            if part.chars() <= dialect.max_chars || bytes == 0 {
                return part;
            }
            bytes = (bytes as f64 * 0.97 * dialect.max_chars as f64 / part.chars() as f64) as usize;
        }
    }
}

/// The furthest that any attempt at this entry came.
fn progress(entry: &Entry, posted: &[&Marker]) -> Option<Progress> {
    let own = posted.iter().filter(|marker| marker.is_of(entry));
    own.filter_map(|marker| marker.progress).max_by_key(|progress| progress.parts)
}

/// What is left of a text after the earlier parts.
struct Rest<'a> {
    cutter: &'a Cutter,
    from: usize,
    reopening: String,
}

impl<'a> Rest<'a> {
    fn new(cutter: &'a Cutter, place: ResumePoint) -> Self {
        let from = place.find(&cutter.text);
        Self { cutter, from, reopening: cutter.reopening(from) }
    }

    fn bytes_in(&self, chars: usize) -> usize {
        self.cutter.text[self.from..].chars().take(chars).map(char::len_utf8).sum()
    }

    fn up_to(&self, end: usize) -> String {
        match &self.cutter.text[self.from..end] {
            "" => String::new(),
            text => format!("{}{text}", self.reopening),
        }
    }
}
