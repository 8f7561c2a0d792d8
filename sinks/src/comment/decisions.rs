//! The questions and answers of an entry.

use plan_to_git_engine::{Decision, Entry};

use super::blocks;
use super::wording::{ANSWER, DURING_WORK, QUESTION};
use crate::markdown::{Cutter, closed, nest_headings, printable};

/// All of an entry's decisions as one text, so that one point tells how far its parts have come.
pub struct Decisions {
    pub cutter: Cutter,
    /// Where those that led to the plan end, and those made during the work begin.
    pub before_plan: usize,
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
            text += &format!("#### {DURING_WORK}\n\n");
        }
        Self { cutter: Cutter::new(text + &later), before_plan }
    }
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
