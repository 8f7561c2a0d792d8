//! Whether one plan reads as a revision of another.

use std::collections::HashSet;
use std::hash::Hash;

use super::words;
use crate::Redacted;

/// Half of their word pairs are shared, or a telling title and much of their vocabulary.
///
/// Taking a new plan for a revision would keep the old one from being posted, while the reverse
/// only costs a diff, so the bar is high.
pub fn alike(a: &Redacted, b: &Redacted) -> bool {
    let a_lower = a.to_lowercase();
    let b_lower = b.to_lowercase();
    let a_words: Vec<_> = words::split(&a_lower).collect();
    let b_words: Vec<_> = words::split(&b_lower).collect();
    let title = a.title();
    let same_title = words::split(&title).count() > 2 && title == b.title();
    overlap(a_words.windows(2), b_words.windows(2)) >= 0.5
        || (same_title && overlap(a_words.iter(), b_words.iter()) >= 0.4)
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
    fn a_shared_skeleton_is_no_revision() {
        let plan =
            |work| format!("# Implementation plan\n\n## Summary\n{work}\n\n## Tests\nRun them.");
        assert!(!alike(
            &plan("Cache the price list in Redis, and evict it when a product changes."),
            &plan("Write one audit row for each login, with its address and outcome."),
        ));
    }
}
