//! What the reflogs remember: when each branch was made and from where, what it used to be
//! called, and what each work tree had checked out.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use walkdir::WalkDir;

use super::{Repo, is_hash};

#[derive(Clone, Debug)]
pub struct LogEntry {
    /// Git logs whole seconds. A branch's creation is finer, where its log file's age tells.
    pub at: Timestamp,
    pub commit: String,
    pub message: String,
    /// Where it starts in its file. A reftable has none.
    offset: Option<u64>,
}

impl LogEntry {
    fn rename(&self) -> Option<(&str, &str)> {
        self.message.strip_prefix("Branch: renamed refs/heads/")?.split_once(" to refs/heads/")
    }

    /// A checkout, as the names that it moved from and to. A detached HEAD is left by its hash.
    pub fn switch(&self) -> Option<(&str, &str)> {
        self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")
    }

    /// Whether the branch was given a new start, as by `checkout -B`, and not that of its remote.
    fn restarts(&self, branch: &str) -> bool {
        let start = self.message.strip_prefix("branch: Reset to ");
        start.is_some_and(|start| !start.ends_with(&format!("/{branch}")))
    }
}

/// A local branch that has a reflog.
#[derive(Debug)]
pub struct BranchLog {
    pub name: String,
    pub log: Vec<LogEntry>,
}

/// What a branch was created from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchStart<'a> {
    /// `HEAD`, or another name or hash, as the user typed it.
    Revision(&'a str),
    /// A fetch or a clone.
    Elsewhere,
    /// Nothing: it was unborn until its first commit.
    Nothing,
}

impl BranchLog {
    /// The entry that made the branch or last made it anew, unless that has expired.
    pub fn birth(&self) -> Option<(&LogEntry, BranchStart<'_>)> {
        let mut moves = self.log.windows(2).filter(|pair| pair[0].commit != pair[1].commit);
        if let Some([_, restart]) = moves.rfind(|pair| pair[1].restarts(&self.name)) {
            return Some((restart, BranchStart::Revision("HEAD")));
        }
        let first = self.log.first()?;
        let start = match first.message.strip_prefix("branch: Created from ") {
            Some(revision) => BranchStart::Revision(revision),
            None if first.message.starts_with("commit (initial)") => BranchStart::Nothing,
            None if first.message.starts_with("clone:") => BranchStart::Elsewhere,
            None if first.message.contains(": storing ") => BranchStart::Elsewhere,
            None => return None,
        };
        Some((first, start))
    }

    /// Whether it is a local copy of a branch that was made elsewhere.
    pub fn is_checkout(&self) -> bool {
        match self.birth() {
            Some((_, BranchStart::Revision(start))) => {
                start == "FETCH_HEAD"
                    || self.names().any(|name| start.ends_with(&format!("/{name}")))
            }
            Some((_, start)) => start == BranchStart::Elsewhere,
            None => false,
        }
    }

    /// Its name and those that it has had.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.log.iter().filter_map(|entry| Some(entry.rename()?.0)).chain([&*self.name])
    }

    /// The commit that `git reset` last moved it away from, at or after a given time.
    pub fn reset_from(&self, at: Timestamp) -> Option<&str> {
        let is_reset = |entry: &LogEntry| {
            entry.message.starts_with("reset:") && entry.at.as_second() >= at.as_second()
        };
        self.log.windows(2).rfind(|pair| is_reset(&pair[1])).map(|pair| pair[0].commit.as_str())
    }

    /// Whether it was made after a time at which its reflog had this size.
    pub fn is_newer_than(&self, at: Timestamp, reflog_bytes: Option<u64>) -> bool {
        let Some((birth, start)) = self.birth() else { return false };
        if start == BranchStart::Nothing || birth.at.as_second() < at.as_second() {
            return false;
        }
        let is_appended = birth.offset.zip(reflog_bytes).is_some_and(|(start, end)| start >= end);
        birth.at > at || is_appended
    }

    /// Whether it has ever pointed at this commit.
    pub fn has_been_at(&self, commit: &str) -> bool {
        self.log.iter().any(|entry| entry.commit == commit)
    }

    /// Whether this is the branch that went by `name` at a given time.
    fn was(&self, name: &str, at: Timestamp) -> bool {
        if self.is_newer_than(at, None) {
            return false;
        }
        for entry in self.log.iter().filter(|entry| entry.at.as_second() >= at.as_second()) {
            match entry.rename() {
                Some((old, _)) if old == name => return true,
                // Within one second, either name may have been the current one.
                Some(_) if entry.at > at => return false,
                _ => {}
            }
        }
        self.name == name
    }
}

/// A repository's reflogs, each read at most once.
pub struct Reflogs {
    pub repo: Repo,
    all: OnceCell<Vec<Rc<BranchLog>>>,
    branches: RefCell<HashMap<String, Option<Rc<BranchLog>>>>,
    heads: RefCell<HashMap<Option<String>, Rc<[LogEntry]>>>,
    /// The branch that each work tree is on.
    checked_out: RefCell<HashMap<Option<String>, Option<String>>>,
}

impl Reflogs {
    pub fn new(repo: Repo) -> Self {
        Self {
            repo,
            all: OnceCell::new(),
            branches: RefCell::default(),
            heads: RefCell::default(),
            checked_out: RefCell::default(),
        }
    }

    pub fn branch(&self, name: &str) -> Option<Rc<BranchLog>> {
        let mut branches = self.branches.borrow_mut();
        let read = || {
            let log = read(&self.repo, &self.repo.common_dir, &format!("refs/heads/{name}"));
            (!log.is_empty()).then(|| Rc::new(BranchLog { name: name.to_owned(), log }))
        };
        branches.entry(name.to_owned()).or_insert_with(read).clone()
    }

    fn all(&self) -> &[Rc<BranchLog>] {
        self.all.get_or_init(|| {
            if self.repo.has_reftable() {
                return printed(&self.repo, "--branches").into_iter().map(Rc::new).collect();
            }
            self.names().iter().filter_map(|name| self.branch(name)).collect()
        })
    }

    fn names(&self) -> Vec<String> {
        let logs = self.repo.common_dir.join("logs/refs/heads");
        let files = WalkDir::new(&logs).into_iter().flatten().filter(|f| f.file_type().is_file());
        let name = |path: &Path| Some(path.strip_prefix(&logs).ok()?.to_str()?.replace('\\', "/"));
        files.filter_map(|file| name(file.path())).collect()
    }

    /// The branch that went by `name` at a given time, whatever it is called now.
    pub fn known_as(&self, name: &str, at: Timestamp) -> Option<Rc<BranchLog>> {
        let was = |branch: &Rc<BranchLog>| branch.was(name, at);
        self.branch(name).filter(was).or_else(|| self.all().iter().find(|b| was(b)).cloned())
    }

    /// The commits that were made in a work tree from a time on, as far as its reflog tells.
    pub fn commits_made_in(tree: &Repo, since: Timestamp) -> Vec<String> {
        let is_made = |it: &LogEntry| {
            it.at.as_second() >= since.as_second() && it.message.starts_with("commit")
        };
        read(tree, &tree.git_dir, "HEAD").into_iter().filter(is_made).map(|it| it.commit).collect()
    }

    /// The entries that a work tree's reflog had when it was of this size.
    pub fn head_log_up_to(tree: &Repo, bytes: u64) -> Vec<LogEntry> {
        let mut log = read(tree, &tree.git_dir, "HEAD");
        log.retain(|entry| entry.offset.is_some_and(|start| start < bytes));
        log
    }

    /// The moves of a work tree's HEAD, oldest first.
    pub fn head_log(&self, work_tree: Option<&str>) -> Rc<[LogEntry]> {
        let read = || {
            let Some(tree) = self.repo.work_tree(work_tree) else { return Rc::from([]) };
            let mut log = read(&tree, &tree.git_dir, "HEAD");
            // A checkout cannot be older than its branch, whose age is known more finely.
            let births =
                self.all().iter().filter_map(|branch| Some((branch, branch.birth()?.0.at)));
            let births: HashMap<_, _> = births
                .flat_map(|(branch, at)| {
                    branch.names().map(move |name| ((name, at.as_second()), at))
                })
                .collect();
            for entry in &mut log {
                let born = entry
                    .switch()
                    .and_then(|(_, to)| births.get(&(to, entry.at.as_second())).copied());
                entry.at = born.unwrap_or(entry.at);
            }
            log.into()
        };
        self.heads.borrow_mut().entry(work_tree.map(str::to_owned)).or_insert_with(read).clone()
    }

    pub fn checked_out(&self, tree: &Repo) -> Option<String> {
        let mut known = self.checked_out.borrow_mut();
        known.entry(tree.work_tree_id()).or_insert_with(|| tree.branch()).clone()
    }

    /// What a work tree had checked out at a given time. `None` if its reflog starts later.
    /// `recorded` settles a checkout within the same second.
    pub fn head_at(&self, tree: &Repo, at: Timestamp, recorded: Option<&str>) -> Option<PastHead> {
        let log = self.head_log(tree.work_tree_id().as_deref());
        let second = log.partition_point(|entry| entry.at.as_second() < at.as_second());
        let is_later = |entry: &LogEntry| {
            let left = entry.switch().map(|(from, _)| from);
            let tied = entry.at.subsec_nanosecond() == 0 && left.is_some() && left == recorded;
            entry.at > at || tied
        };
        let split = log[second..].iter().position(is_later).map_or(log.len(), |n| second + n);
        let commit = log[..split].last()?.commit.clone();
        // The next checkout says what it left; without one, HEAD is still there.
        let next = log[split..].iter().find_map(|entry| Some((entry.switch()?.0, entry.at)));
        let (name, named_at) = match next {
            Some((left, until)) => ((!is_hash(left)).then(|| left.to_owned()), until.max(at)),
            None => (self.checked_out(tree), Timestamp::now()),
        };
        let Some(name) = name else { return Some(PastHead::Detached { commit }) };
        Some(match self.known_as(&name, named_at) {
            Some(branch) => PastHead::Branch { name: branch.name.clone(), commit },
            None if self.branch(&name).is_none() && tree.tip(&name).is_some() => {
                PastHead::Branch { name, commit }
            }
            None => PastHead::Deleted,
        })
    }
}

/// Where a HEAD used to be.
pub enum PastHead {
    /// On the branch that now has this name.
    Branch {
        name: String,
        commit: String,
    },
    Detached {
        commit: String,
    },
    /// On a branch that is gone.
    Deleted,
}

/// One reflog, oldest entry first. Empty if there is none.
fn read(repo: &Repo, git_dir: &Path, name: &str) -> Vec<LogEntry> {
    if repo.has_reftable() {
        return printed(repo, name).pop().map(|branch| branch.log).unwrap_or_default();
    }
    let path = git_dir.join("logs").join(name);
    let bytes = fs::read(&path).unwrap_or_default();
    let mut log = Vec::new();
    let mut offset = 0;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let entry = filed_entry(String::from_utf8_lossy(line).trim_end());
        log.extend(entry.map(|entry| LogEntry { offset: Some(offset), ..entry }));
        offset += line.len() as u64;
    }
    if name != "HEAD"
        && let Some(first) = log.first_mut()
    {
        let created = fs::metadata(&path).and_then(|file| file.created()).ok();
        let created = created.and_then(|time| Timestamp::try_from(time).ok());
        // An entry from the future was dated by hand, or by a clock that has been put right.
        let is_truer =
            |at: &Timestamp| at.as_second() == first.at.as_second() || first.at > Timestamp::now();
        first.at = created.filter(is_truer).unwrap_or(first.at);
    }
    log
}

/// `OLD NEW Name <mail> SECONDS ZONE\tmessage`
fn filed_entry(line: &str) -> Option<LogEntry> {
    let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
    entry(fields.split(' ').nth(1)?, fields.rsplit(' ').nth(1)?, message)
}

/// The reflogs that git prints for a revision or a set of them.
fn printed(repo: &Repo, revisions: &str) -> Vec<BranchLog> {
    let format = "--format=%H %gD %gs";
    let log =
        repo.git(&["log", "-g", "--no-show-signature", "--date=unix", format, revisions, "--"]);
    let mut logs: BTreeMap<&str, Vec<LogEntry>> = BTreeMap::new();
    for (name, entry) in log.as_deref().unwrap_or_default().lines().rev().filter_map(printed_entry)
    {
        logs.entry(name).or_default().push(entry);
    }
    logs.into_iter().map(|(name, log)| BranchLog { name: name.to_owned(), log }).collect()
}

/// `NEW name@{SECONDS} message`
fn printed_entry(line: &str) -> Option<(&str, LogEntry)> {
    let (commit, rest) = line.split_once(' ')?;
    let (name, rest) = rest.split_once("@{")?;
    let (seconds, message) = rest.split_once('}')?;
    let name = name.strip_prefix("refs/heads/").unwrap_or(name);
    Some((name, entry(commit, seconds, message.trim_start())?))
}

fn entry(commit: &str, seconds: &str, message: &str) -> Option<LogEntry> {
    let at = Timestamp::from_second(seconds.parse().ok()?).ok()?;
    Some(LogEntry { at, commit: commit.to_owned(), message: message.to_owned(), offset: None })
}
