//! Answers "why is my plan not on the pull request?", with what to run.

use std::cell::OnceCell;

use crate::config::Delivery;
use crate::record::MAX_PLAN_MIB;
use crate::state::{Hold, Item};
use crate::store::journal::SinkNotes;
use crate::thread::{Standing, Thread};
use crate::{Engine, Error, Result};

pub struct Reasons<'a> {
    engine: &'a Engine,
    pub sinks: Vec<String>,
    /// One for each sink.
    notes: Vec<SinkNotes>,
    blocker: OnceCell<Option<Error>>,
}

impl<'a> Reasons<'a> {
    pub fn new(engine: &'a Engine) -> Result<Self> {
        let (sinks, journal) = (engine.sinks(false), engine.journal()?);
        let notes = sinks.iter().map(|sink| journal.sink(sink)).collect();
        Ok(Self { engine, sinks, notes, blocker: OnceCell::new() })
    }

    pub fn why(&self, thread: &Thread, item: &Item, standing: Standing) -> Option<Error> {
        let home = thread.home_of(item);
        let until_told = |why: &str, how: &str| {
            Error::new(why).hint(format!("`plan-to-git sync {}` posts it {how}", item.short_id()))
        };
        let here = "on the current branch";
        Some(match standing {
            Standing::Posted => return None,
            Standing::Superseded => Error::new("a later version takes its place"),
            Standing::Rejected => Error::new("it was rejected or undone"),
            Standing::Pending => until_told("its approval has not been seen", "all the same"),
            Standing::Waiting => Error::new("it goes out with the plan that it leads to"),
            Standing::Held => match item.hold.or(home.hold)? {
                Hold::BranchDeleted => until_told("its branch was deleted", here),
                Hold::Restored => until_told("the state file was restored from its copy", here),
                Hold::Oversized => {
                    until_told(&format!("it is over {MAX_PLAN_MIB} MiB"), "all the same")
                }
            },
            Standing::Queued => match (self.blocker(), &home.place.branch) {
                (Some(blocker), _) => blocker.clone(),
                (None, None) => until_told("it was made on a detached HEAD", here),
                (None, Some(branch)) => self.why_queued(thread, branch),
            },
        })
    }

    /// What keeps every queue where it is: the config, or a redactor that does not work.
    fn blocker(&self) -> &Option<Error> {
        self.blocker.get_or_init(|| {
            let redaction = self.engine.redaction();
            let failure = || redaction.redact("A plan.").err().map(|it| redaction.redact_error(it));
            self.engine.config.blocker().or_else(failure)
        })
    }

    fn why_queued(&self, thread: &Thread, branch: &str) -> Error {
        let mut owed =
            self.sinks.iter().zip(&self.notes).filter(|(sink, _)| thread.due(sink).is_some());
        if let Some(mishap) = owed.find_map(|(_, notes)| notes.get(branch)) {
            return self.engine.redaction().redact_error(mishap.error.clone());
        }
        if self.sinks.is_empty() {
            return Error::new("the pipeline has no sink")
                .hint("add one to `sinks` in plugins.toml");
        }
        let why = match self.engine.config.pipeline.delivery {
            Delivery::Manual => "delivery is manual",
            _ if self.engine.sinks(true).is_empty() => "hooks skip a sink that only prints",
            _ => "it waits for the next delivery",
        };
        Error::new(why).hint("`plan-to-git sync` posts it now")
    }
}
