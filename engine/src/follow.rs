//! A plan follows the work: through a rename, and from the default branch or a detached HEAD to
//! the branch that is made for it. In doubt it stays where it is.

use std::collections::HashMap;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use crate::Status;
use crate::git::history::{Branch, Entry, History, Start};
use crate::state::{Hold, Item, Kind, Place, State};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// File times come from a clock that can lag by this much.
const CLOCK_TICK: SignedDuration = SignedDuration::from_millis(10);

/// A session, seen at work somewhere.
pub struct Visit {
    pub session: String,
    pub at: Timestamp,
    /// `None` for a branch that has since been deleted.
    pub place: Option<Place>,
}

/// The place that is checked out now.
pub fn here(history: &History) -> Place {
    let (repo, now) = (&history.repo, Timestamp::now());
    let branch = repo.branch();
    // Later than every branch that exists, yet earlier than the next can seem to be.
    let born = |branch: &Rc<Branch>| Some(branch.birth()?.0.at);
    let own = branch.as_deref().and_then(|name| born(&history.branch(name)?));
    let may_follow = branch.as_deref().is_none_or(|name| history.is_default(name));
    let others = if may_follow { history.all() } else { &[] };
    let others = others.iter().filter_map(born).filter(|&at| at <= now);
    let since = others.chain(own).fold(now - CLOCK_TICK, Timestamp::max);
    let work_tree = repo.work_tree_id();
    Place { branch, commit: repo.commit(), work_tree, since, fixed: false, contested: false }
}

/// Brings every item's place up to date with what has happened in git.
pub fn settle(state: &mut State, history: &History, visits: &[Visit], sinks: &[String]) {
    for item in &mut state.items {
        follow_rename(item, history);
    }
    let mut by_session: HashMap<&str, Vec<&Visit>> = HashMap::new();
    for visit in visits {
        by_session.entry(&visit.session).or_default().push(visit);
    }
    let mut moves = HashMap::new();
    for thread in state.threads() {
        let Some(plan) = thread.lead().filter(|lead| can_move(lead, history, sinks)) else {
            continue;
        };
        let own_visits = by_session.get(&*plan.session).map_or(&[][..], Vec::as_slice);
        let place = Origin::new(plan, history).next_place(own_visits, visits);
        if place != plan.place {
            let along =
                thread.items().filter(|it| it.place.is_at(&plan.place) && !it.is_posted(sinks));
            moves.extend(along.map(|item| (item.id.clone(), place.clone())));
        }
    }
    for item in &mut state.items {
        if let Some(place) = moves.remove(&item.id) {
            item.place = place;
        }
    }
}

fn follow_rename(item: &mut Item, history: &History) {
    let Some(name) = item.place.branch.clone() else { return };
    let goes_with_a_plan = item.kind == Kind::Decision
        && item.sent.is_empty()
        && item.plan.as_ref().is_some_and(|it| *it != item.id);
    if item.hold == Some(Hold::BranchDeleted) || goes_with_a_plan {
        return;
    }
    match history.known_as(&name, item.place.since) {
        Some(branch) if branch.name == name => {}
        Some(branch) => {
            item.place = moved(&item.place, &branch);
        }
        None => {
            let is_unlogged = || item.place.commit.is_none() || history.repo.tip(&name).is_some();
            if history.branch(&name).is_some() || !is_unlogged() {
                item.hold = Some(Hold::BranchDeleted);
            }
        }
    }
}

/// A place moved to a branch for good.
pub fn moved(place: &Place, branch: &Branch) -> Place {
    let since = branch.log.iter().map(|entry| entry.at).fold(Timestamp::now(), Timestamp::max);
    Place { branch: Some(branch.name.clone()), since, fixed: true, ..place.clone() }
}

fn can_move(item: &Item, history: &History, sinks: &[String]) -> bool {
    item.kind == Kind::Plan
        && !item.place.fixed
        && !item.dropped
        && item.hold != Some(Hold::BranchDeleted)
        && !item.is_posted(sinks)
        && item.place.branch.as_deref().is_none_or(|branch| history.is_default(branch))
}

/// A plan on the default branch or a detached HEAD, and what has happened there since.
struct Origin<'a> {
    plan: &'a Item,
    history: &'a History,
    later: Vec<Entry>,
}

impl<'a> Origin<'a> {
    fn new(plan: &'a Item, history: &'a History) -> Self {
        let place = &plan.place;
        let later = match &place.branch {
            Some(name) => {
                history.branch(name).map_or(Vec::new(), |b| after(&b.log, place).to_vec())
            }
            None => {
                let log = history.head_log(place.work_tree.as_deref());
                after(&log, place).iter().take_while(|e| e.switch().is_none()).cloned().collect()
            }
        };
        Self { plan, history, later }
    }

    fn next_place(&self, own_visits: &[&Visit], visits: &[Visit]) -> Place {
        let mut place = self.plan.place.clone();
        let others = visits.iter().filter(|visit| visit.session != self.plan.session);
        let mut in_other_trees = others
            .filter_map(|it| it.place.as_ref())
            .filter(|it| it.work_tree != self.plan.place.work_tree);
        place.contested |= in_other_trees.any(|it| self.made_from_here(it).is_some());

        let is_soon = |next: &Rc<Branch>| {
            next.birth().is_some_and(|(birth, _)| birth.at <= place.since + DAY)
        };
        let next =
            (self.plan.status == Status::Accepted).then(|| self.next_new_branch(&place)).flatten();
        // It moves once, so it does not get past a deleted branch to which it may have moved.
        let later =
            own_visits.iter().filter(|visit| visit.at >= place.since || visit.place.is_some());
        let went_on =
            || later.map_while(|it| it.place.as_ref()).find_map(|it| self.made_from_here(it));
        let target = next.filter(is_soon).or_else(went_on);
        match target.filter(|branch| !self.work_was_committed_before(branch)) {
            Some(branch) => moved(&place, &branch),
            None => Place { fixed: self.first_work().is_some(), ..place },
        }
    }

    /// The branch of a place, if it was made from here.
    fn made_from_here(&self, place: &Place) -> Option<Rc<Branch>> {
        self.history.branch(place.branch.as_deref()?).filter(|it| self.was_made_from_here(it))
    }

    fn is_new(&self, branch: &Branch) -> bool {
        branch.birth().is_some_and(|(birth, _)| birth.at > self.plan.place.since)
    }

    /// Whether a branch was created after the plan, from where the plan was made.
    fn was_made_from_here(&self, branch: &Branch) -> bool {
        let place = &self.plan.place;
        let Some((birth, start)) = branch.birth().filter(|_| self.is_new(branch)) else {
            return false;
        };
        if self.history.is_default(&branch.name) {
            return false;
        }
        let start = match start {
            Start::Revision("HEAD" | "@") => self.left_for(branch, birth).unwrap_or("HEAD".into()),
            Start::Revision(revision) => revision.to_owned(),
            Start::Nothing => return place.commit.is_none(),
            Start::Elsewhere => return false,
        };
        let name = short_name(&start);
        if place.branch.as_deref() == Some(name) {
            return true;
        }
        let names_other_work = name.contains('/')
            || name != start.trim_start_matches("refs/tags/")
            || name == "FETCH_HEAD"
            || self.history.branch(name).is_some();
        let mut commits = place.commit.iter().chain(self.later.iter().map(|entry| &entry.commit));
        (self.history.is_default(name) || !names_other_work) && commits.any(|c| *c == birth.commit)
    }

    /// What `HEAD` stood for when a branch was made from it and checked out.
    fn left_for(&self, branch: &Branch, birth: &Entry) -> Option<String> {
        self.history.repo.work_trees().iter().find_map(|tree| {
            let log = self.history.head_log(tree.work_tree_id().as_deref());
            let at_birth =
                log.iter().filter(|e| (0..=1).contains(&(e.at.as_second() - birth.at.as_second())));
            let mut switches = at_birth.filter_map(Entry::switch);
            Some(switches.find(|(_, to)| branch.names().any(|name| name == *to))?.0.to_owned())
        })
    }

    /// The first branch that the plan's work tree has made since, if it was made from there.
    fn next_new_branch(&self, place: &Place) -> Option<Rc<Branch>> {
        let log = self.history.head_log(place.work_tree.as_deref());
        let later = log.iter().filter(|entry| entry.at.as_second() >= place.since.as_second());
        let switches: Vec<_> =
            later.filter_map(|entry| Some((entry.at, entry.switch()?))).collect();
        for (index, &(at, (_, to))) in switches.iter().enumerate() {
            match self.history.known_as(to, at) {
                Some(branch) if self.was_made_from_here(&branch) => return Some(branch),
                Some(branch) if self.is_new(&branch) && !branch.is_checkout() => return None,
                Some(_) => {}
                // A branch that has since been deleted may have been the one.
                None if switches.get(index + 1).is_some_and(|(_, (from, _))| *from == to) => {
                    return None;
                }
                None => {}
            }
        }
        self.branch_of_new_work_tree(place)
    }

    /// The current branch, if it came with a work tree of its own and looks made for this plan:
    /// it is the first since, no other session has claimed it, and the plan's tree lies idle.
    fn branch_of_new_work_tree(&self, place: &Place) -> Option<Rc<Branch>> {
        let repo = &self.history.repo;
        let tree = repo.work_tree_id().filter(|id| Some(id) != place.work_tree.as_ref())?;
        let log = self.history.head_log(Some(&tree));
        let is_new_tree = log.first()?.at.as_second() >= place.since.as_second();
        if place.contested || !is_new_tree {
            return None;
        }
        let made = self.history.all().iter().filter(|branch| self.was_made_from_here(branch));
        let first = made.min_by_key(|branch| branch.birth().map(|(birth, _)| birth.at))?;
        let is_idle = || {
            let changes =
                |tree: crate::git::Repo| tree.git(&["status", "--porcelain", "-uno"]).ok();
            repo.work_tree(place.work_tree.as_deref())
                .and_then(changes)
                .is_some_and(|c| c.is_empty())
        };
        (Some(&first.name) == repo.branch().as_ref() && is_idle()).then(|| first.clone())
    }

    /// The index of the first commit made on the default branch itself since the plan.
    fn first_work(&self) -> Option<usize> {
        self.plan.place.branch.as_ref()?;
        self.later.iter().position(Entry::is_work)
    }

    fn work_was_committed_before(&self, branch: &Branch) -> bool {
        let (Some(index), Some((birth, _))) = (self.first_work(), branch.birth()) else {
            return false;
        };
        let before =
            self.later[..index].last().map(|e| &e.commit).or(self.plan.place.commit.as_ref());
        match self.later[index].at.as_second().cmp(&birth.at.as_second()) {
            std::cmp::Ordering::Equal => before != Some(&birth.commit),
            order => order.is_lt(),
        }
    }
}

/// The entries of a log that came after a place was noted. Within one second, its commit tells.
fn after<'a>(log: &'a [Entry], place: &Place) -> &'a [Entry] {
    let is_before = |entry: &Entry| match entry.at.as_second().cmp(&place.since.as_second()) {
        std::cmp::Ordering::Equal => {
            let left_it =
                entry.switch().is_some_and(|(from, _)| Some(from) == place.commit.as_deref());
            Some(&entry.commit) == place.commit.as_ref() && !left_it
        }
        order => order.is_lt(),
    };
    &log[log.iter().rposition(is_before).map_or(0, |index| index + 1)..]
}

/// `main`, for any of the ways to name it here or on our own remotes.
fn short_name(revision: &str) -> &str {
    let prefixes = ["refs/heads/", "refs/tags/", "refs/remotes/", "origin/", "upstream/"];
    prefixes.iter().fold(revision, |name, prefix| name.strip_prefix(prefix).unwrap_or(name))
}
