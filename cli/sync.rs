//! `sync`: delivers now, and reports.

use std::time::{Duration, Instant};

use crate::args::Sync;
use crate::engine::host::deliver::{Errand, Outcome, Report};
use crate::engine::host::{Engine, Standing};
use crate::engine::{Entry, Receipt, Result};
use crate::term::{self, BOLD, GOOD, NOTE, paint, safe, say};

const LONGEST_WAIT: Duration = Duration::from_secs(3600);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// False if a sink failed.
pub fn sync(engine: &Engine, args: &Sync) -> Result<bool> {
    let errand = Errand::new(args.ids.clone(), args.all, args.pr, args.dry_run);
    let started = Instant::now();
    let mut reports = engine.deliver(&errand)?;
    if reports.is_empty() {
        return nothing_to_post(engine, args.all).map(|()| true);
    }
    let is_absent = |report: &Report| matches!(report.outcome, Outcome::Absent(_));
    let is_failure = |report: &Report| matches!(report.outcome, Outcome::Failed(_));
    reports.iter().try_for_each(print)?;
    if args.wait && reports.iter().any(is_absent) {
        term::aside("Waiting for it. Ctrl-C stops, and the queue stays.");
    }
    while args.wait && reports.iter().any(is_absent) {
        if started.elapsed() > LONGEST_WAIT {
            say!("Stopped waiting after an hour. The queue stays.")?;
            break;
        }
        // No lock is held here, so hooks go on as usual.
        std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_secs(2), LONGEST_PAUSE));
        reports = engine.deliver(&errand)?;
        reports.iter().filter(|report| !is_absent(report)).try_for_each(print)?;
    }
    Ok(!reports.iter().any(is_failure))
}

fn nothing_to_post(engine: &Engine, all: bool) -> Result<()> {
    say!("Nothing to post.")?;
    let listing = engine.show(all, false)?;
    let is_held = |state| matches!(state, Standing::Held | Standing::Pending | Standing::Queued);
    match listing.items.iter().chain(&listing.elsewhere).filter(|item| is_held(item.state)).count()
    {
        0 => Ok(()),
        held => say!(
            "  {} held: `plan-to-git show` says why, and what to run.",
            term::count(held, "item")
        ),
    }
}

fn print(report: &Report) -> Result<()> {
    let sink = safe(&report.sink);
    let place = |receipt: &Receipt| receipt.url.as_ref().map_or(sink.clone(), safe);
    match &report.outcome {
        Outcome::Sent(entries, receipt) => {
            say!("{} {} to {}", paint(GOOD, "Posted"), describe(entries), place(receipt))
        }
        Outcome::Found(entries, receipt) => {
            say!("{} {} at {}", paint(GOOD, "Found"), describe(entries), place(receipt))
        }
        Outcome::WouldSend(update) => {
            let target = if update.target.is_empty() { sink } else { safe(&update.target) };
            say!("Would post {} to {target}\n", describe(&update.entries))?;
            term::raw(plan_to_git_sinks::render(update).as_bytes())
        }
        Outcome::Absent(why) | Outcome::Held(why) => {
            let branch = term::branch_name(report.branch.as_deref());
            say!(
                "{} on {branch} for {sink}: {}",
                paint(NOTE, "Still queued"),
                term::explained(why, 2)
            )
        }
        Outcome::Failed(error) => {
            term::error(error);
            term::aside(format_args!(
                "The queue of {} is kept.",
                term::branch_name(report.branch.as_deref())
            ));
            Ok(())
        }
    }
}

/// As in `"Cache prices" and 2 decisions`.
fn describe(entries: &[Entry]) -> String {
    let plans: Vec<_> = entries.iter().filter_map(|entry| entry.plan.as_ref()).collect();
    let decisions = entries.iter().map(|entry| entry.decisions.len()).sum();
    let plans = match plans[..] {
        [] => None,
        [plan] => Some(format!("\"{}\"", paint(BOLD, &plan.title))),
        _ => Some(term::count(plans.len(), "plan")),
    };
    match (plans, decisions) {
        (Some(plans), 0) => plans,
        (Some(plans), _) => format!("{plans} and {}", term::count(decisions, "decision")),
        (None, 0) => "the comment of an earlier attempt".into(),
        (None, _) => term::count(decisions, "decision"),
    }
}
