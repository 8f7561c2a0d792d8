//! What one entry shows, and in which order.

use plan_to_git_engine::{Entry, Plan, Posted};

use super::comparison::comparison;
use super::decisions::{Decisions, are_all_during_work};
use super::wording::{
    BETWEEN_FACTS, CARRYING_OUT, CHANGES_SINCE, DECISIONS, DURING_WORK, FRONT_MATTER, REPLACES,
    RETURNS_TO, REVISION, STAYS_AS_IN,
};
use super::writer::Writer;
use super::{Dialect, MAX_NAME, blocks, code, diff, literal, one_line, short_commit};
use crate::markdown::{Cutter, backticks_around, inline_links, nest_headings, printable};

/// A plan with more lines or bytes than this is folded after its opening.
const LONG_LINES: usize = 50;
const LONG_BYTES: usize = 4_000;
const OPENING_LINES: usize = 20;
const OPENING_BYTES: usize = 1_200;
/// Longer front matter stays in the plan's text, where it can be cut into parts.
const MAX_FRONT_MATTER_BYTES: usize = 8_000;

/// One entry, ready to be shown whole or in parts. Nothing in it is escaped yet.
///
/// Markers on pull requests point into `decisions` and `plan`. Whatever would change their lines
/// belongs in the [`Writer`], which takes each piece after the cut.
pub struct Layout {
    pub writer: Writer,
    title: String,
    quiet_line: String,
    /// How the entry relates to what was posted before, with the diff.
    pub lead: String,
    /// The lead has a diff, so the plan is folded from its start.
    has_diff: bool,
    has_plan: bool,
    pub decisions: Decisions,
    /// As a code block, or empty.
    front_matter: String,
    pub plan: Cutter,
}

impl Layout {
    pub fn new(entry: &Entry, dialect: &Dialect) -> Self {
        let title = match &entry.plan {
            Some(plan) => one_line(&plan.title),
            None if are_all_during_work(entry) => DURING_WORK.into(),
            None => DECISIONS.into(),
        };
        let new_plan = if entry.returns_to.is_none() { entry.plan.as_ref() } else { None };
        let diff = new_plan.and_then(|plan| changes(plan, entry.previous.as_ref()?));
        let (front_matter, body) = new_plan.map(|it| take_apart(it, &title)).unwrap_or_default();
        Self {
            writer: Writer { dialect: dialect.clone(), work: entry.work.clone() },
            title,
            quiet_line: quiet_line(entry),
            lead: lead(entry, diff.as_deref()),
            has_diff: diff.is_some(),
            has_plan: entry.plan.is_some(),
            decisions: Decisions::new(entry),
            front_matter,
            plan: Cutter::new(body),
        }
    }

    pub fn whole(&self) -> String {
        let (before, during) = self.decisions.cutter.text.split_at(self.decisions.before_plan);
        blocks([
            self.head(""),
            self.writer.markdown(&self.lead),
            self.writer.markdown(before),
            self.first_of_plan(self.plan.text.len()),
            self.writer.markdown(during),
            self.foot(),
        ])
    }

    /// The title and the quiet line, which ends with `more`.
    pub fn head(&self, more: &str) -> String {
        let title = self.writer.markdown(&format!("### {}", self.title));
        format!("{title}\n\n<sub>{}{more}</sub>", self.writer.markdown(&self.quiet_line))
    }

    /// The plan up to `end`, folded as its length and the diff ask, and then its front matter.
    pub fn first_of_plan(&self, end: usize) -> String {
        if end == 0 {
            return String::new();
        }
        let text = &self.plan.text[..end];
        let plan = if self.has_diff {
            self.writer.folded("Full plan", text)
        } else if text.len() <= LONG_BYTES && text.lines().count() <= LONG_LINES {
            self.writer.markdown(text)
        } else {
            self.opening_and_rest(text)
        };
        blocks([plan, self.writer.folded(FRONT_MATTER, &self.front_matter)])
    }

    fn opening_and_rest(&self, text: &str) -> String {
        let lines: usize = text.split_inclusive('\n').take(OPENING_LINES).map(str::len).sum();
        let (opening, rest) = text.split_at(self.plan.opening(lines.min(OPENING_BYTES)));
        let label = if opening.trim().is_empty() { "Full plan" } else { "Rest of the plan" };
        blocks([self.writer.markdown(opening), self.writer.folded_sections(label, rest)])
    }

    /// What ends the entry: where the work left the plan.
    pub fn foot(&self) -> String {
        if self.has_plan { comparison(&self.writer) } else { String::new() }
    }
}

/// The front matter to fold away, and the rest with its headings below ours.
fn take_apart(plan: &Plan, title: &str) -> (String, String) {
    let fitted = |text: &str| nest_headings(&inline_links(&printable(text)), Some(title));
    let Some(front_matter) = plan.text.front_matter() else {
        return (String::new(), fitted(plan.text.trim_start_matches('\u{feff}')));
    };
    let fields = printable(front_matter.fields);
    let fence = backticks_around(&fields, 3);
    let block = format!("{fence}{}\n{fields}{fence}\n", front_matter.language);
    let body = fitted(front_matter.body);
    if body.trim().is_empty() || block.len() > MAX_FRONT_MATTER_BYTES {
        return (String::new(), block + &body);
    }
    (block, body)
}

fn changes(plan: &Plan, previous: &Posted) -> Option<String> {
    diff::diff(&printable(previous.text.as_ref()?), &printable(&plan.text))
}

fn lead(entry: &Entry, diff: Option<&str>) -> String {
    if let (Some(_), Some(earlier)) = (&entry.plan, &entry.returns_to) {
        return format!("{RETURNS_TO}{}.", link(earlier));
    }
    let Some(previous) = &entry.previous else { return String::new() };
    let last = link(previous);
    match (&entry.plan, diff) {
        (Some(_), Some(diff)) => format!("{CHANGES_SINCE}{last}:\n\n{diff}"),
        (Some(_), None) => format!("{REPLACES}{last}."),
        (None, _) if are_all_during_work(entry) => {
            let title = previous.text.as_ref().map(|text| format!("“{}”", one_line(&text.title())));
            format!("{CARRYING_OUT}{last} of {}:", title.as_deref().unwrap_or("the plan"))
        }
        (None, _) => format!("{STAYS_AS_IN}{last}."),
    }
}

fn link(posted: &Posted) -> String {
    let is_plain = |url: &&String| {
        url.len() <= 2 * MAX_NAME && url.chars().all(|c| c.is_ascii_graphic() && !"()".contains(c))
    };
    match posted.url.as_ref().filter(is_plain) {
        Some(url) => format!("[{REVISION}{}]({url})", posted.revision),
        None => format!("{REVISION}{}", posted.revision),
    }
}

fn quiet_line(entry: &Entry) -> String {
    let plan = entry.plan.as_ref();
    let facts = [
        Some(literal(&entry.agent)).filter(|agent| !agent.is_empty()),
        entry.branch.as_deref().map(code),
        entry.commit.as_deref().map(short_commit),
        plan.map(|plan| format!("{REVISION}{}", plan.revision)),
        plan.filter(|plan| plan.accepted).map(|_| "accepted".to_owned()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(BETWEEN_FACTS)
}
