//! Chooses the commits of a pull request that were made for a plan.

use std::collections::BTreeSet;

use super::{ComparedPlan, Comparison};
use crate::git::Repo;

/// A branch with more commits than this is not compared.
const MAX_COMMITS: usize = 1_000;

/// The commits since a plan, oldest first.
pub struct SincePlan {
    pub commits: Vec<String>,
    /// Commits from before the plan that the pull request does not have. After a rebase, an amend
    /// or a squash, their lines are in `commits`.
    pub rewritten: Vec<String>,
}

struct AuthoredCommit {
    id: String,
    /// In seconds. A rebase or an amend keeps it.
    authored_at: i64,
    author: String,
}

/// The last commit of the pull request that this clone has.
pub fn head(comparison: &Comparison) -> Option<String> {
    let Comparison { repo, pull, branch, .. } = comparison;
    let known = pull.head.as_deref().and_then(|head| verified(repo, head));
    // The branch of a closed pull request may hold other work by now.
    if known.is_some() || pull.is_closed {
        return known;
    }
    // The upstream will not do: a branch that was made from `origin/main` goes on tracking that.
    let mut tips = tips(repo, &[format!("refs/remotes/*/{}", (*branch)?)]);
    // Remotes that differ leave it open which of them the pull request is from.
    if tips.len() == 1 { tips.pop_first() } else { None }
}

/// `None` if this clone lacks the base branch.
pub fn since_plan(comparison: &Comparison, plan: &ComparedPlan, head: &str) -> Option<SincePlan> {
    let repo = comparison.repo;
    let since = plan.since.as_second();
    let planned_at = last_before(repo, plan);
    let tips = base_tips(comparison);
    if tips.is_empty() {
        return None;
    }
    let bases: Vec<_> = tips.iter().filter_map(|tip| before_merge(repo, tip, head)).collect();
    let mut rewritten = Vec::new();
    if let Some(planned_at) = &planned_at {
        let known: Vec<_> = tips.iter().map(String::as_str).chain([head]).collect();
        rewritten = list(repo, planned_at, &known, &[]).unwrap_or_default();
    }
    let excluded: Vec<_> = bases.iter().chain(&planned_at).map(String::as_str).collect();
    let mut commits = if bases.is_empty() {
        // After a fast-forward, only dates and authors tell the pull request from its base.
        let mut commits = list(repo, head, &excluded, &[&format!("--max-age={since}")])?;
        let author = commits.last()?.author.clone();
        commits.retain(|commit| commit.author == author);
        commits
    } else {
        list(repo, head, &excluded, &[])?
    };
    let may_be_amended = |at| rewritten.iter().any(|old| old.authored_at == at);
    commits.retain(|commit| commit.authored_at >= since || may_be_amended(commit.authored_at));
    let ids = |commits: Vec<AuthoredCommit>| commits.into_iter().map(|commit| commit.id).collect();
    Some(SincePlan { commits: ids(commits), rewritten: ids(rewritten) })
}

/// The commits that hold another plan's work, and all those since the next plan was made. One that
/// holds this plan's work is never among them.
pub fn of_other_plans(comparison: &Comparison, head: &str) -> BTreeSet<String> {
    let Comparison { plan, other_plans, .. } = comparison;
    let later = other_plans.iter().filter(|other| other.since > plan.since);
    let next = later.min_by_key(|other| other.since);
    let since_next = next.and_then(|next| since_plan(comparison, next, head));
    let known = other_plans.iter().flat_map(|other| other.commits).cloned();
    let commits = since_next.into_iter().flat_map(|since| since.commits).chain(known);
    commits.filter(|commit| !plan.commits.contains(commit)).collect()
}

/// The last commit from before a plan. Its `planned_at` may lie on top of its work, as that of a
/// revision does, and dates cannot tell within one second.
fn last_before(repo: &Repo, plan: &ComparedPlan) -> Option<String> {
    let start = verified(repo, plan.planned_at?)?;
    let limit = format!("--max-count={MAX_COMMITS}");
    let commits = rev_list(repo, &["--first-parent", &limit, &start])?;
    let below_work = commits.rsplit(|commit| plan.commits.contains(&commit.id)).next()?;
    let last = below_work.iter().find(|commit| commit.authored_at <= plan.since.as_second())?;
    Some(last.id.clone())
}

/// Every remote's copy of the base branch, because a fork's is often stale.
fn base_tips(Comparison { repo, pull, .. }: &Comparison) -> BTreeSet<String> {
    let trunks = repo.trunks();
    let bases = pull.base.as_deref().map_or_else(|| trunks.defaults(), |base| vec![base]);
    let tips_in = |folder: &str| {
        tips(repo, &bases.iter().map(|base| format!("{folder}/{base}")).collect::<Vec<_>>())
    };
    let remote_tips = tips_in("refs/remotes/*");
    // A bare clone keeps the remote's branches as its own.
    if remote_tips.is_empty() { tips_in("refs/heads") } else { remote_tips }
}

/// The base branch at `tip` as it was before `head` was merged into it. `None` if `head` is on
/// the branch's own line, as after a fast-forward.
fn before_merge(repo: &Repo, tip: &str, head: &str) -> Option<String> {
    if repo.is_ancestor(head, tip) != Some(true) {
        return Some(tip.to_owned());
    }
    let range = format!("{head}..{tip}");
    let descendants = repo.git(&["rev-list", "--ancestry-path", &range]).ok()?;
    let descendants: BTreeSet<_> = descendants.lines().collect();
    let own_line = repo.git(&["rev-list", "--first-parent", "--parents", &range]).ok()?;
    let commits = own_line.lines().filter_map(|line| line.split_once(' '));
    let (_, parents) = commits.take_while(|(id, _)| descendants.contains(id)).last()?;
    parents.split(' ').next().filter(|first| *first != head).map(str::to_owned)
}

/// The commits that `tip` has and the `excluded` lack, oldest first. Merges are left out, and so
/// is a shallow clone's first commit, which seems to add every file.
fn list(
    repo: &Repo,
    tip: &str,
    excluded: &[&str],
    options: &[&str],
) -> Option<Vec<AuthoredCommit>> {
    let limit = format!("--max-count={}", MAX_COMMITS + 1);
    let order = ["--reverse", "--topo-order", "--min-parents=1", "--max-parents=1", &limit];
    let commits = rev_list(repo, &[&order, options, &[tip, "--not"], excluded].concat())?;
    (commits.len() <= MAX_COMMITS).then_some(commits)
}

fn rev_list(repo: &Repo, args: &[&str]) -> Option<Vec<AuthoredCommit>> {
    let output = repo.git(&[&["rev-list", "--format=%H %at %ae"], args, &["--"]].concat()).ok()?;
    let commit = |line: &str| {
        let (id, rest) = line.split_once(' ')?;
        let (time, author) = rest.split_once(' ').unwrap_or((rest, ""));
        Some(AuthoredCommit {
            id: id.into(),
            authored_at: time.parse().ok()?,
            author: author.into(),
        })
    };
    Some(output.lines().filter(|line| !line.starts_with("commit ")).filter_map(commit).collect())
}

/// A commit's id in full, if this clone has the commit.
fn verified(repo: &Repo, id: &str) -> Option<String> {
    if !id.chars().all(|c| c.is_ascii_hexdigit()) {
        return None;
    }
    repo.git(&["rev-parse", "--quiet", "--verify", &format!("{id}^{{commit}}")]).ok()
}

/// The commits of the refs that match any of the patterns.
fn tips(repo: &Repo, patterns: &[String]) -> BTreeSet<String> {
    let mut args = vec!["for-each-ref", "--format=%(objectname)"];
    args.extend(patterns.iter().map(String::as_str));
    repo.git(&args).unwrap_or_default().lines().map(str::to_owned).collect()
}
