use crate::Status;
use crate::ledger::testing::{Desk, input};
use crate::ledger::{Hold, Item, Signal, StepKind, TurnEnd, TurnRole, format};

const FIRST: &str = "# Cache prices\n\n- Key by product.\n- Keep for a minute.\n- Log each miss.";
const SECOND: &str = "# Cache prices\n\n- Key by product.\n- Keep for an hour.\n- Log each miss.";
const OTHER: &str = "# Audit logins\n\nWrite one row for every attempt.";

fn statuses(desk: &Desk) -> Vec<Status> {
    desk.last().versions().filter_map(Item::status).collect()
}

#[test]
fn a_decision_stands_before_the_version_that_it_led_to_and_after_the_one_that_it_steered() {
    let mut desk = Desk::on("topic");
    desk.decide("Before").plan(FIRST, Signal::Accepted).decide("During");
    desk.finish(&[("src/cache.rs", &["let prices = Cache::new();"])]);
    desk.plan(SECOND, Signal::Marked);
    assert_eq!(desk.texts(), [["Before", FIRST, "During", SECOND]]);
}

#[test]
fn the_decisions_of_a_rejected_plan_go_on_to_the_next() {
    let mut desk = Desk::on("topic");
    desk.decide("Memory").plan(FIRST, Signal::Refused).end_turn().plan(OTHER, Signal::Marked);
    assert_eq!(desk.texts(), [&[FIRST][..], &["Memory", OTHER]]);
}

#[test]
fn a_like_plan_on_another_branch_is_a_new_one_unless_the_first_is_a_draft_or_from_a_trunk() {
    for (branch, signal, plans) in
        [("one", Signal::Marked, 2), ("one", Signal::Drafted, 1), ("main", Signal::Marked, 1)]
    {
        let mut desk = Desk::on(branch);
        desk.plan(FIRST, signal).branch = "two";
        desk.plan(SECOND, signal);
        assert_eq!((desk.texts().len(), desk.last().branch()), (plans, Some("two")), "{branch}");
    }
}

#[test]
fn accepting_an_earlier_version_passes_over_the_later_or_returns_from_it() {
    let accept_first = StepKind::Accept(Some(input(FIRST).hash));
    let mut desk = Desk::on("topic");
    desk.plan(FIRST, Signal::Drafted).plan(SECOND, Signal::Drafted).step(accept_first.clone());
    assert_eq!(statuses(&desk), [Status::Accepted, Status::Rejected]);

    let mut desk = Desk::on("topic");
    desk.plan(FIRST, Signal::Marked).plan(SECOND, Signal::Marked).send(true);
    desk.step(accept_first);
    assert_eq!(desk.texts(), [[FIRST, SECOND, FIRST]]);
}

#[test]
fn an_acceptance_with_an_unknown_text_means_the_sessions_last_plan() {
    let mut desk = Desk::on("topic");
    desk.plan(FIRST, Signal::Drafted).step(StepKind::Accept(Some(input(OTHER).hash)));
    assert_eq!(statuses(&desk), [Status::Accepted]);
}

#[test]
fn a_turn_that_is_reported_again_changes_nothing() {
    let mut desk = Desk::on("topic");
    desk.plan(FIRST, Signal::Shown).plan(SECOND, Signal::Shown).plan(SECOND, Signal::Accepted);
    desk.plan(FIRST, Signal::Refused).plan(SECOND, Signal::Accepted).end_turn();
    assert_eq!(statuses(&desk), [Status::Rejected, Status::Accepted]);
    let turns: Vec<_> =
        desk.last().turns().iter().filter(|it| it.role != TurnRole::Unrelated).collect();
    let [turn] = turns[..] else { panic!() };
    assert!(turn.role == TurnRole::Accepting && matches!(turn.end, TurnEnd::Ended(_)));
}

#[test]
fn an_overruled_answer_returns_when_it_is_given_again_but_not_when_it_is_reported_again() {
    let mut desk = Desk::on("topic");
    desk.plan(FIRST, Signal::Accepted).decide("Memory");
    let first_answered_at = desk.now;
    desk.decide("Redis");
    desk.happened_at = Some(first_answered_at);
    assert_eq!(desk.decide("Memory").texts(), [[FIRST, "Memory", "Redis"]]);
    desk.happened_at = None;
    assert_eq!(desk.decide("Memory").texts(), [[FIRST, "Memory", "Redis", "Memory"]]);
}

#[test]
fn a_refusal_in_a_later_prompt_rejects_nothing() {
    let mut desk = Desk::on("topic");
    desk.plan(FIRST, Signal::Accepted).end_turn().refuse().end_turn();
    assert_eq!(statuses(&desk), [Status::Accepted]);
}

#[test]
fn a_branch_on_which_the_session_does_other_work_is_no_visit() {
    let mut desk = Desk::on("main");
    desk.plan(FIRST, Signal::Marked);
    desk.branch = "hotfix";
    desk.refuse().end_turn();
    desk.branch = "topic";
    desk.prompt().end_turn();
    let visits: Vec<_> = desk.last().visits().iter().map(|it| it.branch.as_deref()).collect();
    assert_eq!(visits, [Some("topic")]);
}

#[test]
fn privacy_covers_what_the_session_has_and_gets_and_outlasts_clear() {
    let mut desk = Desk::on("topic");
    desk.plan(FIRST, Signal::Marked).step(StepKind::Private);
    desk.ledger.clear(desk.now);
    desk.plan(OTHER, Signal::Marked);
    let holds: Vec<_> = desk.ledger.items().map(|(_, item)| item.strongest_hold()).collect();
    assert_eq!(holds, [Some(Hold::Private); 2]);
}

#[test]
fn the_stored_form_keeps_everything() {
    let mut desk = Desk::on("topic");
    desk.decide("Memory").plan(FIRST, Signal::Marked).send(true);
    desk.plan(SECOND, Signal::Accepted).decide("During").step(StepKind::Question(input("Why?")));
    let bytes = format::encode(&desk.ledger).unwrap();
    let format::Parsed::Current(read) = format::parse(&bytes, desk.now) else { panic!() };
    assert_eq!(format::encode(&read).unwrap(), bytes);
    assert_eq!(read.plans[0].work, desk.last().work);
}

#[test]
fn an_acceptance_that_is_reported_late_is_no_older_than_its_plan() {
    let mut desk = Desk::on("topic");
    let long_before = desk.now;
    let proposed_at = desk.plan(FIRST, Signal::Shown).now;
    desk.happened_at = Some(long_before);
    desk.plan(FIRST, Signal::Accepted);
    let accepting = desk.last().turns().iter().find(|turn| turn.role == TurnRole::Accepting);
    assert_eq!(accepting.map(|turn| turn.start.since), Some(proposed_at));
}
