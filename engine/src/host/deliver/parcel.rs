//! Makes the entry that a sink sees out of a thread's stored items.

use crate::hash::hash;
use crate::state::{Item, Text};
use crate::thread::{Due, Thread};
use crate::{Decision, Entry, Plan, Posted, Redaction, Result};

/// An entry, and the items that count as sent once it is.
pub struct Parcel {
    pub entry: Entry,
    /// The plan's first.
    pub ids: Vec<String>,
}

impl Parcel {
    /// Everything is redacted afresh, the earlier version for the diff included.
    pub fn pack(
        thread: &Thread,
        due: &Due,
        sink: &str,
        redaction: &Redaction,
    ) -> Result<Option<Self>> {
        let Some(lead) = thread.lead() else { return Ok(None) };
        let clean =
            |text: &Option<Text>| text.as_deref().map(|it| redaction.redact(it)).transpose();
        let posted = |item: &Item| -> Result<Option<Posted>> {
            let text = clean(&item.text)?;
            Ok(item.sent.get(sink).map(|sent| Posted {
                revision: sent.revision,
                url: sent.url.clone(),
                text,
            }))
        };
        let previous = thread.sent_to(sink).next_back().map(posted).transpose()?.flatten();
        let same_text =
            due.plan.and_then(|plan| thread.sent_to(sink).find(|it| it.identity == plan.identity));
        let returns_to = same_text.map(posted).transpose()?.flatten();
        let plan = due.plan.map(|plan| clean(&plan.text)).transpose()?.flatten().map(|text| Plan {
            title: text.title(),
            // Another secret in the same place makes no new version.
            revision: previous
                .as_ref()
                .map_or(1, |it| it.revision + usize::from(it.text.as_ref() != Some(&text))),
            text,
            accepted: lead.status == crate::Status::Accepted,
        });
        let mut decisions = Vec::new();
        for item in &due.decisions {
            let pair = clean(&item.question)?.zip(clean(&item.text)?);
            decisions.extend(pair.map(|(question, answer)| Decision {
                question,
                answer,
                during_work: false,
            }));
        }

        let key = match &plan {
            // The text alone is the key of its first appearance.
            Some(plan) if returns_to.is_some() => {
                hash(["return", &plan.revision.to_string(), &plan.text])
            }
            Some(plan) => hash(["plan", &plan.text]),
            None => {
                let texts = decisions.iter().flat_map(|it| [&*it.question, &*it.answer]);
                let plan = previous.iter().filter_map(|posted| posted.text.as_deref());
                hash(["decisions"].into_iter().chain(plan).chain(texts))
            }
        };
        let tried = due.plan.or(due.items().next()).and_then(|item| item.attempts.get(sink));
        let earlier_keys =
            tried.iter().flat_map(|it| &it.keys).filter(|&it| *it != key).cloned().collect();
        let entry = Entry {
            key,
            earlier_keys,
            agent: redaction.redact(&lead.agent)?,
            branch: lead.place.branch.as_deref().map(|name| redaction.redact(name)).transpose()?,
            commit: lead.place.commit.clone(),
            decisions,
            plan,
            previous,
            returns_to,
            work: None,
        };
        Ok(Some(Self { entry, ids: due.items().map(|item| item.id.clone()).collect() }))
    }

    /// Every key under which it may have been published.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        [&self.entry.key].into_iter().chain(&self.entry.earlier_keys)
    }

    /// Narrows it to its plan, if it has one.
    pub fn leave_decisions(&mut self) {
        if self.entry.plan.is_some() {
            self.ids.truncate(1);
            self.entry.decisions.clear();
        }
    }

    pub fn revision(&self) -> usize {
        self.entry.plan.as_ref().map_or(0, |plan| plan.revision)
    }
}
