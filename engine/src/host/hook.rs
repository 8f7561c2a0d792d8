//! One hook call: store what the payload holds, then see that the queue is delivered.

mod capture;
pub(super) mod edits;
mod late;
pub(super) mod turn_start;

use std::io::Read;

use jiff::Timestamp;

use self::capture::{Captured, HookCall};
use super::deliver::{Asker, Outcome};
use super::payload::read_payload;
use super::status::{Note, NoteKind};
use super::steps::{Extractors, privacy_step};
use crate::config::Delivery;
use crate::ledger::{StepKind, Transcript};
use crate::store::activity::TurnMark;
use crate::{
    Descriptor, Engine, Env, Error, Event, EventKind, Found, Result, Role, Session, Value,
};

/// What a hook has to say, redacted.
#[derive(Default)]
pub struct HookOutput {
    /// Why what was stored could not be posted.
    pub warnings: Vec<Error>,
    /// A message for the agent to show its user.
    pub notice: Option<String>,
}

/// Runs a hook. With `notify`, it also takes the messages that wait for the user.
pub fn run(
    mut env: Env,
    defaults: &'static str,
    source: &str,
    notify: bool,
    stdin: impl Read,
) -> Result<HookOutput> {
    let payload = read_payload(stdin);
    if let Some(cwd) = payload.as_ref().ok().and_then(|it| it.get("cwd")?.as_str()) {
        env.cwd.push(cwd);
    }
    let mut engine = Engine::open(env, defaults);
    let result = engine.read_session(source, payload).and_then(|session| {
        let Some((session, transcript)) = session else { return Ok(HookOutput::default()) };
        if let Some(cwd) = session.cwd.as_ref().filter(|&cwd| *cwd != engine.env.cwd) {
            engine = engine.reopen_in(cwd);
        }
        engine.store_and_deliver(source, session, transcript, notify)
    });
    let result = result.map_err(|error| engine.note_failure(error));
    engine.hand_files_to_owner();
    result
}

impl Engine {
    /// Whether the user has switched off this source, or everything.
    pub(crate) fn ignores(&self, source: &str) -> bool {
        let config = &self.config;
        let is_left_out = config.known(Role::Source).contains(&source)
            && !config.active(Role::Source).contains(&source);
        config.disabled_by.is_some() || is_left_out
    }

    /// Keeps an error for `show` and `doctor`, and returns it redacted.
    pub(crate) fn note_failure(&self, error: Error) -> Error {
        let error = self.redaction().redact_error(error);
        if let Ok(status) = self.status() {
            let note = Note { at: Timestamp::now(), error: error.clone(), kind: NoteKind::Failed };
            status.update(|status| status.hook_failure = Some(note));
        }
        error
    }

    /// Who posts, given that a job in CI does not outlive its steps.
    pub(crate) fn delivery(&self) -> Delivery {
        match self.config.pipeline.delivery {
            Delivery::Background if self.env.var("CI").is_some() => Delivery::Inline,
            delivery => delivery,
        }
    }

    fn read_session(
        &self,
        name: &str,
        payload: Result<Value>,
    ) -> Result<Option<(Session, Option<Transcript>)>> {
        if self.ignores(name) {
            return Ok(None);
        }
        let source = self.source(name)?;
        let payload = payload?;
        if late::is_deferred(&self.env, name, source.as_ref(), &payload) {
            return Ok(None);
        }
        let Some(mut session) = source.read(&payload).map_err(Role::Source.blame(name))? else {
            return Ok(None);
        };
        session.name_agent(name);
        let transcript = source.transcript(&payload);
        let transcript = transcript
            .map(|it| Transcript { source: name.to_owned(), path: self.env.cwd.join(it) });
        Ok(Some((session, transcript)))
    }

    fn store_and_deliver(
        &self,
        source: &str,
        session: Session,
        transcript: Option<Transcript>,
        notify: bool,
    ) -> Result<HookOutput> {
        let privacy: Vec<_> = session.events.iter().filter_map(privacy_step).collect();
        if privacy.iter().any(|step| matches!(step, StepKind::Private)) && !session.id.is_empty() {
            self.note_private_session(&session.key());
        }
        let Some(repo) = &self.repo else { return Ok(HookOutput::default()) };
        if self.ignores(source) || self.switched_off().is_some() {
            return Ok(HookOutput::default());
        }
        let mark = match session.events.last().map(|event| &event.kind) {
            Some(EventKind::Prompt { .. }) => TurnMark::Began(repo.commit_if_at_hand()),
            Some(EventKind::TurnEnd { .. }) => TurnMark::Ended,
            _ => TurnMark::Neither,
        };
        let file_time =
            self.store()?.activity().note(&session.key(), repo.work_tree_id().as_deref(), mark);
        let (mut findings, failure) = Extractors::of(self).run(&session.events);
        if may_hide_edits(source, &session) {
            findings.retain(|finding| !matches!(finding.found, Found::Question { .. }));
        }
        let asks_for_privacy = !privacy.is_empty();
        let call = HookCall {
            engine: self,
            session: &session,
            transcript,
            asks_for_privacy,
            file_time,
            notify,
        };
        let mut captured = call.capture(findings)?;
        let mut warnings = std::mem::take(&mut captured.warnings);
        warnings.extend(self.start_delivery(&captured)?);
        warnings.dedup();
        if let Some(failure) = failure {
            return Err(failure);
        }
        let redact = |error| self.redaction().redact_error(error);
        let notice = if notify { self.take_notice() } else { None };
        Ok(HookOutput { warnings: warnings.into_iter().map(redact).collect(), notice })
    }

    /// Returns why a delivery that the hook has waited for could not post.
    fn start_delivery(&self, captured: &Captured) -> Result<Vec<Error>> {
        let delivery = self.delivery();
        if delivery == Delivery::Manual {
            // Nothing is posted, but a turn's changes have to be seen while they are fresh.
            if captured.needs_routing {
                self.spawn_delivery()?;
            }
            return Ok(Vec::new());
        }
        if !captured.needs_routing
            && !captured.has_news
            && !self.is_delivery_due(Timestamp::now())?
        {
            return Ok(Vec::new());
        }
        if delivery == Delivery::Background {
            self.spawn_delivery()?;
            return Ok(self.config.blocker().into_iter().collect());
        }
        let failure =
            |outcome| if let Outcome::Failed(error) = outcome { Some(error) } else { None };
        Ok(match self.deliver_unattended(Asker::Hook) {
            Ok(reports) => reports.into_iter().filter_map(|it| failure(it.outcome)).collect(),
            Err(error) => vec![error],
        })
    }
}

/// Whether a turn may have done work that its events do not show, so that its closing question is
/// only a courtesy. A plugin's source need not report edits.
fn may_hide_edits(source: &str, session: &Session) -> bool {
    let has_used_tools =
        |event: &Event| event.kind == EventKind::TurnEnd { used_tools: true } && !event.plan_mode;
    session.events.iter().any(has_used_tools) && Descriptor::find(Role::Source, source).is_none()
}
