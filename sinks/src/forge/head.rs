//! Asks git where a branch is pushed, and under which name.
//!
//! The clients guess this differently from release to release, and only for the branch that is
//! checked out.

use std::cell::OnceCell;

use plan_to_git_engine::{Error, Result};

use super::Client;
use super::projects::{ForgeRemote, UPSTREAM};

/// What a pull request's head must be to belong to a branch.
pub struct Head<'a> {
    pub branch: &'a str,
    /// The branch's name on the forge.
    pub name: &'a str,
    /// The names or URLs of the remotes to which it is pushed. With several, git does not know.
    pub remotes: Vec<&'a str>,
    /// The pull request from which a client made the branch. It is in the one remote.
    pub number: Option<u64>,
}

/// The repository's settings, refs and reflogs, as far as they tell where branches go.
pub struct Git<'a> {
    client: &'a Client,
    remotes: &'a [ForgeRemote],
    config: String,
    tips: OnceCell<String>,
}

impl<'a> Git<'a> {
    pub fn new(client: &'a Client, remotes: &'a [ForgeRemote]) -> Result<Self> {
        let config = client.ask("git", &["config", "--null", "--list"])?;
        // Every repository has some, and without them a branch could be taken for another.
        if config.is_empty() {
            let error = Error::new("git cannot read the repository's settings");
            return Err(error.hint("`git config --list` says why"));
        }
        Ok(Self { client, remotes, config, tips: OnceCell::new() })
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.config.rsplit('\0').find_map(|entry| entry.strip_prefix(key)?.strip_prefix('\n'))
    }

    pub fn head<'s>(&'s self, branch: &'s str) -> Result<Head<'s>> {
        let setting = |name: &str| self.setting(&format!("branch.{branch}.{name}"));
        let tracked = setting("remote");
        let merge = setting("merge").unwrap_or_default();
        if let (Some(remote), Some(number)) = (tracked, pull_number(merge)) {
            return Ok(Head { branch, name: branch, remotes: vec![remote], number: Some(number) });
        }
        let sole_remote = match self.remotes {
            [only] if tracked.is_none_or(|name| name == only.name) => Some(only.name.as_str()),
            _ => None,
        };
        let remotes =
            match setting("pushremote").or(self.setting("remote.pushdefault")).or(sole_remote) {
                Some(remote) => vec![remote],
                None => self.pushed_to(branch)?,
            };
        let mut head = Head { branch, name: branch, remotes, number: None };
        if let (Some(remote), Some(name)) = (tracked, merge.strip_prefix("refs/heads/"))
            && head.remotes.iter().all(|&pushed| pushed == remote)
            && (name == branch || self.is_pushed_as(branch, remote, name)?)
        {
            head.name = name;
            head.remotes = vec![remote];
        }
        if head.remotes.is_empty() {
            head.remotes = self.remotes.iter().map(|remote| &*remote.name).collect();
            if head.remotes.len() > 1 {
                head.remotes.retain(|&remote| remote != UPSTREAM);
            }
        }
        Ok(head)
    }

    /// Whether a local branch is at this commit. If git fails, it is not known to be.
    pub fn is_at(&self, branch: &str, commit: &str) -> bool {
        let list = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"];
        let tips = self.tips.get_or_init(|| self.client.ask("git", &list).unwrap_or_default());
        let wanted = format!("{commit} refs/heads/{branch}");
        tips.lines().any(|line| line == wanted)
    }

    /// The remotes to which this clone has pushed a branch of that name.
    fn pushed_to(&self, name: &str) -> Result<Vec<&str>> {
        let mut remotes = Vec::new();
        for remote in self.remotes {
            if !self.pushes(&remote.name, name)?.is_empty() {
                remotes.push(remote.name.as_str());
            }
        }
        Ok(remotes)
    }

    /// Whether `branch` is pushed as `other`, rather than merely started from it.
    fn is_pushed_as(&self, branch: &str, remote: &str, other: &str) -> Result<bool> {
        if ["main", "master"].contains(&other) {
            return Ok(false);
        }
        let git = |args: &[&str]| self.client.ask("git", args);
        let exists = |name: &str| Ok(!git(&["rev-parse", "--quiet", "--verify", name])?.is_empty());
        let default = git(&["symbolic-ref", &format!("refs/remotes/{remote}/HEAD")])?;
        if default == format!("refs/remotes/{remote}/{other}")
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
        let args = ["log", "-g", "--no-show-signature", "--format=%H %gs", name, "--"];
        let log = self.client.ask("git", &args)?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Ok(entries.filter(|(_, why)| why.starts_with(action)).map(|(id, _)| id.into()).collect())
    }
}

/// The number in a ref such as `refs/pull/7/head`.
fn pull_number(name: &str) -> Option<u64> {
    let rest = name.strip_prefix("refs/pull/").or(name.strip_prefix("refs/merge-requests/"))?;
    rest.strip_suffix("/head")?.parse().ok()
}
