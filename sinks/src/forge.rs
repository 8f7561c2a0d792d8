//! One sink for pull requests, over whatever forge holds them.
//!
//! A [`Forge`] supplies its requests, limits and dialect. Choosing the pull request, the holds,
//! markers, parts and retraction are written once, in the modules below.

mod choice;
mod client;
mod fresh;
mod git;
mod head;
mod history;
mod lookup;
mod posted;
mod projects;
mod response;
pub mod rest;
mod sink;
mod why;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use plan_to_git_engine::{Error, Failure, Remote};

pub use self::client::{Client, Profile};
pub use self::git::Git;
pub use self::history::{Authorship, Commit, History, Route};
pub use self::response::{ReadError, Response, json_in};
pub use self::rest::{ProjectDescription, RestForge, User, Viewers, encode};
pub use self::sink::ForgeSink;
use crate::comment::Dialect;

/// The requests of one forge, made through its command-line client.
pub trait Forge: Send + Sync + 'static {
    const PROFILE: &Profile;

    fn new(client: Client) -> Self;

    /// How comments are written for the repository at this web address.
    fn dialect(repository: &str) -> Dialect;

    /// The project at an address, if the client has a login for its host. It makes no request.
    fn locate(&self, address: &Remote) -> Result<Option<Project>, Failure>;

    /// The project that the client's own variable names in place of the remotes.
    fn override_project(&self) -> Option<Project> {
        None
    }

    /// The name of the account that the client uses on a site. Only a good login has one.
    fn account(&self, site: &str) -> Result<String, Failure>;

    fn survey(&self, search: &Search) -> Result<Survey, Failure>;

    /// The user's own comments, oldest first. `None` if the pull request cannot be found.
    fn own_comments(&self, pull: &PullId) -> Result<Option<Vec<Comment>>, Failure>;

    /// For each pull request, the comments of its author and of the project's members, oldest first.
    fn trusted_comments(
        &self,
        discussions: &[Discussion],
    ) -> Result<Vec<CommentsOrRefusal>, Failure>;

    fn post(&self, pull: &PullId, body: &str) -> Result<CommentLink, Failure>;

    /// Deletes a comment. False if it was gone already.
    fn delete(&self, pull: &PullId, id: u64) -> Result<bool, Failure>;
}

/// One pull request's comments, or why the account may not read them.
pub type CommentsOrRefusal = Result<Vec<Comment>, Error>;

/// The limits that a forge sets on writing.
pub struct Pace {
    pub between_writes: Duration,
    /// How long a request may still run after the client has given up.
    pub settle_time: Duration,
}

/// A repository, as a forge's client addresses it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Project {
    /// The server, as the client's login names it.
    pub site: String,
    /// In lower case. A forge may use an id here.
    pub path: String,
}

impl Project {
    pub fn new(site: &str, path: &str) -> Self {
        Self { site: site.to_owned(), path: path.to_lowercase() }
    }
}

/// Which pull requests to look for, and where.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub projects: &'a [Project],
    /// Look in the projects that these were forked from too.
    pub with_parents: bool,
    pub wanted: Wanted<'a>,
}

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// The open and the recently merged ones from branches of these names, in any fork, and those
    /// from no branch. A forge may list more.
    From(&'a [String], RecentMerges),
    /// The one with this number, in any state.
    Number(u64),
    /// Those that may have brought any of these commits.
    WithCommits(&'a History<'a>),
}

/// Which merged pull requests still get a plan.
#[derive(Clone, Copy)]
pub struct RecentMerges {
    pub since: Timestamp,
    pub only_own: bool,
}

impl RecentMerges {
    const MAX_AGE: SignedDuration = SignedDuration::from_hours(30 * 24);

    pub fn until_now(only_own: bool) -> Self {
        Self { since: Timestamp::now() - Self::MAX_AGE, only_own }
    }

    pub fn includes(&self, pull: &Pull) -> bool {
        let is_recent = pull.merged_at().is_some_and(|at| at >= self.since);
        is_recent && !pull.is_locked && (pull.is_own || !self.only_own)
    }

    /// Whether a pull request that last changed at this time is too old. A list that is sorted by
    /// that time need not be read past it.
    pub fn is_too_old(&self, updated_at: Option<Timestamp>) -> bool {
        updated_at.is_some_and(|at| at < self.since)
    }
}

/// What a search has found.
#[derive(Default)]
pub struct Survey {
    /// The projects that exist, in the order of the search.
    pub listings: Vec<Listing>,
    /// Why some project could not be searched. That does not spoil what the others hold.
    pub refusal: Option<Error>,
}

impl Survey {
    /// What a read has given, or nothing if the forge has refused it.
    fn unless_refused<T: Default>(&mut self, read: Result<T, ReadError>) -> Result<T, Failure> {
        match read {
            Ok(found) => Ok(found),
            Err(ReadError::Refused(error)) => {
                self.refusal.get_or_insert(error);
                Ok(T::default())
            }
            Err(ReadError::Failed(failure)) => Err(failure),
        }
    }
}

/// What a search has found in one project.
pub struct Listing {
    /// The name under which it was asked for. A parent has none.
    pub asked_as: Option<Project>,
    pub repository: Repository,
    /// Newest first.
    pub pulls: Vec<Pull>,
}

/// What a forge says of a project.
#[derive(Clone)]
pub struct Repository {
    /// Its present name. A remote can keep an old one for years.
    pub project: Project,
    pub url: String,
    /// It is public, and the user cannot push to it.
    pub is_outside: bool,
}

#[derive(Clone)]
pub struct Pull {
    pub id: PullId,
    pub title: String,
    /// `None` for an account that has been deleted.
    pub author: Option<String>,
    /// `None` for commits that were pushed for review without a branch.
    pub branch: Option<String>,
    /// The present name of the project that holds the branch, unless that has been deleted.
    pub source: Option<Project>,
    pub head: Option<String>,
    pub base: String,
    pub opened_at: Option<Timestamp>,
    pub state: State,
    /// The last commit that its merge made on the base.
    pub merge_commit: Option<String>,
    pub is_locked: bool,
    /// The user has opened it.
    pub is_own: bool,
    /// Which of the commits of [`Wanted::WithCommits`] it has, or has made by its merge.
    pub commits: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Open,
    Merged(Timestamp),
    Closed,
}

impl State {
    pub fn new(is_open: bool, merged_at: Option<Timestamp>) -> Self {
        match merged_at {
            Some(at) => Self::Merged(at),
            None if is_open => Self::Open,
            None => Self::Closed,
        }
    }
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    pub fn merged_at(&self) -> Option<Timestamp> {
        match self.state {
            State::Merged(at) => Some(at),
            State::Open | State::Closed => None,
        }
    }
}

/// Where a pull request is.
#[derive(Clone)]
pub struct PullId {
    pub project: Project,
    pub number: u64,
    pub url: String,
}

/// The repository's address and the number in a pull request's address.
fn split_pull_url<'a>(profile: &Profile, url: &'a str) -> Result<(&'a str, u64), Error> {
    let parts = url.rsplit_once(profile.pull_path);
    let parts = parts.and_then(|(repository, number)| Some((repository, number.parse().ok()?)));
    parts.ok_or_else(|| Error::new(format!("{url:?} is not the address of a {}", profile.noun)))
}

/// A pull request whose comments are to be read.
pub struct Discussion {
    pub pull: PullId,
    /// Who opened it, if a search has told.
    pub author: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommentLink {
    pub id: u64,
    pub url: String,
}

pub struct Comment {
    pub link: CommentLink,
    pub body: String,
}
