//! What a hook with `--notify` tells the user: that a plan is saved, that it was posted, or that
//! it needs them. Each is said once, in the words of `show`.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::deliver::{DeliveryReport, Outcome, describe};
use super::sinks::ActiveSink;
use super::status::NoteKind;
use super::view::{Label, StandingFinder};
use crate::hash::hash;
use crate::ledger::{Item, Ledger, Plan};
use crate::{Engine, Error};

/// A plan is worth announcing for this long after it was stored.
const NEWS: SignedDuration = SignedDuration::from_mins(10);
/// A notice that no hook has shown by then is no news any more.
const FRESH: SignedDuration = SignedDuration::from_hours(3 * 24);
/// After this long, a topic may be brought up again.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Every hook reads the list, so only the newest topics are remembered.
const MAX_TOPICS: usize = 100;
/// More would not fit on a line.
const MAX_SHOWN: usize = 3;

/// The topics that have been brought up, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notices(Vec<Notice>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Notice {
    /// A hash.
    topic: String,
    at: Timestamp,
    /// `None` once a hook has shown it.
    message: Option<String>,
}

/// One change to the notices. They are worked out first, since that runs the redactors.
enum NoticeChange {
    /// A message on a topic, unless there has been one.
    Tell(String, String),
    /// The same, but a message that has not been shown yet is brought up to date.
    Update(String, String),
    /// Another message covers this topic.
    Mute(String),
    /// The topic is settled: its notice is not shown any more, and a new one may be made.
    Withdraw(String),
}

impl Notices {
    /// Removes the notices that no hook has shown yet. Those that are still true will be made
    /// again.
    pub fn withdraw_unseen(&mut self) {
        self.0.retain(|notice| notice.message.is_none());
    }

    fn apply(&mut self, changes: Vec<NoticeChange>, now: Timestamp) {
        for change in changes {
            match change {
                NoticeChange::Tell(topic, message) => _ = self.notice(topic, Some(message), now),
                NoticeChange::Update(topic, message) => {
                    if let Some(unseen) =
                        &mut self.notice(topic, Some(message.clone()), now).message
                    {
                        *unseen = message;
                    }
                }
                NoticeChange::Mute(topic) => self.notice(topic, None, now).message = None,
                NoticeChange::Withdraw(topic) => self.0.retain(|notice| notice.topic != topic),
            }
        }
        self.0.retain(|notice| now.duration_since(notice.at) <= REMEMBERED);
        self.0.drain(..self.0.len().saturating_sub(MAX_TOPICS));
    }

    /// The notice on a topic. If there is none, it is made with this message.
    fn notice(&mut self, topic: String, message: Option<String>, now: Timestamp) -> &mut Notice {
        let position =
            self.0.iter().position(|notice| notice.topic == topic).unwrap_or_else(|| {
                self.0.push(Notice { topic, at: now, message });
                self.0.len() - 1
            });
        &mut self.0[position]
    }

    fn take_messages(&mut self, now: Timestamp) -> Vec<String> {
        let is_fresh = |at| now.duration_since(at) <= FRESH;
        self.0
            .iter_mut()
            .filter_map(|notice| notice.message.take().filter(|_| is_fresh(notice.at)))
            .collect()
    }
}

impl Engine {
    /// The newest messages that wait, as one line.
    pub(crate) fn take_notice(&self) -> Option<String> {
        let status = self.status().ok()?;
        if status.read().notices.0.iter().all(|notice| notice.message.is_none()) {
            return None;
        }
        let mut messages = status.update(|status| status.notices.take_messages(Timestamp::now()));
        let older = messages.len().saturating_sub(MAX_SHOWN);
        if older > 0 {
            messages.push(format!("{older} more: see `plan-to-git show --all`."));
        }
        let line = format!("plan-to-git: {}", messages[older..].join(" "));
        (!messages.is_empty()).then(|| line.replace(char::is_control, " "))
    }

    /// Announces each plan that has just been stored, and what comes next for it.
    pub(crate) fn notice_saved_plans(&self, ledger: &Ledger) {
        let finder = StandingFinder::for_hook(self);
        let mut changes = saved_plans(ledger, &finder, &finder);
        changes.extend(
            held_plans(ledger, &finder)
                .into_iter()
                .filter(|it| matches!(it, NoticeChange::Tell(..))),
        );
        self.change_notices(changes);
    }

    /// Withdraws the notices of failures and holds that a command has just overcome. The next
    /// failure is announced again.
    pub(crate) fn withdraw_settled_notices(&self, ledger: &Ledger, reports: &[DeliveryReport]) {
        let mut changes = Vec::new();
        for report in reports.iter().filter(|report| report.outcome.note().is_none()) {
            changes.push(NoticeChange::Withdraw(hash(["trouble"])));
            changes.push(NoticeChange::Withdraw(failure_topic(report)));
        }
        let held = held_plans(ledger, &StandingFinder::for_hook(self));
        changes
            .extend(held.into_iter().filter(|change| matches!(change, NoticeChange::Withdraw(_))));
        self.change_notices(changes);
    }

    /// Something keeps every plan back.
    pub(crate) fn notice_trouble(&self, error: &Error) {
        let error = self.redaction().redact_error(error.clone());
        self.change_notices(vec![NoticeChange::Tell(
            hash(["trouble"]),
            with_remedy("Nothing is posted", &error),
        )]);
    }

    /// Announces what an unattended delivery has done, and what it could not do.
    pub(crate) fn notice_outcome(
        &self,
        ledger: &Ledger,
        sinks: &[ActiveSink],
        reports: Result<&[DeliveryReport], &Error>,
    ) {
        let finder = StandingFinder::for_sinks(self, sinks);
        let mut changes = saved_plans(ledger, &StandingFinder::for_hook(self), &finder);
        match reports {
            Ok(reports) => {
                changes.push(NoticeChange::Withdraw(hash(["trouble"])));
                changes.extend(reports.iter().flat_map(of_report));
            }
            Err(error) => self.notice_trouble(error),
        }
        changes.extend(held_plans(ledger, &finder));
        self.change_notices(changes);
    }

    fn change_notices(&self, changes: Vec<NoticeChange>) {
        if let Ok(status) = self.status()
            && !changes.is_empty()
        {
            status.update(|status| status.notices.apply(changes, Timestamp::now()));
        }
    }
}

/// Says what comes next for each new plan, by the ledger alone. If `with_sinks` gives the plan
/// another label, or the plan is held or posted, another notice covers it.
fn saved_plans(
    ledger: &Ledger,
    finder: &StandingFinder,
    with_sinks: &StandingFinder,
) -> Vec<NoticeChange> {
    let now = Timestamp::now();
    let mut changes = Vec::new();
    for plan in newest_plans(ledger) {
        let is_new = |it: &&Item| now.duration_since(it.at()) < NEWS && !it.is_in_dialog();
        let Some(version) = plan.latest().filter(is_new) else { continue };
        let topic = hash(["saved", first_of_its_drafts(plan, version)]);
        let standing = finder.standing(plan, version);
        let is_told_otherwise = standing.is_announced
            || matches!(standing.label, Label::Posted | Label::Replaced)
            || with_sinks.standing(plan, version).label != standing.label;
        changes.push(match version.title().zip(standing.why).filter(|_| !is_told_otherwise) {
            Some((title, why)) => NoticeChange::Update(
                topic,
                sentence(&format!("Saved \"{title}\""), standing.label, &why),
            ),
            None => NoticeChange::Mute(topic),
        });
    }
    changes
}

/// A notice for each plan that no longer goes by itself, and the end of those that do again.
fn held_plans(ledger: &Ledger, finder: &StandingFinder) -> Vec<NoticeChange> {
    let change = |plan: &Plan| {
        let version = plan.latest()?;
        let topic = hash(["held", version.id()]);
        if version.is_posted() {
            return Some(NoticeChange::Withdraw(topic));
        }
        let standing = finder.standing(plan, version);
        if !standing.is_announced {
            return Some(NoticeChange::Withdraw(topic));
        }
        let message =
            sentence(&format!("\"{}\"", version.title()?), standing.label, &standing.why?);
        Some(NoticeChange::Tell(topic, message))
    };
    newest_plans(ledger).iter().filter_map(change).collect()
}

/// Only these get notices, or a topic that is forgotten for want of room would be told again.
fn newest_plans(ledger: &Ledger) -> &[Plan] {
    &ledger.plans()[ledger.plans().len().saturating_sub(MAX_TOPICS / 4)..]
}

fn of_report(report: &DeliveryReport) -> Vec<NoticeChange> {
    let failure = failure_topic(report);
    if let Some((NoteKind::Failed, error)) = report.outcome.note() {
        return vec![NoticeChange::Tell(failure, with_remedy("A plan could not be posted", error))];
    }
    let mut changes = vec![NoticeChange::Withdraw(failure)];
    if let Outcome::Sent(entries, receipt) | Outcome::Found(entries, receipt) = &report.outcome {
        let place = receipt.url.as_deref().unwrap_or(&report.sink);
        let key = entries.first().map_or("", |entry| &entry.key);
        let message = format!("Posted {} to {place}", describe(entries));
        changes.push(NoticeChange::Tell(hash(["posted", place, key]), message));
    }
    changes
}

fn failure_topic(report: &DeliveryReport) -> String {
    hash(["failed", &report.sink])
}

/// The drafts between two posted versions are announced as one.
fn first_of_its_drafts<'a>(plan: &'a Plan, latest: &'a Item) -> &'a str {
    let earlier = plan.versions().rev().skip_while(|version| version.id() != latest.id()).skip(1);
    earlier.take_while(|version| !version.is_posted()).last().unwrap_or(latest).id()
}

/// As in `"Cache prices" (needs you): you put it on hold; …`.
fn sentence(subject: &str, label: Label, why: &Error) -> String {
    let remedy = why.hint.as_ref().filter(|_| label == Label::NeedsYou);
    let remedy = remedy.map(|hint| format!("; {hint}")).unwrap_or_default();
    format!("{subject} ({label}): {}{remedy}.", why.message)
}

fn with_remedy(what: &str, why: &Error) -> String {
    let remedy = why.hint.as_deref().unwrap_or("`plan-to-git doctor` says more");
    format!("{what}: {}; {remedy}.", why.message)
}
