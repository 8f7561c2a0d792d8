//! Asks git where a branch is pushed, and under which name.
//!
//! The clients guess this differently from release to release, and only for the branch that is
//! checked out.

use std::cell::OnceCell;
use std::collections::HashMap;

use plan_to_git_engine::{Error, Result, Trunks};

use super::Git;
use super::projects::UPSTREAM;

/// What a pull request's head must be to belong to a branch.
#[derive(Debug, PartialEq)]
pub struct Head<'a> {
    pub branch: &'a str,
    /// The branch's name on the forge.
    pub name: &'a str,
    /// The names or URLs of the remotes to which it is pushed. With several, git does not know.
    pub remotes: Vec<&'a str>,
    /// The pull request from which a client made the branch. It is in the one remote.
    pub number: Option<u64>,
}

/// The repository's settings, refs and reflogs, as far as they tell where some branches go.
/// Each is read at most once, however many branches there are.
pub struct Branches<'a> {
    git: &'a Git,
    names: &'a [String],
    /// The names of the remotes that are on the forge.
    remotes: Vec<&'a str>,
    settings: HashMap<String, String>,
    refs: OnceCell<Result<Refs>>,
    reflogs: OnceCell<Result<Reflogs>>,
}

/// What each branch points at: a commit, or for a remote's `HEAD` another ref.
type Refs = HashMap<String, String>;
/// For a local branch, the commits that were made on it. For a remote's, those pushed from here.
type Reflogs = HashMap<String, Vec<String>>;

impl<'a> Branches<'a> {
    pub fn read(git: &'a Git, remotes: Vec<&'a str>, names: &'a [String]) -> Result<Self> {
        let config = git.run(&["config", "--null", "--list"])?;
        let settings = config.split('\0').filter_map(|entry| entry.split_once('\n'));
        let settings = settings.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        Ok(Self { git, names, remotes, settings, refs: OnceCell::new(), reflogs: OnceCell::new() })
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(String::as_str)
    }

    pub fn heads(&self) -> Result<Vec<Head<'_>>> {
        self.names.iter().map(|name| self.head(name)).collect()
    }

    /// Whether a local branch is at this commit. If git fails, it is not known to be.
    pub fn is_at(&self, branch: &str, commit: &str) -> bool {
        let tip = self.refs().ok().and_then(|refs| refs.get(&format!("refs/heads/{branch}")));
        tip.is_some_and(|tip| tip == commit)
    }

    pub fn trunks(&self) -> Result<Trunks> {
        let refs = self.refs()?;
        let named = self.remotes.iter().filter_map(|remote| {
            refs.get(&remote_ref(remote, "HEAD"))?.strip_prefix(&remote_ref(remote, ""))
        });
        Ok(Trunks::new(named.map(str::to_owned).collect()))
    }

    /// The last commit of a remote's branch, as it was last fetched.
    pub fn remote_tip(&self, remote: &str, branch: &str) -> Option<&str> {
        self.refs().ok()?.get(&remote_ref(remote, branch)).map(String::as_str)
    }

    /// The last commits of the remotes' trunks, beginning with the default branches.
    pub fn trunk_tips(&self) -> Result<Vec<String>> {
        let trunks = self.trunks()?;
        let mut tips = Vec::new();
        for (name, tip) in self.refs()? {
            let mut names =
                self.remotes.iter().filter_map(|it| name.strip_prefix(&remote_ref(it, "")));
            if let Some(branch) = names.find(|branch| trunks.contains(branch)) {
                tips.push((!trunks.is_default(branch), tip.clone()));
            }
        }
        tips.sort();
        tips.dedup();
        Ok(tips.into_iter().map(|(_, tip)| tip).collect())
    }

    fn head<'s>(&'s self, branch: &'s str) -> Result<Head<'s>> {
        let tracked = self.tracked(branch);
        if let Some((remote, merge)) = tracked
            && let Some(number) = pull_number(merge)
        {
            return Ok(Head { branch, name: branch, remotes: vec![remote], number: Some(number) });
        }
        let remotes = self.push_remotes(branch)?;
        let mut head = Head { branch, name: branch, remotes, number: None };
        if let Some((remote, merge)) = tracked
            && let Some(name) = merge.strip_prefix("refs/heads/")
            && head.remotes.iter().all(|&pushed| pushed == remote)
            && (name == branch || self.is_pushed_as(branch, remote, name)?)
        {
            head.name = name;
            head.remotes = vec![remote];
        }
        if head.remotes.is_empty() {
            head.remotes = self.remotes.clone();
            if head.remotes.len() > 1 {
                head.remotes.retain(|&remote| remote != UPSTREAM);
            }
        }
        Ok(head)
    }

    /// The remote that a branch tracks, and the ref there.
    fn tracked(&self, branch: &str) -> Option<(&str, &str)> {
        let merge = self.setting(&format!("branch.{branch}.merge")).unwrap_or_default();
        Some((self.setting(&format!("branch.{branch}.remote"))?, merge))
    }

    /// The remote to which git would push a branch, or else those to which it has pushed it.
    fn push_remotes(&self, branch: &str) -> Result<Vec<&str>> {
        let only_remote = match self.remotes[..] {
            [only] if self.tracked(branch).is_none_or(|(remote, _)| remote == only) => Some(only),
            _ => None,
        };
        let configured = self.setting(&format!("branch.{branch}.pushremote"));
        if let Some(remote) = configured.or(self.setting("remote.pushdefault")).or(only_remote) {
            return Ok(vec![remote]);
        }
        let reflogs = self.reflogs()?;
        let has_pushed = |remote: &&str| reflogs.contains_key(&remote_ref(remote, branch));
        Ok(self.remotes.iter().copied().filter(has_pushed).collect())
    }

    /// Whether `branch` is pushed as `other`, rather than merely started from it.
    fn is_pushed_as(&self, branch: &str, remote: &str, other: &str) -> Result<bool> {
        let refs = self.refs()?;
        if self.trunks()?.contains(other)
            || refs.contains_key(&format!("refs/heads/{other}"))
            || refs.contains_key(&remote_ref(remote, branch))
        {
            return Ok(false);
        }
        if matches!(self.setting("push.default"), Some("upstream" | "tracking")) {
            return Ok(true);
        }
        let reflogs = self.reflogs()?;
        let logged = |name: &str| reflogs.get(name).map_or(&[][..], Vec::as_slice);
        let pushed = logged(&remote_ref(remote, other));
        Ok(logged(&format!("refs/heads/{branch}")).iter().any(|commit| pushed.contains(commit)))
    }

    fn refs(&self) -> Result<&Refs> {
        let read = || {
            let format =
                "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)";
            let list = self.git.run(&["for-each-ref", format, "refs/heads", "refs/remotes"])?;
            let pairs = list.lines().filter_map(|line| line.split_once(' '));
            Ok(pairs.map(|(name, target)| (name.to_owned(), target.to_owned())).collect())
        };
        self.refs.get_or_init(read).as_ref().map_err(Error::clone)
    }

    fn reflogs(&self) -> Result<&Reflogs> {
        let read = || {
            let refs = self.refs()?;
            let mut wanted: Vec<_> = self.names.iter().flat_map(|it| self.refs_of(it)).collect();
            wanted.retain(|name| refs.contains_key(name));
            wanted.sort();
            wanted.dedup();
            if wanted.is_empty() {
                return Ok(Reflogs::new());
            }
            let args = ["log", "-g", "--no-show-signature", "--format=%H %gD %gs", "--stdin"];
            Ok(parse_reflogs(&self.git.feed(&args, &wanted.join("\n"))?))
        };
        self.reflogs.get_or_init(read).as_ref().map_err(Error::clone)
    }

    /// The refs whose logs may tell where a branch is pushed.
    fn refs_of(&self, branch: &str) -> Vec<String> {
        let mut refs: Vec<_> = self.remotes.iter().map(|it| remote_ref(it, branch)).collect();
        if let Some((remote, merge)) = self.tracked(branch) {
            refs.push(format!("refs/heads/{branch}"));
            refs.push(remote_ref(remote, merge.trim_start_matches("refs/heads/")));
        }
        refs
    }
}

fn remote_ref(remote: &str, branch: &str) -> String {
    format!("refs/remotes/{remote}/{branch}")
}

/// Reads lines such as `1a2b… refs/heads/cache@{0} commit: Add a cache`.
fn parse_reflogs(log: &str) -> Reflogs {
    let mut reflogs = Reflogs::new();
    for line in log.lines() {
        let Some((commit, rest)) = line.split_once(' ') else { continue };
        let Some((name, rest)) = rest.split_once("@{") else { continue };
        let Some((_, action)) = rest.split_once("} ") else { continue };
        let wanted = if name.starts_with("refs/heads/") { "commit" } else { "update by push" };
        if action.starts_with(wanted) {
            reflogs.entry(name.to_owned()).or_default().push(commit.to_owned());
        }
    }
    reflogs
}

/// The number in a ref such as `refs/pull/7/head`.
fn pull_number(name: &str) -> Option<u64> {
    let rest = name.strip_prefix("refs/pull/").or(name.strip_prefix("refs/merge-requests/"))?;
    rest.strip_suffix("/head")?.parse().ok()
}

#[cfg(test)]
mod tests;
