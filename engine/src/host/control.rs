//! The commands by which the author overrules the agent: `add`, `edit`, `hold`, `retract`, `drop`
//! and `clear`.

mod add;
mod edit;

use std::collections::BTreeSet;

use jiff::Timestamp;

pub use self::add::{Added, MAX_FILE_MIB};
use super::deliver::{DeliveryRequest, Report, Trigger};
use super::view::{Forge, Listed, Lister};
use crate::config::Delivery;
use crate::ledger::{Hold, Item, Ledger, Publication, short_id};
use crate::{Engine, Result, routing};

/// What `retract` has done.
pub struct Retraction {
    /// The items as they stood before.
    pub items: Vec<Listed>,
    /// The sinks that have a text and no message to delete.
    pub beyond_reach: Vec<String>,
    /// The ids of other items that lose their comment, and have no text to post again.
    pub lost: Vec<String>,
    pub reports: Vec<Report>,
}

/// What `clear` has done.
pub struct Cleared {
    pub items: usize,
    /// The addresses of the comments that stay.
    pub comments: Vec<String>,
}

impl Engine {
    /// Holds items for `sync`, or with `is_off` lifts that. Returns them as they stand then.
    pub fn hold(&self, prefixes: &[String], is_off: bool) -> Result<Vec<Listed>> {
        let store = self.store()?;
        self.route(&store)?;
        let here = routing::here(self.repo()?, Timestamp::now());
        let ids = store.update_whole(|ledger| {
            let ids = ledger.resolve(prefixes)?;
            match (ids.is_empty(), is_off) {
                (true, false) => ledger.hold_branch(&here),
                (true, true) => ledger.lift_branch_hold(&here),
                (false, false) => ledger.hold(&ids, Hold::User),
                (false, true) => ledger.lift_holds(|id| ids.iter().any(|it| it == id), Hold::User),
            }
            Ok(ids)
        })?;
        if is_off && self.delivery() == Delivery::Background {
            self.spawn_delivery()?;
        }
        self.list_ids(&store.read_whole()?, &ids)
    }

    /// Deletes every comment that holds these items' text, and posts again what shared them.
    pub fn retract(&self, prefixes: &[String]) -> Result<Retraction> {
        let store = self.store()?;
        let before = store.read_whole()?;
        let ids = before.resolve(prefixes)?;
        let retracted = store.update_whole(|ledger| Ok(ledger.retract(&ids)))?;
        Ok(Retraction {
            items: self.list_ids(&before, &ids)?,
            beyond_reach: retracted.beyond_reach,
            lost: retracted.lost.iter().map(|id| short_id(id).to_owned()).collect(),
            reports: self.repair()?,
        })
    }

    /// Taking text down must not wait for git or for a broken rule, so this does not route.
    fn repair(&self) -> Result<Vec<Report>> {
        let store = self.store()?;
        self.deliver(&store, &store.read()?, &DeliveryRequest::new(Trigger::Repair, None))
    }

    /// Forgets items for good, all or none. Returns them as they stood before.
    pub fn drop_items(&self, prefixes: &[String]) -> Result<Vec<Listed>> {
        let store = self.store()?;
        let before = store.read_whole()?;
        let ids = before.resolve(prefixes)?;
        store.update_whole(|ledger| {
            ledger.drop_items(&ids);
            Ok(())
        })?;
        store.discard_traces()?;
        self.list_ids(&before, &ids)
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
        store.discard_traces()?;
        Ok(cleared)
    }

    fn list_ids(&self, ledger: &Ledger, ids: &[String]) -> Result<Vec<Listed>> {
        let here = routing::here(self.repo()?, Timestamp::now());
        let lister = Lister::new(self, &here, Forge::Leave);
        let items = ids.iter().filter_map(|id| ledger.item(id));
        Ok(items.map(|(plan, item)| lister.listed(plan, item, false)).collect())
    }
}
