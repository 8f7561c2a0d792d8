//! Finds the repository and its HEAD.
//!
//! A hook cannot afford to start `git`, so the ordinary layout is read from its files. Whatever
//! those do not plainly say, `git` is asked.

mod bare;
pub mod blame;
pub mod graph;
pub mod numbered_patch;
pub mod patch;
pub mod reflogs;
pub mod remote;
pub mod status;
pub mod trunks;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use memchr::memmem;

use crate::{Cause, Env, Error, Result, process};

/// How long git may take.
const PATIENCE: Duration = Duration::from_secs(10);
/// A cold scan of a very large work tree takes this long at worst.
const SLOW_PATIENCE: Duration = Duration::from_secs(60);

/// One work tree of a repository, or the top of a bare one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repo {
    pub root: PathBuf,
    /// This work tree's own git directory.
    git_dir: PathBuf,
    /// The git directory that all work trees share.
    pub common_dir: PathBuf,
    is_bare_top: bool,
    /// The PATH for git, which starts filters such as `git-lfs`. `None` for this process's own.
    search_path: Option<Arc<str>>,
}

impl Repo {
    /// The work tree that holds `env.cwd`, or else the one that `GIT_DIR` names.
    pub fn discover(env: &Env) -> Option<Self> {
        let ceilings = env.var("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        let ceilings: Vec<_> = std::env::split_paths(ceilings).collect();
        let repo = Self::around(&env.cwd, &ceilings).or_else(|| {
            env.var("GIT_DIR")?;
            Self::ask_git(Command::new("git").current_dir(&env.cwd))
        })?;
        Some(Self { search_path: env.var("PATH").map(Arc::from), ..repo })
    }

    /// The work tree that holds `dir`, looking no higher than any of `ceilings`.
    pub fn around(dir: &Path, ceilings: &[PathBuf]) -> Option<Self> {
        let dir = dunce::canonicalize(dir).ok()?;
        let roots = dir.ancestors().take_while(|&d| d == dir || !ceilings.iter().any(|c| c == d));
        // A bare repository that lies in a work tree may be anybody's, config included.
        let bare =
            || roots.clone().find_map(|root| Self::new(root, root).filter(|it| it.is_bare_top));
        let repo = roots.clone().find_map(Self::rooted_at).or_else(bare)?;
        if !is_ours(&repo.git_dir) || !is_ours(&repo.root) {
            // Only git knows whether `safe.directory` admits another user's repository.
            return Self::ask_git(&mut git_in(&dir));
        }
        Some(repo)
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
        let is_bare_top = git_dir == common_dir && bare::is_bare(&common_dir);
        Some(Self { root: root.to_owned(), git_dir, common_dir, is_bare_top, search_path: None })
    }

    fn ask_git(git: &mut Command) -> Option<Self> {
        let paths =
            output(git.args(["rev-parse", "--show-toplevel", "--absolute-git-dir"]), "", PATIENCE)
                .ok()?;
        let (root, git_dir) = paths.split_once('\n')?;
        Self::new(root.as_ref(), git_dir.as_ref())
    }

    /// Runs git in this work tree and returns what it printed.
    pub fn git(&self, args: &[&str]) -> Result<String> {
        output(self.command().args(args), "", PATIENCE)
    }

    /// The same, for a command that may read many files or commits, and is given `input`.
    fn slow_git(&self, args: &[&str], input: &str) -> Result<String> {
        output(self.command().args(args), input, SLOW_PATIENCE)
    }

    fn command(&self) -> Command {
        let mut git = git_in(&self.root);
        git.envs(self.search_path.iter().map(|path| ("PATH", &**path)));
        git.env("GIT_DIR", &self.git_dir);
        if !self.is_bare_top {
            git.env("GIT_WORK_TREE", &self.root);
        }
        git
    }

    /// Whether this is the top of a bare repository, which has no files of its own.
    pub fn is_bare_top(&self) -> bool {
        self.is_bare_top
    }

    fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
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
        let name = if self.is_linked() { self.git_dir.file_name() } else { None };
        name.map(|name| name.to_string_lossy().into_owned())
    }

    /// The work tree with this id, if it is still there.
    pub fn work_tree(&self, id: Option<&str>) -> Option<Self> {
        if id == self.work_tree_id().as_deref() {
            return (!self.is_bare_top).then(|| self.clone());
        }
        let (root, git_dir) = match id {
            Some(id) => {
                let git_dir = self.common_dir.join("worktrees").join(id);
                let dot_git = git_dir.join(first_line(&git_dir.join("gitdir"))?);
                (dunce::canonicalize(dot_git.parent()?).ok()?, git_dir)
            }
            None if bare::is_bare(&self.common_dir) => return None,
            None => (self.main_root()?, self.common_dir.clone()),
        };
        Some(Self { root, git_dir, is_bare_top: false, ..self.clone() })
    }

    /// Where the main work tree is, or would be if the repository were not bare.
    pub fn main_root(&self) -> Option<PathBuf> {
        if self.common_dir.ends_with(".git") {
            return self.common_dir.parent().map(Path::to_owned);
        }
        if !self.is_linked() && !self.is_bare_top {
            return Some(self.root.clone());
        }
        first_line(&self.main_root_note()).map(PathBuf::from)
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
        if self.is_linked() || self.is_bare_top || self.common_dir.ends_with(".git") {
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

    /// The same, if two small files tell. An idle hook can afford no more.
    pub fn commit_if_at_hand(&self) -> Option<String> {
        let head = first_line(&self.git_dir.join("HEAD"))?;
        let commit = match head.strip_prefix("ref: ") {
            Some(name) => first_line(&self.common_dir.join(name))?,
            None => head,
        };
        is_hash(&commit).then_some(commit)
    }

    /// The commit that a branch points at. `None` if there is no such branch.
    pub fn tip(&self, branch: &str) -> Option<String> {
        self.resolve(&format!("refs/heads/{branch}"))
    }

    /// Whether a branch of this name exists here, or only on the remote that it was pushed to.
    pub fn has_branch(&self, branch: &str) -> bool {
        self.tip(branch).is_some() || self.tip_on_origin(branch).is_some()
    }

    /// Whether this clone knows of a branch of this name on a remote.
    pub fn is_pushed(&self, branch: &str) -> bool {
        self.last_push(branch).is_some() || self.tip_on_origin(branch).is_some()
    }

    pub fn tip_on_origin(&self, branch: &str) -> Option<String> {
        self.resolve(&format!("refs/remotes/origin/{branch}"))
    }

    fn resolve(&self, name: &str) -> Option<String> {
        if self.has_reftable() {
            return self.git(&["rev-parse", "--quiet", "--verify", name]).ok();
        }
        let packed = || {
            let refs = fs::read(self.common_dir.join("packed-refs")).ok()?;
            let end = memmem::find(&refs, format!(" {name}\n").as_bytes())?;
            let hash = refs[..end].rsplit(|&byte| byte == b'\n').next()?;
            String::from_utf8(hash.to_owned()).ok()
        };
        first_line(&self.common_dir.join(name)).or_else(packed).filter(|hash| is_hash(hash))
    }

    pub fn trunks(&self) -> trunks::Trunks {
        let named = ["origin", "upstream"].iter().filter_map(|remote| {
            let refs = format!("refs/remotes/{remote}/");
            let head = self.symbolic_ref(&self.common_dir, &format!("{refs}HEAD"))?;
            head.strip_prefix(&refs).map(str::to_owned)
        });
        trunks::Trunks::new(named.collect())
    }

    /// When this clone last recorded a push or a fetch of a branch. `None` if its files do not say.
    pub fn last_push(&self, branch: &str) -> Option<Timestamp> {
        let remotes = fs::read_dir(self.common_dir.join("refs/remotes")).ok()?.flatten();
        remotes.filter_map(|remote| crate::file::modified(&remote.path().join(branch))).max()
    }

    /// The size of a branch's reflog, which grows with each move of the branch.
    pub fn reflog_bytes(&self, branch: &str) -> Option<u64> {
        Some(fs::metadata(self.common_dir.join("logs/refs/heads").join(branch)).ok()?.len())
    }

    pub fn head_log_bytes(&self) -> Option<u64> {
        Some(fs::metadata(self.git_dir.join("logs/HEAD")).ok()?.len())
    }

    /// Whether git ignores a folder of this work tree.
    pub fn ignores(&self, folder: &Path) -> bool {
        let Some(path) = self.relative(folder).filter(|path| !path.is_empty()) else {
            return false;
        };
        self.git(&["check-ignore", "--quiet", "--", &format!("./{path}")]).is_ok()
    }

    /// A path as git writes it, from this work tree's root. The file need not exist.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let existing = path.ancestors().find(|it| it.is_dir())?;
        let real = dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?);
        let parts = real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str());
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// The id that a forge has named, if this clone has that commit.
    pub fn commit_id(&self, id: &str) -> Option<String> {
        let is_there =
            is_hash(id) && self.git(&["cat-file", "-e", &format!("{id}^{{commit}}")]).is_ok();
        is_there.then(|| id.to_owned())
    }

    /// The text of a file in a commit. `None` if it is not there.
    pub fn file_at(&self, commit: &str, path: &str) -> Option<String> {
        self.git(&["cat-file", "blob", &format!("{commit}:{path}")]).ok()
    }

    /// The files under a folder of a commit. An empty `folder` stands for the root's own files.
    pub fn files_at(&self, commit: &str, folder: &str) -> Result<Vec<String>> {
        let args = ["--literal-pathspecs", "ls-tree", "-z", "--name-only"];
        let rest = if folder.is_empty() { vec![commit] } else { vec!["-r", commit, "--", folder] };
        self.paths(&[&args[..], &rest].concat())
    }

    /// Runs a git command that prints paths, each with a NUL after it.
    pub fn paths(&self, args: &[&str]) -> Result<Vec<String>> {
        let output = self.git(args)?;
        let paths = output.split('\0').map(|path| path.trim_start_matches('\n'));
        Ok(paths.filter(|path| !path.is_empty()).map(str::to_owned).collect())
    }

    /// Whether `ancestor` is in the history of `commit`. `None` if this clone lacks either.
    pub fn is_ancestor(&self, ancestor: &str, commit: &str) -> Option<bool> {
        if !is_hash(ancestor) || !is_hash(commit) {
            return None;
        }
        let missing = self.git(&["rev-list", "--max-count=1", ancestor, "--not", commit, "--"]);
        Some(missing.ok()?.is_empty())
    }

    /// Whether git tracks this path, relative to the root, in any letter case.
    pub fn tracks(&self, path: &str) -> Result<bool> {
        Ok(!self.git(&["ls-files", "--", &format!(":(icase,literal){path}")])?.is_empty())
    }
}

fn git_in(dir: &Path) -> Command {
    let mut git = Command::new("git");
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
        git.env_remove(name);
    }
    git.env_remove("GIT_LITERAL_PATHSPECS").env("GIT_OPTIONAL_LOCKS", "0").current_dir(dir);
    // A partial clone would fetch what it lacks, which can raise a key's prompt. Git before 2.44
    // knows only the second of these.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    git
}

fn output(git: &mut Command, input: &str, limit: Duration) -> Result<String> {
    let output = process::run(git, input.into(), limit).cause("git")?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(Error::new(text(&output.stderr)).within("git")),
    }
}

fn first_line(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).lines().next()?.to_owned())
}

pub fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether the user owns this path, by git's own rule on each system.
fn is_ours(path: &Path) -> bool {
    gix_sec::identity::is_path_owned_by_current_user(path).unwrap_or(false)
}
