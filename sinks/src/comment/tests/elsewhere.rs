//! Entries that lead to their plan, and do not repeat it.

use insta::assert_snapshot;
use serde_json::json;

use super::*;

const FILES: [&str; 2] = ["specs/7-cache/spec.md", "specs/7-cache/the plan.md"];

fn on_github(entries: &[Entry]) -> String {
    first_comment(entries, &Dialect::github("https://github.com/acme/shop")).body
}

fn linking() -> Entry {
    entry(PLAN, json!({"link": URL, "work": work(&[], &["src/pool.rs"])}))
}

fn in_files(files: &[&str]) -> Entry {
    let changes = json!({
        "key": "2c3d", "files": files, "work": work(&[], &["src/pool.rs"]),
        "revision": 2, "previous": posted(&PLAN.replace("five", "ten")),
        "decisions": decisions(&[("Which store?", "Redis …")]),
    });
    entry(PLAN, changes)
}

#[test]
fn a_later_pull_request_gets_one_line() {
    let line =
        format!("More work on [a plan in another pull request]({URL}): Cache the price list");
    assert_eq!(
        on_github(&[linking()]),
        format!("{HEADING}\n<!-- plan-to-git 0a1b -->\n\n{line}\n")
    );
    assert_eq!(rendered(&[linking()]), format!("{HEADING}\n\n{line}\n"));
}

#[test]
fn a_plan_that_is_committed_is_linked() {
    assert_snapshot!(on_github(&[in_files(&FILES)]));
    let text = rendered(&[in_files(&FILES[..1])]);
    assert!(text.contains("\nThe plan is committed as `specs/7-cache/spec.md`.\n"), "{text}");
}

#[test]
fn both_are_read_back_and_neither_counts_as_cut() {
    for files in [&FILES[..1], &FILES] {
        let body =
            on_github(&[plain("# First"), in_files(files), linking()]).replacen("0a1b", "f", 1);
        let plans = read([("https://github.com/acme/shop/pull/8#issuecomment-2", body.as_str())]);
        let [_, committed, linked] = &plans[..] else { panic!("{plans:#?}") };
        assert_eq!(committed.files, files);
        assert_eq!(committed.decisions[0].answer, "Redis …");
        assert_eq!(linked.link.as_deref(), Some(URL));
        for plan in [committed, linked] {
            assert_eq!((plan.title.as_str(), &plan.text), ("Cache the price list", &None));
        }
        assert!(!was_cut([body.as_str()], &["0a1b".into(), "2c3d".into()], PLAN));
    }
}
