//! Backfills the current branch from an agent's history.

mod locator;
mod reader;

use std::collections::HashSet;

use jiff::Timestamp;

use self::locator::EventLocator;
use self::reader::HistoryReader;
use super::view::{Detail, ListedItem, Lister};
use crate::git::reflogs::Reflogs;
use crate::ledger::{Hold, Insistence, Item, Kind, Ledger, Plan, StepKind};
use crate::{Engine, Error, Result, routing};

/// An import that would make more comments leaves them to `sync`.
pub const MAX_COMMENTS: usize = 5;
/// About what a comment holds, on the forge that takes least.
const COMMENT_BYTES: usize = 60_000;
/// About what a comment adds to each plan or decision.
const FRAME_BYTES: usize = 300;

pub struct ImportOptions<'a> {
    /// Also take the answers to the question tool.
    pub decisions: bool,
    pub dry_run: bool,
    /// Called for each file that is done, with the number of files.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

#[derive(Default)]
pub struct ImportReport {
    /// The sessions of this repository.
    pub sessions: usize,
    /// The different plans in them, on any branch.
    pub plans: usize,
    /// How many of those belong elsewhere.
    pub elsewhere: usize,
    pub added: Vec<ListedItem>,
    /// About how many comments the additions would make, if that is too many to post unasked.
    pub held_comments: Option<usize>,
    /// The files and lines that could not be read.
    pub skipped: Vec<Error>,
}

impl Engine {
    pub fn import(&self, source: &str, options: &ImportOptions) -> Result<ImportReport> {
        let repo = self.repo()?;
        if self.ignores(source) {
            let left_out = Error::new(format!("source `{source}` is not in the pipeline"));
            return Err(self
                .config
                .blocker()
                .unwrap_or(left_out.hint("add it to `sources` in plugins.toml")));
        }
        let store = if options.dry_run { self.store()?.in_memory()? } else { self.store()? };
        let imported = HistoryReader::read(self, source, options)?;
        let mut report = ImportReport {
            sessions: imported.sessions.iter().map(|it| &it.session).collect::<HashSet<_>>().len(),
            plans: count_plans(
                imported.sessions.iter().flat_map(|it| &it.steps).map(|(_, step)| step),
            ),
            skipped: imported
                .skipped
                .into_iter()
                .map(|it| self.redaction().redact_error(it))
                .collect(),
            ..ImportReport::default()
        };
        let now = Timestamp::now();
        let here = routing::here(repo, now);
        let history =
            EventLocator::new(&Reflogs::new(repo.clone()), &here).place(imported.sessions);
        let steps = || history.iter().flat_map(|session| &session.steps);
        report.elsewhere = report.plans - count_plans(steps().map(|step| &step.kind));
        if steps().next().is_none() {
            return Ok(report);
        }

        // The new items stay held until routing has shown which of them belong here.
        let added = store.update_whole(|ledger| Ok(ledger.record_history(&history, now)))?;
        if added.is_empty() {
            return Ok(report);
        }
        let routed = self.route(&store).map(drop);
        let count_added = |ledger: &Ledger| {
            ledger
                .items()
                .filter(|(_, it)| it.kind() == Kind::Plan && added.contains(it.id()))
                .count()
        };
        let mut new_plans = Vec::new();
        store.update_and_archive(now, |ledger| {
            let before = count_added(ledger);
            ledger.remove_imported_elsewhere(&added, &here);
            report.elsewhere += before - count_added(ledger);
            report.held_comments =
                Some(self.estimate_comments(ledger, &added)).filter(|&it| it > MAX_COMMENTS);
            if report.held_comments.is_none() && routed.is_ok() {
                ledger.lift_hold(&Vec::from_iter(added.iter().cloned()), Hold::Imported);
            } else {
                ledger.leave_imported(&added);
            }
            let is_new = |plan: &&Plan| plan.items().iter().any(|it| added.contains(it.id()));
            new_plans.extend(ledger.plans().iter().filter(is_new).cloned());
        })?;
        routed?;
        // Listing runs the redactors, and a hook must not wait behind an external one.
        let items = new_plans.iter().flat_map(|plan| plan.items().iter().map(move |it| (plan, it)));
        let new_items = items.filter(|(_, item)| added.contains(item.id()));
        report.added = Lister::without_sinks(self).list(new_items, Detail::Titles);
        Ok(report)
    }

    /// Entries share a comment as long as they fit, and a longer one is split.
    fn estimate_comments(&self, ledger: &Ledger, added: &HashSet<String>) -> usize {
        let mut comments = 0;
        let mut room = 0;
        for plan in ledger.plans() {
            let Some(version) = plan.current(self.policy(Insistence::WithDrafts)) else { continue };
            let decisions = plan.items().iter().filter(|item| item.kind() == Kind::Decision);
            let new = decisions.chain([version]).filter(|item| added.contains(item.id()));
            let bytes: usize = new.flat_map(Item::texts).map(|text| text.len() + FRAME_BYTES).sum();
            if bytes > room {
                comments += bytes.div_ceil(COMMENT_BYTES);
                room = COMMENT_BYTES;
            }
            room = room.saturating_sub(bytes);
        }
        comments
    }
}

fn count_plans<'a>(steps: impl Iterator<Item = &'a StepKind>) -> usize {
    let hashes = steps.filter_map(|step| match step {
        StepKind::Plan(proposal) => Some(&proposal.input.hash),
        _ => None,
    });
    hashes.collect::<HashSet<_>>().len()
}
