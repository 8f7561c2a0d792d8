//! Backfills the current branch from an agent's history.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use aho_corasick::AhoCorasick;
use jiff::Timestamp;

use crate::follow::{self, Visit};
use crate::git::history::{History, Past};
use crate::git::{Repo, remote};
use crate::record::Recorder;
use crate::state::{Kind, Place, State};
use crate::step::{Act, Extractors, Step, Story};
use crate::view::Listed;
use crate::{Engine, Error, EventKind, Found, Import, Result, Role, Session};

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
        let extractors = Extractors::of(self);
        let cues = extractors
            .cues()
            .and_then(|cues| AhoCorasick::builder().ascii_case_insensitive(true).build(cues).ok());
        let (remotes, haul) = Default::default();
        let reader =
            Reader { engine: self, repo, source, options, extractors, cues, remotes, haul };
        self.source(source)?.history(&reader).map_err(Role::Source.blame(source))?;
        let mut haul = reader.haul.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(failure) = haul.failure.take() {
            return Err(failure);
        }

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
            Recorder::record(state, &sinks, false, stories);
            follow::settle(state, &history, &visits, &sinks);
            let threads = state.threads();
            let strays =
                threads.iter().filter(|thread| !thread.is_at(&here)).flat_map(|it| it.items());
            let strays: HashMap<_, _> = strays
                .filter(|it| !known.contains(&it.id))
                .map(|it| (it.id.clone(), it.kind))
                .collect();
            state.items.retain(|item| !strays.contains_key(&item.id));
            let elsewhere =
                plans - nearby + strays.values().filter(|&&kind| kind == Kind::Plan).count();
            let added = self.list(state, false, |item, _| !known.contains(&item.id))?;
            Ok(Report { sessions, plans, elsewhere, added, skipped })
        };
        if options.dry_run { apply(&mut store.read()?) } else { store.update(apply) }
    }
}

fn plan_hashes<'a>(acts: impl Iterator<Item = &'a Act>) -> HashSet<&'a str> {
    acts.filter_map(|act| if let Act::Plan { text, .. } = act { Some(&*text.hash) } else { None })
        .collect()
}

/// The source's side of the import. It keeps of each session only what the store could need.
struct Reader<'a> {
    engine: &'a Engine,
    repo: &'a Repo,
    source: &'a str,
    options: &'a Options<'a>,
    extractors: Extractors<'a>,
    cues: Option<AhoCorasick>,
    remotes: OnceLock<Vec<String>>,
    haul: Mutex<Haul>,
}

#[derive(Default)]
struct Haul {
    sessions: Vec<Unplaced>,
    skipped: Vec<Error>,
    failure: Option<Error>,
}

struct Unplaced {
    agent: String,
    session: String,
    acts: Vec<(Mark, Act)>,
}

/// What a transcript says about an event's circumstances.
struct Mark {
    at: Timestamp,
    cwd: PathBuf,
    branch: Option<String>,
    plan_mode: bool,
}

impl Reader<'_> {
    fn haul(&self) -> MutexGuard<'_, Haul> {
        self.haul.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Import for Reader<'_> {
    fn owns(&self, cwd: &Path, remote: Option<&str>) -> bool {
        let ours = || self.remotes.get_or_init(|| self.repo.remotes());
        match remote.filter(|url| !url.is_empty() && !ours().is_empty()) {
            Some(url) => ours().contains(&remote::canonical(url)),
            None => {
                // A work tree that has been removed may have lain inside another.
                let tree =
                    cwd.ancestors().find(|dir| dir.exists()).and_then(|dir| Repo::around(dir, &[]));
                tree.is_some_and(|tree| tree.common_dir == self.repo.common_dir)
            }
        }
    }

    fn wants_reply(&self, bytes: &[u8]) -> bool {
        self.cues.as_ref().is_none_or(|cues| cues.is_match(bytes))
    }

    fn wants_answers(&self) -> bool {
        self.options.decisions
    }

    fn add(&self, mut session: Session) {
        session.name_agent(self.source);
        session.events.retain(|event| match event.kind {
            EventKind::Prompt { .. } => false,
            EventKind::Answer { .. } => self.options.decisions,
            _ => true,
        });
        let (mut findings, failure) = self.extractors.run(&session.events);
        findings.retain(|finding| match finding.found {
            Found::Plan { .. } => true,
            Found::Decision { .. } => self.options.decisions,
            Found::Question { .. } | Found::Answer { .. } => false,
        });
        let mut at =
            session.events.iter().find_map(|event| event.at).unwrap_or_else(Timestamp::now);
        let mark = |(index, act): (usize, Act)| {
            let event = &session.events[index];
            at = event.at.unwrap_or(at);
            let cwd = event.cwd.clone().or(session.cwd.clone()).unwrap_or_default();
            (Mark { at, cwd, branch: event.branch.clone(), plan_mode: event.plan_mode }, act)
        };
        let acts = self.engine.acts(&session.events, findings).into_iter();
        // Turns matter only once there is something that they could bear on.
        let acts = acts.skip_while(|(_, act)| matches!(act, Act::TurnEnd)).map(mark).collect();
        let mut haul = self.haul();
        haul.sessions.push(Unplaced { session: session.key(), agent: session.agent, acts });
        haul.failure = haul.failure.take().or(failure);
    }

    fn skip(&self, problem: Error) {
        self.haul().skipped.push(problem);
    }

    fn advance(&self, total: usize) {
        (self.options.progress)(total);
    }
}

/// Says where in git a past event took place.
struct Atlas<'a> {
    history: &'a History,
    here: &'a Place,
    trees: HashMap<PathBuf, Option<Repo>>,
    /// Other clones of this repository, by their git directory.
    clones: HashMap<PathBuf, History>,
}

impl<'a> Atlas<'a> {
    fn new(history: &'a History, here: &'a Place) -> Self {
        Self { history, here, trees: HashMap::new(), clones: HashMap::new() }
    }

    /// The steps that are here or could follow the work here, and where the sessions went on.
    fn place(mut self, mut sessions: Vec<Unplaced>) -> (Vec<Story>, Vec<Visit>) {
        sessions.sort_by_cached_key(|raw| {
            (raw.acts.first().map(|(mark, _)| mark.at), raw.session.clone())
        });
        let all_acts = sessions.iter().flat_map(|raw| &raw.acts).map(|(_, act)| act);
        let standing: HashSet<_> = plan_hashes(all_acts).into_iter().map(str::to_owned).collect();
        let (mut stories, mut visits) = (Vec::new(), Vec::<Visit>::new());
        for Unplaced { agent, session, acts } in sessions {
            let mut steps = Vec::new();
            for (mark, act) in acts {
                let Some(place) = self.locate(&mark) else { continue };
                let is_seen =
                    visits.last().is_some_and(|it| it.session == session && it.place.is_at(&place));
                if !is_seen {
                    visits.push(Visit { session: session.clone(), place: place.clone() });
                }
                let matters = match &act {
                    Act::Plan { .. } | Act::Decision { .. } => {
                        place.is_at(self.here) || !place.fixed
                    }
                    Act::Withdraw(hash) => !standing.contains(hash),
                    _ => true,
                };
                if matters {
                    steps.push(Step { act, plan_mode: mark.plan_mode, at: mark.at, place });
                }
            }
            stories.push(Story { agent, session, steps });
        }
        (stories, visits)
    }

    /// `None` for a branch that has been deleted.
    fn locate(&mut self, mark: &Mark) -> Option<Place> {
        let tree =
            self.trees.entry(mark.cwd.clone()).or_insert_with(|| Repo::around(&mark.cwd, &[]));
        let Some(tree) = tree else { return Some(self.by_name(mark.branch.as_deref(), None)) };
        let is_ours = tree.common_dir == self.history.repo.common_dir;
        let history = match is_ours {
            true => self.history,
            false => self
                .clones
                .entry(tree.common_dir.clone())
                .or_insert_with(|| History::new(tree.clone())),
        };
        let work_tree = tree.work_tree_id();
        let (branch, commit) = match history.head_at(tree, mark.at, mark.branch.as_deref()) {
            None => return Some(self.by_name(mark.branch.as_deref(), None)),
            Some(Past::Deleted) => return None,
            Some(Past::Detached { commit }) => (None, Some(commit)),
            Some(Past::Branch { name, commit }) => (Some(name), Some(commit)),
        };
        if is_ours && branch.as_deref().is_none_or(|name| self.history.is_default(name)) {
            return Some(Place {
                branch,
                commit,
                work_tree,
                since: mark.at,
                fixed: false,
                contested: false,
            });
        }
        Some(self.by_name(branch.as_deref(), commit))
    }

    /// A place that is known by its branch's name alone, then or now.
    fn by_name(&self, name: Option<&str>, commit: Option<String>) -> Place {
        let current = self.here.branch.as_deref().and_then(|branch| self.history.branch(branch));
        let is_renamed = |name: &&str| {
            self.history.branch(name).is_none()
                && current.is_some_and(|it| it.names().any(|old| old == *name))
        };
        let branch =
            name.filter(is_renamed).map_or(name.map(str::to_owned), |_| self.here.branch.clone());
        Place { branch, commit, fixed: true, ..self.here.clone() }
    }
}
