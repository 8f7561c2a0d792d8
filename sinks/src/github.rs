//! GitHub and GitHub Enterprise, through the user's `gh`.
//!
//! Reads use GraphQL: one query covers every remote and branch, and it says what is the user's
//! own, which an app's token cannot find out through REST. Writes use REST, whose status tells a
//! refusal from a breakdown.

mod query;

use std::time::Duration;

use plan_to_git_engine::{Error, Failure, Remote, Value, register};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use self::query::Page;
use crate::comment::Dialect;
use crate::forge::{
    Client, CommentLink, Forge, ForgeSink, Listing, OwnComment, Pace, Profile, Project, PullId,
    Search,
};

const PUBLIC_HOST: &str = "github.com";
const COMMENTS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) { \
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { \
    comments(first: 100, after: $after) { \
    nodes { url body viewerDidAuthor } pageInfo { hasNextPage endCursor } } } } }";

pub struct GitHub {
    gh: Client,
}

register!(sink ForgeSink<GitHub>);

impl Forge for GitHub {
    const PROFILE: &Profile = &Profile {
        sink: "github",
        summary: "Posts each update as a comment on the branch's pull request, through gh",
        forge: "GitHub",
        noun: "pull request",
        pull_path: "/pull/",
        pace: Pace { between_writes: Duration::from_secs(1), settle_time: Duration::from_secs(15) },
        program: "gh",
        download: "gh 2.23 or later from https://cli.github.com",
        login: |host| match host {
            PUBLIC_HOST => "gh auth login".to_owned(),
            _ => format!("gh auth login --hostname {host}"),
        },
        list: "gh pr list",
        unset: &["CLICOLOR_FORCE", "DEBUG", "GH_DEBUG", "GH_FORCE_TTY"],
        set: &[("GH_NO_UPDATE_NOTIFIER", "1"), ("GH_PROMPT_DISABLED", "1")],
    };

    fn new(gh: Client) -> Self {
        Self { gh }
    }

    fn dialect(repository: &str) -> Dialect {
        Dialect::github(repository)
    }

    fn locate(&self, address: &Remote) -> Result<Option<Project>, Failure> {
        let host = address.host.as_str();
        let has_token = || ["GH_TOKEN", "GITHUB_TOKEN"].iter().any(|it| self.gh.var(it).is_some());
        let has_login = self.gh.var("GH_HOST").is_some_and(|it| it.eq_ignore_ascii_case(host))
            || ((host == PUBLIC_HOST || host.ends_with(".ghe.com")) && has_token())
            || !self.gh.ask("gh", &["config", "get", "user", "--host", host])?.is_empty();
        Ok(has_login.then(|| Project::new(host, &address.path)))
    }

    fn override_project(&self) -> Option<Project> {
        let named = self.gh.var("GH_REPO")?;
        let address = Remote::parse(named);
        if !address.host.is_empty() {
            return Some(Project::new(address.site(), &address.path));
        }
        match address.path.split_once('/')? {
            (host, path) if path.contains('/') => Some(Project::new(host, path)),
            _ => Some(Project::new(self.gh.var("GH_HOST").unwrap_or(PUBLIC_HOST), &address.path)),
        }
    }

    fn check_login(&self, site: &str) -> Result<(), Failure> {
        self.graphql(site, "query { __typename }", json!({})).map(drop)
    }

    fn survey(&self, search: &Search) -> Result<Vec<Listing>, Failure> {
        let mut listings = Vec::new();
        for projects in search.projects.chunk_by(|a, b| a.site == b.site) {
            listings.extend(query::survey(self, &Search { projects, ..*search })?);
        }
        Ok(listings)
    }

    fn own_comments(&self, pull: &PullId) -> Result<Option<Vec<OwnComment>>, Failure> {
        let (owner, name) = owner_and_name(&pull.project);
        let mut comments = Vec::new();
        let mut after = None;
        loop {
            let variables =
                json!({"owner": owner, "name": name, "number": pull.number, "after": after});
            let data = self.graphql(&pull.project.site, COMMENTS, variables)?;
            let page: Option<Page<ListedComment>> =
                read(&data["repository"]["pullRequest"]["comments"])?;
            let Some(page) = page else { return Ok(None) };
            after = page.next(after.as_deref())?;
            for comment in page.into_nodes().filter(|comment| comment.viewer_did_author) {
                comments.push(OwnComment { link: link(comment.url)?, body: comment.body });
            }
            if after.is_none() {
                return Ok(Some(comments));
            }
        }
    }

    fn post(&self, pull: &PullId, body: &str) -> Result<CommentLink, Failure> {
        let Project { site, path } = &pull.project;
        let path = format!("repos/{path}/issues/{}/comments", pull.number);
        let args = ["--hostname", site, "-X", "POST", &path, "--input", "-"];
        let response = self.gh.write(site, &args, &json!({"body": body}).to_string())?;
        let Created { id, html_url } = response.created()?;
        Ok(CommentLink { id, url: html_url })
    }

    fn delete(&self, pull: &PullId, id: u64) -> Result<bool, Failure> {
        let Project { site, path } = &pull.project;
        let path = format!("repos/{path}/issues/comments/{id}");
        self.gh.write(site, &["--hostname", site, "-X", "DELETE", &path], "")?.deleted()
    }
}

impl GitHub {
    /// The `data` of a query. What does not exist, or is hidden from the user, is null there.
    fn graphql(&self, site: &str, query: &str, variables: Value) -> Result<Value, Failure> {
        let args = ["--hostname", site, "-X", "POST", "graphql", "--input", "-"];
        let input = json!({"query": query, "variables": variables}).to_string();
        let response = self.gh.read(site, &args, &input)?;
        let mut answer: Value = response.required()?;
        let mut errors = answer["errors"].as_array().into_iter().flatten();
        if errors.any(|error| error["type"] != "NOT_FOUND") || answer["data"].is_null() {
            return Err(Failure { unsure: false, ..response.failure() });
        }
        Ok(answer["data"].take())
    }
}

fn owner_and_name(project: &Project) -> (&str, &str) {
    project.path.split_once('/').unwrap_or_default()
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    T::deserialize(value)
        .map_err(|error| Error::new(format!("cannot read GitHub's answer: {error}")))
}

/// GraphQL's `databaseId` has only 32 bits, so the id is taken from the address.
fn link(url: String) -> Result<CommentLink, Error> {
    match url.rsplit_once("#issuecomment-").and_then(|(_, id)| id.parse().ok()) {
        Some(id) => Ok(CommentLink { id, url }),
        None => Err(Error::new(format!("{url:?} is not the address of a comment"))),
    }
}

#[derive(Deserialize)]
struct Created {
    id: u64,
    html_url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedComment {
    url: String,
    body: String,
    viewer_did_author: bool,
}
