//! Finds the pull request that a branch's updates belong on.
//!
//! gh chooses the repository to look in, since it knows the user's hosts, ssh aliases and
//! default. Which of the pull requests there is the branch's, we decide.

use plan_to_git_engine::{Error, Failure, Query, Target};
use serde::Deserialize;

use super::gh::{Gh, NO_SUCH_PULL};
use super::head::{self, Head, Repo};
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
struct Repository {
    url: String,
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
    let pull = view(gh, number)?;
    if let Some(plain) = gh.without_override() {
        let (remotes, ends) = (head::remotes(gh)?, [Some(pull.base()?), pull.source()]);
        if !remotes.is_empty() && !remotes.into_values().any(|repo| ends.contains(&Some(repo))) {
            return numbered(&plain, number);
        }
    }
    if !pull.is_open() {
        let error = Error::new(format!("{} is {}", pull.url, pull.state.to_lowercase()));
        return Err(error.hint("name an open pull request: `gh pr list` shows them").into());
    }
    Ok(Target::Ready(pull.url))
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
    let mut found = Candidates::default();
    let plain = gh.without_override();
    if let Some(number) = head.number {
        // A number counts only in the repository that it was fetched from.
        let pull = view(plain.as_ref().unwrap_or(gh), number)?;
        found.sure.extend((pull.is_open() && head.repos == [pull.base()?]).then_some(pull.url));
        return Ok(found);
    }
    // A remote's address outlives a rename or a transfer, but gh has followed it.
    let only_remote = plain.is_none()
        && head.repos.len() == 1
        && head.remotes.values().all(|repo| head.repos.contains(repo));
    found.add(list(gh, &head.name, &[])?, &head.repos, only_remote);
    if !found.sure.is_empty() || !found.doubtful.is_empty() || head.remotes.is_empty() {
        return Ok(found);
    }
    if let Some(plain) = plain {
        // `GH_REPO` may be left over from other work.
        return candidates(&plain, head);
    }
    if !head.has_upstream()
        && let Some(parent) = parent(gh)?
    {
        found.add(list(gh, &head.name, &[&parent])?, &head.repos, false);
    }
    Ok(found)
}

/// The option that sends gh to the repository that this one is a fork of. A fork's pull requests
/// are there, but gh never looks beyond the remotes.
pub fn parent(gh: &Gh) -> Result<Option<String>, Failure> {
    let Repository { url, parent } = gh.json(&["repo", "view", "--json", "url,parent"])?;
    let option =
        |(host, it): (&str, Parent)| format!("--repo={host}/{}/{}", it.owner.login, it.name);
    Ok(url.split('/').nth(2).zip(parent).map(option))
}

fn view(gh: &Gh, number: u64) -> Result<Listed, Failure> {
    let args = ["pr", "view", &number.to_string(), "--json", FIELDS];
    gh.json(&args).or_else(|failure| {
        let is_missing = failure.error.message.starts_with(NO_SUCH_PULL);
        match if is_missing { parent(gh)? } else { None } {
            Some(parent) => gh.json(&[&args[..], &[&parent]].concat()),
            None => Err(failure),
        }
    })
}

fn list(gh: &Gh, name: &str, more: &[&str]) -> Result<Vec<Listed>, Failure> {
    let head = format!("--head={name}");
    let args = ["pr", "list", &head, "--state=open", "--limit", MAX_LISTED, "--json", FIELDS];
    let mut listed: Vec<Listed> = gh.json(&[&args, more].concat())?;
    listed.retain(|pull| pull.is_open() && pull.head_ref_name == name);
    Ok(listed)
}

impl Listed {
    fn is_open(&self) -> bool {
        self.state == "OPEN"
    }

    fn base(&self) -> Result<Repo, Error> {
        Pull::parse(&self.url).map(|pull| Repo::new(pull.owner, pull.repo))
    }

    /// The repository that holds the head, unless it has been deleted.
    fn source(&self) -> Option<Repo> {
        let (owner, repo) = (self.head_repository_owner.as_ref()?, self.head_repository.as_ref()?);
        Some(Repo::new(&owner.login, &repo.name))
    }
}

impl Candidates {
    fn add(&mut self, listed: Vec<Listed>, repos: &[Repo], only_remote: bool) {
        for pull in listed {
            let Some(source) = pull.source() else { continue };
            // A fork may have been renamed since it was cloned.
            let is_renamed = |repo: &Repo| pull.is_cross_repository && repo.owner == source.owner;
            if repos == [source.clone()] || only_remote && !pull.is_cross_repository {
                self.sure.push(pull.url);
            } else if repos.is_empty() || repos.contains(&source) || repos.iter().any(is_renamed) {
                self.doubtful.push(pull.url);
            }
        }
    }
}
