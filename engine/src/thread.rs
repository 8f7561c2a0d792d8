//! Reads the flat list of items as plans with their versions and decisions, and says what each
//! is waiting for.

use std::collections::HashMap;

use serde::Serialize;

use crate::Status;
use crate::state::{Item, Kind, Place, State};

/// One plan through its versions, with the decisions that led to them.
#[derive(Clone, Debug, Default)]
pub struct Thread<'a> {
    /// Oldest first. Empty for a decision that has led to no plan.
    pub versions: Vec<&'a Item>,
    pub decisions: Vec<&'a Item>,
}

/// What of a thread waits for one sink.
pub struct Due<'a> {
    pub plan: Option<&'a Item>,
    pub decisions: Vec<&'a Item>,
}

impl<'a> Due<'a> {
    pub fn items(&self) -> impl Iterator<Item = &'a Item> {
        self.plan.into_iter().chain(self.decisions.iter().copied())
    }
}

/// Where an item stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Posted,
    Queued,
    /// It goes out only on the user's word.
    Held,
    Superseded,
    Rejected,
    /// Its approval dialog is open.
    Pending,
    /// A decision without a plan to go out with.
    Waiting,
}

impl State {
    /// In the order in which they began.
    pub fn threads(&self) -> Vec<Thread<'_>> {
        let mut threads: Vec<Thread> = Vec::new();
        let mut by_version: HashMap<&str, usize> = HashMap::new();
        let of_kind = |kind| self.items.iter().filter(move |item| item.kind == kind);
        for item in of_kind(Kind::Plan).chain(of_kind(Kind::Decision)) {
            let plan = item.plan.as_deref().unwrap_or(&item.id);
            let index = *by_version.entry(plan).or_insert_with(|| {
                threads.push(Thread::default());
                threads.len() - 1
            });
            by_version.insert(&item.id, index);
            match item.kind {
                Kind::Plan => threads[index].versions.push(item),
                Kind::Decision => threads[index].decisions.push(item),
            }
        }
        threads
    }
}

impl<'a> Thread<'a> {
    pub fn items(&self) -> impl Iterator<Item = &'a Item> {
        self.decisions.iter().chain(&self.versions).copied()
    }

    /// The latest version that the user has not turned down and is not still weighing.
    pub fn head(&self) -> Option<&'a Item> {
        let stands = |item: &&Item| matches!(item.status, Status::Proposed | Status::Accepted);
        self.versions.iter().copied().rfind(stands)
    }

    /// The item that says where the thread belongs.
    pub fn lead(&self) -> Option<&'a Item> {
        self.head().or_else(|| self.items().last())
    }

    pub fn is_at(&self, place: &Place) -> bool {
        self.lead().is_some_and(|lead| lead.place.is_at(place))
    }

    /// Where one of its items is listed. An unposted decision goes wherever its plan does.
    pub fn home_of(&self, item: &'a Item) -> &'a Item {
        let follows = item.kind == Kind::Decision && item.sent.is_empty();
        self.lead().filter(|_| follows).unwrap_or(item)
    }

    /// The versions that a sink has been given, oldest first.
    pub fn sent_to(&self, sink: &str) -> impl DoubleEndedIterator<Item = &'a Item> {
        self.versions.iter().copied().filter(move |item| item.sent.contains_key(sink))
    }

    pub fn due(&self, sink: &str) -> Option<Due<'a>> {
        let is_ready = |item: &Item| item.text.is_some() && item.hold.is_none();
        let head = self.head();
        let is_new = |head: &&Item| {
            let last_sent = self.sent_to(sink).next_back();
            !head.sent.contains_key(sink) && last_sent.is_none_or(|it| it.identity != head.identity)
        };
        let plan = head.filter(is_new);
        if plan.is_some_and(|plan| !is_ready(plan)) || head.is_some_and(|head| head.hold.is_some())
        {
            return None;
        }
        let waits = |it: &&Item| is_ready(it) && !it.sent.contains_key(sink) && self.has_led(it);
        let decisions: Vec<_> = self.decisions.iter().copied().filter(waits).collect();
        (plan.is_some() || !decisions.is_empty()).then_some(Due { plan, decisions })
    }

    /// Whether a sink has work here: something due, or an attempt of unknown outcome.
    pub fn concerns(&self, sink: &str) -> bool {
        let is_in_doubt =
            |it: &Item| it.attempts.get(sink).is_some_and(|it| it.unsure_since.is_some());
        self.due(sink).is_some() || self.items().any(is_in_doubt)
    }

    /// Whether a decision has led to the head, or to a version before it.
    fn has_led(&self, decision: &Item) -> bool {
        let led_to = |item: &Item| decision.plan.as_ref() == Some(&item.id);
        let head = self.head().filter(|head| !head.dropped);
        let mut from_there = self.versions.iter().skip_while(|version| !led_to(version));
        led_to(decision) || head.is_some_and(|head| from_there.any(|v| v.id == head.id))
    }

    /// Each item with its standing towards these sinks.
    pub fn standings(&self, sinks: &[String]) -> Vec<(&'a Item, Standing)> {
        let due: Vec<_> = sinks.iter().filter_map(|sink| self.due(sink)).collect();
        let head = self.head();
        let is_due = |item: &Item| due.iter().flat_map(Due::items).any(|due| due.id == item.id);
        let standing = |item: &Item| match (item.kind, item.status) {
            _ if is_due(item) => Standing::Queued,
            _ if !item.sent.is_empty() && (item.hold.is_none() || item.is_posted(sinks)) => {
                Standing::Posted
            }
            (_, Status::Rejected) => Standing::Rejected,
            (_, Status::Pending) => Standing::Pending,
            (Kind::Plan, _) if head.is_some_and(|head| head.id != item.id) => Standing::Superseded,
            (Kind::Decision, _) if !self.has_led(item) => Standing::Waiting,
            _ if item.hold.is_some() || head.is_some_and(|head| head.hold.is_some()) => {
                Standing::Held
            }
            _ if sinks.is_empty() => Standing::Queued,
            // A return to the version that was posted last.
            _ => Standing::Superseded,
        };
        self.items().map(|item| (item, standing(item))).collect()
    }
}
