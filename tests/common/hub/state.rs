//! What the hub holds, and the rules that all forges share.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Call, Comment, Fault, Forge, Op, Pr, REPO, VIEWER};

/// The head of a pull request whose branch the test has not pushed.
const UNKNOWN_COMMIT: &str = "1111111111111111111111111111111111111111";

#[derive(Default)]
pub struct State {
    pub forge: Forge,
    pub host: &'static str,
    pub sub_path: &'static str,
    pub web_address: String,
    /// By their ids, which count from 1 across all repositories.
    pub prs: Vec<Pr>,
    pub removed_prs: Vec<usize>,
    pub comments: Vec<Comment>,
    pub comments_made: u64,
    /// Each repository's new name, by its old one.
    pub renames: HashMap<&'static str, &'static str>,
    /// The viewer cannot push to other people's repositories, all of which are public.
    pub is_outsider: bool,
    pub has_lost_access: bool,
    pub forbidden: Option<&'static str>,
    pub without_prs: Option<&'static str>,
    pub is_logged_out: bool,
    pub is_unplugged: bool,
    /// The clones whose pushes move the pull requests' heads.
    pub clones: Vec<PathBuf>,
    /// The commit of each pushed branch.
    pub pushed: HashMap<String, String>,
    pub calls: Vec<Call>,
    pub requests: Vec<Op>,
    pub faults: VecDeque<(Op, Fault)>,
    pub releases: usize,
    pub stopped: bool,
}

impl State {
    /// The present name of a repository, if it exists.
    pub fn repository(&self, name: &str) -> Option<String> {
        let name = name.to_lowercase();
        let name = self.renames.get(&*name).map_or(name, |new| new.to_string());
        let is_used = self.prs.iter().any(|pr| [pr.repo, pr.from].contains(&&*name));
        let exists = name == REPO || self.parent(&name).is_some() || is_used;
        (exists && !self.has_lost_access).then_some(name)
    }

    /// Every user has a fork of [`REPO`].
    pub fn parent(&self, repo: &str) -> Option<&'static str> {
        let is_fork = repo != REPO && repo.split_once('/').is_some_and(|(_, name)| name == "shop");
        is_fork.then(|| self.renames.get(REPO).copied().unwrap_or(REPO))
    }

    pub fn can_push(&self, repo: &str) -> bool {
        !self.is_outsider || repo.starts_with(&format!("{VIEWER}/"))
    }

    pub fn pr(&self, id: usize) -> &Pr {
        &self.prs[id - 1]
    }

    pub fn number(&self, id: usize) -> usize {
        self.pr(id).number.unwrap_or(id)
    }

    /// The ids of a repository's pull requests, newest first.
    fn prs_in(&self, repo: &str) -> impl Iterator<Item = usize> {
        let ids = (1..=self.prs.len()).rev().filter(|id| !self.removed_prs.contains(id));
        ids.filter(move |&id| self.pr(id).repo == repo)
    }

    /// The ids of the pull requests that pass a test, newest first.
    pub fn listed(&self, repo: &str, fits: impl Fn(&Pr) -> bool) -> Vec<usize> {
        self.prs_in(repo).filter(|&id| fits(self.pr(id))).collect()
    }

    /// The same, with the one that was changed last first.
    pub fn listed_by_update(&self, repo: &str, fits: impl Fn(&Pr) -> bool) -> Vec<usize> {
        let mut ids = self.listed(repo, fits);
        ids.sort_by_key(|&id| std::cmp::Reverse(self.pr(id).updated_at()));
        ids
    }

    /// The pull requests that have a commit, or whose merge made it.
    pub fn holding(&self, repo: &str, commit: &str) -> Vec<usize> {
        let holds = |&id: &usize| {
            self.commits_of(id).iter().chain(&self.pr(id).landed).any(|it| it == commit)
        };
        self.prs_in(repo).filter(holds).collect()
    }

    pub fn numbered(&self, repo: &str, number: &str) -> Option<usize> {
        self.prs_in(repo).find(|&id| self.number(id).to_string() == number)
    }

    pub fn head_commit(&self, id: usize) -> &str {
        let pr = self.pr(id);
        // Only a repository of the viewer or of the project is pushed to.
        let is_ours = pr.from == pr.repo || pr.author == VIEWER;
        let pushed = if is_ours { self.pushed.get(pr.head) } else { None };
        pr.head_commit.as_ref().or(pushed).map_or(UNKNOWN_COMMIT, String::as_str)
    }

    /// The commits of a pull request's branch that its base lacks, oldest first.
    pub fn commits_of(&self, id: usize) -> Vec<String> {
        let pr = self.pr(id);
        let Some(base) = self.pushed.get(pr.base).filter(|_| pr.commits.is_empty()) else {
            return pr.commits.clone();
        };
        let range = format!("{base}..{}", self.head_commit(id));
        let mut lists = self.clones.iter().map(|it| git(it, &["rev-list", "--reverse", &range]));
        lists.find(|list| !list.is_empty()).unwrap_or_default().lines().map(String::from).collect()
    }

    /// Learns from the clones' remote-tracking branches what they have pushed.
    pub fn read_pushes(&mut self) {
        for clone in &self.clones {
            let format = "--format=%(refname:lstrip=3) %(objectname)";
            let refs = git(clone, &["for-each-ref", format, "refs/remotes"]);
            for (branch, commit) in refs.lines().filter_map(|line| line.split_once(' ')) {
                self.pushed.insert(branch.into(), commit.into());
            }
        }
    }

    pub fn repository_url(&self, repo: &str) -> String {
        format!("{}/{repo}", self.web_address)
    }

    pub fn url(&self, id: usize) -> String {
        let repository = self.repository_url(self.pr(id).repo);
        format!("{repository}/{}/{}", self.forge.pull_path(), self.number(id))
    }

    pub fn comment_url(&self, comment: &Comment) -> String {
        format!("{}#issuecomment-{}", self.url(comment.pr), comment.id)
    }

    pub fn comments_on(&self, id: usize) -> impl Iterator<Item = &Comment> {
        self.comments.iter().filter(move |comment| comment.pr == id)
    }

    pub fn store(&mut self, pr: usize, author: &'static str, body: &str) -> Comment {
        self.comments_made += 1;
        // Real ids no longer fit in 32 bits.
        let id = 5_000_000_000 + self.comments_made;
        let comment = Comment { id, pr, author, body: body.to_owned() };
        self.comments.push(comment.clone());
        comment
    }

    /// False if the repository has no such comment.
    pub fn delete(&mut self, repo: &str, id: &str) -> bool {
        let fits = |it: &Comment| it.id.to_string() == id && self.pr(it.pr).repo == repo;
        let place = self.comments.iter().position(fits);
        place.map(|place| self.comments.remove(place)).is_some()
    }
}

pub fn git(clone: &Path, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).arg("-C").arg(clone);
    String::from_utf8(git.args(args).output().unwrap().stdout).unwrap()
}

/// A number for a user's or a repository's name.
pub fn id_of(name: &str) -> u64 {
    name.bytes().fold(7, |id, byte| (id * 31 + u64::from(byte)) % 1_000_000_007)
}
