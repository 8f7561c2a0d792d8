//! Says where in git a past event took place.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::reader::{EventOrigin, UnplacedSession};
use crate::Trunks;
use crate::git::Repo;
use crate::git::reflogs::{PastHead, Reflogs};
use crate::ledger::{GitLocation, SessionSteps, Step, StepKind};

pub struct EventLocator<'a> {
    reflogs: &'a Reflogs,
    here: &'a GitLocation,
    trunks: Trunks,
    /// The session that is being placed began in one of this clone's work trees.
    has_begun_here: bool,
    trees: HashMap<PathBuf, Option<Repo>>,
    /// Other clones of this repository, by their git directory.
    clones: HashMap<PathBuf, Reflogs>,
    own_folders: HashMap<PathBuf, bool>,
    /// By the folder and the branch that an agent recorded.
    stale_branches: HashMap<(PathBuf, Option<String>), bool>,
}

struct LocatedStep {
    kind: StepKind,
    plan_mode: bool,
    at: Timestamp,
    /// `None` on a branch that has been deleted.
    location: Option<GitLocation>,
}

impl<'a> EventLocator<'a> {
    pub fn new(reflogs: &'a Reflogs, here: &'a GitLocation) -> Self {
        let trunks = reflogs.repo.trunks();
        Self {
            reflogs,
            here,
            trunks,
            has_begun_here: false,
            trees: HashMap::new(),
            clones: HashMap::new(),
            own_folders: HashMap::new(),
            stale_branches: HashMap::new(),
        }
    }

    /// The steps that are here, or could follow the work here.
    pub fn place(mut self, mut sessions: Vec<UnplacedSession>) -> Vec<SessionSteps> {
        sessions.sort_by_cached_key(|it| {
            (it.steps.first().map(|(origin, _)| origin.at), it.session.clone())
        });
        let all_steps = sessions.iter().flat_map(|session| &session.steps);
        let standing: HashSet<_> = all_steps.filter_map(|(_, step)| step.hash()).collect();
        let place = |UnplacedSession { agent, session, cwd, steps }| {
            self.has_begun_here = cwd.is_some_and(|cwd| self.is_in_this_clone(&cwd));
            let steps = self.place_steps(steps, &standing);
            SessionSteps { agent, session, steps, ..SessionSteps::default() }
        };
        sessions.into_iter().map(place).collect()
    }

    /// `standing` has the hashes of the texts in turns that were not taken back.
    fn place_steps(
        &mut self,
        unplaced: Vec<(EventOrigin, StepKind)>,
        standing: &HashSet<String>,
    ) -> Vec<Step> {
        let located = self.locate_steps(unplaced);
        let is_here =
            |step: &LocatedStep| step.location.as_ref().is_some_and(|it| it.is_at(self.here));
        let last_here = located.iter().rposition(is_here);

        let mut steps = Vec::new();
        let mut has_passed_deleted_branch = false;
        for (position, step) in located.into_iter().enumerate() {
            let LocatedStep { kind, plan_mode, at, location } = step;
            let comes_here = last_here.is_some_and(|last| position <= last);
            let is_nearby =
                location.as_ref().is_some_and(|it| comes_here || self.is_starting_point(it));
            has_passed_deleted_branch = match kind {
                StepKind::Plan(_) => false,
                _ => has_passed_deleted_branch || location.is_none(),
            };
            let kind = match kind {
                StepKind::Plan(_) if !is_nearby => StepKind::PlanElsewhere,
                StepKind::Decision { .. } if !is_nearby => continue,
                StepKind::Withdraw(hash) if standing.contains(&hash) => continue,
                kind => kind,
            };
            // The plan's work may have been on that branch, so later ones do not count as visits.
            let location = if has_passed_deleted_branch && matches!(kind, StepKind::TurnEnd { .. })
            {
                None
            } else {
                location
            };
            let nowhere = || GitLocation { since: at, ..GitLocation::default() };
            let location = location.unwrap_or_else(nowhere);
            steps.push(Step { kind, plan_mode, at, happened_at: None, location });
        }
        steps
    }

    fn locate_steps(&mut self, unplaced: Vec<(EventOrigin, StepKind)>) -> Vec<LocatedStep> {
        let mut located = Vec::new();
        for (origin, kind) in unplaced {
            let plan_mode = origin.plan_mode;
            let mut location = self.locate(&origin, origin.at);
            located.push(LocatedStep {
                kind,
                plan_mode,
                at: origin.at,
                location: location.clone(),
            });
            // Of further turns, only those on another branch tell anything.
            for &at in &origin.repeats {
                let next = self.locate(&origin, at);
                if next.as_ref().map(|it| &it.branch) != location.as_ref().map(|it| &it.branch) {
                    let kind = StepKind::TurnEnd { used_tools: true };
                    located.push(LocatedStep { kind, plan_mode, at, location: next.clone() });
                }
                location = next;
            }
        }
        located
    }

    /// Whether people plan there and branch afterwards.
    fn is_starting_point(&self, location: &GitLocation) -> bool {
        let is_recorded = location.commit.is_some();
        is_recorded && location.branch.as_deref().is_none_or(|it| self.trunks.contains(it))
    }

    /// `None` for a branch that has been deleted.
    fn locate(&mut self, origin: &EventOrigin, at: Timestamp) -> Option<GitLocation> {
        let tree = self.trees.entry(origin.cwd.clone()).or_insert_with(|| tree_of(&origin.cwd));
        let Some(tree) = tree else {
            let is_stale = self.has_begun_here && self.was_checked_out_elsewhere(origin, at);
            return if is_stale { None } else { self.as_recorded(origin, at) };
        };
        let is_ours = tree.common_dir == self.reflogs.repo.common_dir;
        let reflogs = if is_ours {
            self.reflogs
        } else {
            self.clones.entry(tree.common_dir.clone()).or_insert_with(|| Reflogs::new(tree.clone()))
        };
        let work_tree = tree.work_tree_id();
        let (branch, commit) = match reflogs.head_at(tree, at, origin.branch.as_deref()) {
            None => return self.as_recorded(origin, at),
            Some(PastHead::Deleted) => return None,
            Some(PastHead::Detached { commit }) => (None, commit),
            Some(PastHead::Branch { name, commit }) => (Some(name), commit),
        };
        if !is_ours {
            return self.by_name(branch.as_deref(), Some(commit));
        }
        let is_trunk = branch.as_ref().is_some_and(|branch| self.trunks.contains(branch));
        Some(GitLocation {
            branch,
            commit: Some(commit),
            work_tree,
            since: at,
            is_trunk,
            ..GitLocation::default()
        })
    }

    /// Whether a folder is, or was, in one of this clone's work trees.
    fn is_in_this_clone(&mut self, folder: &Path) -> bool {
        let Some(existing) = folder.ancestors().find(|it| it.is_dir()) else { return false };
        let is_ours = || {
            Repo::around(existing, &[])
                .is_some_and(|it| it.common_dir == self.reflogs.repo.common_dir)
        };
        *self.own_folders.entry(existing.to_owned()).or_insert_with(is_ours)
    }

    /// Whether the branch that an agent recorded for a folder that is gone was checked out in another
    /// work tree then. Git lets only one have it, so the agent had not noticed that it had moved.
    fn was_checked_out_elsewhere(&mut self, origin: &EventOrigin, at: Timestamp) -> bool {
        let recorded = origin.branch.as_deref();
        let reflogs = self.reflogs;
        let had_it = |tree: &Repo| match reflogs.head_at(tree, at, recorded) {
            Some(PastHead::Branch { name, commit }) if Some(&*name) == recorded => {
                // The folder may simply have been one of that tree's own.
                let folder = tree.relative(&origin.cwd);
                !folder.is_some_and(|it| tree.files_at(&commit, &it).is_ok_and(|it| !it.is_empty()))
            }
            _ => false,
        };
        let ask = || reflogs.repo.work_trees().iter().any(had_it);
        *self.stale_branches.entry((origin.cwd.clone(), origin.branch.clone())).or_insert_with(ask)
    }

    /// The branch that the agent recorded, for a work tree without a reflog. `None` if this clone
    /// existed at the time, and made its branch of that name only later.
    fn as_recorded(&self, origin: &EventOrigin, at: Timestamp) -> Option<GitLocation> {
        let branch = origin.branch.as_deref().and_then(|name| self.reflogs.branch(name));
        let born = branch.filter(|it| !it.is_checkout()).and_then(|it| Some(it.birth()?.0.at));
        let cloned = self.reflogs.head_log(None).first().map(|entry| entry.at);
        let is_namesake = cloned.is_some_and(|it| it <= at)
            && born.is_some_and(|it| it.as_second() > at.as_second());
        if is_namesake { None } else { self.by_name(origin.branch.as_deref(), None) }
    }

    /// A location that is known by its branch's name alone, then or now.
    fn by_name(&self, name: Option<&str>, commit: Option<String>) -> Option<GitLocation> {
        let name = name?;
        let current = self.here.branch.as_deref().and_then(|branch| self.reflogs.branch(branch));
        let is_renamed = self.reflogs.branch(name).is_none()
            && current.is_some_and(|it| it.names().any(|old| old == name));
        let branch = if is_renamed { self.here.branch.clone() } else { Some(name.to_owned()) };
        let is_trunk = self.trunks.contains(name);
        Some(GitLocation { branch, commit, is_trunk, ..self.here.clone() })
    }
}

/// The work tree in which an agent ran. A folder that is left over from a removed work tree lies
/// in another one, which tracks nothing in it, and says nothing about that one's branch.
fn tree_of(cwd: &Path) -> Option<Repo> {
    let tree = Repo::around(cwd, &[])?;
    let folder = dunce::canonicalize(cwd).ok()?;
    let is_left_over = || {
        tree.paths(&["ls-files", "-z", "--", &format!(":(literal){}", folder.display())])
            .is_ok_and(|it| it.is_empty())
    };
    (folder == tree.root || !is_left_over()).then_some(tree)
}
