use super::{Commits, echoes, pair};

const CACHE: &str = "# Cache prices\n\n- Add an LRU map in `src/cache.rs`.\n\
    - Evict entries after 7 days.\n- Describe it in README.md, and add `lru` to Cargo.toml.";
const AUDIT: &str = "# Audit logins\n\n- Write one row for each login.\n- Keep rows for a year.";

fn commits<'a>(subjects: &'a str, files: &'a str) -> Commits<'a> {
    Commits {
        branch: "me/patch-1",
        subjects: subjects.split("; ").collect(),
        files: files.split(' ').collect(),
    }
}

#[test]
fn each_plan_gets_the_branch_with_its_work() {
    let branches = [
        commits("Fix the crash on an empty cart", "src/cart.rs"),
        commits("Audit logins", "src/audit.rs src/login.rs"),
        commits("Cache prices", "src/cache.rs Cargo.toml Cargo.lock"),
    ];
    assert_eq!(pair(&[CACHE, AUDIT, "# Dark mode", ""], &branches), [Some(2), Some(1), None, None]);
}

#[test]
fn a_short_plan_goes_with_a_small_commit() {
    let limit =
        "# Rate limit logins\n\n1. A bucket in `limit.rs`\n2. Call it in /home/me/shop/src/auth.rs";
    for (plan, subject, files) in [
        (CACHE, "add lru", "src/cache.rs Cargo.toml"),
        (CACHE, "caching", "src/cache.rs src/lib.rs"),
        (CACHE, "wip", "src/cache.rs"),
        (limit, "throttle attempts", "src/limit.rs src/auth.rs tests/auth.rs"),
        ("# Upgrade axum\n\nBump it in Cargo.toml.", "upgrade axum", "Cargo.toml Cargo.lock"),
    ] {
        assert_eq!(pair(&[plan], &[commits(subject, files)]), [Some(0)], "{subject}");
    }
}

#[test]
fn the_right_words_with_other_files_are_not_the_work() {
    assert_eq!(pair(&[CACHE], &[commits("Cache prices", "web/prices.ts")]), [None]);
    assert_eq!(pair(&[AUDIT], &[commits("Audit logins", "README.md")]), [None]);
}

#[test]
fn a_hotfix_is_not_the_work() {
    for (subject, files) in [
        ("Fix a typo", "README.md"),
        ("Fix the prices in the README", "README.md"),
        ("Bump lru", "Cargo.toml Cargo.lock"),
        ("Fix a typo", "src/cache.rs"),
        ("hotfix", "src/cache.rs"),
        ("Fix a crash in the cache", "src/cache.rs"),
        ("Rename a variable", "src/cache.rs"),
        ("cargo fmt", "src/cache.rs src/cart.rs src/login.rs src/main.rs"),
        ("Round prices to cents", "src/prices.rs"),
        ("Fix the login crash", "src/login.rs"),
    ] {
        for plan in [CACHE, AUDIT] {
            assert_eq!(pair(&[plan], &[commits(subject, files)]), [None], "{subject}");
        }
    }
}

#[test]
fn a_rival_that_matches_as_well_holds_the_plan() {
    let work = commits("Cache prices", "src/cache.rs");
    assert_eq!(pair(&[CACHE], &[work.clone(), work.clone()]), [None]);
    assert_eq!(pair(&[CACHE, &CACHE.replace("LRU", "hash")], &[work]), [None, None]);
}

#[test]
fn only_a_telling_word_of_the_title_is_an_echo() {
    assert!(echoes(CACHE, "feat/price-caching"));
    assert!(echoes("# 缓存价格", "添加缓存"));
    assert!(!echoes("# Retry failed shop webhooks", "shop: round prices to cents"));
    assert!(!echoes(CACHE, "Evict old entries"));
    assert!(!echoes("# Plan: add and update the cache", "Add an updated plan"));
}
