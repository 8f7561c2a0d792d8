//! Shared by the forges whose API answers for one project and one page at a time.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plan_to_git_engine::{Error, Failure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{
    Comment, CommentsOrRefusal, Discussion, Forge, Listing, Project, Pull, PullId, ReadError,
    Repository, Response, Search, Survey, Wanted,
};
use crate::comment::Marker;

/// A list that is still not at its end here is taken to be going round in circles.
const MAX_PAGES: usize = 1_000;
const REQUESTS_AT_ONCE: usize = 4;

pub struct ProjectDescription {
    pub repository: Repository,
    /// The project that it was forked from.
    pub parent: Option<Project>,
    /// Many forks have pull requests switched off.
    pub takes_pulls: bool,
}

#[derive(Clone, Deserialize)]
pub struct User {
    pub id: i64,
    pub username: String,
}

/// The user's account on each site, asked for once.
#[derive(Default)]
pub struct Viewers(Mutex<BTreeMap<String, User>>);

pub struct Page<T> {
    pub items: Vec<T>,
    pub is_last: bool,
}

/// A pull request's comments, oldest first, each with its author if that is known.
pub type Comments = Vec<(Comment, Option<User>)>;

pub trait RestForge: Forge + Sized {
    fn get(&self, site: &str, path: &str) -> Result<Response, ReadError>;

    fn viewers(&self) -> &Viewers;

    /// `None` if there is no such project.
    fn describe(&self, project: &Project) -> Result<Option<ProjectDescription>, ReadError>;

    fn pulls(&self, project: &Project, wanted: Wanted) -> Result<Vec<Pull>, ReadError>;

    /// `None` if there is no such pull request.
    fn comments(&self, pull: &PullId) -> Result<Option<Comments>, ReadError>;

    fn has_write_access(&self, project: &Project, user: &User) -> Result<bool, ReadError>;

    /// The user whose login the client has.
    fn viewer(&self, site: &str) -> Result<User, Failure> {
        let mut viewers = self.viewers().0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(user) = viewers.get(site) {
            return Ok(user.clone());
        }
        let user: User = self.get(site, "user")?.required()?;
        viewers.insert(site.to_owned(), user.clone());
        Ok(user)
    }

    /// One page of a list, whose `path` has a query. `None` if there is no such list.
    fn page<T: DeserializeOwned>(
        &self,
        site: &str,
        path: &str,
        number: usize,
    ) -> Result<Option<Page<T>>, ReadError> {
        if number > MAX_PAGES {
            return Err(Error::new(format!("{}'s list does not end", Self::PROFILE.forge)).into());
        }
        let response = self.get(site, &format!("{path}&page={number}"))?;
        // Forgejo's lists can hold a null.
        let Some(items) = response.found::<Vec<Option<T>>>()? else { return Ok(None) };
        // A page can be short although more follow.
        let links_on = response.header("link").is_some_and(|it| it.contains("rel=\"next\""));
        let is_last = !links_on && response.header("x-next-page").is_none();
        Ok(Some(Page { items: items.into_iter().flatten().collect(), is_last }))
    }

    /// The pages of a list, up to the first that ends in an item for which `is_enough` holds.
    fn list_until<T: DeserializeOwned>(
        &self,
        site: &str,
        path: &str,
        is_enough: impl Fn(&T) -> bool,
    ) -> Result<Option<Vec<T>>, ReadError> {
        let mut items = Vec::new();
        for number in 1.. {
            let Some(page) = self.page(site, path, number)? else { return Ok(None) };
            items.extend(page.items);
            if page.is_last || items.last().is_some_and(&is_enough) {
                break;
            }
        }
        Ok(Some(items))
    }

    /// Every page of a list.
    fn list<T: DeserializeOwned>(
        &self,
        site: &str,
        path: &str,
    ) -> Result<Option<Vec<T>>, ReadError> {
        self.list_until(site, path, |_| false)
    }
}

/// Searches the projects one after the other, and then their parents.
pub fn survey(forge: &impl RestForge, search: &Search) -> Result<Survey, Failure> {
    let mut survey = Survey::default();
    let mut parents = Vec::new();
    for project in search.projects {
        parents.extend(visit(forge, project, Some(project), search.wanted, &mut survey)?);
    }
    for parent in parents {
        let is_new = survey.listings.iter().all(|listing| listing.repository.project != parent);
        if search.with_parents && is_new {
            visit(forge, &parent, None, search.wanted, &mut survey)?;
        }
    }
    Ok(survey)
}

/// Adds one project's listing to a survey, and returns the project's parent.
fn visit(
    forge: &impl RestForge,
    project: &Project,
    asked_as: Option<&Project>,
    wanted: Wanted,
    survey: &mut Survey,
) -> Result<Option<Project>, Failure> {
    let described = survey.unless_refused(forge.describe(project))?;
    let Some(ProjectDescription { repository, parent, takes_pulls }) = described else {
        return Ok(None);
    };
    let mut pulls = Vec::new();
    if takes_pulls {
        pulls = survey.unless_refused(forge.pulls(&repository.project, wanted))?;
    }
    survey.listings.push(Listing { asked_as: asked_as.cloned(), repository, pulls });
    Ok(parent)
}

pub fn own_comments(
    forge: &impl RestForge,
    pull: &PullId,
) -> Result<Option<Vec<Comment>>, Failure> {
    let Some(mut comments) = forge.comments(pull)? else { return Ok(None) };
    let viewer = forge.viewer(&pull.project.site)?;
    comments.retain(|(_, author)| author.as_ref().is_some_and(|author| author.id == viewer.id));
    Ok(Some(comments.into_iter().map(|(comment, _)| comment).collect()))
}

pub fn trusted_comments(
    forge: &impl RestForge,
    discussions: &[Discussion],
) -> Result<Vec<CommentsOrRefusal>, Failure> {
    let read = |discussion: &Discussion| match trusted_comments_in(forge, discussion) {
        Err(ReadError::Refused(refusal)) => Ok(Err(refusal)),
        other => other.map(Ok),
    };
    Ok(for_each(discussions, read)?)
}

/// Only comments with our marker are given, since it takes a request to learn a user's rights.
fn trusted_comments_in(
    forge: &impl RestForge,
    Discussion { pull, author }: &Discussion,
) -> Result<Vec<Comment>, ReadError> {
    let mut comments = forge.comments(pull)?.unwrap_or_default();
    comments.retain(|(comment, _)| !Marker::all_in(&comment.body).is_empty());
    let mut pull_author = author.clone();
    if pull_author.is_none() && !comments.is_empty() {
        let found = forge.pulls(&pull.project, Wanted::Number(pull.number))?;
        pull_author = found.into_iter().find_map(|pull| pull.author);
    }
    let mut verdicts = BTreeMap::from_iter(pull_author.map(|name| (name, true)));
    let mut trusted = Vec::new();
    for (comment, author) in comments {
        let Some(author) = author else { continue };
        if !verdicts.contains_key(&author.username) {
            let verdict = forge.has_write_access(&pull.project, &author)?;
            verdicts.insert(author.username.clone(), verdict);
        }
        if verdicts[&author.username] {
            trusted.push(comment);
        }
    }
    Ok(trusted)
}

/// Makes a request for each item, a few at a time. The answers keep the items' order.
pub fn for_each<T: Sync, U: Send>(
    items: &[T],
    request: impl Fn(&T) -> Result<U, ReadError> + Sync,
) -> Result<Vec<U>, ReadError> {
    let work = |share: &[T]| share.iter().map(&request).collect::<Result<Vec<_>, _>>();
    let shares = items.chunks(items.len().div_ceil(REQUESTS_AT_ONCE).max(1));
    thread::scope(|scope| {
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| work(share))).collect();
        let mut answers = Vec::new();
        for worker in workers {
            answers.extend(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
        }
        Ok(answers)
    })
}

/// Text as one piece of a path or a query, in which a client finds no placeholder.
pub fn encode(text: &str) -> String {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ENCODED).to_string()
}
