//! Whether somebody has taken something of a plan out of its comments.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

use super::examples::*;
use super::*;

fn is_cut(bodies: &[String], key: &str, text: &str) -> bool {
    was_cut(bodies.iter().map(String::as_str), &[key.to_owned()], text)
}

fn key_at(bodies: &[String], comment: usize, marker: usize) -> String {
    Marker::all_in(&bodies[comment]).remove(marker).key
}

/// The comments after an edit in a browser, which replaces the first `old` in one of them.
#[track_caller]
fn edited(bodies: &[String], comment: usize, old: &str, new: &str) -> Vec<String> {
    let mut bodies = bodies.to_vec();
    assert!(bodies[comment].contains(old), "{old}");
    bodies[comment] = bodies[comment].replacen(old, new, 1).replace('\n', "\r\n");
    bodies
}

#[test]
fn a_decision_is_cut_only_if_words_of_it_are_gone() {
    let pairs = [
        ("Ask @bob about `Vec<Price>`, or see [the notes](docs/a.md)?", "#12, **both** …"),
        ("Which one?\n\n1. Redis\n2. <b>Memory</b> | disk", "[REDACTED:token] for Initech"),
    ];
    let entry = entry(PLAN, json!({"decisions": decisions(&pairs)}));
    let cuts = |body: &str| {
        let decisions = entry.decisions.iter();
        Vec::from_iter(decisions.map(|it| was_decision_cut([body], &["0a1b".into()], it)))
    };
    let body = body(&entry, &Dialect::default());
    assert_eq!(cuts(&body), [false, false]);
    assert_eq!(cuts(&body.replace("Initech", "a customer")), [false, true]);
}

#[test]
fn a_word_a_number_or_an_address_is_missed_in_the_comments_of_earlier_releases() {
    for bodies in [posted_by_0_1(), posted_by_0_2()] {
        let [cache, audit] = [0, 1].map(|marker| key_at(&bodies, 0, marker));
        assert!(!is_cut(&bodies, &cache, OLD_CACHE));
        for (old, new) in [
            ("alice", ""),
            ("alice", "a colleague"),
            ("2, and", ", and"),
            ("(https://example.com/guide)", ""),
            ("src/price.rs", ""),
            ("# Cache prices", "# Cache"),
            ("owner: web\n```", "```"),
            ("- [ ] Log each miss.\n", ""),
        ] {
            if bodies[0].contains(old) {
                let bodies = edited(&bodies, 0, old, new);
                assert!(is_cut(&bodies, &cache, OLD_CACHE), "{old}");
                assert!(!is_cut(&bodies, &audit, &old_audit()), "{old}");
            }
        }
    }
}

#[test]
fn a_tick_or_a_newer_rule_is_no_removal() {
    let bodies = posted_by_0_2();
    let key = key_at(&bodies, 0, 0);
    assert!(!is_cut(&edited(&bodies, 0, "[ ]", "[x]"), &key, OLD_CACHE));
    assert!(!is_cut(&bodies, &key, &OLD_CACHE.replace("[ ]", "[x]")));
    for secret in ["alice", "lic", "Cache prices", "price", "https://example.com/guide", "web\n---"]
    {
        let text = OLD_CACHE.replace(secret, "[REDACTED:name]");
        assert!(!is_cut(&bodies, &key, &text), "{secret}");
        assert!(is_cut(&edited(&bodies, 0, "each ", ""), &key, &text), "{secret}");
    }
}

#[test]
fn a_line_that_is_added_anywhere_is_no_removal() {
    let bodies = posted_by_0_2();
    let revised = OLD_CACHE.replace("a minute", "a day");
    for (comment, marker, text) in [(0, 0, OLD_CACHE), (0, 1, &old_audit()), (2, 0, &revised)] {
        let key = key_at(&bodies, comment, marker);
        for (at, _) in bodies[comment].match_indices('\n').skip(2) {
            for line in ["\nSeen by the team.", "\n### Note"] {
                let mut bodies = bodies.clone();
                bodies[comment].insert_str(at, line);
                assert!(!is_cut(&bodies, &key, text), "{}", bodies[comment]);
            }
        }
    }
}

#[test]
fn an_entry_that_never_held_the_text_lacks_nothing_and_an_emptied_one_lacks_all() {
    let mut bodies = posted_by_0_2();
    assert!(!is_cut(&bodies, &key_at(&bodies, 1, 0), OLD_CACHE));
    assert!(!is_cut(&bodies, &key_at(&bodies, 4, 0), &old_audit()));
    assert!(!is_cut(&bodies, "ffff", OLD_CACHE));

    let [cache, audit] = [0, 1].map(|marker| key_at(&bodies, 0, marker));
    let second_entry = bodies[0].find("---\n\n### Audit").unwrap();
    bodies[0].truncate(second_entry);
    assert!(is_cut(&bodies, &audit, &old_audit()) && !is_cut(&bodies, &cache, OLD_CACHE));
    let first_entry = bodies[0].find("###").unwrap();
    bodies[0].truncate(first_entry);
    assert!(is_cut(&bodies, &cache, OLD_CACHE));
}

#[test]
fn a_plan_may_quote_a_decision() {
    let text = "# Plan\n\nAs agreed:\n\n> **Q:** Which store?\n>\n> **A:** Redis\n\nSo use it.";
    let bodies = [body(&plain(text), &Dialect::default())];
    assert!(!is_cut(&bodies, "0a1b", text));
    assert!(is_cut(&edited(&bodies, 0, "use", ""), "0a1b", text));
}

#[test]
fn one_part_of_several_is_enough() {
    let bodies = posted_by_0_1();
    let key = key_at(&bodies, 4, 0);
    assert!(!is_cut(&bodies, &key, &old_data()));
    assert!(is_cut(&edited(&bodies, 5, "| 70 |", "| |"), &key, &old_data()));
    for part in 4..8 {
        let mut bodies = bodies.clone();
        bodies.remove(part);
        assert!(is_cut(&bodies, &key, &old_data()), "{part}");
    }
}

#[test]
fn a_removal_from_the_diff_alone_counts() {
    let long = "word ".repeat(30);
    let old = format!("# Plan\n\n{long}before\n\n{long}after\n\nLast.");
    let new = old.replace("before", "before\n\nFor Northwind") + "\n\nAnd Contoso";
    let bodies = [body(&entry(&new, json!({"previous": posted(&old)})), &Dialect::default())];
    assert!(!is_cut(&bodies, "0a1b", &new));
    for removed in ["Northwind", "For", "+ For Northwind\n", "+ And Contoso\n"] {
        assert!(is_cut(&edited(&bodies, 0, removed, ""), "0a1b", &new), "{removed}");
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn nothing_that_we_do_to_a_text_is_a_removal(
        texts in [(); 3].map(|()| hostile()),
        dialect in dialect(),
        is_revision: bool,
        repeats in prop::sample::select(&[1, 1, 12]),
    ) {
        let text = texts.join("\nsame\n\n## Risks\n").repeat(repeats);
        let previous = is_revision.then(|| posted(&text.replacen(&texts[1], "other", 1)));
        let entry = entry(&text, json!({"previous": previous, "work": work(&["a"], &["b"])}));
        let bodies = post_all(&[entry], &dialect);
        prop_assert!(!is_cut(&bodies, "0a1b", &text), "{}", bodies.concat());
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn any_one_word_is_missed(text in plan_text(), dialect in dialect(), place: Index) {
        let entry = entry(&text, json!({"work": work(&["src/a.rs"], &["src/b.rs"])}));
        let mut bodies = post_all(&[entry], &dialect);
        prop_assert!(!is_cut(&bodies, "0a1b", &text));

        let places = bodies.iter().enumerate().flat_map(|(comment, body)| {
            body.match_indices("Use ").map(move |(at, _)| (comment, at))
        });
        let (comment, at) = *place.get(&places.collect::<Vec<_>>());
        bodies[comment].replace_range(at..at + 3, "");
        prop_assert!(is_cut(&bodies, "0a1b", &text));
    }
}
