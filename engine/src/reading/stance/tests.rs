use super::{Stance, stance};

const PLAN: &str = "# Cache prices\n\n1. Add an LRU map in `src/cache.rs`.\n\
    2. Evict entries after 7 days, but not yet on a change.\n3. Count hits and misses.";

fn assert_all(expected: Stance, prompts: &[&str]) {
    let misread = prompts.iter().map(|prompt| (prompt, stance(prompt, PLAN)));
    let misread: Vec<_> = misread.filter(|(_, stance)| *stance != expected).collect();
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn giving_the_plan_up_abandons_it() {
    assert_all(
        Stance::Abandons,
        &["Forget that plan, only fix the typo", "scrap this", "never mind the plan"],
    );
}

#[test]
fn other_work_and_putting_off_object() {
    assert_all(
        Stance::Objects,
        &[
            "not yet",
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
