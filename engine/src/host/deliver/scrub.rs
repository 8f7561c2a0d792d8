//! Lets today's rules over the current branch's queue, in the file and in its copies.
//!
//! Other branches are left alone: a stranger's rule must not be able to wipe their plans.

use std::collections::{HashMap, HashSet};

use crate::state::{Place, State, Text};
use crate::store::Store;
use crate::{Engine, Redacted, Result};

impl Engine {
    /// The redactors run on `state`, outside the lock, since an external one may be slow.
    pub(super) fn scrub(&self, store: &Store, state: &State, here: &Place) -> Result<()> {
        let sinks = self.sinks(false);
        let threads = state.threads();
        let items = threads
            .iter()
            .flat_map(|thread| thread.items().map(move |item| (item, thread.home_of(item))));
        let queue: Vec<_> = items
            .filter(|(item, home)| home.place.is_at(here) && !item.is_posted(&sinks))
            .map(|(item, _)| item)
            .collect();
        let open = state.sessions.values().filter_map(|talk| talk.question.as_ref());
        let open =
            open.filter(|question| question.branch == here.branch).map(|question| &question.text);

        let mut changes: HashMap<&str, Redacted> = HashMap::new();
        for text in queue.iter().flat_map(|item| item.text.iter().chain(&item.question)).chain(open)
        {
            let clean = self.redaction().redact(text)?;
            if clean != **text {
                changes.insert(text, clean);
            }
        }
        if changes.is_empty() && !queue.iter().any(|item| item.unchecked) {
            return Ok(());
        }
        let ids: HashSet<_> = queue.iter().map(|item| &item.id).collect();
        let replace = |text: &mut Text| {
            changes.get(&***text).into_iter().for_each(|clean| *text = clean.clone().into())
        };
        store.update(|state| {
            for item in state.items.iter_mut().filter(|item| ids.contains(&item.id)) {
                item.text.iter_mut().chain(&mut item.question).for_each(replace);
                item.unchecked = false;
            }
            let open = state.sessions.values_mut().filter_map(|talk| talk.question.as_mut());
            open.filter(|it| it.branch == here.branch)
                .for_each(|question| replace(&mut question.text));
            Ok(())
        })?;
        store.discard_traces()
    }
}
