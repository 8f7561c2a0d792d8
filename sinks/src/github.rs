//! Posts comments on a branch's pull request, through the user's `gh`.

mod gh;
mod head;
mod lookup;
mod pull;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use plan_to_git_engine::{
    Check, Context, Failure, Plugin, PullRequest, Query, Receipt, Result, Sink, Target, Update,
    Value, register,
};
use schemars::JsonSchema;
use serde::Deserialize;

use self::gh::Gh;
use self::pull::{Pull, Sighting};
use crate::comment::{Comment, Dialect};

/// GitHub asks for this much time between writes.
const BETWEEN_WRITES: Duration = Duration::from_secs(1);

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The hook also posts on pull requests that somebody else has opened.
    other_authors: bool,
    /// How long one call of `gh` may take.
    timeout_seconds: NonZeroU32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { other_authors: false, timeout_seconds: const { NonZeroU32::new(30).unwrap() } }
    }
}

struct GitHub {
    gh: Gh,
    other_authors: bool,
    branch: Option<String>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// For each pull request, what `find` has seen there and what we have posted.
    sightings: HashMap<String, Vec<Sighting>>,
    last_write: Option<Instant>,
}

register!(sink GitHub);

impl Plugin for GitHub {
    const NAME: &str = "github";
    const SUMMARY: &str = "Posts each update as a comment on the branch's pull request, through gh";

    type Settings = Settings;

    fn new(settings: Settings, context: &Context) -> Result<Self> {
        Ok(Self {
            gh: Gh::new(context, Duration::from_secs(settings.timeout_seconds.get().into())),
            other_authors: settings.other_authors,
            branch: context.branch.clone(),
            memory: Mutex::default(),
        })
    }

    fn needs_trust(key: &str, value: &Value) -> bool {
        match key {
            "other_authors" => *value != false,
            // An inline hook waits this long.
            _ => value
                .as_u64()
                .is_none_or(|it| it > Settings::default().timeout_seconds.get().into()),
        }
    }

    fn check(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        if let Err(failure) = self.diagnose(&mut checks) {
            checks.push(Check::failed(failure.error));
        }
        checks
    }
}

impl Sink for GitHub {
    fn target(&self, query: &Query) -> Result<Target, Failure> {
        lookup::target(&self.gh, query, self.other_authors)
    }

    fn find(&self, target: &str, keys: &[String]) -> Result<Vec<Receipt>, Failure> {
        let listed = Pull::parse(target)?.sightings(&self.gh)?;
        let mut memory = self.memory();
        let sightings = memory.sightings.entry(target.to_owned()).or_default();
        // The list can lag behind what we have just posted.
        sightings.retain(|seen| !listed.contains(seen));
        sightings.splice(..0, listed);
        let receipt = |key: &String| {
            let mut own = sightings.iter().filter(|seen| seen.marker.key == *key).peekable();
            let first = *own.peek()?;
            let is_complete = own.any(|seen| seen.marker.progress.is_none());
            is_complete.then(|| pull::receipt(&first.url, vec![key.clone()]))
        };
        Ok(keys.iter().filter_map(receipt).collect())
    }

    fn send(&self, update: &Update) -> Result<Receipt, Failure> {
        let pull = Pull::parse(&update.target)?;
        let memory = &mut *self.memory();
        let sightings = memory.sightings.entry(update.target.clone()).or_default();
        let posted: Vec<_> = sightings.iter().map(|seen| &seen.marker).collect();
        let repository = update.target.rsplit_once("/pull/").map_or("", |(address, _)| address);
        let dialect = Dialect::github(repository);
        let Some(Comment { body, markers }) = Comment::next(&update.entries, &posted, &dialect)
        else {
            return Ok(Receipt::default());
        };
        if let Some(last) = memory.last_write {
            thread::sleep(BETWEEN_WRITES.saturating_sub(last.elapsed()));
        }
        let url = pull.comment(&self.gh, &body);
        memory.last_write = Some(Instant::now());
        let url = url?;

        let complete = markers.iter().filter(|marker| marker.progress.is_none());
        let keys: Vec<_> = complete.map(|marker| marker.key.clone()).collect();
        sightings.extend(markers.into_iter().map(|marker| Sighting { marker, url: url.clone() }));
        // An entry in several parts is known by its first.
        let first = update.entries.first();
        let first = sightings.iter().find(|seen| first.is_some_and(|e| seen.marker.is_of(e)));
        Ok(pull::receipt(first.map_or(&url, |seen| &seen.url), keys))
    }
}

impl GitHub {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a line for each step that works. `gh auth status` is no help: offline, it calls a
    /// good token invalid.
    fn diagnose(&self, checks: &mut Vec<Check>) -> Result<(), Failure> {
        let version = self.gh.text(&["--version"])?;
        checks.push(Check::ok(version.lines().next().unwrap_or("gh is installed")));
        let query = Query { branch: self.branch.as_deref(), number: None, unattended: true };
        let target = self.target(&query)?;
        if query.branch.is_none() {
            // Nothing has been asked of GitHub yet.
            lookup::parent(&self.gh)?;
        }
        checks.push(Check::ok("gh is logged in"));
        checks.push(match target {
            Target::Ready(url) | Target::PullRequest(PullRequest { url, .. }) => {
                Check::ok(format!("plans go to {url}"))
            }
            Target::Absent(why) | Target::Held(why) => Check::note(why),
        });
        Ok(())
    }
}
