//! What a pull request's work has to do with one plan: which files it changed that the plan does
//! not name, and which of the plan's links lead to a file.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use pulldown_cmark::{Event, Parser, Tag};

use crate::git::Repo;
use crate::reading::{Mentions, paths};
use crate::{ChangedFile, FileLink, PullRequest, Redacted, Redaction, Work};

/// A plan that names fewer files does not set out to list them.
const MIN_MENTIONS: usize = 2;
/// The most unplanned files, and the most links, that are reported.
const MAX_PATHS: usize = 200;
const MAX_PATH_BYTES: usize = 1024;
/// How many paths one git command is given. Windows allows a command line of 32 KiB.
const PATHS_PER_COMMAND: usize = 100;

/// Describes the pushed work of a branch. `None` if it is not pushed, or if git fails.
pub fn describe(
    repo: &Repo,
    pull: &PullRequest,
    branch: &str,
    plan: &str,
    redaction: &Redaction,
) -> Option<Work> {
    let commit = known_head(repo, pull).or_else(|| pushed_tip(repo, branch))?;
    let linked = existing(repo, &commit, &link_targets(plan))?;
    let linked = linked.iter().filter_map(|path| publishable(path, redaction)).collect();
    let mentions = Mentions::of(plan);
    let mut unplanned = Vec::new();
    if mentions.count() >= MIN_MENTIONS
        && let Some(fork_point) = fork_point(repo, pull, &commit)
    {
        for change in unplanned_changes(repo, &fork_point, &commit, &mentions)? {
            if let Some(path) = publishable(&change.path, redaction) {
                unplanned.push(ChangedFile { path, added: change.added, removed: change.removed });
            }
        }
    }
    Some(Work { commit, linked, unplanned })
}

/// A path in which the redactors find nothing. With a part taken out, it would name no file.
fn publishable(path: &str, redaction: &Redaction) -> Option<Redacted> {
    redaction.redact(path).ok().filter(|redacted| **redacted == *path)
}

/// The pull request's head, if this clone has it.
fn known_head(repo: &Repo, pull: &PullRequest) -> Option<String> {
    let head = pull.head.as_deref().filter(|head| head.chars().all(|c| c.is_ascii_hexdigit()))?;
    repo.git(&["rev-parse", "--quiet", "--verify", &format!("{head}^{{commit}}")]).ok()
}

/// The tip of the remote branch of the same name. The upstream will not do: a branch that was
/// made from `origin/main` goes on tracking that.
fn pushed_tip(repo: &Repo, branch: &str) -> Option<String> {
    let mut tips = tips(repo, &[format!("refs/remotes/*/{branch}")]);
    // Remotes that differ leave it open which of them the pull request is from.
    if tips.len() == 1 { tips.pop_first() } else { None }
}

/// The commits of the refs that match any of the patterns.
fn tips(repo: &Repo, patterns: &[String]) -> BTreeSet<String> {
    let mut args = vec!["for-each-ref", "--format=%(objectname)"];
    args.extend(patterns.iter().map(String::as_str));
    repo.git(&args).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// Where the work left its base branch. Every remote's copy of that is asked, because a fork's
/// is often stale. `None` if this clone lacks the branch or, being shallow, the commit.
fn fork_point(repo: &Repo, pull: &PullRequest, commit: &str) -> Option<String> {
    let bases = pull.base.clone().map_or_else(|| repo.default_branches(), |base| vec![base]);
    let tips_in = |folder: &str| {
        tips(repo, &bases.iter().map(|base| format!("{folder}/{base}")).collect::<Vec<_>>())
    };
    let mut base_tips = tips_in("refs/remotes/*");
    if base_tips.is_empty() {
        // A bare clone keeps the remote's branches as its own.
        base_tips = tips_in("refs/heads");
    }
    // The pull request may be from a fork's branch of the same name as its base.
    base_tips.remove(commit);
    let mut args = vec!["merge-base", commit];
    args.extend(base_tips.iter().map(String::as_str));
    repo.git(&args).ok()
}

struct Change {
    path: String,
    renamed_from: Option<String>,
    added: usize,
    removed: usize,
}

/// The changed source files that the plan does not name, largest change first.
fn unplanned_changes(
    repo: &Repo,
    fork_point: &str,
    commit: &str,
    mentions: &Mentions,
) -> Option<Vec<Change>> {
    let numstat = repo.git(&["diff-tree", "-r", "-z", "-M", "--numstat", fork_point, commit]);
    let mut changes = parse_numstat(&numstat.ok()?)?;
    let is_named = |change: &Change| {
        mentions.names(&change.path)
            || change.renamed_from.as_ref().is_some_and(|path| mentions.names(path))
    };
    if !changes.iter().any(is_named) {
        // What is pushed so far is other work than this plan's.
        return Some(Vec::new());
    }
    changes.retain(|change| {
        change.added + change.removed > 0 && paths::is_source(&change.path) && !is_named(change)
    });
    changes.sort_by_key(|change| Reverse(change.added + change.removed));
    let mut unplanned = Vec::new();
    let mut changes = changes.into_iter().peekable();
    while unplanned.len() < MAX_PATHS && changes.peek().is_some() {
        let batch: Vec<_> = changes.by_ref().take(PATHS_PER_COMMAND).collect();
        let marked = marked_as_no_source(repo, commit, &batch)?;
        unplanned.extend(batch.into_iter().filter(|change| !marked.contains(&change.path)));
    }
    unplanned.truncate(MAX_PATHS);
    Some(unplanned)
}

fn parse_numstat(output: &str) -> Option<Vec<Change>> {
    let mut changes = Vec::new();
    let mut records = output.split_terminator('\0');
    while let Some(record) = records.next() {
        let mut fields = record.splitn(3, '\t');
        // A binary file has a dash for each count.
        let added = fields.next()?.parse().unwrap_or(0);
        let removed = fields.next()?.parse().unwrap_or(0);
        let mut path = fields.next()?;
        let mut renamed_from = None;
        if path.is_empty() {
            renamed_from = Some(records.next()?.to_owned());
            path = records.next()?;
        }
        changes.push(Change { path: path.to_owned(), renamed_from, added, removed });
    }
    Some(changes)
}

/// The paths that `.gitattributes` calls generated, vendored or documentation.
fn marked_as_no_source(repo: &Repo, commit: &str, changes: &[Change]) -> Option<HashSet<String>> {
    // Git before 2.43 ignores this setting, and reads the work tree's attributes.
    let tree = format!("attr.tree={commit}");
    let mut args = vec!["-c", &tree, "check-attr", "-z"];
    args.extend(["linguist-generated", "linguist-vendored", "linguist-documentation", "--"]);
    args.extend(changes.iter().map(|change| change.path.as_str()));
    let output = repo.git(&args).ok()?;
    let fields: Vec<_> = output.split('\0').collect();
    let (records, _) = fields.as_chunks();
    let marked = records.iter().filter(|[_, _, value]| matches!(*value, "set" | "true"));
    Some(marked.map(|[path, _, _]| (*path).to_owned()).collect())
}

/// The paths from the root to which the plan's relative links may lead.
fn link_targets(plan: &str) -> BTreeSet<String> {
    let targets = Parser::new(plan).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    let paths = targets.filter_map(|target| Some(FileLink::parse(&target)?.path));
    // Git would refuse the whole list for one of these.
    let is_plain = |path: &String| {
        path.len() <= MAX_PATH_BYTES
            && !path.contains(['\0', ':'])
            && path.split('/').all(|segment| !matches!(segment, "" | ".."))
    };
    paths.filter(is_plain).collect()
}

/// Those of the paths that a commit has, as a file or a folder.
fn existing(repo: &Repo, commit: &str, paths: &BTreeSet<String>) -> Option<BTreeSet<String>> {
    let asked: Vec<_> = paths.iter().take(MAX_PATHS).map(String::as_str).collect();
    let mut found = BTreeSet::new();
    for batch in asked.chunks(PATHS_PER_COMMAND) {
        let command = ["--literal-pathspecs", "ls-tree", "-z", "-t", "--name-only", commit, "--"];
        let listed = repo.git(&[&command, batch].concat()).ok()?;
        found.extend(listed.split('\0').filter(|path| paths.contains(*path)).map(str::to_owned));
    }
    Some(found)
}

#[cfg(test)]
mod tests;
