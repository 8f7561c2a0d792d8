//! Takes text out of the store again. The record of what was sent always stays.

use std::collections::HashSet;

use crate::state::Item;
use crate::{Engine, Redacted, Result};

impl Engine {
    /// Forgets items for good, all or none. Returns their titles.
    pub fn drop_items(&self, prefixes: &[String]) -> Result<Vec<Option<Redacted>>> {
        let store = self.store()?;
        let titles = store.update(|state| {
            let named = prefixes.iter().map(|id| state.find(id)).collect::<Result<Vec<_>>>()?;
            let named: Vec<_> = named.into_iter().map(|index| state.items[index].clone()).collect();
            // A plan that was returned to is stored twice.
            for item in &mut state.items {
                if named.iter().any(|named| named.identity == item.identity) {
                    item.erase_text();
                    item.attempts.clear();
                    item.dropped = true;
                }
            }
            Ok(named.iter().map(Item::title).collect())
        })?;
        store.discard_traces()?;
        Ok(titles)
    }

    /// Removes all stored text. Returns how many items had any.
    pub fn clear(&self) -> Result<usize> {
        let store = self.store()?;
        let count = store.update(|state| {
            let count = state.items.iter().filter(|item| item.text.is_some()).count();
            state.sessions.clear();
            // The versions before a remembered one are remembered too, or an import would take
            // them for news.
            let is_remembered =
                |it: &Item| it.dropped || !it.sent.is_empty() || !it.attempts.is_empty();
            let mut kept = HashSet::new();
            for thread in state.threads() {
                let versions = thread.versions.iter().rev().skip_while(|it| !is_remembered(it));
                kept.extend(versions.map(|item| item.id.clone()));
            }
            state.items.retain(|item| is_remembered(item) || kept.contains(&item.id));
            state.items.iter_mut().for_each(Item::erase_text);
            Ok(count)
        })?;
        store.discard_traces()?;
        Ok(count)
    }
}
