//! The comment that a reviewer reads.

mod dialect;
mod diff;
mod marker;
mod pack;
mod resume;

pub use dialect::Dialect;
pub use marker::Marker;
pub use pack::Comment;
use plan_to_git_engine::{Decision, Entry, Plan, Posted, Update};

use crate::markdown::{
    Cutter, backticks_around, closed, escape, inline_links, nest_headings, printable,
};

const HEADING: &str = "## Agent Plan Update";
const BETWEEN_ENTRIES: &str = "\n\n---\n\n";
/// A plan with more lines or bytes than this is folded after its opening.
const LONG_LINES: usize = 50;
const LONG_BYTES: usize = 4_000;
const OPENING_LINES: usize = 20;
const OPENING_BYTES: usize = 1_200;
/// The most that is shown of a title or a name, in characters.
const MAX_NAME: usize = 255;

/// An update as Markdown for people: in one piece, and without the hidden markers.
pub fn render(update: &Update) -> String {
    let entries: Vec<_> = update.entries.iter().map(|entry| Layout::new(entry).whole()).collect();
    format!("{HEADING}\n\n{}\n", entries.join(BETWEEN_ENTRIES))
}

/// One entry, ready to be shown whole or in parts. Nothing in it is escaped yet.
struct Layout {
    title: String,
    quiet_line: String,
    /// How the entry relates to what was posted before, with the diff.
    lead: String,
    /// The lead has a diff, so the plan is folded from its start.
    has_diff: bool,
    decisions: Cutter,
    plan: Cutter,
}

impl Layout {
    fn new(entry: &Entry) -> Self {
        let title = entry.plan.as_ref().map_or("Decisions".into(), |plan| one_line(&plan.title));
        let new_plan = entry.plan.as_ref().filter(|_| entry.returns_to.is_none());
        let diff = new_plan.and_then(|plan| changes(plan, entry.previous.as_ref()?));
        let lead = match (&entry.plan, &entry.returns_to, &entry.previous, &diff) {
            (Some(_), Some(earlier), ..) => format!("Returns to {}.", link(earlier)),
            (_, _, None, _) => String::new(),
            (None, _, Some(last), _) => format!("The plan stays as in {}.", link(last)),
            (_, _, Some(last), Some(diff)) => format!("Changes since {}:\n\n{diff}", link(last)),
            (_, _, Some(last), None) => format!("Replaces {}.", link(last)),
        };
        let plan = new_plan.map(|plan| inline_links(&printable(&plan.text))).unwrap_or_default();
        let decisions: String = entry.decisions.iter().map(decision).collect();
        Self {
            quiet_line: quiet_line(entry),
            lead,
            has_diff: diff.is_some(),
            decisions: Cutter::new(nest_headings(&decisions, None)),
            plan: Cutter::new(nest_headings(&plan, Some(&title))),
            title,
        }
    }

    fn whole(&self) -> String {
        let plan = self.first_of_plan(self.plan.text.len());
        blocks([self.head(""), escape(&self.lead), escape(&self.decisions.text), plan])
    }

    /// The title and the quiet line, which ends with `more`.
    fn head(&self, more: &str) -> String {
        let title = escape(&format!("### {}", self.title));
        format!("{title}\n\n<sub>{}{more}</sub>", escape(&self.quiet_line))
    }

    /// The plan up to `end`, folded as its length and the diff ask.
    fn first_of_plan(&self, end: usize) -> String {
        let text = &self.plan.text[..end];
        if self.has_diff {
            return folded("Full plan", text);
        }
        if text.len() <= LONG_BYTES && text.lines().count() <= LONG_LINES {
            return escape(text);
        }
        let lines: usize = text.split_inclusive('\n').take(OPENING_LINES).map(str::len).sum();
        let (opening, rest) = text.split_at(self.plan.opening(lines.min(OPENING_BYTES)));
        let summary = if opening.trim().is_empty() { "Full plan" } else { "Rest of the plan" };
        blocks([escape(opening), folded(summary, rest)])
    }
}

fn changes(plan: &Plan, previous: &Posted) -> Option<String> {
    diff::diff(&printable(previous.text.as_ref()?), &printable(&plan.text))
}

fn quiet_line(entry: &Entry) -> String {
    let plan = entry.plan.as_ref();
    let commit = entry.commit.as_ref();
    let facts = [
        Some(literal(&entry.agent)).filter(|agent| !agent.is_empty()),
        entry.branch.as_deref().map(code),
        commit.map(|id| id.chars().filter(char::is_ascii_hexdigit).take(7).collect()),
        plan.map(|plan| format!("revision {}", plan.revision)),
        plan.filter(|plan| plan.accepted).map(|_| "accepted".to_owned()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// A quote of its own, so that nothing in one decision runs on into the next.
fn decision(decision: &Decision) -> String {
    let labelled = |label: &str, text: &str| {
        let text = closed(&printable(text));
        // A list or a fence has to start its line.
        let is_block = text.contains('\n') && !text.starts_with(char::is_alphabetic);
        closed(&format!("**{label}:**{}{text}", if is_block { "\n\n" } else { " " }))
    };
    let text = blocks([labelled("Q", &decision.question), labelled("A", &decision.answer)]);
    let quoted = |line: &str| if line.is_empty() { ">\n".into() } else { format!("> {line}\n") };
    text.lines().map(quoted).collect::<String>() + "\n"
}

fn link(posted: &Posted) -> String {
    let is_plain = |url: &&String| {
        url.len() <= 2 * MAX_NAME && url.chars().all(|c| c.is_ascii_graphic() && !"()".contains(c))
    };
    match posted.url.as_ref().filter(is_plain) {
        Some(url) => format!("[revision {}]({url})", posted.revision),
        None => format!("revision {}", posted.revision),
    }
}

fn folded(summary: &str, markdown: &str) -> String {
    match escape(markdown) {
        text if text.is_empty() => text,
        text => format!("<details>\n<summary>{summary}</summary>\n\n{text}\n\n</details>"),
    }
}

fn blocks(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn one_line(text: &str) -> String {
    printable(text).trim().replace('\n', " ").chars().take(MAX_NAME).collect()
}

/// A name in which no character is Markdown, and no run of spaces makes code.
fn literal(name: &str) -> String {
    let mut literal = String::new();
    for c in one_line(name).split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        if "\\`*_[]<>&~#|$".contains(c) {
            literal.push('\\');
        }
        literal.push(c);
    }
    literal
}

fn code(name: &str) -> String {
    let name = one_line(name);
    let ticks = backticks_around(&name, 1);
    let pad = if name.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{name}{pad}{ticks}")
}

#[cfg(test)]
mod tests;
