//! Makes the entry that a sink sees out of a plan's stored items.

use std::collections::BTreeSet;

use crate::hash::hash;
use crate::ledger::{Attempt, Due, Item, Plan, Publication};
use crate::{Decision, Entry, Posted, Redacted, Result, Status};

/// An entry, and the items that count as sent once it is.
pub struct OutgoingEntry {
    pub entry: Entry,
    /// The version's first.
    pub ids: Vec<String>,
    /// It goes to this target even if it is posted elsewhere.
    pub is_owed: bool,
    revision: usize,
    /// The keys of the entry's `previous` version, and of the one that it returns to.
    previous_keys: Vec<String>,
    returned_keys: Vec<String>,
}

type Redact<'a> = &'a dyn Fn(&str) -> Result<Redacted>;

impl OutgoingEntry {
    /// Everything is redacted afresh, the earlier version for the diff included. Only versions at
    /// the same target count as earlier ones.
    pub fn pack(
        plan: &Plan,
        due: &Due,
        (sink, target): (&str, &str),
        branch: Option<&str>,
        redact: Redact,
    ) -> Result<Self> {
        let is_before = |version: &&Item| due.version.is_none_or(|due| due.id() != version.id());
        let earlier = plan.versions().take_while(is_before);
        let earlier: Vec<_> =
            earlier.filter_map(|it| Some((it, it.posted_at(sink, target)?))).collect();
        let previous = earlier.last().copied();
        let is_returned_to =
            |(earlier, _): &(&Item, _)| due.version.is_some_and(|it| it.is_same_as(earlier));
        let returned = earlier.iter().copied().find(is_returned_to);

        let mut entry = Entry {
            key: String::new(),
            earlier_keys: Vec::new(),
            agent: redact(due.items().next().map_or("", Item::agent))?,
            branch: branch.map(redact).transpose()?,
            commit: plan.origin().commit.clone(),
            decisions: Vec::new(),
            plan: None,
            previous: previous.map(|it| posted(it, redact)).transpose()?,
            returns_to: returned.map(|it| posted(it, redact)).transpose()?,
            work: None,
            link: None,
            files: Vec::new(),
        };
        for item in &due.decisions {
            if let (Some(question), Some(answer)) = (item.question(), item.text()) {
                let during_work = item.is_from_work();
                entry.decisions.push(Decision {
                    question: redact(question)?,
                    answer: redact(answer)?,
                    during_work,
                });
            }
        }
        let mut revision = entry.previous.as_ref().map_or(0, |previous| previous.revision);
        if let Some((version, text)) = due.version.and_then(|it| Some((it, it.text()?))) {
            let text = redact(text)?;
            // Another secret in the same place makes no new version.
            if entry.previous.as_ref().is_none_or(|it| it.text.as_ref() != Some(&text)) {
                revision += 1;
            }
            let accepted = version.status() == Some(Status::Accepted);
            entry.plan = Some(crate::Plan { title: text.title(), text, revision, accepted });
        }
        entry.key = key(&entry);
        let publications = due.items().take(1).flat_map(Item::publications);
        let tried = publications.filter(|it| it.is_at(sink, target)).flat_map(Publication::keys);
        entry.earlier_keys = tried.filter(|&key| *key != entry.key).cloned().collect();

        let keys_of = |it: Option<(&Item, &Publication)>| {
            it.map(|(_, it)| it.keys().to_vec()).unwrap_or_default()
        };
        Ok(Self {
            entry,
            ids: due.items().map(|item| item.id().to_owned()).collect(),
            is_owed: due.target.is_some(),
            revision,
            previous_keys: keys_of(previous),
            returned_keys: keys_of(returned),
        })
    }

    /// Every key under which it may have been published.
    pub fn keys(&self) -> Vec<String> {
        [&self.entry.key].into_iter().chain(&self.entry.earlier_keys).cloned().collect()
    }

    /// The text of its version, and its questions and answers.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let decisions = self.entry.decisions.iter().flat_map(|it| [&*it.question, &*it.answer]);
        self.entry.plan.iter().map(|plan| &*plan.text).chain(decisions)
    }

    /// Its own keys, and those of the versions that it quotes.
    pub fn keys_of_interest(&self) -> impl Iterator<Item = &String> {
        let own = [&self.entry.key].into_iter().chain(&self.entry.earlier_keys);
        own.chain(&self.previous_keys).chain(&self.returned_keys)
    }

    /// Leaves out the earlier versions whose keys are not there any more.
    pub fn forget_versions_unless(&mut self, is_there: impl Fn(&[String]) -> bool) {
        if !is_there(&self.previous_keys) {
            self.entry.previous = None;
        }
        if !is_there(&self.returned_keys) {
            self.entry.returns_to = None;
        }
    }

    /// Narrows it to its version, if it has one.
    pub fn leave_decisions(&mut self) {
        if self.entry.plan.is_some() {
            self.ids.truncate(1);
            self.entry.decisions.clear();
        }
    }

    pub fn attempt<'a>(&'a self, sink: &'a str, target: &'a str) -> Attempt<'a> {
        Attempt { sink, target, ids: &self.ids, key: &self.entry.key, revision: self.revision }
    }
}

/// The ids of the items in these entries, without those that only go out again.
pub fn first_time_ids<'a>(
    entries: impl IntoIterator<Item = &'a OutgoingEntry>,
) -> BTreeSet<&'a str> {
    let new = entries.into_iter().filter(|outgoing| !outgoing.is_owed);
    new.flat_map(|outgoing| &outgoing.ids).map(String::as_str).collect()
}

fn posted((version, publication): (&Item, &Publication), redact: Redact) -> Result<Posted> {
    Ok(Posted {
        revision: publication.revision(),
        url: publication.messages().first().and_then(|message| message.url.clone()),
        text: version.text().map(|text| redact(text)).transpose()?,
    })
}

/// A hash of redacted text alone. Comments that are out bear it, so its recipe must not change.
fn key(entry: &Entry) -> String {
    match &entry.plan {
        // The text alone is the key of its first appearance.
        Some(plan) if entry.returns_to.is_some() => {
            hash(["return", &plan.revision.to_string(), &plan.text])
        }
        Some(plan) => hash(["plan", &plan.text]),
        None => {
            let texts = entry.decisions.iter().flat_map(|it| [&*it.question, &*it.answer]);
            let plan = entry.previous.iter().filter_map(|posted| posted.text.as_deref());
            hash(["decisions"].into_iter().chain(plan).chain(texts))
        }
    }
}
