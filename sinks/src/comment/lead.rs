//! The lines that say where else a plan stands: in an earlier comment, in files, or on another
//! pull request.

use plan_to_git_engine::{Entry, Posted, Redacted};

use super::decisions::are_all_during_work;
use super::wording::{
    CARRYING_OUT, CHANGES_SINCE, COMMITTED_AS, MORE_WORK_ON, REPLACES, RETURNS_TO, REVISION,
    STAYS_AS_IN,
};
use super::writer::Writer;
use super::{MAX_NAME, one_line};
use crate::markdown::link_destination;

/// The most files of one plan that are named. With this many, the lead still fits any comment.
const MAX_FILES: usize = 40;

/// How the entry relates to what was posted before.
pub fn earlier_version(entry: &Entry, diff: Option<&str>) -> String {
    if let (Some(_), Some(earlier)) = (&entry.plan, &entry.returns_to) {
        return format!("{RETURNS_TO}{}.", link(earlier));
    }
    let Some(previous) = &entry.previous else { return String::new() };
    let last = link(previous);
    // The earlier comment may hold several plans.
    let title = previous.text.as_ref().map(|text| format!(" of “{}”", one_line(&text.title())));
    match (&entry.plan, diff) {
        (Some(_), Some(diff)) => format!("{CHANGES_SINCE}{last}:\n\n{diff}"),
        (Some(_), None) => format!("{REPLACES}{last}."),
        (None, _) if are_all_during_work(entry) => {
            format!("{CARRYING_OUT}{last}{}:", title.as_deref().unwrap_or(" of the plan"))
        }
        (None, _) => format!("{STAYS_AS_IN}{last}{}.", title.unwrap_or_default()),
    }
}

fn link(posted: &Posted) -> String {
    match posted.url.as_ref().filter(|url| url.len() <= 2 * MAX_NAME) {
        Some(url) => format!("[{REVISION}{}]({})", posted.revision, link_destination(url)),
        None => format!("{REVISION}{}", posted.revision),
    }
}

/// The files that hold the plan.
pub fn files(paths: &[Redacted], writer: &Writer) -> String {
    match paths {
        [] => String::new(),
        [path] => format!("{COMMITTED_AS} {}.", writer.file(path)),
        _ => {
            let items: Vec<_> = paths.iter().map(|path| writer.file(path)).collect();
            format!("{COMMITTED_AS}:\n\n{}", super::list(&items, MAX_FILES))
        }
    }
}

/// All that a later pull request with the plan's work gets.
pub fn other_pull_request(url: &str, title: &str) -> String {
    format!("{MORE_WORK_ON}({}): {title}", link_destination(url))
}
