//! Finds the repository and its HEAD.
//!
//! A hook cannot afford to start `git`, so the ordinary layout is read from its files. Whatever
//! those do not plainly say, `git` is asked.

pub mod history;
pub mod remote;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use aho_corasick::AhoCorasick;
use memchr::memmem;

use crate::{Cause, Env, Error, Result, process};

/// One work tree of a repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repo {
    pub root: PathBuf,
    /// This work tree's own git directory.
    git_dir: PathBuf,
    /// The git directory that all work trees share.
    pub common_dir: PathBuf,
}

impl Repo {
    /// The work tree that holds `env.cwd`, or else the one that `GIT_DIR` names.
    pub fn discover(env: &Env) -> Option<Self> {
        let ceilings = env.var("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        let ceilings: Vec<_> = std::env::split_paths(ceilings).collect();
        Self::around(&env.cwd, &ceilings).or_else(|| {
            env.var("GIT_DIR")?;
            Self::ask_git(Command::new("git").current_dir(&env.cwd))
        })
    }

    /// The work tree that holds `dir`, looking no higher than any of `ceilings`.
    pub fn around(dir: &Path, ceilings: &[PathBuf]) -> Option<Self> {
        let dir = dunce::canonicalize(dir).ok()?;
        let mut roots =
            dir.ancestors().take_while(|&d| d == dir || !ceilings.iter().any(|c| c == d));
        let repo = roots.find_map(Self::rooted_at)?;
        if !is_ours(&repo.git_dir) {
            // Only git knows whether `safe.directory` admits another user's repository.
            return Self::ask_git(&mut git_in(&dir));
        }
        (repo.is_linked() || !repo.is_bare()).then_some(repo)
    }

    fn rooted_at(root: &Path) -> Option<Self> {
        let mut git_dir = root.join(".git");
        if fs::metadata(&git_dir).ok()?.is_file() {
            git_dir = root.join(first_line(&git_dir)?.strip_prefix("gitdir: ")?);
        }
        Self::new(root, &git_dir)
    }

    fn new(root: &Path, git_dir: &Path) -> Option<Self> {
        fs::symlink_metadata(git_dir.join("HEAD")).ok()?;
        let git_dir = dunce::canonicalize(git_dir).ok()?;
        let common_dir = match first_line(&git_dir.join("commondir")) {
            Some(path) => dunce::canonicalize(git_dir.join(path)).ok()?,
            None => git_dir.clone(),
        };
        Some(Self { root: root.to_owned(), git_dir, common_dir })
    }

    fn ask_git(git: &mut Command) -> Option<Self> {
        let paths =
            output(git.args(["rev-parse", "--show-toplevel", "--absolute-git-dir"])).ok()?;
        let (root, git_dir) = paths.split_once('\n')?;
        Self::new(root.as_ref(), git_dir.as_ref())
    }

    /// Runs git in this work tree and returns what it printed.
    pub fn git(&self, args: &[&str]) -> Result<String> {
        let mut git = git_in(&self.root);
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root);
        output(git.args(args))
    }

    fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    fn is_bare(&self) -> bool {
        let config = fs::read_to_string(self.common_dir.join("config")).unwrap_or_default();
        config.lines().any(|line| line.trim() == "bare = true")
    }

    fn has_reftable(&self) -> bool {
        self.common_dir.join("reftable").exists()
    }

    /// Where our locks and other side files go.
    pub fn side_dir(&self) -> PathBuf {
        self.common_dir.join("plan-to-git")
    }

    /// The name of a linked work tree. The main one has none.
    pub fn work_tree_id(&self) -> Option<String> {
        let name = self.git_dir.file_name().filter(|_| self.is_linked())?;
        Some(name.to_string_lossy().into_owned())
    }

    /// The work tree with this id, if it is still there.
    pub fn work_tree(&self, id: Option<&str>) -> Option<Self> {
        if id == self.work_tree_id().as_deref() {
            return Some(self.clone());
        }
        let (root, git_dir) = match id {
            Some(id) => {
                let git_dir = self.common_dir.join("worktrees").join(id);
                let dot_git = git_dir.join(first_line(&git_dir.join("gitdir"))?);
                (dunce::canonicalize(dot_git.parent()?).ok()?, git_dir)
            }
            None if self.is_bare() => return None,
            None if self.common_dir.ends_with(".git") => {
                (self.common_dir.parent()?.to_owned(), self.common_dir.clone())
            }
            None => (first_line(&self.main_root_note())?.into(), self.common_dir.clone()),
        };
        Some(Self { root, git_dir, common_dir: self.common_dir.clone() })
    }

    pub fn work_trees(&self) -> Vec<Self> {
        let linked =
            fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.filter_map(|entry| self.work_tree(Some(entry.file_name().to_str()?)));
        self.work_tree(None).into_iter().chain(linked).collect()
    }

    /// A git directory that lies elsewhere does not say where its main work tree is, so the
    /// main one leaves word for the linked ones.
    pub fn note_main_root(&self) -> Result<()> {
        if self.is_linked() || self.common_dir.ends_with(".git") {
            return Ok(());
        }
        crate::file::replace(&self.main_root_note(), self.root.to_string_lossy().as_bytes())
    }

    fn main_root_note(&self) -> PathBuf {
        self.side_dir().join("main-work-tree")
    }

    /// The branch that is checked out or being rebased. `None` on a detached HEAD.
    pub fn branch(&self) -> Option<String> {
        let being_rebased = || {
            let name = |state| first_line(&self.git_dir.join(state).join("head-name"));
            name("rebase-merge").or_else(|| name("rebase-apply"))
        };
        let name = self.symbolic_ref(&self.git_dir, "HEAD").or_else(being_rebased)?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    fn symbolic_ref(&self, dir: &Path, name: &str) -> Option<String> {
        let path = dir.join(name);
        if self.has_reftable() || path.is_symlink() {
            return self.git(&["symbolic-ref", "--quiet", name]).ok();
        }
        first_line(&path)?.strip_prefix("ref: ").map(str::to_owned)
    }

    /// The commit that is checked out. `None` on an unborn branch.
    pub fn commit(&self) -> Option<String> {
        let head = first_line(&self.git_dir.join("HEAD")).filter(|head| is_hash(head));
        head.or_else(|| self.tip(&self.branch()?))
            .or_else(|| self.git(&["rev-parse", "--quiet", "--verify", "HEAD"]).ok())
    }

    /// The commit that a branch points at. `None` if there is no such branch.
    pub fn tip(&self, branch: &str) -> Option<String> {
        let name = format!("refs/heads/{branch}");
        if self.has_reftable() {
            return self.git(&["rev-parse", "--quiet", "--verify", &name]).ok();
        }
        let packed = || {
            let refs = fs::read(self.common_dir.join("packed-refs")).ok()?;
            let end = memmem::find(&refs, format!(" {name}\n").as_bytes())?;
            let hash = refs[..end].rsplit(|&byte| byte == b'\n').next()?;
            String::from_utf8(hash.to_owned()).ok()
        };
        first_line(&self.common_dir.join(&name)).or_else(packed).filter(|hash| is_hash(hash))
    }

    /// The names that count as the default branch: the remotes' own, or else the usual ones.
    pub fn default_branches(&self) -> Vec<String> {
        let named = ["origin", "upstream"].iter().filter_map(|remote| {
            let refs = format!("refs/remotes/{remote}/");
            let head = self.symbolic_ref(&self.common_dir, &format!("{refs}HEAD"))?;
            head.strip_prefix(&refs).map(str::to_owned)
        });
        let named: Vec<_> = named.collect();
        if named.is_empty() { ["main", "master", "trunk"].map(String::from).into() } else { named }
    }

    /// Changes whenever this work tree's HEAD moves.
    pub fn head_stamp(&self) -> String {
        let log = fs::metadata(self.git_dir.join("logs/HEAD")).map_or(0, |log| log.len());
        format!("{:?} {:?} {log}", self.work_tree_id(), self.branch())
    }

    /// Whether git tracks this path, relative to the root, in any letter case.
    pub fn tracks(&self, path: &str) -> Result<bool> {
        if self.index_lacks(path) {
            return Ok(false);
        }
        Ok(!self.git(&["ls-files", "--", &format!(":(icase,literal){path}")])?.is_empty())
    }

    /// Index formats 2 and 3 spell out every path, unless the index is split.
    fn index_lacks(&self, path: &str) -> bool {
        let index = match fs::read(self.git_dir.join("index")) {
            Ok(index) => index,
            Err(error) => return error.kind() == std::io::ErrorKind::NotFound,
        };
        let mut files = fs::read_dir(&self.git_dir).into_iter().flatten().flatten();
        let search = AhoCorasick::builder().ascii_case_insensitive(true).build([path]);
        matches!(index.get(7), Some(2 | 3))
            && search.is_ok_and(|search| !search.is_match(&index))
            && !files.any(|file| file.file_name().to_string_lossy().starts_with("sharedindex."))
    }
}

fn git_in(dir: &Path) -> Command {
    let mut git = Command::new("git");
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
        git.env_remove(name);
    }
    git.env_remove("GIT_LITERAL_PATHSPECS").env("GIT_OPTIONAL_LOCKS", "0").current_dir(dir);
    git
}

fn output(git: &mut Command) -> Result<String> {
    let output = process::run(git, Vec::new(), Duration::from_secs(10)).cause("git")?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(Error::new(text(&output.stderr)).within("git")),
    }
}

fn first_line(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).lines().next()?.to_owned())
}

fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether the user owns this path, by git's own rule on each system.
fn is_ours(path: &Path) -> bool {
    gix_sec::identity::is_path_owned_by_current_user(path).unwrap_or(false)
}
