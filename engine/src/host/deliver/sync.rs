//! `sync`, and the delivery that follows an import: the user wants plans posted now.

use std::collections::BTreeSet;

use super::{Asker, DeliveryReport, DeliveryRequest, Selection};
use crate::ledger::{Action, GitLocation, Insistence, Item, Ledger};
use crate::{Engine, Result, Role};

/// What `sync` was asked to do.
#[derive(Clone, Debug, Default)]
pub struct SyncOptions {
    /// Only these items, which are first brought to the current branch.
    pub ids: Vec<String>,
    /// Every branch, not just the current one.
    pub all: bool,
    /// The pull request that the user named.
    pub number: Option<u64>,
    pub dry_run: bool,
    /// The request will be repeated until there is a pull request.
    pub will_wait: bool,
}

impl Engine {
    /// Posts now. The request that it returns means the same plans, whatever is checked out later.
    pub fn sync(&self, options: &SyncOptions) -> Result<(DeliveryRequest, Vec<DeliveryReport>)> {
        self.config.ensure_posting_allowed()?;
        let store = if options.dry_run { self.store()?.in_memory()? } else { self.store()? };
        let here = self.here()?;
        let mut request = DeliveryRequest::new(Asker::Person, Selection::All);
        request.number = options.number;
        request.dry_run = options.dry_run;
        request.is_sync = true;
        if options.ids.is_empty() {
            store.renew_imported(&here)?;
            let ledger = self.route(&store)?.ledger;
            request.insistence = Insistence::WithHeld;
            if !options.all {
                request.selection = plans_at(&ledger, &here);
            }
            if options.will_wait {
                // What is due now is set free. A later draft or hold counts.
                let due = self.unsent_and_due(&ledger, &request);
                store.update(|ledger| {
                    ledger.release_due_items(&due);
                    Ok(())
                })?;
                request.insistence = Insistence::WithoutWork;
            }
        } else {
            self.route(&store)?;
            request.selection = store.update_named(&options.ids, |ledger| {
                let ids = ledger.resolve(&options.ids)?;
                ids.iter().try_for_each(|id| ledger.release(id, &here))?;
                Ok(Selection::Named(ids.into_iter().collect()))
            })?;
        }
        let reports = self.deliver(&store, &store.read()?, &request)?;
        Ok((request, reports))
    }

    /// Posts the current branch's plans, as `sync` does, but none that are held for `sync`.
    pub fn sync_after_import(&self) -> Result<Vec<DeliveryReport>> {
        self.config.ensure_posting_allowed()?;
        let store = self.store()?;
        let ledger = self.route(&store)?.ledger;
        let mut request = DeliveryRequest::new(Asker::Person, plans_at(&ledger, &self.here()?));
        request.insistence = Insistence::WithDrafts;
        self.deliver(&store, &ledger, &request)
    }

    /// The ids of the items that a request would post for the first time.
    fn unsent_and_due<'a>(
        &self,
        ledger: &'a Ledger,
        request: &DeliveryRequest,
    ) -> BTreeSet<&'a str> {
        let policy = self.policy(request.insistence);
        let sinks = self.config.active(Role::Sink);
        let mut ids = BTreeSet::new();
        for plan in ledger.plans().iter().filter(|plan| request.covers(plan)) {
            for sink in &sinks {
                if let Action::Send(due) = plan.next_action(sink, policy) {
                    ids.extend(due.items().filter(|item| !item.is_posted()).map(Item::id));
                }
            }
        }
        ids
    }
}

fn plans_at(ledger: &Ledger, location: &GitLocation) -> Selection {
    let plans = ledger.plans().iter().filter(|plan| plan.is_at(location));
    Selection::PlansOf(plans.filter_map(|plan| Some(plan.lead()?.id().to_owned())).collect())
}
