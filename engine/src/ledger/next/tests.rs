use super::*;
use crate::ledger::testing::{Desk, PULL, SINK, input};
use crate::ledger::{Clue, DeliveryState, Route, Signal, StepKind};

const PLAN: &str = "# Cache prices";

fn sync() -> Policy {
    Policy { insistence: Insistence::WithHeld, ..Policy::default() }
}

/// The next action in a word, or the reason for waiting.
fn next_under(desk: &Desk, policy: Policy) -> String {
    match desk.last().next_action(SINK, policy) {
        Action::Send(due) => format!("Send {}", due.items().count()),
        Action::Wait(reason) => format!("{reason:?}"),
        action => format!("{action:?}"),
    }
}

fn next(desk: &Desk) -> String {
    next_under(desk, Policy::default())
}

fn with(signal: Signal) -> Desk {
    let mut desk = Desk::on("topic");
    desk.plan(PLAN, signal);
    desk
}

fn work_is(progress: Progress) -> Binding {
    Binding::Bound(Route::new(Clue::Lines, vec!["topic".into()], progress))
}

#[test]
fn each_verdict_by_default_under_sync_and_for_a_team_that_wants_drafts() {
    let drafts = Policy { posts_drafts: true, ..Policy::default() };
    for (signal, expected) in [
        (Signal::Marked, ["Send 1", "Send 1", "Send 1"]),
        (Signal::Drafted, ["Draft", "Send 1", "Send 1"]),
        (Signal::Accepted, ["AwaitsWork", "Send 1", "Send 1"]),
        (Signal::Shown, ["DialogOpen"; 3]),
        (Signal::Refused, ["Done"; 3]),
    ] {
        let desk = with(signal);
        assert_eq!([Policy::default(), sync(), drafts].map(|it| next_under(&desk, it)), expected);
    }
}

#[test]
fn an_accepted_plan_waits_for_its_work_to_be_pushed() {
    let mut desk = with(Signal::Accepted);
    desk.bind(work_is(Progress::Committed));
    assert_eq!(next(&desk), "AwaitsPush");
    desk.bind(work_is(Progress::Pushed));
    assert_eq!(next(&desk), "Send 1");
}

#[test]
fn it_waits_even_if_the_accepting_turn_changed_nothing() {
    let mut desk = with(Signal::Accepted);
    desk.finish(&[]);
    assert_eq!(next(&desk), "AwaitsWork");
}

#[test]
fn a_plan_without_a_place_waits_even_under_sync() {
    for (binding, reason) in
        [(Binding::BranchDeleted, "BranchDeleted"), (Binding::BranchReset, "BranchReset")]
    {
        let mut desk = with(Signal::Marked);
        desk.bind(binding);
        assert_eq!(next_under(&desk, sync()), reason);
        desk.ledger.release(&desk.id(), &desk.here()).unwrap();
        assert_eq!(next(&desk), "Send 1");
    }
}

#[test]
fn sync_lifts_only_light_holds() {
    for (hold, under_sync) in
        [(Hold::User, "Send 1"), (Hold::Imported, "Send 1"), (Hold::Private, "Held(Private)")]
    {
        let mut desk = with(Signal::Marked);
        desk.ledger.hold(&[desk.id()], hold);
        assert_eq!(
            [next(&desk), next_under(&desk, sync())],
            [&format!("Held({hold:?})"), under_sync]
        );
    }
}

#[test]
fn an_attempt_is_confirmed_and_a_retraction_comes_before_all_else() {
    let mut desk = with(Signal::Marked);
    desk.send(false);
    assert_eq!(next(&desk), "Confirm");
    desk.ledger.retract(&[desk.id()]);
    assert_eq!(next(&desk), "Retract");
}

#[test]
fn a_plan_is_posted_once_any_sink_has_it_and_then_moves_no_more() {
    let mut desk = with(Signal::Marked);
    desk.send(true);
    assert_eq!(next(&desk), "Done");
    let plan = desk.last();
    assert!(matches!(plan.next_action("second", Policy::default()), Action::Send(_)));
    let sinks = [(SINK, Policy::default()), ("second", Policy::default())];
    assert_eq!(plan.state_of(&plan.items[0], &sinks, Policy::default()).0, DeliveryState::Posted);
    desk.branch = "other";
    desk.plan(PLAN, Signal::Marked);
    assert_eq!(desk.last().branch(), Some("topic"));
}

#[test]
fn a_later_draft_does_not_keep_an_approved_version_back() {
    let mut desk = with(Signal::Marked);
    desk.plan("# Cache prices\n\nCache prices.", Signal::Drafted);
    let Action::Send(due) = desk.ledger.plans[0].next_action(SINK, Policy::default()) else {
        panic!()
    };
    assert_eq!(&**due.version.unwrap().text().unwrap(), PLAN);
}

#[test]
fn a_decision_during_the_work_goes_only_if_more_work_follows() {
    for (work, expected) in
        [(&[][..], "Done"), (&[("src/cache.rs", &["let prices = Cache::new();"][..])], "Send 1")]
    {
        let mut desk = with(Signal::Accepted);
        desk.bind(work_is(Progress::Pushed));
        desk.send(true);
        desk.decide("Memory");
        assert!(!next(&desk).starts_with("Send"));
        desk.finish(work);
        assert_eq!(next(&desk).replace("NoWorkFollowed", "Done"), expected);
    }
}

#[test]
fn an_answer_that_is_owed_stays_local_once_whole_answers_are_switched_off() {
    let mut desk = Desk::on("topic");
    let question = input("When?");
    desk.step(StepKind::Decision {
        question,
        answer: input("Before my surgery"),
        options: Vec::new(),
    });
    desk.plan(PLAN, Signal::Marked).send(true);
    let whole = Policy { posts_whole_answers: true, ..Policy::default() };
    desk.ledger.owe(&[desk.id()], SINK, PULL, whole);
    assert_eq!([next_under(&desk, whole), next(&desk)], ["Send 1", "Done"]);
    let plan = desk.last();
    assert_eq!(plan.state_of(&plan.items[0], &[], Policy::default()).1, Some(Reason::OwnWords));

    // The words of a later draft are not published, so they do not count as the agent's.
    desk.plan("# Cache prices\n\nCache prices before my surgery.", Signal::Drafted);
    assert_eq!([desk.ledger.plans.len().to_string(), next(&desk)], ["1", "Draft"]);
}

#[test]
fn every_way_to_hold_a_plan_also_stops_what_is_owed_to_a_pull_request() {
    let ways: [(fn(&mut Desk), _); 4] = [
        (|desk| desk.ledger.hold(&[desk.id()], Hold::User), "Held(User)"),
        (|desk| desk.ledger.hold_branch(&desk.here()), "Held(User)"),
        (|desk| desk.ledger.note_search(desk.session, true), "Held(Private)"),
        (|desk| _ = desk.step(StepKind::HoldRequest), "Held(Requested)"),
    ];
    for (hold, expected) in ways {
        let mut desk = with(Signal::Marked);
        desk.ledger.owe(&[desk.id()], SINK, PULL, Policy::default());
        hold(&mut desk);
        assert_eq!(next(&desk), expected);
    }
}

#[test]
fn posting_all_plan_files_ends_the_hold_on_one_that_is_not_committed() {
    let all = Policy { posts_any_plan_file: true, ..Policy::default() };
    let mut desk = with(Signal::Marked);
    desk.ledger.hold(&[desk.id()], Hold::FileNotCommitted);
    let plan = desk.last();
    assert_eq!(plan.state_of(&plan.items[0], &[], all), (DeliveryState::Queued, None));
    desk.send_under(all, true);
    assert!(desk.last().link_target(SINK).is_some());
}

#[test]
fn a_policy_publishes_more_only_by_its_settings() {
    let usual = Policy::default();
    for wider in [
        Policy { posts_drafts: true, ..usual },
        Policy { posts_whole_answers: true, ..usual },
        Policy { posts_any_plan_file: true, ..usual },
    ] {
        assert!(wider.publishes_more_than(usual) && !usual.publishes_more_than(wider));
    }
    assert!(!sync().publishes_more_than(usual));
}
