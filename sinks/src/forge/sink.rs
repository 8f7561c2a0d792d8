//! The sink itself: holds, posting and taking back.

mod doctor;
mod settings;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use plan_to_git_engine::{
    Check, Context, Decision, Error, Failure, Merged, MergedFrom, PlansBehind, Plugin, PullRequest,
    Query, Receipt, Remote, Remotes, Result, Retraction, Sink, Target, Update, Value,
};

use self::settings::Settings;
use super::choice::{BranchPulls, FoundPull, OpenPull};
use super::fresh::FreshAnswers;
use super::lookup::{Lookup, not_found};
use super::posted::{OwnComments, receipt};
use super::projects::{ForgeRemote, Locator, can_be_at, is_on_a_host};
use super::response::RETRY;
use super::{
    Client, Comment, Forge, Listing, Profile, Project, PullId, RecentMerges, Search, Survey,
    Wanted, split_pull_url, why,
};
use crate::comment::{ComposedComment, Composer};

pub struct ForgeSink<F> {
    forge: F,
    client: Client,
    other_authors: bool,
    branch: Option<String>,
    all_remotes: Remotes,
    remotes: OnceLock<Result<Vec<ForgeRemote>, Failure>>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// The pull requests that have been looked up, by their targets.
    pulls: HashMap<String, PullId>,
    open: FreshAnswers<OpenPull>,
    merged: FreshAnswers<Vec<FoundPull>>,
    posted: HashMap<String, OwnComments>,
    /// For each target, the comments of a retraction that has failed halfway.
    retracted: HashMap<String, Vec<Receipt>>,
    last_write: Option<Instant>,
    composer: Composer,
}

impl<F: Forge> Plugin for ForgeSink<F> {
    const NAME: &str = F::PROFILE.sink;
    const SUMMARY: &str = F::PROFILE.summary;

    type Settings = Settings;

    fn new(settings: Settings, context: &Context) -> Result<Self> {
        let limit = Duration::from_secs(settings.timeout_seconds.get().into());
        let client = Client::new(F::PROFILE, context, limit);
        Ok(Self {
            forge: F::new(client.clone()),
            client,
            other_authors: settings.other_authors,
            branch: context.branch.clone(),
            all_remotes: context.remotes.clone(),
            remotes: OnceLock::new(),
            memory: Mutex::default(),
        })
    }

    fn needs_trust(key: &str, value: &Value) -> bool {
        Settings::needs_trust(key, value)
    }

    fn check(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        if self.serves()
            && let Err(failure) = self.diagnose(&mut checks)
        {
            checks.push(Check::failed(failure.error));
        }
        checks
    }
}

impl<F: Forge> Sink for ForgeSink<F> {
    /// Where no remote is on any host, a variable such as `GH_REPO` is enough. If git or the
    /// client hangs, it says yes: the plan then waits, and `target` gives the cause.
    fn serves(&self) -> bool {
        let is_named = || {
            self.forge.override_project().is_some()
                && self.all_remotes.get().is_ok_and(|all| !all.iter().any(is_on_a_host))
        };
        self.remotes().map_or(true, |remotes| !remotes.is_empty() || is_named())
    }

    fn login_command(&self, host: &str) -> Option<String> {
        can_be_at(F::PROFILE, host).then(|| (F::PROFILE.login)(host))
    }

    fn target(&self, query: &Query) -> Result<Target, Failure> {
        let Profile { noun, .. } = F::PROFILE;
        let branch = match (query.number, query.branch) {
            (Some(number), branch) => {
                let found = self.lookup(branch.map(str::to_owned).as_slice())?.numbered(number)?;
                return Ok(Target::PullRequest(self.remember(found)));
            }
            (None, Some(branch)) => branch,
            (None, None) => {
                let hint = "switch to a branch, or run `plan-to-git sync --pr NUMBER`";
                return Ok(Target::Absent(Error::new("HEAD is on no branch").hint(hint)));
            }
        };
        Ok(match self.answer(branch, |memory| &mut memory.open)?.unwrap_or(OpenPull::None) {
            OpenPull::Sure(found) => match self.hold(&found) {
                Some(why) if query.unattended => Target::Held(why),
                _ => Target::PullRequest(self.remember(found)),
            },
            OpenPull::Doubtful(found) => {
                let url = found.pull.id.url;
                let why = format!("git does not say whether {url} comes from this `{branch}`");
                let hint = "if it is the right one, run `plan-to-git sync --pr NUMBER`";
                Target::Held(Error::new(why).hint(hint))
            }
            OpenPull::None => Target::Absent(Error::new(format!("no open {noun} for `{branch}`"))),
            OpenPull::Hidden(refusal) => Target::Absent(
                refusal.within(format_args!("no open {noun} for `{branch}` can be seen")),
            ),
        })
    }

    fn merged(&self, from: MergedFrom) -> Result<Vec<Merged>, Failure> {
        let pulls = match from {
            MergedFrom::Branch(branch) => self.answer(branch, |memory| &mut memory.merged)?,
            MergedFrom::Commit(commit) => {
                let (mut found, _) = self.lookup(&[])?.pulls_that_brought(&[commit.to_owned()])?;
                found.retain(|found| self.recent_merges().includes(&found.pull));
                Some(found)
            }
        };
        let merged = |found: FoundPull| {
            Some(Merged { at: found.pull.merged_at()?, pull: self.remember(found) })
        };
        Ok(pulls.into_iter().flatten().filter_map(merged).collect())
    }

    fn shortlist(&self, branches: &[String]) -> Result<Vec<String>, Failure> {
        let merges = self.recent_merges();
        let found = self.lookup(branches)?.pulls(merges)?;
        let mut memory = self.memory();
        let mut listed = Vec::new();
        for (branch, BranchPulls { open, mut merged }) in branches.iter().zip(found) {
            merged.retain(|found| merges.includes(&found.pull));
            if matches!(open, OpenPull::Sure(_) | OpenPull::Doubtful(_)) || !merged.is_empty() {
                listed.push(branch.clone());
            }
            memory.open.put(branch, open, Instant::now());
            memory.merged.put(branch, merged, Instant::now());
        }
        Ok(listed)
    }

    fn find(&self, target: &str, keys: &[String]) -> Result<Vec<Receipt>, Failure> {
        let comments = match self.pull(target)? {
            Some(pull) => self.forge.own_comments(&pull)?,
            None => None,
        };
        let mut memory = self.memory();
        let posted = memory.posted.entry(target.to_owned()).or_default();
        match comments {
            Some(comments) => posted.refresh(comments),
            None => *posted = OwnComments::default(),
        }
        Ok(posted.receipts(keys))
    }

    fn was_cut(&self, target: &str, keys: &[String], text: &str) -> bool {
        self.memory().posted.get(target).is_some_and(|posted| posted.was_cut(keys, text))
    }

    fn was_decision_cut(&self, target: &str, keys: &[String], decision: &Decision) -> bool {
        self.memory().posted.get(target).is_some_and(|it| it.was_decision_cut(keys, decision))
    }

    fn send(&self, update: &Update) -> Result<Receipt, Failure> {
        let Update { target, entries } = update;
        let pull = self.pull(target)?.ok_or_else(|| unreachable_target(F::PROFILE, target))?;
        let (repository, _) = split_pull_url(F::PROFILE, target)?;
        let dialect = F::dialect(repository);
        let Memory { posted, last_write, composer, .. } = &mut *self.memory();
        let posted = posted.entry(target.clone()).or_default();
        let next = composer.next(entries, &posted.unbroken_parts(entries), &dialect);
        let Some(ComposedComment { body, markers }) = next else { return Ok(Receipt::default()) };

        let link = paced(F::PROFILE, last_write, || self.forge.post(&pull, &body))?;
        posted.add(Comment { link: link.clone(), body });
        // A part can complete its entry too, by taking the place of one that was deleted.
        let complete =
            markers.into_iter().filter(|it| it.progress.is_none() || posted.is_complete(&it.key));
        Ok(receipt(&link, complete.map(|marker| marker.key).collect()))
    }

    fn retract(&self, retraction: &Retraction) -> Result<Vec<Receipt>, Failure> {
        let Retraction { target, keys, ids } = retraction;
        let Some(pull) = self.pull_to_retract_from(target)? else { return Ok(Vec::new()) };
        let comments = self.forge.own_comments(&pull)?;
        let comments = comments.ok_or_else(|| not_found(F::PROFILE, &pull.project))?;
        let Memory { posted, retracted, last_write, .. } = &mut *self.memory();
        let posted = posted.entry(target.clone()).or_default();
        let receipts = retracted.entry(target.clone()).or_default();
        posted.refresh(comments);

        let mut marked = Vec::new();
        for comment in posted.holding(keys) {
            marked.push(comment.link.id);
            // Noted first, since a deletion that seems to fail may have happened.
            if !receipts.contains(&comment.receipt()) {
                receipts.push(comment.receipt());
            }
        }
        // The list misses a comment whose marker was edited away, or that another account made.
        let is_noted = |id: &&String| receipts.iter().any(|it| it.id.as_ref() == Some(id));
        let unlisted: Vec<u64> =
            ids.iter().filter(|id| !is_noted(id)).filter_map(|id| id.parse().ok()).collect();
        for id in marked {
            paced(F::PROFILE, last_write, || self.forge.delete(&pull, id))?;
            posted.forget(id);
        }
        for id in unlisted {
            if paced(F::PROFILE, last_write, || self.forge.delete(&pull, id))? {
                receipts.push(Receipt { id: Some(id.to_string()), url: None, keys: None });
            }
            posted.forget(id);
        }
        Ok(std::mem::take(receipts))
    }

    fn why(&self, commits: &[String], found: &mut Vec<PlansBehind>) -> Result<(), Failure> {
        let mut read = || {
            let (pulls, refusal) =
                self.lookup(self.branch.as_slice())?.pulls_that_brought(commits)?;
            let pulls: Vec<_> = pulls.into_iter().map(|located| located.pull).collect();
            why::read_plans(&self.forge, &self.client, &pulls, found)?;
            refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
        };
        read().map_err(|mut failure: Failure| {
            // The usual hint speaks of a delivery.
            failure.error.hint = failure.error.hint.map(|hint| hint.replace(RETRY, "try again"));
            failure
        })
    }

    fn settle_time(&self) -> Duration {
        F::PROFILE.pace.settle_time
    }
}

impl<F: Forge> ForgeSink<F> {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn recent_merges(&self) -> RecentMerges {
        RecentMerges::until_now(!self.other_authors)
    }

    /// The remotes on this forge.
    fn remotes(&self) -> Result<&[ForgeRemote], Failure> {
        let locate = || Locator::new(&self.forge, &self.client).remotes(self.all_remotes.get()?);
        self.remotes.get_or_init(locate).as_deref().map_err(Failure::clone)
    }

    /// One of a branch's answers, from the last search or else from a new one.
    fn answer<T>(
        &self,
        branch: &str,
        answers: fn(&mut Memory) -> &mut FreshAnswers<T>,
    ) -> Result<Option<T>, Failure> {
        let take = || answers(&mut self.memory()).take(branch, Instant::now());
        if let Some(answer) = take() {
            return Ok(Some(answer));
        }
        self.shortlist(&[branch.to_owned()])?;
        Ok(take())
    }

    fn lookup<'a>(&'a self, branches: &'a [String]) -> Result<Lookup<'a, F>, Failure> {
        if !self.serves() {
            let Profile { forge, program, .. } = F::PROFILE;
            let why = format!("no remote is on a {forge} host that {program} is logged in to");
            let hint = "log in, or add a remote with `git remote add origin URL`";
            return Err(Error::new(why).hint(hint).into());
        }
        Ok(Lookup::new(&self.forge, &self.client, self.remotes()?, branches)?)
    }

    /// Why it takes a person's word to post on a pull request, if it does.
    fn hold(&self, found: &FoundPull) -> Option<Error> {
        let Profile { noun, sink, program, .. } = F::PROFILE;
        let url = &found.pull.id.url;
        if found.pull.is_locked {
            let hint = "with write access, `plan-to-git sync` posts there all the same";
            Some(Error::new(format!("{url} is locked")).hint(hint))
        } else if !found.pull.is_own && !self.other_authors {
            let hint = format!(
                "run `plan-to-git sync`, or set `other_authors = true` under [sinks.{sink}]"
            );
            let mut why = format!("{url} is somebody else's {noun}");
            // People with two accounts take it for their own.
            if let Ok(account) = self.forge.account(&found.pull.id.project.site) {
                why += &format!(", and {program} posts as {account}");
            }
            Some(Error::new(why).hint(hint))
        } else {
            None
        }
    }

    /// Keeps a pull request's place for the calls that name it by its address.
    fn remember(&self, FoundPull { pull, repository }: FoundPull) -> PullRequest {
        self.memory().pulls.insert(pull.id.url.clone(), pull.id.clone());
        PullRequest {
            is_closed: !pull.is_open(),
            url: pull.id.url,
            head: pull.head,
            base: Some(pull.base),
            opened_at: pull.opened_at,
            outside_project: repository.is_outside.then_some(repository.url),
        }
    }

    /// The pull request at a target. `None` if the client has no way there.
    fn pull(&self, target: &str) -> Result<Option<PullId>, Failure> {
        if let Some(pull) = self.memory().pulls.get(target) {
            return Ok(Some(pull.clone()));
        }
        let (repository, number) = split_pull_url(F::PROFILE, target)?;
        let address = Remote::parse(repository);
        if let Some(project) = Locator::new(&self.forge, &self.client).project(&address)? {
            return Ok(Some(PullId { project, number, url: target.to_owned() }));
        }
        // A server's links may name another host than the one by which the client reaches it.
        let projects: Vec<_> = self.remotes()?.iter().map(|it| it.fetch.clone()).collect();
        let listings = self.numbered_in(&projects, number, true)?;
        let mut pulls = listings.into_iter().flat_map(|listing| listing.pulls);
        Ok(pulls.find(|pull| pull.id.url == target).map(|pull| pull.id))
    }

    /// The pull request under its project's present name, since a redirect would spoil a DELETE.
    /// Lost access looks like deletion, so it counts as gone only if its project can be read.
    fn pull_to_retract_from(&self, target: &str) -> Result<Option<PullId>, Failure> {
        let pull = self.pull(target)?.ok_or_else(|| unreachable_target(F::PROFILE, target))?;
        let listings = self.numbered_in(std::slice::from_ref(&pull.project), pull.number, false)?;
        let listing = listings.first().ok_or_else(|| not_found(F::PROFILE, &pull.project))?;
        Ok(listing.pulls.first().map(|pull| pull.id.clone()))
    }

    fn numbered_in(
        &self,
        projects: &[Project],
        number: u64,
        with_parents: bool,
    ) -> Result<Vec<Listing>, Failure> {
        let search = Search { projects, with_parents, wanted: Wanted::Number(number) };
        let Survey { listings, refusal } = self.forge.survey(&search)?;
        refusal.map_or(Ok(listings), |refusal| Err(refusal.into()))
    }
}

/// Keeps the pause that the forge asks for between two writes.
fn paced<T>(profile: &Profile, last_write: &mut Option<Instant>, write: impl FnOnce() -> T) -> T {
    if let Some(last) = last_write {
        thread::sleep(profile.pace.between_writes.saturating_sub(last.elapsed()));
    }
    let outcome = write();
    *last_write = Some(Instant::now());
    outcome
}

fn unreachable_target(profile: &Profile, target: &str) -> Error {
    let host = Remote::parse(target).authority();
    Error::new(format!("{} has no login for {target}", profile.program))
        .hint(format!("run `{}`", (profile.login)(&host)))
}
