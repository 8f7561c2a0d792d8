use super::{Stance, Subject, stance, subject};

const PLAN: &str = "# Cache prices\n\n1. Add an LRU map in `src/cache.rs`.\n\
    2. Evict entries after 7 days, but not yet on a change.\n3. Count hits and misses.";

fn assert_all(expected: Stance, prompts: &[&str]) {
    let misread = prompts.iter().map(|prompt| (prompt, stance(prompt, PLAN)));
    let misread: Vec<_> = misread.filter(|(_, stance)| *stance != expected).collect();
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn only_a_prompt_with_a_topic_of_its_own_has_another_subject() {
    for (prompt, expected) in [
        ("Good, back to the plan.", Subject::Plan),
        ("Now the price cache", Subject::Plan),
        ("continue", Subject::Plan),
        ("Still wrong.", Subject::Unknown),
        ("Excellent, that sounds reasonable to me, knock yourself out", Subject::Unknown),
        ("好的，就按这个方案执行吧", Subject::Unknown),
        ("Customers get a 500 from the mailer since this morning", Subject::Other),
    ] {
        assert_eq!(subject(prompt, PLAN), expected, "{prompt}");
    }
}

#[test]
fn giving_the_plan_up_abandons_it() {
    assert_all(
        Stance::Abandons,
        &[
            "Forget that plan, only fix the typo",
            "forget that plan fix the typo",
            "scrap this",
            "never mind the plan",
            "nah, drop it",
            "let's not do this",
            "forget about caching",
            "that plan is wrong, throw it away",
            "the plan is no longer needed",
            "vergiss den Plan",
            "laisse tomber",
            "забудь этот план",
            "放弃这个计划，只改错别字",
        ],
    );
}

#[test]
fn other_work_and_putting_off_object() {
    assert_all(
        Stance::Objects,
        &[
            "not yet",
            "skip it",
            "we don't need that",
            "not now, start the server",
            "no, implement dark mode",
            "no",
            "no, use Redis instead",
            "first a hotfix",
            "looks good, but don't implement it yet",
            "don't go ahead",
            "I don't think this plan is right",
            "park that, production is down",
            "we'll do it tomorrow",
            "only fix the typo in src/cache.rs",
            "go ahead and add a favicon",
            "fix the login crash first, then implement the plan",
            "сначала исправь логин",
            "先修复登录",
            "first fix the login crash on a hotfix branch",
            "before that, bump the version",
            "Fix the typo in the README",
            "forget the plan for now",
        ],
    );
}

#[test]
fn all_else_allows() {
    assert_all(
        Stance::Allows,
        &[
            "yes, do it",
            "go ahead but skip step 3",
            "looks good",
            "wait, no, go ahead",
            "perfect, make it happen",
            "implement what you proposed",
            "do it, and also fix the typo in the footer",
            "the hotfix is merged, now the caching",
            "the counters are overkill, drop them",
            "step 3 is useless, forget it",
            "drop the plan table",
            "yes, but don't commit anything",
            "looks good, we can do the metrics later",
            "don't deviate from the plan",
            "好的，开始吧",
            "mach das",
            "continue",
            "commit and open a PR",
            "fix the failing tests",
            "create a branch first, then implement it",
            "don't forget the plan's tests",
            "",
            PLAN,
        ],
    );
}

#[test]
fn the_words_of_a_pasted_plan_are_not_the_users() {
    let plan = format!("{PLAN}\n\n## Redis\n\nNot now.");
    assert_eq!(stance(&format!("Here:\r\n{plan}"), &plan), Stance::Allows);
    assert_eq!(stance(&format!("Forget this plan:\n{plan}"), &plan), Stance::Abandons);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn a_long_paste_in_any_script_does_not_hide_the_last_word(paste in "[ éß字😀İ\n]{0,900}") {
        assert_eq!(stance(&format!("{paste}\nforget the plan"), PLAN), Stance::Abandons);
    }
}
