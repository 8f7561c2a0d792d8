//! An entry that is too long for one comment.

use proptest::prelude::*;
use serde_json::json;

use super::*;

fn parts(entry: &Entry) -> Vec<String> {
    let mut bodies = Vec::new();
    post(entry, &mut bodies, 50, &Dialect::default());
    assert!(bodies.len() < 50);
    bodies
}

/// The numbers written as `§7§`, in the order in which they were posted.
fn numbers(bodies: &[String]) -> Vec<usize> {
    bodies.iter().flat_map(|body| body.split('§').filter_map(|n| n.parse().ok())).collect()
}

#[test]
fn a_comment_takes_as_many_entries_as_fit() {
    let entries = ["a", "b", "c"].map(|key| entry(&"word ".repeat(5_000), json!({"key": key})));
    let keys =
        first_comment(&entries, &Dialect::default()).markers.into_iter().map(|marker| marker.key);
    assert_eq!(keys.collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn the_limit_counts_characters_after_escaping() {
    assert_eq!(parts(&plain(&"😀".repeat(64_000))).len(), 1);
    assert_eq!(parts(&plain(&"<b> ".repeat(15_000))).len(), 2);
}

#[test]
fn a_fence_that_is_cut_is_closed_and_reopened() {
    let code = numbered(5_000, |n| format!("let x: Vec<u8> = §{n}§;\n"));
    let bodies = parts(&plain(&format!("# Big\n\n```rust\n{code}```\n\nThe end.")));
    assert_eq!(numbers(&bodies), Vec::from_iter(0..5_000));
    for body in &bodies {
        assert!(
            body.contains("```rust\nlet x") && body.contains(";\n```\n") && !body.contains("&lt;")
        );
    }
}

#[test]
fn decisions_that_fill_a_comment_are_split_too() {
    let asked = |n| json!({"question": format!("§{n}§?"), "answer": "yes ".repeat(450)});
    let entry = entry("# Plan\n\n§90§", json!({"decisions": Vec::from_iter((0..90).map(asked))}));
    assert_eq!(numbers(&parts(&entry)), Vec::from_iter(0..=90));
}

#[test]
fn parts_resume_in_place_after_the_entry_has_changed() {
    const SECRET: &str = "BEGIN\nkey\nkey\nEND";
    for gap in ["\n\n", " "] {
        let steps = numbered(2_000, |n| match n {
            5 | 1_900 => format!("§{n}§ {SECRET} on host-one{gap}"),
            _ => format!("§{n}§ Every step ends in these very same words.{gap}"),
        });
        let text = format!("# Plan\n\n{steps}");
        for (old, new) in [(SECRET, "[REDACTED:key]"), ("host-one", "[REDACTED:host]"), ("", "")] {
            let mut bodies = Vec::new();
            post(
                &entry(&text, json!({"decisions": decisions(&[("One?", "Yes")])})),
                &mut bodies,
                1,
                &Dialect::default(),
            );
            let asked = decisions(&[("One?", "Yes"), ("Two?", "No")]);
            let changes = json!({"key": "2c3d", "accepted": true, "decisions": asked});
            let mut changed = entry(&text.replace(old, new), changes);
            changed.earlier_keys = vec!["0a1b".into()];
            post(&changed, &mut bodies, 9, &Dialect::default());

            assert_eq!(numbers(&bodies), Vec::from_iter(0..2_000), "{gap:?} {old:?}");
            let all = bodies.concat();
            assert_eq!(["One?", "Two?", "0a1b"].map(|text| all.matches(text).count()), [1, 1, 1]);
        }
    }
}

#[test]
fn a_part_never_comes_from_text_that_has_been_redacted_since() {
    let text = "Call host-one.\n\n".repeat(5_000);
    let mut composer = Composer::default();
    let first = composer.next(&[plain(&text)], &[], &Dialect::default()).unwrap();
    let redacted = plain(&text.replace("host-one", "[REDACTED:host]"));
    let second = composer.next(&[redacted], &[&first.markers[0]], &Dialect::default()).unwrap();
    assert!(second.body.contains("part 2") && !second.body.contains("host-one"));
}

#[test]
fn the_work_comes_after_the_last_of_the_plan() {
    let asked = |n| json!({"question": format!("§{n}§?"), "answer": "yes ".repeat(450), "during_work": n > 0});
    let asked = Vec::from_iter([0].into_iter().chain(3_000..3_050).map(asked));
    let steps = numbered(2_999, |n| format!("§{}§ Here is one more of the steps.\n\n", n + 1));
    let text = format!("---\nowner: web\n---\n# Plan\n\n{steps}");
    let bodies = parts(&entry(&text, json!({"decisions": asked, "work": work(&[], &["a.rs"])})));
    assert_eq!(numbers(&bodies), Vec::from_iter(0..3_050));
    assert!(bodies.last().unwrap().contains("Changed, but not in the plan"));
    for once in ["owner: web", "Decided during the work", "Changed, but not in the plan"] {
        assert_eq!(bodies.concat().matches(once).count(), 1, "{once}");
    }
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn parts_are_safe_and_hold_all_the_text_in_order(
        blocks in prop::collection::vec((hostile(), hostile(), 1..1_500usize), 4..7),
    ) {
        let (mut text, mut count) = ("# Plan\n\n".to_owned(), 0);
        for (opening, between, repeats) in blocks {
            text += &format!("{opening}\n\n");
            text += &numbered(repeats, |n| format!(" §{}§ {between}", count + n));
            count += repeats;
        }
        let bodies = parts(&plain(&text));
        // The head of a table and the opening line of a fence are repeated after a cut.
        let mut seen = std::collections::HashSet::new();
        let first_seen: Vec<_> = numbers(&bodies).into_iter().filter(|&n| seen.insert(n)).collect();
        prop_assert!(first_seen == Vec::from_iter(0..count));
        for body in bodies {
            prop_assert_eq!(hazards(&body, is_ours).into_iter().next(), None);
        }
    }
}
