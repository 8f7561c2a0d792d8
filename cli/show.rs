//! The commands that look at the store or take from it: `show`, `render`, `drop` and `clear`.

use crate::args::Show;
use crate::engine::host::view::{Listed, Listing};
use crate::engine::host::{Engine, Kind, Standing};
use crate::engine::{Error, Result, Status};
use crate::term::{self, BOLD, DIM, GOOD, NOTE, paint, safe, say};

pub fn show(engine: &Engine, args: &Show) -> Result<()> {
    if let Some(id) = &args.id {
        let item = engine.item(id)?;
        return if args.json { term::json(&item) } else { item.iter().try_for_each(in_full) };
    }
    let listing = engine.show(args.all, args.json)?;
    if args.json {
        return term::json(&listing);
    }
    let Listing { branch, mut items, elsewhere, problems } = listing;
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
    if !elsewhere.is_empty() {
        say!("\nHeld elsewhere:")?;
        list(&elsewhere)?;
    }
    for problem in problems {
        say!("\n{} {}", paint(NOTE, "Problem:"), term::explained(&problem, 2))?;
    }
    Ok(())
}

/// Items in a row that stand alike share one explanation.
fn list(items: &[Listed]) -> Result<()> {
    let mut lines = Vec::new();
    for run in items.chunk_by(|a, b| whereabouts(a) == whereabouts(b)) {
        lines.extend(run.iter().map(|item| format!("  {}", headline(item))));
        lines.extend(whereabouts(&run[0]).iter().map(|line| format!("{:12}{line}", "")));
    }
    say!("{}", lines.join("\n"))
}

pub fn headline(item: &Listed) -> String {
    let (style, state) = match item.state {
        Standing::Posted => (GOOD, "posted"),
        Standing::Queued => (NOTE, "queued"),
        Standing::Held => (NOTE, "held"),
        Standing::Pending => (NOTE, "pending"),
        Standing::Waiting => (DIM, "waiting"),
        Standing::Superseded => (DIM, "superseded"),
        Standing::Rejected => (DIM, "rejected"),
    };
    format!(
        "{}  {} {}",
        paint(DIM, &item.id),
        paint(style, format_args!("{state:10}")),
        title(item)
    )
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
fn whereabouts(item: &Listed) -> Vec<String> {
    let links =
        item.sent.iter().map(|(sink, link)| link.url.clone().unwrap_or(format!("sent to {sink}")));
    let remedy =
        item.remedy.as_ref().map(|remedy| format!("{} {}", paint(DIM, "hint:"), safe(remedy)));
    links.chain(item.reason.clone()).map(safe).chain(remedy).collect()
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

pub fn drop(engine: &Engine, ids: &[String]) -> Result<()> {
    for (id, title) in ids.iter().zip(engine.drop_items(ids)?) {
        say!("Dropped {} {}", safe(id), paint(BOLD, title.as_deref().unwrap_or_default()))?;
    }
    Ok(())
}

pub fn clear(engine: &Engine, yes: bool) -> Result<()> {
    if !yes {
        return Err(Error::new(
            "this removes every stored plan and decision, posted or not, on every branch",
        )
        .hint("confirm with `plan-to-git clear --yes`"));
    }
    let cleared = term::count(engine.clear()?, "item");
    say!("Cleared {cleared}. The record of what was sent stays, so nothing is posted twice.")
}
