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

pub struct Description {
    pub repository: Repository,
    /// The project that it was forked from.
    pub parent: Option<Project>,
}

#[derive(Clone, Deserialize)]
pub struct User {
    pub id: i64,
    /// Gitea gives it as `login` too.
    pub username: String,
}

/// The user's account on each site, asked for once.
#[derive(Default)]
pub struct Viewers(Mutex<BTreeMap<String, User>>);

pub trait RestForge: Forge {
    fn get(&self, site: &str, path: &str) -> Result<Response, Failure>;

    fn viewers(&self) -> &Viewers;

    /// `None` if there is no such project.
    fn describe(&self, project: &Project) -> Result<Option<Description>, Failure>;

    fn pulls(&self, project: &Project, wanted: Wanted) -> Result<Vec<Pull>, Failure>;

    /// The user whose login the client has.
    fn viewer(&self, site: &str) -> Result<User, Failure> {
        let mut viewers = locked(&self.viewers().0);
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
    ) -> Result<Option<Page<T>>, Failure> {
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
    ) -> Result<Option<Vec<T>>, Failure> {
        let mut items = Vec::new();
        for number in 1..=MAX_PAGES {
            let Some(page) = self.page(site, path, number)? else { return Ok(None) };
            items.extend(page.items);
            if page.is_last || items.last().is_some_and(&is_enough) {
                return Ok(Some(items));
            }
        }
        Err(Error::new(format!("{}'s list does not end", Self::PROFILE.forge)).into())
    }

    /// Every page of a list.
    fn list<T: DeserializeOwned>(&self, site: &str, path: &str) -> Result<Option<Vec<T>>, Failure> {
        self.list_until(site, path, |_| false)
    }
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub is_last: bool,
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
    let Some(Description { repository, parent }) = forge.describe(project)? else {
        return Ok(None);
    };
    let pulls = forge.pulls(&repository.project, wanted)?;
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
