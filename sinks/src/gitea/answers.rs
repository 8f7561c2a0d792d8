//! The parts of Gitea's answers that we read.

use jiff::Timestamp;
use serde::Deserialize;

use crate::forge::{
    Authorship, Comment, CommentLink, Project, ProjectDescription, Pull, PullId, Repository, State,
    User,
};

#[derive(Deserialize)]
pub struct ListedRepository {
    full_name: String,
    html_url: String,
    private: bool,
    permissions: Option<Permissions>,
    parent: Option<RepositoryName>,
    has_pull_requests: Option<bool>,
}

#[derive(Clone, Deserialize)]
struct RepositoryName {
    full_name: String,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
}

impl ListedRepository {
    pub fn into_description(self, site: &str) -> ProjectDescription {
        ProjectDescription {
            parent: self.parent.map(|parent| Project::new(site, &parent.full_name)),
            takes_pulls: self.has_pull_requests != Some(false),
            repository: Repository {
                project: Project::new(site, &self.full_name),
                is_outside: !self.private && self.permissions.is_some_and(|it| !it.push),
                url: self.html_url,
            },
        }
    }
}

#[derive(Clone, Deserialize)]
pub struct ListedPull {
    pub number: u64,
    html_url: String,
    #[serde(default)]
    title: String,
    state: String,
    is_locked: bool,
    user: Option<User>,
    created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub merged_at: Option<Timestamp>,
    merge_commit_sha: Option<String>,
    pub head: Branch,
    base: Branch,
}

#[derive(Clone, Deserialize)]
pub struct Branch {
    /// Its name.
    label: String,
    /// Its name, or `refs/pull/N/head` once the branch is deleted.
    #[serde(rename = "ref", default)]
    reference: String,
    pub sha: Option<String>,
    repo: Option<RepositoryName>,
}

impl ListedPull {
    /// `None` for commits that were pushed to `refs/for/…`.
    pub fn branch(&self) -> Option<&String> {
        Some(&self.head.label).filter(|name| !name.is_empty())
    }

    pub fn has_kept_its_branch(&self) -> bool {
        self.branch() == Some(&self.head.reference)
    }

    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn merge_commit(&self) -> Option<&str> {
        self.merged_at.and(self.merge_commit_sha.as_deref())
    }

    pub fn into_pull(self, project: &Project, viewer: &User) -> Pull {
        Pull {
            branch: self.branch().cloned(),
            state: State::new(self.is_open(), self.merged_at),
            merge_commit: self.merge_commit().map(str::to_owned),
            id: PullId { project: project.clone(), number: self.number, url: self.html_url },
            title: self.title,
            source: self.head.repo.map(|repo| Project::new(&project.site, &repo.full_name)),
            head: self.head.sha.filter(|sha| !sha.is_empty()),
            base: self.base.label,
            opened_at: self.created_at,
            is_locked: self.is_locked,
            is_own: self.user.as_ref().is_some_and(|user| user.id == viewer.id),
            author: self.user.map(|user| user.username),
            commits: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
pub struct ListedComment {
    id: u64,
    html_url: String,
    body: String,
    user: Option<User>,
    /// Who wrote it on the forge from which the project was migrated.
    #[serde(default)]
    original_author: String,
}

impl ListedComment {
    /// A migrated comment stands under the account that did the migration, and a deleted user's
    /// under one that all deleted users share. Neither tells who wrote it.
    pub fn with_author(self) -> (Comment, Option<User>) {
        let is_known = |user: &User| user.id != DELETED_USER && self.original_author.is_empty();
        let author = self.user.filter(is_known);
        (Comment { link: CommentLink { id: self.id, url: self.html_url }, body: self.body }, author)
    }
}

const DELETED_USER: i64 = -1;

#[derive(Deserialize)]
pub struct ListedCommit {
    pub sha: String,
    commit: CommitContent,
}

#[derive(Deserialize)]
struct CommitContent {
    author: Author,
    message: String,
}

#[derive(Deserialize)]
struct Author {
    email: String,
    date: Timestamp,
}

impl ListedCommit {
    pub fn authorship(&self) -> Authorship {
        let CommitContent { author, message } = &self.commit;
        Authorship::new(&author.email, author.date, message)
    }
}

#[derive(Deserialize)]
pub struct Reference {
    pub object: Object,
}

#[derive(Deserialize)]
pub struct Object {
    pub sha: String,
}
