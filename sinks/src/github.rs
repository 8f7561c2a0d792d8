//! GitHub and GitHub Enterprise, through the user's `gh`.
//!
//! Reads use GraphQL: one query covers every remote and branch, and it says what is the user's
//! own, which an app's token cannot find out through REST. Writes use REST, whose status tells a
//! refusal from a breakdown.

mod comments;
mod query;
mod search;

use std::time::Duration;

use plan_to_git_engine::{Error, Failure, Remote, Value, register};
use serde::Deserialize;
use serde_json::json;

use self::query::{Actor, read};
use crate::comment::Dialect;
use crate::forge::{
    Client, Comment, CommentLink, CommentsOrRefusal, Discussion, Forge, ForgeSink, Pace, Profile,
    Project, PullId, Search, Survey,
};

const PUBLIC_HOST: &str = "github.com";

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
        prints_head_on_stderr: false,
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
            || !self.gh.setting(&["user", "--host", host])?.is_empty();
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

    fn account(&self, site: &str) -> Result<String, Failure> {
        let data =
            self.graphql(site, &json!({"query": "query { viewer { login } }"}))?.complete()?;
        Ok(read::<Actor>(&data["viewer"])?.login)
    }

    fn survey(&self, search: &Search) -> Result<Survey, Failure> {
        let mut survey = Survey::default();
        for projects in search.projects.chunk_by(|a, b| a.site == b.site) {
            search::survey(self, &Search { projects, ..*search }, &mut survey)?;
        }
        Ok(survey)
    }

    fn own_comments(&self, pull: &PullId) -> Result<Option<Vec<Comment>>, Failure> {
        let Some(listed) = comments::list(self, &[pull])?.pop().transpose()?.flatten() else {
            return Ok(None);
        };
        Ok(Some(listed.into_iter().filter(|it| it.is_own).map(|it| it.comment).collect()))
    }

    fn trusted_comments(
        &self,
        discussions: &[Discussion],
    ) -> Result<Vec<CommentsOrRefusal>, Failure> {
        let pulls: Vec<_> = discussions.iter().map(|discussion| &discussion.pull).collect();
        let mut lists = Vec::new();
        for pulls in pulls.chunk_by(|a, b| a.project.site == b.project.site) {
            for listed in comments::list(self, pulls)? {
                lists.push(listed.map(|listed| {
                    let trusted = listed.into_iter().flatten().filter(|it| it.is_trusted);
                    trusted.map(|it| it.comment).collect()
                }));
            }
        }
        Ok(lists)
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
    fn graphql(&self, site: &str, request: &Value) -> Result<Answer, Failure> {
        let args = ["--hostname", site, "-X", "POST", "graphql", "--input", "-"];
        let response = self.gh.read(site, &args, &request.to_string())?;
        let Envelope { data, mut errors } = response.required()?;
        errors.retain(|error| error.kind != "NOT_FOUND");
        let is_breakdown = errors.iter().any(|error| error.kind != "FORBIDDEN");
        if is_breakdown || (data.is_null() && errors.is_empty()) {
            return Err(Failure { unsure: false, ..response.failure() });
        }
        // Whose fork a stranger's pull request comes from is of no concern.
        errors.retain(|error| error.path.last().is_none_or(|field| field != "headRepository"));
        let refusal = errors.first().map(|error| response.refusal(&error.message));
        let refused_fields =
            errors.into_iter().map(|error| error.path.into_iter().next()).collect();
        Ok(Answer { data, refusal, refused_fields })
    }
}

/// The answer to a query.
struct Answer {
    /// What does not exist, or is hidden from the user, is null here.
    data: Value,
    /// Why a part was refused, as by an organisation that demands single sign-on.
    refusal: Option<Error>,
    /// The top field of each part that was refused. `None` if GitHub names none.
    refused_fields: Vec<Option<Value>>,
}

impl Answer {
    /// One top field, unless a part of it was refused.
    fn field(&self, name: &str) -> Result<&Value, Error> {
        let is_refused =
            self.refused_fields.iter().any(|it| it.as_ref().is_none_or(|it| it == name));
        match &self.refusal {
            Some(refusal) if is_refused => Err(refusal.clone()),
            _ => Ok(&self.data[name]),
        }
    }

    fn complete(self) -> Result<Value, Error> {
        self.refusal.map_or(Ok(self.data), Err)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    data: Value,
    errors: Vec<QueryError>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct QueryError {
    #[serde(rename = "type")]
    kind: String,
    path: Vec<Value>,
    message: String,
}

#[derive(Deserialize)]
struct Created {
    id: u64,
    html_url: String,
}
