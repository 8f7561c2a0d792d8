use super::{FileChange, TurnChanges};
use crate::ledger::Signal;
use crate::ledger::testing::Desk;

const PLAN: &str = "# Cache prices\n\nChange `src/cache.rs`, `src/prices.rs` and `src/evict.rs`.";
const VAGUE: &str = "# Throttle checkout\n\nAdd a `TokenBucket`, and call `take_token` first.";
const CODE: &[&str] = &["let first = something_long();", "let second = something_longer();"];

fn desk_with(plan: &str, signal: Signal) -> Desk {
    let mut desk = Desk::on("topic");
    desk.plan(plan, signal);
    desk
}

/// An accepted plan whose accepting turn changed nothing.
fn waiting(plan: &str) -> Desk {
    let mut desk = desk_with(plan, Signal::Accepted);
    desk.finish(&[]);
    desk
}

fn paths(desk: &Desk) -> Vec<&str> {
    desk.last().lines().paths().collect()
}

fn changing<'a>(paths: &[&'a str]) -> Vec<(&'a str, &'static [&'static str])> {
    paths.iter().map(|&path| (path, CODE)).collect()
}

#[test]
fn the_accepting_turn_is_the_work_also_in_files_that_the_plan_does_not_name() {
    let mut desk = desk_with(PLAN, Signal::Accepted);
    assert_eq!(paths(desk.finish(&changing(&["lib/other.rs"]))), ["lib/other.rs"]);
}

#[test]
fn a_change_to_the_branchs_earlier_work_needs_a_sign_of_the_plan() {
    let is_work = |plan, path, lines| {
        let mut desk = desk_with(plan, Signal::Accepted);
        let files = vec![FileChange { has_earlier_work: true, ..desk.changed(path, lines) }];
        let changes = TurnChanges { files, subjects: Vec::new(), are_certain: true };
        !paths(desk.finish_with(changes)).is_empty()
    };
    assert!(!is_work(PLAN, "lib/other.rs", CODE));
    assert!(is_work(PLAN, "lib/other.rs", &["struct PriceStore;"]));
    assert!(is_work(PLAN, "src/evict.rs", CODE));
    assert!(is_work(VAGUE, "lib/other.rs", CODE));
}

#[test]
fn only_the_named_files_place_a_plan_once_one_is_changed() {
    let mut desk = desk_with(PLAN, Signal::Accepted);
    assert_eq!(paths(desk.finish(&changing(&["lib/other.rs", "src/cache.rs"]))), ["src/cache.rs"]);
}

#[test]
fn files_known_only_by_their_times_must_fit_if_they_may_be_somebody_elses() {
    let mut desk = desk_with(PLAN, Signal::Accepted);
    let files = vec![desk.changed("lib/other.rs", CODE)];
    desk.finish_with(TurnChanges { files, subjects: Vec::new(), are_certain: false });
    assert!(paths(&desk).is_empty());
}

#[test]
fn a_later_turn_needs_two_named_files() {
    let mut desk = waiting(PLAN);
    assert!(paths(desk.prompt().finish(&changing(&["src/cache.rs", "src/mail.rs"]))).is_empty());
    desk.prompt().finish(&changing(&["src/cache.rs", "src/prices.rs", "src/mail.rs"]));
    assert_eq!(paths(&desk), ["src/cache.rs", "src/prices.rs"]);
}

#[test]
fn the_last_named_file_fits_alone() {
    let mut desk = desk_with(PLAN, Signal::Accepted);
    desk.finish(&changing(&["src/cache.rs"]));
    assert_eq!(paths(desk.prompt().finish(&changing(&["src/evict.rs"]))).len(), 1);
    desk.prompt().finish(&changing(&["src/cache.rs", "src/prices.rs"]));
    assert_eq!(paths(desk.prompt().finish(&changing(&["src/evict.rs"]))).len(), 3);
}

#[test]
fn a_rewrite_replaces_the_lines_that_it_took_out() {
    let mut desk = desk_with(PLAN, Signal::Accepted);
    desk.finish(&changing(&["src/cache.rs"])).prompt();
    let mut file = desk.changed("src/cache.rs", &["let third = something_else();"]);
    file.kept.truncate(1);
    let expected = [file.kept[0], file.lines[0].0];
    desk.finish_with(TurnChanges { files: vec![file], subjects: Vec::new(), are_certain: true });
    assert_eq!(Vec::from_iter(desk.last().lines().live_in("src/cache.rs")), expected);
}

#[test]
fn a_fix_in_a_file_whose_work_was_thrown_away_is_no_work() {
    let mut desk = desk_with(PLAN, Signal::Accepted);
    desk.finish(&changing(&["src/cache.rs"])).prompt();
    let before = desk.last().lines().clone();
    let file = FileChange {
        kept: Vec::new(),
        ..desk.changed("src/cache.rs", &["let typo = mended_at_last();"])
    };
    desk.finish_with(TurnChanges { files: vec![file], subjects: Vec::new(), are_certain: true });
    assert_eq!(*desk.last().lines(), before);
}

#[test]
fn a_plan_that_names_no_files_is_known_by_its_identifiers() {
    let mut desk = waiting(VAGUE);
    assert!(paths(desk.prompt().finish(&changing(&["src/mail.rs"]))).is_empty());
    desk.prompt().finish(&[("src/limit.rs", &["TokenBucket::new(10).take_token();"])]);
    assert_eq!(paths(&desk), ["src/limit.rs"]);
}

#[test]
fn a_draft_is_accepted_by_one_named_file_in_the_next_turn_and_in_no_other() {
    let is_approved = |desk: &Desk| desk.last().latest().unwrap().is_approved();
    let work = changing(&["src/cache.rs"]);
    assert!(is_approved(desk_with(PLAN, Signal::Drafted).finish(&[]).prompt().finish(&work)));
    let mut desk = desk_with(PLAN, Signal::Drafted);
    desk.finish(&[]).prompt().finish(&[]);
    assert!(!is_approved(desk.prompt().finish(&work)));
}

#[test]
fn a_refusal_keeps_its_own_turn_from_counting_and_no_other() {
    let work = changing(&["src/cache.rs", "src/prices.rs"]);
    let mut desk = desk_with(PLAN, Signal::Drafted);
    assert!(paths(desk.finish(&[]).refuse().finish(&work)).is_empty());
    assert_eq!(paths(desk.prompt().finish(&work)).len(), 2);
}

#[test]
fn no_work_revives_a_rejected_plan() {
    let mut desk = desk_with(PLAN, Signal::Refused);
    desk.finish(&[]).prompt().finish(&changing(&["src/cache.rs", "src/prices.rs"]));
    assert!(paths(&desk).is_empty() && desk.last().latest().is_none());
}
