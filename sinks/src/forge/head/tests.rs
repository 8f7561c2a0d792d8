use super::*;

/// Where `feature` goes, as `name on remotes`. Each fact is a setting, a ref or a reflog's line.
fn head(remotes: &[&str], facts: &[&str]) -> String {
    let pairs = |separator| {
        let pairs = facts.iter().filter_map(move |fact| fact.split_once(separator));
        pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    };
    let branches = Branches {
        git: &Git::default(),
        names: &[],
        remotes: remotes.to_vec(),
        settings: pairs(" = "),
        refs: Ok(pairs(" -> ")).into(),
        reflogs: Ok(parse_reflogs(&facts.join("\n"))).into(),
    };
    let Head { name, remotes, number, .. } = branches.head("feature").unwrap();
    format!("{} on {}", number.map_or(name.to_owned(), |it| it.to_string()), remotes.join(" "))
}

const FROM_ORIGIN: &str = "branch.feature.remote = origin";
const FROM_UPSTREAM: &str = "branch.feature.remote = upstream";
const TRACKS_OTHER: &str = "branch.feature.merge = refs/heads/other";
const TRACKS_ITS_NAME: &str = "branch.feature.merge = refs/heads/feature";
const PUSHES_UPSTREAM: &str = "push.default = upstream";

#[test]
fn a_branch_that_was_started_from_a_trunk_or_its_parent_keeps_its_own_name() {
    for facts in [
        &["branch.feature.merge = refs/heads/main"][..],
        &["branch.feature.merge = refs/heads/develop"],
        &[TRACKS_OTHER, "refs/remotes/origin/HEAD -> refs/remotes/origin/other"],
        &[TRACKS_OTHER, "refs/heads/other -> 1a"],
        &[TRACKS_OTHER, "refs/remotes/origin/feature -> 1a"],
    ] {
        let facts = [facts, &[FROM_ORIGIN, PUSHES_UPSTREAM]].concat();
        assert_eq!(head(&["origin"], &facts), "feature on origin", "{facts:?}");
    }
}

#[test]
fn another_name_counts_once_git_pushes_the_branch_under_it() {
    let with = |facts: &[&str]| head(&["origin"], &[facts, &[FROM_ORIGIN, TRACKS_OTHER]].concat());
    let pushed = "1a refs/remotes/origin/other@{0} update by push";
    assert_eq!(with(&[]), "feature on origin");
    assert_eq!(with(&[PUSHES_UPSTREAM]), "other on origin");
    assert_eq!(with(&[pushed, "1a refs/heads/feature@{1} commit: Work"]), "other on origin");
    assert_eq!(with(&[pushed, "1a refs/heads/feature@{1} branch: Created"]), "feature on origin");
}

#[test]
fn a_forks_branch_is_told_from_upstreams_of_the_same_name() {
    let pushed = "1a refs/remotes/origin/feature@{0} update by push";
    for facts in [
        &[][..],
        &[FROM_ORIGIN, TRACKS_ITS_NAME],
        &[FROM_UPSTREAM, "branch.feature.merge = refs/heads/main"],
        &[FROM_UPSTREAM, TRACKS_ITS_NAME, pushed],
        &[FROM_UPSTREAM, TRACKS_ITS_NAME, "remote.pushdefault = origin"],
        &["branch.feature.pushremote = origin", "remote.pushdefault = upstream"],
    ] {
        assert_eq!(head(&["origin", "upstream"], facts), "feature on origin", "{facts:?}");
    }
    let tracks_upstream = [FROM_UPSTREAM, TRACKS_ITS_NAME];
    assert_eq!(head(&["origin", "upstream"], &tracks_upstream), "feature on upstream");
    assert_eq!(head(&["mine", "origin", "upstream"], &[]), "feature on mine origin");
}

#[test]
fn a_checked_out_pull_request_is_known_by_its_number() {
    for kind in ["pull", "merge-requests"] {
        let merge = format!("branch.feature.merge = refs/{kind}/7/head");
        assert_eq!(head(&["origin"], &[FROM_ORIGIN, &merge]), "7 on origin");
    }
}
