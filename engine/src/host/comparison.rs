//! Compares a plan with the work that a pull request has got since the plan was made.

mod changes;
mod commits;
mod links;
mod unchanged;

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::Timestamp;

use self::changes::FileTotals;
use self::commits::SincePlan;
use self::unchanged::unchanged;
use crate::git::Repo;
use crate::ledger::{Item, Plan};
use crate::reading::{Mentions, PlanFilePatterns, paths, without_forbidden_files};
use crate::{Agreement, ChangedFile, PullRequest, Redacted, Redaction, Work};

/// A plan that names fewer files does not set out to list them.
const MIN_MENTIONS: usize = 2;
/// A smaller change, such as an import or a renamed call, comes with any work.
const MIN_LINES: usize = 5;
/// A test is listed only if it shrinks by this many lines, and a document if it shrinks or grows so.
const MANY_LINES: usize = 100;
/// The most paths in any one list.
const MAX_PATHS: usize = 200;
/// How many paths or commits one git command is given. Windows allows a command line of 32 KiB.
const ARGUMENTS_PER_COMMAND: usize = 100;

/// A plan, and the pull request whose work it is compared with.
pub struct Comparison<'a> {
    pub repo: &'a Repo,
    /// It may be merged.
    pub pull: &'a PullRequest,
    /// Its pushed tip stands in for an open pull request's head, if this clone lacks that.
    pub branch: Option<&'a str>,
    pub plan: ComparedPlan<'a>,
    /// The other plans on the pull request. Neither their work nor the files that they name are
    /// listed as unplanned.
    pub other_plans: &'a [ComparedPlan<'a>],
    /// The files that hold the plan, from the repository's root, committed or not. They are never
    /// listed, and the plan's links start in the folder of the first.
    pub own_files: &'a [&'a str],
    /// Plan files and the notes beside them are no work, whichever plan they hold.
    pub plan_files: &'a PlanFilePatterns,
    pub redaction: &'a Redaction,
}

/// What a plan says, and what tells its commits from the others.
pub struct ComparedPlan<'a> {
    pub text: &'a str,
    /// When its first version was made. Older commits are not its work.
    pub since: Timestamp,
    /// The commit that was checked out then, or some time later. The changes that it had by `since`
    /// are not the plan's work either, even after a rebase or an amend.
    pub planned_at: Option<&'a str>,
    /// Some commits that are known to hold its work.
    pub commits: &'a [String],
}

impl<'a> ComparedPlan<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let start = plan.start_of_work();
        Self {
            text: plan.text(),
            since: plan.versions().map(Item::at).fold(start.since, Timestamp::min),
            // The start has no commit if the acceptance was reported late.
            planned_at: start.commit.as_deref().or(plan.origin().commit.as_deref()),
            commits: plan.commits(),
        }
    }

    /// The files that it names, other than to forbid a change.
    fn mentions(&self) -> Mentions {
        Mentions::of(&without_forbidden_files(self.text))
    }
}

impl Comparison<'_> {
    /// What a comment says of the work. `None` if the work is not pushed.
    pub fn work(&self) -> Option<Work> {
        let commit = commits::head(self)?;
        let folder = self.own_files.first().and_then(|file| Some(file.rsplit_once('/')?.0));
        let linked = links::existing_targets(self.repo, &commit, self.plan.text, folder);
        let mut work = Work {
            linked: linked.iter().filter_map(|path| self.publishable(path)).collect(),
            folder: folder.and_then(|folder| self.publishable(folder)),
            commit,
            ..Work::default()
        };
        let mentions = self.plan.mentions();
        if mentions.count() >= MIN_MENTIONS
            && let Some(differences) = self.differences(&work.commit, &mentions)
        {
            work.agreement = differences.agreement();
            let file = |change: FileTotals| {
                let path = self.publishable(&change.path)?;
                Some(ChangedFile { path, added: change.added, removed: change.removed })
            };
            work.unplanned = differences.unplanned.into_iter().filter_map(file).collect();
            work.unchanged =
                differences.unchanged.iter().filter_map(|it| self.publishable(it)).collect();
        }
        Some(work)
    }

    /// `None` if there is no work since the plan, or if git cannot tell.
    fn differences(&self, head: &str, mentions: &Mentions) -> Option<Differences> {
        let since_plan = commits::since_plan(self, &self.plan, head)?;
        let mut changes = changes::made_by(self.repo, &since_plan)?;
        changes.retain(|change| !change.names().any(|name| self.own_files.contains(&name)));
        if changes.is_empty() {
            return None;
        }
        let touches_plan = changes.iter().any(|change| change.is_named_in(mentions));
        let mut unchanged = if touches_plan {
            unchanged(self.repo, head, self.plan.text, &changes, self.own_files)?
        } else {
            Vec::new()
        };
        // A plan may tell the agent to tick its boxes.
        unchanged.retain(|path| !self.plan_files.matches(path));
        let own_changes = self.own_changes(head, since_plan, changes)?;
        let unplanned = self.unplanned(head, own_changes, mentions)?;
        Some(Differences { touches_plan, unplanned, unchanged })
    }

    /// All the `changes` since the plan, less those that were made for other plans.
    fn own_changes(
        &self,
        head: &str,
        mut since_plan: SincePlan,
        changes: Vec<FileTotals>,
    ) -> Option<Vec<FileTotals>> {
        let of_others = commits::of_other_plans(self, head);
        if !since_plan.commits.iter().any(|commit| of_others.contains(commit)) {
            return Some(changes);
        }
        since_plan.commits.retain(|commit| !of_others.contains(commit));
        let mut own = changes::made_by(self.repo, &since_plan)?;
        // Another plan's work may have undone a change.
        let lasting: HashSet<_> =
            changes.iter().filter(|it| is_notable(it)).map(|it| &it.path).collect();
        own.retain(|change| lasting.contains(&change.path));
        Some(own)
    }

    /// The changes that no plan names and a reviewer would want to know of, largest first.
    fn unplanned(
        &self,
        head: &str,
        mut changes: Vec<FileTotals>,
        mentions: &Mentions,
    ) -> Option<Vec<FileTotals>> {
        let work = self.plan_files.work_among(changes.iter().map(|change| &change.path));
        let work: HashSet<_> = work.into_iter().map(str::to_owned).collect();
        changes.retain(|change| work.contains(&change.path));
        changes.retain(|change| is_notable(change) && !change.is_named_in(mentions));
        for other in self.other_plans.iter().map(ComparedPlan::mentions) {
            changes.retain(|change| !change.is_named_in(&other));
        }
        changes.sort_by_key(|change| Reverse(change.added + change.removed));
        let mut unplanned = Vec::new();
        for batch in changes.chunks(ARGUMENTS_PER_COMMAND) {
            let marked = marked_as_no_source(self.repo, head, batch)?;
            unplanned.extend(batch.iter().filter(|it| !marked.contains(&it.path)).cloned());
            if unplanned.len() >= MAX_PATHS {
                break;
            }
        }
        unplanned.truncate(MAX_PATHS);
        Some(unplanned)
    }

    /// `None` if the redactors find anything in the path. With a part taken out, it would name no
    /// file.
    fn publishable(&self, path: &str) -> Option<Redacted> {
        self.redaction.redact(path).ok().filter(|redacted| **redacted == *path)
    }
}

struct Differences {
    /// The work changes a file that the plan names.
    touches_plan: bool,
    unplanned: Vec<FileTotals>,
    unchanged: Vec<String>,
}

impl Differences {
    fn agreement(&self) -> Agreement {
        if !self.touches_plan {
            Agreement::None
        } else if self.unplanned.is_empty() && self.unchanged.is_empty() {
            Agreement::Full
        } else {
            Agreement::Partial
        }
    }
}

fn is_notable(change: &FileTotals) -> bool {
    let FileTotals { path, added, removed, .. } = change;
    if paths::is_source(path) {
        added + removed >= MIN_LINES
    } else if paths::is_vendored_or_generated(path) {
        false
    } else if paths::is_test(path) {
        *removed >= added + MANY_LINES
    } else {
        added.abs_diff(*removed) >= MANY_LINES
    }
}

/// The paths that `.gitattributes` calls generated, vendored or documentation.
fn marked_as_no_source(
    repo: &Repo,
    commit: &str,
    changes: &[FileTotals],
) -> Option<HashSet<String>> {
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

#[cfg(test)]
mod tests;
