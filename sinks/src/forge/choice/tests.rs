use jiff::Timestamp;

use super::*;
use crate::forge::{PullId, State};

const SHOP: &str = "acme/shop";
const FORK: &str = "alice/shop";
const TIP: &str = "1a";

fn project(path: &str) -> Project {
    Project::new("a.test", path)
}

/// The user's open pull request from the branch `feature` of a project.
fn pull(number: u64, source: &str) -> Pull {
    Pull {
        id: PullId { project: project(SHOP), number, url: number.to_string() },
        title: String::new(),
        author: None,
        branch: Some("feature".into()),
        source: Some(project(source)),
        head: None,
        base: "main".into(),
        opened_at: None,
        state: State::Open,
        merge_commit: None,
        is_locked: false,
        is_own: true,
        commits: Vec::new(),
    }
}

fn others(pull: Pull) -> Pull {
    Pull { is_own: false, ..pull }
}

fn merged(pull: Pull) -> Pull {
    Pull { state: State::Merged(Timestamp::UNIX_EPOCH), ..pull }
}

/// The open and the merged ones of a branch that may be pushed to these projects.
fn choose(pushed: &[&str], pulls: &[Pull]) -> (String, Vec<u64>) {
    let listing = |path: &str, pulls: &[Pull]| Listing {
        asked_as: Some(project(path)),
        repository: Repository { project: project(path), url: String::new(), is_outside: false },
        pulls: pulls.to_vec(),
    };
    let survey = Survey { listings: vec![listing(SHOP, pulls), listing(FORK, &[])], refusal: None };
    let branch = PushedBranch {
        head: Head { branch: "feature", name: "feature", remotes: Vec::new(), number: None },
        pushed: pushed.iter().map(|path| vec![project(path)]).collect(),
        fetched: Vec::new(),
    };
    let found = Candidates::new(&survey, &[], None).of_branch(&branch, &|commit| commit == TIP);
    let open = match found.open {
        OpenPull::Sure(found) => found.pull.id.url,
        OpenPull::Doubtful(found) => format!("perhaps {}", found.pull.id.url),
        OpenPull::None | OpenPull::Hidden(_) => "none".into(),
    };
    (open, found.merged.iter().map(|found| found.pull.id.number).collect())
}

#[test]
fn the_newest_open_one_from_the_branchs_own_project_counts() {
    let closed = Pull { state: State::Closed, ..pull(4, SHOP) };
    let from_deleted_fork = Pull { source: None, ..pull(5, SHOP) };
    let pulls = [from_deleted_fork, closed, pull(3, FORK), pull(2, SHOP), pull(1, SHOP)];
    assert_eq!(choose(&[SHOP], &pulls), ("2".into(), vec![]));
    assert_eq!(choose(&[FORK], &pulls), ("3".into(), vec![]));
    assert_eq!(choose(&[SHOP], &pulls[..3]), ("none".into(), vec![]));
}

#[test]
fn where_git_cannot_tell_the_remote_it_takes_the_branchs_commit_or_the_users_name() {
    let open = |pulls: &[Pull]| choose(&[SHOP, FORK], pulls).0;
    let at_tip = Pull { head: Some(TIP.into()), ..others(pull(1, SHOP)) };
    assert_eq!(open(&[others(pull(1, SHOP))]), "perhaps 1");
    assert_eq!(open(&[others(pull(2, SHOP)), pull(1, FORK)]), "1");
    assert_eq!(open(&[pull(2, FORK), at_tip]), "1");
    assert_eq!(open(&[pull(2, SHOP), pull(1, FORK)]), "perhaps 2");

    let pulls = [others(pull(3, SHOP)), pull(2, "mallory/shop"), pull(1, FORK)].map(merged);
    assert_eq!(choose(&[SHOP, FORK], &pulls).1, [1]);
}

#[test]
fn commits_pushed_for_review_count_if_they_are_the_users_and_end_at_the_branchs_tip() {
    let at = |head: &str| Pull { branch: None, head: Some(head.into()), ..pull(1, SHOP) };
    let open = [at(TIP), at("2b"), others(at(TIP))].map(|pull| choose(&[SHOP], &[pull]).0);
    assert_eq!(open, ["1", "none", "none"]);
}
