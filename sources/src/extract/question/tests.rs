use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::extract::credential;
use crate::text::marked::tests::jumble;

#[test]
fn a_question_is_kept_with_its_options_and_lead_in_but_not_the_whole_reply() {
    for question in [
        "Redis or memory?",
        "**Redis or memory?** 🤔",
        "Both would do.\nWhich store? (Redis is running already.)",
        "Which store? I recommend Redis.",
        "用哪个数据库？",
        "أي قاعدة بيانات؟",
        "Which store?\n\n1. Redis\n   It is shared.\n2. Memory",
        "Which store?\n**A)** Redis\n**B)** Memory",
        "There are two ways:\n\n- Redis\n- Memory\n\nWhich one?",
        "Two questions:\n1. Which store?\n   - Redis\n2. Which limit?\n   - Five",
    ] {
        let reply = format!("I read the code.\n\n{question}\n");
        assert_eq!(closing(&reply).as_deref(), Some(question));
        assert_eq!(closing(&reply.replace('\n', "\r\n")).as_deref(), Some(question));
    }
}

#[test]
fn a_closing_remark_does_not_hide_the_question() {
    let asked = closing("Which?\n- Redis\n- Memory\n\nLet me know and I will plan it.");
    assert_eq!(asked.unwrap(), "Which?\n- Redis\n- Memory");
}

#[test]
fn a_long_lead_in_is_left_out() {
    let findings = "- I found something in the code.\n".repeat(30);
    assert_eq!(closing(&format!("Findings:\n{findings}\nRedis?")).unwrap(), "Redis?");
    let asked = closing(&format!("{}Redis?", "It is slow. ".repeat(900))).unwrap();
    assert!(asked.starts_with("It is") && asked.ends_with("Redis?") && asked.len() < LEAD_IN);
}

#[test]
fn a_question_mark_elsewhere_does_not_ask() {
    for reply in [
        "Why did it fail? The cache was stale.",
        "Redis?\n\nNever mind, I found it.",
        "Use `parse()?`",
        "```rust\nparse()?\n```",
        "So:\n\n    parse()?",
        "> Is it done?",
        "The dialog says \"Are you sure?\"",
        "See https://example.com/?q=1",
        "## What changed?\n- The cache",
        "- Why so slow?\n- Fixed the cache",
        "<proposed_plan>\n# A\nRedis?\n</proposed_plan>",
        "<proposed_plan>\n# A\nRedis?",
    ] {
        assert_eq!(closing(reply), None, "{reply}");
    }
}

#[test]
fn a_question_after_a_plan_holds_none_of_the_plan() {
    assert_eq!(
        closing("<proposed_plan>\n- a\n</proposed_plan>\nIs five right?").unwrap(),
        "Is five right?"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_question_is_a_piece_of_its_reply(reply in jumble(), times in 1..30usize) {
        let reply = reply.repeat(times);
        if let Some(asked) = closing(&reply) {
            prop_assert!(asked.contains(QUESTION_MARKS));
            prop_assert!(reply.replace("\r\n", "\n").contains(&asked));
            let request = format!("{asked}\nWhat is the password?");
            prop_assert!(credential::is_requested(&request));
        }
    }
}
