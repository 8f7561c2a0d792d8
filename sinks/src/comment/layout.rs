//! What one entry shows, and in which order.

use std::ops::Range;

use plan_to_git_engine::{Entry, Plan, Posted};

use super::comparison::comparison;
use super::decisions::{Decisions, are_all_during_work};
use super::folds::{Stretch, label, stretches};
use super::wording::{BETWEEN_FACTS, DECISIONS, DURING_WORK, FRONT_MATTER, PLANNED_AT, REVISION};
use super::writer::Writer;
use super::{Dialect, blocks, code, diff, lead, literal, one_line, short_commit};
use crate::markdown::{Cutter, backticks_around, inline_links, nest_headings, printable};

/// How high an entry's unfolded decisions and plan may be, in pixels. With the title and the
/// comparison, that is about a screen and a half.
const ROOM: usize = 1_300;
/// The plan gets this much of it, however many decisions there are.
const PLAN_ROOM: usize = 900;
/// Longer front matter stays in the plan's text, where it can be cut into parts.
const MAX_FRONT_MATTER_BYTES: usize = 8_000;

/// One entry, ready to be shown whole or in parts. Of its texts, only `foot` is escaped already.
///
/// The markers of posted parts count the lines of `decisions` and `plan`, so no release may change
/// those texts. Folds and escapes are added to each piece after it has been cut out.
pub struct Layout {
    pub writer: Writer,
    title: String,
    byline: String,
    /// The address of the plan on another pull request.
    link: Option<String>,
    /// How the entry relates to what was posted before, with the diff.
    pub lead: String,
    pub decisions: Decisions,
    /// As a code block, or empty.
    front_matter: String,
    pub plan: Cutter,
    /// Which stretches of the plan are folded.
    stretches: Vec<Stretch>,
    /// The comparison of the plan with the work.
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
        let earlier_version = lead::earlier_version(entry, diff.as_deref());
        let (lead, foot) = match (&entry.link, &entry.plan) {
            (Some(_), _) => (String::new(), String::new()),
            (None, None) => (earlier_version, String::new()),
            (None, Some(_)) => {
                (blocks([earlier_version, lead::files(&entry.files, &writer)]), comparison(&writer))
            }
        };
        let decisions = Decisions::new(entry);
        let stretches = match diff {
            // The diff is what is new to a reviewer.
            Some(_) => vec![Stretch { range: 0..body.len(), is_folded: true }],
            None => stretches(&body, ROOM.saturating_sub(decisions.height()).max(PLAN_ROOM)),
        };
        Self {
            writer,
            title,
            byline: byline(entry),
            link: entry.link.clone(),
            lead,
            decisions,
            front_matter,
            plan: Cutter::new(body),
            stretches,
            foot,
        }
    }

    pub fn whole(&self) -> String {
        let Decisions { cutter, before_plan, .. } = &self.decisions;
        let ranges = [0..*before_plan, 0..self.plan.text.len(), *before_plan..cutter.text.len()];
        blocks([
            self.head(""),
            self.writer.markdown(&self.lead),
            self.middle(ranges),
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

    /// These stretches of the decisions before the plan, of the plan, and of those after it.
    pub fn middle(&self, [before, plan, during]: [Range<usize>; 3]) -> String {
        let starts_plan = plan.start == 0 && !plan.is_empty();
        let front_matter = if starts_plan { &self.front_matter } else { "" };
        blocks([
            self.decisions.markdown(before, &self.writer),
            self.plan_markdown(plan),
            self.writer.folded(FRONT_MATTER, front_matter),
            self.decisions.markdown(during, &self.writer),
        ])
    }

    fn plan_markdown(&self, within: Range<usize>) -> String {
        blocks(self.stretches.iter().map(|Stretch { range, is_folded }| {
            let range = range.start.max(within.start)..range.end.min(within.end);
            let is_all = range == (0..self.plan.text.len());
            let is_mid_line = self.plan.is_mid_line(range.start);
            let text = self.plan.piece(range);
            match (is_folded, is_all) {
                (false, _) => self.writer.markdown(&text),
                (true, false) => self.writer.folded(&label(&text, is_mid_line), &text),
                (true, true) => self.writer.folded("Full plan", &text),
            }
        }))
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
