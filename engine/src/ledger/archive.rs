//! Which plans leave the state file, and what stays behind of them.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Ledger;
use super::hold::Hold;
use super::item::Item;
use super::next::{Policy, Reason};
use super::outbox::{Message, Publication, PublicationState};
use super::placement::Progress;
use super::plan::Plan;

/// A plan waits this long for a sign of work.
pub(super) const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(30 * 24);
/// An expired plan stays for this long before it moves, in case the clock was wrong.
const GRACE: SignedDuration = SignedDuration::from_hours(24);
/// This many finished plans stay for `show` and for revisions, whatever their age.
const ALWAYS_KEPT: usize = 20;
/// Up to this many finished plans stay if they are recent.
const MOST_KEPT: usize = 100;
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// One sorted line for each archived item that must not come back: `IDENTITY` alone, or
/// `IDENTITY KEY MESSAGE-ID SINK` for each sink that has it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ArchiveIndex(pub(super) Arc<Vec<String>>);

impl ArchiveIndex {
    pub(super) fn has_identity(&self, identity: &str) -> bool {
        let position = self.0.partition_point(|line| line.as_str() < identity);
        self.0.get(position).is_some_and(|line| line.starts_with(identity))
    }

    pub(super) fn message(&self, sink: &str, key: &str) -> Option<Message> {
        self.0.iter().find_map(|line| {
            let fields: Vec<_> = line.contains(key).then(|| line.splitn(4, ' ').collect())?;
            let [_, its_key, id, its_sink] = fields[..] else { return None };
            let id = (!id.is_empty()).then(|| id.to_owned());
            (its_key == key && its_sink == sink).then_some(Message { id, url: None })
        })
    }

    fn add(&mut self, plans: &[Plan]) {
        let lines = Arc::make_mut(&mut self.0);
        for item in plans.iter().flat_map(|plan| &plan.items) {
            let posted = item.publications.iter().filter(|it| it.is_posted_in_full());
            lines.extend(posted.map(|publication| line(item, publication)));
            if !item.is_posted() && item.is_kept_back() {
                lines.push(item.identity.clone());
            }
        }
        lines.sort();
        lines.dedup();
    }
}

fn line(item: &Item, publication: &Publication) -> String {
    let key = publication.keys.last().map_or("", String::as_str);
    let id = publication.messages.first().and_then(|message| message.id.as_deref());
    let id = id.unwrap_or_default().replace(' ', "_");
    format!("{} {key} {id} {}", item.identity, publication.sink)
}

impl Ledger {
    /// Takes out the plans that have waited too long, and all but the newest finished ones.
    pub fn take_finished(&mut self, now: Timestamp) -> Vec<Plan> {
        let age = |plan: &Plan| now.duration_since(plan.active_at);
        let mut finished = Vec::new();
        let mut leaving = HashSet::new();
        for (index, plan) in self.plans.iter_mut().enumerate() {
            if plan.has_unfinished_delivery() {
                continue;
            }
            if plan.is_finished() {
                finished.push((index, plan.active_at, age(plan)));
            } else if plan.is_due_for_archive(now) {
                leaving.insert(index);
            }
        }
        finished.sort_by_key(|&(index, active_at, _)| Reverse((active_at, index)));
        for (rank, (index, _, age)) in finished.into_iter().enumerate().skip(ALWAYS_KEPT) {
            if rank >= MOST_KEPT || age > RECENT {
                leaving.insert(index);
            }
        }
        if leaving.is_empty() {
            return Vec::new();
        }
        let mut archived = Vec::new();
        for (index, plan) in std::mem::take(&mut self.plans).into_iter().enumerate() {
            if leaving.contains(&index) {
                archived.push(plan);
            } else {
                self.plans.push(plan);
            }
        }
        self.archived.add(&archived);
        let gone: HashSet<_> = archived.iter().flat_map(|it| &it.items).map(Item::id).collect();
        for session in self.sessions.values_mut() {
            session.version.take_if(|id| gone.contains(id.as_str()));
        }
        self.forget_idle_sessions(now);
        archived
    }

    /// Takes archived plans back in, oldest first. Of two copies of an item, the live one wins, or
    /// else the one that was archived later.
    pub fn unarchive(&mut self, mut archived: Vec<Plan>) {
        let mut seen: HashSet<_> = self.items().map(|(_, item)| item.id.clone()).collect();
        for plan in archived.iter_mut().rev() {
            plan.items.retain(|item| seen.insert(item.id.clone()));
        }
        archived.append(&mut self.plans);
        self.plans = archived;
        self.remove_empty_plans();
        self.fill_in_targets();
        let items = self.plans.iter().flat_map(|plan| &plan.items);
        let identities: HashSet<_> = items.map(|item| item.identity.as_str()).collect();
        Arc::make_mut(&mut self.archived.0)
            .retain(|line| !identities.contains(line.split(' ').next().unwrap_or(line)));
    }

    /// The archive's index has no targets, so a publication that was found through the index has
    /// none. It gets the target of the archived item with the same message, which a deletion needs.
    fn fill_in_targets(&mut self) {
        let sink_and_key = |it: &Publication| Some((it.sink.clone(), it.keys.last()?.clone()));
        let publications = self.items().flat_map(|(_, item)| &item.publications);
        let targets: HashMap<_, _> = publications
            .filter(|it| it.is_posted() && !it.target.is_empty())
            .filter_map(|it| Some((sink_and_key(it)?, it.target.clone())))
            .collect();
        let publications = self.items_mut().flat_map(|item| &mut item.publications);
        for publication in publications.filter(|it| it.target.is_empty()) {
            if let Some(target) = sink_and_key(publication).and_then(|it| targets.get(&it)) {
                publication.target.clone_from(target);
            }
        }
    }
}

impl Plan {
    fn is_finished(&self) -> bool {
        let has_landed = self.progress() == Progress::Landed && !self.declined_by.is_empty();
        has_landed || !self.has_anything_unsent()
    }

    /// Holds a plan that has waited too long, or ends that hold if the clock has been put back.
    /// Returns whether the plan now moves to the archive.
    fn is_due_for_archive(&mut self, now: Timestamp) -> bool {
        if now.duration_since(self.active_at) <= LONGEST_WAIT {
            if self.expired_at.take().is_some() {
                self.remove_hold(Hold::Expired);
            }
            return false;
        }
        // Imported plans need no hold of their own for this, since `sync` brings them back.
        if self.items.iter().any(|item| item.holds.contains(&Hold::Imported)) {
            return true;
        }
        self.hold_unposted(Hold::Expired);
        now.duration_since(*self.expired_at.get_or_insert(now)) > GRACE
    }

    /// Whether a message is in doubt, owed or to be deleted.
    pub fn has_unfinished_delivery(&self) -> bool {
        let mut publications = self.items.iter().flat_map(|item| &item.publications);
        publications.any(|it| {
            let is_over = matches!(it.state, PublicationState::Posted | PublicationState::Begun);
            !is_over || it.in_doubt_since.is_some()
        })
    }

    /// Whether it has a version or a decision that no sink has, and that may yet go out.
    pub fn has_anything_unsent(&self) -> bool {
        let is_unsent = |item: &Item| item.text().is_some() && !item.is_posted();
        match self.latest() {
            Some(version) if version.is_dropped() => false,
            Some(version) => {
                let mut decisions = self.items.iter().filter(|item| !item.is_version());
                let stays =
                    |decision| Policy::default().why_decision_stays(decision, Some(version));
                let may_go =
                    |it| is_unsent(it) && matches!(stays(it), None | Some(Reason::Held(_)));
                is_unsent(version) || decisions.any(may_go)
            }
            None => !self.has_version() && self.items.iter().any(is_unsent),
        }
    }
}
