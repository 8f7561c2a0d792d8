//! `import` and its short forms.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::args::Import;
use crate::engine::Result;
use crate::engine::host::config::Delivery;
use crate::engine::host::import::{MAX_COMMENTS, Options, Report};
use crate::engine::host::{Engine, Kind};
use crate::term::{self, count, say};
use crate::{show, sync};

const MAX_WARNINGS: usize = 10;

/// False if the sync that follows failed.
pub fn import(engine: &Engine, source: &str, args: &Import) -> Result<bool> {
    let report = read(engine, source, args)?;
    report.skipped.iter().take(MAX_WARNINGS).for_each(term::warning);
    let lines: Vec<_> =
        report.added.iter().map(|item| format!("  {}\n", show::title(item))).collect();
    let plans = report.added.iter().filter(|item| item.kind == Kind::Plan).count();
    let decisions = count(report.added.len() - plans, "decision");
    say!(
        "{}Found {} in {} of this repository. {} {}{}. Skipped {} known, {} from other branches, {} unreadable.",
        lines.concat(),
        count(report.plans, "plan"),
        count(report.sessions, "session"),
        if args.dry_run { "Would add" } else { "Added" },
        count(plans, "plan"),
        if args.decisions { format!(" and {decisions}") } else { String::new() },
        report.plans.saturating_sub(plans + report.elsewhere),
        report.elsewhere,
        report.skipped.len(),
    )?;
    if let Some(comments) = report.held_comments {
        say!(
            "That makes about {comments} comments, and more than {MAX_COMMENTS} are held for your word."
        )?;
        say!("  `plan-to-git sync` posts them all, and `plan-to-git sync ID` one.")?;
        return Ok(true);
    }
    if args.dry_run {
        return Ok(true);
    }
    if engine.config().pipeline.delivery == Delivery::Manual {
        return say!("Delivery is manual: `plan-to-git sync` posts.").map(|()| true);
    }
    sync::report(engine, &engine.sync_after_import()?)
}

fn read(engine: &Engine, source: &str, args: &Import) -> Result<Report> {
    // It draws nothing unless stderr is a terminal.
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    if let Ok(style) = ProgressStyle::with_template("Reading sessions {bar:30} {pos}/{len}") {
        bar.set_style(style);
    }
    let progress = &|total: usize| {
        bar.set_length(total as u64);
        bar.inc(1);
    };
    engine.import(source, &Options { decisions: args.decisions, dry_run: args.dry_run, progress })
}
