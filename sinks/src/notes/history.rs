//! Takes retracted text out of the history of the notes, so that a later push cannot publish it.

use plan_to_git_engine::Result;

use super::NOTES;
use crate::forge::Git;

/// Replaces the commits since these entries were first written by one commit with the notes as
/// they are now. It leaves a history alone that is known to be shared, since the next push would
/// then be refused.
pub fn forget(git: &Git, keys: &[String]) -> Result<()> {
    let Ok(tip) = git.run(&["rev-parse", "--quiet", "--verify", NOTES]) else { return Ok(()) };
    let tip = tip.trim();
    let Some(first) = first_with(git, tip, keys)? else { return Ok(()) };
    if is_shared(git, &first, tip)? {
        return Ok(());
    }
    let base = git.run(&["rev-parse", &format!("{first}^@")])?;
    let tree = format!("{tip}^{{tree}}");
    let mut commit = vec!["commit-tree", "--no-gpg-sign", "-m", "Notes after a retraction", &tree];
    commit.extend(base.lines().flat_map(|parent| ["-p", parent]));
    git.run(&["update-ref", NOTES, git.run(&commit)?.trim(), tip])?;
    // It fails only if the ref keeps no log.
    let _ = git.run(&["reflog", "expire", "--expire-unreachable=now", NOTES]);
    Ok(())
}

/// The oldest commit that wrote one of these entries.
fn first_with(git: &Git, tip: &str, keys: &[String]) -> Result<Option<String>> {
    let is_key = |key: &&str| !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric());
    let keys: Vec<_> = keys.iter().map(String::as_str).filter(is_key).collect();
    if keys.is_empty() {
        return Ok(None);
    }
    let marker = format!("-G^<!-- plan-to-git ({}) -->", keys.join("|"));
    let log = ["log", "--topo-order", "--no-show-signature", "--format=%H", &marker, tip, "--"];
    Ok(git.run(&log)?.lines().last().map(str::to_owned))
}

/// Whether another ref has the first commit, or anybody else's work has been built on it.
fn is_shared(git: &Git, first: &str, tip: &str) -> Result<bool> {
    let holders = git.run(&["for-each-ref", "--format=%(refname)", "--contains", first])?;
    let user = git.run(&["var", "GIT_COMMITTER_IDENT"])?;
    let since = format!("^{first}^@");
    let log =
        git.run(&["log", "--no-show-signature", "--format=<%ce>%x00%P", tip, &since, "--"])?;
    let is_own = |commit: &str| {
        commit
            .split_once('\0')
            .is_some_and(|(email, parents)| user.contains(email) && !parents.contains(' '))
    };
    Ok(holders.lines().any(|name| name != NOTES) || !log.lines().all(is_own))
}
