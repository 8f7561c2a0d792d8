//! The one query that searches several repositories for several branches' pull requests.
//!
//! Repository `i` has the alias `r{i}`. The open pull requests of branch `j` have the alias `h{j}`,
//! and the merged ones `m{j}`.

use jiff::Timestamp;
use plan_to_git_engine::{Error, Failure, Value};
use serde::Deserialize;
use serde_json::json;

use super::{GitHub, owner_and_name, read};
use crate::forge::{Listing, Project, Pull, PullId, Repository, Search, State, Wanted};

const PULL: &str = "fragment Pull on PullRequest { number url state locked viewerDidAuthor \
    createdAt updatedAt mergedAt baseRefName headRefName headRefOid \
    headRepository { nameWithOwner } }";
/// The letter in each list's alias, and its filter.
const LISTS: [(char, &str); 2] = [
    (OPEN, "states: [OPEN], orderBy: {field: CREATED_AT, direction: DESC}, first: 100"),
    (MERGED, "states: [MERGED], orderBy: {field: UPDATED_AT, direction: DESC}, first: 30"),
];
const OPEN: char = 'h';
const MERGED: char = 'm';

/// Searches projects that are all on one site.
pub fn survey(github: &GitHub, search: &Search) -> Result<Vec<Listing>, Failure> {
    let data = ask(github, search, None)?;
    let mut listings = Vec::new();
    for (index, project) in search.projects.iter().enumerate() {
        let found = &data[format!("r{index}")];
        for (found, asked_as) in [(found, Some(project)), (&found["parent"], None)] {
            let Some(listed) = read::<Option<ListedRepository>>(found)? else { continue };
            let repository = listed.into_repository(&project.site);
            let pulls = pulls(github, &repository.project, found, search.wanted)?;
            let pulls = pulls.into_iter().map(|it| it.into_pull(&repository.project)).collect();
            listings.push(Listing { asked_as: asked_as.cloned(), repository, pulls });
        }
    }
    Ok(listings)
}

/// The pull requests in one repository's part of an answer. Forks' pull requests with the same
/// head name are listed too, and can fill further pages.
fn pulls(
    github: &GitHub,
    project: &Project,
    found: &Value,
    wanted: Wanted,
) -> Result<Vec<ListedPull>, Failure> {
    let Wanted::From(names, merges) = wanted else {
        return Ok(Vec::from_iter(read::<Option<ListedPull>>(&found["pullRequest"])?));
    };
    let mut pulls = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let projects = std::slice::from_ref(project);
        let wanted = Wanted::From(std::slice::from_ref(name), merges);
        let search = Search { projects, with_parents: false, wanted };
        for (list, _) in LISTS {
            let mut page: Page<ListedPull> = read(&found[format!("{list}{index}")])?;
            let mut after = None;
            loop {
                after = page.next(after.as_deref())?;
                pulls.extend(page.into_nodes());
                let is_old = |pull: &ListedPull| merges.end_before(pull.updated_at);
                let has_enough = list == MERGED && pulls.last().is_some_and(is_old);
                let Some(cursor) = after.as_deref().filter(|_| !has_enough) else { break };
                page =
                    read(&ask(github, &search, Some((list, cursor)))?["r0"][format!("{list}0")])?;
            }
        }
    }
    Ok(pulls)
}

/// With `after`, it asks only for that list, from that cursor on.
fn ask(github: &GitHub, search: &Search, after: Option<(char, &str)>) -> Result<Value, Failure> {
    let mut variables = serde_json::Map::new();
    let mut declared = Vec::new();
    let mut declare = |name: String, kind: &str, value: Value| {
        declared.push(format!("${name}: {kind}"));
        variables.insert(name, value);
    };
    let mut wanted = String::new();
    match search.wanted {
        Wanted::Number(number) => {
            declare("number".into(), "Int!", json!(number));
            wanted += "pullRequest(number: $number) { ...Pull }";
        }
        Wanted::From(names, _) => {
            declare("after".into(), "String", json!(after.map(|(_, cursor)| cursor)));
            for (j, name) in names.iter().enumerate() {
                declare(format!("head{j}"), "String!", json!(name));
                for (list, filter) in LISTS {
                    if after.is_none_or(|(continued, _)| continued == list) {
                        wanted += &format!(
                            "{list}{j}: pullRequests(headRefName: $head{j}, {filter}, after: $after) \
                             {{ nodes {{ ...Pull }} pageInfo {{ hasNextPage endCursor }} }} "
                        );
                    }
                }
            }
        }
    }
    let parent = if search.with_parents { "parent { ...Found }" } else { "" };
    let mut repositories = String::new();
    for (i, project) in search.projects.iter().enumerate() {
        let (owner, name) = owner_and_name(project);
        declare(format!("owner{i}"), "String!", json!(owner));
        declare(format!("name{i}"), "String!", json!(name));
        repositories +=
            &format!("r{i}: repository(owner: $owner{i}, name: $name{i}) {{ ...Found {parent} }} ");
    }
    let query = format!(
        "query({}) {{ {repositories}}} {PULL} fragment Found on Repository {{ \
         nameWithOwner url isPrivate viewerPermission {wanted} }}",
        declared.join(", ")
    );
    let site = search.projects.first().map_or("", |project| &project.site);
    github.graphql(site, &query, variables.into())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    nodes: Vec<Option<T>>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The cursor for the next page, if there is one. `current` is the cursor that gave this one.
    pub fn next(&self, current: Option<&str>) -> Result<Option<String>, Error> {
        let PageInfo { has_next_page, end_cursor } = &self.page_info;
        if !has_next_page {
            return Ok(None);
        }
        if end_cursor.is_none() || end_cursor.as_deref() == current {
            return Err(Error::new("GitHub's list does not move on to its next page"));
        }
        Ok(end_cursor.clone())
    }

    pub fn into_nodes(self) -> impl Iterator<Item = T> {
        self.nodes.into_iter().flatten()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedRepository {
    name_with_owner: String,
    url: String,
    is_private: bool,
    /// An app's token has none.
    viewer_permission: Option<String>,
}

impl ListedRepository {
    fn into_repository(self, site: &str) -> Repository {
        let cannot_push = matches!(self.viewer_permission.as_deref(), Some("READ" | "TRIAGE"));
        Repository {
            project: Project::new(site, &self.name_with_owner),
            url: self.url,
            is_outside: cannot_push && !self.is_private,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedPull {
    number: u64,
    url: String,
    state: String,
    locked: bool,
    viewer_did_author: bool,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    merged_at: Option<Timestamp>,
    base_ref_name: String,
    head_ref_name: String,
    head_ref_oid: Option<String>,
    head_repository: Option<HeadRepository>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HeadRepository {
    name_with_owner: String,
}

impl ListedPull {
    fn into_pull(self, project: &Project) -> Pull {
        Pull {
            id: PullId { project: project.clone(), number: self.number, url: self.url },
            branch: Some(self.head_ref_name),
            source: self.head_repository.map(|it| Project::new(&project.site, &it.name_with_owner)),
            head: self.head_ref_oid,
            base: self.base_ref_name,
            opened_at: self.created_at,
            state: State::new(self.state == "OPEN", self.merged_at),
            is_locked: self.locked,
            is_own: self.viewer_did_author,
        }
    }
}
