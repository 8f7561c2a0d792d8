use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn found(plan_mode: bool, kinds: impl IntoIterator<Item = EventKind>) -> Vec<Found> {
    let events: Vec<_> = kinds.into_iter().map(|k| Event { plan_mode, ..k.into() }).collect();
    Decisions.extract(&events).unwrap().into_iter().map(|finding| finding.found).collect()
}

fn turn(replies: &[&str], used_tools: bool) -> Vec<EventKind> {
    let replies = replies.iter().map(|&text| EventKind::Reply { text: text.into() });
    replies.chain([EventKind::TurnEnd { used_tools }]).collect()
}

fn by_tool(question: &str, answer: &str, secret: bool) -> Vec<Found> {
    let (question, answer) = (question.into(), answer.into());
    found(true, [EventKind::Answer { question, answer, secret }])
}

#[test]
fn a_question_counts_after_reading_and_after_edits_only_in_plan_mode() {
    let asked = [Found::Question { text: "Redis?".into() }];
    let with_edit = [vec![EventKind::Edit { path: "a".into() }], turn(&["Redis?"], true)].concat();
    assert_eq!(found(false, turn(&["Redis?"], true)), asked);
    assert_eq!(found(true, with_edit.clone()), asked);
    assert_eq!(found(false, with_edit), []);
}

#[test]
fn only_the_last_reply_of_a_turn_can_ask() {
    assert_eq!(found(true, turn(&["Redis?", "Never mind."], false)), []);
    assert_eq!(found(true, [turn(&["Redis?"], false), turn(&[], false)].concat()).len(), 1);
}

#[test]
fn a_request_for_a_credential_opens_no_question_and_makes_no_decision() {
    assert_eq!(found(true, turn(&["What is the password?"], false)), []);
    assert_eq!(found(true, turn(&["I need the password.\n\nAnd which region?"], false)), []);
    assert_eq!(by_tool("What is the password?", "swordfish", false), []);
}

#[test]
fn any_text_of_a_form_may_ask_for_a_credential() {
    let asks = |text: &str| EventKind::Question { text: text.into(), options: Vec::new() };
    let answer = |text: &str| EventKind::Answer {
        question: "Choose.".into(),
        answer: text.into(),
        secret: false,
    };
    let form = [
        asks("Staging password"),
        asks("Choose."),
        answer("swordfish"),
        asks("Choose."),
        answer("Redis"),
    ];
    assert_eq!(
        found(true, form),
        [Found::Decision { question: "Choose.".into(), answer: "Redis".into() }]
    );
}

#[test]
fn a_question_stays_open_behind_a_subagents_edit_and_not_before_a_scheduled_prompt() {
    let behind = |kind| {
        let mut kinds = turn(&["Redis?"], false);
        kinds.insert(1, kind);
        found(true, kinds)
    };
    assert_eq!(behind(EventKind::Edit { path: "a".into() }).len(), 1);
    assert_eq!(behind(EventKind::Scheduled), []);
}

#[test]
fn a_secret_empty_or_long_answer_is_left_out() {
    assert_eq!(by_tool("Where?", "Redis", true), []);
    assert_eq!(by_tool("Where?", " \n", false), []);
    assert_eq!(by_tool("Where?", &"é".repeat(501), false), []);
    assert_eq!(by_tool("Where?", &"é".repeat(500), false).len(), 1);
    assert_eq!(found(true, [EventKind::Prompt { text: "é".repeat(501) }]), []);
    let typed = EventKind::Prompt { text: " Redis\n".into() };
    assert_eq!(found(true, [typed]), [Found::Answer { text: "Redis".into() }]);
}

/// What becomes of an answer to a question in prose, and of one through the tool.
fn fates(question: &str, answer: &str) -> [&'static str; 2] {
    let prompt = EventKind::Prompt { text: answer.into() };
    let in_prose = found(true, [turn(&[question], false), vec![prompt]].concat());
    [in_prose, by_tool(question, answer, false)].map(|found| match found[..] {
        [Found::Question { .. }, Found::Answer { .. }] | [Found::Decision { .. }] => "kept",
        _ => "dropped",
    })
}

#[test]
fn each_answer_in_the_table_meets_its_fate() {
    let mut expected = ["", ""];
    let mut wrong = Vec::new();
    let lines = include_str!("answers.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with("// ")) {
        if let Some(heading) = line.strip_prefix("== ") {
            expected = heading.split_once(", by tool ").unwrap_or((heading, heading)).into();
            continue;
        }
        let line = line.replace('⏎', "\n").replace('¦', "");
        let (question, answer) = line.split_once(" → ").unwrap_or(("Redis or memory?", &line));
        let fates = fates(question, answer);
        if fates != expected {
            wrong.push(format!("{fates:?}, not {expected:?}: {line}"));
        }
    }
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_answer_is_stored_as_it_was_typed_or_not_at_all(
        question in "(What |is |the |key|_KEY|password|İ|密|[ ?.,:(é]){0,8}",
        answer in "(password |is |wait|keep |#privat|</|@|://|İ|…|４|[0-9]{1,4}|[-a-cA +/:.?!,()\\[\n é—]){0,14}",
    ) {
        let typed = typed_answer(answer.trim());
        for found in by_tool(&question, &answer, false).into_iter().chain(typed) {
            if let Found::Decision { answer: stored, .. } | Found::Answer { text: stored } = found {
                prop_assert_eq!(stored, answer.trim());
            }
        }
    }
}
