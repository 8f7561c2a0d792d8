//! Fills one comment: with as many entries as fit, or with the next part of one that does not.

use std::ops::Range;

use plan_to_git_engine::Entry;

use super::marker::{Marker, Progress};
use super::resume::ResumePoint;
use super::wording::{BETWEEN_FACTS, LAST_PART, PART};
use super::{BETWEEN_ENTRIES, Dialect, HEADING, Layout, blocks};
use crate::markdown::Cutter;

/// A comment's text, and the markers in it.
pub struct ComposedComment {
    pub body: String,
    pub markers: Vec<Marker>,
}

/// Makes the comments of a delivery, one at a time.
#[derive(Default)]
pub struct Composer {
    /// The entry that did not fit last time, kept so that it is not parsed again for each part.
    oversized: Option<(Entry, Layout)>,
}

impl Composer {
    /// The comment to post next, given the markers that are on the pull request.
    pub fn next(
        &mut self,
        entries: &[Entry],
        posted: &[&Marker],
        dialect: &Dialect,
    ) -> Option<ComposedComment> {
        let mut markers = Vec::new();
        let mut texts = Vec::new();
        let mut fitting = None;
        for entry in entries {
            let layout = self.layout(entry, dialect);
            let progress = progress(entry, posted);
            // No character takes more than four bytes, so a longer plan need not be tried whole.
            if progress.is_none() && layout.plan.text.len() <= 4 * dialect.max_chars {
                markers.push(Marker { key: entry.key.clone(), progress: None });
                texts.push(layout.whole());
                let fuller = ComposedComment::new(markers.clone(), &texts.join(BETWEEN_ENTRIES));
                if fuller.chars() <= dialect.max_chars {
                    fitting = Some(fuller);
                    continue;
                }
            }
            let part = || ComposedComment::part(&entry.key, &layout, progress.unwrap_or_default());
            let comment = fitting.unwrap_or_else(part);
            self.oversized = Some((entry.clone(), layout));
            return Some(comment);
        }
        fitting
    }

    fn layout(&mut self, entry: &Entry, dialect: &Dialect) -> Layout {
        match self.oversized.take() {
            Some((kept, layout)) if kept == *entry && layout.writer.dialect == *dialect => layout,
            _ => Layout::new(entry, dialect),
        }
    }
}

impl ComposedComment {
    fn new(markers: Vec<Marker>, text: &str) -> Self {
        let lines: String = markers.iter().map(|marker| format!("{marker}\n")).collect();
        Self { body: format!("{HEADING}\n{lines}\n{text}\n"), markers }
    }

    fn chars(&self) -> usize {
        self.body.chars().count()
    }

    /// Takes less and less text until it fits, since only escaping tells how much that is.
    fn part(key: &str, layout: &Layout, done: Progress) -> Self {
        let max_chars = layout.writer.dialect.max_chars;
        let decisions = &layout.decisions;
        let decided = done.decisions.find(&decisions.cutter.text);
        let boundary = decisions.before_plan.max(decided);
        let left = [
            Excerpt::new(&decisions.cutter, decided..boundary),
            Excerpt::new(&layout.plan, done.plan.find(&layout.plan.text)..layout.plan.text.len()),
            Excerpt::new(&decisions.cutter, boundary..decisions.cutter.text.len()),
        ];
        let mut bytes = left.iter().map(|excerpt| excerpt.bytes_in(max_chars)).sum();
        loop {
            let part = Self::part_within(key, layout, done.parts + 1, &left, bytes);
            if part.chars() <= max_chars || bytes == 0 {
                return part;
            }
            bytes = (bytes as f64 * 0.97 * max_chars as f64 / part.chars() as f64) as usize;
        }
    }

    /// The part that holds about `bytes` of what is `left`: of the decisions before the plan, of
    /// the plan, and of the decisions after it.
    fn part_within(
        key: &str,
        layout: &Layout,
        number: usize,
        left: &[Excerpt; 3],
        bytes: usize,
    ) -> Self {
        let taken = first_bytes(left, bytes);
        let is_last = taken.iter().zip(left).all(|(taken, left)| taken.range == left.range);
        let [before, plan, during] = taken;
        let last = if is_last { LAST_PART } else { "" };
        let text = blocks([
            layout.head(&format!("{BETWEEN_FACTS}{PART}{number}{last}")),
            if number == 1 { layout.writer.markdown(&layout.lead) } else { String::new() },
            layout.middle([&before, &plan, &during].map(|excerpt| excerpt.range.clone())),
            if is_last { layout.foot.clone() } else { String::new() },
        ]);
        let progress = (!is_last).then(|| Progress {
            parts: number,
            decisions: if during.range.is_empty() { before.end() } else { during.end() },
            plan: plan.end(),
        });
        Self::new(vec![Marker { key: key.to_owned(), progress }], &text)
    }
}

/// The furthest that any attempt at this entry came.
fn progress(entry: &Entry, posted: &[&Marker]) -> Option<Progress> {
    let own = posted.iter().filter(|marker| marker.is_of(entry));
    own.filter_map(|marker| marker.progress).max_by_key(|progress| progress.parts)
}

/// About the first `bytes` of excerpts that follow each other.
fn first_bytes<'a>(excerpts: &[Excerpt<'a>; 3], bytes: usize) -> [Excerpt<'a>; 3] {
    let mut bytes_before = 0;
    excerpts.each_ref().map(|excerpt| {
        // An excerpt starts only if the one before it is complete and leaves an eighth of the room.
        let least = excerpt.range.len().min(bytes / 8);
        let end = match bytes.checked_sub(bytes_before) {
            Some(room) if room >= excerpt.range.len() => excerpt.range.end,
            Some(room) if room >= least => excerpt.cutter.end(excerpt.range.start, room),
            _ => excerpt.range.start,
        };
        bytes_before += excerpt.range.len();
        Excerpt::new(excerpt.cutter, excerpt.range.start..end)
    })
}

/// A stretch of a text.
struct Excerpt<'a> {
    cutter: &'a Cutter,
    range: Range<usize>,
}

impl<'a> Excerpt<'a> {
    fn new(cutter: &'a Cutter, range: Range<usize>) -> Self {
        Self { cutter, range }
    }

    fn bytes_in(&self, chars: usize) -> usize {
        self.cutter.text[self.range.clone()].chars().take(chars).map(char::len_utf8).sum()
    }

    fn end(&self) -> ResumePoint {
        ResumePoint::new(&self.cutter.text, self.range.end)
    }
}
