//! The commands that look at the store: `show` and `render`.

use std::collections::BTreeSet;

use crate::args::Show;
use crate::engine::host::view::{Listed, Listing};
use crate::engine::host::{DeliveryState, Engine, Kind};
use crate::engine::{Result, Status};
use crate::term::{self, BOLD, DIM, GOOD, NOTE, paint, safe, say};

/// So many other branches are named.
const MAX_BRANCHES: usize = 3;

pub fn show(engine: &Engine, args: &Show) -> Result<()> {
    if let Some(id) = &args.id {
        let item = engine.item(id)?;
        return if args.json { term::json(&item) } else { item.iter().try_for_each(in_full) };
    }
    let listing = engine.show(args.all, args.json)?;
    if args.json {
        return term::json(&listing);
    }
    let Listing { branch, held, mut items, elsewhere, problems } = listing;
    if items.is_empty() {
        let place =
            if args.all { "any branch".into() } else { term::branch_name(branch.as_deref()) };
        say!("Nothing is stored for {place}.")?;
    }
    if items.is_empty() && elsewhere.is_empty() {
        say!(
            "  `plan-to-git doctor` checks the hook, and `plan-to-git import --help` tells how to backfill."
        )?;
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

/// One line, however many plans wait on other branches.
fn summary_of_elsewhere(plans: &[Listed]) -> String {
    if let [plan] = plans {
        let branch = term::branch_name(plan.branch.as_deref());
        let reason = safe(plan.reason.as_deref().unwrap_or_default());
        let remedy = plan.remedy.as_ref().map(|remedy| format!(" {remedy}.")).unwrap_or_default();
        return format!("{} waits elsewhere, on {branch}: {reason}.{remedy}", title(plan));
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

/// Items in a row that stand alike share one explanation.
pub fn list(items: &[Listed]) -> Result<()> {
    let mut lines = Vec::new();
    for run in items.chunk_by(|a, b| whereabouts(a) == whereabouts(b)) {
        lines.extend(run.iter().map(|item| format!("  {}", headline(item))));
        lines.extend(whereabouts(&run[0]).iter().map(|line| format!("{:12}{line}", "")));
    }
    say!("{}", lines.join("\n"))
}

pub fn headline(item: &Listed) -> String {
    let (style, state) = match item.state {
        DeliveryState::Posted => (GOOD, "posted"),
        DeliveryState::Queued => (NOTE, "queued"),
        DeliveryState::Held => (NOTE, "held"),
        DeliveryState::Retracted => (NOTE, "retracted"),
        DeliveryState::Pending => (NOTE, "pending"),
        DeliveryState::Waiting => (DIM, "waiting"),
        DeliveryState::Superseded => (DIM, "superseded"),
        DeliveryState::Rejected => (DIM, "rejected"),
    };
    let state = paint(style, format_args!("{state:10}"));
    let date = paint(DIM, item.at.strftime("%Y-%m-%d"));
    let revision =
        item.revision.map(|it| paint(DIM, format_args!(", revision {it}"))).unwrap_or_default();
    format!("{}  {state} {date}  {}{revision}", paint(DIM, &item.id), title(item))
}

pub fn title(item: &Listed) -> String {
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
pub fn whereabouts(item: &Listed) -> Vec<String> {
    let mut lines = Vec::new();
    for (sink, link) in &item.sent {
        lines.extend(link.comments.iter().map(safe));
        if link.comments.is_empty() {
            lines.push(format!("sent to {}", safe(sink)));
        }
    }
    lines.extend(item.route.iter().chain(&item.reason).map(safe));
    lines.extend(
        item.remedy.iter().map(|remedy| format!("{} {}", paint(DIM, "hint:"), safe(remedy))),
    );
    lines
}

fn in_full(item: &Listed) -> Result<()> {
    say!("{}", headline(item))?;
    let origin = format!(
        "from {} on {}, {:.0}",
        safe(&item.agent),
        term::branch_name(item.branch.as_deref()),
        item.at
    );
    [origin].into_iter().chain(whereabouts(item)).try_for_each(|line| say!("{:10}{line}", ""))?;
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
