//! The commands by which the author overrules the agent: `add`, `edit`, `hold`, `retract`, `drop`
//! and `clear`.

mod add;
mod edit;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

pub use self::add::{Added, MAX_FILE_MIB};
use super::deliver::{Asker, DeliveryReport, DeliveryRequest, Outcome, Selection};
use super::status::RepoStatus;
use super::view::{Detail, ListedItem, Lister};
use crate::config::Delivery;
use crate::ledger::{GitLocation, Hold, Item, Ledger, Leftovers, Plan, Publication, short_id};
use crate::store::Store;
use crate::{Engine, Error, Result};

/// What `retract` or `edit` has done.
pub struct Takedown {
    /// The items that were named: as they stood before a retraction, or stand after an edit.
    pub items: Vec<ListedItem>,
    /// The sinks that have a text and no message to delete.
    pub beyond_reach: Vec<String>,
    /// The ids of other items that lose their comment, and have no text to post again.
    pub lost: Vec<String>,
    /// The ids of items that are not posted again, since a part was cut from their comment.
    pub cut: Vec<String>,
    /// The ids of other versions that stay posted, and may say the same.
    pub other_versions: Vec<String>,
    pub reports: Vec<DeliveryReport>,
}

/// What `clear` has done.
pub struct Cleared {
    pub items: usize,
    /// The addresses of the comments that stay.
    pub comments: Vec<String>,
}

impl Engine {
    /// Holds items, or with none all that the branch has and gets. Returns them as they stand then.
    pub fn hold(&self, prefixes: &[String]) -> Result<Vec<ListedItem>> {
        self.change_holds(prefixes, |ledger, ids, here| match ids {
            [] => ledger.hold_branch(here),
            ids => ledger.hold(ids, Hold::User),
        })
    }

    /// Undoes [`Self::hold`], and ends a request in plain words.
    pub fn hold_off(&self, prefixes: &[String]) -> Result<Vec<ListedItem>> {
        if prefixes.is_empty() {
            self.store()?.renew_imported(&self.here()?)?;
        }
        let items = self.change_holds(prefixes, |ledger, ids, here| match ids {
            [] => ledger.hold_off_branch(here),
            ids => ledger.hold_off(ids),
        })?;
        self.resume_delivery()?;
        Ok(items)
    }

    fn change_holds(
        &self,
        prefixes: &[String],
        change: impl FnOnce(&mut Ledger, &[String], &GitLocation),
    ) -> Result<Vec<ListedItem>> {
        let store = self.store()?;
        if prefixes.is_empty() {
            // A hold must not fail with git. Routing applies it to the plans that it brings later.
            let _ = self.route(&store);
        }
        let here = self.here()?;
        let named = store.update_named(prefixes, |ledger| {
            let ids = ledger.resolve(prefixes)?;
            change(ledger, &ids, &here);
            Ok(with_plans(ledger, &ids))
        })?;
        Ok(self.list_named(&named))
    }

    /// The watcher ends when all that is left is held, so the end of a hold has to start it again.
    fn resume_delivery(&self) -> Result<()> {
        if self.delivery() == Delivery::Background { self.spawn_delivery() } else { Ok(()) }
    }

    /// Deletes every comment that holds these items' text, and posts again what shared them.
    pub fn retract(&self, prefixes: &[String]) -> Result<Takedown> {
        let (before, leftovers) = self.store()?.update_whole(|ledger| {
            let ids = ledger.resolve(prefixes)?;
            let before = with_plans(ledger, &ids);
            Ok((before, ledger.retract(&ids)))
        })?;
        Ok(Takedown { items: self.list_named(&before), ..self.take_down(leftovers)? })
    }

    /// Deletes the messages that the ledger has marked. That must not wait for git or for a broken
    /// rule, so this does not route.
    fn take_down(&self, leftovers: Leftovers) -> Result<Takedown> {
        let store = self.store()?;
        let request = DeliveryRequest::new(Asker::Person, Selection::Repairs);
        let before = store.read()?;
        let mut reports = self.deliver(&store, &before, &request)?;
        let after = store.read()?;
        reports.extend(sinks_not_tried(&after, &reports));
        let was_to_return =
            |id: &str| before.item(id).is_some_and(|(_, it)| it.is_to_be_replaced());
        let cut = after.items().map(|(_, item)| item).filter(|it| it.was_cut_on_forge());
        let shortened = |ids: &[String]| ids.iter().map(|id| short_id(id).to_owned()).collect();
        Ok(Takedown {
            items: Vec::new(),
            beyond_reach: leftovers.beyond_reach.into_iter().collect(),
            lost: shortened(&leftovers.lost),
            cut: cut
                .filter(|it| was_to_return(it.id()))
                .map(|it| short_id(it.id()).into())
                .collect(),
            other_versions: shortened(&leftovers.other_versions),
            reports,
        })
    }

    /// Forgets items for good, all or none. Returns them as they stood before.
    pub fn drop_items(&self, prefixes: &[String]) -> Result<Vec<ListedItem>> {
        let store = self.store()?;
        let before = store.update_whole(|ledger| {
            let ids = ledger.resolve(prefixes)?;
            let before = with_plans(ledger, &ids);
            ledger.drop_items(&ids);
            Ok(before)
        })?;
        self.discard_traces(&store)?;
        store.discard_drafts()?;
        Ok(self.list_named(&before))
    }

    /// Removes all stored text. The record of what was sent stays.
    pub fn clear(&self) -> Result<Cleared> {
        let store = self.store()?;
        let cleared = store.update_whole(|ledger| {
            let items = || ledger.items().map(|(_, item)| item);
            let messages = items().flat_map(Item::publications).flat_map(Publication::messages);
            let comments: BTreeSet<_> =
                messages.filter_map(|message| message.url.clone()).collect();
            let count = items().filter(|item| item.text().is_some()).count();
            ledger.clear(Timestamp::now());
            Ok(Cleared { items: count, comments: comments.into_iter().collect() })
        })?;
        self.discard_traces(&store)?;
        store.discard_drafts()?;
        Ok(cleared)
    }

    /// Removes the messages and side files that may quote a text which has to go.
    pub(super) fn discard_traces(&self, store: &Store) -> Result<()> {
        self.status()?.update(RepoStatus::forget_messages);
        store.discard_traces()
    }

    fn list_named(&self, named: &[(Plan, Item)]) -> Vec<ListedItem> {
        let lister = Lister::new(self);
        named.iter().map(|(plan, item)| lister.listed(plan, item, Detail::Titles)).collect()
    }
}

/// Copies of these items, to be listed once the lock is free, since that runs the redactors.
fn with_plans(ledger: &Ledger, ids: &[String]) -> Vec<(Plan, Item)> {
    let items = ids.iter().filter_map(|id| ledger.item(id));
    items.map(|(plan, item)| (plan.clone(), item.clone())).collect()
}

/// A failure for each sink that still has a message to delete, and has not said why.
fn sinks_not_tried(ledger: &Ledger, reports: &[DeliveryReport]) -> Vec<DeliveryReport> {
    let mut left = BTreeMap::new();
    for (plan, item) in ledger.items() {
        for publication in item.publications().iter().filter(|it| it.is_to_be_deleted()) {
            left.insert(publication.sink(), (plan.branch(), publication.target()));
        }
    }
    for report in reports.iter().filter(|report| report.has_failed()) {
        left.remove(report.sink.as_str());
    }
    let failure = |(sink, (branch, target)): (&str, (Option<&str>, &str))| {
        let why = format!("`{sink}` is not in use here, so its comment on {target} remains");
        let hint =
            "put it back in `sinks` in plugins.toml and see that it has a remote and a login";
        let outcome = Outcome::Failed(Error::new(why).hint(hint));
        DeliveryReport { sink: sink.to_owned(), branch: branch.map(str::to_owned), outcome }
    };
    left.into_iter().map(failure).collect()
}
