//! `import` and its short forms.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::args::Import;
use crate::engine::Result;
use crate::engine::host::config::Delivery;
use crate::engine::host::import::{ImportOptions, ImportReport, MAX_COMMENTS};
use crate::engine::host::{Engine, Kind};
use crate::term::{self, count, say};
use crate::{show, sync};

const MAX_WARNINGS: usize = 10;
const FILES_PER_UPDATE: usize = 50;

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

fn read(engine: &Engine, source: &str, args: &Import) -> Result<ImportReport> {
    let is_watched = io::stderr().is_terminal();
    let count = AtomicUsize::new(0);
    let progress = &|total: usize| {
        let done = 1 + count.fetch_add(1, Ordering::Relaxed);
        if is_watched && done.is_multiple_of(FILES_PER_UPDATE) {
            term::status(format_args!("Reading sessions: {done} of {total}"));
        }
    };
    let report = engine.import(
        source,
        &ImportOptions { decisions: args.decisions, dry_run: args.dry_run, progress },
    );
    if is_watched {
        term::status("");
    }
    report
}
