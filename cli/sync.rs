//! `sync`: delivers now, and reports.

use crate::args::Sync;
use crate::control::NOTES_SINK;
use crate::engine::host::Engine;
use crate::engine::host::deliver::{DeliveryReport, Outcome, SyncOptions, describe};
use crate::engine::host::view::Label;
use crate::engine::{Error, Receipt, Result};
use crate::show;
use crate::term::{self, GOOD, paint, safe, say};

/// At most this many plans that are not posted are named.
const MAX_LISTED: usize = 5;

/// False if a sink failed.
pub fn sync(engine: &Engine, args: &Sync) -> Result<bool> {
    let options = SyncOptions {
        ids: args.ids.clone(),
        all: args.all,
        number: args.pr,
        dry_run: args.dry_run,
        will_wait: args.wait,
    };
    let (request, reports) = engine.sync(&options)?;
    if reports.is_empty() && !args.ids.is_empty() {
        say!("Nothing to post.")?;
        say!(
            "  What is posted stays where it is: `--pr N` posts it again, and `plan-to-git retract` takes it back."
        )?;
        return Ok(true);
    }
    let has_succeeded = report(engine, &reports)?;
    if !args.wait || !reports.iter().any(|report| matches!(report.outcome, Outcome::Absent(_))) {
        return Ok(has_succeeded);
    }
    term::aside("Waiting for it. Ctrl-C stops, and nothing is lost.");
    let Some(last) = engine.wait_for_pull_request(&request, print)? else {
        return say!("Stopped waiting after an hour. Nothing is lost.").map(|()| true);
    };
    if last.is_empty() {
        say!(
            "Stopped waiting: it was posted, held or dropped meanwhile. `plan-to-git show --all` says which."
        )?;
    }
    Ok(!has_failure(&last))
}

/// Prints what a delivery has done, or that it had nothing to do. False if a sink failed.
pub fn report(engine: &Engine, reports: &[DeliveryReport]) -> Result<bool> {
    if reports.is_empty() {
        say!("Nothing to post.")?;
        let waiting = engine.waiting_plans()?;
        if !waiting.is_empty() {
            show::list(&waiting[..waiting.len().min(MAX_LISTED)])?;
        }
        if waiting.len() > MAX_LISTED {
            say!(
                "  and {} more, which `plan-to-git show --all` lists",
                waiting.len() - MAX_LISTED
            )?;
        }
    }
    print_all(reports)
}

/// False if a sink failed.
pub fn print_all(reports: &[DeliveryReport]) -> Result<bool> {
    reports.iter().try_for_each(print)?;
    Ok(!has_failure(reports))
}

fn has_failure(reports: &[DeliveryReport]) -> bool {
    reports
        .iter()
        .any(|report| matches!(report.outcome, Outcome::Failed(_) | Outcome::CannotDelete))
}

fn print(report: &DeliveryReport) -> Result<()> {
    let sink = safe(&report.sink);
    let branch = term::branch_name(report.branch.as_deref());
    let place = |receipt: &Receipt| receipt.url.as_ref().map_or(sink.clone(), safe);
    let or_sink = |target: &str| if target.is_empty() { sink.clone() } else { safe(target) };
    let not_posted = |label, why| {
        say!("Not posted on {branch} ({}): {}", show::label(label, 0), term::explained(why, 2))
    };
    match &report.outcome {
        Outcome::Sent(entries, receipt) => {
            say!("{} {} to {}", paint(GOOD, "Posted"), safe(describe(entries)), place(receipt))
        }
        Outcome::Found(entries, receipt) => {
            say!("{} {} at {}", paint(GOOD, "Found"), safe(describe(entries)), place(receipt))
        }
        Outcome::WouldSend(update) => {
            say!(
                "Would post {} to {}\n",
                safe(describe(&update.entries)),
                or_sink(&update.target)
            )?;
            term::raw(plan_to_git_sinks::render(update).as_bytes())
        }
        Outcome::Deleted(commit, _) if report.sink == NOTES_SINK => {
            say!("{} it from the note on {}", paint(GOOD, "Deleted"), safe(commit))
        }
        Outcome::Deleted(target, receipts) if receipts.is_empty() => {
            say!("No comment was left to delete on {}", or_sink(target))
        }
        Outcome::Deleted(target, receipts) => {
            say!(
                "{} {} from {}",
                paint(GOOD, "Deleted"),
                term::count(receipts.len(), "comment"),
                or_sink(target)
            )
        }
        Outcome::CannotDelete => {
            let error = Error::new(format!("`{}` cannot take a message back", report.sink));
            term::error(&error.hint("delete the message by hand"));
            Ok(())
        }
        Outcome::Absent(why) => not_posted(Label::GoesByItself, why),
        Outcome::Held(why) => not_posted(Label::NeedsYou, why),
        Outcome::Failed(error) => {
            term::error(error);
            term::aside(format_args!("The plans of {branch} are kept."));
            Ok(())
        }
    }
}
