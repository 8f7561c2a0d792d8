//! Whether one plan reads as a revision of another.

use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;

use super::mentions::Mentions;
use super::paths::{file_name, is_commonly_changed};
use super::words::{is_listed, split, terms, title};
use crate::Redacted;

/// After one of these, a title tells how the work is done, and no longer what it is.
const MEANS: &str = "as by through using via with";
/// After these, so does "in". Compare "Keep prices in Redis" and "Fix tests in billing".
const STORAGE_VERBS: &str = "cache keep persist save store";

/// Half of their word pairs are shared, or a telling title and much of their vocabulary; and they
/// are not the same steps for different things.
///
/// Taking a new plan for a revision would keep the old one from being posted, while the reverse
/// only costs a diff, so the bar is high.
pub fn alike(a: &Redacted, b: &Redacted) -> bool {
    let a_lower = a.to_lowercase();
    let b_lower = b.to_lowercase();
    let a_words: Vec<_> = split(&a_lower).collect();
    let b_words: Vec<_> = split(&b_lower).collect();
    let a_subject = subject(a);
    let b_subject = subject(b);
    let has_same_subject = a_subject.len() > 1 && a_subject == b_subject;
    if has_same_subject && overlap(a_words.iter(), b_words.iter()) >= 0.35 {
        return true;
    }
    // "Migrate billing" and "Migrate search" are much the same title, for different things.
    let swaps_the_subject = overlap(split(&title(a)), split(&title(b))) >= 0.5
        && !a_subject.is_subset(&b_subject)
        && !b_subject.is_subset(&a_subject);
    !swaps_the_subject
        && overlap(a_words.windows(2), b_words.windows(2)) >= 0.5
        && !name_different_files(a, b)
}

/// The terms of what a plan is for: "cache prices" in "Cache prices with Redis (revised)".
fn subject(plan: &str) -> BTreeSet<String> {
    let title = title(plan);
    let is_about_storage = split(&title).any(|word| is_listed(STORAGE_VERBS, word));
    let starts_the_means =
        |word: &str| is_listed(MEANS, word) || (word == "in" && is_about_storage);
    let words: Vec<_> =
        title.split_whitespace().take_while(|word| !starts_the_means(word)).collect();
    &terms(&words.join(" ")) - &terms("draft final revised revision v1 v2 v3")
}

fn name_different_files(a: &str, b: &str) -> bool {
    let a_files = file_names(a);
    let b_files = file_names(b);
    !a_files.is_empty() && !b_files.is_empty() && a_files.is_disjoint(&b_files)
}

fn file_names(plan: &str) -> HashSet<String> {
    let mentions = Mentions::of(plan);
    let files =
        mentions.paths().filter(|(path, mention)| mention.is_certain && !is_commonly_changed(path));
    files.map(|(path, _)| file_name(path).to_owned()).collect()
}

/// The Dice coefficient of two sets.
fn overlap<T: Hash + Eq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> f64 {
    let a: HashSet<_> = a.collect();
    let b: HashSet<_> = b.collect();
    (2 * a.intersection(&b).count()) as f64 / (a.len() + b.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use crate::Redaction;

    fn alike(a: &str, b: &str) -> bool {
        let text = |text| Redaction::default().redact(text).unwrap();
        super::alike(&text(a), &text(b))
    }

    #[test]
    fn an_edit_or_a_new_title_is_a_revision() {
        let plan = "# Cache prices\n\n- Key by product.\n- Evict after 7 days.";
        assert!(alike(plan, &plan.replace('7', "30")));
        assert!(alike(plan, &plan.replace("Cache prices", "Keep the price list in memory")));
        assert!(alike(
            "# 缓存价格\n按产品缓存，七天后清除。",
            "# 缓存价格\n按产品缓存，三十天后清除。"
        ));
    }

    #[test]
    fn new_means_to_the_same_end_are_a_revision() {
        assert!(alike(
            "# Cache prices in memory\n\n- Add a map in `src/lru.rs`.\n- Evict after 7 days.",
            "# Cache prices in Redis (revised)\n\n- Add `src/redis.rs`.\n- Keys expire after 7 days."
        ));
    }

    #[test]
    fn the_same_steps_for_another_thing_are_no_revision() {
        for opening in [
            "# Migrate THING",
            "# Migrate THING to the new API",
            "# Fix flaky tests in THING",
            "# Add tests\n\n- Cover `src/THING.rs`.",
        ] {
            let plan =
                format!("{opening}\n\n- Replace the old client.\n- Remove the feature flag.");
            let billing = plan.replace("THING", "billing");
            let search = plan.replace("THING", "search");
            assert!(!alike(&billing, &search), "{opening}");
        }
    }

    #[test]
    fn a_shared_skeleton_is_no_revision() {
        let plan =
            |work| format!("# Implementation plan\n\n## Summary\n{work}\n\n## Tests\nRun them.");
        assert!(!alike(
            &plan("Cache the price list in Redis, and evict it when a product changes."),
            &plan("Write one audit row for each login, with its address and outcome."),
        ));
    }
}
