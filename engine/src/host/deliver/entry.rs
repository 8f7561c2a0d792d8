//! Makes the entry that a sink sees out of a plan's stored items.

use std::collections::BTreeSet;

use crate::hash::hash;
use crate::host::plan_files::CommittedFiles;
use crate::ledger::{Attempt, Due, Item, Plan, Policy, Publication};
use crate::reading::Choice;
use crate::{Decision, Entry, Posted, Redacted, Result, Status, Work};

/// Packs entries for one target. Everything is redacted afresh, the earlier version for the diff
/// included.
pub struct Packer<'a> {
    pub sink: &'a str,
    pub target: &'a str,
    pub branch: Option<&'a str>,
    pub policy: Policy,
    pub redact: &'a dyn Fn(&str) -> Result<Redacted>,
}

/// An entry, and the items that count as sent once it is.
pub struct OutgoingEntry {
    pub entry: Entry,
    /// The version's first.
    pub ids: Vec<String>,
    /// It goes to this target even if it is posted elsewhere.
    pub is_owed: bool,
    /// The versions of its plan that stand at the same target, oldest first.
    pub earlier: Vec<EarlierVersion>,
    /// The items' stored texts, redacted. If they differ at the time of sending, the user has
    /// edited one.
    pub stored_texts: Vec<String>,
    revision: usize,
    returned_keys: Vec<String>,
}

pub struct EarlierVersion {
    pub id: String,
    pub keys: Vec<String>,
    /// `None` if it is gone, or known to have been cut on the forge.
    pub text: Option<Redacted>,
}

impl Packer<'_> {
    /// `committed` are the plan's files, if a link to them is to stand for its text.
    pub fn pack(
        &self,
        plan: &Plan,
        due: &Due,
        committed: Option<CommittedFiles>,
    ) -> Result<OutgoingEntry> {
        let redact = self.redact;
        let is_before =
            |version: &&Item| !due.is_link && due.version.is_none_or(|it| it.id() != version.id());
        let earlier = plan.versions().take_while(is_before);
        let earlier: Vec<_> =
            earlier.filter_map(|it| Some((it, it.posted_at(self.sink, self.target)?))).collect();
        let is_returned_to =
            |(earlier, _): &(&Item, _)| due.version.is_some_and(|it| it.is_same_as(earlier));
        let returned = earlier.iter().copied().find(is_returned_to);

        let mut entry = Entry {
            key: String::new(),
            earlier_keys: Vec::new(),
            agent: redact(due.items().next().map_or("", Item::agent))?,
            branch: self.branch.map(redact).transpose()?,
            commit: plan.origin().commit.clone(),
            decisions: self.decisions(plan, due)?,
            plan: None,
            previous: earlier.last().map(|&it| self.posted(it)).transpose()?,
            returns_to: returned.map(|it| self.posted(it)).transpose()?,
            work: None,
            link: None,
            files: Vec::new(),
        };
        if plan.is_plan_file() && (due.version.is_none() || committed.is_some()) {
            // The stored text may say more than the committed file, which alone was published.
            for posted in entry.previous.iter_mut().chain(&mut entry.returns_to) {
                posted.text = None;
            }
        }
        let mut revision = entry.previous.as_ref().map_or(0, |previous| previous.revision);
        if let Some(version) = due.version {
            revision = self.add_version(&mut entry, plan, due, version, committed)?;
        }
        let previous_key = earlier.last().and_then(|(_, publication)| publication.keys().last());
        entry.key = match previous_key {
            // The link that is there already leads to the file, however that has changed since.
            Some(key) if !entry.files.is_empty() => key.clone(),
            _ => key(&entry, previous_key.map(String::as_str)),
        };
        let publications = due.items().take(1).flat_map(Item::publications);
        let is_here =
            |it: &&Publication| it.is_at(self.sink, self.target) && it.is_link() == due.is_link;
        let tried = publications.filter(is_here).flat_map(Publication::keys);
        entry.earlier_keys = tried.filter(|&key| *key != entry.key).cloned().collect();

        let earlier_version = |(version, publication): (&Item, &Publication)| {
            let text = version.quotable_text().map(|text| redact(text)).transpose()?;
            Ok(EarlierVersion {
                id: version.id().to_owned(),
                keys: publication.keys().to_vec(),
                text,
            })
        };
        let stored_texts =
            due.items().flat_map(Item::texts).map(|text| Ok(redact(text)?.to_string()));
        Ok(OutgoingEntry {
            entry,
            ids: due.items().map(|item| item.id().to_owned()).collect(),
            is_owed: due.target.is_some(),
            earlier: earlier.into_iter().map(earlier_version).collect::<Result<_>>()?,
            stored_texts: stored_texts.collect::<Result<_>>()?,
            revision,
            returned_keys: returned.map(|(_, it)| it.keys().to_vec()).unwrap_or_default(),
        })
    }

    /// Returns the version's number.
    fn add_version(
        &self,
        entry: &mut Entry,
        plan: &Plan,
        due: &Due,
        version: &Item,
        committed: Option<CommittedFiles>,
    ) -> Result<usize> {
        let redact = self.redact;
        let stored = version.linked_text().filter(|_| due.is_link).or(version.text());
        let mut text =
            redact(committed.as_ref().map_or(stored.map_or("", |it| it), |it| &it.text))?;
        let title = text.title();
        if due.is_link
            && let Some((_, first)) = plan.link_target(self.sink)
        {
            let url =
                first.messages().first().and_then(|it| it.url.as_deref()).unwrap_or(first.target());
            text = redact(&format!("# {title}\n\nThe plan for this work is at {url}"))?;
            entry.link = Some(url.to_owned());
        }
        if !due.is_link
            && let Some(CommittedFiles { commit, paths, .. }) = committed
        {
            entry.files = paths.iter().map(|path| redact(path)).collect::<Result<_>>()?;
            entry.work = Some(Work { commit, ..Work::default() });
        }
        let mut revision = entry.previous.as_ref().map_or(0, |previous| previous.revision);
        // A text that differs only in a redacted secret keeps its revision number.
        if entry.previous.as_ref().is_none_or(|it| it.text.as_ref() != Some(&text)) {
            revision += 1;
        }
        // A diff would quote what the user has taken out of this version.
        if version.was_cut()
            && let Some(previous) = &mut entry.previous
        {
            previous.text = None;
        }
        let accepted = version.status() == Some(Status::Accepted);
        entry.plan = Some(crate::Plan { title, text, revision, accepted });
        Ok(revision)
    }

    fn decisions(&self, plan: &Plan, due: &Due) -> Result<Vec<Decision>> {
        let version = due.version.or_else(|| plan.current(self.policy));
        let mut decisions = Vec::new();
        for item in &due.decisions {
            if let Some((question, answer)) =
                item.question().zip(published_answer(item, version, self.policy))
            {
                decisions.push(Decision {
                    question: (self.redact)(question)?,
                    answer: (self.redact)(&answer)?,
                    during_work: item.is_from_work(),
                });
            }
        }
        Ok(decisions)
    }

    fn posted(&self, (version, publication): (&Item, &Publication)) -> Result<Posted> {
        Ok(Posted {
            revision: publication.revision(),
            url: publication.messages().first().and_then(|message| message.url.clone()),
            text: version.quotable_text().map(|text| (self.redact)(text)).transpose()?,
        })
    }
}

/// What is published of a decision's answer with this version. `None` if it stays local.
pub fn published_answer(
    decision: &Item,
    version: Option<&Item>,
    policy: Policy,
) -> Option<Redacted> {
    let answer = decision.text()?;
    match policy.choice_in(decision, version) {
        Choice::Whole => Some(answer.clone()),
        Choice::Start(length) => Some(answer.cut_at(length)),
        Choice::Nothing => None,
    }
}

impl OutgoingEntry {
    /// Every key under which it may have been published.
    pub fn keys(&self) -> Vec<String> {
        [&self.entry.key].into_iter().chain(&self.entry.earlier_keys).cloned().collect()
    }

    /// Its own keys, and those of its plan's earlier versions.
    pub fn keys_of_interest(&self) -> impl Iterator<Item = &String> {
        let own = [&self.entry.key].into_iter().chain(&self.entry.earlier_keys);
        own.chain(self.earlier.iter().flat_map(|version| &version.keys))
    }

    /// Leaves out the earlier versions whose keys are not there any more.
    pub fn forget_versions_unless(&mut self, is_there: impl Fn(&[String]) -> bool) {
        if !self.earlier.last().is_some_and(|previous| is_there(&previous.keys)) {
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
        let is_link = self.entry.link.is_some();
        Attempt {
            sink,
            target,
            ids: &self.ids,
            key: &self.entry.key,
            revision: self.revision,
            is_link,
        }
    }
}

/// The ids of the items in these entries, without those that only go out again.
pub fn first_time_ids<'a>(
    entries: impl IntoIterator<Item = &'a OutgoingEntry>,
) -> BTreeSet<&'a str> {
    let new = entries.into_iter().filter(|outgoing| !outgoing.is_owed);
    new.flat_map(|outgoing| &outgoing.ids).map(String::as_str).collect()
}

/// A hash of redacted text alone. Comments that are out bear it, so its recipe must not change.
fn key(entry: &Entry, previous_key: Option<&str>) -> String {
    match &entry.plan {
        // A return to an earlier text needs a key of its own, or it would count as posted.
        Some(plan) if entry.returns_to.is_some() => {
            hash(["return", &plan.revision.to_string(), &plan.text])
        }
        Some(plan) => hash(["plan", &plan.text]),
        None => {
            let texts = entry.decisions.iter().flat_map(|it| [&*it.question, &*it.answer]);
            // Two plans can have the same decision. One whose text is not at hand has its key.
            let plan = entry.previous.as_ref().and_then(|it| it.text.as_deref()).or(previous_key);
            hash(["decisions"].into_iter().chain(plan).chain(texts))
        }
    }
}
