//! GitLab, on gitlab.com or self-managed, through the user's `glab`.
//!
//! Only `glab api` is used: `glab mr note` repeats a write after a server error.

mod answers;
mod sites;

use std::time::Duration;

use plan_to_git_engine::{Failure, Remote, register};
use serde_json::json;

use self::answers::{Access, ListedProject, MergeRequest, Note};
use self::sites::Sites;
use crate::comment::Dialect;
use crate::forge::rest::{self, Comments};
use crate::forge::{
    Client, Comment, CommentLink, CommentsOrRefusal, Discussion, Forge, ForgeSink, Pace, Profile,
    Project, ProjectDescription, Pull, PullId, ReadError, RecentMerges, Response, RestForge,
    Search, Survey, User, Viewers, Wanted, encode,
};

pub struct GitLab {
    sites: Sites,
    viewers: Viewers,
}

register!(sink ForgeSink<GitLab>);

impl Forge for GitLab {
    const PROFILE: &Profile = &Profile {
        sink: "gitlab",
        summary: "Posts each update as a comment on the branch's merge request, through glab",
        forge: "GitLab",
        noun: "merge request",
        pull_path: "/-/merge_requests/",
        // GitLab takes 300 notes a minute, and lets a request run for 60 s.
        pace: Pace {
            between_writes: Duration::from_millis(200),
            settle_time: Duration::from_secs(65),
        },
        program: "glab",
        prints_head_on_stderr: false,
        download: "glab 1.53 or later from https://gitlab.com/gitlab-org/cli",
        login: |host| format!("glab auth login --hostname {host}"),
        list: "glab mr list",
        unset: &["CLICOLOR_FORCE", "DEBUG", "GLAB_DEBUG", "GLAB_DEBUG_HTTP", "NO_PROMPT"],
        set: &[
            ("CHECK_UPDATE", "false"),
            ("GLAB_CHECK_UPDATE", "false"),
            ("GLAB_SEND_TELEMETRY", "false"),
        ],
    };

    fn new(glab: Client) -> Self {
        Self { sites: Sites::new(glab), viewers: Viewers::default() }
    }

    fn dialect(repository: &str) -> Dialect {
        Dialect::gitlab(repository)
    }

    fn locate(&self, address: &Remote) -> Result<Option<Project>, Failure> {
        Ok(self.sites.project(address)?)
    }

    fn account(&self, site: &str) -> Result<String, Failure> {
        Ok(self.viewer(site)?.username)
    }

    fn survey(&self, search: &Search) -> Result<Survey, Failure> {
        rest::survey(self, search)
    }

    fn own_comments(&self, pull: &PullId) -> Result<Option<Vec<Comment>>, Failure> {
        rest::own_comments(self, pull)
    }

    fn trusted_comments(
        &self,
        discussions: &[Discussion],
    ) -> Result<Vec<CommentsOrRefusal>, Failure> {
        rest::trusted_comments(self, discussions)
    }

    fn post(&self, pull: &PullId, body: &str) -> Result<CommentLink, Failure> {
        let site = &pull.project.site;
        let path = notes_path(pull);
        let args = ["-X", "POST", &path, "-H", "Content-Type: application/json", "--input", "-"];
        let (glab, args) = self.sites.aimed_at(site, &args)?;
        let note: Note = glab.write(site, &args, &json!({"body": body}).to_string())?.created()?;
        Ok(link(pull, note.id))
    }

    fn delete(&self, pull: &PullId, id: u64) -> Result<bool, Failure> {
        let site = &pull.project.site;
        let path = format!("{}/{id}", notes_path(pull));
        let (glab, args) = self.sites.aimed_at(site, &["-X", "DELETE", &path])?;
        glab.write(site, &args, "")?.deleted()
    }
}

impl RestForge for GitLab {
    fn get(&self, site: &str, path: &str) -> Result<Response, ReadError> {
        let (glab, args) = self.sites.aimed_at(site, &[path])?;
        glab.read(site, &args, "")
    }

    fn viewers(&self) -> &Viewers {
        &self.viewers
    }

    fn describe(&self, project: &Project) -> Result<Option<ProjectDescription>, ReadError> {
        let found = self.get(&project.site, &project_path(project))?.found::<ListedProject>()?;
        Ok(found.map(|found| found.into_description(&project.site)))
    }

    fn pulls(&self, project: &Project, wanted: Wanted) -> Result<Vec<Pull>, ReadError> {
        let site = &project.site;
        let path = format!("{}/merge_requests", project_path(project));
        let listed = match wanted {
            Wanted::Number(number) => {
                Vec::from_iter(self.get(site, &format!("{path}/{number}"))?.found()?)
            }
            Wanted::From(names, merges) => self.open_and_merged(site, &path, names, merges)?,
            Wanted::WithCommits(history) => {
                let lists =
                    rest::for_each(history.commits, |it| self.pulls_with_commit(project, it))?;
                return Ok(lists.concat());
            }
        };
        listed.into_iter().map(|it| Ok(it.into_pull(project, &self.viewer(site)?))).collect()
    }

    fn comments(&self, pull: &PullId) -> Result<Option<Comments>, ReadError> {
        let path = format!("{}?order_by=created_at&sort=asc&per_page=100", notes_path(pull));
        let Some(mut notes) = self.list::<Note>(&pull.project.site, &path)? else {
            return Ok(None);
        };
        notes.retain(|note| !note.system);
        let comment =
            |Note { id, body, author, .. }| (Comment { link: link(pull, id), body }, Some(author));
        Ok(Some(notes.into_iter().map(comment).collect()))
    }

    fn has_write_access(&self, project: &Project, user: &User) -> Result<bool, ReadError> {
        let path = format!("{}/members/all/{}", project_path(project), user.id);
        Ok(self.get(&project.site, &path)?.found::<Access>()?.is_some_and(|role| role.can_push()))
    }
}

impl GitLab {
    /// The merge requests from these branches. Usually one page holds those of every state.
    fn open_and_merged(
        &self,
        site: &str,
        path: &str,
        names: &[String],
        merges: RecentMerges,
    ) -> Result<Vec<MergeRequest>, ReadError> {
        let mut path = format!("{path}?per_page=100");
        if let [name] = names {
            path += &format!("&source_branch={}", encode(name));
        }
        let all = self.page::<MergeRequest>(site, &format!("{path}&state=all"), 1)?;
        let Some(all) = all else { return Ok(Vec::new()) };
        let mut listed = all.items;
        if !all.is_last {
            let scope = if merges.only_own { "created_by_me" } else { "all" };
            let since = encode(&format!("{:.0}", merges.since));
            let merged = format!("{path}&state=merged&scope={scope}&updated_after={since}");
            listed = self.list(site, &format!("{path}&state=opened"))?.unwrap_or_default();
            listed.extend(self.list(site, &merged)?.unwrap_or_default());
        }
        listed.retain(|request| names.contains(&request.source_branch));
        Ok(listed)
    }

    /// The merge requests that have a commit, or whose merge made it.
    fn pulls_with_commit(&self, project: &Project, commit: &str) -> Result<Vec<Pull>, ReadError> {
        let site = &project.site;
        let path = format!("{}/repository/commits/{commit}/merge_requests", project_path(project));
        let listed = self.list::<MergeRequest>(site, &format!("{path}?per_page=100"))?;
        let pull = |listed: MergeRequest| {
            let pull = listed.into_pull(project, &self.viewer(site)?);
            Ok(Pull { commits: vec![commit.to_owned()], ..pull })
        };
        listed.into_iter().flatten().map(pull).collect()
    }
}

fn project_path(project: &Project) -> String {
    format!("projects/{}", encode(&project.path))
}

fn notes_path(pull: &PullId) -> String {
    format!("{}/merge_requests/{}/notes", project_path(&pull.project), pull.number)
}

/// A note comes without an address.
fn link(pull: &PullId, id: u64) -> CommentLink {
    CommentLink { id, url: format!("{}#note_{id}", pull.url) }
}
