//! The parts of GitLab's answers that we read.

use jiff::Timestamp;
use serde::Deserialize;

use crate::forge::{Project, ProjectDescription, Pull, PullId, Repository, State, User};

/// The lowest role that may push.
const DEVELOPER: u32 = 30;

#[derive(Deserialize)]
pub struct ListedProject {
    id: u64,
    web_url: String,
    visibility: Option<String>,
    permissions: Option<Permissions>,
    forked_from_project: Option<Parent>,
    merge_requests_access_level: Option<String>,
}

#[derive(Deserialize)]
struct Parent {
    id: u64,
}

#[derive(Deserialize)]
struct Permissions {
    project_access: Option<Access>,
    group_access: Option<Access>,
}

#[derive(Deserialize)]
pub struct Access {
    access_level: u32,
}

impl Access {
    pub fn can_push(&self) -> bool {
        self.access_level >= DEVELOPER
    }
}

impl ListedProject {
    pub fn into_description(self, site: &str) -> ProjectDescription {
        let cannot_push = self.permissions.is_some_and(|permissions| {
            !permissions
                .project_access
                .iter()
                .chain(&permissions.group_access)
                .any(Access::can_push)
        });
        ProjectDescription {
            parent: self.forked_from_project.map(|parent| by_id(site, parent.id)),
            takes_pulls: self.merge_requests_access_level.as_deref() != Some("disabled"),
            repository: Repository {
                project: by_id(site, self.id),
                is_outside: cannot_push && self.visibility.as_deref() == Some("public"),
                url: self.web_url,
            },
        }
    }
}

#[derive(Deserialize)]
pub struct MergeRequest {
    iid: u64,
    web_url: String,
    #[serde(default)]
    title: String,
    state: String,
    discussion_locked: Option<bool>,
    author: Option<User>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    merged_at: Option<Timestamp>,
    source_project_id: Option<u64>,
    pub source_branch: String,
    target_branch: String,
    sha: Option<String>,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
}

impl MergeRequest {
    pub fn into_pull(self, project: &Project, viewer: &User) -> Pull {
        // One that was merged by a push, or imported, may lack the time.
        let merged_at =
            if self.state == "merged" { self.merged_at.or(self.updated_at) } else { None };
        // A fast-forward makes no merge commit.
        let last_commit = self.merge_commit_sha.or(self.squash_commit_sha).or(self.sha.clone());
        Pull {
            title: self.title,
            merge_commit: merged_at.and(last_commit),
            id: PullId { project: project.clone(), number: self.iid, url: self.web_url },
            branch: Some(self.source_branch),
            source: self.source_project_id.map(|id| by_id(&project.site, id)),
            head: self.sha,
            base: self.target_branch,
            opened_at: self.created_at,
            state: State::new(self.state == "opened", merged_at),
            is_locked: self.discussion_locked == Some(true),
            is_own: self.author.as_ref().is_some_and(|author| author.id == viewer.id),
            author: self.author.map(|author| author.username),
            commits: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
pub struct Note {
    pub id: u64,
    pub body: String,
    pub author: User,
    /// GitLab itself wrote it, to tell of an event.
    #[serde(default)]
    pub system: bool,
}

/// A project goes by its id, since one that has moved takes no writes by name.
fn by_id(site: &str, id: u64) -> Project {
    Project::new(site, &id.to_string())
}
