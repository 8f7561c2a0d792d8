//! Backfills the current branch from an agent's history.

mod atlas;
mod reader;

use std::collections::{HashMap, HashSet};

use crate::git::history::History;
use crate::host::view::Listed;
use crate::state::{Kind, Place, State};
use crate::step::Act;
use crate::{Engine, Error, Result, follow, record};
use atlas::Atlas;
use reader::Reader;

pub struct Options<'a> {
    /// Also take the answers to the question tool.
    pub decisions: bool,
    pub dry_run: bool,
    /// Called for each file that is done, with the number of files.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

#[derive(Default)]
pub struct Report {
    /// The sessions of this repository.
    pub sessions: usize,
    /// The different plans in them, on any branch.
    pub plans: usize,
    /// How many of those belong elsewhere.
    pub elsewhere: usize,
    pub added: Vec<Listed>,
    /// The files and lines that could not be read.
    pub skipped: Vec<Error>,
}

impl Engine {
    pub fn import(&self, source: &str, options: &Options) -> Result<Report> {
        let (repo, store) = (self.repo()?, self.store()?);
        if self.ignores(source) {
            let left_out = Error::new(format!("source `{source}` is not in the pipeline"));
            return Err(self
                .config
                .blocker()
                .unwrap_or(left_out.hint("add it to `sources` in plugins.toml")));
        }
        let haul = Reader::read(self, source, options)?;

        let history = History::new(repo.clone());
        let (sinks, here) = (self.sinks(false), follow::here(&history));
        let skipped =
            haul.skipped.into_iter().map(|it| self.redaction().redact_error(it)).collect();
        let sessions = haul.sessions.iter().map(|raw| &raw.session).collect::<HashSet<_>>().len();
        let plans =
            plan_hashes(haul.sessions.iter().flat_map(|raw| &raw.acts).map(|(_, act)| act)).len();
        let (stories, visits) = Atlas::new(&history, &here).place(haul.sessions);
        let nearby =
            plan_hashes(stories.iter().flat_map(|story| &story.steps).map(|step| &step.act)).len();
        let apply = |state: &mut State| {
            let known: HashSet<_> = state.items.iter().map(|item| item.id.clone()).collect();
            record::history(state, &sinks, &stories);
            follow::settle(state, &history, &visits, &sinks);
            let elsewhere = plans - nearby + remove_strays(state, &known, &here);
            Ok((known, elsewhere))
        };
        let ((known, elsewhere), state) = store.apply(options.dry_run, apply)?;
        // Listing runs the redactors, and a hook must not wait behind an external one.
        let added = self.list(&state, false, |item, _| !known.contains(&item.id))?;
        Ok(Report { sessions, plans, elsewhere, added, skipped })
    }
}

/// Takes out again what was added but has not followed the work here. Returns how many plans.
fn remove_strays(state: &mut State, known: &HashSet<String>, here: &Place) -> usize {
    let threads = state.threads();
    let elsewhere = threads.iter().filter(|thread| !thread.is_at(here)).flat_map(|it| it.items());
    let strays = elsewhere.filter(|item| !known.contains(&item.id));
    let strays: HashMap<_, _> = strays.map(|item| (item.id.clone(), item.kind)).collect();
    state.items.retain(|item| !strays.contains_key(&item.id));
    strays.values().filter(|&&kind| kind == Kind::Plan).count()
}

fn plan_hashes<'a>(acts: impl Iterator<Item = &'a Act>) -> HashSet<&'a str> {
    acts.filter_map(|act| if let Act::Plan(plan) = act { Some(&*plan.draft.hash) } else { None })
        .collect()
}
