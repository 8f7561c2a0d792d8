//! The one query that searches several repositories for the pull requests of several branches or
//! commits.
//!
//! Repository `i` has the alias `r{i}`. The open pull requests of branch `j` have the alias `h{j}`,
//! and the merged ones `m{j}`. Commit `k` has the alias `c{k}`.

use std::slice;

use jiff::Timestamp;
use plan_to_git_engine::{Failure, Value};
use serde::Deserialize;

use super::query::{Actor, PAGE_INFO, Page, Variables, read};
use super::{Answer, GitHub};
use crate::forge::{
    Listing, Project, Pull, PullId, RecentMerges, Repository, Search, State, Survey, Wanted,
};

const PULL: &str = "fragment Pull on PullRequest { number url title state locked \
    author { login } viewerDidAuthor createdAt updatedAt mergedAt \
    baseRefName headRefName headRefOid headRepository { nameWithOwner } }";
/// GitHub ends a query after 10 s.
const COMMITS_PER_QUERY: usize = 50;
const ROLES_THAT_PUSH: [&str; 3] = ["ADMIN", "MAINTAIN", "WRITE"];

/// One of a branch's two lists of pull requests.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Open,
    Merged,
}

/// What one query asks of each repository.
#[derive(Clone, Copy)]
enum Question<'a> {
    Number(u64),
    Branches(&'a [String]),
    NextPage { branch: &'a str, list: List, after: &'a str },
    Commits(&'a [String]),
}

/// Searches projects that are all on one site.
pub fn survey(github: &GitHub, search: &Search, survey: &mut Survey) -> Result<(), Failure> {
    let questions = match search.wanted {
        Wanted::Number(number) => vec![Question::Number(number)],
        Wanted::From(names, _) => vec![Question::Branches(names)],
        Wanted::WithCommits(history) => {
            history.commits.chunks(COMMITS_PER_QUERY).map(Question::Commits).collect()
        }
    };
    for question in questions {
        let Answer { data, refusal, .. } =
            ask(github, search.projects, search.with_parents, question)?;
        survey.refusal = survey.refusal.take().or(refusal);
        for (index, project) in search.projects.iter().enumerate() {
            let found = &data[format!("r{index}")];
            for (found, asked_as) in [(found, Some(project)), (&found["parent"], None)] {
                let Some(listed) = read::<Option<ListedRepository>>(found)? else { continue };
                let repository = listed.into_repository(&project.site);
                let project = &repository.project;
                let pulls = match (question, search.wanted) {
                    (Question::Commits(commits), _) => pulls_with_commits(project, found, commits)?,
                    (_, Wanted::From(names, merges)) => {
                        pulls_from_branches(github, project, found, names, merges)?
                    }
                    _ => {
                        let pull = read::<Option<ListedPull>>(&found["pullRequest"])?;
                        Vec::from_iter(pull.map(|pull| pull.into_pull(project)))
                    }
                };
                survey.listings.push(Listing { asked_as: asked_as.cloned(), repository, pulls });
            }
        }
    }
    Ok(())
}

/// The branches' pull requests in one repository's part of an answer. Forks' pull requests with
/// the same head name are listed too, and can fill further pages.
fn pulls_from_branches(
    github: &GitHub,
    project: &Project,
    found: &Value,
    branches: &[String],
    merges: RecentMerges,
) -> Result<Vec<Pull>, Failure> {
    let mut pulls = Vec::new();
    for (index, branch) in branches.iter().enumerate() {
        for list in [List::Open, List::Merged] {
            let mut page: Page<ListedPull> = read(&found[list.alias(index)])?;
            let mut cursor = None;
            loop {
                cursor = page.next(cursor.as_deref())?;
                pulls.extend(page.into_nodes());
                let is_old = |pull: &ListedPull| merges.is_too_old(pull.updated_at);
                if list == List::Merged && pulls.last().is_some_and(is_old) {
                    break;
                }
                let Some(after) = &cursor else { break };
                let question = Question::NextPage { branch, list, after };
                let answer = ask(github, slice::from_ref(project), false, question)?;
                page = read(&answer.data["r0"][list.alias(0)])?;
            }
        }
    }
    Ok(pulls.into_iter().map(|pull| pull.into_pull(project)).collect())
}

/// The commits' pull requests in one repository's part of an answer.
fn pulls_with_commits(
    project: &Project,
    found: &Value,
    commits: &[String],
) -> Result<Vec<Pull>, Failure> {
    let mut pulls = Vec::new();
    for (index, commit) in commits.iter().enumerate() {
        let page: Option<Page<ListedPull>> =
            read(&found[format!("c{index}")]["associatedPullRequests"])?;
        for listed in page.into_iter().flat_map(Page::into_nodes) {
            pulls.push(Pull { commits: vec![commit.clone()], ..listed.into_pull(project) });
        }
    }
    Ok(pulls)
}

fn ask(
    github: &GitHub,
    projects: &[Project],
    with_parents: bool,
    question: Question,
) -> Result<Answer, Failure> {
    let mut variables = Variables::default();
    let wanted = question.fields(&mut variables).join(" ");
    let fragments = format!(
        "{PULL} fragment Found on Repository {{ nameWithOwner url isPrivate viewerPermission \
         {wanted} }}"
    );
    let parent = if with_parents { "parent { ...Found }" } else { "" };
    let mut fields = String::new();
    for (index, project) in projects.iter().enumerate() {
        fields += &format!("{} {{ ...Found {parent} }} ", variables.repository(index, project));
    }
    let site = projects.first().map_or("", |project| &project.site);
    github.graphql(site, &variables.into_request(&fields, &fragments))
}

impl Question<'_> {
    fn fields(self, variables: &mut Variables) -> Vec<String> {
        let mut fields = Vec::new();
        match self {
            Self::Number(number) => {
                let number = variables.add("number", "Int!", number);
                fields.push(format!("pullRequest(number: {number}) {{ ...Pull }}"));
            }
            Self::Branches(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    let head = variables.add(&format!("head{index}"), "String!", branch.as_str());
                    fields.extend(
                        [List::Open, List::Merged].map(|it| it.field(index, &head, "null")),
                    );
                }
            }
            Self::NextPage { branch, list, after } => {
                let head = variables.add("head0", "String!", branch);
                fields.push(list.field(0, &head, &variables.add("after", "String", after)));
            }
            Self::Commits(commits) => {
                for (index, commit) in commits.iter().enumerate() {
                    let id = variables.add(&format!("commit{index}"), "GitObjectID!", &**commit);
                    fields.push(format!(
                        "c{index}: object(oid: {id}) {{ ... on Commit {{ \
                         associatedPullRequests(first: 10) {{ {PAGE_INFO} \
                         nodes {{ ...Pull mergeCommit {{ oid }} }} }} }} }}"
                    ));
                }
            }
        }
        fields
    }
}

impl List {
    fn alias(self, branch: usize) -> String {
        match self {
            Self::Open => format!("h{branch}"),
            Self::Merged => format!("m{branch}"),
        }
    }

    fn field(self, branch: usize, head: &str, after: &str) -> String {
        let filter = match self {
            Self::Open => "states: [OPEN], orderBy: {field: CREATED_AT, direction: DESC}",
            Self::Merged => "states: [MERGED], orderBy: {field: UPDATED_AT, direction: DESC}",
        };
        format!(
            "{}: pullRequests(headRefName: {head}, {filter}, first: 100, after: {after}) \
             {{ nodes {{ ...Pull }} {PAGE_INFO} }}",
            self.alias(branch)
        )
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
        let role = self.viewer_permission.as_deref();
        let cannot_push = role.is_some_and(|role| !ROLES_THAT_PUSH.contains(&role));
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
    title: String,
    state: String,
    locked: bool,
    author: Option<Actor>,
    viewer_did_author: bool,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    merged_at: Option<Timestamp>,
    /// It takes a token that may read the code, so only a search for commits asks for it.
    merge_commit: Option<MergeCommit>,
    base_ref_name: String,
    head_ref_name: String,
    head_ref_oid: Option<String>,
    head_repository: Option<HeadRepository>,
}

#[derive(Deserialize)]
struct MergeCommit {
    oid: String,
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
            title: self.title,
            author: self.author.map(|author| author.login),
            branch: Some(self.head_ref_name),
            source: self.head_repository.map(|it| Project::new(&project.site, &it.name_with_owner)),
            head: self.head_ref_oid,
            base: self.base_ref_name,
            opened_at: self.created_at,
            state: State::new(self.state == "OPEN", self.merged_at),
            merge_commit: self.merge_commit.map(|commit| commit.oid),
            is_locked: self.locked,
            is_own: self.viewer_did_author,
            commits: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_that_is_not_known_to_push_makes_a_public_project_somebody_elses() {
        let is_outside = |role: Option<&str>| {
            let repository = ListedRepository {
                name_with_owner: "acme/shop".into(),
                url: String::new(),
                is_private: false,
                viewer_permission: role.map(str::to_owned),
            };
            repository.into_repository("github.com").is_outside
        };
        assert!(
            ["READ", "TRIAGE", "TRIAGE_PLUS", "MODERATE"].map(Some).into_iter().all(is_outside)
        );
        assert!(
            ![Some("WRITE"), Some("MAINTAIN"), Some("ADMIN"), None].into_iter().any(is_outside)
        );
    }
}
