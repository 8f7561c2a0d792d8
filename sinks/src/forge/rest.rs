//! What the forges share that answer for one project and one page at a time.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plan_to_git_engine::{Error, Failure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Forge, Listing, Project, Pull, Repository, Response, Search, Wanted};

/// A list that is still not at its end here is taken to be going round in circles.
const MAX_PAGES: usize = 1_000;

/// What this process has learnt about projects. The watcher searches again and again, and what a
/// project was forked from does not change, so a search that finds nothing need not ask again.
static DESCRIPTIONS: Mutex<BTreeMap<Project, Description>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct Description {
    pub repository: Repository,
    /// The project that it was forked from.
    pub parent: Option<Project>,
}

#[derive(Deserialize)]
pub struct User {
    pub id: i64,
}

/// The user's id on each site, asked for once.
#[derive(Default)]
pub struct Viewers(Mutex<BTreeMap<String, i64>>);

pub trait RestForge: Forge {
    fn get(&self, site: &str, path: &str) -> Result<Response, Failure>;

    fn viewers(&self) -> &Viewers;

    /// `None` if there is no such project.
    fn describe(&self, project: &Project) -> Result<Option<Description>, Failure>;

    fn pulls(&self, project: &Project, wanted: Wanted) -> Result<Vec<Pull>, Failure>;

    /// The id of the user whose login the client has.
    fn viewer(&self, site: &str) -> Result<i64, Failure> {
        let mut viewers = locked(&self.viewers().0);
        if let Some(&id) = viewers.get(site) {
            return Ok(id);
        }
        let User { id } = self.get(site, "user")?.required()?;
        viewers.insert(site.to_owned(), id);
        Ok(id)
    }

    /// Every page of a list, whose `path` has a query. `None` if there is no such list.
    fn list<T: DeserializeOwned>(&self, site: &str, path: &str) -> Result<Option<Vec<T>>, Failure> {
        let mut items = Vec::new();
        for page in 1..=MAX_PAGES {
            let response = self.get(site, &format!("{path}&page={page}"))?;
            // Forgejo's lists can hold a null.
            let Some(listed) = response.found::<Vec<Option<T>>>()? else { return Ok(None) };
            items.extend(listed.into_iter().flatten());
            // A page can be short although more follow.
            let links_on = response.header("link").is_some_and(|it| it.contains("rel=\"next\""));
            if !links_on && response.header("x-next-page").is_none() {
                return Ok(Some(items));
            }
        }
        Err(Error::new(format!("{}'s list does not end", Self::PROFILE.forge)).into())
    }
}

/// Searches the projects one after the other.
pub fn survey_in_turn(forge: &impl RestForge, search: &Search) -> Result<Vec<Listing>, Failure> {
    let mut listings: Vec<Listing> = Vec::new();
    let mut parents = Vec::new();
    for project in search.projects {
        if let Some((mut listing, parent)) = listing(forge, project, search.wanted)? {
            listing.asked_as = Some(project.clone());
            listings.push(listing);
            parents.extend(parent);
        }
    }
    for parent in parents {
        let is_new = listings.iter().all(|listing| listing.repository.project != parent);
        if search.with_parents && is_new {
            listings.extend(listing(forge, &parent, search.wanted)?.map(|(listing, _)| listing));
        }
    }
    Ok(listings)
}

/// One project's listing, and its parent.
fn listing(
    forge: &impl RestForge,
    project: &Project,
    wanted: Wanted,
) -> Result<Option<(Listing, Option<Project>)>, Failure> {
    let known = locked(&DESCRIPTIONS).get(project).cloned();
    let mut found = None;
    if let (Some(Description { repository, parent }), Wanted::From(_)) = (known, wanted) {
        let pulls = forge.pulls(&repository.project, wanted)?;
        if pulls.is_empty() {
            return Ok(Some((Listing { asked_as: None, repository, pulls }, parent)));
        }
        found = Some((repository.project, pulls));
    }
    // Name, visibility and rights do change, so they are read afresh before anything is posted.
    let Some(description) = forge.describe(project)? else { return Ok(None) };
    locked(&DESCRIPTIONS).insert(project.clone(), description.clone());
    let Description { repository, parent } = description;
    let pulls = match found {
        Some((name, pulls)) if name == repository.project => pulls,
        _ => forge.pulls(&repository.project, wanted)?,
    };
    Ok(Some((Listing { asked_as: None, repository, pulls }, parent)))
}

/// Text as one piece of a path or a query, in which a client finds no placeholder.
pub fn encode(text: &str) -> String {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ENCODED).to_string()
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
