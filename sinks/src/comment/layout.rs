//! What one entry shows, and in which order.

use plan_to_git_engine::{Entry, Plan, Posted};

use super::comparison::comparison;
use super::decisions::{Decisions, are_all_during_work};
use super::wording::{BETWEEN_FACTS, DECISIONS, DURING_WORK, FRONT_MATTER, PLANNED_AT, REVISION};
use super::writer::Writer;
use super::{Dialect, blocks, code, diff, lead, literal, one_line, short_commit};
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
    byline: String,
    /// The address of the plan on another pull request.
    link: Option<String>,
    /// How the entry relates to what was posted before, with the diff.
    pub lead: String,
    /// The lead has a diff, so the plan is folded from its start.
    has_diff: bool,
    pub decisions: Decisions,
    /// As a code block, or empty.
    front_matter: String,
    pub plan: Cutter,
    /// Where the work left the plan. This alone has been escaped.
    pub foot: String,
}

impl Layout {
    pub fn new(entry: &Entry, dialect: &Dialect) -> Self {
        let title = match &entry.plan {
            Some(plan) => one_line(&plan.title),
            None if are_all_during_work(entry) => DURING_WORK.into(),
            None => DECISIONS.into(),
        };
        let is_elsewhere =
            entry.returns_to.is_some() || entry.link.is_some() || !entry.files.is_empty();
        let shown_plan = if is_elsewhere { None } else { entry.plan.as_ref() };
        let diff = shown_plan.and_then(|plan| changes(plan, entry.previous.as_ref()?));
        let (front_matter, body) = shown_plan.map(|it| take_apart(it, &title)).unwrap_or_default();
        let writer = Writer { dialect: dialect.clone(), work: entry.work.clone() };
        let mut lead = String::new();
        let mut foot = String::new();
        if entry.link.is_none() {
            lead = lead::earlier_version(entry, diff.as_deref());
        }
        if entry.link.is_none() && entry.plan.is_some() {
            lead = blocks([lead, lead::files(&entry.files, &writer)]);
            foot = comparison(&writer);
        }
        Self {
            writer,
            title,
            byline: byline(entry),
            link: entry.link.clone(),
            lead,
            has_diff: diff.is_some(),
            decisions: Decisions::new(entry),
            front_matter,
            plan: Cutter::new(body),
            foot,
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
            self.foot.clone(),
        ])
    }

    /// The title and the byline, which ends with `more`.
    pub fn head(&self, more: &str) -> String {
        if let Some(url) = &self.link {
            return self.writer.markdown(&lead::other_pull_request(url, &self.title));
        }
        let title = self.writer.markdown(&format!("### {}", self.title));
        format!("{title}\n\n<sub>{}{more}</sub>", self.writer.markdown(&self.byline))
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

fn byline(entry: &Entry) -> String {
    let plan = entry.plan.as_ref();
    let facts = [
        Some(literal(&entry.agent)).filter(|agent| !agent.is_empty()),
        entry.branch.as_deref().map(code),
        entry.commit.as_deref().map(|commit| format!("{PLANNED_AT}{}", short_commit(commit))),
        plan.filter(|plan| plan.revision > 1).map(|plan| format!("{REVISION}{}", plan.revision)),
        plan.filter(|plan| plan.accepted).map(|_| "accepted".to_owned()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(BETWEEN_FACTS)
}
