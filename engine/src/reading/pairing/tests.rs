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
fn a_hotfix_is_not_the_work() {
    for (subject, files) in [
        ("Fix a typo", "README.md"),
        ("Fix the prices in the README", "README.md"),
        ("Bump lru", "Cargo.toml Cargo.lock"),
        ("Fix a typo", "src/cache.rs"),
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
    assert!(!echoes(CACHE, "Evict old entries"));
    assert!(!echoes("# Plan: add and update the cache", "Add an updated plan"));
}
