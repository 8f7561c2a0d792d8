//! What is stored, and why it is or is not posted. Nothing here writes.

mod reasons;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::follow;
use crate::git::history::History;
use crate::host::deliver::Parcel;
use crate::state::{Item, Kind, Place, Sent, State};
use crate::thread::{Due, Standing, Thread};
use crate::{Engine, Error, Redacted, Result, Status, Update};
use reasons::Reasons;

/// For this long, a hook's failure or a plan left on the default branch is worth a mention.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What `show` shows.
#[derive(Debug, Serialize)]
pub struct Listing {
    pub branch: Option<String>,
    pub items: Vec<Listed>,
    /// Recent plans that might have been meant for this branch, but did not follow.
    pub elsewhere: Vec<Listed>,
    pub problems: Vec<Error>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub id: String,
    pub kind: Kind,
    pub title: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Redacted>,
    pub agent: String,
    pub branch: Option<String>,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    pub state: Standing,
    /// Why it is not posted.
    pub reason: Option<String>,
    /// What to run.
    pub remedy: Option<String>,
    /// By sink.
    pub sent: BTreeMap<String, Link>,
}

#[derive(Debug, Serialize)]
pub struct Link {
    pub id: Option<String>,
    pub url: Option<String>,
}

impl Engine {
    /// The state as the next hook would leave it, and where we are.
    pub(crate) fn snapshot(&self) -> Result<(State, Place, History)> {
        let history = History::new(self.repo()?.clone());
        let mut state = self.store()?.read()?;
        follow::settle(&mut state, &history, &[], &self.sinks(false));
        Ok((state, follow::here(&history), history))
    }

    /// The current branch's items, or all. Whole texts cost a pass of the redactors each.
    pub fn show(&self, all: bool, with_text: bool) -> Result<Listing> {
        let (state, here, history) = self.snapshot()?;
        let is_here = |home: &Item| home.belongs_at(&here);
        let items = self.list(&state, with_text, |_, home| all || is_here(home))?;
        let recently = Timestamp::now() - RECENT;
        let might_belong = |item: &Item, _: &Item| {
            let on_default =
                item.place.branch.as_deref().is_none_or(|name| history.is_default(name));
            let is_nearby = item.place.is_at(&here) || (on_default && item.at > recently);
            !all && item.kind == Kind::Plan && item.sent.is_empty() && !is_here(item) && is_nearby
        };
        let mut elsewhere = self.list(&state, false, might_belong)?;
        elsewhere.retain(|listed| matches!(listed.state, Standing::Queued | Standing::Held));
        for listed in elsewhere.iter_mut().filter(|listed| listed.state == Standing::Queued) {
            let place =
                listed.branch.as_ref().map_or("a detached HEAD".into(), |it| format!("`{it}`"));
            listed.state = Standing::Held;
            listed.reason =
                Some(format!("it was made on {place}, and nothing ties it to this branch"));
            listed.remedy = Some(format!("`plan-to-git sync {}` posts it here", listed.id));
        }

        let mut problems: Vec<_> =
            self.config.blocker().into_iter().chain(self.store()?.fault()?).collect();
        if let Some(failure) = self.journal()?.last_hook_failure().filter(|it| it.at > recently) {
            let error = self.redaction().redact_error(failure.error);
            problems.push(error.within(format_args!("a hook failed at {:.0}", failure.at)));
        }
        Ok(Listing { branch: here.branch, items, elsewhere, problems })
    }

    /// One item, by the start of its id.
    pub fn item(&self, prefix: &str) -> Result<Option<Listed>> {
        let (state, ..) = self.snapshot()?;
        let id = &state.items[state.find(prefix)?].id;
        Ok(self.list(&state, true, |item, _| item.id == *id)?.pop())
    }

    /// The latest version of each of the branch's plans with its decisions, posted or not.
    pub fn render(&self) -> Result<Update> {
        let (state, here, _) = self.snapshot()?;
        let mut entries = Vec::new();
        let is_here = |thread: &&Thread| thread.lead().is_some_and(|lead| lead.belongs_at(&here));
        for thread in state.threads().iter().filter(is_here) {
            let has_text = |item: &&Item| item.text.is_some();
            let decisions: Vec<_> = thread.decisions.iter().copied().filter(has_text).collect();
            let due = Due { plan: thread.head().filter(has_text), decisions };
            if due.items().next().is_some() {
                let parcel = Parcel::pack(thread, &due, "", self.redaction())?;
                entries.extend(parcel.map(|parcel| parcel.entry));
            }
        }
        // Decisions that wait for a plan read best as one list.
        entries.dedup_by(|next, kept| {
            let are_loose = next.plan.is_none() && kept.plan.is_none();
            kept.decisions.extend(next.decisions.extract_if(.., |_| are_loose));
            are_loose
        });
        Ok(Update { target: String::new(), entries })
    }

    /// The items that `wanted` picks, given each with the item that says where it belongs.
    pub(crate) fn list(
        &self,
        state: &State,
        with_text: bool,
        wanted: impl Fn(&Item, &Item) -> bool,
    ) -> Result<Vec<Listed>> {
        let reasons = Reasons::new(self)?;
        let mut listed = Vec::new();
        for thread in state.threads() {
            for (item, standing) in thread.standings(&reasons.sinks) {
                let home = thread.home_of(item);
                if !item.dropped && wanted(item, home) {
                    let why = reasons.why(&thread, item, standing);
                    listed.push(self.listed(item, &home.place, standing, why, with_text));
                }
            }
        }
        listed.sort_by_key(|listed| listed.at);
        Ok(listed)
    }

    /// What is shown is redacted afresh, since the rules may be newer than the item.
    fn listed(
        &self,
        item: &Item,
        place: &Place,
        state: Standing,
        why: Option<Error>,
        with_text: bool,
    ) -> Listed {
        let clean = |text: &Redacted| self.redaction().best_effort(text).0;
        let is_plan = item.kind == Kind::Plan;
        let link = |sent: &Sent| Link { id: sent.id.clone(), url: sent.url.clone() };
        Listed {
            id: item.short_id().to_owned(),
            kind: item.kind,
            title: item.title().as_ref().map(clean),
            text: item.text.as_deref().filter(|_| is_plan && with_text).map(clean),
            question: item.question.as_deref().map(clean),
            answer: item.text.as_deref().filter(|_| !is_plan).map(clean),
            agent: item.agent.clone(),
            branch: place.branch.clone(),
            at: item.at,
            status: is_plan.then_some(item.status),
            state,
            reason: why.as_ref().map(|why| why.message.clone()),
            remedy: why.and_then(|why| why.hint),
            sent: item.sent.iter().map(|(sink, sent)| (sink.clone(), link(sent))).collect(),
        }
    }
}
