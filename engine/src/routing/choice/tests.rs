//! The choice on made-up evidence. The tests of the binary cover how it is gathered from git.

use std::collections::{HashMap, HashSet};

use super::*;
use crate::git::graph::Graph;
use crate::git::status::DirtyFile;
use crate::ledger::GitLocation;
use crate::routing::evidence::Work;

const PLAN: &str = "# Cache prices\n\nKeep the list in memory.";

/// A repository whose `main` is at an old commit.
struct World {
    graph: Graph,
    dirty: Vec<DirtyFile>,
    visited: Vec<String>,
}

impl World {
    fn new() -> Self {
        let mut graph = Graph {
            default_branches: vec!["main".into()],
            records_pushes: true,
            ..Graph::default()
        };
        graph
            .branches
            .entry("main".into())
            .or_default()
            .remote
            .insert("origin".into(), "old".into());
        Self { graph, dirty: Vec::new(), visited: Vec::new() }
    }

    /// Adds a branch with one commit of the user's, whose id is the branch's name.
    fn branch(mut self, name: &str, parent: &str, files: &[&str], is_pushed: bool) -> Self {
        let time = 10 + self.graph.commits.len() as i64;
        let commit = Commit {
            id: name.into(),
            parents: vec![parent.into()],
            authored: time,
            committed: time,
            written_at: None,
            is_own: true,
            is_made_here: true,
            subject: "wip".into(),
            files: files.iter().map(|file| file.to_string()).collect(),
        };
        self.graph.commits.insert(name.into(), commit);
        let tips = self.graph.branches.entry(name.into()).or_default();
        tips.local = Some(name.into());
        tips.remote.extend(is_pushed.then(|| ("origin".into(), name.into())));
        self
    }

    /// The place of a plan from `main` whose session changed these files.
    fn choose(&self, changed: &[&str]) -> String {
        let origin = GitLocation {
            branch: Some("main".into()),
            commit: Some("old".into()),
            work_tree: None,
            since: Timestamp::UNIX_EPOCH,
        };
        let paths: Vec<_> = changed.iter().map(|path| path.to_string()).collect();
        let work = Work {
            paths: &paths,
            began: &origin,
            are_unexpected: false,
            were_missing: false,
            last_commit: None,
            dirty: self.dirty.iter().collect(),
            dirty_on: Some("main"),
            stashes: Vec::new(),
            amended: HashMap::new(),
            copies: HashSet::new(),
            other_commits: &[],
        };
        let evidence = Evidence {
            text: PLAN,
            origin: &origin,
            fate_of_origin: Fate::Kept,
            binding: &Binding::default(),
            is_pinned: false,
            work: (!changed.is_empty()).then_some(work),
            matched: None,
            visited: self.visited.clone(),
            avoided: Vec::new(),
            is_set_aside: false,
        };
        match choose(&evidence, &Branches::of(&self.graph)).0 {
            Binding::Bound(it) => {
                format!("{:?} [{}] {:?}", it.clue, it.branches.join(" "), it.progress)
            }
            other => format!("{other:?}"),
        }
    }
}

#[test]
fn it_takes_half_of_the_files_or_all_that_are_left_and_a_lock_file_is_none() {
    let mut world = World::new().branch("topic", "old", &["a.rs", "Cargo.lock"], false);
    assert_eq!(world.choose(&["a.rs", "b.rs", "c.rs"]), "Files [topic] Committed");
    world.dirty.push(DirtyFile { path: "b.rs".into(), is_untracked: false, changed_at: None });
    assert_eq!(world.choose(&["a.rs", "b.rs"]), "Files [topic] Committed");
    assert_eq!(world.choose(&["a.rs", "b.rs", "c.rs"]), "Origin [] NoCommit");
    assert_eq!(world.choose(&["Cargo.lock", "b.rs"]), "Origin [] NoCommit");
}

#[test]
fn one_file_is_enough_on_a_branch_that_echoes_the_title() {
    let world = World::new().branch("price-cache", "old", &["a.rs"], true);
    assert_eq!(world.choose(&["a.rs", "b.rs", "c.rs"]), "Files [price-cache] Pushed");
}

#[test]
fn a_stack_is_tried_from_the_bottom_and_what_is_pushed_comes_first() {
    let stack = |is_lower_pushed| {
        World::new().branch("lower", "old", &["a.rs"], is_lower_pushed).branch(
            "a-top",
            "lower",
            &["z.rs"],
            true,
        )
    };
    assert_eq!(stack(true).choose(&["a.rs"]), "Files [lower a-top] Pushed");
    assert_eq!(stack(false).choose(&["a.rs"]), "Files [a-top] Pushed");
}

#[test]
fn of_rival_branches_the_one_with_more_of_the_work_wins_and_a_tie_holds() {
    let world = World::new().branch("one", "old", &["a.rs"], true).branch(
        "two",
        "old",
        &["a.rs", "b.rs"],
        true,
    );
    assert_eq!(world.choose(&["a.rs", "b.rs"]), "Files [two] Pushed");
    assert_eq!(world.choose(&["a.rs"]), "Unclear([\"one\", \"two\"])");
}

#[test]
fn a_file_that_is_still_uncommitted_elsewhere_does_not_count() {
    let mut world = World::new().branch("hotfix", "old", &["a.rs"], true);
    world.dirty.push(DirtyFile { path: "a.rs".into(), is_untracked: false, changed_at: None });
    assert_eq!(world.choose(&["a.rs"]), "Origin [] NoCommit");
}

#[test]
fn work_on_the_default_branch_has_landed_whatever_touches_its_files_later() {
    let world = World::new().branch("main", "old", &["a.rs"], true).branch(
        "later",
        "main",
        &["a.rs"],
        true,
    );
    assert_eq!(world.choose(&["a.rs"]), "Files [] Landed");
}

#[test]
fn files_outweigh_a_visit_and_a_visit_outweighs_the_origin() {
    let mut world = World::new().branch("visited", "old", &["z.rs"], true).branch(
        "topic",
        "old",
        &["a.rs"],
        true,
    );
    world.visited.push("visited".into());
    assert_eq!(world.choose(&["a.rs"]), "Files [topic] Pushed");
    assert_eq!(world.choose(&["b.rs"]), "Origin [] NoCommit");
    assert_eq!(world.choose(&[]), "Session [visited] Pushed");
}
