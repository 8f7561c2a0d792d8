//! Where a plan belongs. Routing decides that, and the ledger keeps the result.

use jiff::Timestamp;

use super::Ledger;
use super::hold::Hold;
use super::item::Item;
use super::plan::Plan;

/// A work tree at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitLocation {
    /// `None` on a detached HEAD.
    pub branch: Option<String>,
    /// `None` on an unborn branch.
    pub commit: Option<String>,
    /// The name of a linked work tree.
    pub work_tree: Option<String>,
    /// The moment, by the file system's clock. A branch of this name that is made later is
    /// another branch.
    pub since: Timestamp,
}

impl GitLocation {
    /// Whether both are on one branch, or on one work tree's detached HEAD.
    pub fn is_at(&self, other: &Self) -> bool {
        self.branch == other.branch && (self.branch.is_some() || self.work_tree == other.work_tree)
    }
}

/// Whether a branch has one of the usual names for those that others start from and return to.
pub fn is_usual_trunk(branch: &str) -> bool {
    let names = ["main", "master", "trunk", "dev", "devel", "develop", "development", "staging"];
    names.contains(&branch)
}

/// What ties a plan to a branch, or why nothing does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    Bound(Route),
    /// Each of these branches may hold its work.
    Unclear(Vec<String>),
    /// Its work was merged before it could be posted.
    Merged,
    /// Its branch was deleted.
    BranchDeleted,
    /// Its branch was reset, and is used for other work.
    BranchReset,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub clue: Clue,
    /// The branches with its work, the lowest of a stack first. If empty, the plan's origin.
    pub branches: Vec<String>,
    pub progress: Progress,
}

/// The evidence for a route, weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    /// The user said so.
    User,
    /// The files that changed while a session carried it out.
    Files,
    /// The user's own commits match what it says.
    Commits,
    /// Its session went on there.
    Session,
    /// It was made there.
    Origin,
}

/// How far a plan's work has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    NoCommit,
    Committed,
    /// This clone keeps no record of its pushes. The work is in this commit.
    MaybePushed(String),
    Pushed,
    /// It was pushed straight to the default branch.
    Landed,
}

impl Binding {
    /// The plan stays at its origin.
    pub fn at_origin(clue: Clue) -> Self {
        Self::Bound(Route { clue, branches: Vec::new(), progress: Progress::NoCommit })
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

    /// The version whose place routing may still change.
    pub fn movable_version(&self) -> Option<&Item> {
        let is_chosen = self.route().is_some_and(|route| route.clue == Clue::User);
        let version = self.latest()?;
        // A chat may have it while it still waits on a trunk for its branch's pull request.
        let is_on_trunk = self.origin.branch.as_deref().is_none_or(is_usual_trunk);
        let has_settled = version.is_pinned() || (version.is_posted() && !is_on_trunk);
        let is_movable = version.text().is_some() && !has_settled && !is_chosen;
        is_movable.then_some(version)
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
    pub fn rename_branch(&mut self, old: &GitLocation, name: &str) {
        let origins = self.plans.iter_mut().map(|plan| &mut plan.origin);
        for location in origins.chain(&mut self.held_branches).filter(|it| *it == old) {
            location.branch = Some(name.to_owned());
        }
    }

    /// The branch of a location is gone. Its name may come back, but not with these plans.
    pub fn delete_branch(&mut self, old: &GitLocation) {
        self.held_branches.retain(|location| location != old);
        for plan in self.plans.iter_mut().filter(|plan| plan.origin == *old) {
            plan.work.is_origin_deleted = true;
            if plan.route().is_none_or(|route| route.branches.is_empty()) {
                plan.binding = Binding::BranchDeleted;
            }
        }
    }

    /// Takes routing's result for a version. It is ignored if the plan has been put elsewhere or
    /// posted since routing looked at it.
    pub fn bind(&mut self, version: &str, origin: &GitLocation, binding: Binding) {
        let Some((mut index, _)) = self.locate(version) else { return };
        let plan = &mut self.plans[index];
        let is_current = plan.movable_version().is_some_and(|movable| movable.id == version);
        if !is_current || plan.origin.since != origin.since || plan.binding == binding {
            return;
        }
        let is_elsewhere = |route: &Route| route.branches.first() != plan.origin.branch.as_ref();
        if let Binding::Bound(route) = &binding
            && !route.branches.is_empty()
            && is_elsewhere(route)
            && let Some(unsent) = plan.split_off_unsent()
        {
            index = self.plans.len();
            self.plans.push(unsent);
        }
        let plan = &mut self.plans[index];
        plan.binding = binding;
        plan.declined_by.clear();
        self.apply_branch_hold(index);
    }

    /// Holds what a plan has yet to send, if the user holds its branch.
    pub(super) fn apply_branch_hold(&mut self, index: usize) {
        let plan = &mut self.plans[index];
        if self.held_branches.iter().any(|held| plan.may_go_to(held)) {
            let unsent = plan.items.iter_mut().filter(|item| !item.is_posted());
            unsent.for_each(|item| item.add_hold(Hold::User));
        }
    }

    /// Whether the user holds all that this branch gets.
    pub fn holds_branch(&self, location: &GitLocation) -> bool {
        self.held_branches.iter().any(|held| held.is_at(location))
    }

    /// A sink has no place for this item's plan where it is now.
    pub fn decline(&mut self, id: &str, sink: &str) {
        let Some((index, _)) = self.locate(id) else { return };
        let declined_by = &mut self.plans[index].declined_by;
        if !declined_by.iter().any(|name| name == sink) {
            declined_by.push(sink.to_owned());
        }
    }
}
