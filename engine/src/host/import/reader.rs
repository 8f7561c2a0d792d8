//! The source's side of an import. It keeps of each session only what the store could need.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use jiff::Timestamp;
use regex::bytes::{Regex, RegexBuilder};

use super::ImportOptions;
use crate::git::Repo;
use crate::git::remote::Remote;
use crate::host::steps::{Extractors, StepMaker};
use crate::ledger::StepKind;
use crate::reading::privacy_cues;
use crate::{Engine, Error, Event, Found, Import, Result, Role, Session};

pub struct HistoryReader<'a> {
    engine: &'a Engine,
    repo: &'a Repo,
    source: &'a str,
    options: &'a ImportOptions<'a>,
    extractors: Extractors<'a>,
    cues: Option<Regex>,
    privacy_cues: Option<Regex>,
    remotes: OnceLock<Vec<Remote>>,
    imported: Mutex<ImportedSessions>,
}

#[derive(Default)]
pub struct ImportedSessions {
    pub sessions: Vec<UnplacedSession>,
    pub skipped: Vec<Error>,
    failure: Option<Error>,
}

pub struct UnplacedSession {
    pub agent: String,
    pub session: String,
    /// Where it began.
    pub cwd: Option<PathBuf>,
    pub steps: Vec<(EventOrigin, StepKind)>,
}

/// What a transcript says about an event's circumstances.
pub struct EventOrigin {
    pub at: Timestamp,
    pub cwd: PathBuf,
    pub branch: Option<String>,
    pub plan_mode: bool,
    /// When further turns ended in the same circumstances. Most turns leave no more than this.
    pub repeats: Vec<Timestamp>,
}

impl<'a> HistoryReader<'a> {
    pub fn read(
        engine: &'a Engine,
        source: &'a str,
        options: &'a ImportOptions<'a>,
    ) -> Result<ImportedSessions> {
        let repo = engine.repo()?;
        let extractors = Extractors::of(engine);
        let cues = extractors.cues().and_then(|cues| any_word(&cues));
        let privacy_cues = any_word(&privacy_cues());
        let remotes = OnceLock::new();
        let imported = Mutex::default();
        let reader = Self {
            engine,
            repo,
            source,
            options,
            extractors,
            cues,
            privacy_cues,
            remotes,
            imported,
        };
        engine.source(source)?.history(&reader).map_err(Role::Source.blame(source))?;
        let mut imported = std::mem::take(&mut *reader.imported());
        imported.failure.take().map_or(Ok(imported), Err)
    }

    fn imported(&self) -> MutexGuard<'_, ImportedSessions> {
        self.imported.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Import for HistoryReader<'_> {
    fn owns(&self, cwd: &Path, remote: Option<&str>) -> bool {
        let ours = || self.remotes.get_or_init(|| self.repo.remotes());
        match remote.filter(|url| !url.is_empty() && !ours().is_empty()) {
            Some(url) => ours().iter().any(|ours| ours.is(&Remote::parse(url))),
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

    fn wants_prompt(&self, bytes: &[u8]) -> bool {
        self.privacy_cues.as_ref().is_none_or(|cues| cues.is_match(bytes))
    }

    fn wants_answers(&self) -> bool {
        self.options.decisions
    }

    fn add(&self, mut session: Session) {
        session.name_agent(self.source);
        let (mut findings, failure) = self.extractors.run(&session.events);
        findings.retain(|finding| match finding.found {
            Found::Plan { .. } | Found::Confidential => true,
            Found::Decision { .. } => self.options.decisions,
            Found::Question { .. } | Found::Answer { .. } => false,
        });
        let steps = with_origins(&session, StepMaker::new(self.engine).steps(&session, findings));
        let mut imported = self.imported();
        imported.sessions.push(UnplacedSession {
            session: session.key(),
            agent: session.agent,
            cwd: session.cwd,
            steps,
        });
        imported.failure = imported.failure.take().or(failure);
    }

    fn skip(&self, problem: Error) {
        self.imported().skipped.push(problem);
    }

    fn advance(&self, total: usize) {
        (self.options.progress)(total);
    }
}

fn with_origins(session: &Session, steps: Vec<(usize, StepKind)>) -> Vec<(EventOrigin, StepKind)> {
    let mut placed: Vec<(EventOrigin, StepKind)> = Vec::new();
    let mut at = session.events.iter().find_map(|event| event.at).unwrap_or_else(Timestamp::now);
    for (index, step) in steps {
        let Event { at: time, cwd, branch, plan_mode, .. } = &session.events[index];
        at = time.unwrap_or(at);
        let cwd = cwd.as_deref().or(session.cwd.as_deref()).unwrap_or(Path::new(""));
        match (placed.last_mut(), &step) {
            // Of a past prompt, only its request for privacy counts.
            (_, StepKind::Prompt(_)) => {}
            // Turns matter only once there is something that they could bear on.
            (None, StepKind::TurnEnd { .. }) => {}
            (Some((last, StepKind::TurnEnd { .. })), StepKind::TurnEnd { .. })
                if (&*last.cwd, &last.branch, last.plan_mode) == (cwd, branch, *plan_mode) =>
            {
                last.repeats.push(at);
            }
            _ => {
                let origin = EventOrigin {
                    at,
                    cwd: cwd.to_owned(),
                    branch: branch.clone(),
                    plan_mode: *plan_mode,
                    repeats: Vec::new(),
                };
                placed.push((origin, step));
            }
        }
    }
    placed
}

/// `None` if the words are too many to search for.
fn any_word(words: &[&str]) -> Option<Regex> {
    let words: Vec<_> = words.iter().map(|word| regex::escape(word)).collect();
    // An empty pattern would match everything, and an empty class matches nothing.
    let pattern = if words.is_empty() { "[a&&b]".to_owned() } else { words.join("|") };
    RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).build().ok()
}
