//! The code that `why` is asked about, as pieces that each have one commit.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor};
use std::ops::RangeInclusive;
use std::path::Path;

use crate::git::Repo;
use crate::git::blame::{Blame, BlamedLine, CommitSummary};
use crate::git::numbered_patch::{ChangedLine, NumberedPatch};
use crate::{Cause, Error, Result};

/// How many lines on either side of a line tell what it is about.
const CONTEXT_LINES: usize = 15;

/// Neighbouring lines that one commit wrote.
#[derive(Debug, Default)]
pub struct Piece {
    pub commit: String,
    /// The file's path in that commit.
    pub path: String,
    /// The lines' numbers in the file that was asked about. Empty for a commit or a binary file.
    pub lines: Vec<usize>,
    pub text: String,
    /// The lines with what the commit wrote around them.
    pub context: String,
}

#[derive(Default)]
pub struct Code {
    /// The file that was asked about, from the repository's root.
    pub path: Option<String>,
    pub pieces: Vec<Piece>,
    pub commits: HashMap<String, CommitSummary>,
    pub uncommitted: Vec<usize>,
    /// Some lines may be older than this shallow clone's history, and so have no piece.
    pub is_cut_off: bool,
}

impl Code {
    /// What a commit has changed, file by file.
    pub fn of_commit(repo: &Repo, revision: &str) -> Result<Self> {
        let unknown = || {
            Error::new(format!("this clone has no commit `{revision}`"))
                .hint("name one that `git log` shows; `git fetch` brings the latest")
        };
        let name = format!("{revision}^{{commit}}");
        let id = repo.git(&["rev-parse", "--quiet", "--verify", "--end-of-options", &name]);
        let summary = repo.summary(&id.map_err(|_| unknown())?, None)?.ok_or_else(unknown)?;
        // Without its parent, a commit would seem to add every file.
        let is_cut_off = repo.shallow_commits().contains(&summary.id);
        let patch = if is_cut_off { NumberedPatch::default() } else { repo.patch(&summary.id)? };
        let mut files: BTreeMap<&str, String> = BTreeMap::new();
        for line in patch.added.iter().chain(&patch.removed) {
            files.entry(&line.path).or_default().extend([&line.text, "\n"]);
        }
        if files.is_empty() {
            files.insert("", String::new());
        }
        let piece = |(path, text): (&str, String)| Piece {
            commit: summary.id.clone(),
            path: path.to_owned(),
            text,
            ..Piece::default()
        };
        let pieces = files.into_iter().map(piece).collect();
        Ok(Self { pieces, commits: [(summary.id.clone(), summary)].into(), ..Self::default() })
    }

    /// Some lines of a file, or all. `path` is from the repository's root.
    pub fn of_file(repo: &Repo, path: &str, lines: Option<RangeInclusive<usize>>) -> Result<Self> {
        let on_disk = repo.root.join(path);
        // A sparse checkout lacks files that its commit has.
        let (commit, count) = if on_disk.exists() {
            (None, count_lines(BufReader::new(open(&on_disk, path)?)))
        } else {
            let text = repo.git(&["cat-file", "blob", &format!("HEAD:{path}")]);
            (Some("HEAD"), count_lines(Cursor::new(text.map_err(|_| missing(repo, path))?)))
        };
        let mut code = Self { path: Some(path.to_owned()), ..Self::default() };
        match (count.cause(path)?, lines) {
            (None, Some(_)) => {
                let error = Error::new(format!("{path} is a binary file, which has no lines"));
                return Err(error.hint("leave the line out to ask about its last change"));
            }
            (Some(count), Some(lines)) if *lines.start() > count => {
                let error = Error::new(format!("{path} has no line {}", lines.start()));
                return Err(error.hint(format!("it ends at line {count}")));
            }
            (None | Some(0), None) => code.add_last_change(repo, path)?,
            (Some(count), lines) => {
                let lines = lines.map_or(1..=count, |it| *it.start()..=count.min(*it.end()));
                match repo.blame(commit, path, lines.clone()) {
                    Ok(blame) => code.add_blame(blame),
                    Err(_) if repo.commit().is_none() || !repo.tracks(path)? => {
                        code.uncommitted = lines.collect();
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        let cut_at = repo.shallow_commits();
        code.is_cut_off = code.pieces.iter().any(|piece| cut_at.contains(&piece.commit));
        code.pieces.retain(|piece| !cut_at.contains(&piece.commit));
        Ok(code)
    }

    fn add_last_change(&mut self, repo: &Repo, path: &str) -> Result<()> {
        let summary =
            if repo.commit().is_some() { repo.summary("HEAD", Some(path))? } else { None };
        let summary = summary.ok_or_else(|| Error::new(format!("{path} is not committed yet")))?;
        let commit = summary.id.clone();
        self.commits.insert(commit.clone(), summary);
        self.pieces.push(Piece { commit, path: path.to_owned(), ..Piece::default() });
        Ok(())
    }

    /// A blank line ends a piece, since one commit may hold the work of several plans.
    fn add_blame(&mut self, Blame { lines, commits, patches }: Blame) {
        self.commits = commits;
        let written = |line: &BlamedLine| {
            let patch = patches.get(line.commit.as_ref()?)?;
            Some((&patch.added[..], patch.position(&line.path, line.first_number)?))
        };
        let text = |line| written(line).map(|(added, index)| added[index].text.as_str());
        let are_together = |a: &BlamedLine, b: &BlamedLine| {
            let starts_anew = written(a).is_some_and(|(added, index)| is_blank(&added[index]));
            a.commit == b.commit && a.path == b.path && !starts_anew
        };
        for run in lines.chunk_by(are_together) {
            let numbers = run.iter().map(|line| line.number);
            let Some(commit) = run[0].commit.clone() else {
                self.uncommitted.extend(numbers);
                continue;
            };
            self.pieces.push(Piece {
                commit,
                path: run[0].path.clone(),
                lines: numbers.collect(),
                text: run.iter().filter_map(text).collect::<Vec<_>>().join("\n"),
                context: written(&run[0]).map(|(added, at)| around(added, at)).unwrap_or_default(),
            });
        }
    }
}

/// The added lines around one, up to a blank line or a line that was there before.
fn around(added: &[ChangedLine], index: usize) -> String {
    let are_together =
        |at: &usize| added[at - 1].is_followed_by(&added[*at]) && !is_blank(&added[at - 1]);
    let before = (1..=index).rev().take(CONTEXT_LINES).take_while(are_together).count();
    let after = (index + 1..added.len()).take(CONTEXT_LINES).take_while(are_together).count();
    let lines = added[index - before..=index + after].iter().map(|line| line.text.as_str());
    lines.collect::<Vec<_>>().join("\n")
}

fn is_blank(line: &ChangedLine) -> bool {
    line.text.trim().is_empty()
}

fn open(on_disk: &Path, path: &str) -> Result<File> {
    if !on_disk.is_file() {
        let error = Error::new(format!("{} is not a file", on_disk.display()));
        return Err(error.hint("name a file, or a commit with `--commit REV`"));
    }
    File::open(on_disk).cause(path)
}

/// `None` for a binary file, which git knows by a zero near its start.
fn count_lines(mut file: impl BufRead) -> std::io::Result<Option<usize>> {
    if file.fill_buf()?.iter().take(8_000).any(|&byte| byte == 0) {
        return Ok(None);
    }
    let mut count = 0;
    while file.skip_until(b'\n')? > 0 {
        count += 1;
    }
    Ok(Some(count))
}

/// Says what has become of a file that is not there.
fn missing(repo: &Repo, path: &str) -> Error {
    let error = Error::new(format!("there is no file {path}"));
    let Ok(Some(CommitSummary { id, .. })) = repo.summary("HEAD", Some(path)) else {
        return error.hint("give its path from the current folder, as in `src/main.rs:42`");
    };
    let renames =
        ["diff-tree", "-r", "-M", "-z", "--no-commit-id", "--name-status", "--diff-filter=R", &id];
    let renames = repo.git(&renames).unwrap_or_default();
    let fields: Vec<_> = renames.split('\0').collect();
    let short = id.get(..7).unwrap_or(&id);
    match fields.chunks_exact(3).find(|rename| rename[1] == path) {
        Some(rename) => error.hint(format!("{short} renamed it to {}", rename[2])),
        None => {
            error.hint(format!("{short} removed it; `plan-to-git why --commit {short}` says why"))
        }
    }
}
