use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PLAN: &str = "# Cache prices\n\nKeep entries in Postgres for 30 days. 把价格存入缓存。";

fn published(question: &str, options: &[&str], answer: &str) -> Option<String> {
    match (Asked { question, options: options.to_vec(), plan: PLAN }).choice_in(answer) {
        Choice::Whole => Some(answer.to_owned()),
        Choice::Start(length) => Some(format!("{} …", &answer[..length])),
        Choice::Nothing => None,
    }
}

#[track_caller]
fn assert_published(question: &str, cases: &[(&str, Option<&str>)]) {
    for (answer, expected) in cases {
        assert_eq!(published(question, &[], answer).as_deref(), *expected, "{answer}");
    }
}

#[test]
fn the_leading_clauses_in_the_agents_words_are_kept() {
    assert_published(
        "Should the cache use Redis or memory?",
        &[
            ("Redis", Some("Redis")),
            ("Let's go with redis, please!", Some("Let's go with redis, please!")),
            ("Redis, since Northwind complained again", Some("Redis …")),
            ("Redis because the cache must survive a restart", Some("Redis …")),
            ("Memory - I am on leave from Friday", Some("Memory …")),
            ("Redis (Dana insists)", Some("Redis …")),
            ("Both. Northwind pays for it", Some("Both …")),
            ("Use Postgres for 30 days", Some("Use Postgres for 30 days")),
        ],
    );
}

#[test]
fn a_persons_own_words_stay_local() {
    assert_published(
        "When should it ship?",
        &[
            ("before my surgery", None),
            ("Well, before my surgery", None),
            ("30.5", None),
            ("🤰", None),
            ("[REDACTED:token]", None),
        ],
    );
}

#[test]
fn no_answer_is_cut_into_its_opposite() {
    assert_published(
        "Redis or memory?",
        &[
            ("Memory, hang on no, my boss wants Redis", None),
            ("Memory, hm, my boss wants Redis", None),
            ("Redis? Over my dead body", None),
            ("Redis is a nightmare", None),
            ("Redis, hmm, Dana knows best", None),
            ("Redis. Scratch that, ask Dana", None),
        ],
    );
    assert_published(
        "Shall I keep the old table?",
        &[("No, oh well, yes if Dana says so", None), ("No, Dana migrated it", Some("No …"))],
    );
}

#[test]
fn a_reason_may_deny_something_or_name_another_option() {
    assert_published(
        "Redis or memory for the cache?",
        &[
            ("Redis because we can't afford to lose memory", Some("Redis …")),
            ("Redis,the cache is what Dana sells", Some("Redis …")),
            ("Memory since Dana insists, but not for long", None),
            ("Memory since Dana insists no wait Redis", None),
        ],
    );
}

#[test]
fn a_further_negation_does_not_reverse_a_no() {
    assert_published(
        "Now that it is copied, shall I drop the old table?",
        &[
            ("No, Dana doesn't trust the copied table", Some("No …")),
            ("not yet, Dana can't spare it", Some("not yet …")),
            ("Yes, Dana doesn't trust it", None),
        ],
    );
}

#[test]
fn an_opening_yes_or_no_needs_no_comma() {
    assert_published(
        "Shall I add an index?",
        &[
            ("yes that's what Dana wants", Some("yes …")),
            ("no we owe Northwind a release", Some("no …")),
            ("no clue", None),
            ("yes to nothing Dana says", None),
        ],
    );
}

#[test]
fn an_option_may_be_shortened_or_plural_and_a_word_of_the_plan_may_not() {
    let cases = [("rabbit", Some("rabbit")), ("JWTs", Some("JWTs")), ("price", None)];
    assert_published("RabbitMQ or JWT?", &cases);
}

#[test]
fn a_contrast_overrules_an_opinion_and_not_an_order() {
    assert_published(
        "Redis or memory?",
        &[
            ("Redis would be great, but Dana vetoed it", None),
            ("Use Redis but ask Dana", Some("Use Redis …")),
        ],
    );
}

#[test]
fn a_chosen_option_is_the_agents_whatever_it_says() {
    let options = ["Don't evict (Recommended)", "Evict hourly ✨"];
    for option in options {
        assert_eq!(published("Which?", &options, option).as_deref(), Some(option));
    }
    let with_note = |note| published("Which?", &options, &format!("{}, {note}", options[0]));
    assert_eq!(with_note("Dana insists").unwrap(), "Don't evict (Recommended) …");
    assert_eq!(with_note("and hourly from May"), None);
}

#[test]
fn scripts_without_spaces_are_cut_by_phrases() {
    assert_published(
        "用Redis还是内存？",
        &[
            ("用内存吧", Some("用内存吧")),
            ("用Redis，因为北风公司又投诉了", Some("用Redis …")),
            ("Redis，老板说内存更好", None),
            ("我下周做手术", None),
            // Each of these characters is the agent's, but the phrase is not.
            ("内价", None),
        ],
    );
    assert_published(
        "Redisとメモリのどちらにしますか？",
        &[("メモリでお願いします。来週入院するので", Some("メモリでお願いします …"))],
    );
    // Thai's tone marks are part of its words.
    assert_published("เพิ่มแคชไหม?", &[("ใช่ เพราะสมชายป่วย", Some("ใช่ …")), ("สมชายป่วย", None)]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_word_that_the_agent_lacks_is_never_published(
        answer in "((Redis|yes|no|but|Northwind|手术|内存|é)[ ,.?(—\n-]{0,2}){1,8}",
    ) {
        let published = published("Redis or 内存?", &[], &answer).unwrap_or_default();
        prop_assert!(!published.contains("Northwind") && !published.contains("手术"));
    }
}
