use super::*;

fn hashes(name: &str, count: usize) -> Vec<LineHash> {
    let hasher = LineHasher::new("salt");
    (0..count).map(|number| hasher.hash(&format!("let {name} = {number};")).unwrap()).collect()
}

/// Work with so many lines in each of these files.
fn work(files: &[(&str, usize)], are_named: bool) -> Lines {
    let mut lines = Lines { are_named, ..Lines::default() };
    for &(path, count) in files {
        lines.add(path, &Sample { lines: hashes(path, count), is_telling: true }, &[]);
    }
    lines
}

/// Commits with the first so many of those lines.
fn commits(files: &[(&str, usize)]) -> Changes {
    let mut changes = Changes::default();
    files.iter().for_each(|&(path, count)| changes.apply(path, hashes(path, count)));
    changes
}

#[test]
fn a_hash_ignores_white_space_and_depends_on_the_salt() {
    let hasher = LineHasher::new("salt");
    assert_eq!(hasher.hash("\tlet a = 1;\r"), hasher.hash("let a=1;"));
    assert_ne!(hasher.hash("let a = 1;"), LineHasher::new("other").hash("let a = 1;"));
    assert_eq!(hasher.hash(" \t"), None);
}

#[test]
fn the_shares_are_a_tenth_and_a_third() {
    let lines = work(&[("a", 30)], false);
    let shares = [0, 2, 3, 9, 10].map(|count| lines.share_in(&commits(&[("a", count)])));
    assert_eq!(shares, [Share::Nothing, Share::Trace, Share::Tenth, Share::Tenth, Share::Enough]);
}

#[test]
fn most_of_one_file_is_enough_if_the_plan_names_it_and_it_has_three_lines() {
    let files = [("a", 4), ("b", 2), ("c", 20)];
    assert_eq!(work(&files, true).share_in(&commits(&[("a", 3)])), Share::Enough);
    assert_eq!(work(&files, false).share_in(&commits(&[("a", 3)])), Share::Tenth);
    assert_eq!(work(&files, true).share_in(&commits(&[("b", 2)])), Share::Trace);
}

#[test]
fn lines_are_found_in_a_renamed_file_but_a_few_in_another_file_are_not() {
    let lines = work(&[("a", 8)], true);
    for (count, share) in [(8, Share::Enough), (4, Share::Nothing)] {
        let mut changes = Changes::default();
        changes.apply("moved", hashes("a", count));
        assert_eq!(lines.share_in(&changes), share);
    }
}

fn header() -> Sample {
    Sample { lines: hashes("header", 9), is_telling: false }
}

#[test]
fn boilerplate_counts_only_at_its_own_path_and_never_as_one_named_file() {
    let mut lines = work(&[("a", 24)], true);
    lines.add("header", &header(), &[]);
    assert_eq!(lines.share_in(&commits(&[("header", 9)])), Share::Tenth);
    let mut elsewhere = Changes::default();
    elsewhere.apply("mail", header().lines);
    assert_eq!(lines.share_in(&elsewhere), Share::Nothing);
}

#[test]
fn boilerplate_gives_way_to_a_files_telling_lines() {
    let own = Sample { lines: hashes("a", 2), is_telling: true };
    let mut lines = Lines::default();
    for sample in [&header(), &own, &header()] {
        lines.add("a", sample, &[]);
    }
    assert_eq!(Vec::from_iter(lines.live_in("a")), own.lines);
}

#[test]
fn a_commit_that_is_reverted_holds_no_work() {
    let mut changes = commits(&[("a", 5)]);
    changes.apply("a", hashes("a", 5).into_iter().map(LineHash::opposite));
    assert_eq!(work(&[("a", 5)], true).share_in(&changes), Share::Nothing);
}

#[test]
fn a_later_phase_is_measured_by_the_lines_that_remain() {
    let mut lines = work(&[("a", 24), ("b", 2)], false);
    assert_eq!(lines.share_in(&commits(&[("b", 2)])), Share::Trace);
    lines.advance(&commits(&[("a", 20)]), Reach::UsedUp);
    assert_eq!(lines.share_in(&commits(&[("a", 24)])), Share::Nothing);
    assert_eq!(lines.share_in(&commits(&[("b", 2)])), Share::Enough);
    assert!(!lines.has_third_on_no_pull_request());
}

#[test]
fn the_sample_prefers_long_added_lines_and_is_bounded() {
    let hasher = LineHasher::new("salt");
    let line = |text: String| (hasher.hash(&text).unwrap(), text);
    let mut changed: Vec<_> = (0..100).map(|width| line("x".repeat(width + 1))).collect();
    let (removed, text) = line("y".repeat(200));
    changed.push((removed.opposite(), text));
    let longest: Vec<_> =
        changed[..100].iter().rev().take(MAX_LINES_OF_A_TURN).map(|it| it.0).collect();
    assert_eq!(Sample::of(&changed, &HashSet::new()).lines, longest);
    let boilerplate = changed[..99].iter().map(|it| it.0).collect();
    assert_eq!(Sample::of(&changed, &boilerplate).lines, longest[..1]);
}

#[test]
fn lines_keep_their_reach_when_stored() {
    let mut lines = work(&[("a", 3), ("b", 3), ("c", 3)], true);
    lines.advance(&commits(&[("a", 3)]), Reach::UsedUp);
    lines.advance(&commits(&[("b", 3)]), Reach::OnPullRequest);
    lines.add("d", &header(), &[]);
    let stored = serde_json::to_string(&lines).unwrap();
    assert_eq!(serde_json::from_str::<Lines>(&stored).unwrap(), lines);
}
