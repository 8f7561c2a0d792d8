//! The questions and answers of an entry.

use std::ops::Range;

use plan_to_git_engine::{Decision, Entry};

use super::blocks;
use super::wording::{ANSWER, DURING_WORK, MORE_DECISIONS, QUESTION};
use super::writer::Writer;
use crate::markdown::{Cutter, LINE, closed, nest_headings, outline, printable};

/// Later decisions are folded.
const MAX_UNFOLDED: usize = 5;

/// All of an entry's decisions as one text, so that one offset tells how much of them is posted.
pub struct Decisions {
    pub cutter: Cutter,
    /// Where those that led to the plan end, and those made during the work begin.
    pub before_plan: usize,
    /// Where those that stand unfolded end.
    unfolded: usize,
}

impl Decisions {
    pub fn new(entry: &Entry) -> Self {
        let quotes = |during_work: bool| {
            let decisions = entry.decisions.iter().filter(|it| it.during_work == during_work);
            nest_headings(&decisions.map(quote).collect::<String>(), None)
        };
        let mut text = quotes(false);
        let before_plan = text.len();
        let later = quotes(true);
        if !later.is_empty() && !are_all_during_work(entry) {
            text += &heading();
        }
        text += &later;
        let unfolded = quote_ends(&text).take(MAX_UNFOLDED).last().unwrap_or(0);
        Self { cutter: Cutter::new(text), before_plan, unfolded }
    }

    /// About how high the unfolded ones are, in pixels.
    pub fn height(&self) -> usize {
        outline(&self.cutter.text[..self.unfolded]).iter().map(|quote| quote.height + LINE).sum()
    }

    /// A stretch of the text, ready to post.
    pub fn markdown(&self, range: Range<usize>, writer: &Writer) -> String {
        let mut fold = self.unfolded.clamp(range.start, range.end);
        if self.cutter.text[fold..range.end].starts_with(&heading()) {
            fold += heading().len();
        }
        let count = quote_ends(&self.cutter.text[fold..range.end]).count();
        blocks([
            writer.markdown(&self.cutter.piece(range.start..fold)),
            writer
                .folded(&format!("{MORE_DECISIONS}: {count}"), &self.cutter.piece(fold..range.end)),
        ])
    }
}

fn heading() -> String {
    format!("#### {DURING_WORK}\n\n")
}

/// Only the end of a quote has an empty line after a quoted one.
fn quote_ends(text: &str) -> impl Iterator<Item = usize> {
    let mut end = 0;
    text.split_inclusive("\n\n").filter_map(move |block| {
        end += block.len();
        block.starts_with('>').then_some(end)
    })
}

/// Whether the entry has nothing but decisions made during the work.
pub fn are_all_during_work(entry: &Entry) -> bool {
    entry.plan.is_none() && entry.decisions.iter().all(|decision| decision.during_work)
}

/// A quote of its own, so that nothing in one decision runs on into the next.
fn quote(decision: &Decision) -> String {
    let labelled = |label: &str, text: &str| {
        let text = closed(&printable(text));
        // A list or a fence has to start its line.
        let is_block = text.contains('\n') && !text.starts_with(char::is_alphabetic);
        closed(&format!("{label}{}{text}", if is_block { "\n\n" } else { " " }))
    };
    let text = blocks([labelled(QUESTION, &decision.question), labelled(ANSWER, &decision.answer)]);
    let quoted = |line: &str| if line.is_empty() { ">\n".into() } else { format!("> {line}\n") };
    text.lines().map(quoted).collect::<String>() + "\n"
}
