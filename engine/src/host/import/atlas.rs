//! Says where in git a past event took place.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::reader::{Mark, Unplaced};
use crate::follow::Visit;
use crate::git::Repo;
use crate::git::history::{History, Past};
use crate::state::Place;
use crate::step::{Act, Step, Story};

pub struct Atlas<'a> {
    history: &'a History,
    here: &'a Place,
    trees: HashMap<PathBuf, Option<Repo>>,
    /// Other clones of this repository, by their git directory.
    clones: HashMap<PathBuf, History>,
}

impl<'a> Atlas<'a> {
    pub fn new(history: &'a History, here: &'a Place) -> Self {
        Self { history, here, trees: HashMap::new(), clones: HashMap::new() }
    }

    /// The steps that are here or could follow the work here, and where the sessions went on.
    pub fn place(mut self, mut sessions: Vec<Unplaced>) -> (Vec<Story>, Vec<Visit>) {
        sessions.sort_by_cached_key(|raw| {
            (raw.acts.first().map(|(mark, _)| mark.at), raw.session.clone())
        });
        let all_acts = sessions.iter().flat_map(|raw| &raw.acts).map(|(_, act)| act);
        let standing: HashSet<_> = all_acts.filter_map(Act::hash).collect();
        let (mut stories, mut visits) = (Vec::new(), Vec::<Visit>::new());
        for Unplaced { agent, session, acts } in sessions {
            let (mut steps, mut may_follow) = (Vec::new(), false);
            for (mark, act) in acts {
                let place = self.locate(&mark, mark.at);
                let is_nearby = place.as_ref().is_some_and(|it| it.is_at(self.here) || !it.fixed);
                may_follow |=
                    matches!(act, Act::Accept(_)) || place.as_ref().is_some_and(|it| !it.fixed);
                let repeats = mark.repeats.iter().filter(|_| may_follow);
                let repeats = repeats.map(|&at| (at, self.locate(&mark, at)));
                for (at, place) in [(mark.at, place.clone())].into_iter().chain(repeats) {
                    let branch = |place: &Option<Place>| place.as_ref().map(|it| it.branch.clone());
                    if !visits.last().is_some_and(|it| {
                        it.session == session && branch(&it.place) == branch(&place)
                    }) {
                        visits.push(Visit { session: session.clone(), at, place });
                    }
                }
                let act = match act {
                    Act::Plan(_) if !is_nearby => Act::PlanElsewhere,
                    Act::Decision { .. } if !is_nearby => continue,
                    // The same text also stands in a turn that was not taken back.
                    Act::Withdraw(hash) if standing.contains(&hash) => continue,
                    act => act,
                };
                let place = place.unwrap_or_else(|| self.here.clone());
                steps.push(Step { act, plan_mode: mark.plan_mode, at: mark.at, place });
            }
            stories.push(Story { agent, session, steps });
        }
        (stories, visits)
    }

    /// `None` for a branch that has been deleted.
    fn locate(&mut self, mark: &Mark, at: Timestamp) -> Option<Place> {
        let tree =
            self.trees.entry(mark.cwd.clone()).or_insert_with(|| Repo::around(&mark.cwd, &[]));
        let Some(tree) = tree else { return self.as_recorded(mark, at) };
        let is_ours = tree.common_dir == self.history.repo.common_dir;
        let history = match is_ours {
            true => self.history,
            false => self
                .clones
                .entry(tree.common_dir.clone())
                .or_insert_with(|| History::new(tree.clone())),
        };
        let work_tree = tree.work_tree_id();
        let (branch, commit) = match history.head_at(tree, at, mark.branch.as_deref()) {
            None => return self.as_recorded(mark, at),
            Some(Past::Deleted) => return None,
            Some(Past::Detached { commit }) => (None, Some(commit)),
            Some(Past::Branch { name, commit }) => (Some(name), Some(commit)),
        };
        if is_ours && branch.as_deref().is_none_or(|name| self.history.is_default(name)) {
            return Some(Place {
                branch,
                commit,
                work_tree,
                since: at,
                fixed: false,
                contested: false,
            });
        }
        Some(self.by_name(branch.as_deref(), commit))
    }

    /// For want of its work tree's reflog, the branch that the agent recorded. `None` if this
    /// clone was there at the time, and has only later made its branch of that name.
    fn as_recorded(&self, mark: &Mark, at: Timestamp) -> Option<Place> {
        let branch = mark.branch.as_deref().and_then(|name| self.history.branch(name));
        let born = branch.filter(|it| !it.is_checkout()).and_then(|it| Some(it.birth()?.0.at));
        let cloned = self.history.head_log(None).first().map(|entry| entry.at);
        let is_namesake = cloned.is_some_and(|it| it <= at)
            && born.is_some_and(|it| it.as_second() > at.as_second());
        (!is_namesake).then(|| self.by_name(mark.branch.as_deref(), None))
    }

    /// A place that is known by its branch's name alone, then or now.
    fn by_name(&self, name: Option<&str>, commit: Option<String>) -> Place {
        let current = self.here.branch.as_deref().and_then(|branch| self.history.branch(branch));
        let is_renamed = |name: &&str| {
            self.history.branch(name).is_none()
                && current.is_some_and(|it| it.names().any(|old| old == *name))
        };
        let branch =
            name.filter(is_renamed).map_or(name.map(str::to_owned), |_| self.here.branch.clone());
        Place { branch, commit, fixed: true, ..self.here.clone() }
    }
}
