//! What is stored, and why it is or is not posted. Nothing here writes.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::config::Delivery;
use crate::deliver::Parcel;
use crate::follow;
use crate::git::history::History;
use crate::record::MAX_PLAN_MIB;
use crate::state::{Hold, Item, Kind, Place, State};
use crate::store::journal::SinkNotes;
use crate::thread::{Due, Standing, Thread};
use crate::{Engine, Error, Redacted, Result, Status, Update};

const SHORT_ID: usize = 8;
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
        let is_here =
            |home: &Item| home.place.is_at(&here) && home.hold != Some(Hold::BranchDeleted);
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
            problems.push(failure.error.within(format_args!("a hook failed at {:.0}", failure.at)));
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
        for thread in state.threads().iter().filter(|thread| thread.is_at(&here)) {
            let has_text =
                |item: &&Item| item.text.is_some() && item.hold != Some(Hold::BranchDeleted);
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
        let (sinks, journal) = (self.sinks(false), self.journal()?);
        let notes: HashMap<_, _> = sinks.iter().map(|sink| (&**sink, journal.sink(sink))).collect();
        let blocker = OnceCell::new();
        let mut listed = Vec::new();
        for thread in state.threads() {
            for (item, state) in thread.standings(&sinks) {
                let home = thread.home_of(item);
                if item.dropped || !wanted(item, home) {
                    continue;
                }
                let id: String = item.id.chars().take(SHORT_ID).collect();
                let why = match state {
                    Standing::Queued => Some(
                        blocker
                            .get_or_init(|| self.posting_blocker())
                            .clone()
                            .unwrap_or_else(|| self.why_queued(&thread, home, &id, &sinks, &notes)),
                    ),
                    _ => why_not_queued(state, item.hold.or(home.hold), &id),
                };
                let clean = |text: &Redacted| {
                    if with_text { self.redaction().best_effort(text).0 } else { text.clone() }
                };
                let (text, question) =
                    (item.text.as_ref().map(clean), item.question.as_ref().map(clean));
                let title = question.as_ref().or(text.as_ref()).map(Redacted::title);
                let is_plan = item.kind == Kind::Plan;
                let (text, answer) =
                    if is_plan { (text.filter(|_| with_text), None) } else { (None, text) };
                let link =
                    |sent: &crate::state::Sent| Link { id: sent.id.clone(), url: sent.url.clone() };
                listed.push(Listed {
                    id,
                    kind: item.kind,
                    title: title.map(|title| self.redaction().best_effort(&title).0),
                    text,
                    question,
                    answer,
                    agent: item.agent.clone(),
                    branch: home.place.branch.clone(),
                    at: item.at,
                    status: is_plan.then_some(item.status),
                    state,
                    reason: why.as_ref().map(|why| why.message.clone()),
                    remedy: why.and_then(|why| why.hint),
                    sent: item.sent.iter().map(|(sink, sent)| (sink.clone(), link(sent))).collect(),
                });
            }
        }
        listed.sort_by_key(|listed| listed.at);
        Ok(listed)
    }

    /// What keeps every queue where it is: the config, or a redactor that does not work.
    pub(crate) fn posting_blocker(&self) -> Option<Error> {
        self.config.blocker().or_else(|| self.redaction().redact("A plan.").err())
    }

    fn why_queued(
        &self,
        thread: &Thread,
        home: &Item,
        id: &str,
        sinks: &[String],
        notes: &HashMap<&str, SinkNotes>,
    ) -> Error {
        let Some(branch) = &home.place.branch else {
            let hint =
                format!("make a branch from here, or run `plan-to-git sync {id}` on the right one");
            return Error::new("it was made on a detached HEAD").hint(hint);
        };
        let mut waiting = sinks.iter().filter(|sink| thread.due(sink).is_some());
        if let Some(mishap) = waiting.find_map(|sink| notes.get(&**sink)?.branches.get(branch)) {
            return mishap.error.clone();
        }
        if sinks.is_empty() {
            return Error::new("the pipeline has no sink")
                .hint("add one to `sinks` in plugins.toml");
        }
        let is_manual =
            self.config.pipeline.delivery == Delivery::Manual || self.sinks(true).is_empty();
        let why =
            if is_manual { "hooks are set not to post" } else { "it waits for the next delivery" };
        Error::new(why).hint("`plan-to-git sync` posts it now")
    }
}

fn why_not_queued(standing: Standing, hold: Option<Hold>, id: &str) -> Option<Error> {
    let on_your_word = |why: &str, how: &str| {
        Error::new(why).hint(format!("`plan-to-git sync {id}` posts it {how}"))
    };
    Some(match (standing, hold) {
        (Standing::Posted | Standing::Queued, _) => return None,
        (Standing::Superseded, _) => Error::new("a later version takes its place"),
        (Standing::Rejected, _) => Error::new("it was rejected or undone"),
        (Standing::Pending, _) => on_your_word("its approval has not been seen", "all the same"),
        (Standing::Waiting, _) => Error::new("it goes out with the plan that it leads to"),
        (Standing::Held, Some(Hold::BranchDeleted)) => {
            on_your_word("its branch was deleted", "on the current branch")
        }
        (Standing::Held, Some(Hold::Oversized)) => {
            on_your_word(&format!("it is over {MAX_PLAN_MIB} MiB"), "all the same")
        }
        (Standing::Held, _) => {
            on_your_word("the state file was restored from its copy", "on the current branch")
        }
    })
}
