//! Chooses what of a plan stands unfolded: its goal, and its choices, scope and risks.
//!
//! The plan stays in its order, and each word stands once. Every chosen section shows its
//! opening. While room is left, the section that shows least gets its next passage.

mod label;
mod sections;
mod topic;

use std::ops::Range;

pub use self::label::label;
use self::sections::{Section, sections};
use self::topic::{Topic, is_order};
use crate::markdown::{LINE, LINE_CHARS, Passage, PassageKind, outline, start_of_code_around};

/// So many sections on reasons show their opening, even where the room is used up.
const MAX_REASONS: usize = 8;

// Heights, in pixels.
/// A plan that is no higher is shown whole.
const SHORT_PLAN: usize = 450;
/// What a closed fold takes. Anything lower is not worth folding.
const FOLD: usize = 2 * LINE;
/// What the goal may take before the reasons have had their turn.
const GOAL: usize = 10 * LINE;
/// The last of the room is for reasons alone.
const RESERVED: usize = 450;
/// What is shown of a section's first passage, if that would crowd out the other sections.
const OPENING: usize = 8 * LINE;

/// A stretch of a plan that is either all shown or all folded.
pub struct Stretch {
    pub range: Range<usize>,
    pub is_folded: bool,
}

/// All of a plan, in order. What is shown takes about `room` pixels at most.
pub fn stretches(text: &str, room: usize) -> Vec<Stretch> {
    let passages = outline(text);
    let height: usize = passages.iter().map(|passage| passage.height).sum();
    if height <= SHORT_PLAN && !passages.iter().any(|it| is_order(&text[it.range.clone()])) {
        return vec![Stretch { range: 0..text.len(), is_folded: false }];
    }
    let ends = passages.iter().map(|passage| passage.range.start).collect();
    let mut selection = Selection { text, passages: &passages, ends, room };
    selection.choose(sections(text, &passages));
    selection.close_small_gaps();
    selection.show_outer_headings();
    selection.stretches()
}

/// The passages that are shown so far, and the room that is left.
struct Selection<'a> {
    text: &'a str,
    passages: &'a [Passage],
    /// For each passage, where the part that is shown ends. For a folded one, that is its start.
    ends: Vec<usize>,
    room: usize,
}

impl Selection<'_> {
    fn choose(&mut self, mut sections: Vec<Section>) {
        sections.retain(|section| self.next(section).is_some());
        if sections.is_empty() {
            // Even orders to the agent say more than a bare fold.
            let rest = (0..self.passages.len()).collect();
            sections.push(Section { topic: Topic::Other, rest, height: 0 });
        }
        let goal = self.open_goal(&mut sections);

        let is_reasons = |section: &mut Section| section.topic.is_reasons();
        let mut reasons: Vec<_> = sections.extract_if(.., is_reasons).take(MAX_REASONS).collect();
        reasons.iter_mut().for_each(|section| self.open(section));
        self.share_room(reasons);

        self.room = self.room.saturating_sub(RESERVED);
        let mut others = Vec::from_iter(goal);
        for mut section in sections {
            if (section.topic.is_goal() || section.topic == Topic::Approach) && self.room > OPENING
            {
                self.open(&mut section);
                others.push(section);
            }
        }
        self.share_room(others);
    }

    /// Takes out the section on the goal, shows its start and returns it. A plan that states no
    /// goal before its steps shows the start of its first section, which then grows no further.
    fn open_goal(&mut self, sections: &mut Vec<Section>) -> Option<Section> {
        let stated = stated_goal(sections);
        if stated.is_none() && sections.first()?.topic.is_reasons() {
            return None;
        }
        let mut section = sections.remove(stated.unwrap_or(0));
        self.open(&mut section);
        while self.grow(&mut section, GOAL) {}
        stated.map(|_| section)
    }

    /// Lets the section that shows least grow, until no section's next passage fits.
    fn share_room(&mut self, mut sections: Vec<Section>) {
        while let Some(lowest) = (0..sections.len()).min_by_key(|&at| sections[at].height) {
            if !self.grow(&mut sections[lowest], usize::MAX) {
                sections.remove(lowest);
            }
        }
    }

    /// Shows the opening of a section, whatever room is left.
    fn open(&mut self, section: &mut Section) {
        let Some(count) = self.next(section) else { return };
        self.show(section, count - 1);
        self.room = self.room.saturating_sub(FOLD);
        let first = section.rest[0];
        let passage = &self.passages[first];
        let is_too_high = passage.height > (OPENING + FOLD).max(self.room / 3);
        match is_too_high.then(|| cut_opening(self.text, passage)).flatten() {
            Some(cut) => {
                self.ends[first] = cut;
                self.room = self.room.saturating_sub(OPENING);
                section.rest.clear();
            }
            None => self.show(section, 1),
        }
    }

    /// Shows more of a section, if there is room and it stays within `limit`.
    fn grow(&mut self, section: &mut Section, limit: usize) -> bool {
        let room = self.room.min(limit.saturating_sub(section.height));
        let count = self.next(section).filter(|&count| self.height(&section.rest[..count]) <= room);
        if let Some(count) = count {
            self.show(section, count);
        }
        count.is_some()
    }

    /// How many passages come next. A heading or a lead-in takes along what it announces.
    fn next(&self, section: &Section) -> Option<usize> {
        let is_content = |&at: &usize| !self.is_frame(at) && !self.passages[at].is_lead_in;
        Some(section.rest.iter().position(is_content)? + 1)
    }

    fn show(&mut self, section: &mut Section, count: usize) {
        let height = self.height(&section.rest[..count]);
        self.room = self.room.saturating_sub(height);
        section.height += height;
        for at in section.rest.drain(..count) {
            self.ends[at] = self.passages[at].range.end;
        }
    }

    fn height(&self, places: &[usize]) -> usize {
        places.iter().map(|&at| self.passages[at].height).sum()
    }

    fn is_frame(&self, at: usize) -> bool {
        matches!(self.passages[at].kind, PassageKind::Heading(_) | PassageKind::Rule)
    }

    /// Shows a section's last line, or a heading between two shown sections, in place of a fold.
    fn close_small_gaps(&mut self) {
        let places: Vec<_> = (0..self.passages.len()).collect();
        let is_whole = |&at: &usize| self.ends[at] == self.passages[at].range.end;
        let is_small = |gap: &&[usize]| {
            let count = gap.iter().take_while(|&&at| !self.is_frame(at)).count();
            let (content, frames) = gap.split_at(count);
            self.height(content) <= FOLD
                && frames.iter().all(|&at| self.is_frame(at))
                && !content.iter().any(|&at| is_order(&self.text[self.passages[at].range.clone()]))
        };
        let runs = places.chunk_by(|a, b| is_whole(a) == is_whole(b));
        for at in runs.filter(is_small).collect::<Vec<_>>().concat() {
            self.ends[at] = self.passages[at].range.end;
        }
    }

    /// Shows a heading that would end a fold, with all of its text below the fold.
    fn show_outer_headings(&mut self) {
        for at in (1..self.passages.len()).rev() {
            let (above, below) = (&self.passages[at - 1], &self.passages[at]);
            if above.level().is_some() && self.ends[at] > below.range.start {
                self.ends[at - 1] = above.range.end;
            }
        }
    }

    fn stretches(&self) -> Vec<Stretch> {
        let mut stretches: Vec<Stretch> = Vec::new();
        for (Passage { range, .. }, &end) in self.passages.iter().zip(&self.ends) {
            for (range, is_folded) in [(range.start..end, false), (end..range.end, true)] {
                match stretches.last_mut() {
                    _ if range.is_empty() => {}
                    Some(last) if last.is_folded == is_folded => last.range.end = range.end,
                    _ => stretches.push(Stretch { range, is_folded }),
                }
            }
        }
        stretches
    }
}

/// The first section before the steps that may be the goal. One such as "Research summary" gives
/// way to a later "Overview".
fn stated_goal(sections: &[Section]) -> Option<usize> {
    let topics = sections.iter().map(|section| section.topic);
    let mut before_steps = topics.take_while(|topic| *topic != Topic::Step);
    let first = before_steps.clone().position(Topic::may_be_goal)?;
    if sections[first].topic == Topic::GoalOfPart {
        before_steps.position(|topic| topic == Topic::Goal).or(Some(first))
    } else {
        Some(first)
    }
}

/// Where to cut a passage that is too high: after a line, a sentence or a word, if
/// one ends near. A table's row is never cut, and neither is a code block.
fn cut_opening(text: &str, passage: &Passage) -> Option<usize> {
    const LINES: usize = OPENING / LINE;
    let source = text[passage.range.clone()].trim_end();
    let lines: usize = source.split_inclusive('\n').take(LINES).map(str::len).sum();
    let chars = source.char_indices().nth(LINES * LINE_CHARS).map_or(lines, |(at, _)| at);
    let opening = &source[..lines.min(chars)];
    let after =
        |end: &str| Some(opening.rfind(end)? + end.len()).filter(|&at| at > opening.len() / 4);
    let cut = ["\n", ". ", " "].into_iter().find_map(after).unwrap_or(opening.len());
    let cut = start_of_code_around(source, cut).unwrap_or(cut);
    let is_cut = passage.kind != PassageKind::TableRow && (1..source.len()).contains(&cut);
    is_cut.then_some(passage.range.start + cut)
}
