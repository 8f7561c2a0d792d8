//! Finds out which of a plan's links lead to a file.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Parser, Tag};

use super::{ARGUMENTS_PER_COMMAND, MAX_PATHS};
use crate::FileLink;
use crate::git::Repo;

const MAX_PATH_BYTES: usize = 1024;

/// The files and folders of `commit` to which the links of a plan in `folder` may lead.
pub fn existing_targets(
    repo: &Repo,
    commit: &str,
    plan: &str,
    folder: Option<&str>,
) -> BTreeSet<String> {
    let targets = targets(plan, folder);
    let asked: Vec<_> = targets.iter().take(MAX_PATHS).map(String::as_str).collect();
    let mut found = BTreeSet::new();
    for batch in asked.chunks(ARGUMENTS_PER_COMMAND) {
        let command = ["--literal-pathspecs", "ls-tree", "-z", "-t", "--name-only", commit, "--"];
        let listed = repo.git(&[&command, batch].concat()).unwrap_or_default();
        found.extend(listed.split('\0').filter(|path| targets.contains(*path)).map(str::to_owned));
    }
    found
}

fn targets(plan: &str, folder: Option<&str>) -> BTreeSet<String> {
    let destinations = Parser::new(plan).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    let links = destinations.flat_map(|destination| FileLink::readings(&destination, folder));
    // Git would refuse the whole list for one of these.
    let is_plain = |path: &String| {
        !path.is_empty() && path.len() <= MAX_PATH_BYTES && !path.contains(['\0', ':'])
    };
    links.map(|link| link.path).filter(is_plain).collect()
}
