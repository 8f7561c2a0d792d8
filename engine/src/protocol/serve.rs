//! The plugin's side of the protocol, for libraries that are written in Rust.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::{Call, Extent, Request, Response, Span, VERSION};
use crate::plugin::Instance;
use crate::{Cause, Context, Descriptor, Env, Error, Import, Result, Session};

pub fn answer(plugin: &Descriptor, request: &[u8]) -> Response {
    let mut response = Response { protocol: VERSION, ..Response::default() };
    if let Err(error) = fill(plugin, request, &mut response) {
        (response.error, response.hint) = (Some(error.message), error.hint);
    }
    response
}

fn fill(plugin: &Descriptor, request: &[u8], response: &mut Response) -> Result<()> {
    let Request { call, settings, root, .. } =
        serde_json::from_slice(request).cause("bad request")?;
    let work_trees = root.iter().cloned().collect();
    let context = Context { env: Env::of_process(), root, work_trees, ..Context::default() };
    match (call, (plugin.build)(&settings, &context)?) {
        (Call::Describe, _) => {
            (response.role, response.summary) = (Some(plugin.role), Some(plugin.summary.into()));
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
            response.findings = Some(extractor.extract(&events)?);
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
        (Call::Send { update }, Instance::Sink(sink)) => {
            response.receipt = Some(sink.send(&update).map_err(|failure| failure.error)?);
        }
        _ => {
            let hint = format!("configure it under [{}]", plugin.role.table());
            return Err(Error::new(format!("it is a {}", plugin.role)).hint(hint));
        }
    }
    Ok(())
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
