//! Which commit wrote each line, looking past white space, moves and the ignored revisions.
//!
//! Git's own search for moves also follows copies, and so gives a new line of boilerplate to
//! whoever wrote its twin. So a line counts as moved only if its commit removed it elsewhere.

mod moves;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::Write;
use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use tempfile::NamedTempFile;

use self::moves::Moves;
use super::numbered_patch::{self, NumberedPatch};
use super::{Repo, is_hash};
use crate::{Cause, Error, Result, file, process};

/// A long history takes long, and a person is waiting who can stop it.
const PATIENCE: Duration = Duration::from_mins(10);
/// More commits' patches at once could be too much output.
const PATCHES_PER_CALL: usize = 50;
/// More ranges could be too long a command line.
const RANGES_PER_CALL: usize = 500;

/// A commit, as a person would name it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[allow(missing_docs, reason = "this is no part of the plugin API")]
pub struct CommitSummary {
    pub id: String,
    pub author: String,
    pub date: Option<Timestamp>,
    pub subject: String,
}

/// A file that a commit has added or changed, and not only moved.
pub struct WrittenFile {
    pub path: String,
    pub is_added: bool,
}

/// Where a line was written.
#[derive(Debug, PartialEq)]
pub struct BlamedLine {
    /// Its number in the file that was asked about.
    pub number: usize,
    /// `None` if it is not committed.
    pub commit: Option<String>,
    /// The file's path in that commit.
    pub path: String,
    /// Its number there.
    pub first_number: usize,
}

#[derive(Default)]
pub struct Blame {
    pub lines: Vec<BlamedLine>,
    pub commits: HashMap<String, CommitSummary>,
    /// What each of the commits has changed, as far as git could tell.
    pub patches: HashMap<String, NumberedPatch>,
}

impl Repo {
    /// Blames lines of a file in a commit, or else in the work tree.
    pub fn blame(
        &self,
        commit: Option<&str>,
        path: &str,
        lines: RangeInclusive<usize>,
    ) -> Result<Blame> {
        let ignored = self.ignored_revisions()?;
        let blamer = Blamer { repo: self, ignored: ignored.as_ref() };
        let mut blame = Blame::default();
        let mut unsettled = blamer.run(commit, path, &[lines], &mut blame.commits)?;
        while !unsettled.is_empty() {
            self.add_patches(&unsettled, &mut blame.patches);
            let mut moved = Vec::new();
            for ((commit, path), lines) in settle(unsettled, &blame.patches, &mut blame.lines) {
                moved.extend(blamer.follow(&commit, &path, &lines, &mut blame.commits)?);
            }
            unsettled = moved;
        }
        blame.lines.sort_by_key(|line| line.number);
        Ok(blame)
    }

    /// The commit that a revision names, or with a path the last one up to it that changed that.
    pub fn summary(&self, revision: &str, path: Option<&str>) -> Result<Option<CommitSummary>> {
        let format = "--format=%H%x00%aN%x00%at%x00%s";
        let mut args = vec!["log", "-1", "--no-show-signature", format, revision, "--"];
        args.extend(path);
        let shown = self.read_history(&args, "")?;
        let [id, author, date, subject] = shown.trim_end().split('\0').collect::<Vec<_>>()[..]
        else {
            return Ok(None);
        };
        let date = seconds(date);
        Ok(Some(CommitSummary {
            id: id.into(),
            author: author.into(),
            date,
            subject: subject.into(),
        }))
    }

    /// What a commit has changed since its first parent.
    pub fn patch(&self, commit: &str) -> Result<NumberedPatch> {
        let parent = self.git(&["rev-parse", "--quiet", "--verify", &format!("{commit}^")]);
        let pair = format!("{commit} {}", parent.unwrap_or_default());
        Ok(self
            .numbered_patches(&[pair.trim_end()], &["--root"])?
            .remove(commit)
            .unwrap_or_default())
    }

    /// What these commits have written since their first parents. One without a parent, or that this
    /// clone lacks, has written nothing.
    pub fn files_written_by(&self, commits: &[&str]) -> Result<Vec<(String, Vec<WrittenFile>)>> {
        let mut log = vec!["-c", "log.showRoot=false", "log", "--no-walk", "--ignore-missing"];
        log.extend(["--stdin", "-m", "--first-parent", "-M", "--diff-filter=AM", "--name-status"]);
        log.extend(["--no-show-signature", "--format=%H"]);
        let mut written: Vec<(String, Vec<_>)> = Vec::new();
        for line in self.read_history(&log, &(commits.join("\n") + "\n"))?.lines() {
            if is_hash(line) {
                written.push((line.to_owned(), Vec::new()));
            } else if let Some(((status, path), (_, files))) =
                line.split_once('\t').zip(written.last_mut())
            {
                let path = numbered_patch::unquote(path);
                files.push(WrittenFile { path, is_added: status == "A" });
            }
        }
        Ok(written)
    }

    /// The commits at which a shallow clone's history is cut off.
    pub fn shallow_commits(&self) -> HashSet<String> {
        let list = std::fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        list.lines().map(str::to_owned).collect()
    }

    /// A patch that is too large to read only keeps its moves from being followed.
    fn add_patches(&self, lines: &[BlamedLine], patches: &mut HashMap<String, NumberedPatch>) {
        let commits: BTreeSet<_> = lines.iter().filter_map(|line| line.commit.as_deref()).collect();
        let new: Vec<_> = commits.into_iter().filter(|it| !patches.contains_key(*it)).collect();
        for commits in new.chunks(PATCHES_PER_CALL) {
            patches.extend(self.numbered_patches(commits, &[]).unwrap_or_default());
        }
    }

    fn numbered_patches(
        &self,
        commits: &[&str],
        options: &[&str],
    ) -> Result<HashMap<String, NumberedPatch>> {
        let skip_huge_files = ["-c", "core.bigFileThreshold=1m"];
        let diff = ["diff-tree", "--stdin", "-r", "-U0", "-w", "-M", "--no-prefix"];
        let input = commits.join("\n") + "\n";
        Ok(numbered_patch::parse(
            &self.read_history(&[&skip_huge_files, &diff[..], options].concat(), &input)?,
        ))
    }

    /// The ids from `.git-blame-ignore-revs` and from the files that git's settings name. Git would
    /// give up on a file that is missing, or on one line that is no full id.
    fn ignored_revisions(&self) -> Result<Option<NamedTempFile>> {
        let configured = self.git(&["config", "--path", "--get-all", "blame.ignoreRevsFile"]);
        let configured = configured.unwrap_or_default();
        let mut ids = String::new();
        for name in configured.lines().chain([".git-blame-ignore-revs"]) {
            let text =
                file::read_text(&self.root.join(name), 16).ok().flatten().unwrap_or_default();
            let first_word = |line| str::split(line, |c: char| !c.is_alphanumeric()).next();
            let words = text.lines().map(str::trim).filter_map(first_word);
            ids.extend(words.filter(|word| is_hash(word)).map(|id| format!("{id}\n")));
        }
        if ids.is_empty() {
            return Ok(None);
        }
        let mut list = NamedTempFile::new().cause("cannot make a temporary file")?;
        list.write_all(ids.as_bytes()).cause("cannot write a temporary file")?;
        Ok(Some(list))
    }

    /// Runs git as the user would, so that a partial clone may fetch the old files that it lacks.
    fn read_history(&self, args: &[&str], input: &str) -> Result<String> {
        let mut git = self.command();
        for name in ["GIT_NO_LAZY_FETCH", "GIT_ALLOW_PROTOCOL"] {
            match std::env::var_os(name) {
                Some(value) => git.env(name, value),
                None => git.env_remove(name),
            };
        }
        git.args(["--literal-pathspecs", "-c", "core.quotePath=false"]).args(args);
        let output = process::run(&mut git, input.into(), PATIENCE).cause("git")?;
        if !output.status.success() {
            return Err(Error::new(String::from_utf8_lossy(&output.stderr).trim()).within("git"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// The numbers that lines had before a move, each with the number that was asked about.
type MovedLines = BTreeSet<(usize, usize)>;

/// Adds the lines that their commit wrote to `settled`. Returns the others by that commit and the
/// path from which it moved them.
fn settle(
    lines: Vec<BlamedLine>,
    patches: &HashMap<String, NumberedPatch>,
    settled: &mut Vec<BlamedLine>,
) -> BTreeMap<(String, String), MovedLines> {
    let mut moves_in = HashMap::new();
    let mut moved: BTreeMap<_, MovedLines> = BTreeMap::new();
    for line in lines {
        let patch = line.commit.as_ref().and_then(|commit| patches.get_key_value(commit));
        let source = patch.and_then(|(commit, patch)| {
            let moves = moves_in.entry(commit).or_insert_with(|| Moves::new(patch));
            Some((commit, moves.source(&line.path, line.first_number)?))
        });
        match source {
            Some((commit, source)) => {
                let lines = moved.entry((commit.clone(), source.path.to_string())).or_default();
                lines.insert((source.number, line.number));
            }
            None => settled.push(line),
        }
    }
    moved
}

struct Blamer<'a> {
    repo: &'a Repo,
    ignored: Option<&'a NamedTempFile>,
}

impl Blamer<'_> {
    /// Blames lines where they were before a commit moved them.
    fn follow(
        &self,
        commit: &str,
        path: &str,
        lines: &MovedLines,
        commits: &mut HashMap<String, CommitSummary>,
    ) -> Result<Vec<BlamedLine>> {
        let numbers: Vec<_> = lines.iter().map(|&(before, _)| before).collect();
        let runs = numbers.chunk_by(|a, b| b - a <= 1);
        let ranges: Vec<_> = runs.filter_map(|run| Some(*run.first()?..=*run.last()?)).collect();
        let mut followed = Vec::new();
        for ranges in ranges.chunks(RANGES_PER_CALL) {
            for line in self.run(Some(&format!("{commit}^")), path, ranges, commits)? {
                for &(_, number) in lines.range((line.number, 0)..(line.number + 1, 0)) {
                    let (commit, path) = (line.commit.clone(), line.path.clone());
                    followed.push(BlamedLine { number, commit, path, ..line });
                }
            }
        }
        Ok(followed)
    }

    fn run(
        &self,
        commit: Option<&str>,
        path: &str,
        ranges: &[RangeInclusive<usize>],
        commits: &mut HashMap<String, CommitSummary>,
    ) -> Result<Vec<BlamedLine>> {
        let mut options =
            Vec::from_iter(ranges.iter().map(|it| format!("-L{},{}", it.start(), it.end())));
        options
            .extend(self.ignored.map(|it| format!("--ignore-revs-file={}", it.path().display())));
        let mut args =
            vec!["blame", "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file"];
        args.extend(options.iter().map(String::as_str).chain(commit).chain(["--", path]));
        let mut lines = parse(&self.repo.read_history(&args, "")?, commits);
        lines.sort_by_key(|line| line.number);
        Ok(lines)
    }
}

/// Reads the output of `git blame --incremental`. Each entry begins with its commit and its lines,
/// and ends with its `filename`.
fn parse(output: &str, commits: &mut HashMap<String, CommitSummary>) -> Vec<BlamedLine> {
    let mut lines = Vec::new();
    let mut id = "";
    let mut numbers = Vec::new();
    for (key, value) in output.lines().filter_map(|line| line.split_once(' ')) {
        if is_hash(key) {
            id = key;
            numbers = value.split(' ').filter_map(|it| it.parse::<usize>().ok()).collect();
        }
        let new = || CommitSummary { id: id.to_owned(), ..CommitSummary::default() };
        let commit = commits.entry(id.to_owned()).or_insert_with(new);
        match (key, &numbers[..]) {
            ("author", _) => commit.author = value.to_owned(),
            ("author-time", _) => commit.date = seconds(value),
            ("summary", _) => commit.subject = value.to_owned(),
            ("filename", &[first_number, number, count]) => {
                let is_committed = id.bytes().any(|digit| digit != b'0');
                lines.extend((0..count).map(|offset| BlamedLine {
                    number: number + offset,
                    commit: is_committed.then(|| id.to_owned()),
                    path: numbered_patch::unquote(value),
                    first_number: first_number + offset,
                }));
            }
            _ => {}
        }
    }
    lines
}

fn seconds(text: &str) -> Option<Timestamp> {
    Timestamp::from_second(text.parse().ok()?).ok()
}
