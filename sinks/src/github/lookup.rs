//! Finds the pull request that a branch's updates belong on.
//!
//! gh chooses the repository to look in, since it knows the user's hosts, ssh aliases and
//! default. Which of the pull requests there is the branch's, we decide.

use plan_to_git_engine::{Error, Failure, Query, Target};
use serde::Deserialize;

use super::gh::Gh;
use super::head::{Head, Repo};
use super::pull::Pull;

const FIELDS: &str = "url,state,headRefName,headRepository,headRepositoryOwner,isCrossRepository";
/// Forks' pull requests with the same head name are listed too, and can be hundreds.
const MAX_LISTED: &str = "1000";
/// Each costs a request.
const MAX_DOUBTFUL: usize = 4;
const BY_NUMBER: &str = "if it is the right one, run `plan-to-git sync --pr NUMBER`";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    url: String,
    state: String,
    head_ref_name: String,
    head_repository: Option<Named>,
    head_repository_owner: Option<Named>,
    is_cross_repository: bool,
}

#[derive(Deserialize)]
struct Named {
    #[serde(default)]
    name: String,
    #[serde(default)]
    login: String,
}

#[derive(Deserialize)]
pub struct Repository {
    pub url: String,
    parent: Option<Parent>,
}

#[derive(Deserialize)]
struct Parent {
    name: String,
    owner: Named,
}

/// The open pull requests that may be a branch's, newest first.
#[derive(Default)]
struct Candidates {
    sure: Vec<String>,
    doubtful: Vec<String>,
}

pub fn target(gh: &Gh, query: &Query, other_authors: bool) -> Result<Target, Failure> {
    let candidates = match (query.number, query.branch) {
        (Some(number), _) => return numbered(gh, number),
        (None, Some(branch)) => candidates(gh, &Head::of(branch, gh)?)?,
        (None, None) => {
            let hint = "switch to a branch, or run `plan-to-git sync --pr NUMBER`";
            return Ok(Target::Absent(Error::new("HEAD is on no branch").hint(hint)));
        }
    };
    if let Some(url) = candidates.sure.into_iter().next() {
        return if query.unattended {
            vetted(gh, url, other_authors)
        } else {
            Ok(Target::Ready(url))
        };
    }
    // Git does not say where the branch is pushed, but the user's own pull request does.
    let mut own = Vec::new();
    for url in candidates.doubtful.iter().take(MAX_DOUBTFUL) {
        let standing = Pull::parse(url)?.standing(gh)?;
        own.extend((standing.viewer_did_author && !standing.locked).then_some(url));
    }
    if let [url] = own[..] {
        return Ok(Target::Ready(url.clone()));
    }
    let branch = query.branch.unwrap_or_default();
    Ok(match candidates.doubtful.first() {
        Some(url) => Target::Held(
            Error::new(format!("git does not say whether {url} comes from this `{branch}`"))
                .hint(BY_NUMBER),
        ),
        None => Target::Absent(
            Error::new(format!("no open pull request for `{branch}`"))
                .hint("open one, and the next turn or `plan-to-git sync` posts to it"),
        ),
    })
}

fn numbered(gh: &Gh, number: u64) -> Result<Target, Failure> {
    let Listed { url, state, .. } = view(gh, number)?;
    if state != "OPEN" {
        let error = Error::new(format!("{url} is {}", state.to_lowercase()));
        return Err(error.hint("name an open pull request: `gh pr list` shows them").into());
    }
    Ok(Target::Ready(url))
}

/// What a hook may not decide by itself.
fn vetted(gh: &Gh, url: String, other_authors: bool) -> Result<Target, Failure> {
    let standing = Pull::parse(&url)?.standing(gh)?;
    let held = |why: &str, hint: &str| Target::Held(Error::new(format!("{url} {why}")).hint(hint));
    Ok(if standing.locked {
        held("is locked", "with write access, `plan-to-git sync` posts there all the same")
    } else if !standing.viewer_did_author && !other_authors {
        let hint = "run `plan-to-git sync`, or set `other_authors = true` under [sinks.github]";
        held("is somebody else's pull request", hint)
    } else {
        Target::Ready(url)
    })
}

fn candidates(gh: &Gh, head: &Head) -> Result<Candidates, Failure> {
    if let Some(number) = head.number {
        return checked_out(view(gh, number)?, head);
    }
    let overridden = gh.vars.get("GH_REPO").is_some_and(|repo| !repo.is_empty());
    let listed = list(gh, &head.name, &[])?;
    // A remote's address outlives a rename or a transfer, but gh has followed it.
    let only_remote = !overridden
        && head.repos.len() == 1
        && head.remotes.values().all(|repo| head.repos.contains(repo));
    let found = Candidates::among(listed, &head.repos, only_remote);
    if !found.sure.is_empty() || !found.doubtful.is_empty() || head.remotes.is_empty() {
        return Ok(found);
    }
    if overridden {
        // The variable may be left over from other work.
        let mut plain = gh.clone();
        plain.vars.remove("GH_REPO");
        return candidates(&plain, head);
    }
    if head.has_upstream() { Ok(found) } else { in_parent(gh, head) }
}

/// gh never looks beyond the remotes, though a fork's pull requests are in its parent.
fn in_parent(gh: &Gh, head: &Head) -> Result<Candidates, Failure> {
    let Repository { url, parent } = repository(gh)?;
    let (Some(parent), Some(host)) = (parent, url.split('/').nth(2)) else {
        return Ok(Candidates::default());
    };
    let repo = format!("--repo={host}/{}/{}", parent.owner.login, parent.name);
    Ok(Candidates::among(list(gh, &head.name, &[&repo])?, &head.repos, false))
}

/// The branch names a number, which counts only in the repository that it was fetched from.
fn checked_out(listed: Listed, head: &Head) -> Result<Candidates, Failure> {
    let pull = Pull::parse(&listed.url)?;
    let fits = listed.state == "OPEN" && head.repos == [Repo::new(pull.owner, pull.repo)];
    Ok(Candidates { sure: Vec::from_iter(fits.then_some(listed.url)), doubtful: Vec::new() })
}

/// The repository that gh takes this clone for.
pub fn repository(gh: &Gh) -> Result<Repository, Failure> {
    gh.json(&["repo", "view", "--json", "url,parent"])
}

fn view(gh: &Gh, number: u64) -> Result<Listed, Failure> {
    gh.json(&["pr", "view", &number.to_string(), "--json", FIELDS])
}

fn list(gh: &Gh, name: &str, more: &[&str]) -> Result<Vec<Listed>, Failure> {
    let head = format!("--head={name}");
    let args = ["pr", "list", &head, "--state=open", "--limit", MAX_LISTED, "--json", FIELDS];
    let mut listed: Vec<Listed> = gh.json(&[&args, more].concat())?;
    listed.retain(|pull| pull.state == "OPEN" && pull.head_ref_name == name);
    Ok(listed)
}

impl Candidates {
    fn among(listed: Vec<Listed>, repos: &[Repo], only_remote: bool) -> Self {
        let mut found = Self::default();
        for pull in listed {
            let (Some(owner), Some(repo)) = (pull.head_repository_owner, pull.head_repository)
            else {
                continue;
            };
            let source = Repo::new(&owner.login, &repo.name);
            // A fork may have been renamed since it was cloned.
            let is_renamed = |repo: &Repo| pull.is_cross_repository && repo.owner == source.owner;
            if repos == [source.clone()] || only_remote && !pull.is_cross_repository {
                found.sure.push(pull.url);
            } else if repos.is_empty() || repos.contains(&source) || repos.iter().any(is_renamed) {
                found.doubtful.push(pull.url);
            }
        }
        found
    }
}
