//! GitLab, on gitlab.com or self-managed, through the user's `glab`.
//!
//! Only `glab api` is used: `glab mr note` repeats a write after a server error.

use std::sync::OnceLock;
use std::time::Duration;

use jiff::Timestamp;
use plan_to_git_engine::{Error, Failure, Remote, register};
use serde::Deserialize;
use serde_json::json;

use crate::comment::Dialect;
use crate::forge::{
    Client, CommentLink, Description, Forge, ForgeSink, Listing, OwnComment, Pace, Profile,
    Project, Pull, PullId, RecentMerges, Repository, Response, RestForge, Search, State, User,
    Viewers, Wanted, encode, survey_in_turn,
};

const PUBLIC_HOST: &str = "gitlab.com";
/// glab sends these to whichever host it is pointed at.
const TOKEN_VARIABLES: [&str; 3] = ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"];
/// These would answer `glab config get` for any host, or redirect a request.
const HOST_VARIABLES: [&str; 5] =
    ["GITLAB_API_HOST", "GITLAB_HOST", "GITLAB_SUBFOLDER", "GITLAB_URI", "GL_HOST"];
/// The lowest role that may push.
const DEVELOPER: u32 = 30;

pub struct GitLab {
    glab: Client,
    default_site: OnceLock<Result<String, Error>>,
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
        Self { glab, default_site: OnceLock::new(), viewers: Viewers::default() }
    }

    fn dialect(repository: &str) -> Dialect {
        Dialect::gitlab(repository)
    }

    fn locate(&self, address: &Remote) -> Result<Option<Project>, Failure> {
        let Some(site) = self.site(address)? else { return Ok(None) };
        // The sub-path of an instance is in its web addresses, but not in those for ssh.
        let folder = if address.is_web { self.folder(&site)? } else { String::new() };
        let path = address.path.strip_prefix(&format!("{folder}/")).unwrap_or(&address.path);
        Ok(Some(Project::new(&site, path)))
    }

    fn check_login(&self, site: &str) -> Result<(), Failure> {
        self.viewer(site).map(drop)
    }

    fn survey(&self, search: &Search) -> Result<Vec<Listing>, Failure> {
        survey_in_turn(self, search)
    }

    fn own_comments(&self, pull: &PullId) -> Result<Option<Vec<OwnComment>>, Failure> {
        let site = &pull.project.site;
        let path = format!("{}?order_by=created_at&sort=asc&per_page=100", notes_path(pull));
        let Some(notes) = self.list::<Note>(site, &path)? else { return Ok(None) };
        let viewer = self.viewer(site)?.id;
        let own = notes.into_iter().filter(|note| note.author.id == viewer && !note.system);
        Ok(Some(
            own.map(|note| OwnComment { link: link(pull, note.id), body: note.body }).collect(),
        ))
    }

    fn post(&self, pull: &PullId, body: &str) -> Result<CommentLink, Failure> {
        let site = &pull.project.site;
        let path = notes_path(pull);
        let args = ["-X", "POST", &path, "-H", "Content-Type: application/json", "--input", "-"];
        let (glab, args) = self.aimed_at(site, &args)?;
        let note: Note = glab.write(site, &args, &json!({"body": body}).to_string())?.created()?;
        Ok(link(pull, note.id))
    }

    fn delete(&self, pull: &PullId, id: u64) -> Result<bool, Failure> {
        let site = &pull.project.site;
        let path = format!("{}/{id}", notes_path(pull));
        let (glab, args) = self.aimed_at(site, &["-X", "DELETE", &path])?;
        glab.write(site, &args, "")?.deleted()
    }
}

impl RestForge for GitLab {
    fn get(&self, site: &str, path: &str) -> Result<Response, Failure> {
        let (glab, args) = self.aimed_at(site, &[path])?;
        glab.read(site, &args, "")
    }

    fn viewers(&self) -> &Viewers {
        &self.viewers
    }

    /// A project goes by its id from here on, since one that has moved takes no writes by name.
    fn describe(&self, project: &Project) -> Result<Option<Description>, Failure> {
        let found = self.get(&project.site, &project_path(project))?.found::<ListedProject>()?;
        Ok(found.map(|found| Description {
            parent: found.forked_from_project.as_ref().map(|it| by_id(&project.site, it.id)),
            repository: Repository {
                project: by_id(&project.site, found.id),
                is_outside: found.is_outside(),
                url: found.web_url,
            },
        }))
    }

    fn pulls(&self, project: &Project, wanted: Wanted) -> Result<Vec<Pull>, Failure> {
        let site = &project.site;
        let path = format!("{}/merge_requests", project_path(project));
        let listed: Vec<MergeRequest> = match wanted {
            Wanted::Number(number) => {
                Vec::from_iter(self.get(site, &format!("{path}/{number}"))?.found()?)
            }
            Wanted::From(names, merges) => self.open_and_merged(site, &path, names, merges)?,
        };
        listed.into_iter().map(|it| Ok(it.into_pull(project, self.viewer(site)?.id))).collect()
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
    ) -> Result<Vec<MergeRequest>, Failure> {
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

    /// The name under which glab knows an address's server: a host, perhaps with a port or a
    /// sub-path.
    fn site(&self, address: &Remote) -> Result<Option<String>, Error> {
        let default = self.default_site()?;
        let has_token = self.has_token_variable();
        let default_address = Remote::parse(&format!("https://{default}"));
        if default_address.host == address.host && (default != PUBLIC_HOST || has_token) {
            return Ok(Some(default.to_owned()));
        }
        let mut sites = vec![address.host.clone()];
        if address.is_web {
            let folder = address.path.split('/').next().unwrap_or_default();
            sites.insert(0, address.authority());
            sites.push(format!("{}/{folder}", address.authority()));
            sites.dedup();
        }
        for site in sites {
            if !self.setting("user", &site)?.is_empty() || self.has_stored_token(&site)? {
                return Ok(Some(site));
            }
        }
        Ok(None)
    }

    /// `glab auth login --stdin` stores nothing else. A token at the config's top level answers
    /// for every host, so it is no sign of a login.
    fn has_stored_token(&self, site: &str) -> Result<bool, Error> {
        let token = self.setting("token", site)?;
        Ok(!token.is_empty() && token != self.setting("token", "no-such-host.invalid")?)
    }

    /// The sub-path under which a site is served, or an empty text.
    fn folder(&self, site: &str) -> Result<String, Error> {
        let api_host = self.setting("api_host", site)?;
        let folder = match site.split_once('/').or(api_host.split_once('/')) {
            Some((_, folder)) => folder.to_owned(),
            None => self.setting("subfolder", site)?,
        };
        Ok(folder.trim_matches('/').to_lowercase())
    }

    /// The site that glab uses unless it is told otherwise, by its variables or its config.
    fn default_site(&self) -> Result<&str, Error> {
        let ask = || {
            let named = self.glab.ask("glab", &["config", "get", "host"])?;
            let site = named.rsplit("://").next().unwrap_or_default().trim_matches('/');
            Ok(if site.is_empty() { PUBLIC_HOST.to_owned() } else { site.to_lowercase() })
        };
        self.default_site.get_or_init(ask).as_deref().map_err(Error::clone)
    }

    fn setting(&self, key: &str, site: &str) -> Result<String, Error> {
        // `USER` would answer for any host.
        let glab = self.glab.clone().without(&["USER"]);
        let glab = glab.without(&HOST_VARIABLES).without(&TOKEN_VARIABLES);
        glab.ask("glab", &["config", "get", key, "--host", site])
    }

    fn has_token_variable(&self) -> bool {
        TOKEN_VARIABLES.iter().any(|name| self.glab.var(name).is_some())
    }

    /// A glab and arguments that reach this site alone. What the variables hold is meant for
    /// the default site, so any other has to do with its stored login.
    fn aimed_at<'a>(
        &self,
        site: &'a str,
        args: &[&'a str],
    ) -> Result<(Client, Vec<&'a str>), Error> {
        let mut glab = self.glab.clone();
        let has_variables =
            self.has_token_variable() || HOST_VARIABLES.iter().any(|it| glab.var(it).is_some());
        if has_variables && self.default_site()? != site {
            glab = glab.without(&TOKEN_VARIABLES).without(&HOST_VARIABLES);
        }
        // `--hostname` takes neither a port nor a sub-path.
        if site.contains([':', '/']) {
            return Ok((glab.with("GITLAB_HOST", site), args.to_vec()));
        }
        Ok((glab, [&["--hostname", site], args].concat()))
    }
}

fn project_path(project: &Project) -> String {
    format!("projects/{}", encode(&project.path))
}

fn notes_path(pull: &PullId) -> String {
    format!("{}/merge_requests/{}/notes", project_path(&pull.project), pull.number)
}

fn by_id(site: &str, id: u64) -> Project {
    Project::new(site, &id.to_string())
}

/// A note comes without an address.
fn link(pull: &PullId, id: u64) -> CommentLink {
    CommentLink { id, url: format!("{}#note_{id}", pull.url) }
}

#[derive(Deserialize)]
struct ListedProject {
    id: u64,
    web_url: String,
    visibility: Option<String>,
    permissions: Option<Permissions>,
    forked_from_project: Option<Parent>,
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
struct Access {
    access_level: u32,
}

impl ListedProject {
    fn is_outside(&self) -> bool {
        let cannot_push = |permissions: &Permissions| {
            let roles = permissions.project_access.iter().chain(&permissions.group_access);
            roles.map(|role| role.access_level).all(|level| level < DEVELOPER)
        };
        self.visibility.as_deref() == Some("public")
            && self.permissions.as_ref().is_some_and(cannot_push)
    }
}

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    web_url: String,
    state: String,
    discussion_locked: Option<bool>,
    author: Option<User>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    merged_at: Option<Timestamp>,
    source_project_id: Option<u64>,
    source_branch: String,
    target_branch: String,
    sha: Option<String>,
}

impl MergeRequest {
    fn into_pull(self, project: &Project, viewer: i64) -> Pull {
        // One that was merged by a push, or imported, may lack the time.
        let merged_at =
            if self.state == "merged" { self.merged_at.or(self.updated_at) } else { None };
        Pull {
            id: PullId { project: project.clone(), number: self.iid, url: self.web_url },
            branch: Some(self.source_branch),
            source: self.source_project_id.map(|id| by_id(&project.site, id)),
            head: self.sha,
            base: self.target_branch,
            opened_at: self.created_at,
            state: State::new(self.state == "opened", merged_at),
            is_locked: self.discussion_locked == Some(true),
            is_own: self.author.is_some_and(|author| author.id == viewer),
        }
    }
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: User,
    #[serde(default)]
    system: bool,
}
