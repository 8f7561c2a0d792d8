//! The commands that look at the store: `show` and `render`.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use crate::args::Show;
use crate::engine::host::view::{Detail, Extent, Label, ListedItem, Listing};
use crate::engine::host::{Engine, Kind};
use crate::engine::{Result, Status};
use crate::term::{self, BOLD, DIM, GOOD, NOTE, paint, safe, say};

/// At most this many other branches are named.
const MAX_BRANCHES: usize = 3;

pub fn show(engine: &Engine, args: &Show) -> Result<()> {
    if let Some(id) = &args.id {
        let item = engine.item(id)?;
        return if args.json { term::json(&item) } else { item.iter().try_for_each(in_full) };
    }
    let extent = if args.all { Extent::AllBranches } else { Extent::ThisBranch };
    let detail = if args.json { Detail::Texts } else { Detail::Titles };
    let listing = engine.show(extent, detail)?;
    if args.json {
        return term::json(&listing);
    }
    let Listing { branch, held, mut items, elsewhere, problems, last_hook_run, has_archive } =
        listing;
    if items.is_empty() {
        let place =
            if args.all { "any branch".into() } else { term::branch_name(branch.as_deref()) };
        if has_archive && !args.all {
            say!("Nothing recent is stored for {place}.")?;
            say!("  `plan-to-git show --all` also lists the archive of older plans.")?;
        } else {
            say!("Nothing is stored for {place}.")?;
        }
    }
    if items.is_empty() && elsewhere.is_empty() {
        say!("  {}", explain_emptiness(last_hook_run))?;
        say!("  `plan-to-git add FILE` takes a plan from a file.")?;
    }
    items.sort_by(|a, b| a.branch.cmp(&b.branch));
    for (index, items) in items.chunk_by(|a, b| a.branch == b.branch).enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        say!("{gap}On {}:", term::branch_name(items[0].branch.as_deref()))?;
        list(items)?;
    }
    if held {
        say!("\nThis branch is on hold. `plan-to-git hold --off` ends that.")?;
    }
    if !elsewhere.is_empty() {
        say!("\n{}", summary_of_elsewhere(&elsewhere))?;
    }
    for problem in problems {
        say!("\n{} {}", paint(NOTE, "Problem:"), term::explained(&problem, 2))?;
    }
    Ok(())
}

fn explain_emptiness(last_hook_run: Option<Timestamp>) -> String {
    match last_hook_run {
        Some(at) => format!(
            "The hook last ran at {at:.0}, and saw no plan. Plans come from plan mode and from plan files."
        ),
        None => "The hook has not run here yet. `plan-to-git doctor` checks that it is set up."
            .to_owned(),
    }
}

/// One line, however many plans wait on other branches.
fn summary_of_elsewhere(plans: &[ListedItem]) -> String {
    if let [plan] = plans {
        let branch = term::branch_name(plan.branch.as_deref());
        let reason = safe(plan.reason.as_deref().unwrap_or_default());
        let remedy = plan.remedy.as_ref().map(|remedy| format!(" {remedy}.")).unwrap_or_default();
        return format!("On {branch}, {} ({}): {reason}.{remedy}", title(plan), plan.label);
    }
    let branches: BTreeSet<_> = plans.iter().map(|plan| plan.branch.as_deref()).collect();
    let mut named: Vec<_> =
        branches.iter().take(MAX_BRANCHES).map(|&it| term::branch_name(it)).collect();
    if branches.len() > MAX_BRANCHES {
        named.push(format!("{} more", branches.len() - MAX_BRANCHES));
    }
    format!(
        "{} plans wait elsewhere, on {}. `plan-to-git show --all` lists them.",
        plans.len(),
        named.join(", ")
    )
}

/// Each plan's versions, with its decisions under them.
pub fn list(items: &[ListedItem]) -> Result<()> {
    let mut plans: Vec<Vec<&ListedItem>> = Vec::new();
    let mut positions = HashMap::new();
    for item in items {
        let position = *positions.entry(&item.lead).or_insert(plans.len());
        plans.resize_with(plans.len().max(position + 1), Vec::new);
        plans[position].push(item);
    }
    let lines: Vec<_> = plans.into_iter().flat_map(lines_of_plan).collect();
    say!("{}", lines.join("\n"))
}

fn lines_of_plan(items: Vec<&ListedItem>) -> Vec<String> {
    let (versions, decisions): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|it| it.kind == Kind::Plan);
    if versions.is_empty() {
        return rows(&decisions);
    }
    let mut lines = rows(&versions);
    for decision in decisions {
        let id = paint(DIM, format_args!("decision {}", decision.id));
        lines.push(format!("{:12}{id}  {}", "", title(decision)));
        let mut details = Vec::from_iter(published_part(decision));
        let goes_with = |version: &&ListedItem| {
            version.label == decision.label && version.reason == decision.reason
        };
        if !versions.iter().any(goes_with) {
            let mut own = whereabouts(decision).into_iter();
            details.push(format!(
                "{}: {}",
                label(decision.label, 0),
                own.next().unwrap_or_default()
            ));
            details.extend(own);
        }
        lines.extend(details.iter().map(|line| format!("{:14}{line}", "")));
    }
    lines
}

/// Neighbouring items with the same explanation share it.
fn rows(items: &[&ListedItem]) -> Vec<String> {
    let mut lines = Vec::new();
    for run in items.chunk_by(|a, b| whereabouts(a) == whereabouts(b)) {
        lines.extend(run.iter().map(|item| format!("  {}", headline(item))));
        lines.extend(whereabouts(run[0]).iter().map(|line| format!("{:12}{line}", "")));
    }
    lines
}

fn published_part(decision: &ListedItem) -> Option<String> {
    Some(safe(format_args!("only this is published: {}", decision.published_answer.as_ref()?)))
}

/// In its colour, and padded to this width.
pub fn label(label: Label, width: usize) -> String {
    let style = match label {
        Label::Posted | Label::GoesByItself => GOOD,
        Label::NeedsYou | Label::Retracted => NOTE,
        Label::Draft | Label::Replaced | Label::Rejected | Label::Landed | Label::StaysLocal => DIM,
    };
    paint(style, format_args!("{label:width$}"))
}

fn headline(item: &ListedItem) -> String {
    let state = label(item.label, 15);
    let date = paint(DIM, item.at.strftime("%Y-%m-%d"));
    let revision = item.revision.filter(|&number| number > 1);
    let revision =
        revision.map(|it| paint(DIM, format_args!(", revision {it}"))).unwrap_or_default();
    format!("{}  {state} {date}  {}{revision}", paint(DIM, &item.id), title(item))
}

pub fn title(item: &ListedItem) -> String {
    let title = item.title.as_deref().unwrap_or("(text cleared)");
    match (item.kind, &item.answer) {
        (Kind::Plan, _) if item.status == Some(Status::Accepted) => {
            format!("{} (accepted)", paint(BOLD, title))
        }
        (Kind::Plan, _) => paint(BOLD, title),
        (Kind::Decision, Some(answer)) => safe(format_args!("{title} → {}", answer.title())),
        (Kind::Decision, None) => safe(title),
    }
}

/// Where it is posted, or why not and what to run.
pub fn whereabouts(item: &ListedItem) -> Vec<String> {
    let mut lines = Vec::new();
    for (sink, link) in &item.sent {
        lines.extend(link.comments.iter().map(safe));
        if link.comments.is_empty() {
            lines.push(format!("sent to {}", safe(sink)));
        }
    }
    lines.extend(item.reason.iter().map(safe));
    lines.extend(
        item.remedy.iter().map(|remedy| format!("{} {}", paint(DIM, "hint:"), safe(remedy))),
    );
    lines
}

fn in_full(item: &ListedItem) -> Result<()> {
    say!("{}", headline(item))?;
    let origin = format!(
        "from {} on {}, {:.0}",
        safe(&item.agent),
        term::branch_name(item.branch.as_deref()),
        item.at
    );
    let mut lines = vec![origin];
    lines.extend(item.route.iter().map(safe));
    lines.extend(whereabouts(item));
    lines.extend(published_part(item));
    lines.iter().try_for_each(|line| say!("{:10}{line}", ""))?;
    let texts = [&item.text, &item.question, &item.answer].into_iter().flatten();
    texts.into_iter().try_for_each(|text| say!("\n{}", safe(text)))
}

pub fn render(engine: &Engine) -> Result<()> {
    let update = engine.render()?;
    engine.config().blocker().iter().for_each(term::warning);
    if update.entries.is_empty() {
        term::aside("Nothing is stored for this branch.");
        return Ok(());
    }
    term::raw(plan_to_git_sinks::render(&update).as_bytes())
}
