//! Asks git where a branch is pushed, and under which name.
//!
//! `gh pr view` guesses this differently from release to release, and only for the branch that
//! is checked out.

use std::collections::BTreeMap;

use plan_to_git_engine::Result;

use super::gh::Gh;

/// By custom, the repository that one has forked and does not push to.
const UPSTREAM: &str = "upstream";

/// A repository's owner and name, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Repo {
    pub owner: String,
    pub name: String,
}

impl Repo {
    pub fn new(owner: &str, name: &str) -> Self {
        Self { owner: owner.to_lowercase(), name: name.to_lowercase() }
    }

    /// Reads a URL or an scp-like address. A folder is no repository on GitHub.
    pub fn from_url(url: &str) -> Option<Self> {
        let (host, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':').filter(|(host, _)| host.len() > 1)?,
        };
        let (rest, name) = path.trim_matches('/').rsplit_once('/')?;
        let owner = rest.rsplit('/').next()?;
        let is_host = !host.is_empty() && !host.contains('/');
        is_host.then(|| Self::new(owner, name.strip_suffix(".git").unwrap_or(name)))
    }
}

/// What a pull request's head must be to belong to a branch.
pub struct Head {
    /// The branch's name on GitHub.
    pub name: String,
    /// Where it is pushed. With none or several, git does not know.
    pub repos: Vec<Repo>,
    /// The pull request that `gh pr checkout` made the branch from.
    pub number: Option<u64>,
    /// The repositories of all the remotes.
    pub remotes: BTreeMap<String, Repo>,
}

impl Head {
    pub fn of(branch: &str, gh: &Gh) -> Result<Self> {
        let git = Git::new(gh)?;
        let setting = |name: &str| git.setting(&format!("branch.{branch}.{name}"));
        let (tracked, merge) = (setting("remote"), setting("merge").unwrap_or_default());
        let tracked_name = merge.strip_prefix("refs/heads/");
        let number = merge.strip_prefix("refs/pull/").and_then(|rest| rest.strip_suffix("/head"));
        let number = number.and_then(|number| number.parse().ok());
        let chosen = setting("pushremote").or(git.setting("remote.pushdefault"));

        let mut name = branch;
        let mut remotes = match (number.and(tracked), chosen) {
            (Some(remote), _) | (_, Some(remote)) => vec![remote],
            _ => git.pushed_to(branch)?,
        };
        if let (Some(remote), Some(other)) = (tracked, tracked_name)
            && remotes.iter().all(|&pushed| pushed == remote)
            && (other == branch || git.goes_by(branch, remote, other)?)
        {
            (name, remotes) = (other, vec![remote]);
        }
        if remotes.is_empty() {
            remotes = git.remotes.keys().map(String::as_str).collect();
            if remotes.len() > 1 {
                remotes.retain(|&remote| remote != UPSTREAM);
            }
        }
        let repo = |remote| git.remotes.get(remote).cloned().or_else(|| Repo::from_url(remote));
        let mut repos: Vec<_> = remotes.into_iter().filter_map(repo).collect();
        repos.sort();
        repos.dedup();
        Ok(Self { name: name.to_owned(), repos, number, remotes: git.remotes.clone() })
    }

    /// Whether gh looks in the repository that was forked without being told to.
    pub fn has_upstream(&self) -> bool {
        self.remotes.contains_key(UPSTREAM)
    }
}

/// The repository of each remote that is no folder.
pub fn remotes(gh: &Gh) -> Result<BTreeMap<String, Repo>> {
    let remote = |line: &str| {
        let (name, rest) = line.split_once('\t')?;
        Some((name.to_owned(), Repo::from_url(rest.split_once(" (")?.0)?))
    };
    // Each remote's push address comes after its fetch address, and so wins.
    Ok(gh.git(&["remote", "--verbose"])?.lines().filter_map(remote).collect())
}

struct Git<'a> {
    gh: &'a Gh,
    config: String,
    remotes: BTreeMap<String, Repo>,
}

impl<'a> Git<'a> {
    fn new(gh: &'a Gh) -> Result<Self> {
        let config = gh.git(&["config", "--null", "--get-regexp", r"^(branch|push|remote)\."])?;
        Ok(Self { gh, config, remotes: remotes(gh)? })
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.config.rsplit('\0').find_map(|entry| entry.strip_prefix(key)?.strip_prefix('\n'))
    }

    /// The remotes to which this clone has pushed a branch of that name.
    fn pushed_to(&self, name: &str) -> Result<Vec<&str>> {
        let mut remotes = Vec::new();
        for remote in self.remotes.keys() {
            if !self.pushes(remote, name)?.is_empty() {
                remotes.push(remote.as_str());
            }
        }
        Ok(remotes)
    }

    /// Whether `branch` is pushed as `other`, rather than merely started from it.
    fn goes_by(&self, branch: &str, remote: &str, other: &str) -> Result<bool> {
        let exists =
            |name: &str| Ok(!self.gh.git(&["rev-parse", "--quiet", "--verify", name])?.is_empty());
        let default = self.gh.git(&["symbolic-ref", &format!("refs/remotes/{remote}/HEAD")])?;
        let is_default = ["main", "master"].contains(&other)
            || default.trim_end() == format!("refs/remotes/{remote}/{other}");
        if is_default
            || exists(&format!("refs/heads/{other}"))?
            || exists(&format!("refs/remotes/{remote}/{branch}"))?
        {
            return Ok(false);
        }
        if matches!(self.setting("push.default"), Some("upstream" | "tracking")) {
            return Ok(true);
        }
        let pushes = self.pushes(remote, other)?;
        let commits = self.reflog(&format!("refs/heads/{branch}"), "commit")?;
        Ok(commits.iter().any(|commit| pushes.contains(commit)))
    }

    fn pushes(&self, remote: &str, name: &str) -> Result<Vec<String>> {
        self.reflog(&format!("refs/remotes/{remote}/{name}"), "update by push")
    }

    /// The commits that a ref was moved to by this kind of action.
    fn reflog(&self, name: &str, action: &str) -> Result<Vec<String>> {
        let log =
            self.gh.git(&["log", "-g", "--no-show-signature", "--format=%H %gs", name, "--"])?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Ok(entries.filter(|(_, why)| why.starts_with(action)).map(|(id, _)| id.into()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::Repo;

    #[test]
    fn every_form_of_a_remote_names_the_same_repository() {
        for url in [
            "https://github.com/Acme/Shop.git",
            "https://user@ghe.example:8443/acme/shop/",
            "git@github.com:acme/shop.git",
            "work:acme/shop",
            "ssh://git@ssh.github.com:443/acme/shop.git",
        ] {
            assert_eq!(Repo::from_url(url), Some(Repo::new("acme", "shop")), "{url}");
        }
    }

    #[test]
    fn a_folder_names_no_repository() {
        for url in ["/srv/acme/shop.git", "file:///srv/acme/shop", "C:/acme/shop", "./a:b/c", "."] {
            assert_eq!(Repo::from_url(url), None, "{url}");
        }
    }
}
