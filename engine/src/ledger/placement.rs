//! Where a plan belongs. Routing decides that, and the ledger keeps the result.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hold::Hold;
use super::item::Item;
use super::lines::{Changes, Reach};
use super::links::Carrier;
use super::plan::Plan;
use super::verdict::Signal;
use super::{Ledger, is_default};

/// At most this many of a plan's commits are remembered.
const MAX_COMMITS: usize = 20;

/// A work tree at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitLocation {
    /// `None` on a detached HEAD.
    pub branch: Option<String>,
    /// `None` on an unborn branch.
    pub commit: Option<String>,
    /// The name of a linked work tree.
    #[serde(default, skip_serializing_if = "is_default")]
    pub work_tree: Option<String>,
    /// The moment, by the file system's clock. A branch of this name that is made later is
    /// another branch.
    pub since: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_trunk: bool,
    /// The size of the branch's reflog, which tells what came later within the same second.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reflog_bytes: Option<u64>,
    /// The same for the reflog of the work tree's HEAD.
    #[serde(default, skip_serializing_if = "is_default")]
    pub head_log_bytes: Option<u64>,
}

impl GitLocation {
    /// Whether both are on one branch, or on one work tree's detached HEAD.
    pub fn is_at(&self, other: &Self) -> bool {
        self.branch == other.branch && (self.branch.is_some() || self.work_tree == other.work_tree)
    }

    fn is_trunk_or_detached(&self) -> bool {
        self.is_trunk || self.branch.is_none()
    }
}

/// What ties a plan to a branch, or why nothing does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Binding {
    Bound(Route),
    /// Its branch was deleted.
    BranchDeleted,
    /// Its branch was reset, and is used for other work.
    BranchReset,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub clue: Clue,
    /// The branches with its work, the lowest of a stack first. If empty, the plan's origin.
    pub branches: Vec<String>,
    pub progress: Progress,
    /// Whether `branches` are trunks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_trunk: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub merge: Option<Merge>,
}

/// Work that has reached a trunk, perhaps through a pull request that nobody has looked at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Merge {
    /// The first commit on the trunk that has the work.
    pub commit: String,
    /// The branches from which it may have come.
    pub from: Vec<String>,
}

/// The evidence for a route, weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clue {
    /// The user said so.
    User,
    /// The lines that were changed for it.
    Lines,
    /// The user's own commits match what it says.
    Commits,
    /// Its session went on there.
    Session,
    /// It was made there.
    Origin,
}

/// How far a plan's work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    NoCommit,
    Committed,
    /// This is assumed in a clone that keeps no record of its pushes, where only the forge can
    /// tell.
    Pushed,
    /// The work is on the default branch, and on no other.
    Landed,
}

/// All that routing has found out about one plan.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// `None` for a plan that moves no more.
    pub binding: Option<Binding>,
    /// What has reached a trunk, if that holds the plan's work.
    pub merged: Changes,
    pub carriers: Vec<Carrier>,
    /// The commits that hold its work.
    pub commits: Vec<String>,
    /// Those of them that are on a trunk.
    pub on_trunk: Vec<String>,
    /// A pushed commit since the plan changes one of its plan files.
    pub is_file_pushed: bool,
}

impl Route {
    pub fn new(clue: Clue, branches: Vec<String>, progress: Progress) -> Self {
        Self { clue, branches, progress, is_trunk: false, merge: None }
    }
}

impl Binding {
    /// The plan stays at its origin.
    pub fn at_origin(clue: Clue) -> Self {
        Self::Bound(Route::new(clue, Vec::new(), Progress::NoCommit))
    }
}

impl Default for Binding {
    fn default() -> Self {
        Self::at_origin(Clue::Origin)
    }
}

impl Plan {
    pub fn origin(&self) -> &GitLocation {
        &self.origin
    }

    pub fn binding(&self) -> &Binding {
        &self.binding
    }

    pub fn route(&self) -> Option<&Route> {
        match &self.binding {
            Binding::Bound(route) => Some(route),
            _ => None,
        }
    }

    /// The branch under which it is listed.
    pub fn branch(&self) -> Option<&str> {
        self.branches().next()
    }

    /// The branches on whose pull request it may go, best first.
    pub fn branches(&self) -> impl Iterator<Item = &str> {
        let followed = self.route().map_or(&[][..], |route| &route.branches);
        let origin = if followed.is_empty() { self.origin.branch.as_deref() } else { None };
        followed.iter().map(String::as_str).chain(origin)
    }

    /// The branches whose pull requests may get it, or a link to it.
    pub fn branches_of_interest(&self) -> impl Iterator<Item = &str> {
        self.branches().chain(self.work.carriers.iter().map(|carrier| carrier.branch.as_str()))
    }

    /// Whether it is this location's, and not that of an earlier branch of the same name.
    pub fn is_at(&self, location: &GitLocation) -> bool {
        if matches!(self.binding, Binding::BranchDeleted | Binding::BranchReset) {
            return false;
        }
        match self.branch() {
            Some(branch) => location.branch.as_deref() == Some(branch),
            None => self.origin.is_at(location),
        }
    }

    /// Whether it is where unrelated plans lie side by side: on a trunk or a detached HEAD.
    pub fn is_on_trunk(&self) -> bool {
        match self.route().filter(|route| !route.branches.is_empty()) {
            Some(route) => route.is_trunk,
            None => self.origin.is_trunk_or_detached(),
        }
    }

    pub fn progress(&self) -> Progress {
        self.route().map_or(Progress::NoCommit, |route| route.progress)
    }

    pub fn merge(&self) -> Option<&Merge> {
        self.route()?.merge.as_ref()
    }

    pub fn is_placed_by_user(&self) -> bool {
        self.route().is_some_and(|route| route.clue == Clue::User)
    }

    /// The version whose place routing may still change.
    pub fn movable_version(&self) -> Option<&Item> {
        let version = self.latest()?;
        // A sink without pull requests, such as a chat, may have posted a plan that still waits on
        // a trunk.
        let has_settled =
            version.is_pinned() || (version.is_posted() && !self.origin.is_trunk_or_detached());
        let is_movable = version.text().is_some() && !has_settled && !self.is_placed_by_user();
        is_movable.then_some(version)
    }

    /// Whether routing follows the plan's work, because the plan may still move or earn a link.
    pub fn is_followed(&self) -> bool {
        self.movable_version().is_some() || self.lines().has_live()
    }

    /// Whether any version is on a pull request, or may be.
    pub fn is_pinned(&self) -> bool {
        self.versions().any(Item::is_pinned)
    }

    /// Starts the plan anew at a location.
    pub(super) fn relocate(&mut self, location: GitLocation, clue: Clue) {
        self.origin = location;
        self.binding = Binding::at_origin(clue);
        self.declined_by.clear();
        self.work.visits.clear();
        self.work.is_origin_deleted = false;
    }
}

impl Ledger {
    /// Every location whose branch routing should follow through renames.
    pub fn locations(&self) -> impl Iterator<Item = &GitLocation> {
        let of_plans = self.plans.iter().filter(|plan| plan.binding != Binding::BranchDeleted);
        of_plans.map(|plan| &plan.origin).chain(&self.held_branches)
    }

    /// The branch of a location has been given another name.
    pub fn rename_branch(&mut self, old: &GitLocation, name: &str, is_trunk: bool) {
        let origins = self.plans.iter_mut().map(|plan| &mut plan.origin);
        for location in origins.chain(&mut self.held_branches).filter(|it| *it == old) {
            location.branch = Some(name.to_owned());
            location.is_trunk = is_trunk;
        }
        for plan in &mut self.plans {
            if old.branch.as_ref().is_some_and(|old| plan.work.done_on.remove(old)) {
                plan.work.done_on.insert(name.to_owned());
            }
        }
        self.apply_branch_holds(|plan| plan.branches().any(|branch| branch == name));
    }

    /// Records that a location's branch is gone. A new branch of that name does not get its plans.
    pub fn delete_branch(&mut self, old: &GitLocation) {
        self.held_branches.retain(|location| location != old);
        for plan in self.plans.iter_mut().filter(|plan| plan.origin == *old) {
            plan.work.is_origin_deleted = true;
            plan.work.done_on.retain(|branch| Some(branch) != old.branch.as_ref());
            if plan.route().is_none_or(|it| it.branches.is_empty() && it.merge.is_none()) {
                plan.binding = Binding::BranchDeleted;
            }
        }
    }

    /// Whether routing has seen these very branches and plans.
    pub fn is_routed_for(&self, fingerprint: &str) -> bool {
        self.routed_for == fingerprint
    }

    pub fn note_routed_for(&mut self, fingerprint: String) {
        self.routed_for = fingerprint;
    }

    /// Takes routing's result for a version, unless its plan has been put elsewhere or revised
    /// since routing looked at it.
    pub fn place(&mut self, version: &str, origin: &GitLocation, placement: Placement) {
        let Some(plan) = self.plan_mut(version) else { return };
        let is_latest = plan.latest().is_some_and(|latest| latest.id == version);
        if !is_latest || plan.origin.since != origin.since {
            return;
        }
        let is_movable = plan.movable_version().is_some();
        if is_movable {
            // What looked like a merge may have been a commit by accident, and be undone by now.
            plan.work.lines = plan.work.lines.all_local();
            plan.work.on_trunk.clear();
        }
        plan.work.lines.advance(&placement.merged, Reach::UsedUp);
        let commits = &mut plan.work.commits;
        commits.retain(|commit| !placement.commits.contains(commit));
        commits.extend(placement.commits);
        commits.drain(..commits.len().saturating_sub(MAX_COMMITS));
        plan.work.on_trunk.extend(placement.on_trunk);
        plan.work.on_trunk.retain(|commit| commits.contains(commit));
        if placement.is_file_pushed {
            // Delivery looks again whether the pull request has it.
            plan.remove_hold(Hold::FileNotCommitted);
        }
        plan.set_carriers(placement.carriers);
        if let Some(binding) = placement.binding.filter(|it| is_movable && *it != plan.binding) {
            self.bind(version, binding);
        }
    }

    fn bind(&mut self, version: &str, binding: Binding) {
        let Some(plan) = self.plan_mut(version) else { return };
        let is_elsewhere = |route: &Route| {
            route.branches.first().is_some_and(|first| Some(first) != plan.origin.branch.as_ref())
        };
        if matches!(&binding, Binding::Bound(route) if is_elsewhere(route))
            && let Some(unsent) = plan.split_off_unsent()
        {
            self.plans.push(unsent);
        }
        let Some((index, position)) = self.locate(version) else { return };
        let plan = &mut self.plans[index];
        plan.binding = binding;
        plan.declined_by.clear();
        // Matching commits accept a plan file: it has no dialog, and another session may build it.
        if plan.is_plan_file() && plan.route().is_some_and(|route| route.clue == Clue::Commits) {
            plan.items[position].take_signal(Signal::CarriedOut);
        }
        self.apply_branch_holds(|plan| plan.contains(version));
    }

    /// Records that a sink has no target for this item's plan. The sink is asked again once the
    /// plan moves.
    pub fn decline(&mut self, id: &str, sink: &str) {
        let Some(Plan { declined_by, .. }) = self.plan_mut(id) else { return };
        if !declined_by.iter().any(|name| name == sink) {
            declined_by.push(sink.to_owned());
        }
    }
}
