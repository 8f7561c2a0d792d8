//! What a hook with `--notify` tells the user: that a plan is saved, that it was posted, or that
//! it needs them. Each is said once.

use jiff::{SignedDuration, Timestamp};

use super::deliver::{Outcome, Report, describe};
use super::sinks::{ActiveSink, names};
use super::view::explain;
use crate::config::Delivery;
use crate::ledger::{
    DeliveryState, Hold, Item, Ledger, Plan, Reason, Urge, is_usual_trunk, short_id,
};
use crate::store::journal::{Journal, Setback};
use crate::{Engine, Error};

/// A plan is worth announcing for this long after it was stored.
const NEWS: SignedDuration = SignedDuration::from_mins(10);
/// More would not fit on a line.
const MAX_NOTICES: usize = 3;

impl Engine {
    /// The newest messages that wait, as one line.
    pub(crate) fn take_notice(&self, journal: &Journal) -> Option<String> {
        let mut notices = journal.take_notices();
        if notices.is_empty() {
            return None;
        }
        let older = notices.len().saturating_sub(MAX_NOTICES);
        if older > 0 {
            notices.push(format!("{older} more: see `plan-to-git show --all`."));
        }
        let line = format!("plan-to-git: {}", notices[older..].join(" "));
        Some(line.replace(char::is_control, " "))
    }

    /// Announces each plan that has just been stored, and where it will go.
    pub(crate) fn notice_saved_plans(&self, ledger: &Ledger, now: Timestamp) {
        let Ok(journal) = self.journal() else { return };
        let sinks: Vec<_> = self.hook_sink_names().into_iter().take(1).map(str::to_owned).collect();
        for plan in ledger.plans() {
            let is_new = |it: &&Item| now.duration_since(it.at()) < NEWS && !it.is_posted();
            let Some((version, title)) =
                plan.latest().filter(is_new).and_then(|it| Some((it, it.title()?)))
            else {
                continue;
            };
            let (state, reason) = plan.state_of(version, &sinks, self.policy(Urge::None));
            if reason == Some(Reason::DialogOpen) || state == DeliveryState::Superseded {
                continue;
            }
            journal.notice(&["saved", first_unsent(plan)], || {
                format!("Saved \"{title}\". {}", self.outlook(plan, version, reason))
            });
            if state == DeliveryState::Held {
                journal.silence_notice(&["held", version.id()]);
            }
        }
    }

    fn outlook(&self, plan: &Plan, version: &Item, reason: Option<Reason>) -> String {
        let sync = format!("`plan-to-git sync {}` posts it.", short_id(version.id()));
        let is_on_topic = |branch: &&str| !is_usual_trunk(branch);
        match (reason, plan.branch().filter(is_on_topic)) {
            (Some(reason @ Reason::Held(_)), _) => {
                format!("It is held: {}. {sync}", explain(reason, plan, version).message)
            }
            _ if self.delivery() == Delivery::Manual => {
                "Delivery is manual: `plan-to-git sync` posts it.".into()
            }
            (Some(Reason::Draft | Reason::DialogDismissed), _) => {
                "Once you accept it, it goes to the pull request that holds its work.".into()
            }
            (None, Some(branch)) => format!("It goes to the pull request of `{branch}`."),
            _ => "It goes to the pull request that holds its work.".into(),
        }
    }

    /// A command has got through, so what was to be said of its trouble would be stale. The next
    /// trouble is news again.
    pub(crate) fn withdraw_settled_notices(&self, ledger: &Ledger, reports: &[Report]) {
        let Ok(journal) = self.journal() else { return };
        for report in reports.iter().filter(|report| report.outcome.setback().is_none()) {
            journal.withdraw_notice(&["trouble"]);
            journal.withdraw_notice(&failure_topic(report));
            journal.withdraw_notice(&hold_topic(report));
        }
        for plan in ledger.plans() {
            let Some(version) = plan.latest().filter(|it| !it.is_posted()) else { continue };
            if plan.state_of(version, &[], self.policy(Urge::None)).0 != DeliveryState::Held {
                journal.withdraw_notice(&["held", version.id()]);
            }
        }
    }

    /// Something keeps every plan back.
    pub(crate) fn notice_trouble(&self, error: &Error) {
        let error = self.redaction().redact_error(error.clone());
        if let Ok(journal) = self.journal() {
            journal.notice(&["trouble"], || needs_user("Nothing is posted", &error));
        }
    }

    /// Announces what an unattended delivery has done, and what it could not do.
    pub(crate) fn notice_outcome(
        &self,
        ledger: &Ledger,
        sinks: &[ActiveSink],
        reports: Result<&[Report], &Error>,
    ) {
        let Ok(journal) = self.journal() else { return };
        let now = Timestamp::now();
        match reports {
            Ok(_) => journal.withdraw_notice(&["trouble"]),
            Err(error) => self.notice_trouble(error),
        }
        self.notice_saved_plans(ledger, now);
        for report in reports.unwrap_or_default() {
            notice_report(&journal, report);
        }
        let sinks = names(sinks);
        for plan in ledger.plans() {
            let Some((version, title)) = plan.latest().and_then(|it| Some((it, it.title()?)))
            else {
                continue;
            };
            let (state, reason) = plan.state_of(version, &sinks, self.policy(Urge::None));
            // The user knows of a hold that they have asked for, and of work that they have merged.
            let is_known = matches!(
                reason,
                Some(Reason::Held(Hold::User | Hold::Editing | Hold::Imported) | Reason::Landed)
            );
            if let Some(reason) = reason
                && state == DeliveryState::Held
                && !is_known
            {
                let what = format!("\"{title}\" is held");
                journal.notice(&["held", version.id()], || {
                    needs_user(&what, &explain(reason, plan, version))
                });
            }
        }
        journal.forget_old_notices(now);
    }
}

fn notice_report(journal: &Journal, report: &Report) {
    let failure = failure_topic(report);
    let hold = hold_topic(report);
    match report.outcome.setback() {
        Some((Setback::Failed, error)) => {
            return journal.notice(&failure, || needs_user("A plan could not be posted", error));
        }
        Some((Setback::Held, why)) => journal.notice(&hold, || needs_user("A plan is held", why)),
        Some((Setback::Absent, _)) => {}
        None => journal.withdraw_notice(&hold),
    }
    journal.withdraw_notice(&failure);
    if let Outcome::Sent(entries, receipt) | Outcome::Found(entries, receipt) = &report.outcome {
        let place = receipt.url.as_deref().unwrap_or(&report.sink);
        let key = entries.first().map_or("", |entry| &entry.key);
        journal
            .notice(&["posted", place, key], || format!("Posted {} to {place}", describe(entries)));
    }
}

fn failure_topic(report: &Report) -> [&str; 2] {
    ["failed", &report.sink]
}

fn hold_topic(report: &Report) -> [&str; 3] {
    ["held by", &report.sink, report.branch.as_deref().unwrap_or_default()]
}

/// The drafts between two posted versions are announced as one.
fn first_unsent(plan: &Plan) -> &str {
    let unsent = plan.versions().rev().take_while(|version| !version.is_posted());
    unsent.last().map_or("", Item::id)
}

fn needs_user(what: &str, why: &Error) -> String {
    let remedy = why.hint.as_deref().unwrap_or("`plan-to-git doctor` says more");
    format!("{what}: {}; {remedy}.", why.message)
}
