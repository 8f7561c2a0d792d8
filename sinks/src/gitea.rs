//! Gitea and Forgejo, Codeberg among them, through the user's `tea`.

use std::sync::OnceLock;
use std::time::Duration;

use jiff::Timestamp;
use plan_to_git_engine::{Error, Failure, Remote, register};
use serde::Deserialize;

use crate::comment::Dialect;
use crate::forge::{
    Client, CommentLink, Description, Forge, ForgeSink, Listing, OwnComment, Pace, Profile,
    Project, Pull, PullId, RecentMerges, Repository, Response, RestForge, Search, State, User,
    Viewers, Wanted, encode, survey_in_turn,
};

/// tea would read the current repository, and give up on git settings that it does not know.
const NO_REPOSITORY: [&str; 2] = ["--repo", "/"];

pub struct Gitea {
    tea: Client,
    logins: OnceLock<Result<Vec<Login>, Error>>,
    viewers: Viewers,
}

/// An account that tea knows.
struct Login {
    /// The login that tea's variables give has none.
    name: Option<String>,
    url: Remote,
    ssh_host: String,
    user: String,
    is_default: bool,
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

    fn check_login(&self, site: &str) -> Result<(), Failure> {
        self.viewer(site).map(drop)
    }

    fn survey(&self, search: &Search) -> Result<Vec<Listing>, Failure> {
        survey_in_turn(self, search)
    }

    fn own_comments(&self, pull: &PullId) -> Result<Option<Vec<OwnComment>>, Failure> {
        let site = &pull.project.site;
        let path = format!("{}?limit=50", comments_path(pull));
        let Some(comments) = self.list::<ListedComment>(site, &path)? else { return Ok(None) };
        let viewer = self.viewer(site)?.id;
        let own =
            comments.into_iter().filter(|it| it.user.as_ref().is_some_and(|it| it.id == viewer));
        Ok(Some(own.map(ListedComment::into_own).collect()))
    }

    /// tea turns a redirected write into a read, so only a 201 here, or a 204 below, is success.
    fn post(&self, pull: &PullId, body: &str) -> Result<CommentLink, Failure> {
        let site = &pull.project.site;
        let path = comments_path(pull);
        let args = self.aimed_at(site, &["-X", "POST", "-F", "body=@-", &path])?;
        let comment: ListedComment = self.tea.write(site, &args, body)?.created()?;
        Ok(comment.into_own().link)
    }

    fn delete(&self, pull: &PullId, id: u64) -> Result<bool, Failure> {
        let site = &pull.project.site;
        let path = format!("{}/issues/comments/{id}", project_path(&pull.project));
        self.tea.write(site, &self.aimed_at(site, &["-X", "DELETE", &path])?, "")?.deleted()
    }
}

impl RestForge for Gitea {
    fn get(&self, site: &str, path: &str) -> Result<Response, Failure> {
        self.tea.read(site, &self.aimed_at(site, &[path])?, "")
    }

    fn viewers(&self) -> &Viewers {
        &self.viewers
    }

    fn describe(&self, project: &Project) -> Result<Option<Description>, Failure> {
        let site = &project.site;
        let found = self.get(site, &project_path(project))?.found::<ListedRepository>()?;
        Ok(found.map(|found| Description {
            parent: found.parent.as_ref().map(|parent| Project::new(site, &parent.full_name)),
            repository: Repository {
                project: Project::new(site, &found.full_name),
                is_outside: !found.private && found.permissions.is_some_and(|it| !it.push),
                url: found.html_url,
            },
        }))
    }

    fn pulls(&self, project: &Project, wanted: Wanted) -> Result<Vec<Pull>, Failure> {
        let site = &project.site;
        let path = format!("{}/pulls", project_path(project));
        let mut listed: Vec<ListedPull> = match wanted {
            Wanted::Number(number) => {
                Vec::from_iter(self.get(site, &format!("{path}/{number}"))?.found()?)
            }
            Wanted::From(names, merges) => {
                let mut listed = self.open_and_merged(site, &path, merges)?;
                listed.retain(|pull| pull.branch().is_none_or(|name| names.contains(name)));
                listed.retain(|pull| pull.state == "open" || pull.merged_at >= Some(merges.since));
                listed
            }
        };
        listed.sort_by_key(|pull| std::cmp::Reverse(pull.number));
        listed.into_iter().map(|listed| self.pull(project, listed)).collect()
    }
}

impl Gitea {
    /// Gitea cannot filter by branch. In a small project one page holds every pull request.
    fn open_and_merged(
        &self,
        site: &str,
        path: &str,
        merges: RecentMerges,
    ) -> Result<Vec<ListedPull>, Failure> {
        let path = format!("{path}?limit=50");
        let latest = self.page(site, &format!("{path}&state=all&sort=recentupdate"), 1)?;
        let Some(latest) = latest else { return Ok(Vec::new()) };
        let mut listed: Vec<ListedPull> = latest.items;
        if latest.is_last {
            return Ok(listed);
        }
        let is_old = |pull: &ListedPull| merges.end_before(pull.updated_at);
        if !listed.last().is_some_and(is_old) {
            let mut closed = format!("{path}&state=closed&sort=recentupdate");
            if merges.only_own {
                closed += &format!("&poster={}", encode(&self.viewer(site)?.username));
            }
            listed = self.list_until(site, &closed, is_old)?.unwrap_or_default();
        }
        listed.retain(|pull| pull.state != "open");
        listed.extend(self.list(site, &format!("{path}&state=open"))?.unwrap_or_default());
        Ok(listed)
    }

    /// As the head of a merged pull request, Gitea may give what was pushed to its branch since.
    fn pull(&self, project: &Project, mut listed: ListedPull) -> Result<Pull, Failure> {
        if listed.merged_at.is_some() && listed.head.reference == listed.head.label {
            let path = format!("{}/git/refs/pull/{}/head", project_path(project), listed.number);
            let refs = self.get(&project.site, &path)?.found::<Vec<Reference>>()?;
            listed.head.sha = refs.into_iter().flatten().next().map(|it| it.object.sha);
        }
        Ok(listed.into_pull(project, self.viewer(&project.site)?.id))
    }

    /// The variables' login comes first, as it does for tea.
    fn logins(&self) -> Result<&[Login], Error> {
        let read = || {
            let url = self.tea.var("GITEA_TOKEN").and(self.tea.var("GITEA_INSTANCE_URL"));
            let table = self.tea.ask("tea", &["logins", "list", "-o", "csv"])?;
            let stored = table.lines().skip(1).filter_map(Login::from_row);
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

impl Login {
    fn from_variables(url: &str) -> Self {
        let url = Remote::parse(url);
        Self { name: None, ssh_host: url.host.clone(), url, user: String::new(), is_default: true }
    }

    /// Old versions have no other format than CSV. tea quotes every cell, and escapes nothing.
    fn from_row(row: &str) -> Option<Self> {
        let mut cells = row.strip_prefix('"')?.strip_suffix('"')?.rsplitn(5, "\",\"");
        let is_default = cells.next()? == "true";
        let user = cells.next()?.to_owned();
        let ssh_host = Remote::parse(&format!("ssh://{}", cells.next()?)).host;
        let url = Remote::parse(cells.next()?);
        Some(Self { name: Some(cells.next()?.to_owned()), url, ssh_host, user, is_default })
    }

    fn site(&self) -> String {
        self.url.to_string().trim_end_matches('/').to_owned()
    }

    /// An ssh address may have a host and a port of its own, and lacks the server's sub-path.
    fn project(&self, address: &Remote) -> Option<Project> {
        let site = self.site();
        let whole = address.to_string();
        let path = if address.is_web {
            whole.strip_prefix(&site)?.strip_prefix('/')?
        } else if [&self.url.host, &self.ssh_host].contains(&&address.host) {
            &address.path
        } else {
            return None;
        };
        (path.matches('/').count() == 1).then(|| Project::new(&site, path))
    }
}

fn project_path(project: &Project) -> String {
    let (owner, name) = project.path.split_once('/').unwrap_or_default();
    format!("repos/{}/{}", encode(owner), encode(name))
}

fn comments_path(pull: &PullId) -> String {
    format!("{}/issues/{}/comments", project_path(&pull.project), pull.number)
}

#[derive(Deserialize)]
struct ListedRepository {
    full_name: String,
    html_url: String,
    private: bool,
    permissions: Option<Permissions>,
    parent: Option<RepositoryName>,
}

#[derive(Deserialize)]
struct RepositoryName {
    full_name: String,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
}

#[derive(Deserialize)]
struct ListedPull {
    number: u64,
    html_url: String,
    state: String,
    is_locked: bool,
    user: Option<User>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    merged_at: Option<Timestamp>,
    head: Branch,
    base: Branch,
}

#[derive(Deserialize)]
struct Branch {
    /// Its name.
    label: String,
    /// Its name, or `refs/pull/N/head` once the branch is deleted.
    #[serde(rename = "ref", default)]
    reference: String,
    sha: Option<String>,
    repo: Option<RepositoryName>,
}

#[derive(Deserialize)]
struct Reference {
    object: Object,
}

#[derive(Deserialize)]
struct Object {
    sha: String,
}

impl ListedPull {
    /// `None` for commits that were pushed to `refs/for/…`.
    fn branch(&self) -> Option<&String> {
        Some(&self.head.label).filter(|name| !name.is_empty())
    }

    fn into_pull(self, project: &Project, viewer: i64) -> Pull {
        Pull {
            branch: self.branch().cloned(),
            id: PullId { project: project.clone(), number: self.number, url: self.html_url },
            source: self.head.repo.map(|repo| Project::new(&project.site, &repo.full_name)),
            head: self.head.sha.filter(|sha| !sha.is_empty()),
            base: self.base.label,
            opened_at: self.created_at,
            state: State::new(self.state == "open", self.merged_at),
            is_locked: self.is_locked,
            is_own: self.user.is_some_and(|user| user.id == viewer),
        }
    }
}

#[derive(Deserialize)]
struct ListedComment {
    id: u64,
    html_url: String,
    body: String,
    user: Option<User>,
}

impl ListedComment {
    fn into_own(self) -> OwnComment {
        OwnComment { link: CommentLink { id: self.id, url: self.html_url }, body: self.body }
    }
}
