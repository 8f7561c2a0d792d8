//! A command or a library as a sink.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;

use super::adapter::{Adapter, required};
use super::{Call, Place, Response};
use crate::api::sink::{SETTLE_TIME, cannot_retract};
use crate::{
    Error, Failure, PlansBehind, Query, Receipt, Result, Retraction, Sink, Target, Update,
};

/// The longest that a plugin can make a delivery wait, whatever it asks for.
const MAX_RATE_LIMIT: Duration = Duration::from_hours(1);
const MAX_SETTLE_TIME: Duration = Duration::from_mins(5);

pub struct ExternalSink {
    plugin: Adapter,
    description: OnceLock<Result<Response>>,
    /// The number that the user gave with the last query, or 0.
    number: AtomicU64,
}

impl ExternalSink {
    pub fn new(plugin: Adapter) -> Self {
        Self { plugin, description: OnceLock::new(), number: AtomicU64::new(0) }
    }

    /// It is asked for before any other call, since a sink that would publish and then answer in
    /// the wrong version must not be given anything.
    fn description(&self) -> Result<&Response> {
        self.description.get_or_init(|| self.plugin.description()).as_ref().map_err(Error::clone)
    }

    fn answers(&self, call: &str) -> Result<bool> {
        Ok(self.description()?.calls.iter().flatten().any(|name| name == call))
    }

    fn call(&self, call: Call) -> Result<Response, Failure> {
        let response = self.plugin.exchange(call).map_err(|error| self.plugin.with_hint(error))?;
        self.unless_failed(response)
    }

    fn unless_failed(&self, response: Response) -> Result<Response, Failure> {
        let Some(message) = response.error else { return Ok(response) };
        let pause = response.retry_after.map(|seconds| duration(seconds, MAX_RATE_LIMIT));
        Err(Failure {
            error: self.plugin.with_hint(Error { message, hint: response.hint }),
            unsure: response.unsure == Some(true),
            retry_at: pause.map(|pause| Timestamp::now() + pause),
        })
    }
}

impl Sink for ExternalSink {
    fn target(&self, query: &Query) -> Result<Target, Failure> {
        self.number.store(query.number.unwrap_or(0), Ordering::Relaxed);
        if !self.answers("target")? {
            return Ok(Target::Ready(String::new()));
        }
        let branch = query.branch.map(str::to_owned);
        let call = Call::Target { branch, pr: query.number, unattended: query.unattended };
        let Response { target, absent, held, hint, .. } = self.call(call)?;
        if let Some(message) = held {
            return Ok(Target::Held(Error { message, hint }));
        }
        if let Some(message) = absent {
            return Ok(Target::Absent(Error { message, hint }));
        }
        match required(target, "target")? {
            Place::Name(name) => Ok(Target::Ready(name)),
            Place::PullRequest(pull) if pull.url.is_empty() => {
                Err(Error::new("its `target` lacks `url`").into())
            }
            Place::PullRequest(pull) => Ok(Target::PullRequest(pull)),
        }
    }

    fn find(&self, target: &str, keys: &[String]) -> Result<Vec<Receipt>, Failure> {
        if !self.answers("find")? {
            return Ok(Vec::new());
        }
        let call = Call::Find { target: target.to_owned(), keys: keys.to_vec() };
        let receipts = required(self.call(call)?.receipts, "receipts")?;
        // A receipt without keys would stand for every entry, and those would never be sent.
        if receipts.iter().any(|receipt| receipt.keys.is_none()) {
            return Err(Error::new("a receipt in its answer to `find` lacks `keys`").into());
        }
        Ok(receipts)
    }

    fn send(&self, update: &Update) -> Result<Receipt, Failure> {
        // A plugin that breaks down may have published first. Only with `find` can it tell.
        let unsure = self.answers("find")?;
        let broken = |error| Failure { unsure, ..self.plugin.with_hint(error).into() };
        let pr = Some(self.number.load(Ordering::Relaxed)).filter(|&number| number != 0);
        let response = self.plugin.exchange(Call::Send { update: update.clone(), pr });
        let response = self.unless_failed(response.map_err(broken)?)?;
        required(response.receipt, "receipt").map_err(broken)
    }

    fn retract(&self, retraction: &Retraction) -> Result<Vec<Receipt>, Failure> {
        if !self.answers("retract")? {
            return Err(cannot_retract().into());
        }
        Ok(required(self.call(Call::Retract(retraction.clone()))?.receipts, "receipts")?)
    }

    fn why(&self, commits: &[String], found: &mut Vec<PlansBehind>) -> Result<(), Failure> {
        if !self.answers("why")? {
            return Ok(());
        }
        let response = self.plugin.exchange(Call::Why { commits: commits.to_vec() });
        let mut response = response.map_err(|error| self.plugin.with_hint(error))?;
        let behind = response.behind.take().map(|behind| found.extend(behind));
        self.unless_failed(response)?;
        Ok(required(behind, "behind")?)
    }

    fn settle_time(&self) -> Duration {
        let seconds = self.description().ok().and_then(|it| it.settle_seconds);
        seconds.map_or(SETTLE_TIME, |seconds| duration(seconds, MAX_SETTLE_TIME))
    }
}

fn duration(seconds: f64, most: Duration) -> Duration {
    Duration::from_secs_f64(seconds.clamp(0.0, most.as_secs_f64()))
}
