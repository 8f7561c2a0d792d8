use super::*;
use crate::ledger::testing::{Desk, SINK};
use crate::ledger::{DeliveryState, Observation, Route, Sign, StepKind};
use crate::reading::Stance;

const PLAN: &str = "# Cache prices";
const SYNC: Policy = Policy { posts_drafts: false, urge: Urge::NowWithHeld };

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

fn with(sign: Sign) -> Desk {
    let mut desk = Desk::on("topic");
    desk.plan(PLAN, sign);
    desk
}

fn work_is(progress: Progress) -> Binding {
    Binding::Bound(Route { clue: Clue::Files, branches: vec!["topic".into()], progress })
}

#[test]
fn each_verdict_by_default_under_sync_and_for_a_team_that_wants_drafts() {
    let drafts = Policy { posts_drafts: true, ..Policy::default() };
    for (sign, expected) in [
        (Sign::Marked, ["Send 1", "Send 1", "Send 1"]),
        (Sign::Drafted, ["Draft", "Send 1", "Send 1"]),
        (Sign::Accepted, ["AwaitsWork", "Send 1", "Send 1"]),
        (Sign::Shown, ["DialogOpen"; 3]),
        (Sign::Refused, ["Done"; 3]),
    ] {
        let desk = with(sign);
        assert_eq!([Policy::default(), SYNC, drafts].map(|it| next_under(&desk, it)), expected);
    }
}

#[test]
fn an_accepted_plan_waits_for_its_work_to_be_pushed() {
    let mut desk = with(Sign::Accepted);
    desk.bind(work_is(Progress::Committed));
    assert_eq!(next(&desk), "AwaitsPush");
    desk.bind(work_is(Progress::Pushed));
    assert_eq!(next(&desk), "Send 1");
}

#[test]
fn it_does_not_wait_if_the_accepting_turn_changed_nothing() {
    let mut desk = with(Sign::Accepted);
    desk.step(StepKind::TurnEnd);
    let turn = desk.last().turns()[0].clone();
    desk.ledger.observe(&turn, Observation::Changed(Changes::Nothing), true);
    assert_eq!(next(&desk), "Send 1");
}

#[test]
fn a_plan_without_a_place_waits_even_under_sync() {
    for (binding, reason) in [
        (Binding::Unclear(Vec::new()), "Unclear"),
        (Binding::Merged, "Landed"),
        (Binding::BranchDeleted, "BranchDeleted"),
        (Binding::BranchReset, "BranchReset"),
    ] {
        let mut desk = with(Sign::Marked);
        desk.bind(binding);
        assert_eq!(next_under(&desk, SYNC), reason);
        desk.ledger.release(&desk.id(), &desk.here()).unwrap();
        assert_eq!(next(&desk), "Send 1");
    }
}

#[test]
fn sync_lifts_only_light_holds() {
    for (hold, under_sync) in
        [(Hold::User, "Send 1"), (Hold::Imported, "Send 1"), (Hold::Private, "Held(Private)")]
    {
        let mut desk = with(Sign::Marked);
        desk.ledger.hold(&[desk.id()], hold);
        assert_eq!(
            [next(&desk), next_under(&desk, SYNC)],
            [&format!("Held({hold:?})"), under_sync]
        );
    }
}

#[test]
fn an_attempt_is_confirmed_and_a_retraction_comes_before_all_else() {
    let mut desk = with(Sign::Marked);
    desk.send(false);
    assert_eq!(next(&desk), "Confirm");
    desk.ledger.retract(&[desk.id()]);
    assert_eq!(next(&desk), "Retract");
}

#[test]
fn a_plan_is_posted_once_any_sink_has_it_and_then_moves_no_more() {
    let mut desk = with(Sign::Marked);
    desk.send(true);
    assert_eq!(next(&desk), "Done");
    let plan = desk.last();
    assert!(matches!(plan.next_action("second", Policy::default()), Action::Send(_)));
    let sinks = [SINK.to_owned(), "second".to_owned()];
    assert_eq!(plan.state_of(&plan.items[0], &sinks, Policy::default()).0, DeliveryState::Posted);
    desk.branch = "other";
    desk.plan(PLAN, Sign::Marked);
    assert_eq!(desk.last().branch(), Some("topic"));
}

#[test]
fn a_later_draft_does_not_keep_an_approved_version_back() {
    let mut desk = with(Sign::Marked);
    desk.plan("# Cache prices\n\nCache prices.", Sign::Drafted);
    let Action::Send(due) = desk.ledger.plans[0].next_action(SINK, Policy::default()) else {
        panic!()
    };
    assert_eq!(&**due.version.unwrap().text().unwrap(), PLAN);
}

#[test]
fn decisions_during_the_work_wait_for_the_turns_end() {
    let mut desk = with(Sign::Marked);
    desk.send(true);
    desk.prompt(Stance::Allows).decide("Memory").decide("An hour");
    assert_eq!(next(&desk), "AwaitsTurnEnd");
    desk.step(StepKind::TurnEnd);
    assert_eq!(next(&desk), "Send 2");
}
