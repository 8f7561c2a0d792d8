//! Words an item's state, once for `show`, `sync`, `doctor` and the agent's notice.

use std::cell::OnceCell;
use std::fmt;

use jiff::Timestamp;

use super::reasons::{BY_SYNC, all_the_same, explain, next_stop, on_this_branch};
use crate::config::Delivery;
use crate::host::sinks::ActiveSink;
use crate::host::status::{Note, NoteKind, RepoStatus};
use crate::ledger::{
    Action, DeliveryState, Hold, Insistence, Item, Plan, Policy, Publication, Reason, SinkKind,
    short_id,
};
use crate::{Engine, Error, Role};

/// What a person needs to know first about an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Draft,
    GoesByItself,
    NeedsYou,
    Posted,
    Retracted,
    Replaced,
    Rejected,
    /// Its work is on the default branch, and there is no pull request to post it on.
    Landed,
    /// A decision that is not published.
    StaysLocal,
}

pub struct Standing {
    pub state: DeliveryState,
    pub label: Label,
    /// Why it is not posted, and what to run.
    pub why: Option<Error>,
    /// It has stopped without the user's asking, so the agent's notice tells of it.
    pub is_announced: bool,
}

/// Works out each item's [`Standing`]. It looks at the sinks only when needed, which most listings
/// do not.
pub struct StandingFinder<'a> {
    engine: &'a Engine,
    sinks: OnceCell<Vec<KnownSink>>,
    status: OnceCell<RepoStatus>,
    blocker: OnceCell<Option<Error>>,
}

struct KnownSink {
    name: String,
    kind: SinkKind,
    /// Why it cannot be used.
    error: Option<Error>,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Draft => "draft",
            Self::GoesByItself => "goes by itself",
            Self::NeedsYou => "needs you",
            Self::Posted => "posted",
            Self::Retracted => "retracted",
            Self::Replaced => "replaced",
            Self::Rejected => "rejected",
            Self::Landed => "landed",
            Self::StaysLocal => "stays local",
        })
    }
}

impl Label {
    /// Whether the item may still be posted.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Draft | Self::GoesByItself | Self::NeedsYou)
    }
}

impl Standing {
    fn new(state: DeliveryState, label: Label, why: Error) -> Self {
        Self { state, label, why: Some(why), is_announced: false }
    }
}

impl<'a> StandingFinder<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, sinks: OnceCell::new(), status: OnceCell::new(), blocker: OnceCell::new() }
    }

    pub fn for_sinks(engine: &'a Engine, sinks: &[ActiveSink]) -> Self {
        Self { sinks: known(sinks).into(), ..Self::new(engine) }
    }

    /// Starts no forge's client, and reads nothing.
    pub fn for_hook(engine: &'a Engine) -> Self {
        Self { blocker: engine.config.blocker().into(), ..Self::for_sinks(engine, &[]) }
    }

    pub fn standing(&self, plan: &Plan, item: &Item) -> Standing {
        let policy = self.engine.policy(Insistence::None);
        if item.publications().iter().any(Publication::is_to_be_deleted) {
            let (state, _) = plan.state_of(item, &[], policy);
            let label = if state == DeliveryState::Retracted {
                Label::Retracted
            } else {
                Label::GoesByItself
            };
            return Standing::new(state, label, self.why_not_deleted(plan));
        }
        if item.is_posted() {
            let why = self.why_a_sink_lacks(plan, item);
            return Standing {
                state: DeliveryState::Posted,
                label: Label::Posted,
                why,
                is_announced: false,
            };
        }
        let sinks: Vec<_> = self.sinks().iter().map(|it| (&*it.name, self.policy_of(it))).collect();
        match plan.state_of(item, &sinks, policy) {
            (state, Some(reason)) => self.waiting_for(reason, state, plan, item),
            (DeliveryState::Queued, None) => self.ready(plan, item),
            (state, None) => finished(state, plan, item),
        }
    }

    fn waiting_for(
        &self,
        reason: Reason,
        state: DeliveryState,
        plan: &Plan,
        item: &Item,
    ) -> Standing {
        let label = match reason {
            Reason::DialogOpen | Reason::DialogDismissed | Reason::Draft | Reason::NoPlanYet => {
                Label::Draft
            }
            Reason::AwaitsWork | Reason::AwaitsPush | Reason::AwaitsBranch => Label::GoesByItself,
            Reason::Held(_) | Reason::BranchDeleted | Reason::BranchReset => Label::NeedsYou,
            Reason::OtherWorkFollowed | Reason::NoWorkFollowed | Reason::OwnWords => {
                Label::StaysLocal
            }
            Reason::Landed => Label::Landed,
        };
        if label == Label::GoesByItself
            && let Some(why) = self.why_nothing_goes_by_itself()
        {
            return Standing::new(state, Label::NeedsYou, why);
        }
        let is_announced = match reason {
            Reason::Held(hold) => hold.is_announced(),
            _ => matches!(label, Label::NeedsYou | Label::Landed),
        };
        Standing { is_announced, ..Standing::new(state, label, explain(reason, plan, item)) }
    }

    /// An item that waits only for its sinks.
    fn ready(&self, plan: &Plan, item: &Item) -> Standing {
        let queued = |label, why| Standing::new(DeliveryState::Queued, label, why);
        if let Some(blocker) = self.blocker() {
            return queued(Label::NeedsYou, blocker.clone());
        }
        if plan.branch().is_none() && plan.merge().is_none() {
            let hint = on_this_branch(short_id(item.id()));
            return queued(
                Label::NeedsYou,
                Error::new("it was made on a detached HEAD").hint(hint),
            );
        }
        let has_work = |sink: &&KnownSink| {
            !matches!(
                plan.next_action(&sink.name, self.policy_of(sink)),
                Action::Wait(_) | Action::Done
            )
        };
        let sinks = || self.sinks().iter().filter(has_work);
        if let Some(error) = sinks().find_map(|sink| sink.error.clone()) {
            return queued(Label::NeedsYou, self.engine.redaction().redact_error(error));
        }
        let notes = sinks().filter_map(|sink| Some((sink, self.note_on(sink, plan)?)));
        let note = notes.max_by_key(|(_, note)| note.kind);
        let is_limited =
            |sink: &KnownSink| self.status().retry_at(&sink.name, Timestamp::now()).is_some();
        let manual = self.why_nothing_goes_by_itself();
        match (note, manual) {
            (Some((sink, note)), _) if note.kind == NoteKind::Failed => queued(
                if is_limited(sink) { Label::GoesByItself } else { Label::NeedsYou },
                self.dated(note),
            ),
            (Some((_, note)), _) if note.kind == NoteKind::Held => {
                Standing { is_announced: true, ..queued(Label::NeedsYou, note.error.clone()) }
            }
            (_, Some(why)) => queued(Label::NeedsYou, why),
            (Some((_, note)), None) => {
                let message = format!("{} (as of {:.0})", note.error.message, note.at);
                queued(Label::GoesByItself, Error { message, ..note.error.clone() })
            }
            (None, None) => queued(Label::GoesByItself, next_stop(plan)),
        }
    }

    /// The setting, if any, that leaves all posting to `sync`.
    fn why_nothing_goes_by_itself(&self) -> Option<Error> {
        let config = &self.engine.config;
        if config.active(Role::Sink).is_empty() {
            Some(
                Error::new("plugins.toml names no place to post to")
                    .hint("add a forge to `sinks` there"),
            )
        } else if config.pipeline.delivery == Delivery::Manual {
            Some(Error::new("delivery is manual").hint(BY_SYNC))
        } else if self.engine.hook_sink_names().is_empty() {
            Some(Error::new("hooks print no plans").hint("`plan-to-git sync` prints it"))
        } else {
            self.engine.switched_off()
        }
    }

    /// A posted item stays posted, but a sink that has failed to take it too is worth a word.
    fn why_a_sink_lacks(&self, plan: &Plan, item: &Item) -> Option<Error> {
        let policy = self.engine.policy(Insistence::None);
        self.failures(plan).find_map(|(sink, failure)| match plan.next_action(sink, policy) {
            Action::Send(due) if due.items().any(|it| it.id() == item.id()) => {
                Some(self.dated(failure))
            }
            _ => None,
        })
    }

    fn why_not_deleted(&self, plan: &Plan) -> Error {
        let why = "its comment is still to be deleted";
        match self.failures(plan).next() {
            Some((_, failure)) => self.dated(failure).within(why),
            None => Error::new(why).hint("`plan-to-git sync --all` finishes that"),
        }
    }

    /// The most serious of a sink's notes on a plan's branches. Of equal ones, the first branch's
    /// wins.
    fn note_on(&self, sink: &KnownSink, plan: &Plan) -> Option<&Note> {
        let notes = plan.branches().filter_map(|branch| self.status().note_on(&sink.name, branch));
        notes.min_by_key(|note| std::cmp::Reverse(note.kind))
    }

    /// The last failures on a plan's branch, by sink.
    fn failures(&self, plan: &Plan) -> impl Iterator<Item = (&str, &Note)> {
        let sinks = self.engine.config.active(Role::Sink).into_iter();
        let notes = sinks
            .filter_map(move |sink| Some((sink, self.status().note_on(sink, plan.branch()?)?)));
        notes.filter(|(_, note)| note.kind == NoteKind::Failed)
    }

    /// A failure may have been mended since, so it is told with its time.
    fn dated(&self, failure: &Note) -> Error {
        let error = self.engine.redaction().redact_error(failure.error.clone());
        error.within(format_args!("delivery failed at {:.0}", failure.at))
    }

    /// What keeps every plan where it is: the config, or a redactor that does not work.
    fn blocker(&self) -> &Option<Error> {
        self.blocker.get_or_init(|| {
            let redaction = self.engine.redaction();
            let failure =
                || redaction.best_effort("A plan.").1.map(|it| redaction.redact_error(it));
            self.engine.config.blocker().or_else(failure)
        })
    }

    fn policy_of(&self, sink: &KnownSink) -> Policy {
        Policy { sink_kind: sink.kind, ..self.engine.policy(Insistence::None) }
    }

    fn sinks(&self) -> &[KnownSink] {
        self.sinks.get_or_init(|| known(&self.engine.all_sinks()))
    }

    fn status(&self) -> &RepoStatus {
        self.status.get_or_init(|| self.engine.status().map(|file| file.read()).unwrap_or_default())
    }
}

fn known(sinks: &[ActiveSink]) -> Vec<KnownSink> {
    let known = |active: &ActiveSink| KnownSink {
        name: active.name.clone(),
        kind: active.kind,
        error: active.sink.as_ref().err().cloned(),
    };
    sinks.iter().map(known).collect()
}

/// An item that waits for nothing, and is not posted.
fn finished(state: DeliveryState, plan: &Plan, item: &Item) -> Standing {
    let latest = plan.latest();
    let (label, why) = match state {
        DeliveryState::Retracted => {
            (Label::Retracted, explain(Reason::Held(Hold::Retracted), plan, item))
        }
        DeliveryState::Rejected => {
            (Label::Rejected, Error::new("you refused it, or took back its turn"))
        }
        _ if latest.is_some_and(Item::is_dropped) => {
            let hint = all_the_same(short_id(item.id()));
            (Label::Replaced, Error::new("a later version of it was dropped").hint(hint))
        }
        _ if latest.is_some_and(|latest| latest.id() == item.id()) => {
            (Label::Replaced, Error::new("it is the same as the version that was posted last"))
        }
        _ => (Label::Replaced, Error::new("a later version takes its place")),
    };
    Standing::new(state, label, why)
}
