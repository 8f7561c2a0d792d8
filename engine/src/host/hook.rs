//! One hook call: store what the payload holds, then see to the branch's queue.

use std::io::Read;
use std::mem::discriminant;
use std::process::Command;

use jiff::Timestamp;

use super::payload::read_payload;
use crate::config::Delivery;
use crate::follow::{self, Visit};
use crate::git::Repo;
use crate::git::history::History;
use crate::host::deliver::{Errand, Outcome};
use crate::record;
use crate::step::{Act, Extractors, Proposal, Step, Story};
use crate::store::Occasion;
use crate::store::summary::{Call, Summary};
use crate::{
    Cause, Engine, Env, Error, EventKind, Finding, Found, Result, Role, Session, Value, process,
};

/// The subcommand in which our own binary, detached, runs [`Engine::deliver_detached`].
pub const DELIVER_COMMAND: &str = "deliver";

/// Runs a hook. Returns the reasons, redacted, why what was stored could not be posted.
pub fn run(
    mut env: Env,
    defaults: &'static str,
    source: &str,
    stdin: impl Read,
) -> Result<Vec<Error>> {
    let payload = read_payload(stdin);
    if let Some(cwd) = payload.as_ref().ok().and_then(|it| it.get("cwd")?.as_str()) {
        env.cwd.push(cwd);
    }
    let mut engine = Engine::open(env, defaults);
    let result = engine.session(source, payload).and_then(|session| {
        let Some(session) = session else { return Ok(Vec::new()) };
        if let Some(cwd) = session.cwd.as_ref().filter(|&cwd| *cwd != engine.env.cwd) {
            engine = engine.reopen_in(cwd);
        }
        engine.take(source, session)
    });
    let redact = |error| engine.redaction().redact_error(error);
    result.map(|warnings| warnings.into_iter().map(redact).collect()).map_err(|error| {
        let error = redact(error);
        engine.journal().into_iter().for_each(|journal| journal.note_hook_failure(error.clone()));
        error
    })
}

impl Engine {
    /// Whether the user has switched off this source, or everything.
    pub(crate) fn ignores(&self, source: &str) -> bool {
        let config = &self.config;
        let is_left_out = config.known(Role::Source).contains(&source)
            && !config.active(Role::Source).contains(&source);
        config.disabled_by.is_some() || is_left_out
    }

    fn session(&self, source: &str, payload: Result<Value>) -> Result<Option<Session>> {
        if self.ignores(source) {
            return Ok(None);
        }
        self.source(source)?.read(&payload?).map_err(Role::Source.blame(source))
    }

    fn take(&self, source: &str, mut session: Session) -> Result<Vec<Error>> {
        let Some(repo) = self.repo.as_ref().filter(|_| !self.ignores(source)) else {
            return Ok(Vec::new());
        };
        self.journal()?.note_hook_ran();
        session.name_agent(source);
        let (findings, failure) = Extractors::of(self).run(&session.events);
        let mut warnings = Vec::new();
        let summary = self.capture(repo, &session, findings, &mut warnings)?;
        if let Some(branch) = repo.branch().filter(|branch| summary.is_waiting(branch)) {
            match self.config.blocker() {
                Some(blocker) => warnings.push(blocker),
                None => warnings.extend(self.start_delivery(branch)?),
            }
        }
        warnings.dedup();
        failure.map_or(Ok(warnings), Err)
    }

    fn capture(
        &self,
        repo: &Repo,
        session: &Session,
        findings: Vec<Finding>,
        warnings: &mut Vec<Error>,
    ) -> Result<Summary> {
        let store = self.store()?;
        let brings_news = findings
            .iter()
            .any(|finding| !matches!(finding.found, Found::Answer { .. }))
            || session.events.iter().any(|event| matches!(event.kind, EventKind::Accept { .. }));
        let call = (!brings_news).then(|| {
            let shape: Vec<_> =
                session.events.iter().map(|it| (discriminant(&it.kind), it.plan_mode)).collect();
            Call { head: repo.head_stamp(), session: session.key(), shape: format!("{shape:?}") }
        });
        if let Some(call) = &call {
            let summary = store.summary().or_else(|| store.is_unused().then(Summary::default));
            if let Some(summary) = summary.filter(|summary| summary.is_quiet(call)) {
                return Ok(summary);
            }
        }

        let history = History::new(repo.clone());
        let (place, at) = (follow::here(&history), Timestamp::now());
        let step = |(index, act): (usize, Act)| {
            if let Act::Plan(Proposal { draft, .. }) | Act::Decision { answer: draft, .. } = &act {
                warnings.extend(draft.flaw.clone());
            }
            Step { act, plan_mode: session.events[index].plan_mode, at, place: place.clone() }
        };
        let steps = self.acts(&session.events, findings).into_iter().map(step).collect();
        let story = Story { agent: session.agent.clone(), session: session.key(), steps };
        let sinks = if brings_news { self.sinks(false) } else { self.configured_sinks(false) };
        let visits = [Visit { session: session.key(), at, place: Some(place) }];
        let (.., summary) =
            store.update_for(call.as_ref().map_or(Occasion::News, Occasion::Quiet), |state| {
                record::live(state, &sinks, &story);
                follow::settle(state, &history, &visits, &sinks);
                Ok(())
            })?;
        Ok(summary)
    }

    fn start_delivery(&self, branch: String) -> Result<Vec<Error>> {
        match self.config.pipeline.delivery {
            Delivery::Manual => Ok(Vec::new()),
            Delivery::Background if self.env.var("CI").is_none() => {
                let mut command = Command::new(&self.env.program);
                command.args([DELIVER_COMMAND, "--", &branch]).current_dir(&self.env.cwd);
                process::detach(&mut command).cause("cannot start the delivery")?;
                Ok(Vec::new())
            }
            Delivery::Background | Delivery::Inline => {
                let reports = self.deliver(&Errand::for_hook(branch, false));
                let failure =
                    |outcome| if let Outcome::Failed(error) = outcome { Some(error) } else { None };
                Ok(reports.map_or_else(
                    |error| vec![error],
                    |all| all.into_iter().filter_map(|it| failure(it.outcome)).collect(),
                ))
            }
        }
    }

    /// Delivers for a hook that has returned. Nobody is listening, so a failure is only noted.
    pub fn deliver_detached(&self, branch: String) -> Result<()> {
        if let Err(error) = self.deliver(&Errand::for_hook(branch, true)) {
            self.journal()?.note_hook_failure(self.redaction().redact_error(error));
        }
        Ok(())
    }
}
