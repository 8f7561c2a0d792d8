//! Gitea and Forgejo, Codeberg among them, through the user's `tea`.

mod answers;
mod landing;
mod login;

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::time::Duration;

use plan_to_git_engine::{Error, Failure, Remote, register};

use self::answers::{ListedComment, ListedPull, ListedRepository, Reference};
use self::landing::PullFinder;
use self::login::Login;
use crate::comment::Dialect;
use crate::forge::rest::{self, Comments, Page};
use crate::forge::{
    Client, Comment, CommentLink, CommentsOrRefusal, Discussion, Forge, ForgeSink, History, Pace,
    Profile, Project, ProjectDescription, Pull, PullId, ReadError, RecentMerges, Response,
    RestForge, Search, Survey, User, Viewers, Wanted, encode,
};

/// tea would read the current repository, and give up on git settings that it does not know.
const NO_REPOSITORY: [&str; 2] = ["--repo", "/"];

pub struct Gitea {
    tea: Client,
    logins: OnceLock<Result<Vec<Login>, Error>>,
    viewers: Viewers,
}

register!(sink ForgeSink<Gitea>);

impl Forge for Gitea {
    const PROFILE: &Profile = &Profile {
        sink: "gitea",
        summary: "Posts each update on the branch's Gitea or Forgejo pull request, through tea",
        forge: "Gitea",
        noun: "pull request",
        pull_path: "/pulls/",
        // Gitea ends no request by itself. The usual proxies in front of it do so after 60 s.
        pace: Pace { between_writes: Duration::ZERO, settle_time: Duration::from_secs(65) },
        program: "tea",
        prints_head_on_stderr: true,
        download: "tea 0.12 or later from https://gitea.com/gitea/tea",
        login: |site| format!("tea login add --url https://{site}"),
        list: "tea pulls",
        unset: &["CLICOLOR_FORCE"],
        set: &[],
    };

    fn new(tea: Client) -> Self {
        Self { tea, logins: OnceLock::new(), viewers: Viewers::default() }
    }

    fn dialect(repository: &str) -> Dialect {
        Dialect::gitea(repository)
    }

    fn locate(&self, address: &Remote) -> Result<Option<Project>, Failure> {
        let mut projects: Vec<_> =
            self.logins()?.iter().filter_map(|login| login.project(address)).collect();
        projects.sort();
        projects.dedup();
        match &projects[..] {
            [first, second, ..] => {
                let why = format!("{address} may be on {} or on {}", first.site, second.site);
                Err(Error::new(why).hint("give the remote its https address").into())
            }
            _ => Ok(projects.pop()),
        }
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

    /// tea turns a redirected write into a read, so only a 201 here, or a 204 below, is success.
    fn post(&self, pull: &PullId, body: &str) -> Result<CommentLink, Failure> {
        let site = &pull.project.site;
        let path = comments_path(pull);
        let args = self.aimed_at(site, &["-X", "POST", "-F", "body=@-", &path])?;
        let comment: ListedComment = self.tea.write_text(site, &args, body)?.created()?;
        Ok(comment.with_author().0.link)
    }

    fn delete(&self, pull: &PullId, id: u64) -> Result<bool, Failure> {
        let site = &pull.project.site;
        let path = format!("{}/issues/comments/{id}", project_path(&pull.project));
        self.tea.write(site, &self.aimed_at(site, &["-X", "DELETE", &path])?, "")?.deleted()
    }
}

impl RestForge for Gitea {
    fn get(&self, site: &str, path: &str) -> Result<Response, ReadError> {
        self.tea.read(site, &self.aimed_at(site, &[path])?, "")
    }

    fn viewers(&self) -> &Viewers {
        &self.viewers
    }

    fn describe(&self, project: &Project) -> Result<Option<ProjectDescription>, ReadError> {
        let found = self.get(&project.site, &project_path(project))?.found::<ListedRepository>()?;
        Ok(found.map(|found| found.into_description(&project.site)))
    }

    fn pulls(&self, project: &Project, wanted: Wanted) -> Result<Vec<Pull>, ReadError> {
        match wanted {
            Wanted::Number(number) => {
                let path = format!("{}/pulls/{number}", project_path(project));
                let found = self.get(&project.site, &path)?.found()?;
                let merges = RecentMerges::until_now(false);
                found.into_iter().map(|listed| self.pull(project, listed, merges)).collect()
            }
            Wanted::From(names, merges) => {
                let mut listed = self.open_and_merged(project, merges)?;
                listed.retain(|pull| pull.branch().is_none_or(|name| names.contains(name)));
                listed.retain(|pull| pull.is_open() || pull.merged_at >= Some(merges.since));
                listed.sort_by_key(|pull| Reverse(pull.number));
                listed.into_iter().map(|listed| self.pull(project, listed, merges)).collect()
            }
            Wanted::WithCommits(history) => self.pulls_that_brought(project, history),
        }
    }

    fn comments(&self, pull: &PullId) -> Result<Option<Comments>, ReadError> {
        let listed = self.list(&pull.project.site, &format!("{}?limit=50", comments_path(pull)))?;
        Ok(listed.map(|listed| listed.into_iter().map(ListedComment::with_author).collect()))
    }

    /// Only an administrator may ask for a user's rights, but any reader for the assignees.
    fn has_write_access(&self, project: &Project, user: &User) -> Result<bool, ReadError> {
        let path = format!("{}/assignees?limit=50", project_path(project));
        let members = self.list::<User>(&project.site, &path)?;
        Ok(members.into_iter().flatten().any(|member| member.id == user.id))
    }
}

impl Gitea {
    /// One page of the pull requests of every state, beginning with the one that changed last.
    fn latest_pulls(&self, project: &Project, page: usize) -> Result<Page<ListedPull>, ReadError> {
        let path = format!("{}&state=all&sort=recentupdate", pulls_path(project));
        let found = self.page(&project.site, &path, page)?;
        Ok(found.unwrap_or(Page { items: Vec::new(), is_last: true }))
    }

    /// Gitea cannot filter by branch. In a small project one page holds every pull request.
    fn open_and_merged(
        &self,
        project: &Project,
        merges: RecentMerges,
    ) -> Result<Vec<ListedPull>, ReadError> {
        let Page { items: mut listed, is_last } = self.latest_pulls(project, 1)?;
        if is_last {
            return Ok(listed);
        }
        let site = &project.site;
        let path = pulls_path(project);
        let is_old = |pull: &ListedPull| merges.is_too_old(pull.updated_at);
        if !listed.last().is_some_and(is_old) {
            let mut closed = format!("{path}&state=closed&sort=recentupdate");
            if merges.only_own {
                closed += &format!("&poster={}", encode(&self.viewer(site)?.username));
            }
            listed = self.list_until(site, &closed, is_old)?.unwrap_or_default();
        }
        listed.retain(|pull| !pull.is_open());
        listed.extend(self.list(site, &format!("{path}&state=open"))?.unwrap_or_default());
        Ok(listed)
    }

    fn pulls_that_brought(
        &self,
        project: &Project,
        history: &History,
    ) -> Result<Vec<Pull>, ReadError> {
        let mut finder = PullFinder::new(self, project, history)?;
        let mut pulls: Vec<Pull> = Vec::new();
        for commit in history.commits {
            let Some(listed) = finder.pull_that_brought(commit)? else { continue };
            if let Some(known) = pulls.iter_mut().find(|pull| pull.id.number == listed.number) {
                known.commits.push(commit.clone());
            } else {
                let pull = self.pull(project, listed, RecentMerges::until_now(false))?;
                pulls.push(Pull { commits: vec![commit.clone()], ..pull });
            }
        }
        Ok(pulls)
    }

    /// As the head of a merged pull request, Gitea may give what was pushed to its branch since.
    /// So the true head is asked for, if the pull request can still get a plan.
    fn pull(
        &self,
        project: &Project,
        listed: ListedPull,
        merges: RecentMerges,
    ) -> Result<Pull, ReadError> {
        let has_branch = listed.has_kept_its_branch();
        let mut pull = listed.into_pull(project, &self.viewer(&project.site)?);
        if has_branch && merges.includes(&pull) {
            let path = format!("{}/git/refs/pull/{}/head", project_path(project), pull.id.number);
            let refs = self.get(&project.site, &path)?.found::<Vec<Reference>>()?;
            pull.head = refs.into_iter().flatten().next().map(|it| it.object.sha);
        }
        Ok(pull)
    }

    /// The variables' login comes first, as it does for tea.
    fn logins(&self) -> Result<&[Login], Error> {
        let read = || {
            let url = self.tea.var("GITEA_TOKEN").and(self.tea.var("GITEA_INSTANCE_URL"));
            let stored = Login::all_in(&self.tea.ask("tea", &["logins", "list", "-o", "json"])?);
            Ok(url.map(Login::from_variables).into_iter().chain(stored).collect())
        };
        self.logins.get_or_init(read).as_deref().map_err(Error::clone)
    }

    /// Arguments that name the site's login. Left to itself, tea would fall back to another.
    fn aimed_at<'a>(&'a self, site: &str, args: &[&'a str]) -> Result<Vec<&'a str>, Error> {
        let logins: Vec<_> = self.logins()?.iter().filter(|it| it.site() == site).collect();
        let login = match (logins.iter().find(|login| login.is_default), logins.first()) {
            (Some(default), _) => default,
            (None, Some(first)) if logins.iter().all(|login| login.user == first.user) => first,
            (None, Some(_)) => {
                return Err(Error::new(format!("tea has several accounts on {site}"))
                    .hint("choose one with `tea login default NAME`"));
            }
            (None, None) => return Err(self.tea.no_login(site)),
        };
        let login = login.name.iter().flat_map(|name| ["-l", name]);
        Ok(login.chain(NO_REPOSITORY).chain(args.iter().copied()).collect())
    }
}

fn project_path(project: &Project) -> String {
    let (owner, name) = project.path.split_once('/').unwrap_or_default();
    format!("repos/{}/{}", encode(owner), encode(name))
}

fn comments_path(pull: &PullId) -> String {
    format!("{}/issues/{}/comments", project_path(&pull.project), pull.number)
}

fn pulls_path(project: &Project) -> String {
    format!("{}/pulls?limit=50", project_path(project))
}
