//! Why a plan that is ready has not reached its sink.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use jiff::Timestamp;

use crate::config::Delivery;
use crate::host::sinks::{ActiveSink, names};
use crate::ledger::{Action, GitLocation, Item, Plan, Urge, short_id};
use crate::store::journal::{LastError, Setback, SinkNotes};
use crate::{Engine, Error, PullRequest, Query, Role, Target};

/// Whether the forge is asked, where the last look-up found no pull request and one may have
/// opened since.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forge {
    Ask,
    Leave,
}

/// Everything is looked up only when it is first needed, since most listings need none of it.
pub struct Queue<'a> {
    engine: &'a Engine,
    here: &'a GitLocation,
    forge: Forge,
    sinks: OnceCell<(Vec<ActiveSink>, Vec<String>)>,
    notes: OnceCell<HashMap<&'a str, SinkNotes>>,
    blocker: OnceCell<Option<Error>>,
    /// What each sink has just said about the current branch.
    answers: RefCell<HashMap<String, Error>>,
}

impl<'a> Queue<'a> {
    pub fn new(engine: &'a Engine, here: &'a GitLocation, forge: Forge) -> Self {
        Self {
            engine,
            here,
            forge,
            sinks: OnceCell::new(),
            notes: OnceCell::new(),
            blocker: OnceCell::new(),
            answers: RefCell::default(),
        }
    }

    pub fn sink_names(&self) -> &[String] {
        &self.sinks().1
    }

    pub fn why_queued(&self, plan: &Plan, item: &Item) -> Error {
        if let Some(blocker) = self.blocker() {
            return blocker.clone();
        }
        if plan.branch().is_none() {
            let hint = format!(
                "`plan-to-git sync {}` posts it on the current branch",
                short_id(item.id())
            );
            return Error::new("it was made on a detached HEAD").hint(hint);
        }
        let policy = self.engine.policy(Urge::None);
        let has_work = |it: &&ActiveSink| {
            !matches!(plan.next_action(&it.name, policy), Action::Wait(_) | Action::Done)
        };
        if let Some(why) =
            self.sinks().0.iter().filter(has_work).find_map(|it| self.setback(it, plan))
        {
            return self.engine.redaction().redact_error(why);
        }
        if self.engine.config.active(Role::Sink).is_empty() {
            return Error::new("the pipeline has no sink")
                .hint("add one to `sinks` in plugins.toml");
        }
        let why = match self.engine.config.pipeline.delivery {
            Delivery::Manual => "delivery is manual",
            _ if self.engine.hook_sink_names().is_empty() => "hooks skip a sink that only prints",
            _ => "it waits for the next delivery",
        };
        Error::new(why).hint("`plan-to-git sync` posts it now")
    }

    /// A posted item stays posted, but a sink that has failed to take it too is worth a word.
    pub fn why_a_sink_lacks(&self, plan: &Plan, item: &Item) -> Option<Error> {
        let policy = self.engine.policy(Urge::None);
        self.failures(plan).find_map(|(sink, failure)| match plan.next_action(sink, policy) {
            Action::Send(due) if due.items().any(|it| it.id() == item.id()) => {
                Some(self.dated(failure))
            }
            _ => None,
        })
    }

    pub fn why_not_deleted(&self, plan: &Plan) -> Error {
        let why = "its comment is still to be deleted";
        match self.failures(plan).next() {
            Some((_, failure)) => self.dated(failure).within(why),
            None => Error::new(why).hint("`plan-to-git sync --all` finishes that"),
        }
    }

    fn setback(&self, active: &ActiveSink, plan: &Plan) -> Option<Error> {
        let sink = match &active.sink {
            Ok(sink) => sink,
            Err(error) => return Some(error.clone()),
        };
        let note = self.notes().get(active.name.as_str())?.get(plan.branch()?)?;
        let is_limited =
            self.engine.journal().ok()?.retry_at(&active.name, Timestamp::now()).is_some();
        let is_in_doubt = plan.has_unfinished_delivery();
        match note.kind {
            Setback::Failed => Some(self.dated(note)),
            Setback::Held => Some(note.error.clone()),
            Setback::Absent if is_in_doubt => Some(note.error.clone()),
            Setback::Absent
                if self.forge == Forge::Leave || is_limited || !plan.is_at(self.here) =>
            {
                let why = format!("it waits for a pull request, last looked for at {:.0}", note.at);
                Some(Error::new(why).hint("`plan-to-git sync` looks now"))
            }
            Setback::Absent => {
                let query = Query { branch: plan.branch(), number: None, unattended: true };
                let ask = || match sink.target(&query) {
                    Ok(Target::Absent(why) | Target::Held(why)) => why,
                    Ok(Target::Ready(url) | Target::PullRequest(PullRequest { url, .. })) => {
                        Error::new(format!("it is on its way to {url}"))
                            .hint("`plan-to-git sync` posts it now")
                    }
                    Err(failure) => Role::Sink.blame(&active.name)(failure.error),
                };
                Some(
                    self.answers
                        .borrow_mut()
                        .entry(active.name.clone())
                        .or_insert_with(ask)
                        .clone(),
                )
            }
        }
    }

    /// The last failures on a plan's branch, by sink.
    fn failures(&self, plan: &Plan) -> impl Iterator<Item = (&str, &LastError)> {
        let notes = self.notes().iter();
        let on_branch =
            notes.filter_map(move |(sink, notes)| Some((*sink, notes.get(plan.branch()?)?)));
        on_branch.filter(|(_, note)| note.kind == Setback::Failed)
    }

    /// A failure may have been mended since, so it is told with its time.
    fn dated(&self, failure: &LastError) -> Error {
        let error = self.engine.redaction().redact_error(failure.error.clone());
        error.within(format_args!("delivery failed at {:.0}", failure.at))
    }

    /// What keeps every queue where it is: the config, or a redactor that does not work.
    fn blocker(&self) -> &Option<Error> {
        self.blocker.get_or_init(|| {
            let redaction = self.engine.redaction();
            let failure =
                || redaction.best_effort("A plan.").1.map(|it| redaction.redact_error(it));
            self.engine.config.blocker().or_else(failure)
        })
    }

    fn sinks(&self) -> &(Vec<ActiveSink>, Vec<String>) {
        self.sinks.get_or_init(|| {
            let sinks = self.engine.all_sinks();
            let names = names(&sinks);
            (sinks, names)
        })
    }

    fn notes(&self) -> &HashMap<&'a str, SinkNotes> {
        self.notes.get_or_init(|| {
            let Ok(journal) = self.engine.journal() else { return HashMap::new() };
            let sinks = self.engine.config.active(Role::Sink).into_iter();
            sinks.map(|sink| (sink, journal.sink(sink))).collect()
        })
    }
}
