//! The recent commits of all branches, as git tells them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::process::Command;

use jiff::Timestamp;

use super::{PATIENCE, Repo};
use crate::{Result, Trunks, process};

/// Only this many of the newest commits are looked at.
const MAX_COMMITS: &str = "--max-count=20000";
/// Settings of the user's that would change what `git log` prints.
const PLAIN_LOG: [&str; 5] = ["-c", "log.showRoot=true", "log", "--no-show-signature", "-z"];

#[derive(Clone, Debug, Default)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    /// Its place in the log, which has the newest first and each commit before its parents.
    pub rank: usize,
    /// In seconds. A rebase keeps this time, and renews the other.
    pub authored: i64,
    pub committed: i64,
    /// The user is its author.
    pub is_own: bool,
    /// The user is its committer, which a forge's squash merge is not.
    pub is_made_here: bool,
    pub subject: String,
    /// Only for the commits that the user wrote or made, and not for merges.
    pub files: Vec<String>,
    /// Those of the files that it creates.
    pub new_files: Vec<String>,
}

impl Commit {
    /// What a rebased or cherry-picked commit has in common with its original.
    pub fn identity(&self) -> (i64, &str, &[String]) {
        (self.authored, &self.subject, &self.files)
    }
}

/// Where a branch points, here and on the remotes.
#[derive(Clone, Debug, Default)]
pub struct Tips {
    pub local: Option<String>,
    /// By remote.
    pub remote: BTreeMap<String, String>,
    /// The remote and the branch that it tracks.
    pub upstream: Option<(String, String)>,
    /// Its pushes go to a URL, as after `gh pr checkout`, and so leave no trace.
    pub is_pushed_to_url: bool,
}

impl Tips {
    /// The remotes' tips. The local one counts only for want of those, as in a bare clone, since a
    /// fork's branch may have the same name.
    pub fn published(&self) -> Vec<&str> {
        if self.remote.is_empty() {
            return Vec::from_iter(self.local.as_deref());
        }
        self.remote.values().map(String::as_str).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub commits: HashMap<String, Commit>,
    /// By name. A branch may exist on a remote alone.
    pub branches: BTreeMap<String, Tips>,
    pub trunks: Trunks,
    /// A push leaves a remote-tracking branch, which it does not in a bare or single-branch clone.
    pub records_pushes: bool,
}

impl Graph {
    /// Reads the commits of these branches from `since` on. `heads` are detached ones.
    pub fn read(repo: &Repo, refs: &Refs, since: Timestamp, heads: &[String]) -> Result<Self> {
        let mut graph = Self {
            branches: refs.branches(),
            commits: read_commits(repo, since, heads)?,
            trunks: repo.trunks(),
            records_pushes: false,
        };
        graph.read_config(repo)?;
        graph.read_files(repo)?;
        Ok(graph)
    }

    fn read_config(&mut self, repo: &Repo) -> Result<()> {
        let config = repo.git(&["config", "--null", "--list"])?;
        for (key, value) in config.split('\0').filter_map(|entry| entry.split_once('\n')) {
            let Some((section, rest)) = key.split_once('.') else { continue };
            match (section, rest.rsplit_once('.')) {
                ("remote", Some((_, "fetch"))) => {
                    self.records_pushes |= value.contains("refs/heads/*:refs/remotes/");
                }
                ("branch", Some((name, "remote" | "pushremote"))) if value.contains(':') => {
                    self.branches.entry(name.to_owned()).or_default().is_pushed_to_url = true;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn read_files(&mut self, repo: &Repo) -> Result<()> {
        let own = self.newest_first().into_iter().filter(|it| it.is_own || it.is_made_here);
        let ids: Vec<_> = own.map(|commit| commit.id.as_str()).collect();
        let output = repo.diff_commits(&ids, &["--name-status", "--no-renames", "-z"])?;
        // A commit's id is followed by a status and a path for each of its files.
        let mut fields = output.split('\0');
        let mut commit = None;
        while let Some(field) = fields.next() {
            if super::is_hash(field) {
                commit = self.commits.get_mut(field);
            } else if let (Some(commit), Some(path)) = (&mut commit, fields.next()) {
                commit.files.push(path.to_owned());
                commit.new_files.extend((field == "A").then(|| path.to_owned()));
            }
        }
        Ok(())
    }

    /// No commit comes after its parent.
    pub fn newest_first(&self) -> Vec<&Commit> {
        let mut commits: Vec<_> = self.commits.values().collect();
        commits.sort_by_key(|commit| commit.rank);
        commits
    }

    /// The recent commits of a tip's own line, newest first. What was merged into it is left out.
    pub fn first_parents<'a>(&'a self, tip: &str) -> impl Iterator<Item = &'a Commit> + use<'a> {
        let parent = |commit: &&Commit| self.commits.get(commit.parents.first()?);
        std::iter::successors(self.commits.get(tip), parent)
    }

    /// The ids of the tips, of their recent ancestors, and of the first older ones.
    pub fn reachable<'a>(&'a self, tips: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        self.reachable_outside(tips, &HashSet::new())
    }

    /// The same, without going into `excluded`.
    pub fn reachable_outside<'a>(
        &'a self,
        tips: impl IntoIterator<Item = &'a str>,
        excluded: &HashSet<&str>,
    ) -> HashSet<&'a str> {
        let mut reached = HashSet::new();
        let mut open: Vec<_> = tips.into_iter().collect();
        while let Some(id) = open.pop() {
            if !excluded.contains(id) && reached.insert(id) {
                let parents = self.commits.get(id).into_iter().flat_map(|it| &it.parents);
                open.extend(parents.map(String::as_str));
            }
        }
        reached
    }
}

impl Repo {
    pub fn has_jujutsu(&self) -> bool {
        self.root.join(".jj").exists()
    }

    /// The files that a tip's commits change, apart from the commits of the `bases`.
    pub fn files_beyond(&self, tip: &str, bases: &[&str]) -> Result<Vec<String>> {
        let mut args = PLAIN_LOG.to_vec();
        args.extend([
            "--ignore-missing",
            "--max-count=200",
            "--name-only",
            "--no-renames",
            "--format=",
        ]);
        self.paths(&[&args[..], &[tip, "--not"], bases, &["--"]].concat())
    }

    /// The ids of a tip's newest commits that the `bases` lack.
    pub fn commits_beyond(&self, tip: &str, bases: &[&str]) -> Result<Vec<String>> {
        let args = ["rev-list", "--ignore-missing", "--max-count=200", tip, "--not"];
        let ids = self.git(&[&args[..], bases, &["--"]].concat())?;
        Ok(ids.lines().map(str::to_owned).collect())
    }
}

/// Git's list of the branches, here and on the remotes, and of the newest stash.
pub struct Refs(pub String);

impl Refs {
    pub fn read(repo: &Repo) -> Result<Self> {
        let format = "--format=%(objectname) %(refname) %(upstream)";
        repo.git(&["for-each-ref", format, "refs/heads", "refs/remotes", "refs/stash"]).map(Self)
    }

    fn branches(&self) -> BTreeMap<String, Tips> {
        let on_remote = |name: &str| {
            let (remote, branch) = name.strip_prefix("refs/remotes/")?.split_once('/')?;
            (branch != "HEAD").then(|| (remote.to_owned(), branch.to_owned()))
        };
        let mut branches: BTreeMap<String, Tips> = BTreeMap::new();
        for line in self.0.lines() {
            let mut fields = line.split(' ');
            let (Some(commit), Some(name)) = (fields.next(), fields.next()) else { continue };
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                let tips = branches.entry(branch.to_owned()).or_default();
                tips.local = Some(commit.to_owned());
                tips.upstream = fields.next().and_then(on_remote);
            } else if let Some((remote, branch)) = on_remote(name) {
                branches.entry(branch).or_default().remote.insert(remote, commit.to_owned());
            }
        }
        branches
    }
}

fn read_commits(
    repo: &Repo,
    since: Timestamp,
    heads: &[String],
) -> Result<HashMap<String, Commit>> {
    let since = format!("--max-age={}", since.as_second().max(0));
    let mut args = PLAIN_LOG.to_vec();
    args.extend([MAX_COMMITS, &since, "--format=%H%n%P%n%at%n%ct%n%ae%n%an%n%ce%n%s"]);
    args.extend(["--date-order", "--ignore-missing", "--branches", "--remotes"]);
    args.extend(heads.iter().map(String::as_str).chain(["--"]));
    let log = repo.git(&args)?;
    if log.is_empty() {
        return Ok(HashMap::new());
    }
    let user = Identity::of(repo);
    let commits = log.split('\0').enumerate().filter_map(|(rank, record)| {
        let fields: Vec<_> = record.splitn(8, '\n').collect();
        let [id, parents, authored, committed, author, name, committer, subject] = fields[..]
        else {
            return None;
        };
        Some(Commit {
            id: id.to_owned(),
            parents: parents.split_whitespace().map(str::to_owned).collect(),
            rank,
            authored: authored.parse().ok()?,
            committed: committed.parse().ok()?,
            // A forge puts an address of its own on what it commits for the user.
            is_own: user.has_address(author) || (author.contains("noreply") && name == user.name),
            is_made_here: user.has_address(committer),
            subject: subject.to_owned(),
            files: Vec::new(),
            new_files: Vec::new(),
        })
    });
    Ok(commits.map(|commit| (commit.id.clone(), commit)).collect())
}

/// Who the user is in commits.
#[derive(Default)]
struct Identity {
    name: String,
    addresses: Vec<String>,
}

impl Identity {
    fn of(repo: &Repo) -> Self {
        let mut identity = Self::default();
        let ident = repo.git(&["var", "GIT_AUTHOR_IDENT"]).unwrap_or_default();
        if let Some((name, rest)) = ident.split_once(" <") {
            identity.name = name.to_owned();
            identity.addresses.extend(rest.split_once('>').map(|(address, _)| address.to_owned()));
        }
        // Jujutsu keeps an identity of its own.
        if repo.has_jujutsu() {
            let mut jj = Command::new("jj");
            jj.envs(repo.search_path.iter().map(|path| ("PATH", &**path)));
            jj.args(["config", "get", "user.email"]).current_dir(&repo.root);
            if let Ok(output) = process::run(&mut jj, Vec::new(), PATIENCE) {
                identity.addresses.push(String::from_utf8_lossy(&output.stdout).trim().to_owned());
            }
        }
        identity
    }

    fn has_address(&self, address: &str) -> bool {
        !address.is_empty() && self.addresses.iter().any(|own| own.eq_ignore_ascii_case(address))
    }
}
