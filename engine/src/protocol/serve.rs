//! The plugin's side of the protocol, for libraries that are written in Rust.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;

use super::{Call, Extent, Place, Request, Response, Span, VERSION, unknown};
use crate::plugin::Instance;
use crate::{
    Cause, Context, Descriptor, Env, Error, Failure, Import, Query, Remotes, Result, Session,
    Target, Value,
};

/// The trait's defaults answer those that a sink does not implement.
const SINK_CALLS: [&str; 4] = ["target", "find", "retract", "why"];

pub fn answer(plugin: &Descriptor, request: &[u8]) -> Response {
    let mut response = Response { protocol: VERSION, ..Response::default() };
    if let Err(Failure { error, unsure, retry_at }) = fill(plugin, request, &mut response) {
        response.error = Some(error.message);
        response.hint = error.hint;
        response.unsure = Some(unsure);
        response.retry_after = retry_at.map(|at| at.duration_since(Timestamp::now()).as_secs_f64());
    }
    response
}

fn fill(plugin: &Descriptor, request: &[u8], response: &mut Response) -> Result<(), Failure> {
    let mut request: Value = serde_json::from_slice(request).cause("bad request")?;
    let event_indices = unknown::drop_from_request(&mut request);
    let Request { call, settings, root, remotes, .. } =
        serde_json::from_value(request).cause("bad request")?;
    let context = Context {
        env: Env::of_process(),
        work_trees: root.iter().cloned().collect(),
        root,
        remotes: Remotes::known(remotes),
        ..Context::default()
    };
    match (call, (plugin.build)(&settings, &context)?) {
        (Call::Describe, instance) => {
            response.role = Some(plugin.role);
            response.summary = Some(plugin.summary.into());
            if let Instance::Sink(sink) = instance {
                response.calls = Some(SINK_CALLS.map(String::from).into());
                response.settle_seconds = Some(sink.settle_time().as_secs_f64());
            }
        }
        (Call::Read { payload }, Instance::Source(source)) => {
            response.session = source.read(&payload)?
        }
        (Call::History, Instance::Source(source)) => {
            let sessions = Everything::default();
            source.history(&sessions)?;
            response.sessions =
                Some(sessions.0.into_inner().unwrap_or_else(PoisonError::into_inner));
        }
        (Call::Extract { events }, Instance::Extractor(extractor)) => {
            let mut findings = extractor.extract(&events)?;
            for finding in &mut findings {
                finding.event = event_indices.get(finding.event).copied().unwrap_or(usize::MAX);
            }
            response.findings = Some(findings);
        }
        (Call::Redact { text }, Instance::Redactor(redactor)) => {
            let mut spans = Vec::new();
            redactor.find(&text, &mut spans)?;
            let to_wire = |span: crate::Span| Span {
                extent: Extent::Bytes { start: span.range.start, end: span.range.end },
                rule: Some(span.rule),
                replacement: span.replacement,
            };
            response.spans = Some(spans.into_iter().map(to_wire).collect());
        }
        (Call::Send { update, .. }, Instance::Sink(sink)) => {
            response.receipt = Some(sink.send(&update)?);
        }
        (Call::Target { branch, pr, unattended }, Instance::Sink(sink)) => {
            let query = Query { branch: branch.as_deref(), number: pr, unattended };
            fill_target(sink.target(&query)?, response);
        }
        (Call::Find { target, keys }, Instance::Sink(sink)) => {
            response.receipts = Some(sink.find(&target, &keys)?);
        }
        (Call::Retract(retraction), Instance::Sink(sink)) => {
            response.receipts = Some(sink.retract(&retraction)?);
        }
        (Call::Why { commits }, Instance::Sink(sink)) => {
            sink.why(&commits, response.behind.insert(Vec::new()))?;
        }
        _ => {
            let hint = format!("configure it under [{}]", plugin.role.table());
            return Err(Error::new(format!("it is a {}", plugin.role)).hint(hint).into());
        }
    }
    Ok(())
}

fn fill_target(target: Target, response: &mut Response) {
    match target {
        Target::Ready(name) => response.target = Some(Place::Name(name)),
        Target::PullRequest(pull) => response.target = Some(Place::PullRequest(pull)),
        Target::Absent(why) => {
            response.absent = Some(why.message);
            response.hint = why.hint;
        }
        Target::Held(why) => {
            response.held = Some(why.message);
            response.hint = why.hint;
        }
    }
}

/// Takes every session. The host picks out its own.
#[derive(Default)]
struct Everything(Mutex<Vec<Session>>);

impl Import for Everything {
    fn owns(&self, _cwd: &Path, _remote: Option<&str>) -> bool {
        true
    }

    fn wants_reply(&self, _bytes: &[u8]) -> bool {
        true
    }

    fn wants_answers(&self) -> bool {
        true
    }

    fn add(&self, session: Session) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(session);
    }

    fn skip(&self, _problem: Error) {}

    fn advance(&self, _total: usize) {}
}
